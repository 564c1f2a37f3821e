"""Copies of the worked example, to be spoilt in one way each."""

import shutil
from pathlib import Path

import nbformat

from regwidgets.course.layout import Assignment

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "own-course"


def cell(notebook, grade_id):
    [found] = [
        each
        for each in notebook.cells
        if each.metadata.get("nbgrader", {}).get("grade_id") == grade_id
    ]
    return found


def substitute(notebook, grade_id, old, new):
    found = cell(notebook, grade_id)
    assert old in found.source
    found.source = found.source.replace(old, new)


class Draft:
    """The example course in a scratch folder."""

    def __init__(self, root):
        shutil.copytree(EXAMPLE / "solutions", root / "solutions")
        self.assignment = Assignment(root, "rents")
        self.notebook = nbformat.read(self.assignment.source_notebook, 4)

    def cell(self, grade_id):
        return cell(self.notebook, grade_id)

    def replace(self, grade_id, old, new):
        substitute(self.notebook, grade_id, old, new)
        return self.save()

    def save(self):
        nbformat.write(self.notebook, self.assignment.source_notebook)
        return self.assignment
