import re

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from statsmodels.stats.anova import anova_lm

import regwidgets as rw


def test_the_textbook_comparison(show):
    widget = show(rw.ModelComparison, more=True)
    assert "F = ((1,582,507 − 1,308,984) / 6) / (1,308,984 / 432) = 15.04" in widget.summary
    assert widget._extra.x[:2] == approx([1308984, 1582507])
    assert widget._observed.x == approx([15.04499] * 2)
    assert "<td>6.004</td><td>0.7214</td><td>8.322</td>" in widget._table.value
    widget.controls["drop_all"].click()
    assert "The overall F-test" in widget.summary
    assert "F(9, 432) = 48.11" in widget.summary
    widget.drop = []
    assert widget.test is None
    assert "the same" in widget.summary


def test_the_shaded_tail_has_the_area_of_the_p_value(show):
    widget = show(rw.ModelComparison, drop=["age", "s3", "s4", "s6"])
    x, y = widget._tail.x[:-2], widget._tail.y[:-2]
    full = smf.ols(widget.model.formula, widget.data).fit()
    expected = anova_lm(smf.ols("target ~ bmi + bp + s1 + s2 + s5", widget.data).fit(), full)
    assert np.trapezoid(y, x) == approx(expected["Pr(>F)"][1], abs=0.005)
    assert "no worse than" in widget.summary


@pytest.mark.parametrize(
    ("formula", "term", "blocker"),
    [
        ("sepal_width ~ sepal_length * species", "species", "sepal_length:species"),
        ("sepal_width ~ sepal_length + I(sepal_length**2)", "sepal_length", "I(sepal_length ** 2)"),
    ],
)
def test_a_tick_that_breaks_the_hierarchy_is_explained(show, formula, term, blocker):
    widget = show(rw.ModelComparison, formula, rw.datasets.iris(), drop=[])
    tick = widget.controls[f"keep {term}"]
    tick.value = False
    assert f"hierarchy principle: a model with {blocker} keeps {term}" in widget.summary
    assert (tick.value, widget.drop) == (True, [])
    widget.controls[f"keep {blocker}"].value = False
    tick.value = False
    assert widget.drop == [term, blocker]


def test_both_models_use_the_same_rows(show, small):
    widget = show(rw.ModelComparison, "y ~ x + z", small.assign(z=small.z.where(small.index != 6)))
    assert (widget.reduced.n_rows, widget.test.f_value) == (7, approx(11.568, abs=5e-4))


@pytest.mark.parametrize("term", ["age", "s6", "s3", "bmi"])
def test_the_formula_on_screen_works_out_to_its_f(show, term):
    data = rw.datasets.diabetes().assign(target=lambda d: d.target / 100)
    widget = show(rw.ModelComparison, "target ~ .", data, drop=[term])
    numbers = re.search(r"\(\((.+) − (.+)\) / 1\) / \(.+ / (\d+)\) = (\S+)", widget.summary)
    larger, smaller, df, f = map(float, numbers.groups())
    assert (larger - smaller) / (smaller / df) == approx(f, rel=2e-3)


def test_a_rescaled_square_still_needs_its_linear_term():
    with pytest.raises(rw.ModelError, match="hierarchy"):
        rw.ModelComparison("target ~ bmi + I(bmi**2 / 100)", rw.datasets.diabetes(), drop=["bmi"])
