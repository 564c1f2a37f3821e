import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import regwidgets as rw


def test_the_curves_end_at_a_refit_of_the_data(show):
    slider = show(rw.NoiseSlider, more=True)
    assert slider.curves["r_squared"].y == approx([0.500580], abs=1e-6)
    slider.controls["n_noise"].value = 45
    refit = smf.ols(slider.model.formula, slider.data).fit()
    assert len(refit.params) == 55
    assert slider.curves["r_squared"].x[-1] == 45
    assert slider.curves["r_squared"].y[-1] == approx(refit.rsquared)
    assert slider.curves["adj_r_squared"].y[-1] == approx(refit.rsquared_adj)
    assert f"from 0.501 to {refit.rsquared:.3f}" in slider.summary
    found = (refit.pvalues.iloc[10:] < 0.05).sum()
    assert f"<b>{found}</b> of 45. Expected by chance: <b>2.25</b>" in slider._significant.value


def test_new_noise_leaves_a_trace(show):
    slider = show(rw.NoiseSlider, n_noise=60)
    old = slider.curves["r_squared"].y.copy()
    slider.controls["new_noise"].click()
    assert slider._traces["r_squared"].y[1:] == approx(old)
    assert slider.curves["r_squared"].y[-1] != approx(old[-1])


def test_small_data_gets_a_short_slider_that_can_reach_the_last_degree_of_freedom(show):
    slider = show(rw.NoiseSlider, "violent ~ poverty + single", rw.datasets.states())
    assert slider.max_noise == 31
    slider.controls["all_noise"].click()
    assert slider.model.df_residual == 1
    slider.controls["max_noise"].value = 47
    assert "room for 46" in slider.summary
    slider.max_noise = 5
    assert slider.n_noise == slider.controls["n_noise"].max == 5
    with pytest.raises(rw.ModelError, match="from 0 to max_noise"):
        slider.n_noise = 6


@pytest.mark.parametrize("seed", range(3))
def test_noise_is_unrelated_to_data_simulated_with_the_same_seed(show, seed):
    x, errors = np.random.default_rng(seed).normal(size=(2, 100))
    slider = show(rw.NoiseSlider, "y ~ x", {"x": x, "y": x + errors}, n_noise=5, seed=seed)
    assert slider.model.r_squared < np.corrcoef(x, x + errors)[0, 1] ** 2 + 0.1
