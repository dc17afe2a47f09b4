import openpyxl
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLineEdit

from explorer.ui.classify.predict.columns_dialog import ColumnsDialog
from tests.ui.classify.steps import paste_learner, view


def scored_view(app, tmp_path, training):
    old, new = tmp_path / "train.csv", tmp_path / "test.csv"
    old.write_text(training)
    new.write_text("Id,fare\n892,7.250\n893,80\n")
    app.drop(old)
    app.tab("Classify")
    paste_learner(app, "IBk -K 3")
    predict = view(app, "Predict")
    app.drop(new, predict)
    return predict.scored


def click_cell(app, table, row, column, offset=40):
    cell = table.visualItemRect(table.item(row, column))
    app.click(table.viewport(), QPoint(cell.left() + offset, cell.center().y()))


def test_an_entry_has_the_chosen_columns_names_and_order(app, tmp_path):
    scored_view(app, tmp_path, "fare,Survived\n" + "7,0\n8,0\n70,1\n90,1\n" * 5)
    app.click("Columns…")
    app.click("ID and prediction")
    app.click("Use these columns")
    app.answer_file_dialog(tmp_path / "entry.csv")
    app.click("Save predictions…")
    assert (tmp_path / "entry.csv").read_text() == "Id,Survived\n892,0\n893,1\n"

    app.click("2 columns…")
    dialog = next(each for each in app.window.findChildren(ColumnsDialog) if each.isVisible())
    click_cell(app, dialog.list, 2, 0, offset=10)
    click_cell(app, dialog.list, 2, 1)
    app.type(dialog.list.findChild(QLineEdit), "Id")
    assert not dialog.use.isEnabled() and "Two columns" in dialog.summary.text()
    click_cell(app, dialog.list, 2, 0)
    click_cell(app, dialog.list, 2, 1)
    app.type(next(box for box in dialog.list.findChildren(QLineEdit) if box.isVisible()), "Paid")
    app.click("Move up")
    app.click("Use these columns")
    app.answer_file_dialog(tmp_path / "entry.xlsx")
    app.click("Save predictions…")
    rows = list(openpyxl.load_workbook(tmp_path / "entry.xlsx").active.values)
    assert rows == [("Id", "Paid", "Survived"), (892, 7.25, 0), (893, 80, 1)]


def test_typical_values_and_sliders_give_values_that_a_row_could_have(app, tmp_path):
    (tmp_path / "old.csv").write_text("deck,children,kind\n" + "1,0,a\n3,0,b\n3,0,b\n2,1,a\n3,8,b\n" * 4)
    app.drop(tmp_path / "old.csv")
    app.tab("Classify")
    controls = view(app, "Predict").form.controls
    assert [controls[name].box.text() for name in ("deck", "children")] == ["3", "0"]
    deck, seen = controls["deck"], set()
    for key in [Qt.Key.Key_PageDown] * 12 + [Qt.Key.Key_Home]:
        app.press(deck.slider, key)
        seen.add(deck.box.text())
    assert seen == {"1", "2", "3"}


def test_predicted_numbers_can_be_rounded(app, tmp_path):
    scored = scored_view(app, tmp_path, "fare,count\n" + "".join(f"{x},{x * 1.01}\n" for x in range(99)))
    app.click(scored.whole_numbers)
    app.answer_file_dialog(tmp_path / "entry.csv")
    app.click("Save predictions…")
    lines = (tmp_path / "entry.csv").read_text().splitlines()
    assert lines[0] == "Id,fare,predicted" and all(line.split(",")[2].isdecimal() for line in lines[1:])
