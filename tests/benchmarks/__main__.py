"""Run every benchmark, each in a process of its own: ``python -m tests.benchmarks``."""

import subprocess
import sys

for benchmark in ("fitting", "checking", "opening", "interaction", "commands", "grading --scaling"):
    name, *options = benchmark.split()
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", *options], check=True)
