"""What the Network view draws: a perceptron at one stage, perhaps with one row's values in its nodes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.learners.base import Model
from explorer.learners.functions.perceptron.model import PerceptronModel

Node = tuple[int, int]
"""A layer, where 0 holds the inputs, and a place in it."""

_MAX_LISTED = 6


class NetworkFigure(NamedTuple):
    names: list[list[str]]
    """Of each layer's nodes, from the inputs to the outputs."""
    layers: list[Floats]
    """As `Network.layers`."""
    strengths: list[Floats]
    """Each node's total absolute weight in the trained network. It is the same at every stage."""
    largest_weight: float
    """In the trained network, so that the lines are seen to grow as training is played."""
    values: list[Floats] | None
    """Each node's value for the chosen row."""
    has_classes: bool

    @classmethod
    def of(cls, model: Model, snapshot: int | None, row: Dataset | None, progress: Progress) -> NetworkFigure:
        """`model` is a perceptron, or wrappers around one."""
        while inside := model.unwrap():
            transform, model = inside
            row = None if row is None else transform.apply(row, Progress(progress))
        assert isinstance(model, PerceptronModel)
        sizes = [np.abs(layer[:, 1:]) for layer in model.network.layers]
        shown = model if snapshot is None else model.at_snapshot(snapshot)
        return cls(
            model.node_names,
            shown.network.layers,
            [*(each.sum(axis=0) for each in sizes), sizes[-1].sum(axis=1)],
            max(float(each.max(initial=0)) for each in sizes) or 1.0,
            None if row is None else [layer[0] for layer in shown.activations(row, progress)],
            model.schema.class_attribute.is_nominal,
        )

    def strongest(self, layer: int, count: int) -> Longs:
        """The places of the nodes to draw if only so many fit, in order."""
        return np.sort(np.argsort(-self.strengths[layer], kind="stable")[:count])

    def describe(self, node: Node) -> str:
        """A node's value and its largest weights: those into it or, for an input, those out of it."""
        layer, place = node
        parts = [] if self.values is None else [f"value {self.values[layer][place]:z.3g}"]
        if layer == 0:
            word, others, weights = "to", self.names[1], self.layers[0][:, 1 + place]
        else:
            word, others, weights = "from", self.names[layer - 1], self.layers[layer - 1][place, 1:]
            parts.append(f"bias {self.layers[layer - 1][place, 0]:z.3g}")
        parts += [f"{weights[i]:z.3g} {word} {others[i]}" for i in np.argsort(-abs(weights))[:_MAX_LISTED]]
        return f"{self.names[layer][place]}: {', '.join(parts)}{', …' if len(weights) > _MAX_LISTED else ''}"
