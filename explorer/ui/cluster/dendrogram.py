"""The tree of a hierarchical clustering, with a cut that can be dragged."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPen
from PySide6.QtWidgets import QToolTip

from explorer.core.arrays import Ints
from explorer.core.text.number_format import counted, significant
from explorer.data.selection import Selection
from explorer.learners.clustering.hierarchical.clusterer import HierarchicalModel
from explorer.presentation.plots.dendrogram import ABOVE_CUT, MAX_MERGES, Dendrogram
from explorer.presentation.plots.ticks import Tick
from explorer.ui import theme
from explorer.ui.cluster.views import run_or_placeholder
from explorer.ui.views.scatter.items import curve
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.plot import BarGraph, Plot
from explorer.ui.widgets.plot_legend import Heading, swatch_key
from explorer.ui.widgets.text_painting import translucent
from explorer.workspace.workspace import Workspace

_REACH = 6
"""How near the pointer must be to a line, in pixels."""
_MAX_NUMBERED_ROWS, _MAX_KEYS, _MAX_COLOURS = 30, 12, 60


class DendrogramPlot(Plot):
    cut_moved = Signal(int)
    """The number of clusters that the cut now leaves."""
    node_clicked = Signal(object)
    """The node, or None for a click on nothing."""

    def __init__(self) -> None:
        super().__init__("Dendrogram")
        self.dendrogram: Dendrogram | None = None
        self.count, self.cut = 1, 1.0
        self.is_dragging = False
        self._selected_rows: Ints = np.empty(0, np.int32)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.set_grid(x=False, y=False)

    def show_model(self, model: HierarchicalModel, row_ids: Ints) -> None:
        """`row_ids` are those of the training rows."""
        if self.dendrogram is None or self.dendrogram.tree is not model.tree:
            self.dendrogram, self.is_dragging = Dendrogram.of(model.tree), False
            self.cut = self.dendrogram.cut_at(model.cluster_count)
            self.y_axis.set_scale(self.dendrogram.scale)
            numbered = model.tree.leaves.tolist() if len(row_ids) <= _MAX_NUMBERED_ROWS else []
            ticks = [Tick(float(self.dendrogram.x[row]), str(row_ids[row] + 1)) for row in numbered]
            self.x_axis.set_title("Row" if numbered else counted(len(row_ids), "row"))
            self.x_axis.set_tick_finder(lambda *_: ticks, is_dense=True)
        if not self.is_dragging:  # a result may be for a place that the pointer has left
            self.count = model.cluster_count
            if self.dendrogram.count_at(self.cut) != self.count:
                self.cut = self.dendrogram.cut_at(self.count)
        self._draw()

    def mark_rows(self, rows: Ints) -> None:
        self._selected_rows = rows
        self._draw()

    def apply_theme(self) -> None:
        super().apply_theme()
        self._draw()

    def _draw(self) -> None:
        self.view_box.clear()
        if (dendrogram := self.dendrogram) is None:
            return
        tree, colours, add = dendrogram.tree, theme.colours.value, self.view_box.addItem
        if len(rows := self._selected_rows[self._selected_rows < tree.row_count]):
            is_selected = np.bincount(tree.starts[rows], minlength=tree.row_count)
            edges = np.flatnonzero(np.diff(is_selected, prepend=0, append=0)) / tree.row_count
            shade = translucent(QColor(colours.accent), 0.16)
            add(BarGraph(x0=edges[::2], x1=edges[1::2], y0=0, y1=1, brush=shade))
        (x, y), clusters = dendrogram.branches, dendrogram.branch_clusters(self.count)
        codes = np.where(clusters == ABOVE_CUT, ABOVE_CUT, clusters % _MAX_COLOURS)
        for code in np.unique(codes).tolist():
            colour = QColor(colours.muted) if code == ABOVE_CUT else theme.class_colour(code)
            add(curve(x[codes == code].ravel(), y[codes == code].ravel(), QPen(colour, 1.3)))
        pen = QPen(QColor(colours.text), 1.6, Qt.PenStyle.DashLine)
        add(curve([0, 1], [self.cut, self.cut], pen))
        keys = [
            swatch_key(str(c), theme.class_colour(c)) for c in range(self.count * (self.count <= _MAX_KEYS))
        ]
        detail = (
            f"cut at {significant(max(float(dendrogram.scale.numbers(self.cut)), dendrogram.scale.low), 3)}"
        )
        caption = "Drag the dashed line to cut elsewhere. Click a branch to select its rows."
        caption += f" The last {MAX_MERGES} merges are drawn." * (len(tree.heights) > MAX_MERGES)
        self.set_texts(Heading(counted(self.count, "cluster"), detail, keys), caption)

    def _is_on_cut(self, pixel: QPointF) -> bool:
        return abs(self.to_pixel(0, self.cut).y() - pixel.y()) <= _REACH

    def _node_at(self, pixel: QPointF) -> int | None:
        point, area = self.from_pixel(pixel), self.area()
        reach = _REACH / area.width(), _REACH / area.height()
        return self.dendrogram.node_near(point.x(), point.y(), *reach) if self.dendrogram else None

    def _move_cut(self, y: float, count: int) -> None:
        is_changed, self.cut, self.count = count != self.count, y, count
        self._draw()
        if is_changed:
            self.cut_moved.emit(count)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.is_dragging = self._is_on_cut(event.position())
            if not self.is_dragging:
                self.node_clicked.emit(self._node_at(event.position()))

    mouseDoubleClickEvent = mousePressEvent

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (dendrogram := self.dendrogram) is None:
            return
        cursor, tip, tree = Qt.CursorShape.SizeVerCursor, "", dendrogram.tree
        if self.is_dragging:
            y = min(max(self.from_pixel(event.position()).y(), float(dendrogram.y[0])), 0.995)
            self._move_cut(y, dendrogram.count_at(y))
        elif not self._is_on_cut(event.position()):
            node = self._node_at(event.position())
            cursor = Qt.CursorShape.ArrowCursor if node is None else Qt.CursorShape.PointingHandCursor
            if node is not None and node >= tree.row_count:
                tip = f"{tree.sizes[node]:,} rows, merged at {significant(tree.node_heights[node], 3)}"
        self.viewport().setCursor(cursor)
        QToolTip.showText(event.globalPosition().toPoint(), tip, self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.is_dragging = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()))
        if step and self.dendrogram:
            count = min(max(self.count + step, 1), self.dendrogram.tree.row_count)
            self._move_cut(self.dendrogram.cut_at(count), count)
        else:
            event.ignore()


class DendrogramView(Panel):
    title = "Dendrogram"

    @staticmethod
    def applies_to(result: Any) -> bool:
        return isinstance(result.model, HierarchicalModel)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._state = workspace.cluster
        self._row_ids: Ints = np.empty(0, np.int32)
        self.plot = DendrogramPlot()
        self.plot.cut_moved.connect(self._cut)
        self.plot.node_clicked.connect(self._select)
        self.set_content(self.plot)
        self.follow(self._refresh, self._state.history.shown, workspace.selection)

    def picture(self) -> QImage | None:
        return self.plot.picture().image() if self._state.run else None

    def _refresh(self) -> None:
        run = run_or_placeholder(self, "the tree of its merges")
        if run and isinstance(run.model, HierarchicalModel):
            self._row_ids = run.data.row_ids[run.data.weights > 0]
            self.show_content()
            self.plot.show_model(run.model, self._row_ids)
            is_selected = self.workspace.selection.value.among(self._row_ids) & self._state.is_linked
            self.plot.mark_rows(np.flatnonzero(is_selected).astype(np.int32))

    def _cut(self, count: int) -> None:
        if run := self._state.run:
            self._state.scheme.set(run.clusterer.replace(cluster_count=count))

    def _select(self, node: int | None) -> None:
        if self._state.is_linked and self.plot.dendrogram:
            rows = slice(0) if node is None else self.plot.dendrogram.tree.rows_under(node)
            self.workspace.selection.set(Selection(np.unique(self._row_ids[rows]), self))
