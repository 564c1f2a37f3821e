"""The output folder: an nbgrader course, with our records beside it. See docs/grading.md."""

import fcntl
import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from regwidgets.course.grading.records import FORMAT, Record
from regwidgets.errors import CourseError

_MARKER = "regwidgets.json"
_OURS = (
    *("grades.csv", "report.html", "upload-canvas.csv", "upload-moodle.csv", "gradebook.db"),
    *("nbgrader_config.py", "records", "source", "submitted", "autograded", "feedback"),
)
_NBGRADER_CONFIG = '''"""Lets formgrader open this folder. Start JupyterLab here."""

from pathlib import Path

c = get_config()  # noqa: F821
c.CourseDirectory.root = str(Path(__file__).resolve().parent)
'''


def folder_name(student: str) -> str:
    """The student's name in paths and in the gradebook: their id, if that is plain enough."""
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.@-]{0,79}", student):
        return student
    digest = hashlib.sha256(student.encode(errors="surrogateescape")).hexdigest()[:8]
    return "-".join([*re.findall(r"[A-Za-z0-9]+", student[:60]), digest])


def write(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, so that a killed run never leaves half of one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(content if isinstance(content, bytes) else content.encode(errors="replace"))
    draft.replace(path)


@dataclass(frozen=True)
class OutputFolder:
    root: Path
    assignment: str

    @property
    def database(self) -> Path:
        return self.root / "gradebook.db"

    def notebook(self, stage: str, student: str) -> Path:
        return (
            self.root / stage / folder_name(student) / self.assignment / f"{self.assignment}.ipynb"
        )

    def feedback(self, student: str) -> Path:
        return self.notebook("feedback", student).with_name(f"{self.assignment}.html")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Make the folder or check that it is this assignment's, and keep other runs out."""
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = os.open(self.root, os.O_RDONLY)
        try:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise CourseError(
                    f"another run is grading into {self.root}. Wait for it to finish."
                ) from error
            self._check_marker()
            if not (self.root / "nbgrader_config.py").exists():
                write(self.root / "nbgrader_config.py", _NBGRADER_CONFIG)
            yield
        finally:
            os.close(lock)

    def _check_marker(self) -> None:
        marker = self.root / _MARKER
        if not marker.exists():
            if taken := [name for name in _OURS if (self.root / name).exists()]:
                raise CourseError(
                    f"{self.root} already holds {taken[0]}, which regwidgets did not write. "
                    "Give --out a new folder."
                )
            write(marker, json.dumps({"format": FORMAT, "assignment": self.assignment}))
        try:
            stored = json.loads(marker.read_bytes())
            version, assignment = stored["format"], stored["assignment"]
        except (ValueError, KeyError, TypeError) as error:
            raise CourseError(f"{marker} is damaged. Restore it, or use a new --out.") from error
        if version != FORMAT:
            raise CourseError(f"{self.root} was written by a later regwidgets. Upgrade to use it.")
        if assignment != self.assignment:
            raise CourseError(
                f"{self.root} holds the grades for {assignment}. Give each assignment a new --out."
            )

    def records(self) -> dict[str, Record]:
        records = {}
        for path in sorted((self.root / "records").glob("[!.]*.json")):
            try:
                record = Record.from_json(path.read_text(encoding="utf-8"))
            except (ValueError, KeyError, TypeError) as error:
                raise CourseError(
                    f"{path} cannot be read ({error}). Delete it to grade that student again; "
                    "marks given by hand are kept."
                ) from error
            records[record.student] = record
        return records

    def save(self, record: Record) -> None:
        write(self.root / "records" / f"{folder_name(record.student)}.json", record.to_json())
