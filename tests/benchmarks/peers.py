"""Notebook cells that do the widgets' jobs in the usual ways. `data` and `formula` are given."""

IMPORTS = """
import matplotlib.pyplot as plt
import numpy as np
import statsmodels.formula.api as smf
from ipywidgets import interact
"""
INTERACT_DRAG = (
    IMPORTS
    + """
others = " + ".join(name for name in data if name not in ("y", "x0"))
x = smf.ols(f"x0 ~ {others}", data).fit().resid

@interact(shift=(-5.0, 5.0, 0.01))
def draw(shift=0.0):
    moved = data.copy()
    moved.loc[0, "y"] += shift
    y = smf.ols(f"y ~ {others}", moved).fit().resid
    slope = smf.ols(formula, moved).fit().params["x0"]
    plt.scatter(x, y)
    plt.plot([x.min(), x.max()], [slope * x.min(), slope * x.max()])
    plt.title(f"slope {slope:.4f}")
    plt.show()
"""
)
INTERACT_NOISE = (
    IMPORTS
    + """
path = rw.fit(formula, data).noise_path()

@interact(count=(0, 60))
def draw(count=0):
    plt.plot(path.loc[:count, ["r_squared", "adj_r_squared", "loo_r_squared"]])
    plt.xlim(0, 60)
    plt.show()
"""
)
INTERACT_BOOTSTRAP = (
    IMPORTS
    + """
resamples = rw.fit(formula, data).bootstrap()

@interact(frame=(1, 1000))
def draw(frame=500):
    _, (left, right) = plt.subplots(1, 2)
    left.plot(*data.loc[resamples.counts[frame - 1] > 0, ["x0", "x1"]].T.values, ".")
    right.plot(*resamples.coefficients[["x0", "x1"]][:frame].T.values, ".")
    plt.show()
"""
)
BQPLOT_DRAG = """
import bqplot as bq
import numpy as np

plot = rw.fit(formula, data).added_variable("x0")
x, y = plot.x.to_numpy(), plot.y.to_numpy()
scales = {"x": bq.LinearScale(), "y": bq.LinearScale(min=-6, max=6)}
points = bq.Scatter(x=x, y=y, scales=scales, enable_move=True)
ends = np.array([x.min(), x.max()])
line = bq.Lines(x=ends, y=plot.slope * ends, scales=scales)

def follow(_, event):
    row = event["index"]
    line.y = (plot.slope + x[row] * (event["point"]["y"] - y[row]) / (x @ x)) * ends

points.on_drag(follow)
axes = [bq.Axis(scale=scales["x"]), bq.Axis(scale=scales["y"], side="left")]
bq.Figure(marks=[points, line], axes=axes)
"""
