"""Numbers and sentences for the screen. Whatever is put into a template stays text."""

import math
from collections.abc import Iterable, Sequence

from markupsafe import Markup

from regwidgets.fitting import FTest
from regwidgets.fitting.lines import Estimate
from regwidgets.fitting.names import listing
from regwidgets.widgets import theme

NOTHING = "–"
WHAT_IF = Markup('<span class="rw-what-if">What if:</span> ')


def html(template: str, *values: object) -> Markup:
    """Fill the ``{}`` of a trusted template with escaped values."""
    return Markup(template).format(*values)


def plain(markup: str) -> str:
    """The words of a readout, without its markup."""
    lines = (Markup(line).striptags() for line in str(markup).split("<br>"))
    return "\n".join(filter(None, lines))


def number(value: float, digits: int = 4) -> str:
    """Show `digits` significant digits, and every digit before the point. shim.js matches this."""
    size = abs(value)
    if not math.isfinite(size):
        return NOTHING
    if size == 0:
        return "0"
    if size < 1e-4 or size >= 1e9:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return f"{mantissa}e{int(exponent):+}".replace("-", "−")
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(size)))}f}".replace("-", "−")


def in_common(values: Sequence[float]) -> list[str]:
    """A total and its parts to the same last digit, and to one at which they still add up."""
    largest = max(map(abs, values))
    if not 1e-4 <= largest < 1e9:
        return [number(value) for value in values]
    fewest = max(0, 3 - math.floor(math.log10(largest)))
    for decimals in range(fewest, fewest + 5):
        total, *parts = (round(value, decimals) for value in values)
        if not round(total - sum(parts), decimals):
            break
    return [f"{value:z,.{decimals}f}".replace("-", "−") for value in values]


def told_apart(larger: float, smaller: float) -> tuple[str, str]:
    """Two positive numbers, with enough digits to give four of their difference."""
    lost = math.floor(math.log10(larger / (larger - smaller))) if larger > smaller else 0
    digits = min(5 + lost, 12)
    return number(larger, digits), number(smaller, digits)


def share(value: float) -> str:
    """An R² to three decimals."""
    return f"{value:z.3f}".replace("-", "−") if abs(value) < 100 else number(value, 3)


def p_value(value: float) -> str:
    """A p-value, with the relation that goes before it."""
    return "< 1e−300" if value < 1e-300 else f"= {number(value, 3)}"


def f_result(test: FTest) -> str:
    """An F-test as a paper reports it."""
    degrees = f"{test.df_num}, {test.df_denom}"
    parts = f"F({degrees}) = {number(test.f_value)}", f"p {p_value(test.p_value)}"
    return ", ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in parts)


def counted(count: int, noun: str) -> str:
    """``1 row`` or ``2 rows``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def few(names: Sequence[str], noun: str) -> str:
    """The names if they are short enough to read aloud, or else how many there are."""
    words = listing(names)
    return words if len(words) <= 36 or len(names) == 1 else counted(len(names), noun)


def slope_caption(title: str, slope: Estimate | str) -> Markup:
    """A slope with its interval or, given only its digits during a drag, without."""
    if isinstance(slope, str):
        return html("{}: <b>{}</b><br>95% interval on release", title, slope)
    ends = number(slope.low), number(slope.high)
    return html("{}: <b>{}</b><br>95% interval {} to {}", title, number(slope.value), *ends)


def key(colour: str, shape: str, label: str) -> Markup:
    """One entry of a legend."""
    template = '<span class="rw-key"><span aria-hidden="true" style="color:{}">{}</span> {}</span> '
    return html(template, colour, theme.SHAPES[shape][0], label)


def table(heading: Iterable[object], rows: Iterable[Sequence[object]]) -> Markup:
    """A table whose first column names the rows. It scrolls if it has to."""
    head = Markup().join(html('<th scope="col">{}</th>', cell) for cell in heading)
    body = Markup().join(
        html('<tr><th scope="row">{}</th>' + "<td>{}</td>" * (len(row) - 1) + "</tr>", *row)
        for row in rows
    )
    frame = '<div class="rw-scroll" tabindex="0"><table><thead><tr>{}</tr></thead>{}</table></div>'
    return html(frame, head, html("<tbody>{}</tbody>", body))


def label(text: str) -> str:
    """Text for a control's label, which Jupyter would otherwise typeset as mathematics."""
    text = text.replace("\\", "\\\N{WORD JOINER}")
    return text.replace("$", "\N{FULLWIDTH DOLLAR SIGN}") if text.count("$") > 1 else text
