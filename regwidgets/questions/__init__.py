"""Self-checking questions on each student's own rows. See docs/writing-assignments.md."""

from regwidgets.questions.answers import Answer, read_answer
from regwidgets.questions.judging import Verdict, judge
from regwidgets.questions.key import Key, Mistake, Question
from regwidgets.questions.kinds.collinearity import (
    VIF,
    AuxiliaryRSquared,
    StandardErrorFactor,
    VIFTable,
)
from regwidgets.questions.kinds.f_tests import (
    FPValue,
    FStatistic,
    NumeratorDegreesOfFreedom,
    ResidualDegreesOfFreedom,
    ResidualSumOfSquares,
)
from regwidgets.questions.kinds.groups import GroupDifference, GroupSlope
from regwidgets.questions.kinds.r_squared import (
    AdjustedRSquared,
    HeldOutRSquared,
    RSquared,
    TotalSumOfSquares,
)
from regwidgets.questions.kinds.resamples import ResampledCorrelation, ResampledSpread
from regwidgets.questions.kinds.slopes import (
    LargestCooksDistance,
    Slope,
    SlopeWithoutInfluentialRow,
    SquaredTerm,
)
from regwidgets.questions.kinds.table import ConfidenceInterval, StandardError, TValue
from regwidgets.questions.sample import Sample
from regwidgets.questions.variants import normalise_id
from regwidgets.questions.worksheet import Worksheet

__all__ = [
    "VIF",
    "AdjustedRSquared",
    "Answer",
    "AuxiliaryRSquared",
    "ConfidenceInterval",
    "FPValue",
    "FStatistic",
    "GroupDifference",
    "GroupSlope",
    "HeldOutRSquared",
    "Key",
    "LargestCooksDistance",
    "Mistake",
    "NumeratorDegreesOfFreedom",
    "Question",
    "RSquared",
    "ResampledCorrelation",
    "ResampledSpread",
    "ResidualDegreesOfFreedom",
    "ResidualSumOfSquares",
    "Sample",
    "Slope",
    "SlopeWithoutInfluentialRow",
    "SquaredTerm",
    "StandardError",
    "StandardErrorFactor",
    "TValue",
    "TotalSumOfSquares",
    "VIFTable",
    "Verdict",
    "Worksheet",
    "judge",
    "normalise_id",
    "read_answer",
]
