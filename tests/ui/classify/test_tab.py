"""Choosing, tuning, testing and comparing learners in the Classify tab."""

import weakref

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

import explorer
from explorer.filters.registry import FILTERS
from explorer.learners.registry import LEARNERS
from explorer.ui.widgets.text import Text
from tests.support import sample_path
from tests.ui.classify.steps import cells, click_row, open_classify, paste_learner, view
from tests.ui.driver import LEFT

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def test_start_gives_wekas_report_beside_the_baseline_and_the_training_score(app):
    tab = open_classify(app, "diabetes")
    app.click("Start")
    assert tab.headline.score.text() == "73.8 % correct"
    assert [each.text() for each in tab.headline.figures if each.isVisible()] == [
        "baseline 65.1 %",
        "on training data 84.1 %",
        "39 nodes",
    ]
    assert "73.8281 %" in "\n".join(view(app, "Output").page.text.lines)
    assert cells(tab.runs.table)[0][:6] == ["1", "J48", "diabetes", "10-fold CV", "73.8 ± 5.7 %", "39 nodes"]


def test_the_slider_moves_score_and_text_and_the_reader_keeps_their_place(app):
    tab = open_classify(app, "diabetes")
    app.click("Start")
    page = view(app, "Output").page
    bar = page.verticalScrollBar()
    middle = bar.pageStep() // 2
    bar.setValue(page.text.lines.index("=== Summary ===") - middle)
    assert 0 < bar.value() < bar.maximum()
    length = len(page.text.lines)
    slider = tab.settings.learner.form.fields["confidence"].slider
    app.press(slider, Key.Key_PageDown)
    app.press(slider, Key.Key_Home)
    assert tab.headline.score.text() == "74.7 % correct"
    assert len(page.text.lines) < length
    assert page.text.lines[bar.value() + middle] == "=== Summary ==="
    assert [row[:2] for row in cells(tab.runs.table)] == [["1", "J48"], ["live", "J48 -C 0.001"]]
    assert "corrected resampled t-test" in tab.runs.verdict.text()


def test_without_live_a_change_waits_for_start(app):
    tab = open_classify(app, "iris")
    app.click("Live")
    app.pick(tab.settings.learner.picker, "oner")
    assert app.workspace.run.value.learner.spec == "J48"
    assert "Press Start" in tab.settings.notice.text()
    app.press(tab.settings.learner.picker, Key.Key_Return, CONTROL)
    assert app.workspace.run.value.learner.spec == "OneR"
    assert not tab.settings.notice.isVisible()


def test_stop_ends_a_long_run(app):
    tab = open_classify(app, "iris")
    app.click("Live")
    paste_learner(app, "Bagging -I 10000 -W Bagging -- -I 1000")
    app.click(tab.settings.start, settle=False)
    app.qtbot.waitUntil(tab.settings.stop.isEnabled)
    app.click(tab.settings.stop)
    assert app.workspace.jobs.close(timeout=60)
    assert (tab.settings.notice.text(), app.workspace.classify.history.kept) == ("Stopped.", [])


def test_a_configuration_is_pasted_from_weka_copied_and_reset(app):
    tab = open_classify(app, "iris")
    editor = tab.settings.learner
    paste_learner(app, "weka.classifiers.meta.AdaBoostM1 -I 3 -W weka.classifiers.trees.J48 -- -C 0.1")
    app.click("Copy")
    assert QGuiApplication.clipboard().text() == "AdaBoostM1 -I 3 -W J48 -- -C 0.1"
    assert app.workspace.run.value.learner.spec == "AdaBoostM1 -I 3 -W J48 -- -C 0.1"
    paste_learner(app, "J48 -nonsense")
    assert "no option -nonsense" in editor.error.text()
    paste_learner(app, "J48 -M 9")
    app.click(editor.form.reset)
    assert (app.workspace.run.value.learner.spec, editor.error.isVisible()) == ("J48", False)


def test_a_learner_set_from_outside_shows_in_the_form_and_a_refusal_in_place(app):
    tab = open_classify(app, "iris")
    app.workspace.learner.set(explorer.learner("Id3"))
    app.settle()
    assert "Id3" in tab.settings.learner.picker.currentText()
    assert "Discretize" in tab.headline.refusal.text()
    assert app.workspace.run.value is None


def test_each_test_mode(app):
    tab = open_classify(app, "diabetes")
    test = tab.settings.test
    app.pick(test.picker, "percentage")
    assert tab.headline.score.text() == "76.2 % correct"
    app.pick(test.picker, "training set")
    assert "its own training data" in tab.headline.warning.text()
    app.open_sample("weather.nominal")
    app.pick(test.picker, "leave one")
    assert app.workspace.run.value.predictions.folds == 14
    assert "Worse than the baseline" in tab.headline.warning.text()


