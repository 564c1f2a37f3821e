"""The life of one forked child: shed what it inherited, confine itself, then run cells."""

import json
import os
import random
import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
import psutil

from regwidgets.course.grading.sandbox.confine import Confinement, confine
from regwidgets.course.grading.sandbox.protocol import Start
from regwidgets.course.grading.sandbox.shell import Shell


def live(shell: Shell, line: int, level: Confinement, readable: list[Path]) -> None:
    """Serve the grader on the descriptor ``line`` until it hangs up."""
    _keep_only(line)
    channel = shell.channel
    channel.owner, channel.line = os.getpid(), os.fdopen(line, "wb", closefd=False)
    requests = os.fdopen(line, "rb", closefd=False)
    start = Start(**json.loads(requests.readline()))
    channel.room = start.output
    try:
        _move_in(start)
        _limit(start)
        confine(level, Path(start.scratch), readable)
    except Exception as error:
        channel.send("fault", repr(error))
        return
    channel.send("ready")
    while request := requests.readline():
        step = json.loads(request)
        del request  # A hidden test's text should not linger where later cells could find it.
        shell.serve(step)
        del step


def _keep_only(line: int) -> None:
    """Close the lines to the nursery and to other children."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nothing, standard)
    os.set_inheritable(line, False)
    for descriptor in [int(entry.name) for entry in Path("/dev/fd").iterdir()]:
        if descriptor > 2 and descriptor != line:
            os.closerange(descriptor, descriptor + 1)


def _move_in(start: Start) -> None:
    os.chdir(start.scratch)
    for name in ("HOME", "TMPDIR", "XDG_CACHE_HOME", "MPLCONFIGDIR"):
        os.environ[name] = start.scratch
    tempfile.tempdir = start.scratch
    # Last, so that a helper module can be imported but a "numpy.py" hides nothing.
    sys.path.append(start.scratch)
    random.seed(start.seed)
    np.random.seed(start.seed)


def _limit(start: Start) -> None:
    limits = {
        resource.RLIMIT_FSIZE: start.disk,
        resource.RLIMIT_CPU: start.seconds,
        resource.RLIMIT_CORE: 0,
    }
    if sys.platform == "linux":  # Elsewhere only the grader's own watch limits memory.
        limits[resource.RLIMIT_AS] = psutil.Process().memory_info().vms + start.memory
    for which, wanted in limits.items():
        ceiling = resource.getrlimit(which)[1]
        value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(which, (value, value))
