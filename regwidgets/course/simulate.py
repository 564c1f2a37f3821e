"""A synthetic class, as an LMS would hand it over, with the marks that it ought to get."""

import json
import random
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbformat.v4 import new_code_cell

from regwidgets.course.grading.plan import Plan
from regwidgets.course.lms.spreadsheet import to_csv
from regwidgets.course.simulate_work import Work, do_homework
from regwidgets.errors import CourseError

# One student in three has the next of these, and the status that grading should give it.
_MISHAPS = {
    "late": "graded",
    "pasted a cell twice": "graded",
    "handed in a PDF": "failed",
    "metadata stripped": "graded",
    "mistyped their id": "review",
    "handed in nothing": "missing",
    "deleted the read-only code": "graded",
    "called exit()": "graded",
    "file cut short": "failed",
    "renamed the file": "graded",
}
_FILES = ("submissions.zip", "roster.csv", "expected.csv")


@dataclass(frozen=True)
class Student:
    number: int
    mishap: str
    work: Work

    @property
    def name(self) -> str:
        return f"Student {self.number:03}"

    @property
    def login(self) -> str:
        return f"s{self.number:03}"

    @property
    def key(self) -> str:
        return str(1000 + self.number)


def make_class(plan: Plan, size: int, seed: int = 0, *, mishaps: bool = True) -> list[Student]:
    students = []
    for number in range(1, size + 1):
        turn, skipped = divmod(number - 2, 3)
        mishap = list(_MISHAPS)[turn % len(_MISHAPS)] if mishaps and not skipped else ""
        if mishap == "mistyped their id" and plan.sheet is None:
            mishap = ""
        typed = f"s{number:03}{'x' * (mishap == 'mistyped their id')}"
        work = do_homework(plan, typed, random.Random(f"{seed} {number}"))
        students.append(Student(number, mishap, work))
    return students


def write_class(plan: Plan, students: list[Student], lms: str, folder: Path) -> list[Path]:
    """Write the download, the roster and the expected marks, and return their paths."""
    download, roster, expected = paths = [folder / name for name in _FILES]
    if taken := [path for path in paths if path.exists()]:
        raise CourseError(f"{taken[0]} already exists. Delete it, or give --out a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in students:
            if student.mishap != "handed in nothing":
                name, content = _file(plan, student)
                archive.writestr(_name_in_download(student, name, lms), content)
    table = _canvas_export(plan, students) if lms == "canvas" else _moodle_sheet(plan, students)
    roster.write_bytes(to_csv(table).encode())
    marks: list[list[Any]] = [["student", "status", "auto_score", "mishap"]]
    for student in students:
        status = _MISHAPS.get(student.mishap, "graded")
        score = student.work.score if status in ("graded", "review") else None
        marks.append([student.key, status, score, student.mishap])
    expected.write_bytes(to_csv(marks).encode())
    return paths


def _file(plan: Plan, student: Student) -> tuple[str, bytes]:
    name, cells = f"{plan.name}.ipynb", list(student.work.notebook["cells"])
    marking = [cell["metadata"].get("nbgrader", {}) for cell in cells]
    last_answer = max((at for at, m in enumerate(marking) if m.get("solution")), default=0)
    match student.mishap:
        case "handed in a PDF":
            return f"{plan.name}.pdf", b"%PDF-1.4\n% A stand-in for a printed notebook.\n"
        case "renamed the file":
            name = "homework (1).ipynb.json"
        case "pasted a cell twice":
            cells.insert(last_answer, cells[last_answer] | {"id": "pasted"})
        case "metadata stripped":
            cells = [cell | {"metadata": {}, "id": str(at)} for at, cell in enumerate(cells)]
        case "deleted the read-only code":
            locked = [bool(m.get("locked")) for m in marking]
            cells = [
                c for c, gone in zip(cells, locked, strict=True) if not (gone and "outputs" in c)
            ]
        case "called exit()":
            cells.insert(len(cells) // 2, new_code_cell("exit()", id="leaving"))
    content = json.dumps(student.work.notebook | {"cells": cells}, indent=1).encode()
    return name, content[: len(content) // 2] if student.mishap == "file cut short" else content


def _name_in_download(student: Student, name: str, lms: str) -> str:
    if lms == "moodle":
        return f"{student.name}_{student.key}_assignsubmission_file/{name}"
    late = "_LATE" if student.mishap == "late" else ""
    return f"student{student.number:03}{late}_{student.key}_{50_000 + student.number}_{name}"


def _canvas_export(plan: Plan, students: list[Student]) -> list[list[Any]]:
    return [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{plan.name} (501)"],
        ["    Points Possible", "", "", "", "", plan.max_score],
        *([s.name, s.key, f"9{s.number:05}", s.login, "Synthetic class", ""] for s in students),
    ]


def _moodle_sheet(plan: Plan, students: list[Student]) -> list[list[Any]]:
    header = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
    header += ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
    statuses = {
        "late": "Submitted for grading - 2 hours late",
        "handed in nothing": "No submission",
    }
    table: list[list[Any]] = [header]
    for student in students:
        who = [f"Participant {student.key}", student.name, f"{student.login}@example.edu"]
        status = statuses.get(student.mishap, "Submitted for grading")
        table.append([*who, status, "", plan.max_score, "Yes", "-", "-"])
    return table
