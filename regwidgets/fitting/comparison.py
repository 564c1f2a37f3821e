"""A model beside a smaller one that keeps to the hierarchy principle."""

from dataclasses import dataclass

from regwidgets.errors import ModelError
from regwidgets.fitting.f_test import FTest, compare
from regwidgets.fitting.model import Model
from regwidgets.fitting.names import listing


@dataclass(frozen=True, eq=False)
class Comparison:
    """The full and the reduced model on the same rows. With nothing dropped there is no test."""

    model: Model
    reduced: Model
    test: FTest | None


def compare_without(model: Model, drop: list[str]) -> Comparison:
    """Compare `model` with itself less the terms in `drop`."""
    for term in drop:
        if kept := [name for name in model.built_on(term) if name not in drop]:
            raise ModelError(
                f"The hierarchy principle: a model with {listing(kept)} keeps {term} too, or its "
                "fit would depend on where zero lies or on the reference group. "
                f"So {term} is first in and last out."
            )
    if not drop:
        return Comparison(model, model, None)
    reduced = model.without(drop)
    return Comparison(model, reduced, compare(model._solution, reduced._solution))
