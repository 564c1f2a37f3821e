"""The draggable added-variable plot."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import ipywidgets as ipw
import numpy as np
import pandas as pd
from traitlets import Any as AnyValue
from traitlets import Bool, Enum, List, Unicode

from regwidgets.errors import ModelError
from regwidgets.fitting import Model, editing
from regwidgets.fitting.held_fixed import STAGES, HeldFixed, Stage, evaluate
from regwidgets.fitting.lines import most_influential, rows_to_draw, smooth
from regwidgets.widgets import text, theme
from regwidgets.widgets.added_variable_words import Words
from regwidgets.widgets.base import RegressionWidget, State
from regwidgets.widgets.panel import EMPTY, Panel, Range, around, floats, spaced, tags
from regwidgets.widgets.rows import Rows
from regwidgets.widgets.scene import Scene
from regwidgets.widgets.shim import BLANK, Drag, DragView

_STEPS = ("1  Raw", "2  Residual x", "3  Residual x and y")
_NAMED = 3
# As shares of an axis: a move that is only a click, and the rim that keeps a point in sight.
_CLICK, _RIM = 0.004, 0.015


@dataclass(frozen=True, eq=False)
class Result:
    """The fit after the edits, beside the one before. Positions count the original rows."""

    now: HeldFixed
    before: HeldFixed
    kept: np.ndarray
    drawn: np.ndarray

    @property
    def model(self) -> Model:
        """The fit on show."""
        return self.now.model

    def place(self, positions: Any) -> Any:
        """Where rows that are still in the fit stand among its rows."""
        return np.searchsorted(self.kept, positions)

    @cached_property
    def influence(self) -> np.ndarray:
        """Leverage and Cook's distance, for each row in the fit."""
        return np.column_stack([self.model.leverage, self.model.cooks_distance])


