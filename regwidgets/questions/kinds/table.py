"""Reading the coefficient table: standard errors, t values and intervals."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import add, mul, sub
from typing import ClassVar

import numpy as np

from regwidgets.fitting import Model, least_squares
from regwidgets.fitting.inference import t_critical
from regwidgets.questions.key import Key, Mistake, Question, Value
from regwidgets.questions.kinds.shared import (
    NO_INTERCEPT,
    predictors,
    shared,
    table,
    through_origin,
)
from regwidgets.questions.rounding import as_in_summary
from regwidgets.questions.sample import Sample

# For each column of Model.table: the slip's name, and the words for it.
_COLUMNS = {
    "estimate": ("coefficient", "the coefficient"),
    "std_error": ("standard-error", "the standard error"),
    "t": ("t-value", "the t value"),
    "p_value": ("p-value", "the p-value"),
}
_SAME_MULTIPLIER = 0.003
_NORMAL_QUANTILES = {0.9: 1.645, 0.95: 1.96, 0.99: 2.576}


def written(value: float, column: str = "estimate") -> Key:
    """A number in the coefficient table, with the way that ``summary()`` prints it."""
    return Key(value, printed=[as_in_summary(value, 4 if column == "estimate" else 3)])


@dataclass(frozen=True)
class TableCell(Question):
    """One cell of the coefficient table, in the row of the predictor `of`."""

    formula: str
    of: str
    column: ClassVar[str] = "estimate"
    widget = "AddedVariablePlot"

    def locate(self, sample: Sample) -> tuple[Model, str]:
        """The model whose table to read, and the row."""
        model = sample.fit(self.formula)
        return model, model.resolve_column(self.of)

    def right(self, sample: Sample) -> float:
        model, row = self.locate(sample)
        return float(table(model).at[row, self.column])

    def printed(self, sample: Sample) -> Sequence[Value]:
        return written(self.right(sample), self.column).printed

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        model, row = self.locate(sample)
        for other, value in table(model)[self.column].items():
            if other != row:
                hint = f"That is from the row of {other}. The question asks about {row}."
                yield Mistake("another-row", value, hint)
        asked = _COLUMNS[self.column][1]
        for other, (name, words) in _COLUMNS.items():
            if other != self.column:
                hint = f"That is {words} of {row}. The question asks for {asked}."
                yield Mistake(name, table(model).at[row, other], hint)


@shared
def _other_fits(model: Model, row: str) -> list[tuple[str, float, float, int, str]]:
    """Name, estimate, standard error, degrees of freedom and hint, from each wrong table."""
    if not model.has_intercept:
        return []
    fits = [("no-intercept", through_origin(model), predictors(model).index(row), NO_INTERCEPT)]
    if len(predictors(model)) > 1:
        plot = model.added_variable(row)
        alone = f"That is from the model with {row} alone. Use the table of {model.formula}."
        residuals = (
            "That is from a regression on residuals. It has the right slope but not the right "
            f"standard error: use the table of {model.formula}."
        )
        fits += [
            ("confounder-left-out", least_squares(model.y, model.design[row]), 1, alone),
            ("residual-regression", least_squares(plot.y, plot.x), 1, residuals),
            ("residual-regression", least_squares(model.y, plot.x), 1, residuals),
        ]
    return [
        (name, fit.coefficients[at], fit.std_errors[at], fit.df_residual, hint)
        for name, fit, at, hint in fits
    ]


@dataclass(frozen=True)
class StandardError(TableCell):
    """The standard error of the coefficient of `of`."""

    column = "std_error"

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        yield from super().mistakes(sample)
        model, row = self.locate(sample)
        for name, _, error, _, hint in _other_fits(model, row):
            yield Mistake(name, error, hint)
        yield Mistake(
            "variance", self.right(sample) ** 2, "That is the slope's variance. Take its root."
        )
        yield Mistake(
            "residual-standard-error",
            math.sqrt(model.rss / model.df_residual),
            "That is the spread of the residuals, not the standard error of a slope.",
        )


@dataclass(frozen=True)
class TValue(TableCell):
    """The t value of the coefficient of `of`."""

    column = "t"

    def also(self, sample: Sample) -> list[float]:
        parts = TableCell(self.formula, self.of), StandardError(self.formula, self.of)
        return sample.from_rounded(lambda estimate, error: estimate / error, *parts)

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        yield from super().mistakes(sample)
        for name, estimate, error, _, hint in _other_fits(*self.locate(sample)):
            yield Mistake(name, np.divide(estimate, error), hint)
        t = self.right(sample)
        yield Mistake("sign", -t, "Check the sign: t has the same sign as the coefficient.")
        yield Mistake("inverted", np.divide(1, t), "Divide the coefficient by its standard error.")


@dataclass(frozen=True)
class ConfidenceInterval(Question):
    """The two ends of the interval for the coefficient of `of`: lower, then upper."""

    formula: str
    of: str
    level: float = 0.95
    widget = "AddedVariablePlot"

    def right(self, sample: Sample) -> dict[str, float]:
        model = sample.fit(self.formula)
        cells = table(model).loc[model.resolve_column(self.of)]
        return _interval(cells["estimate"], self._multiplier(model) * cells["std_error"])

    def printed(self, sample: Sample) -> Iterator[Value]:
        yield {name: as_in_summary(end, 3) for name, end in self.right(sample).items()}

    def also(self, sample: Sample) -> Iterator[Value]:
        multiplier = self._multiplier(sample.fit(self.formula))
        estimate = TableCell(self.formula, self.of)
        margin = sample.intermediate(
            mul,
            StandardError(self.formula, self.of),
            Key(multiplier, printed=[round(multiplier, 3)]),
        )
        for end, step in (("lower", sub), ("upper", add)):
            yield from ({end: value} for value in sample.from_rounded(step, estimate, margin))

    def _multiplier(self, model: Model) -> float:
        return float(t_critical(model.df_residual, self.level))

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        model = sample.fit(self.formula)
        row = model.resolve_column(self.of)
        df = model.df_residual
        normal = "The multiplier comes from the t distribution, not the normal or a rule of thumb."
        wrong_df = (
            "The t multiplier needs the residual degrees of freedom: rows minus coefficients."
        )
        multipliers = [
            ("one-standard-error", 1.0, "Multiply the standard error by the t multiplier."),
            ("normal-multiplier", _NORMAL_QUANTILES.get(self.level, math.nan), normal),
            ("normal-multiplier", 2.0, normal),
            *(
                ("degrees-of-freedom", float(t_critical(other, self.level)), wrong_df)
                for other in sorted({df + 1, model.n_rows - 1, model.n_rows} - {df})
            ),
        ]
        if self.level > 0.5:
            one_tail = float(t_critical(df, 2 * self.level - 1))
            hint = "Your multiplier leaves the whole remainder in one tail. Put half in each."
            multipliers.append(("one-tail", one_tail, hint))
        estimate, error = model.coefficients[row], model.std_errors[row]
        for name, multiplier, hint in multipliers:
            # On many rows these multipliers agree with the right one, and are no mistake.
            if abs(multiplier - self._multiplier(model)) > _SAME_MULTIPLIER:
                yield Mistake(name, _interval(estimate, multiplier * error), hint)
        for name, b, se, other_df, hint in _other_fits(model, row):
            yield Mistake(name, _interval(b, float(t_critical(other_df, self.level)) * se), hint)
        for other, ends in model.table(self.level).drop(row).iterrows():
            hint = f"That is the interval of {other}. The question asks about {row}."
            yield Mistake("another-row", {"lower": ends.ci_low, "upper": ends.ci_high}, hint)


def _interval(centre: float, margin: float) -> dict[str, float]:
    return {"lower": centre - margin, "upper": centre + margin}
