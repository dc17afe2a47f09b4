"""The base of every plot, through the charts and the histogram that stand on it."""

import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor

from explorer.data.schema import Attribute
from explorer.learners.sections import Chart, Series
from explorer.presentation.plots.scale import Scale
from explorer.ui import theme
from explorer.ui.views.sections.chart import ChartView
from explorer.ui.views.sections.page import SectionsView
from explorer.ui.widgets.plot import Plot
from tests.ui.hosting import host
from tests.ui.plots import chart_point

X = np.array([0.0, 1, 2])


def chart_of(*series, text="x"):
    return Chart(text, text, text, series, text)


def share_of_colour(image, colour):
    pixels = np.frombuffer(image.constBits(), np.uint32)
    return np.mean(pixels == QColor(colour).rgb())


def test_markup_in_any_label_stays_text(app):
    view = host(app, lambda _: ChartView("chart"), (470, 300))
    view.set_chart(chart_of(Series("<b>a", X, X), Series("b", X, X), text="<b>a"))
    # The title, the caption, both axes and the legend.
    assert view.picture().encoded(".svg").count(b"&lt;b&gt;a") == 5


def test_nominal_labels_are_shortened_and_numbers_are_not(app):
    plot = host(app, lambda _: Plot("plot"), (260, 200))
    plot.x_axis.set_scale(Scale.of(Attribute("x", "nominal", ("a long label " * 5, "b")), X[:2]))
    plot.y_axis.set_scale(Scale.of(Attribute("y"), X * 1e7))
    plot.lay_out()
    first, second = (tick.text for tick in plot.x_axis.ticks)
    assert first.startswith("a long") and first.endswith("…") and second == "b"
    assert "20,000,000" in [tick.text for tick in plot.y_axis.ticks]


@pytest.mark.parametrize("style", ["line", "points"])
def test_lines_and_markers_grow_with_an_exported_image(app, style):
    view = host(app, lambda _: ChartView("chart"), (470, 300))
    view.set_chart(chart_of(Series("", X, np.ones(3), style)))
    small, large = (share_of_colour(view.picture().image(scale), theme.LIGHT.accent) for scale in (4, 8))
    assert small > 0
    assert large == pytest.approx(small, rel=0.25)


def test_a_chart_on_a_page_follows_the_theme_and_exports_as_shapes(app):
    page = host(app, lambda _: SectionsView("page"), (470, 400))
    page.set_sections([Chart("", "across", "up", (Series("", X, X, "bars"), Series("", X, X, "points")))])
    for colours in (theme.LIGHT, theme.DARK):
        theme.apply(colours)
        assert share_of_colour(page.viewport().grab().toImage(), colours.surface) > 0.7
    drawing = page.picture().encoded(".svg")
    assert b"across" in drawing and b"<image" not in drawing
    assert page.picture().encoded(".pdf").startswith(b"%PDF")


def test_a_chart_can_be_replaced_many_times(app):
    view = host(app, lambda _: ChartView("chart"), (470, 300))
    for count in range(1, 40):
        x = np.arange(count, dtype=float)
        view.set_chart(chart_of(Series("", x, x**2, "line and points", x)), count - 1)
        view.picture().image(1)
    assert view.hit(chart_point(view, 38)).tip == "x: 38\nx: 1444 ± 38"


def test_the_chosen_bar_of_a_histogram_is_highlighted(app):
    app.open_sample("weather.nominal")
    histogram = app.tab("Preprocess").detail.histogram
    for bar in (0, 1):
        app.press(histogram, Qt.Key.Key_Right)
        image = histogram.grab().toImage()
        corners = [(strip.topLeft() + QPointF(3, 3)).toPoint() for strip in histogram.strips()]
        highlighted = [image.pixelColor(corner) == QColor(theme.LIGHT.highlight) for corner in corners]
        assert highlighted == [each == bar for each in range(3)]


def test_the_tab_key_leaves_a_plot(app):
    app.open_sample("iris")
    histogram = app.tab("Preprocess").detail.histogram
    histogram.setFocus()
    assert histogram.hasFocus()
    app.press(histogram, Qt.Key.Key_Tab)
    assert not histogram.hasFocus()


def test_the_window_can_show_before_pyqtgraph_is_imported():
    code = "import sys, explorer.ui.shell.app; sys.exit('pyqtgraph' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
