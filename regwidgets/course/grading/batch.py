"""Grade a class into an output folder. Each stage can be killed and run again."""

import hashlib
import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from regwidgets.course.grading import feedback, gradebook
from regwidgets.course.grading.annotate import without_outputs
from regwidgets.course.grading.folder import OutputFolder, write
from regwidgets.course.grading.grader import Grader
from regwidgets.course.grading.records import Record
from regwidgets.course.grading.report import class_report
from regwidgets.course.grading.standing import Standing, grades_csv, identify, standings
from regwidgets.course.grading.workers import for_each
from regwidgets.course.lms.files import MEGABYTE, UnreadableFile
from regwidgets.course.lms.roster import Roster
from regwidgets.course.lms.submissions import Submission
from regwidgets.course.lms.upload import Upload
from regwidgets.errors import CourseError


@dataclass
class Batch:
    """One run of ``regwidgets grade``."""

    grader: Grader
    folder: OutputFolder
    roster: Roster | None
    upload: Upload | None
    jobs: int
    regraded: int = field(default=0, init=False)

    def run(
        self, submissions: list[Submission], accept: Collection[str], force: bool
    ) -> list[Standing]:
        plan, folder = self.grader.plan, self.folder
        gradebook.register_assignment(folder, plan)
        for name, content in plan.source_files().items():
            write(folder.root / "source" / plan.name / name, content)
        pages = feedback.FeedbackPages(plan)
        self._grade_changes(submissions, force, pages)

        records = folder.records()
        for record in records.values():
            if not record.failure and set(record.marks) != {s.grade_id for s in plan.marked}:
                record.failure = "This was graded when the assignment had other questions."
        people = identify(records, self.roster)
        names = {s: people[s].name if s in people else r.name for s, r in records.items()}
        entries = gradebook.synchronise(folder, records.values(), names)
        rows = standings(records, entries, self.roster)
        self._mark_absent(rows, {submission.student for submission in submissions})
        self._accept(rows, accept)
        self._write_feedback(rows, pages)
        self._export(rows)
        return rows

    def _grade_changes(
        self, submissions: list[Submission], force: bool, pages: feedback.FeedbackPages
    ) -> None:
        old = self.folder.records()
        todo = []
        for submission in submissions:
            fingerprint = self._fingerprint(submission)
            record = old.get(submission.student)
            if force or not record or record.fingerprint != fingerprint or self._is_gone(record):
                todo.append((submission, fingerprint, record))
        self.regraded = len(todo)
        if todo:
            record, notebook = self.grader.prove()
            # Rendering once here fills the caches that the workers inherit.
            scores = {cell: mark.score for cell, mark in record.marks.items()}
            pages.render(record, gradebook.Entries(scores), "", notebook)
        for_each(lambda job: self._grade(*job), todo, self.jobs, "Grading")

    @cached_property
    def _setting(self) -> str:
        """Stands for everything but the submission that its marks depend on."""
        limits = replace(self.grader.limits, max_archive=0)
        basis = f"{self.grader.plan.fingerprint()} {limits} {self.grader.nursery.level}"
        return hashlib.sha256(basis.encode()).hexdigest()[:16]

    def _fingerprint(self, submission: Submission) -> str:
        digest = hashlib.sha256(repr((submission.name, submission.late)).encode())
        for name, file in submission.files:
            digest.update(ascii((str(name), file.size)).encode())
            if file.size <= self.grader.limits.max_submission * MEGABYTE:
                with suppress(UnreadableFile):
                    digest.update(file.read())
        return f"{self._setting}-{digest.hexdigest()}"

    def _is_gone(self, record: Record) -> bool:
        return not (record.failure or self.folder.notebook("autograded", record.student).exists())

    def _grade(self, submission: Submission, fingerprint: str, old: Record | None) -> None:
        try:
            record, notebook = self.grader.grade(submission)
        except (CourseError, OSError):
            raise
        except Exception as error:
            # One strange file must not stop the class. Without a fingerprint it is tried again.
            failure = f"regwidgets itself failed on this submission, with {error!r:.200}."
            record = Record(submission.student, submission.name, submission.late, failure=failure)
            notebook, fingerprint = None, ""
        record.fingerprint = fingerprint
        if old:
            _carry_over(old, record)
            # If the run dies below, the old record must not vouch for the new notebook.
            self.folder.save(replace(old, fingerprint=""))
        stages = {"submitted": notebook and without_outputs(notebook), "autograded": notebook}
        for stage, content in stages.items():
            path = self.folder.notebook(stage, record.student)
            if content:
                write(path, json.dumps(content))
            else:
                path.unlink(missing_ok=True)
        self.folder.feedback(record.student).unlink(missing_ok=True)
        self.folder.save(record)

    def _mark_absent(self, rows: list[Standing], present: set[str]) -> None:
        """Work from an earlier download keeps its marks, which may have gone out of date."""
        for row in rows:
            if row.record and row.student not in present:
                row.notes.append("Kept from an earlier download.")
                if row.is_scored and not row.record.fingerprint.startswith(self._setting):
                    row.doubts.append(
                        "The assignment, the limits or the software changed since this was graded."
                    )

    def _accept(self, rows: list[Standing], students: Collection[str]) -> None:
        known = {row.student for row in rows if row.is_scored}
        if unknown := sorted(set(students) - known - {"all"}):
            raise CourseError(
                f"--accept names {unknown[0]}, who has no marks. Use the student column of "
                "grades.csv, or the word all."
            )
        for row in rows:
            if row.record and row.status == "review" and {row.student, "all"} & set(students):
                row.record.accepted = list(row.doubts)
                self.folder.save(row.record)

    def _write_feedback(self, rows: list[Standing], pages: feedback.FeedbackPages) -> None:
        def write_page(job: tuple[Record, Standing]) -> None:
            record, row = job
            path = self.folder.notebook("autograded", row.student)
            notebook = json.loads(path.read_bytes()) if path.exists() else None
            page = pages.render(record, row.entries, row.name, notebook)
            write(self.folder.feedback(row.student), page)

        todo = [
            (row.record, row)
            for row in rows
            if row.record
            and not feedback.is_current(
                self.folder.feedback(row.student), feedback.stamp(row.record, row.entries, row.name)
            )
        ]
        for_each(write_page, todo, self.jobs, "Feedback")

    def _export(self, rows: list[Standing]) -> None:
        plan, root = self.grader.plan, self.folder.root
        write(root / "grades.csv", grades_csv(plan, rows))
        write(root / "report.html", class_report(plan, self.folder, rows))
        for kind in ("canvas", "moodle"):
            path = root / f"upload-{kind}.csv"
            if self.upload and self.upload.roster.kind == kind:
                write(path, self.upload.fill(_settled_scores(rows)))
            else:
                path.unlink(missing_ok=True)  # It would hold the marks of an earlier run.


def _settled_scores(rows: list[Standing]) -> dict[str, float]:
    """A student who handed in under two names gets the better total, once both are known."""
    graded = [(row.person.key, row.total) for row in rows if row.person and row.status == "graded"]
    waiting = {key for key, total in graded if total is None}
    return dict(sorted((k, total) for k, total in graded if total is not None and k not in waiting))


def _carry_over(old: Record, new: Record) -> None:
    if new.failure:
        new.marks = old.marks  # Not counted, but the next upload is compared with them.
    changed = [
        c for c, mark in new.marks.items() if c in old.marks and mark.basis != old.marks[c].basis
    ]
    new.changed = sorted({*old.changed, *changed})
    same_work = old.fingerprint.partition("-")[2] == new.fingerprint.partition("-")[2]
    new.accepted = old.accepted if same_work and not changed else []
