"""Tools for instructors: release, verify, publish and grade. The only importer of nbgrader."""

import sys

# nbgrader imports jsonschema, which would spend over a second on this optional grammar for IRIs.
# Notebooks have none. None in sys.modules makes a package count as not installed.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
