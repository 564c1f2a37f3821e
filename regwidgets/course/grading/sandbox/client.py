"""The grader's side of the sandbox: start the nursery, and talk to one child at a time."""

import json
import os
import shutil
import site
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any, Self

from regwidgets.course.grading.limits import Limits
from regwidgets.course.grading.sandbox import warmup
from regwidgets.course.grading.sandbox.confine import Confinement
from regwidgets.course.grading.sandbox.paths import readable_paths
from regwidgets.course.grading.sandbox.protocol import OUT_OF_MEMORY, Start, Step
from regwidgets.course.grading.sandbox.watch import excess, over_memory
from regwidgets.course.lms.files import MEGABYTE
from regwidgets.errors import CourseError

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_WATCH_SECONDS = 0.2
_BOOT = "import gc; gc.disable(); import regwidgets.course.grading.sandbox.nursery as n; n.main()"


class Stopped(Exception):
    """The child is no longer usable. The message finishes the sentence "This cell ..."."""


class Nursery:
    """A running nursery. Forked workers may share it."""

    def __init__(self, level: Confinement, hidden: Iterable[Path]) -> None:
        self.level = level
        self.home = Path(tempfile.mkdtemp(prefix="regwidgets-"))
        if level is Confinement.OTHER_USER:
            self.home.chmod(0o711)
        self._control, theirs = socket.socketpair()
        readable = readable_paths([*hidden, Path.home(), self.home])
        settings = {
            "control": theirs.fileno(),
            "level": level,
            "readable": [str(path) for path in readable],
        }
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, json.dumps(settings)],
                env=_environment(self.home),
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                # It must outlive a Ctrl-C or a kill of the grader, to clear up afterwards.
                start_new_session=True,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._control.close()
        if not any(self.home.glob("run-*")):
            self._process.kill()  # It has no children, and may be seconds from reading the line.
        self._process.wait()
        shutil.rmtree(self.home, ignore_errors=True)

    @contextmanager
    def child(
        self, files: Mapping[PurePosixPath, bytes], code: str, seed: int, limits: Limits
    ) -> Iterator["Child"]:
        """A fresh confined process, in a fresh folder that holds ``files``."""
        with ExitStack() as stack:
            folder = tempfile.TemporaryDirectory("", "run-", self.home, ignore_cleanup_errors=True)
            stack.callback(_remove, folder)
            scratch = Path(folder.name)
            for name, content in files.items():
                with suppress(OSError):  # A name may be too long, or be another file's folder.
                    (scratch / name).parent.mkdir(parents=True, exist_ok=True)
                    (scratch / name).write_bytes(content)
            (line, their_line), (leash, their_leash) = socket.socketpair(), socket.socketpair()
            child = Child(stack.enter_context(line), stack.enter_context(leash), scratch, limits)
            stack.callback(child.end)
            with their_line, their_leash, suppress(OSError):
                mask = warmup.mask_for(code).to_bytes(warmup.MASK_BYTES)
                socket.send_fds(self._control, [mask], [their_line.fileno(), their_leash.fileno()])
            child.start(seed)
            yield child


class Child:
    """One confined process."""

    def __init__(
        self, line: socket.socket, leash: socket.socket, scratch: Path, limits: Limits
    ) -> None:
        self._line, self._leash, self._scratch, self._limits = line, leash, scratch, limits
        self._unread = bytearray()
        self._pid = 0
        self._status: int | None = None
        self._next_watch = 0.0

    def start(self, seed: int) -> None:
        limits = self._limits
        sizes = (limits.max_memory, limits.max_disk, limits.max_output)
        memory, disk, output = (int(size * MEGABYTE) for size in sizes)
        start = Start(str(self._scratch), seed, memory, disk, output, int(2 * limits.timeout) + 5)
        try:
            self._pid = self._read_leash()
            self._next_watch = time.monotonic() + _WATCH_SECONDS
            greeting = next(self._exchange(asdict(start), 120))
        except (Stopped, ValueError):
            greeting = ["fault", "its process ended"]
        if greeting != ["ready"]:
            raise CourseError(
                f"the sandbox did not start ({greeting[-1]}). Nothing is lost: correct the cause "
                "and run the same command again."
            )

    def run(self, step: Step, seconds: float) -> Iterator[Any]:
        """Send a cell, and yield the child's messages, unchecked, until the caller stops."""
        return self._exchange(vars(step), seconds)

    def end(self) -> int:
        """End the child and all that it started, and return its exit status."""
        if self._status is None:
            self._status = 1
            with suppress(OSError, ValueError):
                self._leash.shutdown(socket.SHUT_WR)
                self._status = self._read_leash()
        return self._status

    def _read_leash(self) -> int:
        with self._leash.makefile("rb", buffering=0) as leash:
            return int(leash.readline())

    def _exchange(self, request: dict[str, Any], seconds: float) -> Iterator[Any]:
        deadline = time.monotonic() + seconds
        try:
            self._line.settimeout(max(seconds, _WATCH_SECONDS))
            self._line.sendall(json.dumps(request).encode() + b"\n")
            self._line.settimeout(_WATCH_SECONDS)
            while True:
                yield json.loads(self._next_line(deadline, seconds))
        except (OSError, EOFError, ValueError, RecursionError) as error:
            if self.end() == OUT_OF_MEMORY:
                raise Stopped(over_memory(self._limits)) from error
            raise Stopped("ended or crashed Python") from error

    def _next_line(self, deadline: float, seconds: float) -> bytes:
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            if searched > (self._limits.max_output + 1) * MEGABYTE:
                raise ValueError("no honest message is this long")
            now = time.monotonic()
            if now > deadline:
                raise Stopped(f"ran for more than {seconds:.3g} seconds")
            if now > self._next_watch:
                if problem := excess(self._pid, self._scratch, self._limits):
                    raise Stopped(problem)
                self._next_watch = time.monotonic() + _WATCH_SECONDS
            with suppress(TimeoutError):
                if not (chunk := self._line.recv(1 << 16)):
                    raise EOFError
                self._unread += chunk
        line = bytes(self._unread[:end])
        del self._unread[: end + 1]
        return line


def _remove(folder: "tempfile.TemporaryDirectory[str]") -> None:
    with suppress(RecursionError):
        folder.cleanup()


def _environment(home: Path) -> dict[str, str]:
    """All that a submission sees of the environment."""
    cache = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
    kept = (
        "LD_LIBRARY_PATH",
        "PYTHONHOME",
        "PYTHONPATH",
        "PYTHONNOUSERSITE",
        "PYTHONPYCACHEPREFIX",
    )
    return {
        **{name: os.environ[name] for name in kept if name in os.environ},
        **ONE_THREAD,
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        # Matplotlib would otherwise list the fonts again on every run.
        "XDG_CACHE_HOME": cache,
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "NBGRADER_EXECUTION": "autograde",
        # Process pools need shared memory. With this, scikit-learn's n_jobs runs without one.
        "JOBLIB_MULTIPROCESSING": "0",
        "PIP_NO_INDEX": "1",
        "PIP_DRY_RUN": "1",
    }
