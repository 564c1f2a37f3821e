"""Two related predictors under resampling: their slopes trade off, but their sum holds still."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from regwidgets.errors import ModelError
from regwidgets.fitting.bootstrap import Bootstrap
from regwidgets.fitting.editing import entangled, is_indicator, siblings, term_of, with_values
from regwidgets.fitting.inference import t_critical
from regwidgets.fitting.model import Model
from regwidgets.fitting.names import listing

CURES = ("none", "drop", "combine")
Pair = tuple[str, str]


def most_correlated(model: Model) -> Pair:
    """The two predictor columns that are most alike, from different terms if there are any."""
    names = model._design.names
    if len(names) < 2:
        raise ModelError("Collinearity takes two predictors, and this model has fewer. Add one.")
    centred = model._solution.triangle[1:, 1:]
    unit = centred / np.linalg.norm(centred, axis=0)
    first, second = np.triu_indices(len(names), 1)
    owner = np.repeat(range(len(model.terms)), [len(span) for span in model._design.spans.values()])
    best = np.argmax(np.abs(unit.T @ unit)[first, second] + (owner[first] != owner[second]))
    return names[first[best]], names[second[best]]


def pair_values(model: Model, pair: Pair) -> np.ndarray:
    """The two columns, as two rows."""
    design = model._design
    return design.matrix[:, [design.names.index(name) for name in pair]].T


def correlation(model: Model, pair: Pair) -> float:
    """The correlation between the two columns."""
    return float(np.corrcoef(pair_values(model, pair))[0, 1])


def _ties(model: Model, column: str) -> list[str]:
    """The other columns and terms that are made from the same data as `column`."""
    return siblings(model, column) + entangled(model, column)


def _require_free(model: Model, columns: tuple[str, ...], action: str) -> None:
    for column in columns:
        if ties := _ties(model, column):
            raise ModelError(
                f"Cannot {action}: {column} is tied to {listing(ties)}. "
                "Choose a pair that appears nowhere else in the formula."
            )


def subsample(model: Model, size: int) -> Model:
    """The model on `size` random rows. A smaller sample lies inside every larger one."""
    if not len(model.columns) < size <= model.n_rows:
        raise ModelError(
            f"sample_size must be from {len(model.columns) + 1} to {model.n_rows}, not {size}."
        )
    return model.without_rows(np.random.default_rng(0).permutation(model.n_rows)[size:])


def with_correlation(model: Model, pair: Pair, target: float) -> Model:
    """What if the pair's correlation were `target`, with the same slopes and the same residuals?

    The second predictor is rebuilt, at its own mean and spread, from the first and from the part
    of itself that no other predictor explains.
    """
    if not -1 < target < 1:
        raise ModelError(f"correlation must lie strictly between -1 and 1, not {target}.")
    _require_free(model, pair[1:], "change the correlation")
    if pair[1] not in model.terms:
        raise ModelError(f"Cannot change the correlation of {pair[1]}, a group. Choose a number.")
    first, second = pair_values(model, pair)
    own = model.added_variable(pair[1]).x.to_numpy()
    mixed = target * (first - first.mean()) / first.std() + np.sqrt(1 - target**2) * own / own.std()
    rebuilt = second.mean() + second.std() * mixed
    y = model._design.y + model.coefficients[pair[1]] * (rebuilt - second)
    return with_values(model, {pair[1]: rebuilt, model.outcome: y})


@dataclass(frozen=True, eq=False)
class Collinearity:
    """A pair of predictors over many resamples, with or without a cure.

    A cure leaves one coefficient where there were two. It still implies a slope for each of the
    pair, so that before and after can be drawn in one plane.

    Arrays "by frame" start with the fit to the rows themselves; frame k is resample k, and NaN
    if that was singular.
    """

    uncured: Model
    pair: Pair
    cure: str
    n_resamples: int
    seed: int

    @cached_property
    def values(self) -> np.ndarray:
        """The two predictors, as two rows."""
        return pair_values(self.uncured, self.pair)

    @cached_property
    def correlation(self) -> float:
        """Their correlation."""
        return correlation(self.uncured, self.pair)

    @cached_property
    def step(self) -> np.ndarray:
        """One standard deviation of each, in the directions in which they go together."""
        return self.values.std(axis=1, ddof=1) * [1, -1 if self.correlation < 0 else 1]

    @cached_property
    def _cured(self) -> tuple[Model, tuple[str, ...], np.ndarray]:
        """The model, its coefficients that stand for the pair, and the two slopes each implies."""
        model, pair = self.uncured, self.pair
        if self.cure == "none":
            return model, pair, np.eye(2)
        terms = [term_of(model, column).name for column in pair]
        if self.cure == "drop":
            _require_free(model, pair[1:], "drop one")
            return model.without(terms[1]), pair[:1], np.array([[1.0, 0.0]])
        _require_free(model, pair, "combine them")
        name, weights = " & ".join(pair), 1 / (2 * self.step)
        score = weights @ (self.values - self.values.mean(axis=1, keepdims=True))
        return model.without(terms).with_columns({name: score}), (name,), weights[None, :]

    @property
    def model(self) -> Model:
        """The model on show."""
        return self._cured[0]

    @property
    def columns(self) -> tuple[str, ...]:
        """Its coefficients that stand for the pair."""
        return self._cured[1]

    @cached_property
    def resamples(self) -> Bootstrap:
        """The refits."""
        return self.model.bootstrap(self.n_resamples, self.seed)

    @cached_property
    def _by_frame(self) -> np.ndarray:
        refits = self.resamples.coefficients.reindex(range(self.n_resamples))
        return np.vstack([self.model.coefficients, refits])

    @cached_property
    def estimates(self) -> np.ndarray:
        """The coefficients of `columns`, by frame."""
        return self._by_frame[:, [self.model.columns.index(name) for name in self.columns]]

    @cached_property
    def slopes(self) -> np.ndarray:
        """The two slopes, by frame."""
        return self.estimates @ self._cured[2]

    @cached_property
    def bulk(self) -> np.ndarray:
        """The range of each slope, as two rows, short of resamples far from all the rest."""
        least, low, high, most = np.nanquantile(self.slopes, [0, 0.025, 0.975, 1], axis=0)
        return np.column_stack(
            [np.maximum(least, 2 * low - high), np.minimum(most, 2 * high - low)]
        )

    @cached_property
    def parts(self) -> np.ndarray:
        """Each slope times its `step`, and their sum, by frame."""
        each = self.slopes * self.step
        return np.column_stack([each, each.sum(axis=1)])

    @property
    def part_ranges(self) -> np.ndarray:
        """Where the middle 95% of each of the `parts` starts, and where it ends."""
        return np.nanquantile(self.parts, [0.025, 0.975], axis=0)

    @cached_property
    def example_row(self) -> int | None:
        """The real row nearest to one `step` from the mean, if a made-up one would be impossible.

        A column cannot take a step while its square or its product with another stays average.
        """
        model = self.uncured
        if not any(_ties(model, name) or is_indicator(model, name) for name in self.pair):
            return None
        steps = (self.values.T - self.values.mean(axis=1)) / self.step
        return int(np.argmin(np.linalg.norm(steps - 1, axis=1)))

    @cached_property
    def predictions(self) -> np.ndarray:
        """By frame: for `example_row`, or else a row one `step` from the mean in the pair alone."""
        if self.example_row is not None:
            return self._by_frame @ np.append(1, self.model._design.matrix[self.example_row])
        return self._by_frame @ np.append(1, self.model._solution.means) + self.parts[:, 2]

    @cached_property
    def n_fitted(self) -> np.ndarray:
        """How many resamples so far were not singular, by frame."""
        return np.cumsum(~np.isnan(self._by_frame[:, 0])) - 1

    @cached_property
    def n_flipped(self) -> np.ndarray:
        """How many so far gave each of `columns` the opposite sign to the fit's, by frame."""
        return np.cumsum(self.estimates * self.estimates[0] < 0, axis=0)

    @cached_property
    def std_errors(self) -> np.ndarray:
        """The standard deviation so far of each of `columns`, by frame; NaN below two refits."""
        shifts = np.nan_to_num(self.estimates - self.estimates[0])
        count = np.where(self.n_fitted > 1, self.n_fitted, np.nan)[:, None]
        squares = np.cumsum(shifts**2, axis=0) - np.cumsum(shifts, axis=0) ** 2 / count
        return np.sqrt(np.maximum(squares, 0) / (count - 1))

    @cached_property
    def region(self) -> np.ndarray:
        """The outline of the 95% confidence region of the two slopes, as two rows.

        It is an ellipse, or after a cure the line segment of one coefficient's interval.
        """
        solution = self.model._solution
        rows = [self.model.columns.index(name) for name in self.columns]
        # RᵀR is the covariance matrix, so Rᵀ turns a circle into the ellipse.
        root = np.linalg.qr(solution.from_basis[rows].T, mode="r") * np.sqrt(solution.variance)
        angles = np.linspace(0, 2 * np.pi, 101)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])[:, : len(rows)]
        df = solution.df_residual
        radius = np.sqrt(2 * special.fdtri(2, df, 0.95)) if len(rows) == 2 else t_critical(df)
        return ((solution.coefficients[rows] + radius * circle @ root) @ self._cured[2]).T
