"""A subtree that one thread grows, with all the room that it needs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress, Pulse
from explorer.core.threads import parallel_map
from explorer.learners.trees.dividing import PART, divider
from explorer.learners.trees.keys import KEY_PADDING, MOST_DIGIT_BITS
from explorer.learners.trees.lanes import sort_lanes
from explorer.learners.trees.ranks import Ranks
from explorer.learners.trees.records import CELL, NODE, SIDE, SURROGATE, Records, Routes
from explorer.learners.trees.scoring import CART, RANDOM, Rules
from explorer.learners.trees.search import search_room
from explorer.learners.trees.splitting import grow_for_a_while
from explorer.learners.trees.subsets import DIVISION
from explorer.learners.trees.workshop import COUNTS, MOVE, PLAN, SURROGATE_SCRATCH, CartRoom, Workshop

_FEWEST_VALUES_SHARED = 8000
_FIRST_NODES = 256


class Ground(NamedTuple):
    """What all parts of a tree grow from."""

    values: Floats
    target: Floats
    ranks: Ranks
    rules: Rules
    class_factors: Floats
    lane_count: int
    most_labels: int
    most_surrogates: int
    shares_rows: bool


class Growth:
    def __init__(self, ground: Ground, rows: Records, depth: int, seed: int) -> None:
        self.ground, self.offshoots = ground, list[tuple[int, Growth]]()
        columns, rules, size, most_labels = ground.ranks.columns, ground.rules, len(rows), ground.most_labels
        class_count = len(ground.class_factors)
        self.cart, most_sides = None, most_labels if rules.method == RANDOM else 0
        if rules.method == CART:
            sides = np.empty(most_labels, SIDE), np.zeros(1, np.int64)
            self.cart = CartRoom(np.empty(1, DIVISION), np.empty(class_count + 1), np.empty(size), *sides)
            most_sides = int(np.minimum(columns["label_count"], size).sum())
        counts = np.array(
            [(1, 1, 0, 0, 0, 0.0, max(most_labels, 2), most_sides, ground.most_surrogates)], COUNTS
        )
        parts, plans = np.empty(_FIRST_NODES, PART), np.empty(_FIRST_NODES, PLAN)
        parts[0], plans[0] = (0, 0, size, 0, 0, 0.0, size), (depth, seed, 0, False)
        lanes = np.empty(
            (1 + ground.lane_count, size + ground.shares_rows * size // 2 + KEY_PADDING), np.int64
        )
        order = np.arange(len(columns), dtype=np.int32)
        moves, random = np.empty(size, MOVE), np.empty(1, np.int64)
        self.counts, self.weight = counts[0], float(rows["weight"].sum())
        node_count = _FIRST_NODES + size // 2
        cells, tally = np.empty(2 * node_count, CELL), np.zeros(class_count)
        self.shop = Workshop(
            counts, rows, cells, tally, parts, plans, lanes, moves, order, np.empty_like(order), random
        )
        self.routes = Routes(
            np.empty(node_count, NODE), np.empty(0, SURROGATE), np.empty(0, SIDE), np.empty((0, 2))
        )
        self.search = search_room(ground.ranks, size, self.weight, most_labels, ground.class_factors)
        self.room = divider(size, most_labels)
        self.pause = Pulse(np.zeros(1, np.int32), np.zeros(1))
        """Another thread can end a turn with this."""

    def is_worth_sharing(self) -> bool:
        return len(self.shop.rows) * len(self.ground.ranks.columns) >= 8 * _FEWEST_VALUES_SHARED

    def sort_lanes(self, parts: int, progress: Progress) -> None:
        """Before the first turn, which would otherwise do it on one thread."""
        ranks, shop = self.ground.ranks, self.shop
        columns = ranks.columns.take(np.flatnonzero(ranks.columns["lane"]))

        def sort(some: Records) -> None:
            room = np.empty(shop.lanes.shape[1], np.int64), np.empty(1 << MOST_DIGIT_BITS, np.int32)
            sort_lanes(ranks.ranks, some, shop.rows, shop.lanes, 0, *room, progress.pulse)

        if len(columns):
            parallel_map(sort, np.array_split(columns, parts))
            shop.plans["in_order"][0] = True
        progress.check()

    def take_turn(self, row_budget: int, progress: Progress) -> None:
        self._make_room()
        values, target, ranks, rules, *_ = self.ground
        grow_for_a_while(
            self.shop,
            self.routes,
            values,
            target,
            ranks,
            self.search,
            self.room,
            self.cart,
            rules,
            row_budget,
            self.pause,
            progress.pulse,
        )
        if not self.counts["waiting"]:
            self.cells = self.shop.cells
            del self.shop, self.search, self.room, self.cart

    def _make_room(self) -> None:
        waiting, nodes, sides, surrogates, cells, _, branches, most_sides, most_surrogates = (
            self.counts.item()
        )
        shop, routes = self.shop, self.routes
        part = shop.parts[waiting - 1]
        shares = part["shared_start"] < part["shared_end"]
        self.shop = shop._replace(
            rows=_lengthened(shop.rows, part["top"] + _size(part)) if shares else shop.rows,
            cells=_lengthened(shop.cells, cells + len(shop.tally)),
            parts=_lengthened(shop.parts, waiting + branches),
            plans=_lengthened(shop.plans, waiting + branches),
        )
        self.routes = Routes(
            _lengthened(routes.nodes, nodes + branches),
            _lengthened(routes.surrogates, surrogates + most_surrogates + SURROGATE_SCRATCH),
            _lengthened(routes.sides, sides + most_sides),
            routes.corners,
        )

    def give_away(self) -> Growth | None:
        """Its largest waiting node, if that is worth the trouble and it has others to go on with."""
        waiting, shop = int(self.counts["waiting"]), self.shop
        sizes = _size(shop.parts[:waiting])
        index = sizes.argmax()
        if waiting < 2 or sizes[index] * len(self.ground.ranks.columns) < _FEWEST_VALUES_SHARED:
            return None
        node, start, end, shared_start, shared_end, share, _ = shop.parts[index].item()
        depth, seed, lane_start, in_order = shop.plans[index].item()
        given = concatenated([shop.rows[start:end], shop.rows[shared_start:shared_end]])
        given["weight"][end - start :] *= share
        offshoot = Growth(self.ground, given, depth, seed)
        if in_order:
            offshoot.shop.lanes[1:, : len(given)] = shop.lanes[1:, lane_start : lane_start + len(given)]
            offshoot.shop.plans["in_order"][0] = True
        self.offshoots.append((node, offshoot))
        for stack in (shop.parts, shop.plans):
            stack[index : waiting - 1] = stack[index + 1 : waiting]
        self.counts["waiting"] -= 1
        return offshoot


def _size(parts: Records) -> Records:
    return parts["end"] - parts["start"] + parts["shared_end"] - parts["shared_start"]


def concatenated(tables: Sequence[Records]) -> Records:
    """As bytes, since NumPy would copy records a field at a time, holding the GIL."""
    return np.concatenate([table.view(np.uint8) for table in tables]).view(tables[0].dtype)


def _lengthened(table: Records, needed: int) -> Records:
    if needed <= len(table):
        return table
    longer = np.empty(4 * needed, table.dtype)
    longer.view(np.uint8)[: table.nbytes] = table.view(np.uint8)
    return longer
