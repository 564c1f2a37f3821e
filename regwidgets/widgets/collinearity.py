"""Two collinear slopes over many resamples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

import ipywidgets as ipw
import numpy as np
from markupsafe import Markup
from traitlets import Bool, CFloat, CInt, Enum, Tuple

from regwidgets.errors import ModelError
from regwidgets.fitting import Model, collinearity, limits
from regwidgets.fitting.collinearity import CURES, Collinearity, Pair
from regwidgets.fitting.editing import term_of
from regwidgets.fitting.lines import rows_to_draw
from regwidgets.widgets import text, theme
from regwidgets.widgets.base import RegressionWidget, State
from regwidgets.widgets.kit import Player
from regwidgets.widgets.panel import EMPTY, Panel, Range, around, bars, floats, spaced, words
from regwidgets.widgets.rows import Rows
from regwidgets.widgets.scene import Masked, Scene

_MOST_RESAMPLES = 2000
_MOST_BARS = 5
_SPEEDS = (1, 4, 15, 40, 120)
_CORRELATIONS = (0, 0.2, 0.4, 0.6, 0.8, 0.95, 0.99)
_SIZES = (15, 20, 30, 50, 75, 100, 150, 250, 500, 1000, 10_000)
# The clock ticks no faster than a screen; above that, it skips frames.
_FASTEST_CLOCK = 40


@dataclass(frozen=True, eq=False)
class Result:
    """The resampled pair, with the coordinates that all its frames share."""

    pair: Collinearity

    @property
    def model(self) -> Model:
        """The fit on show."""
        return self.pair.model

    @cached_property
    def drawn(self) -> np.ndarray:
        """The rows in the left-hand plot."""
        return rows_to_draw(self.pair.uncured)

    @cached_property
    def rows(self) -> list[np.ndarray]:
        """Their coordinates, as dots."""
        return [spaced(values[self.drawn]) for values in self.pair.values]

    @cached_property
    def cloud(self) -> list[np.ndarray]:
        """The coordinates of every resample's slopes, as dots."""
        fitted = self.pair.resamples.coefficients.index + 1
        return [spaced(slopes) for slopes in self.pair.slopes[fitted].T]

    @cached_property
    def example(self) -> str:
        """The row whose prediction is read out."""
        pair = self.pair
        if pair.example_row is not None:
            return Rows(pair.uncured.y.index).name(pair.example_row)
        together = pair.step[1] > 0
        return f"a row 1 SD high in {'both' if together else 'the first and low in the second'}"

    @cached_property
    def formula_errors(self) -> list[str]:
        """The usual standard errors, ready to print."""
        return [text.number(error, 3) for error in self.model.std_errors[list(self.pair.columns)]]


