"""CSV as people save it, and CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from bs4 import UnicodeDammit

from regwidgets.errors import CourseError

MAX_BYTES = 20_000_000
NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?")
Rows = list[list[str]]


def readings(path: Path) -> Iterator[Rows]:
    """The file's non-empty rows under each separator in turn, for the caller to recognise."""
    if not path.is_file():
        raise CourseError(f"{path} is not a file. Give the CSV that the LMS exported.")
    if path.stat().st_size > MAX_BYTES:
        raise CourseError(f"{path} is over {MAX_BYTES:,} bytes, too large to be a roster.")
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise CourseError(f"{path} is not a text file. Save it as CSV and give that.")
    for separator in ",;\t|":
        lines = io.StringIO(text, newline="")
        try:
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t"))
        except csv.Error:
            continue
        yield [[cell.strip() for cell in row] for row in rows if any(map(str.strip, row))]


def as_number(cell: str) -> float | None:
    """A cell's number, with either decimal mark, or None if it holds anything else."""
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else None


def to_csv(rows: Iterable[Iterable[str | float | None]]) -> str:
    """CSV in which no text can be taken for a formula."""
    out = io.StringIO()
    csv.writer(out).writerows([_as_cell(value) for value in row] for row in rows)
    return out.getvalue()


def format_marks(value: float) -> str:
    return f"{value:.4f}".rstrip("0").rstrip(".")


def _as_cell(value: str | float | None) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return format_marks(value)
    formula = value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula and value != "-" and not NUMBER.fullmatch(value) else value
