"""All the statistics in regwidgets. Nothing here knows about Jupyter.

To learn the method, read ``solve`` (least squares itself), then ``model`` (tables and tests).
"""

from regwidgets.fitting.f_test import FTest
from regwidgets.fitting.model import Model, fit
from regwidgets.fitting.solve import Solution, least_squares

__all__ = ["FTest", "Model", "Solution", "fit", "least_squares"]
