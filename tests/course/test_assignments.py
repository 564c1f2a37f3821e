"""The five shipped assignments."""

import hashlib
import re

import pytest
from nbgrader.utils import is_grade, is_solution
from threadpoolctl import threadpool_limits

from regwidgets.course.layout import Course
from regwidgets.course.release import outdated, strays, student_notebook
from regwidgets.course.source import read_source
from regwidgets.course.verify import question_findings, synthetic_ids
from regwidgets.course.verify_variants import try_variants
from regwidgets.questions import read_answer
from tests.course.drafts import ROOT

# The SHA-256 of the rows of "ab123" as CSV, and the last question's right value on them.
# Homework that is already done depends on these.
PINNED = {
    "01-holding-fixed": ("1bb6ef8150f8721b", 4.4689154),
    "02-f-tests": ("d736ff776211cb45", 19.022891),
    "03-r-squared": ("c2484b925b3939bd", 0.36142113),
    "04-confounding": ("553158c11bb0850d", 0.034115591),
    "05-collinearity": ("52e48af2f46643c2", 0.11028437),
}


@pytest.fixture(scope="module", params=PINNED)
def source(request):
    return read_source(Course(ROOT).assignment(request.param))


def test_all_are_listed():
    assert [assignment.name for assignment in Course(ROOT).assignments()] == list(PINNED)


def test_the_exercise_has_not_drifted_from_its_solution(source):
    assert list(outdated(source.assignment)) == [], "run regwidgets release"
    assert strays(source.assignment) == []


def test_a_students_rows_never_change(source):
    sheet = source.load_worksheet().for_student("ab123")
    rows = sheet.data.to_csv(float_format="%.6f", lineterminator="\n")
    digest, last = PINNED[source.assignment.name]
    assert hashlib.sha256(rows.encode()).hexdigest()[:16] == digest
    assert sheet.key(list(sheet.questions)[-1]).right == pytest.approx(last, rel=1e-6)


def test_parts(source):
    cells, sheet = source.notebook.cells, source.load_worksheet()
    assert 6 <= len(source.tests) <= 10
    assert [[check.question for check in test.checks] for test in source.tests] == [
        [name] for name in sheet.questions
    ]
    assert all(test.only_checks for test in source.tests)
    assert source.assignment.supporting_files() == []
    assert not any(cell.get("outputs") for cell in cells)
    assert any(f"at least {sheet.digits} significant digits" in cell.source for cell in cells)

    [explore] = [cell for cell in cells if "explore" in cell.metadata.get("tags", [])]
    assert re.match(r"rw\.(\w+)", explore.source)[1] in {q.widget for q in sheet.questions.values()}
    [written] = [cell for cell in cells if is_grade(cell) and is_solution(cell)]
    assert "Model answer" in written.source
    assert len(re.findall(r"^\d\. ", written.source, re.M)) == written.metadata.nbgrader.points
    for cell in (cells[0], cells[-1]):
        assert all(words in cell.source for words in ("keeps no files", "Download", "upload"))


def test_solutions_are_independent_of_the_checker_and_not_released(source):
    released = "\n".join(cell.source for cell in student_notebook(source.assignment).cells)
    assert "Rubric" not in released
    for cell in source.notebook.cells:
        if is_solution(cell) and cell.cell_type == "code":
            assert not re.search(r"\b(rw|regwidgets|sheet)\b", cell.source)
            assert cell.source.splitlines()[-2] not in released


@pytest.mark.parametrize("student", ["ab123", "40712", "größe"])
def test_the_solution_is_right_for_other_students(source, student):
    namespace = {}
    for cell in source.notebook.cells:
        if cell.cell_type == "code" and "explore" not in cell.metadata.get("tags", []):
            exec(cell.source.replace('"instructor"', repr(student)), namespace)
    assert namespace["sheet"].student == student.casefold()
    assert namespace["sheet"].progress().left == ()


def test_no_hint_depends_on_the_numbers(source):
    sheet = source.load_worksheet().for_student("ab123")
    for name in sheet.questions:
        for mistake in sheet.key(name).mistakes:
            message = sheet.judge(name, read_answer(mistake.value)).message
            assert not re.search(r"\d\.\d|\d{3}", message), message
            if isinstance(right := sheet.key(name).right, int):
                assert not re.search(rf"\b{right}\b", message), message


def test_sound_over_500_ids(source):
    with threadpool_limits(1):
        trials = try_variants(source.load_worksheet(), synthetic_ids(500))
    for name, trial in trials.items():
        assert [finding for finding in question_findings(name, trial) if finding.fault] == []
        assert trial.varies() or trial.keys["student-001"].margin == 0
