"""The widgets: one module each, over a shared base, theme and static renderer."""

import anywidget
import bqplot
import ipywidgets

from regwidgets.widgets.kit import Kit


def _wake_browser() -> None:
    """Have the browser fetch each library's JavaScript while the kernel imports statsmodels.

    It does so when the first widget of a library opens, and on a slow link that takes as long.
    """
    kit = Kit()
    for kind in (bqplot.Tooltip, bqplot.LinearScale, ipywidgets.HTML, anywidget.AnyWidget):
        kit.keep(kind())
    kit.close()


_wake_browser()
