import io
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import regwidgets as rw
from regwidgets.questions import Mistake, Question, Slope, read_answer

BOTH = "violent ~ poverty + single"
QUESTIONS = {"alone": Slope("violent ~ poverty", "poverty"), "adjusted": Slope(BOTH, "poverty")}


def make(data=None, **options):
    options = {"student": "ab123", "questions": QUESTIONS, **options}
    return rw.Worksheet("week-1", rw.datasets.states() if data is None else data, **options)


def slope(data, formula=BOTH):
    return smf.ols(formula, data).fit().params["poverty"]


def test_a_right_answer_prints_one_line_and_returns_nothing(capsys):
    sheet = make()
    assert sheet.check("adjusted", slope(sheet.data)) is None
    assert capsys.readouterr() == ("✓ adjusted: Correct.\n", "")


def test_a_wrong_answer_raises_with_its_hint_in_place_of_a_traceback():
    sheet = make()
    with pytest.raises(AssertionError, match="single left out") as caught:
        sheet.check("adjusted", slope(sheet.data, "violent ~ poverty"))
    assert caught.value._render_traceback_() == str(caught.value).splitlines()


def test_the_full_data_set_is_diagnosed():
    verdict = make().judge("adjusted", read_answer(-1.290635))
    assert (verdict.mistake, verdict.widget) == ("all-rows", "AddedVariablePlot")


def test_changes_to_either_table_do_not_reach_the_checker():
    states = rw.datasets.states()
    sheet = make(states)
    states["violent"] *= 2
    data = sheet.data
    right = slope(data)
    data.loc[:, "violent"] = data["violent"] * 3
    assert sheet.judge("adjusted", read_answer(right)).correct
    assert not sheet.judge("adjusted", read_answer(slope(data))).correct
    assert right == pytest.approx(slope(make().data))


def test_empty_rows_change_nobodys_variant():
    states = rw.datasets.states()
    padded = states.reindex(["gap", *states.index, "end"])
    assert make(padded).data.equals(make(states).data)


def test_for_student_carries_nothing_over():
    first = make()
    first.check("adjusted", slope(first.data))
    second = first.for_student(" CD456 ")
    assert second.data.equals(make(student="cd456").data)
    assert not second.judge("adjusted", read_answer(slope(first.data))).correct
    assert second.progress().done == ()
    assert first.progress().done == ("adjusted",)


@pytest.mark.parametrize("blank", ["", "  ", None, ...])
def test_an_empty_id_asks_for_one(blank):
    sheet = make(student=blank)
    for use in (lambda: sheet.data, lambda: sheet.check("adjusted", 1.0)):
        with pytest.raises(rw.WrongAnswer, match="Type your student id"):
            use()
    assert not sheet.judge("adjusted", read_answer(1.0)).correct


def test_progress_follows_the_latest_checks():
    sheet = make()
    sheet.check("adjusted", slope(sheet.data))
    assert repr(sheet.progress()).splitlines() == [
        "1 of 2 correct",
        "○ alone: Not checked yet.",
        "✓ adjusted: Correct.",
    ]
    with pytest.raises(rw.WrongAnswer):
        sheet.check("adjusted", 1e9)
    assert sheet.progress().left == ("alone", "adjusted")


@pytest.mark.parametrize("execution", ["", "validate"])
def test_without_hints_right_and_wrong_look_alike(execution, monkeypatch, capsys):
    monkeypatch.setenv("NBGRADER_EXECUTION", execution)
    sheet = make(hints=False)
    seen = set()
    for value in (slope(sheet.data), slope(sheet.data, "violent ~ poverty"), 7):
        sheet.check("adjusted", value)
        seen.add((capsys.readouterr().out, repr(sheet.progress())))
    assert len(seen) == 1
    with pytest.raises(rw.WrongAnswer, match="text"):
        sheet.check("adjusted", "7")
    assert sheet.judge("adjusted", read_answer(7)).outcome == "wrong"


def test_without_hints_a_grader_still_judges_in_full(monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    sheet = make(hints=False)
    monkeypatch.delenv("NBGRADER_EXECUTION")
    with pytest.raises(rw.WrongAnswer, match="single left out"):
        sheet.check("adjusted", slope(sheet.data, "violent ~ poverty"))


@dataclass(frozen=True)
class Noisy(Question):
    value: float = 2.0

    def right(self, sample):
        warnings.warn("careful", stacklevel=1)
        return self.value + 1 / np.divide(1.0, 0.0)

    def mistakes(self, sample):
        yield Mistake("fine", 3, "")
        raise KeyError("a bug")


def test_warnings_neither_reach_stderr_nor_become_errors():
    sheet = make(questions={"q": Noisy()})
    with warnings.catch_warnings(action="error"), np.errstate(all="raise"):
        sheet.check("q", 2)
    assert sheet.progress().done == ("q",)


@pytest.mark.parametrize("question", [Noisy(), Noisy(np.nan), Slope(BOTH, "urban")])
def test_a_fault_in_the_worksheet_is_not_a_wrong_answer(question):
    sheet = make(questions={"q": question})
    for _ in range(2):
        with pytest.raises(rw.CheckerError, match="fault is in the worksheet") as caught:
            sheet.check("q", 3)
        assert not isinstance(caught.value, AssertionError)


def test_an_unknown_question_lists_the_known_ones():
    with pytest.raises(rw.CheckerError, match="alone, adjusted"):
        make().check("ajusted", 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": 51}, "rows must be a whole number from 1 to 50"),
        ({"rows": 0.8}, "rows must be a whole number"),
        ({"digits": 0}, "digits"),
        ({"noise": 10**6}, "noise"),
        ({"resamples": 10**6}, "resamples"),
        ({"salt": 2027}, "salt must be text"),
        ({"questions": {}}, "needs questions"),
        ({"questions": {"q": Slope}}, "be a question"),
        ({"data": [1, 2]}, "DataFrame"),
        ({"data": pd.DataFrame({"y;x": ["1;2"]})}, "sep=';'"),
        ({"data": rw.datasets.states().assign(noise1=0), "noise": 1}, "already has a column"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(rw.CheckerError, match=message):
        make(**options)


CSV = "y,x,g,remark\n" + "".join(f"{n * n % 17},{n},{'ab'[n % 2]},{n}\n" for n in range(30))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("-,-,a,-", "'y' looks like numbers, but '-' in row 30"),
        ("1,km,a,1", "'x' looks like numbers, but 'km'"),
        ("1,inf,a,1", "'x' is infinite in row 30"),
        ("1, ,a,1", "'x' stores its numbers as text"),
        ("1,1,a ,1", "'g' has groups that are blank or differ only in spaces"),
    ],
)
@pytest.mark.parametrize("student", ["", "ab123"])
def test_one_unreadable_row_is_refused_whoever_would_draw_it(row, message, student):
    data = pd.read_csv(io.StringIO(CSV + row))
    with pytest.raises(rw.CheckerError, match=message):
        make(data, student=student, rows=5, questions={"q": Slope("y ~ x + g", "x")})


def test_a_missing_column_is_refused_but_a_gap_or_an_unused_column_is_not():
    data = pd.read_csv(io.StringIO(CSV + "1,,a,?"))
    assert len(make(data, rows=31, questions={"q": Slope("y ~ x + g", "x")}).data) == 31
    with pytest.raises(rw.CheckerError, match=r"'q' cannot read.*'remark'"):
        make(data, questions={"q": Slope("y ~ remrak", "remrak")})
