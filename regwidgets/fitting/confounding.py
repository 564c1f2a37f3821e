"""One slope, before and after third variables enter the model.

The pooled slope splits exactly in two: the adjusted slope, plus what the third variables carry.
Each of their columns carries its own coefficient times its slope on x.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regwidgets.errors import ModelError
from regwidgets.fitting import limits
from regwidgets.fitting.columns import read_column
from regwidgets.fitting.design import build
from regwidgets.fitting.editing import with_values
from regwidgets.fitting.expressions import Factor
from regwidgets.fitting.f_test import FTest
from regwidgets.fitting.formula import Term, parse
from regwidgets.fitting.lines import Estimate, Line
from regwidgets.fitting.model import Model
from regwidgets.fitting.names import listing, not_found

MOST_GROUPS = 12
LOW_MIDDLE_HIGH = (0.1, 0.5, 0.9)


def with_confounders(model: Model, names: Sequence[str]) -> Model:
    """The additive model of x, the model's first term, and every candidate third variable.

    Each model on show is cut from this one, so that all use the same rows.
    """
    formula, data = model._design.formula, model._design.data
    if not formula.terms or model.term_columns[model.terms[0]] != model.terms[:1]:
        raise ModelError("The first predictor must be one numeric column, as in 'y ~ x + group'.")
    x, *others = formula.terms
    plain = [_as_given(model, term) for term in others if len(term.factors) == 1]
    named = [Term((_third_variable(name, data),)) for name in names]
    # A column that is in the formula too is read as a confounder, unless a function wraps it.
    by_name = {term.name: term for term in named}
    terms = [by_name.get(term.name, term) for term in plain]
    for term in named:
        if not any(term.columns == known.columns for known in terms):
            terms.append(term)
    products = [term for term in others if len(term.factors) > 1]
    unusable = [term.name for term in terms if term.columns & x.columns]
    unusable += [
        t.name for t in products if not any(t.powers == x.powers + p.powers for p in plain)
    ]
    if unusable:
        raise ModelError(
            f"{listing(unusable)} cannot be a third variable for {x.name}. Use a formula such as "
            "'y ~ x', and name other columns in confounders=[...]."
        )
    if len(products) > 1:
        raise ModelError(
            f"The picture has room for one interaction, not {listing([t.name for t in products])}. "
            "Keep one in the formula, or compare the models with ModelComparison."
        )
    if not terms:
        raise ModelError("There is no third variable. Name one, as in confounders=['group'].")
    result = Model(build(formula.with_terms([x, *terms]), data))
    for term in terms:
        levels = levels_of(result, term.name)
        limits.require_at_most(
            len(levels), MOST_GROUPS, f"groups of {term.name} in one picture", "Merge some."
        )
        if not levels and len(result.term_columns[term.name]) > 1:
            raise ModelError(f"{term.name} must be one numeric column or a column of groups.")
    return result


def _as_given(model: Model, term: Term) -> Term:
    """A term of the formula. A column with two values fits the same as groups, and draws better."""
    factor, design = term.factors[0], model._design
    two_valued = factor.is_column and len(pd.unique(design.values[factor.code])) == 2
    return Term((_third_variable(factor.label, design.data),)) if two_valued else term


def _third_variable(name: str, data: pd.DataFrame) -> Factor:
    """Read a column name or an expression. A few repeated whole numbers are codes for groups."""
    if name not in data.columns:
        if "(" not in name:
            raise not_found(name, data.columns, "column", "the data")
        return parse(f"{name} ~ 1", tuple(data.columns)).outcome
    values = read_column(data, name, as_groups=False)
    if isinstance(values, pd.Categorical):
        return Factor.of_column(name)
    distinct = pd.unique(values[~np.isnan(values)])
    few = len(distinct) <= min(MOST_GROUPS, len(data) / 2)
    return Factor.of_column(name, as_groups=few and bool(np.all(distinct == distinct.round())))


def _factor(model: Model, term: str) -> Factor:
    return model._design.formula.terms[model.terms.index(term)].factors[0]


def levels_of(model: Model, term: str) -> list[Any]:
    """The groups of a term, or nothing if it is a number."""
    groups = model._design.groups(_factor(model, term))
    return [] if groups is None else groups.categories.tolist()


def weakened(model: Model, strength: float) -> Model:
    """What if the third variables pulled x and y apart only `strength` times as far?

    Each row keeps its distance from what the third variables predict for it, so the slope
    adjusted for all of them stays. At strength 0 the pooled slope has come to equal it.
    """
    if strength == 1:
        return model
    plot, values = model.added_variable(model.terms[0]), {}
    for name, raw, left in (
        (model.terms[0], model._design.matrix[:, 0], plot.x),
        (model.outcome, model._design.y, plot.y),
    ):
        values[name] = raw - (1 - strength) * (raw - left.to_numpy() - raw.mean())
    return with_values(model, values)


@dataclass(frozen=True, eq=False)
class Confounding:
    """The pooled, parallel and separate fits. The first of `adjusted_for` defines the lines."""

    everything: Model
    adjusted_for: tuple[str, ...]
    reference: Any = None

    @property
    def x(self) -> np.ndarray:
        """The predictor."""
        return self.everything._design.matrix[:, 0]

    @property
    def y(self) -> np.ndarray:
        """The outcome."""
        return self.everything._design.y

    @property
    def lead(self) -> str:
        """The third variable that the lines and colours show."""
        return self.adjusted_for[0]

    @cached_property
    def levels(self) -> list[Any]:
        """Its groups, or nothing if it is a number."""
        return levels_of(self.everything, self.lead)

    @cached_property
    def lead_values(self) -> np.ndarray:
        """Each row's number, or the position of its group."""
        design = self.everything._design
        groups = design.groups(_factor(self.everything, self.lead))
        return design.matrix[:, design.spans[self.lead].start] if groups is None else groups.codes

    @cached_property
    def settings(self) -> np.ndarray:
        """The value of `lead_values` that each line is drawn for."""
        if self.levels:
            return np.arange(len(self.levels))
        usual = np.quantile(self.lead_values, LOW_MIDDLE_HIGH)
        tied = len(set(usual)) < len(usual)
        return np.quantile(np.unique(self.lead_values), LOW_MIDDLE_HIGH) if tied else usual

    @cached_property
    def membership(self) -> np.ndarray:
        """The line that each row is nearest to in the third variable."""
        return np.searchsorted((self.settings[1:] + self.settings[:-1]) / 2, self.lead_values)

    @property
    def group_means(self) -> tuple[np.ndarray, np.ndarray]:
        """Each group's mean of x and of y."""
        sizes = np.bincount(self.membership)
        return np.bincount(self.membership, self.x) / sizes, np.bincount(
            self.membership, self.y
        ) / sizes

    @cached_property
    def pooled(self) -> Model:
        """One line for all rows."""
        return self.everything.keeping(self.everything.terms[0])

    @cached_property
    def parallel(self) -> Model:
        """One slope, with the third variables held fixed."""
        design = self.everything._design.keeping([self.everything.terms[0], *self.adjusted_for])
        if self.reference is None:
            return Model(design)
        factor, data = _factor(self.everything, self.lead), design.data.copy(deep=False)
        column = factor.uses[0].column
        groups = pd.Categorical(read_column(data, column, as_groups=True))
        first = groups.categories == self.reference
        data[column] = groups.reorder_categories(
            [*groups.categories[first], *groups.categories[~first]]
        )
        # A contrast written in the formula would override the order of the groups.
        plain = Term((Factor.of_column(column, as_groups=factor.uses[0].as_groups),))
        terms = [plain if term.name == self.lead else term for term in design.formula.terms]
        return Model(build(design.formula.with_terms(terms), data, design.rows))

    @cached_property
    def _lead_term(self) -> Term:
        """The lead variable as `parallel` spells it."""
        order = [term for term in self.everything.terms[1:] if term in self.adjusted_for]
        return self.parallel._design.formula.terms[1 + order.index(self.lead)]

    @cached_property
    def separate(self) -> Model:
        """A slope for each group, or one that changes with a numeric third variable."""
        design = self.parallel._design
        terms = design.formula.terms
        product = Term(terms[0].factors + self._lead_term.factors)
        try:
            return Model(
                build(design.formula.with_terms([*terms, product]), design.data, design.rows)
            )
        except ModelError as error:
            raise ModelError(
                f"Separate slopes need {terms[0].name} to vary within each group of {self.lead}, "
                f"and rows to spare. Use parallel lines. ({error})"
            ) from None

    @property
    def pooled_slope(self) -> Estimate:
        """The slope with nothing held fixed."""
        return Estimate.of(self.pooled._solution, 1)

    @property
    def pooled_line(self) -> Line:
        """The line that ignores the third variables."""
        return Line(self.pooled_slope.value, float(self.x.mean()), float(self.y.mean()))

    @property
    def adjusted_slope(self) -> Estimate:
        """The slope that the parallel lines share."""
        return Estimate.of(self.parallel._solution, 1)

    @property
    def carried(self) -> float:
        """The part of the pooled slope that the third variables carry."""
        x, others = self.x - self.x.mean(), self.parallel._design.matrix[:, 1:]
        slopes_on_x = x @ (others - others.mean(axis=0)) / (x @ x)
        return float(slopes_on_x @ self.parallel._solution.coefficients[2:])

    @cached_property
    def coding(self) -> pd.DataFrame:
        """The lead variable's model columns, for each line."""
        name = self._lead_term.name
        columns = self.parallel.term_columns[name]
        if not self.levels:
            return pd.DataFrame(self.settings, columns=columns)
        examples = np.unique(self.lead_values, return_index=True)[1]
        design = self.parallel._design
        return pd.DataFrame(design.matrix[examples][:, design.spans[name]], self.levels, columns)

    def lines(self, separate: bool) -> list[Line]:
        """A line for each group or setting, with any further third variables at their means."""
        model = self.separate if separate else self.parallel
        solution, design, coding = model._solution, model._design, self.coding.to_numpy()
        middle = self.x.mean()
        rows = np.tile(solution.means, (len(coding), 1))
        rows[:, design.spans[self._lead_term.name]] = coding
        slopes = np.full(len(coding), solution.coefficients[1])
        if separate:
            rows[:, -coding.shape[1] :] = middle * coding
            slopes += coding @ solution.coefficients[-coding.shape[1] :]
        heights = solution.predict(rows)
        return [
            Line(float(b), float(middle), float(y)) for b, y in zip(slopes, heights, strict=True)
        ]

    def reverses(self, separate: bool) -> bool:
        """Whether every adjusted line slopes the opposite way to the pooled one."""
        # A slope that is zero but for rounding has no direction.
        flat = 1e-10 * self.y.std() / self.x.std()
        pooled = self.pooled_slope.value
        return abs(pooled) > flat and all(
            line.slope * np.sign(pooled) < -flat for line in self.lines(separate)
        )

    def test(self, separate: bool) -> FTest:
        """Parallel lines against one line or, if `separate`, separate slopes against parallel."""
        if separate:
            return self.separate.f_test(drop=self.separate.terms[-1])
        return self.parallel.f_test(drop=self.parallel.terms[1:])
