"""The commands other than grade, from a cold start: ``python -m tests.benchmarks.commands``."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.timing import heading, row
from tests.browser.harness import free_port, running

CLI = [sys.executable, "-m", "regwidgets.cli"]
COMMANDS = [
    "--help",
    "release",
    "release --check",
    "verify 01-holding-fixed",
    "verify 05-collinearity",
    "publish ../site",
    "simulate 01-holding-fixed",
    "gradescope 01-holding-fixed",
]

if __name__ == "__main__":
    heading("Command", "Time")
    with tempfile.TemporaryDirectory() as folder:
        course = Path(folder) / "course"
        shutil.copytree(Path(__file__).parents[2] / "solutions", course / "solutions")
        for command in COMMANDS:
            start = time.perf_counter()
            subprocess.run([*CLI, *command.split()], cwd=course, check=True, capture_output=True)
            row(f"`{command}`", f"{time.perf_counter() - start:.1f} s")
        start, port = time.perf_counter(), free_port()
        with running([*CLI, "demo", "--no-browser", f"--port={port}"], course, port):
            row("`demo`, until it listens", f"{time.perf_counter() - start:.1f} s")
