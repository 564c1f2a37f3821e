"""Set up all that the checks need, then run them: ``python3 scripts/check.py``.

It needs only Python 3.11 or later. Further arguments go to pytest.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".venv"
SHIM = "regwidgets/widgets/shim.js"
TOOLS = HOME / ("Scripts" if os.name == "nt" else "bin")


def run(*command: str | Path) -> None:
    """Run a command with the environment's tools first on the path, and stop if it fails."""
    print("$", *command, flush=True)
    path = os.pathsep.join([str(TOOLS), os.environ["PATH"]])
    program = shutil.which(str(command[0]), path=path) or command[0]
    done = subprocess.run([program, *command[1:]], cwd=ROOT, env=os.environ | {"PATH": path})
    if done.returncode:
        sys.exit(done.returncode)


def install_browser() -> None:
    """Use the system's Chromium, Debian's if we may install it, or else Playwright's own."""
    if shutil.which("chromium") or shutil.which("chromium-browser"):
        return
    release = Path("/etc/os-release")
    if release.is_file() and "ID=debian" in release.read_text().split() and os.geteuid() == 0:
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-qq", "--no-install-recommends", "chromium", "fonts-dejavu-core")
    else:
        run("playwright", "install", "--with-deps", "chromium")


def main() -> None:
    """Install, lint, type-check and test."""
    if not shutil.which("python", path=TOOLS):
        venv.create(HOME, with_pip=True)
    run("python", "-m", "pip", "install", "--quiet", "--editable", ".[dev]")
    install_browser()
    run("ruff", "check")
    run("ruff", "format", "--check")
    run("mypy")
    run("lint-imports")
    run("deno", "lint", SHIM)
    run("deno", "fmt", "--check", "--line-width=100", SHIM)
    run("pytest", "--numprocesses=2", "--dist=loadfile", *sys.argv[1:])


if __name__ == "__main__":
    main()
