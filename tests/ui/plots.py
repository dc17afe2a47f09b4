"""Using a scatter plot as a person does."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from explorer.workspace.document import OpenData
from tests.ui.driver import LEFT

PLAIN, NO_BUTTON = Qt.KeyboardModifier.NoModifier, Qt.MouseButton.NoButton


def load(app, data):
    app.workspace.document.load("Loading", lambda progress: OpenData(data, data))
    app.settle()


def point_of(plot, x, y):
    """Where these values of the two attributes are drawn."""
    x_scale, y_scale = plot.cloud.scales
    return plot.canvas.to_pixel(float(x_scale.coordinates(x)), float(y_scale.coordinates(y))).toPoint()


def chart_point(view, index):
    """Where a point of a chart's first series is drawn."""
    x, y = view.coordinates(view.series[0])
    return view.to_pixel(x[index], y[index])


def block_point(block, index):
    """The same for a chart on a page, from the corner of its block."""
    return block.body.topLeft() + chart_point(block._renderer.view(block), index)


def click_row(app, plot, position):
    x, y = plot.cloud.x.coordinates[position], plot.cloud.y.coordinates[position]
    app.click(plot.canvas.viewport(), plot.canvas.to_pixel(x, y).toPoint())


def move(widget, point, held=NO_BUTTON, modifier=PLAIN):
    at = QPointF(point)
    QApplication.sendEvent(
        widget, QMouseEvent(QMouseEvent.Type.MouseMove, at, widget.mapToGlobal(at), NO_BUTTON, held, modifier)
    )


def drag(app, plot, *values, modifier=PLAIN):
    drag_pixels(app, plot, *(point_of(plot, *each) for each in values), modifier=modifier)


def drag_pixels(app, plot, first, *rest, button=LEFT, modifier=PLAIN):
    app.qtbot.mousePress(plot.canvas.viewport(), button, modifier, first)
    for point in rest:
        move(plot.canvas.viewport(), point, button, modifier)
    app.qtbot.mouseRelease(plot.canvas.viewport(), button, modifier, rest[-1])
    app.settle()


def wheel(app, plot, point, notches):
    at, turn = QPointF(point), QPoint(0, 120 * notches)
    event = QWheelEvent(
        at, plot.canvas.mapToGlobal(at), QPoint(), turn, NO_BUTTON, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(plot.canvas.viewport(), event)
    app.settle()


def pixels(image):
    """Indexed [row, column], as red, green and blue."""
    plain = image.convertToFormat(image.Format.Format_RGBA8888)
    return np.array(plain.constBits()).reshape(plain.height(), plain.width(), 4)[..., :3].astype(float)
