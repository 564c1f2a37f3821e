"""What a question kind provides: the right value, other acceptable ones, and named slips."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from regwidgets.questions.sample import Sample

# One number, or numbers by name. A pandas Series serves for the second.
Value = float | Mapping[str, float]


def entries(value: Value) -> dict[str, float]:
    """Return a value as numbers by name; a lone number has the name ""."""
    if hasattr(value, "items"):
        return {str(label): float(number) for label, number in value.items()}
    return {"": float(value)}


def column(values: Iterable[Value], label: str) -> list[float]:
    """Return the finite numbers that `values` hold under one name."""
    return list(filter(math.isfinite, (entries(value).get(label, math.nan) for value in values)))


@dataclass(frozen=True)
class Mistake:
    """A wrong value that a known slip leads to.

    Attributes
    ----------
    name : str
        A short stable name, for reports. Several values may share a name and a hint.
    value : float or mapping
        What the slip gives on this student's rows.
    hint : str
        Speaks to the student, names one thing, and holds no computed number.
    slight : bool
        Whether it moves the value no further than rounding does. It is then recognised only in
        an unrounded answer.
    """

    name: str
    value: Value
    hint: str
    slight: bool = False


@dataclass(frozen=True)
class Key:
    """The answers to one question on one student's rows.

    Each attribute holds what the `Question` method of the same name gave.
    """

    right: Value
    mistakes: Sequence[Mistake] = ()
    also: Sequence[Value] = ()
    printed: Sequence[Value] = ()
    margin: float | None = None


class Question(ABC):
    """A kind of question. Subclass it as a frozen dataclass, and write at least `right`.

    Examples
    --------
    >>> @dataclass(frozen=True)
    ... class Mean(Question):
    ...     of: str
    ...     def right(self, sample):
    ...         return sample.data[self.of].mean()
    ...     def mistakes(self, sample):
    ...         yield Mistake("median", sample.data[self.of].median(), "That is the median.")
    """

    #: The name of the widget class that re-teaches this question, if there is one.
    widget: ClassVar[str | None] = None
    #: An absolute tolerance in place of the worksheet's significant digits: 0 for a count.
    margin: ClassVar[float | None] = None

    @abstractmethod
    def right(self, sample: "Sample") -> Value:
        """The right value: a number, or numbers by name that are judged as a whole."""

    def mistakes(self, sample: "Sample") -> Iterable[Mistake]:
        """The wrong values that known slips lead to."""
        return ()

    def also(self, sample: "Sample") -> Iterable[Value]:
        """Other values that right work can reach, above all from rounded earlier answers.

        For numbers by name, each may cover only some of the names.
        """
        return ()

    def printed(self, sample: "Sample") -> Iterable[Value]:
        """The right value as software prints it, which is accepted digit for digit."""
        return ()

    def accepted(self, sample: "Sample") -> Key:
        """Everything that earns the marks, as a key without mistakes."""
        return Key(
            self.right(sample),
            also=tuple(self.also(sample)),
            printed=tuple(self.printed(sample)),
            margin=self.margin,
        )
