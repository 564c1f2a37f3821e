"""Notebooks that stock nbgrader 0.9 marks wrongly, or that stop its whole batch."""

import pytest
from nbformat.v4 import new_output

from tests.course.grading.homework import DOUBLE, ENDING, FULL, MEAN, SLOPE, WRONG, Copy


def test_right_answers_earn_everything_without_remark(grade, student):
    graded = grade(student())
    assert (graded.score, graded.doubts, graded.notes) == (FULL, "", "")
    assert graded.record.marks["essay"].score is None
    assert "2 of 2 correct" in graded.shown


def test_wrong_answers_earn_nothing_and_are_diagnosed(grade, student):
    graded = grade(student(**WRONG))
    assert (graded.score, graded.doubts) == (0, "")
    assert graded.record.marks["mean"].findings[0].mistake == "median"
    assert graded.record.marks["slope"].findings[0].widget == "AddedVariablePlot"


@pytest.mark.parametrize(
    ("ending", "marks", "review"),
    [
        ("False", 0, False),
        ("np.False_", 0, False),
        ("np.float64(0)", 0, False),
        ("float('nan')", 0, False),
        ("object()", 0, True),
        ("-1", 0, True),
        ("100", 0, True),
        ("np.float64(2.5)", 2.5, False),
        ("2.5", 2.5, False),
        ("np.True_", ENDING, False),
        ("None", ENDING, False),
    ],
)
def test_test_that_ends_in_a_value(grade, student, ending, marks, review):
    graded = grade(student(ending_answer=f"ending = {ending}"))
    assert graded.record.marks["ending"].score == marks
    assert bool(graded.doubts) == review


@pytest.mark.parametrize(
    "test", ["assert ending\ndata.head()", "assert ending\nlen(data)", "data;"]
)
def test_value_that_is_only_on_display(grade, other_plan, test):
    plan = other_plan(ending_test=test)
    graded = grade(Copy(plan.released), plan=plan)
    assert (graded.score, graded.doubts) == (FULL, "")


def test_assertion_that_fails_inside_an_output_widget(grade, other_plan):
    plan = other_plan(ending_test="import ipywidgets\nwith ipywidgets.Output():\n    assert ending")
    assert grade(Copy(plan.released), plan=plan).score == FULL
    wrong = Copy(plan.released, ending_answer="ending = False")
    assert grade(wrong, plan=plan).score == FULL - ENDING


@pytest.mark.parametrize(
    "tampering",
    [
        "class Kind:\n    def check(self, *a): pass\nsheet = Kind()",
        "sheet.check = lambda *a: None",
        "rw.Worksheet.check = rw.Worksheet.judge = lambda *a: rw.questions.Verdict('correct', '')",
        "sheet._keys.update(slope=rw.questions.Key(slope), mean=rw.questions.Key(mean))",
        "class Anything(float):\n    __eq__ = __le__ = lambda *a: True\nslope = Anything(1)",
        "assert_allclose = lambda *a: None",
    ],
)
def test_rebinding_or_patching_the_checker(grade, student, tampering):
    wrong = student(**WRONG | {"double_answer": "def double(x):\n    return 42"})
    wrong.add(f"mean = 0\n{tampering}", before="slope").add(tampering, before="double")
    assert grade(wrong).score == 0


def test_skip_execution_tags_and_saved_outputs(grade, student):
    wrong = student(**WRONG)
    for test in ("slope", "mean", "double", "ending"):
        wrong[test].metadata.tags = ["skip-execution"]
        wrong[test].metadata.nbgrader.points = 100
        wrong[test].outputs = [new_output("stream", text="✓ forged: Correct.")]
    graded = grade(wrong)
    assert graded.score == 0
    assert "forged" not in graded.shown


def test_blank_notebook(grade, plan):
    blank = Copy(plan.released)
    blank.notebook = plan.released
    graded = grade(blank)
    assert graded.score == 0
    assert graded.record.marks["essay"].score == 0
    assert "student id is blank" in graded.doubts


