"""The kernel's end of shim.js: it sends frames and coefficients ahead of the user's hand."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from typing import Any
from uuid import uuid4

import anywidget
import bqplot as bq
import ipywidgets as ipw
import numpy as np
from traitlets import Unicode

from regwidgets.fitting.held_fixed import Polynomial
from regwidgets.widgets.kit import Player, Slider
from regwidgets.widgets.panel import Range
from regwidgets.widgets.scene import Masked, Scene, Target, resolved, same

# Stands for the slope in a sentence that the browser completes.
BLANK = "\0"


@dataclass(frozen=True, eq=False)
class DragView:
    """One figure's answer to a drag. Each of `texts` has `BLANK` where its slope goes."""

    polynomials: dict[str, Polynomial]
    line: bq.Lines
    ring: bq.Scatter
    texts: dict[ipw.HTML, str]


@dataclass(frozen=True, eq=False)
class Drag:
    """All that it takes to follow a drag of any drawn point."""

    x: np.ndarray
    y: np.ndarray
    free: tuple[bool, bool]
    bounds: tuple[Range, Range]
    views: list[DragView]

    def move(self, index: int, point: dict[str, float]) -> tuple[float, float]:
        """How far a point has come when the pointer is at `point`, kept inside the axes."""
        dx = np.clip(point["x"], *self.bounds[0]) - self.x[index]
        dy = np.clip(point["y"], *self.bounds[1]) - self.y[index]
        return float(dx) * self.free[0], float(dy) * self.free[1]

    @property
    def targets(self) -> set[Target]:
        """What the browser changes as it follows."""
        found: set[Target] = set()
        for view in self.views:
            found |= {(view.line, "y"), (view.ring, "x"), (view.ring, "y")}
            found |= {(readout, "value") for readout in view.texts}
        return found


class Packer:
    """Gathers arrays into two binary buffers, and leaves references to them in the JSON."""

    def __init__(self) -> None:
        self._arrays: list[np.ndarray] = []
        self._places: dict[int, int] = {}
        self._length = 0
        self._bits = bytearray()
        self._last_mask: tuple[np.ndarray | None, int] = None, 0

    def __call__(self, value: Any) -> Any:
        if isinstance(value, Masked):
            if value.shown is not self._last_mask[0]:
                self._last_mask = value.shown, len(self._bits)
                self._bits += np.packbits(value.shown, bitorder="little").tobytes()
            return self(value.values) | {"mask": self._last_mask[1]}
        if not isinstance(value, np.ndarray):
            return value
        if value.dtype.kind != "f":
            return value.tolist()
        if id(value) not in self._places:
            self._places[id(value)] = self._length
            self._arrays.append(value)
            self._length += value.size
        rows = {"rows": len(value)} if value.ndim == 2 else {}
        return {"start": self._places[id(value)], "size": value.shape[-1], **rows}

    @property
    def buffers(self) -> list[bytes]:
        """The numbers and the masks. Neither is empty, since Jupyter would drop an empty one."""
        numbers = np.concatenate([*(array.ravel() for array in self._arrays), [0.0]])
        return [numbers.astype("<f8").tobytes(), bytes(self._bits) + b"\0"]


class Shim(anywidget.AnyWidget):
    """An invisible widget. Until its browser half reports in, everything goes by the kernel."""

    _esm = (files(__package__) / "shim.js").read_text(encoding="utf-8")

    # anywidget does not tell a module which model it belongs to.
    own_id = Unicode().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        own_id = uuid4().hex
        super().__init__(model_id=own_id, own_id=own_id, **traits)
        self.attached = False
        self.sliders: dict[str, Slider] = {}
        self.players: list[Player] = []
        self.points: bq.Scatter | None = None
        self.has_frames: set[str] = set()
        self._previewed: set[Target] = set()

    @property
    def moved_by_browser(self) -> set[Target]:
        """What may differ in the browser from the kernel's copy."""
        return self._previewed | {(self.points, axis) for axis in "xy" if self.points}

    def _tell(self, kind: str, buffers: list[bytes] | None = None, **content: Any) -> None:
        """Call the handler `kind` of shim.js."""
        if self.attached:
            self.send({"kind": kind, **content}, buffers)

    def greet(self) -> None:
        """Start afresh with a browser that has just shown the widget."""
        self.attached = True
        self.has_frames.clear()
        self.introduce()

    def introduce(self) -> None:
        """Name the parts that the browser is to take over."""
        self._tell(
            "attach",
            sliders={name: slider.model_id for name, slider in self.sliders.items()},
            players=[player.model_id for player in self.players],
            points=self.points and self.points.model_id,
        )

    def forget(self, names: list[str]) -> None:
        """Withdraw the drag's coefficients, and the frames of these sliders."""
        self.has_frames.difference_update(names)
        self._tell("forget", names=names)

    def drawn(self) -> None:
        """Say at which positions of the sliders the kernel has drawn."""
        self._tell("drawn", positions={name: slider.value for name, slider in self.sliders.items()})

    def send_frames(self, name: str, scene_at: Callable[[Any], Scene | None]) -> None:
        """Send what differs between the scenes at a slider's stops, unless that has been done."""
        if name in self.has_frames:
            return
        scenes = [scene_at(stop) for stop in self.sliders[name].stops]
        first, *rest = [scene for scene in scenes if scene is not None]
        targets = [
            target
            for target, value in first.items()
            if not all(same(resolved(value), resolved(scene[target])) for scene in rest)
        ]
        pack = Packer()
        frames = [scene and [pack(scene[target]) for target in targets] for scene in scenes]
        self._previewed.update(targets)
        self.has_frames.add(name)
        ids = [(widget.model_id, trait) for widget, trait in targets]
        self._tell("frames", pack.buffers, name=name, targets=ids, frames=frames)

    def send_drag(self, drag: Drag) -> None:
        """Send the coefficients of a drag."""
        pack = Packer()
        views = [
            {
                "polynomials": {
                    name: [pack(term) for term in terms] for name, terms in view.polynomials.items()
                },
                "line": view.line.model_id,
                "ring": view.ring.model_id,
                "texts": [
                    (readout.model_id, words.split(BLANK)) for readout, words in view.texts.items()
                ],
            }
            for view in drag.views
        ]
        points = {"x": pack(drag.x), "y": pack(drag.y)}
        self._previewed |= drag.targets
        self._tell("drag", pack.buffers, views=views, free=drag.free, bounds=drag.bounds, **points)
