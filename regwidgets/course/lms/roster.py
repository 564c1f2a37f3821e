"""Read a Canvas gradebook export, a Moodle grading worksheet or a plain list of students."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from regwidgets.course.lms.spreadsheet import Rows, as_number, readings
from regwidgets.errors import CourseError

_CANVAS_IDS = ("id", "sisuserid", "sisloginid", "integrationid")
_PLAIN_IDS = (
    *("studentid", "id", "sid", "studentnumber", "idnumber", "userid", "username", "netid"),
    *("login", "loginid", *_CANVAS_IDS[1:], "email", "emailaddress"),
)
_PLAIN_NAMES = ("name", "fullname", "studentname", "student")
_PLAIN_ONLY = {*_PLAIN_IDS, *_PLAIN_NAMES} - {"id"}
_QUALIFIED = re.compile(r"(.+?)\s*[(（]\D+[)）]")
_PARTICIPANT = re.compile(r"(\D+)(\d+)")
_HEADER_WITHIN = 20
_MOODLE_COLUMNS = 7  # The fewest, under blind marking.


@dataclass(frozen=True)
class Person:
    """A student: ``key`` is the id in the LMS's file names, ``ids`` those they might type."""

    key: str
    name: str
    ids: tuple[str, ...]
    row: int
    late: bool = False


@dataclass(frozen=True)
class Roster:
    """The students, and the table that they came from, which an upload fills in."""

    kind: Literal["canvas", "moodle", "plain"]
    header: list[str]
    rows: Rows
    people: list[Person]
    grade_column: int | None = None
    maximum_grade: str = ""


def read_roster(path: Path | str) -> Roster:
    """Read a roster, whatever its separator, encoding, letter case or title rows."""
    tables = list(readings(Path(path)))
    for reader in (_canvas, _moodle, _rearranged_moodle, _plain):
        if found := [roster for table in tables if (roster := _under_header(table, reader))]:
            return _checked(max(found, key=lambda roster: len(roster.header)), Path(path))
    raise CourseError(
        f"{path} has no header that names the students. Give Canvas's gradebook export, Moodle's "
        "grading worksheet, or a CSV with a column headed id, username or email."
    )


def _under_header(table: Rows, reader: Callable[[list[str], Rows], Roster | None]) -> Roster | None:
    """Try each of the first rows as the header. Repeated rows count once."""
    rows = [list(row) for row in dict.fromkeys(map(tuple, table))]
    for top, header in enumerate(rows[:_HEADER_WITHIN]):
        padded = [row + [""] * (len(header) - len(row)) for row in rows[top + 1 :]]
        if roster := reader(header, padded):
            return roster
    return None


def squash(heading: str) -> str:
    """A heading without its case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", heading.casefold())


def is_points_row(row: list[str]) -> bool:
    return any(squash(cell) == "pointspossible" for cell in row)


def _columns(header: list[str], names: Iterable[str]) -> list[int]:
    headings = [squash(heading) for heading in header]
    return [headings.index(name) for name in names if name in headings]


def _name(header: list[str], row: list[str]) -> str:
    columns = _columns(header, _PLAIN_NAMES)[:1] or _columns(header, ["firstname", "lastname"])
    return " ".join(row[column] for column in columns).strip()


def _ids(row: list[str], columns: Iterable[int]) -> tuple[str, ...]:
    values = [_bare(row[column]) for column in columns]
    mailboxes = [value.partition("@")[0] for value in values]
    return tuple(dict.fromkeys(value for value in values + mailboxes if value))


def _bare(value: str) -> str:
    """An id without what a spreadsheet adds to it: 1017.0, '1017 or ="1017"."""
    return re.sub(r"""^(?:'|=")?(\d+)(?:[.,]0+|")?$""", r"\1", value)


def _canvas(header: list[str], rows: Rows) -> Roster | None:
    named = _columns(header, ["student", "lastname"])
    if not named or len(_columns(header, ["id", "section"])) < 2:
        return None
    columns = _columns(header, _CANVAS_IDS)
    people = [
        Person(_bare(row[columns[0]]), _name(header, row), _ids(row, columns), number)
        for number, row in enumerate(rows)
        if (row[named[0]] or row[columns[0]]) and not is_points_row(row)
    ]
    return Roster("canvas", header, rows, [p for p in people if p.ids or _has_more(rows[p.row])])


def _has_more(row: list[str]) -> bool:
    """Whether a row is more than a remark under the table."""
    return sum(map(bool, row)) > 1


