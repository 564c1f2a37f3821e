"""Random numbers that are unrelated to the user's own."""

import numpy as np

from regwidgets.fitting import limits


def stream(purpose: str, seed: int = 0) -> np.random.Generator:
    """A generator for one purpose.

    Data are often simulated from ``default_rng(0)``. With that same seed, our "noise" would be
    their predictors and errors over again.
    """
    return np.random.default_rng([limits.whole_number("seed", seed, 0), *purpose.encode()])
