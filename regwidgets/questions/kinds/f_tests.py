"""The F-test, step by step: sums of squares, degrees of freedom, F and its p-value."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import truediv

import numpy as np

from regwidgets.fitting import FTest, Model
from regwidgets.fitting.tails import f_tail
from regwidgets.questions.key import Mistake, Question
from regwidgets.questions.kinds.r_squared import RSquared
from regwidgets.questions.kinds.shared import (
    NO_INTERCEPT,
    from_other_model,
    other_model,
    predictors,
    shared,
    through_origin,
)
from regwidgets.questions.kinds.table import TValue
from regwidgets.questions.rounding import rounded
from regwidgets.questions.sample import Sample

_COUNT_COLUMNS = "count the columns dropped, not the variables: k groups make k − 1 columns."
_RESIDUAL_DF = "rows minus coefficients in the larger model, with the intercept counted."
# The gap between floats just below 1, which is the step in which 1 - cdf moves.
_TAIL_STEP = 2.0**-53


@dataclass(frozen=True)
class ResidualSumOfSquares(Question):
    """The model's RSS; with `drop`, that of the model without those terms, on the same rows."""

    formula: str
    drop: str | Sequence[str] = ()
    confused_with: str | None = None
    widget = "ModelComparison"

    def _model(self, sample: Sample) -> Model:
        whole = sample.fit(self.formula)
        return whole.without(self.drop) if self.drop else whole

    def right(self, sample: Sample) -> float:
        return self._model(sample).rss

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        model = self._model(sample)
        for rival in (self.formula if self.drop else None, self.confused_with):
            if rival:
                yield from_other_model(model, sample.fit(rival).rss)
        yield Mistake("root", math.sqrt(model.rss), "Leave the sum of squares without a root.")
        yield Mistake("absolute", model.residuals.abs().sum(), "Square the residuals, then add.")
        for count in (model.df_residual, model.n_rows, model.n_rows - 1):
            yield Mistake("mean-square", model.rss / count, "That is a mean square. Do not divide.")
        if not model.terms:
            return
        yield Mistake(
            "explained",
            model.tss - model.rss,
            "That is the explained sum of squares. In statsmodels, use ssr and not ess.",
        )
        yield Mistake("total", model.tss, "That is the total sum of squares. Use the residuals.")
        if model.has_intercept:
            yield Mistake("no-intercept", through_origin(model).rss, NO_INTERCEPT)


@dataclass(frozen=True)
class ResidualDegreesOfFreedom(Question):
    """Rows minus coefficients: the denominator degrees of freedom of an F-test."""

    formula: str
    confused_with: str | None = None
    widget = "ModelComparison"
    margin = 0

    def right(self, sample: Sample) -> float:
        return sample.fit(self.formula).df_residual

    def mistakes(self, sample: Sample) -> list[Mistake]:
        model = sample.fit(self.formula)
        df, rows = model.df_residual, model.n_rows
        rule = "Take the number of coefficients, intercept included, from the number of rows."
        slips = [
            *other_model(self, sample),
            Mistake("intercept-miscounted", df + 1, f"The intercept is a coefficient too. {rule}"),
            Mistake("intercept-miscounted", df - 1, f"The intercept counts only once. {rule}"),
            Mistake("rows", rows, f"That is the number of rows. {rule}"),
            Mistake("total", rows - 1, f"That allows for the intercept only. {rule}"),
        ]
        return [slip for slip in slips if slip.value != df]


@dataclass(frozen=True)
class NumeratorDegreesOfFreedom(Question):
    """How many columns the terms in `drop` make: the q of an F-test."""

    formula: str
    drop: str | Sequence[str]
    widget = "ModelComparison"
    margin = 0

    def right(self, sample: Sample) -> float:
        return sample.fit(self.formula).f_test(self.drop).df_num

    def mistakes(self, sample: Sample) -> list[Mistake]:
        model = sample.fit(self.formula)
        test = model.f_test(self.drop)
        q, terms = test.df_num, len(model.resolve_terms(self.drop))
        factor = terms != q
        one_more = "One group is the reference, and needs no column of its own."
        only = "Count only the columns that are in the larger model and not in the smaller."
        slips = [
            Mistake("factor-as-one-column", terms, _COUNT_COLUMNS.capitalize()),
            Mistake("too-many-columns", q + 1, one_more if factor else only),
            Mistake("too-many-columns", len(predictors(model)), one_more if factor else only),
            Mistake("too-many-columns", len(model.columns), only),
            Mistake("residual", test.df_denom, f"That is the denominator's. {only}"),
        ]
        return [slip for slip in slips if slip.value != q]


@shared
def _f_test(model: Model, dropped: tuple[str, ...]) -> FTest:
    return model.f_test(dropped)


@dataclass(frozen=True)
class _AboutOneTest(Question):
    formula: str
    drop: str | Sequence[str] | None = None
    widget = "ModelComparison"

    def _test(self, sample: Sample) -> tuple[Model, tuple[str, ...], FTest]:
        model = sample.fit(self.formula)
        dropped = model.terms if self.drop is None else model.resolve_terms(self.drop)
        return model, dropped, _f_test(model, dropped)


