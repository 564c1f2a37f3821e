"""What a student is shown of their verdicts."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from regwidgets.questions.judging import Verdict

_RECEIVED = "Your answer is readable. It will be marked after you hand in."


def wrapped(message: str) -> str:
    """Break a message between words. Jupyter would break it in the middle of one."""
    return textwrap.fill(message, 88, subsequent_indent="  ", break_on_hyphens=False)


def report(name: str, verdict: Verdict, *, in_full: bool) -> tuple[bool, str]:
    """Return whether the student's check passes, and the line that says so."""
    if verdict.readable and not in_full:
        return True, f"• {name}: {_RECEIVED}"
    mark = "✓" if verdict.correct else "✗"
    return verdict.correct, wrapped(f"{mark} {name}: {verdict.message}")


@dataclass(frozen=True)
class Progress:
    """The questions that are done and those that are left. Displays as a short list."""

    done: tuple[str, ...]
    left: tuple[str, ...]
    text: str

    @classmethod
    def of(cls, verdicts: Mapping[str, Verdict | None], *, in_full: bool) -> Self:
        """Sum up each question's latest verdict; None stands for one not yet checked."""
        done: list[str] = []
        left: list[str] = []
        lines = []
        for name, verdict in verdicts.items():
            passed, line = False, f"○ {name}: Not checked yet."
            if verdict is not None:
                passed, line = report(name, verdict, in_full=in_full)
            (done if passed else left).append(name)
            lines.append(line)
        heading = f"{len(done)} of {len(verdicts)} {'correct' if in_full else 'answered'}"
        return cls(tuple(done), tuple(left), "\n".join([heading, *lines]))

    def __repr__(self) -> str:
        return self.text
