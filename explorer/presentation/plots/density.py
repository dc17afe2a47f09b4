"""Many points as one image. A pixel has the mean colour of its points, and is stronger if they are many."""

import math

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks
from explorer.presentation.plots.scale import ViewRange

Singles = NDArray[np.float32]
Pixels = NDArray[np.uint8]
XY = tuple[float, float]

_BLOCK_ROWS = 500_000
_MIN_OPACITY = 0.55
"""The opacity of a single point, which must stay visible beside a dense region."""
_WEIGHT = 3
"""The channel after red, green and blue."""


def dot_diameter(points: int, pixels: float) -> float:
    """The diameter at which the points cover about a third of the picture."""
    return min(max(math.sqrt(pixels / (3 * max(points, 1))), 1.5), 4.5)


def density(
    x: Floats,
    y: Floats,
    codes: Ints,
    palette: Singles,
    view_range: ViewRange,
    size: tuple[int, int],
    diameter: float,
    progress: Progress,
) -> Pixels:
    """An RGBA image of `size` pixels, indexed [row from the top, column]. Each point is a dot of `diameter`.

    `palette` has the red, green and blue (0 to 255) of each colour code.
    """
    (width, height), dot = size, _dot(diameter)
    margin = len(dot)  # so that a dot at the edge needs no clipping
    sums = np.zeros((height + 2 * margin, width + 2 * margin, 4), np.float32)
    x, y, codes = read_only(x, np.float64), read_only(y, np.float64), read_only(codes, np.int32)
    origin = float(view_range.left), float(view_range.top)
    zoom = width / view_range.width, -height / view_range.height
    for block in blocks(len(x), _BLOCK_ROWS):
        progress.check()
        _add_dots(x[block], y[block], codes[block], palette, dot, origin, zoom, sums)
    pixels = np.zeros((height, width, 4), np.uint8)
    _shade(sums[margin:-margin, margin:-margin], float(sums[..., _WEIGHT].max()), pixels)
    return pixels


def _dot(diameter: float) -> Singles:
    """How much of each pixel a disc covers."""
    side = math.ceil(diameter)
    offsets = np.arange(side) - (side - 1) / 2
    return (diameter / 2 + 0.6 - np.hypot(offsets, offsets[:, None])).clip(0, 1).astype(np.float32)


@kernel
def _add_dots(
    x: Floats, y: Floats, codes: Ints, palette: Singles, dot: Singles, origin: XY, zoom: XY, sums: Singles
) -> None:
    """Add each point's colour and weight to `sums`, whose margin is as wide as the dot.

    `origin` is the coordinates of the image's top left corner, and `zoom` is pixels per unit.
    """
    side = len(dot)
    offset = side - (side - 1) / 2
    for point in range(len(x)):
        column, row = (x[point] - origin[0]) * zoom[0] + offset, (y[point] - origin[1]) * zoom[1] + offset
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
def _shade(sums: Singles, max_weight: float, pixels: Pixels) -> None:
    """Turn the sums into mean colours. Opacity grows with the logarithm of the weight."""
    gain = (1 - _MIN_OPACITY) / math.log(1 + max(max_weight, 2.0))
    for row in range(pixels.shape[0]):
        for column in range(pixels.shape[1]):
            weight = sums[row, column, _WEIGHT]
            if weight > 0:
                for channel in range(_WEIGHT):
                    pixels[row, column, channel] = min(sums[row, column, channel] / weight, 255.0)
                opacity = min(weight, 1.0) * (_MIN_OPACITY + gain * math.log(1 + weight))
                pixels[row, column, _WEIGHT] = 255 * opacity
