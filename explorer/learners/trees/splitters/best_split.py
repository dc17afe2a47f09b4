"""Choosing a node's test: find each attribute's best candidate, then choose among the candidates."""

import math

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Record, Records
from explorer.core.progress import KernelProgress
from explorer.core.random import next_below, next_real
from explorer.learners.trees.criteria.scoring import (
    NodeStats,
    class_term,
    gain_tolerance,
    gain_unit,
    impurity_proxy,
)
from explorer.learners.trees.criteria.squared_error import weighted_deviation
from explorer.learners.trees.growth_params import ENTROPY, Criterion, GrowthParams
from explorer.learners.trees.splitters import nominal, numeric
from explorer.learners.trees.splitters.buffers import NO_TEST, NO_WINNER, VALID, SplitBuffers
from explorer.learners.trees.splitters.columns import Ranks, levels_of
from explorer.learners.trees.splitters.fast.block_bounds import MAX_BOUNDED_CLASSES, best_cut_by_bounds
from explorer.learners.trees.splitters.fast.histograms import (
    BATCH,
    NO_HISTOGRAM,
    Histograms,
    cells_as_sorted_rows,
    fill_histograms,
)
from explorer.learners.trees.splitters.fast.presorted import rows_sorted_by
from explorer.learners.trees.splitters.fast.sparse_rows import list_sorted_rows, record_slots
from explorer.learners.trees.splitters.gain_ratio_choice import best_gain_ratio
from explorer.learners.trees.splitters.groups import group_labels, group_sorted_rows
from explorer.learners.trees.splitters.subsets import SubsetBuffers, best_subset, remember_subset
from explorer.learners.trees.structure.nodes import ONE_LABEL, int64

_BEATEN_BY = 2.5
"""A candidate this many tolerances below the best so far can neither beat it nor tie with it."""


@kernel(python=False, inline=True)
def observe_classes(
    rows: Records, cells: Records, class_factors: Floats, buffers: SplitBuffers, criterion: Criterion
) -> NodeStats:
    """Fill the buffers' observations and totals for a node, whose `cells` have its classes' weights."""
    numbers, totals, observations, count = buffers.class_numbers, buffers.totals, buffers.observations, 0
    for slot in range(len(rows)):
        row, declared = observations[slot], np.uint32(rows[slot].label)
        if numbers[declared] < 0:
            numbers[declared], totals[count].node, totals[count].declared = count, 0.0, declared
            count += 1
        row.label = numbers[declared]
        row.weight = row.amount = rows[slot].weight * class_factors[declared]
    for cell in cells:
        totals[numbers[cell.label]].node = cell.weight * class_factors[cell.label]
    weight = terms = 0.0
    for total in totals[:count]:
        numbers[total.declared] = -1
        weight, terms = weight + total.node, terms + class_term(total.node, criterion)
    return NodeStats(weight, count, weight, terms, impurity_proxy(terms, weight, criterion))


@kernel(python=False, inline=True)
def observe_numbers(rows: Records, target: Floats, node: Record, buffers: SplitBuffers) -> NodeStats:
    """The same for a numeric class, whose values are in `target`."""
    observations, total = buffers.observations, 0.0
    for slot in range(len(rows)):
        row, weight = observations[slot], rows[slot].weight
        row.label, row.weight = 0, weight
        row.amount = weighted_deviation(target[rows[slot].row], weight, node.prediction)
        total += row.amount
    buffers.totals[0].node = total
    return NodeStats(node.weight, 1, node.error, total * total, total * total / node.weight)


@kernel(python=False, inline=True)
def _draw_column(order: Ints, swaps: Ints, place: int, random: Longs) -> None:
    """Put a random column that has not been drawn yet at `place`."""
    other = place + next_below(random, len(order) - place)
    order[place], order[other], swaps[place] = order[other], order[place], other


@kernel(python=False, inline=True)
def _undo_draws(order: Ints, swaps: Ints, drawn: int) -> None:
    """Restore the order, so that a node's draws do not depend on which nodes were split before it."""
    for place in range(drawn - 1, -1, -1):
        order[place], order[swaps[place]] = order[swaps[place]], order[place]


@kernel(python=False, inline=True)
def _has_best_gain(candidates: Records, index: int, winner: int, stats: NodeStats, needs_gain: bool) -> bool:
    """Whether a candidate beats the winner so far. If their gains tie, the earlier attribute wins."""
    candidate, tolerance = candidates[index], gain_tolerance(stats)
    if candidate.status != VALID or (needs_gain and candidate.gain <= EPSILON * stats.scale / stats.weight):
        return False
    lead = candidate.gain - candidates[winner].gain
    return winner == NO_WINNER or lead > tolerance or (lead >= -tolerance and index < winner)


