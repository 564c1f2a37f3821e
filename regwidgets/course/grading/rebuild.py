"""Build the notebook that is graded: the instructor's cells, with the student's own among them."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

from regwidgets.course.grading import syntax
from regwidgets.course.grading.matching import Matching, is_stub, match, named, sets_answer
from regwidgets.course.grading.notebooks import Cell
from regwidgets.course.grading.plan import Plan, Slot, as_check


@dataclass(frozen=True, eq=False)
class Piece:
    """A cell of the rebuilt notebook. ``cell`` is None where the text is the instructor's."""

    slot: Slot | None
    cell: Cell | None = None

    @property
    def is_code(self) -> bool:
        if self.slot:
            return self.slot.is_code
        return self.cell is not None and self.cell.kind == "code"

    @property
    def label(self) -> str:
        if self.slot and self.slot.grade_id:
            return self.slot.grade_id
        source = self.cell.source if self.cell else self.slot.cell.source if self.slot else ""
        first_line = source.strip().partition("\n")[0]
        return f"that starts {first_line[:40]!r}"

    @property
    def is_blank(self) -> bool:
        return self.cell is None or (self.slot is not None and is_stub(self.slot, self.cell))


@dataclass
class Rebuilt:
    """The repaired notebook and, if its code would run differently, the one that the student left.

    ``notes`` are repairs and ``doubts`` are guesses. ``risks`` matter only if marks are lost.
    """

    pieces: list[Piece]
    as_left: list[Piece] | None = None
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    risks: list[str] = field(default_factory=list)


def rebuild(plan: Plan, cells: list[Cell]) -> Rebuilt:
    matching = match(plan, cells)
    rebuilt = Rebuilt([], notes=matching.notes, doubts=matching.doubts)
    at_position = _by_position(plan, matching, as_left=False)
    before, after = _anchor(plan, matching, sorted([*matching.own(), *matching.spare]))
    for slot in plan.slots:
        positions = [*before[slot], matching.filled.get(slot), *after[slot]]
        for place in positions:
            rebuilt.pieces += [Piece(slot)] if place is None else at_position[place]
    repaired = _code(p for p in rebuilt.pieces if not p.slot or p.slot in matching.filled)
    if _code(chain(*at_position.values())) != repaired:
        rebuilt.notes.append("Cells were put back in the assignment's order.")
    as_left = list(chain(*_by_position(plan, matching, as_left=True).values()))
    if _code(as_left) != repaired:
        rebuilt.as_left = _with_restored(plan, as_left)
    _describe(plan, matching, rebuilt)
    return rebuilt


def _by_position(plan: Plan, matching: Matching, *, as_left: bool) -> dict[int, list[Piece]]:
    """What each of the student's cells becomes. As left, its copies and changes all run."""
    cells = matching.cells
    own = [*matching.own(), *(matching.repeated if as_left else ())]
    pieces = {at: [Piece(None, cells[at])] for at in own}
    pieces |= {at: _additions(plan, s, cells[at], as_left) for at, s in matching.spare.items()}
    pieces |= {at: _fill(plan, s, cells[at], as_left) for s, at in matching.filled.items()}
    return dict(sorted(pieces.items()))


def _code(pieces: Iterable[Piece]) -> list[tuple[Slot | None, str | None]]:
    return [(p.slot, p.cell.source if p.cell else None) for p in pieces if p.is_code]


def _fill(plan: Plan, slot: Slot, cell: Cell, as_left: bool) -> list[Piece]:
    if slot.role in ("locked", "test"):
        added = _additions(plan, slot, cell, as_left)
        early = [piece for piece in added if slot.test or _sets_id(plan, piece)]
        return [*early, Piece(slot), *(piece for piece in added if piece not in early)]
    if slot.role == "free" and (cell.kind == "code") != slot.is_code:
        changed = syntax.same_text(cell.source) != slot.text
        return [Piece(slot), Piece(None, cell)] if changed else [Piece(slot)]
    if slot.role == "free" and syntax.same_text(cell.source) == slot.text:
        return [Piece(slot)]
    if slot.is_code and cell.kind != "code":
        # The student may have switched it off. Work that is marked by hand stays in its place.
        if as_left and not slot.is_marked:
            return [Piece(slot), Piece(None, cell)]
        cell = Cell("code", re.sub(r"^```\w*$", "", cell.source, flags=re.MULTILINE))
    return [Piece(slot, cell)]


def _sets_id(plan: Plan, piece: Piece) -> bool:
    return piece.cell is not None and plan.source.id_name in syntax.assigned_in(piece.cell.source)


def _additions(plan: Plan, slot: Slot, cell: Cell, as_left: bool) -> list[Piece]:
    """What a student typed into a locked cell, which editors other than Jupyter allow."""
    if syntax.same_text(cell.source) == slot.text:
        return []
    if not slot.is_code:
        given = set(slot.text.splitlines())
        lines = [line for line in cell.source.splitlines() if line.rstrip() not in given]
        text = "\n".join(lines).strip()
        return [Piece(None, Cell(cell.kind, text, attachments=cell.attachments))] if text else []
    ours, theirs = syntax.parse(slot.cell.source), syntax.parse(cell.source)
    if ours is None or theirs is None:
        return []
    given = {ast.dump(statement) for statement in ours.body}
    added = [
        ast.unparse(statement)
        for statement in theirs.body
        if not isinstance(statement, ast.Assert | ast.Pass)
        and not as_check(statement, plan.source.sheet_name)
        and ast.dump(statement) not in given
        # A given variable may be built on, as in data = data.copy(). A repair undoes the rest.
        and (
            as_left or syntax.assigned(statement) & syntax.assigned(ours) <= syntax.read(statement)
        )
    ]
    # An id typed here must be set before the worksheet is made, so it gets a cell of its own.
    ids = [text for text in added if plan.source.id_name in syntax.assigned_in(text)]
    groups = (ids, [text for text in added if text not in ids])
    return [Piece(None, Cell("code", "\n".join(group))) for group in groups if group]


