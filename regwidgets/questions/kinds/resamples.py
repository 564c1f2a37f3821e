"""How slopes vary over the resamples that a worksheet supplies."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from regwidgets.errors import ModelError
from regwidgets.questions.key import Mistake, Question
from regwidgets.questions.kinds.shared import from_other_model, shared
from regwidgets.questions.sample import Sample


@shared
def _refits(sample: Sample, formula: str) -> pd.DataFrame:
    """The coefficients on each resample, where every student's loop would get the same."""
    model = sample.fit(formula)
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

    def _slopes(self, sample: Sample, formula: str) -> pd.Series:
        return _refits(sample, formula)[sample.fit(formula).resolve_column(self.of)]

    def right(self, sample: Sample) -> float:
        return self._slopes(sample, self.formula).std()

    def also(self, sample: Sample) -> Iterator[float]:
        yield self._slopes(sample, self.formula).std(ddof=0)

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        model, slopes = sample.fit(self.formula), self._slopes(sample, self.formula)
        yield Mistake(
            "formula-standard-error",
            model.std_errors[slopes.name],
            "That is the standard error from the table. Measure the resampled slopes instead.",
        )
        yield Mistake("mean", slopes.mean(), "That is the slopes' mean. Give their spread.")
        for ddof in (0, 1):
            yield Mistake("variance", slopes.var(ddof=ddof), "That is the variance. Take its root.")
            yield Mistake(
                "divided-by-root-n",
                slopes.std(ddof=ddof) / math.sqrt(len(slopes)),
                "Do not divide by the root of the number of resamples: the spread of the slopes "
                "already is a standard error.",
            )
            for name, spread in _refits(sample, self.formula).std(ddof=ddof).items():
                if name != slopes.name:
                    yield Mistake("another-column", spread, f"That is for {name}, not {self.of}.")
            if self.confused_with:
                rival = self._slopes(sample, self.confused_with)
                yield from_other_model(model, rival.std(ddof=ddof))


@dataclass(frozen=True)
class ResampledCorrelation(Question):
    """The correlation, over the resamples, between the slopes of a `pair` of predictors."""

    formula: str
    pair: tuple[str, str]
    widget = "CollinearityBootstrap"

    def _both(self, sample: Sample, table: pd.DataFrame) -> list[pd.Series]:
        return [table[sample.fit(self.formula).resolve_column(name)] for name in self.pair]

    def right(self, sample: Sample) -> float:
        first, second = self._both(sample, _refits(sample, self.formula))
        return first.corr(second)

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        first, second = self._both(sample, sample.fit(self.formula).design)
        yield Mistake(
            "predictors",
            first.corr(second),
            "That is the correlation of the predictors. Correlate their slopes instead.",
        )
        first, second = self._both(sample, _refits(sample, self.formula))
        yield Mistake(
            "covariance",
            first.cov(second),
            "That is the covariance. Divide it by both standard deviations.",
        )
        yield Mistake("squared", self.right(sample) ** 2, "That is the correlation's square.")
        yield Mistake("diagonal", 1.0, "That is a slope with itself. Look off the diagonal.")
