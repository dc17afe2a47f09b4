"""The widget that shows a tree, and handles zooming, dragging, clicks and keys."""

import numpy as np
from PySide6.QtCore import QElapsedTimer, QEvent, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from explorer.core.arrays import Floats
from explorer.presentation.tree.details import rows_text, rule_text
from explorer.presentation.tree.figure import BARELY_LEGIBLE, LARGEST_FIT, LEGIBLE, MARGIN, MAX_MEASURED
from explorer.presentation.tree.scene import Scene
from explorer.ui import theme
from explorer.ui.views.tree.camera import Camera, pair
from explorer.ui.views.tree.overview import Overview
from explorer.ui.views.tree.painting import Marks, TreePainter, class_heading
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.export import Picture
from explorer.ui.widgets.panel import watch
from explorer.ui.widgets.plot_legend import Heading, Legend

Key = Qt.Key
_ZOOM_STEP = 1.25
_PAN_STEP = 80
_MIN_HEIGHT_FOR_LEGEND = 200
_LONGEST_TIP = 700
_SILHOUETTE_PICTURE = (1600.0, 900.0)
_ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}


class TreeCanvas(QWidget):
    chosen = Signal(object)
    """The user selected this item, or None."""
    toggled = Signal(int)
    """The user wants this item collapsed or expanded."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Tree diagram")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.camera = Camera()
        self.marks = Marks()
        self.tree: TreePainter | None = None
        self.is_fitted = True
        """Until the user zooms or drags, the picture follows the size of the tree and of the window."""
        self._min_zoom = BARELY_LEGIBLE
        self._reading_zoom = 0.0
        """The minimum zoom while a node's details take up space, so that the tree stays readable."""
        self._drag_start: tuple[QPointF, Floats] | None = None
        self._has_dragged = False
        self._legend = Legend(Heading(), QRectF(), self.font())
        self._corner = QPointF()
        """Where the camera's view begins, below the legend."""
        self._since_click = QElapsedTimer()
        self.overview = Overview(self)
        self.overview.pointed.connect(lambda point: self._move_to(point, self.camera.view / 2))
        watch(self, theme.colours, lambda: self.set_scene(self.tree.scene, self.marks) if self.tree else None)

    def minimumSizeHint(self) -> QSize:
        return QSize(160, 110)

    def set_scene(self, scene: Scene, marks: Marks, anchors: tuple[int, int] = (0, 0)) -> None:
        """`anchors` are an old item and a new one. Unless fitted, the new takes the old one's place."""
        place = self.camera.to_view(self.tree.figure.centres[anchors[0]]) if self.tree else None
        self.tree = TreePainter(scene)
        self.set_marks(marks)
        self.camera.figure = np.array(scene.figure.size)
        self._measure_view()
        if self.is_fitted or place is None:
            self._fit()
        else:
            self.camera.pin(scene.figure.centres[anchors[1]], place)
        self._moved()

    def set_marks(self, marks: Marks) -> None:
        if (marks.selected is None) != (self.marks.selected is None):
            self._reading_zoom = 0 if marks.selected is None else min(self.camera.zoom, LEGIBLE)
        self.marks = marks
        self.update()

    def fit(self, legibly: bool = False) -> None:
        """Show all of the tree or, if `legibly`, as much as can be read."""
        self.is_fitted, self._min_zoom, self._reading_zoom = True, BARELY_LEGIBLE if legibly else 0, 0
        self._fit()
        self._moved()

    def show_item(self, item: int, legibly: bool = False) -> None:
        if not self.tree:
            return
        if legibly and self.camera.zoom < BARELY_LEGIBLE:
            self.is_fitted, self.camera.zoom = False, LEGIBLE
            self.camera.pin(self.tree.figure.centres[item], self.camera.view / 2)
        self._bring_into_view(item)
        self._moved()

    def place_of(self, item: int) -> QPointF:
        assert self.tree
        return QPointF(*self.camera.to_view(self.tree.figure.centres[item]).tolist()) + self._corner

    def item_at(self, place: QPointF) -> int | None:
        """An item's label and badge count as part of it, and so do a few pixels around it."""
        if not self.tree:
            return None
        figure, point = self.tree.figure, self.camera.to_figure(pair(place - self._corner))
        low, high = np.minimum(figure.boxes, figure.labels)[:, :2], figure.boxes[:, 2:]
        gaps = (np.maximum(np.maximum(low - point, point - high), 0) * self.camera.scale).max(axis=1)
        nearest = int(gaps.argmin())
        return nearest if gaps[nearest] <= 3 or self._is_on_badge(nearest, place) else None

    def picture(self, scene: Scene) -> Picture:
        """The whole figure at its natural size or, if it has too many items to read, its silhouette."""
        size = np.array(scene.figure.size)
        camera = Camera(
            size, np.array(_SILHOUETTE_PICTURE) if len(scene.figure.outline) > MAX_MEASURED else size
        )
        camera.fit()
        width = max(camera.view[0], 200)
        legend = Legend(class_heading(scene), QRectF(MARGIN, MARGIN / 2, width - 2 * MARGIN, 0), self.font())
        top = legend.height + MARGIN / 2

        def paint(painter: QPainter) -> None:
            legend.paint(painter)
            painter.translate((width - camera.view[0]) / 2, top)
            TreePainter(scene).paint(painter, camera, Marks())

        return Picture(self, QSizeF(round(width), round(camera.view[1] + top)), paint)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.value.surface))
            if self.tree:
                self._legend.paint(painter)
                painter.translate(self._corner)
                painter.setClipRect(QRectF(0, 0, *self.camera.view.tolist()))
                self.tree.paint(painter, self.camera, self.marks)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.tree:
            self._measure_view()
            if self.is_fitted:
                self._fit()
            elif self.marks.selected is not None:
                self._bring_into_view(self.marks.selected)
            self._moved()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if abs(turn.x()) > abs(turn.y()):
            self._pan(np.array([turn.x() / 2, 0]))
        else:
            self._zoom(_ZOOM_STEP ** (turn.y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            self._drag_start = event.position(), self.camera.to_figure(pair(event.position()))
            self._has_dragged = False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag_start is None:
            is_over = self.item_at(event.position()) is not None
            self.setCursor(Qt.CursorShape.PointingHandCursor if is_over else Qt.CursorShape.OpenHandCursor)
            return
        pressed, held = self._drag_start
        self._has_dragged |= (
            event.position() - pressed
        ).manhattanLength() >= QApplication.startDragDistance()
        if self._has_dragged:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self._move_to(held, pair(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag_start, self._drag_start = self._drag_start, None
        if drag_start is None or self._has_dragged or event.button() != Qt.MouseButton.LeftButton:
            return
        item = self.item_at(event.position())
        if item is not None and self._is_on_badge(item, event.position()):
            self.toggled.emit(item)
        else:
            self._since_click.start()
            self.chosen.emit(item)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Use the item of the first click, because opening the details may have moved or covered it."""
        is_second = self._since_click.isValid() and not self._since_click.hasExpired(
            QApplication.doubleClickInterval()
        )
        if is_second and self.marks.selected is not None:
            self.toggled.emit(self.marks.selected)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, selected = event.key(), self.marks.selected
        if key in _ARROWS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._pan(-_PAN_STEP * np.array(_ARROWS[Key(key)], float))
        elif key in _ARROWS:
            self._select_neighbour(*_ARROWS[Key(key)])
        elif key in (Key.Key_Space, Key.Key_Return, Key.Key_Enter) and selected is not None:
            self.toggled.emit(selected)
        elif key in (Key.Key_Plus, Key.Key_Equal, Key.Key_Minus):
            about = QRectF(self.rect()).center() if selected is None else self.place_of(selected)
            self._zoom(_ZOOM_STEP ** (-1 if key == Key.Key_Minus else 1), about)
        elif key == Key.Key_0:
            self.fit()
        elif key == Key.Key_Home:
            self.chosen.emit(0)
        elif key == Key.Key_Escape and selected is not None:
            self.chosen.emit(None)
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            # With a node selected, Escape deselects it, and does not trigger the window's Stop.
            event.setAccepted(event.key() == Key.Key_Escape and self.marks.selected is not None)
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            item = self.item_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), "" if item is None else tooltip(self.describe(item)), self)
            return True
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self._zoom(1 + event.value(), event.position())
            return True
        return super().event(event)

    def describe(self, item: int) -> str:
        assert self.tree
        source, nodes = self.tree.figure.source, self.tree.outline.nodes(item)
        rule = rule_text(source, nodes)
        return (
            f"{rule if len(rule) <= _LONGEST_TIP else '…' + rule[-_LONGEST_TIP:]}\n{rows_text(source, nodes)}"
        )

    def _select_neighbour(self, right: int, down: int) -> None:
        if not self.tree:
            return
        shown, item = self.tree.outline, self.marks.selected
        across, along = (down, right) if self.tree.figure.is_sideways else (right, down)
        if item is None:
            self.chosen.emit(0)
        elif along > 0 and shown.hidden[item]:
            self.toggled.emit(item)
        elif along > 0 and (children := shown.children(item)):
            self.chosen.emit(children[0])
        elif along < 0 and item:
            self.chosen.emit(int(shown.parent[item]))
        elif across and 0 <= item + across < len(shown) and shown.depth[item + across] == shown.depth[item]:
            self.chosen.emit(item + across)

    def _is_on_badge(self, item: int, place: QPointF) -> bool:
        assert self.tree
        point = QPointF(*self.camera.to_figure(pair(place - self._corner)).tolist())
        return bool(self.tree.outline.hidden[item]) and self.tree.hidden_badge(item).contains(point)

    def _measure_view(self) -> None:
        assert self.tree
        heading = class_heading(self.tree.scene) if self.height() >= _MIN_HEIGHT_FOR_LEGEND else Heading()
        self._legend = Legend(heading, QRectF(8, 4, self.width() - 16, 0), self.font())
        self._corner = QPointF(0, self._legend.height + 4 if self._legend.height else 0)
        self.camera.view = np.maximum([self.width(), self.height() - self._corner.y()], 1.0)

    def _fit(self) -> None:
        if not self.tree:
            return
        self.camera.fit(max(self._min_zoom, self._reading_zoom), LARGEST_FIT * theme.text_scale())
        path_end = self.tree.outline.node_items[list(self.tree.scene.path[-1:])].tolist()
        for item in (0, *path_end, self.marks.selected):
            if item is not None and item >= 0:
                self._bring_into_view(item)
        self.camera.close_gaps()

    def _bring_into_view(self, item: int) -> None:
        assert self.tree
        figure = self.tree.figure
        low, high = np.minimum(figure.boxes[item], figure.labels[item])[:2], figure.boxes[item, 2:]
        self.camera.bring_into_view(
            np.maximum(low - 3 * MARGIN, 0), np.minimum(high + 3 * MARGIN, figure.size)
        )

    def _zoom(self, factor: float, place: QPointF) -> None:
        if self.tree:
            self.is_fitted = False
            self.camera.zoom_by(factor, pair(place - self._corner))
            self._moved()

    def _pan(self, step: Floats) -> None:
        self._move_to(np.zeros(2), self.camera.shift + step)

    def _move_to(self, point: Floats, place: Floats) -> None:
        self.is_fitted = False
        self.camera.pin(point, place)
        self._moved()

    def _moved(self) -> None:
        if self.tree:
            self.overview.follow(self.tree, self.camera)
        self.update()
