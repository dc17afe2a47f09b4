"""The tests that a nominal attribute offers, found from the classes of each of its labels."""

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records, record_type
from explorer.learners.trees.criteria.scoring import (
    C45,
    OFFERED,
    ROUNDING,
    STUMP,
    Known,
    Rules,
    Summary,
    all_known,
    is_heavy,
    purity,
    rate,
    rest_known,
    split_information,
    term,
    unit,
)
from explorer.learners.trees.splitters.fast.radix_sort import RANK_SHIFT
from explorer.learners.trees.structure.nodes import EACH_LABEL, ONE_LABEL

GROUP = record_type(
    [
        ("rank", "i8"),
        ("rows", "i8"),
        ("weight", "f8"),
        ("cell_start", "i8"),
        ("cell_end", "i8"),
        ("branch", "i8"),  # these two serve the search for subsets
        ("position", "f8"),
    ]
)
"""The rows of a node that share a label. Only labels that are present have groups, in declared order."""


@kernel(python=False)
def group_by_keys(
    keys: Longs, items: Records, tallies: Records, groups: Records, cells: Records, class_count: int
) -> int:
    """Fill `groups` and `cells` from the rows in order, and return the number of groups."""
    for label in range(class_count):
        tallies[label].cell = -1
    count = cell_count = 0
    group = groups[0]
    for key in keys:
        if count == 0 or key >> RANK_SHIFT != group.rank:
            group = groups[count]
            group.rank, group.rows, group.weight, group.cell_start = key >> RANK_SHIFT, 0, 0.0, cell_count
            count += 1
        item = items[np.uint32(key)]
        tally = tallies[item.label]
        if tally.cell < group.cell_start:
            tally.cell, cells[cell_count].label, cells[cell_count].weight = cell_count, item.label, 0.0
            cell_count += 1
        cells[tally.cell].weight += item.amount
        group.rows += 1
        group.weight += item.weight
        group.cell_end = cell_count
    return count


@kernel(python=False)
def _terms_of(group: Record, cells: Records, rules: Rules) -> float:
    terms = 0.0
    for cell in range(group.cell_start, group.cell_end):
        terms += term(cells[cell].weight, rules)
    return terms


@kernel(python=False)
def set_aside_missing(
    groups: Records, missing_rank: int, cells: Records, tallies: Records, summary: Summary, rules: Rules
) -> tuple[int, Known]:
    """The number of the groups that have a value, and the rest that is to know of their rows."""
    known, missing = all_known(tallies, summary), groups[-1]
    if missing.rank != missing_rank:
        return len(groups), known
    for cell in range(missing.cell_start, missing.cell_end):
        tallies[cells[cell].label].known -= cells[cell].weight
    return len(groups) - 1, rest_known(summary.weight - missing.weight, tallies, summary, rules)


@kernel(python=False)
def _gain(split_purity: float, known: Known, summary: Summary, rules: Rules) -> float:
    gain = (split_purity - known.unsplit) / unit(summary, rules)
    return 0.0 if rules.method == C45 and abs(gain * known.weight) < EPSILON else gain


@kernel(python=False, inline=True)
def offer_branches(
    offer: Record,
    split_purity: float,
    branch_terms: float,
    known: Known,
    least_gain: float,
    summary: Summary,
    rules: Rules,
) -> None:
    """The test with a branch for each label."""
    offer.status, offer.kind, offer.gain = OFFERED, EACH_LABEL, _gain(split_purity, known, summary, rules)
    if not rules.squares and (rules.method == C45 or offer.gain > least_gain):
        rate(offer, branch_terms, known.weight, summary, rules)


@kernel(python=False)
def offer_each_label(
    offer: Record,
    groups: Records,
    cells: Records,
    known: Known,
    least_gain: float,
    summary: Summary,
    rules: Rules,
) -> None:
    heavy_branches = 0
    for group in groups:
        heavy_branches += is_heavy(group.weight, rules)
    if heavy_branches < 2 and rules.leaf_weight > 0:
        return
    split_purity = branch_terms = 0.0
    for group in groups:
        split_purity += purity(_terms_of(group, cells, rules), group.weight, rules)
        branch_terms += term(group.weight, rules)
    offer_branches(offer, split_purity, branch_terms, known, least_gain, summary, rules)


@kernel(python=False)
def offer_one_label(
    offer: Record,
    levels: Floats,
    groups: Records,
    cells: Records,
    tallies: Records,
    known: Known,
    summary: Summary,
    rules: Rules,
) -> None:
    """C4.5 takes the label of best gain ratio, a stump that of best gain."""
    offer.kind, offer.threshold = ONE_LABEL, 0.0
    if rules.method == STUMP:  # it tries even labels that no row has, so the first one stands unless beaten
        offer.status = OFFERED
        offer.gain = _gain(purity(known.terms, known.weight, rules), known, summary, rules)
    for group in groups:
        rest_terms, rest_weight = known.terms, known.weight - group.weight if len(groups) > 1 else 0.0
        if not is_heavy(min(group.weight, rest_weight), rules):
            continue
        offer.status = OFFERED
        for cell in range(group.cell_start, group.cell_end):
            tally = tallies[cells[cell].label]
            rest_terms += term(tally.known - cells[cell].weight, rules) - tally.known_term
        own = purity(_terms_of(group, cells, rules), group.weight, rules)
        gain = _gain(own + purity(rest_terms, rest_weight, rules), known, summary, rules)
        if rules.method == C45:
            sides = term(group.weight, rules) + term(rest_weight, rules)
            information = split_information(sides, known.weight, summary, rules)
            if information and gain / information - offer.ratio > EPSILON:
                offer.threshold, offer.gain = levels[group.rank], gain
                offer.split_information, offer.ratio = information, gain / information
        elif gain - offer.gain > ROUNDING * summary.scale / summary.weight:
            offer.threshold, offer.gain = levels[group.rank], gain
