"""The shipped assignments and the worked example, through nbgrader's own commands."""

import csv
import os
import shutil
import subprocess
import sys

import nbformat
import pytest

from regwidgets.course.layout import Course
from regwidgets.course.release import outdated
from regwidgets.course.source import read_source
from tests.course.drafts import ROOT, Draft, cell, substitute

FIRST = "01-holding-fixed"
NAMES = [assignment.name for assignment in Course(ROOT).assignments()]


def nbgrader(root, *words):
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "nbgrader", *words]
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def solved(assignment, student):
    """The released notebook with the solution's code typed in."""
    notebook = nbformat.read(assignment.released_notebook, 4)
    answers = nbformat.read(assignment.source_notebook, 4)
    for mine, theirs in zip(notebook.cells, answers.cells, strict=True):
        if "BEGIN SOLUTION" in theirs.source:
            mine.source = theirs.source.replace('"instructor"', repr(student))
    return notebook


def submit(assignment, student, notebook):
    folder = assignment.root / "submitted" / student / assignment.name
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / assignment.source_notebook.name)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("stock")
    Draft(root).replace("setup", "rows=60,", "rows=60, hints=False,")
    shutil.copytree(ROOT / "solutions", root / "solutions", dirs_exist_ok=True)
    shutil.copy(ROOT / "nbgrader_config.py", root)
    course = Course(root)
    nbgrader(root, "generate_assignment", "*")

    for assignment in map(course.assignment, NAMES):
        submit(assignment, "solved", solved(assignment, " AB123 "))
        submit(assignment, "untouched", nbformat.read(assignment.released_notebook, 4))

    first = course.assignment(FIRST)
    slip = solved(first, "cd456")
    cell(slip, "adjusted_answer").source += "\nadjusted_slope = slope_alone"
    submit(first, "slip", slip)

    # Answers that stock nbgrader would reward, or punish, if a test cell let them through.
    odd = solved(first, "ef789")
    for name, ending in {
        "alone": "slope_alone = False",
        "left_over": "left_over = np.float64(0)",
        "raw_on_residual": "raw_on_residual = float('nan')",
        "residual_on_residual": "residual_on_residual = both",
        "without_state": (
            "import warnings\nwarnings.simplefilter('always')\nnp.seterr(all='warn')\n"
            "data['violent'] = 0\ndata.drop(columns='single', inplace=True)"
        ),
    }.items():
        cell(odd, f"{name}_answer").source += f"\n{ending}"
    submit(first, "odd", odd)

    rents = course.assignment("rents")
    assessed = solved(rents, "ab123")
    substitute(assessed, "spread_answer", "**0.5", "")
    submit(rents, "assessed", assessed)

    for words in (["autograde", "*"], ["generate_feedback", "*"], ["export"]):
        nbgrader(root, *words)
    return course


def score(course, student, name):
    with (course.root / "grades.csv").open(encoding="utf-8") as stream:
        rows = {(row["student_id"], row["assignment"]): row for row in csv.DictReader(stream)}
    return float(rows[student, name]["score"])


def feedback(course, student, name):
    return (course.root / "feedback" / student / name / f"{name}.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", NAMES)
def test_the_solution_earns_full_marks_and_the_untouched_notebook_none(course, name):
    total = sum(test.points for test in read_source(course.assignment(name)).tests)
    assert score(course, "solved", name) == total
    assert feedback(course, "solved", name).count(": Correct.") == 2 * total
    assert score(course, "untouched", name) == 0
    assert "Type your student id" in feedback(course, "untouched", name)


def test_release_writes_what_nbgrader_does(course):
    for assignment in course.assignments():
        assert list(outdated(assignment)) == []


def test_validate_passes_the_solutions(course):
    notebooks = [str(course.assignment(name).source_notebook) for name in NAMES]
    assert nbgrader(course.root, "validate", *notebooks).count("Success!") == len(NAMES)


def test_the_slope_without_the_confounder_earns_nothing_and_is_told_why(course):
    graded = nbformat.read(course.root / "autograded/slip" / FIRST / f"{FIRST}.ipynb", 4)
    [output] = cell(graded, "adjusted").outputs
    assert (output.ename, output.traceback) == ("WrongAnswer", output.evalue.splitlines())
    assert "with single left out of the model" in feedback(course, "slip", FIRST)
    # The t value and the interval are computed from that slope.
    assert score(course, "slip", FIRST) == 7


def test_odd_answers_fail_while_warnings_and_changed_data_cost_nothing(course):
    assert score(course, "odd", FIRST) == 6


def test_assessed_work_on_an_instructors_csv_is_judged_in_full(course):
    assert score(course, "assessed", "rents") == 3
    assert "Take the square root." in feedback(course, "assessed", "rents")
