"""Generating the students' copy of an assignment, with nbgrader's own preprocessors."""

import contextlib
import logging
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import InstantiateTests, SaveCells
from traitlets.config import Config, PyFileConfigLoader

from regwidgets.course.layout import EXERCISES, SOLUTIONS, Assignment, visible_files
from regwidgets.course.source import read_source
from regwidgets.errors import CourseError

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
        reason = " ".join(str(error).partition("\n\nFailed validating")[0].split())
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


def release(assignment: Assignment) -> list[Path]:
    """Bring the released folder up to date, and return the files that were written."""
    changes = outdated(assignment)
    for path, content in changes.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.part")
        draft.write_bytes(content)
        draft.replace(path)
    return list(changes)
