"""The builder's kernel: take a node from the stack, find its best test, and put its children on the stack."""

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Record, Records, clear
from explorer.core.jit.struct_ref import by_reference
from explorer.core.progress import KernelProgress
from explorer.learners.trees.builder.state import SPARE_SURROGATES, BuilderState, TrainingData
from explorer.learners.trees.growth_params import BEST_BRANCH, OWN_BRANCH, GrowthParams
from explorer.learners.trees.splitters.best_split import best_split, observe_classes, observe_numbers
from explorer.learners.trees.splitters.buffers import NO_GAIN, NO_WINNER, SplitBuffers
from explorer.learners.trees.splitters.columns import NO_CODE, levels_of
from explorer.learners.trees.splitters.fast.histograms import Histograms
from explorer.learners.trees.splitters.fast.presorted import (
    branches_from_ranks,
    divide_presorted,
    presort,
    record_moves,
)
from explorer.learners.trees.splitters.missing_branch import best_missing_branch
from explorer.learners.trees.splitters.numeric import place_threshold
from explorer.learners.trees.splitters.subsets import SubsetBuffers, store_subset
from explorer.learners.trees.splitters.surrogates import find_surrogates
from explorer.learners.trees.structure.node_stats import record_stats
from explorer.learners.trees.structure.nodes import EACH_LABEL, NO_BRANCH, SUBSET, Routes
from explorer.learners.trees.structure.partition import (
    PartitionBuffers,
    arrange,
    assign_branches,
    gather,
    part_size,
)
from explorer.learners.trees.structure.routing import branch_of_value, copied_test


@kernel(allocates=False)
def child_seed(seed: int, branch: int) -> int:
    """Mixed as in SplitMix64. A node's draws then depend only on its path, not on the order of growth."""
    mixed = (seed + branch + 1) * -0x61C8864680B583EB
    mixed = (mixed ^ (mixed >> 30 & 0x3FFFFFFFF)) * -0x40A7B892E31B1A47
    return mixed >> 16 & 0xFFFFFFFFFFFF


@kernel(inline=True)
def _has_space(state: BuilderState, routes: Routes) -> bool:
    """Whether every table is long enough for one more split."""
    counts = state.counts[0]
    part = state.parts[counts.waiting - 1]
    return (
        (part.shared_start == part.shared_end or part.top + part_size(part) <= len(state.rows))
        and counts.waiting + counts.max_branches <= len(state.parts)
        and counts.nodes + counts.max_branches <= len(routes.nodes)
        and counts.cells + len(state.class_weights) <= len(state.cells)
        and counts.sides + counts.max_sides <= len(routes.sides)
        and counts.surrogates + counts.max_surrogates + SPARE_SURROGATES <= len(routes.surrogates)
    )


@kernel(python=False, inline=True)
def must_stop(node: Record, row_count: int, depth: int, params: GrowthParams) -> bool:
    """Whether the stopping rules make this node a leaf."""
    stopping = params.stopping
    is_small = row_count < stopping.min_split_rows or stopping.min_split_weight - node.weight > EPSILON
    if is_small or depth >= stopping.max_depth:
        return True
    if node.cell_start == node.cell_end:  # a numeric class
        return node.error <= stopping.min_variance * node.weight
    has_one_class = node.cell_end - node.cell_start == 1 or node.error < params.criterion.epsilon
    return has_one_class and stopping.stops_at_one_class


@kernel(python=False)
def _drop_empty_branches(node: Record, branches: Ints, numbers: Ints, sides: Records, counts: Record) -> None:
    """Give branches only to the labels that are present. `numbers` is working space for their new numbers."""
    for label in range(node.branch_count):
        numbers[label] = False
    for branch in branches:
        if branch != NO_BRANCH:
            numbers[branch] = True
    node.side_start = counts.sides
    for label in range(node.branch_count):
        if numbers[label]:
            side = sides[counts.sides]
            side.label = label
            side.branch = numbers[label] = counts.sides - node.side_start
            counts.sides += 1
    for slot in range(len(branches)):
        branches[slot] = NO_BRANCH if branches[slot] == NO_BRANCH else numbers[branches[slot]]
    node.kind, node.side_end, node.branch_count = SUBSET, counts.sides, counts.sides - node.side_start


@kernel(inline=True)
def _push_children(
    row_count: int,
    data: TrainingData,
    state: BuilderState,
    routes: Routes,
    buffers: SplitBuffers,
    partition_buffers: PartitionBuffers,
    kernel_progress: KernelProgress,
) -> None:
    """Replace the top node of the stack by its children. `partition_buffers` has its rows' branches."""
    counts, stopping, presorted = state.counts[0], data.params.stopping, buffers.presorted
    top = counts.waiting - 1
    depth, seed, start = (
        state.waiting[top].depth + 1,
        state.waiting[top].seed,
        state.waiting[top].presorted_start,
    )
    counts.waiting = arrange(routes, data.values, state.rows, partition_buffers, state.parts, top)
    children = state.parts[top : counts.waiting]
    left_count, right_count = part_size(children[0]), part_size(children[-1])
    stays_sorted = (
        len(children) == 2
        and len(presorted) > 0
        and depth < stopping.max_depth
        and max(left_count, right_count) >= stopping.min_split_rows
        and start + left_count + right_count <= presorted.shape[1]
    )
    if stays_sorted:
        record_moves(partition_buffers.branches[:row_count], children, state.moves)
        divide_presorted(presorted, start, row_count, state.moves, buffers.spare, kernel_progress)
    for branch in range(len(children)):
        child = state.waiting[top + branch]
        child.depth, child.seed, child.is_sorted = depth, child_seed(seed, branch), stays_sorted
        child.presorted_start = start
        if stays_sorted or not data.shares_rows:  # otherwise the children use the same place in turn
            start += part_size(children[branch])


