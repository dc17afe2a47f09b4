"""Explaining a model, and searching for the best, by clicks and drops."""

import pytest

import explorer
from explorer.presentation.plots.explanations import Swarm
from tests.support import sample, sample_path
from tests.ui.classify.steps import click_row, open_classify, paste_learner, view
from tests.ui.reading import text_on_screen


def test_from_what_matters_to_one_row(app):
    open_classify(app, "iris")
    paste_learner(app, "RandomForest")
    explain = view(app, "Explain")
    plot, names = explain.plot, explain.plot.page.figure.names
    assert set(names[:2]) == {"petallength", "petalwidth"}
    app.click(plot.viewport(), plot.to_pixel(0.5, 0.9).toPoint())
    assert plot.page.title == f"How {names[0]} acts"
    app.choose(explain.second, "sepalwidth")
    assert plot.page.figure.mean.ndim == 3

    app.click_tab(explain.pages, "All rows")
    app.choose(explain.label, "Iris-virginica")
    assert isinstance(plot.page.figure, Swarm) and "Iris-virginica" in plot.page.figure.axis
    app.click(
        plot.viewport(), plot.to_pixel(*plot._points[:, 0, plot.page.figure.values[0].argmax()]).toPoint()
    )
    (row_id,) = app.workspace.selection.value.row_ids
    assert plot.page.title.startswith(f"Row {row_id + 1}: predicted Iris-virginica")
    expected = app.workspace.run.value.model.predict_proba(sample("iris"))[row_id, 2]
    assert plot.page.figure.ends[-1] == pytest.approx(100 * expected)
    assert "gives Iris-versicolor" in explain.remarks.text()


def test_a_row_of_a_scored_file_gets_its_reasons_and_an_interval(app):
    tab = open_classify(app, "cpu")
    paste_learner(app, "IBk")
    predict = view(app, "Predict")
    app.click_tab(tab.panes.panes[1].bar, "Explain")
    explain = tab.panes.views["Explain"]
    app.drop(sample_path("cpu"), predict)
    click_row(app, predict.scored.table, 4)
    assert explain.plot.page.title.startswith("Row 5 of cpu.arff") and "Sampled" in explain.plot.page.caption
    assert explain.remarks.text().startswith("90 % interval: ")


def test_a_saved_model_beside_unrelated_data_shows_its_own_score(app, tmp_path):
    tab = open_classify(app, "iris")
    app.answer_file_dialog(tmp_path / "m.fantail-model")
    app.menu("File", "Save model…")
    app.tab("Preprocess")
    app.open_sample("cpu")
    app.drop(tmp_path / "m.fantail-model")
    assert tab.headline.score.text() == "96.0 % correct" and "10-fold CV" in tab.headline.caption.text()
    explain = view(app, "Explain")
    app.click_tab(explain.pages, "All rows")
    assert "comes without its data" in explain.body.placeholder.text()


def test_the_search_shows_its_leaderboard_and_stop_keeps_a_model(app, tmp_path):
    tab = open_classify(app, "diabetes")
    paste_learner(app, "Auto -time 600")
    assert "Press Start" in tab.settings.notice.text() and "minutes" in tab.settings.notice.text()
    app.click("Find the best model", settle=False)
    app.qtbot.waitUntil(
        lambda: tab.search.isVisible() and len(tab.search.page.sections[0].rows) > 6, timeout=200_000
    )
    app.click("Stop and keep the best")
    run = app.workspace.run.value
    assert not tab.search.isVisible() and run.accuracy > 0.6 and "stopped early" in " ".join(run.notes)

    app.answer_file_dialog(tmp_path / "w.fantail")
    app.menu("File", "Save workspace")
    app.drop(tmp_path / "w.fantail")
    assert app.workspace.problem.value is None and app.workspace.run.value.accuracy == run.accuracy
    app.click(tab.headline.link)
    assert app.workspace.run.value.learner.spec == run.core_model.simplest


def test_a_tree_is_exported_as_sql(app, tmp_path):
    tab = open_classify(app, "iris")
    app.answer_file_dialog(tmp_path / "tree.sql")
    tab.exports.code.actions()[0].trigger()
    app.settle()
    assert (tmp_path / "tree.sql").read_text() == explorer.export_rules(app.workspace.run.value.model, "sql")
    paste_learner(app, "NaiveBayes")
    tab.exports.code.aboutToShow.emit()
    assert not tab.exports.code.actions()[0].isEnabled()


def test_a_learned_tree_is_edited_and_tested_on_hidden_rows(app):
    open_classify(app, "diabetes")
    tree = view(app, "Tree")
    tree._edit_action.trigger()
    app.settle()
    before = app.workspace.run.value
    assert len(before.predictions) == 256 and "shown for editing" in " ".join(before.notes)
    app.type(tree.editor.box, "150")
    assert app.workspace.run.value.core_model.tree.nodes["threshold"][0] == 150
    click_row(app, tree.editor.gains, 1)
    assert app.workspace.run.value.core_model.test_text(0) != before.core_model.test_text(0)
    app.click("Make a leaf")
    assert "1 node" in text_on_screen(app.bench)
    for _ in range(3):
        app.click(tree.editor.undo)
    assert str(app.workspace.run.value.model) == str(before.model)
