"""What the cells of the scatter-plot matrix hold, worked out on a worker thread."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.data.selection import Selection
from explorer.data.summary import histogram
from explorer.presentation.plots.cloud import Cloud, Colouring, Spread
from explorer.presentation.plots.scale import Scale, Window
from explorer.ui.views.scatter.frame import Frame, paint_gutters
from explorer.ui.views.scatter.marks import density_image, inks, palette
from explorer.ui.views.scatter.pair_view import Shown
from explorer.ui.views.scatter.plot import selected_among

_TALLEST_BAR = 0.9


class Bars(NamedTuple):
    """A histogram in places, with its colours as codes of a palette."""

    window: Window
    boxes: list[tuple[Window, int]]

    def paint(self, painter: QPainter, area: QRectF, colours: list[QColor]) -> None:
        frame = Frame(area, self.window)
        for box, code in self.boxes:
            painter.fillRect(frame.rectangle(box) & area, colours[code])


class Cells(NamedTuple):
    shown: Shown
    colouring: Colouring
    images: dict[tuple[int, int], QImage]
    """By the attributes across and upwards."""
    bars: dict[int, Bars]
    scales: dict[int, Scale]

    @classmethod
    def of(
        cls, shown: Shown, across: Sequence[int], down: Sequence[int], area: QRectF, ratio: float,
        selection: Selection, progress: Progress,
    ) -> "Cells":  # fmt: skip
        data, look = shown.data, shown.look
        colouring, selected = Colouring.of(data, look.colour), selected_among(selection, data)
        colours, attributes = inks(colouring.scale), sorted({*across, *down})
        spreads = dict(
            zip(
                attributes,
                parallel_map(lambda a: Spread.of(data, a, look.jitter, a), attributes),
                strict=True,
            )
        )
        pairs = [(x, y) for y in down for x in across if x != y]

        def draw(task: tuple[tuple[int, int], Progress]) -> QImage:
            (x, y), part = task
            cloud = Cloud(data, spreads[x], spreads[y], colouring)
            image = density_image(
                cloud, selected, colours, Frame(area, Window.around(*cloud.scales)), ratio, len(data), part
            )
            part.report(1)
            return image

        images = parallel_map(draw, zip(pairs, progress.split(len(pairs)), strict=True))
        bars = {a: _bars(shown, a, spreads[a]) for a in across if a in down}
        return cls(
            shown,
            colouring,
            dict(zip(pairs, images, strict=True)),
            bars,
            {a: each.scale for a, each in spreads.items()},
        )

    def paint(self, painter: QPainter, areas: dict[tuple[int, int], QRectF]) -> None:
        colours = palette(self.colouring.scale)
        for (x, y), area in areas.items():
            if image := self.images.get((x, y)):
                painter.drawImage(area, image)
                scales = self.scales[x], self.scales[y]
                paint_gutters(painter, Frame(area, Window.around(*scales)), scales)
            elif x == y and x in self.bars:
                self.bars[x].paint(painter, area, colours)


def _bars(shown: Shown, attribute: int, spread: Spread) -> Bars:
    found, scale = histogram(shown.data, attribute, shown.look.colour), spread.scale
    if found.edges is not None:
        edges = scale.places(found.edges)
        lefts, rights = edges[:-1], edges[1:] - np.diff(edges) / 8
    else:
        assert found.codes is not None
        lefts, rights = scale.places(found.codes - 0.35), scale.places(found.codes + 0.35)
    tops = found.weights.cumsum(axis=1)
    boxes = [
        (
            Window(lefts[bar], rights[bar], tops[bar, part] - found.weights[bar, part], tops[bar, part]),
            part if found.series else -1,
        )
        for bar, part in np.argwhere(found.weights > 0).tolist()
    ]
    return Bars(Window(scale.start, 1, 0, (tops.max(initial=0) or 1) / _TALLEST_BAR), boxes)
