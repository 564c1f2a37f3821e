"""Code that the nursery runs once, so that no child pays for imports and first-call caches.

Only this fixed code runs outside confinement. A notebook's text merely selects from it.
"""

import re

ALWAYS = """
import numpy as np, pandas as pd, scipy.stats, regwidgets as rw
import statsmodels.api as sm, statsmodels.formula.api as smf
data = rw.datasets.iris()
slope = rw.questions.Slope("sepal_width ~ sepal_length", of="sepal_length")
display(rw.Worksheet("warm-up", data, student="warm-up", questions={"slope": slope}).data.head())
fit = smf.ols("sepal_width ~ sepal_length * C(species)", data).fit()
display(fit.summary(), fit.params, fit.conf_int(), sm.stats.anova_lm(fit), data.describe())
data.plot.scatter("sepal_length", "sepal_width", title="Warm-up")
raise ValueError("Tracebacks have imports of their own.")
"""
WIDGETS = (
    *("AddedVariablePlot", "SimpsonView", "NoiseSlider", "CollinearityBootstrap"),
    "ModelComparison",
)
_ON_DEMAND = {
    "seaborn": "import seaborn",
    "sklearn": "import sklearn.linear_model, sklearn.metrics, sklearn.model_selection",
    "outliers_influence|get_influence": "import statsmodels.stats.outliers_influence",
    "ipywidgets|bqplot": "import ipywidgets, bqplot",
    **{
        name: f"import regwidgets as rw\nwidget = rw.{name}()\ndisplay(widget)\nwidget.close()"
        for name in WIDGETS
    },
}
MASK_BYTES = 2


def mask_for(text: str) -> int:
    """One bit for each warm-up that would speed up this code."""
    return sum(1 << bit for bit, pattern in enumerate(_ON_DEMAND) if re.search(pattern, text))


def code_for(mask: int) -> list[str]:
    return [code for bit, code in enumerate(_ON_DEMAND.values()) if mask >> bit & 1]
