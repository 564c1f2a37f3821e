"""The commands other than grade, from a cold start: ``python -m tests.benchmarks.commands``."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.timing import heading, row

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
            words = [sys.executable, "-m", "regwidgets.cli", *command.split()]
            subprocess.run(words, cwd=course, check=True, capture_output=True)
            row(f"`{command}`", f"{time.perf_counter() - start:.1f} s")
