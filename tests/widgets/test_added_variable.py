import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import regwidgets as rw
from regwidgets.fitting.held_fixed import STAGES
from tests.fitting.strategies import frames
from tests.widgets.reading import drop, slopes

FORMULA = "violent ~ poverty + single"


def test_the_stages_draw_raw_then_residual_values(show):
    states = rw.datasets.states()
    plot = show(rw.AddedVariablePlot)
    left = {
        name: smf.ols(f"{name} ~ single", states).fit().resid for name in ("poverty", "violent")
    }
    expected = {
        "raw": (states.poverty, states.violent, 15.96650),
        "residual_x": (left["poverty"], states.violent, -1.290635),
        "residual_both": (left["poverty"], left["violent"], -1.290635),
    }
    widths = set()
    for plot.stage, (x, y, slope) in expected.items():
        for name, values, axis in zip("xy", (x, y), plot.figures[1].axes, strict=True):
            origin = axis.scale.min - plot.points.scales[name].min
            assert getattr(plot.points, name) + origin == approx(values.to_numpy())
        assert slopes(plot.line) == approx(slope)
        widths.add(plot.points.scales["x"].max - plot.points.scales["x"].min)
    assert len(widths) == 1
    assert "With single held fixed, one more unit of poverty" in plot.summary
    # The model's interval, which is wider than that of a fit to the residuals.
    assert "−1.291\n95% interval −14.51 to 11.93" in plot.summary
    assert "15.97\n95% interval 1.503 to 30.43" in plot.summary


@settings(max_examples=25)
@given(
    frames(), st.sampled_from(STAGES), st.integers(0, 14), st.floats(0.1, 0.9), st.floats(0.1, 0.9)
)
def test_a_drag_lands_where_dropped_and_its_preview_equals_a_refit(data, stage, row, across, up):
    plot = rw.AddedVariablePlot("y ~ a + b + g", data, stage=stage)
    scales = plot.points.scales.values()
    x, y = (s.min + share * (s.max - s.min) for s, share in zip(scales, (across, up), strict=True))
    drop(plot, row, x, y, "drag")
    previews = [side.line.y.copy() for side in (plot._left, plot._right)]
    ends = [side.line.x.copy() for side in (plot._left, plot._right)]
    ring = plot._left.ring.x[0], plot._left.ring.y[0]
    drop(plot, row, x, y)
    assert (plot.points.x[row], plot.points.y[row]) == approx((x, y))
    assert ring == approx((plot.data.a[row] - data.a.mean(), plot.data.y[row] - data.y.mean()))
    refit = smf.ols("y ~ a" if stage == "raw" else "y ~ a + b + g", plot.data).fit()
    assert slopes(plot.line) == approx(refit.params["a"])
    for side, preview, at in zip((plot._left, plot._right), previews, ends, strict=True):
        assert preview == approx(np.polyval(np.polyfit(side.line.x, side.line.y, 1), at))
    plot.close()


def test_move_undo_and_reset_leave_the_callers_data_alone(show):
    states = rw.datasets.states()
    plot = show(rw.AddedVariablePlot, FORMULA, states)
    plot.move_point("Alaska", x=3, y=-100)
    first = slopes(plot.line)
    plot.move_point("Maine", y=300)
    assert (plot.data != states).sum().sum() == 3
    assert slopes(plot._right.ghost) == approx(-1.290635)
    assert plot._right.ghost.visible
    plot.undo()
    assert slopes(plot.line) == approx(first)
    plot.reset()
    pd.testing.assert_frame_equal(plot.data, states)
    pd.testing.assert_frame_equal(states, rw.datasets.states())
    assert not plot._right.ghost.visible


def test_a_row_can_be_left_out_and_brought_back(show):
    states = rw.datasets.states()
    plot = show(rw.AddedVariablePlot)
    plot.leave_out("Alaska")
    rest = states.drop("Alaska")
    assert slopes(plot.line) == approx(smf.ols(FORMULA, rest).fit().params["poverty"])
    assert list(plot.data.index) == list(rest.index)
    for name, drawn in (("poverty", plot._right.left_out.x), ("violent", plot._right.left_out.y)):
        left = states[name] - smf.ols(f"{name} ~ single", rest).fit().predict(states)
        assert drawn == approx([left["Alaska"]])
    with pytest.raises(rw.ModelError, match="Bring it back"):
        plot.move_point("Alaska", y=0)
    plot.bring_back("Alaska")
    assert slopes(plot.line) == approx(-1.290635)


def test_influence_is_named_and_read_out(show):
    influence = smf.ols(FORMULA, rw.datasets.states()).fit().get_influence().summary_frame()
    plot = show(rw.AddedVariablePlot)
    assert list(plot._right.names.text) == list(influence.cooks_d.nlargest(3).index)
    plot.points.hovered_point = 1
    leverage, distance = influence.loc["Alaska", ["hat_diag", "cooks_d"]]
    assert f"Alaska: leverage {leverage:.3g}, Cook's distance {distance:.3g}" in plot.summary
    assert plot._left.ring.x == approx([9 - rw.datasets.states().poverty.mean()])


def test_a_drop_outside_the_axes_stays_in_sight_and_a_click_edits_nothing(show):
    plot = show(rw.AddedVariablePlot)
    drop(plot, 0, plot.points.x[0] + 1e-9, plot.points.y[0])
    assert (plot.row, plot.edits) == ("Alabama", [])
    top = plot.points.scales["y"].max
    drop(plot, 0, plot.points.x[0], 1e6)
    assert 0.9 * top < plot.points.y[0] < top


