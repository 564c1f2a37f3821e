"""Where each student stands, given the rest of the class, the roster and the gradebook."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from regwidgets.course.grading.gradebook import Entries
from regwidgets.course.grading.plan import Plan
from regwidgets.course.grading.records import Record
from regwidgets.course.lms.roster import Person, Roster
from regwidgets.course.lms.spreadsheet import to_csv
from regwidgets.questions import normalise_id

Status = Literal["graded", "review", "failed", "missing"]


@dataclass
class Standing:
    """One row of ``grades.csv``. A missing student has no record."""

    student: str
    record: Record | None
    person: Person | None
    entries: Entries = field(default_factory=Entries)
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return (self.person and self.person.name) or (self.record and self.record.name) or ""

    @property
    def late(self) -> bool:
        return any(source and source.late for source in (self.record, self.person))

    @property
    def status(self) -> Status:
        if self.record is None:
            return "missing"
        if self.record.failure:
            return "failed"
        return "review" if set(self.doubts) - set(self.record.accepted) else "graded"

    @property
    def is_scored(self) -> bool:
        return self.status in ("graded", "review")

    @property
    def note(self) -> str:
        if self.record is None:
            return "Nothing was handed in."
        accepted = ["Accepted after review."] if self.doubts and self.status == "graded" else []
        failure = [self.record.failure] if self.record.failure else []
        return " ".join([*failure, *accepted, *self.doubts, *self.notes])

    @property
    def unmarked(self) -> int:
        return list(self.entries.scores.values()).count(None) if self.is_scored else 0

    @property
    def total(self) -> float | None:
        """None until every answer has a mark, so that an unmarked one never counts as 0."""
        return self.entries.total if self.is_scored and not self.unmarked else None

    def auto_score(self, plan: Plan) -> float | None:
        if self.record is None or self.record.failure:
            return None
        return sum(self.record.marks[slot.grade_id].score or 0 for slot in plan.tests)


def comparable(student_id: str) -> str:
    """An id without case or leading zeros, which a spreadsheet drops from a roster."""
    plain = normalise_id(student_id)
    return plain.lstrip("0") if plain.isdigit() else plain


def identify(students: Iterable[str], roster: Roster | None) -> dict[str, Person]:
    """Find each submitter on the roster, by the LMS's key or any id that is only theirs."""
    people = roster.people if roster else []
    owners = _owners(people)
    found = {name: sharers[0] for name, sharers in owners.items() if len(sharers) == 1}
    found |= {comparable(person.key): person for person in people}
    exact = {person.key: person for person in people}
    return {s: person for s in students if (person := exact.get(s) or found.get(comparable(s)))}


def _owners(people: list[Person]) -> dict[str, list[Person]]:
    owners = defaultdict(list)
    for person in people:
        for name in set(map(comparable, person.ids)):
            owners[name].append(person)
    return dict(owners)


def standings(
    records: Mapping[str, Record], entries: Mapping[str, Entries], roster: Roster | None
) -> list[Standing]:
    people = identify(records, roster)
    rows = [
        Standing(student, r, people.get(student), entries[student], [*r.doubts], [*r.notes])
        for student, r in sorted(records.items())
    ]
    _flag_shared(
        rows,
        lambda row: row.record and not row.record.failure and row.record.typed_id,
        "The id {} was also typed by {}.",
    )
    _flag_shared(
        rows,
        lambda row: row.person and row.person.key,
        "The roster's student {} also handed in as {}.",
    )
    owners = _owners(roster.people if roster else [])
    for row in rows:
        if roster:
            _check_identity(row, owners)
        if row.entries.stale:
            row.doubts.append(
                f"The work in {', '.join(row.entries.stale)} changed after it was marked by hand."
            )
    handed_in = set(people.values())
    absent = [person for person in (roster.people if roster else []) if person not in handed_in]
    return rows + [Standing(person.key, None, person) for person in absent]


def _flag_shared(rows: list[Standing], key: Callable[[Standing], object], wording: str) -> None:
    groups = defaultdict(list)
    for row in rows:
        if value := key(row):
            groups[value].append(row)
    for value, group in groups.items():
        for row in group if len(group) > 1 else []:
            others = [other.student for other in group[:6] if other is not row]
            row.doubts.append(wording.format(value, ", ".join(others) + "…" * (len(group) > 6)))


def _check_identity(row: Standing, owners: Mapping[str, list[Person]]) -> None:
    typed = row.record.typed_id if row.record and not row.record.failure else ""
    if row.person is None:
        row.doubts.append("The submitter is not on the roster.")
    elif typed and owners and row.person not in (sharers := owners.get(comparable(typed), [])):
        whose = f"it is {sharers[0].name or sharers[0].key}'s" if sharers else "it is not listed"
        row.doubts.append(f"The typed id {typed} is not the submitter's on the roster: {whose}.")


def count_statuses(rows: list[Standing]) -> dict[str, int]:
    return {status: sum(row.status == status for row in rows) for status in get_args(Status)}


def grades_csv(plan: Plan, rows: list[Standing]) -> str:
    fixed = ["student", "name", "status", "auto_score", "auto_max", "score", "max_score"]
    fixed += ["unmarked", "late", "typed_id", "file", "note"]
    cells = [slot.grade_id for slot in plan.marked]
    table: list[list[str | float | None]] = [
        [*fixed, *(f"{cell} (cell)" if cell in fixed else cell for cell in cells)]
    ]
    for row in rows:
        record = row.record if row.record and row.is_scored else Record(row.student)
        unmarked = row.unmarked if row.is_scored else None
        marks = [row.entries.scores[cell] if row.is_scored else None for cell in cells]
        scores = [row.auto_score(plan), plan.auto_max, row.total, plan.max_score, unmarked]
        details = ["yes" if row.late else "no", record.typed_id, record.file, row.note]
        table.append([row.student, row.name, row.status, *scores, *details, *marks])
    return to_csv(table)