@kernel(allocates=False)
def grow_nodes(
    tables: tuple[TrainingData, BuilderState, Routes, SplitBuffers, Histograms, PartitionBuffers],
    subsets: SubsetBuffers | None,
    signed_weights: Floats | None,
    row_budget: int,
    candidates_only: bool,
    pause: KernelProgress,
    kernel_progress: KernelProgress,
) -> None:
    """Split nodes until the stack is empty, `row_budget` rows are done, a table is full, or `pause` is set.

    `subsets` and `signed_weights` are None unless subset tests and surrogates are used, so that other
    learners do not wait for that code to compile. With `candidates_only`, it scores one node and stops.
    """
    data, state, routes = by_reference(tables[0]), by_reference(tables[1]), by_reference(tables[2])
    buffers, histograms, partition_buffers = (
        by_reference(tables[3]),
        by_reference(tables[4]),
        by_reference(tables[5]),
    )
    counts, ranks, params, presorted = state.counts[0], data.ranks, data.params, buffers.presorted
    while counts.waiting and _has_space(state, routes):
        part, waiting = state.parts[counts.waiting - 1], state.waiting[counts.waiting - 1]
        gather(part, state.rows)
        rows, node, start = (
            state.rows[part.start : part.end],
            routes.nodes[part.node],
            waiting.presorted_start,
        )
        clear(node)
        epsilon, winner = params.criterion.epsilon, NO_WINNER
        counts.cells = record_stats(
            node, part.node, rows, data.target, state.class_weights, state.cells, counts.cells, epsilon
        )

        # Find the best test.
        if not must_stop(node, len(rows), waiting.depth, params):
            if len(data.class_factors):
                cells = state.cells[node.cell_start : node.cell_end]
                stats = observe_classes(rows, cells, data.class_factors, buffers, params.criterion)
            else:
                stats = observe_numbers(rows, data.target, node, buffers)
            if len(presorted) and not waiting.is_sorted:
                spare, digit_counts = buffers.spare, buffers.digit_counts
                presort(
                    ranks.ranks, ranks.columns, rows, presorted, start, spare, digit_counts, kernel_progress
                )
            buffers.random[0] = waiting.seed
            winner = best_split(
                rows,
                start,
                candidates_only,
                ranks,
                buffers,
                histograms,
                subsets,
                stats,
                params,
                kernel_progress,
            )
        for index in range(len(ranks.columns) if candidates_only else 0):
            if buffers.candidates[index].status >= NO_GAIN:
                place_threshold(buffers.candidates[index], levels_of(ranks, ranks.columns[index].attribute))
        if candidates_only or stopped(kernel_progress):
            return
        if winner == NO_WINNER:
            counts.waiting -= 1
            counts.leaf_weight += node.weight
            continue

        # Give the node that test.
        column, best = ranks.columns[winner], buffers.candidates[winner]
        levels, branches = levels_of(ranks, column.attribute), partition_buffers.branches[: len(rows)]
        place_threshold(best, levels)
        node.kind, node.attribute, node.threshold = best.kind, column.attribute, best.threshold
        node.branch_count = column.label_count if best.kind == EACH_LABEL else 2
        node.gain, node.missing_branch = best.gain * stats.weight, NO_BRANCH
        if subsets is not None:
            store_subset(node, subsets, routes.sides, counts)

        # Find each row's branch. Ranks and codes were just read, so they are quicker to reach than values.
        if column.list_index < len(presorted):
            in_order = presorted[column.list_index, start : start + len(rows)]
            branches_from_ranks(in_order, best.rank_below, column.level_count, branches)
        elif column.code != NO_CODE:
            test, sides, codes, code = copied_test(node), routes.sides, ranks.codes, np.uint32(column.code)
            for slot in range(len(rows)):
                branches[slot] = branch_of_value(test, sides, levels[codes[np.uint32(rows[slot].row), code]])
        else:
            assign_branches(node, routes.sides, data.values, rows, partition_buffers)
        if node.branch_count > params.splits.max_labels_with_empty_branches:
            _drop_empty_branches(node, branches, partition_buffers.ends, routes.sides, counts)

        # Decide the way for rows that lack the value. Those left with NO_BRANCH are shared.
        if signed_weights is not None:
            find_surrogates(
                node,
                rows,
                branches,
                start,
                routes,
                counts,
                ranks,
                buffers,
                histograms,
                signed_weights,
                kernel_progress,
            )
        elif params.missing.method == OWN_BRANCH:
            node.missing_branch, node.branch_count = node.branch_count, node.branch_count + 1
        elif params.missing.method == BEST_BRANCH and column.has_missing:
            places = partition_buffers.ends
            node.missing_branch = best_missing_branch(
                branches, node.branch_count, stats.class_count, places, buffers
            )

        node.first_child, counts.nodes = counts.nodes, counts.nodes + node.branch_count
        _push_children(len(rows), data, state, routes, buffers, partition_buffers, kernel_progress)
        row_budget -= len(rows)
        if row_budget <= 0 or stopped(pause):
            return
