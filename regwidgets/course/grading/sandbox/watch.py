"""Limits on a child and its descendants together, which the kernel sets only one by one."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

from regwidgets.course.grading.limits import Limits
from regwidgets.course.lms.files import MEGABYTE

_BLOCK = 4096


def excess(group: int, scratch: Path, limits: Limits) -> str | None:
    """Which limit a process group has passed, if any."""
    members = []
    for pid in psutil.pids():
        with suppress(OSError):
            if pid and os.getpgid(pid) == group:
                members.append(pid)
    if len(members) > limits.max_processes:
        return f"started more than {limits.max_processes:g} processes"
    if sum(map(_own_memory, members)) > limits.max_memory * MEGABYTE:
        return over_memory(limits)
    if _holds_more_than(scratch, (limits.max_disk + limits.max_submission) * MEGABYTE):
        return f"wrote more than {limits.max_disk:g} MB of files"
    return None


def over_memory(limits: Limits) -> str:
    return f"needed more than {limits.max_memory:g} MB of memory"


def _own_memory(pid: int) -> int:
    """Memory that is not shared with the nursery."""
    try:
        return int(psutil.Process(pid).memory_full_info().uss)
    except psutil.Error:
        return 0


def _holds_more_than(scratch: Path, room: float) -> bool:
    folders = [str(scratch)]
    while folders and room >= 0:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                room -= max(entry.stat(follow_symlinks=False).st_size, _BLOCK)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return room < 0
