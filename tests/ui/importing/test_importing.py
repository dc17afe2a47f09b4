import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QLabel

from explorer.ui.importing.dialog import ImportDialog
from tests.formats.support import contents
from tests.formats.test_workbooks_and_frames import FIRINGS, workbook

SWEEPS = (
    "Chimneys\n\nswept;lot;buckets;flue\n03/04/2022;007;2,5;clear\n"
    "07/05/2022;012;1;Clear\n01/09/2022;007;4;clear\n"
)


@pytest.fixture
def drop(app, tmp_path):
    def drop_file(content, name="sweeps.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        app.drop(tmp_path / name)

    return drop_file


def open_data(app):
    return contents(app.workspace.document.value.data)


def notes(app):
    return [line.text() for line in app.bench.receipt.findChildren(QLabel) if line.isVisible()]


def options_dialog(app):
    app.click("Import options…")
    return app.window.findChild(ImportDialog)


def previewed(dialog, column):
    model = dialog.preview.table.model()
    return [model.index(row, column).data() for row in range(model.rowCount())]


def test_remedies_take_one_click_each_and_add_up(app, drop):
    drop(SWEEPS)
    assert "day first or month first" in notes(app)[0]
    app.click("Month first")
    app.click("Merge them")
    assert open_data(app)["swept"][0] == "@2022-03-04"
    assert open_data(app)["flue"] == ["clear"] * 3


def test_the_receipt_unfolds_can_be_dismissed_and_is_absent_for_a_plain_file(app, drop):
    drop(SWEEPS)
    assert len(notes(app)) == 2
    app.click("4 more")
    assert len(notes(app)) == 6
    app.click("Dismiss")
    assert not app.bench.receipt.isVisible()
    drop(SWEEPS)
    assert app.bench.receipt.isVisible()
    app.open_sample("iris")
    assert not app.bench.receipt.isVisible()


def test_another_encoding_is_chosen_by_how_its_text_reads(app, drop):
    drop("dish,price\ncrème brûlée,6.5\n".encode("cp1252"))
    app.click("Others ▾")
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if "Cyrillic" in action.text())
    app.click(menu, menu.actionGeometry(action).center())
    assert open_data(app)["dish"] == ["crиme brыlйe"]


def test_a_remedy_reads_pasted_cells_again(app):
    QGuiApplication.clipboard().setText("lot\tflue\n007\tclear\n")
    app.press(app.window, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    app.click("Read as numbers")
    assert open_data(app)["lot"] == [7]


def test_the_preview_follows_the_options_and_only_open_changes_the_data(app, drop):
    drop(SWEEPS)
    dialog = options_dialog(app)
    assert dialog.settings.controls["separator"].currentText() == "Automatic: Semicolon"
    assert not dialog.settings.controls["sheet"].isVisible()
    app.choose(dialog.settings.controls["date_order"], "Month first")
    app.choose(dialog.preview.column_box, "lot")
    app.choose(dialog.preview.type_box, "Numeric")
    app.choose(dialog.preview.column_box, "buckets")
    app.choose(dialog.preview.type_box, "Leave out")
    table = dialog.preview.table
    app.click(table.viewport(), table.visualRect(table.model().index(0, 2)).center())
    app.click(dialog.preview.merge_box)
    assert (previewed(dialog, 0)[0], previewed(dialog, 1)) == ("2022-03-04", ["7", "12", "7"])
    assert open_data(app)["lot"][0] == "007"
    app.click(dialog.open_button)
    assert list(open_data(app)) == ["swept", "lot", "flue"]
    assert (open_data(app)["lot"], open_data(app)["flue"]) == ([7, 12, 7], ["clear"] * 3)


def test_cancel_changes_nothing(app, drop):
    drop(SWEEPS)
    before = app.workspace.document.value
    app.choose(options_dialog(app).settings.controls["header"], "Data")
    app.click("Cancel")
    assert app.workspace.document.value is before


def test_a_file_that_failed_can_be_opened_with_other_options(app, drop):
    drop("tool,grams\nawl,40\nsaw, fine,330\nfile,120\n")
    dialog = options_dialog(app)
    assert "line 3" in dialog.preview.placeholder.text()
    assert not dialog.open_button.isEnabled()
    app.choose(dialog.settings.controls["uneven_rows"], "Leave them out")
    app.click(dialog.open_button)
    assert open_data(app)["tool"] == ["awl", "file"]
    assert "line 3" in notes(app)[0]


def test_choosing_a_sheet_forgets_the_columns_of_the_last_one(app, drop):
    drop(workbook(firings=FIRINGS, kilns=[["kiln"], ["gas"]]), "pots.xlsx")
    dialog = options_dialog(app)
    app.choose(dialog.preview.type_box, "String")
    app.choose(dialog.settings.controls["sheet"], "kilns")
    assert previewed(dialog, 0) == ["gas"]
    assert not dialog.settings.controls["separator"].isVisible()
