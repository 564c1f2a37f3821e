"""Choose, among one student's files, the notebook to grade, and account for the others."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from regwidgets.course.grading import syntax
from regwidgets.course.grading.limits import Limits
from regwidgets.course.grading.notebooks import Cell, read_cells
from regwidgets.course.grading.plan import Plan
from regwidgets.course.lms.files import MEGABYTE, UnreadableFile, unzip
from regwidgets.course.lms.submissions import Submission

_MAX_NAMED = 6
Contents = list[tuple[PurePosixPath, bytes]]


class NothingToGrade(Exception):
    """No file is this assignment's notebook. The message says what they are."""


@dataclass
class Choice:
    """The notebook, and the files that were beside it."""

    name: PurePosixPath
    cells: list[Cell]
    doubts: list[str]
    files: dict[PurePosixPath, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read_files(submission: Submission, limits: Limits) -> tuple[Contents, list[str]]:
    """A student's files, with any zip among them opened, and why the rest cannot be read."""
    ordered: list[tuple[int, PurePosixPath, bytes]] = []
    problems = []
    room = limits.max_submission * MEGABYTE
    # Smallest first, so that a video beside the notebook does not crowd it out.
    for order, (name, file) in sorted(enumerate(submission.files), key=lambda f: f[1][1].size):
        try:
            if file.size > room:
                raise UnreadableFile(
                    f"takes the submission past {limits.max_submission:g} MB (see --max-submission)"
                )
            found = {name: file.read()}
            if name.suffix.lower() == ".zip":
                inside = unzip(found[name], int(limits.max_files), room / MEGABYTE)
                found = {name / path: content for path, content in inside.items()} or found
        except UnreadableFile as problem:
            problems.append(f"{name} {problem}")
            continue
        room -= sum(map(len, found.values()))
        ordered += [(order, path, content) for path, content in found.items()]
    ordered.sort(key=lambda entry: entry[0])
    return [(path, content) for _, path, content in ordered], problems


def choose(plan: Plan, contents: Contents, unread: list[str]) -> Choice:
    candidates: dict[tuple[str, ...], Choice] = {}
    others: dict[PurePosixPath, bytes] = {}
    problems, suspects = list(unread), [text for text in unread if ".ipynb" in text]
    for name, content in contents:
        try:
            cells = read_cells(content)
        except UnreadableFile as problem:
            others[name] = content
            problems.append(f"{name} {problem}")
            if ".ipynb" in name.name.lower():
                suspects.append(problems[-1])
            continue
        try:
            choice = Choice(name, cells, _recognise(plan, cells))
        except UnreadableFile as problem:
            problems.append(f"{name} {problem}")
            continue
        work = _own_work(plan, cells)
        if work in candidates:
            problems.append(f"{candidates[work].name} is a copy of {name}")
        candidates[work] = choice
    if not candidates:
        raise NothingToGrade(f"{_listed(problems) or 'There are no files'}.")
    if len(candidates) > 1 and () in candidates:
        problems.append(f"{candidates.pop(()).name} has no answers in it")
    # On a tie, the later upload wins.
    choice = candidates[max(reversed(candidates), key=lambda work: _answers_given(plan, work))]
    if rivals := [str(other.name) for other in candidates.values() if other is not choice]:
        choice.doubts.append(
            f"Several notebooks could be this assignment. {choice.name} was graded, "
            f"and not {_listed(rivals)}."
        )
    if suspects:
        choice.doubts.append(f"{choice.name} was graded, but {_listed(suspects)}.")
    if rest := [problem for problem in problems if problem not in suspects]:
        choice.notes.append(f"Not graded: {_listed(rest)}.")
    choice.files = {
        name.relative_to(choice.name.parent): content
        for name, content in others.items()
        if choice.name.parent in name.parents
    }
    return choice


def _listed(items: list[str]) -> str:
    more = f"; and {len(items) - _MAX_NAMED} more files" if len(items) > _MAX_NAMED else ""
    return "; ".join(items[:_MAX_NAMED]) + more


def _own_work(plan: Plan, cells: list[Cell]) -> tuple[str, ...]:
    given = {"", *(slot.text for slot in plan.slots)}
    return tuple(text for cell in cells if (text := syntax.same_text(cell.source)) not in given)


def _answers_given(plan: Plan, work: tuple[str, ...]) -> int:
    names = frozenset().union(*map(syntax.assigned_in, work))
    return sum(bool(slot.names & names) for slot in plan.slots)


def _recognise(plan: Plan, cells: list[Cell]) -> list[str]:
    """Raise unless the notebook is this assignment, and return any doubt that it is."""
    sheets = [name for cell in cells for name in syntax.worksheet_names(cell.source)]
    if plan.sheet and plan.sheet.name in sheets:
        return []
    if sheets:
        raise UnreadableFile(f"is the wrong assignment: it is {sheets[0]}, not {plan.name}")
    texts = {syntax.same_text(cell.source) for cell in cells}
    given = [slot for slot in plan.slots if slot.role not in ("answer", "written")]
    shared = [slot for slot in given if slot.text in texts]
    answered = _answers_given(plan, _own_work(plan, cells))
    answers = sum(bool(slot.names) for slot in plan.slots)
    needed = len(given) / (4 if 2 * answered > answers else 2)
    # Headers and footers are the same in every assignment of a course, so they are not enough.
    if len(shared) > needed and (answered or not plan.tests or any(s.test for s in shared)):
        return []
    ids = {slot.grade_id for slot in plan.slots if slot.grade_id}
    labelled = len(ids & {cell.grade_id for cell in cells})
    if answered and (2 * answered > answers or 2 * labelled > len(ids)):
        return [f"The notebook has little of the text of {plan.name}, but sets its variables."]
    raise UnreadableFile(f"is the wrong assignment or another notebook: it is not {plan.name}")
