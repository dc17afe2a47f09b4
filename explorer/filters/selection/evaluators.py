"""The ways to judge attributes: each on its own, or a subset at a time."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, cast

from explorer.core.arrays import Floats
from explorer.core.parameters import Configurable, parameter
from explorer.core.progress import Progress
from explorer.core.registry import Registry
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.selection.cfs import CorrelationMerits
from explorer.filters.selection.correlation import correlations
from explorer.filters.selection.information import information_scores
from explorer.filters.selection.subset_search import Merit


@dataclass(frozen=True)
class Evaluator(Configurable, ABC):
    heading: ClassVar[str]
    """What Weka's report calls it."""

    def lines(self, schema: Schema) -> list[str]:
        """What the report says of its options, under the heading."""
        return []

    def notes(self) -> list[str]:
        """What a reader of the result would not expect."""
        return []


@dataclass(frozen=True)
class Scorer(Evaluator):
    """Scores each attribute separately. A scorer that needs a learner is in a higher layer."""

    @abstractmethod
    def scores(self, data: Dataset, progress: Progress) -> Floats:
        """For each attribute, higher being better; NaN for one that cannot be scored."""


@dataclass(frozen=True)
class SubsetEvaluator(Evaluator):
    """Judges attributes together, so it sees which ones repeat each other."""

    @abstractmethod
    def merit(self, data: Dataset, progress: Progress) -> Merit:
        """The function that a search calls."""

    def completed(self, attributes: tuple[int, ...], merit: Merit) -> tuple[int, ...]:
        """The attributes to keep, given those that the search found with this merit."""
        return attributes


@dataclass(frozen=True)
class InfoGain(Scorer):
    title = "Information gain"
    heading = "Information Gain Ranking Filter"
    summary = "The bits that an attribute tells about the class."

    def scores(self, data: Dataset, progress: Progress) -> Floats:
        return information_scores(data, progress).gain


@dataclass(frozen=True)
class GainRatio(Scorer):
    title = "Gain ratio"
    heading = "Gain Ratio feature evaluator"
    summary = "Information gain divided by the attribute's own entropy, which penalizes many values."

    def scores(self, data: Dataset, progress: Progress) -> Floats:
        return information_scores(data, progress).gain_ratio


@dataclass(frozen=True)
class SymmetricalUncert(Scorer):
    title = "Symmetric uncertainty"
    heading = "Symmetrical Uncertainty Ranking Filter"
    summary = "Information gain divided by the mean of the attribute's entropy and the class's."

    def scores(self, data: Dataset, progress: Progress) -> Floats:
        return information_scores(data, progress).symmetric_uncertainty


@dataclass(frozen=True)
class Correlation(Scorer):
    title = "Correlation"
    heading = "Correlation Ranking Filter"
    summary = "The absolute value of Pearson's r with the class, which may be numeric."

    def scores(self, data: Dataset, progress: Progress) -> Floats:
        return correlations(data.with_known_class(), data.schema.chosen_class, progress)


@dataclass(frozen=True)
class CFS(SubsetEvaluator):
    title = "Best subset"
    heading = "CFS Subset Evaluator"
    summary = "Searches for attributes that tell much about the class and little about each other."
    harmless_options = {"-P": 1, "-E": 1, "-Z": 0, "-D": 0}

    locally_predictive: bool = parameter(
        True,
        "locallyPredictive",
        "-L",
        "Add locally predictive ones",
        "Afterwards adds each attribute that correlates more with the class than with any chosen attribute.",
    )

    def merit(self, data: Dataset, progress: Progress) -> Merit:
        return CorrelationMerits(data, progress)

    def completed(self, attributes: tuple[int, ...], merit: Merit) -> tuple[int, ...]:
        if not self.locally_predictive:
            return attributes
        return tuple(cast(CorrelationMerits, merit).with_locally_predictive(attributes))

    def lines(self, schema: Schema) -> list[str]:
        return ["Including locally predictive attributes"] * self.locally_predictive


EVALUATORS: Registry[Evaluator] = Registry(
    "evaluator",
    {
        "InfoGain": __name__,
        "GainRatio": __name__,
        "OneRAccuracy": "explorer.learners.rules.one_r_evaluator",
        "SymmetricalUncert": __name__,
        "Correlation": __name__,
        "ReliefF": "explorer.learners.neighbours.relief",
        "OneRAttributeEval": "explorer.evaluation.selection.one_r",
        "CFS": __name__,
        "WrapperSubsetEval": "explorer.evaluation.selection.wrapper",
    },
    aliases={
        f"{name}AttributeEval": name
        for name in ("InfoGain", "GainRatio", "SymmetricalUncert", "Correlation", "ReliefF")
    }
    | {"OneR": "OneRAccuracy", "CfsSubsetEval": "CFS", "Wrapper": "WrapperSubsetEval"},
)


def evaluator_parameter(default: Evaluator) -> Any:
    help = "How attributes are judged."
    return parameter(default, "evaluator", "-E", "Judge by", help, family=lambda: EVALUATORS, main=True)
