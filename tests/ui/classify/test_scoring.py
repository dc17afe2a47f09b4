from PySide6.QtCore import Qt

from explorer.core.system.files import resource
from explorer.evaluation.scores.scoring import Scoring
from tests.ui.classify.steps import cells, open_classify, paste_learner, view


def open_churn(app):
    app.drop(resource("lessons") / "churn.arff")
    return app.tab("Classify")


def test_another_score_ranks_the_kept_runs_again_without_training_them(app):
    tab = open_churn(app)
    app.click("Start")
    paste_learner(app, "Logistic")
    app.click("Start")
    trained, form = app.workspace.run.value.trained, tab.settings.costs.scoring
    assert not form.isVisible() and "Run 1 (J48) is ahead" in tab.runs.verdict.text()
    app.click(tab.settings.costs.opener)
    app.choose(form.score, "AUC")
    assert (tab.headline.score.text(), tab.headline.subject.text()) == (
        "0.754 AUC for leaves",
        "Predicting customer",
    )
    assert app.workspace.run.value.trained is trained
    assert "Run 2 (Logistic) beats Run 1 (J48)" in tab.runs.verdict.text()
    next(action for action in form.listed.actions() if action.text() == "Accuracy").trigger()
    assert [(row[4][:9], row[5]) for row in cells(tab.runs.table)] == [
        ("AUC 0.476", "93.3 %"),
        ("AUC 0.754", "93.1 %"),
    ]
    app.choose(form.positive, "stays")
    assert view(app, "Curves").positive.currentText() == "stays"

    app.open_sample("cpu")
    assert app.workspace.classify.scoring.value == Scoring() and not form.threshold.isVisible()
    paste_learner(app, "LinearRegression")
    app.choose(form.score, "R²")
    assert tab.headline.score.text().endswith("R²")
    assert cells(tab.runs.table)[0][4].startswith("AUC")


def test_the_headline_offers_a_threshold_and_then_a_fairer_score_and_a_workspace_keeps_both(app, tmp_path):
    tab = open_churn(app)
    paste_learner(app, "Logistic")
    app.click("Choose a threshold")
    assert "Less accurate than the baseline, but it finds" in tab.headline.warning.text()
    app.click("Score by AUC")
    assert not tab.headline.warning.isVisible() and not tab.headline.link.isVisible()
    before = app.workspace.run.value
    app.answer_file_dialog(tmp_path / "work.fantail")
    app.menu("File", "Save workspace")
    app.open_sample("iris")
    app.drop(tmp_path / "work.fantail")
    after = app.workspace.run.value
    assert after is not before and (after.headline, after.threshold) == (before.headline, 0.123)
    assert app.workspace.classify.scoring.value == Scoring("auc", threshold="f1")


def test_a_threshold_is_adopted_from_the_curves_or_typed(app):
    tab = open_classify(app, "diabetes")
    curves, form = view(app, "Curves"), tab.settings.costs.scoring
    for kind, x_label in [("Gain", "Share of rows picked"), ("Calibration", "Predicted probability")]:
        app.choose(curves.kind, kind)
        assert curves.chart.chart.x_label == f"{x_label} for tested_positive"
    app.press(curves.threshold, Qt.Key.Key_PageDown)
    promised = curves.matrix.counts.tolist()
    app.click("Adopt")
    assert app.workspace.run.value.confusion[::-1, ::-1].tolist() == promised
    assert form.number.isVisible() and form.number.text() == "0.4"
    app.type(form.number, "7")
    assert form.error.isVisible() and app.workspace.run.value.threshold == 0.4
    app.type(form.number, "0,125")
    assert curves.rule_text.text() == "Threshold 0.125"
    app.choose(form.threshold, "Least cost")
    assert "needs a cost matrix" in tab.headline.refusal.text()
