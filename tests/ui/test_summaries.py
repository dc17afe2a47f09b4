import pytest
from PySide6.QtCore import Qt

from tests.support import sample
from tests.ui.plots import load


def page(app, name, title):
    load(app, sample(name))
    pages = app.tab("Visualize").pages
    app.click_tab(pages.bar, title)
    return pages


def test_a_summary_shows_rates_or_means_and_a_bar_selects_its_rows(app):
    view = page(app, "weather.numeric", "Summary").summary
    assert view.table.sections[0].rows[1][:4] == ("overcast", 4, 4, 0)
    assert view.histogram.bars.lengths.tolist() == [1, 1, 1]
    app.click(view.shares)
    assert view.histogram.bars.lengths.tolist() == [1, 0.8, 1]
    app.click(view.histogram.viewport(), view.histogram.strips()[1].center().toPoint())
    assert app.workspace.selection.value.row_ids.tolist() == [2, 6, 11, 12]
    app.choose(view.attribute_box, "humidity")
    app.choose(view.by_box, "play")
    assert view.means.isVisible() and not view.shares.isVisible()
    assert view.summary.means.mean[:2] == pytest.approx([79.111, 86.2], abs=1e-3)


def test_a_cell_of_the_correlation_map_opens_its_pair_by_click_or_key(app):
    pages = page(app, "iris", "Correlations")
    plot = pages.correlations.plot
    app.click(plot.viewport(), plot.cell(2, 3).center().toPoint())
    axes = pages.plot.axes
    assert (axes.x_box.currentText(), axes.y_box.currentText()) == ("petallength", "petalwidth")
    app.click_tab(pages.bar, "Correlations")
    app.press(plot, Qt.Key.Key_Down)
    assert "Pearson's r: −0.11" in plot.accessibleDescription()
    app.press(plot, Qt.Key.Key_Return)
    assert (axes.x_box.currentText(), axes.y_box.currentText()) == ("sepallength", "sepalwidth")


def test_histograms_show_shares_on_request(app):
    load(app, sample("weather.nominal"))
    tab = app.tab("Preprocess")
    assert not tab.shares.isVisible()
    app.click_tab(tab.views, "Histograms")
    app.click(tab.shares)
    assert tab.gallery.tiles.bars[0].stacks(100)[0].tolist() == [0, 40, 100]
    app.click_tab(tab.views, "Attributes")
    assert tab.shares.isVisible() and tab.detail.histogram.bars.shows_shares
