"""The F-test between two nested models."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from regwidgets.errors import ModelError
from regwidgets.fitting.solve import Solution


@dataclass(frozen=True)
class FTest:
    """F = (explained / df_num) / (rss_full / df_denom), with explained = rss_reduced - rss_full."""

    f_value: float
    df_num: int
    df_denom: int
    p_value: float
    rss_reduced: float
    rss_full: float

    def critical_value(self, tail: float = 0.05) -> float:
        """The F that chance alone exceeds with probability `tail`."""
        return float(special.fdtri(self.df_num, self.df_denom, 1 - tail))

    def density(self, values: np.ndarray) -> np.ndarray:
        """The density of F at positive `values` if the dropped terms do nothing."""
        a, b = self.df_num / 2, self.df_denom / 2
        scaled = values * a / b
        log = a * np.log(scaled) - (a + b) * np.log1p(scaled) - special.betaln(a, b)
        return np.exp(log) / values


def compare(full: Solution, reduced: Solution) -> FTest:
    """Test `full` against a model inside it, fitted to the same rows."""
    if reduced.df_residual == full.df_residual:
        raise ModelError("The terms that stay already cover those that go. Drop them together.")
    return _test(full, reduced.residuals, reduced.df_residual - full.df_residual)


def against_zero(full: Solution, y: np.ndarray) -> FTest:
    """Test a model without an intercept against predicting 0 for every row."""
    return _test(full, y, len(full.coefficients))


def _test(full: Solution, reduced_residuals: np.ndarray, df_num: int) -> FTest:
    if full.rss == 0:
        raise ModelError(
            "The model fits exactly, so F would divide by zero. "
            "Check whether the outcome was computed from the predictors."
        )
    # By Pythagoras this is the fall in RSS, without the cancellation of subtracting the two.
    explained = float(np.sum((reduced_residuals - full.residuals) ** 2))
    f_value = explained / df_num / full.variance
    p_value = float(special.fdtrc(df_num, full.df_residual, f_value))
    return FTest(f_value, df_num, full.df_residual, p_value, full.rss + explained, full.rss)
