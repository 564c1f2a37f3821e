"""Decide which of a student's cells stands for which cell of the assignment."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from regwidgets.course.grading import syntax
from regwidgets.course.grading.notebooks import Cell
from regwidgets.course.grading.plan import Plan, Slot

# What stock nbgrader leaves in an answer, if it generated the student's copy.
_STOCK_STUBS = ("# YOUR CODE HERE", "raise NotImplementedError()", "YOUR ANSWER HERE")


@dataclass
class Matching:
    """A student's cells, and for each slot the position of the one that fills it.

    ``spare`` holds further copies of the instructor's cells. A cell in neither is the student's
    own, unless it is in ``dropped``. Of those, ``repeated`` are exact copies of working code.
    """

    cells: list[Cell]
    filled: dict[Slot, int] = field(default_factory=dict)
    spare: dict[int, Slot] = field(default_factory=dict)
    dropped: set[int] = field(default_factory=set)
    repeated: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def own(self) -> list[int]:
        taken = {*self.filled.values(), *self.spare, *self.dropped}
        return [at for at, cell in enumerate(self.cells) if at not in taken and cell.source.strip()]

    def is_blank(self, slot: Slot) -> bool:
        return slot not in self.filled or is_stub(slot, self.cells[self.filled[slot]])

    def gap(self, slot: Slot) -> range:
        """The positions between the cells that belong before and after a slot."""
        placed = sorted((other.position, at) for other, at in self.filled.items())
        before = [at for position, at in placed if position < slot.position]
        after = [at for position, at in placed if position > slot.position]
        return range(before[-1] + 1 if before else 0, after[0] if after else len(self.cells))

    def fill(self, slot: Slot, at: int) -> None:
        if slot in self.filled:
            self.dropped.add(self.filled[slot])
        self.filled[slot] = at


def is_stub(slot: Slot, cell: Cell) -> bool:
    """Whether an answer cell holds nothing that the student wrote."""
    given = {*map(str.strip, slot.text.splitlines()), *_STOCK_STUBS, ""}
    return all(line.strip() in given for line in cell.source.splitlines())


def named(slots: list[Slot]) -> str:
    labels = [slot.label for slot in slots]
    return ", ".join(labels) if len(labels) <= 4 else f"{labels[0]} and {len(labels) - 1} more"


def match(plan: Plan, cells: list[Cell]) -> Matching:
    matching = Matching(list(cells))
    copied = []
    for slot, positions in _claims(plan, cells).items():
        if len(positions) > 1:
            copied.append(slot)
        _settle(matching, slot, positions)
    if copied:
        matching.notes.append(f"Copied cells were sorted out: {named(copied)}.")
    # Each answer gets the cells in its own place before any looks further afield.
    found = [
        slot
        for anywhere in (False, True)
        for slot in plan.slots
        if slot.role == "answer" and _find_code(matching, slot, anywhere)
    ]
    found += [slot for slot in plan.slots if slot.role == "written" and _find_text(matching, slot)]
    if found:
        matching.notes.append(f"Answers were found in unlabelled cells: {named(found)}.")
    return matching


def _claims(plan: Plan, cells: list[Cell]) -> dict[Slot, list[int]]:
    """The cells that claim to be each slot, by their text, nbgrader id or cell id."""
    counts = Counter(slot.text for slot in plan.slots)
    by_text = {slot.text: slot for slot in plan.slots if slot.text and counts[slot.text] == 1}
    by_grade_id = {slot.grade_id: slot for slot in plan.slots if slot.grade_id}
    # Tools that strip notebooks number the cells 0, 1, 2, which identifies nothing.
    by_id = {id: s for s in plan.slots if (id := s.cell.get("id")) and not id.isdigit()}
    setup = next((slot for slot in plan.slots if slot.makes_worksheet), None)
    claims: dict[Slot, list[int]] = defaultdict(list)
    for at, cell in enumerate(cells):
        text = syntax.same_text(cell.source)
        slot = by_grade_id.get(cell.grade_id) or by_id.get(cell.id)
        if text in by_text and not (slot and by_text[text].role in ("answer", "written")):
            slot = by_text[text]
        elif slot is None and counts[text] > 1:
            twins = [twin for twin in plan.slots if twin.text == text]
            latest = max((other.position for other in claims), default=-1)
            slot = next((twin for twin in twins if twin.position > latest), twins[-1])
        elif slot is None and cell.kind == "code" and syntax.worksheet_names(text):
            slot = setup
        if slot and (text or cell.grade_id or cell.id):
            claims[slot].append(at)
    return claims


def _settle(matching: Matching, slot: Slot, positions: list[int]) -> None:
    """Choose among the cells that claim one slot."""
    cells = matching.cells
    distinct: dict[str, int] = {}
    # Of identical cells, the original keeps its id, and a pasted one its metadata.
    original = slot.cell.get("id")
    for at in sorted(positions, key=lambda at: (cells[at].id != original, not cells[at].grade_id)):
        distinct.setdefault(syntax.same_text(cells[at].source), at)
    kept = sorted(distinct.values())
    if slot.is_code and slot.role != "test" and not slot.shows_widget:
        copies = [at for at in positions if at not in kept and cells[at].kind == "code"]
        blank = [at for at in copies if slot.role == "answer" and is_stub(slot, cells[at])]
        matching.repeated.update(set(copies) - set(blank))
    if slot.role in ("answer", "written"):
        kept = [at for at in kept if not is_stub(slot, cells[at])] or kept[:1]
    matching.dropped.update(set(positions) - set(kept))
    if slot.role == "written":
        _join(matching, slot, kept)
    elif slot.role == "answer":
        # A copy that sets other variables was the starting point for something else.
        rivals = [at for at in kept if len(kept) > 1 and sets_answer(slot, cells[at])]
        matching.filled[slot] = (rivals or kept)[0]
        if len(rivals) > 1:
            matching.doubts.append(
                f"There are {len(rivals)} different copies of the answer cell {slot.label}. "
                "They were run from top to bottom."
            )
    else:
        matching.filled[slot] = distinct.get(slot.text, kept[0])
        if slot.role != "free":
            matching.spare.update({at: slot for at in kept if at != matching.filled[slot]})


def _join(matching: Matching, slot: Slot, positions: list[int]) -> None:
    parts = [matching.cells[at] for at in positions]
    matching.fill(slot, positions[0])
    matching.dropped.update(positions[1:])
    matching.cells[positions[0]] = replace(
        parts[0],
        source="\n\n".join(part.source for part in parts),
        attachments={name: data for part in parts for name, data in part.attachments.items()},
    )


def sets_answer(slot: Slot, cell: Cell) -> bool:
    """Whether a cell sets the variable, or defines the function, that an answer is known by."""
    # The placeholder "slope = ..." does not count: splitting a cell leaves it in one half.
    given = [line for line in slot.text.splitlines() if not line.startswith(("def ", "class "))]
    own = [line for line in cell.source.splitlines() if line.rstrip() not in given]
    return not is_stub(slot, cell) and bool(slot.names & syntax.assigned_in("\n".join(own)))


def _find_code(matching: Matching, slot: Slot, anywhere: bool) -> bool:
    """Look among the student's own cells for a missing answer."""
    if not matching.is_blank(slot):
        return False
    gap = matching.gap(slot)
    code = [at for at in matching.own() if matching.cells[at].kind == "code"]
    if slot.names:
        looked_at = code if anywhere else [at for at in code if at in gap]
        candidates = [at for at in looked_at if sets_answer(slot, matching.cells[at])]
    else:
        candidates = [at for at in code if at in gap]
    if anywhere and len({matching.cells[at].source for at in candidates}) > 1:
        matching.doubts.append(
            f"The answer cell {slot.label} is missing or blank, and {len(candidates)} cells "
            "elsewhere set its variable. The last was used."
        )
    if candidates:
        matching.fill(slot, candidates[-1])
    return bool(candidates)


def _find_text(matching: Matching, slot: Slot) -> bool:
    """Take the text beside a blank written answer as the answer."""
    if not matching.is_blank(slot):
        return False
    gap = matching.gap(slot)
    own = [at for at in matching.own() if at in gap and not is_stub(slot, matching.cells[at])]
    if nearby := [at for at in own if matching.cells[at].kind != "code"]:
        _join(matching, slot, nearby)
    return bool(nearby)
