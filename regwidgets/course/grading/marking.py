"""Turn what a test cell reported into a mark. This runs outside the student's process."""

import ast
import builtins
import math

from regwidgets.course.grading import syntax
from regwidgets.course.grading.execute import Result
from regwidgets.course.grading.plan import Slot
from regwidgets.course.grading.records import Finding, Mark
from regwidgets.errors import CheckerError
from regwidgets.questions import Worksheet


def mark_test(
    slot: Slot, result: Result, sheet: Worksheet | None, doubts: list[str], *, hidden: bool
) -> Mark:
    """Mark a test. If it has a hidden part, nothing that its run wrote may reach the mark."""
    assert slot.test is not None
    findings = _judge(slot, result, sheet, doubts)
    score, message = 0.0, ""
    if result.stopped or result.error:
        message = _failure(result, hidden)
    elif all(finding.outcome == "correct" for finding in findings):
        score, message = _credit(slot, result.ending, doubts, hidden)
    if slot.test.only_checks and len(result.answers) == len(findings):
        # Every value arrived, so whatever else went wrong in the cell has no bearing.
        score, message = slot.points * all(f.outcome == "correct" for f in findings), ""
    return Mark(score, f"{score:g}", message, findings)


def _judge(slot: Slot, result: Result, sheet: Worksheet | None, doubts: list[str]) -> list[Finding]:
    assert slot.test is not None
    if sheet is None:
        return []
    findings = []
    reported = list(result.answers)
    for check in slot.test.checks:
        name = check.question
        if not reported or reported[0][0] != name:
            message = "There is no answer to check. See the errors in the cells above."
            findings.append(Finding(name, "error", message, widget=sheet.questions[name].widget))
            continue
        try:
            verdict = sheet.judge(name, reported.pop(0)[1])
        except CheckerError as error:
            doubts.append(str(error))
            findings.append(Finding(name, "fault", "The checker failed. Tell your instructor."))
            continue
        if verdict.outcome == "ambiguous":
            doubts.append(f"The answer to {name} could be rounded right work, or a slip.")
        findings.append(
            Finding(name, verdict.outcome, verdict.message, verdict.mistake, verdict.widget)
        )
    return findings


def _failure(result: Result, hidden: bool) -> str:
    if result.stopped:
        return f"This test {result.stopped}."
    if hidden:
        # An error's name and text are the student's to choose, and could spell out the test.
        known = isinstance(getattr(builtins, result.error or "", None), type)
        return f"This test, which has a hidden part, failed{f' with {result.error}' * known}."
    return f"This test failed with {result.error}."


def _credit(
    slot: Slot, ending: float | bool | str | None, doubts: list[str], hidden: bool
) -> tuple[float, str]:
    """The marks for a test that raised nothing, going by the value that it ended in."""
    if ending is None or ending is True:
        return slot.points, ""
    if ending is False or (isinstance(ending, float) and math.isnan(ending)):
        return 0.0, f"This test ended in {ending}."
    if isinstance(ending, float) and 0 <= ending <= slot.points:
        return ending, "" if ending == slot.points else "This test gave partial credit."
    if _asserts(slot):
        return slot.points, ""  # The value is only on display.
    what = "a value" if hidden else f"a {ending}" if isinstance(ending, str) else f"{ending:g}"
    doubts.append(
        f"The test {slot.label} ended in {what} that is neither True, False nor a mark from 0 to "
        f"{slot.points:g}, and earned nothing."
    )
    return 0.0, "This test gave no verdict."


def _asserts(slot: Slot) -> bool:
    """Whether the test has another way to fail than by its last value."""
    return bool(slot.test and slot.test.checks) or any(
        isinstance(node, ast.Assert | ast.Raise)
        or (isinstance(node, ast.Call) and "assert" in ast.unparse(node.func))
        for node in ast.walk(syntax.parse(slot.original.source) or ast.Module([], []))
    )
