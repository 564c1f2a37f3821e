"""From a formula and a DataFrame to the outcome vector and the design matrix."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regwidgets.errors import ModelError
from regwidgets.fitting import limits
from regwidgets.fitting.columns import read_column
from regwidgets.fitting.expressions import Factor
from regwidgets.fitting.formula import INTERCEPT, Encoded, Formula, Term, encode
from regwidgets.fitting.names import listing

Values = dict[str, np.ndarray | pd.Categorical]


@dataclass(frozen=True, eq=False)
class Design:
    """The numbers that one model is fitted to.

    `rows` are the positions in `data` of the rows in use. `matrix` leaves out the intercept's
    column of ones; `spans` gives each term's columns of it.
    """

    formula: Formula
    data: pd.DataFrame
    rows: np.ndarray
    values: Values
    y: np.ndarray
    matrix: np.ndarray
    names: tuple[str, ...]
    spans: dict[str, range]

    @property
    def index(self) -> pd.Index:
        """Labels of the rows in use."""
        return self.data.index if len(self.rows) == len(self.data) else self.data.index[self.rows]

    def groups(self, factor: Factor) -> pd.Categorical | None:
        """Each row's group, if `factor` is a column of groups."""
        values = self.values[factor.uses[0].alias]
        plain = factor.is_column or factor.uses[0].as_groups
        return values if plain and isinstance(values, pd.Categorical) else None

    def keeping(self, names: Collection[str]) -> "Design":
        """The design of a smaller model on the same rows."""
        terms = [term for term in self.formula.terms if term.name in names]
        formula = self.formula.with_terms(terms)
        if not formula.intercept or any(len(term.factors) > 1 for term in terms):
            # How many indicators a group needs can depend on the terms that have just left.
            return _encode(formula, self.data, self.rows, self.values)
        kept = [column for term in terms for column in self.spans[term.name]]
        return replace(
            self,
            formula=formula,
            matrix=self.matrix[:, kept],
            names=tuple(self.names[column] for column in kept),
            spans=_spans(terms, [len(self.spans[term.name]) for term in terms]),
        )

    def encode_new(self, data: pd.DataFrame) -> np.ndarray:
        """The design matrix of other rows, all NaN where a row lacks a predictor."""
        formula = self.formula
        values: Values = {}
        for use in {use for term in formula.terms for f in term.factors for use in f.uses}:
            fitted = self.values[use.alias]
            column = read_column(data, use.column, isinstance(fitted, pd.Categorical))
            if isinstance(column, pd.Categorical):
                if not isinstance(fitted, pd.Categorical):
                    raise ModelError(f"Column {use.column!r} must hold numbers, as in the fit.")
                unseen = column.remove_unused_categories().categories.difference(fitted.categories)
                if len(unseen):
                    raise ModelError(
                        f"The fit had no rows with {use.column} = {listing(unseen)}, so it can "
                        f"predict only for {listing(fitted.categories)}."
                    )
                column = column.set_categories(fitted.categories)
            values[use.alias] = column
        complete = _complete(values, np.arange(len(data)))
        matrix = np.full((len(data), len(self.names)), np.nan)
        if len(complete) and self.names:
            frame = pd.DataFrame({alias: column[complete] for alias, column in values.items()})
            encoded = _encode_terms(formula, self.values, len(self.rows)).again(frame)
            matrix[complete] = encoded[:, int(formula.intercept) :]
            _require_finite(matrix[complete], self.names, data, complete)
        return matrix


def build(formula: Formula, data: pd.DataFrame, rows: np.ndarray | None = None) -> Design:
    """Build the design on those of `rows` (all by default) that have every value it needs."""
    values = {use.alias: read_column(data, use.column, use.as_groups) for use in formula.uses}
    _require_usable_outcome(formula, values)
    if not len(data):
        raise ModelError("The data has no rows. Check the file or the filter that made it.")
    complete = _complete(values, np.arange(len(data)) if rows is None else rows)
    if not len(complete):
        gaps = [use.column for use in formula.uses if pd.isna(values[use.alias]).any()]
        raise ModelError(
            "No rows are left to fit."
            + (f" Each lacks a value in {listing(gaps)}: fill or leave out those." if gaps else "")
        )
    for use in formula.uses:
        column = values[use.alias][complete]
        if isinstance(column, pd.Categorical):
            column = column.remove_unused_categories()
            limits.require_at_most(
                len(column.categories),
                limits.MAX_LEVELS,
                f"groups in column {use.column!r}",
                "Merge the rare ones, or leave the column out.",
            )
        else:
            _require_finite(column[:, None], [f"Column {use.column!r}"], data, complete)
        values[use.alias] = column
    return _encode(formula, data, complete, values)


