"""What is left of one predictor, and of the outcome, once the other predictors have had their say.

The slope of the second on the first is the predictor's slope in the full model (the
Frisch-Waugh-Lovell theorem). That is what "holding the others fixed" means.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regwidgets.fitting.solve import Solution


@dataclass(frozen=True, eq=False)
class AddedVariable:
    """The points of an added-variable plot, and the slope of the line through them."""

    x: pd.Series
    y: pd.Series
    slope: float


def residual_weights(solution: Solution, column: int) -> np.ndarray:
    """The combination of the basis that is left of one predictor, given the others."""
    # A coefficient is a weighted sum of the outcomes. The weights are the predictor's residuals
    # divided by their sum of squares, so the residuals can be read back from them.
    weights = solution.from_basis[column]
    return weights / (weights @ weights)


def added_variable(
    solution: Solution, column: int, index: pd.Index, names: tuple[str, str]
) -> AddedVariable:
    """Residualise the coefficient at position `column`, and the outcome, with no further fit."""
    x = solution.basis @ residual_weights(solution, column)
    slope = float(solution.coefficients[column])
    y = solution.residuals + slope * x
    return AddedVariable(
        pd.Series(x, index, name=names[0]), pd.Series(y, index, name=names[1]), slope
    )
