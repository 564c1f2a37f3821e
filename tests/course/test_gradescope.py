"""The autograder's own scripts, run in a local copy of Gradescope's /autograder folder."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import chdir, nullcontext
from pathlib import Path

import pytest

from regwidgets.cli import main
from regwidgets.course import gradescope_run
from regwidgets.course.grading.execute import execute
from regwidgets.course.grading.limits import Limits
from regwidgets.course.grading.plan import make_plan
from regwidgets.course.grading.records import Mark, Record
from regwidgets.course.grading.sandbox.client import Nursery
from regwidgets.course.grading.sandbox.confine import Confinement
from regwidgets.course.grading.sandbox.protocol import Step
from regwidgets.course.layout import Course
from regwidgets.errors import CourseError
from tests.course.grading.homework import SECRET, SETUP, WRONG, Copy, write_course, write_files

USERS = [{"email": "ab1@example.edu", "id": 1, "name": "Student 1", "sid": "9001"}]


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    return make_plan(Course(write_course(tmp_path_factory.mktemp("course"))).assignment("hw"))


@pytest.fixture(scope="module")
def root(plan, tmp_path_factory):
    root = tmp_path_factory.mktemp("autograder")
    with chdir(plan.source.assignment.root):
        assert main(["gradescope", "hw"]) == 0
        with zipfile.ZipFile("hw-autograder.zip") as archive:
            assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
            archive.extractall(root / "source")
    shutil.copyfile(root / "source/run_autograder", root / "run_autograder")
    (root / "run_autograder").chmod(0o755)
    python = Path(sys.executable)
    path = f"{python.parent}:{python.resolve().parent}:{os.environ['PATH']}"
    subprocess.run(["bash", root / "source/setup.sh"], env=os.environ | {"PATH": path}, check=True)
    (root / "results").mkdir()
    (root / "submission_metadata.json").write_text(json.dumps({"id": 1, "users": USERS}))
    yield root
    shutil.rmtree(root / "venv")


def hand_in(root, files):
    shutil.rmtree(root / "submission", ignore_errors=True)
    write_files(root / "submission", files)
    subprocess.run([root / "run_autograder"], cwd=root, env={"PATH": "/usr/bin:/bin"}, check=True)
    return json.loads((root / "results/results.json").read_bytes())


def test_a_submission_gets_marks_and_hints_but_not_the_solution(root, plan):
    notebook = Copy(plan.released, "9001", mean_answer=WRONG["mean_answer"]).paste("slope")
    solution = root / "source/course/solutions/hw/hw.ipynb"
    notebook.add(f"open({str(solution)!r}).read()", before="mean_answer")
    results = hand_in(root, {"hw (1).ipynb": notebook})
    tests = {test["name"]: test for test in results["tests"]}
    marks = {name: (test["score"], test["max_score"]) for name, test in tests.items()}
    expected = {"slope": (2, 2), "mean": (0, 1), "double": (4, 4), "ending": (8, 8)}
    assert marks == expected | {"Needs review": (0, 0)}
    assert results["score"] == 14
    assert tests["mean"]["output"] == "That is the median."
    assert [tests[name]["visibility"] for name in ("mean", "double")] == [
        "visible",
        "after_published",
    ]
    assert "PermissionError" in tests["Needs review"]["output"]
    assert SECRET not in json.dumps(results)


def test_a_pdf_is_explained_to_the_student(root):
    results = hand_in(root, {"hw.pdf": b"%PDF-1.4"})
    assert "hw.pdf is a PDF" in results["output"]
    assert results["extra_data"]["status"] == "failed"
    [review] = results["tests"]
    assert (review["name"], "is a PDF" in review["output"]) == ("Needs review", True)


def test_assessed_work_shows_no_verdict_and_a_borrowed_id_is_flagged(tmp_path):
    course = write_course(tmp_path, setup=SETUP.replace("rows=20", "rows=20, hints=False"))
    plan = make_plan(Course(course).assignment("hw"))
    marks = {slot.grade_id: Mark(0.0) for slot in plan.tests}
    record = Record("", typed_id="ab2", marks=marks, doubts=["Marks were lost."])
    results = gradescope_run.results(plan, record, USERS)
    *tests, review = results["tests"]
    assert {test["visibility"] for test in tests} == {"after_published"}
    assert "lost" not in results["output"]
    assert review["visibility"] == "hidden"
    assert "ab2 is not the submitter's" in review["output"]


def test_without_landlock_it_changes_user_or_refuses(tmp_path, monkeypatch):
    monkeypatch.setattr(gradescope_run, "why_unavailable", lambda: "no Landlock")
    tmp_path.chmod(0o755)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(CourseError, match="cannot be confined"):
        gradescope_run._confinement([tmp_path])
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert gradescope_run._confinement([tmp_path]) == "other-user"
    assert tmp_path.stat().st_mode & 0o077 == 0


def test_the_other_user_cannot_read_private_files(tmp_path):
    (tmp_path / "private").write_text(SECRET)
    tmp_path.chmod(0o700)
    steps = [Step("open('mine', 'w')"), Step(f"open({str(tmp_path / 'private')!r})")]
    # Only root can change user, and anyone else must be stopped.
    outcome = nullcontext() if os.geteuid() == 0 else pytest.raises(CourseError, match="sandbox")
    with Nursery(Confinement.OTHER_USER, []) as nursery, outcome:
        results = execute(nursery, steps, {}, 0, Limits())
        assert [result.error for result in results] == [None, "PermissionError"]
