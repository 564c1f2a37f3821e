"""``regwidgets gradescope``: write an autograder zip."""

import argparse
from pathlib import Path

from regwidgets.course.gradescope import autograder_zip
from regwidgets.course.grading.limits import Limits
from regwidgets.course.grading.plan import make_plan
from regwidgets.course.layout import find_course


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("assignment", metavar="ASSIGNMENT", help="a folder's name under solutions/")
    add("--out", metavar="ZIP", type=Path, help="(default: ASSIGNMENT-autograder.zip)")
    add(
        "--require",
        metavar="PACKAGE",
        action="append",
        default=[],
        help="install this too, for students who import it",
    )
    Limits.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    plan = make_plan(find_course().assignment(arguments.assignment))
    name = f"{plan.name}-autograder.zip"
    out = arguments.out or Path(name)
    out = out / name if out.is_dir() else out
    content = autograder_zip(plan, Limits.from_arguments(arguments), arguments.require)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(content)
    print(f"Wrote {out}. It holds the solution, so keep it from students.")
    print(f"On Gradescope, set the autograder's points to {plan.auto_max:g}, then upload it.")
    if by_hand := plan.max_score - plan.auto_max:
        print(f"Switch on manual grading for the other {by_hand:g} points.")
    return 0
