"""The class report: one page, with no scripts and nothing to fetch."""

import math
import statistics
from collections import Counter
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from regwidgets.course.grading.feedback import TEMPLATES
from regwidgets.course.grading.folder import OutputFolder
from regwidgets.course.grading.plan import Plan
from regwidgets.course.grading.records import Finding, Mark
from regwidgets.course.grading.standing import Standing, count_statuses
from regwidgets.course.lms.spreadsheet import format_marks

_PARTS = ("right", "a known mistake", "otherwise wrong", "no readable answer")
_MAX_BARS = 25
_MAX_MISTAKES = 10


def class_report(plan: Plan, folder: OutputFolder, rows: list[Standing]) -> str:
    marks = [row.record.marks for row in rows if row.record and row.is_scored]
    scores = [score for row in rows if (score := row.auto_score(plan)) is not None]
    questions = []
    for slot in plan.tests:
        counts = Counter(_part(student[slot.grade_id], slot.points) for student in marks)
        questions.append((slot.title, [counts[part] for part in _PARTS]))
    findings = [f for student in marks for mark in student.values() for f in mark.findings]
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["marks"] = format_marks
    return environment.get_template("report.html.j2").render(
        plan=plan,
        rows=rows,
        statuses=count_statuses(rows),
        unmarked=sum(row.unmarked for row in rows),
        scores=scores,
        median=statistics.median(scores or [0]),
        spread=_spread(scores, plan.auto_max),
        parts=_PARTS,
        questions=questions,
        mistakes=_commonest(findings),
        flagged=sorted((r for r in rows if r.status != "graded"), key=_urgency),
        struggling=[
            row
            for row in rows
            if row.status == "graded" and 2 * (row.auto_score(plan) or 0) < plan.auto_max
        ],
        link=lambda student: quote(folder.feedback(student).relative_to(folder.root).as_posix()),
    )


def _urgency(row: Standing) -> int:
    return ("review", "failed", "missing").index(row.status)


def _part(mark: Mark, points: float) -> str:
    outcomes = {finding.outcome for finding in mark.findings} - {"correct"}
    if (mark.score or 0) >= points and not outcomes:
        return _PARTS[0]
    if "mistake" in outcomes:
        return _PARTS[1]
    return _PARTS[3] if outcomes and outcomes <= {"blank", "unreadable", "error"} else _PARTS[2]


def _spread(scores: list[float], maximum: float) -> dict[str, int]:
    """Students by whole marks, or by bands of marks if there are many."""
    top = math.floor(maximum)
    step = math.ceil((top + 1) / _MAX_BARS)
    counts = Counter(int(score // step) * step for score in scores)
    return {
        (f"{low}" if step == 1 or low == top else f"{low}+"): counts[low]
        for low in range(0, top + 1, step)
    }


def _commonest(findings: list[Finding]) -> list[tuple[Finding, int]]:
    slips = [finding for finding in findings if finding.mistake]
    examples = {(f.question, f.mistake): f for f, _ in reversed(Counter(slips).most_common())}
    counts = Counter((slip.question, slip.mistake) for slip in slips)
    return [(examples[key], count) for key, count in counts.most_common(_MAX_MISTAKES)]
