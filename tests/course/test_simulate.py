"""A synthetic class of each shipped assignment gets the marks that it was built to earn."""

import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from nbgrader.api import Gradebook

from regwidgets.cli import main
from regwidgets.course.grading.batch import Batch
from regwidgets.course.grading.folder import OutputFolder
from regwidgets.course.grading.grader import Grader
from regwidgets.course.grading.limits import Limits
from regwidgets.course.grading.plan import make_plan
from regwidgets.course.grading.sandbox.client import Nursery
from regwidgets.course.grading.sandbox.confine import Confinement
from regwidgets.course.layout import Course
from regwidgets.course.lms.files import list_files
from regwidgets.course.lms.roster import read_roster
from regwidgets.course.lms.submissions import group_by_student
from regwidgets.course.simulate import make_class, write_class
from tests.course.grading.homework import read_table, write_course

COURSE = Course(Path(__file__).parents[2])


@pytest.fixture(scope="module")
def nursery():
    with Nursery(Confinement.FULL, [COURSE.root]) as started:
        yield started


def outcomes(path):
    return {key: (row["status"], row["auto_score"]) for key, row in read_table(path).items()}


@pytest.mark.parametrize("assignment", COURSE.assignments(), ids=lambda found: found.name)
def test_shipped_assignment(assignment, nursery, tmp_path):
    plan = make_plan(assignment)
    download, roster, expected = write_class(plan, make_class(plan, 20), "canvas", tmp_path)
    folder = OutputFolder(tmp_path / "out", plan.name)
    with folder.claimed():
        batch = Batch(Grader(plan, nursery, Limits()), folder, read_roster(roster), None, 2)
        batch.run(group_by_student(list_files(download, 100, 100)), [], False)
    assert outcomes(folder.root / "grades.csv") == outcomes(expected)
    assert len(set(outcomes(expected).values())) > 5


def test_the_command_that_simulate_prints_grades_its_class(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(write_course(tmp_path))
    assert main(["simulate", "hw", "--lms", "moodle", "--out", "my class"]) == 0
    _, *words = shlex.split(capsys.readouterr().out.splitlines()[-1])
    subprocess.run([sys.executable, "-m", "regwidgets.cli", *words], check=True)
    folder = tmp_path / "my class"
    assert outcomes(folder / "graded/grades.csv") == outcomes(folder / "expected.csv")
    assert read_table(folder / "graded/grades.csv")["1002"]["late"] == "yes"
    with Gradebook(f"sqlite:///{folder}/graded/gradebook.db") as gradebook:
        for submission in gradebook.assignment_submissions("hw"):
            grade = gradebook.find_grade("essay", "hw", "hw", submission.student_id)
            grade.manual_score, grade.needs_manual_grade = 0, False
        gradebook.db.commit()
    subprocess.run([sys.executable, "-m", "regwidgets.cli", *words], check=True)
    upload = read_table(folder / "graded/upload-moodle.csv", "Identifier")
    for key, (status, score) in outcomes(folder / "expected.csv").items():
        assert upload[f"Participant {key}"]["Grade"] == (score if status == "graded" else "")
    assert main(["simulate", "hw", "--out", "my class"]) == 2
    assert "already exists" in capsys.readouterr().err


def test_a_seed_fixes_the_class(tmp_path):
    plan = make_plan(COURSE.assignments()[0])
    contents = []
    for folder, seed in enumerate((1, 1, 2)):
        paths = write_class(plan, make_class(plan, 4, seed), "canvas", tmp_path / str(folder))
        with zipfile.ZipFile(paths[0]) as archive:
            contents.append([archive.read(name) for name in archive.namelist()])
    assert contents[0] == contents[1] != contents[2]
