"""Pan, zoom, selection and export of the scatter plot, at their edges."""

from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QPoint, Qt

from explorer.ui import theme
from tests.support import sample, table
from tests.ui.driver import LEFT
from tests.ui.hosting import selected
from tests.ui.plots import drag, drag_pixels, move, pixels, point_of, wheel
from tests.ui.test_boundary_view import boundary
from tests.ui.test_visualize import SHIFT, visualize


@pytest.fixture
def view(app):
    return visualize(app, sample("iris"), "Plot").plot


def test_the_view_cannot_leave_the_data_and_a_double_click_shows_all(app, view):
    canvas = view.plot.canvas
    for _ in range(3):
        drag_pixels(app, view.plot, QPoint(700, 100), QPoint(100, 500))
    assert canvas.view.range == pytest.approx((1, 2, 1, 2))
    wheel(app, view.plot, QPoint(400, 300), -30)
    assert canvas.view.range.width == pytest.approx(8)
    app.qtbot.mouseDClick(canvas.viewport(), LEFT, pos=QPoint(400, 300))
    app.qtbot.mouseRelease(canvas.viewport(), LEFT, pos=QPoint(400, 300))
    assert canvas.view.range == (0, 1, 0, 1)


def test_the_middle_button_pans_with_any_tool_and_the_right_button_never_does(app, view):
    app.click(view.axes.tools.buttons["lasso"])
    path = QPoint(600, 200), QPoint(300, 200), QPoint(300, 400)
    drag_pixels(app, view.plot, *path, button=Qt.MouseButton.RightButton)
    assert view.plot.canvas.view.range == (0, 1, 0, 1)
    drag_pixels(app, view.plot, *path, button=Qt.MouseButton.MiddleButton)
    assert view.plot.canvas.view.range.left > 0.2
    assert selected(app) == []


def test_a_drag_selects_after_the_menu_has_taken_the_right_button_s_release(app, view):
    app.qtbot.mousePress(view.plot.canvas.viewport(), Qt.MouseButton.RightButton, pos=QPoint(600, 200))
    drag(app, view.plot, (0.9, 0.05), (2.5, 0.8), modifier=SHIFT)
    app.qtbot.mouseRelease(app.window, Qt.MouseButton.RightButton)
    assert selected(app) == list(range(50))


@pytest.mark.parametrize("start", ["on the legend", "on an axis"])
def test_a_rectangle_may_start_outside_the_axes(app, view, start):
    area = view.plot.canvas.area().toRect()
    corners = [area.topRight() + QPoint(8, -15), area.bottomLeft() + QPoint(-15, -2)]
    drag_pixels(app, view.plot, *corners[:: 1 if start == "on the legend" else -1], modifier=SHIFT)
    assert selected(app) == list(range(150))


def test_a_point_stays_visible_in_the_deepest_zoom(app):
    plot = visualize(app, table({"x": [0, 1, 2], "y": [0, 1, 2], "c": list("bab")})).plot.plot
    for _ in range(90):
        app.qtbot.keyClick(plot.canvas, Qt.Key.Key_Plus)
    assert plot.canvas.view.range.width < 2e-11
    centre, code = point_of(plot, 1, 1), plot.cloud.colouring.codes[1]
    shown = pixels(plot.canvas.grab().toImage())[centre.y(), centre.x()]
    assert tuple(shown) == theme.class_colour(int(code)).getRgb()[:3]


def test_the_hover_ring_is_shown_but_not_exported(app, view):
    plot = view.plot
    on_screen, exported = plot.canvas.grab().toImage(), plot.picture()
    move(plot.canvas.viewport(), point_of(plot, 6.9, 2.3))
    assert plot.canvas.grab().toImage() != on_screen
    assert plot.picture() == exported


def test_names_and_labels_are_drawn_as_plain_text(app):
    data = table({"<b>x</b>": [1, 2], "a &amp; b": ["<i>p", "q"], "c": ["<u>r", "s"]})
    drawing = ElementTree.fromstring(visualize(app, data).plot.plot.canvas.picture().encoded(".svg"))
    texts = {text.text.strip() for text in drawing.findall(".//{*}text")}
    assert {"<b>x</b>", "a &amp; b", "<i>p", "<u>r"} <= texts


def test_an_exported_boundary_is_clipped_to_the_axes(app):
    canvas = boundary(app, "J48", sample("iris")).plot.canvas
    area = canvas.area()
    drawing = ElementTree.fromstring(canvas.picture().encoded(".svg"))
    clipped = [group for group in drawing.findall(".//{*}g[@clip-path]") if group.findall(".//{*}image")]
    assert clipped
    beside = pixels(canvas.picture().image())[round(2 * area.top()) :, round(2 * area.right()) + 4 :]
    assert (beside[: round(2 * area.height())] == 255).all()
