"""How slopes vary over the resamples that a worksheet supplies."""

import math
from dataclasses import dataclass

import pandas as pd

from regwidgets.errors import ModelError
from regwidgets.fitting import Model
from regwidgets.questions.key import Key, Mistake, Question
from regwidgets.questions.kinds.shared import from_other_model
from regwidgets.questions.sample import Sample


def _refits(sample: Sample, model: Model) -> pd.DataFrame:
    """The coefficients on each resample, where every student's loop would get the same."""
    if model.dropped_rows:
        raise ModelError("Resampling needs complete rows. Give the Worksheet data.dropna().")
    result = model.bootstrap(rows=sample.resamples)
    if result.n_singular or len(result.coefficients) < 3:
        raise ModelError(
            f"{len(result.coefficients)} resamples can be fitted and {result.n_singular} cannot. "
            "Supply three or more, on enough rows that each group is in all of them."
        )
    return result.coefficients


@dataclass(frozen=True)
class ResampledSpread(Question):
    """The standard deviation of the slope of `of` over the resamples, with either divisor."""

    formula: str
    of: str
    confused_with: str | None = None
    widget = "CollinearityBootstrap"

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        column = model.resolve_column(self.of)
        refits = _refits(sample, model)
        slopes = refits[column]
        mistakes = [
            Mistake(
                "formula-standard-error",
                model.std_errors[column],
                "That is the standard error from the table. Measure the resampled slopes instead.",
            ),
            Mistake("mean", slopes.mean(), "That is the slopes' mean. Give their spread."),
        ]
        for ddof in (0, 1):
            spreads = refits.std(ddof=ddof)
            mistakes += [
                Mistake("variance", spreads[column] ** 2, "That is the variance. Take its root."),
                Mistake(
                    "divided-by-root-n",
                    spreads[column] / math.sqrt(len(slopes)),
                    "Do not divide by the root of the number of resamples: the spread of the "
                    "slopes already is a standard error.",
                ),
                *(
                    Mistake("another-column", spread, f"That is for {name}, not for {column}.")
                    for name, spread in spreads.drop(column).items()
                ),
            ]
        if self.confused_with:
            rival = ResampledSpread(self.confused_with, self.of).key(sample)
            mistakes += [from_other_model(model, value) for value in (rival.right, *rival.also)]
        return Key(slopes.std(), mistakes, also=[slopes.std(ddof=0)])


@dataclass(frozen=True)
class ResampledCorrelation(Question):
    """The correlation, over the resamples, between the slopes of a `pair` of predictors."""

    formula: str
    pair: tuple[str, str]
    widget = "CollinearityBootstrap"

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        first, second = map(model.resolve_column, self.pair)
        refits = _refits(sample, model)
        right = refits[first].corr(refits[second])
        mistakes = [
            Mistake(
                "predictors",
                model.design[first].corr(model.design[second]),
                "That is the correlation of the predictors. Correlate their slopes instead.",
            ),
            Mistake(
                "covariance",
                refits[first].cov(refits[second]),
                "That is the covariance. Divide it by both standard deviations.",
            ),
            Mistake("squared", right**2, "That is the correlation's square. Keep its sign."),
            Mistake(
                "diagonal", 1.0, "That is a slope with itself. Take an entry off the diagonal."
            ),
        ]
        return Key(right, mistakes)
