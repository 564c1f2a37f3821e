"""What all the widgets share: state, drawing, the More panel, reveal, snapshot and close.

Changes flow one way. A control or a script sets traits; `update` turns the new state into one
immutable result from `fitting`; a scene describes that result; and `_draw` assigns the scene to
marks that were built once. If there is no result, nothing changes.
"""

from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar

import bqplot as bq
import ipywidgets as ipw
import pandas as pd
from traitlets import Bool, List, TraitError

from regwidgets import datasets
from regwidgets.errors import ModelError
from regwidgets.fitting import Model
from regwidgets.fitting.editing import all_rows
from regwidgets.fitting.interop import as_model
from regwidgets.fitting.names import not_found
from regwidgets.widgets import text, theme
from regwidgets.widgets.kit import Kit, Slider, classes_of
from regwidgets.widgets.panel import Panel
from regwidgets.widgets.scene import Scene, Target
from regwidgets.widgets.shim import Drag, Shim

if TYPE_CHECKING:
    from matplotlib.figure import Figure

State = SimpleNamespace
NINE_PREDICTORS = "target ~ age + bmi + bp + s1 + s2 + s3 + s4 + s5 + s6"
_ANIMATION_MS = 700
# A side slider's frames take a fit each. Past this many values in the design they come too late.
_MOST_PREVIEWED = 50_000


