"""Significant digits: how close is close enough, and how numbers get written down."""

import math

# Right routes differ in their last bits, and by this much where one passes through float32.
_ARITHMETIC = 2e-7


def rounded(value: float, digits: int) -> float:
    """Round to significant digits.

    >>> rounded(-1.290635, 4), rounded(1308984.0, 4)
    (-1.291, 1309000.0)
    """
    return float(f"{value:.{digits - 1}e}")


def tolerance(value: float, digits: int) -> float:
    """Return half a unit in the last of `digits` significant digits of `value`."""
    if value == 0:
        return 0.0
    unit = 10.0 ** (math.floor(math.log10(abs(value))) - digits + 1)
    return unit / 2 + abs(value) * 1e-12


def digits_shown(value: float) -> int:
    """Count significant digits, without trailing zeros.

    >>> digits_shown(0.0490), digits_shown(15.04)
    (2, 4)
    """
    return len(f"{abs(value):.11e}".partition("e")[0].replace(".", "").rstrip("0"))


def same(first: float, second: float) -> bool:
    """Tell whether two numbers differ by no more than arithmetic does."""
    return math.isclose(first, second, rel_tol=_ARITHMETIC)


def is_rounding_of(written: float, value: float, digits: int) -> bool:
    """Tell whether `written` is `value` itself, or `value` rounded to `digits` or more."""
    shown = max(digits, digits_shown(written))
    return same(written, value) or abs(written - value) <= tolerance(value, shown)


def as_in_summary(value: float, decimals: int) -> float:
    """Round as the coefficient table of statsmodels' ``summary()`` does."""
    return round(value, decimals) if 1e-4 <= abs(value) < 1e4 else rounded(value, decimals)
