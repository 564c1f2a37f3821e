"""`regwidgets demo`, from a built wheel, in a folder far from the source."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.harness import free_port, running, wait_drawn, wait_until


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "uv", "build", "-q", "--wheel", "--out-dir", folder]
    subprocess.run(build, cwd=Path(__file__).parents[2], check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def demo(installed, folder, monkeypatch, *options):
    monkeypatch.setenv("PYTHONPATH", str(installed), prepend=os.pathsep)
    monkeypatch.setenv("JUPYTER_TOKEN", "demo")
    port = free_port()
    command = [sys.executable, "-m", "regwidgets.cli", "demo", "--no-browser", f"--port={port}"]
    return running([*command, *options], folder, port)


def test_the_wheel_holds_the_lectures_and_no_solutions(installed):
    assert {path.parent.name for path in installed.rglob("*.ipynb")} == {"lectures"}


def test_demo_opens_the_tour_and_keeps_a_changed_notebook(
    installed, tmp_path, monkeypatch, browser
):
    mine = tmp_path / "regwidgets-lectures" / "02-f-tests.ipynb"
    mine.parent.mkdir()
    mine.write_text("my changes")
    with demo(installed, tmp_path, monkeypatch) as url:
        page = browser.new_page()
        page.goto(f"{url}/?token=demo")
        expect(
            page.get_by_role("heading", name="Multiple regression in five minutes")
        ).to_be_visible()
        expect(page.locator(".jp-Notebook-ExecutionIndicator")).to_have_attribute(
            "data-status", "idle"
        )
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator('.lm-Menu [data-command="runmenu:run-all"]').click()
        wait_until(lambda: page.locator(".rw-summary").count(), "a widget")
        expect(page.locator(".rw-summary").first).to_contain_text("change of")
        page.close()
    assert mine.read_text() == "my changes"


def test_the_app_hides_the_code(installed, tmp_path, monkeypatch, browser):
    with demo(installed, tmp_path, monkeypatch, "--app") as url:
        page = browser.new_page()
        page.goto(url)
        expect(page.get_by_text("00-tour.ipynb")).to_be_visible()
        page.goto(f"{url}/voila/render/00-tour.ipynb")
        expect(page.locator(".regwidgets")).to_have_count(5)
        wait_drawn(page.locator(".regwidgets").first)
        expect(page.locator("body")).not_to_contain_text("import regwidgets")
        page.close()
