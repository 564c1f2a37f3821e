"""Run every benchmark, each in a process of its own: ``python -m tests.benchmarks``."""

import subprocess
import sys

BENCHMARKS = (["fitting"], ["opening"], ["interaction"], ["commands"], ["grading", "--scaling"])
for name, *options in BENCHMARKS:
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", *options], check=True)
