"""The tests that a user can choose from at a node: each attribute's best, whatever the learner's limits."""

from typing import NamedTuple

import numpy as np

from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.learners.base import Learner
from explorer.learners.sections import Table
from explorer.learners.trees.builder.grower import Grower
from explorer.learners.trees.cart import CART
from explorer.learners.trees.criteria.entropy import INFORMATION_GAIN
from explorer.learners.trees.criteria.gini import GINI_INDEX
from explorer.learners.trees.criteria.squared_error import SQUARED_ERROR
from explorer.learners.trees.growth_params import (
    FRACTIONAL_ROWS,
    SURROGATE_SPLITS,
    GrowthParams,
    MissingValues,
    SplitKinds,
    Stopping,
)
from explorer.learners.trees.splitters.buffers import VALID
from explorer.learners.trees.splitters.columns import ranks_of
from explorer.learners.trees.structure.nodes import AT_MOST, EACH_LABEL, SUBSET
from explorer.learners.trees.structure.tree import Tree
from explorer.learners.trees.text.split_explanation import candidate_words, gain_name

_MAX_ATTRIBUTES = 1000


class Gain(NamedTuple):
    attribute: str
    test: str
    gain: float


class Gains(NamedTuple):
    measure: str
    """Such as "Gain (bits)"."""
    tests: list[Gain]
    """The best first. An attribute that cannot separate the rows is left out."""

    @property
    def table(self) -> Table:
        columns = ("Attribute", "Best test", self.measure)
        return Table("Each attribute's best test", columns, tuple(self.tests), bars=2)


def gains_at(node_rows: Dataset, base: Learner, progress: Progress) -> Gains:
    if not (node_rows.weights.any() and node_rows.schema.predictors):
        return Gains("Gain", [])
    grower = _grower(node_rows, base, progress)
    candidates, attributes = (
        grower.candidates(grower.rows(node_rows), progress),
        grower.ranks.columns["attribute"],
    )
    valid = np.flatnonzero(candidates["status"] == VALID)
    ranked = valid[np.argsort(-candidates["gain"][valid].round(12), kind="stable")]
    tests = [
        Gain(
            node_rows.attributes[attributes[index]].name,
            candidate_words(candidates[index], attributes[index], grower),
            max(float(candidates["gain"][index]), 0.0),
        )
        for index in ranked[:_MAX_ATTRIBUTES]
    ]
    return Gains(gain_name(grower.params), tests)


def split_on(attribute: int, node_rows: Dataset, base: Learner, progress: Progress) -> Tree:
    """A tree of this attribute's best test, or a single leaf if the attribute cannot separate the rows."""
    alone = node_rows.select([attribute, node_rows.schema.chosen_class])
    tree = _grower(alone, base, progress).grow(progress).tree
    tree.nodes["attribute"][0] = attribute
    return tree


def _grower(node_rows: Dataset, base: Learner, progress: Progress) -> Grower:
    """CART's trees stay binary. Those of other learners get tests like C4.5's."""
    if isinstance(base, CART):
        criterion, nominal, missing = GINI_INDEX, SUBSET, SURROGATE_SPLITS
    else:
        criterion, nominal, missing = INFORMATION_GAIN, EACH_LABEL, FRACTIONAL_ROWS
    params = GrowthParams(
        SQUARED_ERROR if node_rows.schema.class_attribute.is_numeric else criterion,
        SplitKinds(numeric=AT_MOST, nominal=nominal),
        MissingValues(missing),
        Stopping(max_depth=1, min_split_rows=1, needs_gain=False, stops_at_one_class=False),
    )
    return Grower(node_rows, ranks_of(node_rows, progress), params)
