"""Tests of a nominal attribute: a branch for each label, or one label against the rest."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records
from explorer.learners.trees.criteria.entropy import x_log_x
from explorer.learners.trees.criteria.gain_ratio import gain_ratio, split_information
from explorer.learners.trees.criteria.scoring import (
    NodeStats,
    NonMissing,
    class_term,
    gain_tolerance,
    gain_unit,
    impurity_proxy,
    none_missing,
    some_missing,
)
from explorer.learners.trees.growth_params import ENTROPY, OWN_BRANCH, Criterion, GrowthParams
from explorer.learners.trees.splitters.buffers import VALID, SplitBuffers
from explorer.learners.trees.structure.nodes import EACH_LABEL, ONE_LABEL


@kernel(python=False, inline=True)
def set_aside_missing(
    groups: Records, missing_rank: int, buffers: SplitBuffers, stats: NodeStats, params: GrowthParams
) -> tuple[int, NonMissing]:
    """Count the groups whose value is not missing, and total their weight by class."""
    totals, missing = buffers.totals, groups[-1]
    known = none_missing(totals, stats)
    if missing.rank != missing_rank:
        return len(groups), known
    for cell in buffers.cells[missing.cell_start : missing.cell_end]:
        totals[cell.label].known -= cell.weight
    return len(groups) - 1, some_missing(stats.weight - missing.weight, totals, stats, params)


@kernel(python=False, inline=True)
def _group_proxy(group: Record, cells: Records, criterion: Criterion) -> float:
    terms = 0.0
    for cell in range(group.cell_start, group.cell_end):
        terms += class_term(cells[np.uint32(cell)].weight, criterion)
    return impurity_proxy(terms, group.weight, criterion)


@kernel(python=False, inline=True)
def _gain(branch_proxies: float, known: NonMissing, stats: NodeStats, criterion: Criterion) -> float:
    gain = (branch_proxies - known.unsplit) / gain_unit(stats, criterion)
    return 0.0 if abs(gain * known.weight) < criterion.epsilon else gain


@kernel(python=False)
def split_by_each_label(
    candidate: Record,
    groups: Records,
    cells: Records,
    known: NonMissing,
    stats: NodeStats,
    params: GrowthParams,
) -> None:
    """Make `candidate` the test with a branch for each label, if two of its branches are heavy enough."""
    criterion, min_weight, heavy_branches = params.criterion, params.stopping.min_leaf_weight, 0
    for group in groups:
        heavy_branches += min_weight - group.weight < EPSILON
    if heavy_branches < 2 and min_weight > 0:
        return
    branch_proxies = branch_terms = 0.0
    for group in groups:
        branch_proxies += _group_proxy(group, cells, criterion)
        branch_terms += class_term(group.weight, criterion)
    candidate.status, candidate.kind = VALID, EACH_LABEL
    candidate.gain = _gain(branch_proxies, known, stats, criterion)
    if criterion.impurity == ENTROPY:  # Id3's explanation shows the ratio too
        missing_weight = stats.weight - known.weight
        information = split_information(branch_terms, missing_weight, stats.weight, criterion.epsilon)
        candidate.split_information, candidate.ratio = information, gain_ratio(candidate.gain, information)


@kernel(python=False)
def best_single_label(
    candidate: Record,
    levels: Floats,
    groups: Records,
    buffers: SplitBuffers,
    known: NonMissing,
    stats: NodeStats,
    params: GrowthParams,
) -> None:
    """Make `candidate` the best test of one label against the rest. `levels` has each rank's label."""
    criterion, cells, epsilon = params.criterion, buffers.cells, params.criterion.epsilon
    candidate.kind, candidate.threshold = ONE_LABEL, 0.0
    if params.missing.method == OWN_BRANCH:  # even a label that no row has separates the missing values
        candidate.status = VALID
        candidate.gain = _gain(impurity_proxy(known.terms, known.weight, criterion), known, stats, criterion)
    for group in groups:
        rest_terms, rest_weight = known.terms, known.weight - group.weight if len(groups) > 1 else 0.0
        if params.stopping.min_leaf_weight - min(group.weight, rest_weight) >= EPSILON:
            continue
        candidate.status = VALID
        for cell in cells[group.cell_start : group.cell_end]:
            amount = buffers.totals[cell.label].known
            rest_terms += class_term(amount - cell.weight, criterion) - class_term(amount, criterion)
        proxies = _group_proxy(group, cells, criterion) + impurity_proxy(rest_terms, rest_weight, criterion)
        gain = _gain(proxies, known, stats, criterion)
        if criterion.uses_gain_ratio:
            sides = x_log_x(group.weight, epsilon) + x_log_x(rest_weight, epsilon)
            information = split_information(sides, stats.weight - known.weight, stats.weight, epsilon)
            if gain_ratio(gain, information) - candidate.ratio > EPSILON:
                candidate.threshold, candidate.gain = levels[group.rank], gain
                candidate.split_information, candidate.ratio = information, gain_ratio(gain, information)
        elif gain - candidate.gain > gain_tolerance(stats):
            candidate.threshold, candidate.gain = levels[group.rank], gain
