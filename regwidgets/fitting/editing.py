"""Refitting a model on changed data: edited cells, rows left out, or what-if columns."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from regwidgets.errors import ModelError
from regwidgets.fitting.columns import read_column
from regwidgets.fitting.design import build
from regwidgets.fitting.expressions import Factor
from regwidgets.fitting.formula import Term
from regwidgets.fitting.model import Model
from regwidgets.fitting.names import listing

# A row's position among the model's rows, a data column, and its new value.
Edit = tuple[int, str, float]


def edited(model: Model, edits: Collection[Edit], left_out: Collection[int]) -> Model:
    """Refit from the data up, with `edits` made and without the rows at `left_out`."""
    if not edits and not left_out:
        return model
    design = model._design
    data = design.data.copy(deep=False)
    for name in {column for _, column, _ in edits}:
        values = np.array(read_column(data, name, as_groups=False))
        for position, column, value in edits:
            if column == name:
                values[design.rows[position]] = value
        data[name] = values
    refit = Model(build(design.formula, data, np.delete(design.rows, list(left_out))))
    if lost := [name for name in model.columns if name not in refit.columns]:
        raise ModelError(
            f"That would empty a group and remove {listing(lost)}, so the coefficients could "
            "change their meaning. Keep a row of each group, or take the group out of the data."
        )
    return refit


def all_rows(model: Model) -> pd.DataFrame:
    """A copy of the data behind `model`, incomplete rows included."""
    return model._design.data.copy()


def without_positions(data: pd.DataFrame, model: Model, positions: Collection[int]) -> pd.DataFrame:
    """Remove from `data`, which has all the rows behind `model`, some that `model` uses."""
    return data.take(np.delete(np.arange(len(data)), model._design.rows[list(positions)]))


def term_of(model: Model, column: str) -> Term:
    """The term that a predictor column belongs to."""
    owners = zip(model._design.formula.terms, model.term_columns.values(), strict=True)
    return next(term for term, columns in owners if column in columns)


def entangled(model: Model, column: str) -> list[str]:
    """The other parts of the formula that would change if the data behind `column` did."""
    formula, own = model._design.formula, term_of(model, column)
    parts = [*formula.terms, Term((formula.outcome,))]
    return [part.name for part in parts if part != own and part.columns & own.columns]


def siblings(model: Model, column: str) -> list[str]:
    """The other columns of a predictor column's term."""
    return [name for name in model.term_columns[term_of(model, column).name] if name != column]


def companions(model: Model, column: str) -> list[str]:
    """The predictors that cannot be held fixed while `column` changes."""
    grouped = any(model._design.groups(f) is not None for f in term_of(model, column).factors)
    terms = [name for name in entangled(model, column) if name != model.outcome]
    return terms if grouped else siblings(model, column) + terms


def is_indicator(model: Model, column: str) -> bool:
    """Whether a predictor column holds only 0 and 1."""
    design = model._design
    values = design.matrix[:, design.names.index(column)]
    return bool(np.all((values == 0) | (values == 1)))


def why_fixed(model: Model, column: str | None) -> str | None:
    """Why a predictor column (or the outcome, for None) cannot be edited, if it cannot."""
    if column is None:
        name, factor = model.outcome, model._design.formula.outcome
    else:
        name, (factor, *others) = column, term_of(model, column).factors
        if others:
            return f"{name} is a product of several columns"
        if is_indicator(model, column):
            return f"{name} is an indicator, which can only be 0 or 1"
        if model._design.groups(factor) is not None:
            return f"{name} codes groups"
        if parts := entangled(model, column):
            return f"moving {name} would also move {listing(parts)}"
    return f"{name} cannot be traced back to one value" if factor.invert(1.0) is None else None


def cell_for(model: Model, column: str | None, value: float) -> tuple[str, float]:
    """The data column, and its value, that give a predictor column or the outcome this `value`."""
    formula = model._design.formula
    factor = formula.outcome if column is None else term_of(model, column).factors[0]
    original = factor.invert(value)
    if original is None or not np.isfinite(original):
        raise ModelError(f"{factor.label} cannot be {value:.4g}. Choose a place nearer the rest.")
    return factor.uses[0].column, original


def with_values(model: Model, values: Mapping[str, np.ndarray]) -> Model:
    """Refit with other numbers in place of the outcome or of one-column terms, named by label."""
    formula, data = model._design.formula, model.data
    for name, column in values.items():
        data[name] = column
    terms = [Term((Factor.of_column(t.name),)) if t.name in values else t for t in formula.terms]
    outcome = Factor.of_column(model.outcome) if model.outcome in values else formula.outcome
    return Model(build(replace(formula, outcome=outcome, terms=tuple(terms)), data))
