"""Pieces that several kinds of question use."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from regwidgets.fitting import Model, Solution, least_squares
from regwidgets.questions.key import Mistake, Value
from regwidgets.questions.sample import Sample

# For work that the questions of one worksheet share. A model never changes, so its identity is
# the key; callers must not change what they get back.
shared = lru_cache(maxsize=16)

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


@shared
def matrix(model: Model) -> np.ndarray:
    """The values of those columns."""
    return model.design.to_numpy()[:, model.has_intercept :]


@shared
def table(model: Model) -> pd.DataFrame:
    """The coefficient table."""
    return model.table()


@shared
def through_origin(model: Model) -> Solution:
    """The same columns, fitted without the constant."""
    return least_squares(model.y, matrix(model), intercept=False)


def other_model(question: Any, sample: Sample) -> Iterator[Mistake]:
    """The slip of answering `question` about the formula that it is `confused_with`, if any."""
    if question.confused_with is not None:
        rival = replace(question, formula=question.confused_with, confused_with=None)
        yield from_other_model(sample.fit(question.formula), rival.right(sample))


def from_other_model(asked: Model, value: Value) -> Mistake:
    """The slip of handing in `value`, which belongs to a model other than the one asked about."""
    hint = f"That comes from another model. This question is about {asked.formula}."
    return Mistake("other-model", value, hint)
