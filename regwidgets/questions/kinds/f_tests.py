"""The F-test, step by step: sums of squares, degrees of freedom, F and its p-value."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from regwidgets.fitting import FTest, Model
from regwidgets.fitting.tails import f_tail
from regwidgets.questions.key import Key, Mistake, Question
from regwidgets.questions.kinds.shared import (
    NO_INTERCEPT,
    as_terms,
    other_model,
    predictors,
    through_origin,
)
from regwidgets.questions.kinds.table import coefficient_key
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

    def key(self, sample: Sample) -> Key:
        whole = sample.fit(self.formula)
        model = whole.without(self.drop) if self.drop else whole
        rival = self.formula if self.drop else None
        mistakes = [
            *other_model(sample, model, rival, lambda other: other.rss),
            *other_model(sample, model, self.confused_with, lambda other: other.rss),
            Mistake("root", math.sqrt(model.rss), "Leave the sum of squares without a root."),
            Mistake(
                "absolute", model.residuals.abs().sum(), "Square the residuals before you add them."
            ),
            *(
                Mistake("mean-square", model.rss / count, "That is a mean square. Do not divide.")
                for count in (model.df_residual, model.n_rows, model.n_rows - 1)
            ),
        ]
        if model.terms:
            explained = (
                "That is the explained sum of squares. In statsmodels the residual one is ssr, "
                "not ess."
            )
            total = "That is the total sum of squares. Use the residuals of the fit."
            mistakes += [
                Mistake("explained", model.tss - model.rss, explained),
                Mistake("total", model.tss, total),
            ]
            if model.has_intercept:
                mistakes.append(Mistake("no-intercept", through_origin(model).rss, NO_INTERCEPT))
        return Key(model.rss, mistakes)


@dataclass(frozen=True)
class ResidualDegreesOfFreedom(Question):
    """Rows minus coefficients: the denominator degrees of freedom of an F-test."""

    formula: str
    confused_with: str | None = None
    widget = "ModelComparison"

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        df, rows = model.df_residual, model.n_rows
        rule = "Take the number of coefficients, intercept included, from the number of rows."
        slips = [
            *other_model(sample, model, self.confused_with, lambda other: other.df_residual),
            Mistake("intercept-miscounted", df + 1, f"The intercept is a coefficient too. {rule}"),
            Mistake("intercept-miscounted", df - 1, f"The intercept counts only once. {rule}"),
            Mistake("rows", rows, f"That is the number of rows. {rule}"),
            Mistake("total", rows - 1, f"That allows for the intercept only. {rule}"),
        ]
        return Key(df, [slip for slip in slips if slip.value != df], margin=0)


@dataclass(frozen=True)
class NumeratorDegreesOfFreedom(Question):
    """How many columns the terms in `drop` make: the q of an F-test."""

    formula: str
    drop: str | Sequence[str]
    widget = "ModelComparison"

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        test = model.f_test(self.drop)
        q, terms = test.df_num, len(as_terms(self.drop))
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
        return Key(q, [slip for slip in slips if slip.value != q], margin=0)


@dataclass(frozen=True)
class FStatistic(Question):
    """F for dropping the terms in `drop`, or the overall F if `drop` is not given."""

    formula: str
    drop: str | Sequence[str] | None = None
    widget = "ModelComparison"

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        test = model.f_test(self.drop)
        q, df = test.df_num, test.df_denom
        dropped = model.terms if self.drop is None else model.resolve_terms(self.drop)
        also = sample.from_rounded(
            lambda smaller, larger: ((smaller - larger) / q) / (larger / df),
            test.rss_reduced,
            test.rss_full,
        )
        if dropped == model.terms:
            r_squared = Key(model.r_squared, printed=[round(model.r_squared, 3)])
            also += sample.from_rounded(lambda share: (share / q) / ((1 - share) / df), r_squared)
        mistakes = list(_f_slips(model, test, len(dropped)))
        if len(columns := model.term_columns[dropped[0]]) == q == 1:
            t = coefficient_key(model, columns[0], "t")
            also += sample.from_rounded(lambda written: written**2, t)
            mistakes.append(Mistake("t-value", t.right, "That is t. For one coefficient, F is t²."))
        return Key(test.f_value, mistakes, also, printed=[rounded(test.f_value, 4)])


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
class FPValue(Question):
    """The p-value of `FStatistic` with the same arguments."""

    formula: str
    drop: str | Sequence[str] | None = None
    widget = "ModelComparison"

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        test = model.f_test(self.drop)
        f, q, df, p = test.f_value, test.df_num, test.df_denom, test.p_value
        wrong_df = f"Check the denominator's degrees of freedom: {_RESIDUAL_DF}"
        mistakes = [
            Mistake("lower-tail", 1 - p, "That is the area below F. Use the upper tail: sf."),
            Mistake("doubled", 2 * p, "An F-test uses the upper tail only. Do not double it."),
            Mistake("f-value", f, "That is F. The question asks for its p-value."),
            Mistake(
                "density",
                test.density(np.array([f]))[0],
                "That is the curve's height, not an area.",
            ),
            *(Mistake("denominator-df", f_tail(f, q, df + more), wrong_df) for more in {1, q}),
        ]
        if q != df:
            hint = "The degrees of freedom are swapped. The numerator's come first."
            mistakes.append(Mistake("df-swapped", f_tail(f, df, q), hint))
        printed = [round(p, 6)]  # anova_lm
        if q < len(predictors(model)):
            hint = "That is the p-value of the overall F. Use the F that compares the two models."
            mistakes.append(Mistake("overall-f", model.f_test().p_value, hint))
        else:
            printed.append(rounded(p, 3))
        if q == 1:
            printed.append(round(p, 3))
        statistic = FStatistic(self.formula, self.drop).key(sample)
        also = sample.from_rounded(lambda written: f_tail(written, q, df), statistic)
        if p < 1e-10:
            steps = round(p / _TAIL_STEP)
            also += [count * _TAIL_STEP for count in range(max(1, steps - 2), steps + 3) if steps]
        return Key(p, mistakes, also, printed)
