"""Reading an instructor's notebook: its test cells, and the worksheet that they check against."""

import ast
import contextlib
import io
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_locked, is_solution

from regwidgets.course.layout import Assignment
from regwidgets.errors import CourseError
from regwidgets.questions import Worksheet

ID_CELL = "student_id"
_PLACEHOLDER_ID = "instructor"


@dataclass(frozen=True)
class Check:
    """One ``sheet.check(question, expression)`` call. The expression is Python source."""

    question: str
    expression: str


@dataclass(frozen=True)
class TestCell:
    """An automatically marked cell.

    A plain nbgrader test has no `checks`. If `only_checks` is true the cell does nothing else,
    so the verdicts alone decide its marks.
    """

    __test__ = False  # Not for pytest, whatever the name suggests.

    grade_id: str
    points: float
    checks: tuple[Check, ...]
    only_checks: bool


@dataclass(frozen=True)
class Source:
    """An instructor's notebook, read but not run.

    Attributes
    ----------
    sheet_name : str or None
        The variable that holds the worksheet; None in a plain nbgrader assignment.
    id_name : str or None
        The variable that the student's id is typed into, such as ``STUDENT_ID``.
    setup_cells : tuple of int
        The positions of the locked code cells, up to the one that makes the worksheet.
    """

    assignment: Assignment
    notebook: NotebookNode
    tests: tuple[TestCell, ...]
    sheet_name: str | None = None
    id_name: str | None = None
    setup_cells: tuple[int, ...] = ()

    def load_worksheet(self) -> Worksheet | None:
        """Run the set-up cells in this process, and return their worksheet if they make one.

        Call ``for_student`` on the result. The working folder changes while this runs.
        """
        if self.sheet_name is None or self.id_name is None:
            return None
        namespace: dict[str, Any] = {"__name__": "__main__", self.id_name: _PLACEHOLDER_ID}
        namespace["display"] = print
        with _as_in_notebook(self.assignment.source_folder):
            for position in self.setup_cells:
                self._run(position, namespace)
        sheet = namespace.get(self.sheet_name)
        if not isinstance(sheet, Worksheet):
            raise _fault(self.assignment, f"{self.sheet_name} is not a Worksheet after its cell.")
        for test in self.tests:
            for check in test.checks:
                if check.question not in sheet.questions:
                    raise _fault(
                        self.assignment,
                        f"test cell {test.grade_id!r} checks {check.question!r}, but the "
                        f"worksheet's questions are {', '.join(sheet.questions)}.",
                    )
        return sheet

    def _run(self, position: int, namespace: dict[str, Any]) -> None:
        tree = _parse(self.assignment, self.notebook, position)
        # Magics need a kernel, and have no bearing on the questions.
        tree.body = [node for node in tree.body if not ast.unparse(node).startswith("get_ipython(")]
        try:
            exec(compile(tree, f"<cell {position + 1}>", "exec"), namespace)
        except Exception as error:
            advice = " Lock every cell that the worksheet needs." * isinstance(error, NameError)
            raise _fault(
                self.assignment,
                f"set-up cell {position + 1} fails with {type(error).__name__}: {error}{advice}",
            ) from error


def read_notebook(path: Path) -> NotebookNode:
    """Read one of the instructor's own notebooks."""
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise CourseError(
            f"{path} is not a readable notebook ({error}). Save it again from JupyterLab."
        ) from error


def read_source(assignment: Assignment) -> Source:
    """Read an assignment's notebook, and refuse one whose checks could not be graded."""
    notebook = read_notebook(assignment.source_notebook)
    found = _find_worksheet(assignment, notebook)
    if found is None:
        return Source(assignment, notebook, _tests(assignment, notebook, None))
    last, sheet_name, id_name = found
    setup = tuple(
        position
        for position, cell in enumerate(notebook.cells[: last + 1])
        if cell.cell_type == "code" and is_locked(cell) and not is_grade(cell)
    )
    if last not in setup:
        raise _fault(
            assignment,
            f"cell {last + 1} makes the worksheet, but students could edit it. "
            "Make it a read-only cell.",
        )
    if not any(
        is_solution(cell) and cell.metadata.nbgrader.get("grade_id") == ID_CELL
        for cell in notebook.cells[:last]
    ):
        raise _fault(
            assignment,
            f"no cell asks for the student's id. Above the worksheet, set {id_name} in an "
            f"autograded answer cell with the id {ID_CELL!r}.",
        )
    tests = _tests(assignment, notebook, sheet_name)
    return Source(assignment, notebook, tests, sheet_name, id_name, setup)


