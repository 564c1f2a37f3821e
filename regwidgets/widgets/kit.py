"""Makes the ipywidgets parts of one widget, and closes every one of them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import ipywidgets as ipw
from traitlets import Bool, CInt

W = TypeVar("W", bound=ipw.Widget)
HIDDEN = "rw-hidden"


class Slider(ipw.IntSlider):
    """A slider whose positions stand for the entries of `stops`."""

    # The browser runs ahead of the kernel, and an echo of an old position would pull it back.
    value = CInt(0).tag(sync=True, echo_update=False)
    stops: Sequence[Any] = ()


class Player(ipw.Play):
    """The browser-side clock of an animation. It runs ahead of the kernel as a `Slider` does."""

    value = CInt(0).tag(sync=True, echo_update=False)
    playing = Bool(False).tag(sync=True, echo_update=False)


class Kit:
    """Each part is a comm that the browser must open, so parts share one layout and one style."""

    def __init__(self) -> None:
        self.layout = ipw.Layout()
        self._styles: dict[type, ipw.Widget] = {}
        self._parts: list[ipw.Widget] = [self.layout]

    def keep(self, part: W) -> W:
        """Close `part` along with the rest."""
        self._parts.append(part)
        return part

    def make(self, kind: type[W], *classes: str, **traits: Any) -> W:
        """Make a part that theme.css styles by its `classes`."""
        if style := getattr(kind, "style", None):
            if style.klass not in self._styles:
                self._styles[style.klass] = style.klass()
            traits["style"] = self._styles[style.klass]
        return self.keep(kind(layout=self.layout, _dom_classes=classes, **traits))

    def control(self, kind: type[W], description: str = "", **traits: Any) -> W:
        """Make something to click, type in or slide."""
        if kind is ipw.Checkbox:
            traits["indent"] = False
        if kind is Slider:
            traits["readout"] = False
        return self.make(kind, "rw-control", description=description, **traits)

    def readout(self, role: str = "text") -> ipw.HTML:
        """Make a place for words."""
        return self.make(ipw.HTML, f"rw-{role}")

    def row(self, *children: ipw.Widget, role: str = "row") -> ipw.HBox:
        """Put parts side by side, wrapping where there is no room."""
        return self.make(ipw.HBox, *{"rw-row", f"rw-{role}"}, children=children)

    def column(self, *children: ipw.Widget) -> ipw.VBox:
        """Stack parts."""
        return self.make(ipw.VBox, "rw-column", children=children)

    def close(self) -> None:
        """Close the parts, and the scales, axes and styles that they made for themselves."""
        found: dict[int, ipw.Widget] = {}

        def collect(part: ipw.Widget) -> None:
            if id(part) not in found:
                found[id(part)] = part
                # A user may have put widgets of their own into one of our boxes or figures.
                own = [name for name in part.keys if name not in ("children", "marks")]
                for inner in _widgets_in(getattr(part, name) for name in own):
                    collect(inner)

        for part in self._parts:
            collect(part)
        for part in reversed(found.values()):
            part.close()


def _widgets_in(values: Iterable[Any]) -> Iterator[ipw.Widget]:
    for value in values:
        if isinstance(value, ipw.Widget):
            yield value
        elif isinstance(value, list | tuple | dict):
            yield from _widgets_in(value.values() if isinstance(value, dict) else value)


def classes_of(part: ipw.DOMWidget, visible: bool) -> tuple[str, ...]:
    """The CSS classes that show or hide `part`."""
    return (*(name for name in part._dom_classes if name != HIDDEN), *[HIDDEN] * (not visible))
