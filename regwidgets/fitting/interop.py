"""Passing models to and from statsmodels."""

import warnings
from typing import Any

import numpy as np
from statsmodels.regression.linear_model import OLS

from regwidgets.errors import ModelError
from regwidgets.fitting.model import Model, fit


def as_model(source: Any, data: Any = None) -> Model:
    """Make a `Model` of a formula and data, of a `Model`, or of a fitted ``smf.ols`` result."""
    if isinstance(source, str):
        if data is None:
            raise ModelError(f"The formula {source!r} needs data: pass a DataFrame after it.")
        return fit(source, data)
    origin = getattr(source, "model", None)
    if not isinstance(source, Model) and not (type(origin) is OLS and hasattr(origin, "formula")):
        raise ModelError(
            f"Cannot use {type(origin or source).__name__} here. Pass a formula and a DataFrame, "
            "the result of rw.fit(...), or the result of smf.ols(...).fit()."
        )
    if data is not None:
        raise ModelError("A fitted model brings its own data. Leave out the data argument.")
    if isinstance(source, Model):
        return source
    if getattr(source, "cov_type", None) != "nonrobust":
        raise ModelError(
            "This result was fitted with robust errors or a penalty, and regwidgets shows ordinary "
            "least squares only. Pass smf.ols(...).fit() with no arguments."
        )
    model = fit(source.model.formula, source.model.data.frame)
    if not _same_fit(source, model):
        raise ModelError(
            "regwidgets would show other numbers than this result has. The data changed after the "
            "fit, it has a penalty, or statsmodels read the formula differently, as it does "
            "scale() and some contrasts. Pass the formula and data to see regwidgets' own fit."
        )
    return model


def _same_fit(theirs: Any, ours: Model) -> bool:
    """Whether both have the same outcome, fitted values and columns, whatever their order."""
    columns = dict(zip(theirs.model.exog_names, theirs.model.exog.T, strict=False))
    if theirs.model.exog.shape != (ours.n_rows, len(ours.columns)):
        return False

    def alike(first: Any, second: Any) -> bool:
        return bool(np.linalg.norm(first - second) <= 1e-6 * np.linalg.norm(second))

    # The two libraries spell some names differently.
    for name, column in zip(ours._design.names, ours._design.matrix.T, strict=True):
        candidates = [columns[name]] if name in columns else columns.values()
        if not any(alike(candidate, column) for candidate in candidates):
            return False
    y = ours._design.y
    return alike(theirs.model.endog, y) and alike(theirs.fittedvalues, y - ours._solution.residuals)


def to_statsmodels(model: Model) -> Any:
    """Refit `model` on its labelled columns, and check that the answer survived."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        result = OLS(model.y, model.design).fit()
    drift = np.abs(result.params - model.coefficients)
    allowed = 1e-6 * (model.std_errors + model.coefficients.abs())
    if result.df_resid != model.df_residual or (model.rss and (drift > allowed).any()):
        raise ModelError(
            "In these units statsmodels gets other coefficients, through rounding. "
            "Centre or rescale the very large or very small columns, and fit again."
        )
    return result
