"""R², adjusted R², and R² on new rows."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from operator import mul, truediv

import numpy as np
import pandas as pd

from regwidgets.errors import ModelError
from regwidgets.fitting import fit
from regwidgets.questions.key import Mistake, Question
from regwidgets.questions.kinds.shared import (
    NO_INTERCEPT,
    other_model,
    predictors,
    shared,
    through_origin,
)
from regwidgets.questions.sample import Sample


def _explained(rss: float, tss: float) -> float:
    return 1 - rss / tss


def _by_hand(sample: Sample, rss: float, tss: float) -> list[float]:
    """1 - RSS / TSS, and (TSS - RSS) / TSS, with rounding at each step."""
    unexplained = sample.intermediate(truediv, rss, tss)
    return sample.from_rounded(_rest, unexplained) + sample.from_rounded(truediv, tss - rss, tss)


def _rest(share: float) -> float:
    return 1 - share


def wrong_scale(share: float) -> Iterator[Mistake]:
    """The slips that any kind of R² invites."""
    yield Mistake("unexplained", 1 - share, "That is the unexplained share. Take it from 1.")
    yield Mistake("percentage", 100 * share, "Give a proportion, not a percentage.")


@dataclass(frozen=True)
class TotalSumOfSquares(Question):
    """The outcome's sum of squares about its mean."""

    formula: str
    widget = "NoiseSlider"

    def right(self, sample: Sample) -> float:
        model = sample.fit(self.formula)
        model.require_intercept("The total sum of squares")
        return model.tss

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        model = sample.fit(self.formula)
        tss, rows = model.tss, model.n_rows
        yield Mistake("not-centred", (model.y**2).sum(), "Subtract the mean before you square.")
        for count in (rows, rows - 1):
            yield Mistake("variance", tss / count, "That is a variance. Add, and do not divide.")
        for ratio in (rows / (rows - 1), (rows - 1) / rows):
            yield Mistake(
                "wrong-count",
                tss * ratio,
                "You multiplied a variance by the wrong count: pandas divides by n − 1, and numpy "
                "by n. Add up the squared deviations instead.",
            )
        if model.terms:
            advice = "Measure the outcome from its mean."
            yield Mistake("residual", model.rss, f"That is the RSS. {advice}")
            yield Mistake("explained", tss - model.rss, f"That is the explained part. {advice}")


@dataclass(frozen=True)
class _Share(Question):
    formula: str
    confused_with: str | None = None
    widget = "NoiseSlider"

    @abstractmethod
    def right(self, sample: Sample) -> float: ...

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        yield from wrong_scale(self.right(sample))
        yield from other_model(self, sample)


@dataclass(frozen=True)
class RSquared(_Share):
    """The share of the total sum of squares that the model explains."""

    def right(self, sample: Sample) -> float:
        return sample.fit(self.formula).r_squared

    def printed(self, sample: Sample) -> Iterator[float]:
        yield round(self.right(sample), 3)

    def also(self, sample: Sample) -> list[float]:
        model = sample.fit(self.formula)
        return _by_hand(sample, model.rss, model.tss)

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        yield from super().mistakes(sample)
        model = sample.fit(self.formula)
        yield Mistake("adjusted", model.adj_r_squared, "That is adjusted R². Give the plain one.")
        yield Mistake("not-squared", math.sqrt(model.r_squared), "That is R. Square it.")
        inverted = 1 - np.divide(model.tss, model.rss)
        yield Mistake("inverted", inverted, "Divide RSS by TSS, not TSS by RSS.")
        if model.has_intercept:
            yield Mistake("no-intercept", through_origin(model).r_squared, NO_INTERCEPT)


def _adjust(r_squared: float, above: int, below: int) -> float:
    return 1 - (1 - r_squared) * above / below if below else math.nan


