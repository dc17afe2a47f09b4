"""The grower's kernel: take a waiting node, find its test, and hand its rows to its children.

Each numeric attribute has a *lane* that holds the node's keys in order. A two-way split keeps the lanes in
order, so they are sorted again only after a split many ways, or when rows shared by both branches outgrow them.
A random tree that tries few of many attributes has no lanes, and sorts just those that it tries.
"""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.kernels import stopped
from explorer.core.progress import Pulse
from explorer.learners.trees.dividing import Divider, divide, gather, size_of
from explorer.learners.trees.ranks import RANK_SHIFT, Ranks
from explorer.learners.trees.records import (
    EACH_LABEL,
    LEAF,
    NO_BRANCH,
    SUBSET,
    Record,
    Records,
    Routes,
    inlined,
    inner,
    lean,
)
from explorer.learners.trees.routing import answer
from explorer.learners.trees.scoring import C45, NO_TEST, RANDOM, ROUNDING, Rules, Summary
from explorer.learners.trees.search import (
    NO_WINNER,
    Search,
    choose_by_gain,
    choose_by_ratio,
    draw,
    group_labels,
    has_gain,
    is_settled,
    put_back,
    sort_column,
    summarise,
    try_labels,
    try_numbers,
)
from explorer.learners.trees.subsets import offer_subset
from explorer.learners.trees.surrogates import mimic_by_cut, mimic_by_labels, shortlist

PLAN = np.dtype([("depth", "i8"), ("seed", "i8"), ("lane_start", "i8"), ("in_order", "i8")], align=True)
"""What a waiting node needs besides its rows."""
COUNTS = np.dtype(
    [
        ("waiting", "i8"),
        ("nodes", "i8"),
        ("sides", "i8"),
        ("surrogates", "i8"),
        ("settled_weight", "f8"),
        ("most_branches", "i8"),  # the most that one split can add to the nodes,
        ("most_sides", "i8"),  # to the sides
        ("most_surrogates", "i8"),  # and to the surrogates
    ],
    align=True,
)
SURROGATE_SCRATCH = 2
_SPARE_LANE = 0
_RANK_BITS = -1 << RANK_SHIFT


class Workshop(NamedTuple):
    counts: Records
    rows: Records
    parts: Records
    plans: Records
    lanes: Longs
    slots: Ints
    """Indexed [slot, branch]: the slot that a row has in each child, or -1."""
    order: Ints
    """The columns, in the order in which they are tried."""
    swaps: Ints
    random: Longs


class CartRoom(NamedTuple):
    """What only CART needs. The others pass None, and so never wait for its kernels to compile."""

    divisions: Records
    direction: Floats
    leans: Floats


@lean
def child_seed(seed: int, branch: int) -> int:
    """Scrambled as in SplitMix64. A node's draws depend on its path alone, not on the order of growth."""
    mixed = (seed + branch + 1) * -0x61C8864680B583EB
    mixed = (mixed ^ (mixed >> 30 & 0x3FFFFFFFF)) * -0x40A7B892E31B1A47
    return mixed >> 16 & 0xFFFFFFFFFFFF


@inlined
def _in_order(
    column: Record, rows: Records, plan: Record, lanes: Longs, ranks: Ranks, search: Search
) -> tuple[int, int]:
    """The lane, and the place in it, where the rows' keys now stand in order."""
    has_lane = len(lanes) > 1 and column.label_count == 0
    lane, start = (column.lane, plan.lane_start) if has_lane else (_SPARE_LANE, 0)
    if not (has_lane and plan.in_order):
        sort_column(ranks, column, rows, lanes[lane, start:], search)
    return lane, start


@inlined
def _try_column(
    index: int,
    rows: Records,
    plan: Record,
    lanes: Longs,
    ranks: Ranks,
    search: Search,
    cart: CartRoom | None,
    summary: Summary,
    rules: Rules,
) -> None:
    column, offer = ranks.columns[index], search.offers[index]
    offer.status, offer.gain, offer.ratio = NO_TEST, 0.0, 0.0
    if column.label_count == 0:
        lane, start = _in_order(column, rows, plan, lanes, ranks, search)
        try_numbers(offer, column, lanes[lane, start : start + len(rows)], ranks, search, summary, rules)
        return
    known = group_labels(column, rows, lanes[_SPARE_LANE, : len(rows)], ranks, search, summary, rules)
    if cart is None:
        try_labels(offer, ranks.levels[column.attribute], known, search, summary, rules)
    else:
        groups, division = search.groups[: known.group_count], cart.divisions[0]
        offer_subset(
            offer,
            groups,
            search.cells,
            search.tallies,
            division,
            cart.direction,
            search.spare_keys,
            known,
            summary,
            rules,
        )


