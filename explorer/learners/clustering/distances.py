"""The distances that clusterers offer as an option."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from explorer.core.parameters import Configurable, parameter
from explorer.core.registry import Registry
from explorer.learners.clustering.points import Points
from explorer.learners.neighbours.metric import Metric


@dataclass(frozen=True)
class EuclideanDistance(Configurable):
    title = "Euclidean"
    summary = "The straight line between two rows. The centres of k-means are means."
    assumed_options = {"-R": "first-last"}
    manhattan: ClassVar[bool] = False

    raw: bool = parameter(
        False, "dontNormalize", "-D", "Use raw values",
        "Does not scale each attribute to its range, so those with large numbers have more influence.",
    )  # fmt: skip

    @property
    def rule(self) -> str:
        scaling = "taken as they are" if self.raw else "scaled to their range"
        return f"Numbers are {scaling}, and labels differ by 1."

    def metric(self, points: Points) -> Metric:
        nominal = points.label_counts > 0
        return Metric(
            nominal, np.ones(len(nominal)), points.ranges[0], points.ranges[1], self.manhattan, not self.raw
        )


@dataclass(frozen=True)
class ManhattanDistance(EuclideanDistance):
    title = "Manhattan"
    summary = (
        "The sum of the differences, so outliers have less influence. The centres of k-means are medians."
    )
    manhattan = True


DISTANCES: Registry[EuclideanDistance] = Registry(
    "distance", {"EuclideanDistance": __name__, "ManhattanDistance": __name__}
)


def distance_parameter() -> Any:
    help = "How far apart two rows are."
    return parameter(
        EuclideanDistance(), "distanceFunction", "-A", "Distance", help, family=lambda: DISTANCES
    )
