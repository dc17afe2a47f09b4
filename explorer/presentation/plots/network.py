"""Where to draw the nodes of a small graph."""

import numpy as np

from explorer.core.arrays import Bools, Floats

_ITERATIONS = 200


def node_positions(is_linked: Bools) -> Floats:
    """An x and y from 0 to 1 for each node, so that distances follow the number of links between nodes.

    Stress majorisation: Gansner, Koren and North, "Graph Drawing by Stress Majorization", 2004.
    """
    count = len(is_linked)
    distances = np.where(is_linked | is_linked.T, 1, np.inf)
    np.fill_diagonal(distances, 0)
    for via in range(count):  # Floyd and Warshall's shortest paths
        distances = np.minimum(distances, distances[:, [via]] + distances[[via]])
    # The square root pulls far nodes in, which leaves more space for the labels in the dense middle.
    targets = np.sqrt(np.minimum(distances, distances[np.isfinite(distances)].max() + 1))
    # A position is a complex number, x + iy. The nodes start on a circle.
    positions = np.exp(2j * np.pi * np.arange(count) / count)
    for _ in range(_ITERATIONS):
        directions = np.exp(1j * np.angle(positions[:, None] - positions))
        positions = (targets * directions).mean(axis=1)
    points = np.column_stack([positions.real, positions.imag])
    spans = np.ptp(points, axis=0)
    return np.where(spans > 1e-6, (points - points.min(axis=0)) / np.maximum(spans, 1e-6), 0.5)
