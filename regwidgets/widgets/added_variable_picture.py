"""The two plots of the added-variable widget: their marks, scene and answer to a drag."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from regwidgets.fitting import Model
from regwidgets.fitting.held_fixed import STAGES, HeldFixed
from regwidgets.fitting.lines import most_influential, smooth
from regwidgets.widgets import text, theme
from regwidgets.widgets.added_variable_words import Words
from regwidgets.widgets.kit import Kit
from regwidgets.widgets.panel import EMPTY, Panel, Range, around, floats, spaced, tags
from regwidgets.widgets.rows import Rows
from regwidgets.widgets.scene import Scene
from regwidgets.widgets.shim import BLANK, DragView

_NAMED = 3


@dataclass(frozen=True, eq=False)
class Result:
    """The fit after the edits, beside the one before. Positions count the original rows.

    `complete` has the edits, and also the rows that are `left_out`.
    """

    now: HeldFixed
    before: HeldFixed
    complete: Model
    words: Words
    left_out: list[int]
    drawn: np.ndarray

    @property
    def model(self) -> Model:
        """The fit on show."""
        return self.now.model

    @cached_property
    def kept(self) -> np.ndarray:
        """The rows that are in the fit."""
        return np.delete(np.arange(self.complete.n_rows), self.left_out)

    def place(self, positions: Any) -> Any:
        """Where rows that are in the fit stand among its rows."""
        return np.searchsorted(self.kept, positions)

    @cached_property
    def influence(self) -> np.ndarray:
        """Leverage and Cook's distance, for each row in the fit."""
        return np.column_stack([self.model.leverage, self.model.cooks_distance])

    def limits(self, stage: str, zoom: bool) -> list[Range]:
        """Axes that hold still through the stages and through drags, unless a point would leave."""
        limits = []
        for axis in "xy":
            stages = [self.before.stages[name] for name in ([stage] if zoom else STAGES)]
            low, high = around(*(getattr(each, axis) for each in stages), margin=0.12)
            now = getattr(self.now.stages[stage], axis)
            inside = low <= now.min() and now.max() <= high
            limits.append((low, high) if inside else around([low, high], now, margin=0.04))
        return limits


class Plot:
    """The raw scatter. `DraggablePlot` differs only in its points."""

    _classes: Sequence[str] = ()
    _line_colour = theme.INK

    def __init__(self, kit: Kit, few: bool) -> None:
        panel = self.panel = Panel(kit, *self._classes, shifted=True)
        self.left_out = panel.points(theme.GREY, "diamond", 130, fill=False, labels=["left out"])
        # The ring lies under the points, where it cannot take a drag that was meant for one.
        self.ring = panel.points(theme.ORANGE, size=420, stroke=theme.INK)
        self._add_points(few)
        self.ghost = panel.line(theme.GREY, 3, "dashed")
        self.smoother = panel.line(theme.GREEN, 4, "dash_dotted")
        self.line = panel.line(self._line_colour)
        panel.finish()

    def _add_points(self, few: bool) -> None:
        self.points = self.panel.dots(theme.GREY, 11 if few else 6, 0.85)

    def _place_points(self, scene: Scene, result: Result, x: np.ndarray, y: np.ndarray) -> None:
        scene.set(self.points, x=spaced(x), y=spaced(y))

    def describe(
        self, scene: Scene, result: Result, name: str, shown: bool, smoother: bool, zoom: bool
    ) -> None:
        """Show the stage `name`, and if `shown` its line and slope."""
        stage, limits = result.now.stages[name], result.limits(name, zoom)
        for number, axis in enumerate("xy"):
            label = result.words.axes(name)[number]
            self.panel.axis(scene, axis, label, limits[number], stage.origin[number])
        ends, edited = floats(limits[0]), result.now is not result.before
        scene.set(self.line, x=ends, y=stage.line.at(ends), visible=shown)
        ghost = result.before.stages[name].line.at(ends)
        scene.set(self.ghost, x=ends, y=ghost, visible=shown and edited)
        x, y = smooth(stage.x, stage.y) if smoother and shown else (EMPTY, EMPTY)
        scene.set(self.smoother, x=x, y=y)
        x, y = result.now.place(name, result.complete, result.left_out)
        scene.set(self.left_out, x=x, y=y)
        title = result.words.title(name)
        caption = text.slope_caption(title, stage.slope) if shown else text.html("{}: ?", title)
        scene.set(self.panel.caption, value=caption)
        places = result.place(result.drawn)
        self._place_points(scene, result, stage.x[places], stage.y[places])

    def highlight(self, scene: Scene, result: Result, name: str, position: int | None) -> None:
        """Put the ring on a row, if it is in the fit."""
        stage = result.now.stages[name]
        places = [] if position is None or position in result.left_out else [result.place(position)]
        scene.set(self.ring, x=stage.x[places], y=stage.y[places])

    def drag_view(self, result: Result, name: str, dragged: str, shown: bool) -> DragView:
        """How this plot, at the stage `name`, follows a drag in the stage `dragged`."""
        stages, places = result.now.stages, result.place(result.drawn)
        polynomials = {
            key: tuple(term[places] if isinstance(term, np.ndarray) else term for term in terms)
            for key, terms in stages[name].response(stages[dragged]).items()
        }
        caption: str = text.slope_caption(result.words.title(name), BLANK)
        texts = {self.panel.caption: caption} if shown else {}
        return DragView(polynomials, self.line, self.ring, texts)


class DraggablePlot(Plot):
    """The plot whose points move, and whose most influential rows are named."""

    _classes = ("rw-draggable",)
    _line_colour = theme.VERMILION

    def _add_points(self, few: bool) -> None:
        self.named = self.panel.points(theme.INK, size=280 if few else 150, fill=False)
        style: dict[str, Any] = {"size": 150 if few else 55, "opacities": [0.7], "stroke_width": 0}
        self.points = self.panel.points(theme.BLUE, enable_move=True, **style)
        self.names = self.panel.words()

    def _place_points(self, scene: Scene, result: Result, x: np.ndarray, y: np.ndarray) -> None:
        # bqplot's restrict_y means "along y only".
        stuck_x, stuck_y = map(bool, result.words.obstacles)
        scene.set(self.points, x=x, y=y, restrict_y=stuck_x, restrict_x=stuck_y)

    def name_rows(self, scene: Scene, result: Result, name: str, zoom: bool, rows: Rows) -> None:
        """Circle and name the rows with the most influence."""
        stage, named = result.now.stages[name], most_influential(result.model, _NAMED)
        scene.set(self.named, x=stage.x[named], y=stage.y[named])
        names = [rows.name(position) for position in result.kept[named]]
        points = np.column_stack([stage.x, stage.y])
        scene.set(self.names, **tags(points, list(named), names, result.limits(name, zoom)))