@kernel(python=False, inline=True)
def _best_threshold(
    candidate: Record,
    rows: Longs,
    cuts: numeric.Cuts,
    min_gain: float,
    buffers: SplitBuffers,
    stats: NodeStats,
    params: GrowthParams,
) -> None:
    """Make `candidate` the best of these cuts of the sorted rows, unless that gains less than `min_gain`."""
    criterion, totals, proxies = params.criterion, buffers.totals[: stats.class_count], buffers.proxies
    numeric.set_penalty(candidate, cuts, stats, criterion)
    needed = max(cuts.unsplit + (min_gain + candidate.penalty) * gain_unit(stats, criterion), cuts.min_proxy)
    can_bound = criterion.impurity == ENTROPY and len(totals) <= MAX_BOUNDED_CLASSES
    if can_bound and cuts.end >= buffers.min_bounded_rows and not params.splits.random_cuts:
        cut = best_cut_by_bounds(cuts, needed, totals, proxies, buffers.block_sums, criterion)
    else:
        cut = numeric.best_cut(cuts, needed, totals, proxies, criterion)
    if cut >= 0:
        numeric.describe_cut(candidate, rows, cuts, cut, proxies[cut], stats, params)


@kernel(python=False)
def best_split(
    rows: Records,
    presorted_start: int,
    scores_all: bool,
    ranks: Ranks,
    buffers: SplitBuffers,
    histograms: Histograms,
    subsets: SubsetBuffers | None,
    stats: NodeStats,
    params: GrowthParams,
    kernel_progress: KernelProgress,
) -> int:
    """Fill the buffers' candidates for a node's rows, and return the winning column or NO_WINNER.

    `presorted_start` is where the node's rows begin in the presorted lists. Unless `scores_all` is set, a
    candidate that cannot win may be left unfinished. Random columns are drawn until one has some gain.
    """
    criterion, order, candidates = params.criterion, buffers.order, buffers.candidates
    is_random, tolerance = params.splits.max_features > 0, gain_tolerance(stats)
    wanted, tried, winner = (
        params.splits.max_features if is_random else len(order),
        int64(0),
        int64(NO_WINNER),
    )
    min_gain, is_perfect = 0.0 if criterion.uses_gain_ratio and not scores_all else -math.inf, False
    pure_proxy = 0.0 if criterion.impurity == ENTROPY else stats.scale
    perfect_gain = (pure_proxy - stats.proxy) / gain_unit(stats, criterion)
    is_sparse, in_order, observed = ranks.is_sparse, buffers.sorted_rows, buffers.observations
    if is_sparse:
        record_slots(rows, buffers)
    while tried < len(order) and (tried < wanted or winner == NO_WINNER):
        batch = order[tried : tried + min(max(wanted - tried, 1), BATCH)]
        for place in range(len(batch) if is_random else 0):
            _draw_column(order, buffers.swaps, tried + place, buffers.random)
        tried += len(batch)
        if ranks.codes.shape[1] and not stopped(kernel_progress):
            fill_histograms(batch, rows, buffers.observations, stats.class_count, ranks, histograms)
        for place in range(len(batch)):
            index, histogram = int64(batch[place]), int64(histograms.numbers[place])
            if (is_perfect and index > winner) or stopped(kernel_progress):
                continue
            column, candidate, groups = ranks.columns[index], candidates[index], buffers.groups[:0]
            candidate.status, candidate.gain, candidate.ratio = NO_TEST, 0.0, 0.0
            levels = levels_of(ranks, column.attribute)
            if is_sparse:
                count = list_sorted_rows(column, rows, ranks, buffers, stats, params.stopping.min_leaf_rows)
                in_order = buffers.sorted_rows[:count]
                if not count:
                    continue
            if column.label_count:
                if is_sparse:
                    count = group_sorted_rows(in_order, stats.class_count, buffers)
                else:
                    count = group_labels(
                        column, histogram, rows, stats.class_count, ranks, buffers, histograms
                    )
                groups = buffers.groups[:count]
                count, known = nominal.set_aside_missing(groups, column.level_count, buffers, stats, params)
                groups = groups[:count]
                if subsets is not None:
                    best_subset(candidate, groups, buffers, subsets, known, stats, params)
                elif params.splits.nominal == ONE_LABEL:
                    nominal.best_single_label(candidate, levels, groups, buffers, known, stats, params)
                else:
                    nominal.split_by_each_label(candidate, groups, buffers.cells, known, stats, params)
            else:
                if histogram != NO_HISTOGRAM:
                    count = cells_as_sorted_rows(column, histogram, stats.class_count, histograms)
                    in_order, observed = histograms.sorted_rows[:count], histograms.observations
                elif not is_sparse:
                    in_order = rows_sorted_by(column, rows, presorted_start, ranks, buffers)
                    observed = buffers.observations
                cuts = numeric.allowed_cuts(
                    in_order, observed, len(rows), column, levels, buffers, stats, params
                )
                if params.splits.random_cuts and cuts.first < cuts.end:
                    cuts = numeric.one_cut(cuts, levels, next_real(buffers.random))
                if cuts.first < cuts.end:
                    _best_threshold(candidate, in_order, cuts, min_gain, buffers, stats, params)
            if criterion.uses_gain_ratio:
                continue  # the choice needs the average gain of all candidates
            if _has_best_gain(candidates, index, winner, stats, params.stopping.needs_gain):
                winner = index
                if subsets is not None:
                    remember_subset(groups, levels, subsets)
                if not scores_all:
                    min_gain = candidate.gain - _BEATEN_BY * tolerance
                    is_perfect = perfect_gain - candidate.gain < tolerance / 2
    _undo_draws(order, buffers.swaps, tried if is_random else 0)
    return best_gain_ratio(candidates, ranks.columns) if criterion.uses_gain_ratio else winner
