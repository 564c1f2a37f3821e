"""Collinearity: the auxiliary regression, and the VIFs that come from it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from regwidgets.errors import ModelError
from regwidgets.fitting import Model, Solution, least_squares
from regwidgets.questions.key import Key, Mistake, Question, entries
from regwidgets.questions.kinds.r_squared import wrong_scale
from regwidgets.questions.kinds.shared import other_model, predictors
from regwidgets.questions.sample import Sample

_NOT_INVERTED = "That is an R², or what it leaves over. The VIF is 1 / (1 − R²)."
_OFF_BY_ONE = (
    "That belongs to another column. After add_constant the constant is column 0, "
    "so each predictor's index is one higher."
)


def _auxiliary(model: Model, column: str) -> Solution:
    """Regress one predictor on the others."""
    model.require_intercept("The VIF")
    if len(predictors(model)) < 2:
        raise ModelError("A question on collinearity needs two or more predictors.")
    if (column,) not in model.term_columns.values():
        raise ModelError(f"{column} is one of a term's several columns, so it has no VIF by hand.")
    design = model.design[predictors(model)]
    return least_squares(design[column], design.drop(columns=column))


def _wrong_r_squared(model: Model, column: str) -> Iterator[tuple[str, float, str]]:
    """Name, R² and hint for each regression that a student may take for the auxiliary one."""
    design = model.design[predictors(model)]
    x, others = design[column].to_numpy(), design.drop(columns=column).to_numpy()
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


def _r_squared_key(model: Model, column: str) -> Key:
    r_squared = _auxiliary(model, column).r_squared
    return Key(r_squared, printed=[round(r_squared, 3)])


def _vif(model: Model, column: str) -> float:
    return _inflation(_auxiliary(model, column).r_squared)


def _constant_vifs(model: Model) -> tuple[float, float]:
    """What variance_inflation_factor gives for the constant: from statsmodels 0.15, and before."""
    ones = np.ones(model.n_rows)
    explained = least_squares(ones, model.design[predictors(model)], intercept=False).r_squared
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

    def _rival(self, sample: Sample, measure: Callable[[Model, str], float]) -> Iterator[Mistake]:
        return other_model(
            sample,
            sample.fit(self.formula),
            self.confused_with,
            lambda other: measure(other, other.resolve_column(self.of)),
        )


@dataclass(frozen=True)
class AuxiliaryRSquared(_AboutOnePredictor):
    """The R² of the predictor `of` regressed on the formula's other predictors."""

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        column = model.resolve_column(self.of)
        right = _auxiliary(model, column).r_squared
        mistakes = [
            *(Mistake(*slip) for slip in _wrong_r_squared(model, column)),
            *wrong_scale(right),
            *self._rival(sample, lambda other, name: _auxiliary(other, name).r_squared),
            Mistake("vif", _inflation(right), "That is the VIF. Give the R² that it comes from."),
        ]
        return Key(right, mistakes, printed=_r_squared_key(model, column).printed)


@dataclass(frozen=True)
class VIF(_AboutOnePredictor):
    """The variance inflation factor of the predictor `of`."""

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        column = model.resolve_column(self.of)
        also = sample.from_rounded(_inflation, _r_squared_key(model, column))
        mistakes = [*_vif_slips(model, column), *self._rival(sample, _vif)]
        names = predictors(model)
        at = names.index(column)
        if at == 0:
            mistakes += [Mistake("off-by-one", v, _OFF_BY_ONE) for v in _constant_vifs(model)]
        if len(names) > 2:  # Two predictors share one VIF.
            factors = model.vif()
            mistakes += [
                Mistake("off-by-one", factors[name], _OFF_BY_ONE)
                for name in names[max(0, at - 1) : at + 2]
                if name != column and name in factors
            ]
        return Key(_vif(model, column), mistakes, also)


@dataclass(frozen=True)
class StandardErrorFactor(_AboutOnePredictor):
    """√VIF: how many times wider collinearity makes the standard error of `of`."""

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        column = model.resolve_column(self.of)
        vif = _vif(model, column)
        earlier = Key(vif, also=sample.from_rounded(_inflation, _r_squared_key(model, column)))
        alone = least_squares(model.y, model.design[column]).std_errors[1]
        mistakes = [
            *(
                Mistake(name, math.sqrt(_inflation(wrong)), hint)
                for name, wrong, hint in _wrong_r_squared(model, column)
            ),
            *self._rival(sample, lambda other, name: math.sqrt(_vif(other, name))),
            Mistake("vif", vif, "That is the factor for the variance. Take its square root."),
            Mistake("squared", vif**2, "Take the VIF's square root, not its square."),
            Mistake(
                "standard-error",
                model.std_errors[column],
                "That is the standard error itself. The question asks by what factor it grew.",
            ),
            Mistake(
                "ratio-to-alone",
                model.std_errors[column] / alone,
                "You compared with the one-predictor fit, whose residual variance differs too. "
                "The factor due to collinearity alone comes from the VIF.",
            ),
        ]
        return Key(math.sqrt(vif), mistakes, sample.from_rounded(math.sqrt, earlier))


@dataclass(frozen=True)
class VIFTable(Question):
    """Every predictor's VIF, judged as a whole: some slips move only some of them."""

    formula: str
    confused_with: str | None = None
    widget = "CollinearityBootstrap"

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        names = predictors(model)
        right = {name: _vif(model, name) for name in names}
        mistakes = [
            Mistake(
                row[0].name,
                {name: entries(slip.value)[""] for name, slip in zip(names, row, strict=True)},
                row[0].hint,
            )
            for row in zip(*(_vif_slips(model, name) for name in names), strict=True)
        ]
        for first in _constant_vifs(model):
            shifted = dict(zip(names, [first, *right.values()], strict=False))
            mistakes.append(Mistake("off-by-one", shifted, _OFF_BY_ONE))
        mistakes += other_model(
            sample, model, self.confused_with, lambda other: other.vif().reindex(names)
        )
        also = [
            {name: value}
            for name in names
            for value in sample.from_rounded(_inflation, _r_squared_key(model, name))
        ]
        return Key(right, mistakes, also)
