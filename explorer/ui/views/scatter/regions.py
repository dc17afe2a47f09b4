"""The items of a decision boundary: shaded regions under the points, and their borders over them."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen

from explorer.learners.base import UNCLASSIFIED
from explorer.presentation.boundary.grid import Regions
from explorer.presentation.plots.cloud import MAX_COLOURS, RAMP_STEPS
from explorer.presentation.plots.scale import Scale, ViewRange
from explorer.ui import theme
from explorer.ui.views.scatter.items import Image, curve
from explorer.ui.views.scatter.markers import palette

_MIN_OPACITY, _MAX_OPACITY, _NUMERIC_OPACITY = 0.07, 0.34, 0.42
"""Low enough for the points to stand out."""
_DARK_THEME_FACTOR = 0.72
"""Shading looks stronger on a dark background."""
_MAX_THICK_POINTS = 2500
"""A border of more points is drawn thin, which is clearer and far faster."""


def border_pen(name: str, is_thin: bool = False) -> QPen:
    """`name` is that of one of the grids of a SceneGrids."""
    colours = theme.colours.value
    style, width = {
        "model": (Qt.PenStyle.SolidLine, 1.5),
        "newest member": (Qt.PenStyle.DashLine, 2.2),
        "margin": (Qt.PenStyle.DotLine, 1.5),
    }[name]
    grey = theme.blend(QColor(colours.text), QColor(colours.surface), 0.35 if is_thin else 0.15)
    colour = QColor(colours.error) if name == "newest member" else grey
    return QPen(colour, 1 if is_thin else width, style, Qt.PenCapStyle.FlatCap)


def border_item(name: str, regions: Regions) -> pg.GraphicsObject:
    x, y = regions.border_coordinates()
    return curve(x, y, border_pen(name, is_thin=len(x) > _MAX_THICK_POINTS))


def shading_item(regions: Regions, class_scale: Scale) -> Image:
    # The table of colours is indexed [label, step of shade]. Its last row is clear, for no prediction.
    known = np.array([(each.red(), each.green(), each.blue()) for each in palette(class_scale)[:-1]])
    is_numeric = class_scale.attribute.is_numeric
    table = np.zeros((2 if is_numeric else len(known) + 1, RAMP_STEPS, 4), np.uint8)
    table[:-1, :, :3] = known if is_numeric else known[:, None]
    opacity = _NUMERIC_OPACITY if is_numeric else np.linspace(_MIN_OPACITY, _MAX_OPACITY, RAMP_STEPS)
    table[:-1, :, 3] = 255 * opacity * (_DARK_THEME_FACTOR if theme.colours.value.is_dark else 1)
    labels = np.where(regions.labels == UNCLASSIFIED, len(table) - 1, regions.labels % MAX_COLOURS)
    entries = labels * RAMP_STEPS + (regions.shades * (RAMP_STEPS - 1) + 0.5).astype(np.int32)
    # Each grid point is the centre of a pixel, so the image reaches half a pixel further on each side.
    (left, right, bottom, top), (rows, columns) = regions.extent, labels.shape
    dx, dy = (right - left) / (columns - 1) / 2, (top - bottom) / (rows - 1) / 2
    extent = ViewRange(left - dx, right + dx, bottom - dy, top + dy)
    return Image(table.reshape(-1, 4).take(entries, axis=0), extent, is_smooth=True)
