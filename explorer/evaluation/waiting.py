"""How long runs will take, as far as that can be told beforehand."""

import math
from collections.abc import Sequence

from explorer.core.system.threads import thread_count
from explorer.data.dataset import Dataset
from explorer.evaluation.protocols import LeaveOneOut, PercentageSplit, Protocol
from explorer.evaluation.scores.scoring import Scoring
from explorer.evaluation.testbed import THRESHOLD_FOLDS
from explorer.learners.base import Learner

_CHEAPEST_FIRST = (
    "ZeroR", "SimpleLinearRegression", "NaiveBayesMultinomial", "DecisionStump", "OneR", "NaiveBayes",
    "LinearRegression", "Id3", "RandomTree", "Logistic", "REPTree", "J48", "AdaBoostM1", "M5P",
    "DecisionTable", "GradientBoosting", "Bagging", "CART", "RandomForest",
)  # fmt: skip
"""Their time grows about in step with the rows. That of the others grows faster, or starts far higher."""
_LAST = ("OptimalTree", "PART", "JRip", "IBk", "SMO", "MultilayerPerceptron")
_FEW_ROWS = 20_000
"""With fewer, comparing every row with every other is still quick."""


def cheapest_first(learners: Sequence[Learner], data: Dataset) -> list[Learner]:
    early = ("IBk",) if len(data) < _FEW_ROWS else ()
    order = [*_CHEAPEST_FIRST[:6], *early, *_CHEAPEST_FIRST[6:], "", *_LAST]
    return sorted(
        learners, key=lambda each: order.index(each.scheme_name() if each.scheme_name() in order else "")
    )


def planned_seconds(seconds_for_a_fit: float, protocol: Protocol, scoring: Scoring, rows: int) -> float:
    """Of a run whose every fit takes so long. Each core makes one fit at a time."""
    folds = (
        rows
        if isinstance(protocol, LeaveOneOut)
        else getattr(protocol, "folds", isinstance(protocol, PercentageSplit))
    )
    turns = math.ceil((1 + folds * protocol.repetitions) / thread_count())
    return seconds_for_a_fit * turns * (1 + THRESHOLD_FOLDS * scoring.chooses_threshold)
