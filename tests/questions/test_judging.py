from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regwidgets.questions import Key, Mistake, judge, read_answer


def verdict(key, value, digits=4):
    return judge(key, read_answer(value), digits)


SLOPE = Key(-1.290635, [Mistake("alone", 15.9665, "Add it."), Mistake("t", -0.196353, "That's t.")])
magnitudes = st.builds(
    lambda sign, digits, power: sign * digits * 10.0**power,
    st.sampled_from([-1, 1]),
    st.floats(1, 10),
    st.integers(-30, 30),
)


@given(magnitudes, st.integers(4, 12), st.sampled_from([ROUND_HALF_EVEN, ROUND_HALF_UP]))
def test_any_correct_rounding_passes(value, digits, mode):
    written = Context(prec=digits, rounding=mode).create_decimal(Decimal(repr(value)))
    assert verdict(Key(value), written).correct


@given(magnitudes, st.sampled_from([0.9994, 1.0006, -1, 0]))
def test_more_than_half_a_unit_off_fails_at_any_scale(value, factor):
    assert not verdict(Key(value), value * factor).correct


@pytest.mark.parametrize(
    ("value", "outcome", "mistake"),
    [
        (-1.291, "correct", None),
        (-1.2902, "correct", None),
        (-1.29, "imprecise", None),
        (-1.3, "imprecise", None),
        (-1.292, "ambiguous", None),
        (-1.295, "wrong", None),
        (0, "wrong", None),
        (15.9665, "mistake", "alone"),
        (15.97, "mistake", "alone"),
        (-0.196, "mistake", "t"),
        (-0.2, "wrong", None),
        (..., "blank", None),
        ("-1.291", "unreadable", None),
        ((-1, 291), "unreadable", None),
    ],
)
def test_outcomes(value, outcome, mistake):
    found = verdict(SLOPE, value)
    assert (found.outcome, found.mistake) == (outcome, mistake)
    assert "1.29" not in found.message


def test_the_message_states_the_precision_that_is_applied():
    assert verdict(SLOPE, -1.29, digits=3).correct
    assert "at least 6 significant digits" in verdict(SLOPE, -1.291, digits=6).message


def test_a_last_digit_that_is_one_off_may_be_rounding():
    assert verdict(Key(15.9665), 15.96).outcome == "ambiguous"
    assert verdict(Key(8.206727), 8.206024744).outcome == "ambiguous"


def test_a_slight_mistake_is_caught_only_where_its_digits_show_it():
    key = Key(0.4802, [Mistake("slip", 0.48048123, "", slight=True)], also=[0.480461])
    found = [verdict(key, value).outcome for value in (0.48048123, 0.480461, 0.4805)]
    assert found == ["mistake", "correct", "correct"]


def test_two_mistakes_with_one_value_are_not_guessed_between():
    key = Key(1, [Mistake("a", 2.00011, "Hint A."), Mistake("b", 2.00032, "Hint B.")])
    assert verdict(key, 2.0).mistake is None
    assert "Hint" not in verdict(key, 2.0).message
    assert verdict(key, 2.00032).mistake == "b"


def test_a_mistake_that_has_no_value_matches_nothing():
    key = Key(1, [Mistake("a", float("nan"), ""), Mistake("b", float("inf"), "")])
    assert verdict(key, 1e300).outcome == "wrong"


def test_a_printed_value_counts_digit_for_digit():
    key = Key(0.490175, printed=[0.490])
    assert verdict(key, 0.49).correct
    assert not verdict(key, 0.49002).correct


def test_a_printed_zero_is_too_few_digits():
    assert verdict(Key(1.2e-5, printed=[0.0]), 0).outcome == "imprecise"


@pytest.mark.parametrize(
    ("value", "outcome"),
    [
        (59.171598, "correct"),
        (59.1716, "correct"),
        (59.174321, "mistake"),
        (59.174, "mistake"),
        (59.17, "ambiguous"),
    ],
)
def test_a_rounded_route_passes_only_where_it_is_no_mistake(value, outcome):
    key = Key(59.0625, [Mistake("slip", 59.174321, "")], also=[1 / (1 - 0.9831)])
    assert verdict(key, value).outcome == outcome


def test_a_close_answer_by_no_known_route_is_not_called_wrong():
    key = Key(15.04499, [Mistake("slip", 15.0101, "")])
    found = [verdict(key, value).outcome for value in (15.0612, 15.0101, 15.1234)]
    assert found == ["ambiguous", "mistake", "wrong"]


def test_a_count_must_be_exact_however_large():
    key = Key(123_456, margin=0)
    assert verdict(key, 123_456.0).correct
    assert verdict(key, 123_457).outcome == "wrong"


def test_a_margin_serves_a_right_value_of_zero():
    assert verdict(Key(3e-16, margin=1e-9), 0).correct


TABLE = Key(
    {"bmi": 1.4321, "bp": 1.2987, "s1": 7.7324},
    [Mistake("slip", {"bmi": 1.4321, "bp": 1.2987, "s1": 7.91}, "")],
    also=[{"s1": 7.7339}, {"bmi": 1.4335}],
)


@pytest.mark.parametrize(
    ("value", "outcome"),
    [
        ([1.432, 1.299, 7.732], "correct"),
        ({"s1": 7.732, "bp": 1.299, "bmi": 1.432}, "correct"),
        ({"S1": 7.732, "BP": 1.299, " bmi": 1.432}, "correct"),
        (pd.Series({"const": None, "s1": 7.732, "bp": 1.299, "bmi": 1.432}), "correct"),
        ({"VIF bmi": 1.432, "VIF bp": 1.299, "VIF s1": 7.732}, "correct"),
        ([1.4335, 1.299, 7.7339], "correct"),
        ([1.432, 1.299, 7.91], "mistake"),
        ({"bp": 1.432, "bmi": 1.299, "s1": 7.732}, "mistake"),
        ([1.43, 1.3, 7.73], "imprecise"),
        ([1.432, 1.5, 7.732], "wrong"),
        ({"bp": 1.432, "x": 1.299, "s1": 7.732}, "unreadable"),
        ({"bmi": 1.432, "bp": 1.299, "s1": 7.732, "s2": 3}, "unreadable"),
        ([1.432, float("nan"), 7.732], "unreadable"),
        (7.732, "unreadable"),
    ],
)
def test_a_table_is_judged_whole(value, outcome):
    assert verdict(TABLE, value).outcome == outcome


def test_names_that_differ_only_in_case_stay_apart():
    key = Key({"x": 1.0, "X": 2.0})
    assert verdict(key, {"X": 2, "x": 1}).correct
    assert not verdict(key, {"X": 1, "x": 2}).correct
    assert not verdict(key, {"X": 1, "x": 1}).correct


def test_an_unreadable_answer_is_told_what_is_expected():
    assert "one number" in verdict(SLOPE, None).message
    assert "each of bmi, bp, s1" in verdict(TABLE, None).message
