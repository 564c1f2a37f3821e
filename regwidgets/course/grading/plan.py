"""An assignment made ready for grading: what each of its cells is, and how to run it."""

import ast
import hashlib
import json
import sys
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Literal

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_locked, is_solution, is_task

import regwidgets
from regwidgets.course.grading import syntax
from regwidgets.course.grading.sandbox.protocol import REPORT_ANSWER, Step
from regwidgets.course.grading.sandbox.warmup import WIDGETS
from regwidgets.course.layout import Assignment
from regwidgets.course.release import student_notebook
from regwidgets.course.source import ID_CELL, Source, TestCell, read_source
from regwidgets.errors import CourseError
from regwidgets.questions import Worksheet

Role = Literal["answer", "written", "test", "locked", "free"]


@dataclass(frozen=True, eq=False)
class Slot:
    """One cell of the assignment.

    ``cell`` is the cell as released and ``original`` as the instructor wrote it. ``names`` are
    the variables by which an answer is known. ``step`` runs a given cell or the visible part of
    a test, and ``hidden_step`` the whole of a test that has a hidden part.
    """

    position: int
    role: Role
    cell: NotebookNode
    original: NotebookNode
    text: str
    names: frozenset[str] = frozenset()
    test: TestCell | None = None
    step: Step | None = None
    hidden_step: Step | None = None
    makes_worksheet: bool = False
    shows_widget: bool = False

    @property
    def grade_id(self) -> str:
        return str(self.cell.metadata.get("nbgrader", {}).get("grade_id", ""))

    @property
    def is_code(self) -> bool:
        return bool(self.cell.cell_type == "code")

    @property
    def is_marked(self) -> bool:
        return bool(is_grade(self.cell) or is_task(self.cell))

    @property
    def points(self) -> float:
        return float(self.cell.metadata.nbgrader.points) if self.is_marked else 0.0

    @property
    def title(self) -> str:
        """What a student knows a marked cell by."""
        checks = self.test.checks if self.test else ()
        return ", ".join(check.question for check in checks) or self.grade_id

    @property
    def label(self) -> str:
        return self.grade_id or f"cell {self.position + 1}"


@dataclass(frozen=True, eq=False)
class Plan:
    """Everything about an assignment that is the same for all students."""

    source: Source
    sheet: Worksheet | None
    released: NotebookNode
    slots: tuple[Slot, ...]
    files: dict[PurePosixPath, bytes]

    @property
    def name(self) -> str:
        return self.source.assignment.name

    @property
    def tests(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.test]

    @property
    def marked(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.is_marked]

    @property
    def auto_max(self) -> float:
        return sum(slot.points for slot in self.tests)

    @property
    def max_score(self) -> float:
        return sum(slot.points for slot in self.marked)

    def source_files(self) -> dict[PurePosixPath, bytes]:
        """The instructor's notebook and the files beside it."""
        notebook = self.source.assignment.source_notebook
        return {PurePosixPath(notebook.name): notebook.read_bytes(), **self.files}

    def fingerprint(self) -> str:
        """Changes whenever the assignment, regwidgets or an installed library does."""
        cells = [(s.original.source, s.cell.source, s.grade_id, s.points) for s in self.slots]
        libraries = [path.name for entry in sys.path for path in Path(entry).glob("*.dist-info")]
        files = [(str(name), hashlib.sha256(data).hexdigest()) for name, data in self.files.items()]
        digest = hashlib.sha256(json.dumps([cells, sorted(set(libraries)), files]).encode())
        for path in sorted(Path(regwidgets.__file__).parent.rglob("*.py")):
            digest.update(path.read_bytes())
        return digest.hexdigest()


def make_plan(assignment: Assignment) -> Plan:
    source = read_source(assignment)
    released = student_notebook(assignment)
    originals = {c.metadata.nbgrader.grade_id: c for c in source.notebook.cells if _has_id(c)}
    # A header or footer from nbgrader_config.py is in the released notebook only.
    pairs = [
        (cell, originals.get(cell.metadata.nbgrader.grade_id, cell) if _has_id(cell) else cell)
        for cell in released.cells
    ]
    answers = [original.source for _, original in pairs if _role(original) == "answer"]
    students_names = frozenset().union(*map(syntax.assigned_in, answers))
    slots = tuple(_slot(source, position, pairs, students_names) for position in range(len(pairs)))
    if not any(slot.is_marked for slot in slots):
        raise CourseError(
            f"{assignment.source_notebook} has no cell that carries marks. Give its test cells "
            "an id and points in nbgrader's Create Assignment panel."
        )
    files = {
        PurePosixPath(path): (assignment.source_folder / path).read_bytes()
        for path in assignment.supporting_files()
    }
    return Plan(source, source.load_worksheet(), released, slots, files)


