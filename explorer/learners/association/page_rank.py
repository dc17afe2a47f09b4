"""PageRank: the share of time that a random surfer spends at each node of a graph."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Bools, Floats, Longs
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import Choice, When, parameter
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape, require_within
from explorer.core.text.number_format import counted, plain
from explorer.data.dataset import Dataset
from explorer.learners.association.base import Findings
from explorer.learners.association.links import NO_NODE, Graph, LinkColumns, find_link_columns
from explorer.learners.association.names import mentioning
from explorer.learners.unsupervised import Unsupervised

_MAX_DRAWN = 40
_MAX_PRINTED = 100
_FACTS = ("ranks", "damping", "links", "dangling", "iterations")


@dataclass(frozen=True, eq=False)
class Ranking(Findings, tag="Ranking"):
    link_columns: LinkColumns
    damping: float
    links: int
    iterations: int
    nodes: tuple[str, ...]
    """From the highest rank to the lowest. The arrays are in the same order."""
    scores: Floats
    links_in: Longs
    links_out: Longs
    top_flows: Floats
    """The rank that flows along the links between the top nodes in one step, indexed [source, target]."""

    def __len__(self) -> int:
        return len(self.nodes)

    @functools.cached_property
    def ranks(self) -> dict[str, float]:
        return dict(zip(self.nodes, self.scores.tolist(), strict=True))

    @property
    def dangling(self) -> int:
        """How many nodes have no link out."""
        return int(np.count_nonzero(self.links_out == 0))

    @property
    def figures(self) -> list[str]:
        return [
            f"{counted(len(self), 'node')} ranked",
            counted(self.links, "link"),
            f"{self.dangling:,} dangling",
            counted(self.iterations, "iteration"),
        ]

    def facts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FACTS}

    def columns(self) -> Mapping[str, Sequence[str] | NDArray[Any]]:
        return {
            "rank": np.arange(1, len(self) + 1),
            "node": self.nodes,
            "pagerank": self.scores,
            "links_in": self.links_in,
            "links_out": self.links_out,
        }

    def search(self, words: Sequence[str]) -> Bools:
        return functools.reduce(
            np.logical_and, (mentioning(self.nodes, w) for w in words), np.ones(len(self), bool)
        )

    def rows(self, data: Dataset, entries: Sequence[int], progress: Progress | None = None) -> Bools:
        """The links to and from the nodes."""
        graph = self.link_columns.graph(data, progress or Progress())
        wanted = {self.nodes[entry] for entry in entries}
        is_wanted = np.array([*(node in wanted for node in graph.nodes), False])
        return is_wanted[graph.sources] | is_wanted[graph.targets]

    def __str__(self) -> str:
        lines = [
            "PageRank\n========\n",
            f"Nodes: {len(self)} ({self.dangling} dangling)",
            f"Links: {self.links}",
            f"Damping: {plain(self.damping)}",
            f"Number of iterations: {self.iterations}\n",
            f"{'Rank':>4} {'PageRank':>11} {'In':>7} {'Out':>7}  Node",
        ]
        lines += [
            f"{i + 1:>4} {self.scores[i]:>11.8f} {self.links_in[i]:>7} {self.links_out[i]:>7}  {node}"
            for i, node in enumerate(self.nodes[:_MAX_PRINTED])
        ]
        if len(self) > _MAX_PRINTED:
            lines.append(f"\n… and {len(self) - _MAX_PRINTED:,} more, which the saved table has.")
        return "\n".join(lines)

    def validate(self) -> None:
        require(self.nodes, "a ranking has no nodes")
        for values in (self.scores, self.links_in, self.links_out):
            require_shape(values, (len(self),), "a column of the ranking")
        require_shape(self.top_flows, (min(len(self), _MAX_DRAWN),) * 2, "the flows")
        for shares in (self.scores, self.top_flows):
            require_within(shares, 0, 2, "a share of the rank")


@dataclass(frozen=True)
class PageRank(Unsupervised[Ranking]):
    """Page, Brin, Motwani and Winograd, "The PageRank Citation Ranking: Bringing Order to the Web", 1999."""

    title = "Ranking by links"
    summary = "Ranks the nodes of a table of links: a node is important if important nodes link to it."

    damping: float = parameter(
        0.85, "dampingFactor", "-D", "Damping",
        "The chance that the surfer follows a link, and does not jump to any node at random.",
        low=0, high=0.999, slider=(0, 0.99), main=True,
    )  # fmt: skip
    dangling: str = parameter(
        "spread", "danglingNodes", "-dangling", "At a node with no link out",
        "What the surfer does when there is no link to follow.", main=True,
        choices=(Choice("spread", "Jump to any node", "spread"), Choice("stay", "Stay there", "stay")),
    )  # fmt: skip
    source: str = parameter(
        "", "sourceAttribute", "-source", "Source column", "Where a link starts.", role="attribute", main=True
    )
    target: str = parameter(
        "", "targetAttribute", "-target", "Target column", "Where a link ends.", role="attribute", main=True
    )
    weight: str = parameter(
        "", "weightAttribute", "-weight", "Weight column", "Links are followed in proportion to it.",
        role="attribute", main=True, applies=When(lambda o: not o.unweighted, "The weights are ignored"),
    )  # fmt: skip
    unweighted: bool = parameter(
        False,
        "unweighted",
        "-unweighted",
        "Ignore the weights",
        "All links count the same.",
        main=True,
    )
    undirected: bool = parameter(
        False, "undirected", "-undirected", "Links lead both ways", "For example, friendships or roads."
    )
    tolerance: float = parameter(
        1e-10, "tolerance", "-E", "Tolerance", "The maximum sum of the errors of all the ranks.",
        low=1e-12, high=0.1,
    )  # fmt: skip

    def refusal(self, data: Dataset) -> str | None:
        try:
            self._link_columns(data)
        except UnsuitableData as error:
            return str(error)
        return super().refusal(data)

    def learn(self, data: Dataset, progress: Progress) -> Ranking:
        from scipy import sparse

        reading, iterating = progress.split([1, 2])
        columns = self._link_columns(data)
        (nodes, sources, targets, weights), notes = self._usable(columns.graph(data, reading), columns)
        links, count = len(sources), len(nodes)
        if self.undirected:
            back = sources != targets
            sources, targets = np.append(sources, targets[back]), np.append(targets, sources[back])
            weights = np.append(weights, weights[back])
        reading.report(1)
        totals = np.bincount(sources, weights, count)
        if not np.isfinite(totals).all():
            raise UnsuitableData("The weights of the links are too large to add up: scale them down")
        transitions = sparse.csr_array((weights / totals[sources], (targets, sources)), (count, count))
        scores, iterations = self._power_method(transitions, np.flatnonzero(totals == 0), iterating)
        order = np.argsort(-scores.round(14), kind="stable")  # so that rounding errors do not break ties
        top = order[:_MAX_DRAWN]
        return Ranking(
            notes=(str(columns), *notes),
            link_columns=columns,
            damping=self.damping,
            links=links,
            iterations=iterations,
            nodes=tuple(nodes[node] for node in order.tolist()),
            scores=scores[order],
            links_in=np.bincount(targets, minlength=count)[order],
            links_out=np.bincount(sources, minlength=count)[order],
            top_flows=(transitions[top][:, top].toarray() * scores[top]).T,
        )

    def _link_columns(self, data: Dataset) -> LinkColumns:
        return find_link_columns(
            data.schema, self.source, self.target, None if self.unweighted else self.weight
        )

    def _usable(self, graph: Graph, columns: LinkColumns) -> tuple[Graph, list[str]]:
        nodes, sources, targets, weights = graph
        if (weights < 0).any():
            raise UnsuitableData(
                f"{columns.weight} is negative in some rows: remove them, or ignore the weights (-unweighted)"
            )
        usable = (sources != NO_NODE) & (targets != NO_NODE) & (weights > 0)
        if not usable.any():
            raise UnsuitableData(
                f"No row is a link, with a {columns.source}, a {columns.target} and a weight above 0"
            )
        if usable.all():
            return graph, []
        lacking = counted(int(np.count_nonzero(~usable)), "row")
        note = f"No link is made of {lacking} with a missing end or no weight. Their nodes are ranked."
        return Graph(nodes, sources[usable], targets[usable], weights[usable]), [note]

    def _power_method(self, transitions: Any, dangling: Longs, progress: Progress) -> tuple[Floats, int]:
        """The ranks, and the number of iterations. Each multiplies the error by the damping, or by less."""
        count, damping = transitions.shape[0], self.damping
        max_iterations = math.ceil(math.log(self.tolerance / 2, damping)) if damping else 1
        scores = np.full(count, 1 / count)
        for iteration in range(1, max_iterations + 1):
            following = transitions @ scores
            if self.dangling == "stay":
                following[dangling] += scores[dangling]
            else:
                following += scores[dangling].sum() / count
            earlier, scores = scores, damping * following + (1 - damping) / count
            error = np.abs(scores - earlier).sum() * damping / (1 - damping)
            if error <= self.tolerance:
                break
            progress.report(max(iteration / max_iterations, math.log(error, self.tolerance)))
        return scores, iteration
