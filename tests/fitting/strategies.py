import numpy as np
import pandas as pd
from hypothesis import strategies as st


@st.composite
def frames(draw):
    """Correlated predictors a, b and c, three groups g, and an outcome y."""
    generator = np.random.default_rng(draw(st.integers(0, 10**6)))
    n_rows = draw(st.integers(15, 60))
    shared = generator.normal(size=(n_rows, 1)) * draw(st.sampled_from([0, 1, 10]))
    data = pd.DataFrame(generator.normal(size=(n_rows, 3)) + shared, columns=list("abc"))
    data["g"] = generator.permutation(np.resize(list("pqr"), n_rows))
    data["y"] = data.a - 2 * data.b + (data.g == "q") + generator.normal(size=n_rows)
    return data
