"""The one look that all widgets share. Sizes and layout are in theme.css."""

from importlib.resources import files

import numpy as np

# Okabe and Ito's colours for colour-blind readers, with the blue lightened to show on black.
BLUE, VERMILION, GREEN, PINK, ORANGE, SKY = (
    "#1783cc",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
)
GREY = "#8a8a8a"
# The text colour of the notebook's theme; black on paper.
INK = "var(--rw-ink)"
ON_PAPER = {INK: "#1a1a1a"}

# bqplot's name for each shape, with its sign in a legend and its matplotlib marker.
SHAPES = {
    "circle": ("●", "o"),
    "triangle-up": ("▲", "^"),
    "square": ("■", "s"),
    "diamond": ("◆", "d"),
    "triangle-down": ("▼", "v"),
    "cross": ("✚", "P"),
}
_COLOURS = (BLUE, VERMILION, GREEN, PINK, ORANGE, SKY)
_RAMP = (BLUE, GREY, VERMILION)

CSS = (files(__package__) / "theme.css").read_text(encoding="utf-8")


def group_style(number: int) -> tuple[str, str]:
    """The colour and shape of a group. Colours repeat after six, each with another shape."""
    count = len(_COLOURS)
    return _COLOURS[number % count], list(SHAPES)[(number + 3 * (number // count)) % count]


def ramp(values: np.ndarray, anchors: np.ndarray) -> list[str]:
    """Colours that run from blue at the first of three `anchors` to vermilion at the last."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in _RAMP])
    channels = np.column_stack([np.interp(values, anchors, stop) for stop in stops.T])
    return [f"#{bytes(colour).hex()}" for colour in channels.round().astype(np.uint8)]
