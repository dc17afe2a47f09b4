"""The tests that a nominal attribute offers, found from the classes of each of its labels."""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.entropy import EPSILON
from explorer.learners.trees.ranks import RANK_SHIFT
from explorer.learners.trees.records import EACH_LABEL, ONE_LABEL, Record, Records, inner
from explorer.learners.trees.scoring import (
    C45,
    OFFERED,
    ROUNDING,
    STUMP,
    Rules,
    Summary,
    purity,
    rate,
    split_information,
    term,
    unit,
    unsplit_purity,
)

GROUP = np.dtype(
    [
        ("rank", "i8"),
        ("rows", "i8"),
        ("weight", "f8"),
        ("cell_start", "i8"),
        ("cell_end", "i8"),
        ("branch", "i8"),  # these two serve the search for subsets
        ("position", "f8"),
    ],
    align=True,
)
"""The rows of a node that share a label. Only labels that are present have groups, in declared order."""


class Known(NamedTuple):
    """The groups of the rows that have a value. Their classes' amounts are each tally's `right`."""

    group_count: int
    weight: float
    terms: float
    unsplit: float


@inner
def group_by_table(
    ranks: Ints,
    level_count: int,
    rows: Records,
    items: Records,
    table: Floats,
    groups: Records,
    cells: Records,
    summary: Summary,
    rules: Rules,
) -> int:
    """Fill `groups` and `cells` through a table of labels by classes, and return the number of groups."""
    width = summary.class_count
    for index in range((level_count + 1) * width):
        table[index] = 0.0
    for rank in range(level_count + 1 if rules.squares else 0):
        groups[rank].rows, groups[rank].weight = 0, 0.0
    for slot in range(len(rows)):
        rank, item = ranks[np.uint32(rows[slot].row)], items[slot]
        table[np.uint32(rank * width + item.label)] += item.amount
        if rules.squares:  # only then are rows counted, or amounts not weights
            group = groups[np.uint32(rank)]
            group.rows += 1
            group.weight += item.weight
    count = cell_count = 0
    for rank in range(level_count + 1):
        group, amount = groups[count], 0.0
        group.rank, group.cell_start = rank, cell_count
        for label in range(width):
            cells[cell_count].label, cells[cell_count].weight = label, table[rank * width + label]
            amount += table[rank * width + label]
            cell_count += table[rank * width + label] != 0
        group.cell_end, group.rows = cell_count, groups[rank].rows
        group.weight = groups[rank].weight if rules.squares else amount
        count += group.weight > 0
    return count


@inner
def group_by_keys(
    keys: Longs, items: Records, tallies: Records, groups: Records, cells: Records, summary: Summary
) -> int:
    """`group_by_table` for when the table would be mostly empty."""
    for label in range(summary.class_count):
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


@inner
def _terms_of(group: Record, cells: Records, rules: Rules) -> float:
    terms = 0.0
    for cell in range(group.cell_start, group.cell_end):
        terms += term(cells[cell].weight, rules)
    return terms


@inner
def set_aside_missing(
    groups: Records, missing_rank: int, cells: Records, tallies: Records, summary: Summary, rules: Rules
) -> Known:
    count, weight, terms, missing_terms = len(groups), summary.weight, 0.0, 0.0
    for label in range(summary.class_count):
        tallies[label].left, tallies[label].right = 0.0, tallies[label].total
    if groups[count - 1].rank == missing_rank:
        count -= 1
        weight -= groups[count].weight
        missing_terms = _terms_of(groups[count], cells, rules)
        for cell in range(groups[count].cell_start, groups[count].cell_end):
            tallies[cells[cell].label].right -= cells[cell].weight
    for label in range(summary.class_count):
        tallies[label].right_term = term(tallies[label].right, rules)
        terms += tallies[label].right_term
    return Known(count, weight, terms, unsplit_purity(terms, weight, missing_terms, summary, rules))


@inner
def _gain(split_purity: float, known: Known, summary: Summary, rules: Rules) -> float:
    gain = (split_purity - known.unsplit) / unit(summary, rules)
    return 0.0 if rules.method == C45 and abs(gain * known.weight) < EPSILON else gain


@inner
def offer_each_label(
    offer: Record, groups: Records, cells: Records, known: Known, summary: Summary, rules: Rules
) -> None:
    heavy_branches = 0
    for index in range(known.group_count):
        heavy_branches += rules.leaf_weight - groups[index].weight < EPSILON
    if heavy_branches < 2 and rules.leaf_weight > 0:
        return
    split_purity = branch_terms = 0.0
    for index in range(known.group_count):
        group = groups[index]
        terms, weight_term = _terms_of(group, cells, rules), term(group.weight, rules)
        split_purity += terms / group.weight if rules.squares else terms - weight_term
        branch_terms += weight_term
    offer.status, offer.kind, offer.gain = OFFERED, EACH_LABEL, _gain(split_purity, known, summary, rules)
    if not rules.squares:
        rate(offer, branch_terms, known.weight, summary, rules)


@inner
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
    for index in range(known.group_count):
        group, rest_terms = groups[index], known.terms
        rest_weight = known.weight - group.weight if known.group_count > 1 else 0.0
        if rules.leaf_weight - min(group.weight, rest_weight) >= EPSILON:
            continue
        offer.status = OFFERED
        for cell in range(group.cell_start, group.cell_end):
            tally = tallies[cells[cell].label]
            rest_terms += term(tally.right - cells[cell].weight, rules) - tally.right_term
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
