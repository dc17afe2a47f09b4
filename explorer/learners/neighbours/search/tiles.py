"""The points in float32, sorted by a k-d tree into *tiles*: one point for each lane of a SIMD vector.

The tree (Friedman, Bentley and Finkel, 1977) halves a run of tiles again and again, each time at the median
of the attribute that varies most. So a tile holds similar points, and has a small bounding box.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.simd_float32 import LANES
from explorer.core.progress import KernelProgress, Progress
from explorer.data.parallel_columns import over_columns
from explorer.learners.neighbours.metric import Scales, scaled

Singles = NDArray[np.float32]

TILES_PER_GROUP = 32
_SAMPLE_SIZE = 32
_CACHE_LINE = 64


class Tiles(NamedTuple):
    coordinates: Singles
    """Indexed [tile, attribute, lane]. A label is its code. A number is measured from `origin`."""
    origin: Floats
    """A typical value of each attribute. Near it, float32 keeps values apart even if others are far away."""
    has_missing: Bools
    points: Ints
    """The point in each lane of each tile in turn."""
    boxes: Singles
    """The lowest and highest known coordinates, indexed [tile, 0 or 1, attribute]."""
    group_boxes: Singles
    """The same for each run of TILES_PER_GROUP tiles."""
    half_squares: Singles
    """½|x|² for the point x in each [tile, lane]."""
    split_attributes: Ints
    """At each tile but the first, the attribute by which the tree parts it from the tile before."""
    split_values: Singles


def make_tiles(scales: Scales, values: Floats, rows: Ints, progress: Progress) -> Tiles:
    """Point i is `values[:, rows[i]]`."""
    dimensions, count = len(values), -(-len(rows) // LANES)
    converting, copying = progress.split(2)
    sample = np.sort(values[:, :: values.shape[1] // _SAMPLE_SIZE + 1], axis=1)  # missing values come last
    origin = np.fmax(sample[np.arange(dimensions), np.isfinite(sample).sum(axis=1) // 2], scales.low)
    unsorted, has_missing = np.empty((dimensions, len(rows)), np.float32), np.empty(dimensions, bool)

    def convert(block: slice) -> None:
        _convert(scales, values, rows, origin, block.start, unsorted[block])
        has_missing[block] = np.isnan(unsorted[block]).any(axis=1)

    over_columns(convert, dimensions, len(rows), converting)
    points, split_attributes, split_values = _grow_tree(unsorted, scales.weights, progress.kernel_progress)
    padded = np.pad(points, (0, -len(points) % LANES), "edge").reshape(count, LANES)
    coordinates, boxes = _aligned((count, dimensions, LANES)), np.empty((count, 2, dimensions), np.float32)

    def copy(block: slice) -> None:
        part = unsorted[block].take(padded.T, axis=1)  # indexed [attribute, lane, tile]
        coordinates[:, block] = part.transpose(2, 0, 1)
        boxes[:, 0, block], boxes[:, 1, block] = np.fmin.reduce(part, 1).T, np.fmax.reduce(part, 1).T

    over_columns(copy, dimensions, len(rows), copying)
    groups = np.arange(0, count, TILES_PER_GROUP)
    group_boxes = np.stack([np.fmin.reduceat(boxes[:, 0], groups), np.fmax.reduceat(boxes[:, 1], groups)], 1)
    half_squares = np.einsum("tjl,tjl->tl", coordinates, coordinates) * half_less_rounding(dimensions)
    return Tiles(
        coordinates,
        origin,
        has_missing,
        points,
        boxes,
        group_boxes,
        half_squares,
        split_attributes,
        split_values,
    )


@kernel(allocates=False)
def half_less_rounding(dimensions: int) -> float:
    """½, lowered by more than all the rounding in ½|x|² − x·c + ½|c|². The result is then a lower bound."""
    return 0.5 - 2.0**-23 * (dimensions + 8)


def _aligned(shape: tuple[int, ...]) -> Singles:
    """An array that starts on a cache line, since a vector load across two lines takes twice as long."""
    size = math.prod(shape)
    memory = np.empty(size + _CACHE_LINE // 4, np.float32)
    start = -memory.ctypes.data % _CACHE_LINE // 4
    return memory[start : start + size].reshape(shape)


@kernel(allocates=False)
def _convert(scales: Scales, values: Floats, rows: Ints, origin: Floats, first: int, result: Singles) -> None:
    """Fill `result` with the coordinates of the attributes from `first` on."""
    for j, coordinates in enumerate(result, first):
        low, high, rescale = scales.low[j], scales.high[j], scales.normalise and not scales.nominal[j]
        zero = 0.0 if scales.nominal[j] else scaled(origin[j], low, high) if rescale else origin[j]
        for point, row in enumerate(rows):
            coordinates[point] = (scaled(values[j, row], low, high) if rescale else values[j, row]) - zero


@kernel
def _grow_tree(coordinates: Singles, weights: Floats, progress: KernelProgress) -> tuple[Ints, Ints, Singles]:
    """The order of the points of `coordinates[attribute, point]`, and the splits' attributes and values."""
    points, tile_count = np.arange(coordinates.shape[1], dtype=np.int32), -(-coordinates.shape[1] // LANES)
    attributes, values = np.zeros(tile_count, np.int32), np.zeros(tile_count, np.float32)
    waiting = [(0, tile_count)]
    while waiting and len(coordinates) and not stopped(progress):
        first, end = waiting.pop()
        if end - first > 1:
            middle, own = (first + end) // 2, points[first * LANES : end * LANES]
            attributes[middle] = j = _most_varied(coordinates, weights, own)
            keys = np.empty(len(own), np.float32)
            for i, point in enumerate(own):
                keys[i] = math.inf if math.isnan(coordinates[j, point]) else coordinates[j, point]
            values[middle] = _quickselect(keys, own, (middle - first) * LANES, progress)
            waiting.append((first, middle))
            waiting.append((middle, end))
    return points, attributes, values


@kernel
def _most_varied(coordinates: Singles, weights: Floats, points: Ints) -> int:
    """The attribute with the largest weighted variance in a sample of these points."""
    best, largest, sample = 0, 0.0, points[:: len(points) // _SAMPLE_SIZE]
    for j, column in enumerate(coordinates):
        variance = weights[j] * np.nanvar(column[sample])
        if variance > largest:
            best, largest = j, variance
    return best


@kernel(allocates=False)
def _quickselect(keys: Singles, points: Ints, rank: int, kernel_progress: KernelProgress) -> float:
    """Put the points with the `rank` smallest keys first, and return the next key."""
    first, end = 0, len(points)
    while not stopped(kernel_progress):
        pivot = keys[rank]
        equal = _partition(keys, points, first, end, pivot)
        if rank < equal:
            end = equal
        else:
            first = _partition(keys, points, equal, end, np.nextafter(pivot, np.float32(math.inf)))
            if rank < first or first == equal:
                break
    return keys[rank]


@kernel(allocates=False)
def _partition(keys: Singles, points: Ints, first: int, end: int, bound: float) -> int:
    """Move the keys below `bound` to the front, and return where they end. It has no branch to mispredict."""
    front: Any = np.uint32(first)
    for i in range(np.uint32(first), np.uint32(end)):
        key, point = keys[i], points[i]
        keys[i], points[i], keys[front], points[front] = keys[front], points[front], key, point
        front = np.uint32(front + (key < bound))
    return front