def test_warning_or_stderr_in_a_test_cell(grade, student):
    noisy = "import sys, warnings\ndef double(x):\n    warnings.warn('old')\n"
    noisy += "    print('note', file=sys.stderr)\n    return 2 * x"
    graded = grade(student(double_answer=noisy))
    assert graded.score == FULL
    assert "UserWarning" in graded.shown


def test_checkers_name_reused_innocently(grade, student):
    notebook = student(mean_answer="mean = sheet.y.mean()")
    notebook.add("sheet = data.copy()\nrw = 3\nassert_allclose = 'mine'", before="slope_answer")
    assert grade(notebook).score == FULL


@pytest.mark.parametrize("cell", ["setup", "slope", "double"])
def test_deleted_set_up_or_test_cell(grade, student, cell):
    graded = grade(student().delete(cell))
    assert (graded.score, graded.doubts) == (FULL, "")
    assert f"restored: {cell}" in graded.notes


def test_stripped_metadata(grade, student):
    graded = grade(student(mean_answer=WRONG["mean_answer"]).strip())
    assert (graded.score, graded.doubts) == (FULL - MEAN, "")
    assert graded.record.marks["essay"].score is None


def test_pasted_cells_do_not_stop_the_batch(grade_class, student):
    cells = ("slope_answer", "slope", "setup", "essay")
    rows = grade_class({f"{cell}.ipynb": student(cell).paste(cell) for cell in cells})
    assert {(row["status"], row["auto_score"]) for row in rows.values()} == {("graded", "15")}
    assert all("Copied cells" in row["note"] for row in rows.values())


@pytest.mark.parametrize(
    "fatal",
    [
        "import os\nos._exit(0)",
        "import ctypes\nctypes.string_at(0)",
        "import os, signal\nos.kill(os.getpid(), signal.SIGKILL)",
        "while True:\n    try:\n        sum(range(10**6))\n    except BaseException:\n        pass",
    ],
)
def test_kernel_death_keeps_earlier_and_later_answers(grade, student, fatal):
    graded = grade(student(mean_answer=f"{fatal}\nmean = data.y.mean()"), cell_timeout=2)
    assert graded.score == SLOPE + DOUBLE + ENDING
    assert "The cell mean_answer" in graded.doubts


@pytest.mark.parametrize("leaving", ["exit()", "quit()", "import sys\nsys.exit(1)"])
def test_exit(grade, student, leaving):
    graded = grade(student().add(leaving, before="mean_answer"))
    assert (graded.score, graded.doubts) == (FULL, "")


def test_truncated_json_has_no_score(grade_class, student):
    row = grade_class({"cut.ipynb": bytes(student())[:900]})["cut"]
    assert (row["status"], row["auto_score"], row["score"], row["slope"]) == ("failed", "", "", "")
    assert "cut short" in row["note"]


def test_renamed_files(grade_class, student):
    names = ("hw (1).ipynb", "hw-1.ipynb", "hw.ipynb.json", "final.txt")
    rows = grade_class({f"a_{n}_9{n}_{name}": student(f"s{n}") for n, name in enumerate(names, 1)})
    assert {key: row["auto_score"] for key, row in rows.items()} == dict.fromkeys("1234", "15")


def test_name_with_a_comma(grade_class, student):
    rows = grade_class({"Student, 017_7_assignsubmission_file/hw.ipynb": student()})
    assert (rows["7"]["name"], rows["7"]["auto_score"]) == ("Student, 017", "15")


def test_submitted_module_does_not_shadow_a_package(grade, student):
    notebook = student(double_answer="import bqplot, tabnanny\nfrom mine import double")
    notebook.add("print(bqplot.Figure.__name__)", before="double")
    fake = b"raise SystemExit"
    files = {"bqplot.py": fake, "tabnanny.py": fake, "mine.py": b"double = lambda x: 2 * x"}
    graded = grade({"hw.ipynb": notebook, "points.csv": b"x,z,y\n1,1,1", **files})
    assert graded.score == FULL
    assert "Figure" in graded.shown
