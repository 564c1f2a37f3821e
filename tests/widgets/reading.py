"""Reading what a widget has drawn."""

import numpy as np


def slopes(lines):
    """The slope of each straight line in a bqplot mark."""
    return np.squeeze(np.diff(lines.y) / np.diff(lines.x)).tolist()


def dots(mark):
    """The points of a mark that draws separate dots, as rows of x and y."""
    return np.column_stack([mark.x, mark.y])[1::2]


def drop(plot, index, x, y, event="drag_end"):
    """Send what bqplot's browser half sends when a point is let go."""
    message = {"event": event, "index": index, "point": {"x": x, "y": y}}
    plot.points._handle_custom_msgs(None, message)
