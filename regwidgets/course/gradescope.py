"""Write a Gradescope autograder: two scripts, the assignment, and regwidgets itself."""

import io
import json
import stat
import sys
import zipfile
from dataclasses import asdict

from regwidgets.course import bundle
from regwidgets.course.grading.limits import Limits
from regwidgets.course.grading.plan import Plan
from regwidgets.course.grading.records import FORMAT
from regwidgets.course.layout import SOLUTIONS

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


def autograder_zip(plan: Plan, limits: Limits, extra_requirements: list[str]) -> bytes:
    assignment = plan.source.assignment
    settings = {"format": FORMAT, "assignment": plan.name, "limits": asdict(limits)}
    code = [slot.original.source for slot in plan.slots if slot.is_code]
    requirements = [*bundle.pinned(code, "instructor"), *extra_requirements]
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
    files |= bundle.package_files()
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if name in scripts else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return out.getvalue()
