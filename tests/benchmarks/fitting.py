"""The statistics, beside their peers: ``python -m tests.benchmarks.fitting``."""

from functools import partial

import numpy as np
import statsmodels.formula.api as smf
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.outliers_influence import variance_inflation_factor

import regwidgets as rw
from regwidgets.fitting.formula import parse
from tests.benchmarks.timing import compared, heading, ms, race, row, synthetic


def report(formula, data):
    parse.cache_clear()
    model = rw.fit(formula, data)
    return model.table(), model.f_test(drop=model.terms[3:]), model.vif()


def peer_report(formula, data):
    full, smaller = (smf.ols(text, data).fit() for text in (formula, "y ~ x0 + x1 + x2"))
    table = full.params, full.bse, full.tvalues, full.pvalues, full.conf_int()
    design = full.model.exog
    factors = [variance_inflation_factor(design, k) for k in range(1, design.shape[1])]
    return table, anova_lm(smaller, full), factors


def peer_resamples(design, y):
    generator = np.random.default_rng(0)
    draws = (generator.integers(len(y), size=len(y)) for _ in range(1000))
    return [np.linalg.lstsq(design[rows], y[rows])[0] for rows in draws]


def peer_noise(design, y):
    wide = np.hstack([design, np.random.default_rng(0).normal(size=(len(y), 60))])
    fits = (OLS(y, wide[:, : design.shape[1] + count]).fit() for count in range(61))
    return [(fit.rsquared, fit.rsquared_adj) for fit in fits]


def against_peers():
    heading("Job", "regwidgets", "Peer", "Peer's time", "Gain")
    for n_rows in (442, 100_000):
        case = synthetic(n_rows, 9)
        ours, theirs = race(partial(report, *case), partial(peer_report, *case))
        compared(f"Fit, table, F-test and 9 VIFs, n = {n_rows:,}", ours, "statsmodels", theirs)
    for n_rows in (442, 5000):
        for job, n_predictors, call, name, peer in (
            ("1,000 resamples", 5, "bootstrap", "`lstsq` loop", peer_resamples),
            ("Noise path, 60 columns", 9, "noise_path", "statsmodels refits", peer_noise),
        ):
            model = rw.fit(*synthetic(n_rows, n_predictors))
            arrays = np.ascontiguousarray(model.design), model.y.to_numpy()
            ours, theirs = race(getattr(model, call), partial(peer, *arrays))
            compared(f"{job}, n = {n_rows:,}", ours, name, theirs)


def every_call():
    calls = {
        "fit": lambda model, case: rw.fit(*case),
        "table": lambda model, _: model.table(),
        "f_test": lambda model, _: model.f_test(drop=["x0"]),
        "vif": lambda model, _: model.vif(),
        "added_variable": lambda model, _: model.added_variable("x0"),
        "cooks_distance": lambda model, _: model.cooks_distance,
        "predict": lambda model, case: model.predict(case[1]),
        "predict_interval": lambda model, case: model.predict_interval(case[1]),
        "bootstrap": lambda model, _: model.bootstrap(),
        "noise_path": lambda model, _: model.noise_path(),
        "to_statsmodels": lambda model, _: model.to_statsmodels(),
    }
    cases = [synthetic(n_rows, 20) for n_rows in (442, 10_000, 100_000)]
    heading("Call, 20 predictors", *(f"n = {len(data):,}" for _, data in cases))
    for name, call in calls.items():
        jobs = (partial(call, rw.fit(*case), case) for case in cases)
        row(f"`{name}`", *(ms(race(job, seconds=0.2)[0]) for job in jobs))


if __name__ == "__main__":
    against_peers()
    every_call()
