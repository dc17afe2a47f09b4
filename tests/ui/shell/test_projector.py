"""Larger text, a view that fills the window, pictures for slides, and a calm window."""

import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QFileDialog

from explorer.ui import theme
from explorer.ui.shell.projector import set_text_size
from tests.support import sample_path
from tests.ui.classify.steps import cells, open_classify, paste_learner, view
from tests.ui.student import choose


def test_one_key_fills_the_window_and_brings_the_rest_back(app):
    choose(app, "AdaBoost, round by round")
    tab = app.bench.tabs["Classify"]
    canvas = tab.panes.views["Boundary"].plot.canvas
    usual = canvas.size()
    app.press(app.window, Qt.Key.Key_F11)
    assert canvas.height() > 1.4 * usual.height() and canvas.width() > 1250 and tab.headline.isVisible()
    app.press(app.window, Qt.Key.Key_F11)
    assert canvas.size() == usual and app.bench.guide.isVisible() and tab.settings.isVisible()


def test_the_pane_with_the_focus_stays_alone_through_a_new_result(app):
    tab = open_classify(app, "iris")
    tab.panes.views["Tree"].canvas.setFocus()
    app.press(app.window, Qt.Key.Key_F11)
    app.workspace.learner.set(app.workspace.learner.value.replace(min_rows=9))
    app.settle()
    assert [pane.isVisible() for pane in tab.panes.panes] == [False, True]
    app.menu("View", "Preprocess")
    app.tab("Classify")
    assert [pane.isVisible() for pane in tab.panes.panes] == [True, True]


def test_text_grows_everywhere_and_still_fits(app):
    tab = open_classify(app, "iris")

    def sizes():
        return (
            tab.headline.score.fontMetrics().height(),
            tab.runs.table.rowHeight(0),
            tab.panes.views["Output"].page._line_height,
        )

    usual = sizes()
    try:
        set_text_size(150)
        app.settle()
        assert all(now > 1.25 * before for now, before in zip(sizes(), usual, strict=True))
        assert app.window.width() == 1280
    finally:
        set_text_size(100)
    app.settle()
    assert sizes() == usual


def test_a_roc_picture_is_light_square_and_well_named(app, tmp_path, monkeypatch):
    theme.apply(theme.DARK)
    open_classify(app, "diabetes")
    app.click("Start")
    paste_learner(app, "NaiveBayes")
    chart, offered = view(app, "Curves").chart, []
    usual = chart.area()
    monkeypatch.setattr(
        QFileDialog,
        "getSaveFileName",
        lambda *given: offered.append(given[2]) or (str(tmp_path / "a.png"), ""),
    )
    chart.export_menu.actions()[1].trigger()
    app.settle()
    image = QImage(str(tmp_path / "a.png"))
    assert offered[0].endswith("diabetes-NaiveBayes-ROC.png") and image.pixelColor(1, 1) == QColor("white")
    assert image.width() == pytest.approx(image.height(), rel=0.1)
    assert [key.text.split()[0] for key in chart.heading.colours] == ["NaiveBayes", "J48"]
    assert theme.colours.value.is_dark and chart.area() == usual

    options = chart.export_menu.actions()[2].menu()
    options.aboutToShow.emit()
    options.actions()[2].trigger()
    chart.export_menu.actions()[1].trigger()
    assert QImage(str(tmp_path / "a.png")).height() == 2 * image.height()


def test_a_narrow_window_keeps_names_figures_and_labels_whole(app):
    choose(app, "Pruning a lot: breast cancer")
    tab = app.bench.tabs["Classify"]
    for spec in ("NaiveBayes", "OneR", "IBk", "ZeroR", "RandomForest"):
        paste_learner(app, spec)
        app.click("Start")
    table, page = tab.runs.table, view(app, "Output").page
    assert table.viewport().height() >= 5 * table.rowHeight(0) and "p " in tab.runs.verdict.text()
    assert all(
        table.columnWidth(c) > table.fontMetrics().horizontalAdvance(row[c]) + 6
        for row in cells(table)
        for c in (4, 5, 6)
    )
    assert page.text.lines[page.verticalScrollBar().value()].startswith("=== Classifier model")
    app.click(tab.settings.costs.opener)
    grid = tab.settings.costs.form.fields["matrix"].grid
    assert [grid.horizontalHeaderItem(n).text()[:4] for n in range(2)] == ["no-r", "recu"]
    assert app.bench.data_name.width() >= app.bench.data_name.sizeHint().width()
    app.open_sample("iris")
    attributes = app.tab("Preprocess").attributes.table
    assert attributes.horizontalHeader().length() <= attributes.viewport().width()
    assert attributes.columnWidth(0) > attributes.fontMetrics().horizontalAdvance("petallength")


def test_files_of_one_name_are_told_apart(app, tmp_path):
    for folder in ("2025", "2026"):
        (tmp_path / folder).mkdir()
        app.drop(shutil.copy(sample_path("iris"), tmp_path / folder))
        tab = app.tab("Classify")
        app.click("Start")
    assert [row[2] for row in cells(tab.runs.table)] == ["2025/iris", "2026/iris"]


@pytest.mark.parametrize(("typed", "rows"), [("2,5", 2), ("1,000", 1000), ("3,0", 3)])
def test_a_comma_never_multiplies_a_whole_number(app, typed, rows):
    form = open_classify(app, "iris").settings.learner.form
    app.type(form.fields["min_rows"].box, typed)
    assert app.workspace.learner.value.min_rows == rows
    assert ("Minimum rows per leaf must be a whole number" in form.error.text()) == (typed == "2,5")
    assert "-M" not in form.error.text()
