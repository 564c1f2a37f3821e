"""One student's data, as a question kind sees it."""

import itertools
import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regwidgets.errors import CheckerError
from regwidgets.fitting import Model, fit
from regwidgets.questions.key import Key, Question, entries
from regwidgets.questions.rounding import rounded
from regwidgets.questions.variants import Variant

# Rounding to more digits than this beyond the stated precision no longer moves a result.
_EXTRA_DIGITS = 3


def noise_names(count: int) -> list[str]:
    """Return the names of the noise columns that a worksheet adds."""
    return [f"noise{number}" for number in range(1, count + 1)]


class Sample:
    """The rows of one variant, with the fits made on them so far.

    Attributes
    ----------
    digits : int
        The worksheet's precision, in significant digits.
    noise_columns : list of str
        The names of the noise columns in `data` and `held_out`.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        variant: Variant,
        *,
        rows: int,
        digits: int,
        noise: int = 0,
        resamples: int = 0,
    ) -> None:
        self.digits = digits
        self.noise_columns = noise_names(noise)
        columns = {
            name: variant.noise(number, len(table))
            for number, name in enumerate(self.noise_columns, start=1)
        }
        noise_table = pd.DataFrame(columns, index=table.index)
        self._table = pd.concat([table, noise_table], axis=1) if noise else table
        self._variant = variant
        self._positions = variant.rows(len(table), rows)
        self._n_resamples = resamples
        self._models: dict[str, Model] = {}

    @property
    def data(self) -> pd.DataFrame:
        """A copy of the student's rows."""
        return self._table.iloc[self._positions].copy()

    @property
    def held_out(self) -> pd.DataFrame:
        """A copy of all the other rows."""
        others = np.delete(np.arange(len(self._table)), self._positions)
        if not len(others):
            raise CheckerError("No rows are held out. Give the Worksheet a smaller rows=.")
        return self._table.iloc[others].copy()

    @property
    def resamples(self) -> NDArray[np.intp]:
        """A copy of the resamples: each row holds positions in `data`."""
        if not self._n_resamples:
            raise CheckerError("There are no resamples. Give the Worksheet resamples=200, say.")
        return self._resamples.copy()

    @cached_property
    def _resamples(self) -> NDArray[np.intp]:
        count = len(self._positions)
        return np.array([self._variant.resample(n, count) for n in range(self._n_resamples)])

    def fit(self, formula: str) -> Model:
        """Fit a formula to the student's rows, once however many questions ask."""
        if formula not in self._models:
            self._models[formula] = fit(formula, self.data)
        return self._models[formula]

    def from_rounded(
        self, step: Callable[..., float], *earlier: float | Key | Question
    ) -> list[float]:
        """Return what `step` gives when its inputs were correctly rounded on the way.

        Each input is tried unrounded, and at the worksheet's precision or a little more. An
        input given as a question, or as its key, is also tried in every form that it accepts.
        """
        results = set()
        for inputs in itertools.product(*map(self._as_written, earlier)):
            try:
                results.add(float(step(*inputs)))
            except (ArithmeticError, ValueError):
                continue  # An R² rounded to 1, say, leads nowhere.
        return sorted(filter(math.isfinite, results))

    def intermediate(self, step: Callable[..., float], *earlier: float | Key | Question) -> Key:
        """Return a step's result as an input for `from_rounded`: a student may round it too."""
        keys = [self._key(value) for value in earlier]
        exact = step(*(entries(key.right)[""] for key in keys))
        results = self.from_rounded(step, *keys)
        precisions = (self.digits, self.digits + 1)
        shortened = {rounded(value, digits) for value in results for digits in precisions}
        return Key(exact, printed=[*results, *shortened])

    def _key(self, earlier: float | Key | Question) -> Key:
        if isinstance(earlier, Question):
            return earlier.accepted(self)
        return earlier if isinstance(earlier, Key) else Key(earlier)

    def _as_written(self, earlier: float | Key | Question) -> set[float]:
        key = self._key(earlier)
        values = {entries(value)[""] for value in (key.right, *key.also)}
        precisions = range(self.digits, self.digits + _EXTRA_DIGITS + 1)
        return (
            values
            | {rounded(value, digits) for value in values for digits in precisions}
            | {entries(value)[""] for value in key.printed} - {0.0}
        )
