"""A set of questions on one student's rows, and the checker that a notebook calls."""

import copy
import math
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from types import MappingProxyType
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regwidgets.errors import CheckerError, WrongAnswer
from regwidgets.questions.answers import MAX_VALUES, Answer, read_answer
from regwidgets.questions.dataset import own_copy, require_readable
from regwidgets.questions.judging import Verdict, judge
from regwidgets.questions.key import Key, Mistake, Question, Value, entries
from regwidgets.questions.progress import Progress, report, wrapped
from regwidgets.questions.rounding import same
from regwidgets.questions.sample import Sample, noise_names
from regwidgets.questions.variants import Variant, normalise_id

MAX_DIGITS = 8
MAX_NOISE = 200
MAX_RESAMPLES = 10_000

ASK_FOR_ID = (
    'Type your student id between the quotes in STUDENT_ID = "", near the top of the notebook. '
    "Then run that cell and the set-up cell below it again."
)
_ALL_ROWS = "That comes from the full data set. Use your own rows, which are in sheet.data."


class Worksheet:
    """Questions on a student's own rows of a data set.

    Parameters
    ----------
    name : str
        The assignment's name. It enters the choice of rows.
    data : DataFrame
        The full data set. It is copied, without any rows that are wholly empty.
    student : str or int
        The student's id. Letter case and surrounding spaces do not matter.
    questions : mapping of str to Question
    rows : int, optional
        How many rows each student gets. Four fifths by default, rounded down.
    salt : str
        Changes every student's rows. Use a new one each term.
    digits : int
        The significant digits that an answer must have right.
    hints : bool
        If False, `check` tells a student only whether an answer is readable.
    noise : int
        How many columns of pure noise to add, named ``noise1``, ``noise2`` and so on.
    resamples : int
        How many bootstrap resamples to supply.

    Examples
    --------
    >>> import regwidgets as rw
    >>> slope = rw.questions.Slope("violent ~ poverty + single", of="poverty")
    >>> sheet = rw.Worksheet(
    ...     "week-1", rw.datasets.states(), student="ab123", questions={"adjusted": slope}
    ... )
    >>> model = rw.fit("violent ~ poverty + single", sheet.data)
    >>> sheet.check("adjusted", model.coefficients["poverty"])
    ✓ adjusted: Correct.
    """

    def __init__(
        self,
        name: str,
        data: pd.DataFrame,
        *,
        student: object,
        questions: Mapping[str, Question],
        rows: int | None = None,
        salt: str = "",
        digits: int = 4,
        hints: bool = True,
        noise: int = 0,
        resamples: int = 0,
    ) -> None:
        data = own_copy(data)
        self.name = _text("name", name)
        self.salt = _text("salt", salt)
        self.rows = _count("rows", len(data) * 4 // 5 if rows is None else rows, 1, len(data))
        self.digits = _count("digits", digits, 1, MAX_DIGITS)
        self.hints = hints
        self._noise = _count("noise", noise, 0, MAX_NOISE)
        self._resamples = _count("resamples", resamples, 0, MAX_RESAMPLES)
        if taken := [column for column in noise_names(noise) if column in data.columns]:
            raise CheckerError(f"The data already has a column {taken[0]!r}. Rename it.")
        self._questions = _questions(questions)
        require_readable(data, self._questions, noise_names(noise))
        self._table = data
        self._graded = _under_grader()
        # Shared with every for_student copy, since the full data set is the same for all.
        self._all_rows_values: dict[str, Value | None] = {}
        self._start(student)

    def _start(self, student: object) -> None:
        self.student = normalise_id(student)
        self._own_sample: Sample | None = None
        self._keys: dict[str, Key] = {}
        self._verdicts: dict[str, Verdict] = {}

    def for_student(self, student: object) -> Self:
        """Return the same worksheet on another student's rows."""
        other = copy.copy(self)
        other._start(student)
        return other

    @property
    def questions(self) -> Mapping[str, Question]:
        """The questions by name, in order."""
        return MappingProxyType(self._questions)

    @property
    def data(self) -> pd.DataFrame:
        """A fresh copy of this student's rows. Changing it does not affect the checks."""
        return self._sample().data

    @property
    def held_out(self) -> pd.DataFrame:
        """A fresh copy of the rows that are not in `data`."""
        return self._sample().held_out

    @property
    def resamples(self) -> NDArray[np.intp]:
        """One row of positions for each resample: use ``data.iloc[positions]``."""
        return self._sample().resamples

    def _sample(self) -> Sample:
        if not self.student:
            raise WrongAnswer(wrapped(ASK_FOR_ID))
        if self._own_sample is None:
            self._own_sample = Sample(
                self._table,
                Variant(self.name, self.salt, self.student),
                rows=self.rows,
                digits=self.digits,
                noise=self._noise,
                resamples=self._resamples,
            )
        return self._own_sample

    def key(self, name: str) -> Key:
        """Return a question's right, acceptable and wrong values on this student's rows."""
        question = self._question(name)
        if name not in self._keys:
            sample = self._sample()
            with self._own_fault(name):
                key = question.accepted(sample)
                mistakes = (*question.mistakes(sample), *self._all_rows(name, _finite(key.right)))
                self._keys[name] = replace(key, mistakes=mistakes)
        return self._keys[name]

    def _all_rows(self, name: str, right: Value) -> list[Mistake]:
        """The slip that every kind shares: working on the full data set."""
        if name not in self._all_rows_values:
            everything = Sample(
                self._table, Variant("", "", ""), rows=len(self._table), digits=self.digits
            )
            try:
                self._all_rows_values[name] = self._questions[name].right(everything)
            except Exception:
                # The question needs noise, resamples or held-out rows: only a variant has those.
                self._all_rows_values[name] = None
        value = self._all_rows_values[name]
        if value is None:
            return []
        mine, theirs = entries(right), entries(value)
        if mine.keys() == theirs.keys() and all(map(same, mine.values(), theirs.values())):
            return []  # The answer does not depend on the rows.
        return [Mistake("all-rows", value, _ALL_ROWS)]

    def judge(self, name: str, answer: Answer) -> Verdict:
        """Judge an answer in full, whatever `hints` is. Raises only `CheckerError`."""
        question = self._question(name)
        if not self.student:
            return Verdict("blank", ASK_FOR_ID, widget=question.widget)
        # The right value alone settles most answers, and the mistakes cost many more fits.
        with self._own_fault(name):
            right = _finite(question.right(self._sample()))
            verdict = judge(Key(right, margin=question.margin), answer, self.digits)
        if verdict.readable and not verdict.correct:
            key = self.key(name)
            with self._own_fault(name):
                verdict = judge(key, answer, self.digits)
        return replace(verdict, widget=question.widget)

    def check(self, name: str, value: object) -> None:
        """Print the verdict on an answer, or raise `WrongAnswer` if it earns no marks.

        Returns None, since nbgrader reads a test cell's result as partial credit.
        """
        with _quiet():
            answer = read_answer(value)
        verdict = self._verdicts[name] = self.judge(name, answer)
        passed, line = report(name, verdict, in_full=self._in_full())
        if not passed:
            raise WrongAnswer(line)
        print(line)

    def progress(self) -> Progress:
        """Show what is done and what is left, as of each question's latest check."""
        verdicts = {name: self._verdicts.get(name) for name in self._questions}
        return Progress.of(verdicts, in_full=self._in_full())

    def __repr__(self) -> str:
        if not self.student:
            return ASK_FOR_ID
        return (
            f"{self.name} for {self.student}: {self.rows} of {len(self._table)} rows. "
            f"Give answers to at least {self.digits} significant digits."
        )

    def _in_full(self) -> bool:
        return bool(self.hints) or self._graded or _under_grader()

    def _question(self, name: str) -> Question:
        if not isinstance(name, str) or name not in self._questions:
            known = ", ".join(self._questions)
            raise CheckerError(f"{self.name} has no question {name!r}. It has: {known}.")
        return self._questions[name]

    @contextmanager
    def _own_fault(self, name: str) -> Iterator[None]:
        try:
            with _quiet():
                yield
        except Exception as error:
            raise CheckerError(
                f"Question {name!r} cannot be checked for the id {self.student!r}. The fault is "
                "in the worksheet, not in the answer: show this to the instructor. "
                f"{type(error).__name__}: {error}"
            ) from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence warnings, whatever the student has set: to nbgrader, stderr is a failed test."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


def _under_grader() -> bool:
    return os.environ.get("NBGRADER_EXECUTION") == "autograde"


def _finite(right: Value) -> Value:
    numbers = entries(right).values()
    if not 0 < len(numbers) <= MAX_VALUES or not all(map(math.isfinite, numbers)):
        raise ValueError(f"the right value must be 1 to {MAX_VALUES} finite numbers")
    return right


def _text(argument: str, value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise CheckerError(f"A Worksheet's {argument} must be text in quotes, not {value!r}.")
    return value


def _count(argument: str, value: object, lowest: int, highest: int) -> int:
    if isinstance(value, Integral) and value is not True and lowest <= int(value) <= highest:
        return int(value)
    raise CheckerError(
        f"A Worksheet's {argument} must be a whole number from {lowest} to {highest}, "
        f"not {value!r}."
    )


def _questions(questions: object) -> dict[str, Question]:
    if not isinstance(questions, Mapping) or not questions:
        raise CheckerError('A Worksheet needs questions={"name": question, ...}.')
    for name, question in questions.items():
        if not isinstance(name, str) or not isinstance(question, Question):
            raise CheckerError(
                f"questions[{name!r}] must have a text name and be a question, "
                'such as rw.questions.Slope("y ~ x", of="x").'
            )
    return dict(questions)
