"""Work out whose each file is, from the names that Canvas, Moodle or a person gave it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from regwidgets.course.lms.files import File

_CANVAS = re.compile(
    r"(?:(?=(?:LATE_)?anon_\w{5}_)|(?P<name>.*?)_)(?P<late>LATE_)?(?P<student>anon_\w{5}|\d+)_"
    r"(?:(?P<upload>\d+)_(?P<original>.+)|(?P<entry>(?:text|link)\.html))"
)
_MOODLE = re.compile(
    r"(?P<name>.*?)_(?P<student>\d+)_assignsubmission_[a-z]+(?:_(?P<original>.*))?"
)
_COPY_AND_ENDING = re.compile(r"( ?\(\d+\))?(\.ipynb)?(\.[A-Za-z]\w{0,4})?$", re.IGNORECASE)


@dataclass
class Submission:
    """One student's files, oldest upload first, each with the name that the student gave it."""

    student: str
    name: str = ""
    late: bool = False
    files: list[tuple[PurePosixPath, File]] = field(default_factory=list)


def group_by_student(files: Sequence[File]) -> list[Submission]:
    """Share out every file."""
    depth = _wrapping_folders(files)
    tops = {file.path.parts[depth] for file in files}
    # One folder called "week_1_2_final" among students' folders is not a Canvas download.
    from_lms = 2 * sum(map(_is_lms_name, tops)) >= len(tops)
    submissions: dict[str, Submission] = {}
    for file in sorted(files, key=lambda file: _upload_number(file.path.parts[depth])):
        top, *rest = file.path.parts[depth:]
        match = _MOODLE.fullmatch(top) or (None if rest else _CANVAS.fullmatch(top))
        if from_lms and match:
            parts = match.groupdict()
            student, name = parts["student"], parts["name"] or ""
            own_name = rest or [parts["original"] or parts.get("entry") or top]
        else:
            parts, name, own_name = {}, "", rest or [top]
            student = top if rest else _COPY_AND_ENDING.sub("", top, count=1) or top
        submission = submissions.setdefault(student, Submission(student, name))
        submission.late |= bool(parts.get("late"))
        submission.files.append((PurePosixPath(*own_name), file))
    return sorted(submissions.values(), key=lambda submission: submission.student)


def _is_lms_name(name: str) -> bool:
    return bool(_MOODLE.fullmatch(name) or _CANVAS.fullmatch(name))


def _upload_number(name: str) -> int:
    match = _CANVAS.fullmatch(name)
    return int(match["upload"] or 0) if match else 0


def _wrapping_folders(files: Sequence[File]) -> int:
    """How many folders wrap the whole class, as when someone zips the folder they unzipped."""
    depth = 0
    while files and all(len(file.path.parts) > depth + 1 for file in files):
        tops = {file.path.parts[depth] for file in files}
        if len(tops) > 1 or _MOODLE.fullmatch(tops.pop()):
            break
        inside = {file.path.parts[depth + 1] for file in files}
        zipped_class = files[0].member is not None and len(inside) > 1
        if not (zipped_class or any(map(_is_lms_name, inside))):
            break
        depth += 1
    return depth
