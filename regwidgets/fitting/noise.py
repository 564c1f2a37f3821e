"""What columns of pure noise do to a fit, as they are added one by one.

Strip each noise column of what the model and the earlier columns already cover, which is a QR
factorisation. The stripped columns stand at right angles, so each takes its own bite out of the
residuals, and running sums of those bites give every model along the path.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import special
from scipy.linalg import lapack, qr

from regwidgets.errors import ModelError
from regwidgets.fitting import limits
from regwidgets.fitting.inference import t_critical
from regwidgets.fitting.solve import Solution
from regwidgets.fitting.streams import stream
from regwidgets.fitting.threads import one_thread

DEFAULT_NOISE = 60
SIGNIFICANCE = 0.05


def noise_columns(n_rows: int, count: int, seed: int) -> np.ndarray:
    """Standard normal columns. Asking for more leaves the first ones as they were."""
    return stream("noise", seed).standard_normal((count, n_rows)).T


def noise_names(count: int, taken: Collection[str]) -> list[str]:
    """Names for the noise columns that differ from those `taken`."""
    stem = "noise_"
    while any(name.startswith(stem) for name in taken):
        stem += "_"
    return [f"{stem}{number + 1}" for number in range(count)]


def most_noise(solution: Solution) -> int:
    """How many columns can be added: all but one residual degree of freedom, within the limits."""
    n_rows = len(solution.residuals)
    return min(solution.df_residual - 1, limits.MAX_COLUMNS, limits.MAX_CELLS // n_rows)


def default_noise(solution: Solution) -> int:
    """How many columns to add if nobody says: never more than two thirds of the room."""
    return min(DEFAULT_NOISE, 2 * solution.df_residual // 3, most_noise(solution))


@one_thread()
def noise_path(solution: Solution, max_noise: int | None, seed: int) -> pd.DataFrame:
    """Describe the fit with 0 to `max_noise` noise columns; see `Model.noise_path`."""
    n_rows = len(solution.residuals)
    if max_noise is None:
        max_noise = default_noise(solution)
    max_noise = limits.whole_number("max_noise", max_noise, 0)
    if max_noise >= solution.df_residual:
        raise ModelError(
            f"max_noise={max_noise} would leave no residual degrees of freedom: "
            f"{n_rows} rows have room for {solution.df_residual - 1} noise columns at most."
        )
    limits.require_size(n_rows, max_noise)
    count = np.arange(max_noise + 1)
    df = solution.df_residual - count

    # Position k of each array below describes the model with k noise columns.
    rss, press = np.empty((2, max_noise + 1))
    significant = np.zeros(max_noise + 1, dtype=int)
    residuals, room = solution.residuals[None, :], 1 - solution.leverage[None, :]
    rss[:1], press[:1] = _errors(residuals, room)
    if max_noise:
        noise = noise_columns(n_rows, max_noise, seed)
        noise -= ((noise.T @ solution.basis) @ solution.basis.T).T
        basis, triangle = qr(noise, mode="economic", overwrite_a=True, check_finite=False)
        bites = solution.residuals @ basis
        step = max(1, (1 << 20) // n_rows)
        for start in range(0, max_noise, step):
            block, size = basis.T[start : start + step], bites[start : start + step, None]
            residuals = residuals[-1] - np.cumsum(block * size, axis=0)
            room = room[-1] - np.cumsum(block**2, axis=0)
            models = slice(start + 1, start + 1 + step)
            rss[models], press[models] = _errors(residuals, room)

        # The first k rows and columns of R⁻¹ belong to the model with k noise columns.
        inverse = lapack.dtrtri(triangle)[0]
        slopes = np.cumsum(inverse * bites, axis=1)
        std_errors = np.sqrt(np.cumsum(inverse**2, axis=1) * rss[1:] / df[1:])
        reach = t_critical(df[1:], 1 - SIGNIFICANCE) * std_errors
        significant[1:] = np.sum(np.abs(slopes) > reach, axis=0)

    # The share of the remaining variation that k noise columns take follows a beta law exactly.
    shares = np.zeros((2, max_noise + 1))
    shares[:, 1:] = special.betaincinv(count[1:] / 2, df[1:] / 2, [[0.025], [0.975]])
    low, high = 1 - (1 - shares) * solution.rss / solution.tss
    return pd.DataFrame(
        {
            "r_squared": 1 - rss / solution.tss,
            "adj_r_squared": 1 - rss / df / (solution.tss / (n_rows - solution.intercept)),
            "loo_r_squared": 1 - press / solution.tss,
            "chance_low": low,
            "chance_high": high,
            "n_significant": significant,
            "expected_significant": SIGNIFICANCE * count,
        },
        index=pd.RangeIndex(max_noise + 1, name="n_noise"),
    )


def _errors(residuals: np.ndarray, room: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sums of squared errors, in sample and with each row left out. `room` is 1 - leverage."""
    # A row with leverage 1 is fitted only by itself: without it, nothing predicts it.
    left_out = residuals / np.where(room > 1e-12, room, np.nan)
    return np.einsum("ij,ij->i", residuals, residuals), np.einsum("ij,ij->i", left_out, left_out)
