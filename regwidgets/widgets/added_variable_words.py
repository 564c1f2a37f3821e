"""What the added-variable plot says about one predictor."""

from dataclasses import dataclass

from markupsafe import Markup

from regwidgets.fitting import Model, editing
from regwidgets.widgets import text


@dataclass(frozen=True)
class Words:
    """Labels and sentences that are true for this kind of column.

    `others` names what is held fixed. `ties` are terms made from the same data as the column.
    `obstacles` say why points cannot move sideways, and why not up and down.
    """

    column: str
    outcome: str
    others: str
    ties: str
    indicator: bool
    obstacles: tuple[str, str]

    @classmethod
    def of(cls, model: Model, column: str) -> "Words":
        """Work out the wording for a column of `model`."""
        own = editing.term_of(model, column).name
        others = [term for term in model.terms if term != own]
        others += editing.siblings(model, column)
        sideways, upwards = editing.why_fixed(model, column), editing.why_fixed(model, None)
        return cls(
            column,
            model.outcome,
            text.few(others, "other predictor"),
            text.few(editing.companions(model, column), "other term"),
            editing.is_indicator(model, column),
            (
                f"Points do not move sideways: {sideways}." if sideways else "",
                f"Points do not move up or down: {upwards}." if upwards else "",
            ),
        )

    def axes(self, stage: str) -> tuple[str, str]:
        """The labels of the horizontal and the vertical axis."""
        left = "{}, residual" if self.others else "{}, centred"
        return (
            self.column if stage == "raw" else left.format(self.column),
            left.format(self.outcome) if stage == "residual_both" else self.outcome,
        )

    def title(self, stage: str) -> str:
        """What the slope of this stage is."""
        return "Slope alone" if stage == "raw" or not self.others else "Slope, others held fixed"

    def sentence(self, stage: str, slope: str) -> Markup:
        """Read the slope out."""
        if self.ties and stage != "raw":
            # One column cannot change while another that is made from it stays fixed.
            template = (
                "The coefficient of {} is <b>{}</b>. Read it together with {}, not on its own."
            )
            return text.html(template, self.column, slope, self.ties)
        opening = "Ignoring {}, " if stage == "raw" else "With {} held fixed, "
        change = "one more unit of {}"
        if self.indicator:
            change = "a 1 in place of a 0 in {}"
        return text.html(
            "{}{} goes with a change of <b>{}</b> in {}.",
            text.html(opening if self.others else "Here, ", self.others),
            text.html(change, self.column),
            slope,
            self.outcome,
        )

    def question(self, stage: str) -> Markup:
        """Ask for the slope."""
        template = "What will the slope of {} be, with {} held fixed?"
        return text.html(template, self.column, (stage != "raw" and self.others) or "nothing")
