"""Id3: the plain top-down tree, by information gain, with no pruning."""

from dataclasses import dataclass

import numpy as np

from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.learners.base import Learner, Model
from explorer.learners.sections import Section
from explorer.learners.trees.builder.grower import Grower
from explorer.learners.trees.criteria.entropy import INFORMATION_GAIN
from explorer.learners.trees.growth_params import (
    FRACTIONAL_ROWS,
    GrowthParams,
    MissingValues,
    SplitKinds,
    Stopping,
)
from explorer.learners.trees.splitters.columns import ranks_of
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.nodes import AT_MOST, EACH_LABEL, NO_NODE
from explorer.learners.trees.text.split_explanation import why_this_test


@dataclass(frozen=True)
class Id3(Learner):
    """Quinlan (1986), "Induction of decision trees", Machine Learning 1."""

    title = "Simple decision tree"
    summary = "Splits on the nominal attribute of greatest information gain until no gain is left."
    resampled_when_boosted = True
    weights_equal_repeats = True

    def refusal(self, data: Dataset) -> str | None:
        if reason := super().refusal(data):
            return reason
        for attribute in (data.attributes[index] for index in data.schema.predictors):
            if attribute.is_numeric:
                return (
                    f"Id3 needs nominal attributes, but {attribute.name} is {attribute.kind}: add Discretize"
                )
        return None

    def learn(self, data: Dataset, progress: Progress) -> Model:
        tree = _grower(data, progress).grow(progress).tree
        empty = tree.weight == 0
        tree.nodes["basis"][empty], tree.nodes["prediction"][empty] = NO_NODE, np.nan
        return Id3Model(data.schema, tree)


def _grower(data: Dataset, progress: Progress) -> Grower:
    # Two whole rows always weigh this much. The limit stops fractions of rows from being split for ever.
    two_rows = 2 * float(data.weights[data.weights > 0].min())
    params = GrowthParams(
        INFORMATION_GAIN,
        SplitKinds(numeric=AT_MOST, nominal=EACH_LABEL),
        MissingValues(FRACTIONAL_ROWS),
        Stopping(min_split_weight=two_rows),
    )
    return Grower(data, ranks_of(data, progress), params)


@dataclass(frozen=True, eq=False)
class Id3Model(TreeModel, tag="Id3Model"):
    def __str__(self) -> str:
        return f"Id3\n\n{self.outline('|  ')}\n"

    def why(self, node: int, data: Dataset, progress: Progress) -> list[Section]:
        return why_this_test(self, node, self, node, _grower(data.with_known_class(), progress), progress)

    def _leaf_ending(self, node: int) -> str:
        return f": {self.outcome_text(node) if self.tree.weight[node] else 'null'}"
