"""Looking into a run, and putting its model to use."""

import csv
import re
import shlex

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

import explorer
from explorer.cli import main
from explorer.filters.registry import FILTERS
from explorer.formats.options import ImportOptions
from explorer.persistence.model_file import save_model
from tests.support import sample, sample_path
from tests.ui import plots
from tests.ui.classify.steps import cells, click_row, open_classify, paste_learner, view
from tests.ui.plots import chart_point

Key = Qt.Key


def test_a_confusion_cell_lists_and_selects_its_rows(app):
    open_classify(app, "diabetes")
    errors = view(app, "Errors")
    assert errors.table.model().rowCount() == 768
    app.click(errors.matrix.viewport(), errors.matrix.cell_area((1, 0)).center())
    rows, selected = cells(errors.table), app.workspace.selection.value.row_ids
    assert len(rows) == len(selected) == 108
    assert {tuple(row[:2]) for row in rows} == {("tested_positive", "tested_negative")}
    assert [float(row[5]) for row in rows] == sample("diabetes").column(1)[selected].tolist()
    app.press(errors.matrix, Key.Key_Right)
    assert errors.table.model().rowCount() == 160
    app.choose(errors.which, "Mistakes")
    assert errors.table.model().rowCount() == 201


def test_numbers_are_plotted_against_their_predictions(app):
    open_classify(app, "cpu")
    paste_learner(app, "IBk")
    plot = view(app, "Errors").plot
    predictions, cloud = app.workspace.run.value.predictions, plot.cloud
    largest = predictions.actual.argmax()
    assert cloud.y.scale.numbers(cloud.y.coordinates) == pytest.approx(predictions.predicted)
    plots.click_row(app, plot, largest)
    assert app.workspace.selection.value.row_ids.tolist() == [predictions.row_ids[largest]]
    bar = app.bench.tabs["Classify"].panes.panes[0].bar
    listed = [bar.tabText(index) for index in range(bar.count()) if bar.isTabVisible(index)]
    assert "Errors" in listed and "Curves" not in listed


def test_curves_overlay_runs_and_the_threshold_moves_the_matrix(app):
    open_classify(app, "diabetes")
    app.click("Start")
    paste_learner(app, "NaiveBayes")
    curves = view(app, "Curves")

    def legend():
        return [series.name for series in curves.chart.series if series.name]

    assert legend() == ["NaiveBayes area 0.819", "J48 0.751"]
    assert curves.matrix.counts.tolist() == [[164, 104], [78, 422]]
    app.press(curves.threshold, Key.Key_PageDown)
    app.click(curves.matrix.viewport(), curves.matrix.cell_area((0, 0)).center())
    assert len(app.workspace.selection.value) == curves.matrix.counts[0, 0] > 164
    app.choose(curves.kind, "Precision–recall")
    app.click("Other runs")
    assert legend() == ["NaiveBayes area 0.671"]


def test_one_click_sweeps_and_a_click_on_a_point_adopts_it(app):
    tab = open_classify(app, "iris")
    paste_learner(app, "OneR")
    (field,) = tab.settings.learner.form.fields.values()
    app.click(app.button("∿", field))
    sweep = tab.panes.visible_view("Sweep")
    swept = sweep.result
    if sweep.nested_button.isVisible():  # as it is on a busy computer
        app.click(sweep.nested_button)
    assert "nested cross-validation" in sweep.summary.text()
    assert sweep.second.isVisible()
    app.click(sweep.scores.viewport(), chart_point(sweep.scores, -1).toPoint())
    run = app.workspace.run.value
    assert (run.learner, run.score) == (swept.points[-1].learner, swept.points[-1].score)
    assert sweep.result is swept
    app.choose(sweep.parameter_box, "Amount of data (learning curve)")
    assert sweep.scores.series[0].x[-1] == 135


def test_the_what_if_form_predicts_as_it_is_filled_in(app):
    open_classify(app, "weather.numeric")
    predict = view(app, "Predict")
    controls = predict.form.controls
    app.choose(controls["outlook"].box, "sunny")
    app.press(controls["humidity"].slider, Key.Key_End)
    assert (predict.prediction.text(), controls["humidity"].box.text()) == ("no", "96")
    app.type(controls["humidity"].box, "70")
    assert predict.prediction.text() == "yes"
    assert app.workspace.what_if.value.column(2).tolist() == [70]
    app.type(controls["humidity"].box, "damp")
    assert "must be a number" in predict.error.text()
    app.type(controls["humidity"].box, "")
    assert [share for *_, share in predict.bars.bars] == pytest.approx([0.4, 0.6])
    paste_learner(app, "ZeroR")
    assert (predict.prediction.text(), controls["outlook"].box.currentText()) == ("yes", "sunny")