@dataclass(frozen=True)
class AdjustedRSquared(_Share):
    """R² with each sum of squares divided by its degrees of freedom."""

    def right(self, sample: Sample) -> float:
        model = sample.fit(self.formula)
        model.require_intercept("Adjusted R²")
        return model.adj_r_squared

    def printed(self, sample: Sample) -> Iterator[float]:
        yield round(self.right(sample), 3)

    def also(self, sample: Sample) -> Iterator[float]:
        model = sample.fit(self.formula)
        total, df = model.n_rows - 1, model.df_residual
        unexplained = sample.intermediate(_rest, RSquared(self.formula))
        yield from sample.from_rounded(_rest, sample.intermediate(mul, unexplained, total / df))
        variances = sample.intermediate(truediv, model.rss / df, model.tss / total)
        yield from sample.from_rounded(_rest, variances)

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        yield from super().mistakes(sample)
        model = sample.fit(self.formula)
        plain, total, df = model.r_squared, model.n_rows - 1, model.df_residual
        rule = "The residual degrees of freedom are n − p − 1, where p leaves out the intercept."
        yield Mistake("plain", plain, "That is plain R², with no price for each column.")
        yield Mistake(
            "intercept-not-counted", _adjust(plain, total, df + 1), f"You used n − p. {rule}"
        )
        yield Mistake(
            "intercept-counted-twice", _adjust(plain, total, df - 1), f"You used n − p − 2. {rule}"
        )
        for shift in (1, -1):
            hint = "Both counts are off by one. The ratio is (n − 1) / (n − p − 1)."
            value = _adjust(plain, total + shift, df + shift)
            yield Mistake("both-counts-off", value, hint, slight=True)
        yield Mistake(
            "ratio-inverted",
            _adjust(plain, df, total),
            "The ratio is upside down. It is (n − 1) / (n − p − 1), which exceeds 1.",
        )
        if noise := len(set(predictors(model)) & set(sample.noise_columns)):
            hint = "The noise columns are predictors too. Count them in p."
            yield Mistake("noise-not-counted", _adjust(plain, total, df + noise), hint)


@shared
def _on_held_out(sample: Sample, formula: str) -> tuple[pd.Series, pd.Series]:
    """The outcomes of the complete held-out rows, and what the student's own fit predicts."""
    model = sample.fit(formula)
    model.require_intercept("R² on held-out rows")
    # A fit with no predictors applies the formula's transformation, if any, to the outcome.
    outcome = fit(model.keeping([]).formula, sample.held_out.reset_index(drop=True))
    predicted = model.predict(outcome.data).dropna()
    return outcome.y[predicted.index], predicted


def _squares(differences: pd.Series) -> float:
    return differences @ differences


@dataclass(frozen=True)
class HeldOutRSquared(_Share):
    """1 − RSS / TSS on the held-out rows, for the model fitted to the student's rows.

    TSS is about the mean of the held-out rows, as in scikit-learn. The other common convention,
    about the mean of the fitted rows, is accepted too.
    """

    def right(self, sample: Sample) -> float:
        y, predicted = _on_held_out(sample, self.formula)
        return _explained(_squares(y - predicted), _squares(y - y.mean()))

    def also(self, sample: Sample) -> Iterator[float]:
        y, predicted = _on_held_out(sample, self.formula)
        rss = _squares(y - predicted)
        yield from _by_hand(sample, rss, _squares(y - y.mean()))
        yield _explained(rss, _squares(y - sample.fit(self.formula).y.mean()))

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        yield from super().mistakes(sample)
        model = sample.fit(self.formula)
        y, predicted = _on_held_out(sample, self.formula)
        yield Mistake(
            "in-sample",
            model.r_squared,
            "That is R² on the rows that the model was fitted to. Predict the held-out rows.",
        )
        # Few held-out rows may be enough to predict, yet not to fit.
        with suppress(ModelError):
            yield Mistake(
                "refitted",
                fit(self.formula, sample.held_out).r_squared,
                "You fitted the model again on the held-out rows. Keep the coefficients from "
                "your own rows, and only predict the new ones.",
            )
        yield Mistake(
            "squared-correlation",
            y.corr(predicted) ** 2,
            "That is the squared correlation of outcomes and predictions, which forgives "
            "predictions that are too high, too low or too spread out. Use 1 − RSS / TSS.",
        )
        yield Mistake(
            "training-total",
            1 - _squares(y - predicted) / model.tss,
            "Your TSS is from your own rows. Take both sums over the held-out rows.",
        )
