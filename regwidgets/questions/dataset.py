"""An instructor's data set, checked as a whole before any student's rows are drawn from it."""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from regwidgets.errors import CheckerError, ModelError
from regwidgets.fitting.columns import read_column
from regwidgets.fitting.expressions import Use
from regwidgets.fitting.formula import parse
from regwidgets.questions.key import Question


def own_copy(data: object) -> pd.DataFrame:
    """Copy the data without its empty rows, which must not count towards anyone's share."""
    table = data.dropna(how="all").copy() if isinstance(data, pd.DataFrame) else pd.DataFrame()
    if table.empty:
        raise CheckerError("A Worksheet's data must be a pandas DataFrame with rows in it.")
    if len(table.columns) == 1 and (found := re.search("[;\t]", str(table.columns[0]))):
        raise CheckerError(
            f"The data has only one column, {table.columns[0]!r}. Read the file again with "
            f"sep={found[0]!r}, and with decimal=',' if its numbers have decimal commas."
        )
    return table


def require_readable(
    table: pd.DataFrame, questions: Mapping[str, Question], supplied: Collection[str]
) -> None:
    """Refuse a column that a question's formula cannot use in every row.

    Otherwise a stray row, such as one of units, would fail only the students who draw it.
    `supplied` names the columns that the worksheet adds.
    """
    checked: set[Use] = set()
    frame = table.rename(columns=str)
    for name, question in questions.items():
        if not isinstance(formula := getattr(question, "formula", None), str):
            continue
        try:
            for use in parse(formula, (*frame.columns, *supplied)).uses:
                if use not in checked and use.column not in supplied:
                    _require_plain(frame, use)
                    checked.add(use)
        except ModelError as error:
            raise CheckerError(
                f"Question {name!r} cannot read the worksheet's data. {error}"
            ) from None


def _require_plain(table: pd.DataFrame, use: Use) -> None:
    """The checker forgives untidy text, but a student's statsmodels would fit another model."""
    values, column = read_column(table, use.column, use.as_groups), table[use.column]
    if isinstance(values, pd.Categorical):
        if len(values.unique().dropna()) != column.nunique():
            raise ModelError(
                f"Column {use.column!r} has groups that are blank or differ only in spaces. "
                "Strip the spaces, and make blanks missing values."
            )
    elif not is_numeric_dtype(column):
        raise ModelError(
            f"Column {use.column!r} stores its numbers as text or objects, which statsmodels "
            "would take for groups. Convert it with pd.to_numeric."
        )
    elif (infinite := np.isinf(values)).any():
        raise ModelError(
            f"Column {use.column!r} is infinite in row {table.index[infinite.argmax()]}. "
            "Correct that row or leave it out."
        )
