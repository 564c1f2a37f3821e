"""Groups: differences between them, and a slope for each."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regwidgets.errors import ModelError
from regwidgets.fitting import Model, least_squares
from regwidgets.questions.key import Mistake, Question, Value
from regwidgets.questions.kinds.shared import shared, slope
from regwidgets.questions.kinds.table import written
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

    def _heights(self, sample: Sample) -> dict[Hashable, float]:
        model = sample.fit(self.formula)
        term = _group_term(model, self.groups)
        if model.built_on(term, False) or self.of == self.reference:
            raise ModelError(f"Compare two different groups, with {term} in no interaction.")
        _require_levels(model, self.groups, self.of, self.reference)
        return _heights(model, self.groups)

    def _from_others(self, sample: Sample) -> Iterator[tuple[Hashable, float, float]]:
        """Each third group, and how far the two that are compared lie above it."""
        heights = self._heights(sample)
        for level, height in heights.items():
            if level not in (self.of, self.reference):
                yield level, heights[self.of] - height, heights[self.reference] - height

    def right(self, sample: Sample) -> float:
        heights = self._heights(sample)
        return heights[self.of] - heights[self.reference]

    def printed(self, sample: Sample) -> Sequence[Value]:
        return written(self.right(sample)).printed

    def also(self, sample: Sample) -> Iterator[float]:
        for _, first, second in self._from_others(sample):
            yield from sample.from_rounded(np.subtract, written(first), written(second))

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        asked = f"The question asks for {self.of} minus {self.reference}."
        yield Mistake("sign", -self.right(sample), f"That is the other way round. {asked}")
        for level, first, second in self._from_others(sample):
            yield Mistake("wrong-reference", first, f"That is measured from {level}. {asked}")
            yield Mistake("another-group", -second, f"That is the difference for {level}. {asked}")
        model = sample.fit(self.formula)
        levels, codes = _levels(model, self.groups)
        y, of, reference = model.y.to_numpy(), levels.index(self.of), levels.index(self.reference)
        if len(model.terms) > 1:
            yield Mistake(
                "not-adjusted",
                y[codes == of].mean() - y[codes == reference].mean(),
                "That is the raw difference in means. Hold the other predictors fixed.",
            )
        if len(levels) > 2:
            indicators = model.term_columns[_group_term(model, self.groups)]
            columns = np.column_stack([model.design.drop(columns=list(indicators)), codes])
            step = least_squares(y, columns, intercept=False).coefficients[-1]
            yield Mistake("coded-as-number", step * (of - reference), _CODED.format(self.groups))


@dataclass(frozen=True)
class GroupSlope(Question):
    """The slope of `of` within one `group`, in a formula where `of` interacts with `groups`."""

    formula: str
    of: str
    groups: str
    group: Hashable
    widget = "SimpsonView"

    def _lines(self, sample: Sample) -> tuple[pd.DataFrame, Hashable]:
        """Each group's start and slope, and the group that the main slope belongs to."""
        model = sample.fit(self.formula)
        model.require_intercept("A group's slope")
        column, term = model.resolve_column(self.of), _group_term(model, self.groups)
        interactions = model.built_on(column)
        if len(interactions) != 1 or interactions != model.built_on(term):
            raise ModelError(f"The formula must have {column} * {term}, and no more of either.")
        _require_levels(model, self.groups, self.group)
        lines = _lines(model, self.groups, column)
        return lines, (lines["slope"] - model.coefficients[column]).abs().idxmin()

    def right(self, sample: Sample) -> float:
        return float(self._lines(sample)[0].at[self.group, "slope"])

    def printed(self, sample: Sample) -> Sequence[Value]:
        return written(self.right(sample)).printed

    def also(self, sample: Sample) -> list[float]:
        lines, reference = self._lines(sample)
        main = float(lines.at[reference, "slope"])
        return sample.from_rounded(np.add, written(main), written(self.right(sample) - main))

    def mistakes(self, sample: Sample) -> Iterator[Mistake]:
        lines, reference = self._lines(sample)
        for level, value in lines["slope"].items():
            if level != self.group:
                add = " Add the interaction's coefficient to it." * (level == reference)
                name = "reference-group" if level == reference else "another-group"
                yield Mistake(name, value, f"That is the slope for {level}, not {self.group}.{add}")
        if self.group != reference:
            gap = lines.loc[self.group] - lines.loc[reference]
            yield Mistake(
                "interaction-alone",
                gap["slope"],
                f"That is how far the slope differs from that of {reference}. Add the two.",
            )
            yield Mistake(
                "indicator",
                gap["start"],
                "That is the indicator's coefficient, which moves the line up or down. "
                "The slope changes through the interaction.",
            )
        yield from self._wrong_models(sample.fit(self.formula))

    def _wrong_models(self, model: Model) -> Iterator[Mistake]:
        column, term = model.resolve_column(self.of), _group_term(model, self.groups)
        parallel = model.without(model.built_on(column))
        x, y = model.design[column].to_numpy(), model.y.to_numpy()
        yield Mistake(
            "parallel",
            parallel.coefficients[column],
            "That is the one slope that all groups share when there is no interaction. "
            f"Fit {column} * {term}.",
        )
        yield Mistake("pooled", slope(y, x), "That is the pooled slope, which ignores the groups.")
        levels, codes = _levels(model, self.groups)
        if len(levels) > 2:
            rest = parallel.design.drop(columns=[column, *parallel.term_columns[term]])
            centred = codes - levels.index(self.group)
            columns = np.column_stack([rest, centred, centred * x, x])
            coded = least_squares(y, columns, intercept=False).coefficients[-1]
            yield Mistake("coded-as-number", coded, _CODED.format(self.groups))