def test_a_supplied_test_file_is_dropped_and_its_rows_are_not_taken_for_the_open_ones(app):
    tab = open_classify(app, "segment-challenge")
    app.pick(tab.settings.test.picker, "supplied")
    assert "No test file" in tab.headline.refusal.text()
    app.drop(sample_path("segment-test"), tab.settings.test.form.fields["file"])
    assert app.workspace.run.value.accuracy == pytest.approx(0.961728, abs=1e-6)
    matrix = view(app, "Errors").matrix
    app.click(matrix.viewport(), matrix.cell_area((0, 0)).center())
    assert len(app.workspace.selection.value) == 0


def test_costs_are_typed_in_a_grid_and_go_with_their_class(app):
    tab = open_classify(app, "diabetes")
    costs = tab.settings.costs
    app.click(costs.opener)
    grid = costs.form.fields["matrix"].grid
    app.click(grid.viewport(), grid.visualItemRect(grid.item(1, 0)).center())
    app.press(grid, Key.Key_5)
    app.press(QApplication.focusWidget(), Key.Key_Return)
    run = app.workspace.run.value
    assert run.total_cost == run.confusion[0, 1] + 5 * run.confusion[1, 0]
    assert "average cost" in tab.headline.score.text()
    app.click("Predict the cheapest class")
    assert app.workspace.run.value.total_cost < run.total_cost
    app.open_sample("weather.nominal")
    assert app.workspace.run.value.total_cost is None


def test_a_chosen_run_comes_back_with_its_settings_or_as_one_of_other_data(app):
    tab = open_classify(app, "iris")
    app.click("Start")
    app.pick(tab.settings.learner.picker, "oner")
    click_row(app, tab.runs.table, 0)
    assert app.workspace.learner.value.spec == "J48"
    assert len(cells(tab.runs.table)) == 2
    app.workspace.document.add_step(FILTERS.parse("Normalize"))
    app.settle()
    click_row(app, tab.runs.table, 0)
    assert "a different recipe" in tab.headline.warning.text()
    app.workspace.document.undo()
    app.settle()
    app.open_sample("vote")
    assert app.workspace.run.value.data.name == "vote"
    click_row(app, tab.runs.table, 0)
    assert "not of the open data" in tab.headline.warning.text()
    assert "Relation:     iris" in view(app, "Output").page.text.lines
    app.press(tab.runs.table, Key.Key_Delete)
    assert [row[2] for row in cells(tab.runs.table)] == ["vote"]


def test_try_all_fills_a_table_that_sorts_and_compares(app, monkeypatch):
    few = [LEARNERS.find(name) for name in ("J48", "ZeroR", "Id3", "OneR")]
    monkeypatch.setattr(LEARNERS, "listed", lambda: few)
    tab = open_classify(app, "iris")
    table, header = tab.runs.table, tab.runs.table.horizontalHeader()
    for _ in range(2):
        app.click("Try all learners")
    assert "Id3" in tab.settings.notice.text()
    app.click(header.viewport(), QPoint(header.sectionViewportPosition(4) + 20, 8))
    assert [row[1] for row in cells(table)] == ["ZeroR", "OneR", "J48"]
    click_row(app, table, 0)
    click_row(app, table, 1, CONTROL)
    assert tab.runs.verdict.text().startswith("Run 2 (OneR) beats Run 1 (ZeroR)")  # the quickest ran first


def test_two_views_stand_side_by_side_and_can_change_places(app):
    panes = open_classify(app, "iris").panes
    app.click_tab(panes.panes[0].bar, "Tree")
    assert [pane.stack.currentWidget().title for pane in panes.panes] == ["Tree", "Output"]
    assert all(each.isVisible() for each in panes.views.values())
    app.click(panes.panes[1].toggle)
    assert [title for title, each in panes.views.items() if each.isVisible()] == ["Tree"]
    app.click(panes.panes[0].toggle)
    assert app.workspace.classify.views.value == ("Tree", "Output")


def test_text_of_any_length_is_selected_and_copied(app):
    open_classify(app, "iris")
    page = view(app, "Output").page
    lines = [f"line 😀 {number}" for number in range(200_000)]
    page.set_text(Text.of("\n".join(lines)))
    app.qtbot.mousePress(page.viewport(), LEFT, pos=QPoint(1, 8))
    app.qtbot.mouseMove(page.viewport(), QPoint(400, 26))
    app.qtbot.mouseRelease(page.viewport(), LEFT, pos=QPoint(400, 26))
    app.press(page, Key.Key_C, CONTROL)
    assert QGuiApplication.clipboard().text() == "line 😀 0\nline 😀 1"
    app.press(page, Key.Key_A, CONTROL)
    app.press(page, Key.Key_C, CONTROL)
    assert QGuiApplication.clipboard().text().split("\n") == lines


def test_no_view_keeps_a_replaced_live_run_in_memory(app):
    tab = open_classify(app, "iris")
    slider, runs = tab.settings.learner.form.fields["confidence"].slider, weakref.WeakSet()
    app.workspace.run.watch(lambda: runs.add(app.workspace.run.value))
    for views in (("Output", "Errors"), ("Curves", "Predict"), ("Tree", "Boundary")):
        app.workspace.classify.views.set(views)
        runs.clear()
        for _ in range(4):
            app.press(slider, Key.Key_Left)
        assert list(runs) == [app.workspace.run.value]