class AddedVariablePlot(RegressionWidget):
    """What "holding the others fixed" does to a slope. Drag a point to edit its row.

    Parameters
    ----------
    formula, data
        A formula and a DataFrame, or in their place a `Model` or a fitted ``smf.ols`` result.
        With neither, violent crime on poverty and single parenthood in the US states.
    predictor : str, optional
        The column whose slope is shown; by default the first.
    **traits
        Starting values for the traits below, or ``reveal=False``.

    Attributes
    ----------
    stage : {"raw", "residual_x", "residual_both"}
        What the right-hand plot shows.
    row : label or None
        The highlighted row.
    left_out : list of labels
        Rows that the fit ignores.
    edits : list of (position, column, value)
        The cells that drags have changed.
    smoother, zoom : bool
        Whether to draw a lowess curve, and to fit the axes to the residuals.

    Examples
    --------
    >>> import regwidgets as rw
    >>> plot = rw.AddedVariablePlot("violent ~ poverty + single", rw.datasets.states())
    >>> plot.move_point("Nevada", y=0)
    >>> round(float(plot.model.added_variable("poverty").y["Nevada"]), 6) == 0
    True
    >>> plot.close()
    """

    predictor = Unicode().tag(state=True)
    stage = Enum(STAGES, STAGES[-1]).tag(state=True)
    row = AnyValue(None, allow_none=True).tag(state=True)
    left_out: List = List().tag(state=True)
    edits: List = List().tag(state=True)
    smoother = Bool(False).tag(state=True)
    zoom = Bool(False).tag(state=True)

    _example = ("violent ~ poverty + single", "states")
    _animated = ("stage", "reveal")

    def __init__(
        self, formula: Any = None, data: Any = None, predictor: str | None = None, **traits: Any
    ) -> None:
        model = self._model_of(formula, data)
        if not model.terms:
            raise ModelError("The model has no predictor to plot. Add one to the formula.")
        self._rows, self._sample = Rows(model.y.index), rows_to_draw(model)
        self._history: list[dict[str, Any]] = []
        self._hovered: int | None = None
        self._before = lru_cache(1)(lambda column: HeldFixed.of(model, column))
        self._words = lru_cache(1)(lambda column: Words.of(model, column))
        self._refit = lru_cache(2)(lambda edits, left_out: editing.edited(model, edits, left_out))
        self._view = lru_cache(1)(HeldFixed)
        super().__init__(model, predictor=predictor or model.columns[1], **traits)

    # What scripts call

    @property
    def data(self) -> pd.DataFrame:
        """A copy of the data with the edits made and without the rows left out."""
        left_out = [self._rows.position(key) for key in self._state.left_out]
        return editing.without_positions(super().data, self._original, left_out)

    def move_point(self, row: Any, x: float | None = None, y: float | None = None) -> None:
        """Edit `row` so that its point lands at (x, y) in the right-hand plot, as a drag does.

        `row` is an index label, or a position if labels repeat. Leave out `x` or `y` to keep it.
        """
        position = self._rows.position(row)
        here = self._coordinates(position)
        if here is None:
            raise ModelError(f"{self._rows.name(position)} is left out. Bring it back to move it.")
        for name, value in (("x", x), ("y", y)):
            if value is not None and not (pd.api.types.is_number(value) and np.isfinite(value)):
                raise ModelError(f"{name} must be a finite number, not {value!r}.")
        self._move(position, 0 if x is None else x - here[0], 0 if y is None else y - here[1])

    def leave_out(self, row: Any) -> None:
        """Refit without `row`."""
        self.update(left_out=[*self._state.left_out, row], row=row)

    def bring_back(self, row: Any) -> None:
        """Refit with `row` again."""
        key = self._rows.key(self._rows.position(row))
        self.update(left_out=[other for other in self._state.left_out if other != key], row=row)

    def undo(self) -> None:
        """Take back the last move, leaving out or bringing back."""
        if self._history:
            *earlier, last = self._history
            self.update(**last)
            self._history = earlier
            self._draw()

    # From state to result

    def _settle(self, state: State, changed: set[str]) -> None:
        rows = self._rows
        state.predictor = self._original.resolve_column(state.predictor)
        state.left_out = list(dict.fromkeys(rows.key(rows.position(key)) for key in state.left_out))
        state.edits = [tuple(edit) for edit in state.edits]
        if state.row is not None:
            state.row = rows.key(rows.position(state.row))

    def _compute(self, state: State) -> Result:
        left_out = tuple(self._rows.position(key) for key in state.left_out)
        before = now = self._before(state.predictor)
        if state.edits or left_out:
            now = self._view(
                self._refit(tuple(state.edits), left_out), before.column, before.origin
            )
        _ = now.stages
        chosen = [] if state.row is None else [self._rows.position(state.row)]
        wanted = np.union1d(self._sample, chosen + [edit[0] for edit in state.edits]).astype(int)
        kept = np.delete(np.arange(self._original.n_rows), list(left_out))
        return Result(now, before, kept, np.setdiff1d(wanted, left_out))

    def _remember(self, before: State, changed: set[str]) -> None:
        if changed & {"edits", "left_out"}:
            self._history.append({"edits": before.edits, "left_out": before.left_out})

    def _coordinates(self, position: int) -> tuple[float, float] | None:
        """A row's place in the numbers of the right-hand axes, unless it is left out."""
        if position not in self._result.kept:
            return None
        stage, place = self._result.now.stages[self._state.stage], self._result.place(position)
        return stage.x[place] + stage.origin[0], stage.y[place] + stage.origin[1]

    def _move(self, position: int, dx: float, dy: float, slack: float = 0) -> None:
        state, result = self._state, self._result
        for distance, obstacle in zip(
            (dx, dy), self._words(state.predictor).obstacles, strict=True
        ):
            if distance and obstacle:
                raise ModelError(obstacle)
        try:
            cells = result.now.cells_after(state.stage, result.place(position), dx, dy, slack)
            replaced = {(position, column) for column, _ in cells}
            edits = [edit for edit in state.edits if edit[:2] not in replaced]
            edits += [(position, column, value) for column, value in cells]
            self.update(edits=edits, row=self._rows.key(position))
        except ModelError as error:
            raise ModelError(f"{self._rows.name(position)} was not moved. {error}") from None

    # The mouse

    def _drag(self) -> Drag:
        state, result = self._state, self._result
        stage, places = result.now.stages[state.stage], result.place(result.drawn)
        wording, views = self._words(state.predictor), []
        for side, name in ((self._left, "raw"), (self._right, state.stage)):
            polynomials = {
                key: tuple(term[places] if isinstance(term, np.ndarray) else term for term in terms)
                for key, terms in result.now.stages[name].response(stage).items()
            }
            texts: dict[ipw.HTML, str] = {}
            if state.reveal or side is self._left:
                texts[side.panel.caption] = text.slope_caption(wording.title(name), BLANK)
            if state.reveal and side is self._right:
                texts[self._sentence] = wording.sentence(name, BLANK)
                texts[self._note] = text.html(
                    "{}", " ".join(["Let go to refit.", *self._notes(state)])
                )
            views.append(DragView(polynomials, side.line, side.ring, texts))
        x_range, y_range = (
            around([scale.min, scale.max], margin=-_RIM)
            for scale in self._right.panel.scales.values()
        )
        free = not wording.obstacles[0], not wording.obstacles[1]
        return Drag(stage.x[places], stage.y[places], free, (x_range, y_range), views)

    def _follow(self, event: dict[str, Any]) -> None:
        """Follow a drag from the kernel, when the browser could not."""
        drag, scene = self._drag(), Scene()
        move = drag.move(event["index"], event["point"])
        for view in drag.views:
            line, (x, y) = evaluate(view.polynomials, event["index"], *move)
            scene.set(view.line, y=line.at(view.line.x))
            scene.set(view.ring, x=floats([x]), y=floats([y]))
            for readout, template in view.texts.items():
                scene.set(readout, value=str(template).replace(BLANK, text.number(line.slope)))
        scene.assign(resend=self._shim.moved_by_browser)

    def _drop(self, event: dict[str, Any]) -> None:
        drag, index, point = self._drag(), event["index"], event["point"]
        position, self._hovered = int(self._result.drawn[index]), None
        slack_x, slack_y = (_CLICK * (high - low) for low, high in drag.bounds)
        if abs(point["x"] - drag.x[index]) < slack_x and abs(point["y"] - drag.y[index]) < slack_y:
            self.update(row=self._rows.key(position))
        else:
            self._move(position, *drag.move(index, point), slack=3 * slack_x)

    def _hover(self, index: int | None) -> None:
        drawn = self._result.drawn
        self._hovered = int(drawn[index]) if index is not None and index < len(drawn) else None
        scene = Scene()
        self._highlight(scene, self._result, self._state)
        scene.set(self._note, value=self._note_text())
        scene.assign()

    # The picture

    def _build(self) -> tuple[list[Panel], list[ipw.Widget]]:
        kit, few = self.kit, len(self._sample) <= 200
        self._left = _Side(Panel(kit, shifted=True), few, draggable=False)
        self._right = _Side(Panel(kit, "rw-draggable", shifted=True), few, draggable=True)
        self._draggable = self.points = points = self._right.points
        self.line = self._right.line
        points.on_drag(lambda _, event: self._safely(self._follow, event))
        points.on_drag_end(lambda _, event: self._safely(self._drop, event))
        points.observe(lambda change: self._safely(self._hover, change.new), "hovered_point")
        steps = list(zip(_STEPS, STAGES, strict=True))
        stage = self._control("stage", ipw.RadioButtons, options=steps)
        return [self._left.panel, self._right.panel], [stage]

    def _limits(self, result: Result, state: State, name: str) -> list[Range]:
        """Axes that hold still through the stages and through drags, unless a point would leave."""
        limits = []
        zoomed = state.zoom and name != "raw"
        for axis in "xy":
            stages = [result.before.stages[key] for key in ([name] if zoomed else STAGES)]
            low, high = around(*(getattr(stage, axis) for stage in stages), margin=0.12)
            now = getattr(result.now.stages[name], axis)
            inside = low <= now.min() and now.max() <= high
            limits.append((low, high) if inside else around([low, high], now, margin=0.04))
        return limits

    def _scene(self, scene: Scene, result: Result, state: State) -> None:
        wording, places = self._words(state.predictor), result.place(result.drawn)
        named = most_influential(result.model, _NAMED)
        left_out = [self._rows.position(key) for key in state.left_out]
        complete = self._refit(tuple(state.edits), ()) if left_out else result.model
        for side, name in ((self._left, "raw"), (self._right, state.stage)):
            stage, shown = result.now.stages[name], state.reveal or side is self._left
            limits = self._limits(result, state, name)
            for axis, label, span, origin in zip(
                "xy", wording.axes(name), limits, stage.origin, strict=True
            ):
                side.panel.axis(scene, axis, label, span, origin)
            ends = floats(limits[0])
            scene.set(side.line, x=ends, y=stage.line.at(ends), visible=shown)
            ghost = result.before.stages[name].line.at(ends)
            scene.set(
                side.ghost, x=ends, y=ghost, visible=shown and result.now is not result.before
            )
            x, y = smooth(stage.x, stage.y) if state.smoother and shown else (EMPTY, EMPTY)
            scene.set(side.smoother, x=x, y=y)
            x, y = result.now.place(name, complete, left_out) if left_out else (EMPTY, EMPTY)
            scene.set(side.left_out, x=x, y=y)
            caption = text.slope_caption(wording.title(name), stage.slope)
            scene.set(
                side.panel.caption,
                value=caption if shown else text.html("{}: ?", wording.title(name)),
            )
        raw, stage = result.now.stages["raw"], result.now.stages[state.stage]
        sentence = wording.sentence(state.stage, text.number(stage.slope.value))
        scene.set(self._sentence, value=sentence if state.reveal else wording.question)
        self._highlight(scene, result, state)
        names = [self._rows.name(position) for position in result.kept[named]]
        scene.set(self._right.named, x=stage.x[named], y=stage.y[named])
        points = np.column_stack([stage.x, stage.y])
        scene.set(self._right.names, **tags(points, list(named), names, limits))
        scene.set(self._left.points, x=spaced(raw.x[places]), y=spaced(raw.y[places]))
        # bqplot's restrict_y means "along y only".
        stuck_x, stuck_y = map(bool, wording.obstacles)
        scene.set(
            self.points,
            x=stage.x[places],
            y=stage.y[places],
            restrict_y=stuck_x,
            restrict_x=stuck_y,
        )
        scene.set(self._controls["stage"], value=state.stage)

    def _focus(self) -> int | None:
        """The row under the pointer, or else the chosen one."""
        if self._hovered is not None or self._state.row is None:
            return self._hovered
        return self._rows.position(self._state.row)

    def _highlight(self, scene: Scene, result: Result, state: State) -> None:
        focus = self._focus()
        places = [result.place(focus)] if focus in result.kept else []
        for side, name in ((self._left, "raw"), (self._right, state.stage)):
            stage: Stage = result.now.stages[name]
            scene.set(side.ring, x=stage.x[places], y=stage.y[places])

    def _hint(self) -> str:
        focus, result = self._focus(), self._result
        if focus is None:
            return "Drag a point on the right. The named ones have the most influence."
        if focus not in result.kept:
            return f"{self._rows.name(focus)} is left out."
        leverage, distance = (
            text.number(value, 3) for value in result.influence[result.place(focus)]
        )
        return f"{self._rows.name(focus)}: leverage {leverage}, Cook's distance {distance}."

    def _notes(self, state: State) -> list[str]:
        notes = [obstacle for obstacle in self._words(state.predictor).obstacles if obstacle]
        changes = [
            f"{text.counted(count, 'row')} {what}"
            for count, what in (
                (len({edit[0] for edit in state.edits}), "edited"),
                (len(state.left_out), "left out"),
            )
            if count
        ]
        if changes:
            notes.append(f"{', '.join(changes)}; dashed is the original line.")
        drawn, fitted = len(self._result.drawn), self.model.n_rows
        if drawn < fitted:
            notes.append(
                f"Showing {drawn:,} rows, the influential included; the fit uses all {fitted:,}."
            )
        return notes + super()._notes(state)

    # More

    def _build_more(self) -> list[ipw.Widget]:
        def move_to_fields() -> None:
            # A field that still shows the rounded place asks for no move along its axis.
            x, y = (
                None if field.value == shown else field.value
                for field, shown in zip(fields, self._field_values(), strict=True)
            )
            self.move_point(self._state.row, x, y)

        def choose(position: int) -> None:
            self.update(row=None if position < 0 else self._rows.key(position))

        def toggle() -> None:
            row = self._state.row
            (self.bring_back if row in self._state.left_out else self.leave_out)(row)

        fields = [self._control(axis, ipw.FloatText, axis, lambda _: None) for axis in "xy"]
        view = self.kit.row(
            self._control(
                "predictor", ipw.Dropdown, "Predictor", options=self._original.columns[1:]
            ),
            self._control("smoother", ipw.Checkbox, "Smoother"),
            self._control("zoom", ipw.Checkbox, "Zoom to residuals"),
            self._button("undo", "Undo", self.undo),
            self._button("reset", "Reset", self.reset),
        )
        row = self.kit.row(
            self._control("row", ipw.Dropdown, "Row", choose),
            *fields,
            self._button("move", "Move", move_to_fields),
            self._button("leave_out", "Leave out", toggle),
        )
        self._choices = lru_cache(1)(
            lambda rows: (("none", -1), *((self._rows.name(p), p) for p in rows))
        )
        return [self.kit.column(view, row)]

    def _field_values(self) -> list[float]:
        row = self._state.row
        place = None if row is None else self._coordinates(self._rows.position(row))
        return [float(f"{value:.6g}") for value in place or (0, 0)]

    def _scene_of_more(self, scene: Scene, result: Result, state: State) -> None:
        controls, out = self._controls, state.row in state.left_out
        for name in ("predictor", "smoother", "zoom"):
            scene.set(controls[name], value=vars(state)[name])
        offered = sorted([*result.drawn.tolist(), *map(self._rows.position, state.left_out)])
        chosen = -1 if state.row is None else self._rows.position(state.row)
        scene.set(controls["row"], options=self._choices(tuple(offered)), value=chosen)
        fixed, obstacles = state.row is None or out, self._words(state.predictor).obstacles
        for axis, value, obstacle in zip("xy", self._field_values(), obstacles, strict=True):
            scene.set(controls[axis], value=value, disabled=fixed or bool(obstacle))
        scene.set(controls["move"], disabled=fixed)
        description = "Bring back" if out else "Leave out"
        scene.set(controls["leave_out"], description=description, disabled=state.row is None)
        scene.set(controls["undo"], disabled=not self._history)


class _Side:
    """The marks of one of the two plots."""

    def __init__(self, panel: Panel, few: bool, draggable: bool) -> None:
        self.panel = panel
        # The ring lies under the points, where it cannot take a drag that was meant for one.
        self.left_out = panel.points(theme.GREY, "diamond", 130, fill=False, labels=["left out"])
        self.ring = panel.points(theme.ORANGE, size=420, stroke=theme.INK)
        if draggable:
            self.named = panel.points(theme.INK, size=280 if few else 150, fill=False)
            size = 150 if few else 55
            self.points = panel.points(
                theme.BLUE, size=size, opacities=[0.7], stroke_width=0, enable_move=True
            )
        else:
            self.points = panel.dots(theme.GREY, 11 if few else 6, 0.85)
        self.ghost = panel.line(theme.GREY, 3, "dashed")
        self.smoother = panel.line(theme.GREEN, 4, "dash_dotted")
        self.line = panel.line(theme.VERMILION if draggable else theme.INK)
        if draggable:
            self.names = panel.words()
        panel.finish()
