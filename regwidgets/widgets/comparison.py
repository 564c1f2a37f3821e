"""The F-test between a model and a smaller one."""

from collections.abc import Iterable
from functools import lru_cache, partial
from typing import Any

import ipywidgets as ipw
import numpy as np
from traitlets import List

from regwidgets.errors import ModelError
from regwidgets.fitting import FTest, Model
from regwidgets.fitting.comparison import Comparison, compare_without
from regwidgets.widgets import text, theme
from regwidgets.widgets.base import NINE_PREDICTORS, RegressionWidget, State
from regwidgets.widgets.panel import EMPTY, Panel, floats, words
from regwidgets.widgets.scene import Scene

# The axis follows a large F only this many times past the 5% mark, or the curve would vanish.
_FARTHEST = 8


class ModelComparison(RegressionWidget):
    """Tick terms in and out of a smaller model, and see the F-test against the full one.

    Parameters
    ----------
    formula, data
        The full model: a formula and a DataFrame, a `Model` or a fitted ``smf.ols`` result.
        With neither, the diabetes model with and without its six blood measurements.
    drop : list of str, optional
        The terms that the smaller model lacks; by default the last.
    **traits
        ``reveal=False`` or ``more=True``.

    Examples
    --------
    >>> import regwidgets as rw
    >>> comparison = rw.ModelComparison()
    >>> round(comparison.test.f_value, 2)
    15.04
    >>> comparison.drop = comparison.model.terms
    >>> round(comparison.test.f_value, 2)
    48.11
    >>> comparison.close()
    """

    drop: List = List().tag(state=True)

    _example = (NINE_PREDICTORS, "diabetes")

    def __init__(
        self,
        formula: Any = None,
        data: Any = None,
        drop: Iterable[str] | None = None,
        **traits: Any,
    ) -> None:
        model = self._model_of(formula, data)
        if not model.terms:
            raise ModelError("The model has no term to drop. Add a predictor to the formula.")
        if drop is None:
            last = model.terms[-1]
            drop = model.terms[3:] if formula is None else [last, *model.built_on(last)]
        self._compare = lru_cache(2)(lambda drop: compare_without(model, list(drop)))
        super().__init__(model, drop=model.resolve_terms(drop), **traits)

    @property
    def reduced(self) -> Model:
        """The smaller model, on the same rows as `model`."""
        return self._result.reduced

    @property
    def test(self) -> FTest | None:
        """The test between the two, unless they are the same."""
        return self._result.test

    def _settle(self, state: State, changed: set[str]) -> None:
        state.drop = list(self._original.resolve_terms(state.drop))

    def _compute(self, state: State) -> Comparison:
        return self._compare(tuple(state.drop))

    def _tick(self, term: str, kept: bool) -> None:
        self.update(
            drop=[other for other in self._state.drop if other != term] + [term] * (not kept)
        )

    def _build(self) -> tuple[list[Panel], list[ipw.Widget]]:
        sums = self._sums = Panel(self.kit, left=80, most_ticks=5)
        self._shared, self._extra = sums.area(theme.BLUE, 1), sums.area(theme.VERMILION, 1)
        self._amounts = sums.words("start", x_offset=4)
        curve = self._curve = Panel(self.kit)
        self._tail = curve.area(theme.VERMILION, 0.55)
        self._density = curve.line(theme.BLUE)
        self._critical, self._observed = (
            curve.line(theme.GREY, 2, "dashed"),
            curve.line(theme.VERMILION),
        )
        self._marks = curve.words(y_offset=-12)
        ticks = [
            self._control(f"keep {term}", ipw.Checkbox, term, partial(self._tick, term))
            for term in self._original.terms
        ]
        return [sums.finish(), curve.finish()], ticks

    def _scene(self, scene: Scene, result: Comparison, state: State) -> None:
        for term in self._original.terms:
            scene.set(self._controls[f"keep {term}"], value=term not in state.drop)
        test = result.test if state.reveal else None
        smaller, full = result.reduced.rss, result.model.rss if state.reveal else np.nan
        self._sums.axis(scene, "x", "residual sum of squares (RSS)", (0, 1.03 * result.model.tss))
        self._sums.bar_names(scene, ["smaller", "full"])
        scene.set(
            self._shared, **_boxes([(0, full), (0, full)] if state.reveal else [(0, smaller)])
        )
        scene.set(self._extra, **_boxes([(full, smaller)] if test else []))
        amounts = [
            f"{text.number(rss) if np.isfinite(rss) else '?'} on {model.df_residual:,} df"
            for rss, model in ((smaller, result.reduced), (full, result.model))
        ]
        scene.set(self._amounts, **words([0, 0], [-0.28, 0.72], amounts))
        self._distribution(scene, result.test, state.reveal)

        formula = curve = ""
        if test:
            larger, rss = text.told_apart(test.rss_reduced, test.rss_full)
            template = (
                'F = <span class="rw-fraction"><i>(</i><span>({} − {}) / {}</span>'
                "<i>) / (</i><span>{} / {}</span><i>)</i></span> =\N{NO-BREAK SPACE}<b>{}</b>"
            )
            filled = larger, rss, test.df_num, rss, test.df_denom
            formula = text.html(template, *filled, text.number(test.f_value))
            template = "The curve is F by chance alone.<br>Its tail beyond ours is <b>p {}</b>"
            curve = text.html(template, text.p_value(test.p_value))
        scene.set(self._sums.caption, value=formula)
        scene.set(self._curve.caption, value=curve)
        scene.set(self._sentence, value=self._say(result, state))

    def _distribution(self, scene: Scene, test: FTest | None, reveal: bool) -> None:
        for mark in (self._density, self._tail, self._critical, self._observed):
            scene.set(mark, x=EMPTY, y=EMPTY)
        scene.set(self._marks, **words([], [], []))
        if test is None:
            self._curve.axis(scene, "x", "F", (0, 5))
            self._curve.axis(scene, "y", "density", (0, 1))
            return
        critical = test.critical_value()
        seen = test.f_value if reveal else 0
        end = min(max(1.8 * critical, 1.2 * seen), _FARTHEST * critical)
        x = end * np.linspace(0.002, 1, 240) ** 2
        density = test.density(x)
        # With one degree of freedom the density is infinite at 0.
        top = 1.3 * density[x > 0.1].max()
        density = np.minimum(density, 2 * top)
        self._curve.axis(scene, "x", f"F with {test.df_num} and {test.df_denom:,} df", (0, end))
        self._curve.axis(scene, "y", "density", (0, top))
        scene.set(self._density, x=x, y=density)
        scene.set(self._critical, x=floats([critical] * 2), y=floats([0, 0.5 * top]))
        labels = [(critical, 0.5 * top, "5%")]
        if reveal and seen < end:
            beyond = np.append(max(seen, x[0]), x[x > seen])
            tail = np.minimum(test.density(beyond), 2 * top)
            scene.set(self._tail, x=np.append(beyond, [end, seen]), y=np.append(tail, [0, 0]))
            scene.set(self._observed, x=floats([seen] * 2), y=floats([0, 0.8 * top]))
            labels.append(
                (np.clip(seen, 0.14 * end, 0.86 * end), 0.8 * top, f"F = {text.number(seen)}")
            )
        elif reveal:
            labels.append((0.78 * end, 0.1 * top, f"F = {text.number(seen)} →"))
        scene.set(self._marks, **words(*zip(*labels, strict=True)))

    def _say(self, result: Comparison, state: State) -> str:
        if result.test is None:
            return "The two models are the same. Untick a term to take it out of the smaller one."
        dropped, test = text.few(state.drop, "term"), result.test
        if not state.reveal:
            return text.html("Is the fit worse without {} than chance would explain?", dropped)
        opening = text.html("Without {}, the fit is", dropped)
        if not result.reduced.terms:
            opening = text.html("The overall F-test: with only the intercept, the fit is")
        verdict = "worse than" if test.p_value < 0.05 else "no worse than"
        template = "{} {} chance would explain at the 5% level: <b>{}</b>."
        return text.html(template, opening, verdict, text.f_result(test))

    def _hint(self) -> str:
        rows = self._original.n_rows
        return f"Ticked terms are in the smaller model. Both models use the same {rows:,} rows."

    def _build_more(self) -> list[ipw.Widget]:
        self._table = self.kit.readout()
        buttons = self.kit.row(
            self._button("drop_all", "Drop all", lambda: self.update(drop=self._original.terms)),
            self._button("reset", "Reset", self.reset),
            role="side",
        )
        return [self.kit.column(self._table), buttons]

    def _scene_of_more(self, scene: Scene, result: Comparison, state: State) -> None:
        smaller, rows = result.reduced.coefficients, []
        for name, (estimate, error, t, p, low, high) in result.model.table().iterrows():
            numbers = [
                text.number(value) for value in (smaller.get(name, np.nan), estimate, error, t)
            ]
            interval = f"{text.number(low)} to {text.number(high)}"
            rows.append([name, *numbers, text.p_value(p).removeprefix("= "), interval])
        heading = ["coefficient", "smaller", "full", "SE", "t", "p", "95% interval"]
        scene.set(self._table, value=text.table(heading, rows))


def _boxes(spans: list[tuple[float, float]]) -> dict[str, np.ndarray]:
    """Outlines of a bar for each span, from the top place down."""
    x = [[start, end, end, start] for start, end in spans]
    y = [np.add(place, [-0.1, -0.1, 0.35, 0.35]) for place in range(len(spans))]
    return {"x": floats(x), "y": floats(y)}
