import re

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from statsmodels.datasets import longley

import regwidgets as rw
from tests.widgets.reading import dots

FORMULA = "target ~ bmi + bp + s1 + s2 + s5"


def test_a_frame_shows_its_rows_its_refit_and_the_cloud_so_far(show):
    data = rw.datasets.diabetes()
    widget = show(rw.CollinearityBootstrap, frame=7)
    counts = widget.resamples.counts[6]
    refit = smf.ols(FORMULA, data.loc[data.index.repeat(counts)]).fit()
    assert dots(widget.resampled_rows) == approx(data.loc[counts > 0, ["s1", "s2"]].to_numpy())
    assert len(dots(widget.cloud)) == 7
    assert dots(widget.cloud)[-1] == approx(refit.params[["s1", "s2"]].to_numpy())
    row = data.mean()
    row[["s1", "s2"]] += data[["s1", "s2"]].std()
    assert f"predicted {refit.predict(row.to_frame().T)[0]:.1f}" in widget.summary


def test_jumping_equals_stepping(show):
    stepped, jumped = (show(rw.CollinearityBootstrap, more=True) for _ in range(2))
    for _ in range(12):
        stepped.controls["step"].click()
    jumped.frame = 900
    jumped.frame = 12
    assert (stepped.summary, stepped._table.value) == (jumped.summary, jumped._table.value)
    assert dots(stepped.cloud) == approx(dots(jumped.cloud))


def test_the_ellipse_is_where_the_joint_test_has_p_005(show):
    refit = smf.ols(FORMULA, rw.datasets.diabetes()).fit()
    ellipse = show(rw.CollinearityBootstrap).ellipse
    for x, y in zip(ellipse.x[::17], ellipse.y[::17], strict=True):
        assert refit.f_test((np.eye(6)[3:5], [x, y])).pvalue == approx(0.05)


def test_spread_flips_and_vifs(show):
    widget = show(rw.CollinearityBootstrap, frame=1000, more=True)
    assert widget.vif_bars.x[2:6:3] == approx([7.732403, 6.434692])
    at_full_size = (dots(widget.cloud)[:, 0] > 0).mean()
    widget.sample_size = 50
    cloud, refit = (
        dots(widget.cloud)[:, 0],
        smf.ols(FORMULA, widget.data.loc[widget.model.y.index]).fit(),
    )
    flips = (cloud * refit.params["s1"] < 0).mean()
    assert at_full_size < 0.01 < 0.1 < flips
    cells = f"<td>{cloud.std(ddof=1):.3f}</td><td>{refit.bse['s1']:.3f}</td><td>{flips:.1%}</td>"
    assert cells in widget._table.value


def test_the_correlation_what_if_keeps_the_slopes_and_thins_the_cloud(show):
    widget = show(rw.CollinearityBootstrap, frame=1000)
    for widget.correlation, thinness in ((0, approx(0, abs=0.15)), (0.99, approx(-0.99, abs=0.02))):
        assert widget.summary.startswith("What if")
        assert widget.data.s1.corr(widget.data.s2) == approx(widget.correlation, abs=1e-12)
        assert smf.ols(FORMULA, widget.data).fit().params[["s1", "s2"]].tolist() == approx(
            [-0.7512146, 0.5340656]
        )
        assert np.corrcoef(dots(widget.cloud).T)[0, 1] == thinness


def test_both_cures(show):
    data = rw.datasets.diabetes()
    widget = show(rw.CollinearityBootstrap, frame=1000, cure="drop")
    refit = smf.ols("target ~ bmi + bp + s1 + s5", data).fit()
    assert [widget.ellipse.x.min(), widget.ellipse.x.max()] == approx(
        refit.conf_int().loc["s1"].tolist()
    )
    assert not dots(widget.cloud)[:, 1].any()
    widget.cure = "combine"
    scores = (data - data.mean()) / data.std()
    refit = smf.ols(
        "target ~ bmi + bp + s5 + both", data.assign(both=(scores.s1 + scores.s2) / 2)
    ).fit()
    assert widget.model.coefficients.tolist() == approx(refit.params.tolist())


def test_singular_resamples_are_counted_on_screen(show):
    data = rw.datasets.states().assign(alaska=lambda d: d.index == "Alaska")
    widget = show(rw.CollinearityBootstrap, "violent ~ poverty + single + alaska", data, frame=1000)
    lacking = widget.resamples.counts[:, 1] == 0
    assert f"{lacking.sum()} singular and skipped" in widget.summary
    assert len(dots(widget.cloud)) == 1000 - lacking.sum()
    widget.update(frame=int(np.argmax(lacking)) + 1, more=True)
    assert "is singular" in widget.summary


def test_choosing_the_pair(show):
    widget = show(rw.CollinearityBootstrap)
    widget.controls["first"].value = "s2"
    assert widget.pair == ("s2", "s1")
    widget.controls["second"].value = "bmi"
    assert widget.figures[1].axes[1].label == "slope of bmi"
    with pytest.raises(rw.ModelError, match="two different"):
        widget.pair = ("s1", "s1")
    with pytest.raises(rw.ModelError, match="limit of 2,000"):
        rw.CollinearityBootstrap(n_resamples=10**9)


@pytest.mark.parametrize(
    ("terms", "pair"),
    [
        ("poverty * single", ("poverty", "single")),
        ("poverty + I(poverty**2) + single", ("poverty", "single")),
        ("poverty + I(poverty**2)", None),
    ],
)
def test_a_pair_that_other_terms_are_made_from_predicts_a_real_row(show, terms, pair):
    data, formula = rw.datasets.states(), f"violent ~ {terms}"
    widget = show(rw.CollinearityBootstrap, formula, data, pair, frame=3)
    refit = smf.ols(formula, data.loc[data.index.repeat(widget.resamples.counts[2])]).fit()
    name, value = re.search(r"; (.+) is predicted ([\d.]+)\.", widget.summary).groups()
    assert float(value) == approx(refit.predict(data)[name], abs=0.05)


def test_a_wild_resample_does_not_set_the_axes(show):
    data = longley.load_pandas().data
    widget = show(rw.CollinearityBootstrap, "TOTEMP ~ .", data, frame=1000)
    scales = widget.cloud.scales
    low, high = np.array([(scales[axis].min, scales[axis].max) for axis in "xy"]).T
    beyond = ((dots(widget.cloud) < low) | (dots(widget.cloud) > high)).any(axis=1).sum()
    assert 0 < beyond < 20
    assert f"Beyond the axes: {beyond} of all 1,000" in widget.summary
    assert np.ptp(widget.ellipse.x) > 0.1 * (high - low)[0]
