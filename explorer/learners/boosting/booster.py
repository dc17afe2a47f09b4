"""The rounds of boosting: fit a tree to the gradients of each output, and add a part of it to the scores."""

from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import advance, stopped
from explorer.core.jit.records import Records
from explorer.core.progress import KernelProgress, Progress
from explorer.core.random import generator, next_below
from explorer.learners.boosting.binned_table import BinnedTable
from explorer.learners.boosting.binning import Bytes
from explorer.learners.boosting.grower import Grower, grow, new_grower
from explorer.learners.boosting.losses import Singles, Targets, predict_rows
from explorer.learners.boosting.sampling import draw_sample
from explorer.learners.boosting.splitting import Criterion
from explorer.learners.boosting.trees import BOOSTED_NODE, LABEL_SET_BYTES, LEAF, BoostedTrees, joined
from explorer.learners.trees.structure.nodes import int64

_MAX_STEP_IN_LOG_ODDS = 8.0
"""Where the hessians are near 0, Newton's step would go much too far."""
_RANDOM_OFFSETS = 1 << 14


class Settings(NamedTuple):
    """How each tree is grown."""

    leaves: int
    l2: float
    min_hessian: float
    row_share: float
    column_share: float
    random_cuts: int
    directions: Ints
    """Each column's monotone constraint, as a Search has it."""


class _State(NamedTuple):
    targets: Targets
    weights: Floats
    """Of all the rows, for the weights of the nodes."""
    scores: Floats
    """Indexed [output, row], as are the `predictions` that follow from them."""
    predictions: Singles
    uniform: Singles
    """Random numbers from 0 to 1. Each tree reads one for each row, from a random start."""
    steps: Floats
    """A buffer with a number for each node."""
    node_weights: Floats
    """Another."""


class Booster:
    """One sequence of trees, to which more rounds can be added."""

    def __init__(
        self,
        table: BinnedTable,
        targets: Targets,
        weights: Floats,
        start: Floats,
        settings: Settings,
        seed: int,
    ) -> None:
        """Every row begins with the scores `start`."""
        rows, nodes = len(weights), 2 * settings.leaves - 1
        scores = np.repeat(start[:, None], rows, axis=1)
        uniform = np.random.default_rng(seed % 2**32).random(rows + _RANDOM_OFFSETS, np.float32)
        predictions = np.empty(scores.shape, np.float32)
        self._state = _State(targets, weights, scores, predictions, uniform, np.zeros(nodes), np.zeros(nodes))
        search = settings.directions, settings.column_share, settings.random_cuts, generator(seed)
        self._grower = new_grower(table, rows, settings.leaves, *search)
        self._table, self._settings, self.outputs = table, settings, len(start)
        self.batches: list[BoostedTrees] = []
        """The trees of each call of `add_rounds`. A round has one for each output."""
        self.losses = np.empty((0, 2))
        """After each round, the sums of the loss over the training rows and over the held-out rows."""
        predict_rows(targets, scores, predictions)

    def add_rounds(self, rates: Floats, progress: Progress) -> None:
        """Add a round for each of these learning rates."""
        outputs = self.outputs
        capacity = len(rates) * outputs * len(self._state.steps)
        nodes, label_sets = np.empty(capacity, BOOSTED_NODE), np.empty((capacity, LABEL_SET_BYTES), np.uint8)
        starts, losses = np.zeros(len(rates) * outputs + 1, np.int64), np.empty((len(rates), 2))
        given = self._table, self._settings, self._state, self._grower, rates
        _boost(*given, nodes, starts, label_sets, losses, progress.kernel_progress)
        progress.check()
        self.batches.append(joined([BoostedTrees(nodes[: starts[-1]], starts, label_sets)]))
        self.losses = np.concatenate([self.losses, losses])


@kernel
def _boost(
    table: BinnedTable,
    settings: Settings,
    state: _State,
    grower: Grower,
    rates: Floats,
    nodes: Records,
    starts: Longs,
    label_sets: Bytes,
    losses: Floats,
    progress: KernelProgress,
) -> None:
    """Run a round for each of the `rates`. Writes the three arrays of BoostedTrees, and the `losses`."""
    targets, outputs, tree = state.targets, len(state.scores), 0
    max_step = np.inf if targets.is_numeric else _MAX_STEP_IN_LOG_ODDS
    for number in range(len(rates)):
        for output in range(outputs):
            label: Any = np.float32(1 if outputs == 1 else output)
            predictions = state.predictions[output]
            uniform = state.uniform[next_below(grower.search.random, int64(_RANDOM_OFFSETS)) :]
            gradient_unit, hessian_unit, noise = draw_sample(
                targets, label, predictions, settings.row_share, uniform, grower.pairs, grower.in_sample
            )
            min_hessian = max(settings.min_hessian / hessian_unit * (1 - 1e-3), 1.0)  # allows for rounding
            criterion = Criterion(gradient_unit, hessian_unit, settings.l2, min_hessian, noise)
            first = starts[tree]
            size = grow(grower, table, criterion, max_step, nodes[first:], label_sets, first, progress)
            if stopped(progress):
                return
            _add_tree(
                nodes[first : first + size], rates[number], grower.node_of_row, state, state.scores[output]
            )
            tree += 1
            starts[tree] = first + size
            advance(progress, tree / (len(starts) - 1))
        losses[number, 0], losses[number, 1] = predict_rows(targets, state.scores, state.predictions)


@kernel(python=False)
def _add_tree(nodes: Records, rate: float, leaf_of_row: Bytes, state: _State, scores: Floats) -> None:
    """Shrink a tree's values by the learning `rate`, add them to the `scores`, and weigh its nodes."""
    steps, node_weights, weights = state.steps, state.node_weights, state.weights
    for number in range(len(nodes)):
        nodes[number].value *= rate
        steps[number], node_weights[number] = nodes[number].value, 0.0
    for row in range(len(scores)):
        scores[row] += steps[leaf_of_row[row]]
        node_weights[leaf_of_row[row]] += weights[row]
    for number in range(len(nodes) - 1, -1, -1):
        node = nodes[number]
        if node.column != LEAF:
            node_weights[number] = node_weights[node.first_child] + node_weights[node.first_child + 1]
        node.weight = node_weights[number]
