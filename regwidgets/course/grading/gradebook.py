"""Keep nbgrader's gradebook in step with the records, and read back what people entered in it."""

import copy
import logging
import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from alembic.script import ScriptDirectory
from nbgrader import api
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.preprocessors import ComputeChecksums, SaveCells
from sqlalchemy import insert, select, update
from sqlalchemy.exc import DatabaseError

from regwidgets.course.grading.folder import OutputFolder, folder_name
from regwidgets.course.grading.plan import Plan
from regwidgets.course.grading.records import Record
from regwidgets.errors import CourseError

_BATCH = 200
_SILENT = logging.Logger("gradebook", logging.CRITICAL)


@dataclass
class Entries:
    """One student's marks as the gradebook has them. A cell not yet marked has None.

    ``stale`` lists cells that were marked by hand before the work in them changed.
    """

    scores: dict[str, float | None] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    stale: list[str] = field(default_factory=list)
    penalty: float = 0.0

    @property
    def total(self) -> float:
        return max(0.0, sum(score or 0 for score in self.scores.values()) - self.penalty)


def register_assignment(folder: OutputFolder, plan: Plan) -> None:
    """Do what ``nbgrader generate_assignment`` does to the gradebook."""
    with _opened(folder) as gradebook:
        gradebook.update_or_create_assignment(plan.name)
    notebook = copy.deepcopy(plan.released)
    for cell, slot in zip(notebook.cells, plan.slots, strict=True):
        if slot.role in ("test", "locked"):
            cell.source = slot.original.source
    names = {"notebook": plan.name, "assignment": plan.name, "db_url": _url(folder)}
    resources = {"nbgrader": names}
    try:
        for step in (ComputeChecksums, SaveCells):
            step(log=_SILENT).preprocess(notebook, resources)
    except RuntimeError as error:
        raise CourseError(
            f"{plan.name} has gained, lost or renamed a marked or read-only cell since it was "
            f"graded into {folder.root}, and nbgrader's gradebook cannot follow that. Undo the "
            "change to keep the marks given by hand, or grade into a new --out."
        ) from error


def synchronise(
    folder: OutputFolder, records: Iterable[Record], names: Mapping[str, str]
) -> dict[str, Entries]:
    """Write the automatic marks, leaving those given by hand, and return both by student."""
    entries: dict[str, Entries] = {}
    pending = iter(records)
    with _opened(folder) as gradebook:
        notebook = gradebook.find_notebook(folder.assignment, folder.assignment)
        while batch := {folder_name(r.student): r for r in islice(pending, _BATCH)}:
            _add_missing(gradebook, notebook, batch, names)
            _write_marks(gradebook, batch)
            gradebook.db.commit()
            entries |= _read(gradebook, batch)
            for record in batch.values():
                if record.changed:
                    record.changed = []
                    folder.save(record)
    return entries


def _url(folder: OutputFolder) -> str:
    return f"sqlite:///{folder.database.resolve()}"


@contextmanager
def _opened(folder: OutputFolder) -> Iterator[api.Gradebook]:
    if not folder.database.exists():
        _create(folder)
    try:
        with api.Gradebook(_url(folder)) as gradebook:
            yield gradebook
    except DatabaseError as error:
        raise CourseError(
            f"{folder.database} cannot be used ({error.orig}). Close anything that has it open, "
            "or restore it from a backup, and run the same command again."
        ) from error


def _create(folder: OutputFolder) -> None:
    # On an empty database nbgrader runs the alembic program for this one value, which takes a
    # second and fails unless the environment is on PATH.
    draft = folder.database.with_name(".gradebook.db.part")
    draft.unlink(missing_ok=True)
    with closing(sqlite3.connect(draft)) as database, database:
        database.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
        head = ScriptDirectory(ALEMBIC_DIR).get_current_head()
        database.execute("INSERT INTO alembic_version VALUES (?)", [head])
    draft.replace(folder.database)


