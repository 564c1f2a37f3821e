"""Right work earns its marks by any route, with any correct rounding on the way."""

import re

import numpy as np
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.linear_model import LinearRegression
from statsmodels.stats.anova import anova_lm

import regwidgets as rw
from regwidgets import questions as q

FULL, SMALL = "target ~ bmi + bp + s1 + s2 + s5", "target ~ bmi + bp"
DROP = ["s1", "s2", "s5"]
SHEET = rw.Worksheet(
    "routes",
    rw.datasets.diabetes(),
    student="",
    rows=100,
    questions={
        "slope": q.Slope(FULL, "s1"),
        "error": q.StandardError(FULL, "s1"),
        "t": q.TValue(FULL, "s1"),
        "interval": q.ConfidenceInterval(FULL, "s1"),
        "f": q.FStatistic(FULL, DROP),
        "p": q.FPValue(FULL, DROP),
        "overall": q.FStatistic(FULL),
        "overall_p": q.FPValue(FULL),
        "f_one": q.FStatistic(FULL, "s5"),
        "r_squared": q.RSquared(FULL),
        "adjusted": q.AdjustedRSquared(FULL),
        "held_out": q.HeldOutRSquared(FULL),
        "alone": q.Slope("target ~ bmi", "bmi"),
        "auxiliary": q.AuxiliaryRSquared(FULL, "s1"),
        "vif": q.VIF(FULL, "s1"),
        "factor": q.StandardErrorFactor(FULL, "s1"),
    },
)
STUDENTS = range(25)


def outcomes(sheet, answers):
    return [(name, sheet.judge(name, q.read_answer(v)).outcome) for name, v in answers.items()]


def assert_all_pass(found):
    """The one exception, a number that a mistake gives too, has to be rare."""
    assert {pair for pair in found if pair[1] not in ("correct", "ambiguous")} == set()
    assert sum(outcome == "ambiguous" for _, outcome in found) <= 0.01 * len(found)


def test_a_slope_by_any_library():
    sheet = SHEET.for_student("ab123")
    x, y = sheet.data[["s1", "bmi", "bp", "s2", "s5"]], sheet.data["target"]
    ones = np.column_stack([x, np.ones(len(x))])
    left = smf.ols("s1 ~ bmi + bp + s2 + s5", sheet.data).fit().resid
    routes = [
        smf.ols(FULL, sheet.data).fit().params[["s1"]],
        LinearRegression().fit(x, y).coef_[:1],
        np.linalg.lstsq(ones, y)[0][0],
        (np.linalg.inv(ones.T @ ones) @ ones.T @ y)[0],
        stats.linregress(left, y).slope,
        np.float32(left @ y / (left @ left)),
        (left @ y) / float(f"{left @ left:.4g}"),
    ]
    assert [sheet.judge("slope", q.read_answer(v)).outcome for v in routes] == ["correct"] * 7


@pytest.mark.parametrize("digits", [4, 5, 6])
def test_every_step_rounded(digits):
    def r(value):
        return float(f"{value:.{digits}g}")

    found = []
    for student in STUDENTS:
        sheet = SHEET.for_student(student)
        full, small = (smf.ols(formula, sheet.data).fit() for formula in (FULL, SMALL))
        slope, error = r(full.params["s1"]), r(full.bse["s1"])
        rss, rss_small, tss = r(full.ssr), r(small.ssr), r(full.centered_tss)
        margin = r(stats.t.ppf(0.975, 94)) * error
        f = r((rss_small - rss) / 3 / (rss / 94))
        r_squared = r(1 - rss / tss)
        auxiliary = r(smf.ols("s1 ~ bmi + bp + s2 + s5", sheet.data).fit().rsquared)
        vif = r(1 / (1 - auxiliary))
        answers = {
            "slope": slope,
            "t": r(slope / error),
            "interval": [r(slope - margin), r(slope + margin)],
            "f": f,
            "p": r(stats.f.sf(f, 3, 94)),
            "overall": r((tss - rss) / 5 / (rss / 94)),
            "f_one": r(r(full.tvalues["s5"]) ** 2),
            "r_squared": r_squared,
            "adjusted": r(1 - (1 - r_squared) * 99 / 94),
            "vif": vif,
            "factor": r(vif**0.5),
        }
        found += outcomes(sheet, answers)
        new, x, y = sheet.held_out, sheet.data["bmi"], sheet.data["target"]
        errors, spread = new["target"] - full.predict(new), new["target"] - new["target"].mean()
        larger, smaller = r(full.rsquared), r(small.rsquared)
        for name, value in [
            ("f", r((small.ssr - full.ssr) / 3) / r(full.mse_resid)),
            ("f", (larger - smaller) / 3 / ((1 - larger) / 94)),
            ("held_out", 1 - r(errors @ errors) / r(spread @ spread)),
            ("alone", r(x.cov(y)) / r(x.var())),
            ("alone", r(99 * x.cov(y)) / r(99 * x.var())),
        ]:
            found += outcomes(sheet, {name: r(value)})
    assert_all_pass(found)


