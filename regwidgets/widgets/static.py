"""Draws any widget's marks with matplotlib, for slides and handouts."""

import textwrap
from collections.abc import Sequence
from io import BytesIO
from itertools import cycle
from typing import Any

import bqplot as bq
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from regwidgets.widgets import text, theme
from regwidgets.widgets.panel import Panel

_POINTS_PER_PIXEL = 0.75
_DASHES = {"solid": "-", "dashed": "--", "dotted": ":", "dash_dotted": "-."}
_ALIGN = {"start": "left", "middle": "center", "end": "right"}
# matplotlib would typeset whatever stands between two dollar signs in a column name.
_LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


class Snapshot(Figure):
    """A matplotlib figure that shows itself in a notebook without pyplot."""

    def _repr_png_(self) -> bytes:
        self.savefig(stream := BytesIO(), format="png")
        return stream.getvalue()


def render(panels: Sequence[Panel], title: str, note: str) -> Figure:
    """Draw the visible marks of `panels` in rows of two."""
    n_columns = min(2, len(panels))
    n_rows = -(-len(panels) // n_columns)
    figure = Snapshot(figsize=(11, 1.4 + 4.2 * n_rows), layout="constrained")
    FigureCanvasAgg(figure)
    figure.suptitle(textwrap.fill(title, 95), fontsize=15, **_LITERAL)
    if note:
        figure.supxlabel(textwrap.fill(note, 130), fontsize=11, **_LITERAL)
    for number, panel in enumerate(panels, start=1):
        axes = figure.add_subplot(n_rows, n_columns, number)
        lines = text.plain(panel.caption.value).splitlines()
        caption = "\n".join(textwrap.fill(line, 116 // n_columns) for line in lines)
        axes.set_title(caption, fontsize=12, **_LITERAL)
        _draw_panel(axes, panel)
    return figure


def _draw_panel(axes: Axes, panel: Panel) -> None:
    origin = {}
    for name, side, limit in (("x", axes.xaxis, axes.set_xlim), ("y", axes.yaxis, axes.set_ylim)):
        axis = panel.axes[name]
        origin[name] = axis.scale.min - panel.scales[name].min
        limit(axis.scale.min, axis.scale.max)
        side.set_label_text(axis.label, fontsize=13, **_LITERAL)
        if axis.tick_labels:
            side.set_ticks(list(axis.tick_labels), list(axis.tick_labels.values()), **_LITERAL)
    axes.tick_params(labelsize=12)
    axes.spines[["top", "right"]].set_visible(False)
    ends = "butt" if "rw-bars" in panel.box._dom_classes else "round"
    for layer, mark in enumerate(panel.figure.marks):
        if mark.visible and mark.x.size:
            x, y = mark.x + origin["x"], mark.y + origin["y"]
            colours = [theme.ON_PAPER.get(colour, colour) for colour in mark.colors]
            if isinstance(mark, bq.Lines):
                _draw_lines(axes, mark, x, y, colours, layer, ends)
            elif isinstance(mark, bq.Scatter):
                _draw_points(axes, mark, x, y, colours, layer)
            elif isinstance(mark, bq.Label):
                _draw_words(axes, mark, x, y, layer)
    if axes.get_legend_handles_labels()[0]:
        for entry in axes.legend(fontsize=11).get_texts():
            entry.set(**_LITERAL)


def _legend(mark: bq.Mark) -> str | None:
    # A leading space keeps matplotlib from skipping a name that starts with an underscore.
    return f" {mark.labels[0]}" if mark.labels else None


def _draw_lines(
    axes: Axes,
    mark: bq.Lines,
    x: np.ndarray,
    y: np.ndarray,
    colours: list[str],
    layer: int,
    ends: str,
) -> None:
    width = mark.stroke_width * _POINTS_PER_PIXEL
    curves = zip(*np.broadcast_arrays(np.atleast_2d(x), np.atleast_2d(y)), strict=True)
    for number, ((xs, ys), colour) in enumerate(zip(curves, cycle(colours))):
        style: dict[str, Any] = {
            "color": colour,
            "zorder": layer,
            "label": None if number else _legend(mark),
        }
        if mark.fill == "inside":
            axes.fill(xs, ys, alpha=mark.fill_opacities[0], linewidth=0, **style)
            continue
        style["alpha"] = mark.opacities[0] if len(mark.opacities) else 1
        if np.isnan(xs[::2]).all():
            axes.plot(xs, ys, "o", markersize=width, markeredgewidth=0, **style)
        else:
            dashes = _DASHES[mark.line_style]
            axes.plot(xs, ys, dashes, linewidth=width, solid_capstyle=ends, **style)


def _draw_points(
    axes: Axes, mark: bq.Scatter, x: np.ndarray, y: np.ndarray, colours: list[str], layer: int
) -> None:
    axes.scatter(
        x,
        y,
        s=mark.default_size * _POINTS_PER_PIXEL,
        marker=theme.SHAPES[mark.marker][1],
        facecolors=colours if mark.fill else "none",
        edgecolors=theme.ON_PAPER.get(mark.stroke, mark.stroke) or colours,
        linewidths=mark.stroke_width * _POINTS_PER_PIXEL,
        alpha=float(mark.opacities[0]),
        zorder=layer,
        label=_legend(mark),
    )


def _draw_words(axes: Axes, mark: bq.Label, x: np.ndarray, y: np.ndarray, layer: int) -> None:
    offset = (mark.x_offset * _POINTS_PER_PIXEL, -mark.y_offset * _POINTS_PER_PIXEL)
    for place, words in zip(zip(x, y, strict=True), mark.text, strict=True):
        axes.annotate(
            str(words),
            place,
            offset,
            textcoords="offset points",
            ha=_ALIGN[mark.align],
            va="center",
            fontsize=11,
            zorder=layer,
            **_LITERAL,
        )
