"""The row that is being explained, joined to the training rows that decided its prediction."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from explorer.core.progress import Progress
from explorer.data.selection import Selection
from explorer.presentation.boundary.scene import Request
from explorer.ui import theme
from explorer.ui.views.scatter.frame import Frame
from explorer.ui.views.scatter.legend import Key, line_key
from explorer.ui.views.scatter.marks import Mark, palette
from explorer.workspace.current_model import ChosenRow

_MOST_LINKS = 500
_DIAMOND = ((0, -1), (1, 0), (0, 1), (-1, 0))


class Links(NamedTuple):
    request: Request
    start: tuple[float, float]
    is_typed: bool
    ends: list[int]
    """Positions in the cloud."""

    @classmethod
    def of(cls, request: Request, chosen: ChosenRow, progress: Progress) -> "Links":
        """The neighbours are the full model's, whichever is shaded, so that they are those of its working."""
        cloud, (row, position) = request.cloud, chosen
        if position is None:
            x, y = (s.places(row.column(a))[0] for s, a in zip(cloud.scales, request.pair, strict=True))
        else:
            x, y = cloud.x.places[position], cloud.y.places[position]
        explanation = chosen.model_to_explain(request.run.core_model).explain(row, progress)
        linked = explanation.linked_row_ids if explanation else None
        ends = [] if linked is None else np.flatnonzero(Selection(linked).among(cloud.data.row_ids)).tolist()
        return cls(request, (x, y), position is None, ends[:_MOST_LINKS])

    def keys(self) -> list[Key]:
        text = "neighbours in all attributes" if self.request.hidden else "neighbours"
        typed = Key("typed row", lambda painter, box: _paint_diamond(painter, box.center(), 5), 12)
        return [typed] * self.is_typed + [line_key(text, _pen())] * bool(self.ends)

    def paint(self, painter: QPainter, frame: Frame) -> None:
        cloud, start = self.request.cloud, frame.point(*self.start)
        ends = [frame.point(cloud.x.places[end], cloud.y.places[end]) for end in self.ends]
        painter.setPen(_pen())
        for end in ends:
            painter.drawLine(start, end)
        colours = palette(cloud.colouring.scale)
        for position, end in zip(self.ends, ends, strict=True):
            Mark(colours[cloud.colouring.codes[position]].rgb(), 4.5, is_selected=True).paint(painter, end)
        if self.is_typed or ends:
            _paint_diamond(painter, start, 7.5)


def _pen() -> QPen:
    return QPen(QColor(theme.colours.value.text), 1.2)


def _paint_diamond(painter: QPainter, centre: QPointF, reach: float) -> None:
    painter.setPen(QPen(QColor(theme.colours.value.surface), 1.2))
    painter.setBrush(QColor(theme.colours.value.text))
    painter.drawPolygon(QPolygonF([centre + QPointF(x, y) * reach for x, y in _DIAMOND]))
