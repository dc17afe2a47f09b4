"""J48: Weka's version of C4.5.

It grows a tree by gain ratio (`criteria/gain_ratio.py`), and then prunes it by pessimistic error estimates
(`pruning/pessimistic.py`) or on held-out rows (`pruning/reduced_error.py`).
"""

from __future__ import annotations

import dataclasses
import hashlib
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.entropy import EPSILON
from explorer.core.errors import OptionError
from explorer.core.parameters import When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import generator
from explorer.core.stored import require_shape, require_within
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.data.folds import Fold, deal
from explorer.learners.base import Learner, Model
from explorer.learners.fit_cache import MOST_BYTES, CacheSlot
from explorer.learners.sections import Section
from explorer.learners.trees.builder.grower import Grower, Grown
from explorer.learners.trees.criteria.gain_ratio import GAIN_RATIO
from explorer.learners.trees.growth_params import (
    FRACTIONAL_ROWS,
    GrowthParams,
    MissingValues,
    SplitKinds,
    Stopping,
)
from explorer.learners.trees.pruning.pessimistic import collapse, prune
from explorer.learners.trees.pruning.reduced_error import reduced_error_leaves
from explorer.learners.trees.splitters.columns import COLUMN, Ranks, ranks_of
from explorer.learners.trees.structure.model import TreeModel, Unpruned, survivors
from explorer.learners.trees.structure.nodes import AT_MOST, EACH_LABEL, ONE_LABEL
from explorer.learners.trees.structure.tree import Cut, Tree
from explorer.learners.trees.text.split_explanation import why_this_test
from explorer.learners.trees.text.thresholds import distinct_counts, with_printed_thresholds

_MIN_GAP = 1e-5
"""Weka never cuts between closer values. It must stay below `columns.CLOSE`."""
_GAPS_IN_RANGE = 1000
"""The gap is at most this part of an attribute's range, so that tiny values can still be cut."""
_MANY_VALUES = 0.3
"""An attribute with this many labels per row is left out of the average gain."""
_TREES_PER_RUN = 11
"""A tree is cached only if all of a cross-validation's trees fit. Otherwise each would push out the next."""
_BYTES_OF_OBJECTS = 4000

_PRUNED = When(lambda j48: not j48.unpruned, "The tree is not pruned")
_PESSIMISTIC = When(
    lambda j48: not (j48.unpruned or j48.reduced_error),
    "The tree is not pruned, or is pruned on held-out rows",
)
_HOLDS_OUT = When(lambda j48: j48.reduced_error and not j48.unpruned, "Only reduced-error pruning uses this")