@inlined
def _find_winner(
    rows: Records,
    plan: Record,
    shop: Workshop,
    ranks: Ranks,
    search: Search,
    cart: CartRoom | None,
    summary: Summary,
    rules: Rules,
    pulse: Pulse,
) -> int:
    if rules.method == RANDOM and not plan.in_order:  # it may not try them all, but its children need them
        for column in ranks.columns[: len(ranks.columns) if len(shop.lanes) > 1 else 0]:
            if column.label_count == 0 and not stopped(pulse):
                _in_order(column, rows, plan, shop.lanes, ranks, search)
        plan.in_order = True
    shop.random[0], tried, gained = plan.seed, 0, False
    while tried < len(shop.order) and not stopped(pulse):
        if rules.method == RANDOM:
            if gained and tried >= rules.tried:
                break
            draw(shop.order, shop.swaps, tried, shop.random)
        index = shop.order[tried]
        _try_column(np.int64(index), rows, plan, shop.lanes, ranks, search, cart, summary, rules)
        gained |= has_gain(search.offers[index], summary)
        tried += 1
    plan.in_order = True
    if rules.method == C45:
        return choose_by_ratio(search.offers, ranks.columns)
    winner = choose_by_gain(search.offers, shop.order[:tried], summary, rules)
    put_back(shop.order, shop.swaps, tried if rules.method == RANDOM else 0)
    return winner


@inner
def _note_subset(
    node: Record,
    groups: Records,
    missing_rank: int,
    rows: int,
    levels: Floats,
    sides: Records,
    counts: Record,
) -> None:
    """List the labels' branches, the first label going left."""
    node.side_start = counts.sides
    for group in groups:
        if rows == 0 or group.rank == missing_rank:
            break
        rows -= group.rows
        sides[counts.sides].label = levels[group.rank]
        sides[counts.sides].branch = group.branch != groups[0].branch
        counts.sides += 1
    node.side_end = counts.sides


@inner
def _find_surrogates(
    node: Record,
    rows: Records,
    plan: Record,
    shop: Workshop,
    routes: Routes,
    values: Floats,
    ranks: Ranks,
    search: Search,
    leans: Floats,
    pulse: Pulse,
) -> None:
    """Also sends the rows that no test can place with the majority."""
    counts, left, right = shop.counts[0], 0.0, 0.0
    for slot in range(len(rows)):
        branch = answer(node, routes.sides, values[node.attribute, rows[slot].row])
        leans[slot] = 0.0 if branch == NO_BRANCH else rows[slot].weight * (1 - 2 * branch)
        left, right = left + max(leans[slot], 0.0), right - min(leans[slot], 0.0)
    node.missing_branch = right > left
    start = end = counts.surrogates
    majority, tolerance = max(left, right), ROUNDING * (left + right)
    for column in ranks.columns[: len(ranks.columns) if counts.most_surrogates else 0]:
        if column.attribute == node.attribute or stopped(pulse):
            continue
        test, levels = routes.surrogates[end], ranks.levels[column.attribute]
        lane, first = _in_order(column, rows, plan, shop.lanes, ranks, search)
        keys = shop.lanes[lane, first : first + len(rows)]
        test.attribute, test.partner, test.threshold = column.attribute, 0, 0.0
        if column.label_count:
            mimic_by_labels(
                test, keys, column.level_count, levels, leans, node.missing_branch, routes.sides, counts.sides
            )
        else:
            mimic_by_cut(test, keys, column.level_count, levels, leans, left, right)
        full = end - start == counts.most_surrogates
        if test.agreement > (routes.surrogates[end - 1].agreement if full else majority) + tolerance:
            counts.sides += test.side_end - test.side_start
            end = shortlist(routes.surrogates, start, end, counts.most_surrogates, tolerance)
    for test in routes.surrogates[start:end]:
        test.adjusted_agreement = (test.agreement - majority) / (left + right - majority)
        test.agreement /= left + right
    node.surrogate_start, node.surrogate_end, counts.surrogates = start, end, end


@inner
def _divide_lanes(lanes: Longs, start: int, count: int, slots: Ints, spare: Longs, pulse: Pulse) -> None:
    """Put the first child's keys, then the second's, where the parent's were. No branch can be mispredicted."""
    for lane in range(_SPARE_LANE + 1, len(lanes)):
        if stopped(pulse):
            return
        keys, left, right = lanes[lane, start:], 0, 0
        for index in range(count):
            key = keys[index]
            left_slot, right_slot = slots[np.uint32(key), 0], slots[np.uint32(key), 1]
            keys[np.uint32(left)] = key & _RANK_BITS | left_slot
            spare[np.uint32(right)] = key & _RANK_BITS | right_slot
            left += left_slot >= 0
            right += right_slot >= 0
        second = keys[left:]
        for index in range(right):
            second[index] = spare[index]


