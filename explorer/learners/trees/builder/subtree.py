"""A subtree that one thread grows, with all the room that it needs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.jit.records import Records
from explorer.core.progress import KernelProgress, Progress
from explorer.core.system.threads import parallel_map
from explorer.learners.trees.builder.depth_first import grow_for_a_while
from explorer.learners.trees.builder.state import COUNTS, MOVE, PLAN, SURROGATE_SCRATCH, CartRoom, Workshop
from explorer.learners.trees.criteria.scoring import CART, RANDOM, Rules
from explorer.learners.trees.splitters.buffers import search_room
from explorer.learners.trees.splitters.columns import Ranks
from explorer.learners.trees.splitters.fast.presorted import sort_lanes
from explorer.learners.trees.splitters.fast.radix_sort import KEY_PADDING, MOST_DIGIT_BITS
from explorer.learners.trees.splitters.subsets import DIVISION
from explorer.learners.trees.structure.nodes import CELL, NODE, SIDE, Routes, bare_routes
from explorer.learners.trees.structure.partition import PART, divider

_FEWEST_VALUES_SHARED = 8000
_FEWEST_VALUES_IN_A_SHARED_TREE = 64_000
_FIRST_NODES = 256


class Ground(NamedTuple):
    """What all parts of a tree grow from."""

    values: Floats
    target: Floats
    ranks: Ranks
    rules: Rules
    class_factors: Floats
    lane_count: int
    most_surrogates: int

    @property
    def shares_rows(self) -> bool:
        return self.ranks.census.has_missing and self.rules.method != CART


class Growth:
    def __init__(
        self, ground: Ground, rows: Records, span: slice, lanes: Longs | None, depth: int, seed: int
    ) -> None:
        """Its rows are this span of `rows`, and their keys go in the same span of `lanes`, or of new ones."""
        self.ground, self.offshoots = ground, list[tuple[int, Growth]]()
        columns, size, most_labels = (
            ground.ranks.columns,
            span.stop - span.start,
            ground.ranks.census.most_labels,
        )
        class_count, method, shares_rows = len(ground.class_factors), ground.rules.method, ground.shares_rows
        self.cart, most_sides = None, most_labels if method == RANDOM else 0
        if method == CART:
            sides = np.empty(most_labels, SIDE), np.zeros(1, np.int64)
            self.cart = CartRoom(np.empty(1, DIVISION), np.empty(class_count + 1), np.empty(size), *sides)
            most_sides = int(np.minimum(columns["label_count"], size).sum())
        limits = max(most_labels, 2), most_sides, ground.most_surrogates
        counts = np.array([(1, 1, 0, 0, 0, 0.0, shares_rows, *limits)], COUNTS)
        parts, plans = np.empty(_FIRST_NODES, PART), np.empty(_FIRST_NODES, PLAN)
        parts[0], plans[0] = (
            (0, span.start, span.stop, 0, 0, 0.0, len(rows)),
            (depth, seed, span.start, False),
        )
        if lanes is None:
            lanes = np.empty((ground.lane_count, size + shares_rows * size // 2 + KEY_PADDING), np.int64)
        self.counts, self.weight = counts[0], float(rows["weight"][span].sum())
        node_count, order = _FIRST_NODES + size // 2, np.arange(len(columns), dtype=np.int32)
        self.shop = Workshop(
            counts,
            rows,
            np.empty(node_count, np.int32),
            np.empty(2 * node_count, CELL),
            np.zeros(class_count),
            parts,
            plans,
            lanes,
            np.empty(size, MOVE),
            order,
            np.empty_like(order),
            np.empty(1, np.int64),
        )
        self.routes = bare_routes(np.empty(node_count, NODE))
        self.search = search_room(ground.ranks, size, self.weight, ground.class_factors)
        self.room = divider(size, most_labels)
        self.pause = KernelProgress(np.zeros(1, np.int32), np.zeros(1))
        """Another thread can end a turn with this."""

    @classmethod
    def at_root(cls, ground: Ground, rows: Records, seed: int) -> Growth:
        return cls(ground, rows, slice(0, len(rows)), None, 0, seed)

    def is_worth_sharing(self) -> bool:
        return len(self.shop.rows) * len(self.ground.ranks.columns) >= _FEWEST_VALUES_IN_A_SHARED_TREE

    def sort_lanes(self, threads: int, progress: Progress) -> None:
        """Before the root's first turn, which would otherwise do it on one thread."""
        ranks, shop = self.ground.ranks, self.shop

        def sort(columns: Records) -> None:
            room = np.empty(shop.lanes.shape[1], np.int64), np.empty(1 << MOST_DIGIT_BITS, np.int32)
            sort_lanes(ranks.ranks, columns, shop.rows, shop.lanes, 0, *room, progress.kernel_progress)

        if len(shop.lanes):
            kept = ranks.columns.take(np.flatnonzero(ranks.columns["lane"] < len(shop.lanes)))
            parallel_map(sort, np.array_split(kept, threads))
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
            progress.kernel_progress,
        )
        if not self.counts["waiting"]:
            self.cells, self.sizes = self.shop.cells, self.shop.sizes
            del self.shop, self.search, self.room, self.cart

    def _make_room(self) -> None:
        waiting, nodes, sides, surrogates, cells, _, _, branches, most_sides, most_surrogates = (
            self.counts.item()
        )
        shop, routes = self.shop, self.routes
        part = shop.parts[waiting - 1]
        shares = part["shared_start"] < part["shared_end"]
        self.shop = shop._replace(
            rows=_lengthened(shop.rows, part["top"] + _size(part)) if shares else shop.rows,
            sizes=_lengthened(shop.sizes, nodes + branches),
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
        """Its second largest waiting node, if that is worth the trouble.

        Giving the largest would pass a one-sided tree back and forth, with new room for it each time.
        """
        waiting, shop = int(self.counts["waiting"]), self.shop
        if waiting < 2:
            return None
        sizes = _size(shop.parts[:waiting])
        index = sizes.argsort()[-2]
        if sizes[index] * len(self.ground.ranks.columns) < _FEWEST_VALUES_SHARED:
            return None
        node, start, end, shared_start, shared_end, share, _ = shop.parts[index].item()
        depth, seed, lane_start, in_order = shop.plans[index].item()
        if self.ground.shares_rows:  # its rows and keys will multiply, so it needs room of its own
            given = concatenated([shop.rows[start:end], shop.rows[shared_start:shared_end]])
            given["weight"][end - start :] *= share
            offshoot = Growth(self.ground, given, slice(0, len(given)), None, depth, seed)
            if in_order:
                offshoot.shop.lanes[:, : len(given)] = shop.lanes[:, lane_start : lane_start + len(given)]
        else:
            offshoot = Growth(self.ground, shop.rows, slice(start, end), shop.lanes, depth, seed)
        offshoot.shop.plans["in_order"][0] = in_order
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
