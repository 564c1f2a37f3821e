"""Standard errors put to use: t, p, intervals, and how much collinearity inflates them."""

import numpy as np
from scipy import special

from regwidgets.errors import ModelError
from regwidgets.fitting.solve import Solution


def t_critical(df: int | np.ndarray, level: float = 0.95) -> np.ndarray:
    """How many standard errors an interval at this confidence `level` reaches each way."""
    if not 0 < level < 1:
        raise ModelError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    return special.stdtrit(df, (1 + level) / 2)


def t_table(
    estimates: np.ndarray, std_errors: np.ndarray, df: int, level: float = 0.95
) -> dict[str, np.ndarray]:
    """The columns of a coefficient table. In an exact fit, t and p are undefined."""
    t = estimates / np.where(std_errors > 0, std_errors, np.nan)
    margin = t_critical(df, level) * std_errors
    return {
        "estimate": estimates,
        "std_error": std_errors,
        "t": t,
        "p_value": 2 * special.stdtr(df, -np.abs(t)),
        "ci_low": estimates - margin,
        "ci_high": estimates + margin,
    }


def variance_inflation(solution: Solution, span: range) -> float:
    """The VIF of the predictor columns in `span`.

    For one column this is 1 / (1 - R²) of that column on the others, which equals its sum of
    squares times its diagonal entry of (XᵀX)⁻¹. For several columns, determinants take the place
    of those two numbers (Fox and Monette 1992), and the choice of reference group cancels out.
    """
    columns = slice(span.start + 1, span.stop + 1)
    spread, precision = solution.triangle[1:, columns], solution.from_basis[columns].T
    if len(span) == 1:
        return max(1.0, float((np.linalg.norm(spread) * np.linalg.norm(precision)) ** 2))
    sides = [np.abs(np.diag(np.linalg.qr(block, mode="r"))) for block in (spread, precision)]
    return max(1.0, float(np.prod(sides[0] * sides[1]) ** 2))
