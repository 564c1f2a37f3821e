"""Collinearity: the auxiliary regression, and the VIFs that come from it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regwidgets.errors import ModelError
from regwidgets.fitting import Model, Solution, least_squares
from regwidgets.questions.key import Mistake, Question, Value, entries
from regwidgets.questions.kinds.r_squared import wrong_scale
from regwidgets.questions.kinds.shared import (
    from_other_model,
    matrix,
    other_model,
    predictors,
    shared,
)
from regwidgets.questions.sample import Sample

_NOT_INVERTED = "That is an R², or what it leaves over. The VIF is 1 / (1 − R²)."
_OFF_BY_ONE = (
    "That belongs to another column. After add_constant the constant is column 0, "
    "so each predictor's index is one higher."
)


def _split(model: Model, column: str) -> tuple[np.ndarray, np.ndarray]:
    """One predictor's values, and those of the others."""
    at = predictors(model).index(column)
    return matrix(model)[:, at], np.delete(matrix(model), at, axis=1)


@shared
def _auxiliary(model: Model, column: str) -> Solution:
    """Regress one predictor on the others."""
    model.require_intercept("The VIF")
    if len(predictors(model)) < 2:
        raise ModelError("A question on collinearity needs two or more predictors.")
    if (column,) not in model.term_columns.values():
        raise ModelError(f"{column} is one of a term's several columns, so it has no VIF by hand.")
    return least_squares(*_split(model, column))


def _wrong_r_squared(model: Model, column: str) -> Iterator[tuple[str, float, str]]:
    """Name, R² and hint for each regression that a student may take for the auxiliary one."""
    x, others = _split(model, column)
    yield (
        "no-constant",
        least_squares(x, others, intercept=False).r_squared,
        "The regression of one predictor on the others has no intercept. Use sm.add_constant.",
    )
    yield (
        "outcome-model",
        model.r_squared,
        f"You used the R² of the model for {model.outcome}. Regress a predictor on the others.",
    )
    if model.df_residual > 1 and model.rss > 0:
        yield (
            "outcome-among-predictors",
            least_squares(x, np.column_stack([others, model.y])).r_squared,
            f"{model.outcome} is among your predictors. Collinearity does not involve the outcome.",
        )
    if others.shape[1] > 1:
        yield (
            "pairwise-only",
            float(np.max(np.corrcoef(x, others, rowvar=False)[0, 1:] ** 2)),
            "You used the correlation with one other predictor. Regress on all of them together.",
        )
    auxiliary = _auxiliary(model, column)
    yield "adjusted", auxiliary.adj_r_squared, "You used adjusted R². Use the plain one."
    yield "not-squared", math.sqrt(auxiliary.r_squared), "You used R where R² belongs. Square it."


def _inflation(r_squared: float) -> float:
    return 1 / (1 - r_squared) if r_squared < 1 else math.nan


def _constant_vifs(model: Model) -> tuple[float, float]:
    """What variance_inflation_factor gives for the constant: from statsmodels 0.15, and before."""
    ones = np.ones(model.n_rows)
    explained = least_squares(ones, matrix(model), intercept=False).r_squared
    return 1.0, _inflation(explained)


def _vif_slips(model: Model, column: str) -> Iterator[Mistake]:
    r_squared = _auxiliary(model, column).r_squared
    for name, wrong, hint in _wrong_r_squared(model, column):
        yield Mistake(name, _inflation(wrong), hint)
    yield Mistake("not-inverted", r_squared, _NOT_INVERTED)
    yield Mistake("not-inverted", 1 - r_squared, _NOT_INVERTED)
    yield Mistake(
        "square-root",
        math.sqrt(_inflation(r_squared)),
        "That is √VIF, the factor for the standard error. The VIF is the one for the variance.",
    )


@dataclass(frozen=True)
class _AboutOnePredictor(Question):
    formula: str
    of: str
    confused_with: str | None = None
    widget = "CollinearityBootstrap"

    def _locate(self, sample: Sample) -> tuple[Model, str]:
        model = sample.fit(self.formula)
        return model, model.resolve_column(self.of)


