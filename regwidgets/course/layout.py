"""Where things are in a course folder, which is any folder with ``solutions/`` in it."""

from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatch
from pathlib import Path

from regwidgets.errors import CourseError

SOLUTIONS = "solutions"
EXERCISES = "exercises"
# What nbgrader leaves out of a release, and hidden files.
_NEVER_RELEASED = (".*", "*.pyc", "__pycache__", "feedback")


@dataclass(frozen=True)
class Assignment:
    """One folder under ``solutions/``, holding a notebook of the same name."""

    root: Path
    name: str

    @property
    def source_folder(self) -> Path:
        """The instructor's folder."""
        return self.root / SOLUTIONS / self.name

    @property
    def source_notebook(self) -> Path:
        """The notebook with the solutions in it."""
        return self.source_folder / f"{self.name}.ipynb"

    @property
    def released_folder(self) -> Path:
        """The folder that students get."""
        return self.root / EXERCISES / self.name

    @property
    def released_notebook(self) -> Path:
        """The notebook that students get."""
        return self.released_folder / f"{self.name}.ipynb"

    def supporting_files(self) -> list[Path]:
        """List the files that are released beside the notebook, relative to its folder."""
        return [path for path in visible_files(self.source_folder) if path.suffix != ".ipynb"]


@dataclass(frozen=True)
class Course:
    """A course folder."""

    root: Path

    def assignments(self) -> list[Assignment]:
        """List the assignments by name. A folder without a notebook is not one."""
        folders = {
            path.parent.name
            for path in (self.root / SOLUTIONS).glob("*/*.ipynb")
            if not path.parent.name.startswith(".")
        }
        if not folders:
            raise CourseError(
                f"{self.root / SOLUTIONS} holds no assignment. "
                f"Save each as {SOLUTIONS}/NAME/NAME.ipynb."
            )
        return [self.assignment(name) for name in sorted(folders)]

    def assignment(self, name: str) -> Assignment:
        """Find an assignment by its name, or by the path of its folder or notebook."""
        name = Path(name).name.removesuffix(".ipynb")
        known = sorted(path.name for path in (self.root / SOLUTIONS).iterdir() if path.is_dir())
        if name not in known:
            close = get_close_matches(name, known, n=1)
            advice = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known)}."
            raise CourseError(f"there is no assignment {name!r} in {SOLUTIONS}/. {advice}")
        assignment = Assignment(self.root, name)
        if not assignment.source_notebook.is_file():
            raise CourseError(
                f"{SOLUTIONS}/{name}/ has no {name}.ipynb. Give the notebook its folder's name."
            )
        return assignment

    def select(self, names: list[str]) -> list[Assignment]:
        """Return the named assignments, or all of them if none is named."""
        return [self.assignment(name) for name in names] or self.assignments()


def find_course(start: Path | None = None) -> Course:
    """Return the course that holds `start`, by default the working folder."""
    folder = (start or Path.cwd()).resolve()
    for candidate in (folder, *folder.parents):
        if (candidate / SOLUTIONS).is_dir():
            return Course(candidate)
    raise CourseError(
        f"{folder} is not in a course folder. Run this in a folder that has {SOLUTIONS}/ in it."
    )


def visible_files(folder: Path) -> list[Path]:
    """List the files under a folder, relative to it, without hidden files and caches."""
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(
        path
        for path in files
        if not any(fnmatch(part, pattern) for part in path.parts for pattern in _NEVER_RELEASED)
    )