def test_a_typed_row_goes_through_the_recipe(app):
    open_classify(app, "iris")
    app.workspace.document.add_step(FILTERS.parse("Normalize"))
    app.settle()
    click_row(app, view(app, "Errors").table, 140)
    predict = view(app, "Predict")
    app.click("Selected row")
    assert predict.form.controls["petallength"].box.text() == "5.6"
    assert predict.prediction.text() == "Iris-virginica"
    np.testing.assert_allclose(
        app.workspace.what_if.value.values[:4, 0], app.workspace.run.value.training_data.values[:4, 140]
    )


def test_a_dropped_file_is_scored_and_saved(app, tmp_path):
    open_classify(app, "weather.numeric")
    predict, new, out = view(app, "Predict"), tmp_path / "new.csv", tmp_path / "out.csv"
    new.write_text("id,Windy, HUMIDITY ,temperature,outlook\n007,false,90,70,Sunny\n008,true,70,70,foggy\n")
    app.drop(new, predict)
    assert "'foggy' (1 row)" in predict.scored.notes.message.text()
    app.answer_file_dialog(out)
    app.click("Save predictions…")
    header, first, _ = csv.reader(out.read_text(encoding="utf-8-sig").splitlines())
    assert (header[5:], first[0], first[5]) == (["predicted", "p(yes)", "p(no)"], "007", "no")
    new.write_text("windy,temperature,outlook\nfalse,70,sunny\n")
    app.drop(new, predict)
    assert "no column named 'humidity'" in predict.scored.rows.placeholder.text()
    assert not predict.scored.save.isEnabled()
    assert app.workspace.document.value.path == sample_path("weather.numeric")


def test_a_scored_file_spells_missing_values_as_the_training_file_did(app, tmp_path):
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    old.write_text("x,y\n" + "1,0\n" * 5 + "9,1\n" * 15 + "-999,1\n")
    new.write_text("x\n-999\n1\n")
    app.workspace.document.open(old, ImportOptions(missing=("-999",), nominal=("y",)))
    app.settle()
    app.tab("Classify")
    predict = view(app, "Predict")
    app.drop(new, predict)
    assert [row[0] for row in cells(predict.scored.table)] == ["1", "0"]


def test_a_saved_model_opens_beside_the_runs(app, tmp_path):
    tab = open_classify(app, "iris")
    run = app.workspace.run.value
    app.answer_file_dialog(tmp_path / "tree.fantail-model")
    app.menu("File", "Save model…")
    app.menu("File", "Open model…")
    assert str(app.workspace.opened_model.value.model) == str(run.model)
    assert [row[3] for row in cells(tab.runs.table)] == ["saved model", "10-fold CV"]
    click_row(app, tab.runs.table, 1)
    assert (app.workspace.run.value, app.workspace.opened_model.value) == (run, None)


def test_a_dropped_model_is_read_drawn_and_used_with_no_data_open(app, tmp_path):
    path = tmp_path / "tree.fantail-model"
    save_model(explorer.learner("J48").fit(sample("weather.nominal")), path, "J48 on weather")
    app.drop(path)
    tab = app.bench.tabs["Classify"]
    assert "outlook = overcast: yes (4.0)" in tab.panes.visible_view("Output").page.text.lines
    assert tab.panes.visible_view("Tree").picture() is not None
    assert not tab.settings.start.isEnabled()
    predict = view(app, "Predict")
    app.choose(predict.form.controls["outlook"].box, "sunny")
    app.choose(predict.form.controls["humidity"].box, "high")
    assert predict.prediction.text() == "no"
    path.write_bytes(path.read_bytes()[:200])
    app.drop(path)
    assert "tree.fantail-model" in app.window.banner.message.text()
    assert predict.prediction.text() == "no"


def test_a_copied_command_and_script_reproduce_the_run(app, capsys):
    open_classify(app, "diabetes")
    paste_learner(app, "J48 -M 20")
    figure = f"{100 * app.workspace.run.value.accuracy:.4f}".rstrip("0")
    app.menu("File", "Copy as Python script")
    exec(QGuiApplication.clipboard().text(), {})
    assert figure in capsys.readouterr().out
    app.menu("File", "Copy as command")
    main(shlex.split(QGuiApplication.clipboard().text())[1:])
    assert figure in capsys.readouterr().out


def test_a_report_holds_the_pictures_of_views_that_were_never_opened(app, tmp_path):
    open_classify(app, "iris")
    app.answer_file_dialog(tmp_path / "run.html")
    app.menu("File", "Export report…")
    page = (tmp_path / "run.html").read_text(encoding="utf-8")
    assert re.findall(r'<img alt="(\w+)" src="data:image/png', page) == ["Tree", "Boundary", "Curves"]
    assert "96.0 % correct" in page
