"""The students' repository holds what they need, and nothing that gives an answer away."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import nbformat
import pytest
import yaml
from packaging.requirements import Requirement

import regwidgets as rw
from regwidgets.cli import main
from regwidgets.course import binder

ROOT = Path(__file__).parents[2]
NAME = "01-holding-fixed"


@pytest.fixture
def course(tmp_path, monkeypatch):
    folder = tmp_path / "course"
    shutil.copytree(ROOT / "solutions", folder / "solutions")
    subprocess.run(["git", "init", "-q", folder], check=True)
    monkeypatch.chdir(folder)
    return folder


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def test_no_solution_hidden_test_or_history_is_published(course):
    path = course / "solutions" / NAME / f"{NAME}.ipynb"
    notebook = nbformat.read(path, 4)
    test = next(cell for cell in notebook.cells if cell.source.startswith("sheet.check"))
    test.source += "\n### BEGIN HIDDEN TESTS\nassert slope_alone != 987654321\n### END HIDDEN TESTS"
    nbformat.write(notebook, path)
    assert main(["publish", "../site"]) == 0

    files = contents(course.parent / "site")
    tops = {name.split("/")[0] for name in files}
    assert tops == {
        "README.md",
        ".regwidgets-files.json",
        "binder",
        "exercises",
        "lectures",
        "package",
    }
    assert b"987654321" not in b"".join(files.values())
    sources = sorted(course.glob("solutions/*/*.ipynb"))
    assert len(sources) == 5
    for source in sources:
        released = nbformat.reads(files[f"exercises/{source.stem}/{source.name}"], 4)
        pairs = zip(nbformat.read(source, 4).cells, released.cells, strict=True)
        answers = [(a, b) for a, b in pairs if a.metadata.get("nbgrader", {}).get("solution")]
        assert len(answers) > 6
        for solved, blank in answers:
            regions = re.findall("### BEGIN SOLUTION\n(.*?)### END", solved.source, re.DOTALL)
            secret = "".join(regions) or solved.source
            assert not [line for line in secret.splitlines() if line and line in blank.source]
            assert not blank.get("outputs")


def test_the_bundled_package_installs_at_this_version(course, tmp_path):
    assert main(["publish", "../site", NAME]) == 0
    site, target = tmp_path / "site", tmp_path / "installed"
    assert [path.name for path in site.glob("exercises/*/")] == [NAME]
    install = ["uv", "pip", "install", "-q", "--python", sys.executable, "--no-deps", "--target"]
    subprocess.run([sys.executable, "-m", *install, target, site / "package"], check=True)
    code = "import regwidgets as rw; print(rw.__file__, rw.__version__, rw.ModelComparison())"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=target, text=True)
    assert printed.startswith(f"{target / 'regwidgets' / '__init__.py'} {rw.__version__}")
    assert "15.04" in printed
    pip = yaml.safe_load((site / "binder/environment.yml").read_text())["dependencies"][-1]["pip"]
    assert (site / "binder" / pip[-1]).resolve() == site / "package"
    assert not [line for line in pip if line.startswith("nbgrader")]


@pytest.mark.parametrize(("here", "there"), [((3, 12, 4), "3.12"), ((3, 15, 1), "3.14")])
def test_binder_gets_a_python_that_it_has_and_keeps_its_jupyterlab(monkeypatch, here, there):
    monkeypatch.setattr(binder, "sys", SimpleNamespace(version_info=here))
    files = binder.binder_files(["jupyterlab==4.7.0", "numpy==2.4.6"], "package", "tour.ipynb")
    assert yaml.safe_load(files["binder/environment.yml"])["dependencies"] == [
        f"python={there}",
        "pip",
        {"pip": ["numpy==2.4.6", "../package"]},
    ]


def test_a_checkpoint_of_a_tried_exercise_is_not_committed(course):
    assert main(["publish", "../site", NAME]) == 0
    site = course.parent / "site"
    checkpoint = site / "exercises" / NAME / ".ipynb_checkpoints" / f"{NAME}-checkpoint.ipynb"
    checkpoint.parent.mkdir()
    checkpoint.write_text("the lecturer's answers")
    git = ["git", "-C", site, "-c", "core.excludesFile="]
    subprocess.run([*git, "init", "-q"], check=True)
    added = subprocess.check_output([*git, "add", "-Av", "exercises"], text=True)
    assert f"{NAME}.ipynb" in added
    assert "checkpoint" not in added


def test_launch_links(course):
    addresses = [
        "--url",
        "https://github.com/school/stats.git",
        "--hub",
        "https://hub.example.edu/",
    ]
    assert main(["publish", "../site", NAME, *addresses, "--branch", "spring/27"]) == 0
    launch, hub = re.findall(r"\((https\S+)\)", (course.parent / "site/README.md").read_text())[-2:]
    assert urlsplit(launch).path == "/v2/gh/school/stats/spring%2F27"
    assert parse_qs(urlsplit(launch).query) == {
        "urlpath": [f"lab/tree/exercises/{NAME}/{NAME}.ipynb"]
    }
    assert hub.startswith("https://hub.example.edu/hub/user-redirect/git-pull?")
    assert parse_qs(urlsplit(hub).query) == {
        "repo": ["https://github.com/school/stats"],
        "branch": ["spring/27"],
        "urlpath": [f"lab/tree/stats/exercises/{NAME}/{NAME}.ipynb"],
    }


def test_other_peoples_files_are_never_replaced(course, capsys):
    site = course.parent / "site"
    assert main(["publish", "../site"]) == 0
    (site / "syllabus.md").write_text("mine")
    assert main(["publish", "../site", NAME]) == 0
    assert [path.stem for path in site.glob("exercises/*/*")] == [NAME]
    (site / "README.md").write_text("mine")
    before = contents(site)
    assert main(["publish", "../site"]) == 2
    assert "README.md" in capsys.readouterr().err
    assert contents(site) == before
    assert before["syllabus.md"] == b"mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["."], "has solutions/ in it"),
        (["site"], "inside the course folder"),
        (["../site", "--url", "https://me:secret@example.org/x"], "no user name"),
        (["../site", "--hub", "https://hub.example.edu"], "needs --url"),
    ],
)
def test_refusals(course, capsys, arguments, message):
    assert main(["publish", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_this_repositorys_binder_folder_fits_the_project():
    pip = yaml.safe_load((ROOT / "binder/environment.yml").read_text())["dependencies"][-1]["pip"]
    assert (ROOT / "binder" / pip.pop()).resolve() == ROOT
    pins = dict(line.split("==") for line in pip)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for requirement in map(Requirement, project["dependencies"]):
        if requirement.name != "jupyterlab":
            assert pins[requirement.name] in requirement.specifier
    tour = re.search('"path": "(.*)"', (ROOT / "binder/workspace.json").read_text())[1]
    assert (ROOT / tour).is_file()
