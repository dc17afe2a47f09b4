"""The grower's kernel: take a waiting node, find its test, and hand its rows to its children."""

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Record, Records, clear
from explorer.core.jit.struct_ref import by_reference
from explorer.core.progress import KernelProgress
from explorer.core.random import next_below
from explorer.learners.trees.builder.state import CartRoom, Workshop, has_room
from explorer.learners.trees.criteria.scoring import C45, NO_GAIN, RANDOM, Rules, Summary
from explorer.learners.trees.splitters.best_split import NO_WINNER, find_winner
from explorer.learners.trees.splitters.buffers import Search, is_settled, summarise
from explorer.learners.trees.splitters.cart_splits import find_surrogates, note_subset
from explorer.learners.trees.splitters.columns import NO_CODE, Codes, Ranks
from explorer.learners.trees.splitters.fast.presorted import (
    branches_from_keys,
    divide_lanes,
    has_lane,
    note_moves,
    sort_lanes,
)
from explorer.learners.trees.splitters.fast.radix_sort import KEY_PADDING
from explorer.learners.trees.splitters.numeric import place_threshold
from explorer.learners.trees.structure.node_stats import note
from explorer.learners.trees.structure.nodes import EACH_LABEL, NO_BRANCH, SUBSET, Routes
from explorer.learners.trees.structure.partition import Divider, arrange, ask, gather, size_of
from explorer.learners.trees.structure.routing import answer, copied_test

_MOST_LABELS_ALL_BRANCHING = 32
"""With more, a forest's memory would go mostly to empty leaves."""


@kernel(allocates=False)
def child_seed(seed: int, branch: int) -> int:
    """Scrambled as in SplitMix64. A node's draws depend on its path alone, not on the order of growth."""
    mixed = (seed + branch + 1) * -0x61C8864680B583EB
    mixed = (mixed ^ (mixed >> 30 & 0x3FFFFFFFF)) * -0x40A7B892E31B1A47
    return mixed >> 16 & 0xFFFFFFFFFFFF


@kernel(inline=True)
def _place_thresholds(offers: Records, columns: Records, levels: Floats) -> None:
    for index in range(len(offers)):
        if offers[index].status >= NO_GAIN:
            place_threshold(offers[index], levels[columns[index].attribute])


@kernel(python=False)
def _ask_by_codes(
    node: Record, sides: Records, codes: Codes, code: int, levels: Floats, rows: Records, branches: Ints
) -> None:
    """`ask`, for an attribute whose codes have just been read, whereas its values lie scattered in memory."""
    test = copied_test(node)
    for slot in range(len(rows)):
        branches[slot] = answer(test, sides, levels[codes[np.uint32(rows[slot].row), np.uint32(code)]])


@kernel(python=False)
def _drop_empty_branches(node: Record, branches: Ints, numbers: Ints, sides: Records, counts: Record) -> None:
    """Give branches only to the labels that are present. Any other then counts as missing."""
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
    counts.nodes = node.first_child + node.branch_count


@kernel(python=False)
def _settle_fragments(rows: Records, branches: Ints, least_weight: float, random: Longs) -> None:
    """Send each fraction of a row that is too light to share further the way that a random other row goes."""
    for slot in range(len(rows)):
        while branches[slot] == NO_BRANCH and rows[slot].weight < least_weight:
            branches[slot] = branches[next_below(random, len(rows))]


@kernel(inline=True)
def _hand_down(
    row_count: int,
    shop: Workshop,
    routes: Routes,
    values: Floats,
    room: Divider,
    spare: Longs,
    rules: Rules,
    kernel_progress: KernelProgress,
) -> None:
    """Replace the top waiting node, whose rows have their branches, by its children."""
    counts = shop.counts[0]
    at = counts.waiting - 1
    depth, seed, start = shop.plans[at].depth + 1, shop.plans[at].seed, shop.plans[at].lane_start
    counts.waiting = arrange(routes, values, shop.rows, room, shop.parts, at)
    children = shop.parts[at : counts.waiting]
    left_count = size_of(children[0])
    right_count = size_of(children[-1])
    keeps_order = (
        len(children) == 2
        and len(shop.lanes) > 0
        and depth < rules.depth
        and max(left_count, right_count) >= rules.split_rows
        and start + left_count + right_count + KEY_PADDING <= shop.lanes.shape[1]
    )
    if keeps_order:
        note_moves(room.branches[:row_count], children, shop.moves)
        divide_lanes(shop.lanes, start, row_count, shop.moves, spare, kernel_progress)
    side_by_side = keeps_order or not counts.shares_rows
    for branch in range(len(children)):
        plan = shop.plans[at + branch]
        plan.depth, plan.seed, plan.in_order = depth, child_seed(seed, branch), keeps_order
        plan.lane_start = start
        start += size_of(children[branch]) * side_by_side


