"""Formulas: parsing them and turning them into numbers. The only module that uses formulaic."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from keyword import iskeyword
from typing import Any

import formulaic
import numpy as np
import pandas as pd
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.formula import SimpleFormula
from formulaic.parser import DefaultFormulaParser, types
from formulaic.transforms import TRANSFORMS

from regwidgets.errors import ModelError
from regwidgets.fitting import limits
from regwidgets.fitting.expressions import Factor, Use

INTERCEPT = "Intercept"
_EXAMPLE = 'Write it like "y ~ x + z", with backticks around a name such as `head length`.'


@dataclass(frozen=True)
class Term:
    """One predictor of a model: a factor, or a product of factors."""

    factors: tuple[Factor, ...]

    @property
    def name(self) -> str:
        """The term as tables show it."""
        return ":".join(factor.label for factor in self.factors)

    @property
    def columns(self) -> set[str]:
        """The data columns that it is made from."""
        return {use.column for factor in self.factors for use in factor.uses}

    @property
    def powers(self) -> Counter[str]:
        """The term as a product of powers. ``a.powers < b.powers`` means that b contains a."""
        return sum((factor.powers for factor in self.factors), Counter())


@dataclass(frozen=True)
class Formula:
    """A parsed formula."""

    outcome: Factor
    terms: tuple[Term, ...]
    intercept: bool

    @property
    def uses(self) -> tuple[Use, ...]:
        """Every use of a data column, the outcome's first."""
        factors = [self.outcome, *(factor for term in self.terms for factor in term.factors)]
        return tuple(dict.fromkeys(use for factor in factors for use in factor.uses))

    def with_terms(self, terms: Iterable[Term]) -> "Formula":
        """The same outcome on other terms."""
        return replace(self, terms=tuple(terms))

    def __str__(self) -> str:
        terms = [":".join(map(_typed, term.factors)) for term in self.terms]
        if not self.intercept:
            terms.insert(0, "0")
        return f"{_typed(self.outcome)} ~ {' + '.join(terms) or '1'}"


def _quoted(name: str) -> str:
    return name if name.isidentifier() and not iskeyword(name) else f"`{name}`"


def _typed(factor: Factor) -> str:
    if not factor.is_column:
        return factor.label if factor.is_call else f"{{{factor.label}}}"
    name = _quoted(factor.label)
    return f"C({name})" if factor.uses[0].as_groups else name


@lru_cache(maxsize=256)
def parse(text: str, columns: tuple[str, ...]) -> Formula:
    """Parse `text` for data that has `columns`."""
    limits.require_at_most(
        len(text), limits.MAX_FORMULA_LENGTH, "characters in a formula", "Use fewer terms."
    )
    # formulaic restores backticks by text replacement, which turns exp(`x`) into e`x`p(`x`).
    text = re.sub("`([^`]*)`", lambda match: _quoted(match[1]), text)
    parser = DefaultFormulaParser()
    try:
        if "*" in text or "^" in text or ":" in text or "/" in text:
            size = _most_terms(parser.get_ast(text), len(columns))
            limits.require_at_most(size, 2 * limits.MAX_COLUMNS, "terms", "Use fewer interactions.")
        parsed: Any = formulaic.Formula(
            text, _context={"__formulaic_variables_available__": list(columns)}
        )
        sides = getattr(parsed, "lhs", None), getattr(parsed, "rhs", None)
        outcomes, predictors = sides
        if not isinstance(outcomes, SimpleFormula) or not isinstance(predictors, SimpleFormula):
            raise ModelError(f"The formula {text!r} needs one outcome and one '~'. {_EXAMPLE}")
        if len(outcomes) != 1 or len(outcomes[0].factors) != 1:
            raise ModelError(f"The formula {text!r} must have exactly one outcome. {_EXAMPLE}")
        outcome = _factor(outcomes[0].factors[0], columns)
        terms = [
            Term(tuple(_factor(factor, columns) for factor in term.factors))
            for term in predictors
            if term != "1"
        ]
    except (FormulaicError, SyntaxError, RecursionError) as error:
        reason = str(error).splitlines()[0].rstrip(".")
        raise ModelError(f"The formula {text!r} cannot be read: {reason}. {_EXAMPLE}") from None
    return Formula(outcome, tuple(terms), intercept=len(terms) < len(predictors))


