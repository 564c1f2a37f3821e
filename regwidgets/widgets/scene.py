"""A scene: the values that marks, readouts and controls should have for one state."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from ipywidgets import Widget

Target = tuple[Widget, str]


@dataclass(frozen=True, eq=False)
class Masked:
    """Coordinates of which only those `shown` are drawn. Frames share `values`."""

    values: np.ndarray
    shown: np.ndarray


class Scene(dict[Target, Any]):
    """Values by widget and trait, in the order in which to assign them."""

    def set(self, widget: Widget, /, **values: Any) -> None:
        """Give traits of `widget` their values."""
        for name, value in values.items():
            self[widget, name] = value

    def assign(self, resend: Collection[Target] = ()) -> None:
        """Make it so, with one message for each widget that changes.

        The browser may have moved the targets in `resend` on its own, so they are sent even if
        the kernel's copy already has the value.
        """
        by_widget: dict[Widget, dict[str, Any]] = {}
        for (widget, name), value in self.items():
            by_widget.setdefault(widget, {})[name] = resolved(value)
        for widget, values in by_widget.items():
            with widget.hold_sync():
                for name, value in values.items():
                    if not same(getattr(widget, name), value):
                        setattr(widget, name, value)
                # ipywidgets would send these in a set's order, and the browser acts on each in
                # turn. Sorted, a slider's max precedes its value, and tick labels their ticks.
                stale = {name for name in values if (widget, name) in resend}
                widget.send_state(sorted(widget._states_to_send | stale))
                widget._states_to_send.clear()


def resolved(value: Any) -> Any:
    """The value as a trait holds it."""
    return value.values[value.shown] if isinstance(value, Masked) else value


def same(first: Any, second: Any) -> bool:
    """Whether two trait values are equal, counting NaN as equal to itself."""
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        first, second = np.asarray(first), np.asarray(second)
        numeric = first.dtype.kind == second.dtype.kind == "f"
        return first is second or np.array_equal(first, second, equal_nan=numeric)
    return bool(first == second)
