"""Naming the rows of a data set, even when their labels repeat."""

from collections.abc import Hashable
from difflib import get_close_matches
from typing import Any

import pandas as pd

from regwidgets.errors import ModelError


class Rows:
    """A row's key is its index label or, where labels repeat, its position among the rows used."""

    def __init__(self, index: pd.Index) -> None:
        self._labels = index.to_flat_index()
        self._keys = self._labels if index.is_unique else pd.RangeIndex(len(index))

    def key(self, position: int) -> Hashable:
        """The key of the row at `position`."""
        return self._keys[position : position + 1].tolist()[0]

    def position(self, key: Any) -> int:
        """The position of the row with this key."""
        if isinstance(key, Hashable) and key in self._keys:
            found = self._keys.get_loc(key)
            if not isinstance(found, slice):
                return int(found)
        if self._keys is not self._labels:
            last = len(self._keys) - 1
            raise ModelError(f"Row labels repeat here, so give a position from 0 to {last}.")
        near = get_close_matches(str(key), [str(label) for label in self._labels[:2000]], n=1)
        advice = f"Did you mean {near[0]!r}?" if near else "Give a label from the data's index."
        raise ModelError(f"The fit has no row {key!r}. {advice}")

    def name(self, position: int) -> str:
        """The row as the screen shows it."""
        label = self._labels[position]
        if self._keys is not self._labels:
            return f"{label} (#{position})"
        return f"row {label}" if pd.api.types.is_number(label) else str(label)
