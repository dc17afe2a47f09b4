"""Growing a tree, on all the cores if it is large. The result never depends on how the work was shared."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.threads import parallel_map, thread_count
from explorer.data.dataset import Dataset
from explorer.learners.trees.dividing import PART, divider, row_records
from explorer.learners.trees.ranks import KEY_PADDING, Ranks
from explorer.learners.trees.records import CELL, NODE, SIDE, SURROGATE, Records, Routes
from explorer.learners.trees.scoring import C45, CART, RANDOM, Rules
from explorer.learners.trees.search import search_room
from explorer.learners.trees.splitting import grow_for_a_while
from explorer.learners.trees.subsets import DIVISION
from explorer.learners.trees.tree import Tree, reachable
from explorer.learners.trees.workshop import COUNTS, MOVE, PLAN, SURROGATE_SCRATCH, CartRoom, Workshop

_VALUES_A_TURN = 3_000_000
"""About 10 ms of work, after which progress is reported and idle threads get a share."""
_FEWEST_VALUES_SHARED = 20_000
_LANES_FOR_EACH_TRIED = 8
"""Keeping so many lanes in order costs about as much as sorting one."""
_FIRST_NODES = 256
_WIDEST_CLASS = 1e60


def depth_parameter() -> Any:
    help = "No path has more tests than this. 0 means no limit."
    return parameter(0, "maxDepth", "-depth", "Greatest depth", help, low=0, slider=(0, 20))


def class_variance(data: Dataset) -> float:
    """Of a numeric class, by weight."""
    deviations = data.target - np.average(data.target, weights=data.weights)
    return float(np.average(deviations**2, weights=data.weights))


def extreme_class(data: Dataset) -> str | None:
    """A refusal, if a numeric class varies so much or so little that powers of its errors cannot be held."""
    target = data.schema.class_attribute
    if not target.is_numeric:
        return None
    spread = float(np.nanmax(data.target)) - float(np.nanmin(data.target))
    if spread == 0 or 1 / _WIDEST_CLASS < spread < _WIDEST_CLASS:
        return None
    return f"The values of {target.name} span {spread:.3g}, which is too extreme to square: rescale them"


@dataclass(frozen=True)
class Grower:
    data: Dataset
    ranks: Ranks
    rules: Rules
    class_factors: Floats | None = None
    most_surrogates: int = 0

    def grow(self, progress: Progress, seed: int = 0) -> Tree:
        rows = self.rows(self.data)
        total_weight, budget = rows["weight"].sum(), _VALUES_A_TURN // (len(self.ranks.columns) + 1) + 1
        growths = busy = [_Growth(self, rows, 0, seed)]
        while busy:
            parallel_map(lambda growth: growth.run(budget, progress), busy)
            progress.report(
                min(sum(growth.counts["settled_weight"] for growth in growths) / total_weight, 0.99)
            )
            busy = [growth for growth in busy if growth.counts["waiting"]]
            while busy and len(busy) < thread_count():
                offshoot = max(busy, key=_Growth.spare_rows).give_away()
                if offshoot is None:
                    break
                busy, growths = [*busy, offshoot], [*growths, offshoot]
        return _joined(growths, len(self.data.schema.class_attribute.labels))

    def rows(self, data: Dataset) -> Records:
        """In Weka's C4.5, rows of no weight still mark places to cut."""
        return row_records(data, weightless=self.rules.method == C45)

    def offers(self, rows: Records, progress: Progress, seed: int = 0) -> Records:
        """Each predictor's OFFER for these rows, from the very search that grows the tree."""
        growth = _Growth(self, rows, 0, seed, with_lanes=False)
        growth.run(0, progress)
        progress.check()
        return growth.search.offers


