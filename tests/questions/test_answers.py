import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regwidgets.questions import Answer, read_answer


@pytest.mark.parametrize(
    "value",
    [
        1.5,
        np.float64(1.5),
        np.float32(1.5),
        Decimal("1.5"),
        Fraction(3, 2),
        np.array(1.5),
        np.array([1.5]),
        np.array([[1.5]]),
        np.array([1.5], dtype=object),
        [1.5],
        (1.5,),
        [np.array([1.5])],
        pd.Series([1.5], index=["x"]),
        pd.Series([1.5], dtype="Float64"),
        pd.DataFrame({"coef": [1.5]}),
        {"x": 1.5},
    ],
    ids=repr,
)
def test_one_number_in_any_wrapping(value):
    assert read_answer(value).values == (1.5,)


class Explosive:
    def __getattr__(self, name):
        raise SystemExit


def nested_in_itself():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("value", "problem"),
    [
        (..., "blank"),
        ([..., ...], "blank"),
        (None, "none"),
        (float("nan"), "nan"),
        (pd.NA, "nan"),
        (np.ma.masked_array([1.0], mask=[True]), "nan"),
        (-np.inf, "infinite"),
        (True, "boolean"),
        (np.bool_(False), "boolean"),
        (pd.Series([True]), "boolean"),
        ("1.5", "text"),
        (np.str_("1.5"), "text"),
        ([], "empty"),
        (np.ones((3, 3)), "table"),
        ([[1, 2], [3, 4]], "table"),
        (pd.DataFrame(np.ones((3, 2))), "table"),
        (nested_in_itself(), "object"),
        (np.broadcast_to(0.0, 10**12), "too-long"),
        (pd.Series([1.0]).max, "function"),
        (1 + 2j, "object"),
        (np.timedelta64(1, "D"), "object"),
        (iter([1.5]), "object"),
        (10**400, "object"),
        pytest.param(Explosive(), "object", id="explosive"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_what_is_not_a_number_is_named(value, problem):
    assert read_answer(value) == Answer(problem=problem)


@pytest.mark.parametrize(
    "value",
    [
        {"a": 1, "b": 2},
        pd.Series({"a": 1, "b": 2}),
        [("a", 1), ("b", 2)],
        pd.DataFrame({"VIF": [1, 2]}, index=["a", "b"]),
        pd.DataFrame({"feature": ["a", "b"], "VIF": [1, 2]}),
        pd.DataFrame({"VIF": [1, 2], "feature": ["a", "b"]}),
        pd.DataFrame({"a": [1], "b": [2]}),
    ],
)
def test_labelled_numbers_in_any_layout(value):
    assert read_answer(value) == Answer((1.0, 2.0), ("a", "b"))


def test_a_default_index_is_not_a_set_of_names():
    assert read_answer(pd.Series([1, 2])) == Answer((1.0, 2.0))


anything = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=150),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@given(anything | st.lists(st.floats()) | st.dictionaries(st.text(max_size=150), st.floats()))
def test_any_answer_survives_strict_json(value):
    answer = read_answer(value)
    assert Answer.from_json(json.loads(json.dumps(answer.to_json(), allow_nan=False))) == answer


@pytest.mark.parametrize(
    "change",
    [
        {"values": []},
        {"values": [None]},
        {"values": [True]},
        {"values": ["1"]},
        {"values": [float("nan")]},
        {"values": [10**400]},
        {"values": [1.0] * 201},
        {"labels": ["a", "b"]},
        {"labels": "a"},
        {"labels": ["a" * 101]},
        {"problem": "text"},
        {"values": [], "problem": "<script>"},
        {"values": [], "problem": []},
    ],
)
def test_forged_json_is_refused(change):
    with pytest.raises(ValueError, match="not an answer"):
        Answer.from_json({"values": [1.0], "labels": None, "problem": None} | change)
