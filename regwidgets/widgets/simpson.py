"""A slope before and after a third variable is held fixed."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import ipywidgets as ipw
import numpy as np
from markupsafe import Markup
from traitlets import Any as AnyValue
from traitlets import CFloat, Enum, List

from regwidgets.errors import ModelError
from regwidgets.fitting import Model
from regwidgets.fitting.confounding import Confounding, levels_of, weakened, with_confounders
from regwidgets.fitting.lines import rows_to_draw
from regwidgets.fitting.names import listing, not_found, resolve
from regwidgets.widgets import text, theme
from regwidgets.widgets.base import RegressionWidget, State
from regwidgets.widgets.kit import classes_of
from regwidgets.widgets.panel import EMPTY, Panel, around, floats
from regwidgets.widgets.scene import Scene

_MODELS = {"one": "One line", "parallel": "Parallel", "separate": "Own slopes"}
_STRENGTHS = [step / 20 for step in range(21)]
_LOW_TO_HIGH = ("triangle-down", "circle", "triangle-up")


@dataclass(frozen=True, eq=False)
class Result:
    """The fits, and the one of them on show."""

    fits: Confounding
    model: Model


class SimpsonView(RegressionWidget):
    """Put a third variable into the model, or leave it out, and watch the slope change.

    Parameters
    ----------
    formula, data
        A formula and a DataFrame, or in their place a `Model` or a fitted ``smf.ols`` result.
        The first predictor goes on the horizontal axis. Any others are third variables, which
        mean what they do in the formula.
        With neither, sepal width on sepal length in the irises.
    confounders : list of str
        The third variables on offer. A column of up to 12 repeated whole numbers counts as
        groups; write ``"I(name)"`` to use it as a number, or ``"C(name)"`` to insist on groups.
    **traits
        Starting values for the traits below, or ``reveal=False``.

    Attributes
    ----------
    adjusted_for : list of str
        The third variables in the model. The first sets the colours and the lines.
    lines : {"one", "parallel", "separate"}
        The model on show. It is "one" exactly when `adjusted_for` is empty.
    reference : group or None
        The group that has no indicator; by default the first.
    strength : float
        1 for the real data. Towards 0, a what-if in which the groups move together.

    Examples
    --------
    >>> import regwidgets as rw
    >>> view = rw.SimpsonView("sepal_width ~ sepal_length", rw.datasets.iris(), ["species"])
    >>> round(float(view.model.coefficients["sepal_length"]), 3)
    -0.062
    >>> view.adjusted_for = ["species"]
    >>> round(float(view.model.coefficients["sepal_length"]), 3)
    0.35
    >>> view.close()
    """

    adjusted_for: List = List().tag(state=True)
    lines = Enum(tuple(_MODELS), "one").tag(state=True)
    reference = AnyValue(None, allow_none=True).tag(state=True)
    strength = CFloat(1.0).tag(state=True)

    _example = ("sepal_width ~ sepal_length + species", "iris")
    _animated = ("adjusted_for", "lines", "reveal")

    def __init__(
        self, formula: Any = None, data: Any = None, confounders: Iterable[str] = (), **traits: Any
    ) -> None:
        given = self._model_of(formula, data)
        names = [confounders] if isinstance(confounders, str) else list(confounders)
        model = with_confounders(given, names)
        self.confounders, self._sample = model.terms[1:], rows_to_draw(model)
        at_strength = lru_cache(1)(partial(weakened, model))
        self._fits = lru_cache(2)(lambda strength, *rest: Confounding(at_strength(strength), *rest))
        if not traits.keys() & {"lines", "adjusted_for"}:
            if crossed := [name for name in given.terms[1:] if given.built_on(name, powers=False)]:
                others = [name for name in given.terms if name in self.confounders]
                traits |= {"lines": "separate", "adjusted_for": crossed + others}
            elif not traits.get("reveal", True):
                traits["lines"] = "parallel"
        super().__init__(model, **traits)

    def _settle(self, state: State, changed: set[str]) -> None:
        names = [resolve(name, self.confounders, "confounder") for name in state.adjusted_for]
        if "lines" in changed and "adjusted_for" not in changed:
            names = [] if state.lines == "one" else names or [self.confounders[0]]
        state.adjusted_for = list(dict.fromkeys(names))
        state.lines = "one" if not names else "parallel" if state.lines == "one" else state.lines
        if not 0 <= state.strength <= 1:
            raise ModelError(f"strength must be from 0 to 1, not {state.strength}.")
        lead = (names or self.confounders)[0]
        levels = levels_of(self._original, lead)
        if state.reference is not None and state.reference not in levels:
            if "reference" in changed:
                raise not_found(state.reference, map(str, levels), "group", lead)
            state.reference = None

    def _compute(self, state: State) -> Result:
        # With nothing adjusted for, the first candidate's lines lie ready on the pooled one.
        names = tuple(state.adjusted_for or self.confounders[:1])
        fits = self._fits(state.strength, names, state.reference)
        return Result(fits, getattr(fits, "pooled" if state.lines == "one" else state.lines))

    def _toggle(self, name: str, held: bool) -> None:
        others = [other for other in self._state.adjusted_for if other != name]
        self.update(adjusted_for=others + [name] * held)

    def _build(self) -> tuple[list[Panel], list[ipw.Widget]]:
        panel = self._panel = Panel(self.kit, "rw-fading")
        count = max(len(levels_of(self._original, name)) or 3 for name in self.confounders)
        size = 75 if len(self._sample) <= 300 else 28
        self.points = [panel.points(theme.GREY, size=size, opacities=[0.75]) for _ in range(count)]
        self.pooled_line = panel.line(theme.INK, 3, "dashed", labels=["pooled"])
        self.group_lines = panel.line(theme.INK, 5)
        self._means = panel.points(
            theme.INK, "cross", 380, stroke=theme.INK, labels=["group means"]
        )
        toggles = [
            self._control(
                f"adjust {name}", ipw.Checkbox, f"Hold {name} fixed", partial(self._toggle, name)
            )
            for name in self.confounders
        ]
        return [panel.finish()], toggles

    def _styles(self, fits: Confounding) -> list[tuple[str, str, str]]:
        """The colour, shape and name of each line."""
        if fits.levels:
            return [(*theme.group_style(k), str(level)) for k, level in enumerate(fits.levels)]
        names = [f"{fits.lead} = {text.number(value, 3)}" for value in fits.settings]
        return list(zip(theme.ramp(np.arange(3), np.arange(3)), _LOW_TO_HIGH, names, strict=True))

    def _scene(self, scene: Scene, result: Result, state: State) -> None:
        fits, real = result.fits, Confounding(self._original, self.confounders)
        adjusted, styles = bool(state.adjusted_for) and state.reveal, self._styles(fits)
        x_range = around(real.x, fits.x, margin=0.04)
        self._panel.axis(scene, "x", self._original.terms[0], x_range)
        self._panel.axis(scene, "y", self._original.outcome, around(real.y, fits.y))

        pooled, everywhere = fits.pooled_line, around(fits.x, margin=0.02)
        lines = fits.lines(state.lines == "separate") if adjusted else [pooled] * len(styles)
        spans = [everywhere] * len(styles)
        if adjusted and fits.levels:
            spans = [around(fits.x[fits.membership == k], margin=0.05) for k in range(len(styles))]
        colours = [colour if adjusted else theme.INK for colour, _, _ in styles]
        heights = floats([line.at(floats(span)) for line, span in zip(lines, spans, strict=True)])
        scene.set(self.group_lines, x=floats(spans), y=heights, colors=colours)
        scene.set(
            self.pooled_line,
            x=floats(everywhere),
            y=pooled.at(floats(everywhere)),
            visible=adjusted,
        )
        x, y = fits.group_means if adjusted and fits.levels else (EMPTY, EMPTY)
        scene.set(self._means, x=x, y=y, colors=colours)

        for number, mark in enumerate(self.points):
            rows = self._sample[fits.membership[self._sample] == number]
            scene.set(
                mark,
                x=fits.x[rows],
                y=fits.y[rows],
                colors=[theme.GREY],
                marker="circle",
                labels=[],
            )
            if adjusted and len(rows):
                colour, shape, name = styles[number]
                tints = (
                    [colour] if fits.levels else theme.ramp(fits.lead_values[rows], fits.settings)
                )
                scene.set(mark, colors=tints, marker=shape, labels=[name])
        for name in self.confounders:
            scene.set(self._controls[f"adjust {name}"], value=name in state.adjusted_for)
        scene.set(self._panel.caption, value=self._caption(fits, state, adjusted))
        what_if = text.WHAT_IF if state.strength != 1 else Markup()
        scene.set(self._sentence, value=what_if + self._say(fits, state))

    def _caption(self, fits: Confounding, state: State, adjusted: bool) -> Markup:
        slopes = [("Pooled", fits.pooled_slope)]
        keys = []
        if adjusted:
            separate = state.lines == "separate"
            slopes += [] if separate else [("Adjusted", fits.adjusted_slope)]
            for (colour, shape, name), line in zip(
                self._styles(fits), fits.lines(separate), strict=True
            ):
                own = text.html("{}: <b>{}</b>", name, text.number(line.slope))
                keys.append(text.key(colour, shape, own if separate else name))
            keys += [text.key(theme.INK, "cross", "group means")] if fits.levels else []
        template = '<span class="rw-key">{} <b>{}</b> ({} to {})</span> '
        numbers = [
            text.html(template, title, *map(text.number, (slope.value, slope.low, slope.high)))
            for title, slope in slopes
        ]
        return text.html("{}<br>{}", Markup().join(numbers), Markup().join(keys))

    def _say(self, fits: Confounding, state: State) -> Markup:
        x, y = self._original.terms[0], self._original.outcome
        pooled, held = text.number(fits.pooled_slope.value), text.few(fits.adjusted_for, "variable")
        if not state.reveal:
            template = (
                "Pooled, the slope of {} on {} is <b>{}</b>. What will it be with {} held fixed?"
            )
            return text.html(template, y, x, pooled, held)
        if state.lines == "one":
            template = "Ignoring {}, one more unit of {} goes with a change of <b>{}</b> in {}."
            return text.html(template, text.few(self.confounders, "variable"), x, pooled, y)
        separate = state.lines == "separate"
        slopes = sorted(line.slope for line in fits.lines(separate))
        template = "With {} held fixed, the slope is <b>{}</b>, against {} pooled{}."
        span = f"{text.number(slopes[0])} to {text.number(slopes[-1])}"
        if separate:
            template = (
                "With {} held fixed, the lines have slopes from <b>{}</b>, against {} pooled{}."
            )
        ending = Markup(": <b>the sign reverses</b>" if fits.reverses(separate) else "")
        return text.html(
            template, held, span if separate else text.number(slopes[0]), pooled, ending
        )

    def _notes(self, state: State) -> list[str]:
        notes, fits = ["Brackets hold 95% intervals."], self._result.fits
        if state.adjusted_for and state.reveal:
            notes.append("Dashed is the pooled line.")
            if not fits.levels:
                notes.append(f"Colour shows {fits.lead}.")
            if others := state.adjusted_for[1:]:
                notes.append(f"Lines are drawn at the average of {listing(others)}.")
        if len(self._sample) < len(fits.x):
            notes.append(f"Showing {len(self._sample):,} rows; the fits use all {len(fits.x):,}.")
        return notes + super()._notes(state)

    def _build_more(self) -> list[ipw.Widget]:
        def choose(position: int) -> None:
            self.update(reference=self._result.fits.levels[position])

        kit = self.kit
        self._sums, self._coding = kit.readout(), kit.readout()
        models = [(label, name) for name, label in _MODELS.items()]
        left = kit.column(
            self._control("lines", ipw.RadioButtons, options=models),
            self._sums,
            self._slider("strength", _STRENGTHS),
        )
        reference = self._control("reference", ipw.Dropdown, "Reference", choose)
        right = kit.column(
            kit.row(reference, self._button("reset", "Reset", self.reset)), self._coding
        )
        return [left, right]

    def _scene_of_more(self, scene: Scene, result: Result, state: State) -> None:
        fits, controls = result.fits, self._controls
        scene.set(controls["lines"], value=state.lines)
        position = round(state.strength * (len(_STRENGTHS) - 1))
        scene.set(
            controls["strength"], value=position, description=f"Confounding: {state.strength:.0%}"
        )
        levels, reference = fits.levels, controls["reference"]
        options = tuple((str(level), number) for number, level in enumerate(levels or ["none"]))
        base = np.flatnonzero(~fits.coding.to_numpy().any(axis=1) & bool(levels))
        scene.set(reference, options=options, value=int(base[0]) if len(base) else 0)
        scene.set(reference, _dom_classes=classes_of(reference, bool(levels)))

        sums, coding = Markup("Hold a variable fixed to split the pooled slope in two."), Markup()
        if state.adjusted_for:
            parts = (fits.pooled_slope.value, fits.adjusted_slope.value, fits.carried)
            sums = text.html(
                "Pooled <b>{}</b> = adjusted <b>{}</b> + <b>{}</b> that {} {}<br>{}",
                *text.in_common(parts),
                text.few(fits.adjusted_for, "variable"),
                "carries" if len(fits.adjusted_for) == 1 else "carry",
                self._test(fits, state.lines == "separate"),
            )
        if state.adjusted_for and levels:
            columns = list(fits.coding)
            rows = [
                [level, *(f"{cell:g}" for cell in row)] for level, row in fits.coding.iterrows()
            ]
            rows.append(["coefficient", *map(text.number, result.model.coefficients[columns])])
            coding = text.table(
                ["indicators", *(name[name.rfind("[") :] for name in columns)], rows
            )
        scene.set(self._sums, value=sums)
        scene.set(self._coding, value=coding)

    def _test(self, fits: Confounding, separate: bool) -> str:
        title = "Own slopes against parallel" if separate else "Parallel against one line"
        exact = (fits.separate if separate else fits.parallel).rss == 0
        return f"{title}: {'an exact fit' if exact else text.f_result(fits.test(separate))}"
