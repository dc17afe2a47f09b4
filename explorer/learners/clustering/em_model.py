"""The model that EM fits: its predictions, its text and its working."""

import functools
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.stored import require_shape
from explorer.core.text.number_format import short, significant
from explorer.data.dataset import Dataset
from explorer.data.value_format import difference_text, mean_texts
from explorer.learners.clustering.base import ClusterModel, text_table
from explorer.learners.clustering.mixture import Mixture
from explorer.learners.clustering.points import Assignment, Points, sum_offsets
from explorer.learners.sections import Chart, Note, Section, Series, Table

_MAX_LABELS_PRINTED = 1000


@dataclass(frozen=True, eq=False)
class EMModel(ClusterModel, tag="EMModel"):
    steps: tuple[Mixture, ...]
    log_likelihoods: tuple[float, ...]
    """At the start, and after each iteration."""
    trials: tuple[float, ...]
    """The held-out log-likelihood of 1, 2, … clusters, if their number was chosen."""
    remarks: tuple[str, ...]

    @property
    def measure(self) -> str:
        return "log-likelihood"

    @property
    def mixture(self) -> Mixture:
        return self.steps[-1]

    @functools.cached_property
    def _estimates(self) -> list[Floats]:
        """For each attribute, its mean or its label counts in each cluster."""
        return np.split(self.mixture.estimates, sum_offsets(self.schema.label_counts)[1:-1], axis=1)

    @property
    def centres(self) -> Floats:
        pairs = zip(self.schema.attributes, self._estimates, strict=True)
        return np.array([own.argmax(axis=1) if a.labels else own[:, 0] for a, own in pairs], np.float64).T

    @property
    def deviations(self) -> Floats:
        return self.mixture.deviations

    @property
    def cluster_count(self) -> int:
        return len(self.mixture.priors)

    def assign(self, points: Points, progress: Progress) -> Assignment:
        expected = self.mixture.e_step(points, progress)
        return Assignment(expected.clusters, expected.log_likelihood)

    def predict_proba(self, data: Dataset, progress: Progress | None = None) -> Floats:
        progress = progress or Progress()
        return self.mixture.probabilities(self.points(data, progress), progress)

    def notes(self) -> list[str]:
        return list(self.remarks)

    def working(self, points: Points, progress: Progress) -> list[Section]:
        sections: list[Section] = [
            Note(
                "EM starts from the best of several runs of k-means. Each iteration shares every row among "
                "the clusters by its probabilities (expectation), and then fits each cluster's means, "
                "deviations and label counts to its share of the rows (maximisation)."
            )
        ]
        if self.trials:
            counts = np.arange(1.0, len(self.trials) + 1)
            series = (Series("", counts, np.array(self.trials), "line and points"),)
            caption = "Clusters are added while the likelihood of the held-out rows rises."
            labels = "Choosing the number of clusters", "Clusters", "Held-out log-likelihood"
            sections.append(Chart(*labels, series, caption, self.cluster_count))
        priors = tuple(enumerate(self.mixture.priors.tolist()))
        return [
            *sections,
            self.score_chart(self.log_likelihoods, "The mean for a row. EM stops when it no longer rises."),
            Table("Prior probabilities", ("Cluster", "Probability"), priors, bars=1),
        ]

    def __str__(self) -> str:
        rows = [
            ["", "Cluster"],
            ["Attribute", *map(str, range(self.cluster_count))],
            ["", *(f"({significant(prior, 2, digits=1)})" for prior in self.mixture.priors)],
        ]
        for attribute, own, spread in zip(
            self.schema.attributes, self._estimates, self.deviations.T, strict=True
        ):
            if labels := attribute.labels:
                listed = zip(labels, own.T, strict=True) if len(labels) <= _MAX_LABELS_PRINTED else ()
                counts = [*listed, ("[total]", own.sum(axis=1))]
                lines = [(name, [short(count) for count in row]) for name, row in counts]
            else:
                deviations = [difference_text(attribute, deviation) for deviation in spread]
                lines = [("mean", mean_texts(attribute, own[:, 0].tolist())), ("std. dev.", deviations)]
            rows += [[attribute.name], *([f"  {name}", *texts] for name, texts in lines)]
            rows += [[""]] * attribute.is_numeric
        how = " selected by cross validation" if self.trials else ""
        return (
            f"EM\n==\n\nNumber of clusters{how}: {self.cluster_count}\n"
            f"Number of iterations performed: {self.iterations}\n\n\n{text_table(rows, 3).rstrip()}"
        )

    def validate(self) -> None:
        super().validate()
        columns = int(sum_offsets(self.schema.label_counts)[-1])
        for step in self.steps:
            require_shape(step.estimates, (len(step.priors), columns), "the means of the clusters")
            require_shape(step.deviations, (len(step.priors), len(self.fillings)), "the clusters' deviations")
