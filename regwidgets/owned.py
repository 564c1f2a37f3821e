"""Writing generated files into a folder where people keep files of their own.

A manifest records the SHA-256 of each file as it was written. A file that no longer matches,
or that the manifest never listed, is somebody's work and is left alone.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from regwidgets.errors import CourseError

MANIFEST = ".regwidgets-files.json"
FORMAT = 1


def _digest(content: bytes) -> str:
    # Git may check text out with Windows line endings, which is nobody's edit.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


class OwnedFolder:
    """A folder, and what an earlier run wrote into it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._written: dict[str, str] = {}
        if (path := folder / MANIFEST).is_file():
            try:
                manifest = json.loads(path.read_bytes())
                self._written, version = dict(manifest["files"]), manifest["format"]
            except (ValueError, KeyError, TypeError):
                raise CourseError(f"{path} is damaged. Delete it and run this again.") from None
            if version != FORMAT:
                raise CourseError(f"{path} is from a newer regwidgets. Upgrade this one.")

    def _is_linked(self, name: str) -> bool:
        """Whether the name leads somewhere else than to its place in the folder."""
        parts = PurePosixPath(name).parts
        inside = self.folder.resolve().joinpath(*parts)
        return ".." in parts or PurePosixPath(name).is_absolute() or inside.resolve() != inside

    def _holds(self, name: str, *digests: str | None) -> bool:
        path = self.folder / name
        return (
            not self._is_linked(name) and path.is_file() and _digest(path.read_bytes()) in digests
        )

    def foreign(self, files: Mapping[str, bytes]) -> list[str]:
        """Which of the names are taken by something that is not ours to replace."""
        return [
            name
            for name, content in files.items()
            if (self._is_linked(name) or (self.folder / name).exists())
            and not self._holds(name, self._written.get(name), _digest(content))
        ]

    def update(self, files: Mapping[str, bytes]) -> list[str]:
        """Write `files` and remove our untouched leftovers. Give the names that were left alone."""
        kept = self.foreign(files)
        for name in self._written.keys() - files.keys():
            if self._holds(name, self._written[name]):
                (self.folder / name).unlink()
        written = {name: self._written[name] for name in kept if name in self._written}
        for name in files.keys() - kept:
            written[name] = _digest(files[name])
            if not self._holds(name, written[name]):
                _write(self.folder / name, files[name])
        manifest = {"format": FORMAT, "files": dict(sorted(written.items()))}
        _write(self.folder / MANIFEST, json.dumps(manifest, indent=1).encode() + b"\n")
        self._written = written
        return kept


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(content)
    draft.replace(path)
