"""The thumbnails and histograms of the scatter-plot matrix. They are computed on a worker thread."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QImage, QPainter, QTransform

from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.data.selection import Selection
from explorer.data.summary import histogram
from explorer.presentation.plots.cloud import AxisData, Cloud, Colouring
from explorer.presentation.plots.scale import Scale, View, ViewRange
from explorer.ui.views.scatter.canvas import missing_line_pen
from explorer.ui.views.scatter.markers import density_image, density_palette, palette
from explorer.ui.views.scatter.pair_view import PlotContent
from explorer.ui.views.scatter.plot import selected_among

Pair = tuple[int, int]
"""The attributes on the x and y axes."""

_TALLEST_BAR = 0.9


class Cells(NamedTuple):
    shown: PlotContent
    colouring: Colouring
    images: dict[Pair, QImage]
    bars: dict[int, list[tuple[QRectF, int]]]
    """The histograms on the diagonal. Each part of a bar is a rectangle of coordinates and a colour code."""
    scales: dict[int, Scale]

    @classmethod
    def of(
        cls, shown: PlotContent, pairs: Sequence[Pair], cell: View, selection: Selection, progress: Progress
    ) -> "Cells":
        """`cell` gives the size of each image."""
        data, style = shown.data, shown.style
        colouring, selected = Colouring.of(data, style.colour), selected_among(selection, data)
        colours, attributes = density_palette(colouring.scale), sorted({a for pair in pairs for a in pair})
        computed = parallel_map(lambda a: AxisData.of(data, a, style.jitter, seed=a), attributes)
        axes = dict(zip(attributes, computed, strict=True))

        def draw(task: tuple[Pair, Progress]) -> QImage:
            (x, y), part = task
            cloud = Cloud(data, axes[x], axes[y], colouring)
            view = cell._replace(range=ViewRange.around(*cloud.scales))
            pixels = density_image(cloud, selected, colours, view, len(data), part)
            part.report(1)
            image = QImage(pixels.data, *view.device_size, QImage.Format.Format_RGBA8888)
            return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)  # the fastest to paint

        plotted = [(x, y) for x, y in pairs if x != y]
        images = parallel_map(draw, zip(plotted, progress.split(len(plotted)), strict=True))
        scales = {a: axis.scale for a, axis in axes.items()}
        bars = {x: _bars(shown, x, scales[x]) for x, y in pairs if x == y}
        return cls(shown, colouring, dict(zip(plotted, images, strict=True)), bars, scales)

    def paint(self, painter: QPainter, areas: dict[Pair, QRectF]) -> None:
        colours = palette(self.colouring.scale)
        painter.setPen(missing_line_pen())
        for (x, y), area in areas.items():
            if image := self.images.get((x, y)):
                painter.drawImage(area, image)
                left, bottom = self.scales[x].start, self.scales[y].start
                if self.scales[x].has_missing:
                    painter.drawLine(_to_pixels(area, left, bottom).map(QLineF(0, bottom, 0, 1)))
                if self.scales[y].has_missing:
                    painter.drawLine(_to_pixels(area, left, bottom).map(QLineF(left, 0, 1, 0)))
            elif x == y and x in self.bars:
                to_pixels = _to_pixels(area, self.scales[x].start, 0)
                for box, code in self.bars[x]:
                    painter.fillRect(to_pixels.mapRect(box) & area, colours[code])


def _to_pixels(area: QRectF, left: float, bottom: float) -> QTransform:
    """Maps the coordinates from (left, bottom) to (1, 1) onto a cell."""
    transform = QTransform.fromTranslate(area.left(), area.bottom())
    return transform.scale(area.width() / (1 - left), -area.height() / (1 - bottom)).translate(-left, -bottom)


def _bars(shown: PlotContent, attribute: int, scale: Scale) -> list[tuple[QRectF, int]]:
    found = histogram(shown.data, attribute, shown.style.colour)
    if found.edges is not None:
        edges = scale.coordinates(found.edges)
        lefts, widths = edges[:-1], np.diff(edges) * 7 / 8
    else:
        assert found.codes is not None
        lefts = scale.coordinates(found.codes - 0.35)
        widths = scale.coordinates(found.codes + 0.35) - lefts
    heights = found.weights * _TALLEST_BAR / (found.weights.sum(axis=1).max(initial=0) or 1)
    bottoms = heights.cumsum(axis=1) - heights
    return [
        (
            QRectF(lefts[bar], bottoms[bar, part], widths[bar], heights[bar, part]),
            part if found.series else -1,
        )
        for bar, part in np.argwhere(heights > 0).tolist()
    ]
