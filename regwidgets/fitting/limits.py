"""How large a request may be. Anything larger is refused before the work starts."""

from numbers import Integral

from regwidgets.errors import ModelError

MAX_ROWS = 1_000_000
MAX_COLUMNS = 500
MAX_CELLS = 25_000_000
MAX_LEVELS = 100
MAX_FORMULA_LENGTH = 5_000
MAX_RESAMPLES = 100_000
MAX_RESAMPLED_ROWS = 200_000_000


def require_at_most(count: int, limit: int, what: str, advice: str) -> None:
    """Refuse `count` of `what` if that is past `limit`."""
    if count > limit:
        raise ModelError(f"{count:,} {what} are more than the limit of {limit:,}. {advice}")


def require_size(n_rows: int, n_columns: int) -> None:
    """Refuse a design matrix that is too large."""
    require_at_most(n_rows, MAX_ROWS, "rows", "Take a sample with data.sample(...).")
    require_at_most(n_columns, MAX_COLUMNS, "model columns", "Use fewer terms or groups.")
    require_at_most(
        n_rows * n_columns, MAX_CELLS, "values (rows × columns)", "Use fewer rows or columns."
    )


def whole_number(name: str, value: object, least: int) -> int:
    """Return the argument `name` as an int, or say what is wrong with it."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ModelError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)
