"""Invariances, and each numpy fast path pinned to a plain statsmodels fit."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import regwidgets as rw
from regwidgets.fitting.noise import noise_columns
from tests.fitting.strategies import frames

FORMULA = "y ~ a + b + c + g"


def invariants(model):
    tests = [model.f_test().f_value, model.f_test(drop=["g", "c"]).f_value]
    return [model.r_squared, *tests, *model.vif(), *model.table()["t"][["a", "b", "c"]]]


@given(frames(), st.sampled_from(["a", "c", "g[T.q]"]))
def test_the_plot_has_the_residuals_and_the_models_slope(data, predictor):
    model = rw.fit(FORMULA, data)
    plot, others = model.added_variable(predictor), model.design.drop(columns=predictor)
    assert plot.x.to_numpy() == approx(sm.OLS(model.design[predictor], others).fit().resid.values)
    assert plot.y.to_numpy() == approx(sm.OLS(model.y, others).fit().resid.values)
    assert np.polyfit(plot.x, plot.y, 1)[0] == approx(model.coefficients[predictor])


@given(frames(), st.integers(-12, 12), st.integers(-12, 12), st.integers(-1000, 1000))
def test_units_do_not_matter(data, x_power, y_power, shift):
    scaled = data.assign(a=(data.a + shift) * 10.0**x_power, y=data.y * 10.0**y_power)
    before, after = rw.fit(FORMULA, data), rw.fit(FORMULA, scaled)
    assert invariants(after) == approx(invariants(before))
    assert after.coefficients["a"] * 10.0 ** (x_power - y_power) == approx(before.coefficients["a"])


@given(frames(), st.permutations("pqr"), st.integers(0, 99))
def test_row_order_and_reference_level_do_not_matter(data, levels, seed):
    other = data.assign(g=pd.Categorical(data.g, levels)).sample(frac=1, random_state=seed)
    assert invariants(rw.fit(FORMULA, other)) == approx(invariants(rw.fit(FORMULA, data)))


@given(frames(), st.integers(0, 99))
def test_each_resample_equals_a_refit(data, seed):
    model = rw.fit(FORMULA, data)
    result = model.bootstrap(n_resamples=8, seed=seed)
    assert (result.counts.sum(axis=1) == len(data)).all()
    rows = np.array([np.repeat(np.arange(len(data)), counts) for counts in result.counts])
    pd.testing.assert_frame_equal(model.bootstrap(rows=rows).coefficients, result.coefficients)
    for number, drawn in enumerate(rows):
        design = model.design.to_numpy()[drawn]
        if np.linalg.matrix_rank(design) < design.shape[1]:
            assert number not in result.coefficients.index
        else:
            expected = sm.OLS(data.y.to_numpy()[drawn], design).fit().params
            assert result.coefficients.loc[number].to_numpy() == approx(expected)


@given(frames(), st.integers(0, 99), st.floats(0, 1))
def test_each_step_of_the_noise_path_equals_a_refit(data, seed, share):
    model = rw.fit(FORMULA, data)
    most = model.df_residual - 1
    count = round(share * most)
    design = np.hstack([model.design, noise_columns(len(data), count, seed)])
    refit = sm.OLS(data.y.to_numpy(), design).fit()
    step = model.noise_path(max_noise=most, seed=seed).loc[count]
    press = np.sum(refit.get_influence().resid_press ** 2)
    assert step["r_squared"] == approx(refit.rsquared)
    assert step["adj_r_squared"] == approx(refit.rsquared_adj)
    assert step["loo_r_squared"] == approx(1 - press / refit.centered_tss, rel=1e-5)
    assert step["n_significant"] == np.sum(refit.pvalues[len(model.columns) :] < 0.05)


def test_the_chance_band_holds_95_percent_of_draws():
    model = rw.fit("violent ~ poverty + single", rw.datasets.states())
    ends = pd.DataFrame([model.noise_path(12, seed).loc[12] for seed in range(1000)])
    assert (ends.r_squared < ends.chance_low).mean() == approx(0.025, abs=0.013)
    assert (ends.r_squared > ends.chance_high).mean() == approx(0.025, abs=0.013)
    assert ends.n_significant.mean() == approx(ends.expected_significant.mean(), abs=0.1)


@given(frames())
def test_f_density_and_critical_value(data):
    test = rw.fit(FORMULA, data).f_test(drop=["g"])
    law, values = stats.f(2, len(data) - 6), np.array([0.01, 1, 30])
    assert test.density(values) == approx(law.pdf(values))
    assert test.critical_value() == approx(law.ppf(0.95))


@given(frames())
def test_related_models_equal_fresh_fits(data):
    model = rw.fit("y ~ a + g", data)
    for related, formula, rows in [
        (model.with_columns(data[["b"]].set_axis(["extra"], axis=1)), "y ~ a + g + b", data),
        (model.without_rows([0, 3]), "y ~ a + g", data.drop([0, 3])),
        (model.keeping("g"), "y ~ g", data),
    ]:
        assert related.rss == approx(sm.formula.ols(formula, rows).fit().ssr)
