"""Three stages from a raw scatter to an added-variable plot, and how each answers a drag.

Let x and y be the residuals of the predictor and the outcome on the other predictors, and h a
row's leverage among those others. Adding a to that row's raw predictor and b to its raw outcome
moves its residuals by a(1 - h) and b(1 - h), and makes the slope

    (Σxy + a·yᵢ + b·xᵢ + ab(1 - h)) / (Σx² + 2a·xᵢ + a²(1 - h)).

For the raw scatter the only other predictor is the intercept, and h = 1/n.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regwidgets.errors import ModelError
from regwidgets.fitting.added_variable import residual_weights
from regwidgets.fitting.editing import cell_for
from regwidgets.fitting.lines import Estimate, Line
from regwidgets.fitting.model import Model
from regwidgets.fitting.solve import least_squares

STAGES = ("raw", "residual_x", "residual_both")
# Coefficients of 1, dx, dy, dx·dy and dx². Each is one number, or one for each row.
Polynomial = tuple[float | np.ndarray, ...]


@dataclass(frozen=True, eq=False)
class Stage:
    """One scatter and its line. `x` and `y` are measured from `origin`."""

    x: np.ndarray
    y: np.ndarray
    origin: tuple[float, float]
    slope: Estimate
    raw_x: bool
    raw_y: bool
    residuals: tuple[np.ndarray, np.ndarray]
    room: np.ndarray

    @property
    def line(self) -> Line:
        """The least-squares line."""
        return Line(self.slope.value, float(self.x.mean()), float(self.y.mean()))

    @property
    def gains(self) -> tuple[np.ndarray, np.ndarray]:
        """How far each row's raw values must move for its point to move by 1."""
        corrected = 1 / np.where(self.room > 1e-9, self.room, np.nan)
        plain = np.ones(len(self.x))
        return plain if self.raw_x else corrected, plain if self.raw_y else corrected

    def response(self, dragged: "Stage") -> dict[str, Polynomial]:
        """This stage as a function of a move (dx, dy) of any one point of `dragged`.

        The line has slope top / bottom and passes through the centre.
        """
        (x, y), (a, b), room = self.residuals, dragged.gains, self.room
        own_a, own_b = self.gains
        line, share = self.line, 1 / len(x)
        return {
            "top": (float(x @ y), a * y, b * x, a * b * room, 0.0),
            "bottom": (float(x @ x), 2 * a * x, 0.0, 0.0, a * a * room),
            "centre_x": (line.x, a * share if self.raw_x else 0.0, 0.0, 0.0, 0.0),
            "centre_y": (line.y, 0.0, b * share if self.raw_y else 0.0, 0.0, 0.0),
            "point_x": (self.x, 1.0 if self is dragged else a / own_a, 0.0, 0.0, 0.0),
            "point_y": (self.y, 0.0, 1.0 if self is dragged else b / own_b, 0.0, 0.0),
        }


def evaluate(
    response: dict[str, Polynomial], row: int, dx: float, dy: float
) -> tuple[Line, tuple[float, float]]:
    """The line, and the place of the point, after `row` moves by (dx, dy)."""
    powers = (1, dx, dy, dx * dy, dx * dx)
    value = {
        name: float(np.dot([c[row] if isinstance(c, np.ndarray) else c for c in terms], powers))
        for name, terms in response.items()
    }
    slope = value["top"] / value["bottom"] if value["bottom"] > 0 else np.nan
    return Line(slope, value["centre_x"], value["centre_y"]), (value["point_x"], value["point_y"])


@dataclass(frozen=True, eq=False)
class HeldFixed:
    """One predictor of a model, alone and with the others held fixed.

    Raw values are measured from `origin`. With the means there, all three stages are centred on
    zero and can share one pair of scales.
    """

    model: Model
    column: str
    origin: tuple[float, float]

    @classmethod
    def of(cls, model: Model, predictor: str) -> "HeldFixed":
        """Centre the view on the means."""
        column, design = model.resolve_column(predictor), model._design
        values = design.matrix[:, design.names.index(column)]
        return cls(model, column, (float(values.mean()), float(design.y.mean())))

    @cached_property
    def _raw(self) -> tuple[np.ndarray, np.ndarray]:
        design = self.model._design
        return design.matrix[
            :, design.names.index(self.model.resolve_column(self.column))
        ], design.y

    @cached_property
    def stages(self) -> dict[str, Stage]:
        """The three stages by name."""
        x, y = self._raw[0] - self.origin[0], self._raw[1] - self.origin[1]
        alone = Estimate.of(least_squares(y, x), 1)
        centred = (x - x.mean(), y - y.mean())
        raw = Stage(x, y, self.origin, alone, True, True, centred, np.full(len(x), 1 - 1 / len(x)))

        solution, plot = self.model._solution, self.model.added_variable(self.column)
        left_x, left_y = residuals = plot.x.to_numpy(), plot.y.to_numpy()
        slope = Estimate.of(solution, self.model.columns.index(self.column))
        # Leverage in the full model is leverage among the others plus leverage in this plot.
        room = 1 - solution.leverage + left_x**2 / (left_x @ left_x)
        half = Stage(left_x, y, (0, self.origin[1]), slope, False, True, residuals, room)
        both = Stage(left_x, left_y, (0, 0), slope, False, False, residuals, room)
        return dict(zip(STAGES, (raw, half, both), strict=True))

    def cells_after(
        self, stage: str, row: int, dx: float, dy: float, slack: float = 0
    ) -> list[tuple[str, float]]:
        """The data columns and values that move `row` by (dx, dy) in `stage`.

        A move that ends within `slack` of making the model singular counts as doing so.
        """
        a, b = (float(gain[row]) for gain in self.stages[stage].gains)
        if np.isnan(a if dx else 0) or np.isnan(b if dy else 0):
            raise ModelError(
                "The other predictors fit this row exactly (it may be alone in its group), so its "
                "residual is always 0. Move it in the raw stage instead."
            )
        final = self.stages[STAGES[-1]]
        x, room = final.x, final.room[row]
        only_spread = room * (x @ x) - x[row] ** 2 <= 1e-12 * (x @ x) and room > 1e-9
        if dx and only_spread and abs(dx + x[row] / room / a) <= slack:
            raise ModelError(
                f"There, {self.column} would be exactly collinear with the other predictors and "
                "have no slope. Choose another place."
            )
        cells = [cell_for(self.model, self.column, self._raw[0][row] + a * dx)] if dx else []
        return cells + ([cell_for(self.model, None, self._raw[1][row] + b * dy)] if dy else [])

    def place(self, stage: str, complete: Model, rows: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """Where `rows` of the `complete` model, which this fit left out, fall in `stage`."""
        nowhere = np.array([]), np.array([])
        if not rows:
            return nowhere
        view, design, solution = self.stages[stage], complete._design, self.model._solution
        try:
            columns = self.model._design.encode_new(design.data.take(design.rows[rows]))
        except ModelError:
            # A row took its whole group with it, and the fit knows nothing of that group.
            return nowhere
        position, y = self.model.columns.index(self.column), design.y[rows]
        left_x = solution.locate(columns) @ residual_weights(solution, position)
        left_y = y - solution.predict(columns) + solution.coefficients[position] * left_x
        return (
            columns[:, position - 1] - self.origin[0] if view.raw_x else left_x,
            y - self.origin[1] if view.raw_y else left_y,
        )
