"""The stored format. A failure here would change the marks of homework that is already done."""

import hashlib
import struct

import numpy as np
import pytest

import regwidgets as rw
from regwidgets.questions import Slope, normalise_id
from regwidgets.questions.variants import Variant


def digest(*fields):
    """docs/variants.md, followed word for word."""
    parts = ["regwidgets-variant-1", *map(str, fields)]
    return hashlib.sha256(b"\x00".join(part.encode("utf-8") for part in parts)).digest()


def sheet(student, **options):
    questions = {"slope": Slope("violent ~ poverty", of="poverty")}
    data = rw.datasets.states()
    return rw.Worksheet("week-1", data, student=student, questions=questions, **options)


def test_the_documented_digest():
    # printf 'regwidgets-variant-1\0week-1\0\0ab123\0row\0%s' 0 | sha256sum
    expected = "ad3039d511f75719cec03e67589206f988c4bca92c9943837fc1263065dda66a"
    assert digest("week-1", "", "ab123", "row", 0).hex() == expected


@pytest.mark.parametrize("who", [("week-1", "", "ab123"), ("Übung 2", "2027", "größe 李")])
def test_rows_noise_and_resamples_follow_the_document(who):
    variant = Variant(*who)
    ranked = sorted(range(50), key=lambda row: digest(*who, "row", row))
    assert variant.rows(50, 40).tolist() == sorted(ranked[:40])

    words = [struct.unpack(">16H", digest(*who, "noise", 3, row)) for row in range(50)]
    assert variant.noise(3, 50).tolist() == [(sum(w[:12]) - 393210) / 65536 for w in words]

    draws = [struct.unpack(">8I", digest(*who, "resample", 2, i // 8))[i % 8] for i in range(21)]
    assert variant.resample(2, 21).tolist() == [draw % 21 for draw in draws]


def test_pinned_variants():
    pinned = sheet("AB123", rows=5, noise=2, resamples=2)
    assert pinned.data.index.tolist() == [
        "Connecticut",
        "Hawaii",
        "South Carolina",
        "Utah",
        "West Virginia",
    ]
    assert pinned.data["noise2"].iloc[0] == 0.0937347412109375
    assert pinned.resamples.tolist() == [[4, 4, 1, 1, 0], [4, 1, 0, 0, 0]]
    assert sheet(40712, rows=3, salt="2027").data.index.tolist() == ["Delaware", "Oregon", "Texas"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("  AB123\t", "ab123"),
        ("\u00a0ＡＢ１２３\n", "ab123"),
        ("Stra\u00dfe", "strasse"),
        ("E\u0301", "\u00e9"),
        ("007", "007"),
        ("a b", "a b"),
        (np.int64(7), "7"),
        *((blank, "") for blank in ("  ", None, ..., True, 7.0, ["ab123"])),
    ],
)
def test_ids_are_normalised(typed, expected):
    assert normalise_id(typed) == expected


def test_rows_default_to_four_fifths_and_the_rest_are_held_out():
    states, mine = rw.datasets.states(), sheet("ab123")
    assert mine.data.equals(states[states.index.isin(mine.data.index)])
    assert mine.held_out.equals(states.drop(mine.data.index))
    assert len(mine.data) == 40


def test_noise_and_resamples_leave_the_rows_alone():
    assert sheet("x", noise=3, resamples=5).data.index.equals(sheet("x").data.index)


def test_noise_is_standard_and_columns_are_unrelated():
    first, second = (Variant("w", "", "s").noise(column, 20_000) for column in (1, 2))
    assert (first.mean(), first.std()) == pytest.approx((0, 1), abs=0.03)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.03
