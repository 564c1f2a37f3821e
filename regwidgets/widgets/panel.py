"""A bqplot figure with its caption, and the few kinds of mark that the widgets draw."""

import math
from collections.abc import Sequence
from typing import Any

import bqplot as bq
import ipywidgets as ipw
import numpy as np
from numpy.typing import ArrayLike

from regwidgets.widgets import theme
from regwidgets.widgets.kit import Kit
from regwidgets.widgets.scene import Scene

Range = tuple[float, float]
EMPTY = np.array([], dtype=float)


def floats(values: ArrayLike) -> np.ndarray:
    """Coordinates as bqplot needs them: with integers it would snap drags and wrap large values."""
    return np.asarray(values, dtype=float)


def spaced(values: ArrayLike, run: int = 1) -> np.ndarray:
    """Put a gap before every `run` values, so that one path draws separate dots or strokes."""
    pieces = floats(values).reshape(np.size(values) // run, run)
    return np.column_stack([np.full(len(pieces), np.nan), pieces]).ravel()


def around(*arrays: ArrayLike, margin: float = 0.08) -> Range:
    """A range that holds all the values, with some air."""
    values = np.concatenate([np.ravel(floats(array)) for array in arrays])
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    air = margin * (high - low) or abs(high) / 10 or 1.0
    return low - air, high + air


def _ticks(low: float, high: float, most: int) -> np.ndarray:
    """A few round numbers: bqplot's own ten would collide at this font size."""
    rough = (high - low) / most
    unit = 10.0 ** math.floor(math.log10(rough))
    choices = [
        step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)
        for step in unit * np.array([1, 2, 5, 10])
    ]
    return next(ticks for ticks in choices if len(ticks) <= most + 1)


class _Draggable(bq.Scatter):
    """A scatter whose coordinates only the kernel sets.

    At the end of a drag bqplot also uploads its own copy of them. That message can be held up
    and arrive after the refit, which it would then overwrite.
    """

    def set_state(self, sync_data: dict[str, Any]) -> None:
        super().set_state({key: value for key, value in sync_data.items() if key not in ("x", "y")})


class Panel:
    """One figure. Marks are made once, back to front, before `finish`; then only assigned to.

    With `shifted`, the axes have scales of their own, and can count from another origin than the
    marks do. bqplot cannot animate a line through a change of scale, and this avoids one.
    """

    def __init__(
        self, kit: Kit, *classes: str, left: int = 80, shifted: bool = False, most_ticks: int = 6
    ) -> None:
        self._kit, self._classes, self._left = kit, classes, left
        self._most_ticks = {"x": most_ticks, "y": 5}
        self.scales = {name: self._scale() for name in "xy"}
        self.axes = {
            name: kit.keep(
                bq.Axis(
                    scale=self._scale() if shifted else self.scales[name],
                    side=side,
                    grid_lines="none",
                    label_offset=f"{offset}px",
                )
            )
            for name, side, offset in (
                ("x", "bottom", 40),
                ("y", "left", left - 16),
            )
        }
        self._marks: list[bq.Mark] = []
        self.caption = kit.readout("caption")

    def _scale(self) -> bq.LinearScale:
        return self._kit.keep(bq.LinearScale(min=0, max=1, allow_padding=False))

    def _add(self, kind: type, colour: str, **traits: Any) -> Any:
        mark = kind(
            scales=self.scales, colors=[colour], preserve_domain={"x": True, "y": True}, **traits
        )
        self._marks.append(self._kit.keep(mark))
        return mark

    def line(self, colour: str, width: float = 4, style: str = "solid", **traits: Any) -> bq.Lines:
        """Add a line, or with a table of heights several."""
        return self._add(bq.Lines, colour, stroke_width=width, line_style=style, **traits)

    def dots(self, colour: str, size: float, opacity: float = 1) -> bq.Lines:
        """Add points that need no mouse. Give it `spaced` coordinates.

        They are one path with round ends, which the browser redraws far faster than a scatter's
        three elements for each point.
        """
        return self.line(colour, size, opacities=[opacity])

    def area(self, colour: str, opacity: float, **traits: Any) -> bq.Lines:
        """Add one or two filled outlines."""
        # bqplot does not repeat these for each outline, as it does a line's colour.
        fill: dict[str, Any] = {
            "fill": "inside",
            "fill_colors": [colour] * 2,
            "fill_opacities": [opacity] * 2,
        }
        return self.line(colour, 0, close_path=True, **fill, **traits)

    def points(
        self, colour: str, shape: str = "circle", size: int = 80, **traits: Any
    ) -> bq.Scatter:
        """Add points with a shape."""
        kind = _Draggable if traits.get("enable_move") else bq.Scatter
        return self._add(kind, colour, marker=shape, default_size=size, **traits)

    def words(self, align: str = "middle", **traits: Any) -> bq.Label:
        """Add text at places in the plot."""
        style = {"default_size": 16, "font_weight": "normal", "text": np.array([], dtype=str)}
        return self._add(bq.Label, theme.INK, align=align, apply_clip=False, **(style | traits))

    def finish(self) -> "Panel":
        """Make the figure from the marks so far."""
        unit = self._scale()
        self.figure = self._kit.make(
            bq.Figure,
            marks=self._marks,
            axes=list(self.axes.values()),
            scale_x=unit,
            scale_y=unit,
            padding_y=0,
            fig_margin={"top": 8, "bottom": 48, "left": self._left, "right": 18},
            display_toolbar=False,
        )
        children = [self.figure, self.caption]
        self.box = self._kit.make(ipw.VBox, "rw-panel", *self._classes, children=children)
        return self

    def axis(self, scene: Scene, name: str, label: str, limits: Range, origin: float = 0) -> None:
        """Give the axis `name` its label and range. Its numbers are the marks' plus `origin`."""
        low, high = limits[0] + origin, limits[1] + origin
        scene.set(self.scales[name], min=limits[0], max=limits[1])
        scene.set(self.axes[name].scale, min=low, max=high)
        large = max(abs(low), abs(high)) >= 1e4
        shape = ".13~s" if large else ".4~e" if max(abs(low), abs(high)) < 3e-3 else ",.10~g"
        scene.set(
            self.axes[name],
            label=label,
            tick_format=shape,
            tick_values=_ticks(low, high, self._most_ticks[name]),
        )

    def bar_names(self, scene: Scene, names: Sequence[str]) -> None:
        """Name the places 0, 1, 2... of the vertical axis, from the top down."""
        scene.set(self.scales["y"], min=len(names) - 0.5, max=-0.5)
        longest = (self._left - 10) // 9
        short = [name if len(name) <= longest else f"{name[: longest - 1]}…" for name in names]
        places = floats(range(len(names)))
        scene.set(self.axes["y"], tick_labels=dict(enumerate(short)), tick_values=places)


