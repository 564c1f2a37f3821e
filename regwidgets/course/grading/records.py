"""What is stored about each submission. A stored format: see docs/grading.md."""

import json
from dataclasses import asdict, dataclass, field
from typing import Self

FORMAT = 1


@dataclass(frozen=True)
class Finding:
    """The verdict on one question of the worksheet."""

    question: str
    outcome: str
    message: str
    mistake: str | None = None
    widget: str | None = None


@dataclass
class Mark:
    """One marked cell. ``score`` is None where a person must decide.

    ``basis`` changes when the work does, which shows that a mark given by hand may be stale.
    """

    score: float | None
    basis: str = ""
    message: str = ""
    findings: list[Finding] = field(default_factory=list)


@dataclass
class Record:
    """One student's submission, as graded without regard to the rest of the class.

    ``failure`` says why nothing could be graded. ``notes`` are repairs, and ``doubts`` call for a
    review until they are in ``accepted``. ``changed`` lists cells whose work has changed since
    the gradebook was last brought up to date.
    """

    student: str
    name: str = ""
    late: bool = False
    fingerprint: str = ""
    file: str = ""
    failure: str | None = None
    typed_id: str = ""
    marks: dict[str, Mark] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    accepted: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=1)

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        if fields.pop("format") != FORMAT:
            raise ValueError("it was written by a later regwidgets")
        marks = {
            cell: Mark(**{**mark, "findings": [Finding(**found) for found in mark["findings"]]})
            for cell, mark in fields["marks"].items()
        }
        return cls(**{**fields, "marks": marks})
