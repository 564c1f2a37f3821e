"""R², adjusted R², and R² on new rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from regwidgets.fitting import Model, fit, least_squares
from regwidgets.questions.key import Key, Mistake, Question
from regwidgets.questions.kinds.shared import (
    NO_INTERCEPT,
    from_other_model,
    other_model,
    predictors,
    through_origin,
)
from regwidgets.questions.sample import Sample


def wrong_scale(share: float) -> Iterator[Mistake]:
    """The slips that any kind of R² invites."""
    yield Mistake("unexplained", 1 - share, "That is the unexplained share. Take it from 1.")
    yield Mistake("percentage", 100 * share, "Give a proportion, not a percentage.")


@dataclass(frozen=True)
class TotalSumOfSquares(Question):
    """The outcome's sum of squares about its mean."""

    formula: str
    widget = "NoiseSlider"

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        model.require_intercept("The total sum of squares")
        tss, rows = model.tss, model.n_rows
        variance = "That is a variance. Add the squared deviations, and do not divide."
        one_off = "var() divides by {}, so multiply it by that, or add the squared deviations."
        mistakes = [
            Mistake("not-centred", (model.y**2).sum(), "Subtract the mean before you square."),
            Mistake("variance", tss / rows, variance),
            Mistake("variance", tss / (rows - 1), variance),
            Mistake("wrong-count", tss * rows / (rows - 1), f"pandas' {one_off.format('n − 1')}"),
            Mistake("wrong-count", tss * (rows - 1) / rows, f"numpy's {one_off.format('n')}"),
        ]
        if model.terms:
            about_mean = "Measure the outcome from its mean."
            mistakes += [
                Mistake("residual", model.rss, f"That is the RSS. {about_mean}"),
                Mistake("explained", tss - model.rss, f"That is the explained part. {about_mean}"),
            ]
        return Key(tss, mistakes)


def _r_squared_key(sample: Sample, model: Model) -> Key:
    also = sample.from_rounded(lambda rss, tss: 1 - rss / tss, model.rss, model.tss)
    return Key(model.r_squared, also=also, printed=[round(model.r_squared, 3)])


@dataclass(frozen=True)
class RSquared(Question):
    """The share of the total sum of squares that the model explains."""

    formula: str
    confused_with: str | None = None
    widget = "NoiseSlider"

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        plain, share = _r_squared_key(sample, model), model.r_squared
        mistakes = [
            *wrong_scale(share),
            *other_model(sample, model, self.confused_with, lambda other: other.r_squared),
            Mistake("adjusted", model.adj_r_squared, "That is adjusted R². Give the plain one."),
            Mistake("not-squared", math.sqrt(share), "That is the correlation R. Square it."),
            Mistake("inverted", 1 - model.tss / model.rss, "Divide RSS by TSS, not TSS by RSS."),
        ]
        if model.has_intercept:
            mistakes.append(Mistake("no-intercept", through_origin(model).r_squared, NO_INTERCEPT))
        return Key(share, mistakes, plain.also, plain.printed)


@dataclass(frozen=True)
class AdjustedRSquared(Question):
    """R² with each sum of squares divided by its degrees of freedom."""

    formula: str
    confused_with: str | None = None
    widget = "NoiseSlider"

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        model.require_intercept("Adjusted R²")
        right, df, total_df = model.adj_r_squared, model.df_residual, model.n_rows - 1

        def adjusted(above: int, below: int, r_squared: float = model.r_squared) -> float:
            return 1 - (1 - r_squared) * above / below if below else math.nan

        rule = "The residual degrees of freedom are n − p − 1, where p leaves out the intercept."
        mistakes = [
            *wrong_scale(right),
            *other_model(sample, model, self.confused_with, lambda other: other.adj_r_squared),
            Mistake("plain", model.r_squared, "That is plain R², with no price for each column."),
            Mistake("intercept-not-counted", adjusted(total_df, df + 1), f"You used n − p. {rule}"),
            Mistake(
                "intercept-counted-twice", adjusted(total_df, df - 1), f"You used n − p − 2. {rule}"
            ),
            Mistake(
                "ratio-inverted",
                adjusted(df, total_df),
                "The ratio is upside down. It is (n − 1) / (n − p − 1), which exceeds 1.",
            ),
        ]
        if noise := len(set(predictors(model)) & set(sample.noise_columns)):
            hint = "The noise columns are predictors too. Count them in p."
            mistakes.append(Mistake("noise-not-counted", adjusted(total_df, df + noise), hint))
        earlier = _r_squared_key(sample, model)
        also = sample.from_rounded(lambda written: adjusted(total_df, df, written), earlier)
        return Key(right, mistakes, also, printed=[round(right, 3)])


@dataclass(frozen=True)
class HeldOutRSquared(Question):
    """1 − RSS / TSS on the held-out rows, for the model fitted to the student's rows.

    TSS is about the mean of the held-out rows, as in scikit-learn. The other common convention,
    about the mean of the fitted rows, is accepted too.
    """

    formula: str
    confused_with: str | None = None
    widget = "NoiseSlider"

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        refit = fit(self.formula, sample.held_out)
        predicted = model.predict(refit.data).to_numpy()
        y = refit.y.to_numpy()
        rss = float(((y - predicted) ** 2).sum())
        right = 1 - rss / float(((y - y.mean()) ** 2).sum())
        mistakes = [
            *wrong_scale(right),
            Mistake(
                "in-sample",
                model.r_squared,
                "That is R² on the rows that the model was fitted to. Predict the held-out rows.",
            ),
            Mistake(
                "refitted",
                refit.r_squared,
                "You fitted the model again on the held-out rows. Keep the coefficients from "
                "your own rows, and only predict the new ones.",
            ),
            Mistake(
                "squared-correlation",
                least_squares(y, predicted).r_squared,
                "That is the squared correlation of outcomes and predictions, which forgives "
                "predictions that are too high, too low or too spread out. Use 1 − RSS / TSS.",
            ),
            Mistake(
                "training-total",
                1 - rss / model.tss,
                "Your TSS is from your own rows. Take both sums over the held-out rows.",
            ),
        ]
        if self.confused_with:
            rival = HeldOutRSquared(self.confused_with).key(sample).right
            mistakes.append(from_other_model(model, rival))
        return Key(right, mistakes, also=[1 - rss / float(((y - model.y.mean()) ** 2).sum())])
