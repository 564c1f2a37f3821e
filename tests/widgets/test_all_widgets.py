"""What the five widgets promise in common."""

import io

import ipywidgets as ipw
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from ipywidgets.widgets.widget import _instances
from pytest import approx

import regwidgets as rw

# For each widget: a change of state, and a number that it must keep back until revealed.
CASES = {
    rw.AddedVariablePlot: ({"predictor": "single"}, "1.291"),
    rw.SimpsonView: ({"lines": "separate"}, "0.3499"),
    rw.NoiseSlider: ({"n_noise": 9}, "adjusted R² from"),
    rw.CollinearityBootstrap: ({"frame": 9}, "predicted"),
    rw.ModelComparison: ({"drop": ["s1"]}, "15.04"),
}
each_widget = pytest.mark.parametrize("kind", CASES)


def snapshot_words(widget):
    figure = widget.snapshot()
    figure.savefig(io.BytesIO())
    return " ".join(
        part.get_text() for part in figure.findobj(lambda part: hasattr(part, "get_text"))
    )


@each_widget
def test_a_formula_a_model_and_a_statsmodels_result_agree(show, kind):
    formula, states = "violent ~ poverty + single", rw.datasets.states()
    sources = [(formula, states), (rw.fit(formula, states),), (smf.ols(formula, states).fit(),)]
    assert len({show(kind, *source).summary for source in sources}) == 1


@each_widget
def test_traits_can_be_observed_linked_and_reset(show, kind):
    first, second, untouched = (show(kind) for _ in range(3))
    ((name, value),) = CASES[kind][0].items()
    opening, heard = first.summary, []
    first.observe(lambda change: heard.append((change.new, first.summary)), name)
    ipw.link((first, name), (second, name))
    setattr(first, name, value)
    assert heard == [(value, second.summary)]
    assert second.summary != opening == untouched.summary
    second.reset()
    assert first.summary == opening


@each_widget
def test_nothing_is_given_away_before_the_reveal(show, kind):
    widget, secret = show(kind, reveal=False), CASES[kind][1]
    assert "?" in widget.summary
    assert secret not in widget._repr_mimebundle_()["text/plain"] + snapshot_words(widget)
    widget.controls["reveal"].click()
    assert secret in widget._repr_mimebundle_()["text/plain"]
    assert secret in snapshot_words(widget).replace("\n", " ")


@each_widget
def test_close_frees_every_comm_and_bad_input_opens_none(kind, small):
    before = set(_instances)
    kind(more=True).close()
    for arguments, message in [(("y ~ x + z - 1", small), "intercept"), (("y ~ x",), "needs data")]:
        with pytest.raises(rw.ModelError, match=message):
            kind(*arguments)
    with pytest.raises(rw.ModelError, match="Did you mean 'reveal'"):
        kind(revealed=False)
    assert set(_instances) == before


@each_widget
def test_names_stay_text(show, kind):
    names = ["<i>y", "<img src=x>", "$\\oops$ {0}", "g<b>"]
    data = rw.datasets.iris()[["sepal_width", "sepal_length", "petal_width", "species"]].set_axis(
        names, axis=1
    )
    data = data.set_axis([f"<u>{row}" for row in data.index]).replace("setosa", "<s>")
    before = set(_instances)
    widget = show(kind, "`{}` ~ `{}` + `{}` + `{}`".format(*names), data, more=True)
    if kind is rw.SimpsonView:
        widget.adjusted_for = [names[3]]
    if kind is rw.AddedVariablePlot:
        widget.row = "<u>3"
    markup = "".join(
        w.value for key, w in _instances.items() if key not in before and isinstance(w, ipw.HTML)
    )
    assert "&lt;" in markup
    assert not [tag for tag in ("<i>y", "<img", "g<b>", "<u>", "<s>") if tag in markup]
    assert "<i" in snapshot_words(widget) or "g<b>" in snapshot_words(widget)


@each_widget
@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_extreme_units_still_draw(show, kind, small, unit):
    widget = show(kind, "y ~ x + z", small.assign(x=small.x * unit, z=small.z + 1.7e12), more=True)
    for axis in (axis for figure in widget.figures for axis in figure.axes):
        assert axis.scale.min != axis.scale.max
        assert len(axis.tick_values) >= 2
    assert "nan" not in widget.summary


def test_a_snapshot_has_the_marks_in_the_axes_own_numbers(show):
    states = rw.datasets.states()
    left, right = show(rw.AddedVariablePlot, stage="residual_x").snapshot().axes
    assert left.lines[0].get_xydata()[1::2] == approx(states[["poverty", "violent"]].to_numpy())
    points = np.asarray(right.collections[-1].get_offsets())
    assert points[:, 1] == approx(states.violent.to_numpy())
    assert np.polyfit(*right.lines[-1].get_xydata().T, 1) == approx(np.polyfit(*points.T, 1))


def test_an_unexpected_error_in_a_callback_reaches_the_screen(show):
    widget = show(rw.NoiseSlider)
    widget.observe(lambda _: 1 / 0, "n_noise")
    with pytest.raises(ZeroDivisionError):
        widget.controls["n_noise"].value = 3
    assert "Something went wrong: ZeroDivisionError" in widget.summary


def test_data_is_a_copy(show):
    widget = show(rw.ModelComparison)
    data = widget.data
    data.iloc[:] = 0
    pd.testing.assert_frame_equal(widget.data, rw.datasets.diabetes())