def _anchor(
    plan: Plan, matching: Matching, loose: list[int]
) -> tuple[dict[Slot, list[int]], dict[Slot, list[int]]]:
    """Tie each of the student's own cells to the slot that it goes before, or after."""
    before: dict[Slot, list[int]] = defaultdict(list)
    after: dict[Slot, list[int]] = defaultdict(list)
    placed = sorted(matching.filled, key=matching.filled.__getitem__)
    for at in loose:
        above = next((slot for slot in reversed(placed) if matching.filled[slot] < at), None)
        below = next((slot for slot in placed if matching.filled[slot] > at), None)
        start = above.position + 1 if above else 0
        end = below.position if below else len(plan.slots)
        between = plan.slots[start:end]
        if start <= end and not any(slot in matching.filled for slot in between):
            # The cell may need a deleted set-up cell, and a deleted test may need the cell.
            below = next((slot for slot in between if slot.test), below)
            above = plan.slots[-1]
        elif above and not (below and below.role == "answer"):
            below = None  # The cells were moved. Preparation for an answer goes with it.
        if below:
            before[below].append(at)
        else:
            after[above or plan.slots[-1]].append(at)
    return before, after


def _with_restored(plan: Plan, as_left: list[Piece]) -> list[Piece]:
    """The student's order, with deleted set-up cells early and deleted tests last."""
    pieces, kept, previous = list(as_left), {piece.slot: piece for piece in as_left}, -1
    for slot in plan.slots:
        if slot in kept:
            previous = pieces.index(kept[slot])
        elif slot.test:
            pieces.append(Piece(slot))
        else:
            previous += 1
            pieces.insert(previous, Piece(slot))
    return pieces


def _describe(plan: Plan, matching: Matching, rebuilt: Rebuilt) -> None:
    filled = {slot: matching.cells[at] for slot, at in matching.filled.items()}
    missing = [
        slot for slot in plan.slots if slot not in filled and (slot.grade_id or slot.is_code)
    ]
    edited = [
        slot
        for slot, cell in filled.items()
        if slot.role in ("locked", "test") and syntax.same_text(cell.source) != slot.text
    ]
    repairs = {
        "Deleted cells were restored": missing,
        "Edited read-only cells were restored": edited,
        "Cells were changed back to their own type": [
            slot for slot, cell in filled.items() if slot.is_code != (cell.kind == "code")
        ],
    }
    for repair, slots in repairs.items():
        if slots:
            rebuilt.notes.append(f"{repair}: {named(slots)}.")
    for slot in edited:
        settings = syntax.worksheet_settings(filled[slot].source) if slot.makes_worksheet else []
        if settings and settings != syntax.worksheet_settings(slot.cell.source):
            rebuilt.risks.append(
                "The notebook's worksheet differs from the assignment's, so the student may have "
                "worked on other rows."
            )
    for slot in plan.marked:
        by_hand = slot.role in ("answer", "written")
        if by_hand and matching.is_blank(slot) and _may_be_elsewhere(slot, rebuilt.pieces):
            rebuilt.doubts.append(
                f"The answer {slot.label} is blank, but the student wrote more in other cells."
            )


def _may_be_elsewhere(slot: Slot, pieces: list[Piece]) -> bool:
    """Whether the student added any cell, typed beside this one, or put it in another answer."""
    at = next(at for at, piece in enumerate(pieces) if piece.slot is slot)
    beside = pieces[max(at - 1, 0) : at + 2]
    for piece in pieces:
        if piece.cell is None:
            continue
        if piece.slot is None or (piece in beside and piece.slot.role == "free"):
            return True
        wordy = syntax.adds_prose(piece.cell.source, piece.slot.cell.source)
        if piece.is_code and (wordy or sets_answer(slot, piece.cell)):
            return True
    return False


def answered_elsewhere(plan: Plan, cells: list[Cell], pieces: list[Piece], test: Slot) -> bool:
    """Whether the student may have passed this test on a value that it does not get to see.

    They checked an expression of their own, or set the answer in a cell added below the test.
    """
    checks = test.test.checks if test.test else ()
    asked = {check.question: check.expression for check in checks}
    for cell in cells:
        tree = syntax.parse(cell.source) if ".check(" in cell.source else None
        for statement in tree.body if tree else ():
            if call := as_check(statement, plan.source.sheet_name):
                question, value = call.args
                given = ast.unparse(value)
                if asked.get(ast.literal_eval(question), given) != given:
                    return True
    answers = frozenset().union(*(slot.names for slot in plan.slots[: test.position]))
    names = answers & syntax.used(syntax.parse(test.cell.source) or ast.Module([], []))
    at = next(at for at, piece in enumerate(pieces) if piece.slot is test)
    added = [piece.cell for piece in pieces[at:] if piece.is_code and not piece.slot]
    return any(cell and names & syntax.assigned_in(cell.source) for cell in added)
