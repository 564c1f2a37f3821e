"""Write a graded run as a notebook in nbgrader's form, for formgrader and for feedback."""

from collections.abc import Mapping
from typing import Any

from regwidgets.course.grading.execute import Result
from regwidgets.course.grading.plan import Plan
from regwidgets.course.grading.rebuild import Piece
from regwidgets.course.grading.records import Mark
from regwidgets.course.grading.sanitise import (
    WIDGET_NOTE,
    error,
    safe_markdown,
    safe_outputs,
    stream,
)


def annotated_notebook(
    plan: Plan, pieces: list[Piece], results: Mapping[Piece, Result], marks: Mapping[str, Mark]
) -> dict[str, Any]:
    """All metadata is the instructor's, and all that is the student's has been made safe."""
    cells = []
    count = 0
    for number, piece in enumerate(pieces):
        slot = piece.slot
        cell: dict[str, Any] = {
            "cell_type": slot.cell.cell_type if slot else "code" if piece.is_code else "markdown",
            "id": f"cell-{number}",
            "metadata": slot.cell.metadata if slot else {},
        }
        if piece.cell:
            cell["source"] = piece.cell.source if piece.is_code else safe_markdown(piece.cell)
        elif slot:
            # Whoever marks sees hidden tests and mark schemes. Feedback leaves them out again.
            cell["source"] = (
                slot.original if slot.role in ("test", "locked") else slot.cell
            ).source
            if slot.cell.get("attachments"):
                cell["attachments"] = slot.cell.attachments
        if piece.is_code:
            count += piece in results
            cell["execution_count"] = count if piece in results else None
            cell["outputs"] = _outputs(plan, piece, results.get(piece, Result()), marks)
        cells.append(cell)
    return {"cells": cells, "metadata": plan.released.metadata, "nbformat": 4, "nbformat_minor": 5}


def without_outputs(notebook: dict[str, Any]) -> dict[str, Any]:
    cleared: dict[str, Any] = {"outputs": [], "execution_count": None}
    cells = [cell | cleared if "outputs" in cell else cell for cell in notebook["cells"]]
    return notebook | {"cells": cells}


def _outputs(
    plan: Plan, piece: Piece, result: Result, marks: Mapping[str, Mark]
) -> list[dict[str, Any]]:
    slot = piece.slot
    if slot and slot.text == f"{plan.source.sheet_name}.progress()":
        # The student's process judged nothing, so its own summary would be empty.
        findings = [finding for mark in marks.values() for finding in mark.findings]
        correct = sum(finding.outcome == "correct" for finding in findings)
        return [stream(f"{correct} of {len(findings)} correct\n")]
    if slot and slot.shows_widget and not piece.cell:
        return [stream(WIDGET_NOTE)]
    outputs = safe_outputs(result.outputs)
    if result.overflowed:
        outputs.append(stream("[The limit on output was reached here.]\n"))
    if slot and slot.test:
        mark = marks[slot.grade_id]
        for finding in mark.findings:
            if finding.outcome == "correct":
                outputs.append(stream(f"✓ {finding.question}: {finding.message}\n"))
            else:
                outputs.append(error("WrongAnswer", f"✗ {finding.question}: {finding.message}"))
        if mark.message and not any(output["output_type"] == "error" for output in outputs):
            outputs.append(error("TestFailed", mark.message))
    elif result.stopped:
        outputs.append(error("Stopped", f"This cell {result.stopped}, and was stopped."))
    return outputs
