import pandas as pd
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def small():
    """Eight rows: y ~ x + z has slopes 0.8854037 and 0.9739130 in R."""
    return pd.DataFrame(
        {
            "y": [3, 4, 8, 7, 12, 11, 17, 15],
            "x": [1, 2, 3, 4, 5, 6, 7, 8],
            "z": [2, 1, 4, 3, 7, 5, 8, 9],
            "g": list("abcabcab"),
        }
    )