class _Growth:
    """A subtree that one thread grows, with all the room that it needs."""

    def __init__(self, grower: Grower, rows: Records, depth: int, seed: int, with_lanes: bool = True) -> None:
        self.grower, self.offshoots = grower, list[tuple[int, _Growth]]()
        columns, rules, size = grower.ranks.columns, grower.rules, len(rows)
        most_labels = int(columns["label_count"].max(initial=0))
        lane_count = np.count_nonzero(columns["label_count"] == 0) if with_lanes else 0
        mostly_nominal = 2 * lane_count < len(columns)  # each split many ways has all lanes sorted anew
        if rules.method == RANDOM and (mostly_nominal or len(columns) > _LANES_FOR_EACH_TRIED * rules.tried):
            lane_count = 0
        factors = grower.class_factors
        if factors is None:
            factors = np.ones(len(grower.data.schema.class_attribute.labels))
        self.cart, most_sides = None, most_labels if rules.method == RANDOM else 0
        if rules.method == CART:
            self.cart = CartRoom(np.empty(1, DIVISION), np.empty(len(factors) + 1), np.empty(size))
            most_sides = int(np.minimum(columns["label_count"], size).sum())
        counts = np.array(
            [(1, 1, 0, 0, 0, 0.0, max(most_labels, 2), most_sides, grower.most_surrogates)], COUNTS
        )
        parts, plans = np.empty(_FIRST_NODES, PART), np.empty(_FIRST_NODES, PLAN)
        parts[0], plans[0] = (0, 0, size, 0, 0, 0.0, size), (depth, seed, 0, False)
        shares_rows = rules.method != CART and columns["has_missing"].any()
        lanes = np.empty((1 + lane_count, size + shares_rows * size // 2 + KEY_PADDING), np.int64)
        order = np.arange(len(columns), dtype=np.int32)
        moves, random = np.empty(size, MOVE), np.empty(1, np.int64)
        self.counts = counts[0]
        cells, tally = np.empty(2 * _FIRST_NODES, CELL), np.zeros(len(factors))
        self.shop = Workshop(
            counts, rows, cells, tally, parts, plans, lanes, moves, order, np.empty_like(order), random
        )
        self.routes = Routes(
            np.zeros(_FIRST_NODES, NODE), np.empty(0, SURROGATE), np.empty(0, SIDE), np.empty((0, 2))
        )
        self.search = search_room(grower.data, grower.ranks, size, most_labels, factors)
        self.room = divider(size, most_labels)

    def run(self, row_budget: int, progress: Progress) -> None:
        self._make_room()
        data, ranks, rules = self.grower.data, self.grower.ranks, self.grower.rules
        values = data.store.values
        grow_for_a_while(
            self.shop,
            self.routes,
            values,
            values[data.schema.chosen_class],
            ranks,
            self.search,
            self.room,
            self.cart,
            rules,
            row_budget,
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

    def spare_rows(self) -> int:
        """The rows of the largest waiting node, if this growth has others to go on with."""
        waiting = self.shop.parts[: self.counts["waiting"]]
        return int(_size(waiting).max()) if len(waiting) > 1 else 0

    def give_away(self) -> _Growth | None:
        if self.spare_rows() * len(self.grower.ranks.columns) < _FEWEST_VALUES_SHARED:
            return None
        waiting, rows, parts, plans = self.counts["waiting"], self.shop.rows, self.shop.parts, self.shop.plans
        index = _size(parts[:waiting]).argmax()
        part, plan = parts[index], plans[index]
        own, shared = rows[part["start"] : part["end"]], rows[part["shared_start"] : part["shared_end"]]
        given = _concatenated([own, shared])
        given["weight"][len(own) :] *= part["share"]
        offshoot = _Growth(self.grower, given, plan["depth"], plan["seed"])
        self.offshoots.append((int(part["node"]), offshoot))
        for stack in (parts, plans):
            stack[index : waiting - 1] = stack[index + 1 : waiting]
        self.counts["waiting"] -= 1
        return offshoot


def _size(parts: Records) -> Records:
    return parts["end"] - parts["start"] + parts["shared_end"] - parts["shared_start"]


def _concatenated(tables: Sequence[Records]) -> Records:
    """As bytes, since NumPy would copy records a field at a time, holding the GIL."""
    return np.concatenate([table.view(np.uint8) for table in tables]).view(tables[0].dtype)


def _lengthened(table: Records, needed: int) -> Records:
    if needed <= len(table):
        return table
    longer = np.zeros(4 * needed, table.dtype)
    longer.view(np.uint8)[: table.nbytes] = table.view(np.uint8)
    return longer


def _joined(growths: list[_Growth], class_count: int) -> Tree:
    """One tree, each offshoot's root taking the place of the node that was given away."""
    tables, roots, before = [], {}, np.zeros(4, int)
    for growth in growths:
        _, node_count, side_count, surrogate_count, cell_count, *_ = growth.counts.item()
        nodes, surrogates = growth.routes.nodes[:node_count], growth.routes.surrogates[:surrogate_count]
        nodes_before, surrogates_before, sides_before, cells_before = before.tolist()
        if nodes_before:
            nodes["first_child"] += nodes_before
            nodes["basis"] += nodes_before
            for end in ("start", "end"):
                nodes[f"surrogate_{end}"] += surrogates_before
                nodes[f"cell_{end}"] += cells_before
                nodes[f"side_{end}"] += sides_before
                surrogates[f"side_{end}"] += sides_before
        tables.append((nodes, surrogates, growth.routes.sides[:side_count], growth.cells[:cell_count]))
        roots[growth] = nodes_before
        before += node_count, surrogate_count, side_count, cell_count
    nodes, surrogates, sides, cells = map(_concatenated, zip(*tables, strict=True))
    for growth in growths:
        for node, offshoot in growth.offshoots:
            place = roots[growth] + node
            nodes[place] = nodes[roots[offshoot]]
            nodes["basis"][place] = place
    return Tree.of(
        Routes(reachable(nodes)[0], surrogates, sides, growths[0].routes.corners), cells, class_count
    )
