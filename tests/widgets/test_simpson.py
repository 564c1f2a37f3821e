import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import regwidgets as rw
from tests.widgets.reading import slopes


def heights(view, predict):
    return approx(np.array([predict(k, x) for k, x in enumerate(view.group_lines.x)]))


def test_three_models_of_the_irises(show):
    view = show(rw.SimpsonView, more=True)
    assert slopes(view.group_lines) == approx([-0.0618848] * 3)
    assert "reverses" not in view.summary
    view.controls["adjust species"].value = True
    assert slopes(view.group_lines) == approx([0.3498801] * 3)
    assert "the sign reverses" in view.summary
    assert "F(2, 146) = 94.13" in view._sums.value.replace("\xa0", " ")
    means = rw.datasets.iris().groupby("species").mean()
    assert (view._means.x, view._means.y) == (
        approx(means.sepal_length.values),
        approx(means.sepal_width.values),
    )
    view.lines = "separate"
    assert slopes(view.group_lines) == approx([0.7985283, 0.3197193, 0.2318905])
    assert "F(2, 144) = 10.20" in view._sums.value.replace("\xa0", " ")
    view.lines = "one"
    assert view.adjusted_for == []


@pytest.mark.parametrize("lines", ["parallel", "separate"])
def test_the_reference_changes_the_indicators_but_not_the_lines(show, lines):
    view = show(rw.SimpsonView, lines=lines)
    before = view.group_lines.y.copy()
    view.controls["reference"].value = 2
    assert view.reference == "virginica"
    assert view.group_lines.y == approx(before)
    refit = smf.ols(view.model.formula, view.data).fit().params
    assert view.model.coefficients.to_dict() == approx(refit.to_dict())
    assert "[T.setosa]" in view._coding.value
    assert "[T.virginica]" not in view._coding.value


def test_numeric_confounders_toggle_separately(show):
    states = rw.datasets.states()
    view = show(rw.SimpsonView, "violent ~ poverty", states, ["single", "urban"], more=True)
    view.adjusted_for = ["single"]
    assert "<b>15.97</b> = adjusted <b>−1.29</b> + <b>17.26</b>" in view._sums.value
    assert len(set(view.points[0].colors)) > 3
    view.adjusted_for = ["urban"]
    assert "reverses" not in view.summary
    view.update(adjusted_for=["urban", "single"], lines="separate")
    refit = smf.ols("violent ~ poverty * urban + single", states).fit()
    settings = states.urban.quantile([0.1, 0.5, 0.9]).tolist()
    assert view.group_lines.y == heights(
        view,
        lambda k, x: refit.predict(
            pd.DataFrame({"poverty": x, "urban": settings[k], "single": states.single.mean()})
        ),
    )


def test_integer_codes_are_groups_unless_marked_as_numbers(show, small):
    data = small.assign(g=[1, 2, 3, 1, 2, 3, 1, 2])
    for name, slope in (("g", 1.962963), ("C(g)", 1.962963), ("I(g)", 1.95)):
        view = show(rw.SimpsonView, "y ~ x", data, [name], lines="parallel")
        assert slopes(view.group_lines) == approx([slope] * 3)


def test_codes_in_the_formula_fit_as_the_formula_says(show, small):
    data = small.assign(g=[1, 2, 3, 1, 2, 3, 1, 2])
    for confounders, slope in (([], 1.95), (["g"], 1.962963)):
        view = show(rw.SimpsonView, "y ~ x + g", data, confounders, lines="parallel")
        assert slopes(view.group_lines) == approx([slope] * 3)
    result = smf.ols("target ~ bmi * sex", rw.datasets.diabetes()).fit()
    view = show(rw.SimpsonView, result)
    assert (len(view._means.x), view.model.rss) == (2, approx(result.ssr))


def test_a_number_that_is_mostly_zero_gets_three_different_lines(show, small):
    data = small.assign(z=[0, 0, 0, 0, 0, 0.5, 0, 2.5])
    view = show(rw.SimpsonView, "y ~ x", data, ["z"], lines="parallel")
    assert len(set(view.group_lines.y[:, 0].round(9))) == 3


def test_a_second_interaction_is_refused_and_not_dropped():
    with pytest.raises(rw.ModelError, match="room for one interaction"):
        rw.SimpsonView("total_l ~ head_l * sex + head_l * pop", rw.datasets.possum())


def test_the_sum_on_screen_adds_up(show):
    data = rw.datasets.diabetes()
    view = show(rw.SimpsonView, "target ~ bmi", data, ["sex", "age", "bp", "s1"], more=True)
    for name in view.confounders:
        view.adjusted_for = [name]
        shown = re.findall("<b>(.+?)</b>", view._sums.value.replace("−", "-"))
        pooled, adjusted, carried = map(float, shown)
        assert adjusted + carried == approx(pooled, abs=1e-9)


def test_all_models_use_the_same_rows(show):
    view = show(rw.SimpsonView, "total_l ~ head_l", rw.datasets.possum(), ["age", "sex"])
    assert view.model.n_rows == 102
    assert "missing values: 2 rows" in view.summary


def test_weakening_the_confounding_removes_the_paradox(show):
    view = show(rw.SimpsonView, lines="parallel", strength=0.5)
    assert view.summary.startswith("What if")
    assert slopes(view.group_lines) == approx([0.3498801] * 3)
    assert slopes(view.pooled_line) == approx(
        smf.ols("sepal_width ~ sepal_length", view.data).fit().params.iloc[1]
    )
    view.strength = 0
    assert slopes(view.pooled_line) == approx(0.3498801)
    assert np.ptp(view._means.x) == approx(0, abs=1e-9)
    assert "reverses" not in view.summary


def test_a_fitted_interaction_opens_on_separate_slopes(show):
    result = smf.ols("sepal_width ~ sepal_length * species", rw.datasets.iris()).fit()
    assert show(rw.SimpsonView, result).model.rss == approx(result.ssr)


def test_refusals_name_the_cause(show, small):
    for formula, confounders, message in [
        ("y ~ x", [], "no third variable"),
        ("y ~ g", ["x"], "must be one numeric column"),
        ("y ~ x", ["G"], "Did you mean 'g'"),
        ("y ~ x + I(x**2)", ["g"], "cannot be a third variable"),
        ("y ~ x + z + x:g", [], "cannot be a third variable"),
    ]:
        with pytest.raises(rw.ModelError, match=message):
            rw.SimpsonView(formula, small, confounders)
    view = show(rw.SimpsonView, "y ~ x", small.assign(g=[*"aaaabbb", "c"]), ["g"], lines="parallel")
    view.controls["lines"].value = "separate"
    assert "Separate slopes need x to vary" in view.summary
    assert view.lines == view.controls["lines"].value == "parallel"
