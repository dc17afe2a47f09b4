"""A model's predictions on a grid. The grid starts coarse, and is refined where the predictions change."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.progress import Progress
from explorer.presentation.boundary.contours import border_lines
from explorer.presentation.plots.scale import ViewRange

Predict = Callable[[Floats, Floats, Progress], tuple[Ints, Floats]]
"""Takes x and y coordinates. Returns a label and a shade from 0 to 1 for each point."""

_COARSEST, _ALWAYS_WHOLE, _FINEST = 32, 8, 2
"""Pixels between grid points. Down to the middle spacing, every point is predicted."""
_TIME_LIMIT = 0.02
"""Seconds. A finer grid is also predicted whole if it takes no longer, so thin regions are found."""
_STEEP = 0.03
"""A cell whose shade changes by less than this is interpolated."""
_HALVINGS = 3


class Regions(NamedTuple):
    """Predictions, indexed [row from the top, column]. The outermost lie on the edges of `extent`."""

    extent: ViewRange
    labels: Ints
    shades: Floats
    borders: list[Floats]
    """Lines of (column, row) points."""

    def border_coordinates(self) -> tuple[Floats, Floats]:
        """The x and y of all borders, with NaN between two lines."""
        gap = np.full((1, 2), np.nan)
        columns, rows = np.concatenate([gap, *(part for line in self.borders for part in (line, gap))]).T
        return _coordinates(self.extent, self.labels.shape, columns, rows)


class PredictionGrid:
    def __init__(
        self, predict: Predict, view_range: ViewRange, size: tuple[int, int], is_shaded: bool = True
    ) -> None:
        """`size` is in pixels. Unless `is_shaded`, only the borders are refined."""
        self._predict_at, self._is_shaded = predict, is_shaded
        columns, rows = (math.ceil(side / _COARSEST) for side in size)
        right = view_range.left + view_range.width * columns * _COARSEST / size[0]
        bottom = view_range.top - view_range.height * rows * _COARSEST / size[1]
        self._extent = ViewRange(view_range.left, right, bottom, view_range.top)
        self._labels = np.zeros((rows + 1, columns + 1), np.int32)
        self._shades = np.zeros(self._labels.shape)
        self._spacing: int | None = None
        self._seconds_per_point = 0.0

    @property
    def is_finished(self) -> bool:
        return self._spacing == _FINEST

    def advance(self, seconds: float, progress: Progress) -> Regions:
        """Refine at least once, and then until the grid is finished or the next step would be too late."""
        deadline = time.perf_counter() + seconds
        while True:
            started = time.perf_counter()
            self._refine(progress)
            now = time.perf_counter()
            if self.is_finished or now + (now - started) >= deadline:
                break
        halvings = _HALVINGS if self.is_finished else 1
        borders = border_lines(self._labels, lambda x, y: self._predict(x, y, progress)[0], halvings)
        return Regions(self._extent, self._labels, self._shades, borders)

    def _refine(self, progress: Progress) -> None:
        if self._spacing is None:
            self._spacing, wanted = _COARSEST, np.ones(self._labels.shape, bool)
        else:
            self._spacing //= 2
            wanted = _doubled(_at_corners(self._cells_to_refine(self._spacing)), np.logical_and)
            wanted[::2, ::2] = False
            self._labels = _doubled(self._labels, np.minimum)
            self._shades = _doubled(self._shades, lambda one, other: (one + other) / 2)
        rows, columns = np.nonzero(wanted)
        started = time.perf_counter()
        self._labels[wanted], self._shades[wanted] = self._predict(columns, rows, progress)
        if len(rows):
            self._seconds_per_point = (time.perf_counter() - started) / len(rows)

    def _cells_to_refine(self, spacing: int) -> Bools:
        """The cells that a border crosses and, as far as time allows, those whose shade changes most."""
        chosen = _range_in_cells(self._labels) > 0
        affordable = int(_TIME_LIMIT / max(3 * self._seconds_per_point, 1e-9))
        if spacing >= _ALWAYS_WHOLE or (self._is_shaded and affordable >= chosen.size):
            return np.ones_like(chosen)
        if self._is_shaded and affordable:
            change = _range_in_cells(self._shades)
            chosen |= change > max(_STEEP, np.partition(change.ravel(), -affordable)[-affordable])
        return chosen

    def _predict(self, columns: np.ndarray, rows: np.ndarray, progress: Progress) -> tuple[Ints, Floats]:
        return self._predict_at(*_coordinates(self._extent, self._labels.shape, columns, rows), progress)


def _coordinates(
    extent: ViewRange, shape: tuple[int, ...], columns: Floats, rows: Floats
) -> tuple[Floats, Floats]:
    x = extent.left + columns * (extent.width / (shape[1] - 1))
    return x, extent.top - rows * (extent.height / (shape[0] - 1))


def _range_in_cells(grid: np.ndarray) -> np.ndarray:
    """The maximum minus the minimum of each cell's four corners."""
    high, low = np.maximum(grid[:-1], grid[1:]), np.minimum(grid[:-1], grid[1:])
    return np.maximum(high[:, :-1], high[:, 1:]) - np.minimum(low[:, :-1], low[:, 1:])


def _at_corners(cells: Bools) -> Bools:
    padded = np.pad(cells, 1)
    return padded[:-1, :-1] | padded[:-1, 1:] | padded[1:, :-1] | padded[1:, 1:]


def _doubled(grid: np.ndarray, between: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
    """The grid at half the spacing. `between` gives each new point from its two neighbours."""
    finer = np.empty((2 * len(grid) - 1, 2 * grid.shape[1] - 1), grid.dtype)
    finer[::2, ::2] = grid
    finer[::2, 1::2] = between(grid[:, :-1], grid[:, 1:])
    finer[1::2] = between(finer[:-2:2], finer[2::2])
    return finer
