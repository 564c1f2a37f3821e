"""Tail areas for a statistic that was worked out by hand."""

from scipy import special


def f_tail(f_value: float, df_num: int, df_denom: int) -> float:
    """The chance of an F at least this large, if the dropped terms do nothing.

    Examples
    --------
    >>> round(f_tail(4.0, 2, 20), 4)
    0.0346
    """
    return float(special.fdtrc(df_num, df_denom, f_value))