@pytest.mark.parametrize(
    ("formula", "predictor", "reason"),
    [
        ("y ~ x + g", "g[T.b]", "is an indicator"),
        ("y ~ x * z", "x", "would also move x:z"),
        ("y ~ x * z", "x:z", "is a product"),
        ("y ~ x + I(x**2)", "x", "would also move I(x ** 2)"),
    ],
)
def test_some_columns_drag_only_vertically(show, small, formula, predictor, reason):
    plot = show(rw.AddedVariablePlot, formula, small, predictor)
    assert plot.points.restrict_y
    assert reason in plot.summary
    x = plot.points.x[2]
    drop(plot, 2, x + 0.1, 0.123)
    assert (plot.points.x[2], plot.points.y[2]) == approx((x, 0.123))
    assert [column for _, column, _ in plot.edits] == ["y"]
    with pytest.raises(rw.ModelError, match="sideways"):
        plot.move_point(2, x=0.5)


def test_a_drag_goes_through_logarithms(show):
    formula = "np.log(violent) ~ np.sqrt(urban) + single"
    plot = show(rw.AddedVariablePlot, formula, rw.datasets.states())
    plot.move_point("Alabama", x=1.5, y=-0.5)
    assert (plot.points.x[0], plot.points.y[0]) == approx((1.5, -0.5))
    assert slopes(plot.line) == approx(smf.ols(formula, plot.data).fit().params.iloc[1])
    with pytest.raises(rw.ModelError, match="cannot be -"):
        plot.move_point("Alabama", x=-50)


def test_a_drag_into_collinearity_is_refused_on_screen(show, small):
    data = small.assign(z=small.x + (small.index == 3))
    plot = show(rw.AddedVariablePlot, "y ~ z + x", data)
    before = plot.points.x.copy()
    plot.points.x = np.where(small.index == 3, 0.002, before)
    drop(plot, 3, 0.002, plot.points.y[3])
    assert "row 3 was not moved" in plot.summary
    assert "collinear" in plot.summary
    assert plot.points.x == approx(before)
    pd.testing.assert_frame_equal(plot.data, data)


def test_missing_values_and_repeated_labels(show, small):
    data = small.assign(z=small.z.where(small.index != 1)).set_axis(["same"] * 8)
    plot = show(rw.AddedVariablePlot, "y ~ x + z", data)
    plot.move_point(1, y=2)
    plot.leave_out(0)
    assert (plot.data.y.to_numpy() != small.y[1:]).tolist() == [False, True] + [False] * 5
    assert "missing values: 1 row" in plot.summary
    with pytest.raises(rw.ModelError, match="position from 0 to 6"):
        plot.move_point("same", y=0)


def test_many_rows_are_sampled_but_all_fitted(show):
    data = pd.DataFrame(np.random.default_rng(1).normal(size=(9000, 3)), columns=list("yxz"))
    data.loc[4321, ["x", "y"]] = 15, 40
    plot = show(rw.AddedVariablePlot, "y ~ x + z", data)
    assert len(plot.points.x) == 2000
    assert plot.points.y.max() > 39
    assert slopes(plot.line) == approx(smf.ols("y ~ x + z", data).fit().params["x"])
    assert "Showing 2,000 rows" in plot.summary
    assert "all 9,000" in plot.summary


def test_the_sample_is_unrelated_to_simulated_data(show):
    x, y = np.random.default_rng(0).random((2, 9000))
    plot = show(rw.AddedVariablePlot, "y ~ x", {"x": x, "y": y})
    assert np.median(plot.points.x) == approx(0, abs=0.05)


@pytest.mark.parametrize(
    ("groups", "column"),
    [("x * g", "x:g[T.b]"), ("x + C(g, Sum)", "C(g, Sum)[S.a]")],
)
def test_only_a_column_of_0_and_1_is_called_an_indicator(show, small, groups, column):
    plot = show(rw.AddedVariablePlot, f"y ~ {groups}", small, predictor=column, stage="raw")
    assert "one more unit of" in plot.summary
    plot.stage = "residual_both"
    with pytest.raises(rw.ModelError, match=r"a product of|codes groups"):
        plot.move_point(0, x=1)


@pytest.mark.parametrize(
    ("formula", "opening"),
    [("I(y - x) ~ x + z", "With z held fixed"), ("y ~ poly(x, 2)", "The coefficient of poly")],
)
def test_held_fixed_is_said_exactly_where_it_is_possible(show, small, formula, opening):
    assert show(rw.AddedVariablePlot, formula, small).summary.startswith(opening)


def test_the_last_row_of_the_reference_group_cannot_be_left_out(show, small):
    data = small.assign(g=[*"abcbcbcb"])
    plot = show(rw.AddedVariablePlot, "y ~ x + g", data, predictor="g[T.c]")
    with pytest.raises(rw.ModelError, match="empty a group"):
        plot.leave_out(0)
    assert plot.model.n_rows == 8


def test_the_smoother_follows_a_curve(show):
    x = np.linspace(-2, 2, 80)
    plot = show(rw.AddedVariablePlot, "y ~ x", {"x": x, "y": x**2}, smoother=True)
    curve = plot._right.smoother.y
    assert min(curve[0], curve[-1]) > curve[30] + 2
