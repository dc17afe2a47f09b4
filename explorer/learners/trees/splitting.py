"""The grower's kernel: take a waiting node, find its test, and hand its rows to its children."""

import math

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.entropy import EPSILON
from explorer.core.kernels import stopped
from explorer.core.progress import Pulse
from explorer.core.random import next_below
from explorer.learners.trees.cart_splits import find_surrogates, list_sides, note_subset
from explorer.learners.trees.counting import note_counts
from explorer.learners.trees.crosstabs import (
    BATCH,
    NO_TABLE,
    cells_as_rows,
    offer_each_label_of_table,
    tabulate,
)
from explorer.learners.trees.cuts import offer_cut, place_threshold
from explorer.learners.trees.dividing import Divider, arrange, ask, gather, size_of
from explorer.learners.trees.groups import offer_each_label, offer_one_label, set_aside_missing
from explorer.learners.trees.keys import KEY_PADDING
from explorer.learners.trees.lanes import (
    SPARE_LANE,
    branches_from_keys,
    divide_lanes,
    keys_in_order,
    note_moves,
    sort_lanes,
)
from explorer.learners.trees.ranks import Ranks
from explorer.learners.trees.records import (
    EACH_LABEL,
    NO_BRANCH,
    SUBSET,
    Record,
    Records,
    Routes,
    clear,
    glue,
    inner,
    int64,
    lean,
)
from explorer.learners.trees.scoring import C45, CART, NO_GAIN, NO_TEST, RANDOM, Rules, Summary, unit
from explorer.learners.trees.search import (
    NO_WINNER,
    Search,
    choose_by_ratio,
    draw,
    gain_tolerance,
    group_labels,
    is_settled,
    leads,
    put_back,
    summarise,
)
from explorer.learners.trees.subsets import offer_subset
from explorer.learners.trees.weighing import note
from explorer.learners.trees.workshop import CartRoom, Workshop, has_room

_MOST_LABELS_ALL_BRANCHING = 32
"""With more, a forest's memory would go mostly to empty leaves."""


@lean
def child_seed(seed: int, branch: int) -> int:
    """Scrambled as in SplitMix64. A node's draws depend on its path alone, not on the order of growth."""
    mixed = (seed + branch + 1) * -0x61C8864680B583EB
    mixed = (mixed ^ (mixed >> 30 & 0x3FFFFFFFF)) * -0x40A7B892E31B1A47
    return mixed >> 16 & 0xFFFFFFFFFFFF


@glue
def _try_numbers(
    offer: Record,
    column: Record,
    table: int,
    rows: Records,
    plan: Record,
    lanes: Longs,
    ranks: Ranks,
    search: Search,
    least_gain: float,
    summary: Summary,
    rules: Rules,
) -> None:
    if table == NO_TABLE:
        keys, items, counts = (
            keys_in_order(column, rows, plan, lanes, ranks, search),
            search.items,
            search.counting.counts,
        )
    else:
        room = search.crosstabs
        count = cells_as_rows(column, room.tables[table], summary.class_count, room.keys, room.items)
        keys, items, counts = room.keys[:count], room.items, room.counts
        note_counts(items[: count * summary.counted], counts, search.counting.state[0])
    offer_cut(
        offer,
        column,
        keys,
        len(rows),
        ranks.levels[column.attribute],
        items,
        search.tallies,
        search.blocks,
        counts,
        search.counting,
        search.spare_keys,
        len(search.class_numbers),
        least_gain,
        summary,
        rules,
    )


