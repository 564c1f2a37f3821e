"""Deciding whether a data column holds numbers or groups, and refusing what is neither."""

import re

import numpy as np
import pandas as pd
from pandas.api import types

from regwidgets.errors import ModelError
from regwidgets.fitting import limits
from regwidgets.fitting.names import not_found

# Text that a person would read as a number: "3,5", "1 200", "$4", "12%", "<0.1".
_NUMBER_LIKE = re.compile(r"[-+−<>~($€£ ]*[.,]?\d[\d.,' \xa0]*(?:[eE][-+]?\d+)?[%$€£) ]*")
_PLACEHOLDERS = {"?", "-", "--", ".", "na", "n/a", "nan", "null", "none", "missing", "#n/a"}


def as_frame(data: object) -> pd.DataFrame:
    """A private copy of `data`, with text column names."""
    if isinstance(data, dict):
        data = pd.DataFrame(data)
    if not isinstance(data, pd.DataFrame):
        raise ModelError(
            f"data must be a pandas DataFrame, not {type(data).__name__}. "
            "Read a file with pandas.read_csv first."
        )
    limits.require_size(len(data), 1)
    frame = data.copy()
    if not all(isinstance(name, str) for name in frame.columns):
        frame.columns = frame.columns.map(str)
    return frame


def read_column(data: pd.DataFrame, name: str, as_groups: bool) -> np.ndarray | pd.Categorical:
    """The column as floats (NaN where missing) or as groups."""
    if name not in data.columns:
        raise not_found(name, data.columns, "column", "the data")
    column = data[name]
    if isinstance(column, pd.DataFrame):
        raise ModelError(
            f"The data has {column.shape[1]} columns named {name!r}. Rename or drop one."
        )
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array
    if types.is_numeric_dtype(column) and not types.is_complex_dtype(column):
        return _groups(column) if as_groups else column.to_numpy(dtype=float, na_value=np.nan)
    if column.dtype.kind in "cmM" and not as_groups:
        raise ModelError(
            f"Column {name!r} holds {column.dtype} values. Turn it into plain numbers first (for "
            f"dates, the days since the first), or write C({name}) to use it as groups."
        )
    return _read_objects(column, as_groups)


def _groups(column: pd.Series) -> pd.Categorical:
    groups = pd.Categorical(column)
    levels = groups.categories
    if types.is_float_dtype(levels) and all(float(level).is_integer() for level in levels):
        # One missing value turns codes into floats; that should not rename group 2 to 2.0.
        return groups.rename_categories([int(level) for level in levels])
    return groups


def _read_objects(column: pd.Series, as_groups: bool) -> np.ndarray | pd.Categorical:
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:
        raise ModelError(
            f"Column {column.name!r} holds lists or the like. Give each row a single value."
        ) from None
    values = [value.strip() if isinstance(value, str) else value for value in distinct]
    # The final None is what the code -1, a missing value, picks.
    cleaned = pd.Series([None if value == "" else value for value in values] + [None], dtype=object)
    present = cleaned.notna()
    if not as_groups:
        numbers = pd.to_numeric(cleaned, errors="coerce").astype(float)
        stray = cleaned[present & numbers.isna()]
        if stray.empty:
            return numbers.to_numpy()[codes]
        words = [str(value) for value in cleaned[present]]
        words = [word for word in words if word.casefold() not in _PLACEHOLDERS]
        if 2 * sum(bool(_NUMBER_LIKE.fullmatch(word)) for word in words) > len(words):
            row = column.index[np.argmax(codes == stray.index[0])]
            raise ModelError(
                f"Column {column.name!r} looks like numbers, but {stray.iloc[0]!r} in row {row} is "
                "not one. Correct it, or read the file again with na_values= or decimal=','. "
                f"If the values are groups, write C({column.name})."
            )
    return pd.Categorical(cleaned.to_numpy()[codes])