def _moodle(header: list[str], rows: Rows) -> Roster | None:
    # Moodle translates every heading, so the worksheet is known by its shape: numbered
    # participants first, and the grade just before a maximum that is the same for all.
    rows = [row for row in rows if _has_more(row)]
    first = (_columns(header, ["identifier"]) or [0])[0]
    labels = [_PARTICIPANT.fullmatch(row[first]) for row in rows]
    english = _columns(header, ["identifier", "grade"])
    if len(english) == 2:
        grade = english[1]
    elif _could_be_moodles(header) and _one_word(labels):
        students = [row for label, row in zip(labels, rows, strict=True) if label]
        maxima = [c for c in range(3, len(header) - 2) if _is_maximum(students, c)]
        if not maxima:
            return None
        grade = maxima[0] - 1
    else:
        return None
    columns = _columns(header, _PLAIN_IDS) if len(english) == 2 else []
    columns += [c for c in range(first + 2, grade - 1) if _identifies(rows, c)]
    status = _columns(header, ["status"])
    people = [
        Person(
            key=label[2] if label else "",
            name=_name(header, row) or ("" if first + 2 >= grade else row[first + 1]),
            ids=_ids(row, columns),
            row=number,
            late=any(re.search(r"\blate\b", row[column], re.IGNORECASE) for column in status),
        )
        for number, (label, row) in enumerate(zip(labels, rows, strict=True))
    ]
    maximum = (_columns(header, ["maximumgrade"]) or [min(grade + 1, len(header) - 1)])[0]
    return Roster("moodle", header, rows, people, grade, rows[0][maximum] if rows else "")


def _rearranged_moodle(header: list[str], rows: Rows) -> None:
    """Refuse a translated worksheet whose shape no longer shows which column is the grade."""
    rows = [row for row in rows if _has_more(row)]
    # In any language it has a pair of headings like "Last modified (submission)" and "(grade)".
    stems = [found[1].casefold() for heading in header if (found := _QUALIFIED.fullmatch(heading))]
    if len(set(stems)) == len(stems):
        return
    for column, heading in enumerate(header):
        labels = [_PARTICIPANT.fullmatch(row[column]) for row in rows]
        if _one_word(labels) and squash(heading) not in _PLAIN_ONLY:
            raise CourseError(
                "the roster looks like a Moodle grading worksheet, but its grade column cannot be "
                "told: columns were moved or deleted, or the grade type is not Point. Download "
                "the worksheet again, and give it as it is."
            )


def _could_be_moodles(header: list[str]) -> bool:
    plain = squash(header[0]) in _PLAIN_ONLY
    filled = sum(map(bool, header))
    return filled >= _MOODLE_COLUMNS and not plain and not _PARTICIPANT.fullmatch(header[0])


def _one_word(labels: list[re.Match[str] | None]) -> bool:
    words = {label[1].casefold() for label in labels if label}
    return len(words) == 1 and len(words.pop()) > 2 and 2 * labels.count(None) < len(labels)


def _is_maximum(rows: Rows, column: int) -> bool:
    maxima = {row[column] for row in rows}
    if len(maxima) != 1 or (maximum := as_number(maxima.pop())) is None:
        return False
    grades = [as_number(row[column - 1]) for row in rows if row[column - 1]]
    words = all(row[column + 1] and as_number(row[column + 1]) is None for row in rows)
    return words and all(grade is not None and grade <= maximum for grade in grades)


def _identifies(rows: Rows, column: int) -> bool:
    values = [row[column] for row in rows if row[column]]
    return len(set(values)) == len(values) and not any(" " in value for value in values)


def _plain(header: list[str], rows: Rows) -> Roster | None:
    columns = _columns(header, _PLAIN_IDS)
    columns += [c for c in _columns(header, ["student"]) if not columns or _identifies(rows, c)]
    if not columns:
        return None
    people = [
        Person(next(iter(_ids(row, columns)), ""), _name(header, row), _ids(row, columns), number)
        for number, row in enumerate(rows)
    ]
    return Roster("plain", header, rows, people)


def _checked(roster: Roster, path: Path) -> Roster:
    people: dict[str, Person] = {}
    for person in roster.people:
        row = roster.rows[person.row]
        shown = ", ".join(filter(None, row[:4]))
        if any(row[len(roster.header) :]):
            raise CourseError(
                f"{path}: the row {shown!r} has more cells than the header. Put quotes around "
                "a name that holds a comma, or export the file again."
            )
        if not person.key or (roster.kind == "canvas" and not person.key.isdigit()):
            raise CourseError(
                f"{path}: the row {shown!r} has no usable id. Correct the row or delete it."
            )
        for value in person.ids:
            if re.fullmatch(r"\d[.,]\d+E\+\d+", value, re.IGNORECASE):
                raise CourseError(
                    f"{path}: a spreadsheet has rounded the id {value}. Export the file again, "
                    "and use it without saving it from a spreadsheet."
                )
        first = people.setdefault(person.key, person)
        if (first.name, first.ids) != (person.name, person.ids):
            raise CourseError(f"{path}: two students have the id {person.key}. Correct one.")
    if not people:
        raise CourseError(f"{path} has a header but no students. Export it again.")
    return replace(roster, people=list(people.values()))
