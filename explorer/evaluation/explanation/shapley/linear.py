"""Exact Shapley values of a linear score: each input's weight times its distance from a reference value."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks
from explorer.data.dataset import Dataset
from explorer.data.sparse import Sparse, from_entries
from explorer.evaluation.explanation.shapley.game import Shares, zero_values
from explorer.learners.functions.sparse_design import Design, SparseDesign

_VALUES_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class LinearShapley:
    """The scores are `weights @ matrix(rows) + intercepts`."""

    matrix: Callable[[Dataset, Progress], Design]
    """Makes the inputs of some rows, indexed [input, row]."""
    weights: Floats
    """Indexed [output, input]."""
    intercepts: Floats
    reference: Floats
    """The value of each input while its player is unknown."""
    players: Ints
    """For each input."""
    player_count: int

    def shares(self, rows: Dataset, progress: Progress) -> Shares:
        values = zero_values(len(rows), self.player_count, len(self.weights))
        read = np.flatnonzero(self.players >= 0)
        shape = self.player_count, len(self.players)
        # Each of these matrices weights the inputs, and adds up those of each player.
        by_player = [from_entries(self.players[read], read, weights[read], shape) for weights in self.weights]
        width = max(
            self.player_count * len(self.weights), 0 if rows.store.is_sparse else len(self.players), 1
        )
        for block in blocks(len(rows), max(_VALUES_AT_ONCE // width, 1)):
            inputs = self.matrix(rows.take(block), Progress(progress))
            for output, summing in enumerate(by_player):
                values[block, :, output] = self._terms(summing, inputs).T
            progress.report(block.stop / len(rows))
        return Shares(self.intercepts + self.weights @ self.reference, values)

    def _terms(self, summing: Sparse, inputs: Design) -> Floats:
        if isinstance(inputs, SparseDesign):
            stored: Floats = (summing @ inputs.values).toarray()
            return stored + (summing @ (inputs.offsets - self.reference))[:, None]
        return summing @ (inputs - self.reference[:, None])
