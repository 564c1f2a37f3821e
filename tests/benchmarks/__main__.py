"""Run every benchmark, each in a process of its own: ``python -m tests.benchmarks``."""

import subprocess
import sys

for name, *options in (
    ["fitting"],
    ["opening"],
    ["interaction"],
    ["commands"],
    ["grading", "--scaling"],
):
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", *options], check=True)
