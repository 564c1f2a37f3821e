"""The results that the lectures quote, as R and statsmodels give them."""

from decimal import Decimal

import numpy as np
import pytest

import regwidgets as rw

NINE = "target ~ age + bmi + bp + s1 + s2 + s3 + s4 + s5 + s6"


def shown(text):
    """Equal to `text` in every digit that it shows."""
    return pytest.approx(float(text), rel=0, abs=0.5001 * 10 ** Decimal(text).as_tuple().exponent)


def each(text):
    return [shown(word) for word in text.split()]


@pytest.fixture(scope="module")
def nine():
    return rw.fit(NINE, rw.datasets.diabetes())


def test_three_routes_to_the_possum_slope():
    model = rw.fit("total_l ~ head_l + tail_l", rw.datasets.possum())
    plot = model.added_variable("head_l")
    assert model.coefficients["head_l"] == shown("0.6949595")
    assert plot.slope == shown("0.6949595")
    assert np.polyfit(plot.x, model.y, 1)[0] == shown("0.6949595")
    assert np.polyfit(plot.x, plot.y, 1)[0] == shown("0.6949595")


def test_holding_single_fixed_reverses_poverty():
    model = rw.fit("violent ~ poverty + single", rw.datasets.states())
    assert model.without("single").coefficients["poverty"] == shown("15.96650")
    assert model.coefficients[["poverty", "single"]].tolist() == each("-1.290635 30.54010")
    assert model.std_errors["poverty"] == shown("6.573038")


def test_coefficient_table(nine):
    table = nine.table()
    assert list(table) == ["estimate", "std_error", "t", "p_value", "ci_low", "ci_high"]
    assert table.loc["Intercept"].tolist()[:2] == each("-363.899 68.142")
    assert table.loc["bmi"].drop("p_value").tolist() == each("6.004 0.721 8.322 4.586 7.422")
    assert table.loc["s5"].tolist()[:2] == each("68.947 15.927")
    assert table.loc["s1", ["estimate", "p_value"]].tolist() == each("-0.981 0.093")


def test_f_for_the_serum_values(nine):
    test = nine.f_test(drop=["s1", "s2", "s3", "s4", "s5", "s6"])
    assert [test.rss_reduced, test.rss_full] == each("1582507 1308984")
    assert (test.df_num, test.df_denom) == (6, 432)
    assert [test.f_value, test.p_value] == each("15.04499 1.168e-15")
    assert nine.f_test().f_value == shown("48.11148")


def test_noise_raises_r_squared_while_adjusted_wanders(nine):
    path = nine.noise_path(max_noise=60, seed=0)
    assert list(path.index) == list(range(61))
    assert path.loc[0, ["r_squared", "adj_r_squared"]].tolist() == each("0.500580 0.4901754")
    assert path["r_squared"].is_monotonic_increasing
    steps = path["adj_r_squared"].diff()
    assert steps.min() < 0 < steps.max()


def test_simpson_and_indicators():
    model = rw.fit("sepal_width ~ sepal_length + species", rw.datasets.iris())
    assert model.without("species").coefficients["sepal_length"] == shown("-0.0618848")
    assert model.columns[2:] == ("species[T.versicolor]", "species[T.virginica]")
    assert model.coefficients.tolist()[1:] == each("0.3498801 -0.9833885 -1.0075104")
    test = model.f_test(drop=["species"])
    assert (test.f_value, test.df_num, test.df_denom) == (shown("94.13"), 2, 146)


def test_interaction():
    model = rw.fit("sepal_width ~ sepal_length * species", rw.datasets.iris())
    extra = model.coefficients[list(model.term_columns["sepal_length:species"])]
    slopes = model.coefficients["sepal_length"] + np.array([0, *extra])
    assert slopes.tolist() == each("0.7985283 0.3197193 0.2318905")
    test = model.f_test(drop=["species:sepal_length"])
    assert (test.f_value, test.df_num, test.df_denom) == (shown("10.201"), 2, 144)
    with pytest.raises(rw.ModelError, match="while 'sepal_length:species' stays"):
        model.f_test(drop=["sepal_length"])


def test_collinear_slopes_trade_off():
    model = rw.fit("target ~ bmi + bp + s1 + s2 + s5", rw.datasets.diabetes())
    assert model.data["s1"].corr(model.data["s2"]) == shown("0.896663")
    assert model.coefficients[["s1", "s2"]].tolist() == each("-0.7512146 0.5340656")
    assert model.vif()[["s1", "s2"]].tolist() == each("7.732403 6.434692")
    slopes = model.bootstrap(n_resamples=1000, seed=0).coefficients
    assert len(slopes) == 1000
    assert slopes["s1"].corr(slopes["s2"]) < -0.85


def test_vif_table(nine):
    assert nine.vif().tolist() == each(
        "1.205380 1.478660 1.407578 59.062508 39.123245 15.369272 8.833675 10.075391 1.476845"
    )


def test_bundled_shapes():
    assert rw.datasets.possum()["age"].isna().sum() == 2
    assert len(rw.datasets.states()) == 50
    assert "District of Columbia" not in rw.datasets.states().index
    assert rw.datasets.iris().shape == (150, 5)