@dataclass(frozen=True)
class J48(Learner):
    """Quinlan (1993), "C4.5: Programs for Machine Learning", with the changes of its release 8 (1996)."""

    title = "Decision tree"
    summary = "Grows a tree by gain ratio, then prunes the branches that are likely to be noise (C4.5)."
    harmless_options: ClassVar = {"-L": 0}

    confidence: float = parameter(
        0.25,
        "confidenceFactor",
        "-C",
        "Pruning confidence",
        "Smaller values prune more. Above 0.5, only the errors on the training rows count.",
        low=0,
        high=1,
        exclusive=True,
        slider=(0.001, 0.5),
        logarithmic=True,
        main=True,
        applies=_PESSIMISTIC,
    )
    min_rows: int = parameter(
        2,
        "minNumObj",
        "-M",
        "Minimum rows per leaf",
        "A test must send at least this weight of rows down two of its branches.",
        low=0,
        slider=(1, 100),
        logarithmic=True,
        main=True,
    )
    unpruned: bool = parameter(
        False, "unpruned", "-U", "Unpruned", "Keep the tree as it was grown.", main=True
    )
    collapses: bool = parameter(
        True,
        "collapseTree",
        "-O",
        "Collapse",
        "Undo splits that do not lower the errors on the training rows.",
    )
    raises: bool = parameter(
        True,
        "subtreeRaising",
        "-S",
        "Subtree raising",
        "When pruning, let a node's heaviest branch take its place.",
        applies=_PESSIMISTIC,
    )
    mdl: bool = parameter(
        True,
        "useMDLcorrection",
        "-J",
        "Penalise thresholds",
        "Lower a numeric attribute's gain by the bits needed to say which of its cuts was chosen.",
    )
    binary: bool = parameter(
        False, "binarySplits", "-B", "Two-way splits", "Test one label against the rest, not each label."
    )
    laplace: bool = parameter(
        False, "useLaplace", "-A", "Smooth probabilities", "Start each class's count at a leaf from 1."
    )
    midpoints: bool = parameter(
        False,
        "doNotMakeSplitPointActualValue",
        "-doNotMakeSplitPointActualValue",
        "Thresholds at midpoints",
        "Cut halfway between two values, not at a value from the training data.",
    )
    reduced_error: bool = parameter(
        False,
        "reducedErrorPruning",
        "-R",
        "Prune on held-out rows",
        "Grow on most of the rows, and prune what does not help on the rest.",
        applies=_PRUNED,
    )
    folds: int = parameter(
        3,
        "numFolds",
        "-N",
        "Hold out one part in",
        "One of so many folds is held out.",
        low=2,
        slider=(2, 10),
        applies=_HOLDS_OUT,
    )
    seed: int = seed_parameter(flag="-Q", applies=_HOLDS_OUT)

    def check_combination(self) -> None:
        idle = self.idle_parameters(self.values())
        for declared in self.changed_parameters():
            # Weka accepts -S beside -R, and so must we, for configurations copied from it.
            if declared.field in idle and (declared.field != "raises" or self.unpruned):
                reason = idle[declared.field]
                raise OptionError(f"{declared.mention} cannot be set here: {reason[0].lower()}{reason[1:]}")

    def refusal(self, data: Dataset) -> str | None:
        if (reason := super().refusal(data)) or not self.reduced_error:
            return reason
        rows = len(data.with_known_class())
        if rows < self.folds:
            return f"{counted(rows, 'row')} cannot be cut into {self.folds} parts: prune another way (-R)"
        return None

    def training_rows(self, data: Dataset) -> Dataset:
        """Rows without a class are kept, because a threshold may take its value from one."""
        return data

    def learn(self, data: Dataset, progress: Progress) -> Model:
        growing, pruning = progress.split([4, 1])
        grown = self._grown(data, growing)
        growing.report(1)
        if self.reduced_error:
            held_out = data.with_known_class().take(self._held_out_fold(data).test())
            tree, origin = grown.tree.cut(reduced_error_leaves(grown.tree, held_out, pruning))
        else:
            tree, origin = self._pruned(grown, data, pruning)
        return J48Model(data.schema, tree.printed_as(grown.tree, origin), self, grown.tree, origin)

    def _grown(self, data: Dataset, progress: Progress) -> Grown:
        """The unpruned tree. It is cached, so that a change to the pruning options does not grow it again."""
        held_out = (self.folds, self.seed, data.fold_keys) if self.reduced_error else None
        weights = hashlib.sha256(data.weights.data).digest()
        key = (data.schema, weights, self.min_rows, self.mdl, self.binary, self.midpoints, held_out)
        slot = CacheSlot(data, J48)
        if (cached := slot.get()) and cached[0] == key:
            return cached[1]
        grower = self.grower(data, progress)
        tree, rows = grower.grow(progress)
        if not self.midpoints:
            _use_actual_values(tree, grower.ranks, data)
        grown = Grown(with_printed_thresholds(tree, grower.ranks), rows)
        size = _BYTES_OF_OBJECTS + sum(table.nbytes for table in (tree.nodes, tree.cells, rows))
        if size * _TREES_PER_RUN <= MOST_BYTES:
            slot.put((key, grown), size)
        return grown

    def grower(self, data: Dataset, progress: Progress) -> Grower:
        params = GrowthParams(
            GAIN_RATIO._replace(penalises_thresholds=self.mdl),
            SplitKinds(numeric=AT_MOST, nominal=ONE_LABEL if self.binary else EACH_LABEL, c45_cuts=True),
            MissingValues(FRACTIONAL_ROWS),
            Stopping(min_leaf_weight=float(self.min_rows), min_split_weight=2.0 * self.min_rows),
        )
        ranks = _with_c45_limits(ranks_of(data, progress), data)
        if self.reduced_error:
            data = data.with_known_class().take(self._held_out_fold(data).training())
        return Grower(data, ranks, params)

    def _held_out_fold(self, data: Dataset) -> Fold:
        known = data.with_known_class()
        last = deal(known, np.arange(len(known), dtype=np.int32), self.folds, generator(self.seed))[-1]
        return Fold(last.arrangement, last.start, last.end, generator(self.seed), last.is_forward)

    def _pruned(self, grown: Grown, data: Dataset, progress: Progress) -> Cut:
        tree, origin = grown.tree, np.arange(len(grown.tree), dtype=np.int32)
        if self.collapses:
            tree, origin = collapse(tree)
        if self.unpruned:
            return Cut(tree, origin)
        columns = ranks_of(data, progress).columns
        incomplete = columns["attribute"][columns["has_missing"] > 0]
        shares_rows = bool(np.isin(tree.attribute[tree.branch_count > 0], incomplete).any())
        grown = grown._replace(tree=tree)
        tree, places = prune(grown, data.store.table(), self.confidence, self.raises, shares_rows, progress)
        return Cut(tree, origin[places])