@inner
def _number_slots(branches: Ints, children: Records, slots: Ints) -> None:
    """As `divide` and `gather` arrange them: a child's own rows in their order, then the shared ones."""
    for branch in range(2):
        child = children[branch]
        own, shared, shares = 0, child.end - child.start, child.shared_start < child.shared_end
        for slot in range(len(branches)):
            is_own, is_shared = branches[slot] == branch, (branches[slot] == NO_BRANCH) & shares
            slots[slot, branch] = own * is_own + shared * is_shared - (not (is_own | is_shared))
            own += is_own
            shared += is_shared


@inlined
def _hand_down(
    row_count: int,
    shop: Workshop,
    routes: Routes,
    values: Floats,
    room: Divider,
    spare: Longs,
    rules: Rules,
    pulse: Pulse,
) -> None:
    """Replace the top waiting node, which has its test, by its children."""
    counts = shop.counts[0]
    at = counts.waiting - 1
    depth, seed, start = shop.plans[at].depth + 1, shop.plans[at].seed, shop.plans[at].lane_start
    counts.waiting = divide(routes, values, shop.rows, room, shop.parts, at)
    children = shop.parts[at : counts.waiting]
    left_count = size_of(children[0])
    keeps_order = len(children) == 2 and len(shop.lanes) > 1 and depth < rules.depth
    keeps_order = keeps_order and start + left_count + size_of(children[1]) <= shop.lanes.shape[1]
    if keeps_order:
        _number_slots(room.branches[:row_count], children, shop.slots)
        _divide_lanes(shop.lanes, start, row_count, shop.slots, spare, pulse)
    for branch in range(len(children)):
        plan = shop.plans[at + branch]
        plan.depth, plan.seed, plan.in_order = depth, child_seed(seed, branch), keeps_order
        plan.lane_start = start + left_count if keeps_order and branch else start


@inlined
def _has_room(shop: Workshop, routes: Routes) -> bool:
    counts = shop.counts[0]
    part = shop.parts[counts.waiting - 1]
    return (
        (part.shared_start == part.shared_end or part.top + size_of(part) <= len(shop.rows))
        and counts.waiting + counts.most_branches <= len(shop.parts)
        and counts.nodes + counts.most_branches <= len(routes.nodes)
        and counts.sides + counts.most_sides <= len(routes.sides)
        and counts.surrogates + counts.most_surrogates + SURROGATE_SCRATCH <= len(routes.surrogates)
    )


@lean
def grow_for_a_while(
    shop: Workshop,
    routes: Routes,
    values: Floats,
    target: Floats,
    ranks: Ranks,
    search: Search,
    room: Divider,
    cart: CartRoom | None,
    rules: Rules,
    row_budget: int,
    pulse: Pulse,
) -> None:
    """Split waiting nodes until none is left, the budget is spent, or some table needs more room.

    With no budget, it only collects the first node's offers.
    """
    counts = shop.counts[0]
    while counts.waiting and _has_room(shop, routes):
        part, plan = shop.parts[counts.waiting - 1], shop.plans[counts.waiting - 1]
        gather(part, shop.rows)
        rows, node = shop.rows[part.start : part.end], routes.nodes[part.node]
        winner, node.kind = NO_WINNER, LEAF
        if len(rows) >= rules.split_rows and plan.depth < rules.depth:
            summary = summarise(rows, target, search, rules)
            if row_budget == 0 or not is_settled(summary, search, rules):
                winner = _find_winner(rows, plan, shop, ranks, search, cart, summary, rules, pulse)
        if row_budget == 0 or stopped(pulse):
            return
        if winner == NO_WINNER:
            counts.waiting -= 1
            for row in rows:
                counts.settled_weight += row.weight
            continue
        column, offer = ranks.columns[winner], search.offers[winner]
        node.kind, node.attribute, node.threshold = offer.kind, column.attribute, offer.threshold
        node.branch_count = column.label_count if offer.kind == EACH_LABEL else 2
        node.first_child, node.missing_branch, node.gain = (
            counts.nodes,
            NO_BRANCH,
            offer.gain * summary.weight,
        )
        counts.nodes += node.branch_count
        if cart is not None:
            if offer.kind == SUBSET:  # later attributes have since used the groups
                _try_column(winner, rows, plan, shop.lanes, ranks, search, cart, summary, rules)
                levels = ranks.levels[column.attribute]
                _note_subset(node, search.groups, column.level_count, len(rows), levels, routes.sides, counts)
            _find_surrogates(node, rows, plan, shop, routes, values, ranks, search, cart.leans, pulse)
        _hand_down(len(rows), shop, routes, values, room, search.spare_keys, rules, pulse)
        row_budget -= len(rows)
        if row_budget <= 0:
            return
