"""Widgets and self-checking exercises for teaching multiple regression.

Names load on first use, so a notebook pays only for the libraries that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from regwidgets import datasets as datasets
    from regwidgets import questions as questions
    from regwidgets.errors import CheckerError as CheckerError
    from regwidgets.errors import ModelError as ModelError
    from regwidgets.errors import RegwidgetsError as RegwidgetsError
    from regwidgets.errors import WrongAnswer as WrongAnswer
    from regwidgets.fitting import Model as Model
    from regwidgets.fitting import fit as fit
    from regwidgets.questions import Worksheet as Worksheet
    from regwidgets.widgets.added_variable import AddedVariablePlot as AddedVariablePlot
    from regwidgets.widgets.collinearity import CollinearityBootstrap as CollinearityBootstrap
    from regwidgets.widgets.comparison import ModelComparison as ModelComparison
    from regwidgets.widgets.noise import NoiseSlider as NoiseSlider
    from regwidgets.widgets.simpson import SimpsonView as SimpsonView

_SUBPACKAGES = ("datasets", "questions")
_HOMES = {
    "AddedVariablePlot": "widgets.added_variable",
    "CheckerError": "errors",
    "CollinearityBootstrap": "widgets.collinearity",
    "Model": "fitting",
    "ModelComparison": "widgets.comparison",
    "ModelError": "errors",
    "NoiseSlider": "widgets.noise",
    "RegwidgetsError": "errors",
    "SimpsonView": "widgets.simpson",
    "Worksheet": "questions",
    "WrongAnswer": "errors",
    "fit": "fitting",
}
__all__ = [*_SUBPACKAGES, *_HOMES]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in _SUBPACKAGES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
