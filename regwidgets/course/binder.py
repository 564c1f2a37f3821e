"""The ``binder/`` folder of a repository: this Python, these versions, and the tour on screen."""

import json
import sys
from collections.abc import Iterable

# repo2docker refuses a Python that it has no base environment for. This is 2026.4's newest.
_NEWEST_PYTHON = (3, 14)
_POST_BUILD = """#!/usr/bin/env bash
set -euo pipefail
# Binder's own command line overrides a default URL, but not the default workspace.
jupyter lab workspaces import binder/workspace.json
# Compile now, so that each student's first cell does not have to.
python -c "import regwidgets as rw; rw.AddedVariablePlot().snapshot()"
"""


def binder_files(requirements: Iterable[str], package: str, tour: str) -> dict[str, bytes]:
    """Give the folder's files. `package` and `tour` are paths from the repository's root."""
    python = "{}.{}".format(*min(sys.version_info[:2], _NEWEST_PYTHON))
    # Binder brings a JupyterLab, with a Notebook that accepts no other version of it.
    pins = [line for line in requirements if not line.startswith("jupyterlab==")]
    # JSON strings are YAML strings, whatever signs a requirement holds.
    pip = [f"      - {json.dumps(line)}" for line in [*pins, f"../{package}"]]
    head = ["channels:", "  - conda-forge", "dependencies:", f"  - python={python}", "  - pip"]
    tab = f"notebook:{tour}"
    dock = {"type": "tab-area", "currentIndex": 0, "widgets": [tab]}
    left = {"collapsed": False, "current": "filebrowser", "widgets": ["filebrowser"]}
    workspace = {
        "data": {
            "layout-restorer:data": {"main": {"dock": dock, "current": tab}, "left": left},
            tab: {"data": {"path": tour, "factory": "Notebook"}},
        },
        "metadata": {"id": "default"},
    }
    return {
        "binder/environment.yml": "\n".join([*head, "  - pip:", *pip, ""]).encode(),
        "binder/postBuild": _POST_BUILD.encode(),
        "binder/workspace.json": json.dumps(workspace, indent=1).encode() + b"\n",
    }
