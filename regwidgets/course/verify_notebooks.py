"""Running an assignment's two notebooks, and marking them as stock nbgrader does."""

import copy
import logging
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.preprocessors import Execute
from nbgrader.utils import determine_grade

from regwidgets.course.source import ID_CELL, Source
from regwidgets.errors import CourseError

# Any id will do. With none, every check would fail whatever the answers were.
_STUDENT = "student-001"
_SECONDS_PER_CELL = 120


@dataclass(frozen=True)
class Run:
    """The automatic marks of a notebook by test cell, and its errors by cell."""

    marks: dict[str, float]
    errors: dict[str, str]


def untouched(source: Source, released: NotebookNode) -> NotebookNode:
    """Return the released notebook as it is graded, with an id typed in and nothing answered."""
    notebook = copy.deepcopy(released)
    originals = {_grade_id(cell): cell.source for cell in source.notebook.cells}
    tests = {test.grade_id for test in source.tests}
    for cell in notebook.cells:
        if _grade_id(cell) in tests:
            cell.source = originals[_grade_id(cell)]  # Hidden tests come back for grading.
        elif _grade_id(cell) == ID_CELL and source.id_name:
            cell.source = f"{source.id_name} = {_STUDENT!r}"
    return notebook


def run_notebook(source: Source, notebook: NotebookNode) -> Run:
    """Run a notebook in a real kernel, in a scratch folder with the supporting files."""
    notebook = copy.deepcopy(notebook)
    assignment = source.assignment
    with tempfile.TemporaryDirectory() as scratch:
        for path in assignment.supporting_files():
            (Path(scratch) / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(assignment.source_folder / path, Path(scratch) / path)
        runner = Execute(
            kernel_name="python3",
            timeout=_SECONDS_PER_CELL,
            extra_arguments=["--HistoryManager.hist_file=:memory:", "--log-level=ERROR"],
            log=logging.Logger("verify", logging.CRITICAL),
        )
        try:
            runner.preprocess(notebook, {"metadata": {"path": scratch}})
        except RuntimeError as error:
            raise CourseError(f"{assignment.name} stopped its kernel: {error}") from error

    tests = {test.grade_id for test in source.tests}
    marks, errors = {}, {}
    for position, cell in enumerate(notebook.cells):
        name = _grade_id(cell) or f"cell {position + 1}"
        for output in cell.get("outputs", []):
            if output.output_type == "error":
                errors[name] = f"{output.ename}: {output.evalue}"
            elif name in tests and output.get("name") == "stderr":
                errors[name] = f"nbgrader fails a test that writes to stderr: {output.text.strip()}"
        if name in tests:
            try:
                marks[name] = determine_grade(cell)[0] or 0.0
            except ValueError as error:
                marks[name], errors[name] = 0.0, str(error)
    return Run(marks, errors)


def _grade_id(cell: NotebookNode) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")
