"""How points look: one by one while they are few, and as an image when they are many."""

import functools
import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from explorer.core.arrays import Bools, Longs
from explorer.core.progress import Progress
from explorer.presentation.plots.cloud import RAMP_STEPS, Cloud, colour_count
from explorer.presentation.plots.density import Pixels, Singles, density, dot_diameter
from explorer.presentation.plots.scale import Scale
from explorer.ui import theme
from explorer.ui.views.scatter.frame import Frame

MOST_MARKS = 3000
_FADED = 0.3
"""The opacity of the rows that a selection leaves out."""


def palette(scale: Scale | None) -> list[QColor]:
    """The colour of each code of a Colouring."""
    if scale is None:
        return [theme.class_colour(0)]
    if scale.attribute.is_numeric:
        known = [theme.ramp_colour(step / (RAMP_STEPS - 1)) for step in range(RAMP_STEPS)]
    else:
        known = [theme.class_colour(code) for code in range(colour_count(scale))]
    return [*known, QColor(theme.colours.value.muted)]


class Mark(NamedTuple):
    colour: int
    """As QColor.rgb gives it."""
    radius: float
    is_wrong: bool = False
    is_ringed: bool = False
    is_selected: bool = False
    has_rim: bool = False
    """For the colours of a ramp, some of which are faint against the ground."""

    def paint(self, painter: QPainter, centre: QPointF) -> None:
        colours, radius = theme.colours.value, self.radius
        ink, surface, colour = QColor(colours.text), QColor(colours.surface), QColor(self.colour)
        if self.is_ringed:
            painter.setPen(QPen(ink, 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(centre, radius + 2.5, radius + 2.5)
        if self.is_wrong:
            arm = radius * 0.85
            cross = [QLineF(-arm, side, arm, -side).translated(centre) for side in (-arm, arm)]
            halo = ink if self.is_selected else surface
            for stroke, width in ((halo, radius / 2 + 1.4), (theme.blend(colour, ink, 0.1), radius / 2)):
                painter.setPen(QPen(stroke, width, c=Qt.PenCapStyle.RoundCap))
                painter.drawLines(cross)
        else:
            rim = theme.blend(colour, ink, 0.55) if self.has_rim else surface
            painter.setPen(QPen(ink, 1.2) if self.is_selected else QPen(rim, 0.7))
            painter.setBrush(colour)
            painter.drawEllipse(centre, radius, radius)


@functools.lru_cache(maxsize=4096)
def _sprite(mark: Mark, ratio: float, colours: theme.Colours) -> QImage:
    """Stamping a picture is ten times faster than drawing the mark."""
    side = 2 * math.ceil(mark.radius + 4)
    image = QImage(round(side * ratio), round(side * ratio), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        mark.paint(painter, QPointF(side / 2, side / 2))
    return image


def paint_marks(
    painter: QPainter, frame: Frame, cloud: Cloud, positions: Longs, selected: Bools | None, crowd: int
) -> None:
    """`crowd` is the number of points in view, which decides how large each may be."""
    usual = min(max(math.sqrt(math.prod(frame.size()) / max(crowd, 1)) / 4.5, 2.6), 5.5)
    none = np.zeros(len(positions), bool)
    wrong, ringed, lit = (
        none if flags is None else flags[positions] for flags in (cloud.wrong, cloud.ringed, selected)
    )
    areas = np.ones(len(positions)) if cloud.sizes is None else cloud.sizes[positions]
    halves = np.rint(2 * (usual * np.sqrt(areas)).clip(1.5, 24)).astype(np.int64)
    traits = np.array([cloud.colouring.codes[positions], halves, wrong, ringed, lit])
    _, firsts, kinds = np.unique(np.ravel_multi_index(traits, traits.max(axis=1, initial=0) + 1), True, True)
    scale = cloud.colouring.scale
    colours, has_rim = palette(scale), scale is not None and scale.attribute.is_numeric
    marks = [
        Mark(colours[code].rgb(), half / 2, is_wrong, is_ringed, is_lit, has_rim)
        for code, half, is_wrong, is_ringed, is_lit in traits.T[firsts].tolist()
    ]
    order = np.lexsort((wrong, -halves))  # small points over large ones
    x, y = frame.pixels(cloud.x.places[positions], cloud.y.places[positions])
    for opacity, drawn in (
        (1.0 if selected is None else _FADED, order[~lit[order]]),
        (1.0, order[lit[order]]),
    ):
        painter.setOpacity(opacity)
        _stamp(
            painter,
            frame,
            marks,
            zip(kinds[drawn].tolist(), x[drawn].tolist(), y[drawn].tolist(), strict=True),
        )


def _stamp(
    painter: QPainter, frame: Frame, marks: list[Mark], points: "zip[tuple[int, float, float]]"
) -> None:
    if frame.is_exported:
        for kind, x, y in points:
            marks[kind].paint(painter, QPointF(x, y))
        return
    ratio = painter.device().devicePixelRatioF()
    sprites = [_sprite(mark, ratio, theme.colours.value) for mark in marks]
    middles = [sprite.width() / ratio / 2 for sprite in sprites]
    for kind, x, y in points:
        painter.drawImage(QPointF(x - middles[kind], y - middles[kind]), sprites[kind])


def inks(scale: Scale | None) -> Singles:
    """The palette as numbers, and then again for misclassified rows, which are nearer the colour of text."""
    plain = palette(scale)
    wrong = [theme.blend(colour, QColor(theme.colours.value.text), 0.45) for colour in plain]
    return np.array([(each.red(), each.green(), each.blue()) for each in plain + wrong], np.float32)


def density_image(
    cloud: Cloud,
    selected: Bools | None,
    colours: Singles,
    frame: Frame,
    ratio: float,
    crowd: int,
    progress: Progress,
) -> QImage:
    """For a worker thread. `colours` are `inks`, and `ratio` is the number of pixels to a logical one."""
    x, y, codes = cloud.x.places, cloud.y.places, cloud.colouring.codes
    if cloud.wrong is not None:
        codes = codes + cloud.wrong * np.int32(len(colours) // 2)
    diameter = dot_diameter(crowd, math.prod(frame.size())) * ratio
    manner = (colours, frame.window, frame.size(ratio), diameter, progress)
    pixels = density(x, y, codes, *manner)
    if selected is not None:
        pixels[..., 3] = pixels[..., 3] * np.float32(_FADED * 0.8)
        lit = density(x[selected], y[selected], codes[selected], *manner)
        lit[..., 3] = np.minimum(lit[..., 3], 127) * 2
        np.copyto(pixels, lit, where=lit[..., 3:] > pixels[..., 3:])
    return image_of(pixels)


def image_of(pixels: Pixels) -> QImage:
    """From RGBA, in the format that is painted fastest."""
    height, width = pixels.shape[:2]
    borrowed = QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGBA8888)
    return borrowed.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
