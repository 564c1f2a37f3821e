"""Reading one factor of a formula, such as ``np.log(x)`` or ``C(g)``, as a Python expression."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

# A quoted string (left alone) or a name in backticks.
_QUOTED = re.compile(r"""("[^"]*"|'[^']*')|`([^`]*)`""")
_MODULES = ("np", "contr")
_INVERSES: dict[str, Callable[[float], float]] = {
    "I": float,
    "log": np.exp,
    "log1p": np.expm1,
    "log2": np.exp2,
    "log10": lambda value: np.power(10.0, value),
    "exp": np.log,
    "sqrt": lambda value: value**2 if value >= 0 else np.nan,
}


@dataclass(frozen=True)
class Use:
    """One column of the data as a formula uses it."""

    column: str
    as_groups: bool = False

    @property
    def alias(self) -> str:
        """A plain identifier for the column, so that one named ``C`` cannot hide ``C()``."""
        return f"_{'groups' if self.as_groups else 'column'}_{self.column.encode().hex()}_"


@dataclass(frozen=True)
class Factor:
    """A column or a function of columns: `label` for people, `code` over aliases for formulaic."""

    label: str
    code: str
    uses: tuple[Use, ...]

    @classmethod
    def of_column(cls, column: str, as_groups: bool = False) -> "Factor":
        """The column as it stands."""
        use = Use(column, as_groups)
        return cls(column, use.alias, (use,))

    @classmethod
    def of_expression(cls, text: str, columns: Collection[str], known: Collection[str]) -> "Factor":
        """Read `text`, in which every name is a column unless it is a `known` helper."""
        reader = _Reader(text, columns, known)
        return cls(text, ast.unparse(reader.tree), tuple(dict.fromkeys(reader.uses)))

    @property
    def is_column(self) -> bool:
        """Whether no function is applied."""
        return len(self.uses) == 1 and self.code == self.uses[0].alias

    @property
    def is_call(self) -> bool:
        """Whether it is one function call, and so needs no braces in a formula."""
        return isinstance(ast.parse(self.code, mode="eval").body, ast.Call)

    @property
    def powers(self) -> Counter[str]:
        """The factor as a product of powers: ``I(x**2)`` is ``{x: 2}``."""
        if self.is_column or (len(self.uses) == 1 and self.uses[0].as_groups):
            return Counter([Use(self.uses[0].column).alias])
        return _powers(ast.parse(self.code, mode="eval").body)

    def invert(self, value: float) -> float | None:
        """The column value that makes this factor `value`, or None if there is no such formula."""
        if len(self.uses) != 1 or self.uses[0].as_groups:
            return None
        with np.errstate(all="ignore"):
            return _invert(ast.parse(self.code, mode="eval").body, np.float64(value))


class _Reader(ast.NodeTransformer):
    """Puts aliases in place of column names and notes which columns are used."""

    def __init__(self, text: str, columns: Collection[str], known: Collection[str]) -> None:
        self.columns, self.known = columns, known
        self.uses: list[Use] = []
        source = _QUOTED.sub(lambda match: match[1] or f"Q({match[2]!r})", text)
        self.tree = self.visit(ast.parse(source.strip(), mode="eval").body)

    def use(self, column: str) -> ast.Name:
        self.uses.append(Use(column))
        return ast.Name(self.uses[-1].alias)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return node if node.id in self.known and node.id not in self.columns else self.use(node.id)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        dotted = ast.unparse(node)
        if dotted in self.columns:
            return self.use(dotted)
        return node if dotted.split(".")[0] in _MODULES else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name("Q"), [ast.Constant(str(column))]):
                return self.use(column)
        if not isinstance(node.func, ast.Name):
            node.func = self.visit(node.func)
        before = len(self.uses)
        node.args = [self.visit(argument) for argument in node.args]
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        match node:
            case ast.Call(ast.Name("C"), [ast.Name(), *_]) if len(self.uses) > before:
                self.uses[before] = Use(self.uses[before].column, as_groups=True)
                node.args[0] = ast.Name(self.uses[before].alias)
        return node


def _powers(node: ast.expr) -> Counter[str]:
    match node:
        case ast.Call(ast.Name("I"), [inner]):
            return _powers(inner)
        case ast.BinOp(inner, ast.Mult() | ast.Div(), ast.Constant()) | ast.BinOp(
            ast.Constant(), ast.Mult(), inner
        ):
            return _powers(inner)
        case ast.BinOp(left, ast.Mult(), right):
            return _powers(left) + _powers(right)
        case ast.Call(ast.Attribute(attr="square"), [base]):
            return _powers(base) + _powers(base)
        case ast.BinOp(base, ast.Pow(), ast.Constant(int(degree))) | ast.Call(
            ast.Attribute(attr="power"), [base, ast.Constant(int(degree))]
        ):
            return Counter({name: power * degree for name, power in _powers(base).items()})
    return Counter([ast.unparse(node)])


def _invert(node: ast.expr, value: float) -> float | None:
    """Undo the outermost operation, then the next, down to the column."""
    match node:
        case ast.Name():
            return float(value)
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [inner], []) if name in _INVERSES:
            return _invert(inner, np.float64(_INVERSES[name](value)))
        case ast.BinOp(inner, operator, ast.Constant(int(number) | float(number))):
            undone = {
                ast.Add: value - number,
                ast.Sub: value + number,
                ast.Mult: value / number,
                ast.Div: value * number,
            }
        case ast.BinOp(ast.Constant(int(number) | float(number)), operator, inner):
            undone = {
                ast.Add: value - number,
                ast.Sub: number - value,
                ast.Mult: value / number,
                ast.Div: number / value,
            }
        case _:
            return None
    return _invert(inner, undone[type(operator)]) if type(operator) in undone else None
