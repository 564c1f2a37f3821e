"""Confine the calling process, for good, with Landlock and seccomp. Neither needs root."""

import ctypes
import os
import platform
import sys
from collections.abc import Callable, Iterable
from enum import StrEnum
from importlib import import_module
from pathlib import Path

_NOBODY = 65534
_CAPABILITY_VERSION_3 = 0x20080522


class Confinement(StrEnum):
    FULL = "full"
    # For a throwaway container that lacks Landlock: file permissions do its work.
    OTHER_USER = "other-user"
    NONE = "none"


def why_unavailable() -> str | None:
    """What this system lacks for full confinement, or None."""
    if sys.platform != "linux":
        return f"{platform.system()} has no Landlock, which is part of Linux"
    import landlockpy

    if not _passes(landlockpy.supported):
        return (
            f"this kernel ({platform.release()}) does not offer Landlock, which needs Linux 5.13 "
            "or later with Landlock switched on"
        )
    if not _has_seccomp():
        return f"seccomp filters are not available on this {platform.machine()} system"
    return None


def prepare(level: Confinement) -> None:
    """Load the libraries once, before any fork."""
    if level is not Confinement.NONE:
        import_module("regwidgets.course.grading.sandbox.syscalls")
        why_unavailable()
        _has_seccomp()


def confine(level: Confinement, scratch: Path, readable: Iterable[Path]) -> None:
    """Leave this process able to write only in ``scratch``. It must have just one thread."""
    if level is Confinement.NONE:
        return
    from regwidgets.course.grading.sandbox.syscalls import build_filter

    if level is Confinement.FULL:
        _restrict_files(scratch, readable)
        _drop_capabilities()
    else:
        _become_nobody(scratch)
    if level is Confinement.FULL or _has_seccomp():
        build_filter().load()


def _has_seccomp() -> bool:
    import seccompy

    return platform.machine() in ("x86_64", "aarch64") and _passes(seccompy.supported)


def _passes(probe: Callable[[], bool]) -> bool:
    try:
        return probe()
    except OSError:  # An old container engine forbids even the question.
        return False


def _restrict_files(scratch: Path, readable: Iterable[Path]) -> None:
    from landlockpy import AccessFS, Ruleset

    read_file = AccessFS.READ_FILE | AccessFS.EXECUTE
    write_file = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    with Ruleset() as rules:
        for path in (*readable, Path("/proc/self")):
            rules.allow_path(path, read_file | AccessFS.READ_DIR if path.is_dir() else read_file)
        rules.allow_path(os.devnull, write_file)
        rules.allow_path(scratch, rules.handled_fs & ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK))
        rules.restrict()


def _drop_capabilities() -> None:
    """Root in a container could otherwise lift its own memory limit."""
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    if ctypes.CDLL(None, use_errno=True).capset(header, (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")


def _become_nobody(scratch: Path) -> None:
    for path in (scratch, *scratch.rglob("*")):
        os.chown(path, _NOBODY, _NOBODY)
    os.setgroups([])
    os.setgid(_NOBODY)
    os.setuid(_NOBODY)
