"""Agreement with R's lm, anova and car::vif. r/reference.R made the expected values."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regwidgets as rw

CASES = pd.read_csv(Path(__file__).parent / "r" / "reference.csv").groupby(
    ["data", "formula", "drop"]
)


@pytest.mark.parametrize(("data", "formula", "drop"), list(CASES.groups))
def test_agrees_with_r(data, formula, drop):
    model = rw.fit(formula, getattr(rw.datasets, data)())
    overall, nested = model.f_test(), model.f_test(drop=drop.split(";"))
    first_rows = model.data.head(3)
    ours = {
        **model.table(),
        "fit": [model.r_squared, model.adj_r_squared, model.rss, model.n_rows],
        "overall": [overall.f_value, overall.df_num, overall.df_denom],
        "nested": [nested.f_value, nested.df_num, nested.df_denom, nested.p_value],
        "leverage": model.leverage.head(),
        "cooks_distance": model.cooks_distance.head(),
        "prediction": model.predict_interval(first_rows),
        "confidence": model.predict_interval(first_rows, of="mean"),
    }
    if model.has_intercept:
        ours["vif"] = model.vif()
    theirs = CASES.get_group((data, formula, drop)).set_index("quantity")["values"]
    assert set(ours) == set(theirs.index)
    for quantity, values in theirs.items():
        expected = np.array(values.split(), dtype=float)
        # An interval's end can lie near zero, so its error is measured against the margin.
        centre = model.coefficients.to_numpy() if quantity.startswith("ci_") else 0
        found = np.ravel(ours[quantity])
        np.testing.assert_allclose(found - centre, expected - centre, rtol=1e-8, err_msg=quantity)
