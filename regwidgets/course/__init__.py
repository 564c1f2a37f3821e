"""Tools for instructors: release, verify, publish and grade. The only importer of nbgrader."""
