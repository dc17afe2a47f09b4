import sqlite3
from contextlib import closing

from PySide6.QtWidgets import QFileDialog

from explorer.ui.importing.dialog import ImportDialog


def names(app):
    return app.workspace.document.attribute_names


def test_another_table_or_a_query_of_a_dropped_database(app, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        connection.executescript(
            "CREATE TABLE towns(town); INSERT INTO towns VALUES ('Oslo');"
            "CREATE TABLE sales(price, kind); INSERT INTO sales VALUES (1.5, 'a'), (2.5, 'b');"
        )
    app.drop(tmp_path / "shop.db")
    assert names(app) == ["price", "kind"]
    app.click('Read "towns"')
    assert names(app) == ["town"]
    app.menu("File", "Import options…")
    dialog = app.window.findChild(ImportDialog)
    app.choose(dialog.settings.controls["table"], "sales")
    assert dialog.preview.column_name == "price"
    app.qtbot.keyClicks(dialog.settings.controls["query"], "SELECT price * 2 AS twice, kind FROM sales")
    app.settle()
    app.click(dialog.open_button)
    assert app.workspace.document.value.data.column(0).tolist() == [3, 5]


def test_a_folder_of_texts_opens_by_menu_and_by_drop(app, tmp_path, monkeypatch):
    for name in ("a/good/1", "a/bad/1", "b/ham/1", "b/spam/1"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(f"The text of {name}")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *arguments: str(tmp_path / "a"))
    app.menu("File", "Open folder of texts…")
    assert app.workspace.document.value.data.schema.class_attribute.labels == ("bad", "good")
    app.drop(tmp_path / "b")
    assert app.workspace.document.value.data.schema.class_attribute.labels == ("ham", "spam")
