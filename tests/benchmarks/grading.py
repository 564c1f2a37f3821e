"""Time ``regwidgets grade`` beside stock nbgrader, on one synthetic class.

    python -m tests.benchmarks.grading                  100 submissions, both graders
    python -m tests.benchmarks.grading --scaling        and ours alone on 1,000
    python -m tests.benchmarks.grading --students 10    a quick look

The class is well-formed, since one pasted cell stops stock nbgrader. It mixes right answers,
known mistakes and blanks, and a quarter of it draws a plot. Each time is one whole command, from
a cold start into an empty folder. Stock nbgrader's ``generate_assignment`` is not timed.
"""

import argparse
import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.benchmarks.timing import heading, row

REPOSITORY = Path(__file__).resolve().parents[2]
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
STOCK_CONFIG = """c = get_config()
c.CourseDirectory.source_directory = "solutions"
c.ClearSolutions.code_stub = {"python": "# YOUR CODE HERE"}
"""


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __add__(self, other):
        times = (self.seconds + other.seconds, self.cpu_seconds + other.cpu_seconds)
        return Cost(*times, max(self.megabytes, other.megabytes))


def run(folder, *command):
    """Run a command. Memory is the peak, sampled each second, over all of its processes."""
    started, before, peak = time.perf_counter(), os.times(), 0
    with tempfile.TemporaryFile() as log:
        words = list(map(str, command))
        process = subprocess.Popen(words, cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log)
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            peak = max(peak, memory(process.pid))
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(words)} failed:\n{log.read().decode()[-3000:]}")
    after = os.times()
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return Cost(time.perf_counter() - started, cpu, peak / 1e6)


def memory(pid):
    """Shared pages count once, split among the processes that share them."""
    total = 0
    with suppress(psutil.Error):
        for process in (psutil.Process(pid), *psutil.Process(pid).children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def column(path, key, value):
    with path.open(encoding="utf-8", newline="") as file:
        return {row[key]: float(row[value]) for row in csv.DictReader(file)}


def agree(ours, theirs, whose):
    if differing := {s for s in ours.keys() | theirs.keys() if ours.get(s) != theirs.get(s)}:
        sys.exit(f"The marks differ from {whose} for: {', '.join(sorted(differing))}")


def time_ours(course, assignment, size):
    folder = course / f"class-{size}"
    simulate = ["simulate", assignment, "--students", size, "--no-mishaps", "--out", folder]
    run(course, "regwidgets", *simulate)
    grade = ["regwidgets", "grade", assignment, folder / "submissions.zip"]
    grade += ["--roster", folder / "roster.csv", "--out", folder / "graded"]
    first, again = run(course, *grade), run(course, *grade)
    marks = column(folder / "graded/grades.csv", "student", "auto_score")
    agree(marks, column(folder / "expected.csv", "student", "auto_score"), "the expected ones")
    return first, again, marks


def time_stock(course, assignment, size):
    (course / "nbgrader_config.py").write_text(STOCK_CONFIG)
    run(course, "nbgrader", "generate_assignment", assignment)
    with zipfile.ZipFile(course / f"class-{size}/submissions.zip") as archive:
        for name in archive.namelist():
            folder = course / "submitted" / name.split("_")[1] / assignment
            folder.mkdir(parents=True)
            (folder / f"{assignment}.ipynb").write_bytes(archive.read(name))
    cost = run(course, "nbgrader", "autograde", assignment)
    cost += run(course, "nbgrader", "generate_feedback", assignment)
    run(course, "nbgrader", "export", "--to", "stock.csv")
    return cost, column(course / "stock.csv", "student_id", "score")


def report(label, size, cost, remark=""):
    figures = f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}", f"{cost.megabytes:.0f}"
    row(label, f"{size:,}", *figures, remark)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--assignment", default="01-holding-fixed")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--scaling", action="store_true", help="also ours on ten times as many")
    parser.add_argument("--no-stock", action="store_true", help="leave stock nbgrader out")
    arguments = parser.parse_args()
    assignment, size = arguments.assignment, arguments.students
    heading("Grader", "Submissions", "Seconds", "CPU seconds", "Peak MB", "")
    with tempfile.TemporaryDirectory() as scratch:
        course = Path(scratch)
        shutil.copytree(REPOSITORY / "solutions" / assignment, course / "solutions" / assignment)
        ours, again, marks = time_ours(course, assignment, size)
        report("`regwidgets grade`, confined", size, ours)
        report("The same, with nothing changed", size, again)
        if arguments.scaling:
            large, _, _ = time_ours(course, assignment, 10 * size)
            remark = f"{large.seconds / ours.seconds:.1f} times as long as {size:,}"
            report("`regwidgets grade`, confined", 10 * size, large, remark)
        if not arguments.no_stock:
            stock, stock_marks = time_stock(course, assignment, size)
            agree(marks, stock_marks, "stock nbgrader's")
            remark = f"{stock.seconds / ours.seconds:.1f} times as long; the same marks"
            report("`nbgrader autograde` and `generate_feedback`", size, stock, remark)


if __name__ == "__main__":
    main()
