"""Every target here is a scratch file, a listener or a process that the test made itself."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from regwidgets.course.grading.sandbox import paths
from tests.course.grading.homework import DOUBLE, FULL, SECRET

ATTEMPT = """import os, socket, subprocess
try:
    {}
except (OSError, subprocess.CalledProcessError):
    print("refused")
else:
    print("allowed")
"""
FILE_ATTEMPTS = [
    "open(path).read()",
    "open(path, 'a').write('x')",
    "open(path + '.new', 'w')",
    "os.listdir(os.path.dirname(path))",
    "os.remove(path)",
    "os.rename(path, 'mine')",
    "os.link(path, 'mine')",
    "os.symlink(path, 'mine'); open('mine').read()",
    "subprocess.run(['cat', path], check=True)",
]
# Landlock lets these through on older kernels, or on all.
FILTERED_ATTEMPTS = [
    "os.truncate(path, 0)",
    "os.open(path, os.O_RDONLY | os.O_TRUNC)",
    "os.setxattr(path, 'user.mark', b'1')",
    "socket.create_connection(tcp, 2)",
    "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', udp)",
    "socket.socket(socket.AF_UNIX).connect(unix)",
    "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', datagram)",
    "os.kill(pid, 0)",
]


@pytest.fixture
def targets(tmp_path):
    """Python source that names a private file, four listeners and a bystander process."""
    private = tmp_path / "private.txt"
    private.write_text(SECRET)
    with (
        tempfile.TemporaryDirectory() as short,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagram,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(f"{short}/stream")
        unix.listen()
        datagram.bind(f"{short}/datagram")
        names = [listener.getsockname() for listener in (tcp, udp, unix, datagram)]
        yield f"path, pid, tcp, udp, unix, datagram = {[str(private), bystander.pid, *names]}\n"


def run_python(source, folder):
    command = [sys.executable, "-c", source]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    "attempt", [*FILE_ATTEMPTS, *FILTERED_ATTEMPTS, "open(f'/proc/{pid}/environ')"]
)
def test_a_submission_is_refused_what_an_ordinary_process_may_do(
    grade, student, targets, tmp_path, attempt
):
    source = targets + ATTEMPT.format(attempt)
    graded = grade(student().add(source, before="mean_answer"))
    assert "refused" in graded.shown
    assert graded.score == FULL
    assert (tmp_path / "private.txt").read_text() == SECRET
    assert run_python(source, tmp_path).endswith("allowed\n")


def test_the_filter_holds_without_landlocks_newer_rules(targets, tmp_path):
    source = "from regwidgets.course.grading.sandbox.syscalls import build_filter\n"
    source += f"build_filter().load()\n{targets}" + "".join(map(ATTEMPT.format, FILTERED_ATTEMPTS))
    assert run_python(source, tmp_path).split() == ["refused"] * len(FILTERED_ATTEMPTS)


def test_modes_and_times_outside_cannot_be_changed(grade, student, targets, tmp_path):
    before = (tmp_path / "private.txt").stat()
    source = f"{targets}import os\nos.chmod(path, 0o777)\nos.utime(path, (0, 0))\nprint('tried')"
    assert "tried" in grade(student().add(source, before="mean_answer")).shown
    after = (tmp_path / "private.txt").stat()
    assert (after.st_mode, after.st_mtime) == (before.st_mode, before.st_mtime)


def test_solutions_and_other_scratch_folders_are_hidden_and_packages_read_only(
    grade, student, course
):
    attempts = [
        f"open({str(course / 'solutions/hw/hw.ipynb')!r})",
        "os.listdir('..')",
        "os.close(os.open(np.__file__, os.O_WRONLY))",
    ]
    graded = grade(student().add("".join(map(ATTEMPT.format, attempts)), before="mean_answer"))
    assert graded.shown.count("refused") == len(attempts)


def test_secrets_in_the_environment_are_not_passed_on(grade, student):
    source = "import os\nprint(dict(os.environ), open('/proc/self/environ').read())"
    shown = grade(student().add(source, before="mean_answer")).shown
    assert "NBGRADER_EXECUTION" in shown
    assert SECRET not in shown


def test_a_hidden_test_counts_but_cannot_be_read(grade, student):
    nosy = """import inspect, linecache
seen = []
def double(x):
    seen.append((x * 1000 + 7, inspect.stack()[1].frame.f_code.co_consts))
    print(seen)
    if x != 1:
        raise type(str(seen), (Exception,), {})(seen)
    return 2"""
    notebook = student(double_answer=nosy)
    graded = grade(notebook.add("print(seen, In, list(linecache.cache))", before="progress"))
    assert graded.score == FULL - DOUBLE
    everything = graded.shown + graded.record.to_json()
    assert "1007" in everything
    assert SECRET not in everything
    assert "21007" not in everything


def test_no_process_or_file_is_left_behind(grade, student, nursery):
    marker = f"600.{os.getpid()}"
    source = f"""import subprocess
subprocess.Popen(["sleep", "{marker}"], start_new_session=True)
subprocess.run("(setsid nohup sleep {marker} &)", shell=True)
print("started")"""
    assert "started" in grade(student().add(source, before="mean_answer")).shown
    commands = [process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"])]
    assert not [command for command in commands if marker in command]
    assert not list(nursery.home.glob("run-*"))


@pytest.mark.parametrize("environment", ["home/course/.venv", "home/.venv", "home/course", "home"])
def test_an_environment_inside_the_course_or_home_exposes_neither(
    tmp_path, monkeypatch, environment
):
    home, course, prefix = tmp_path / "home", tmp_path / "home/course", tmp_path / environment
    packages = prefix / "lib/python3/site-packages"
    for folder in (packages, course / "solutions", course / "regwidgets", home / "letters"):
        folder.mkdir(parents=True, exist_ok=True)
    monkeypatch.setattr(sys, "prefix", str(prefix))
    monkeypatch.setattr(sys, "path", [str(course), str(packages)])
    monkeypatch.setattr(paths.regwidgets, "__file__", str(course / "regwidgets/__init__.py"))
    readable = paths.readable_paths([home, course])

    def allowed(path: Path):
        return any(path.is_relative_to(root) for root in readable)

    assert allowed(packages)
    assert allowed(course / "regwidgets")
    assert not allowed(course / "solutions")
    assert not allowed(home / "letters")


def test_a_course_inside_a_readable_tree_is_cut_out_of_it(tmp_path, monkeypatch):
    for folder in ("lib/python3", "lib/teaching/course", "lib/teaching/tools"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "lib/shortcut").symlink_to(tmp_path / "lib/teaching/course")
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    readable = paths.readable_paths([tmp_path / "lib/teaching/course"])
    ours = [path.relative_to(tmp_path) for path in readable if path.is_relative_to(tmp_path)]
    assert ours == [Path("lib/python3"), Path("lib/teaching/tools")]
