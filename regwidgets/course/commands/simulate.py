"""``regwidgets simulate``: make a synthetic class to try grading on."""

import argparse
import shlex
from pathlib import Path

from regwidgets.course.grading.plan import make_plan
from regwidgets.course.layout import find_course
from regwidgets.course.simulate import make_class, write_class
from regwidgets.errors import CourseError

_MAX_STUDENTS = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("assignment", metavar="ASSIGNMENT", help="a folder's name under solutions/")
    add("--out", metavar="DIR", type=Path, default=Path("synthetic-class"), help="(%(default)s)")
    add("--students", metavar="N", type=int, default=30, help="the class's size (%(default)s)")
    add("--lms", choices=["canvas", "moodle"], default="canvas", help="(%(default)s)")
    add("--seed", type=int, default=0, help="another number gives another class")
    add("--no-mishaps", action="store_true", help="everyone hands in a well-formed notebook")


def run(arguments: argparse.Namespace) -> int:
    if not 1 <= arguments.students <= _MAX_STUDENTS:
        raise CourseError(f"--students must be from 1 to {_MAX_STUDENTS:,}.")
    plan = make_plan(find_course().assignment(arguments.assignment))
    students = make_class(
        plan, arguments.students, arguments.seed, mishaps=not arguments.no_mishaps
    )
    download, roster, expected = write_class(plan, students, arguments.lms, arguments.out)
    words = ["grade", plan.name, download, "--roster", roster, "--out", arguments.out / "graded"]
    print(f"Made {len(students)} synthetic students. The marks they should get are in {expected}.")
    print(f"Grade them with:\n  regwidgets {shlex.join(map(str, words))}")
    return 0
