"""A fast path for the wrapper, which grows thousands of small J48 trees only to test them.

On small data, most of the time of a fit goes to Python, which also keeps other threads waiting. Here one
kernel calls J48's own kernels for a whole cross-validation, in memory that all the folds share.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Records, clear, copy
from explorer.core.progress import KernelProgress, Progress
from explorer.data.dataset import Dataset
from explorer.learners.trees.builder.depth_first import grow_nodes
from explorer.learners.trees.builder.state import WAITING_NODE
from explorer.learners.trees.builder.subtree import SubtreeBuilder, concatenated
from explorer.learners.trees.j48 import J48
from explorer.learners.trees.pruning.pessimistic import BUFFER_FULL, Pruner, prune_nodes, useless_splits
from explorer.learners.trees.structure.nodes import AT_MOST, CELL, NODE, ROW, Routes
from explorer.learners.trees.structure.partition import PART, start_at_root
from explorer.learners.trees.structure.predict import add_leaves, simple_steps
from explorer.learners.trees.structure.tree import reachable

SPACE_PER_ROW = 16
"""The length of each table. It is enough unless rows are shared among very many branches."""


class PreparedFolds(NamedTuple):
    """What J48 needs of the folds of a whole dataset, whichever attributes it is given."""

    rows: Records
    """The training rows of each fold in turn."""
    tests: Ints
    ends: Longs
    """Indexed [fold]: where it ends in `rows`, and in `tests`."""
    min_gaps: Floats
    many_valued: Longs
    """These two are indexed [fold, predictor], and are as in a COLUMN."""
    sorted_values: Floats
    """The training values, indexed [fold, attribute, place]. NaN fills the end."""

    @classmethod
    def of(
        cls, learner: J48, data: Dataset, folds: Sequence[tuple[Ints, Ints]], progress: Progress
    ) -> "PreparedFolds":
        """Each fold is the positions of its training rows and of its test rows."""
        growers = [learner.grower(data.take(training), progress) for training, _ in folds]
        rows, tests = [grower.rows(grower.data) for grower in growers], [test for _, test in folds]
        sorted_values = np.full((len(folds), len(data.attributes), len(data)), np.nan)
        for values, grower in zip(sorted_values, growers, strict=True):
            values[:, : len(grower.data)] = np.sort(grower.data.values, axis=1)
        return cls(
            concatenated(rows),
            read_only(np.concatenate(tests), np.int32),
            np.cumsum([(len(a), len(b)) for a, b in zip(rows, tests, strict=True)], axis=0, dtype=np.int64),
            np.array([grower.ranks.columns["min_gap"] for grower in growers]),
            np.array([grower.ranks.columns["many_valued"] for grower in growers]),
            sorted_values,
        )


class _Options(NamedTuple):
    attributes: Longs
    """The number that each attribute of the subset, and the class, has in the whole dataset."""
    places: Longs
    """The place of each of the subset's predictors among all the predictors."""
    midpoints: bool
    collapses: bool
    prunes: bool
    smoothing: float
    row_budget: int = 1 << 62
    candidates_only: bool = False
    """These two are for `grow_nodes`. Constants in their place would make it compile a second time."""


class SubsetJ48(SubtreeBuilder):
    """J48 without reduced-error pruning, on some attributes of a whole dataset."""

    def __init__(self, learner: J48, data: Dataset, attributes: Sequence[int], progress: Progress) -> None:
        kept, space = sorted([*attributes, data.schema.chosen_class]), SPACE_PER_ROW * len(data)
        training_data = learner.grower(data.select(kept), progress).training_data()
        super().__init__(training_data, np.zeros(len(data), ROW), slice(0, len(data)), None, 0, 0)
        self._lengthen_tables()
        self.routes = self.routes._replace(nodes=np.empty(space, NODE))
        self.state = self.state._replace(
            rows=np.empty(space, ROW),
            cells=np.empty(space, CELL),
            parts=np.empty(space, PART),
            waiting=np.empty(space, WAITING_NODE),
        )
        self._class_count, self._progress = data.schema.class_count, progress
        self._pruner = Pruner.allocate(
            learner.confidence,
            learner.raises,
            training_data.shares_rows,
            self._class_count,
            space,
            space,
            space,
        )
        places = np.searchsorted(data.schema.predictors, attributes).astype(np.int64)
        self._options = _Options(
            np.array(kept, np.int64),
            places,
            learner.midpoints,
            learner.collapses,
            not learner.unpruned,
            float(learner.laplace),
        )

    def distribution(self, folds: PreparedFolds) -> Floats | None:
        """For the test rows of each fold in turn. None if a tree does not fit in the tables."""
        sums = np.zeros((len(folds.tests), self._class_count))
        tables = self.data, self.state, self.routes, self.buffers, self._histograms, self._partition
        fits = _cross_validate(
            tables, self._pruner, folds, self._options, sums, self._progress.kernel_progress
        )
        self._progress.check()
        return sums if fits else None


@kernel
def _cross_validate(
    tables: Any,
    pruner: Pruner,
    folds: PreparedFolds,
    options: _Options,
    sums: Floats,
    progress: KernelProgress,
) -> bool:
    """The steps of `J48.learn`, and then the predictions, for each fold."""
    data, state, empty, _, _, partition = tables
    counts, start, test_start = state.counts[0], 0, 0
    for fold in range(len(folds.ends)):
        end, test_end = folds.ends[fold]
        for place in range(end - start):
            copy(state.rows[place], folds.rows[start + place])
            copy(pruner.rows[place], folds.rows[start + place])
        _set_limits(data.ranks.columns, options.places, folds.min_gaps[fold], folds.many_valued[fold])
        counts.waiting = start_at_root(state.parts, end - start)
        counts.nodes, counts.cells, counts.sides = 1, 0, 0
        clear(state.waiting[0])
        grow_nodes(tables, None, None, options.row_budget, options.candidates_only, progress, progress)
        if counts.waiting or stopped(progress):
            return False

        nodes, cells = empty.nodes[: counts.nodes], state.cells
        is_useless = useless_splits(nodes)
        for index, node in enumerate(nodes):
            if options.collapses and is_useless[index]:
                node.branch_count = 0
            elif node.kind == AT_MOST and not options.midpoints:
                values = folds.sorted_values[fold, options.attributes[node.attribute]]
                node.threshold = _last_up_to(values, node.threshold)
        routes = Routes(reachable(nodes)[0], empty.surrogates, empty.sides, empty.corners)
        if options.prunes:
            if prune_nodes(routes, data.values, end - start, pruner, partition, progress) == BUFFER_FULL:
                return False
            routes = Routes(reachable(routes.nodes)[0], empty.surrogates, empty.sides, empty.corners)
            cells = pruner.cells

        test, own_sums = folds.tests[test_start:test_end], sums[test_start:test_end]
        add_leaves(
            routes, simple_steps(routes), cells, options.smoothing, data.values, test, own_sums, progress
        )
        start, test_start = end, test_end
    return True


@kernel(python=False)
def _set_limits(columns: Records, places: Longs, min_gaps: Floats, many_valued: Longs) -> None:
    """No column counts as many-valued if they all are."""
    are_all = True
    for place in places:
        are_all = are_all and many_valued[place] > 0
    for index in range(len(places)):
        columns[index].min_gap = min_gaps[places[index]]
        columns[index].many_valued = 0 if are_all else many_valued[places[index]]


@kernel(python=False)
def _last_up_to(ascending: Floats, limit: float) -> float:
    """By binary search. The first value is known not to pass the limit."""
    low, high = 0, len(ascending)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if ascending[middle] <= limit else (low, middle)
    return ascending[low]
