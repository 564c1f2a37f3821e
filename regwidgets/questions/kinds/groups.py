"""Groups: differences between them, and a slope for each."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regwidgets.errors import ModelError
from regwidgets.fitting import Model, least_squares
from regwidgets.questions.key import Key, Mistake, Question
from regwidgets.questions.kinds.shared import slope
from regwidgets.questions.rounding import as_in_summary
from regwidgets.questions.sample import Sample

_CODED = (
    "You coded the groups as one column of numbers, which puts them in a row at equal steps. "
    "Give each group but one its own indicator: write C({0}), or keep {0} as text."
)


@dataclass(frozen=True)
class GroupDifference(Question):
    """How far the group `of` lies above `reference`, with the other predictors held fixed.

    `groups` names the data's column of groups. The formula must give the groups parallel lines.
    """

    formula: str
    groups: str
    of: Hashable
    reference: Hashable
    widget = "SimpsonView"

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        term = _group_term(model, self.groups)
        if model.built_on(term, False) or self.of == self.reference:
            raise ModelError(f"Compare two different groups, with {term} in no interaction.")
        levels = _levels(model, self.groups, self.of, self.reference)
        heights = _predict(model, self.groups, levels)
        right = heights[self.of] - heights[self.reference]
        membership, y = model.data[self.groups].to_numpy(), model.y.to_numpy()
        others = [level for level in levels if level not in (self.of, self.reference)]
        asked = f"The question asks for {self.of} minus {self.reference}."

        mistakes = [Mistake("sign", -right, f"That is the other way round. {asked}")]
        also = []
        for level in others:
            above, below = (heights[end] - heights[level] for end in (self.of, self.reference))
            also += sample.from_rounded(np.subtract, _coefficient(above), _coefficient(below))
            mistakes += [
                Mistake("wrong-reference", above, f"That is measured from {level}. {asked}"),
                Mistake("another-group", -below, f"That is the difference for {level}. {asked}"),
            ]
        if len(model.terms) > 1:
            raw = y[membership == self.of].mean() - y[membership == self.reference].mean()
            hint = "That is the raw difference in means. Hold the other predictors fixed."
            mistakes.append(Mistake("not-adjusted", raw, hint))
        if others:
            rest = model.design.drop(columns=list(model.term_columns[term]))
            columns = np.column_stack([rest, _codes(membership, levels)])
            step = least_squares(y, columns, intercept=False).coefficients[-1]
            apart = levels.index(self.of) - levels.index(self.reference)
            mistakes.append(Mistake("coded-as-number", step * apart, _CODED.format(self.groups)))
        return Key(right, mistakes, also, _coefficient(right).printed)


@dataclass(frozen=True)
class GroupSlope(Question):
    """The slope of `of` within one `group`, in a formula where `of` interacts with `groups`."""

    formula: str
    of: str
    groups: str
    group: Hashable
    widget = "SimpsonView"

    def key(self, sample: Sample) -> Key:
        model = sample.fit(self.formula)
        model.require_intercept("A group's slope")
        column, term = model.resolve_column(self.of), _group_term(model, self.groups)
        interactions = model.built_on(column)
        if len(interactions) != 1 or interactions != model.built_on(term):
            raise ModelError(f"The formula must have {column} * {term}, and no more of either.")
        levels = _levels(model, self.groups, self.group)
        # A step of the predictor's own size keeps the digits, whatever its units.
        x, y = model.design[column].to_numpy(), model.y.to_numpy()
        step = float(np.abs(x).max())
        starts = _predict(model, self.groups, levels, {column: 0.0})
        ends = _predict(model, self.groups, levels, {column: step})
        slopes = {level: (ends[level] - starts[level]) / step for level in levels}
        reference = min(levels, key=lambda level: abs(slopes[level] - model.coefficients[column]))
        right = slopes[self.group]

        mistakes = [
            Mistake(
                "parallel",
                model.without(interactions).coefficients[column],
                "That is the one slope that all groups share when there is no interaction. "
                f"Fit {column} * {term}.",
            ),
            Mistake("pooled", slope(y, x), "That is the pooled slope, which ignores the groups."),
        ]
        for level in levels:
            if level != self.group:
                add = " Add the interaction's coefficient to it." * (level == reference)
                name = "reference-group" if level == reference else "another-group"
                hint = f"That is the slope for {level}, not for {self.group}.{add}"
                mistakes.append(Mistake(name, slopes[level], hint))
        also = []
        if self.group != reference:
            extra = right - slopes[reference]
            also = sample.from_rounded(np.add, _coefficient(slopes[reference]), _coefficient(extra))
            mistakes += [
                Mistake(
                    "interaction-alone",
                    extra,
                    f"That is how far the slope differs from that of {reference}. Add the two.",
                ),
                Mistake(
                    "indicator",
                    starts[self.group] - starts[reference],
                    "That is the indicator's coefficient, which moves the line up or down. "
                    "The slope changes through the interaction.",
                ),
            ]
        if len(levels) > 2:
            codes = _codes(model.data[self.groups].to_numpy(), levels)
            rest = model.without([column, term, *interactions]).design
            centred = codes - levels.index(self.group)
            columns = np.column_stack([rest, centred, centred * x, x])
            coded = least_squares(y, columns, intercept=False).coefficients[-1]
            mistakes.append(Mistake("coded-as-number", coded, _CODED.format(self.groups)))
        return Key(right, mistakes, also, _coefficient(right).printed)


def _coefficient(value: float) -> Key:
    return Key(value, printed=[as_in_summary(value, 4)])


def _group_term(model: Model, groups: str) -> str:
    """Find the term of a column of groups, whether it is written g or C(g, ...)."""
    for term, columns in model.term_columns.items():
        wrapped = term == f"C({groups})" or term.startswith(f"C({groups},")
        if (term == groups or wrapped) and ":" not in term.removeprefix(groups):
            if columns == (term,):
                raise ModelError(f"{groups} is fitted as a number. Write C({groups}).")
            return term
    raise ModelError(f"{groups!r} is not a term of {model.formula}.")


def _levels(model: Model, groups: str, *needed: Hashable) -> list[Hashable]:
    levels = model.data[groups].drop_duplicates().sort_values().tolist()
    for level in needed:
        if level not in levels:
            raise ModelError(f"No row has {groups} = {level!r}. The groups are {levels}.")
    return levels


def _codes(membership: np.ndarray, levels: list[Hashable]) -> np.ndarray:
    return pd.Index(levels).get_indexer(membership).astype(float)


def _predict(
    model: Model, groups: str, levels: list[Hashable], fixed: dict[str, float] | None = None
) -> dict[Hashable, float]:
    """Predict one and the same row as a member of each group in turn."""
    rows = model.data.iloc[[0] * len(levels)].assign(**{groups: levels}, **(fixed or {}))
    return dict(zip(levels, model.predict(rows), strict=True))
