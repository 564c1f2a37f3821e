"""Slopes and lines in the form that a picture needs."""

from dataclasses import dataclass

import numpy as np

from regwidgets.fitting.inference import t_critical
from regwidgets.fitting.model import Model
from regwidgets.fitting.solve import Solution
from regwidgets.fitting.streams import stream

MOST_DRAWN = 2000
_EXTREME = 100


@dataclass(frozen=True)
class Estimate:
    """A coefficient with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, solution: Solution, column: int) -> "Estimate":
        """Read the coefficient at position `column`."""
        value = float(solution.coefficients[column])
        margin = float(t_critical(solution.df_residual) * solution.std_errors[column])
        return cls(value, value - margin, value + margin)


@dataclass(frozen=True)
class Line:
    """The line with this slope through the point (x, y)."""

    slope: float
    x: float
    y: float

    def at(self, x: np.ndarray) -> np.ndarray:
        """Its height at each `x`."""
        return self.y + self.slope * (x - self.x)


def most_influential(model: Model, count: int) -> np.ndarray:
    """Positions of the rows with the largest Cook's distance, largest first."""
    distance = model.cooks_distance.to_numpy()
    order = np.argsort(-distance, kind="stable")[:count]
    return order[distance[order] > 0]


def rows_to_draw(model: Model) -> np.ndarray:
    """Positions of all rows or, of too many, the most influential and a random sample."""
    if model.n_rows <= MOST_DRAWN:
        return np.arange(model.n_rows)
    priority = stream("rows to draw").random(model.n_rows)
    priority[most_influential(model, _EXTREME)] = -1
    priority[np.argpartition(-model.leverage.to_numpy(), _EXTREME)[:_EXTREME]] = -1
    return np.sort(np.argpartition(priority, MOST_DRAWN)[:MOST_DRAWN])


def smooth(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A lowess curve: a local straight line fitted around each of 60 places."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    places = np.linspace(x.min(), x.max(), 60)
    with np.errstate(all="ignore"):
        return places, lowess(y, x, frac=2 / 3, it=0, xvals=places)