def _add_missing(
    gradebook: api.Gradebook,
    notebook: api.Notebook,
    batch: Mapping[str, Record],
    names: Mapping[str, str],
) -> None:
    """The rows that ``Gradebook.add_submission`` makes, without a commit for each student."""
    db = gradebook.db
    students = set(db.scalars(select(api.Student.id).where(api.Student.id.in_(batch))))
    owner = api.SubmittedAssignment.student_id
    submitted = set(db.scalars(select(owner).where(owner.in_(batch))))
    tables = (api.Student, api.SubmittedAssignment, api.SubmittedNotebook, api.Grade, api.Comment)
    rows: dict[type, list[dict[str, str]]] = {table: [] for table in tables}
    cells = {
        api.Grade: [cell.id for cell in (*notebook.grade_cells, *notebook.task_cells)],
        api.Comment: [cell.id for cell in (*notebook.solution_cells, *notebook.task_cells)],
    }
    for student, record in batch.items():
        if record.failure or student in submitted:
            continue
        if student not in students:
            # Formgrader puts names into its pages unescaped.
            name = re.sub(r'[<>&"]', "", names.get(record.student, ""))
            rows[api.Student].append({"id": student, "last_name": name, "first_name": student})
        whole, part = api.new_uuid(), api.new_uuid()
        rows[api.SubmittedAssignment].append(
            {"id": whole, "assignment_id": notebook.assignment_id, "student_id": student}
        )
        rows[api.SubmittedNotebook].append(
            {"id": part, "assignment_id": whole, "notebook_id": notebook.id}
        )
        for table, ids in cells.items():
            rows[table] += [{"notebook_id": part, "cell_id": cell} for cell in ids]
    for table, new in rows.items():
        if new:
            db.execute(insert(table), new)


def _rows(gradebook: api.Gradebook, batch: Iterable[str], table: Any, *columns: Any) -> list[Any]:
    """Each student's rows of the grade or comment table: student, cell name, then the columns."""
    owner = api.SubmittedAssignment.student_id
    query = (
        select(owner, api.BaseCell.name, *columns)
        .select_from(table)
        .join(api.BaseCell, table.cell_id == api.BaseCell.id)
        .join(api.SubmittedNotebook, table.notebook_id == api.SubmittedNotebook.id)
        .join(
            api.SubmittedAssignment,
            api.SubmittedNotebook.assignment_id == api.SubmittedAssignment.id,
        )
        .where(owner.in_(batch))
    )
    return list(gradebook.db.execute(query))


def _write_marks(gradebook: api.Gradebook, batch: Mapping[str, Record]) -> None:
    grade, comment = api.Grade, api.Comment
    columns = (grade.id, grade.auto_score, grade.manual_score, grade.needs_manual_grade)
    changes = []
    for student, cell, key, auto, by_hand, waiting in _rows(gradebook, batch, grade, *columns):
        record = batch[student]
        score = None if record.failure else record.marks[cell].score
        waits = score is None if by_hand is None else waiting or cell in record.changed
        if (score, waits) != (auto, waiting):
            changes.append({"id": key, "auto_score": score, "needs_manual_grade": waits})
    gradebook.db.execute(update(grade), changes)
    changes = []
    for student, cell, key, old in _rows(
        gradebook, batch, comment, comment.id, comment.auto_comment
    ):
        mark = batch[student].marks.get(cell)
        if (text := (mark and mark.message) or None) != old:
            changes.append({"id": key, "auto_comment": text})
    gradebook.db.execute(update(comment), changes)


def _read(gradebook: api.Gradebook, batch: Mapping[str, Record]) -> dict[str, Entries]:
    entries = {student: Entries() for student in batch}
    grade = api.Grade
    columns = (grade.score, grade.auto_score, grade.manual_score, grade.needs_manual_grade)
    penalty = api.SubmittedNotebook.late_submission_penalty
    for student, cell, *row in _rows(gradebook, batch, grade, *columns, penalty):
        score, auto, by_hand, waiting, lost = row
        entries[student].scores[cell] = None if auto is None and by_hand is None else float(score)
        entries[student].penalty = lost or 0.0
        if by_hand is not None and waiting:
            entries[student].stale.append(cell)
    for student, cell, text in _rows(gradebook, batch, api.Comment, api.Comment.comment):
        if text:
            entries[student].comments[cell] = text
    return {batch[student].student: found for student, found in entries.items()}
