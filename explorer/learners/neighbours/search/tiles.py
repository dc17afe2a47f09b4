"""Points laid out for the rough scan: float32, in tiles of LANES points, under a k-d tree if that helps.

The tree is implicit. Node 0 covers all tiles; a node's children, 2·node + 1 and 2·node + 2, cover the two
halves of its tiles (Friedman, Bentley and Finkel, 1977).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.simd_float32 import LANES
from explorer.core.progress import KernelProgress, Progress
from explorer.data.parallel_columns import over_columns
from explorer.learners.neighbours.metric import Scales, scaled

Singles = NDArray[np.float32]

MOST_TREE_DIMENSIONS = 7
"""With more, a search visits so many of the tree's leaves that a scan is faster."""
_CACHE_LINE = 64


class Tiles(NamedTuple):
    coordinates: Singles
    """Indexed [tile, attribute, lane]."""
    points: Ints
    """The point in each lane of each tile in turn."""
    lows: Singles
    """The box around each node's points, indexed [node, attribute]; empty if there is no tree."""
    highs: Singles
    has_gaps: Bools
    """Whether each attribute has a missing value."""


def lay_out(scales: Scales, values: Floats, rows: Ints, progress: Progress) -> Tiles:
    """Point i is `values[:, rows[i]]`."""
    dimensions, count = len(values), -(-len(rows) // LANES)
    has_tree = 0 < dimensions <= MOST_TREE_DIMENSIONS and count > 1
    nodes = 2 << (count - 1).bit_length() if has_tree else 0
    lows, highs = np.empty((2, nodes, dimensions), np.float32)
    points, coordinates = np.arange(len(rows), dtype=np.int32), _aligned((count, dimensions, LANES))

    has_gaps = np.empty(dimensions, bool)

    def fill(piece: slice) -> None:
        _fill(scales, values, rows, piece.start, piece.stop, coordinates, has_gaps)

    over_columns(fill, dimensions, len(rows), progress)
    if has_tree:
        spans = np.zeros((nodes, 2), np.int64)
        _grow_tree(coordinates, points, spans, lows, highs, progress.kernel_progress)
        progress.check()
    return Tiles(coordinates, points, lows, highs, has_gaps)


def _aligned(shape: tuple[int, ...]) -> Singles:
    """Zeros that start on a cache line, since a vector load across two lines takes twice as long."""
    size = math.prod(shape)
    room = np.zeros(size + _CACHE_LINE // 4, np.float32)
    start = -room.ctypes.data % _CACHE_LINE // 4
    return room[start : start + size].reshape(shape)


@kernel(allocates=False)
def _fill(
    scales: Scales, values: Floats, rows: Ints, first: int, end: int, coordinates: Singles, has_gaps: Bools
) -> None:
    """The attributes from `first` to `end`."""
    for place in range(first, end):
        column, low, high = values[place], scales.low[place], scales.high[place]
        nominal, gaps = scales.nominal[place], 0
        for tile in range(len(coordinates)):
            lanes, its_rows = coordinates[tile, place], rows[tile * LANES : (tile + 1) * LANES]
            for lane in range(len(its_rows)):
                value = column[np.uint32(its_rows[lane])]
                number = value if nominal else scaled(value, low, high) if scales.normalise else value - low
                lanes[lane] = abs(number)  # which only takes the sign off a NaN
                gaps += math.isnan(value)
        has_gaps[place] = gaps > 0


@kernel(allocates=False)
def _grow_tree(
    coordinates: Singles,
    points: Ints,
    spans: Longs,
    lows: Singles,
    highs: Singles,
    kernel_progress: KernelProgress,
) -> None:
    """Reorder the points so that each node's halves lie on either side of its widest attribute's median."""
    spans[0, 1] = len(coordinates)
    for node in range(len(spans)):
        first, end = spans[node, 0], spans[node, 1]
        if first == end or stopped(kernel_progress):
            continue
        widest = _measure_box(coordinates, first, end, len(points), lows[node], highs[node])
        if end - first > 1:
            middle, left, right = (first + end) // 2, 2 * node + 1, 2 * node + 2
            last = min(end * LANES, len(points)) - 1
            _select(coordinates, points, widest, first * LANES, last, middle * LANES, kernel_progress)
            spans[left, 0], spans[left, 1], spans[right, 0], spans[right, 1] = first, middle, middle, end


@kernel(allocates=False)
def _measure_box(coordinates: Singles, first: int, end: int, count: int, low: Singles, high: Singles) -> int:
    """Fill in the box around the known values of these tiles, and return its widest attribute."""
    widest = 0
    for place in range(len(low)):
        least, most = np.float32(math.inf), np.float32(-math.inf)
        for tile in range(first, end):
            for lane in range(min(LANES, count - tile * LANES)):
                value = coordinates[tile, place, lane]
                least, most = value if value < least else least, value if value > most else most
        low[place], high[place] = least, most
        if most - least > high[widest] - low[widest]:
            widest = place
    return widest


@kernel(allocates=False)
def _select(
    coordinates: Singles,
    points: Ints,
    place: int,
    first: int,
    last: int,
    rank: int,
    kernel_progress: KernelProgress,
) -> None:
    """Hoare's selection: no point before `rank` is left above one from `rank` on."""
    while first < last and not stopped(kernel_progress):
        pivot, up, down = _key(coordinates, place, rank), first, last
        while up <= down:
            while _key(coordinates, place, up) < pivot:
                up += 1
            while _key(coordinates, place, down) > pivot:
                down -= 1
            if up <= down:
                _swap(coordinates, points, up, down)
                up, down = up + 1, down - 1
        first, last = up if down < rank else first, down if rank < up else last


@kernel(allocates=False)
def _key(coordinates: Singles, place: int, slot: int) -> float:
    value = coordinates[np.uint32(slot) // LANES, place, np.uint32(slot) % LANES]
    return value if value < math.inf else math.inf


@kernel(allocates=False)
def _swap(coordinates: Singles, points: Ints, a: int, b: int) -> None:
    points[a], points[b] = points[b], points[a]
    (tile_a, lane_a), (tile_b, lane_b) = divmod(np.uint32(a), LANES), divmod(np.uint32(b), LANES)
    for place in range(coordinates.shape[1]):
        held = coordinates[tile_a, place, lane_a]
        coordinates[tile_a, place, lane_a] = coordinates[tile_b, place, lane_b]
        coordinates[tile_b, place, lane_b] = held
