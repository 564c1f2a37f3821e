"""Four small teaching data sets that ship with the package and need no network.

Each call reads a fresh DataFrame. ``SOURCES.md`` beside this file gives credits and licences.
"""

from importlib.resources import files

import pandas as pd

__all__ = ["diabetes", "iris", "possum", "states"]


def _read(name: str, index: str | None = None) -> pd.DataFrame:
    with (files(__name__) / f"{name}.csv").open(encoding="utf-8") as stream:
        return pd.read_csv(stream, index_col=index)


def possum() -> pd.DataFrame:
    """Body measurements of 104 mountain brushtail possums (Lindenmayer et al. 1995).

    ======= ==============================================================
    site    Trapping site, 1 to 7. A code: write ``C(site)`` in a formula
    pop     ``Vic`` for Victoria, ``other`` for New South Wales or Queensland
    sex     ``f`` or ``m``
    age     Age in years; 2 are missing
    head_l  Head length, mm
    skull_w Skull width, mm
    total_l Total length, cm
    tail_l  Tail length, cm
    ======= ==============================================================

    Examples
    --------
    >>> possum().shape
    (104, 8)
    """
    return _read("possum")


def states() -> pd.DataFrame:
    """Crime and social conditions in the 50 US states in 2009, indexed by state.

    ======= ==============================================================
    violent Violent crimes per 100,000 people
    murder  Murders per 100,000 people
    hs_grad People who finished high school, %
    poverty People below the poverty line, %
    single  Family households headed by someone with no spouse present, %
    white   People who report white as their only race, %
    urban   People in urbanised areas of 50,000 or more (2010), %
    ======= ==============================================================

    Examples
    --------
    >>> float(states().loc["Alabama", "poverty"])
    17.5
    """
    return _read("states", index="state")


def diabetes() -> pd.DataFrame:
    """Baseline measurements of 442 diabetes patients, in original units (Efron et al. 2004).

    The source gives no units for blood pressure and the serum values; those in brackets are the
    usual clinical ones, which the values match.

    ====== ==============================================================
    age    Age in years
    sex    Coded 1 and 2; the source does not say which is which
    bmi    Body mass index, kg/m²
    bp     Average blood pressure (mm Hg)
    s1     Total cholesterol (mg/dL)
    s2     Low-density lipoprotein, LDL (mg/dL)
    s3     High-density lipoprotein, HDL (mg/dL)
    s4     Total cholesterol divided by HDL
    s5     Probably the logarithm of the triglyceride level
    s6     Blood sugar (mg/dL)
    target A score for how far the disease had progressed a year later
    ====== ==============================================================

    Examples
    --------
    >>> diabetes().shape
    (442, 11)
    """
    return _read("diabetes")


def iris() -> pd.DataFrame:
    """Flower measurements of 50 irises from each of three species (Anderson 1935, Fisher 1936).

    ============ ==============================================
    sepal_length cm
    sepal_width  cm
    petal_length cm
    petal_width  cm
    species      ``setosa``, ``versicolor`` or ``virginica``
    ============ ==============================================

    Examples
    --------
    >>> sorted(set(iris()["species"]))
    ['setosa', 'versicolor', 'virginica']
    """
    return _read("iris")
