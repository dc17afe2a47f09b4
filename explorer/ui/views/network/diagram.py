"""A drawing of a network: a column of circles for each layer, and a line for each weight."""

import itertools

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QToolTip

from explorer.presentation.neural_network import NetworkFigure, Node
from explorer.ui import theme
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.painted_view import PaintedView
from explorer.ui.widgets.text_painting import CENTRE, LEFT, RIGHT, one_line, translucent, write

_MARGIN = 10
_MAX_RADIUS = 12
_MAX_LINES = 1500
"""More lines could not be told apart, and would take long to paint."""
_STEPS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class NetworkDiagram(PaintedView):
    chosen_changed = Signal()

    def __init__(self) -> None:
        super().__init__("Network")
        self.figure: NetworkFigure | None = None
        self.chosen: Node | None = None
        """If there is one, only its lines are drawn."""
        self.centres: list[dict[int, QPointF]] = []
        """For each layer, the nodes that are drawn."""
        self._radius = self._name_width = self._column_width = 0.0

    def set_figure(self, figure: NetworkFigure) -> None:
        if self.figure is None or self.figure.names != figure.names:
            self.chosen = None
        self.figure = figure
        self.arrange()

    def arrange(self) -> None:
        if (figure := self.figure) is None:
            return
        metrics, layers = self.fontMetrics(), len(figure.names)
        top, width = 2 * metrics.height() + _MARGIN, self.viewport().width()
        height = max(self.viewport().height() - top - _MARGIN, metrics.height())
        most = min(height // metrics.height(), int((_MAX_LINES / (layers - 1)) ** 0.5))
        places = [figure.strongest(layer, most).tolist() for layer in range(layers)]
        names = [one_line(figure.names[layer][place]) for layer in (0, -1) for place in places[layer]]
        self._name_width = min(max(map(metrics.horizontalAdvance, names)) + 2, width / 4)
        left = self._name_width + _MAX_RADIUS + 2 * _MARGIN
        self._column_width = max(width - 2 * left, 1) / (layers - 1)
        self._radius = min(_MAX_RADIUS, 0.4 * height / max(map(len, places)), self._column_width / 3)
        self.centres = [
            {
                place: QPointF(left + layer * self._column_width, top + height * (rank + 0.5) / len(own))
                for rank, place in enumerate(own)
            }
            for layer, own in enumerate(places)
        ]
        self.viewport().update()

    def paint(self, painter: QPainter) -> None:
        if figure := self.figure:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_lines(painter, figure)
            for layer, centres in enumerate(self.centres):
                self._paint_heading(painter, figure, layer)
                for place in centres:
                    self._paint_node(painter, figure, (layer, place))

    def _paint_lines(self, painter: QPainter, figure: NetworkFigure) -> None:
        colours = theme.colours.value
        for layer, (before, after) in enumerate(itertools.pairwise(self.centres)):
            widest = 4 if self.chosen or len(before) * len(after) < 100 else 2
            for (source, start), (node, end) in itertools.product(before.items(), after.items()):
                if self.chosen in (None, (layer, source), (layer + 1, node)):
                    weight = float(figure.layers[layer][node, 1 + source])
                    share = min(abs(weight) / figure.largest_weight, 1)
                    colour = translucent(colours.accent if weight > 0 else colours.error, 0.12 + 0.8 * share)
                    painter.setPen(QPen(colour, max(widest * share, 1)))
                    painter.drawLine(start, end)

    def _paint_heading(self, painter: QPainter, figure: NetworkFigure, layer: int) -> None:
        drawn, total, height = len(self.centres[layer]), len(figure.names[layer]), self.fontMetrics().height()
        title = "Inputs" if layer == 0 else "Outputs" if layer == len(self.centres) - 1 else "Hidden"
        x = next(iter(self.centres[layer].values()), QPointF()).x()
        area = QRectF(x - self._column_width / 2, _MARGIN / 2, self._column_width, height)
        write(painter, area, title, CENTRE, theme.colours.value.text)
        if drawn < total:
            write(painter, area.translated(0, height), f"{drawn} of {total:,}", CENTRE)

    def _paint_node(self, painter: QPainter, figure: NetworkFigure, node: Node) -> None:
        (layer, place), colours = node, theme.colours.value
        centre, is_output = self.centres[layer][place], layer == len(self.centres) - 1
        colour = theme.class_colour(place) if is_output and figure.has_classes else QColor(colours.muted)
        value = 0.0 if figure.values is None else min(max(float(figure.values[layer][place]), -1), 1)
        painter.setBrush(
            theme.blend(QColor(colours.surface), QColor(colours.error) if value < 0 else colour, abs(value))
        )
        painter.setPen(QPen(QColor(colours.text), 3) if node == self.chosen else QPen(colour, 1.6))
        painter.drawEllipse(centre, self._radius, self._radius)
        if layer == 0 or is_output:
            gap = self._radius + _MARGIN / 2
            left = centre.x() + gap if is_output else centre.x() - gap - self._name_width
            area = QRectF(left, centre.y() - _MAX_RADIUS, self._name_width, 2 * _MAX_RADIUS)
            write(painter, area, figure.names[layer][place], LEFT if is_output else RIGHT, colours.text)

    def _node_at(self, point: QPointF) -> Node | None:
        nodes = ((layer, *each) for layer, centres in enumerate(self.centres) for each in centres.items())
        near = ((layer, place) for layer, place, c in nodes if QLineF(point, c).length() <= self._radius + 2)
        return next(near, None)

    def _choose(self, node: Node | None) -> None:
        self.chosen = node
        self.viewport().update()
        self.chosen_changed.emit()

    def click(self, point: QPointF) -> None:
        node = self._node_at(point)
        self._choose(None if node == self.chosen else node)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        node = self._node_at(event.position())
        text = self.figure.describe(node) if self.figure and node else ""
        QToolTip.showText(event.globalPosition().toPoint(), tooltip(text), self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = _STEPS.get(Qt.Key(event.key()))
        if event.key() == Qt.Key.Key_Escape and self.chosen:
            self._choose(None)
        elif step and self.centres:
            self._choose(self._neighbour(*step))
        else:
            event.ignore()

    def _neighbour(self, across: int, down: int) -> Node:
        if self.chosen is None or self.chosen[1] not in self.centres[self.chosen[0]]:
            return 0, next(iter(self.centres[0]))
        layer, place = self.chosen
        rank = list(self.centres[layer]).index(place) + down
        layer = min(max(layer + across, 0), len(self.centres) - 1)
        places = list(self.centres[layer])
        return layer, places[min(max(rank, 0), len(places) - 1)]
