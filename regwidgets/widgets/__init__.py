"""The widgets: one module each, over a shared base, theme and static renderer."""

import bqplot
import ipywidgets

from regwidgets.widgets.kit import Kit


def _wake_browser() -> None:
    """Have the browser fetch bqplot's and ipywidgets' JavaScript while the kernel is importing.

    It does so when the first widget of a library opens. On a slow link that takes as long as
    importing statsmodels, so the two had better overlap.
    """
    kit = Kit()
    for kind in (bqplot.Tooltip, bqplot.LinearScale, ipywidgets.HTML):
        kit.keep(kind())
    kit.close()


_wake_browser()
