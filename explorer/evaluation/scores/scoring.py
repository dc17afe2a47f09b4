"""The user's choice of score, class of interest and threshold."""

import math
import re
from dataclasses import dataclass
from numbers import Real

import numpy as np

from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.parameters import Configurable, parameter
from explorer.core.text.number_format import plain
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.evaluation.costs import Costs
from explorer.evaluation.scores.ranking import SCORES, ClassOfInterest, scores_for

BEST_F1, LEAST_COST = "f1", "cost"
"""The thresholds that are chosen from the training rows."""
_MOST_LABELS_LISTED = 10


@dataclass(frozen=True)
class Scoring(Configurable):
    title = "Scoring"
    summary = "Says which score ranks the runs, which class is of interest, and when that class is predicted."

    score: str = parameter(
        "", "score", "--score", "Score",
        "Ranks runs and sweeps. By default it is accuracy, average cost or RMSE.",
    )  # fmt: skip
    positive: str = parameter(
        "", "positive", "--positive", "Class of interest",
        "The class that recall, F1, the curves, the threshold and Logistic's odds are about.", role="label",
    )  # fmt: skip
    threshold: str = parameter(
        "", "threshold", "--threshold", "Threshold",
        "The class of interest is predicted if its probability is at least this. "
        "It can be chosen from the training rows, for the best F1 or the least cost.",
    )  # fmt: skip

    def __post_init__(self) -> None:
        """Each choice gets one spelling, so that equal choices compare as equal."""
        object.__setattr__(self, "score", _score_name(self.score))
        object.__setattr__(self, "threshold", _threshold_text(self.threshold))
        super().__post_init__()

    @classmethod
    def of(cls, choice: "Scoring | str") -> "Scoring":
        """The library takes the name of a score in place of a Scoring."""
        return choice if isinstance(choice, Scoring) else cls(choice)

    @property
    def chooses_threshold(self) -> bool:
        return self.threshold in (BEST_F1, LEAST_COST)

    def predicts_like(self, other: "Scoring") -> bool:
        """Whether both give each row the same class, so that they differ only in how it is scored."""
        return self.threshold == other.threshold and (not self.threshold or self.positive == other.positive)

    def refusal(self, target: Attribute, costs: Costs) -> str | None:
        """Why these choices do not suit the class or the costs, and what would help."""
        if target.is_numeric and (self.positive or self.threshold):
            return (
                f"A class of interest and a threshold need a nominal class, but {target.name} is "
                f"{target.kind}: if its values are codes, Retype it as nominal"
            )
        if self.score and self.score not in scores_for(target, has_costs=True):
            return (
                f"The score {self.score} does not suit {target.name}, which is {target.kind}: "
                f"choose from {', '.join(scores_for(target, bool(costs)))}"
            )
        if not costs and LEAST_COST in (self.score, self.threshold):
            return "A score or a threshold by cost needs a cost matrix: give the costs of mistakes"
        if self.threshold and costs.least_cost:
            return "Predict either by a threshold or the cheapest class, not both"
        if self.positive and self.positive not in target.labels:
            listed = ", ".join(target.labels[:_MOST_LABELS_LISTED])
            more = ", …" if len(target.labels) > _MOST_LABELS_LISTED else ""
            return f"{target.name} has no label {self.positive!r}: choose from {listed}{more}"
        return None

    def class_of_interest(self, data: Dataset, costs: Costs) -> ClassOfInterest | None:
        """The class that was named, or else the rarest that occurs. None for a numeric class."""
        target = data.schema.class_attribute
        if reason := self.refusal(target, costs):
            raise UnsuitableData(reason)
        if target.is_numeric:
            return None
        if self.positive:
            return ClassOfInterest(target.labels.index(self.positive), self.positive, True)
        weights = data.class_weights()
        rarest = int(np.where(weights > 0, weights, np.inf).argmin())
        is_scored_alone = bool(np.count_nonzero(weights) <= 2 or self.threshold)
        return ClassOfInterest(rarest, target.labels[rarest], is_scored_alone)


def _score_name(text: object) -> str:
    """Letter case, spaces and dashes do not matter: "Log loss" is log-loss."""
    spellings = {_letters(each): name for name, score in SCORES.items() for each in (name, score.measure)}
    if text == "":
        return ""
    if name := spellings.get(_letters(str(text))):
        return name
    raise OptionError(f"There is no score {text!r}: choose from {', '.join(SCORES)}")


def _letters(text: str) -> str:
    return re.sub(r"[\s_-]", "", text).lower().replace("²", "2")


def _threshold_text(value: object) -> str:
    if isinstance(value, str) and value.lower() in ("", BEST_F1, LEAST_COST):
        return value.lower()
    try:
        number = float(value) if isinstance(value, str | Real) else math.nan
    except ValueError:
        number = math.nan
    if not 0 <= number <= 1:
        raise OptionError(f"A threshold is a number from 0 to 1, {BEST_F1} or {LEAST_COST}, not {value!r}")
    return plain(number)
