"""The part of a tree that one thread builds, with the memory that it needs."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from explorer.core.arrays import Longs
from explorer.core.jit.records import Records
from explorer.core.progress import KernelProgress, Progress
from explorer.core.system.threads import parallel_map
from explorer.learners.trees.builder.depth_first import grow_nodes
from explorer.learners.trees.builder.state import (
    COUNTS,
    SPARE_SURROGATES,
    WAITING_NODE,
    BuilderState,
    TrainingData,
)
from explorer.learners.trees.growth_params import OWN_BRANCH, SURROGATE_SPLITS, UNLIMITED
from explorer.learners.trees.splitters.buffers import (
    CLASS_TOTAL,
    GROUP,
    OBSERVATION,
    SPLIT_CANDIDATE,
    SplitBuffers,
)
from explorer.learners.trees.splitters.fast.block_bounds import MIN_BOUNDED_ROWS, allocate_block_sums
from explorer.learners.trees.splitters.fast.histograms import allocate_histograms
from explorer.learners.trees.splitters.fast.presorted import MOVE, presort
from explorer.learners.trees.splitters.fast.radix_sort import DIGIT_COUNT, PADDING
from explorer.learners.trees.splitters.subsets import allocate_subset_buffers
from explorer.learners.trees.structure.nodes import CELL, NODE, SUBSET, Routes, bare_routes
from explorer.learners.trees.structure.partition import PART, partition_buffers

_MIN_VALUES_GIVEN_AWAY = 8000
_FIRST_NODES = 256


class SubtreeBuilder:
    def __init__(
        self, data: TrainingData, rows: Records, span: slice, presorted: Longs | None, depth: int, seed: int
    ) -> None:
        """It builds on this span of `rows`, and sorts them into the same span of `presorted` or new lists."""
        self.data, self.weight = data, float(rows["weight"][span].sum())
        self.given_away: list[tuple[int, SubtreeBuilder]] = []
        """The nodes that other threads build, each with its builder."""
        self.pause = KernelProgress(np.zeros(1, np.int32), np.zeros(1))
        """Another thread sets this to make `grow` return early."""
        params, summary, size = data.params, data.ranks.summary, span.stop - span.start
        class_count = len(data.class_factors)
        has_subsets, has_surrogates = (
            params.splits.nominal == SUBSET,
            params.missing.method == SURROGATE_SPLITS,
        )
        max_branches = max(summary.max_labels, 2) + (params.missing.method == OWN_BRANCH)
        max_sides = summary.max_labels if params.splits.max_labels_with_empty_branches < UNLIMITED else 0
        if has_subsets or has_surrogates:
            max_sides = int(np.minimum(data.ranks.columns["label_count"], size).sum())
        counts = np.array(
            [(1, 1, 0, 0, 0, 0.0, max_branches, max_sides, params.missing.max_surrogates)], COUNTS
        )
        parts, waiting = np.empty(_FIRST_NODES, PART), np.empty(_FIRST_NODES, WAITING_NODE)
        parts[0], waiting[0] = (
            (0, span.start, span.stop, 0, 0, 0.0, len(rows)),
            (depth, seed, span.start, False),
        )
        if presorted is None:
            presorted = np.empty((data.presorted_count, size + data.shares_rows * size // 2), np.int64)
        node_count = _FIRST_NODES + size // 2
        cells, moves = np.empty(2 * node_count, CELL), np.empty(size, MOVE)
        self.counts, self.routes = counts[0], bare_routes(np.empty(node_count, NODE))
        self.state = BuilderState(counts, rows, cells, np.zeros(class_count), parts, waiting, moves)
        self.buffers, self._partition = (
            allocate_split_buffers(data, size, presorted),
            partition_buffers(size, max_branches),
        )
        counts_rows = params.stopping.min_leaf_rows > 1
        self._histograms = allocate_histograms(
            summary.max_coded_levels, len(self.buffers.totals), data.numeric_histograms, counts_rows
        )
        self._subsets = allocate_subset_buffers(summary.max_labels, class_count) if has_subsets else None
        self._signed_weights = np.empty(size) if has_surrogates else None

    @classmethod
    def at_root(cls, data: TrainingData, rows: Records, seed: int) -> SubtreeBuilder:
        return cls(data, rows, slice(0, len(rows)), None, 0, seed)

    def is_finished(self) -> bool:
        return not self.counts["waiting"]

    def finished_weight(self) -> float:
        return float(self.counts["leaf_weight"])

    def presort_root(self, threads: int, progress: Progress) -> None:
        """Sort the root's rows on several threads. Otherwise `grow` does it on one."""
        ranks, rows, presorted = self.data.ranks, self.state.rows, self.buffers.presorted

        def sort(columns: Records) -> None:
            spare, digit_counts = np.empty(len(rows) + PADDING, np.int64), np.empty(DIGIT_COUNT, np.int32)
            presort(ranks.ranks, columns, rows, presorted, 0, spare, digit_counts, progress.kernel_progress)

        if len(presorted):
            listed = ranks.columns.take(np.flatnonzero(ranks.columns["list_index"] < len(presorted)))
            parallel_map(sort, np.array_split(listed, threads))
            self.state.waiting["is_sorted"][0] = True
        progress.check()

    def grow(self, value_budget: int, progress: Progress, candidates_only: bool = False) -> None:
        """Split nodes until about `value_budget` values (rows × attributes) have been examined."""
        self._lengthen_tables()
        grow_nodes(
            (self.data, self.state, self.routes, self.buffers, self._histograms, self._partition),
            self._subsets,
            self._signed_weights,
            value_budget // (len(self.data.ranks.columns) + 1) + 1,
            candidates_only,
            self.pause,
            progress.kernel_progress,
        )
        if self.is_finished():  # keep only the results, while other threads go on
            self.cells = self.state.cells
            del self.state, self.buffers, self._partition, self._histograms, self._signed_weights

    def _lengthen_tables(self) -> None:
        """Make space for at least one more split."""
        waiting, nodes, sides, surrogates, cells, _, branches, max_sides, max_surrogates = self.counts.item()
        state, routes = self.state, self.routes
        part = state.parts[waiting - 1]
        has_shared_rows = part["shared_start"] < part["shared_end"]
        self.state = state._replace(
            rows=_lengthened(state.rows, part["top"] + _size(part)) if has_shared_rows else state.rows,
            cells=_lengthened(state.cells, cells + len(state.class_weights)),
            parts=_lengthened(state.parts, waiting + branches),
            waiting=_lengthened(state.waiting, waiting + branches),
        )
        self.routes = Routes(
            _lengthened(routes.nodes, nodes + branches),
            _lengthened(routes.surrogates, surrogates + max_surrogates + SPARE_SURROGATES),
            _lengthened(routes.sides, sides + max_sides),
            routes.corners,
        )

    def give_away(self) -> SubtreeBuilder | None:
        """Hand the second largest waiting node to a new builder, unless it is small.

        Giving the largest would pass a one-sided tree back and forth, with new buffers each time.
        """
        count, state, presorted = int(self.counts["waiting"]), self.state, self.buffers.presorted
        if count < 2:
            return None
        sizes = _size(state.parts[:count])
        index = sizes.argsort()[-2]
        if sizes[index] * len(self.data.ranks.columns) < _MIN_VALUES_GIVEN_AWAY:
            return None
        node, start, end, shared_start, shared_end, share, _ = state.parts[index].item()
        depth, seed, first, is_sorted = state.waiting[index].item()
        if self.data.shares_rows:  # its rows will multiply, so it needs arrays of its own
            rows = concatenated([state.rows[start:end], state.rows[shared_start:shared_end]])
            rows["weight"][end - start :] *= share
            builder = SubtreeBuilder(self.data, rows, slice(0, len(rows)), None, depth, seed)
            if is_sorted:
                builder.buffers.presorted[:, : len(rows)] = presorted[:, first : first + len(rows)]
        else:
            builder = SubtreeBuilder(self.data, state.rows, slice(start, end), presorted, depth, seed)
        builder.state.waiting["is_sorted"][0] = is_sorted
        self.given_away.append((node, builder))
        for stack in (state.parts, state.waiting):
            stack[index : count - 1] = stack[index + 1 : count]
        self.counts["waiting"] -= 1
        return builder


