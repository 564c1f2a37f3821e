"""Recognise a notebook by its content, and take from it only the cells' text and labels."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from regwidgets.course.lms.files import UnreadableFile

MAX_CELLS = 1000
_SURROGATE = re.compile("[\ud800-\udfff]")
_KINDS = (
    (rb"\s*$", "is empty"),
    (rb"%PDF", "is a PDF, not a notebook"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8", "is a picture, not a notebook"),
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0", "is an office document or an archive, not a notebook"),
    (rb"\s*<", "is a web page, not a notebook"),
    (rb"\s*\{", "is a broken notebook: its JSON is damaged or cut short"),
)


@dataclass(frozen=True, eq=False)
class Cell:
    """A cell as a student left it. Saved outputs are never read."""

    kind: str
    source: str
    id: str = ""
    grade_id: str = ""
    attachments: dict[str, Any] = field(default_factory=dict)


def read_cells(content: bytes) -> list[Cell]:
    """The cells of a notebook, or an error that says what the file is instead."""
    try:
        document = json.loads(content, strict=False)
    except (ValueError, RecursionError) as error:
        start = content[:1000].removeprefix(b"\xef\xbb\xbf")
        kinds = (kind for pattern, kind in _KINDS if re.match(pattern, start))
        raise UnreadableFile(next(kinds, "is not a notebook")) from error
    match document:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}]}:
            if len(cells) > MAX_CELLS:
                raise UnreadableFile(f"has more than {MAX_CELLS:,} cells")
            return [_cell(cell) for cell in cells if isinstance(cell, dict)]
    raise UnreadableFile("is JSON, but not a notebook")


def as_text(value: object) -> str:
    """Untrusted JSON as text that can be saved. Notebooks store text whole or as lines."""
    parts = value if isinstance(value, list) else [value]
    return _SURROGATE.sub("\ufffd", "".join(part for part in parts if isinstance(part, str)))


def _cell(cell: dict[str, Any]) -> Cell:
    metadata = _mapping(cell.get("metadata"))
    return Cell(
        kind="code" if cell.get("cell_type") == "code" else "markdown",
        source=as_text(cell.get("source", cell.get("input"))).replace("\r\n", "\n"),
        id=as_text(cell.get("id") or metadata.get("id")),  # Colab keeps it in the metadata.
        grade_id=as_text(_mapping(metadata.get("nbgrader")).get("grade_id")),
        attachments={
            name: {kind: as_text(data) for kind, data in _mapping(bundle).items()}
            for name, bundle in _mapping(cell.get("attachments")).items()
        },
    )


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
