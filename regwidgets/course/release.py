"""Generating the students' copy of an assignment, with nbgrader's own preprocessors."""

import contextlib
import hashlib
import logging
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import InstantiateTests, SaveCells
from nbgrader.utils import compute_checksum
from traitlets.config import Config, PyFileConfigLoader

from regwidgets.course.layout import EXERCISES, SOLUTIONS, Assignment, visible_files
from regwidgets.course.source import read_notebook, read_source
from regwidgets.errors import CourseError

REPLACED = "replaced"
_CONFIG_FILE = "nbgrader_config.py"


def nbgrader_config(root: Path) -> Config:
    """Return nbgrader's settings for a course: ours, then those of its nbgrader_config.py."""
    config = Config()
    config.CourseDirectory.source_directory = SOLUTIONS
    config.CourseDirectory.release_directory = EXERCISES
    # nbgrader's own stub raises an error, which would hide the checker's "no answer yet".
    config.ClearSolutions.code_stub = {"python": "# YOUR CODE HERE"}
    if (root / _CONFIG_FILE).is_file():
        try:
            config.merge(PyFileConfigLoader(_CONFIG_FILE, str(root)).load_config())
        except Exception as error:
            raise CourseError(f"{root / _CONFIG_FILE} fails with {error!r}. Correct it.") from error
    return config


def student_notebook(assignment: Assignment) -> NotebookNode:
    """Return the notebook without its solutions, hidden tests and outputs."""
    notebook = read_source(assignment).notebook
    where = assignment.source_notebook.relative_to(assignment.root)
    if any(line.startswith(("### AUTOTEST", "### HASHED AUTOTEST")) for line in _lines(notebook)):
        raise CourseError(f"{where} uses AUTOTEST, which fixes one answer for all. Use a check.")
    # Saved widget state holds whatever the instructor last had on screen.
    notebook.metadata.pop("widgets", None)
    config = nbgrader_config(assignment.root)
    silent = logging.Logger("release", logging.CRITICAL)
    resources: dict[str, object] = {"nbgrader": {}}
    try:
        with contextlib.chdir(assignment.root):
            for step in GenerateAssignment.class_traits()["preprocessors"].default():
                # One would write to a gradebook, and the other start a kernel for AUTOTEST.
                if step not in (SaveCells, InstantiateTests):
                    notebook, resources = step(config=config, log=silent).preprocess(
                        notebook, resources
                    )
    except Exception as error:
        # nbgrader wraps the reason for a metadata error in a message that gives none.
        reason = str(error.__context__ or error).partition("\n")[0]
        raise CourseError(f"nbgrader refuses {where}: {reason}") from error
    return notebook


def _lines(notebook: NotebookNode) -> list[str]:
    return [line.strip() for cell in notebook.cells for line in cell.source.splitlines()]


def released_files(assignment: Assignment) -> dict[Path, bytes]:
    """Return all that students should get, by path within the assignment's folder."""
    files = {
        path: (assignment.source_folder / path).read_bytes()
        for path in assignment.supporting_files()
    }
    text = nbformat.writes(student_notebook(assignment)) + "\n"
    return {Path(assignment.released_notebook.name): text.encode(), **files}


def outdated(assignment: Assignment) -> dict[Path, bytes]:
    """Return the released files that are missing or differ, with what they should hold."""
    return {
        path: content
        for name, content in released_files(assignment).items()
        if not _holds(path := assignment.released_folder / name, content)
    }


def _holds(path: Path, content: bytes) -> bool:
    if not path.is_file():
        return False
    found = path.read_bytes()
    # Git may check a notebook out with Windows line endings.
    return (found.replace(b"\r\n", b"\n") if path.suffix == ".ipynb" else found) == content


def strays(assignment: Assignment) -> list[Path]:
    """List the files in the released folder that do not come from the source."""
    ours = {Path(assignment.released_notebook.name), *assignment.supporting_files()}
    folder = assignment.released_folder
    return [folder / path for path in visible_files(folder) if path not in ours]


def _keep_work(assignment: Assignment) -> Path | None:
    """Copy the released notebook aside if someone has worked in it, and return the copy."""
    path = assignment.released_notebook
    if not path.is_file() or _as_released(path):
        return None
    content = path.read_bytes()
    name = f"{assignment.name}-{hashlib.sha256(content).hexdigest()[:8]}.ipynb"
    kept = assignment.root / REPLACED / name
    kept.parent.mkdir(exist_ok=True)
    kept.write_bytes(content)
    return kept


def _as_released(path: Path) -> bool:
    """Tell whether a notebook was never run, and each cell still has nbgrader's checksum."""
    try:
        cells = read_notebook(path).cells
    except CourseError:
        return False
    return not any(cell.get("execution_count") for cell in cells) and all(
        cell.metadata.nbgrader["checksum"] == compute_checksum(cell)
        for cell in cells
        if "checksum" in cell.metadata.get("nbgrader", {})
    )


def release(assignment: Assignment) -> list[Path]:
    """Bring the released folder up to date, and return the files that were written."""
    changes = outdated(assignment)
    kept = _keep_work(assignment) if assignment.released_notebook in changes else None
    for path, content in changes.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.part")
        draft.write_bytes(content)
        draft.replace(path)
    return [*changes, *filter(None, [kept])]