def _with_c45_limits(ranks: Ranks, data: Dataset) -> Ranks:
    """Set each column's `min_gap` and `many_valued`, which depend on the training rows."""
    columns = ranks.columns.view(np.uint8).copy().view(COLUMN)
    for index in np.flatnonzero(columns["close_span"]):
        values = data.column(columns["attribute"][index])
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        columns["min_gap"][index] = min(_MIN_GAP, (high - low) / _GAPS_IN_RANGE) if high > low else 0.0
    many_valued = _MANY_VALUES * len(data) - columns["label_count"] <= EPSILON
    if not many_valued.all():
        columns["many_valued"] = many_valued
    return ranks._replace(columns=columns)


def _use_actual_values(tree: Tree, ranks: Ranks, data: Dataset) -> None:
    """Lower each threshold to the nearest value in the training data."""
    cuts, thresholds = np.flatnonzero(tree.kind == AT_MOST), tree.nodes["threshold"]
    attributes, level_counts = tree.attribute[cuts], distinct_counts(ranks)
    for attribute in np.unique(attributes):
        values = ranks.levels[ranks.level_starts[attribute] :][: level_counts[attribute]]
        if data.store.is_sparse:
            values = np.unique(data.column(attribute))
        elif not data.is_whole:
            is_present = np.zeros(len(values) + 1, bool)
            is_present[ranks.ranks[attribute].take(data.rows)] = True
            values = values.compress(is_present[:-1])
        nodes = cuts[attributes == attribute]
        thresholds[nodes] = values[values.searchsorted(thresholds[nodes], side="right") - 1]


@dataclass(frozen=True, eq=False)
class J48Model(TreeModel, tag="J48Model"):
    learner: J48
    grown: Tree
    origin: Ints
    """For each node, its number in `grown`."""

    @property
    def heading(self) -> str:  # type: ignore[override]
        return "J48 unpruned tree" if self.learner.unpruned else "J48 pruned tree"

    @property
    def smoothing(self) -> float:
        return float(self.learner.laplace)

    def decide(self, distribution: Floats) -> Ints:
        """The most probable class. Of classes that differ only by rounding, the first wins."""
        best = super().decide(distribution)
        if self.costs is not None:
            return best
        highest = distribution[np.arange(len(best)), best]
        first = (distribution >= highest[:, None] - EPSILON).argmax(axis=1)
        return np.where(highest > 0, first, best).astype(np.int32)

    def for_prediction(self) -> Model:
        tree = self.tree.compacted()
        return dataclasses.replace(self, tree=tree, grown=tree, origin=np.arange(len(tree), dtype=np.int32))

    def before_pruning(self, data: Dataset, progress: Progress) -> Unpruned | None:
        """The tree that -U gives. It is collapsed, because -U collapses too."""
        learner, tree, origin = self.learner, self.grown, np.arange(len(self.grown), dtype=np.int32)
        if not learner.reduced_error:
            learner = J48.from_form(learner.values() | {"unpruned": True})
            if learner.collapses:
                tree, origin = collapse(tree)
        if len(tree) == len(self.tree):
            return None
        whole = dataclasses.replace(self, tree=tree, learner=learner, origin=origin)
        return Unpruned(whole, survivors(self.origin, len(self.grown))[origin])

    def why(self, node: int, data: Dataset, progress: Progress) -> list[Section]:
        grown = TreeModel(self.schema, self.grown)
        return why_this_test(
            self, node, grown, int(self.origin[node]), self.learner.grower(data, progress), progress
        )

    def _printed_branch(self, node: int) -> str:
        return self._branch_in_full(node) if self.learner.binary else self.branch_text(node)

    def validate(self) -> None:
        super().validate()
        self.grown.validate_against(self.schema)
        require_shape(self.origin, (len(self.tree),), "J48's map of nodes")
        require_within(self.origin, 0, len(self.grown), "J48's map of nodes")
