"""The students' repository: lectures, exercises, the package and launch links. No solutions."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import PurePosixPath
from urllib.parse import quote, urlencode, urlsplit

from regwidgets import lectures
from regwidgets.course import bundle
from regwidgets.course.binder import binder_files
from regwidgets.course.layout import EXERCISES, Assignment
from regwidgets.course.release import released_files
from regwidgets.course.source import read_notebook
from regwidgets.errors import CourseError

_README = """# Multiple regression

Lectures to play with and exercises to hand in. Each link opens one in your browser.

| Notebook | Open |
|---|---|
{rows}

**Binder keeps no files.** Before you leave, choose File ▸ Download. To continue later, open the
link again and upload your copy with the ⬆ button above the file list.

## On your own computer or a JupyterHub

With Python 3.11 or later, in this folder:

```sh
python3 -m venv .venv
.venv/bin/pip install ./package
.venv/bin/jupyter lab
```

On Windows, use `py` and `.venv\\Scripts\\`. On a hub, an administrator installs nbgitpuller, and
runs `pip install ./package` once for everybody.
"""
_PROJECT = """[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "regwidgets"
version = "{version}"
requires-python = "{python}"
dependencies = {dependencies}

[project.scripts]
regwidgets = "regwidgets.cli:main"
"""


@dataclass(frozen=True)
class Links:
    """Where the repository will live, and the JupyterHub, if any, that will pull it."""

    repository: str | None
    branch: str
    hub: str | None

    def __post_init__(self) -> None:
        for option, address in (("--url", self.repository), ("--hub", self.hub)):
            # No '@': an address with a password in it would be published to the class.
            if address and not re.fullmatch(r"https?://[\w.:-]+(/[\w./~%+-]*)?", address):
                raise CourseError(
                    f"{option} must be a plain web address that starts with https://, "
                    "with no user name, password or query in it."
                )
        if self.hub and not self.repository:
            raise CourseError("--hub needs --url too: the hub pulls the repository from there.")

    def to(self, path: str) -> str:
        """Markdown links that open the notebook at `path`."""
        if not self.repository:
            return f"[{_escaped(path)}]({quote(path)})"
        repository = self.repository.rstrip("/").removesuffix(".git")
        parts = urlsplit(repository)
        on_github = parts.hostname == "github.com"
        source = f"gh{parts.path}" if on_github else f"git/{quote(self.repository, safe='')}"
        query = urlencode({"urlpath": f"lab/tree/{path}"}, quote_via=quote)
        links = [
            f"[Binder](https://mybinder.org/v2/{source}/{quote(self.branch, safe='')}?{query})"
        ]
        if self.hub:
            place = f"lab/tree/{repository.rpartition('/')[2]}/{path}"
            pull = {"repo": repository, "branch": self.branch, "urlpath": place}
            address = f"{self.hub.rstrip('/')}/hub/user-redirect/git-pull"
            links.append(f"[JupyterHub]({address}?{urlencode(pull, quote_via=quote)})")
        return " · ".join(links)


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$])", r"\\\1", text)


def _title(path: str) -> str:
    kind = "Exercise" if path.startswith(EXERCISES) else "Lecture"
    return f"{kind} {_escaped(PurePosixPath(path).stem)}"


def repository_files(assignments: Sequence[Assignment], links: Links) -> dict[str, bytes]:
    """Everything in the repository, by path. Exercises are released afresh from their sources."""
    files = {f"lectures/{name}": content for name, content in lectures.notebooks().items()}
    code = []
    for assignment in assignments:
        for path, content in released_files(assignment).items():
            files[f"{EXERCISES}/{assignment.name}/{path.as_posix()}"] = content
        cells = read_notebook(assignment.source_notebook).cells
        code += [cell.source for cell in cells if cell.cell_type == "code"]
    rows = [f"| {_title(path)} | {links.to(path)} |" for path in files if path.endswith(".ipynb")]
    about = metadata.metadata("regwidgets")
    project = _PROJECT.format(
        version=about["Version"],
        python=about["Requires-Python"],
        dependencies=json.dumps([str(requirement) for requirement in bundle.declared()]),
    )
    licence = metadata.distribution("regwidgets").read_text("licenses/LICENSE") or ""
    return {
        **files,
        "README.md": _README.format(rows="\n".join(rows)).encode(),
        # Jupyter keeps a hidden copy of a notebook, with the answers of whoever tried it here.
        f"{EXERCISES}/.gitignore": b".ipynb_checkpoints/\n",
        **binder_files(bundle.pinned(code), "package", f"lectures/{lectures.TOUR}"),
        **bundle.package_files(),
        "package/pyproject.toml": project.encode(),
        "package/LICENSE": licence.encode(),
    }
