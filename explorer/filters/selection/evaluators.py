"""The ways in which SelectAttributes can judge attributes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.parameters import Configurable, parameter
from explorer.core.progress import Progress
from explorer.core.registry import Registry
from explorer.data.dataset import Dataset
from explorer.filters.selection.cfs import correlation_based_subset
from explorer.filters.selection.correlation import correlations
from explorer.filters.selection.information import information_scores


@dataclass(frozen=True)
class Evaluator(Configurable, ABC):
    @abstractmethod
    def choose(self, data: Dataset, count: int, threshold: float, progress: Progress) -> list[int]:
        """The attributes to keep, in their new order."""


@dataclass(frozen=True)
class Scorer(Evaluator):
    """Scores each attribute separately. A scorer that needs a learner is in the package `learners`."""

    @abstractmethod
    def scores(self, data: Dataset, progress: Progress) -> Floats:
        """For each attribute, higher being better; NaN for one that cannot be scored."""

    def choose(self, data: Dataset, count: int, threshold: float, progress: Progress) -> list[int]:
        scores = self.scores(data, progress).round(12)  # so that rounding errors do not break ties
        ranked = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > threshold)]
        return ranked[: None if count < 0 else count].tolist()


@dataclass(frozen=True)
class InfoGain(Scorer):
    title = "Information gain"
    summary = "The bits that an attribute tells about the class."

    def scores(self, data: Dataset, progress: Progress) -> Floats:
        return information_scores(data, progress).gain


@dataclass(frozen=True)
class GainRatio(Scorer):
    title = "Gain ratio"
    summary = "Information gain divided by the attribute's own entropy, which penalizes many values."

    def scores(self, data: Dataset, progress: Progress) -> Floats:
        return information_scores(data, progress).gain_ratio


@dataclass(frozen=True)
class SymmetricalUncert(Scorer):
    title = "Symmetric uncertainty"
    summary = "Information gain divided by the mean of the attribute's entropy and the class's."

    def scores(self, data: Dataset, progress: Progress) -> Floats:
        return information_scores(data, progress).symmetric_uncertainty


@dataclass(frozen=True)
class Correlation(Scorer):
    title = "Correlation"
    summary = "The absolute value of Pearson's r with the class, which may be numeric."

    def scores(self, data: Dataset, progress: Progress) -> Floats:
        return correlations(data.with_known_class(), data.schema.chosen_class, progress)


@dataclass(frozen=True)
class CFS(Evaluator):
    title = "Best subset (CFS)"
    summary = "Searches for attributes that tell much about the class and little about each other."
    harmless_options = {"-P": 1, "-E": 1, "-Z": 0}

    locally_predictive: bool = parameter(
        True,
        "locallyPredictive",
        "-L",
        "Add locally predictive ones",
        "Afterwards adds each attribute that correlates more with the class than with any chosen attribute.",
    )

    def choose(self, data: Dataset, count: int, threshold: float, progress: Progress) -> list[int]:
        return correlation_based_subset(data, self.locally_predictive, progress)


_SCORERS = {
    "InfoGain": __name__,
    "GainRatio": __name__,
    "OneRAccuracy": "explorer.learners.rules.one_r_evaluator",
    "SymmetricalUncert": __name__,
    "Correlation": __name__,
}
EVALUATORS: Registry[Evaluator] = Registry(
    "score",
    {**_SCORERS, "CFS": __name__},
    aliases={f"{name}AttributeEval": name for name in _SCORERS if name != "OneRAccuracy"}
    | {"OneR": "OneRAccuracy", "CfsSubsetEval": "CFS"},
)
