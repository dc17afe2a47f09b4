"""Summing the trees' values for new rows."""

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Records
from explorer.core.progress import KernelProgress, Progress
from explorer.core.system.threads import blocks, parallel_map
from explorer.data.dataset import Dataset
from explorer.learners.boosting.binning import Binning, Bytes, padded
from explorer.learners.boosting.trees import LEAF, MAX_LEAVES, BoostedTrees, send_down

_BLOCK_ROWS = 2048
"""So few that their bins and scores stay in the processor's cache from one tree to the next."""
_BINS_AT_ONCE = 1 << 27


def predict_scores(
    trees: BoostedTrees, binning: Binning, start: Floats, data: Dataset, progress: Progress
) -> Floats:
    """Indexed [row, output]. Scores begin at `start`, and the trees add to the outputs in turn."""
    scores = np.repeat(start[:, None], len(data), axis=1)
    pieces = blocks(len(data), max(_BINS_AT_ONCE // max(len(binning), 1), 1))
    for piece, part in zip(pieces, progress.split(len(pieces)), strict=True):
        binning_part, summing_part = part.split(2)
        bins = binning.bins(data if len(pieces) == 1 else data.take(piece), binning_part)
        _add_to_piece(trees, bins, scores, piece, summing_part)
    return np.ascontiguousarray(scores.T)


def _add_to_piece(trees: BoostedTrees, bins: Bytes, scores: Floats, piece: slice, progress: Progress) -> None:
    def add(block: slice) -> None:
        count, arrays = block.stop - block.start, (trees.nodes, trees.starts, trees.label_sets)
        node_of_row = np.empty(padded(count), np.uint8)
        first_score = piece.start + block.start
        _add_trees(
            *arrays, bins, block.start, scores, first_score, count, node_of_row, progress.kernel_progress
        )
        progress.report(block.stop / bins.shape[1])

    parallel_map(add, blocks(piece.stop - piece.start, _BLOCK_ROWS))


@kernel
def _add_trees(
    nodes: Records,
    starts: Longs,
    label_sets: Bytes,
    bins: Bytes,
    first_bin: int,
    scores: Floats,
    first_score: int,
    count: int,
    node_of_row: Bytes,
    progress: KernelProgress,
) -> None:
    """Add the trees, given by their three arrays, to the scores of `count` rows. `node_of_row` is a buffer.

    The rows start at `first_bin` in `bins` [column, row], and at `first_score` in `scores` [output, row].
    """
    values = np.empty(2 * MAX_LEAVES)
    for tree in range(len(starts) - 1):
        if stopped(progress):
            return
        for row in range(len(node_of_row)):
            node_of_row[row] = 0
        for number in range(starts[tree + 1] - starts[tree]):
            node = nodes[starts[tree] + number]
            values[number] = node.value
            if node.column != LEAF:
                send_down(node, number, label_sets, bins[node.column][first_bin:], node_of_row)
        own = scores[tree % len(scores)][first_score:]
        for row in range(count):
            own[row] += values[node_of_row[row]]