def test_a_step_that_is_no_answer_may_be_rounded_too():
    def r(value):
        return float(f"{value:.4g}")

    found = []
    for student in STUDENTS:
        sheet = SHEET.for_student(student)
        full, other = (smf.ols(f, sheet.data).fit() for f in (FULL, "s1 ~ bmi + bp + s2 + s5"))
        slope, error, t = full.params["s1"], full.bse["s1"], stats.t.ppf(0.975, 94)
        rss, tss = full.ssr, full.centered_tss
        f = r(r((r(smf.ols(SMALL, sheet.data).fit().ssr) - r(rss)) / 3) / r(r(rss) / 94))
        for name, value in [
            ("f", f),
            ("p", stats.f.sf(f, 3, 94)),
            ("interval", [slope - r(t * error), slope + r(t * error)]),
            ("interval", [r(slope) - r(r(t) * r(error)), r(slope) + r(r(t) * r(error))]),
            ("r_squared", 1 - r(r(rss) / r(tss))),
            ("r_squared", r(tss - rss) / r(tss)),
            ("adjusted", 1 - (1 - r(full.rsquared)) * r(99 / 94)),
            ("adjusted", 1 - r(r(1 - full.rsquared) * r(99 / 94))),
            ("adjusted", 1 - r(rss / 94) / r(tss / 99)),
            ("vif", 1 / r(1 - other.rsquared)),
        ]:
            found += outcomes(sheet, {name: value})
    assert_all_pass(found)


def printed(fit, label):
    """The numbers that follow a label in the text of summary()."""
    after = re.search(rf"(?<!\. ){re.escape(label)}((?: +[-+.\de]+(?=\s))+)", str(fit.summary()))
    return [float(word) for word in after[1].split()]


def test_values_copied_from_summary():
    found = []
    for student in STUDENTS:
        sheet = SHEET.for_student(student)
        full, small = (smf.ols(formula, sheet.data).fit() for formula in (FULL, SMALL))
        slope, error, t, _, *interval = printed(full, "\ns1")
        [auxiliary] = printed(smf.ols("s1 ~ bmi + bp + s2 + s5", sheet.data).fit(), "R-squared:")
        [r_squared] = printed(full, "R-squared:")
        table = anova_lm(small, full).to_string().splitlines()[-1].split()
        copied = {
            "slope": slope,
            "error": error,
            "t": t,
            "interval": interval,
            "f": float(table[-2]),
            "p": float(table[-1]),
            "overall": printed(full, "F-statistic:"),
            "overall_p": printed(full, "Prob (F-statistic):"),
            "r_squared": r_squared,
            "adjusted": printed(full, "Adj. R-squared:"),
            "auxiliary": auxiliary,
        }
        derived = {
            "t": slope / error,
            "vif": 1 / (1 - auxiliary),
            "adjusted": 1 - (1 - r_squared) * 99 / 94,
        }
        found += outcomes(sheet, copied) + outcomes(sheet, derived)
    assert_all_pass(found)


def test_groups_from_rounded_coefficients():
    parallel, separate = (f"sepal_width ~ sepal_length {sign} species" for sign in "+*")
    questions = {
        "gap": q.GroupDifference(parallel, "species", "virginica", "versicolor"),
        "slope": q.GroupSlope(separate, "sepal_length", "species", "virginica"),
    }
    found = []
    for student in range(10):
        sheet = rw.Worksheet("w", rw.datasets.iris(), student=student, questions=questions)
        for form in ("{:.4g}", "{:.4f}"):
            a, b = (
                smf.ols(formula, sheet.data).fit().params.map(form.format).astype(float)
                for formula in (parallel, separate)
            )
            answers = {
                "gap": a["species[T.virginica]"] - a["species[T.versicolor]"],
                "slope": b["sepal_length"] + b["sepal_length:species[T.virginica]"],
            }
            found += outcomes(sheet, answers)
    assert_all_pass(found)