def _group_term(model: Model, groups: str) -> str:
    """Find the term of a column of groups, whether it is written g or C(g, ...)."""
    for term, columns in model.term_columns.items():
        wrapped = term == f"C({groups})" or term.startswith(f"C({groups},")
        if (term == groups or wrapped) and ":" not in term.removeprefix(groups):
            if columns == (term,):
                raise ModelError(f"{groups} is fitted as a number. Write C({groups}).")
            return term
    raise ModelError(f"{groups!r} is not a term of {model.formula}.")


@shared
def _levels(model: Model, groups: str) -> tuple[list[Hashable], np.ndarray]:
    """The groups in order, and the number of each row's group."""
    codes, levels = pd.factorize(model.data[groups], sort=True)
    return levels.tolist(), codes


def _require_levels(model: Model, groups: str, *needed: Hashable) -> None:
    levels, _ = _levels(model, groups)
    for level in needed:
        if level not in levels:
            raise ModelError(f"No row has {groups} = {level!r}. The groups are {levels}.")


# Heights and slopes are read from predictions, so they hold for any coding of the groups.


@shared
def _heights(model: Model, groups: str) -> dict[Hashable, float]:
    """Predict one and the same row as a member of each group in turn."""
    levels, _ = _levels(model, groups)
    rows = model.data.iloc[[0] * len(levels)].assign(**{groups: levels})
    return dict(zip(levels, model.predict(rows), strict=True))


@shared
def _lines(model: Model, groups: str, column: str) -> pd.DataFrame:
    data, (levels, _) = model.data, _levels(model, groups)
    if column not in data:
        raise ModelError(f"{column} is not a column of the data. Add it as one, and name that.")
    # A step of the predictor's own size keeps the digits, whatever its units.
    step = float(model.design[column].abs().max())
    places = {groups: levels * 2, column: np.repeat([0, step], len(levels))}
    rows = data.iloc[[0] * 2 * len(levels)].assign(**places)
    starts, ends = model.predict(rows).to_numpy().reshape(2, -1)
    return pd.DataFrame({"start": starts, "slope": (ends - starts) / step}, index=levels)
