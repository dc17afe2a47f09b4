"""The choice of a node's test: each attribute offers its best, and the learner's rules choose among them."""

import math

from explorer.core.arrays import Ints, Longs
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Record, Records
from explorer.core.jit.struct_ref import by_reference
from explorer.core.progress import KernelProgress
from explorer.core.random import next_below
from explorer.learners.trees.builder.state import CartRoom, Workshop
from explorer.learners.trees.criteria.scoring import (
    C45,
    CART,
    NO_TEST,
    OFFERED,
    RANDOM,
    ROUNDING,
    Rules,
    Summary,
    unit,
)
from explorer.learners.trees.splitters.buffers import Search, group_labels
from explorer.learners.trees.splitters.cart_splits import list_sides
from explorer.learners.trees.splitters.columns import Ranks
from explorer.learners.trees.splitters.fast.histograms import (
    BATCH,
    NO_TABLE,
    cells_as_rows,
    offer_each_label_of_table,
    tabulate,
)
from explorer.learners.trees.splitters.fast.presorted import keys_in_order
from explorer.learners.trees.splitters.nominal import offer_each_label, offer_one_label, set_aside_missing
from explorer.learners.trees.splitters.numeric import NEAR, Sequence, offer_cut
from explorer.learners.trees.splitters.subsets import offer_subset
from explorer.learners.trees.structure.nodes import int64

NO_WINNER = -1
AVERAGE_GAIN_SLACK = 1e-3
_BEATEN_BY = 2.5
"""So many tolerances below the leader, an offer can neither beat it nor tie with it."""


@kernel(python=False)
def _draw(order: Ints, swaps: Ints, place: int, random: Longs) -> None:
    """Put a column that has not been drawn yet at `place`."""
    other = place + next_below(random, len(order) - place)
    order[place], order[other], swaps[place] = order[other], order[place], other


@kernel(python=False)
def _put_back(order: Ints, swaps: Ints, drawn: int) -> None:
    """Undo the draws, so that no node's draws depend on which nodes came before."""
    for place in range(drawn - 1, -1, -1):
        order[place], order[swaps[place]] = order[swaps[place]], order[place]


@kernel(python=False, inline=True)
def _has_gain(offer: Record, summary: Summary) -> bool:
    return offer.status == OFFERED and offer.gain > EPSILON * summary.scale / summary.weight


@kernel(python=False, inline=True)
def _gain_tolerance(summary: Summary) -> float:
    return ROUNDING * summary.scale / summary.weight


@kernel(inline=True)
def _leads(offers: Records, index: int, leader: int, summary: Summary, rules: Rules) -> bool:
    """The first attribute of greatest gain wins. Only CART splits for no gain: a later split may need it."""
    offer, tolerance = offers[index], _gain_tolerance(summary)
    if not (_has_gain(offer, summary) or (offer.status == OFFERED and rules.method == CART)):
        return False
    lead = offer.gain - offers[leader].gain
    return leader == NO_WINNER or lead > tolerance or (lead >= -tolerance and index < leader)


@kernel(python=False)
def _choose_by_ratio(offers: Records, columns: Records) -> int:
    """C4.5's choice: the best gain ratio among the tests of at least average gain."""
    total, count = 0.0, 0
    for index in range(len(offers)):
        if offers[index].status == OFFERED and not columns[index].many_valued:
            total += offers[index].gain
            count += 1
    winner, best = NO_WINNER, 0.0
    for index in range(len(offers) if count else 0):
        offer = offers[index]
        enough = offer.status == OFFERED and offer.gain >= total / count - AVERAGE_GAIN_SLACK
        if enough and offer.ratio - best > EPSILON:
            winner, best = index, offer.ratio
    return winner


@kernel(inline=True)
def _try_numbers(
    offer: Record,
    column: Record,
    table: int,
    rows: Records,
    plan: Record,
    lanes: Longs,
    least_gain: float,
    ranks: Ranks,
    search: Search,
    summary: Summary,
    rules: Rules,
) -> None:
    if table == NO_TABLE:
        keys = keys_in_order(column, rows, plan, lanes, ranks, search)
        steps = Sequence(keys, search.items, len(rows))
    else:
        room = search.crosstabs
        count = cells_as_rows(column, table, summary.class_count, room)
        steps = Sequence(room.keys[:count], room.items, len(rows))
    sequence, margin = by_reference(steps), NEAR
    while not offer_cut(offer, column, sequence, least_gain, margin, ranks, search, summary, rules):
        margin = math.inf


