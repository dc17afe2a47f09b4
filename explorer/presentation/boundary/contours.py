"""The borders between the labels of a grid, as lines: marching squares, for any number of labels."""

from collections.abc import Callable

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs

_NONE = -1


def border_lines(labels: Ints, label_at: Callable[[Floats, Floats], Ints], halvings: int) -> list[Floats]:
    """Each line is an array of (column, row) points.

    Where neighbouring labels differ, the border is found by `halvings` steps of bisection with `label_at`.
    """
    differs = np.zeros((2, *labels.shape), bool)
    differs[0, :, :-1] = labels[:, :-1] != labels[:, 1:]
    differs[1, :-1] = labels[:-1] != labels[1:]
    edges = np.flatnonzero(differs)
    if len(edges) == 0:
        return []
    downward, rows, columns = np.unravel_index(edges, differs.shape)
    starts, directions = np.column_stack([columns, rows]), np.column_stack([1 - downward, downward])
    along = np.full(len(edges), 0.5)
    for halving in range(halvings):
        is_before = label_at(*(starts + along[:, None] * directions).T) == labels[rows, columns]
        along += np.where(is_before, 1, -1) / 2 ** (halving + 2)
    points, segments = _segments(differs, edges, starts + along[:, None] * directions)
    return [_without_straight_runs(points[chain]) for chain in _chains(segments, len(points))]


def _segments(differs: np.ndarray, edges: Longs, points: Floats) -> tuple[Floats, Longs]:
    """Join a cell's two crossings. If it has three or four, join each to a copy of the cell's centre."""
    across, down = differs
    rows, columns = np.nonzero(across[:-1, :-1] | across[1:, :-1] | down[:-1, :-1] | down[:-1, 1:])
    top = rows * across.shape[1] + columns
    sides = np.column_stack([top, top + across.shape[1], top + across.size, top + across.size + 1])
    crossed, crossings = differs.ravel()[sides], np.searchsorted(edges, sides)
    has_two = crossed.sum(axis=1) == 2
    joined = crossings[has_two][crossed[has_two]].reshape(-1, 2)
    cells, cell_sides = np.nonzero(crossed[~has_two])
    centres = np.column_stack([columns, rows])[~has_two][cells] + 0.5
    to_centres = np.column_stack(
        [crossings[~has_two][cells, cell_sides], len(points) + np.arange(len(centres))]
    )
    return np.concatenate([points, centres]), np.concatenate([joined, to_centres])


def _chains(segments: Longs, count: int) -> list[list[int]]:
    """Join segments end to end, so that a dash pattern continues. No point is in more than two segments."""
    ends, others = segments.ravel(), segments[:, ::-1].ravel()
    lower, upper = np.full(count, count), np.full(count, _NONE)
    np.minimum.at(lower, ends, others)
    np.maximum.at(upper, ends, others)
    loose_ends = np.flatnonzero(lower == upper).tolist()
    first, second, visited, chains = lower.tolist(), upper.tolist(), [False] * count, []
    for point in (*loose_ends, *range(count)):
        chain, before = [], _NONE
        while not visited[point]:
            visited[point] = True
            chain.append(point)
            before, point = point, second[point] if first[point] == before else first[point]
        if chain:
            chains.append([*chain, point] if point == chain[0] else chain)
    return chains


def _without_straight_runs(line: Floats) -> Floats:
    if len(line) < 8:
        return line
    steps = line[1:] - line[:-1]
    turns = steps[:-1, 0] * steps[1:, 1] != steps[:-1, 1] * steps[1:, 0]
    return line[np.concatenate([[True], turns, [True]])]
