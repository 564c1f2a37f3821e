"""The command itself, in a process of its own where that matters."""

import os
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import psutil
import pytest

from regwidgets.cli import main
from regwidgets.course.commands import grade as command
from tests.course.grading.homework import SECRET, WRONG, read_table, write_files


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_killed_run_leaves_nothing_running_and_resumes(course, student, tmp_path, out):
    files = {f"s{n:02}.ipynb": student(f"ab{n}", **(WRONG if n % 2 else {})) for n in range(12)}
    endless = student("ab0").add("open('busy', 'w')\nwhile True: pass", before="mean_answer")
    download = write_files(tmp_path / "class.zip", files | {"s00.ipynb": endless})
    scratch = tmp_path / "temporary"
    scratch.mkdir()
    words = [sys.executable, "-m", "regwidgets.cli", "grade", "hw", download, "--out", out]
    words += ["--jobs", "2", "--cell-timeout", "200"]
    options = {"cwd": course, "env": os.environ | {"TMPDIR": str(scratch)}, "text": True}
    with subprocess.Popen(words, **options) as first:
        try:
            wait_for(lambda: len(list(out.glob("records/s*.json"))) >= 3)
            wait_for(lambda: list(scratch.glob("*/run-*/busy")))
            descendants = psutil.Process(first.pid).children(recursive=True)
        finally:
            first.kill()
    assert len(descendants) >= 4
    wait_for(lambda: not any(map(is_alive, descendants)))
    assert not list(scratch.iterdir())

    done = len(list(out.glob("records/s*.json")))
    write_files(download, files)
    summary = subprocess.run(words, capture_output=True, check=True, **options).stdout
    assert f"Ran {12 - done} of 12" in summary
    assert "12 graded" in summary
    assert [row["auto_score"] for row in read_table(out / "grades.csv").values()] == ["15", "0"] * 6


def test_classmates_and_results_are_hidden_and_stock_nbgrader_reads_the_folder(
    course, student, tmp_path, out
):
    folder = tmp_path / "class"
    private = [folder / "b/hw.ipynb", out / "source/hw/hw.ipynb", out / "gradebook.db"]
    nosy = student("ab1")
    for path in private:
        nosy.add(f"print(open({str(path)!r}, errors='ignore').read())", before="mean_answer")
    write_files(folder, {"a/hw.ipynb": nosy, "b/hw.ipynb": student("ab2", essay=SECRET, **WRONG)})
    words = [sys.executable, "-m", "regwidgets.cli", "grade", "hw", folder, "--out", out]
    subprocess.run(words, cwd=course, check=True, env={"PATH": "/usr/bin:/bin"})
    page = (out / "feedback/a/hw/hw.html").read_text(encoding="utf-8")
    assert page.count("Permission denied") >= len(private)
    assert SECRET not in page
    subprocess.run(
        [Path(sys.executable).with_name("nbgrader"), "export", "--to", "stock.csv"],
        cwd=out,
        check=True,
    )
    stock = read_table(out / "stock.csv", "student_id")
    assert {name: float(row["score"]) for name, row in stock.items()} == {"a": 15, "b": 0}


def test_without_confinement_it_stops_unless_told(
    course, student, tmp_path, out, monkeypatch, capsys
):
    monkeypatch.chdir(course)
    monkeypatch.setattr("landlockpy.supported", mock.Mock(side_effect=PermissionError))
    monkeypatch.setattr(command, "_quick_imports", nullcontext)
    witness = tmp_path / "witness"
    notebook = student().add(f"open({str(witness)!r}, 'w')", before="mean_answer")
    download = write_files(tmp_path / "class.zip", {"a.ipynb": notebook})
    words = ["grade", "hw", str(download), "--out", str(out)]
    assert main(words) == 2
    message = capsys.readouterr().err
    assert all(text in message for text in ("not offer Landlock", "WSL", "--unconfined"))
    assert not out.exists()
    assert not witness.exists()
    assert main([*words, "--unconfined"]) == 0
    assert witness.exists()


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"../a.ipynb": b"{}"}, [], "outside the archive"),
        ({"a": b"1", "b": b"2"}, ["--max-files", "1"], "--max-files"),
        ({"a": bytes(2_000_000)}, ["--max-archive", "1"], "--max-archive"),
        ({"__MACOSX/._a.ipynb": b"1"}, [], "no submissions"),
        ({"a": b"1"}, ["--roster", "absent.csv"], "absent.csv is not a file"),
        ({"a": b"1"}, ["--jobs", "0"], "--jobs"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(
    course, tmp_path, out, monkeypatch, capsys, files, options, message
):
    monkeypatch.chdir(course)
    download = write_files(tmp_path / "class.zip", files)
    assert main(["grade", "hw", str(download), "--out", str(out), *options]) == 2
    assert message in capsys.readouterr().err
    assert not out.exists()