def _factor(factor: types.Factor, columns: Collection[str]) -> Factor:
    if factor.eval_method is types.Factor.EvalMethod.LOOKUP:
        return Factor.of_column(factor.expr)
    result = Factor.of_expression(factor.expr, columns, TRANSFORMS)
    if not result.uses:
        raise ModelError(f"{factor.expr} in the formula uses no column. For a product, use I(2*x).")
    if "^" in result.code:
        raise ModelError(f"In {factor.expr}, Python reads ^ as 'xor'. Write a power as I(x**2).")
    return result


def _most_terms(node: Any, n_columns: int) -> int:
    """Bound the number of terms without expanding them, and catch ``x**2`` on the way."""
    if not isinstance(node, types.ASTNode):
        return n_columns if str(node) == "." else 1
    sizes = [_most_terms(argument, n_columns) for argument in node.args]
    match node.operator.symbol:
        case "**" | "^":
            base, power = node.args
            if sizes[0] == 1 or not str(power).isdigit():
                name = "x" if isinstance(base, types.ASTNode) else str(base)
                name = name if "(" in name else _quoted(name)
                power = 2 if isinstance(power, types.ASTNode) else power
                raise ModelError(
                    f"In a formula, {node.operator.symbol} crosses terms and does not raise to a "
                    f"power. For a power, write I({name}**{power})."
                )
            return int(sizes[0] ** min(int(str(power)), 12))
        case "*":
            return math.prod(sizes) + sum(sizes)
        case ":":
            return math.prod(sizes)
    return sum(sizes) or n_columns


@dataclass(frozen=True)
class Encoded:
    """Terms as numbers, with what it takes to encode new rows in the same way."""

    matrix: np.ndarray
    names: tuple[str, ...]
    widths: tuple[int, ...]
    spec: Any

    def again(self, frame: pd.DataFrame) -> np.ndarray:
        """Encode other rows with the levels, centres and scales learnt from the first."""
        return np.asarray(_materialize(self.spec, frame, {}), dtype=float)


def encode(terms: tuple[Term, ...], intercept: bool, frame: pd.DataFrame) -> Encoded:
    """Make the model columns of `terms` from `frame`, whose columns are named by alias."""
    labels = {factor.code: factor.label for term in terms for factor in term.factors}
    parts = [
        types.Term(
            types.Factor(factor.code, eval_method="lookup" if factor.is_column else "python")
            for factor in term.factors
        )
        for term in terms
    ]
    constant = [types.Term([types.Factor("1", eval_method="literal")])] * intercept
    spec = formulaic.ModelSpec(
        formula=SimpleFormula(constant + parts, _ordering="none"),
        output="numpy",
        na_action="ignore",
    )
    matrix = _materialize(spec, frame, labels)
    spec = matrix.model_spec
    return Encoded(
        np.asarray(matrix, dtype=float),
        tuple(_relabel(name, labels) for name in spec.column_names),
        tuple(len(row.columns) for row in spec.structure[len(constant) :]),
        spec,
    )


def _materialize(spec: Any, frame: pd.DataFrame, labels: dict[str, str]) -> Any:
    try:
        # The caller finds and names any value that a function could not compute.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # With C(g, levels=...), rows of an unlisted group would silently join the reference.
            warnings.simplefilter("error", DataMismatchWarning)
            return formulaic.model_matrix(spec, frame, context={})
    except (FormulaicError, DataMismatchWarning, ValueError, TypeError) as error:
        reason = _relabel(str(error), labels)
        raise ModelError(
            f"The formula cannot be computed. {reason} A formula can use the data's columns, "
            "np.*, I(), C(), poly(), center() and scale(); add anything else as a new column."
        ) from None


def _relabel(text: str, labels: dict[str, str]) -> str:
    if text in labels or not labels:
        return labels.get(text, text)
    longest_first = sorted(labels, key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), lambda match: labels[match[0]], text)