def bars(starts: ArrayLike, ends: ArrayLike, places: ArrayLike) -> dict[str, np.ndarray]:
    """Coordinates of horizontal bars, for a thick line in a panel of class ``rw-bars``."""
    starts, ends, places = np.broadcast_arrays(floats(starts), floats(ends), floats(places))
    known = ~np.isnan(ends)
    spans = np.column_stack([starts, ends])[known]
    return {"x": spaced(spans, 2), "y": spaced(np.repeat(places[known], 2), 2)}


def words(x: ArrayLike, y: ArrayLike, texts: Sequence[str]) -> dict[str, np.ndarray]:
    """Values for a mark made by `Panel.words`."""
    return {"x": floats(x), "y": floats(y), "text": np.array(texts, dtype=str)}


def tags(
    points: np.ndarray, named: Sequence[int], texts: Sequence[str], limits: Sequence[Range]
) -> dict[str, np.ndarray]:
    """Name some of `points`, each on the side where it hides least and stays in sight."""
    low, size = np.array(limits)[:, 0], np.ptp(limits, axis=1)
    shares, places = (points - low) / size, np.empty((0, 2))
    for row, name in zip(named, texts, strict=True):
        # A letter is about 3% of a plot's width, and a line of text 7% of its height.
        reach = np.array([min(0.5, 0.015 * len(name) + 0.02), 0.05])
        sides = [[0, 0.06], [0, -0.06], [reach[0] + 0.02, 0], [-reach[0] - 0.02, 0]]
        options = np.clip(shares[row] + sides, reach, 1 - reach)
        covered = (np.abs(options[:, None] - shares) < reach).all(axis=2)
        hidden = covered.mean(axis=1) + covered[:, row]
        clashes = (np.abs(options[:, None] - places) < reach * [2, 1.3]).all(axis=2).sum(axis=1)
        # Beside another named point, it would be read as that one's name.
        rivals = shares[[other for other in named if other != row]]
        clashes += (np.abs(options[:, None] - rivals) < reach * [1.1, 1.6]).all(axis=2).sum(axis=1)
        places = np.vstack([places, options[np.argmin(hidden + clashes)]])
    x, y = (low + places * size).T
    return words(x, y, texts)
