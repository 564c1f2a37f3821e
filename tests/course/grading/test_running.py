"""What a notebook may do as in Jupyter, and what a limit costs."""

import re

import nbformat
import pytest

from regwidgets.course.grading.grader import Grader
from regwidgets.course.grading.limits import Limits
from regwidgets.errors import CourseError
from tests.course.grading.homework import DOUBLE, ENDING, FULL, MEAN, RIGHT, SETUP, SLOPE, Copy


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("%%time\nprint('timed')", "Wall time"),
        ("%timeit -n1 -r1 sum(range(9))", "per loop"),
        ("!echo from-the-shell", "from-the-shell\\n"),
        ("names = !ls\nprint(names)", "points.csv"),
        ("%%bash\necho $((6 * 7))x", "42x"),
        ("%%capture kept\nprint(1)", ""),
        ("%%writefile mine.py\nx = 1", "Writing mine.py"),
        ("%load_ext autoreload\n%autoreload 2", ""),
        ("len?", ""),
        ("import asyncio\nawait asyncio.sleep(0)\nprint('awaited')", "awaited"),
        ("%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);", "image/png"),
        ("%matplotlib widget\ndata.plot.scatter('x', 'y')", "image/png"),
        ("%config InlineBackend.figure_formats = ['svg']\ndata.plot()", "data:image/svg+xml"),
        ("import ipywidgets\nipywidgets.interact(lambda n: n * 111, n=3)", "333"),
        ("import bqplot.pyplot as bq\nbq.plot([1, 2])\nbq.show()", "interactive widget"),
        ("rw.AddedVariablePlot()", "interactive widget"),
        ("import statsmodels.formula.api as smf\nsmf.ols('y ~ x', data).fit().summary()", "<table"),
        ("import shutil\nshutil.copy2('points.csv', 'b.csv')", "b.csv"),
        ("from concurrent.futures import *\nlist(ThreadPoolExecutor().map(abs, [-77]))", "[77]"),
        ("from joblib import *\nParallel(-1)(delayed(abs)(n) for n in [-7, -8])", "[7, 8]"),
        ("print('1%\\r50%\\rdone')", '"done\\n"'),
        ("%pip install seaborn", "Nothing is installed"),
        ("import sys\n!{sys.executable} -m pip install -U numpy", "Nothing is installed"),
    ],
)
def test_works_as_in_jupyter(grade, student, source, shown):
    graded = grade(student().add(source, before="mean_answer"))
    assert (graded.score, graded.doubts, graded.notes) == (FULL, "", "")
    assert shown in graded.shown
    assert '"error"' not in graded.shown
    nbformat.validate(nbformat.from_dict(graded.notebook))


@pytest.mark.parametrize("broken", ["1 / 0", "mean = (", "\0", "def f(): f()\nf()", "%nonsense"])
def test_an_error_costs_only_its_own_answer(grade, student, broken):
    graded = grade(student(mean_answer=f"{broken}\n{RIGHT['mean_answer']}"))
    assert (graded.score, graded.doubts) == (FULL - MEAN, "")


@pytest.mark.parametrize("needy", ["import not_installed_here", "open('C:/mine.csv')", "input()"])
def test_an_error_that_the_student_may_not_have_had_needs_a_review(grade, student, needy):
    graded = grade(student(mean_answer=f"{needy}\n{RIGHT['mean_answer']}"))
    assert graded.score == FULL - MEAN
    assert "mean_answer failed with" in graded.doubts


@pytest.mark.parametrize(
    ("hog", "limit", "note"),
    [
        ("while True: pass", {"cell_timeout": 2}, "more than 2 seconds"),
        ("while True: print('flood ' * 99)", {"cell_timeout": 2, "max_output": 0.1}, "dropped"),
        ("kept = []\nwhile True: kept.append(bytearray(10**7))", {"max_memory": 200}, "200 MB"),
        ("np.ones(10**11)", {}, "MB of memory"),
        ("print('x' * 10**7)", {"max_output": 0.1}, "Output past 0.1 MB"),
        ("!for n in 1 2 3 4 5 6; do sleep 60 & done; wait", {"max_processes": 4}, "4 processes"),
        (
            "for n in range(9): open(f'{n}', 'w').write('x' * 900_000)\nwhile True: pass",
            {"max_disk": 1, "max_submission": 1},
            "1 MB of files",
        ),
        ("import os\nos.closerange(3, 99)", {}, "crashed"),
        ("get_ipython().channel.send('done', {}, [])", {}, "interfered"),
    ],
)
def test_an_answer_given_before_a_limit_was_hit_is_kept(grade, student, hog, limit, note):
    graded = grade(student(mean_answer=f"{RIGHT['mean_answer']}\n{hog}"), **limit)
    assert (graded.score, graded.doubts) == (FULL, "")
    assert note in graded.notes
    assert len(graded.shown) < 200_000


