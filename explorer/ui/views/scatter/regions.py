"""Painting a survey: shaded regions under the points, and their borders over them."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from explorer.learners.base import UNCLASSIFIED
from explorer.presentation.boundary.grid import Regions
from explorer.presentation.plots.cloud import MOST_COLOURS, RAMP_STEPS
from explorer.presentation.plots.scale import Scale
from explorer.ui import theme
from explorer.ui.views.scatter.frame import Frame
from explorer.ui.views.scatter.marks import image_of, palette

_FAINTEST, _STRONGEST, _FOR_NUMBERS = 0.07, 0.34, 0.42
"""Opacities, low enough for the points to stand out."""
_IN_THE_DARK = 0.72
"""A wash looks stronger on a dark ground."""
_INTRICATE = 2500
"""A border of more points than this is a hairline, which is clearer and far faster to draw."""


class Outlined(NamedTuple):
    regions: Regions
    path: QPainterPath

    @classmethod
    def of(cls, regions: Regions) -> "Outlined":
        path = QPainterPath()
        for line in regions.borders:
            path.addPolygon(QPolygonF([QPointF(x, y) for x, y in line.tolist()]))
        return cls(regions, path)

    def transform(self, frame: Frame) -> QTransform:
        """From the lattice to the page."""
        box, (rows, columns) = frame.rectangle(self.regions.window), self.regions.labels.shape
        return QTransform(box.width() / (columns - 1), 0, 0, box.height() / (rows - 1), box.left(), box.top())


def border_pen(name: str, is_intricate: bool = False) -> QPen:
    """For one of the surveys of a SceneSurvey."""
    colours = theme.colours.value
    style, width = {
        "model": (Qt.PenStyle.SolidLine, 1.5),
        "newest member": (Qt.PenStyle.DashLine, 2.2),
        "margin": (Qt.PenStyle.DotLine, 1.5),
    }[name]
    ink = theme.blend(QColor(colours.text), QColor(colours.surface), 0.35 if is_intricate else 0.15)
    pen = QPen(QColor(colours.error) if name == "newest member" else ink, 1 if is_intricate else width, style)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    return pen


class RegionsLayer:
    def __init__(self) -> None:
        self.surveys: dict[str, Outlined] = {}
        self._image: QImage | None = None

    def show(self, surveys: dict[str, Outlined], class_scale: Scale | None = None) -> None:
        """With no `class_scale`, there are borders but no shading."""
        self.surveys = surveys
        self._image = _shading(surveys["model"].regions, class_scale) if surveys and class_scale else None

    def paint_shading(self, painter: QPainter, frame: Frame) -> None:
        if self._image:
            lattice = QRectF(self._image.rect()).translated(-0.5, -0.5)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.surveys["model"].transform(frame).mapRect(lattice), self._image)

    def paint_borders(self, painter: QPainter, frame: Frame) -> None:
        for name, outlined in self.surveys.items():
            pen = border_pen(name, outlined.path.elementCount() > _INTRICATE)
            painter.strokePath(outlined.transform(frame).map(outlined.path), pen)


def _shading(regions: Regions, class_scale: Scale) -> QImage:
    """Through a table of colours, indexed [label, step of shade], whose last row is for no prediction."""
    known = np.array([(each.red(), each.green(), each.blue()) for each in palette(class_scale)[:-1]])
    is_numeric = class_scale.attribute.is_numeric
    table = np.zeros((2 if is_numeric else len(known) + 1, RAMP_STEPS, 4), np.uint8)
    table[:-1, :, :3] = known if is_numeric else known[:, None]
    opacity = _FOR_NUMBERS if is_numeric else np.linspace(_FAINTEST, _STRONGEST, RAMP_STEPS)
    table[:-1, :, 3] = 255 * opacity * (_IN_THE_DARK if theme.colours.value.is_dark else 1)
    labels = np.where(regions.labels == UNCLASSIFIED, len(table) - 1, regions.labels % MOST_COLOURS)
    entries = labels * RAMP_STEPS + (regions.shades * (RAMP_STEPS - 1) + 0.5).astype(np.int32)
    return image_of(table.reshape(-1, 4).take(entries, axis=0))
