"""What ``run_autograder`` runs on Gradescope: grade one submission, and write results.json."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

from regwidgets.course.gradescope import SETTINGS
from regwidgets.course.grading.grader import Grader
from regwidgets.course.grading.limits import Limits
from regwidgets.course.grading.plan import Plan, make_plan
from regwidgets.course.grading.records import Record
from regwidgets.course.grading.sandbox.client import Nursery
from regwidgets.course.grading.sandbox.confine import Confinement, why_unavailable
from regwidgets.course.grading.standing import comparable
from regwidgets.course.layout import Course
from regwidgets.course.lms.files import list_files
from regwidgets.course.lms.submissions import Submission
from regwidgets.errors import CourseError

_PRIVATE = ("source", "results", "submission", "submission_metadata.json")


def main(root: Path, *, prove_only: bool = False) -> None:
    settings = json.loads((root / "source" / SETTINGS).read_bytes())
    limits = Limits(**settings["limits"])
    private = [root / name for name in _PRIVATE if (root / name).exists()]
    with Nursery(_confinement(private), private) as nursery:
        plan = make_plan(Course(root / "source" / "course").assignment(settings["assignment"]))
        grader = Grader(plan, nursery, limits)
        grader.prove()
        if prove_only:
            return
        users = json.loads((root / "submission_metadata.json").read_bytes()).get("users", [])
        student = str(users[0].get("email", "")) if users else ""
        try:
            files = list_files(root / "submission", int(limits.max_files), limits.max_archive)
        except CourseError as error:
            record = Record(student, failure=str(error))
        else:
            record, _ = grader.grade(Submission(student, files=[(f.path, f) for f in files]))
    (root / "results" / "results.json").write_text(json.dumps(results(plan, record, users)))


def _confinement(private: list[Path]) -> Confinement:
    if (reason := why_unavailable()) is None:
        return Confinement.FULL
    if os.geteuid() != 0:
        raise CourseError(f"students' code cannot be confined: {reason}, and this is not root.")
    # The container holds this one student and is thrown away, so permissions can do the job.
    for path in private:
        path.chmod(0o700)
    return Confinement.OTHER_USER


def results(plan: Plan, record: Record, users: list[dict[str, Any]]) -> dict[str, Any]:
    """The content of results.json. Written answers are left to a Gradescope rubric."""
    if record.failure:
        return {
            "score": 0,
            "output": f"Nothing could be graded. {record.failure} Hand in your .ipynb file again.",
            "tests": [_needs_review([f"Nothing could be graded. {record.failure}"])],
            "extra_data": {"status": "failed"},
        }
    assessed = plan.sheet is not None and not plan.sheet.hints
    tests: list[dict[str, Any]] = []
    for slot in plan.tests:
        mark = record.marks[slot.grade_id]
        lines = [*(finding.message for finding in mark.findings), mark.message]
        tests.append(
            {
                "name": slot.title,
                "score": mark.score,
                "max_score": slot.points,
                "output": "\n".join(filter(None, lines)) or "Passed.",
                # Otherwise each resubmission would be a free look at an assessed answer.
                "visibility": "after_published" if assessed or slot.hidden_step else "visible",
            }
        )
    doubts = record.doubts + _identity_doubts(record, users)
    if doubts:
        tests.append(_needs_review(doubts))
    # Some doubts are raised only when marks are lost, and so would give away a hidden result.
    withheld = any(test["visibility"] == "after_published" for test in tests)
    remarks = [] if withheld else record.doubts + record.notes
    whose = f" for the id {record.typed_id}" if record.typed_id else ""
    blank = ["The student id is blank."] if withheld and plan.sheet and not whose else []
    return {
        "output": "\n".join([f"Graded {record.file}{whose}.", *blank, *remarks]),
        "tests": tests,
        "score": sum(test["score"] for test in tests),
        "extra_data": {"status": "review" if doubts else "graded", "typed_id": record.typed_id},
    }


def _needs_review(reasons: list[str]) -> dict[str, Any]:
    """A test worth nothing, which only staff see."""
    review = {"name": "Needs review", "status": "failed", "output": "\n".join(reasons)}
    return review | {"score": 0, "max_score": 0, "visibility": "hidden"}


def _identity_doubts(record: Record, users: list[dict[str, Any]]) -> list[str]:
    known = [str(user.get(field) or "") for user in users for field in ("email", "sid")]
    known += [name.partition("@")[0] for name in known]
    if record.typed_id and comparable(record.typed_id) not in map(comparable, filter(None, known)):
        return [f"The typed id {record.typed_id} is not the submitter's email or student id."]
    return []


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder that Gradescope calls /autograder")
    parser.add_argument("--prove", action="store_true", help="grade only the solution")
    arguments = parser.parse_args()
    try:
        main(arguments.root, prove_only=arguments.prove)
    except CourseError as error:
        # With no results.json, Gradescope reports a failed autograder, not a mark of 0.
        sys.exit(f"regwidgets: {error}")