@kernel(inline=True)
def _adopt(node: Record, column: Record, offer: Record, counts: Record, summary: Summary) -> None:
    node.kind, node.attribute, node.threshold = offer.kind, column.attribute, offer.threshold
    node.branch_count = column.label_count if offer.kind == EACH_LABEL else 2
    node.first_child, node.missing_branch = counts.nodes, NO_BRANCH
    node.gain = offer.gain * summary.weight
    counts.nodes += node.branch_count


@kernel(allocates=False)
def grow_for_a_while(
    the_shop: Workshop,
    the_routes: Routes,
    values: Floats,
    target: Floats,
    the_ranks: Ranks,
    the_search: Search,
    the_room: Divider,
    cart: CartRoom | None,
    the_rules: Rules,
    row_budget: int,
    pause: KernelProgress,
    kernel_progress: KernelProgress,
) -> None:
    """Split waiting nodes until none is left, the budget is spent, or some table needs more room.

    With no budget, it only collects the first node's offers.
    """
    shop, routes, ranks = by_reference(the_shop), by_reference(the_routes), by_reference(the_ranks)
    search, room, rules = by_reference(the_search), by_reference(the_room), by_reference(the_rules)
    counts, tolerance = shop.counts[0], EPSILON if rules.method == C45 else 0.0
    while counts.waiting and has_room(shop, routes):
        part, plan = shop.parts[counts.waiting - 1], shop.plans[counts.waiting - 1]
        gather(part, shop.rows)
        rows, node, winner = shop.rows[part.start : part.end], routes.nodes[part.node], NO_WINNER
        clear(node)
        shop.sizes[part.node] = len(rows)
        counts.cells = note(node, part.node, rows, target, shop.tally, shop.cells, counts.cells, tolerance)
        if len(rows) >= rules.split_rows and plan.depth < rules.depth and not is_settled(node, rules):
            summary = summarise(rows, target, node, shop.cells, search, rules)
            if len(shop.lanes) and not plan.in_order:
                sort_lanes(
                    ranks.ranks,
                    ranks.columns,
                    rows,
                    shop.lanes,
                    plan.lane_start,
                    search.spare_keys,
                    search.digit_counts,
                    kernel_progress,
                )
            winner = find_winner(
                rows, plan, row_budget == 0, shop, ranks, search, cart, summary, rules, kernel_progress
            )
        if row_budget == 0:
            _place_thresholds(search.offers, ranks.columns, ranks.levels)
        if row_budget == 0 or stopped(kernel_progress):
            return
        if winner == NO_WINNER:
            counts.waiting -= 1
            counts.settled_weight += node.weight
            continue
        column, offer = ranks.columns[winner], search.offers[winner]
        levels, branches = ranks.levels[column.attribute], room.branches
        place_threshold(offer, levels)
        _adopt(node, column, offer, counts, summary)
        if cart is not None:
            note_subset(node, cart.sides[: cart.side_count[0]], routes.sides, counts)
        if has_lane(column, shop.lanes):
            keys = shop.lanes[column.lane, plan.lane_start : plan.lane_start + len(rows)]
            branches_from_keys(keys, offer.rank_below, column.level_count, branches)
        elif column.code != NO_CODE:
            _ask_by_codes(node, routes.sides, ranks.codes, column.code, levels, rows, branches)
        else:
            ask(node, routes.sides, values[node.attribute], rows, room)
        if cart is not None:
            find_surrogates(
                node, rows, plan, shop, routes, branches, ranks, search, cart.leans, rules, kernel_progress
            )
        least_shared = rules.least_shared
        if rules.method == RANDOM and node.branch_count > _MOST_LABELS_ALL_BRANCHING:
            _drop_empty_branches(node, branches[: len(rows)], room.ends, routes.sides, counts)
            least_shared *= node.branch_count
        if least_shared and column.has_missing:
            _settle_fragments(rows, branches, least_shared, shop.random)
        _hand_down(len(rows), shop, routes, values, room, search.spare_keys, rules, kernel_progress)
        row_budget -= len(rows)
        if row_budget <= 0 or stopped(pause):
            return
