"""`fit` and the `Model` that it returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from regwidgets.errors import ModelError
from regwidgets.fitting import bootstrap, f_test, inference, noise
from regwidgets.fitting.added_variable import AddedVariable, added_variable
from regwidgets.fitting.columns import as_frame
from regwidgets.fitting.design import Design, build
from regwidgets.fitting.expressions import Factor
from regwidgets.fitting.formula import INTERCEPT, Term, parse
from regwidgets.fitting.names import listing, resolve
from regwidgets.fitting.solve import Solution, least_squares

Names = str | Iterable[str]


def fit(formula: str, data: pd.DataFrame) -> "Model":
    """Fit a linear model by least squares.

    Parameters
    ----------
    formula : str
        As in R and statsmodels: ``"y ~ x + C(g) + x:z + I(x**2) + np.log(w)"``. Put backticks
        around a name that has spaces or signs in it.
    data : DataFrame
        Rows that lack a value the formula needs are left out and listed in `Model.dropped_rows`.

    Raises
    ------
    ModelError
        If the input has no right answer, such as exactly collinear columns.

    Examples
    --------
    >>> import regwidgets as rw
    >>> model = rw.fit("violent ~ poverty + single", rw.datasets.states())
    >>> model.coefficients.round(2).to_dict()
    {'Intercept': -344.76, 'poverty': -1.29, 'single': 30.54}
    """
    if not isinstance(formula, str):
        raise ModelError(
            f'formula must be text such as "y ~ x + z", not {type(formula).__name__}. '
            "The formula comes first and the data second."
        )
    frame = as_frame(data)
    return Model(build(parse(formula, tuple(frame.columns)), frame))


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A fitted linear model. It never changes: every table it hands out is a copy.

    Make one with `fit`.

    Examples
    --------
    >>> import regwidgets as rw
    >>> model = rw.fit("target ~ bmi + bp + s1 + s2 + s5", rw.datasets.diabetes())
    >>> model.n_rows, round(model.r_squared, 3), round(float(model.vif()["s1"]), 2)
    (442, 0.499, 7.73)
    """

    _design: Design
    _solution: Solution = field(init=False)

    def __post_init__(self) -> None:
        design = self._design
        solution = least_squares(design.y, design.matrix, design.formula.intercept, design.names)
        object.__setattr__(self, "_solution", solution)

    def __repr__(self) -> str:
        dropped = len(self.dropped_rows)
        note = f" ({dropped:,} left out)" if dropped else ""
        heading = f"{self.formula}\n{self.n_rows:,} rows{note}, R² = {self.r_squared:.4f}"
        return f"{heading}\n{self.table().to_string(float_format='{:.6g}'.format)}"

    # What was fitted

    @property
    def formula(self) -> str:
        """The formula, with every term written out."""
        return str(self._design.formula)

    @property
    def outcome(self) -> str:
        """The name of the outcome."""
        return self._design.formula.outcome.label

    @property
    def has_intercept(self) -> bool:
        """Whether the model has a constant."""
        return self._design.formula.intercept

    @property
    def terms(self) -> tuple[str, ...]:
        """The predictors. A set of indicators is one term."""
        return tuple(self._design.spans)

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the coefficients."""
        return (INTERCEPT,) * self.has_intercept + self._design.names

    @property
    def term_columns(self) -> dict[str, tuple[str, ...]]:
        """The coefficients that belong to each term."""
        names = self._design.names
        return {term: names[span.start : span.stop] for term, span in self._design.spans.items()}

    @property
    def data(self) -> pd.DataFrame:
        """The rows that the fit used, with all their columns."""
        return self._design.data.take(self._design.rows).copy()

    @property
    def design(self) -> pd.DataFrame:
        """The matrix X: a column for each coefficient."""
        ones = np.ones((self.n_rows, int(self.has_intercept)))
        return pd.DataFrame(
            np.hstack([ones, self._design.matrix]), self._design.index, self.columns
        )

    @property
    def y(self) -> pd.Series:
        """The outcome in the rows used."""
        return self._by_row(self._design.y, self.outcome)

    @property
    def n_rows(self) -> int:
        """How many rows the fit used."""
        return len(self._design.rows)

    @property
    def dropped_rows(self) -> tuple[Any, ...]:
        """Index labels of the rows that were left out."""
        return tuple(self._design.data.index.delete(self._design.rows).tolist())

    # The fit

    @property
    def coefficients(self) -> pd.Series:
        """The estimates, by column name."""
        return pd.Series(self._solution.coefficients, self.columns, name="estimate", copy=True)

    @property
    def std_errors(self) -> pd.Series:
        """The standard error of each coefficient."""
        return pd.Series(self._solution.std_errors, self.columns, name="std_error")

    def table(self, level: float = 0.95) -> pd.DataFrame:
        """Each coefficient's estimate, std_error, t, p_value, ci_low and ci_high."""
        fit = self._solution
        columns = inference.t_table(fit.coefficients, fit.std_errors, fit.df_residual, level)
        return pd.DataFrame(np.column_stack(list(columns.values())), self.columns, list(columns))

    @property
    def rss(self) -> float:
        """The residual sum of squares."""
        return self._solution.rss

    @property
    def tss(self) -> float:
        """The total sum of squares: about the mean, or about 0 if there is no intercept."""
        return self._solution.tss

    @property
    def df_residual(self) -> int:
        """Rows minus coefficients."""
        return self._solution.df_residual

    @property
    def r_squared(self) -> float:
        """1 - RSS / TSS."""
        return self._solution.r_squared

    @property
    def adj_r_squared(self) -> float:
        """R² with each sum of squares divided by its degrees of freedom."""
        return self._solution.adj_r_squared

    # Row by row

    def _by_row(self, values: np.ndarray, name: str) -> pd.Series:
        return pd.Series(values, self._design.index, name=name, copy=True)

    @property
    def fitted(self) -> pd.Series:
        """The model's value for each row."""
        return self._by_row(self._design.y - self._solution.residuals, "fitted")

    @property
    def residuals(self) -> pd.Series:
        """The outcome minus the fitted value."""
        return self._by_row(self._solution.residuals, "residual")

    @property
    def leverage(self) -> pd.Series:
        """How unusual each row's predictors are, from 0 to 1."""
        return self._by_row(self._solution.leverage, "leverage")

    @property
    def cooks_distance(self) -> pd.Series:
        """How far leaving each row out would move the fit. NaN where leverage is 1."""
        fit = self._solution
        leverage = fit.leverage
        room = np.where(leverage < 1 - 1e-12, 1 - leverage, np.nan)
        scale = len(self.columns) * (fit.variance or np.nan)
        return self._by_row(leverage * (fit.residuals / room) ** 2 / scale, "cooks_distance")

    def predict(self, data: pd.DataFrame) -> pd.Series:
        """Predict the outcome of new rows. A row that lacks a predictor gets NaN.

        Examples
        --------
        >>> import regwidgets as rw
        >>> model = rw.fit("violent ~ poverty + single", rw.datasets.states())
        >>> model.predict({"poverty": [12], "single": [25]}).round(1).tolist()
        [403.3]
        """
        return self.predict_interval(data)["prediction"]

    def predict_interval(
        self, data: pd.DataFrame, of: Literal["row", "mean"] = "row", level: float = 0.95
    ) -> pd.DataFrame:
        """Give prediction, low and high: for one new row, or for the mean of all rows like it."""
        if of not in ("row", "mean"):
            raise ModelError(f"of must be 'row' or 'mean', not {of!r}.")
        frame, fit = as_frame(data), self._solution
        columns = self._design.encode_new(frame)
        prediction, located = fit.predict(columns), fit.locate(columns)
        spread = np.sqrt(fit.variance * (np.sum(located**2, axis=1) + (of == "row")))
        margin = inference.t_critical(fit.df_residual, level) * spread
        return pd.DataFrame(
            {"prediction": prediction, "low": prediction - margin, "high": prediction + margin},
            index=frame.index,
        )

    # Related models

    def resolve_terms(self, terms: Names) -> tuple[str, ...]:
        """Spell `terms` as the model does, in the model's order."""
        wanted = set()
        for name in [terms] if isinstance(terms, str) else terms:
            for term, columns in self.term_columns.items():
                if name in columns and name not in self.terms:
                    raise ModelError(f"{name!r} is a column of the term {term!r}. Name the term.")
            wanted.add(resolve(name, self.terms, "term"))
        return tuple(term for term in self.terms if term in wanted)

    def keeping(self, terms: Names) -> "Model":
        """The model with only `terms`, on the same rows."""
        return Model(self._design.keeping(self.resolve_terms(terms)))

    def without(self, terms: Names) -> "Model":
        """The model without `terms`, on the same rows."""
        return Model(self._design.keeping(set(self.terms) - set(self.resolve_terms(terms))))

    def without_rows(self, positions: ArrayLike) -> "Model":
        """The same formula without the rows at these `positions` among the rows used."""
        design = self._design
        return Model(build(design.formula, design.data, np.delete(design.rows, positions)))  # type: ignore[arg-type]

    def with_columns(self, columns: pd.DataFrame) -> "Model":
        """The model with a further term for each of `columns`, matched to its rows by position."""
        design, extra = self._design, as_frame(columns)
        if len(extra) != self.n_rows:
            raise ModelError(f"columns has {len(extra)} rows, but the model uses {self.n_rows}.")
        data = pd.concat([self.data.reset_index(drop=True), extra.reset_index(drop=True)], axis=1)
        terms = [*design.formula.terms, *(Term((Factor.of_column(name),)) for name in extra)]
        return Model(build(design.formula.with_terms(terms), data.set_axis(design.index)))

    def built_on(self, term: str, powers: bool = True) -> tuple[str, ...]:
        """The interactions, and optionally the higher powers, that contain `term`."""
        products = {each.name: each.powers for each in self._design.formula.terms}
        inner = products[self.resolve_terms(term)[0]]
        return tuple(
            name
            for name, product in products.items()
            if inner < product and (powers or len(product) > len(inner))
        )

    # Tests and diagnostics

    def f_test(self, drop: Names | None = None) -> f_test.FTest:
        """Test whether the terms in `drop` (all of them by default) improve the fit.

        Both models use the same rows. A term cannot go while an interaction that contains it
        stays, since that F would depend on the reference group or on where zero lies.

        Examples
        --------
        >>> import regwidgets as rw
        >>> model = rw.fit("sepal_width ~ sepal_length + species", rw.datasets.iris())
        >>> test = model.f_test(drop=["species"])
        >>> round(test.f_value, 2), test.df_num, test.df_denom
        (94.13, 2, 146)
        """
        dropped = self.terms if drop is None else self.resolve_terms(drop)
        if not dropped:
            raise ModelError("There is no term to test. Name at least one predictor to drop.")
        if len(dropped) == len(self.terms) and not self.has_intercept:
            return f_test.against_zero(self._solution, self._design.y)
        for term in dropped:
            if kept := [name for name in self.built_on(term, False) if name not in dropped]:
                raise ModelError(
                    f"{term!r} cannot be dropped while {listing(map(repr, kept))} stays: that F "
                    "would depend on the reference group or on where zero lies. Drop them together."
                )
        return f_test.compare(self._solution, self.without(dropped)._solution)

    def require_intercept(self, purpose: str) -> None:
        """Refuse `purpose` for a model that has no constant."""
        if not self.has_intercept:
            raise ModelError(
                f"{purpose} needs a model with an intercept. Remove the formula's '- 1' or '0 +'."
            )

    def vif(self) -> pd.Series:
        """Each term's variance inflation factor; the generalised one if it has several columns.

        A slope's standard error is √VIF times what it would be with unrelated predictors and
        the same residual variance.
        """
        self.require_intercept("The VIF")
        spans = self._design.spans.values()
        factors = [inference.variance_inflation(self._solution, span) for span in spans]
        return pd.Series(factors, self.terms, name="vif", dtype=float)

    def resolve_column(self, name: str) -> str:
        """Spell a predictor column as the model does. A term of one column names that column."""
        terms = self.term_columns
        if name not in self._design.names and name in terms:
            if len(terms[name]) > 1:
                raise ModelError(
                    f"{name!r} has several columns. Choose among {listing(map(repr, terms[name]))}."
                )
            return terms[name][0]
        return resolve(name, self._design.names, "predictor")

    def added_variable(self, predictor: str) -> AddedVariable:
        """The residuals of `predictor` (`.x`) and of the outcome (`.y`) on the other predictors.

        Examples
        --------
        >>> import regwidgets as rw
        >>> model = rw.fit("total_l ~ head_l + tail_l", rw.datasets.possum())
        >>> round(model.added_variable("head_l").slope, 4)
        0.695
        """
        self.require_intercept("An added-variable plot")
        name = self.resolve_column(predictor)
        column = self.columns.index(name)
        return added_variable(self._solution, column, self._design.index, (name, self.outcome))

    def bootstrap(
        self, n_resamples: int = 1000, seed: int = 0, *, rows: ArrayLike | None = None
    ) -> bootstrap.Bootstrap:
        """Refit on `n_resamples` random resamples of the rows, or on the positions in `rows`.

        Examples
        --------
        >>> import regwidgets as rw
        >>> model = rw.fit("violent ~ poverty + single", rw.datasets.states())
        >>> model.bootstrap(n_resamples=200).coefficients.shape
        (200, 3)
        """
        if rows is None:
            counts = bootstrap.draw_counts(self.n_rows, n_resamples, seed)
        else:
            counts = bootstrap.count_rows(rows, self.n_rows)
        return bootstrap.bootstrap(self._solution, counts, self.columns)

    def noise_path(self, max_noise: int | None = None, seed: int = 0) -> pd.DataFrame:
        """Add 0 to `max_noise` columns of pure noise: by default 60, or fewer on small data.

        Returns
        -------
        DataFrame
            Indexed by the count of noise columns. `r_squared`, `adj_r_squared` and
            `loo_r_squared` (each row predicted without itself); `chance_low` and `chance_high`,
            between which R² falls for 95% of draws; `n_significant`, the noise columns with
            p < 0.05, and `expected_significant`.

        Examples
        --------
        >>> import regwidgets as rw
        >>> path = rw.fit("target ~ bmi + bp", rw.datasets.diabetes()).noise_path()
        >>> len(path), path["r_squared"].is_monotonic_increasing
        (61, True)
        """
        return noise.noise_path(self._solution, max_noise, seed)

    def to_statsmodels(self) -> Any:
        """Refit with statsmodels, labelled and in the original units, for its further methods.

        Raises `ModelError` where statsmodels would lose the answer to rounding.
        """
        from regwidgets.fitting.interop import to_statsmodels

        return to_statsmodels(self)