@dataclass(frozen=True)
class AuxiliaryRSquared(_AboutOnePredictor):
    """The R² of the predictor `of` regressed on the formula's other predictors."""

    def right(self, sample: Sample) -> float:
        return _auxiliary(*self._locate(sample)).r_squared

    def printed(self, sample: Sample) -> Iterator[float]:
        yield round(self.right(sample), 3)

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        right = self.right(sample)
        yield from (Mistake(*slip) for slip in _wrong_r_squared(*self._locate(sample)))
        yield from wrong_scale(right)
        yield from other_model(self, sample)
        yield Mistake("vif", _inflation(right), "That is the VIF. Give the R² that it comes from.")


@dataclass(frozen=True)
class VIF(_AboutOnePredictor):
    """The variance inflation factor of the predictor `of`."""

    def right(self, sample: Sample) -> float:
        model, column = self._locate(sample)
        # From the sums of squares, since 1 - R² has few digits left when the VIF is huge.
        auxiliary = _auxiliary(model, column)
        return auxiliary.tss / auxiliary.rss

    def also(self, sample: Sample) -> list[float]:
        return sample.from_rounded(_inflation, AuxiliaryRSquared(self.formula, self.of))

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        model, column = self._locate(sample)
        yield from _vif_slips(model, column)
        yield from other_model(self, sample)
        names = predictors(model)
        at = names.index(column)
        if at == 0:
            yield from (Mistake("off-by-one", v, _OFF_BY_ONE) for v in _constant_vifs(model))
        if len(names) > 2:  # Two predictors share one VIF.
            for name, value in model.vif().items():
                if name != column and name in names[max(0, at - 1) : at + 2]:
                    yield Mistake("off-by-one", value, _OFF_BY_ONE)


@dataclass(frozen=True)
class StandardErrorFactor(_AboutOnePredictor):
    """√VIF: how many times wider collinearity makes the standard error of `of`."""

    def right(self, sample: Sample) -> float:
        return math.sqrt(VIF(self.formula, self.of).right(sample))

    def also(self, sample: Sample) -> list[float]:
        return sample.from_rounded(math.sqrt, VIF(self.formula, self.of))

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        model, column = self._locate(sample)
        vif, error = self.right(sample) ** 2, model.std_errors[column]
        for name, wrong, hint in _wrong_r_squared(model, column):
            yield Mistake(name, math.sqrt(_inflation(wrong)), hint)
        yield from other_model(self, sample)
        yield Mistake("vif", vif, "That is the factor for the variance. Take its square root.")
        yield Mistake("squared", vif**2, "Take the VIF's square root, not its square.")
        yield Mistake(
            "standard-error",
            error,
            "That is the standard error itself. The question asks by what factor it grew.",
        )
        yield Mistake(
            "ratio-to-alone",
            error / least_squares(model.y, model.design[column]).std_errors[1],
            "You compared with the one-predictor fit, whose residual variance differs too. "
            "The factor due to collinearity alone comes from the VIF.",
        )


@dataclass(frozen=True)
class VIFTable(Question):
    """Every predictor's VIF, judged as a whole: some slips move only some of them."""

    formula: str
    confused_with: str | None = None
    widget = "CollinearityBootstrap"

    def _entries(self, sample: Sample) -> dict[str, VIF]:
        return {name: VIF(self.formula, name) for name in predictors(sample.fit(self.formula))}

    def right(self, sample: Sample) -> dict[str, float]:
        return {name: entry.right(sample) for name, entry in self._entries(sample).items()}

    def also(self, sample: Sample) -> Iterator[Value]:
        for name, entry in self._entries(sample).items():
            yield from ({name: value} for value in entry.also(sample))

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        model, right = sample.fit(self.formula), self.right(sample)
        for slips in zip(*(_vif_slips(model, name) for name in right), strict=True):
            values = (entries(slip.value)[""] for slip in slips)
            yield Mistake(slips[0].name, dict(zip(right, values, strict=True)), slips[0].hint)
        for first in _constant_vifs(model):
            shifted = dict(zip(right, [first, *right.values()], strict=False))
            yield Mistake("off-by-one", shifted, _OFF_BY_ONE)
        if self.confused_with:
            yield from_other_model(model, sample.fit(self.confused_with).vif().reindex(list(right)))
