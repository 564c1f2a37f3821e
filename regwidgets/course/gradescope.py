"""Write a Gradescope autograder: two scripts, the assignment, and regwidgets itself."""

import io
import json
import stat
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import asdict
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

import regwidgets
from regwidgets.course.grading import syntax
from regwidgets.course.grading.limits import Limits
from regwidgets.course.grading.plan import Plan
from regwidgets.course.grading.records import FORMAT
from regwidgets.course.layout import SOLUTIONS, visible_files

SETTINGS = "settings.json"
_SETUP = """#!/usr/bin/env bash
# Gradescope runs this once, to build the image.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
root="$(dirname "$source")"

# The image's own Python may be too old. uv finds or fetches the right one.
if ! command -v uv > /dev/null; then
  python3 -m pip --version || (apt-get update && apt-get install -y python3-pip)
  python3 -m pip install --target "$root/tools" uv
  export PATH="$root/tools/bin:$PATH"
fi
export UV_PYTHON_INSTALL_DIR="$root/python"
uv venv --python {python} "$root/venv"
uv pip install --python "$root/venv" --compile-bytecode -r "$source/requirements.txt"
packages="$("$root/venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
cp -r "$source/package/regwidgets" "$packages/"

# Fail now, not on the first student, if the solution cannot be graded in this image.
"$root/venv/bin/python" -P -m regwidgets.course.gradescope_run "$root" --prove
"""
_RUN = """#!/usr/bin/env bash
set -euo pipefail
root="$(cd "$(dirname "$0")" && pwd)"
exec "$root/venv/bin/python" -P -m regwidgets.course.gradescope_run "$root"
"""
# Students may reach for these whether or not the solution does.
_COMMON = ("sklearn", "seaborn")


def autograder_zip(plan: Plan, limits: Limits, extra_requirements: list[str]) -> bytes:
    assignment = plan.source.assignment
    settings = {"format": FORMAT, "assignment": plan.name, "limits": asdict(limits)}
    requirements = [*sorted(set(_requirements(plan))), *extra_requirements]
    scripts = {
        "setup.sh": _SETUP.format(python="{}.{}".format(*sys.version_info)),
        "run_autograder": _RUN,
    }
    files = {
        **{name: text.encode() for name, text in scripts.items()},
        SETTINGS: json.dumps(settings, indent=1).encode(),
        "requirements.txt": "".join(f"{line}\n" for line in requirements).encode(),
    }
    for relative, content in plan.source_files().items():
        files[f"course/{SOLUTIONS}/{plan.name}/{relative}"] = content
    if (config := assignment.root / "nbgrader_config.py").is_file():
        files[f"course/{config.name}"] = config.read_bytes()
    package = Path(regwidgets.__file__).parent
    for path in visible_files(package):
        files[f"package/regwidgets/{path.as_posix()}"] = (package / path).read_bytes()
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if name in scripts else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def _requirements(plan: Plan) -> Iterator[str]:
    """What regwidgets and the assignment import, at the versions installed here."""
    needed = [
        requirement.name
        for requirement in map(Requirement, metadata.requires("regwidgets") or [])
        if not requirement.marker
        or requirement.marker.evaluate({"extra": "instructor", "sys_platform": "linux"})
    ]
    trees = [syntax.parse(slot.original.source) for slot in plan.slots if slot.is_code]
    modules = {*_COMMON, *(name for tree in trees if tree for name in syntax.modules(tree))}
    providers = metadata.packages_distributions()
    needed += [name for module in modules for name in providers.get(module, [])]
    for name in set(needed) - {"regwidgets", "voila"}:
        try:
            yield f"{name}=={metadata.version(name)}"
        except metadata.PackageNotFoundError:  # The Linux-only ones, on another system.
            yield name
