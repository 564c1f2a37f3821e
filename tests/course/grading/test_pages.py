"""Feedback, the report and formgrader, in a real browser that can reach only this machine."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing

import pytest
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import sync_playwright

from tests.course.grading.homework import WRONG

RUN = "document.title = 'taken'"
HOSTILE_HTML = [
    f"<script>{RUN}</script>",
    f'<img src=x onerror="{RUN}">',
    f'<svg onload="{RUN}"></svg>',
    f'<iframe srcdoc="<script>parent.{RUN}</script>"></iframe>',
    f'<math><mtext><table><mglyph><style><img src=x onerror="{RUN}">',
    f'<a href="javascript:{RUN}">link</a>\n\n[link](javascript:{RUN})',
    f'$<img src=x onerror="{RUN}">$',
    f'```"><img src=x onerror="{RUN}">\nx\n```',
    '<img src="https://example.invalid/pixel.png">',
]
HOSTILE_CODE = f"""from IPython.display import *
for text in {HOSTILE_HTML!r}:
    print(text)
    display(HTML(text), Markdown(text), Latex(text))
    for kind in ("image/png", "image/svg+xml", "text/plain", "application/pdf"):
        display({{kind: '">' + text}}, raw=True)
display(Javascript({RUN!r}), HTML("<b>harmless</b>"))
data.plot.scatter("x", "y")
raise type({HOSTILE_HTML[1]!r}, (Exception,), {{}})({HOSTILE_HTML[0]!r})"""
ACTIVE = "[onerror], [onload], iframe, a[href^='javascript'], img[src^='http']"


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        chromium = shutil.which("chromium")
        with closing(
            playwright.chromium.launch(executable_path=chromium, args=[offline])
        ) as browser:
            yield browser.new_page()


@pytest.fixture
def files(student):
    hostile = student(HOSTILE_HTML[1], essay="\n\n".join(["My *answer*.", *HOSTILE_HTML]), **WRONG)
    hostile.add(HOSTILE_CODE, before="mean_answer")
    for text in HOSTILE_HTML:
        hostile.add(text, before="mean_prompt", kind=new_markdown_cell)
    return {f'<img src=x onerror="{RUN}">_1_assignsubmission_file/hw.ipynb': hostile}


@pytest.fixture
def formgrader(grade_class, files, out, tmp_path):
    grade_class(files)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = [sys.executable, "-m", "jupyter_server", "--allow-root", "--ip=127.0.0.1"]
    words += [f"--port={port}", "--IdentityProvider.token=test"]
    private = dict.fromkeys(
        ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"), str(tmp_path / "jupyter")
    )
    with subprocess.Popen(words, cwd=out, env=os.environ | private) as server:
        try:
            deadline = time.monotonic() + 120
            while not list(tmp_path.glob("jupyter/jpserver-*.json")):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def test_feedback_and_report_are_offline_and_inert(grade_class, files, out, page):
    grade_class(files)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    for path in ("report.html", "feedback/1/hw/hw.html"):
        page.goto((out / path).as_uri())
        assert page.title().startswith("hw: ")
        assert page.locator(f"script, {ACTIVE}").count() == 0
        assert "That is the median." in page.inner_text("main")
    assert all(url.startswith(("file:", "data:")) for url in requests)
    assert page.locator(".output_png img").last.evaluate("image => image.naturalWidth") > 100
    assert page.locator("b", has_text="harmless").count() == 1
    assert page.locator("math msub").count() >= 1


def test_formgrader_shows_the_work_safely_and_its_marks_reach_the_exports(
    formgrader, grade_class, files, out, page
):
    page.goto(f"{formgrader}/formgrader/gradebook?token=test")
    page.goto(f"{formgrader}/formgrader/gradebook/hw/hw")
    page.goto(formgrader + page.get_by_text("Submission #1").get_attribute("href"))
    page.wait_for_function("document.querySelector('#slope').placeholder === '0'")
    assert page.title() != "taken"
    assert page.locator("#notebook").locator(f"script, {ACTIVE}").count() == 0
    assert page.locator("em", has_text="answer").count() == 1
    for field, text in (("#essay", "3.5"), ("#essay-comment", "Say what is held fixed.")):
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(field, text)
            page.locator(field).blur()
    assert grade_class(files)["1"]["score"] == "3.5"
    assert "Say what is held fixed." in (out / "feedback/1/hw/hw.html").read_text(encoding="utf-8")