@glue
def _try_labels(
    offer: Record,
    column: Record,
    table: int,
    rows: Records,
    lanes: Longs,
    ranks: Ranks,
    search: Search,
    cart: CartRoom | None,
    least_gain: float,
    summary: Summary,
    rules: Rules,
) -> int:
    """Returns the number of groups that it leaves, if any."""
    cells, tallies = search.cells, search.tallies
    if table != NO_TABLE and not (rules.one_label or rules.method == CART):
        offer_each_label_of_table(
            offer, column, search.crosstabs.tables[table], tallies, least_gain, summary, rules
        )
        return int64(0)
    count = group_labels(
        column, table, rows, lanes[SPARE_LANE, : len(rows)], summary.class_count, ranks, search
    )
    count, known = set_aside_missing(
        search.groups[:count], column.level_count, cells, tallies, summary, rules
    )
    groups = search.groups[:count]
    if cart is not None:
        offer_subset(
            offer,
            groups,
            cells,
            tallies,
            cart.divisions[0],
            cart.direction,
            search.spare_keys,
            known,
            summary,
            rules,
        )
    elif rules.one_label:
        offer_one_label(offer, ranks.levels[column.attribute], groups, cells, tallies, known, summary, rules)
    else:
        offer_each_label(offer, groups, cells, known, least_gain, summary, rules)
    return count


@glue
def _find_winner(
    rows: Records,
    plan: Record,
    shop: Workshop,
    ranks: Ranks,
    search: Search,
    cart: CartRoom | None,
    wants_all: bool,
    summary: Summary,
    rules: Rules,
    pulse: Pulse,
) -> int:
    """Unless it `wants_all` the offers, it spares the search for those that cannot matter."""
    if len(shop.lanes) > 1 and not plan.in_order:
        sort_lanes(
            ranks.ranks,
            ranks.columns,
            rows,
            shop.lanes,
            plan.lane_start,
            search.spare_keys,
            search.digit_counts,
            pulse,
        )
    shop.random[0], tried, winner = plan.seed, int64(0), int64(NO_WINNER)
    least_gain = 0.0 if rules.method == C45 and not wants_all else -math.inf
    most_gain = (summary.scale * rules.squares - summary.purity) / unit(summary, rules)
    wanted = rules.tried if rules.method == RANDOM else len(shop.order)
    while tried < len(shop.order) and (tried < wanted or winner == NO_WINNER) and not stopped(pulse):
        batch = shop.order[tried : tried + min(max(wanted - tried, 1), BATCH)]
        for place in range(len(batch) if rules.method == RANDOM else 0):
            draw(shop.order, shop.swaps, tried + place, shop.random)
        tried += len(batch)
        if ranks.codes.shape[1]:
            tabulate(
                batch,
                ranks.columns,
                ranks.codes,
                rows,
                search.items,
                summary.class_count,
                rules.leaf_rows > 1,
                search.crosstabs,
            )
        for place in range(len(batch)):
            index, table = int64(batch[place]), int64(search.crosstabs.numbers[place])
            if (
                NO_WINNER < winner < index and least_gain > most_gain - 3 * gain_tolerance(summary)
            ) or stopped(pulse):
                continue
            column, offer, group_count = ranks.columns[index], search.offers[index], int64(0)
            offer.status, offer.gain, offer.ratio = NO_TEST, 0.0, 0.0
            if column.label_count:
                group_count = _try_labels(
                    offer, column, table, rows, shop.lanes, ranks, search, cart, least_gain, summary, rules
                )
            else:
                _try_numbers(
                    offer, column, table, rows, plan, shop.lanes, ranks, search, least_gain, summary, rules
                )
            if rules.method != C45 and leads(search.offers, index, winner, summary, rules):
                winner = index
                least_gain = least_gain if wants_all else offer.gain - 2.5 * gain_tolerance(summary)
                if cart is not None:
                    cart.side_count[0] = list_sides(
                        search.groups[:group_count], ranks.levels[column.attribute], cart.sides
                    )
    put_back(shop.order, shop.swaps, tried if rules.method == RANDOM else 0)
    return choose_by_ratio(search.offers, ranks.columns) if rules.method == C45 else winner


@glue
def _place_thresholds(offers: Records, columns: Records, levels: Floats) -> None:
    for index in range(len(offers)):
        if offers[index].status >= NO_GAIN:
            place_threshold(offers[index], levels[columns[index].attribute])


@inner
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


