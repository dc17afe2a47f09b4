"""How points look: a marker for each while they are few, and a density image when they are many."""

import functools
import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen, QTransform

from explorer.core.arrays import Bools, Longs
from explorer.core.progress import Progress
from explorer.presentation.plots.cloud import RAMP_STEPS, Cloud, colour_count
from explorer.presentation.plots.density import Pixels, Singles, density, dot_diameter
from explorer.presentation.plots.scale import Scale, View
from explorer.ui import theme

Shape = Literal["circle", "ring", "cross", "square", "diamond"]

MAX_MARKERS = 3000
FADED = 0.3
"""The opacity of the rows that are not selected, while others are."""
_SYMBOL_RADIUS = 0.33
"""pyqtgraph draws a symbol in a unit square. This radius leaves space for the outline."""


def palette(scale: Scale | None) -> list[QColor]:
    """The colour of each code of a Colouring."""
    if scale is None:
        return [theme.class_colour(0)]
    if scale.attribute.is_numeric:
        known = [theme.ramp_colour(step / (RAMP_STEPS - 1)) for step in range(RAMP_STEPS)]
    else:
        known = [theme.class_colour(code) for code in range(colour_count(scale))]
    return [*known, QColor(theme.colours.value.muted)]


class Marker(NamedTuple):
    shape: Shape
    radius: float
    fill: str
    outline: str
    outline_width: float

    def paint(self, painter: QPainter, centre: QPointF) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(centre)
        drawSymbol(painter, *_style(self))
        painter.restore()


def row_marker(
    colour: QColor, radius: float, is_wrong: bool = False, is_selected: bool = False, is_ramp: bool = False
) -> Marker:
    """Some colours of the ramp are faint against the background, so `is_ramp` adds a darker outline."""
    text, surface = theme.colours.value.text, theme.colours.value.surface
    if is_wrong:
        fill = theme.blend(colour, QColor(text), 0.1).name()
        return Marker("cross", radius, fill, text if is_selected else surface, 1)
    if is_selected:
        return Marker("circle", radius, colour.name(), text, 1.2)
    outline = theme.blend(colour, QColor(text), 0.55).name() if is_ramp else surface
    return Marker("circle", radius, colour.name(), outline, 0.7)


def ring_marker(radius: float) -> Marker:
    """A ring around a marker of this radius."""
    return Marker("ring", radius + 2.5, "transparent", theme.colours.value.text, 1)


@functools.cache
def _symbol(shape: Shape) -> QPainterPath:
    path = QPainterPath()
    if shape == "cross":
        path.addRect(QRectF(-1.45, -0.35, 2.9, 0.7))
        path = path.united(QTransform().rotate(90).map(path))
    elif shape in ("square", "diamond"):
        path.addRect(QRectF(-1, -1, 2, 2))
    else:
        path.addEllipse(QPointF(), 1, 1)
    angle = 45 if shape in ("cross", "diamond") else 0
    return QTransform.fromScale(_SYMBOL_RADIUS, _SYMBOL_RADIUS).rotate(angle).map(path)


@functools.lru_cache(maxsize=4096)
def _style(marker: Marker) -> tuple[QPainterPath, float, QPen, QBrush]:
    """Symbol, size, pen and brush. pyqtgraph is fast only if equal points share the very same objects."""
    size = marker.radius / _SYMBOL_RADIUS
    pen = QPen(QColor(marker.outline), marker.outline_width / size, j=Qt.PenJoinStyle.MiterJoin)
    return _symbol(marker.shape), size, pen, QBrush(QColor(marker.fill))


class Markers(pg.ScatterPlotItem):
    _shown: object = None

    def boundingRect(self) -> QRectF:
        """The bounds of all points would overflow Qt's integers in a deep zoom."""
        return self.viewRect() or QRectF()

    def set_markers(self, x: ArrayLike, y: ArrayLike, markers: Sequence[Marker]) -> "Markers":
        if markers:
            symbols, sizes, pens, brushes = map(list, zip(*map(_style, markers), strict=True))
            self.setData(x=x, y=y, symbol=symbols, size=sizes, pen=pens, brush=brushes, antialias=True)
        else:
            self.setData()
        return self

    def set_rows(self, cloud: Cloud, positions: Longs, radius: float, is_selected: bool = False) -> None:
        """Show some points of a cloud. `radius` is that of a point of the usual size."""
        shown = cloud, positions.tobytes(), radius, is_selected, theme.colours.value
        if shown == self._shown:  # as in most frames of a pan, which this makes three times faster
            return
        self._shown = shown
        areas = np.ones(len(positions)) if cloud.sizes is None else cloud.sizes[positions]
        radii = np.rint(2 * (radius * np.sqrt(areas)).clip(1.5, 24)) / 2  # few sizes, so few styles
        wrong = np.zeros(len(positions), bool) if cloud.wrong is None else cloud.wrong[positions]
        order = np.lexsort((wrong, -radii))  # small points over large ones, and crosses over circles
        positions, radii, wrong = positions[order], radii[order], wrong[order]
        scale = cloud.colouring.scale
        colours, is_ramp = palette(scale), scale is not None and scale.attribute.is_numeric

        @functools.cache
        def marker(code: int, size: float, is_wrong: bool) -> Marker:
            return row_marker(colours[code], size, is_wrong, is_selected, is_ramp)

        markers = list(map(marker, cloud.colouring.codes[positions].tolist(), radii.tolist(), wrong.tolist()))
        if cloud.ringed is not None:
            ringed = cloud.ringed[positions]
            markers += map(ring_marker, radii[ringed].tolist())
            positions = np.concatenate([positions, positions[ringed]])
        self.set_markers(cloud.x.coordinates[positions], cloud.y.coordinates[positions], markers)


def usual_radius(view: View, count: int) -> float:
    """Markers shrink as the `count` of points in view grows."""
    radius = math.sqrt(view.width * view.height / max(count, 1)) / 4.5
    return min(max(round(2 * radius) / 2, 2.5), 5.5)


def density_palette(scale: Scale | None) -> Singles:
    """The palette as numbers, and then again for misclassified rows, which are nearer the colour of text."""
    plain = palette(scale)
    wrong = [theme.blend(colour, QColor(theme.colours.value.text), 0.45) for colour in plain]
    return np.array([(each.red(), each.green(), each.blue()) for each in plain + wrong], np.float32)


def density_image(
    cloud: Cloud, selected: Bools | None, colours: Singles, view: View, count: int, progress: Progress
) -> Pixels:
    """For a worker thread. `colours` is a `density_palette`, and `count` is the number of points in view."""
    x, y, codes = cloud.x.coordinates, cloud.y.coordinates, cloud.colouring.codes
    if cloud.wrong is not None:
        codes = codes + cloud.wrong * np.int32(len(colours) // 2)
    diameter = dot_diameter(count, view.width * view.height) * view.pixel_ratio
    options = (colours, view.range, view.device_size, diameter, progress)
    pixels = density(x, y, codes, *options)
    if selected is not None:  # fade all rows, then draw the selected ones twice as opaque
        pixels[..., 3] = pixels[..., 3] * np.float32(FADED * 0.8)
        bright = density(x[selected], y[selected], codes[selected], *options)
        bright[..., 3] = np.minimum(bright[..., 3], 127) * 2
        np.copyto(pixels, bright, where=bright[..., 3:] > pixels[..., 3:])
    return pixels
