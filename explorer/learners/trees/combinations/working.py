"""Why a node tests a weighted sum."""

import dataclasses

import numpy as np

from explorer.core.progress import Progress
from explorer.learners.sections import Section
from explorer.learners.trees.combinations.grower import CombinationGrower
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.text.split_explanation import why_this_test


def why_this_sum(
    model: TreeModel, node: int, grown: TreeModel, origin: int, grower: CombinationGrower, progress: Progress
) -> list[Section]:
    """The usual working, with the sum listed as one more attribute. See `why_this_test` for the arguments."""
    rows = grown.rows_at(origin, grower.data, progress).with_known_class()
    if not rows.weights.any():
        return why_this_test(model, node, grown, origin, grower, progress)
    ordinary = grower.with_sum(rows, grown.tree.terms_of(origin), progress)
    stump = ordinary.grow(Progress(progress)).tree
    if len(stump) > 1 and stump.attribute[0] == len(rows.attributes):
        stump.nodes["threshold"][0] = grown.tree.nodes["threshold"][origin]
    as_grown = TreeModel(ordinary.data.schema, stump)
    is_leaf = np.full(len(stump), not model.tree.branch_count[node])
    as_pruned = dataclasses.replace(as_grown, tree=stump.cut(is_leaf).tree)
    return why_this_test(as_pruned, 0, as_grown, 0, ordinary, progress)
