"""The draggable added-variable plot."""

from functools import lru_cache
from typing import Any

import ipywidgets as ipw
import numpy as np
import pandas as pd
from traitlets import Any as AnyValue
from traitlets import Bool, Enum, List, Unicode

from regwidgets.errors import ModelError
from regwidgets.fitting import editing
from regwidgets.fitting.held_fixed import STAGES, HeldFixed, evaluate
from regwidgets.fitting.lines import rows_to_draw
from regwidgets.widgets import text
from regwidgets.widgets.added_variable_picture import DraggablePlot, Plot, Result
from regwidgets.widgets.added_variable_words import Words
from regwidgets.widgets.base import RegressionWidget, State
from regwidgets.widgets.panel import Panel, around, floats
from regwidgets.widgets.rows import Rows
from regwidgets.widgets.scene import Scene
from regwidgets.widgets.shim import BLANK, Drag

_STEPS = ("1  Raw", "2  Residual x", "3  Residual x and y")
# As shares of an axis: a move that is only a click, and the rim that keeps a point in sight.
_CLICK, _RIM = 0.004, 0.015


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
        self._held = False
        self._before = lru_cache(1)(lambda column: HeldFixed.of(model, column))
        self._words = lru_cache(1)(lambda column: Words.of(model, column))
        self._refit = lru_cache(2)(lambda edits, left_out: editing.edited(model, edits, left_out))
        self._view = lru_cache(1)(HeldFixed)
        super().__init__(model, predictor=predictor or model.columns[1], **traits)

    # What scripts call

    @property
    def data(self) -> pd.DataFrame:
        """A copy of the data with the edits made and without the rows left out."""
        return editing.without_positions(super().data, self._original, self._result.left_out)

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
        _ = now.stages  # Fit now, while a failure can still be refused.
        chosen = [] if state.row is None else [self._rows.position(state.row)]
        wanted = np.union1d(self._sample, chosen + [edit[0] for edit in state.edits]).astype(int)
        complete, words = self._refit(tuple(state.edits), ()), self._words(state.predictor)
        return Result(now, before, complete, words, list(left_out), np.setdiff1d(wanted, left_out))

    def _remember(self, before: State, changed: set[str]) -> None:
        if changed & {"edits", "left_out"}:
            self._history.append({"edits": before.edits, "left_out": before.left_out})

    def _coordinates(self, position: int) -> tuple[float, float] | None:
        """A row's place in the numbers of the right-hand axes, unless it is left out."""
        if position in self._result.left_out:
            return None
        stage, place = self._result.now.stages[self._state.stage], self._result.place(position)
        return stage.x[place] + stage.origin[0], stage.y[place] + stage.origin[1]

    def _move(self, position: int, dx: float, dy: float, slack: float = 0) -> None:
        state, result = self._state, self._result
        for distance, obstacle in zip((dx, dy), result.words.obstacles, strict=True):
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
        left = self._left.drag_view(result, "raw", state.stage, shown=True)
        right = self._right.drag_view(result, state.stage, state.stage, state.reveal)
        right.texts[self._note] = self._small_print("Let go to refit.")
        if state.reveal:
            right.texts[self._sentence] = result.words.sentence(state.stage, BLANK)
        x_range, y_range = (
            around(span, margin=-_RIM) for span in result.limits(state.stage, state.zoom)
        )
        free = not result.words.obstacles[0], not result.words.obstacles[1]
        return Drag(stage.x[places], stage.y[places], free, (x_range, y_range), [left, right])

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
        position, self._hovered, self._held = int(self._result.drawn[index]), None, False
        slack_x, slack_y = (_CLICK * (high - low) for low, high in drag.bounds)
        if abs(point["x"] - drag.x[index]) < slack_x and abs(point["y"] - drag.y[index]) < slack_y:
            self.update(row=self._rows.key(position))
        else:
            self._move(position, *drag.move(index, point), slack=3 * slack_x)

    def _hover(self, index: int | None) -> None:
        if self._held:
            return
        drawn = self._result.drawn
        self._hovered = int(drawn[index]) if index is not None and index < len(drawn) else None
        scene = Scene()
        self._highlight(scene, self._result, self._state)
        scene.set(self._note, value=self._note_text())
        scene.assign()

    # The picture

    def _build(self) -> tuple[list[Panel], list[ipw.Widget]]:
        kit, few = self.kit, len(self._sample) <= 200
        self._left, self._right = Plot(kit, few), DraggablePlot(kit, few)
        self._shim.points = self.points = points = self._right.points
        self.line = self._right.line
        points.on_drag_start(lambda *_: setattr(self, "_held", True))
        points.on_drag(lambda _, event: self._safely(self._follow, event))
        points.on_drag_end(lambda _, event: self._safely(self._drop, event))
        points.observe(lambda change: self._safely(self._hover, change.new), "hovered_point")
        steps = list(zip(_STEPS, STAGES, strict=True))
        stage = self._control("stage", ipw.RadioButtons, options=steps)
        return [self._left.panel, self._right.panel], [stage]

    def _scene(self, scene: Scene, result: Result, state: State) -> None:
        self._left.describe(scene, result, "raw", True, state.smoother, zoom=False)
        self._right.describe(scene, result, state.stage, state.reveal, state.smoother, state.zoom)
        self._right.name_rows(scene, result, state.stage, state.zoom, self._rows)
        self._highlight(scene, result, state)
        slope = text.number(result.now.stages[state.stage].slope.value)
        sentence = result.words.sentence(state.stage, slope)
        scene.set(
            self._sentence, value=sentence if state.reveal else result.words.question(state.stage)
        )
        scene.set(self._controls["stage"], value=state.stage)

    def _focus(self) -> int | None:
        """The row under the pointer, or else the chosen one."""
        if self._hovered is not None or self._state.row is None:
            return self._hovered
        return self._rows.position(self._state.row)

    def _highlight(self, scene: Scene, result: Result, state: State) -> None:
        self._left.highlight(scene, result, "raw", self._focus())
        self._right.highlight(scene, result, state.stage, self._focus())

    def _hint(self) -> str:
        focus, result = self._focus(), self._result
        if focus is None and all(result.words.obstacles):
            return "The named points have the most influence."
        if focus is None:
            return "Drag a point on the right. The named ones have the most influence."
        if focus in result.left_out:
            return f"{self._rows.name(focus)} is left out."
        leverage, distance = (
            text.number(value, 3) for value in result.influence[result.place(focus)]
        )
        return f"{self._rows.name(focus)}: leverage {leverage}, Cook's distance {distance}."

    def _notes(self, state: State) -> list[str]:
        notes = [obstacle for obstacle in self._result.words.obstacles if obstacle]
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
        offered = sorted([*result.drawn.tolist(), *result.left_out])
        chosen = -1 if state.row is None else self._rows.position(state.row)
        scene.set(controls["row"], options=self._choices(tuple(offered)), value=chosen)
        fixed, obstacles = state.row is None or out, result.words.obstacles
        for axis, value, obstacle in zip("xy", self._field_values(), obstacles, strict=True):
            scene.set(controls[axis], value=value, disabled=fixed or bool(obstacle))
        scene.set(controls["move"], disabled=fixed)
        description = "Bring back" if out else "Leave out"
        scene.set(controls["leave_out"], description=description, disabled=state.row is None)
        scene.set(controls["undo"], disabled=not self._history)
