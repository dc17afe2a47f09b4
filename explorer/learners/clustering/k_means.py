"""SimpleKMeans: its options, and its model. The algorithm is in `lloyd`."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.parameters import Choice, When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import generator
from explorer.core.stored import require, require_shape
from explorer.core.text.number_format import counted, full
from explorer.data.schema import Attribute, Schema
from explorer.data.value_format import mean_texts
from explorer.learners.clustering.base import (
    Clusterer,
    ClusterModel,
    StepHistory,
    cluster_count_parameter,
    iterations_parameter,
    missing_clusters_note,
    text_table,
)
from explorer.learners.clustering.distances import EuclideanDistance, distance_parameter
from explorer.learners.clustering.hamerly import Hamerly
from explorer.learners.clustering.lloyd import overall_centre
from explorer.learners.clustering.nearest import ScaledDistance
from explorer.learners.clustering.points import Assignment, Points
from explorer.learners.clustering.starts import random_start, spread_start
from explorer.learners.neighbours.metric import Metric
from explorer.learners.sections import Note, Section, Table

_FARTHEST = "farthest first"
_SEED_FOR_FARTHEST = 1
"""For farthest first, Weka uses this seed and ignores the option."""


@dataclass(frozen=True)
class SimpleKMeans(Clusterer):
    title = "k-means"
    summary = "Puts each row with the nearest of k centres, and moves each centre to the middle of its rows."
    # The first five tune the canopy start, which Fantail lacks; the others change only Weka's printing.
    harmless_options = dict.fromkeys(
        ("-max-candidates", "-periodic-pruning", "-min-density", "-t1", "-t2"), 1
    )
    harmless_options |= {"-V": 0, "-O": 0, "-fast": 0}

    cluster_count: int = cluster_count_parameter()
    start: str = parameter(
        "random", "initializationMethod", "-init", "Start from",
        "The first centres are rows: random ones, ones that are probably far apart, or the farthest apart.",
        choices=(
            Choice("random", "Random rows", "0"),
            Choice("k-means++", "k-means++", "1"),
            Choice(_FARTHEST, "Farthest first", "3"),
        ),
        main=True,
    )  # fmt: skip
    seed: int = seed_parameter(
        10, applies=When(lambda values: values.start != _FARTHEST, "Farthest first always has the same start")
    )
    most_iterations: int = iterations_parameter(500)
    distance: EuclideanDistance = distance_parameter()

    def cluster(self, schema: Schema, fillings: Floats, points: Points, progress: Progress) -> ClusterModel:
        metric, takes_farthest = self.distance.metric(points), self.start == _FARTHEST
        distance, random = (
            ScaledDistance.of(metric),
            generator(_SEED_FOR_FARTHEST if takes_farthest else self.seed),
        )
        if self.start == "random":
            first = random_start(points, self.cluster_count, random, progress)
        else:
            first = spread_start(points, self.cluster_count, distance, random, takes_farthest, progress)
        history: StepHistory[Floats] = StepHistory(first.size)
        history.add(first)
        found = Hamerly(points, distance).run(first, self.most_iterations, progress, history.add)
        moves, error = found.moves, found.error
        if moves[-1]:  # it was stopped early, so some rows may now be nearer to another centre
            error = distance.assign(points, found.centres, progress).score
        steps, overall = history.ending_in(found.centres), overall_centre(points, metric.manhattan, progress)
        return KMeansModel(
            schema, fillings, len(moves), steps, self, metric, moves, overall, found.sizes, error
        )


@dataclass(frozen=True, eq=False)
class KMeansModel(ClusterModel, tag="KMeansModel"):
    steps: tuple[Floats, ...]
    clusterer: SimpleKMeans
    metric: Metric
    moves: tuple[int, ...]
    """How many rows changed cluster in each iteration."""
    overall: Floats
    """The centre of all the rows."""
    sizes: Floats
    """The weight of each cluster's rows."""
    error: float
    """The sum of the squared distances to the centres; or of the distances, if they are Manhattan."""

    @property
    def measure(self) -> str:
        return "sum of distances" if self.metric.manhattan else "squared error"

    @property
    def own_metric(self) -> Metric:
        return self.metric

    @property
    def centres(self) -> Floats:
        return self.steps[-1]

    def assign(self, points: Points, progress: Progress) -> Assignment:
        return ScaledDistance.of(self.metric).assign(points, np.array(self.centres), progress)

    def notes(self) -> list[str]:
        notes = missing_clusters_note(self.clusterer.cluster_count, self.cluster_count)
        if any(self.moves[-1:]):
            notes.append(
                f"Stopped after {counted(self.iterations, 'iteration')}, while rows were still moving."
            )
        return notes

    def working(self, points: Points, progress: Progress) -> list[Section]:
        parts = progress.split(len(self.steps))
        errors = []
        for index, part in enumerate(parts):
            errors.append(self.at_stage(index).assign(points, part).score)
            part.report(1)
        distance, centres = ScaledDistance.of(self.metric), np.array(self.centres)
        terms = distance.errors(points, centres, self.assign(points, progress).clusters).sum(axis=0)
        middles = "median" if self.metric.manhattan else "mean"
        return [
            Note(
                f"Each iteration puts every row with its nearest centre, and then moves each centre to the "
                f"{middles} or mode of its rows. {self.clusterer.distance.rule}"
            ),
            self.score_chart(errors, "It can only fall, but another start may end lower."),
            Table(
                "Rows that changed cluster",
                ("Iteration", "Rows"),
                tuple(enumerate(self.moves, 1)),
                "It stops when none does.",
                bars=1,
            ),
            Table(
                f"Where the {self.measure} lies",
                ("Attribute", self.measure.capitalize()),
                tuple((self.schema.attributes[j].name, float(terms[j])) for j in np.argsort(-terms)),
                bars=1,
            ),
        ]

    def __str__(self) -> str:
        attributes, manhattan = self.schema.attributes, self.metric.manhattan
        name = "Sum of within cluster distances" if manhattan else "Within cluster sum of squared errors"
        parts = ["kMeans\n======", f"Number of iterations: {self.iterations}\n{name}: {full(self.error)}"]
        if len(self.steps) > 1:
            starts = (",".join(map(Attribute.text, attributes, start.tolist())) for start in self.steps[0])
            parts.append(f"Initial starting points ({self.clusterer.start}):")
            parts.append("\n".join(f"Cluster {number}: {start}" for number, start in enumerate(starts)))
        columns = np.vstack([self.overall, self.centres]).T.tolist()
        rows = [
            ["", "", "Cluster#"],
            ["Attribute", "Full Data", *map(str, range(self.cluster_count))],
            ["", *(f"({full(round(size, 4))})" for size in (self.sizes.sum(), *self.sizes))],
            *([a.name, *mean_texts(a, column)] for a, column in zip(attributes, columns, strict=True)),
        ]
        parts.append("Missing values globally replaced with mean/mode")
        return "\n\n".join([*parts, f"Final cluster centroids:\n{text_table(rows, 3)}"])

    def validate(self) -> None:
        super().validate()
        for array in (self.metric.nominal, self.overall):
            require_shape(array, self.fillings.shape, "the scales of k-means")
        for centres in (*self.steps, self.overall[None]):
            require(centres.size and centres.shape[1:] == self.fillings.shape, "centres have the wrong shape")
            self.validate_values(centres)
        require_shape(self.sizes, (self.cluster_count,), "the sizes of the clusters")
