"""Mapping a model's predictions over a window, coarsely at first, and then most finely where they change."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.progress import Progress
from explorer.presentation.boundary.contours import border_lines
from explorer.presentation.plots.scale import Window

Field = Callable[[Floats, Floats, Progress], tuple[Ints, Floats]]
"""Gives a label and a shade from 0 to 1 for each of some places."""

_COARSEST, _ALWAYS_WHOLE, _FINEST = 32, 8, 2
"""Pixels between the points of the lattice."""
_AFFORDABLE = 0.02
"""Seconds. A lattice that takes no longer is predicted whole, so that not even a sliver is missed."""
_STEEP = 0.03
_HALVINGS = 3


class Regions(NamedTuple):
    """A lattice, indexed [row from the top, column], whose outermost points lie on the edges of `window`."""

    window: Window
    labels: Ints
    shades: Floats
    borders: list[Floats]
    """Lines of (column, row) points."""


class Survey:
    def __init__(self, field: Field, window: Window, size: tuple[int, int], is_shaded: bool = True) -> None:
        """`size` is the window's in pixels. Unless `is_shaded`, only the borders matter."""
        self._field, self._is_shaded = field, is_shaded
        columns, rows = (math.ceil(side / _COARSEST) for side in size)
        right = window.left + window.width * columns * _COARSEST / size[0]
        bottom = window.top - window.height * rows * _COARSEST / size[1]
        self._window = Window(window.left, right, bottom, window.top)
        self._labels = np.zeros((rows + 1, columns + 1), np.int32)
        self._shades = np.zeros(self._labels.shape)
        self._spacing: int | None = None
        self._seconds_a_point = 0.0

    @property
    def is_finished(self) -> bool:
        return self._spacing == _FINEST

    def advance(self, seconds: float, progress: Progress) -> Regions:
        """Refine at least once, and on until it is finished or another such step would overrun the time."""
        deadline = time.perf_counter() + seconds
        while True:
            started = time.perf_counter()
            self._refine(progress)
            now = time.perf_counter()
            if self.is_finished or now + (now - started) >= deadline:
                break
        halvings = _HALVINGS if self.is_finished else 1
        borders = border_lines(self._labels, lambda x, y: self._predict(x, y, progress)[0], halvings)
        return Regions(self._window, self._labels, self._shades, borders)

    def _refine(self, progress: Progress) -> None:
        if self._spacing is None:
            self._spacing, wanted = _COARSEST, np.ones(self._labels.shape, bool)
        else:
            self._spacing //= 2
            wanted = _doubled(_at_corners(self._doubtful_cells(self._spacing)), np.logical_and)
            wanted[::2, ::2] = False
            self._labels = _doubled(self._labels, np.minimum)
            self._shades = _doubled(self._shades, lambda one, other: (one + other) / 2)
        rows, columns = np.nonzero(wanted)
        started = time.perf_counter()
        self._labels[wanted], self._shades[wanted] = self._predict(columns, rows, progress)
        if len(rows):
            self._seconds_a_point = (time.perf_counter() - started) / len(rows)

    def _doubtful_cells(self, spacing: int) -> Bools:
        """Those that a border crosses and, as far as time allows, those whose shade changes most."""
        doubtful = _range_in_cells(self._labels) > 0
        affordable = int(_AFFORDABLE / max(3 * self._seconds_a_point, 1e-9))
        if spacing >= _ALWAYS_WHOLE or (self._is_shaded and affordable >= doubtful.size):
            return np.ones_like(doubtful)
        if self._is_shaded and affordable:
            change = _range_in_cells(self._shades)
            doubtful |= change > max(_STEEP, np.partition(change.ravel(), -affordable)[-affordable])
        return doubtful

    def _predict(self, columns: np.ndarray, rows: np.ndarray, progress: Progress) -> tuple[Ints, Floats]:
        window, (row_count, column_count) = self._window, self._labels.shape
        x = window.left + columns * (window.width / (column_count - 1))
        y = window.top - rows * (window.height / (row_count - 1))
        return self._field(x, y, progress)


def _range_in_cells(lattice: np.ndarray) -> np.ndarray:
    high, low = np.maximum(lattice[:-1], lattice[1:]), np.minimum(lattice[:-1], lattice[1:])
    return np.maximum(high[:, :-1], high[:, 1:]) - np.minimum(low[:, :-1], low[:, 1:])


def _at_corners(cells: Bools) -> Bools:
    padded = np.pad(cells, 1)
    return padded[:-1, :-1] | padded[:-1, 1:] | padded[1:, :-1] | padded[1:, 1:]


def _doubled(lattice: np.ndarray, between: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
    finer = np.empty((2 * len(lattice) - 1, 2 * lattice.shape[1] - 1), lattice.dtype)
    finer[::2, ::2] = lattice
    finer[::2, 1::2] = between(lattice[:, :-1], lattice[:, 1:])
    finer[1::2] = between(finer[:-2:2], finer[2::2])
    return finer
