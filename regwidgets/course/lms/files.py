"""List and read the files in a zip or a folder, without unpacking anything."""

import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath

from regwidgets.errors import CourseError

MEGABYTE = 1_000_000
_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError)


class UnreadableFile(CourseError):
    """One file cannot be read. The message finishes a sentence that starts with its name."""


@dataclass(frozen=True)
class File:
    """A file in a download. ``member`` is its place in the zip, or None in a folder."""

    root: Path
    path: PurePosixPath
    size: int
    member: int | None = None

    def read(self) -> bytes:
        if self.member is not None:
            archive = _opened(self.root, self.root.stat().st_mtime_ns, os.getpid())
            return _read_member(archive, archive.infolist()[self.member])
        location = self.root / self.path
        if location.is_symlink() or not location.is_file():
            raise UnreadableFile("is a link or a device, not a file")
        try:
            return location.read_bytes()
        except OSError as error:
            raise UnreadableFile(f"cannot be read ({error.strerror})") from error


def list_files(root: Path, max_files: int, max_megabytes: float) -> list[File]:
    """Every file in a zip or a folder, less what editors and operating systems leave behind."""
    if root.is_dir():
        files = []
        for file in _walk(root, root):
            files.append(file)
            _check_count(len(files), str(root), max_files)
        _check_size(sum(file.size for file in files), str(root), max_megabytes)
        return files
    if not root.exists():
        raise CourseError(f"{root} does not exist. Give the LMS's zip, or a folder of submissions.")
    try:
        with zipfile.ZipFile(root) as archive:
            members = _members(archive, str(root), max_files, max_megabytes)
    except zipfile.BadZipFile as error:
        raise CourseError(
            f"{root} is not a complete zip file. Download it again, or give a folder that holds "
            "a notebook or a subfolder for each student."
        ) from error
    return [File(root, path, info.file_size, number) for number, path, info in members]


def unzip(content: bytes, max_files: int, max_megabytes: float) -> dict[PurePosixPath, bytes]:
    """The files in a zip that a student handed in."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = _members(archive, "it", max_files, max_megabytes)
            return {path: _read_member(archive, info) for _, path, info in members}
    except (CourseError, *_DAMAGE) as error:
        raise UnreadableFile(f"is a zip that was not opened: {str(error).rstrip('.')}") from error


def _members(
    archive: zipfile.ZipFile, label: str, max_files: int, max_megabytes: float
) -> list[tuple[int, PurePosixPath, zipfile.ZipInfo]]:
    entries = archive.infolist()
    _check_count(sum(not info.is_dir() for info in entries), label, max_files)
    _check_size(sum(info.file_size for info in entries), label, max_megabytes)
    members = []
    for number, info in enumerate(entries):
        path = PurePosixPath(info.filename.replace("\\", "/"))
        outside = path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:/", str(path))
        if outside or stat.S_ISLNK(info.external_attr >> 16):
            raise CourseError(
                f"{label} holds {info.filename!r}, a path or link that could lead outside the "
                "archive. Remove that entry, or download the archive again."
            )
        if path.parts and not info.is_dir() and not any(map(_is_litter, path.parts)):
            members.append((number, path, info))
    return members


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    # Only these two methods decompress in bounded steps, so that a false size does no harm.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableFile("is packed by an unusual method; unzip the download and grade that")
    try:
        with archive.open(info) as member:
            return member.read(info.file_size + 1)
    except _DAMAGE as error:
        raise UnreadableFile("is damaged or encrypted inside the zip") from error


@lru_cache(maxsize=1)
def _opened(root: Path, modified: int, process: int) -> zipfile.ZipFile:
    # Reading the index for each file would take quadratic time. The process is part of the key
    # because forked workers must not share a file position.
    return zipfile.ZipFile(root)


def _walk(root: Path, folder: Path) -> Iterator[File]:
    for entry in sorted(folder.iterdir()):
        if _is_litter(entry.name):
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _walk(root, entry)
        else:
            yield File(root, PurePosixPath(entry.relative_to(root)), entry.lstat().st_size)


def _is_litter(name: str) -> bool:
    hidden = name.startswith((".", "~$")) and name != ".ipynb"
    return hidden or name.casefold() in _LITTER or name.endswith("Zone.Identifier")


def _check_count(count: int, label: str, limit: int) -> None:
    if count > limit:
        raise CourseError(
            f"{label} holds more than {limit:,} files. If that is right, raise --max-files."
        )


def _check_size(size: int, label: str, megabytes: float) -> None:
    if size > megabytes * MEGABYTE:
        raise CourseError(
            f"{label} unpacks to {size / MEGABYTE:,.1f} MB, and the limit is {megabytes:g} MB. "
            "If that is right, raise --max-archive (or --max-submission for one student's zip)."
        )
