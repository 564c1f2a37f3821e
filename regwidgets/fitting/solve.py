"""Least squares: the one place where a reported fit is made.

The textbook answer is b = (XᵀX)⁻¹Xᵀy. Computed that way it loses half its digits or more when
columns are large, tiny or nearly parallel. So we change to a basis that has no such trouble:

1. Subtract each column's mean, and factor X = QR. The columns of Q span the same space as those
   of X, but have length 1 and stand at right angles.
2. Regress y on Q with statsmodels. Fitted values and residuals are the same in any basis.
3. Change back: if c are the coefficients on Q, then b = R⁻¹c, and (XᵀX)⁻¹ = R⁻¹R⁻ᵀ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import qr, solve_triangular
from statsmodels.regression.linear_model import OLS

from regwidgets.errors import ModelError
from regwidgets.fitting.names import listing
from regwidgets.fitting.threads import one_thread

# Rounding alone leaves exactly dependent columns about 1e-16 apart, relative to their length.
# Honest data comes as near as 2e-13: milliseconds since 1970, against the column of ones.
ROUNDING = 1e-14


@dataclass(frozen=True, eq=False)
class Solution:
    """A least-squares fit on arrays. With an intercept, it is the first coefficient.

    `basis` is Q and `triangle` is R, both of the centred columns; `means` is what was subtracted,
    and `at_means` is the prediction there.
    """

    coefficients: np.ndarray
    residuals: np.ndarray
    tss: float
    intercept: bool
    basis: np.ndarray
    triangle: np.ndarray
    means: np.ndarray
    at_means: float

    def __post_init__(self) -> None:
        for array in (self.coefficients, self.residuals, self.basis, self.triangle, self.means):
            array.setflags(write=False)

    @cached_property
    def rss(self) -> float:
        """The residual sum of squares."""
        return float(self.residuals @ self.residuals)

    @property
    def df_residual(self) -> int:
        """Rows minus coefficients."""
        return len(self.residuals) - len(self.coefficients)

    @property
    def variance(self) -> float:
        """The estimated variance of the errors."""
        return self.rss / self.df_residual

    @property
    def r_squared(self) -> float:
        """The share of the total sum of squares that the fit removes."""
        return max(0.0, 1 - self.rss / self.tss)

    @property
    def adj_r_squared(self) -> float:
        """R² from variances, so that each extra column has a price."""
        return 1 - self.variance / (self.tss / (len(self.residuals) - self.intercept))

    @cached_property
    @one_thread()
    def from_basis(self) -> np.ndarray:
        """The matrix that turns coefficients on Q into coefficients on the original columns."""
        inverse = solve_triangular(self.triangle, np.eye(len(self.triangle)), check_finite=False)
        if self.intercept:
            inverse[0] -= self.means @ inverse[1:]
        return inverse

    @property
    def std_errors(self) -> np.ndarray:
        """Square roots of the diagonal of s²(XᵀX)⁻¹."""
        return np.sqrt(self.variance) * np.linalg.norm(self.from_basis, axis=1)

    @property
    def leverage(self) -> np.ndarray:
        """The diagonal of the hat matrix QQᵀ: how hard each row pulls its own fitted value."""
        return np.einsum("ij,ij->i", self.basis, self.basis)

    def predict(self, columns: np.ndarray) -> np.ndarray:
        """Predict new rows. Measured from the means, a huge predictor costs no digits."""
        return self.at_means + (columns - self.means) @ self.coefficients[int(self.intercept) :]

    @one_thread()
    def locate(self, columns: np.ndarray) -> np.ndarray:
        """Express new rows of the original columns in the basis Q."""
        centred = _with_ones(columns - self.means, self.intercept)
        return solve_triangular(self.triangle, centred.T, trans="T", check_finite=False).T


@one_thread()
def least_squares(
    y: ArrayLike, columns: ArrayLike, intercept: bool = True, names: Sequence[str] | None = None
) -> Solution:
    """Regress `y` on `columns`, an array with a column for each predictor.

    Raises `ModelError` if no single answer exists; `names` label the columns in its message.

    Examples
    --------
    >>> least_squares([1, 3, 4, 8], [0, 1, 2, 3]).coefficients.round(2).tolist()
    [0.7, 2.2]
    """
    y = np.asarray(y, dtype=float)
    columns = np.asarray(columns, dtype=float)
    columns = columns[:, None] if columns.ndim == 1 else columns
    n_rows, n_coefficients = len(y), columns.shape[1] + intercept
    if n_rows <= n_coefficients:
        raise ModelError(
            f"{n_rows} rows and {n_coefficients} coefficients leave no residual degrees of "
            f"freedom. Use at least {n_coefficients + 1} complete rows, or fewer terms."
        )
    means = columns.mean(axis=0) * intercept
    y_mean = y.mean() * intercept
    centred_y = y - y_mean
    noise_floor = ROUNDING * np.linalg.norm(y) / 10
    if np.linalg.norm(centred_y) <= noise_floor:
        raise ModelError("The outcome is the same in every row, so there is nothing to explain.")

    basis, triangle = qr(
        _with_ones(columns - means, intercept),
        mode="economic",
        overwrite_a=True,
        check_finite=False,
    )
    labels = names or [f"column {number + 1}" for number in range(len(means))]
    _require_full_rank(triangle, means, intercept, labels)

    on_basis = OLS(centred_y, basis, hasconst=False).fit()
    coefficients = solve_triangular(triangle, on_basis.params, check_finite=False)
    at_means = float(y_mean + coefficients[0]) if intercept else 0.0
    if intercept:
        coefficients[0] = at_means - means @ coefficients[1:]
    residuals = on_basis.resid
    if np.linalg.norm(residuals) <= noise_floor:
        # An exact fit. Left in, the rounding would pass for data in the t and p values.
        residuals = np.zeros(n_rows)
    tss = float(n_rows * centred_y.var() if intercept else y @ y)
    return Solution(coefficients, residuals, tss, intercept, basis, triangle, means, at_means)


def _with_ones(columns: np.ndarray, intercept: bool) -> np.ndarray:
    matrix = np.ones((len(columns), columns.shape[1] + intercept), order="F")
    matrix[:, int(intercept) :] = columns
    return matrix


def _require_full_rank(
    triangle: np.ndarray, means: np.ndarray, intercept: bool, names: Sequence[str]
) -> None:
    # Judge the columns as they came, with their means put back: rounding in a stored number is
    # relative to its size, and centring would magnify it until it looked like real variation.
    original = triangle.copy()
    if intercept:
        original[0, 1:] += triangle[0, 0] * means
    lengths = np.linalg.norm(original, axis=0)
    original /= np.where(lengths > 0, lengths, 1)

    def dependent(columns: list[int]) -> bool:
        if not columns:
            return False
        return bool(np.linalg.svd(original[:, columns], compute_uv=False)[-1] < ROUNDING)

    culprits = list(range(len(original)))
    if not dependent(culprits):
        return
    # Shed columns while the rest stay dependent. What remains is a smallest such set.
    step = len(culprits)
    while step := step // 2:
        for start in reversed(range(0, len(culprits), step)):
            if dependent(rest := culprits[:start] + culprits[start + step :]):
                culprits = rest
    involved = [repr(names[column - intercept]) for column in culprits if column >= intercept]
    if len(involved) == 1:
        raise ModelError(
            f"{involved[0]} is the same in every row used, so it has no slope. Leave it out."
        )
    raise ModelError(
        f"{listing(involved)} are exactly collinear: one of them can be computed from the rest, "
        "so their separate slopes do not exist. Leave one out."
    )
