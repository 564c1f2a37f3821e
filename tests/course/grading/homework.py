"""A small assignment, and students' copies of it. Its tests are worth 2, 1, 4 and 8 points, so
that a total says which of them passed."""

import copy
import csv
import json
import zipfile
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

SLOPE, MEAN, DOUBLE, ENDING = 2, 1, 4, 8
FULL = SLOPE + MEAN + DOUBLE + ENDING
SECRET = "only-the-instructor-knows"
SETUP = """from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import regwidgets as rw


@dataclass(frozen=True)
class Mean(rw.questions.Question):
    of: str

    def right(self, sample):
        return sample.data[self.of].mean()

    def mistakes(self, sample):
        yield rw.questions.Mistake("median", sample.data[self.of].median(), "That is the median.")


sheet = rw.Worksheet(
    "hw",
    pd.read_csv("points.csv"),
    student=STUDENT_ID,
    rows=20,
    questions={"slope": rw.questions.Slope("y ~ x + z", of="x"), "mean": Mean("y")},
)
data = sheet.data"""
RIGHT = {
    "slope_answer": "design = np.column_stack([np.ones(len(data)), data.x, data.z])\n"
    "slope = np.linalg.lstsq(design, data.y)[0][1]",
    "mean_answer": "mean = data.y.sum() / len(data)",
    "double_answer": "def double(x):\n    return x + x",
    "ending_answer": "ending = True",
    "essay": "The slope holds $z$ fixed.",
}
WRONG = {
    "slope_answer": "slope = np.polyfit(data.x, data.y, 1)[0]",
    "mean_answer": "mean = data.y.median()",
    "double_answer": "def double(x):\n    return x + 3",
    "ending_answer": "ending = False",
}


def marked(cell, grade_id, *, solution=False, points=None):
    cell.id = grade_id.replace("_", "-")
    cell.metadata.nbgrader = {
        "grade_id": grade_id,
        "grade": points is not None,
        "solution": solution,
        "locked": not solution,
        "task": False,
        "schema_version": 3,
        **({} if points is None else {"points": points}),
    }
    return cell


def _answer(grade_id, stub):
    source = f"{stub}\n### BEGIN SOLUTION\n{RIGHT[grade_id]}\n### END SOLUTION"
    return marked(new_code_cell(source), grade_id, solution=True)


def _prompt(grade_id, text):
    return marked(new_markdown_cell(text), grade_id)


def write_course(
    root: Path, *, setup=SETUP, ending_test="ending", double_stub="# Write double(x)."
) -> Path:
    hidden = f"### BEGIN HIDDEN TESTS\nassert double(21) == 42, {SECRET!r}\n### END HIDDEN TESTS"
    cells = [
        _prompt("title", "# A small assignment\n\nThe slope is $\\beta_1$."),
        marked(new_code_cell('STUDENT_ID = ""'), "student_id", solution=True),
        marked(new_code_cell(setup), "setup"),
        new_code_cell("data.head(2)", id="look"),
        _prompt("slope_prompt", "What is the slope of x?"),
        _answer("slope_answer", "slope = ..."),
        marked(new_code_cell('sheet.check("slope", slope)'), "slope", points=SLOPE),
        _prompt("mean_prompt", "What is the mean of y?"),
        _answer("mean_answer", "mean = ..."),
        marked(new_code_cell('sheet.check("mean", mean)'), "mean", points=MEAN),
        _answer("double_answer", double_stub),
        marked(new_code_cell(f"assert_allclose(double(1), 2)\n{hidden}"), "double", points=DOUBLE),
        _answer("ending_answer", "ending = ..."),
        marked(new_code_cell(ending_test), "ending", points=ENDING),
        _prompt("essay_prompt", "What does the slope mean?"),
        marked(new_markdown_cell(f"Model answer: {SECRET}"), "essay", solution=True, points=5),
        marked(new_code_cell("sheet.progress()"), "progress"),
    ]
    cells[1].source += '\n### BEGIN SOLUTION\nSTUDENT_ID = "instructor"\n### END SOLUTION'
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    folder = root / "solutions" / "hw"
    folder.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / "hw.ipynb")
    rows = [(n, n + n * n % 7, round(3 * n + n**1.7 + n * n % 11, 3)) for n in range(1, 31)]
    (folder / "points.csv").write_text("x,z,y\n" + "".join(f"{x},{z},{y}\n" for x, z, y in rows))
    return root


class Copy:
    """A student's notebook, to be edited as students do. It starts with every answer right."""

    def __init__(self, released, student="ab1", **answers):
        self.notebook = copy.deepcopy(released)
        self.cells = self.notebook.cells
        for grade_id, source in {
            "student_id": f"STUDENT_ID = {student!r}",
            **RIGHT,
            **answers,
        }.items():
            self[grade_id].source = source

    def at(self, grade_id):
        ids = [cell.metadata.get("nbgrader", {}).get("grade_id") for cell in self.cells]
        return ids.index(grade_id)

    def __getitem__(self, grade_id):
        return self.cells[self.at(grade_id)]

    def add(self, source, *, before, kind=new_code_cell):
        self.cells.insert(self.at(before), kind(source))
        return self

    def delete(self, *grade_ids):
        for grade_id in grade_ids:
            del self.cells[self.at(grade_id)]
        return self

    def paste(self, grade_id, source=None, *, before=None):
        twin = copy.deepcopy(self[grade_id])
        twin.update(id="pasted", source=source or twin.source)
        self.cells.insert(self.at(before) if before else self.at(grade_id) + 1, twin)
        return self

    def strip(self):
        for cell in self.cells:
            cell.metadata = {}
            cell.pop("id", None)
        return self

    def __bytes__(self):
        return json.dumps(self.notebook).encode()


def write_files(root: Path, files) -> Path:
    """Write files to a zip or a folder, going by the name."""
    root.parent.mkdir(parents=True, exist_ok=True)
    if root.suffix == ".zip":
        with zipfile.ZipFile(root, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, bytes(content))
    else:
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(bytes(content))
    return root


def read_table(path: Path, key="student"):
    with path.open(encoding="utf-8", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}