class CollinearityBootstrap(RegressionWidget):
    """Resample the rows, and watch the slopes of two related predictors trade off.

    Parameters
    ----------
    formula, data
        A formula and a DataFrame, or in their place a `Model` or a fitted ``smf.ols`` result.
        With neither, total and LDL cholesterol in the diabetes data.
    pair : (str, str), optional
        The two predictors; by default the most correlated.
    n_resamples : int
        At most 2,000.
    **traits
        Starting values for the traits below, or ``reveal=False``.

    Attributes
    ----------
    frame : int
        How many resamples are shown. At 0, only the fit to the rows themselves.
    playing : bool
    speed : int
        Resamples a second.
    cure : {"none", "drop", "combine"}
        Drop the second of the pair, or replace both by the average of their z-scores.
    correlation : float or None
        A what-if for the pair's correlation. None is the real data.
    sample_size : int or None
        Use only this many of the rows. None is all of them.
    seed : int

    Examples
    --------
    >>> import regwidgets as rw
    >>> widget = rw.CollinearityBootstrap()
    >>> widget.frame = 1000
    >>> widget.pair, widget.resamples.coefficients.shape
    (('s1', 's2'), (1000, 6))
    >>> widget.close()
    """

    pair = Tuple().tag(state=True)
    frame = CInt(0).tag(state=True)
    playing = Bool(False).tag(state=True)
    speed = CInt(40, min=1).tag(state=True)
    cure = Enum(CURES, "none").tag(state=True)
    correlation = CFloat(None, allow_none=True).tag(state=True)
    sample_size = CInt(None, allow_none=True).tag(state=True)
    seed = CInt(0).tag(state=True)

    _example = ("target ~ bmi + bp + s1 + s2 + s5", "diabetes")
    _scrubbed = "frame"

    def __init__(
        self,
        formula: Any = None,
        data: Any = None,
        pair: Sequence[str] | None = None,
        n_resamples: int = 1000,
        **traits: Any,
    ) -> None:
        model = self._model_of(formula, data)
        self.n_resamples = limits.whole_number("n_resamples", n_resamples, 1)
        limits.require_at_most(
            n_resamples, _MOST_RESAMPLES, "resamples on screen", "Use Model.bootstrap for more."
        )
        self._resampled = lru_cache(2)(self._resample)
        self._real = lru_cache(1)(lambda pair: Collinearity(model, pair, "none", n_resamples, 0))
        if not traits.get("reveal", True):
            traits.setdefault("frame", n_resamples)
        closest = collinearity.most_correlated(model)
        super().__init__(model, pair=closest if pair is None else pair, **traits)

    @property
    def resamples(self) -> Any:
        """The refits of `model`; see `Model.bootstrap`."""
        return self._result.pair.resamples

    # From state to result

    def _settle(self, state: State, changed: set[str]) -> None:
        state.pair = tuple(map(self._original.resolve_column, state.pair))
        if len(state.pair) != 2 or len(set(state.pair)) != 2:
            raise ModelError(f"pair must name two different predictors, not {state.pair}.")
        if not 0 <= state.frame <= self.n_resamples:
            raise ModelError(f"frame must be from 0 to {self.n_resamples}, not {state.frame}.")
        if state.sample_size == self._original.n_rows:
            state.sample_size = None

    def _compute(self, state: State) -> Result:
        return self._resampled(
            state.pair, state.cure, state.correlation, state.sample_size, state.seed
        )

    def _resample(
        self, pair: Pair, cure: str, correlation: float | None, size: int | None, seed: int
    ) -> Result:
        model = self._original if size is None else collinearity.subsample(self._original, size)
        for name in pair:
            if name not in model.columns:
                raise ModelError(f"A sample of {size} rows leaves none for {name}. Use more rows.")
        if correlation is not None:
            model = collinearity.with_correlation(model, pair, correlation)
        result = Result(Collinearity(model, pair, cure, self.n_resamples, seed))
        _ = result.cloud  # Resample now, while a failure can still be refused.
        return result

    # The picture

    def _build(self) -> tuple[list[Panel], list[ipw.Widget]]:
        kit = self.kit
        rows = self._rows = Panel(kit)
        size = 10 if self._original.n_rows <= 150 else 7
        self._all_rows, self.resampled_rows = (
            rows.dots(theme.GREY, 4, 0.6),
            rows.dots(theme.BLUE, size, 0.75),
        )
        slopes = self._slopes = Panel(kit)
        self._zero = slopes.line(theme.INK, 1.5)
        self.cloud = slopes.dots(theme.BLUE, 6, 0.6)
        self._ghost, self.ellipse = (
            slopes.line(theme.GREY, 2, "dashed"),
            slopes.line(theme.VERMILION, 3),
        )
        self._current = slopes.points(theme.ORANGE, "diamond", 200, stroke=theme.INK)

        slider = self._slider("frame", range(self.n_resamples + 1))
        play = self._control("playing", ipw.ToggleButton, "Play")
        # ipywidgets' own Play has buttons without names, so it only keeps time, out of sight.
        player = kit.make(Player, "rw-hidden", max=self.n_resamples, _view_count=0)
        # Its clock outlives the output. A cell that is run again removes the last view.
        player.observe(lambda views: self._safely(self._stop_if_unseen, views.new), "_view_count")
        self._shim.players.append(player)
        kit.keep(ipw.jslink((play, "value"), (player, "playing")))
        kit.keep(ipw.jslink((slider, "value"), (player, "value")))
        return [rows.finish(), slopes.finish()], [play, slider, player]

    def _stop_if_unseen(self, n_views: int) -> None:
        if not n_views:
            self.update(playing=False)

    def _slope_limits(self, pair: Collinearity, real: Collinearity) -> list[Range]:
        """Ranges of equal width in standard deviations, so that a round cloud looks round."""
        spans = [
            around([0], *parts, margin=0.06)
            for parts in zip(pair.bulk, pair.region, real.region, strict=True)
        ]
        spread = np.abs(real.step)
        width = max((high - low) * sd for (low, high), sd in zip(spans, spread, strict=True))
        return [
            ((low + high - width / sd) / 2, (low + high + width / sd) / 2)
            for (low, high), sd in zip(spans, spread, strict=True)
        ]

    def _scene(self, scene: Scene, result: Result, state: State) -> None:
        pair, real = result.pair, self._real(state.pair)
        x_range, y_range = ranges = self._slope_limits(pair, real)
        for number, (axis, name) in enumerate(zip("xy", state.pair, strict=True)):
            self._rows.axis(
                scene, axis, name, around(real.values[number], pair.values[number], margin=0.05)
            )
            self._slopes.axis(scene, axis, f"slope of {name}", ranges[number])
        scene.set(self._all_rows, x=result.rows[0], y=result.rows[1])
        scene.set(self.cloud, visible=state.reveal)
        scene.set(self._zero, x=spaced([*x_range, 0, 0], 2), y=spaced([0, 0, *y_range], 2))
        scene.set(self.ellipse, x=pair.region[0], y=pair.region[1], visible=state.reveal)
        altered = state.cure != "none" or self._is_what_if(state)
        scene.set(self._ghost, x=real.region[0], y=real.region[1], visible=state.reveal and altered)
        scene.set(
            self._controls["playing"],
            value=state.playing,
            description="Pause" if state.playing else "Play",
        )
        scene.set(self._sliders["frame"], value=state.frame)
        step = -(-state.speed // _FASTEST_CLOCK)
        scene.set(self._shim.players[0], step=step, interval=round(1000 * step / state.speed))

    @staticmethod
    def _is_what_if(state: State) -> bool:
        return state.correlation is not None or state.sample_size is not None

    def _frame(self, scene: Scene, result: Result, state: State, position: int) -> None:
        pair, at = result.pair, position if state.reveal else 0
        drawn = (
            pair.resamples.counts[at - 1, result.drawn] > 0
            if at
            else np.ones(len(result.drawn), bool)
        )
        so_far = np.arange(len(result.cloud[0])) < 2 * pair.n_fitted[at]
        for mark, (x, y), shown in (
            (self.resampled_rows, result.rows, np.repeat(drawn, 2)),
            (self.cloud, result.cloud, so_far),
        ):
            scene.set(mark, x=Masked(x, shown), y=Masked(y, shown))
        fitted = not np.isnan(pair.predictions[at])
        x, y = pair.slopes[at, :, None] if fitted else (EMPTY, EMPTY)
        scene.set(self._current, x=x, y=y)
        scene.set(self._sliders["frame"], description=f"Resample {position:,}")

        rows = f"Blue: the rows in resample {at:,}" if at else f"All {pair.model.n_rows:,} rows"
        scene.set(
            self._rows.caption, value=f"Correlation <b>{text.share(pair.correlation)}</b><br>{rows}"
        )
        singular = at - pair.n_fitted[at]
        skipped = f", {singular:,} singular and skipped" if pair.resamples.n_singular else ""
        region = "ellipse" if state.cure == "none" else "interval"
        caption = (
            f"<b>{text.counted(at, 'resample')}</b>{skipped}<br>"
            f"Outline: the model's 95% confidence {region}"
        )
        scene.set(self._slopes.caption, value=caption if state.reveal else "")
        what_if = text.WHAT_IF if self._is_what_if(state) else Markup()
        scene.set(self._sentence, value=what_if + self._say(result, state, at, fitted))
        if self._more_box.children:
            scene.set(self._parts, **bars(0, pair.parts[at, :2], [0, 1]))
            scene.set(self._sum, **bars(0, pair.parts[at, 2:], [2]))
            numbers = zip(
                pair.columns,
                pair.std_errors[at],
                result.formula_errors,
                pair.n_flipped[at],
                strict=True,
            )
            cells = [
                [
                    name,
                    text.number(spread, 3),
                    usual,
                    f"{flips / pair.n_fitted[at]:.1%}" if pair.n_fitted[at] else text.NOTHING,
                ]
                for name, spread, usual, flips in numbers
            ]
            scene.set(
                self._table,
                value=text.table(["slope", "bootstrap SE", "formula SE", "sign flips"], cells),
            )

    def _say(self, result: Result, state: State, at: int, fitted: bool) -> Markup:
        pair, (first, second) = result.pair, state.pair
        if not state.reveal:
            template = "In other samples, will the slopes of {} and {} rise together or trade off?"
            return text.html(template, first, second)
        if not fitted:
            return text.html(
                "Resample {:,} is singular: its rows cannot tell the slopes apart.", at
            )
        slopes = [text.number(value) for value in pair.estimates[at]]
        if state.cure == "none":
            found = text.html(
                "the slopes are <b>{}</b> for {} and <b>{}</b> for {}",
                slopes[0],
                first,
                slopes[1],
                second,
            )
        elif state.cure == "drop":
            found = text.html("without {}, the slope of {} is <b>{}</b>", second, first, *slopes)
        else:
            found = text.html("one score for {} and {} has slope <b>{}</b>", first, second, *slopes)
        return text.html(
            "{}, {}; {} is predicted <b>{}</b>.",
            f"In resample {at:,}" if at else "In the sample itself",
            found,
            result.example,
            text.number(pair.predictions[at]),
        )

    def _notes(self, state: State) -> list[str]:
        notes, drawn, fitted = [], len(self._result.drawn), self.model.n_rows
        if state.reveal and (state.cure != "none" or self._is_what_if(state)):
            notes.append("Dashed is the ellipse of the real data and the full model.")
        if state.cure != "none":
            notes.append("The steadier slope answers another question: it carries both predictors.")
        pair = self._result.pair
        low, high = np.transpose(self._slope_limits(pair, self._real(state.pair)))
        if state.reveal and (far := ((pair.slopes < low) | (pair.slopes > high)).any(axis=1).sum()):
            notes.append(f"Beyond the axes: {far} of all {self.n_resamples:,} resamples.")
        if drawn < fitted:
            notes.append(f"Showing {drawn:,} rows; the fits use all {fitted:,}.")
        return notes + super()._notes(state)

    # More

    def _choose(self, side: int, name: str) -> None:
        first, second = self._state.pair
        chosen = (name, second) if side == 0 else (first, name)
        self.update(pair=(second, first) if len(set(chosen)) == 1 else chosen)

    def _step(self, distance: int) -> None:
        frame = min(max(self._state.frame + distance, 0), self.n_resamples)
        self.update(frame=frame, playing=False)

    def _correlation_stops(self, pair: Pair) -> list[float | None]:
        """From unrelated to nearly identical, with None for the real data in its place."""
        real = self._real(pair).correlation
        stops: list[float | None] = [-value if real < 0 else value for value in _CORRELATIONS]
        stops.insert(int(np.searchsorted(_CORRELATIONS, abs(real))), None)
        return stops

    def _build_more(self) -> list[ipw.Widget]:
        kit, model = self.kit, self._original
        sizes = [size for size in _SIZES if len(model.columns) + 5 <= size < model.n_rows]
        cures = list(zip(("Both", "Drop one", "Combine"), CURES, strict=True))
        choosers = [
            self._control(
                name, ipw.Dropdown, label, partial(self._choose, side), options=model.columns[1:]
            )
            for side, (name, label) in enumerate((("first", "Pair"), ("second", "and")))
        ]
        controls = kit.column(
            kit.row(
                self._button("back", "Back", partial(self._step, -1)),
                self._button("step", "Step", partial(self._step, 1)),
                self._control("speed", ipw.Dropdown, "Speed"),
            ),
            kit.row(*choosers, self._button("reset", "Reset", self.reset)),
            self._control("cure", ipw.RadioButtons, options=cures),
            self._slider("correlation", self._correlation_stops(self._state.pair)),
            self._slider("sample_size", [*sizes, None]),
        )
        parts = self._parts_panel = Panel(kit, "rw-bars", left=92, most_ticks=4)
        self._parts, self._sum = parts.line(theme.BLUE, 14), parts.line(theme.VERMILION, 14)
        self._ranges = parts.line(theme.INK, 2)
        inflation = self._inflation = Panel(kit, "rw-bars", left=92, most_ticks=3)
        self._thresholds = inflation.line(theme.GREY, 2, "dashed")
        self.vif_bars = inflation.line(theme.BLUE, 14)
        self._vif_values = inflation.words("start", x_offset=4, default_size=15)
        self._more_panels = [parts.finish(), inflation.finish()]
        self._table = kit.readout()
        plots = kit.make(ipw.HBox, "rw-figures", children=[parts.box, inflation.box])
        return [controls, kit.make(ipw.VBox, "rw-column", "rw-wide", children=[plots, self._table])]

    def _scene_of_more(self, scene: Scene, result: Result, state: State) -> None:
        controls, pair = self._controls, result.pair
        speeds = tuple((f"{speed}/s", speed) for speed in sorted({*_SPEEDS, state.speed}))
        scene.set(controls["speed"], options=speeds, value=state.speed)
        for name, value in zip(("first", "second", "cure"), (*state.pair, state.cure), strict=True):
            scene.set(controls[name], value=value)
        self._sliders["correlation"].stops = self._correlation_stops(state.pair)
        real = self._real(state.pair).correlation
        for name, actual, label in (
            ("correlation", real, f"Correlation {pair.correlation:z.2f}".replace("-", "−")),
            ("sample_size", self._original.n_rows, f"Rows {pair.model.n_rows:,}"),
        ):
            slider, wanted = self._sliders[name], vars(state)[name]
            stops = floats([actual if stop is None else stop for stop in slider.stops])
            position = (
                slider.stops.index(wanted)
                if wanted in slider.stops
                else np.argmin(np.abs(stops - wanted))
            )
            scene.set(slider, value=int(position), description=label + " (real)" * (wanted is None))

        label = "what 1 SD adds" if pair.example_row is None else "slope × SD"
        self._parts_panel.axis(scene, "x", label, around([0], pair.parts, margin=0.03))
        self._parts_panel.bar_names(scene, [*state.pair, "both"])
        low, high = pair.part_ranges
        scene.set(self._ranges, **bars(low, high, [0, 1, 2]))

        factors = pair.model.vif()
        own = [term_of(pair.model, name).name for name in pair.columns]
        shown = list(dict.fromkeys([*own, *factors.sort_values(ascending=False).index]))[
            :_MOST_BARS
        ]
        values, places = factors[shown].to_numpy(), np.arange(len(shown))
        label = "VIF" if len(shown) == len(factors) else "VIF: pair and largest"
        self._inflation.axis(scene, "x", label, (0, max(12.5, 1.4 * values.max())))
        self._inflation.bar_names(scene, shown)
        scene.set(self.vif_bars, **bars(0, values, places))
        scene.set(
            self._vif_values, **words(values, places, [text.number(value, 3) for value in values])
        )
        ends = [-0.5, len(shown) - 0.5]
        scene.set(self._thresholds, x=spaced([5, 5, 10, 10], 2), y=spaced(ends * 2, 2))
