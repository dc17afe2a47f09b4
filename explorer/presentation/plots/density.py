"""Any number of points as an image: a pixel has their mean colour, the stronger the more they are."""

import math

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks
from explorer.presentation.plots.scale import Window

Singles = NDArray[np.float32]
Pixels = NDArray[np.uint8]

_BLOCK_ROWS = 500_000
_FAINTEST = 0.55
"""The opacity of a lone point, which must not vanish beside a crowd."""
_WEIGHT = 3
"""The channel after red, green and blue."""


def dot_diameter(points: int, pixels: float) -> float:
    """As large as lets the points cover about a third of the picture."""
    return min(max(math.sqrt(pixels / (3 * max(points, 1))), 1.5), 4.5)


def density(
    x: Floats,
    y: Floats,
    codes: Ints,
    palette: Singles,
    window: Window,
    size: tuple[int, int],
    diameter: float,
    progress: Progress,
) -> Pixels:
    """RGBA, indexed [row from the top, column]. `palette` has red, green and blue (to 255) by code."""
    (width, height), dot = size, _dot(diameter)
    rim = len(dot)
    sums = np.zeros((height + 2 * rim, width + 2 * rim, 4), np.float32)
    corner = rim - (len(dot) - 1) / 2
    x, y, codes = read_only(x, np.float64), read_only(y, np.float64), read_only(codes, np.int32)
    across, down = width / window.width, -height / window.height
    for block in blocks(len(x), _BLOCK_ROWS):
        progress.check()
        _add_dots(
            x[block],
            y[block],
            codes[block],
            palette,
            dot,
            window.left,
            across,
            window.top,
            down,
            corner,
            sums,
        )
    pixels = np.zeros((height, width, 4), np.uint8)
    _shade(sums, rim, float(sums[..., _WEIGHT].max()), pixels)
    return pixels


def _dot(diameter: float) -> Singles:
    """How much of each pixel a disc covers."""
    side = math.ceil(diameter)
    offsets = np.arange(side) - (side - 1) / 2
    return (diameter / 2 + 0.6 - np.hypot(offsets, offsets[:, None])).clip(0, 1).astype(np.float32)


@kernel
def _add_dots(
    x: Floats,
    y: Floats,
    codes: Ints,
    palette: Singles,
    dot: Singles,
    left: float,
    across: float,
    top: float,
    down: float,
    corner: float,
    sums: Singles,
) -> None:
    side = len(dot)
    for point in range(len(x)):
        column, row = (x[point] - left) * across + corner, (y[point] - top) * down + corner
        if not (0 <= column < sums.shape[1] - side and 0 <= row < sums.shape[0] - side):
            continue
        code = codes[point]
        red, green, blue = palette[code, 0], palette[code, 1], palette[code, 2]
        for i in range(side):
            for j in range(side):
                r, c, cover = np.uint32(row + i), np.uint32(column + j), dot[i, j]
                sums[r, c, 0] += cover * red
                sums[r, c, 1] += cover * green
                sums[r, c, 2] += cover * blue
                sums[r, c, _WEIGHT] += cover


@kernel
def _shade(sums: Singles, rim: int, heaviest: float, pixels: Pixels) -> None:
    gain = (1 - _FAINTEST) / math.log(1 + max(heaviest, 2.0))
    for row in range(pixels.shape[0]):
        for column in range(pixels.shape[1]):
            weight = sums[row + rim, column + rim, _WEIGHT]
            if weight > 0:
                for channel in range(_WEIGHT):
                    pixels[row, column, channel] = min(sums[row + rim, column + rim, channel] / weight, 255.0)
                pixels[row, column, _WEIGHT] = (
                    255 * min(weight, 1.0) * (_FAINTEST + gain * math.log(1 + weight))
                )
