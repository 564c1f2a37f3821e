"""``regwidgets grade``: an LMS zip or a folder in; grades, feedback and a report out."""

import argparse
import gc
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from regwidgets.course.grading.limits import Limits
from regwidgets.course.grading.sandbox.client import ONE_THREAD, Nursery
from regwidgets.course.grading.sandbox.confine import Confinement, why_unavailable
from regwidgets.course.grading.workers import cores
from regwidgets.course.layout import SOLUTIONS, find_course
from regwidgets.course.lms.files import list_files
from regwidgets.course.lms.roster import read_roster
from regwidgets.course.lms.submissions import Submission, group_by_student
from regwidgets.course.lms.upload import plan_upload
from regwidgets.errors import CourseError

if TYPE_CHECKING:
    from regwidgets.course.grading.batch import Batch
    from regwidgets.course.grading.standing import Standing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("assignment", metavar="ASSIGNMENT", help="a folder's name under solutions/")
    add("submissions", metavar="SUBMISSIONS", type=Path, help="an LMS zip, or a folder")
    add("--out", metavar="DIR", type=Path, required=True, help="where the results go")
    add(
        "--roster",
        metavar="FILE",
        type=Path,
        help="a Canvas export, Moodle worksheet or class list",
    )
    add("--column", metavar="TITLE", help="the Canvas assignment to fill in, by title or number")
    add(
        "--accept",
        metavar="STUDENT",
        nargs="+",
        action="extend",
        default=[],
        help="release these students, or all, from review into the upload",
    )
    add("--force", action="store_true", help="grade unchanged submissions again too")
    add("--jobs", metavar="N", type=int, default=cores(), help="how many to grade at once")
    add("--unconfined", action="store_true", help="run students' code with all your own rights")
    Limits.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    started = time.monotonic()
    level = _confinement(arguments.unconfined)
    if arguments.jobs < 1:
        raise CourseError("--jobs must be 1 or more.")
    limits = Limits.from_arguments(arguments)
    assignment = find_course().assignment(arguments.assignment)
    roster = read_roster(arguments.roster) if arguments.roster else None
    submissions = _submissions(arguments, limits)
    hidden = [assignment.root, assignment.root / SOLUTIONS, assignment.source_folder]
    hidden += filter(None, [arguments.submissions, arguments.out, arguments.roster])
    with Nursery(level, hidden) as nursery:
        # These imports take seconds, which the nursery spends on its own, on another core.
        with _quick_imports():
            from regwidgets.course.grading.batch import Batch
            from regwidgets.course.grading.folder import OutputFolder
            from regwidgets.course.grading.grader import Grader
            from regwidgets.course.grading.plan import make_plan

        plan = make_plan(assignment)
        upload = (
            plan_upload(roster, plan.name, plan.max_score, arguments.column) if roster else None
        )
        folder = OutputFolder(arguments.out, plan.name)
        batch = Batch(Grader(plan, nursery, limits), folder, roster, upload, arguments.jobs)
        with folder.claimed():
            rows = batch.run(submissions, arguments.accept, arguments.force)
    print("\n".join(_summary(batch, rows, len(submissions), time.monotonic() - started)))
    return 0


@contextmanager
def _quick_imports() -> Iterator[None]:
    os.environ.update(ONE_THREAD)  # Each core has a worker already.
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _confinement(unconfined: bool) -> Confinement:
    route = "docs/grading.md shows how to grade under WSL or in a container"
    if sys.platform == "win32":
        raise CourseError(f"grading does not run on Windows itself. {route}.")
    if unconfined:
        print("Unconfined: submissions can read and change all that you can.", file=sys.stderr)
        return Confinement.NONE
    if reason := why_unavailable():
        raise CourseError(
            f"students' code cannot be confined here: {reason}. It could read your files and the "
            f"solutions, so nothing was run. {route}. To take the risk, give --unconfined."
        )
    return Confinement.FULL


def _submissions(arguments: argparse.Namespace, limits: Limits) -> list[Submission]:
    root, out = arguments.submissions.resolve(), arguments.out.resolve()
    if root == out or root in out.parents or out / "submitted" in (root, *root.parents):
        raise CourseError("--out and the submissions overlap. Give --out a folder of its own.")
    roster = arguments.roster and arguments.roster.resolve()
    files = list_files(root, int(limits.max_files), limits.max_archive)
    if not (submissions := group_by_student([f for f in files if root / f.path != roster])):
        raise CourseError(f"{arguments.submissions} holds no submissions.")
    return submissions


def _summary(batch: "Batch", rows: list["Standing"], handed_in: int, seconds: float) -> list[str]:
    from regwidgets.course.grading.standing import count_statuses

    counts, root = count_statuses(rows), batch.folder.root
    lines = [
        f"{batch.folder.assignment}: {', '.join(f'{n} {status}' for status, n in counts.items())}.",
        f"Ran {batch.regraded} of {handed_in} submissions in {seconds:.1f} s"
        + ("; the rest are unchanged." if batch.regraded < handed_in else "."),
        f"  Report    {root / 'report.html'}",
        f"  Grades    {root / 'grades.csv'}",
        f"  Feedback  {root / 'feedback'}",
    ]
    if batch.upload:
        lines.append(f"  Upload    {root / f'upload-{batch.upload.roster.kind}.csv'}")
        lines += batch.upload.remarks()
        if counts["review"]:
            lines.append("Students under review get no mark in the upload until you --accept them.")
    elif batch.roster:
        lines.append(
            "The roster is not a Canvas export or a Moodle worksheet, so there is no upload."
        )
    if batch.roster and not any(row.person for row in rows if row.record):
        lines.append(
            "No submitter is on the roster. A Moodle worksheet fits only its own assignment, and "
            "an anonymous Canvas download fits no roster."
        )
    elif batch.roster and not any(person.ids for person in batch.roster.people):
        lines.append("The roster holds no ids or emails, so typed ids were not checked against it.")
    if unmarked := sum(row.unmarked for row in rows):
        lines.append(
            f"Answers still to mark by hand: {unmarked}. Those students get no total"
            f"{', and no mark in the upload,' * bool(batch.upload)} until you mark them in "
            f"formgrader (run jupyter lab in {root}) and run this command again."
        )
    return lines
