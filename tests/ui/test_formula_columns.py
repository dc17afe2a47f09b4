"""Deriving columns in the window, and a whole job that depends on them."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.filters.support import names, texts
from tests.ui.classify.steps import paste_learner, view

Key = Qt.Key


def write_passengers(path, first_id, count, with_class):
    """Survival follows from the title in a name and the size of a family, neither of which is a column."""
    random, survived = np.random.default_rng(first_id), []
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["PassengerId", *["Survived"] * with_class, "Name", "Age", "SibSp", "Parch", "Embarked"]
        )
        for number in range(first_id, first_id + count):
            title = random.choice(["Mr", "Mrs", "Miss", "Master"], p=[0.4, 0.2, 0.2, 0.2])
            siblings, parents = random.integers(0, 4, 2)
            survived.append(int(title != "Mr" and siblings + parents < 4))
            age = "" if random.random() < 0.2 else random.integers(1, 70)
            name, port = f"Family{number}, {title}. Given {number}", random.choice(list("SCQ"))
            writer.writerow([number, *survived[-1:] * with_class, name, age, siblings, parents, port])
    return survived


@pytest.fixture
def tab(app, tmp_path):
    write_passengers(tmp_path / "train.csv", 1, 300, with_class=True)
    app.drop(tmp_path / "train.csv")
    return app.tab("Preprocess")


def begin(app, tab, search, field="expression"):
    app.pick(tab.recipe.add, search)
    return tab.recipe.editor.form.fields[field]


def type_on(app, field, text):
    """Keys go to the list of completions while it is open, as they do on a screen."""
    for key in text if isinstance(text, str) else [text]:
        app.qtbot.keyClick(field.box.popup if field.box.popup.isVisible() else field.box, key)
    app.settle()


def offered(field):
    model = field.box.popup.model()
    return [model.index(row, 0).data() for row in range(model.rowCount()) if field.box.popup.isVisible()]


def add_column(app, tab, name, formula):
    type_on(app, begin(app, tab, "formula column"), formula)
    app.type(tab.recipe.editor.form.fields["name"].box, name)


def choose_attribute(app, tab, name):
    table = tab.attributes.table
    row = names(app.workspace.document.value.data).index(name)
    app.click(table.viewport(), table.visualRect(table.model().index(row, 0)).center())


def test_a_formula_is_completed_previewed_and_corrected_in_place(app, tab):
    field = begin(app, tab, "formula column")
    assert field.box.hasFocus() and not tab.recipe.editor.apply.isEnabled()
    type_on(app, field, "betw")
    assert offered(field) == ["between(text, opening, closing)"]
    type_on(app, field, Key.Key_Return)
    assert "between two marks" in field.usage.text()
    type_on(app, field, "na")
    type_on(app, field, Key.Key_Tab)
    type_on(app, field, ', ",", 5)')
    assert field.value() == 'between(Name, ",", 5)'
    assert [mark.cursor.selectedText() for mark in field.box.extraSelections()] == ["5"]
    assert "put it in quotes" in field.message.text() and not tab.recipe.editor.apply.isEnabled()

    for key in (Key.Key_Backspace, Key.Key_Backspace, '".")'):
        type_on(app, field, key)
    assert field.message.isHidden() and not field.box.extraSelections()
    assert {result.text() for _, result in field.examples} == {"Mr", "Mrs", "Miss", "Master"}
    assert all(f", {result.text()}." in inputs.text() for inputs, result in field.examples)
    assert tab.detail.name.text() == field.value() and not app.workspace.document.recipe.steps
    type_on(app, field, Key.Key_Return)
    assert names(app.workspace.document.value.data)[-1] == 'between(Name, ",", ".")'


def test_escape_closes_the_completions_before_it_cancels_the_step(app, tab):
    field = begin(app, tab, "formula column")
    app.press(field.box, Key.Key_Space, Qt.KeyboardModifier.ControlModifier)
    assert {"Age", "log(x)"} <= set(offered(field))
    type_on(app, field, Key.Key_Escape)
    assert not offered(field) and tab.recipe.editor.isVisible()
    type_on(app, field, Key.Key_Escape)
    assert not tab.recipe.editor.isVisible()


def test_rows_are_kept_by_formula_and_attributes_are_reordered(app, tab):
    field = begin(app, tab, "keep rows")
    type_on(app, field, 'Embarked = "S" and SibSp > Parch')
    assert "300 →" in tab.banner.message.text()
    type_on(app, field, Key.Key_Return)
    assert set(texts(app.workspace.document.value.data, "Embarked")) == {"S"}
    begin(app, tab, "reorder", "order")
    for text in ("Last", "Up", "Apply"):
        app.click(text)
    assert names(app.workspace.document.value.data)[-3:] == ["Parch", "PassengerId", "Embarked"]


def test_from_a_dropped_file_to_a_competition_entry(app, tab, tmp_path):
    truth = write_passengers(tmp_path / "test.csv", 301, 60, with_class=False)
    app.choose(app.bench.class_box, "Survived")
    add_column(app, tab, "Title", 'between(Name, ",", ".")')
    add_column(app, tab, "Family", "SibSp + Parch + 1")
    choose_attribute(app, tab, "PassengerId")
    app.press(tab.attributes.table, Key.Key_Delete)
    for step in ("useless", "rare labels", "ReplaceMissingValues"):
        app.pick(tab.recipe.add, step)
        app.click("Apply")
    assert names(app.workspace.document.value.data)[-2:] == ["Title", "Family"]
    assert len(app.workspace.document.recipe.steps) == 7

    app.tab("Classify")
    paste_learner(app, "J48")
    predict = view(app, "Predict")
    app.drop(tmp_path / "test.csv", predict)
    for text in ("Columns…", "ID and prediction", "Use these columns"):
        app.click(text)
    app.answer_file_dialog(tmp_path / "entry.csv")
    app.click("Save predictions…")
    expected = [f"{number},{survived}" for number, survived in enumerate(truth, 301)]
    assert (tmp_path / "entry.csv").read_text().splitlines() == ["PassengerId,Survived", *expected]
