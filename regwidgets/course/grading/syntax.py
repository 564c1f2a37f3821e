"""What can be told from a cell's text without running it."""

import ast
import re
import warnings
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

_MAX_PARSED = 100_000
_MAX_LINE = 1000
# Six words in a row, or a run of a script that has no spaces.
_PROSE = re.compile(r"\b(?:\w+[,.;:]? ){5}\w|[^\x00-\x7f]{12}")
_ASSIGNMENT = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
_WORKSHEET_NAME = re.compile(r"""\bWorksheet\(\s*(?:name\s*=\s*)?["']([^"'\n]{1,200})["']""")
# These arguments change how answers are judged, but not which rows a student has.
_JUDGING_ONLY = ("questions", "digits", "hints")


def parse(source: str) -> ast.Module | None:
    """The cell as Python, magics translated, or None if it is not valid."""
    if len(source) > _MAX_PARSED:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            magic = re.search(r"^\s*[%!?]|= *[%!]|\?$", source, re.MULTILINE)
            return ast.parse(TransformerManager().transform_cell(source) if magic else source)
    except (SyntaxError, ValueError, RuntimeError, MemoryError):
        return None


def assigned(node: ast.AST) -> set[str]:
    """The names that code assigns or defines."""
    return {
        inner.id if isinstance(inner, ast.Name) else inner.name
        for inner in ast.walk(node)
        if isinstance(inner, ast.FunctionDef | ast.ClassDef)
        or (isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store))
    }


def imported(node: ast.AST) -> set[str]:
    aliases = (inner for inner in ast.walk(node) if isinstance(inner, ast.alias))
    return {alias.asname or alias.name.partition(".")[0] for alias in aliases}


def modules(node: ast.AST) -> set[str]:
    """The top-level packages that code imports from."""
    names = [inner.module or "" for inner in ast.walk(node) if isinstance(inner, ast.ImportFrom)]
    plain = (inner for inner in ast.walk(node) if isinstance(inner, ast.Import))
    names += [alias.name for statement in plain for alias in statement.names]
    return {name.partition(".")[0] for name in names}


def used(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def read(node: ast.AST) -> set[str]:
    """The names whose values code reads."""
    names = (inner for inner in ast.walk(node) if isinstance(inner, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


def adds_prose(source: str, given: str) -> bool:
    """Whether code holds a sentence or so, as in a comment or a string, that was not given."""
    lines = (line[:_MAX_LINE] for line in source.splitlines())
    return any(words not in given for line in lines for words in _PROSE.findall(line))


@lru_cache(maxsize=256)
def assigned_in(source: str) -> frozenset[str]:
    """Like `assigned`, with a fair guess for a cell that has a syntax error."""
    if tree := parse(source):
        return frozenset(assigned(tree))
    return frozenset(function or name for function, name in _ASSIGNMENT.findall(source))


def worksheet_names(source: str) -> list[str]:
    return _WORKSHEET_NAME.findall(source)


def worksheet_settings(source: str) -> list[str]:
    """The arguments of ``Worksheet(...)`` that decide a student's rows."""
    return [
        ast.dump(argument)
        for call in ast.walk(parse(source) or ast.Module([], []))
        if isinstance(call, ast.Call) and ast.unparse(call.func).endswith("Worksheet")
        for argument in (*call.args, *call.keywords)
        if getattr(argument, "arg", None) not in _JUDGING_ONLY
    ]


def same_text(source: str) -> str:
    """A form of the text that editors' changes to spacing do not alter."""
    return "\n".join(line.rstrip() for line in source.splitlines() if line.strip())