def _complete(values: Values, rows: np.ndarray) -> np.ndarray:
    for column in values.values():
        missing = pd.isna(column)
        if missing.any():
            rows = rows[~missing[rows]]
    return rows


def _require_usable_outcome(formula: Formula, values: Values) -> None:
    outcome = formula.outcome
    if outcome.is_column and isinstance(groups := values[outcome.code], pd.Categorical):
        raise ModelError(
            f"The outcome {outcome.label!r} holds text or groups ({listing(groups.categories)}). "
            "Linear regression needs a numeric outcome: choose or recode one."
        )
    predictors = {column for term in formula.terms for column in term.columns}
    if predictors >= {use.column for use in outcome.uses}:
        raise ModelError(
            f"The outcome {outcome.label!r} is also among the predictors. "
            "Remove it from the right of the '~'."
        )


def _require_finite(
    matrix: np.ndarray, names: Collection[str], data: pd.DataFrame, rows: np.ndarray
) -> None:
    finite = np.isfinite(matrix)
    if not finite.all():
        row, column = np.argwhere(~finite)[0]
        fault = "undefined" if np.isnan(matrix[row, column]) else "infinite"
        raise ModelError(
            f"{list(names)[column]} is {fault} in row {data.index[rows[row]]}. "
            "Correct that row or leave it out."
        )


def _spans(terms: Collection[Term], widths: Collection[int]) -> dict[str, range]:
    ends = np.cumsum(list(widths), dtype=int)
    return {
        term.name: range(end - width, end)
        for term, width, end in zip(terms, widths, ends, strict=True)
    }


def _encode_terms(formula: Formula, values: Values, n_rows: int) -> Encoded:
    return encode(formula.terms, formula.intercept, pd.DataFrame(values, index=range(n_rows)))


def _encode(formula: Formula, data: pd.DataFrame, rows: np.ndarray, values: Values) -> Design:
    def most_columns(factor: Factor) -> int:
        column = values[factor.uses[0].alias]
        if not isinstance(column, pd.Categorical):
            return 1
        if len(column.categories) < 2:
            raise ModelError(
                f"Column {factor.uses[0].column!r} has only one group, {column[0]!r}, in the rows "
                "used, so it cannot explain anything. Leave it out."
            )
        return len(column.categories) - 1

    terms = formula.terms
    if not terms and not formula.intercept:
        raise ModelError("The model has no predictors and no intercept. Add one or the other.")
    limits.require_size(len(rows), sum(math.prod(map(most_columns, t.factors)) for t in terms))

    plain = [t.factors[0] for t in terms if len(t.factors) == 1 and t.factors[0].is_column]
    if len(plain) == len(terms) and all(isinstance(values[f.code], np.ndarray) for f in plain):
        # Plain numbers are their own encoding.
        matrix = np.array([values[f.code] for f in plain]).reshape(len(terms), len(rows)).T
        names, widths = tuple(f.label for f in plain), (1,) * len(terms)
    else:
        encoded = _encode_terms(formula, values, len(rows))
        skip = int(formula.intercept)
        matrix, names, widths = encoded.matrix[:, skip:], encoded.names[skip:], encoded.widths
        limits.require_size(*matrix.shape)
        _require_finite(matrix, names, data, rows)
    if INTERCEPT in names:
        raise ModelError(f"{INTERCEPT!r} is the name of the constant. Rename or drop that column.")
    if 0 in widths:
        raise ModelError(
            f"{terms[widths.index(0)].name} adds nothing to the terms before it. Leave it out."
        )
    y = _outcome(formula.outcome, values)
    _require_finite(y[:, None], [formula.outcome.label], data, rows)
    return Design(formula, data, rows, values, y, matrix, names, _spans(terms, widths))


def _outcome(outcome: Factor, values: Values) -> np.ndarray:
    if outcome.is_column:
        return np.asarray(values[outcome.code])
    frame = pd.DataFrame({use.alias: values[use.alias] for use in outcome.uses})
    matrix = encode((Term((outcome,)),), False, frame).matrix
    if matrix.shape[1] != 1:
        raise ModelError(f"The outcome {outcome.label} must be a single column of numbers.")
    return matrix[:, 0]
