"""Pieces that several kinds of question use."""

from collections.abc import Callable, Iterator, Sequence

from numpy.typing import ArrayLike

from regwidgets.fitting import Model, Solution, least_squares
from regwidgets.questions.key import Mistake, Value
from regwidgets.questions.sample import Sample

NO_INTERCEPT = (
    "Your fit has no intercept. sm.OLS and lstsq do not add one: "
    "use sm.add_constant, a column of ones, or a formula."
)


def slope(y: ArrayLike, x: ArrayLike) -> float:
    """The slope of y on x alone."""
    return float(least_squares(y, x).coefficients[1])


def predictors(model: Model) -> list[str]:
    """The model's columns, without the constant."""
    return list(model.columns[model.has_intercept :])


def through_origin(model: Model) -> Solution:
    """The same columns, fitted without the constant."""
    return least_squares(model.y, model.design[predictors(model)], intercept=False)


def other_model(
    sample: Sample, asked: Model, formula: str | None, measure: Callable[[Model], Value]
) -> Iterator[Mistake]:
    """The slip of measuring the right thing in the model `formula`, if there is one."""
    if formula is not None:
        yield from_other_model(asked, measure(sample.fit(formula)))


def from_other_model(asked: Model, value: Value) -> Mistake:
    """The slip of handing in `value`, which belongs to a model other than the one asked about."""
    hint = f"That comes from another model. This question is about {asked.formula}."
    return Mistake("other-model", value, hint)


def as_terms(drop: str | Sequence[str]) -> list[str]:
    """One term or several, as a list."""
    return [drop] if isinstance(drop, str) else list(drop)
