import sys
from pathlib import Path

import pytest

from regwidgets.course.layout import find_course
from regwidgets.course.source import Check, TestCell, read_source
from regwidgets.errors import CourseError
from tests.course.drafts import Draft


@pytest.fixture
def draft(tmp_path):
    return Draft(tmp_path)


def test_a_course_is_found_from_inside_it(draft, tmp_path):
    course = find_course(draft.assignment.source_folder)
    assert course.assignments() == [draft.assignment]
    for spelling in ("rents", "solutions/rents/", "solutions/rents/rents.ipynb"):
        assert course.assignment(spelling) == draft.assignment


def test_what_cannot_be_found_is_explained(draft, tmp_path, tmp_path_factory):
    with pytest.raises(CourseError, match="not in a course folder"):
        find_course(tmp_path_factory.mktemp("elsewhere"))
    with pytest.raises(CourseError, match="Did you mean rents"):
        find_course(tmp_path).assignment("rent")
    draft.assignment.source_notebook.rename(draft.assignment.source_folder / "Untitled.ipynb")
    with pytest.raises(CourseError, match="its folder's name"):
        find_course(tmp_path).assignments()


def test_supporting_files_leave_out_notebooks_and_litter(draft):
    for name in (
        "img/a.png",
        "old.ipynb",
        ".DS_Store",
        ".ipynb_checkpoints/a.csv",
        "__pycache__/x",
    ):
        path = draft.assignment.source_folder / name
        path.parent.mkdir(exist_ok=True)
        path.touch()
    assert draft.assignment.supporting_files() == [Path("img/a.png"), Path("rents.csv")]


def test_checks_are_told_from_plain_and_mixed_tests(draft):
    draft.replace("spread", "sheet.check", "# a comment\nassert residual_sd > 0\nsheet.check")
    source = read_source(draft.replace("area", "area_slope", "-(-area_slope)"))
    assert source.tests == (
        TestCell("area", 2, (Check("area", "--area_slope"),), only_checks=True),
        TestCell("spread", 1, (Check("spread", "residual_sd"),), only_checks=False),
        TestCell("centre", 1, (), only_checks=False),
    )
    assert (source.sheet_name, source.id_name) == ("sheet", "STUDENT_ID")


def test_the_worksheet_loads_with_its_csv_its_module_and_its_magics(draft, capsys):
    kind = draft.cell("residual_sd_kind")
    (draft.assignment.source_folder / "my_kinds.py").write_text(kind.source, encoding="utf-8")
    kind.source = "%matplotlib inline\nfrom my_kinds import ResidualSD"
    before = Path.cwd(), list(sys.path)
    sheet = read_source(draft.save()).load_worksheet().for_student("ab123")
    assert sheet.data.shape == (60, 3)
    assert sheet.key("spread").right > 0
    assert (Path.cwd(), sys.path) == before
    assert "my_kinds" not in sys.modules
    assert capsys.readouterr().out == ""


def test_a_plain_nbgrader_assignment_has_no_worksheet(draft):
    draft.notebook.cells = [draft.cell("centre_answer"), draft.cell("centre")]
    source = read_source(draft.save())
    assert source.load_worksheet() is None
    assert [test.grade_id for test in source.tests] == ["centre"]


@pytest.mark.parametrize(
    ("grade_id", "old", "new", "message"),
    [
        ("area", '"area"', '"aera"', "checks 'aera'"),
        ("area", '"area"', "name", "on a line of its own"),
        ("area", "sheet.", "if True:\n    sheet.", "on a line of its own"),
        ("area", ")", "", "syntax error"),
        ("setup", "STUDENT_ID", '"me"', "student=STUDENT_ID"),
        ("setup", "rents.csv", "missing.csv", "FileNotFoundError"),
        ("setup", "rows=60", "rows=600", "rows must be"),
        ("setup", "print(sheet)", "b = rw.Worksheet(student=STUDENT_ID)", "several worksheets"),
    ],
)
def test_a_notebook_that_cannot_be_graded_is_refused(draft, grade_id, old, new, message):
    with pytest.raises(CourseError, match=message):
        read_source(draft.replace(grade_id, old, new)).load_worksheet()


@pytest.mark.parametrize(
    ("grade_id", "message"),
    [
        ("setup", "Make it a read-only cell"),
        ("residual_sd_kind", "Lock every cell"),
        ("student_id", "no cell asks for the student's id"),
    ],
)
def test_an_unmarked_cell_is_pointed_out(draft, grade_id, message):
    del draft.cell(grade_id).metadata["nbgrader"]
    with pytest.raises(CourseError, match=message):
        read_source(draft.save()).load_worksheet()


@pytest.mark.parametrize("content", [b"", b'{"cells": [', b"[]", b"{}", b"\xff\xfe{\x00"])
def test_a_broken_file_is_named(draft, content):
    draft.assignment.source_notebook.write_bytes(content)
    with pytest.raises(CourseError, match="not a readable notebook"):
        read_source(draft.assignment)
