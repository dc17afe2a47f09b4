import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from explorer.ui.widgets.forms.picker import SchemePicker
from tests.ui.classify.steps import open_classify


def picker_of(tab):
    return next(picker for picker in tab.findChildren(SchemePicker) if picker.isVisible())


def test_wekas_name_picks_our_learner_and_advice_picks_none(app):
    picker = picker_of(open_classify(app, "iris"))
    app.pick(picker, "SimpleCart")
    assert app.workspace.run.value.learner.scheme_name() == "CART"
    app.pick(picker, "UserClassifier")
    search = QApplication.activePopupWidget()
    assert search.list.item(0).text() == "UserClassifier"
    search.close()
    assert app.workspace.run.value.learner.scheme_name() == "CART"


def test_the_arrows_step_over_headings(app):
    app.click(picker_of(open_classify(app, "iris")))
    search, titles = QApplication.activePopupWidget(), []
    for _ in range(10):
        app.press(search.search, Qt.Key.Key_Down)
        titles.append(search.list.currentItem().text())
    search.close()
    assert len(set(titles)) == 10 and "Trees" not in titles and search.list.currentRow() > 11


def test_held_out_predictions_are_saved(app, tmp_path):
    open_classify(app, "iris")
    app.answer_file_dialog(tmp_path / "held.csv")
    app.menu("File", "Save held-out predictions…")
    assert (pd.read_csv(tmp_path / "held.csv")["wrong"] == "yes").sum() == 6
