"""The bootstrap: refit on rows drawn with replacement, many times at once.

A resample is the original rows, each counted 0, 1, 2... times. On the basis Q its normal equations
are (QᵀWQ)c = QᵀWy, with the counts in W. Both sides are sums over rows, so one matrix product
gives them for every resample.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from regwidgets.errors import ModelError
from regwidgets.fitting import limits
from regwidgets.fitting.solve import Solution
from regwidgets.fitting.threads import one_thread

# Work in blocks of this many numbers, which keeps memory flat and the block in cache.
_BLOCK = 1 << 16
# QᵀWQ is near the identity for a typical resample, so its eigenvalues have a natural scale.
_SINGULAR = 1e-10


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """Refits on resampled rows.

    `coefficients` has a row for each resample that could be fitted, indexed by its number. The
    `n_singular` others left some column constant or collinear. `counts[b, i]` is how often row i
    was drawn into resample b.
    """

    coefficients: pd.DataFrame
    n_singular: int
    counts: np.ndarray


def draw_counts(n_rows: int, n_resamples: int, seed: int) -> np.ndarray:
    """Draw resamples at random."""
    n_resamples = limits.whole_number("n_resamples", n_resamples, 1)
    _require_size(n_resamples, n_rows)
    generator = np.random.default_rng(limits.whole_number("seed", seed, 0))
    # A byte is enough: the chance that one row is drawn 256 times is below 1 in 256 factorial.
    counts = np.empty((n_resamples, n_rows), dtype=np.uint8)
    step = max(1, _BLOCK // n_rows)
    for start in range(0, n_resamples, step):
        block = counts[start : start + step]
        block[:] = _tally(generator.integers(n_rows, size=block.shape), n_rows)
    return counts


def count_rows(rows: ArrayLike, n_rows: int) -> np.ndarray:
    """Count given resamples: a row of positions for each."""
    positions = np.asarray(rows)
    if positions.ndim != 2 or positions.dtype.kind not in "iu" or not positions.size:
        raise ModelError("rows must be a table of row positions, with one line for each resample.")
    _require_size(len(positions), n_rows)
    if positions.min() < 0 or positions.max() >= n_rows:
        raise ModelError(f"rows must hold positions from 0 to {n_rows - 1}.")
    return _tally(positions.astype(np.intp), n_rows)


def _require_size(n_resamples: int, n_rows: int) -> None:
    advice = "Ask for fewer resamples."
    limits.require_at_most(n_resamples, limits.MAX_RESAMPLES, "resamples", advice)
    limits.require_at_most(n_resamples * n_rows, limits.MAX_RESAMPLED_ROWS, "drawn rows", advice)


def _tally(positions: np.ndarray, n_rows: int) -> np.ndarray:
    positions += n_rows * np.arange(len(positions))[:, None]
    return np.bincount(positions.ravel(), minlength=len(positions) * n_rows).reshape(-1, n_rows)


@one_thread()
def bootstrap(solution: Solution, counts: np.ndarray, names: tuple[str, ...]) -> Bootstrap:
    """Refit `solution` on each resample in `counts`."""
    step = max(1, 128 * _BLOCK // len(names) ** 2)
    shifts = np.concatenate(
        [_shifts(solution, counts[start : start + step]) for start in range(0, len(counts), step)]
    )
    usable = np.flatnonzero(~np.isnan(shifts[:, 0]))
    coefficients = pd.DataFrame(
        solution.coefficients + shifts[usable] @ solution.from_basis.T,
        index=pd.Index(usable, name="resample"),
        columns=names,
    )
    counts.setflags(write=False)
    return Bootstrap(coefficients, len(counts) - len(usable), counts)


def _shifts(solution: Solution, counts: np.ndarray) -> np.ndarray:
    """How far each resample moves the coefficients on Q; NaN if it is singular."""
    size = solution.basis.shape[1]
    # With the residuals as a last column, one table of products holds both sides.
    columns = np.vstack([solution.basis.T, solution.residuals])
    first, second = (pairs[:-1] for pairs in np.triu_indices(size + 1))
    sums = np.zeros((len(counts), len(first)))
    step = max(1, 16 * _BLOCK // max(len(counts), len(first)))
    for start in range(0, counts.shape[1], step):
        block = columns[:, start : start + step]
        sums += counts[:, start : start + step].astype(float) @ (block[first] * block[second]).T
    place = np.zeros((size + 1, size + 1), dtype=int)
    place[first, second] = place[second, first] = np.arange(len(first))
    left, right = sums[:, place[:size, :size]], sums[:, place[:size, size]]

    # The other eigenvalues multiply to no more than their mean to that power. That bounds the
    # smallest from below and clears most resamples without the cost of finding it.
    others = max(1, size - 1)
    trace = np.maximum(np.einsum("bii->b", left), 1.0)
    with np.errstate(divide="ignore"):
        floor = np.linalg.slogdet(left)[1] - others * np.log(trace / others)
    singular = floor < np.log(_SINGULAR)
    singular[singular] = np.linalg.eigvalsh(left[singular])[:, 0] < _SINGULAR
    left[singular] = np.eye(size)
    shifts = np.linalg.solve(left, right[..., None])[..., 0]
    shifts[singular] = np.nan
    return shifts