def allocate_split_buffers(data: TrainingData, row_count: int, presorted: Longs) -> SplitBuffers:
    column_count, group_count = len(data.ranks.columns), max(data.ranks.summary.max_labels, 1) + 2
    class_count = max(len(data.class_factors), 2)  # surrogates treat the two branches as classes
    store_rows = len(data.target) if data.ranks.is_sparse else 0
    return SplitBuffers(
        candidates=np.zeros(column_count, SPLIT_CANDIDATE),
        observations=np.empty(row_count + class_count + 1, OBSERVATION),
        totals=np.empty(class_count, CLASS_TOTAL),
        class_numbers=np.full(len(data.class_factors), -1, np.int32),
        proxies=np.empty(row_count + PADDING),
        groups=np.empty(group_count, GROUP),
        cells=np.empty(row_count + 1, CELL),
        order=np.arange(column_count, dtype=np.int32),
        swaps=np.empty(column_count, np.int32),
        random=np.empty(1, np.int64),
        presorted=presorted,
        sorted_rows=np.empty(row_count, np.int64),
        spare=np.empty(max(row_count, group_count) + PADDING, np.int64),
        digit_counts=np.empty(DIGIT_COUNT, np.int32),
        block_sums=allocate_block_sums(row_count, class_count),
        min_bounded_rows=MIN_BOUNDED_ROWS,
        slot_of_row=np.zeros(store_rows, np.int32),
        earlier_slots=np.empty(row_count if store_rows else 0, np.int32),
        rank_of_row=np.empty(store_rows, np.int32),
    )


def _size(parts: Records) -> Records:
    return parts["end"] - parts["start"] + parts["shared_end"] - parts["shared_start"]


def concatenated(tables: Sequence[Records]) -> Records:
    """Joins them as bytes, because NumPy would copy records one field at a time while it holds the GIL."""
    return np.concatenate([table.view(np.uint8) for table in tables]).view(tables[0].dtype)


def _lengthened(table: Records, needed: int) -> Records:
    if needed <= len(table):
        return table
    longer = np.empty(4 * needed, table.dtype)
    longer.view(np.uint8)[: table.nbytes] = table.view(np.uint8)
    return longer
