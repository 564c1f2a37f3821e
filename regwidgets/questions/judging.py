"""The one function that decides whether an answer earns marks, and why not."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from regwidgets.questions.answers import PROBLEMS, Answer
from regwidgets.questions.key import Key, Mistake, Value, column, entries
from regwidgets.questions.rounding import digits_shown, is_rounding_of, same, tolerance

Outcome = Literal["correct", "mistake", "wrong", "imprecise", "ambiguous", "unreadable", "blank"]
_Match = Callable[[float, float], bool]

_CONSTANT_LABELS = {"intercept", "const", "constant"}
_FEWEST_DIGITS_TO_DIAGNOSE = 3
# How far a few rounded steps can carry an answer: 0.2% at 4 digits.
_DRIFT = 20
_BOTH_READINGS = (
    "On your rows, rounding along the way and a slip in the method both lead to this number."
)


@dataclass(frozen=True)
class Verdict:
    """The judgement on one answer.

    Attributes
    ----------
    outcome : str
        ``correct``; ``mistake``, a named slip; ``wrong``, for no known reason; ``imprecise``,
        rounded too far; ``ambiguous``, where rounded right work cannot be told from a slip;
        ``unreadable``; or ``blank``.
    message : str
        Plain text for the student. It never holds the right value.
    mistake : str or None
        The slip's name, when the outcome is ``mistake``.
    widget : str or None
        The name of the widget class that re-teaches the question.
    """

    outcome: Outcome
    message: str
    mistake: str | None = None
    widget: str | None = None

    @property
    def correct(self) -> bool:
        """Whether the answer earns the marks."""
        return self.outcome == "correct"

    @property
    def readable(self) -> bool:
        """Whether the answer has the form that the question asks for."""
        return self.outcome not in ("unreadable", "blank")


_CORRECT = Verdict("correct", "Correct.")


def judge(key: Key, answer: Answer, digits: int) -> Verdict:
    """Judge an answer against a key, to `digits` significant digits.

    Examples
    --------
    >>> key = Key(-1.290635, [Mistake("sign", 1.290635, "Check the sign.")])
    >>> [judge(key, Answer((value,)), 4).outcome for value in (-1.291, -1.3, 1.291, 7.0)]
    ['correct', 'imprecise', 'mistake', 'wrong']
    """
    right = entries(key.right)
    given = _line_up(answer, list(right))
    if isinstance(given, Verdict):
        return given

    def near(number: float, value: float) -> bool:
        margin = tolerance(value, digits) if key.margin is None else key.margin + 1e-9 * abs(value)
        return abs(number - value) <= margin

    def written(number: float, value: float) -> bool:
        return is_rounding_of(number, value, digits)

    if _matches(given, right, near):
        return _CORRECT

    slips = _slips(given, key, near)
    exact_slips = [slip for slip in slips if _matches(given, slip.value, written)]
    if _reachable(given, key, near, near):
        if not slips:
            return _CORRECT
        # Both readings are within tolerance, so the digits beyond it decide.
        if _reachable(given, key, near, written):
            return _ambiguous(_BOTH_READINGS) if exact_slips else _CORRECT
    if slips:
        return _diagnose(exact_slips or slips)
    return _near_miss(given, key, digits) if key.margin is None else _diagnose([])


def _matches(given: dict[str, float], value: Value, match: _Match) -> bool:
    target = entries(value)
    return target.keys() == given.keys() and all(
        math.isfinite(target[label]) and match(number, target[label])
        for label, number in given.items()
    )


def _slips(given: dict[str, float], key: Key, match: _Match) -> list[Mistake]:
    return [
        s for s in key.mistakes if _matches(given, s.value, math.isclose if s.slight else match)
    ]


def _reachable(given: dict[str, float], key: Key, near: _Match, route: _Match) -> bool:
    """Tell whether right work leads to every entry, each by whichever route."""
    right = entries(key.right)
    return all(
        near(number, right[label])
        or any(route(number, value) for value in column(key.also, label))
        # A printed 0.000 says nothing about the value.
        or any(value and same(number, value) for value in column(key.printed, label))
        for label, number in given.items()
    )


def _ambiguous(reason: str) -> Verdict:
    advice = "Compute it from unrounded values, and leave the result unrounded."
    return Verdict("ambiguous", f"{reason} {advice}")


def _diagnose(slips: list[Mistake]) -> Verdict:
    names = {slip.name for slip in slips}
    if len(names) == 1:
        return Verdict("mistake", slips[0].hint, slips[0].name)
    reason = "More than one slip leads to this number" if names else "It matches no common slip"
    return Verdict(
        "wrong",
        f"That is not the value. {reason}: check the model, the rows and each step of your work.",
    )


def _near_miss(given: dict[str, float], key: Key, digits: int) -> Verdict:
    """Explain an answer that is no known value at full precision."""

    def coarse(number: float, value: float) -> bool:
        return is_rounding_of(number, value, 1)

    def coarse_slip(number: float, value: float) -> bool:
        return is_rounding_of(number, value, _FEWEST_DIGITS_TO_DIAGNOSE)

    close = partial(math.isclose, rel_tol=min(0.01, _DRIFT * 10.0**-digits))
    right = entries(key.right)
    short = all(digits_shown(number) < digits for number in given.values())
    printed_zero = any(_matches(given, value, same) for value in key.printed)
    if (
        _matches(given, right, coarse)
        or printed_zero
        or (short and _reachable(given, key, coarse, coarse_slip))
    ):
        return Verdict(
            "imprecise",
            f"This is rounded too far. Give at least {digits} significant digits, "
            "correctly rounded, or leave the value unrounded.",
        )
    if len(right) > 1:
        in_order = dict(
            zip(sorted(right, key=right.__getitem__), sorted(given.values()), strict=True)
        )
        if _matches(in_order, right, lambda *pair: coarse(*pair) or close(*pair)):
            hint = f"The numbers are not matched to their names. The order is {', '.join(right)}."
            return Verdict("mistake", hint, "wrong-order")
    slips = _slips(given, key, coarse_slip)
    # Steps can be rounded in more ways than a key can list, so a close answer is not called wrong.
    if not slips and _matches(given, right, close):
        return _ambiguous("Rounding along the way, or a small slip, could lead to this number.")
    return _diagnose(slips)


def _line_up(answer: Answer, labels: list[str]) -> dict[str, float] | Verdict:
    """Pair the answer's numbers with the key's names, or say what was expected."""
    if labels == [""]:
        expected = "This question needs one number."
    else:
        expected = (
            f"This question needs a number for each of {', '.join(labels)}: "
            "a Series or dict with those names, or a list in that order."
        )
    if answer.problem:
        outcome: Outcome = "blank" if answer.problem == "blank" else "unreadable"
        return Verdict(outcome, f"{PROBLEMS[answer.problem]}. {expected}")

    values = list(answer.values)
    if answer.labels and labels != [""]:
        wanted = [label.casefold() for label in labels]
        named = [
            (name, value)
            for label, value in zip(answer.labels, values, strict=True)
            if (name := label.strip().casefold()) in wanted or name not in _CONSTANT_LABELS
        ]
        names, values = [name for name, _ in named], [value for _, value in named]
        if set(labels) == set(answer.labels) and len(labels) == len(answer.labels):
            values = [answer.values[answer.labels.index(label)] for label in labels]
        elif sorted(names) == sorted(wanted):
            values = [values[names.index(name)] for name in wanted]
        elif any(name in wanted and wanted.index(name) != at for at, name in enumerate(names)):
            # Unknown names are read by position, but never against what a known name says.
            return Verdict("unreadable", f"The names in your answer do not fit. {expected}")
    if len(values) != len(labels):
        count = "one number" if len(values) == 1 else f"{len(values)} numbers"
        return Verdict("unreadable", f"Your answer holds {count}. {expected}")
    numbers = [value for value in values if value is not None]
    if len(numbers) != len(labels):
        return Verdict("unreadable", f"Your answer holds a missing or infinite value. {expected}")
    return dict(zip(labels, numbers, strict=True))
