"""Where to draw the nodes of a small graph."""

import numpy as np

from explorer.core.arrays import Bools, Floats

_ROUNDS = 200


def node_places(is_linked: Bools) -> Floats:
    """An x and y from 0 to 1 for each node, so that distances follow the number of links between nodes.

    Stress majorisation: Gansner, Koren and North, "Graph Drawing by Stress Majorization", 2004.
    """
    count = len(is_linked)
    hops = np.where(is_linked | is_linked.T, 1, np.inf)
    np.fill_diagonal(hops, 0)
    for via in range(count):
        hops = np.minimum(hops, hops[:, [via]] + hops[[via]])
    # The root draws far nodes in, so that the dense middle has room for its labels.
    wanted = np.sqrt(np.minimum(hops, hops[np.isfinite(hops)].max() + 1))
    places = np.exp(2j * np.pi * np.arange(count) / count)
    for _ in range(_ROUNDS):
        directions = np.exp(1j * np.angle(places[:, None] - places))
        places = (wanted * directions).mean(axis=1)
    points = np.column_stack([places.real, places.imag])
    spans = np.ptp(points, axis=0)
    return np.where(spans > 1e-6, (points - points.min(axis=0)) / np.maximum(spans, 1e-6), 0.5)
