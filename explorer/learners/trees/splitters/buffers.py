"""The room in which a node's test is sought, and how its rows are laid out there."""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records
from explorer.learners.trees.criteria.scoring import (
    C45,
    ITEM,
    OFFER,
    TALLY,
    Rules,
    Summary,
    purity,
    term,
)
from explorer.learners.trees.splitters.columns import Ranks
from explorer.learners.trees.splitters.fast.block_bounds import Blocks, blocks_room
from explorer.learners.trees.splitters.fast.histograms import (
    NO_TABLE,
    Crosstabs,
    crosstab_room,
    group_by_table,
)
from explorer.learners.trees.splitters.fast.radix_sort import KEY_PADDING, MOST_DIGIT_BITS, sort_keys
from explorer.learners.trees.splitters.nominal import GROUP, group_by_keys
from explorer.learners.trees.structure.nodes import CELL


class Search(NamedTuple):
    """Room for one thread to search in."""

    offers: Records
    items: Records
    tallies: Records
    blocks: Blocks
    class_numbers: Ints
    """For each declared class, its number at this node; -1 between nodes. Empty for a numeric class."""
    class_factors: Floats
    """By how much each declared class's weight is multiplied in scores."""
    keys: Longs
    """Of an attribute that is sorted when it is tried."""
    spare_keys: Longs
    digit_counts: Ints
    crosstabs: Crosstabs
    groups: Records
    cells: Records


def search_room(ranks: Ranks, row_count: int, weight: float, factors: Floats) -> Search:
    class_count, group_count = (
        max(len(factors), 2),
        ranks.census.most_labels + 2,
    )  # a surrogate counts two sides
    return Search(
        np.zeros(len(ranks.columns), OFFER),
        np.empty(row_count, ITEM),
        np.empty(class_count, TALLY),
        blocks_room(row_count, class_count),
        np.full(len(factors), -1, np.int32),
        factors,
        np.empty(row_count + KEY_PADDING, np.int64),
        np.empty(max(row_count, group_count) + 2 * KEY_PADDING, np.int64),
        np.empty(1 << MOST_DIGIT_BITS, np.int32),
        crosstab_room(ranks.census.most_coded_levels, class_count),
        np.empty(group_count, GROUP),
        np.empty(row_count + 1, CELL),
    )


@kernel(inline=True)
def _summarise_classes(rows: Records, cells: Records, search: Search, rules: Rules) -> Summary:
    numbers, factors, items, count = search.class_numbers, search.class_factors, search.items, 0
    for slot in range(len(rows)):
        item, declared = items[slot], np.uint32(rows[slot].label)
        if numbers[declared] < 0:
            tally = search.tallies[count]
            numbers[declared], tally.total, tally.cell = count, 0.0, declared
            count += 1
        item.label = numbers[declared]
        item.weight = item.amount = rows[slot].weight * factors[declared]
    for cell in cells:
        search.tallies[numbers[cell.label]].total = cell.weight * factors[cell.label]
    total = terms = 0.0
    for tally in search.tallies[:count]:
        numbers[tally.cell], tally.term = -1, term(tally.total, rules)
        total, terms = total + tally.total, terms + tally.term
    return Summary(total, count, total, terms, purity(terms, total, rules))


@kernel(python=False)
def _summarise_numbers(
    rows: Records, target: Floats, node: Record, items: Records, tallies: Records
) -> Summary:
    total = 0.0
    for slot in range(len(rows)):
        item, weight = items[slot], rows[slot].weight
        item.label, item.weight, item.amount = 0, weight, weight * (target[rows[slot].row] - node.prediction)
        total += item.amount
    tallies[0].total, tallies[0].term = total, total * total
    return Summary(node.weight, 1, node.error, total * total, total * total / node.weight)


@kernel(inline=True)
def summarise(
    rows: Records, target: Floats, node: Record, cells: Records, search: Search, rules: Rules
) -> Summary:
    """Also lays the rows out as items, and sets each tally's total."""
    if len(search.class_numbers):
        return _summarise_classes(rows, cells[node.cell_start : node.cell_end], search, rules)
    return _summarise_numbers(rows, target, node, search.items, search.tallies)


@kernel(python=False)
def is_settled(node: Record, rules: Rules) -> bool:
    """Whether a node's rows are too few, or too much alike, to split."""
    if rules.split_weight - node.weight > EPSILON:
        return True
    if node.cell_start == node.cell_end:  # a numeric class
        return node.error <= rules.split_variance * node.weight
    return node.cell_end - node.cell_start == 1 or (rules.method == C45 and node.error < EPSILON)


@kernel(inline=True)
def sort_column(ranks: Ranks, column: Record, rows: Records, keys: Longs, search: Search) -> None:
    own = ranks.ranks[column.attribute]
    sort_keys(own, column.level_count, rows, keys, search.spare_keys, search.digit_counts)


@kernel(inline=True)
def group_labels(
    column: Record, table: int, rows: Records, keys: Longs, class_count: int, ranks: Ranks, search: Search
) -> int:
    """Returns the number of groups. `keys` is room to sort in, if the column has no table."""
    if table != NO_TABLE:
        return group_by_table(
            column, search.crosstabs.tables[table], class_count, search.groups, search.cells
        )
    sort_column(ranks, column, rows, keys, search)
    return group_by_keys(keys, search.items, search.tallies, search.groups, search.cells, class_count)
