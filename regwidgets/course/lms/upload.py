"""Fill marks into the table that the LMS exported, so that it can be imported again."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from regwidgets.course.lms.roster import Roster, is_points_row, squash
from regwidgets.course.lms.spreadsheet import as_number, format_marks, to_csv
from regwidgets.errors import CourseError

# Canvas's importer expects exactly these spellings, in this order, before any assignment.
_CANVAS_STUDENT_HEADINGS = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)
_CANVAS_TITLE = re.compile(r"(.*?)\s*[(（](\d+)[)）]")


@dataclass(frozen=True)
class Upload:
    """Where marks go: a column of the roster (None for a new one), and the LMS's maximum."""

    roster: Roster
    column: int | None
    title: str
    points: float
    lms_points: float

    def fill(self, scores: Mapping[str, float]) -> str:
        """The CSV to upload. A student without a score keeps whatever the LMS had."""
        marks = {
            person.row: self._scaled(scores[person.key])
            for person in self.roster.people
            if person.key in scores
        }
        return to_csv(self._canvas(marks) if self.roster.kind == "canvas" else self._moodle(marks))

    def remarks(self) -> list[str]:
        remarks = []
        if self.column is None:
            remarks.append(
                f"No Canvas column matches {self.title}, so the upload will create that "
                "assignment. To fill an existing one, give --column."
            )
        if self.lms_points != self.points:
            remarks.append(
                f"The upload scales marks out of {self.points:g} to the LMS's {self.lms_points:g}."
            )
        return remarks

    def _scaled(self, score: float) -> float:
        return score if self.lms_points == self.points else score * self.lms_points / self.points

    def _canvas(self, marks: Mapping[int, float]) -> list[list[str | float]]:
        # Other assignments are left out: an old export would undo marks entered since.
        roster = self.roster
        found = {squash(heading): number for number, heading in enumerate(roster.header)}
        kept = {h: found[squash(h)] for h in _CANVAS_STUDENT_HEADINGS if squash(h) in found}
        table: list[list[str | float]] = [
            [*kept, self.title],
            ["    Points Possible", *[""] * (len(kept) - 1), self.lms_points],
        ]
        for person in roster.people:
            row = roster.rows[person.row]
            old = "" if self.column is None else row[self.column]
            mark = old if old.upper() == "EX" else marks.get(person.row, old)
            cells = [person.key if h == "ID" else row[column] for h, column in kept.items()]
            table.append([*cells, mark])
        return table

    def _moodle(self, marks: Mapping[int, float]) -> list[list[str]]:
        assert self.column is not None
        table = [self.roster.header]
        for person in self.roster.people:
            row = self.roster.rows[person.row][: len(self.roster.header)]
            if person.row in marks:
                mark = format_marks(marks[person.row])
                comma = "," in self.roster.maximum_grade
                row[self.column] = mark.replace(".", ",") if comma else mark
            table.append(row)
        return table


def plan_upload(roster: Roster, assignment: str, points: float, title: str | None) -> Upload | None:
    """Find the column for this assignment. A plain roster has no upload."""
    if roster.kind == "plain":
        return None
    if roster.grade_column is not None:
        column = roster.grade_column
        if as_number(maximum := roster.maximum_grade) is None:
            raise CourseError(
                "The Moodle worksheet has no number as its maximum grade. Set the "
                "assignment's grade type to Point, and download the worksheet again."
            )
        return Upload(roster, column, roster.header[column], points, _maximum(maximum, points))
    found = _canvas_column(roster.header, assignment, title)
    if found is None:
        return Upload(roster, None, assignment, points, points)
    maxima = [row[found] for row in roster.rows if is_points_row(row)] or [""]
    return Upload(roster, found, roster.header[found], points, _maximum(maxima[0], points))


def _maximum(cell: str, points: float) -> float:
    stated = as_number(cell) or 0
    return stated if stated > 0 and points > 0 else points


def _canvas_column(header: list[str], assignment: str, title: str | None) -> int | None:
    titles = {n: m for n, heading in enumerate(header) if (m := _CANVAS_TITLE.fullmatch(heading))}
    wanted = squash(title or assignment)
    found = [n for n, match in titles.items() if squash(match[0]) == wanted]
    found = found or [n for n, match in titles.items() if wanted in (squash(match[1]), match[2])]
    if len(found) == 1:
        return found[0]
    if not found and title is None:
        return None
    choices = "; ".join(match[0] for match in titles.values()) or "none"
    raise CourseError(
        f"{len(found) or 'No'} columns of the Canvas export match {title or assignment!r}. "
        f"Choose one with --column. Its assignments are: {choices}."
    )
