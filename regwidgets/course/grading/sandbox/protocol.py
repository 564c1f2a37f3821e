"""What passes between the grader and a child, one JSON value a line.

The grader sends a `Start`, then a `Step` at a time. The child answers ``["ready"]`` to the first,
and ends each step with ``["done", error, result]``. Before that it may send ``["step"]``,
``["output", output]``, ``["clear"]``, ``["overflow"]``, ``["answer", question, answer]`` and
``["id", text]``.
"""

from dataclasses import dataclass
from typing import Literal

REPORT_ANSWER = "_regwidgets_answer"
REPORT_ID = "_regwidgets_id"
OUT_OF_MEMORY = 77


@dataclass(frozen=True)
class Start:
    """The child's folder, its random seed, and its limits in bytes and seconds."""

    scratch: str
    seed: int
    memory: int
    disk: int
    output: int
    seconds: int


@dataclass(frozen=True)
class Step:
    """One cell to run.

    ``pin`` lists names that this cell binds and the instructor's later cells rely on. ``stop`` is
    the number of a statement, counted from 1, before which the cell must stop.
    """

    source: str
    role: Literal["own", "locked", "test"] = "own"
    pin: tuple[str, ...] = ()
    stop: int | None = None