@kernel(inline=True)
def _try_labels(
    offer: Record,
    column: Record,
    table: int,
    rows: Records,
    least_gain: float,
    ranks: Ranks,
    search: Search,
    cart: CartRoom | None,
    summary: Summary,
    rules: Rules,
) -> int:
    """Returns the number of groups that it leaves, if any."""
    if table != NO_TABLE and not (rules.one_label or rules.method == CART):
        offer_each_label_of_table(
            offer, column, table, least_gain, search.crosstabs, search.tallies, summary, rules
        )
        return int64(0)
    cells, tallies, spare = search.cells, search.tallies, search.keys[: len(rows)]
    groups = search.groups[: group_labels(column, table, rows, spare, summary.class_count, ranks, search)]
    count, known = set_aside_missing(groups, column.level_count, cells, tallies, summary, rules)
    if cart is not None:
        offer_subset(
            offer,
            groups[:count],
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
        offer_one_label(
            offer, ranks.levels[column.attribute], groups[:count], cells, tallies, known, summary, rules
        )
    else:
        offer_each_label(offer, groups[:count], cells, known, least_gain, summary, rules)
    return count


@kernel(python=False)
def find_winner(
    rows: Records,
    plan: Record,
    wants_all: bool,
    shop: Workshop,
    ranks: Ranks,
    search: Search,
    cart: CartRoom | None,
    summary: Summary,
    rules: Rules,
    kernel_progress: KernelProgress,
) -> int:
    """Unless it `wants_all` the offers, it spares the search for those that cannot matter."""
    shop.random[0], tried, winner = plan.seed, int64(0), int64(NO_WINNER)
    least_gain, margin = (
        0.0 if rules.method == C45 and not wants_all else -math.inf,
        _BEATEN_BY * _gain_tolerance(summary),
    )
    perfect_gain = (summary.scale * rules.squares - summary.purity) / unit(summary, rules)
    wanted, is_perfect = rules.tried if rules.method == RANDOM else len(shop.order), False
    while tried < len(shop.order) and (tried < wanted or winner == NO_WINNER):
        batch = shop.order[tried : tried + min(max(wanted - tried, 1), BATCH)]
        for place in range(len(batch) if rules.method == RANDOM else 0):
            _draw(shop.order, shop.swaps, tried + place, shop.random)
        tried += len(batch)
        if ranks.codes.shape[1] and not stopped(kernel_progress):
            tabulate(batch, rows, search.items, summary.class_count, ranks, search.crosstabs, rules)
        for place in range(len(batch)):
            index, table = int64(batch[place]), int64(search.crosstabs.numbers[place])
            if (is_perfect and index > winner) or stopped(kernel_progress):
                continue
            column, offer, group_count = ranks.columns[index], search.offers[index], int64(0)
            offer.status, offer.gain, offer.ratio = NO_TEST, 0.0, 0.0
            if column.label_count:
                group_count = _try_labels(
                    offer, column, table, rows, least_gain, ranks, search, cart, summary, rules
                )
            else:
                _try_numbers(
                    offer, column, table, rows, plan, shop.lanes, least_gain, ranks, search, summary, rules
                )
            if rules.method != C45 and _leads(search.offers, index, winner, summary, rules):
                winner = index
                if not wants_all:
                    least_gain, is_perfect = (
                        offer.gain - margin,
                        perfect_gain - offer.gain < _gain_tolerance(summary) / 2,
                    )
                if cart is not None:
                    cart.side_count[0] = list_sides(
                        search.groups[:group_count], ranks.levels[column.attribute], cart.sides
                    )
    _put_back(shop.order, shop.swaps, tried if rules.method == RANDOM else 0)
    return _choose_by_ratio(search.offers, ranks.columns) if rules.method == C45 else winner
