"""Deciding whether an assignment is sound, from its variants and its two notebooks."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from nbformat import NotebookNode
from nbgrader.utils import setenv
from threadpoolctl import threadpool_limits

from regwidgets.course.layout import Assignment
from regwidgets.course.release import outdated, student_notebook
from regwidgets.course.source import Source, read_source
from regwidgets.course.verify_notebooks import Run, run_notebook, untouched
from regwidgets.course.verify_variants import Trial, try_variants
from regwidgets.questions import Worksheet
from regwidgets.questions.rounding import digits_shown

# Among hundreds of variants, two unrelated numbers will sometimes agree. This much is allowed.
CHANCE = 0.01
# A small class cannot tell 1% from bad luck, so it takes more than this many ids, or pairs.
_LUCKY_IDS, _LUCKY_PAIRS = 5, 50
_NUMBER = re.compile(r"(?<![\w.])[-−]?\d[\d,]*\.?\d*(?:e[-+]?\d+)?")


@dataclass(frozen=True)
class Finding:
    """One line of a report. A `fault` makes the assignment unsound."""

    subject: str
    text: str
    fault: bool = False


def synthetic_ids(count: int) -> list[str]:
    """Return the ids that are tried when there is no roster."""
    return [f"student-{number:03d}" for number in range(1, count + 1)]


def verify(assignment: Assignment, students: Sequence[str]) -> list[Finding]:
    """Try an assignment for each of `students`, and run its solution and released notebooks."""
    source = read_source(assignment)
    released = student_notebook(assignment)
    sheet = source.load_worksheet()
    stale = outdated(assignment)
    # The kernels are other processes, so they run while this one fits the variants.
    # On fits this small, further numerical threads only spin and take the core that they need.
    with (
        setenv(NBGRADER_EXECUTION="autograde", OMP_NUM_THREADS="1"),
        threadpool_limits(1),
        ThreadPoolExecutor(1) as kernels,
    ):
        solved = kernels.submit(run_notebook, source, source.notebook)
        blank = kernels.submit(run_notebook, source, untouched(source, released))
        findings = [] if sheet is None else list(_worksheet(source, sheet, students, released))
        findings += _notebooks(source, solved.result(), blank.result())
    if stale:
        findings.append(Finding("release", "out of date: run regwidgets release"))
    return findings


def _worksheet(
    source: Source, sheet: Worksheet, students: Sequence[str], released: NotebookNode
) -> Iterator[Finding]:
    checked = {check.question for test in source.tests for check in test.checks}
    text = "\n".join(cell.source for cell in released.cells)
    numbers = {float(n.replace(",", "").replace("−", "-")) for n in _NUMBER.findall(text)}
    precise = sorted(number for number in numbers if digits_shown(number) >= sheet.digits)
    for name, trial in try_variants(sheet, students).items():
        yield from question_findings(name, trial)
        if name not in checked:
            yield Finding(name, "no test cell checks it, so it earns no marks", fault=True)
        yield from _leaks(name, trial, precise)


def question_findings(name: str, trial: Trial) -> Iterator[Finding]:
    """Report on one question: first how widely its answer is shared, then what went wrong."""
    total = len(trial.keys) + len(trial.faults)

    def some(students: Sequence[str]) -> str:
        return f"{len(students)} of {total} ids, such as {students[0]}"

    def often(students: Sequence[str], allowed: float) -> bool:
        return len(students) > max(allowed * total, min(_LUCKY_IDS, total // 4))

    remedy = "Try fewer rows, more digits or another model"
    if len(trial.keys) > 1 and trial.varies():
        share, pairs = trial.shared(), len(trial.keys) * (len(trial.keys) - 1)
        many = share >= CHANCE and share * pairs > min(_LUCKY_PAIRS, pairs // 4)
        advice = f". {remedy}" * many
        yield Finding(name, f"{share:.2%} of pairs share an answer{advice}", fault=many)
    elif len(trial.keys) > 1:
        yield Finding(name, "the answer is the same for everyone")
    if trial.faults:
        reason = next(iter(trial.faults.values()))
        yield Finding(name, f"cannot be fitted for {some(list(trial.faults))}: {reason}", True)
    if trial.right_refused:
        yield Finding(name, f"the right value is refused for {some(trial.right_refused)}", True)
    if students := trial.routes_refused:
        text = f"right work with rounded steps can equal a mistake for {some(students)}"
        # This counts every route that there is, and a student takes only one.
        many = often(students, 2 * CHANCE)
        yield Finding(name, text + f". {remedy}" * many, fault=many)
    for mistake, students in trial.accepted.items():
        text = f"the mistake {mistake!r} passes as right for {some(students)}"
        many = often(students, CHANCE)
        yield Finding(name, text + f". {remedy}" * many, fault=many)


def _leaks(name: str, trial: Trial, numbers: list[float]) -> Iterator[Finding]:
    """Find a number in the released text that would earn marks for many who copy it."""
    for number in numbers:
        students = trial.passes_for(number)
        if len(students) > max(2, 5 * CHANCE * len(trial.keys)) or (
            students and len(students) == len(trial.keys)
        ):
            yield Finding(name, f"the released notebook shows its answer, {number:g}", fault=True)


def _notebooks(source: Source, solved: Run, blank: Run) -> Iterator[Finding]:
    points = {test.grade_id: test.points for test in source.tests}
    total = sum(points.values())
    lost = [name for name in points if solved.marks[name] < points[name]]
    earned = f"earns {sum(solved.marks.values()):g} of {total:g} automatic marks"
    yield Finding("solution", earned + f"; see {', '.join(lost)}" * bool(lost), fault=bool(lost))
    for cell, error in solved.errors.items():
        yield Finding("solution", f"{cell}: {error}", fault=True)
    free = [name for name, mark in blank.marks.items() if mark]
    earned = f"earns {sum(blank.marks.values()):g} of {total:g} with nothing answered"
    yield Finding("released", earned + f"; see {', '.join(free)}" * bool(free), fault=bool(free))
