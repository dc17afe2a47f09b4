"""What a CART node notes beyond its test: the sides of a subset, and its surrogates."""

import math

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Record, Records, clear, copy
from explorer.core.progress import KernelProgress
from explorer.learners.trees.builder.state import Workshop
from explorer.learners.trees.criteria.scoring import ROUNDING, Rules
from explorer.learners.trees.splitters.buffers import Search, group_labels
from explorer.learners.trees.splitters.columns import Ranks
from explorer.learners.trees.splitters.fast.histograms import BATCH, tabulate
from explorer.learners.trees.splitters.fast.presorted import keys_in_order
from explorer.learners.trees.splitters.surrogates import mimic_by_cut, mimic_by_labels, shortlist
from explorer.learners.trees.structure.nodes import NO_BRANCH, Routes, int64


@kernel(python=False)
def list_sides(groups: Records, levels: Floats, sides: Records) -> int:
    """The labels' branches, the first label going left."""
    for index in range(len(groups)):
        sides[index].label, sides[index].branch = (
            levels[groups[index].rank],
            groups[index].branch != groups[0].branch,
        )
    return len(groups)


@kernel(inline=True)
def note_subset(node: Record, listed: Records, sides: Records, counts: Record) -> None:
    node.side_start = counts.sides if len(listed) else 0
    for index in range(len(listed)):
        copy(sides[counts.sides + index], listed[index])
    node.side_end, counts.sides = node.side_start + len(listed), counts.sides + len(listed)


@kernel(python=False)
def find_surrogates(
    node: Record,
    rows: Records,
    plan: Record,
    shop: Workshop,
    routes: Routes,
    branches: Ints,
    ranks: Ranks,
    search: Search,
    leans: Floats,
    rules: Rules,
    kernel_progress: KernelProgress,
) -> None:
    """Also sends the rows that no test can place with the majority."""
    counts, left, right, lightest = shop.counts[0], 0.0, 0.0, math.inf
    items = search.items
    for slot in range(len(rows)):
        branch = branches[slot]
        leans[slot] = 0.0 if branch == NO_BRANCH else rows[slot].weight * (1 - 2 * branch)
        left, right = left + max(leans[slot], 0.0), right - min(leans[slot], 0.0)
        item = items[slot]  # the search is over, so the branches can stand in for the classes
        item.label, item.weight, item.amount = branch == 1, abs(leans[slot]), abs(leans[slot])
        lightest = min(lightest, rows[slot].weight)
    node.missing_branch = right > left
    start = end = counts.surrogates
    majority, tolerance = max(left, right), ROUNDING * (left + right)
    # A cut needs two rows a side, so in mimicking the split of one light row it loses as much as it gains.
    cuts_can_agree = min(left, right) > lightest
    for index in range(len(ranks.columns) if counts.most_surrogates else 0):
        column, place = ranks.columns[index], index % BATCH
        if place == 0 and ranks.codes.shape[1]:
            batch = shop.order[index : index + BATCH]
            tabulate(batch, rows, search.items, int64(2), ranks, search.crosstabs, rules)
        if (
            column.attribute == node.attribute
            or not (column.label_count or cuts_can_agree)
            or stopped(kernel_progress)
        ):
            continue
        test, levels = routes.surrogates[end], ranks.levels[column.attribute]
        clear(test)  # its padding is saved with the model
        test.attribute = column.attribute
        if column.label_count:
            table, spare = int64(search.crosstabs.numbers[place]), search.keys[: len(rows)]
            count = group_labels(column, table, rows, spare, int64(2), ranks, search)
            lacks_values = count > 0 and search.groups[count - 1].rank == column.level_count
            groups = search.groups[: count - lacks_values]
            mimic_by_labels(
                test, groups, search.cells, levels, node.missing_branch, routes.sides, counts.sides
            )
        else:
            keys = keys_in_order(column, rows, plan, shop.lanes, ranks, search)
            mimic_by_cut(test, keys, column.level_count, levels, leans, left, right)
        full = end - start == counts.most_surrogates
        if test.agreement > (routes.surrogates[end - 1].agreement if full else majority) + tolerance:
            counts.sides += test.side_end - test.side_start
            end = shortlist(routes.surrogates, start, end, counts.most_surrogates, tolerance)
    for test in routes.surrogates[start:end]:
        test.adjusted_agreement = (test.agreement - majority) / (left + right - majority)
        test.agreement /= left + right
    node.surrogate_start, node.surrogate_end, counts.surrogates = start, end, end