class RegressionWidget(ipw.VBox):
    """Base class of the five widgets.

    Attributes
    ----------
    reveal : bool
        If False, the result waits behind a button, so that the class can guess first.
    more : bool
        Whether the More panel is open.
    """

    reveal = Bool(True).tag(state=True)
    more = Bool(False).tag(state=True)

    # The formula and data set of the textbook example.
    _example: ClassVar[tuple[str, str]]
    # The trait of the slider whose frames `_frame` gives, and the traits whose changes animate.
    _scrubbed: ClassVar[str | None] = None
    _animated: ClassVar[tuple[str, ...]] = ()

    _names: frozenset[str] = frozenset()
    _kit: Kit | None = None

    def _model_of(self, formula: Any, data: Any) -> Model:
        if formula is None and data is not None:
            raise ModelError("data needs a formula before it, such as 'y ~ x + z'.")
        if formula is None:
            formula, data = self._example[0], getattr(datasets, self._example[1])()
        model = as_model(formula, data)
        model.require_intercept(type(self).__name__)
        return model

    def __init__(self, model: Model, **given: Any) -> None:
        self._original = model
        defaults = {name: self.trait_defaults(name) for name in self.trait_names(state=True)}
        # Fit before any comm opens, so that bad input leaves nothing behind.
        self._state = self._initial = self._proposed(State(**defaults), given)
        self._result = self._compute(self._state)
        self._message = ""
        self._drawing = False
        self._controls: dict[str, ipw.Widget] = {}
        self._more_panels: list[Panel] = []

        self._kit = self.kit = kit = Kit()
        self._sentence, self._note = kit.readout("sentence"), kit.readout("note")
        self._summary = kit.readout("summary")
        self._shim = kit.keep(Shim(layout=kit.layout))
        self._shim.on_msg(lambda _, message, __: self._safely(self._hear_shim, message))
        self._sliders = self._shim.sliders
        self._panels, main = self._build()
        self._more_box = kit.make(ipw.HBox, "rw-more")
        self._reveal = self._button("reveal", "Reveal", lambda: self.update(reveal=True))
        self._reveal.add_class("rw-primary")
        self._more_button = self._control("more", ipw.ToggleButton, "More")
        children = [
            kit.make(ipw.HTML, "rw-hidden", value=f"<style>{theme.CSS}</style>"),
            self._sentence,
            kit.make(ipw.HBox, "rw-figures", children=[panel.box for panel in self._panels]),
            kit.row(kit.row(*main, role="main"), self._reveal, self._more_button),
            self._note,
            self._more_box,
            self._summary,
            self._shim,
        ]
        super().__init__(children, layout=kit.keep(ipw.Layout()), _dom_classes=["regwidgets"])
        self._names = frozenset(defaults)
        self._draw()
        self._publish()

    # What each widget supplies

    def _settle(self, state: State, changed: set[str]) -> None:
        """Spell the values in `state` as the model does, and make the rest agree with `changed`."""

    def _compute(self, state: State) -> Any:
        """Give the result for `state`, which has a `model`, or raise `ModelError`."""
        raise NotImplementedError

    def _build(self) -> tuple[list[Panel], list[ipw.Widget]]:
        """Make the panels and the main control."""
        raise NotImplementedError

    def _build_more(self) -> list[ipw.Widget]:
        """Make the columns of the More panel. This waits until they are first wanted."""
        raise NotImplementedError

    def _scene(self, scene: Scene, result: Any, state: State) -> None:
        """Describe the first view."""
        raise NotImplementedError

    def _scene_of_more(self, scene: Scene, result: Any, state: State) -> None:
        """Describe the More panel."""
        raise NotImplementedError

    def _frame(self, scene: Scene, result: Any, state: State, position: int) -> None:
        """Describe what moves with the `_scrubbed` slider."""

    def _drag(self) -> Drag | None:
        """Say how the picture follows a drag."""
        return None

    # The public face

    @property
    def model(self) -> Model:
        """The fit on show."""
        return self._result.model

    @property
    def data(self) -> pd.DataFrame:
        """A copy of the data behind `model`, with any edits."""
        return all_rows(self.model)

    @property
    def figures(self) -> tuple[bq.Figure, ...]:
        """The bqplot figures of the first view, left to right."""
        return tuple(panel.figure for panel in self._panels)

    @property
    def controls(self) -> dict[str, ipw.Widget]:
        """The controls by name, those of the More panel included, for use in other layouts."""
        if not self._more_box.children:
            self._open_more()
            self._draw()
        return dict(self._controls)

    @property
    def summary(self) -> str:
        """What the widget shows, in words. Screen readers and plain-text output get this."""
        readouts = [self._sentence, *(panel.caption for panel in self._panels), self._note]
        return "\n".join(filter(None, (text.plain(readout.value) for readout in readouts)))

    def update(self, **changes: Any) -> None:
        """Set several traits at once. If they have no answer, raise and change nothing."""
        # A slider may have run ahead in the browser, so that its new position is the kernel's old.
        self._change(changes, {(s, "value") for n, s in self._sliders.items() if n in changes})

    def _change(self, changes: dict[str, Any], resend: Set[Target] = frozenset()) -> None:
        state = self._proposed(self._state, changes)
        result = self._compute(state)
        changed = {name for name in self._names if vars(state)[name] != vars(self._state)[name]}
        self._remember(self._state, changed)
        self._state, self._result, self._message = state, result, ""
        self._draw(changed, resend)
        self._publish()

    def reset(self) -> None:
        """Go back to how the widget opened, leaving `more` and `reveal` as they are."""
        self.update(**vars(self._initial) | {"more": self.more, "reveal": self.reveal})

    def snapshot(self) -> "Figure":
        """Draw the current state as a matplotlib figure, for slides and handouts."""
        from regwidgets.widgets.static import render

        panels = self._panels + (self._more_panels if self.more and self.reveal else [])
        return render(panels, text.plain(self._sentence.value), " ".join(self._notes(self._state)))

    def close(self) -> None:
        """Remove the widget and free all its parts, in the kernel and in the browser."""
        kit, self._kit = self._kit, None
        if kit is not None:
            for player in self._shim.players:
                player.playing = False
            super().close()
            kit.close()

    def __setattr__(self, name: str, value: Any) -> None:
        # An observer would run only after the trait had taken a value that may have no answer.
        if name in self._names:
            self.update(**{name: value})
        else:
            super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"{type(self).__name__}: {self.summary}" if self._names else type(self).__name__

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return super()._repr_mimebundle_(**options) | {"text/plain": repr(self)}

    # State

    def _proposed(self, current: State, changes: dict[str, Any]) -> State:
        traits, values = self.traits(state=True), vars(current).copy()
        for name, value in changes.items():
            if name not in traits:
                raise not_found(name, traits, "setting", type(self).__name__)
            try:
                trait = traits[name]
                if isinstance(trait, List) and isinstance(value, str):
                    value = [value]
                unchecked = (value is None and trait.allow_none) or not hasattr(trait, "validate")
                values[name] = value if unchecked else trait.validate(self, value)
            except TraitError as error:
                raise ModelError(str(error)) from None
        state = State(**values)
        self._settle(state, set(changes))
        return state

    def _remember(self, before: State, changed: set[str]) -> None:
        """Note a state that is being left, for a widget that can undo."""

    def _publish(self) -> None:
        """Set the traits, and so call their observers, once all else is in place."""
        with self.hold_trait_notifications():
            for name, value in vars(self._state).items():
                self.set_trait(name, value.copy() if isinstance(value, list) else value)

    # Controls

    def _safely(self, action: Callable[..., None], *arguments: Any) -> None:
        """Run a callback. Left alone, its errors would reach only Jupyter's log."""
        if self._drawing or self._kit is None:
            return
        try:
            action(*arguments)
        except Exception as error:
            refused = isinstance(error, ModelError)
            self._message = str(error) if refused else f"Something went wrong: {error!r}"
            self._draw()
            if not refused:
                raise

    def _control(
        self,
        name: str,
        kind: type,
        description: str = "",
        action: Callable[[Any], None] | None = None,
        **traits: Any,
    ) -> Any:
        """Make a control that calls `action` with its value, or else sets the trait `name`."""
        control: Any = self.kit.control(kind, text.label(description), **traits)
        self._controls[name] = control
        act = action or (lambda value: self.update(**{name: value}))
        control.observe(lambda change: self._safely(act, change.new), "value")
        return control

    def _button(self, name: str, description: str, action: Callable[[], None]) -> ipw.Button:
        button = self._controls[name] = self.kit.control(ipw.Button, description)
        button.on_click(lambda _: self._safely(action))
        return button

    def _slider(self, name: str, stops: Sequence[Any]) -> Slider:
        """Make a slider that sets the trait `name` to one of `stops`, and runs in the browser."""

        def slide(position: int) -> None:
            self._change({name: slider.stops[position]})

        slider = self._sliders[name] = self._control(name, Slider, name, slide, max=len(stops) - 1)
        slider.stops = stops
        slider.add_class(f"rw-slides-{name}")
        return slider

    def _open_more(self) -> None:
        self._more_box.children = self._build_more()
        self._shim.introduce()

    # Drawing

    def _notes(self, state: State) -> list[str]:
        """Small print that belongs with the picture."""
        dropped = len(self._original.dropped_rows)
        return [f"Left out for missing values: {text.counted(dropped, 'row')}."] if dropped else []

    def _hint(self) -> str:
        """A line for the person at the keyboard, which a snapshot leaves out."""
        return ""

    def _note_text(self) -> str:
        if self._message:
            return text.html('<span class="rw-refusal">{}</span>', self._message)
        return self._small_print(self._hint())

    def _small_print(self, hint: str) -> str:
        return text.html("{}", " ".join([hint, *self._notes(self._state)]).strip())

    def _picture(self, result: Any, state: State) -> Scene:
        scene = Scene()
        self._scene(scene, result, state)
        if self._more_box.children:
            self._scene_of_more(scene, result, state)
        if self._scrubbed:
            self._frame(scene, result, state, vars(state)[self._scrubbed])
        return scene

    def _draw(self, changed: Set[str] = frozenset(), resend: Set[Target] = frozenset()) -> None:
        state = self._state
        if state.more and not self._more_box.children:
            self._open_more()
        # Frames for one slider hold only while everything else stays as it is.
        self._shim.forget([name for name in self._sliders if changed - {name, "playing", "speed"}])

        scene = self._picture(self._result, state)
        scene.set(self._note, value=self._note_text())
        scene.set(self._more_button, value=state.more)
        for part, visible in (
            (self._reveal, not state.reveal),
            (self._more_button, state.reveal),
            (self._more_box, state.more and state.reveal),
        ):
            scene.set(part, _dom_classes=classes_of(part, visible))
        with self._assigning(animate=bool(changed & set(self._animated))):
            scene.assign(resend=self._shim.moved_by_browser | resend)
        self._summary.value = text.html("{}", self.summary)
        self._shim.drawn()
        self._send_ahead()

    @contextmanager
    def _assigning(self, animate: bool = False) -> Iterator[None]:
        """Ignore the controls while they are set. bqplot animates all changes or none."""
        self._drawing = True
        try:
            for figure in self.figures:
                figure.animation_duration = _ANIMATION_MS * animate
            yield
        finally:
            for figure in self.figures:
                figure.animation_duration = 0
            self._drawing = False

    # Working ahead for the browser

    def _hear_shim(self, message: dict[str, str]) -> None:
        if message["kind"] == "ready":
            self._shim.greet()
            self._send_ahead()
        elif self._original.n_rows * len(self._original.columns) <= _MOST_PREVIEWED:
            self._shim.send_frames(message["name"], partial(self._picture_if, message["name"]))

    def _send_ahead(self) -> None:
        if self._shim.attached:
            if self._scrubbed:
                self._shim.send_frames(self._scrubbed, self._frame_at)
            if drag := self._drag():
                self._shim.send_drag(drag)

    def _frame_at(self, position: int) -> Scene:
        scene = Scene()
        self._frame(scene, self._result, self._state, position)
        return scene

    def _picture_if(self, name: str, value: Any) -> Scene | None:
        """The picture with one trait changed; None if that has no answer."""
        try:
            state = self._proposed(self._state, {name: value})
            scene = self._picture(self._compute(state), state)
        except ModelError:
            return None
        # The controls are the user's to move; only the slider's own label follows it.
        slider = self._sliders[name]
        controls = set(self._controls.values())
        return Scene(
            (target, value)
            for target, value in scene.items()
            if target[0] not in controls or target == (slider, "description")
        )
