"""``regwidgets verify``: prove the assignments sound over many student ids."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from regwidgets.course.layout import find_course
from regwidgets.course.lms.roster import read_roster
from regwidgets.course.verify import synthetic_ids, verify
from regwidgets.errors import CourseError
from regwidgets.questions import normalise_id

MAX_IDS = 20_000


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("assignments", nargs="*", metavar="ASSIGNMENT", help="default: all")
    who = parser.add_mutually_exclusive_group()
    who.add_argument(
        "--ids", type=int, default=500, metavar="N", help="try N synthetic ids (default: 500)"
    )
    who.add_argument(
        "--roster", type=Path, metavar="FILE", help="try every id in a roster or LMS export"
    )


def _students(arguments: Namespace) -> list[str]:
    if arguments.roster is None:
        if not 1 <= arguments.ids <= MAX_IDS:
            raise CourseError(f"--ids must be from 1 to {MAX_IDS:,}, not {arguments.ids}.")
        return synthetic_ids(arguments.ids)
    people = read_roster(arguments.roster).people
    ids = dict.fromkeys(normalise_id(typed) for person in people for typed in person.ids)
    if not 1 <= len(ids) <= MAX_IDS:
        raise CourseError(
            f"{arguments.roster} holds {len(ids):,} ids that students could type. "
            f"Give a roster with 1 to {MAX_IDS:,}."
        )
    return list(ids)


def run(arguments: Namespace) -> int:
    """Print a report on each assignment, and fail if any is unsound."""
    assignments = find_course().select(arguments.assignments)
    students = _students(arguments)
    unsound = False
    for assignment in assignments:
        print(f"{assignment.name}, on {len(students)} ids", flush=True)
        findings = verify(assignment, students)
        width = max(len(finding.subject) for finding in findings)
        for finding in findings:
            print(f"  {'FAULT' * finding.fault:5}  {finding.subject:{width}}  {finding.text}")
        faults = sum(finding.fault for finding in findings)
        print(f"{assignment.name} is {'NOT ' * bool(faults)}sound\n", flush=True)
        unsound = unsound or bool(faults)
    return int(unsound)
