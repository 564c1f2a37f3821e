import itertools
import json
import os
from dataclasses import dataclass
from functools import partial
from unittest import mock

import pytest

from regwidgets.course.grading.batch import Batch
from regwidgets.course.grading.folder import OutputFolder
from regwidgets.course.grading.grader import Grader
from regwidgets.course.grading.limits import Limits
from regwidgets.course.grading.plan import make_plan
from regwidgets.course.grading.records import Record
from regwidgets.course.grading.sandbox.client import Nursery
from regwidgets.course.grading.sandbox.confine import Confinement
from regwidgets.course.layout import Course
from regwidgets.course.lms.files import list_files
from regwidgets.course.lms.roster import read_roster
from regwidgets.course.lms.submissions import group_by_student
from regwidgets.course.lms.upload import plan_upload
from tests.course.grading.homework import SECRET, Copy, read_table, write_course, write_files


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="session")
def plan(course):
    return make_plan(Course(course).assignment("hw"))


@pytest.fixture(scope="session")
def nursery(course):
    with mock.patch.dict(os.environ, LMS_TOKEN=SECRET):
        started = Nursery(Confinement.FULL, [course])
    with started:
        yield started


@pytest.fixture
def student(plan):
    return partial(Copy, plan.released)


@dataclass
class Graded:
    record: Record
    notebook: dict | None

    @property
    def score(self):
        return sum(mark.score or 0 for mark in self.record.marks.values())

    @property
    def doubts(self):
        return " ".join(self.record.doubts)

    @property
    def notes(self):
        return " ".join(self.record.notes)

    @property
    def shown(self):
        outputs = [cell.get("outputs", []) for cell in self.notebook["cells"]]
        return json.dumps(outputs, ensure_ascii=False)


@pytest.fixture
def grade(plan, nursery, tmp_path):
    """Grade one student's notebook, or their files by name."""
    numbers = itertools.count()

    def grade(files, *, name="someone", plan=plan, **limits):
        files = files if isinstance(files, dict) else {"hw.ipynb": files}
        root = tmp_path / f"download-{next(numbers)}"
        write_files(root / name, files)
        (submission,) = group_by_student(list_files(root, 100, 100))
        return Graded(*Grader(plan, nursery, Limits(**limits)).grade(submission))

    return grade


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def grade_class(plan, nursery, tmp_path, out):
    """Grade a zip of these files into ``out``, and return grades.csv by student."""
    numbers = itertools.count()

    def grade_class(files, roster=None, *, plan=plan, accept=(), force=False):
        download = write_files(tmp_path / f"class-{next(numbers)}.zip", files)
        if roster:
            (tmp_path / "roster.csv").write_text(roster, encoding="utf-8")
            roster = read_roster(tmp_path / "roster.csv")
        upload = roster and plan_upload(roster, "hw", plan.max_score, None)
        batch = Batch(Grader(plan, nursery, Limits()), OutputFolder(out, "hw"), roster, upload, 2)
        with batch.folder.claimed():
            batch.run(group_by_student(list_files(download, 100, 100)), accept, force)
        grade_class.regraded = batch.regraded
        return read_table(out / "grades.csv")

    return grade_class


@pytest.fixture
def other_plan(tmp_path):
    """The assignment with some of its cells changed."""

    def other_plan(**changes):
        return make_plan(Course(write_course(tmp_path / "other", **changes)).assignment("hw"))

    return other_plan
