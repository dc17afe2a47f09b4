"""IBk: keep the training rows, and let those nearest to a new row vote.

A prediction has three steps: the distance (`metric`), the neighbours (`plain_search`, or the faster `search`)
and the vote (`voting`).
"""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.parameters import Choice, When, parameter
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.folds import cross_validation_folds
from explorer.data.sparse import SparseMatrix, is_read_sparsely
from explorer.filters.selection.information import information_scores
from explorer.learners.base import Learner, Model
from explorer.learners.neighbours.editing import best_k, prototypes, with_distance_factors
from explorer.learners.neighbours.instances import TrainingInstances
from explorer.learners.neighbours.metric import Metric, measured_values, sparse_measured_values
from explorer.learners.neighbours.model import IBkModel, voting_params
from explorer.learners.neighbours.voting import EQUAL, INVERSE, SIMILARITY
from explorer.learners.neighbours.weka_options import flatten_search

_WEIGHTINGS = {"none": EQUAL, "inverse": INVERSE, "similarity": SIMILARITY}
_MIN_GAIN = 1e-9
_FOLDS = 10


@dataclass(frozen=True)
class IBk(Learner):
    """Aha, Kibler and Albert (1991), "Instance-based learning algorithms", Machine Learning 6."""

    title = "Nearest neighbours"
    summary = "Predicts from the training rows that are most like the new one."
    predicts_numbers = True

    k: int = parameter(
        1,
        "KNN",
        "-K",
        "Neighbours",
        "How many of the nearest rows vote. More smooth over noise.",
        low=1,
        high=10_000,
        slider=(1, 100),
        logarithmic=True,
        main=True,
    )
    weighting: str = parameter(
        "none",
        "distanceWeighting",
        "",
        "Weight votes by",
        "Give nearer neighbours a stronger vote.",
        choices=(
            Choice("none", "Nothing", ""),
            Choice("inverse", "1 / distance", "-I"),
            Choice("similarity", "1 − distance", "-F"),
        ),
        main=True,
    )
    distance: str = parameter(
        "euclidean",
        "distanceFunction",
        "-distance",
        "Distance",
        "Euclidean squares the differences, so that large ones count for more. Manhattan does not.",
        choices=(
            Choice("euclidean", "Euclidean", "euclidean"),
            Choice("manhattan", "Manhattan", "manhattan"),
        ),
    )
    normalise: bool = parameter(
        True,
        "normalize",
        "-dont-normalize",
        "Normalise attributes",
        "Divide each numeric difference by the attribute's range, so that its unit does not matter.",
    )
    choose_k: bool = parameter(
        False,
        "crossValidate",
        "-X",
        "Choose k by leave-one-out",
        "Try each number of neighbours up to the one given, and use that with the least error.",
    )
    mean_squared: bool = parameter(
        False,
        "meanSquared",
        "-E",
        "Choose by squared error",
        "For a numeric class, choose k by squared error, not by absolute error.",
        applies=When(lambda values: values.choose_k, "Only when k is chosen by leave-one-out."),
    )
    weight_attributes: bool = parameter(
        False,
        "weightAttributes",
        "-attribute-weights",
        "Weight attributes by gain",
        "Weight each attribute's part in the distance by its information gain, so that irrelevant ones fade.",
    )
    weight_rows: bool = parameter(
        False,
        "weightRows",
        "-row-weights",
        "Weight rows by their record",
        "Make a row that often predicts its neighbours wrongly seem farther away.",
    )
    keep_prototypes: bool = parameter(
        False,
        "reduceToPrototypes",
        "-prototypes",
        "Keep only prototypes",
        "Drop the rows that look like noise, then all that are not needed to classify the rest.",
    )
    window: int = parameter(
        0,
        "windowSize",
        "-W",
        "Keep the last rows only",
        "Keep only this many rows, the last. 0 keeps all.",
        low=0,
    )
    cumulative_ranges: bool = parameter(
        False,
        "cumulativeRanges",
        "-cumulative-ranges",
        "Cumulative ranges, as in Weka",
        "Let each test row widen the ranges for all later ones. It gives Weka's figures, "
        "but a prediction then depends on the rows before it.",
    )

    @classmethod
    def translate_options(cls, words: list[str]) -> list[str]:
        return flatten_search(words)

    def refusal(self, data: Dataset) -> str | None:
        if reason := super().refusal(data):
            return reason
        target = data.schema.class_attribute
        for declared in self.changed_parameters() if target.is_numeric else ():
            if declared.field in ("weight_attributes", "weight_rows", "keep_prototypes"):
                return (
                    f"IBk's {declared.mention} needs a nominal class, "
                    f"but {target.name} is {target.kind}: turn it off"
                )
        return None

    def learn(self, data: Dataset, progress: Progress) -> Model:
        costs = 20 * self.weight_rows, 20 * self.choose_k, 40 * self.keep_prototypes
        scoring, copying, rating, choosing, reducing = progress.split([self.weight_attributes, 1, *costs])
        data = data.take(slice(-self.window, None)) if self.window else data
        measured, weights = self._attribute_weights(data, scoring)
        needs_dense = self.weight_rows or self.keep_prototypes or self.cumulative_ranges
        values: Floats | SparseMatrix
        if len(measured) and is_read_sparsely(data, len(measured)) and not needs_dense:
            values = SparseMatrix.of(sparse_measured_values(data, measured))
        else:
            values = measured_values(data, measured, copying)
        attributes = [data.attributes[j] for j in measured.tolist()]
        metric = Metric.of(attributes, values, weights, self.distance == "manhattan", self.normalise)
        instances = TrainingInstances(
            metric, values, data.target, data.weights, data.row_ids, np.ones(len(data))
        )
        k, weighting, errors = self.k, _WEIGHTINGS[self.weighting], np.empty(0)
        params = voting_params(data.schema, k, weighting, instances)
        if self.weight_rows:
            instances = with_distance_factors(instances, params, rating)
        if self.choose_k:
            # A row's own group, or later rows, must not vote for it, as they would in leave-one-out.
            has_folds = data.fold_keys is not None and len(data) > 1
            folds = cross_validation_folds(data, min(_FOLDS, len(data)), 1) if has_folds else []
            k, errors = best_k(instances, params, self.mean_squared, folds, choosing)
        if self.keep_prototypes:
            instances = prototypes(instances, params._replace(k=k), reducing)
        model = IBkModel(
            data.schema,
            measured,
            instances,
            k,
            weighting,
            cumulative=self.cumulative_ranges,
            window=self.window,
            reduced_from=len(data) * self.keep_prototypes,
            errors=errors,
            errors_are_squared=self.mean_squared,
        )
        if not (self.weight_rows or self.keep_prototypes):
            model.share_searches(data)
        return model

    def _attribute_weights(self, data: Dataset, progress: Progress) -> tuple[Ints, Floats | None]:
        """The attributes to measure, and their weights up to 1. If none has any gain, all count equally."""
        predictors = np.array(data.schema.predictors, np.int32)
        if self.weight_attributes:
            gains = information_scores(data, progress).gain[predictors]
            if (useful := gains > _MIN_GAIN).any():
                return read_only(predictors[useful], np.int32), gains[useful] / gains[useful].max()
        return read_only(predictors, np.int32), None