def _find_worksheet(assignment: Assignment, notebook: NotebookNode) -> tuple[int, str, str] | None:
    """Return the position of the worksheet's cell, its variable and the id's variable."""
    found = []
    for position, cell in enumerate(notebook.cells):
        if cell.cell_type != "code" or "Worksheet" not in cell.source:
            continue
        tree = _parse(assignment, notebook, position)
        assigned = {
            node.value: node.targets[0] for node in tree.body if isinstance(node, ast.Assign)
        }
        for call in ast.walk(tree):
            if isinstance(call, ast.Call) and ast.unparse(call.func).split(".")[-1] == "Worksheet":
                student = {word.arg: word.value for word in call.keywords}.get("student")
                target = assigned.get(call)
                if not isinstance(target, ast.Name) or not isinstance(student, ast.Name):
                    raise _fault(
                        assignment,
                        f"in cell {position + 1}, write the worksheet as "
                        "sheet = rw.Worksheet(..., student=STUDENT_ID, ...).",
                    )
                found.append((position, target.id, student.id))
    if len(found) > 1:
        raise _fault(assignment, "it makes several worksheets. Put all the questions in one.")
    return found[0] if found else None


def _tests(
    assignment: Assignment, notebook: NotebookNode, sheet_name: str | None
) -> tuple[TestCell, ...]:
    tests = []
    for position, cell in enumerate(notebook.cells):
        if cell.cell_type != "code" or not is_grade(cell) or is_solution(cell):
            continue
        marking = cell.metadata.nbgrader
        if "grade_id" not in marking or "points" not in marking:
            raise _fault(assignment, f"test cell {position + 1} needs an id and points.")
        tree = _parse(assignment, notebook, position)
        calls = [
            node
            for node in ast.walk(tree)
            if sheet_name
            and isinstance(node, ast.Call)
            and ast.unparse(node.func) == f"{sheet_name}.check"
        ]
        statements = [node.value for node in tree.body if isinstance(node, ast.Expr)]
        checks = []
        for call in calls:
            match call:
                case ast.Call(args=[ast.Constant(str(question)), value]) if call in statements:
                    checks.append(Check(question, ast.unparse(value)))
                case _:
                    raise _fault(
                        assignment,
                        f"in test cell {marking.grade_id!r}, write each check on a line of its "
                        f'own, not indented, as {sheet_name}.check("name", value).',
                    )
        only_checks = bool(checks) and len(checks) == len(tree.body)
        tests.append(TestCell(marking.grade_id, float(marking.points), tuple(checks), only_checks))
    return tuple(tests)


def _parse(assignment: Assignment, notebook: NotebookNode, position: int) -> ast.Module:
    try:
        return ast.parse(TransformerManager().transform_cell(notebook.cells[position].source))
    except SyntaxError as error:
        raise _fault(assignment, f"cell {position + 1} has a syntax error: {error}.") from error


@contextlib.contextmanager
def _as_in_notebook(folder: Path) -> Iterator[None]:
    """Let code read and import the files beside its notebook, and keep what it prints."""
    sys.path.insert(0, str(folder))
    try:
        with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()):
            yield
    finally:
        sys.path.remove(str(folder))
        # Another assignment may have a module of the same name.
        for name, module in list(sys.modules.items()):
            file = vars(module).get("__file__") if hasattr(module, "__dict__") else None
            if isinstance(file, str) and file.startswith(f"{folder}{os.sep}"):
                del sys.modules[name]


def _fault(assignment: Assignment, problem: str) -> CourseError:
    return CourseError(f"{assignment.source_notebook.relative_to(assignment.root)}: {problem}")
