"""Reading the coefficient table: standard errors, t values and intervals."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from regwidgets.fitting import Model, least_squares
from regwidgets.fitting.inference import t_critical
from regwidgets.questions.key import Key, Mistake, Question
from regwidgets.questions.kinds.shared import NO_INTERCEPT, predictors, through_origin
from regwidgets.questions.rounding import as_in_summary
from regwidgets.questions.sample import Sample

# For each column of Model.table: the slip's name, and the words for it.
_COLUMNS = {
    "estimate": ("coefficient", "the coefficient"),
    "std_error": ("standard-error", "the standard error"),
    "t": ("t-value", "the t value"),
    "p_value": ("p-value", "the p-value"),
}
_NORMAL_QUANTILES = {0.9: 1.645, 0.95: 1.96, 0.99: 2.576}


def coefficient_key(model: Model, row: str, column: str) -> Key:
    """One cell of the coefficient table, with the way that ``summary()`` prints it."""
    value = float(model.table().at[row, column])
    return Key(value, printed=[as_in_summary(value, 4 if column == "estimate" else 3)])


def misread(model: Model, row: str, column: str) -> Iterator[Mistake]:
    """The slips of reading another row, or another column, of the right table."""
    table = model.table()
    for other, value in table[column].items():
        if other != row:
            hint = f"That is from the row of {other}. The question asks about {row}."
            yield Mistake("another-row", value, hint)
    for other, (name, words) in _COLUMNS.items():
        if other != column:
            hint = f"That is {words} of {row}. The question asks for {_COLUMNS[column][1]}."
            yield Mistake(name, table.at[row, other], hint)


def _other_fits(model: Model, row: str) -> Iterator[tuple[str, float, float, int, str]]:
    """Name, estimate, standard error, degrees of freedom and hint, from each wrong table."""
    if not model.has_intercept:
        return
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
    for name, fit, at, hint in fits:
        yield name, fit.coefficients[at], fit.std_errors[at], fit.df_residual, hint


@dataclass(frozen=True)
class StandardError(Question):
    """The standard error of the coefficient of `of`."""

    formula: str
    of: str
    widget = "AddedVariablePlot"

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        row = model.resolve_column(self.of)
        error = model.std_errors[row]
        mistakes = [
            *misread(model, row, "std_error"),
            *(Mistake(name, se, hint) for name, _, se, _, hint in _other_fits(model, row)),
            Mistake("variance", error**2, "That is the slope's variance. Take its square root."),
            Mistake(
                "residual-standard-error",
                math.sqrt(model.rss / model.df_residual),
                "That is the spread of the residuals, not the standard error of a slope.",
            ),
        ]
        return Key(error, mistakes, printed=coefficient_key(model, row, "std_error").printed)


@dataclass(frozen=True)
class TValue(Question):
    """The t value of the coefficient of `of`."""

    formula: str
    of: str
    widget = "AddedVariablePlot"

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        row = model.resolve_column(self.of)
        t = model.table().at[row, "t"]
        mistakes = [
            *misread(model, row, "t"),
            *(Mistake(name, b / se, hint) for name, b, se, _, hint in _other_fits(model, row)),
            Mistake("sign", -t, "Check the sign: t has the same sign as the coefficient."),
            Mistake("inverted", 1 / t, "Divide the coefficient by its standard error."),
        ]
        parts = (coefficient_key(model, row, column) for column in ("estimate", "std_error"))
        return Key(
            t,
            mistakes,
            also=sample.from_rounded(lambda estimate, error: estimate / error, *parts),
            printed=coefficient_key(model, row, "t").printed,
        )


@dataclass(frozen=True)
class ConfidenceInterval(Question):
    """The two ends of the interval for the coefficient of `of`: lower, then upper."""

    formula: str
    of: str
    level: float = 0.95
    widget = "AddedVariablePlot"

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        row = model.resolve_column(self.of)
        multiplier = float(t_critical(model.df_residual, self.level))
        right = _interval(model.coefficients[row], multiplier * model.std_errors[row])
        parts = [coefficient_key(model, row, column) for column in ("estimate", "std_error")]
        parts.append(Key(multiplier, printed=[round(multiplier, 3)]))
        lower = sample.from_rounded(lambda b, se, t: b - t * se, *parts)
        upper = sample.from_rounded(lambda b, se, t: b + t * se, *parts)
        return Key(
            right,
            self._mistakes(model, row),
            also=[*({"lower": end} for end in lower), *({"upper": end} for end in upper)],
            printed=[{name: as_in_summary(end, 3) for name, end in right.items()}],
        )

    def _mistakes(self, model: Model, row: str) -> Iterator[Mistake]:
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
            yield Mistake(name, _interval(estimate, multiplier * error), hint)
        for name, b, se, other_df, hint in _other_fits(model, row):
            yield Mistake(name, _interval(b, float(t_critical(other_df, self.level)) * se), hint)
        for other, ends in model.table(self.level).drop(row).iterrows():
            hint = f"That is the interval of {other}. The question asks about {row}."
            yield Mistake("another-row", {"lower": ends.ci_low, "upper": ends.ci_high}, hint)


def _interval(centre: float, margin: float) -> dict[str, float]:
    return {"lower": centre - margin, "upper": centre + margin}
