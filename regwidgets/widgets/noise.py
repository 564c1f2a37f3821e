"""R² as columns of pure noise are added."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import ipywidgets as ipw
import numpy as np
import pandas as pd
from traitlets import CInt, List

from regwidgets.errors import ModelError
from regwidgets.fitting import Model
from regwidgets.fitting.noise import default_noise, most_noise, noise_columns, noise_names
from regwidgets.widgets import text, theme
from regwidgets.widgets.base import NINE_PREDICTORS, RegressionWidget, State
from regwidgets.widgets.panel import Panel, around, floats, spaced
from regwidgets.widgets.scene import Masked, Scene

_MOST_TRACES = 8
# Leave-one-out R² plunges without bound as the rows run out; the picture stops following it here.
_FLOOR = -0.5
_CURVES = {
    "r_squared": ("R²", theme.BLUE, "circle"),
    "adj_r_squared": ("adjusted R²", theme.VERMILION, "triangle-up"),
    "loo_r_squared": ("leave-one-out R²", theme.GREEN, "square"),
}


@dataclass(frozen=True, eq=False)
class Result:
    """The path of one draw of noise, and the earlier draws."""

    original: Model
    seed: int
    n_noise: int
    path: pd.DataFrame
    traces: list[pd.DataFrame]

    @cached_property
    def curves(self) -> dict[str, np.ndarray]:
        """The columns of the path."""
        return {name: floats(column) for name, column in self.path.reset_index().items()}

    @cached_property
    def model(self) -> Model:
        """The fit with `n_noise` of the columns. The picture has no need of it."""
        if not self.n_noise:
            return self.original
        noise = noise_columns(self.original.n_rows, self.n_noise, self.seed)
        names = noise_names(self.n_noise, self.original.data.columns)
        return self.original.with_columns(pd.DataFrame(noise, columns=names))


class NoiseSlider(RegressionWidget):
    """R² rises with every column, even one of pure noise. Adjusted and leave-one-out R² do not.

    Parameters
    ----------
    formula, data
        A formula and a DataFrame, or in their place a `Model` or a fitted ``smf.ols`` result.
        With neither, the nine-predictor model of the diabetes data.
    max_noise : int, optional
        The end of the slider: by default 60, or fewer on small data. It can go as far as one
        less than the model's residual degrees of freedom.
    **traits
        Starting values for the traits below, or ``reveal=False``.

    Attributes
    ----------
    n_noise : int
        How many noise columns are in the model.
    seed : int
        Which draw of noise is shown.
    traces : list of int
        Seeds of earlier draws, which stay as faint curves.

    Examples
    --------
    >>> import regwidgets as rw
    >>> slider = rw.NoiseSlider("target ~ bmi + bp", rw.datasets.diabetes(), max_noise=60)
    >>> slider.n_noise = 10
    >>> len(slider.model.terms)
    12
    >>> slider.close()
    """

    n_noise = CInt(0).tag(state=True)
    max_noise = CInt(None, allow_none=True).tag(state=True)
    seed = CInt(0).tag(state=True)
    traces: List = List().tag(state=True)

    _example = (NINE_PREDICTORS, "diabetes")
    _scrubbed = "n_noise"

    def __init__(
        self, formula: Any = None, data: Any = None, max_noise: int | None = None, **traits: Any
    ) -> None:
        model = self._model_of(formula, data)
        self._path = lru_cache(_MOST_TRACES + 2)(model.noise_path)
        if max_noise is None:
            max_noise = default_noise(model._solution)
        if not traits.get("reveal", True):
            traits.setdefault("n_noise", max_noise)
        super().__init__(model, max_noise=max_noise, **traits)

    @property
    def path(self) -> pd.DataFrame:
        """The numbers behind the curves; see `Model.noise_path`."""
        return self._result.path.copy()

    def new_noise(self) -> None:
        """Draw other noise, and leave the present curves as traces."""
        seeds = [*self._state.traces, self._state.seed]
        self.update(seed=max(seeds) + 1, traces=seeds)

    def _settle(self, state: State, changed: set[str]) -> None:
        if not state.max_noise or state.max_noise < 0:
            raise ModelError(
                "max_noise must be at least 1, and the model needs 2 residual degrees of freedom "
                "for that. Raise max_noise, or use more rows."
            )
        if "n_noise" not in changed:
            state.n_noise = min(state.n_noise, state.max_noise)
        if not 0 <= state.n_noise <= state.max_noise:
            raise ModelError(f"n_noise must be from 0 to max_noise, which is {state.max_noise}.")
        state.traces = state.traces[-_MOST_TRACES:]

    def _compute(self, state: State) -> Result:
        path, *traces = (self._path(state.max_noise, seed) for seed in (state.seed, *state.traces))
        return Result(self._original, state.seed, state.n_noise, path, traces)

    def _build(self) -> tuple[list[Panel], list[ipw.Widget]]:
        panel = self._panel = Panel(self.kit)
        self._band = panel.area(theme.BLUE, 0.18, labels=["95% of R² by chance alone"])
        self._start = panel.line(theme.GREY, 1.5, "dashed")
        self._traces, self.curves, self._ends = {}, {}, {}
        for name, (_, colour, _) in _CURVES.items():
            self._traces[name] = panel.line(colour, 1.5, opacities=[0.35])
        for name, (label, colour, shape) in _CURVES.items():
            self.curves[name] = panel.line(colour)
            self._ends[name] = panel.points(colour, shape, 190, labels=[label])
        return [panel.finish()], [self._slider("n_noise", range(self._state.max_noise + 1))]

    def _scene(self, scene: Scene, result: Result, state: State) -> None:
        curves, count = result.curves, result.curves["n_noise"]
        paths = [result.path, *result.traces]
        heights = [path[list(_CURVES)].clip(lower=_FLOOR) for path in paths]
        self._panel.axis(scene, "x", "noise columns added", around(count, margin=0.025))
        self._panel.axis(scene, "y", "R²", around(*heights, curves["chance_high"], margin=0.06))
        outline = np.append(curves["chance_low"], curves["chance_high"][::-1])
        scene.set(self._band, x=np.append(count, count[::-1]), y=outline, visible=state.reveal)
        scene.set(self._start, x=count[[0, -1]], y=curves["r_squared"][[0, 0]])
        for name in _CURVES:
            # One path for all the traces, with a gap between each and the next.
            old = [trace[name] for trace in result.traces if state.reveal]
            x, y = (spaced(values, len(count)) for values in ([count] * len(old), old))
            scene.set(self._traces[name], x=x, y=y)
        slider = self._sliders["n_noise"]
        slider.stops = range(len(count))
        scene.set(slider, max=state.max_noise, value=state.n_noise)

    def _frame(self, scene: Scene, result: Result, state: State, position: int) -> None:
        curves, at = result.curves, position if state.reveal else 0
        keys = []
        for name, (label, colour, shape) in _CURVES.items():
            value = curves[name][at]
            shown = (curves["n_noise"] <= at) & np.isfinite(curves[name])
            x, y = Masked(curves["n_noise"], shown), Masked(curves[name], shown)
            scene.set(self.curves[name], x=x, y=y)
            known = [at] if np.isfinite(value) else []
            scene.set(self._ends[name], x=floats(known), y=curves[name][known])
            keys.append(
                text.key(colour, shape, text.html("{} <b>{}</b>", label, text.share(value)))
            )
        band = "<br>Shaded: where chance alone puts R² for 95% of draws." if state.reveal else ""
        scene.set(self._panel.caption, value="".join(keys) + band)
        scene.set(self._sentence, value=self._say(curves, position, state.reveal))
        scene.set(self._sliders["n_noise"], description=f"Noise columns: {position}")
        if self._more_box.children:
            found, expected = (
                curves["n_significant"][position],
                curves["expected_significant"][position],
            )
            template = (
                "Noise columns that look significant at 5%: <b>{:.0f}</b> of {}. "
                "Expected by chance: <b>{:g}</b>."
            )
            scene.set(self._significant, value=text.html(template, found, position, expected))

    def _say(self, curves: dict[str, np.ndarray], count: int, reveal: bool) -> str:
        start, columns = text.share(curves["r_squared"][0]), text.counted(count, "column")
        if not count or not reveal:
            template = "The model of {} has R² = <b>{}</b>. What will {} of pure noise do to it?"
            return text.html(
                template, self._original.outcome, start, columns if count else "columns"
            )
        ends = [
            text.share(curves[name][k])
            for name in ("r_squared", "adj_r_squared")
            for k in (0, count)
        ]
        template = (
            "With {} of pure noise, R² goes from {} to <b>{}</b>, "
            "and adjusted R² from {} to <b>{}</b>."
        )
        return text.html(template, columns, *ends)

    def _notes(self, state: State) -> list[str]:
        notes = super()._notes(state)
        if np.isnan(self._result.curves["loo_r_squared"]).any():
            notes.append(
                "Leave-one-out R² is missing where a row cannot be predicted without itself."
            )
        return notes

    def _build_more(self) -> list[ipw.Widget]:
        self._significant = self.kit.readout()
        most = most_noise(self._original._solution)
        buttons = self.kit.row(
            self._button("new_noise", "Draw new noise", self.new_noise),
            self._control("max_noise", ipw.IntText, "Slider ends at"),
            self._button(
                "all_noise", f"Go to {most:,}", lambda: self.update(max_noise=most, n_noise=most)
            ),
            self._button("reset", "Reset", self.reset),
        )
        return [self.kit.column(self._significant, buttons)]

    def _scene_of_more(self, scene: Scene, result: Result, state: State) -> None:
        scene.set(self._controls["max_noise"], value=state.max_noise)