@inner
def _settle_fragments(rows: Records, branches: Ints, least_weight: float, random: Longs) -> None:
    """Send each fraction of a row that is too light to share further the way that a random other row goes."""
    for slot in range(len(rows)):
        while branches[slot] == NO_BRANCH and rows[slot].weight < least_weight:
            branches[slot] = branches[next_below(random, len(rows))]


@glue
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
    """Replace the top waiting node, whose rows have their branches, by its children."""
    counts = shop.counts[0]
    at = counts.waiting - 1
    depth, seed, start = shop.plans[at].depth + 1, shop.plans[at].seed, shop.plans[at].lane_start
    counts.waiting = arrange(routes, values, shop.rows, room, shop.parts, at)
    children = shop.parts[at : counts.waiting]
    left_count = size_of(children[0])
    keeps_order = len(children) == 2 and len(shop.lanes) > 1 and depth < rules.depth
    keeps_order = (
        keeps_order and start + left_count + size_of(children[1]) + KEY_PADDING <= shop.lanes.shape[1]
    )
    if keeps_order:
        note_moves(room.branches[:row_count], children, shop.moves)
        divide_lanes(shop.lanes, start, row_count, shop.moves, spare, pulse)
    for branch in range(len(children)):
        plan = shop.plans[at + branch]
        plan.depth, plan.seed, plan.in_order = depth, child_seed(seed, branch), keeps_order
        plan.lane_start = start + left_count if keeps_order and branch else start


@glue
def _adopt(node: Record, column: Record, offer: Record, counts: Record, summary: Summary) -> None:
    node.kind, node.attribute, node.threshold = offer.kind, column.attribute, offer.threshold
    node.branch_count = column.label_count if offer.kind == EACH_LABEL else 2
    node.first_child, node.missing_branch = counts.nodes, NO_BRANCH
    node.gain = offer.gain * summary.weight
    counts.nodes += node.branch_count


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
    pause: Pulse,
    pulse: Pulse,
) -> None:
    """Split waiting nodes until none is left, the budget is spent, or some table needs more room.

    With no budget, it only collects the first node's offers.
    """
    counts, tolerance = shop.counts[0], EPSILON if rules.method == C45 else 0.0
    while counts.waiting and has_room(shop, routes):
        part, plan = shop.parts[counts.waiting - 1], shop.plans[counts.waiting - 1]
        gather(part, shop.rows)
        rows, node, winner = shop.rows[part.start : part.end], routes.nodes[part.node], NO_WINNER
        clear(node)
        counts.cells = note(node, part.node, rows, target, shop.tally, shop.cells, counts.cells, tolerance)
        if len(rows) >= rules.split_rows and plan.depth < rules.depth and not is_settled(node, rules):
            summary = summarise(rows, target, node, shop.cells, search, rules)
            winner = _find_winner(
                rows, plan, shop, ranks, search, cart, row_budget == 0, summary, rules, pulse
            )
        if row_budget == 0:
            _place_thresholds(search.offers, ranks.columns, ranks.levels)
        if row_budget == 0 or stopped(pulse):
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
        if column.lane != SPARE_LANE:
            keys = shop.lanes[column.lane, plan.lane_start : plan.lane_start + len(rows)]
            branches_from_keys(keys, offer.rank_below, column.level_count, branches)
        else:
            ask(node, routes.sides, values[node.attribute], rows, branches)
        if cart is not None:
            find_surrogates(node, rows, plan, shop, routes, branches, ranks, search, cart.leans, pulse)
        least_shared = rules.least_shared
        if rules.method == RANDOM and node.branch_count > _MOST_LABELS_ALL_BRANCHING:
            _drop_empty_branches(node, branches[: len(rows)], room.ends, routes.sides, counts)
            least_shared *= node.branch_count
        if least_shared and column.has_missing:
            _settle_fragments(rows, branches, least_shared, shop.random)
        _hand_down(len(rows), shop, routes, values, room, search.spare_keys, rules, pulse)
        row_budget -= len(rows)
        if row_budget <= 0 or stopped(pause):
            return