def test_endless_displays_and_bottomless_html_are_cut_short(grade, student):
    source = "display({'text/html': '<div>' * 10**5, 'text/plain': 'plain form'}, raw=True)\n"
    graded = grade(student().add(source + "for n in range(999): display(n)", before="mean"))
    assert "plain form" in graded.shown
    assert "cut short" in graded.shown
    assert graded.shown.count("display_data") <= 210


def test_a_test_that_hangs_costs_only_itself(grade, student):
    endless = student(double_answer="def double(x):\n    while x == 21: pass\n    return 2")
    graded = grade(endless, cell_timeout=2)
    assert graded.score == FULL - DOUBLE
    assert "double ran for more than 2 seconds" in graded.doubts


def test_the_whole_notebook_has_a_limit_too(grade, student):
    graded = grade(student().add("while True: pass", before="double_answer"), timeout=2)
    assert graded.score == SLOPE + MEAN
    assert "not reached in 2 seconds" in graded.doubts


def test_a_cell_that_forks_is_graded_once(grade, student):
    assert grade(student().add("import os\nos.fork()\nx = 1", before="mean_answer")).score == FULL


def test_no_state_passes_to_the_next_student(grade, student):
    vandal = "np.linalg.lstsq = None\nleft = 1\nopen('points.csv', 'w')\nopen('left.txt', 'w')"
    assert grade(student().add(vandal, before="slope_answer")).score == FULL - SLOPE
    look = "import os\nprint('found', 'left' in dir(), os.listdir(), 'fit' in dir(), len(In))"
    graded = grade(student().add(look, before="student_id"))
    assert graded.score == FULL
    assert "found False ['points.csv'] False 2" in graded.shown


def test_random_numbers_differ_between_students_but_not_between_runs(grade, student):
    notebook = student().add(
        "import random\nprint(np.random.rand(), random.random())", before="mean"
    )
    draws = [re.search(r"0\.\d+ 0\.\d+", grade(notebook, name=n).shown)[0].split() for n in "aba"]
    assert draws[0] == draws[2]
    assert not set(draws[0]) & set(draws[1])


def test_the_id_counts_as_it_stood_when_the_rows_were_drawn(grade, student):
    graded = grade(student(" AB1 ").add("STUDENT_ID = 'other'", before="slope_answer"))
    assert (graded.score, graded.record.typed_id) == (FULL, "ab1")


def test_another_students_numbers_are_wrong(grade, student):
    notebook = student().add("data = sheet.for_student('friend').data", before="slope_answer")
    assert grade(notebook).score == DOUBLE + ENDING


def test_an_answer_read_from_the_key_needs_a_review(grade, student):
    assert "asks the checker" in grade(student(mean_answer="mean = sheet.key('mean').right")).doubts


def test_a_check_and_an_assertion_in_one_cell_must_both_pass(grade, other_plan):
    plan = other_plan(ending_test='sheet.check("mean", mean)\nassert ending')
    changes = ({}, {"ending_answer": "ending = False"}, {"mean_answer": "mean = 1"})
    scores = [grade(Copy(plan.released, **change), plan=plan).score for change in changes]
    assert scores == [FULL, FULL - ENDING, FULL - ENDING - MEAN]


def test_a_fault_in_the_checker_is_never_a_silent_zero(grade, other_plan):
    plan = other_plan(setup=SETUP.replace(".mean()", ".no_such_method()"))
    graded = grade(Copy(plan.released), plan=plan)
    assert "fault is in the worksheet" in graded.doubts


def test_nobody_is_graded_if_the_solution_fails(other_plan, nursery):
    plan = other_plan(ending_test="import not_installed_here")
    with pytest.raises(CourseError, match=r"loses ending\..*not_installed_here"):
        Grader(plan, nursery, Limits()).prove()
