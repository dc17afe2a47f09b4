"""The top nodes and their links. A node's area shows its rank, and a link's width the rank it passes on."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF

from explorer.core.arrays import Floats, Longs
from explorer.learners.association.page_rank import Ranking
from explorer.presentation.plots.network import node_positions
from explorer.ui import theme
from explorer.ui.associate.listing import describe
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.painted_view import PaintedView
from explorer.ui.widgets.text_painting import resized, translucent, write

_MAX_RADIUS = 22
_MIN_RADIUS = 3
_LABEL = QSizeF(96, 16)
_CAPTION_HEIGHT = 22

Disc = tuple[QPointF, float]
"""The centre and the radius of a node."""


class Network(NamedTuple):
    ranking: Ranking
    positions: Floats
    """The x and y of each drawn node, from 0 to 1."""
    matches: frozenset[int]
    """The drawn nodes that match the search."""

    @classmethod
    def of(cls, ranking: Ranking, entries: Longs) -> "Network":
        # Laid out in the order of their names, the nodes stay where they are when their ranks change.
        drawn = len(ranking.top_flows)
        by_name = np.array(sorted(range(drawn), key=ranking.nodes.__getitem__))
        positions = node_positions(ranking.top_flows[np.ix_(by_name, by_name)] > 0)[np.argsort(by_name)]
        return cls(ranking, positions, frozenset(entries[entries < drawn].tolist()))


class LinkPlot(PaintedView):
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__("PageRank")
        self.setAccessibleName("Links among the best-ranked nodes")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.network: Network | None = None
        self._picked: frozenset[int] = frozenset()

    def show_network(self, network: Network) -> None:
        self.network = network
        self.viewport().update()

    def mark(self, picked: tuple[int, ...]) -> None:
        self._picked = frozenset(picked)
        self.viewport().update()

    def discs(self) -> list[Disc]:
        if self.network is None:
            return []
        scores, side = self.network.ranking.scores, _LABEL.width() / 2
        top, bottom = _CAPTION_HEIGHT + _MAX_RADIUS, _MAX_RADIUS + _LABEL.height()
        area = QRectF(self.rect()).adjusted(side, top, -side, -bottom)
        return [
            (
                area.topLeft() + QPointF(x * area.width(), y * area.height()),
                max(_MAX_RADIUS * math.sqrt(score / scores[0]), _MIN_RADIUS),
            )
            for (x, y), score in zip(self.network.positions.tolist(), scores, strict=False)
        ]

    def click(self, point: QPointF) -> None:
        self.picked.emit(self._nodes_at(point))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        nodes = self._nodes_at(event.position())
        self.setToolTip(tooltip(describe(self.network.ranking, nodes[0]) if nodes and self.network else ""))

    def _nodes_at(self, point: QPointF) -> list[int]:
        discs = enumerate(self.discs())
        return [node for node, (centre, radius) in discs if QLineF(centre, point).length() <= radius + 3][-1:]

    def paint(self, painter: QPainter) -> None:
        if self.network is None:
            return
        (ranking, _, matches), colours, discs = self.network, theme.colours.value, self.discs()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        flows = ranking.top_flows / (ranking.top_flows.max() or 1)
        for source, target in np.argwhere(flows).tolist():
            is_picked = source in self._picked or target in self._picked
            colour = (
                QColor(colours.accent)
                if is_picked
                else translucent(colours.muted, 0.25 if self._picked else 0.6)
            )
            _paint_link(painter, discs[source], discs[target], colour, 0.7 + 2.8 * flows[source, target])
        for node, (centre, radius) in enumerate(discs):
            is_picked = node in self._picked
            painter.setPen(
                QPen(QColor(colours.text if is_picked else colours.surface), 2 if is_picked else 1)
            )
            painter.setBrush(QColor(colours.accent if node in matches else colours.border))
            painter.drawEllipse(centre, radius, radius)
        painter.setFont(resized(self.font(), 0.9))
        self._paint_names(painter, ranking, discs)
        scope = f"The best {len(discs)} nodes. " if len(discs) < len(ranking) else ""
        area = QRectF(8, 0, self.width() - 16, _CAPTION_HEIGHT)
        caption = f"{scope}Area is rank; width is the rank passed on."
        write(painter, area, caption, Qt.AlignmentFlag.AlignCenter)

    def _paint_names(self, painter: QPainter, ranking: Ranking, discs: list[Disc]) -> None:
        """Write each name below its node, or else above it. If neither fits, only the tooltip has it."""
        taken: list[QRectF] = []
        for name, (centre, radius) in zip(ranking.nodes, discs, strict=False):
            width = min(painter.fontMetrics().horizontalAdvance(name[:40]) + 6, _LABEL.width())
            for top in (centre.y() + radius, centre.y() - radius - _LABEL.height()):
                area = QRectF(centre.x() - width / 2, top, width, _LABEL.height())
                if not any(map(area.intersects, taken)):
                    taken.append(area)
                    painter.fillRect(
                        area.adjusted(1, 2, -1, -1), translucent(theme.colours.value.surface, 0.75)
                    )
                    write(painter, area, name, Qt.AlignmentFlag.AlignHCenter, theme.colours.value.text)
                    break


def _paint_link(painter: QPainter, source: Disc, target: Disc, colour: QColor, width: float) -> None:
    painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.FlatCap))
    if source is target:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(source[0] + QPointF(source[1] + 2, 0), 6, 6)
        return
    along = (target[0] - source[0]) / (QLineF(source[0], target[0]).length() or 1)
    across, head = QPointF(-along.y(), along.x()), 5 + 1.5 * width
    offset = across * 2.5  # so that links in both directions can be told apart
    tip = target[0] + offset - along * (target[1] + 1)
    head_base = tip - along * head
    painter.drawLine(source[0] + offset + along * source[1], head_base)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon(QPolygonF([tip, head_base + across * head * 0.4, head_base - across * head * 0.4]))
