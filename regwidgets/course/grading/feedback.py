"""Each student's feedback page: nbgrader's own template, made offline and free of scripts."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import nbformat
import nbgrader
from nbconvert.exporters import HTMLExporter
from nbconvert.filters import Highlight2HTML
from nbconvert.filters.widgetsdatatypefilter import WidgetsDataTypeFilter
from pygments.formatters import HtmlFormatter

from regwidgets.course.grading.gradebook import Entries
from regwidgets.course.grading.plan import Plan
from regwidgets.course.grading.records import Record
from regwidgets.course.grading.sanitise import markdown_to_html
from regwidgets.course.lms.spreadsheet import format_marks

TEMPLATES = Path(__file__).parent / "templates"
_NBGRADER_TEMPLATES = Path(nbgrader.__file__).parent / "server_extensions/formgrader/templates"
_MAX_SHOWN = 50_000


def stamp(record: Record, entries: Entries, name: str) -> str:
    """The page's first line. It changes whenever the page would."""
    basis = json.dumps([record.fingerprint, record.student, name, vars(entries)], sort_keys=True)
    return f"<!DOCTYPE html><!-- {hashlib.sha256(basis.encode()).hexdigest()} -->\n"


def is_current(page: Path, first_line: str) -> bool:
    if not page.is_file():
        return False
    with page.open("rb") as file:
        return file.readline() == first_line.encode()


class FeedbackPages:
    """Renders the template directly. The exporter's own route would highlight and parse the
    instructor's cells again for every student, which takes longer than grading them."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._released = {
            s.grade_id: s.cell.source for s in plan.slots if s.role in ("test", "locked")
        }
        highlight = lru_cache(maxsize=512)(Highlight2HTML(pygments_lexer="ipython3"))
        exporter = HTMLExporter(
            template_name="feedback",
            template_file="feedback.html.j2",
            extra_template_basedirs=[str(_NBGRADER_TEMPLATES)],
            extra_template_paths=[str(TEMPLATES), str(_NBGRADER_TEMPLATES)],
        )
        exporter.environment.auto_reload = False
        exporter.environment.filters.update(
            highlight_code=lambda source, metadata=None: highlight(source[:_MAX_SHOWN]),
            markdown2html=markdown_to_html,
            filter_data_type=WidgetsDataTypeFilter(parent=exporter, notebook_metadata={"": {}}),
            strip_files_prefix=str,
            marks=format_marks,
        )
        self._template = exporter.template
        self._resources = exporter._init_resources({})
        shown = ("code", "markdown", "raw", "input", "output")
        self._resources["global_content_filter"] = {f"include_{part}": True for part in shown}
        self._code_css = HtmlFormatter().get_style_defs(".highlight")

    def render(
        self, record: Record, entries: Entries, name: str, notebook: dict[str, Any] | None
    ) -> str:
        document = nbformat.from_dict(notebook or {"cells": [], "metadata": {}})
        for cell in document.cells:
            marking = cell.metadata.get("nbgrader", {})
            grade_id = marking.get("grade_id")
            cell.source = self._released.get(grade_id, cell.source)
            for file, bundle in cell.get("attachments", {}).items():
                for kind, data in bundle.items():
                    cell.source = cell.source.replace(
                        f"attachment:{file}", f"data:{kind};base64,{data}"
                    )
            if grade_id:
                marking.update(
                    score=entries.scores.get(grade_id), comment=entries.comments.get(grade_id)
                )
        page = self._template.render(
            nb=document,
            resources=self._resources,
            plan=self._plan,
            record=record,
            entries=entries,
            name=name,
            code_css=self._code_css,
        )
        return stamp(record, entries, name) + str(page).lstrip()
