"""The process that children are forked from. `client.Nursery` starts it.

A request is a warm-up mask with two descriptors: the child's line, and a leash. The nursery
writes the child's id on the leash. When the leash goes slack, because the grader is done or has
died, it ends the child's whole process group and writes back the exit status.
"""

import ctypes
import gc
import json
import os
import select
import shutil
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

from regwidgets.course.grading.sandbox import child, warmup
from regwidgets.course.grading.sandbox.confine import Confinement, prepare
from regwidgets.course.grading.sandbox.shell import Shell

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


class _Server:
    def __init__(self, control: socket.socket, level: Confinement, readable: list[Path]) -> None:
        self._control, self._level, self._readable = control, level, readable
        self._children: dict[socket.socket, int] = {}
        self._shell = Shell.start()
        self._warm = 0

    def serve(self) -> None:
        prepare(self._level)
        self._warm_up(0, warmup.ALWAYS)
        try:
            while True:
                for ready in select.select([self._control, *self._children], [], [])[0]:
                    if ready is not self._control:
                        self._end(ready)
                    elif not self._take_request():
                        return
        finally:
            for leash in list(self._children):
                self._end(leash)

    def _warm_up(self, mask: int, *more: str) -> None:
        if cells := [*more, *warmup.code_for(mask & ~self._warm)]:
            self._warm |= mask
            for source in cells:
                self._shell.serve({"source": source, "role": "own"})
            self._shell.reset()
            # Otherwise each child's collector would touch, and so copy, every inherited page.
            gc.freeze()

    def _take_request(self) -> bool:
        mask, descriptors, _, _ = socket.recv_fds(self._control, warmup.MASK_BYTES, 2)
        if not mask:
            return False
        line, leash = descriptors[0], socket.socket(fileno=descriptors[1])
        self._warm_up(int.from_bytes(mask))
        pid = os.fork()
        if pid == 0:
            try:
                os.setsid()
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
                gc.enable()
                child.live(self._shell, line, self._level, self._readable)
            finally:
                os._exit(1)
        os.close(line)
        self._children[leash] = pid
        with suppress(OSError):
            leash.sendall(b"%d\n" % pid)
        return True

    def _end(self, leash: socket.socket) -> None:
        pid = self._children.pop(leash)
        os.kill(pid, signal.SIGKILL)  # It may be too young to have a group of its own.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-pid, 0)
        with leash, suppress(OSError):
            leash.sendall(b"%d\n" % status)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        _libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


_libc = ctypes.CDLL(None)


def main() -> None:
    settings = json.loads(sys.argv.pop())
    home = Path.cwd()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    # A child's orphans come here to be reaped, not to an init that a container may lack.
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    control = socket.socket(fileno=settings["control"])
    readable = [Path(path) for path in settings["readable"]]
    try:
        _Server(control, Confinement(settings["level"]), readable).serve()
    finally:
        sys.stderr = sys.__stderr__
        shutil.rmtree(home, ignore_errors=True)
    os._exit(0)