@dataclass(frozen=True)
class FStatistic(_AboutOneTest):
    """F for dropping the terms in `drop`, or the overall F if `drop` is not given."""

    def right(self, sample: Sample) -> float:
        return self._test(sample)[2].f_value

    def printed(self, sample: Sample) -> Iterator[float]:
        yield rounded(self.right(sample), 4)

    def also(self, sample: Sample) -> Iterator[float]:
        model, dropped, test = self._test(sample)
        q, df = test.df_num, test.df_denom
        yield from sample.from_rounded(
            lambda smaller, larger: ((smaller - larger) / q) / (larger / df),
            test.rss_reduced,
            test.rss_full,
        )
        yield from sample.from_rounded(
            truediv,
            sample.intermediate(lambda a, b: (a - b) / q, test.rss_reduced, test.rss_full),
            sample.intermediate(lambda larger: larger / df, test.rss_full),
        )
        if dropped == model.terms:
            yield from sample.from_rounded(
                lambda share: (share / q) / ((1 - share) / df), RSquared(self.formula)
            )
        else:
            yield from sample.from_rounded(
                lambda smaller, larger: ((larger - smaller) / q) / ((1 - larger) / df),
                1 - test.rss_reduced / model.tss,
                model.r_squared,
            )
        if q == 1:
            yield from sample.from_rounded(lambda t: t**2, TValue(self.formula, dropped[0]))

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        model, dropped, test = self._test(sample)
        yield from _f_slips(model, test, len(dropped))
        if test.df_num == 1:
            t = TValue(self.formula, dropped[0]).right(sample)
            yield Mistake("t-value", t, "That is t. For one coefficient, F is its square.")


def _f_slips(model: Model, test: FTest, n_terms: int) -> Iterator[Mistake]:
    f, q, df, rss = test.f_value, test.df_num, test.df_denom, test.rss_full
    p = len(predictors(model))
    smaller_mean_square = test.rss_reduced / (df + q)
    divide = "Divide the fall in RSS by q, the number of columns dropped"
    if q < p:
        yield Mistake(
            "overall-f",
            model.f_test().f_value,
            "That is the overall F from summary(), which tests every predictor at once. "
            "Compare the two models in the question.",
        )
        yield Mistake("divided-by-p", f * q / p, f"{divide}, not by the number of predictors.")
    if n_terms < q:
        yield Mistake("factor-as-one-column", f * q / n_terms, f"For q, {_COUNT_COLUMNS}")
    # With one term dropped, not dividing and counting it as one column are the same slip.
    if n_terms > 1:
        yield Mistake("not-divided-by-q", f * q, f"{divide}.")
    yield Mistake(
        "smaller-mean-square",
        f * (rss / df) / smaller_mean_square,
        "The denominator uses the smaller model. It must be the larger model's RSS, over its "
        "residual degrees of freedom.",
    )
    if q > 1:
        yield Mistake(
            "smaller-df",
            f * (df + q) / df,
            f"The denominator has the smaller model's degrees of freedom. Use {_RESIDUAL_DF}",
        )
    yield Mistake(
        "df-one-too-many",
        f * (df + 1) / df,
        f"The denominator has one degree of freedom too many. Use {_RESIDUAL_DF}",
    )
    yield Mistake(
        "explained-for-residual",
        f * rss / (model.tss - rss),
        "The denominator has the explained sum of squares. In statsmodels the residual one is "
        "ssr, not ess.",
    )
    yield Mistake(
        "ratio-of-mean-squares",
        smaller_mean_square / (rss / df),
        "That compares the two models' mean squares. The numerator is the fall in RSS, over q.",
    )
    yield Mistake("p-value", test.p_value, "That is the p-value. The question asks for F.")
    yield Mistake(
        "sign", -f, "F is never negative. Take the larger model's RSS from the smaller's."
    )


@dataclass(frozen=True)
class FPValue(_AboutOneTest):
    """The p-value of `FStatistic` with the same arguments."""

    def right(self, sample: Sample) -> float:
        return self._test(sample)[2].p_value

    def printed(self, sample: Sample) -> Iterator[float]:
        model, dropped, test = self._test(sample)
        yield round(test.p_value, 6)  # in the table of anova_lm
        if dropped == model.terms:
            yield rounded(test.p_value, 3)  # at the top of summary()
        if test.df_num == 1:
            yield round(test.p_value, 3)  # beside t

    def also(self, sample: Sample) -> Iterator[float]:
        test = self._test(sample)[2]
        yield from sample.from_rounded(
            lambda f: f_tail(f, test.df_num, test.df_denom), FStatistic(self.formula, self.drop)
        )
        if test.p_value < 1e-10 and (steps := round(test.p_value / _TAIL_STEP)):
            yield from (count * _TAIL_STEP for count in range(max(1, steps - 2), steps + 3))

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        model, dropped, test = self._test(sample)
        f, q, df, p = test.f_value, test.df_num, test.df_denom, test.p_value
        yield Mistake("lower-tail", 1 - p, "That is the area below F. Use the upper tail: sf.")
        yield Mistake("doubled", 2 * p, "An F-test uses the upper tail only. Do not double it.")
        yield Mistake("f-value", f, "That is F. The question asks for its p-value.")
        height = test.density(np.array([f]))[0]
        yield Mistake("density", height, "That is the curve's height. A p-value is an area.")
        for other in filter(None, (df + 1, df - 1)):
            hint = f"The denominator's degrees of freedom are off by one. Use {_RESIDUAL_DF}"
            yield Mistake("df-off-by-one", f_tail(f, q, other), hint, slight=True)
        if q != df:
            hint = "The degrees of freedom are swapped. The numerator's come first."
            yield Mistake("df-swapped", f_tail(f, df, q), hint)
        if q > 1:
            hint = f"You used the smaller model's degrees of freedom. Use {_RESIDUAL_DF}"
            yield Mistake("smaller-df", f_tail(f, q, df + q), hint)
        if dropped != model.terms:
            hint = "That is the p-value of the overall F. Use the F that compares the two models."
            yield Mistake("overall-f", model.f_test().p_value, hint)
