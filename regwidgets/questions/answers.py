"""Reading whatever a student hands in as plain data, before anything is judged."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

import numpy as np
import pandas as pd

MAX_VALUES = 200
MAX_LABEL = 100
_MAX_DEPTH = 3

# Why an answer is unreadable. The wording is ours, so no text of a student's reaches a message.
PROBLEMS = {
    "blank": "There is no answer yet",
    "none": "Your answer is None",
    "nan": "Your answer is NaN, a missing value",
    "infinite": "Your answer is infinite",
    "boolean": "Your answer is True or False",
    "text": "Your answer is text",
    "empty": "Your answer is empty",
    "table": "Your answer is a whole table",
    "too-long": f"Your answer holds more than {MAX_VALUES} values",
    "function": "Your answer is a function that was not called",
    "object": "Your answer is an object that is not a number",
}


@dataclass(frozen=True)
class Answer:
    """A number, several numbers, or the reason why there are none.

    Attributes
    ----------
    values : tuple of float or None
        The numbers. Among several, None stands for one that is missing or infinite.
    labels : tuple of str, or None
        The name of each number, if they came with names.
    problem : str or None
        A key of ``PROBLEMS`` if the answer is unreadable; ``values`` is then empty.
    """

    values: tuple[float | None, ...] = ()
    labels: tuple[str, ...] | None = None
    problem: str | None = None

    def to_json(self) -> dict[str, Any]:
        """Return the answer as data that ``json.dumps`` accepts."""
        labels = None if self.labels is None else list(self.labels)
        return {"values": list(self.values), "labels": labels, "problem": self.problem}

    @classmethod
    def from_json(cls, data: object) -> Self:
        """Rebuild an answer from untrusted data, or raise ``ValueError``."""
        match data:
            case {"values": [], "labels": None, "problem": str(problem)} if problem in PROBLEMS:
                return cls(problem=problem)
            case {"values": list(values), "labels": labels, "problem": None} if _well_formed(
                values, labels
            ):
                numbers = tuple(None if value is None else float(value) for value in values)
                return cls(numbers, None if labels is None else tuple(labels))
        raise ValueError("this is not an answer as Answer.to_json writes it")


def _well_formed(values: list[Any], labels: Any) -> bool:
    if not 0 < len(values) <= MAX_VALUES or values == [None]:
        return False
    largest = float(np.finfo(float).max)
    if not all(v is None or (type(v) in (int, float) and abs(v) <= largest) for v in values):
        return False
    return labels is None or (
        isinstance(labels, list)
        and len(labels) == len(values)
        and all(isinstance(label, str) and len(label) <= MAX_LABEL for label in labels)
    )


class _Unreadable(Exception):
    """Carries a key of ``PROBLEMS``."""


def read_answer(value: object) -> Answer:
    """Turn any Python object into an `Answer`. Never raises.

    Examples
    --------
    >>> read_answer(np.array([[1.5]])).values
    (1.5,)
    >>> read_answer({"bmi": 1.2, "bp": 1.4}).labels
    ('bmi', 'bp')
    >>> read_answer("1.5").problem
    'text'
    """
    try:
        labels, items = _entries(value)
        numbers = [_number(item) for item in items]
        if not numbers:
            raise _Unreadable("empty")
        if len(numbers) == 1 and not math.isfinite(numbers[0]):
            raise _Unreadable("nan" if math.isnan(numbers[0]) else "infinite")
        return Answer(tuple(n if math.isfinite(n) else None for n in numbers), _names(labels))
    except _Unreadable as unreadable:
        return Answer(problem=unreadable.args[0])
    except (Exception, SystemExit):
        # The object's own methods run here, and they can raise anything.
        return Answer(problem="object")


def _entries(value: Any) -> tuple[Iterable[Any] | None, list[Any]]:
    """Split a container into its labels and its items. Anything else is one item."""
    if isinstance(value, pd.DataFrame):
        value = _only_column(value)
    if isinstance(value, pd.Series):
        _limit(len(value))
        return value.index, list(value)
    if isinstance(value, Mapping):
        _limit(len(value))
        return value.keys(), list(value.values())
    if isinstance(value, list | tuple):
        _limit(len(value))
        if value and all(_is_named(item) for item in value):
            return [item[0] for item in value], [item[1] for item in value]
        return None, list(value)
    if hasattr(value, "__array__") and hasattr(value, "shape"):
        if sum(length > 1 for length in value.shape) > 1:
            raise _Unreadable("table")
        _limit(math.prod(value.shape))
        if np.ma.is_masked(value):
            raise _Unreadable("nan")
        return None, list(np.asarray(value).ravel())
    return None, [value]


def _is_named(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[0], str)


def _limit(size: int) -> None:
    if size > MAX_VALUES:
        raise _Unreadable("too-long")


def _only_column(table: pd.DataFrame) -> pd.Series:
    """Read one column, one row, or a column of names beside a column of numbers."""
    if table.shape[1] == 1:
        return table.iloc[:, 0]
    if table.shape[1] == 2 and len(table) <= MAX_VALUES:
        for names, numbers in ((0, 1), (1, 0)):
            if all(isinstance(name, str) for name in table.iloc[:, names]):
                return table.iloc[:, numbers].set_axis(list(table.iloc[:, names]))
    if len(table) == 1:
        return table.iloc[0]
    raise _Unreadable("table")


def _number(item: Any, depth: int = 0) -> float:
    if item is Ellipsis:
        raise _Unreadable("blank")
    if item is None:
        raise _Unreadable("none")
    if item is pd.NA:
        return math.nan
    if isinstance(item, bool | np.bool_):
        raise _Unreadable("boolean")
    if isinstance(item, str | bytes):
        raise _Unreadable("text")
    if isinstance(item, complex | np.complexfloating | np.datetime64 | np.timedelta64):
        raise _Unreadable("object")
    if isinstance(item, int | float | Decimal | np.number):
        return float(item)
    _, inner = _entries(item)
    if len(inner) != 1 or depth > _MAX_DEPTH:
        raise _Unreadable("table")
    if inner[0] is not item:
        return _number(inner[0], depth + 1)
    if hasattr(type(item), "__float__"):
        return float(item)
    raise _Unreadable("function" if callable(item) else "object")


def _names(labels: Iterable[Any] | None) -> tuple[str, ...] | None:
    """Keep labels that are names. A default index of 0, 1, 2 says no more than the order does."""
    found = [] if labels is None else list(labels)
    if found and all(isinstance(label, str) for label in found):
        return tuple(str(label)[:MAX_LABEL] for label in found)
    return None
