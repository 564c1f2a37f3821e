"""``regwidgets release``: generate exercises/ from solutions/."""

from argparse import ArgumentParser, Namespace

from regwidgets.course.layout import EXERCISES, SOLUTIONS, find_course
from regwidgets.course.release import REPLACED, outdated, release, strays


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("assignments", nargs="*", metavar="ASSIGNMENT", help="default: all")
    parser.add_argument(
        "--check", action="store_true", help=f"write nothing; fail if {EXERCISES}/ is out of date"
    )


def run(arguments: Namespace) -> int:
    """Release or check each assignment, and say what was found."""
    course = find_course()
    drifted = False
    for assignment in course.select(arguments.assignments):
        changed = list(outdated(assignment)) if arguments.check else release(assignment)
        extra = strays(assignment)
        drifted = drifted or bool(changed or extra)
        for path in changed:
            if arguments.check:
                print(f"{path.relative_to(course.root)} is out of date: run regwidgets release")
            elif path.parent == course.root / REPLACED:
                print(f"The released notebook had work in it: kept as {REPLACED}/{path.name}")
            else:
                print(f"Wrote {path.relative_to(course.root)}")
        for path in extra:
            print(
                f"{path.relative_to(course.root)} does not come from {SOLUTIONS}/: "
                "move or delete it before students get this folder"
            )
        if not changed and not extra:
            print(f"{assignment.name} is up to date")
    return int(arguments.check and drifted)
