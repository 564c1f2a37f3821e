"""What a question kind provides: the right value, other acceptable ones, and named slips."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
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
    """

    name: str
    value: Value
    hint: str


@dataclass(frozen=True)
class Key:
    """The answers to one question on one student's rows.

    Attributes
    ----------
    right : float or mapping
        The right value: a number, or numbers by name that are judged as a whole.
    mistakes : iterable of Mistake
    also : iterable of values
        Other values that right work can reach, above all from rounded earlier answers.
        For a table, each may cover only some of the names.
    printed : iterable of values
        The right value as software prints it, accepted digit for digit.
    margin : float, optional
        An absolute tolerance in place of the worksheet's significant digits: 0 for a count.
    """

    right: Value
    mistakes: Iterable[Mistake] = ()
    also: Iterable[Value] = ()
    printed: Iterable[Value] = ()
    margin: float | None = None

    def __post_init__(self) -> None:
        # A key is read many times, and a generator would serve only the first.
        for name in ("mistakes", "also", "printed"):
            object.__setattr__(self, name, tuple(getattr(self, name)))


class Question(ABC):
    """A kind of question. Subclass it as a frozen dataclass and write `key`.

    Examples
    --------
    >>> @dataclass(frozen=True)
    ... class Mean(Question):
    ...     of: str
    ...     def key(self, sample):
    ...         column = sample.data[self.of]
    ...         median = Mistake("median", column.median(), "That is the median.")
    ...         return Key(column.mean(), [median])
    """

    #: The name of the widget class that re-teaches this question, if there is one.
    widget: ClassVar[str | None] = None

    @abstractmethod
    def key(self, sample: "Sample") -> Key:
        """Work out the answers on one student's rows."""
