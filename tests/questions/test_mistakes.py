"""Each kind's right value and slips, against published figures and the slip really made."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.tools import add_constant

import regwidgets as rw
from regwidgets import questions as q

STATES, DIABETES, IRIS = rw.datasets.states(), rw.datasets.diabetes(), rw.datasets.iris()
BOTH = "violent ~ poverty + single"
BLOOD = ["s1", "s2", "s3", "s4", "s5", "s6"]
NINE = f"target ~ age + bmi + bp + {' + '.join(BLOOD)}"
PARALLEL = "sepal_width ~ sepal_length + species"
SEPARATE = "sepal_width ~ sepal_length * species"


def sheet_for(question, data, **options):
    options = {"rows": len(data), **options}
    return rw.Worksheet("w", data, student="ab123", questions={"q": question}, **options)


def assert_diagnoses(sheet, right, slips):
    """`slips` pairs each name with a value; a name may have a suffix after a space."""
    assert sheet.judge("q", q.read_answer(right)).correct
    found = {name: sheet.judge("q", q.read_answer(value)).mistake for name, value in slips.items()}
    assert found == {name: name.split()[0] for name in slips}


def ols(formula, data):
    return smf.ols(formula, data).fit()


# On the full data sets, from R 4.2.2 with car 3.1.1, or from statsmodels.
PUBLISHED = {
    "slope": (
        q.Slope(BOTH, of="poverty"),
        STATES,
        -1.290635,
        {
            "confounder-left-out": 15.9665,
            "only-outcome-residualised": -0.98042,
            "axes-swapped": -0.000635,
            "no-intercept": -4.33647,
            "standardised": -0.024662,
            "partial-correlation": -0.028629,
            "another-row": 30.5401,
            "t-value": -0.196,
            "standard-error": 6.573038,
        },
    ),
    "standard error": (
        q.StandardError(BOTH, "poverty"),
        STATES,
        6.573,
        {"residual-regression": 6.504},
    ),
    "nested F": (
        q.FStatistic(NINE, drop=BLOOD),
        DIABETES,
        15.04499,
        {
            "overall-f": 48.1115,
            "not-divided-by-q": 90.2699,
            "divided-by-p": 10.0300,
            "smaller-mean-square": 12.6174,
            "smaller-df": 15.2539,
            "df-one-too-many": 15.0798,
            "explained-for-residual": 15.0101,
            "ratio-of-mean-squares": 1.19240,
            "p-value": 1.168e-15,
        },
    ),
    "factor F": (q.FStatistic(PARALLEL, "species"), IRIS, 94.13, {"factor-as-one-column": 188.26}),
    "interaction F": (q.FStatistic(SEPARATE, "sepal_length:species"), IRIS, 10.201, {}),
    "overall F": (q.FStatistic(NINE), DIABETES, 48.11148, {"not-divided-by-q": 9 * 48.11148}),
    "adjusted R²": (
        q.AdjustedRSquared(NINE),
        DIABETES,
        0.490175,
        {
            "plain": 0.500580,
            "intercept-not-counted": 0.491353,
            "intercept-counted-twice": 0.488992,
            "ratio-inverted": 0.510772,
            "unexplained": 0.509825,
            "percentage": 49.0175,
        },
    ),
    "VIF": (
        q.VIF(NINE, of="s1"),
        DIABETES,
        59.0625,
        {
            "no-constant": 540.278,
            "outcome-model": 2.00232,
            "outcome-among-predictors": 59.4507,
            "pairwise-only": 5.10216,
            "not-inverted R²": 1 - 1 / 59.0625,
            "not-inverted 1 - R²": 1 / 59.0625,
            "square-root": 7.68521,
            "not-squared": 117.623,
            "adjusted": 57.9911,
            "off-by-one before": 1.407578,
            "off-by-one after": 39.123245,
        },
    ),
    "first VIF": (q.VIF(NINE, of="age"), DIABETES, 1.205380, {"off-by-one": 1.0}),
    "group slope": (
        q.GroupSlope(SEPARATE, "sepal_length", "species", "versicolor"),
        IRIS,
        0.31972,
        {
            "reference-group": 0.79853,
            "another-group": 0.2318905,
            "interaction-alone": -0.47881,
            "indicator": 1.44158,
            "parallel": 0.34988,
            "pooled": -0.061885,
        },
    ),
    "group difference": (
        q.GroupDifference(PARALLEL, "species", of="virginica", reference="versicolor"),
        IRIS,
        -1.0075104 + 0.9833885,
        {"wrong-reference": -1.0075104, "sign": 0.0241219, "not-adjusted": 2.974 - 2.770},
    ),
    "RSS": (q.ResidualSumOfSquares(NINE, BLOOD), DIABETES, 1_582_507, {"other-model": 1_308_984}),
    "df": (
        q.ResidualDegreesOfFreedom(NINE, confused_with="target ~ age + bmi + bp"),
        DIABETES,
        432,
        {"intercept-miscounted": 433, "other-model": 438, "rows": 442, "total": 441},
    ),
    "q": (
        q.NumeratorDegreesOfFreedom(PARALLEL, "species"),
        IRIS,
        2,
        {"factor-as-one-column": 1, "too-many-columns": 3, "residual": 146},
    ),
}


@pytest.mark.parametrize("case", PUBLISHED)
def test_published_figures(case):
    question, data, right, slips = PUBLISHED[case]
    assert_diagnoses(sheet_for(question, data), right, slips)


def test_slope_alone():
    sheet = sheet_for(q.Slope("violent ~ poverty", "poverty", confused_with=BOTH), STATES)
    slips = {
        "other-model": -1.290635,
        "correlation": STATES.violent.corr(STATES.poverty),
        "axes-swapped": ols("poverty ~ violent", STATES).params["violent"],
    }
    assert_diagnoses(sheet, 15.9665, slips)


def test_t_value():
    fit = ols(BOTH, STATES)
    t = fit.tvalues["poverty"]
    slips = {
        "sign": abs(t),
        "inverted": 1 / t,
        "p-value": fit.pvalues["poverty"],
        "another-row": fit.tvalues["single"],
        "confounder-left-out": ols("violent ~ poverty", STATES).tvalues["poverty"],
        "no-intercept": ols(f"{BOTH} - 1", STATES).tvalues["poverty"],
    }
    assert_diagnoses(sheet_for(q.TValue(BOTH, "poverty"), STATES), t, slips)


def test_interval():
    fit = ols(BOTH, STATES)

    def interval(multiplier):
        return fit.params["poverty"] + np.array([-1, 1]) * multiplier * fit.bse["poverty"]

    slips = {
        "normal-multiplier": interval(1.96),
        "normal-multiplier exact": interval(stats.norm.ppf(0.975)),
        "one-standard-error": interval(1),
        "one-tail": interval(stats.t.ppf(0.95, 47)),
        "degrees-of-freedom": interval(stats.t.ppf(0.975, 50)),
        "another-row": fit.conf_int().loc["single"],
        "confounder-left-out": ols("violent ~ poverty", STATES).conf_int().loc["poverty"],
        "wrong-order": interval(-stats.t.ppf(0.975, 47)),
    }
    right = fit.conf_int().loc["poverty"]
    assert_diagnoses(sheet_for(q.ConfidenceInterval(BOTH, "poverty"), STATES), right, slips)
    wider = sheet_for(q.ConfidenceInterval(BOTH, "poverty", level=0.99), STATES)
    assert_diagnoses(wider, fit.conf_int(0.01).loc["poverty"], {})


def test_influence():
    states = STATES.drop(["Arkansas", "Mississippi"]).iloc[::-1]
    fit = ols(BOTH, states)
    influence = fit.get_influence()
    distances, p_values = influence.cooks_distance
    leverage = influence.hat_matrix_diag
    slips = {
        "leverage": leverage.max(),
        "position": np.argmax(distances),
        "p-values": p_values.max(),
    }
    assert_diagnoses(sheet_for(q.LargestCooksDistance(BOTH), states), distances.max(), slips)

    def without(row):
        return ols(BOTH, states.drop(states.index[row])).params["poverty"]

    chosen = np.argmax(distances)
    rivals = {"largest-leverage": np.argmax(leverage), "largest-residual": fit.resid.abs().argmax()}
    slips = {name: without(row) for name, row in rivals.items() if row != chosen}
    assert len(slips) == 2
    slips |= {"row-kept": fit.params["poverty"], "change": without(chosen) - fit.params["poverty"]}
    sheet = sheet_for(q.SlopeWithoutInfluentialRow(BOTH, "poverty"), states)
    assert_diagnoses(sheet, without(chosen), slips)


def test_sums_of_squares_and_r_squared():
    fit, y = ols(BOTH, STATES), STATES.violent
    no_intercept = ols(f"{BOTH} - 1", STATES)
    slips = {
        "explained": fit.ess,
        "total": fit.centered_tss,
        "mean-square": fit.mse_resid,
        "no-intercept": no_intercept.ssr,
    }
    assert_diagnoses(sheet_for(q.ResidualSumOfSquares(BOTH), STATES), fit.ssr, slips)
    slips = {"not-centred": fit.uncentered_tss, "variance": y.var(), "wrong-count": y.var() * 50}
    assert_diagnoses(sheet_for(q.TotalSumOfSquares(BOTH), STATES), fit.centered_tss, slips)
    slips = {
        "adjusted": fit.rsquared_adj,
        "not-squared": y.corr(fit.fittedvalues),
        "unexplained": fit.ssr / fit.centered_tss,
        "no-intercept": no_intercept.rsquared,
    }
    assert_diagnoses(sheet_for(q.RSquared(BOTH), STATES), fit.rsquared, slips)


def test_p_value():
    large = ols(NINE, DIABETES)
    f, p, _ = large.compare_f_test(ols(NINE.replace("s1 + s2 + ", ""), DIABETES))
    slips = {
        "lower-tail": stats.f.cdf(f, 2, 432),
        "doubled": 2 * p,
        "df-swapped": stats.f.sf(f, 432, 2),
        "density": stats.f.pdf(f, 2, 432),
        "overall-f": large.f_pvalue,
        "f-value": f,
    }
    assert_diagnoses(sheet_for(q.FPValue(NINE, ["s1", "s2"]), DIABETES), p, slips)


def test_p_value_with_one_degree_of_freedom_too_many():
    f, p, _ = ols(BOTH, STATES).compare_f_test(ols("violent ~ poverty", STATES))
    sheet = sheet_for(q.FPValue(BOTH, "single"), STATES)
    assert_diagnoses(sheet, p, {"df-off-by-one": stats.f.sf(f, 1, 48)})


def test_a_tiny_p_value_passes_by_either_tail_but_not_as_zero():
    sheet = sheet_for(q.FPValue(NINE, BLOOD), DIABETES)
    for right in (1.168e-15, 1 - stats.f.cdf(15.04499, 6, 432)):
        assert_diagnoses(sheet, right, {})
    assert not sheet.judge("q", q.read_answer(0)).correct


def test_both_counts_off_by_one_do_not_pass_for_a_rounded_ratio():
    formula = "target ~ age + bmi + bp"
    sheet = sheet_for(q.AdjustedRSquared(formula), DIABETES, rows=80)
    unexplained = 1 - ols(formula, sheet.data).rsquared
    slips = {"both-counts-off": 1 - unexplained * 80 / 77}
    assert_diagnoses(sheet, 1 - unexplained * 1.039, slips)


def test_noise_columns_count_as_predictors():
    formula = f"{BOTH} + noise1 + noise2"
    sheet = sheet_for(q.AdjustedRSquared(formula), STATES, noise=2)
    fit = ols(formula, sheet.data)
    assert_diagnoses(
        sheet, fit.rsquared_adj, {"noise-not-counted": 1 - (1 - fit.rsquared) * 49 / 47}
    )


def test_held_out_r_squared_with_missing_values_and_a_transformed_outcome():
    formula = "np.log(total_l) ~ age + head_l"
    sheet = sheet_for(q.HeldOutRSquared(formula), rw.datasets.possum(), rows=20)
    assert sheet.held_out["age"].isna().any()
    fit, new = ols(formula, sheet.data), sheet.held_out.dropna()
    y, predicted = np.log(new.total_l), fit.predict(new)
    slips = {
        "in-sample": fit.rsquared,
        "refitted": ols(formula, new).rsquared,
        "squared-correlation": y.corr(predicted) ** 2,
    }
    for centre in (y.mean(), fit.model.endog.mean()):
        right = 1 - ((y - predicted) ** 2).sum() / ((y - centre) ** 2).sum()
        assert_diagnoses(sheet, right, slips)


def test_too_few_held_out_rows_to_refit_is_no_fault():
    sheet = sheet_for(q.HeldOutRSquared(BOTH), STATES, rows=47)
    assert "refitted" not in {mistake.name for mistake in sheet.key("q").mistakes}


@pytest.mark.parametrize("term", ["species", "C(species)", "C(species, Treatment('virginica'))"])
def test_groups_under_any_coding(term):
    coded = IRIS.assign(code=pd.factorize(IRIS.species)[0] + 1)
    question = q.GroupSlope(
        f"sepal_width ~ sepal_length * {term}", "sepal_length", "species", "versicolor"
    )
    as_number = ols("sepal_width ~ sepal_length * code", coded).params
    slip = as_number["sepal_length"] + 2 * as_number["sepal_length:code"]
    assert_diagnoses(sheet_for(question, IRIS), 0.3197193, {"coded-as-number": slip})

    question = q.GroupDifference(
        f"sepal_width ~ sepal_length + {term}", "species", "versicolor", "setosa"
    )
    slips = {
        "coded-as-number": ols("sepal_width ~ sepal_length + code", coded).params["code"],
        "another-group": -1.0075104,
    }
    assert_diagnoses(sheet_for(question, IRIS), -0.9833885, slips)


def test_groups_that_are_numbers():
    possum = rw.datasets.possum()
    formula = "total_l ~ head_l + C(site)"
    sheet = sheet_for(q.GroupDifference(formula, "site", of=3, reference=1), possum)
    assert_diagnoses(sheet, ols(formula, possum).params["C(site)[T.3]"], {})


def test_squared_term():
    formula = "sepal_width ~ sepal_length + I(sepal_length**2)"
    fit = ols(formula, IRIS)
    slips = {
        "another-row": fit.params["sepal_length"],
        "square-left-out": ols("sepal_width ~ sepal_length**2", IRIS).params.iloc[-1],
        "linear-term-left-out": ols("sepal_width ~ I(sepal_length**2)", IRIS).params.iloc[-1],
    }
    sheet = sheet_for(q.SquaredTerm(formula, "sepal_length"), IRIS)
    assert_diagnoses(sheet, fit.params.iloc[-1], slips)


def test_vif_table():
    names = ["age", "bmi", "bp", *BLOOD]
    right = [
        1.20538,
        1.47866,
        1.407578,
        59.062508,
        39.123245,
        15.369272,
        8.833675,
        10.075391,
        1.476845,
    ]
    x = DIABETES[names]

    def vifs(columns, count):
        return [variance_inflation_factor(columns.to_numpy(float), at) for at in range(count)]

    slips = {
        "off-by-one": vifs(add_constant(x), 9),
        "outcome-among-predictors": vifs(add_constant(DIABETES[[*names, "target"]]), 10)[1:],
        "no-constant": [1 / (1 - OLS(x[n], x.drop(columns=n)).fit().rsquared) for n in names],
    }
    sheet = sheet_for(q.VIFTable(NINE), DIABETES)
    assert_diagnoses(sheet, right, slips)
    assert_diagnoses(sheet, pd.Series(vifs(add_constant(x), 10), ["const", *names]), {})


def test_auxiliary_r_squared_and_the_standard_error_factor():
    slips = {"outcome-model": 0.50058, "vif": 59.0625, "pairwise-only": 0.896663**2}
    assert_diagnoses(sheet_for(q.AuxiliaryRSquared(NINE, "s1"), DIABETES), 1 - 1 / 59.0625, slips)
    ratio = ols(NINE, DIABETES).bse["s1"] / ols("target ~ s1", DIABETES).bse["s1"]
    sheet = sheet_for(q.StandardErrorFactor(NINE, "s1"), DIABETES)
    assert_diagnoses(sheet, 7.68521, {"vif": 59.0625, "ratio-to-alone": ratio})


def test_resampled_slopes():
    sheet = sheet_for(q.ResampledSpread(BOTH, "poverty"), STATES, resamples=20)
    slopes = pd.DataFrame([ols(BOTH, STATES.iloc[rows]).params for rows in sheet.resamples])
    slips = {
        "formula-standard-error": 6.573038,
        "variance": slopes.poverty.var(),
        "divided-by-root-n": slopes.poverty.sem(),
        "another-column": np.std(slopes.single),
    }
    for ddof in (0, 1):
        assert_diagnoses(sheet, slopes.poverty.std(ddof=ddof), slips)
    sheet = sheet_for(q.ResampledCorrelation(BOTH, ("poverty", "single")), STATES, resamples=20)
    slips = {"predictors": STATES.poverty.corr(STATES.single), "covariance": slopes.cov().iat[1, 2]}
    assert_diagnoses(sheet, slopes.poverty.corr(slopes.single), slips)


def test_nested_models_use_the_same_rows_when_a_value_is_missing(small):
    small.loc[6, "z"] = np.nan
    assert_diagnoses(sheet_for(q.FStatistic("y ~ x + z", "z"), small), 11.568, {})
    rss = ols("y ~ x", small.dropna()).ssr
    assert_diagnoses(sheet_for(q.ResidualSumOfSquares("y ~ x + z", "z"), small), rss, {})


@pytest.mark.parametrize(
    "question",
    [
        q.Slope("y ~ x", "x"),
        q.Slope("y ~ x + z - 1", "x"),
        q.Slope("y ~ x * z", "x"),
        q.Slope("y ~ x * z", "x:z"),
        q.Slope("y ~ x + g", "g[T.b]"),
        q.SlopeWithoutInfluentialRow("y ~ x", "x"),
        q.ConfidenceInterval("y ~ x", "x"),
        q.FStatistic("y ~ x"),
        q.FPValue("y ~ x"),
        q.FStatistic("y ~ x + z", ["x", "z"]),
        q.ResidualSumOfSquares("y ~ 1"),
        q.ResidualDegreesOfFreedom("y ~ 1"),
        q.VIF("y ~ x + z", "x"),
        q.VIF("y ~ x + z + g", "z"),
        q.VIFTable("y ~ x + z"),
        q.GroupDifference("y ~ g", "g", "b", "a"),
        q.GroupSlope("y ~ x * g", "x", "g", "a"),
    ],
    ids=repr,
)
def test_no_kind_calls_the_right_value_a_mistake_in_a_plainer_model(question, small):
    sheet = sheet_for(question, small)
    for mistake in sheet.key("q").mistakes:
        assert not sheet.judge("q", q.read_answer(mistake.value)).correct, mistake.name


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (q.VIF("y ~ x", "x"), "two or more predictors"),
        (q.VIFTable("y ~ x + g"), "several columns"),
        (q.GroupDifference("y ~ x * g", "g", "b", "a"), "in no interaction"),
        (q.GroupDifference("y ~ x + g", "g", "B", "a"), "No row has g = 'B'"),
        (q.GroupDifference("y ~ x + z", "z", 1, 2), r"Write C\(z\)"),
        (q.GroupSlope("y ~ x + g", "x", "g", "a"), r"must have x \* g"),
        (q.HeldOutRSquared("y ~ x"), "No rows are held out"),
        (q.ResampledSpread("y ~ x", "x"), "no resamples"),
    ],
    ids=repr,
)
def test_a_question_without_one_right_answer_says_why(question, message, small):
    with pytest.raises(rw.CheckerError, match=message):
        sheet_for(question, small).key("q")
