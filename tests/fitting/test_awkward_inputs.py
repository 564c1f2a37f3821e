"""Input that trips plain statsmodels gives the right result here, or an error that names why."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import regwidgets as rw
from regwidgets.fitting.interop import as_model

SLOPES = approx([0.8854037, 0.9739130], abs=1e-7)


def slopes(formula, data):
    return rw.fit(formula, data).coefficients.tolist()[1:]


@pytest.mark.parametrize(
    ("dtype", "gap"), [(float, np.nan), ("Int64", pd.NA), (object, None), (object, " ")]
)
def test_a_missing_value_leaves_both_models(small, dtype, gap):
    small["z"] = small["z"].astype(dtype)
    small.loc[6, "z"] = gap
    model = rw.fit("y ~ x + z", small)
    test = model.f_test(drop=["z"])
    assert (model.n_rows, model.dropped_rows, test.df_num) == (7, (6,), 1)
    assert test.f_value == approx(11.568, abs=5e-4)
    plot = model.added_variable("x")
    assert (len(plot.x), plot.slope) == (7, approx(0.8482456))


@pytest.mark.parametrize(("unit", "shift"), [(1e-12, 0), (1e12, 0), (1, 1.7e12)])
def test_extreme_units(small, unit, shift):
    model = rw.fit("y ~ x + z", small.assign(x=small.x * unit + shift, z=small.z * unit))
    assert (model.coefficients[["x", "z"]] * unit).tolist() == SLOPES
    assert model.vif().tolist() == approx([6.143478] * 2)
    assert model.predict(model.data).tolist() == approx(rw.fit("y ~ x + z", small).fitted.tolist())


@pytest.mark.parametrize("groups", ["g", "C(g)", "C(g, Treatment('b'))", "C(g, Sum)"])
def test_generalised_vif_ignores_coding(small, groups):
    vif = rw.fit(f"y ~ x + z + {groups}", small).vif()
    assert vif.tolist() == approx([6.355014, 6.461890, 1.090786])


@pytest.mark.parametrize("repeats", [1, 20_000])
@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x + z + w", "^'x' and 'w' are exactly collinear"),
        ("y ~ x + constant + z", "^'constant' is the same in every row"),
        ("y ~ x + zero", "^'zero' is the same in every row"),
        ("y ~ seconds + z + ms", "^'seconds' and 'ms' are"),
        ("y ~ seconds + x + duration + end", "^'seconds', 'duration' and 'end' are"),
        ("y ~ x + g + is_b", r"^'g\[T.b\]' and 'is_b' are"),
    ],
)
def test_exact_collinearity_names_the_columns(small, formula, message, repeats):
    data = pd.concat([small] * repeats)
    ms = 1.7e12 + np.random.default_rng(0).integers(10**7, size=len(data))
    data = data.assign(w=2 * data.x, constant=0.1, zero=0, ms=ms, seconds=ms / 1000)
    data = data.assign(duration=data.z / 3, end=data.seconds + data.z / 3, is_b=data.g == "b")
    with pytest.raises(rw.ModelError, match=message):
        rw.fit(formula, data)


@pytest.mark.parametrize(
    ("formula", "change", "message"),
    [
        ("y ~ x + z", lambda d: d.head(3), "no residual degrees of freedom"),
        ("y ~ x", lambda d: d.head(0), "no rows"),
        ("y ~ x", lambda d: d.assign(x=np.nan), "Each lacks a value in x"),
        ("y ~ x", lambda d: d.assign(x=1 / (d.x - 3)), "'x' is infinite in row 2"),
        ("y ~ np.log(x - 3)", None, r"np.log\(x - 3\) is undefined in row 0"),
        ("g ~ x", None, "outcome 'g' holds text"),
        ("y ~ x + y", None, "also among the predictors"),
        ("y ~ x + np.log(y)", None, "also among the predictors"),
        ("y ~ x", lambda d: d.assign(y=0.1), "same in every row"),
        ("y ~ x + g", lambda d: d.assign(g="a"), "only one group"),
        ("y ~ X", None, "Did you mean 'x'"),
        ("y ~ np.log(hieght)", lambda d: d.assign(height=d.x), "Did you mean 'height'"),
        ("y ~ SLOPES", None, "no column 'SLOPES'"),
        ("y ~ z", lambda d: d.assign(z=[*"2143758", "?"]), r"'z'.*'\?' in row 7"),
        ("y ~ z", lambda d: d.assign(z=[f"{v},5" for v in d.z]), "'z'.*'2,5'"),
        ("y ~ z", lambda d: d.assign(z=[f"{v}%" for v in d.z]), "'z'.*'2%'"),
        ("y ~ x", lambda d: d.assign(x=pd.to_datetime(d.x)), "plain numbers"),
        ("y ~ x", lambda d: d.rename(columns={"z": "x"}), "2 columns named 'x'"),
        ("y ~ x^2", None, r"I\(x\*\*2\)"),
        ("y ~ x + z**3", None, r"I\(z\*\*3\)"),
        ("y ~ I(x^2)", None, r"I\(x\*\*2\)"),
        ("y ~ x +", None, "cannot be read"),
        ("y ~ x z", None, "backticks"),
        ("x + z", None, "one outcome"),
        ("y + z ~ x", None, "one outcome"),
        ("y ~ x | z", None, "one outcome"),
        ("y ~ wobble(x)", None, "wobble"),
        ("y ~ C(g, levels=['a', 'b'])", None, "'c'"),
        ("y ~ 0", None, "no predictors"),
        ("y ~ x", lambda d: d.to_numpy(), "must be a pandas DataFrame"),
        ("y ~ " + "*".join("abcdefghijklmnopqrstuvw"), None, "limit of 1,000"),
        ("y ~ g", lambda d: pd.DataFrame({"y": 1, "g": [f"id{i}" for i in range(200)]}), "groups"),
        ("y ~ x", lambda d: d.iloc[np.zeros(1_000_001, int)], "limit of 1,000,000"),
    ],
)
def test_errors_name_the_cause(small, formula, change, message):
    with pytest.raises(rw.ModelError, match=message):
        rw.fit(formula, change(small) if change else small)


def test_without_an_intercept_vif_and_plot_refuse(small):
    model = rw.fit("y ~ x + z - 1", small)
    for call in (model.vif, lambda: model.added_variable("x")):
        with pytest.raises(rw.ModelError, match="needs a model with an intercept"):
            call()


def test_one_predictor(small):
    model = rw.fit("y ~ x", small)
    plot = model.added_variable("x")
    assert plot.x.tolist() == approx((small.x - 4.5).tolist())
    assert (plot.slope, model.vif()["x"]) == approx((1.940476, 1))


@pytest.mark.parametrize(
    "name", ["z z", "1B", "a-b", "Größe", "C", "I", "np", "a.b", "it's", "x:y"]
)
def test_odd_names_are_labelled_as_typed(small, name):
    data = small.rename(columns={"z": name})
    model = rw.fit(f"y ~ x + `{name}`", data)
    assert model.coefficients[["x", name]].tolist() == SLOPES
    assert model.f_test(drop=[name]).df_num == 1
    assert slopes(model.formula, data) == SLOPES
    assert slopes(f"y ~ x + I(2 * `{name}`) + C(g)", data) == approx(
        smf.ols("y ~ x + I(2 * z) + g", small).fit().params.iloc[[3, 4, 1, 2]].tolist()
    )


@pytest.mark.parametrize("dtype", [object, str, "Int64", "Float32", "uint8"])
def test_numbers_in_any_storage(small, dtype):
    assert slopes("y ~ x + z", small.astype({"x": dtype, "z": dtype, "y": dtype})) == SLOPES


@pytest.mark.parametrize("dtype", [bool, "boolean", object])
def test_booleans_are_numbers(small, dtype):
    model = rw.fit("y ~ late", small.assign(late=(small.x > 4).astype(dtype)))
    assert model.coefficients.to_dict() == approx({"Intercept": 5.5, "late": 8.25})


def test_integer_codes_as_groups_with_duplicate_labels(small):
    data = small.assign(g=[1, 2, 3, 1, 2, 3, 1, 2]).set_axis(["r"] * 8)
    assert slopes("y ~ x + C(g)", data)[0] == approx(1.962963)
    assert slopes("y ~ x + z", data) == SLOPES
    assert rw.fit("y ~ x + C(g)", data.assign(x=data.x.where(data.x > 1))).n_rows == 7


def test_the_written_out_formula_gives_the_same_fit(small):
    model = rw.fit("y ~ {np.log(x) + 1} + z * C(g)", pd.concat([small] * 2))
    assert slopes(model.formula, model.data) == approx(model.coefficients.tolist()[1:])


def test_empty_levels_and_stray_spaces_make_no_group(small):
    for g in (pd.Categorical(small.g, ["none", *"abc"]), ["a", "b ", "c", " a", *"bcab"]):
        assert slopes("y ~ x + g", small.assign(g=g))[0] == approx(1.962963)


def test_singular_resamples_are_skipped_and_counted():
    data = rw.datasets.states().assign(alaska=lambda d: d.index == "Alaska")
    result = rw.fit("violent ~ poverty + alaska", data).bootstrap()
    assert list(result.coefficients.index) == list(np.flatnonzero(result.counts[:, 1]))
    assert 300 < result.n_singular == 1000 - len(result.coefficients) < 430


def test_a_tenth_degree_polynomial_matches_exact_arithmetic():
    x = np.linspace(-9, -3, 80).round(3)
    y = np.cos(x).round(3)
    design = [
        [Fraction(value) ** k for k in range(11)] + [Fraction(t)]
        for value, t in zip(x, y, strict=True)
    ]
    system = np.array(design).T[:-1] @ np.array(design)
    for pivot in range(11):
        row = system[pivot] / system[pivot, pivot]
        system = system - np.outer(system[:, pivot], row)
        system[pivot] = row
    formula = "y ~ x + " + " + ".join(f"I(x**{k})" for k in range(2, 11))
    model = rw.fit(formula, {"x": x, "y": y})
    assert model.coefficients.tolist() == approx(system[:, -1].astype(float), rel=1e-6)
    assert model.df_residual == 69
    with pytest.raises(rw.ModelError, match="Centre or rescale"):
        model.to_statsmodels()


def test_an_exact_fit_reports_no_p_values(small):
    model = rw.fit("y ~ x + z", small.assign(y=0.1 * small.x + 3))
    assert model.r_squared == 1
    assert model.table()["p_value"].isna().all()
    with pytest.raises(rw.ModelError, match="fits exactly"):
        model.f_test()


def test_a_model_cannot_be_changed(small):
    model = rw.fit("y ~ x + z", small)
    small["x"] = 0
    for table in (model.coefficients, model.residuals, model.y, model.design):
        table.iloc[:] = 0
    with pytest.raises(AttributeError):
        model.r_squared = 1
    assert model.coefficients.tolist()[1:] == SLOPES
    assert slopes(model.formula, model.data) == SLOPES


def test_prediction_with_gaps_and_unseen_groups(small):
    model = rw.fit("y ~ x + g", small)
    new = pd.DataFrame({"x": [2.5, np.nan], "g": ["c", "a"]})
    expected = smf.ols("y ~ x + g", small).fit().predict(new.head(1))[0]
    assert model.predict(new).tolist() == approx([expected, np.nan], nan_ok=True)
    with pytest.raises(rw.ModelError, match="no rows with g = d"):
        model.predict(new.assign(g="d"))


def test_to_and_from_statsmodels(small):
    assert rw.fit("y ~ x + z", small).to_statsmodels().params[["x", "z"]].tolist() == SLOPES
    assert as_model(smf.ols("y ~ x + z", small).fit()).coefficients.tolist()[1:] == SLOPES
    with pytest.raises(rw.ModelError, match="Cannot use WLS"):
        as_model(smf.wls("y ~ x", small, weights=small.z).fit())
    with pytest.raises(rw.ModelError, match="robust"):
        as_model(smf.ols("y ~ x", small).fit(cov_type="HC1"))
    result = smf.ols("y ~ x", small).fit()
    small["x"] = small["z"]
    with pytest.raises(rw.ModelError, match="changed after the fit"):
        as_model(result)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.bootstrap(n_resamples=10**7), "limit of 100,000"),
        (lambda m: m.bootstrap(n_resamples=0.5), "whole number"),
        (lambda m: m.bootstrap(rows=[[0, 8]]), "from 0 to 7"),
        (lambda m: m.noise_path(max_noise=4), "room for 3"),
        (lambda m: m.f_test(drop=[]), "no term"),
        (lambda m: m.f_test(drop=["g[T.b]"]), "column of the term 'g'"),
        (lambda m: m.added_variable("g"), "several columns"),
        (lambda m: m.table(level=95), "0.95"),
    ],
)
def test_bad_arguments(small, call, message):
    with pytest.raises(rw.ModelError, match=message):
        call(rw.fit("y ~ x + g", small))


@pytest.mark.parametrize("terms", ["x + scale(z)", "x + C(g, Diff)", "x * center(z)"])
def test_a_result_whose_coefficients_would_change_is_refused(small, terms):
    data = small.assign(x=small.x.where(small.index != 7))
    with pytest.raises(rw.ModelError, match="other numbers"):
        as_model(smf.ols(f"y ~ {terms}", data).fit())


def test_a_refit_after_a_penalty_is_refused(small):
    result = smf.ols("y ~ x + z", small).fit_regularized(alpha=[0, 500, 0], refit=True)
    with pytest.raises(rw.ModelError, match="penalty"):
        as_model(result)


@pytest.mark.parametrize(
    "terms", ["x * g", "np.log(x) + I(z**2)", "x + C(g, Treatment('b'))", "center(x) + C(g, Sum)"]
)
def test_a_result_that_reads_the_same_is_accepted(small, terms):
    result = smf.ols(f"y ~ {terms}", small).fit()
    assert sorted(as_model(result).coefficients) == approx(sorted(result.params))
