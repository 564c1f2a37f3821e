"""Grade one submission from its files to its marks. ``grade`` and Gradescope both use this."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from regwidgets.course.grading.annotate import annotated_notebook
from regwidgets.course.grading.execute import Result, execute
from regwidgets.course.grading.intake import NothingToGrade, choose, read_files
from regwidgets.course.grading.limits import Limits
from regwidgets.course.grading.marking import mark_test
from regwidgets.course.grading.notebooks import Cell, as_text
from regwidgets.course.grading.plan import Plan, Slot
from regwidgets.course.grading.rebuild import Piece, Rebuilt, answered_elsewhere, rebuild
from regwidgets.course.grading.records import Mark, Record
from regwidgets.course.grading.sandbox.client import Nursery
from regwidgets.course.grading.sandbox.protocol import REPORT_ID, Step
from regwidgets.course.lms.submissions import Submission
from regwidgets.course.source import ID_CELL
from regwidgets.errors import CourseError

# Errors that say more about the grader's machine than about the student's statistics.
_OUTSIDE_ERRORS = re.compile(
    "ModuleNotFoundError|ImportError|FileNotFoundError|PermissionError|OSError|URLError|"
    "ConnectionError|StdinNotImplementedError"
)
Files = Mapping[PurePosixPath, bytes]


@dataclass
class _Attempt:
    """One reading of the notebook, run and marked."""

    pieces: list[Piece]
    results: dict[Piece, Result]
    typed_id: str
    marks: dict[str, Mark] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)

    @property
    def scores(self) -> dict[str, float]:
        return {cell: mark.score or 0 for cell, mark in self.marks.items()}


@dataclass(frozen=True)
class Grader:
    plan: Plan
    nursery: Nursery
    limits: Limits

    def grade(self, submission: Submission) -> tuple[Record, dict[str, Any] | None]:
        """The record, and the notebook with its outputs unless there was nothing to grade."""
        record = Record(submission.student, submission.name, submission.late)
        try:
            choice = choose(self.plan, *read_files(submission, self.limits))
        except NothingToGrade as reason:
            record.failure = as_text(str(reason))
            return record, None
        rebuilt = rebuild(self.plan, choice.cells)
        attempt = self._best_attempt(rebuilt, choice.files, submission.student)
        record.file, record.typed_id = as_text(str(choice.name)), attempt.typed_id
        # What looks unanswered may be in one of the files that were not graded.
        in_doubt = bool(rebuilt.doubts or choice.doubts or choice.notes)
        record.marks = attempt.marks | _marks_by_hand(attempt.pieces, in_doubt)
        notes = choice.notes + rebuilt.notes
        doubts = choice.doubts + rebuilt.doubts + attempt.doubts
        if any(result.overflowed for result in attempt.results.values()):
            notes.append(f"Output past {self.limits.max_output:g} MB was dropped.")
        if self.plan.sheet and not attempt.typed_id:
            doubts.append("The student id is blank, so there are no rows to mark the answers on.")
        asks_key = f"{self.plan.source.sheet_name}.key("
        if any(p.is_code and p.cell and asks_key in p.cell.source for p in attempt.pieces):
            doubts.append(f"The notebook asks the checker for its answers, with {asks_key}...).")
        doubts += [
            f"The test {slot.label} lost marks, but the student checked another value for it, or "
            "set its answer further down."
            for slot in self._lost(attempt)
            if answered_elsewhere(self.plan, choice.cells, attempt.pieces, slot)
        ]
        risks = rebuilt.risks + _incidents(attempt)
        (notes if self._is_perfect(attempt) else doubts).extend(risks)
        record.notes, record.doubts = list(map(as_text, notes)), list(map(as_text, doubts))
        return record, self._notebook(attempt, record)

    def prove(self) -> tuple[Record, dict[str, Any]]:
        """Grade the solution, and refuse to go on unless it earns every automatic mark."""
        id_name = self.plan.source.id_name
        pieces = []
        for slot in self.plan.slots:
            source = slot.original.source
            if slot.grade_id == ID_CELL and id_name:
                source += f"\n{id_name} = {id_name} or 'instructor'"
            answer = slot.role in ("answer", "written")
            pieces.append(Piece(slot, Cell(slot.cell.cell_type, source) if answer else None))
        attempt = self._attempt(pieces, {}, "")
        if not self._is_perfect(attempt):
            lost = [slot.label for slot in self._lost(attempt)]
            causes = attempt.doubts + _incidents(attempt, every_error=True)
            raise CourseError(
                f"the solution to {self.plan.name} does not earn full marks here, so no student "
                f"was graded. It loses {', '.join(lost)}. {' '.join(causes[:3])} Correct the "
                "notebook, and keep any file that it reads in its own folder."
            )
        record = Record("", marks=attempt.marks | _marks_by_hand(pieces, False))
        return record, self._notebook(attempt, record)

    def _notebook(self, attempt: _Attempt, record: Record) -> dict[str, Any]:
        return annotated_notebook(self.plan, attempt.pieces, attempt.results, record.marks)

    def _lost(self, attempt: _Attempt) -> list[Slot]:
        return [slot for slot in self.plan.tests if attempt.scores[slot.grade_id] < slot.points]

    def _is_perfect(self, attempt: _Attempt) -> bool:
        return not self._lost(attempt)

    def _best_attempt(self, rebuilt: Rebuilt, files: Files, student: str) -> _Attempt:
        first = self._attempt(rebuilt.pieces, files, student)
        if rebuilt.as_left is None or self._is_perfect(first):
            return first
        second = self._attempt(rebuilt.as_left, files, student)
        if all(score <= first.scores[cell] for cell, score in second.scores.items()):
            return first
        best = max(first, second, key=lambda attempt: sum(attempt.scores.values()))
        best.doubts.append(
            "The marks depend on moved, copied or edited cells. The better result was used: the "
            f"notebook's as {'repaired' if best is first else 'the student left it'}."
        )
        return best

    def _attempt(self, pieces: list[Piece], files: Files, student: str) -> _Attempt:
        results, typed_id = self._run(pieces, files, student, hidden=False)
        attempt = _Attempt(pieces, results, typed_id)
        secret = results
        if any(slot.hidden_step for slot in self.plan.tests):
            # Hidden tests get a run of their own, from which only their marks are kept.
            secret, _ = self._run(pieces, files, student, hidden=True)
        sheet = self.plan.sheet.for_student(typed_id) if self.plan.sheet else None
        for piece in pieces:
            if (slot := piece.slot) and slot.test:
                hidden = slot.hidden_step is not None
                result = (secret if hidden else results)[piece]
                mark = mark_test(slot, result, sheet, attempt.doubts, hidden=hidden)
                attempt.marks[slot.grade_id] = mark
        if late := [p for p in secret if secret[p].stopped and not results[p].stopped]:
            attempt.doubts.append(
                f"In the run with hidden tests, the cell {late[0].label} {secret[late[0]].stopped}."
            )
        return attempt

    def _run(
        self, pieces: list[Piece], files: Files, student: str, *, hidden: bool
    ) -> tuple[dict[Piece, Result], str]:
        ask_id = Piece(None)
        steps: dict[Piece, Step] = {}
        for piece in pieces:
            slot = piece.slot
            if slot and slot.makes_worksheet:
                steps[ask_id] = Step(f"{REPORT_ID}({self.plan.source.id_name})", "test")
            if piece.is_code and piece.cell:
                steps[piece] = Step(piece.cell.source)
            elif slot and slot.step:
                steps[piece] = (hidden and slot.hidden_step) or slot.step
        # Each student gets their own random numbers, and the same ones on every run.
        seed = int.from_bytes(hashlib.sha256(as_text(student).encode()).digest()[:4])
        everything = {**files, **self.plan.files}
        done = execute(self.nursery, list(steps.values()), everything, seed, self.limits)
        results = dict(zip(steps, done, strict=True))
        return results, results.pop(ask_id, Result()).student_id


def _marks_by_hand(pieces: list[Piece], in_doubt: bool) -> dict[str, Mark]:
    """As in nbgrader, an untouched answer earns 0 and any other waits for a person."""
    marks = {}
    for piece in pieces:
        if (slot := piece.slot) and slot.is_marked and not slot.test:
            blank = slot.role in ("answer", "written") and piece.is_blank and not in_doubt
            work = [piece] if slot.role in ("answer", "written") else pieces
            text = "\n".join(part.cell.source for part in work if part.cell)
            marks[slot.grade_id] = Mark(
                score=0.0 if blank else None,
                basis=hashlib.sha256(text.encode()).hexdigest()[:16],
                message="No response." if blank else "",
            )
    return marks


def _incidents(attempt: _Attempt, *, every_error: bool = False) -> list[str]:
    """Limits that were hit, and errors that the student may not have had at home."""
    found: dict[str, str] = {}
    for piece, result in attempt.results.items():
        where = f"The cell {piece.label}"
        if result.stopped:
            found.setdefault(result.stopped, f"{where} {result.stopped}.")
        elif result.error and (every_error or _OUTSIDE_ERRORS.fullmatch(result.error)):
            errors = [o for o in result.outputs if isinstance(o, dict) and "evalue" in o]
            detail = " ".join(as_text(errors[-1]["evalue"])[:120].split()) if errors else ""
            found.setdefault(result.error, f"{where} failed with {result.error} ({detail}).")
    return list(found.values())
