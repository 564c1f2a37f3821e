"""Run a list of cells in the sandbox, so that one bad cell costs only what depends on it.

A cell that hangs, crashes or runs out of memory takes its process with it. The notebook is then
run again in a new process, in which that cell stops short of the statement at fault.
"""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from regwidgets.course.grading.limits import Limits
from regwidgets.course.grading.notebooks import as_text
from regwidgets.course.grading.sandbox.client import Child, Nursery, Stopped
from regwidgets.course.grading.sandbox.protocol import Step
from regwidgets.course.lms.files import MEGABYTE
from regwidgets.questions import Answer

_MAX_ANSWERS = 200
_MAX_TEXT = 200


@dataclass
class Result:
    """What one cell did, by its process's own account."""

    outputs: list[Any] = field(default_factory=list)
    answers: list[tuple[str, Answer]] = field(default_factory=list)
    student_id: str = ""
    error: str | None = None
    ending: float | bool | str | None = None
    stopped: str | None = None
    overflowed: bool = False
    statements: int = 0


def execute(
    nursery: Nursery,
    steps: Sequence[Step],
    files: Mapping[PurePosixPath, bytes],
    seed: int,
    limits: Limits,
) -> list[Result]:
    code = "\n".join(step.source for step in steps)
    faults: dict[int, Result] = {}
    results = [Result(stopped=f"was not reached in {limits.timeout:g} seconds") for _ in steps]
    left = limits.timeout
    while left > 0:
        with nursery.child(files, code, seed, limits) as child:
            deadline = time.monotonic() + left
            room = [limits.max_output * MEGABYTE]
            for number, step in enumerate(steps):
                fault = faults.get(number)
                if fault and (step.role == "test" or fault.statements < 2):
                    continue  # Nothing of it comes before the statement at fault.
                result, stop = Result(), fault.statements if fault else None
                seconds = min(limits.cell_timeout, deadline - time.monotonic())
                try:
                    _run(child, replace(step, stop=stop), seconds, result, room)
                except (Stopped, ValueError, RecursionError) as reason:
                    left = deadline - time.monotonic()
                    # If time runs out on a second pass, the first pass's result stands.
                    if left > 0 or results[number].stopped:
                        result.stopped = fault.stopped if fault else _worded(reason)
                        if stop:  # It failed again, so it must stop sooner still.
                            result.statements = min(result.statements, stop - 1)
                        results[number] = faults[number] = result
                    break
                results[number] = fault or result
            else:
                break
    return results


def _worded(reason: Exception) -> str:
    return str(reason) if isinstance(reason, Stopped) else "interfered with the grader"


def _run(child: Child, step: Step, seconds: float, result: Result, room: list[float]) -> None:
    for message in child.run(step, seconds):
        match message:
            case ["step"]:
                result.statements += 1
            case ["output", output]:
                room[0] -= len(json.dumps(output))
                if room[0] >= 0:
                    result.outputs.append(output)
                else:
                    result.overflowed = True
            case ["overflow"]:
                result.overflowed = True
            case ["clear"]:
                result.outputs.clear()
            case ["answer", str(question), answer] if len(result.answers) < _MAX_ANSWERS:
                result.answers.append((question[:_MAX_TEXT], Answer.from_json(answer)))
            case ["id", str(text)]:
                result.student_id = as_text(text)[:_MAX_TEXT]
            case ["done", str() | None as error, float() | bool() | str() | None as ending]:
                result.error = error and as_text(error)[:_MAX_TEXT]
                result.ending = as_text(ending)[:_MAX_TEXT] if isinstance(ending, str) else ending
                return
            case _:
                raise ValueError("not a message")
