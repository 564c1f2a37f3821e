"""Slopes, and the effect of one row on them."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import truediv

import numpy as np

from regwidgets.fitting import Model, least_squares
from regwidgets.fitting.tails import f_tail
from regwidgets.questions.key import Mistake, Question
from regwidgets.questions.kinds.shared import (
    NO_INTERCEPT,
    matrix,
    other_model,
    predictors,
    shared,
    slope,
    through_origin,
)
from regwidgets.questions.kinds.table import TableCell
from regwidgets.questions.sample import Sample


@dataclass(frozen=True)
class Slope(TableCell):
    """The coefficient of the predictor `of`.

    `confused_with` names another formula on the worksheet that has the same predictor.
    """

    confused_with: str | None = None

    def also(self, sample: Sample) -> list[float]:
        model, column = self.locate(sample)
        if not model.has_intercept:
            return []
        # By hand, a slope is a sum of products over the residual predictor's sum of squares, or
        # a covariance over a variance.
        plot = model.added_variable(column)
        squares = float(plot.x @ plot.x)
        return [
            value
            for below in (squares, squares / (model.n_rows - 1))
            for value in sample.from_rounded(truediv, plot.slope * below, below)
        ]

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        yield from super().mistakes(sample)
        yield from other_model(self, sample)
        yield from _wrong_fits(*self.locate(sample))


@shared
def _wrong_fits(model: Model, column: str) -> list[Mistake]:
    if not model.has_intercept:
        return []
    return [*_wrong_model(model, column), *_wrong_regression(model, column)]


def _wrong_model(model: Model, column: str) -> Iterator[Mistake]:
    without_constant = through_origin(model).coefficients[predictors(model).index(column)]
    yield Mistake("no-intercept", without_constant, NO_INTERCEPT)
    others = [term for term, columns in model.term_columns.items() if column not in columns]
    removable = [term for term in others if not model.built_on(term, False)]
    choices = [others] if others else []
    if len(others) > 1:
        choices += [[term] for term in removable]
    for left_out in choices:
        smaller = model.without(left_out)
        if column in smaller.columns:
            yield Mistake(
                "confounder-left-out",
                smaller.coefficients[column],
                f"That is the slope of {column} with {', '.join(left_out)} left out of the model, "
                "so it still carries the confounder. Hold the other predictors fixed: "
                f"fit {model.formula}.",
            )


def _wrong_regression(model: Model, column: str) -> Iterator[Mistake]:
    plot, x, y = model.added_variable(column), model.design[column], model.y
    swapped = f"The axes are swapped. Regress {model.outcome} on {column}, not the reverse."
    scale_free = plot.slope * plot.x.std() / plot.y.std()
    yield Mistake("axes-swapped", slope(plot.x, plot.y), swapped)
    if len(predictors(model)) == 1:
        yield Mistake(
            "correlation", scale_free, "That is the correlation. A slope keeps its units."
        )
        return
    yield Mistake("axes-swapped", slope(plot.x, y), swapped)
    yield Mistake(
        "partial-correlation",
        scale_free,
        "That is the correlation of the two sets of residuals. The question asks for the slope.",
    )
    yield Mistake(
        "standardised",
        plot.slope * x.std() / y.std(),
        "That is the slope after standardising. Keep the variables in their own units.",
    )
    yield Mistake(
        "only-outcome-residualised",
        slope(plot.y, x),
        f"You took the other predictors out of {model.outcome} but not out of {column}. "
        f"The horizontal axis must be the residuals of {column}.",
    )


@dataclass(frozen=True)
class SquaredTerm(TableCell):
    """The coefficient of the square of `of`, in a formula that has `of` and ``I(of**2)``."""

    def locate(self, sample: Sample) -> tuple[Model, str]:
        model = sample.fit(self.formula)
        return model, model.resolve_column(f"I({self.of} ** 2)")

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        yield from super().mistakes(sample)
        model, square = self.locate(sample)
        yield Mistake(
            "linear-term-left-out",
            model.without(self.of).coefficients[square],
            f"Your model has the square but not {self.of} itself, which forces the curve to "
            "turn at zero. Keep both terms.",
        )
        yield Mistake(
            "square-left-out",
            model.without(square).coefficients[model.resolve_column(self.of)],
            "That is the slope of a straight line. In a formula, x**2 is just x: "
            f"write I({self.of}**2).",
        )


@dataclass(frozen=True)
class LargestCooksDistance(Question):
    """The largest Cook's distance among the rows."""

    formula: str
    confused_with: str | None = None
    widget = "AddedVariablePlot"

    def right(self, sample: Sample) -> float:
        return sample.fit(self.formula).cooks_distance.max()

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        model = sample.fit(self.formula)
        distances = model.cooks_distance
        yield from other_model(self, sample)
        yield Mistake(
            "leverage",
            model.leverage.max(),
            "That is the largest leverage. Cook's distance also weighs the row's residual.",
        )
        yield Mistake(
            "position",
            distances.argmax(),
            "That is the row's position. The question asks for its Cook's distance.",
        )
        yield Mistake(
            "p-values",
            f_tail(distances.min(), len(model.columns), model.df_residual),
            "cooks_distance holds two arrays, and you used the second. Take the first.",
        )
        for name, row, hint in _other_rows(model):
            yield Mistake(name, distances.iloc[row], hint)


@dataclass(frozen=True)
class SlopeWithoutInfluentialRow(TableCell):
    """The coefficient of `of` once the row with the largest Cook's distance is left out."""

    def locate(self, sample: Sample) -> tuple[Model, str]:
        model, column = super().locate(sample)
        return _without_influential_row(model), column

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        yield from super().mistakes(sample)
        yield from _wrong_fits(*self.locate(sample))
        model, column = super().locate(sample)
        before, after = model.coefficients[column], self.right(sample)
        yield Mistake(
            "row-kept",
            before,
            "That is the slope with the row still in. drop() returns a new table: fit that.",
        )
        for change in (after - before, before - after):
            yield Mistake("change", change, "That is how far the slope moves. Give the new slope.")
        for name, row, hint in _other_rows(model):
            yield Mistake(name, _slope_without(model, row, column), hint)


@shared
def _without_influential_row(model: Model) -> Model:
    return model.without_rows([int(model.cooks_distance.argmax())])


def _slope_without(model: Model, row: int, column: str) -> float:
    """The slope without one row; NaN if the fit cannot do without it."""
    if not model.leverage.iloc[row] < 1 - 1e-9 or model.df_residual < 2:
        return np.nan
    y, columns = np.delete(model.y.to_numpy(), row), np.delete(matrix(model), row, axis=0)
    return least_squares(y, columns, model.has_intercept).coefficients[model.columns.index(column)]


def _other_rows(model: Model) -> Iterator[tuple[str, int, str]]:
    """The rows that a student may take for the most influential one, where they are not."""
    advice = "Choose the row with the largest Cook's distance."
    rivals = [
        ("largest-leverage", model.leverage, "You chose the row with the most leverage."),
        ("largest-residual", model.residuals.abs(), "You chose the row with the largest residual."),
    ]
    for name, measure, reason in rivals:
        if measure.argmax() != model.cooks_distance.argmax():
            yield name, int(measure.argmax()), f"{reason} {advice}"