def _has_id(cell: NotebookNode) -> bool:
    return bool(cell.metadata.get("nbgrader", {}).get("grade_id"))


def _role(cell: NotebookNode) -> Role:
    code = cell.cell_type == "code"
    if is_solution(cell):
        return "answer" if code else "written"
    if code and is_grade(cell):
        return "test"
    return "locked" if is_locked(cell) or is_task(cell) else "free"


def _slot(
    source: Source,
    position: int,
    pairs: list[tuple[NotebookNode, NotebookNode]],
    students_names: frozenset[str],
) -> Slot:
    cell, original = pairs[position]
    role = _role(cell)
    slot = Slot(position, role, cell, original, syntax.same_text(cell.source))
    if role == "answer":
        if slot.grade_id == ID_CELL and source.id_name:
            return replace(slot, names=frozenset([source.id_name]))
        return replace(slot, names=_answer_names(original, [c for _, c in pairs[position + 1 :]]))
    if role == "test":
        test = next((test for test in source.tests if test.grade_id == slot.grade_id), None)
        whole = _test_step(original.source, source.sheet_name)
        visible = _test_step(cell.source, source.sheet_name)
        return replace(
            slot, test=test, step=visible, hidden_step=None if whole == visible else whole
        )
    if slot.is_code and _only_shows_widget(cell.source):
        # It binds nothing, and building it for nobody to see would double the time of a run.
        return replace(slot, shows_widget=True)
    if role == "locked" and slot.is_code:
        tree = syntax.parse(cell.source) or ast.Module([], [])
        defined = {n.name for n in tree.body if isinstance(n, ast.FunctionDef | ast.ClassDef)}
        sheet = {source.sheet_name} & syntax.assigned(tree)
        pin = (syntax.imported(tree) | defined) - students_names | set(filter(None, sheet))
        setup = [source.notebook.cells[last] for last in source.setup_cells[-1:]]
        step = Step(cell.source, "locked", tuple(sorted(pin)))
        return replace(slot, step=step, makes_worksheet=any(c is original for c in setup))
    return replace(slot, step=Step(cell.source)) if slot.is_code else slot


def _only_shows_widget(source: str) -> bool:
    match syntax.parse(source):
        case ast.Module([ast.Expr(ast.Call(ast.Attribute(ast.Name(), name)))]):
            return name in WIDGETS
    return False


def _answer_names(answer: NotebookNode, later: list[NotebookNode]) -> frozenset[str]:
    """The variables that this cell sets and a test reads before another answer sets them."""
    pending, names = set(syntax.assigned_in(answer.source)), set()
    for cell in later:
        if _role(cell) == "answer":
            pending -= syntax.assigned_in(cell.source)
        elif _role(cell) == "test" and (tree := syntax.parse(cell.source)):
            names |= pending & syntax.used(tree)
    return frozenset(names)


def as_check(statement: ast.stmt, sheet_name: str | None) -> ast.Call | None:
    """The call, if the statement is ``sheet.check("name", value)``."""
    match statement:
        case ast.Expr(
            ast.Call(ast.Attribute(ast.Name(name), "check"), [ast.Constant(), _]) as call
        ) if name == sheet_name:
            return call
    return None


def _test_step(source: str, sheet_name: str | None) -> Step:
    """The test, with each check turned into a report of the answer's value."""
    tree = syntax.parse(source)
    if tree is None:
        return Step(source, "test")
    for statement in tree.body:
        if call := as_check(statement, sheet_name):
            call.func = ast.Name(REPORT_ANSWER)
    # As in Jupyter, a closing semicolon means that the last value is not a result.
    quiet = "\npass" if syntax.same_text(source).endswith(";") else ""
    return Step(ast.unparse(tree) + quiet, "test")
