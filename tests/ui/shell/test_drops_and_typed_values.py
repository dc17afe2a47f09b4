"""Drops leave the original alone, and the window keeps only what the user gave."""

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLineEdit

from explorer.data.schema import Attribute
from explorer.ui.classify.predict.what_if_form import WhatIfForm
from explorer.ui.importing.dialog import ImportDialog
from explorer.workspace.tabs.what_if import Question
from tests.support import sample_path

COPY, MOVE = Qt.DropAction.CopyAction, Qt.DropAction.MoveAction


def shift_drop(target, content, offered=COPY | MOVE, point=QPointF(20, 20)):  # noqa: B008
    """The action that the target took at each stage, or None where it refused."""
    how = (offered, content, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
    taken = []
    for event in (QDragEnterEvent(point, *how), QDragMoveEvent(point, *how), QDropEvent(point, *how)):
        assert event.proposedAction() == MOVE
        QApplication.sendEvent(target, event)
        taken.append(event.dropAction() if event.isAccepted() else None)
    return taken


@pytest.mark.parametrize(("offered", "taken"), [(COPY | MOVE, COPY), (MOVE, None)])
def test_a_file_is_taken_only_as_a_copy(app, offered, taken):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(str(sample_path("iris")))])
    assert shift_drop(app.window.windowHandle(), content, offered, QPointF(600, 200))[::2] == [taken, taken]
    app.settle()
    assert (app.workspace.document.value is not None) == (taken is not None)


def test_text_that_is_dropped_on_a_text_box_is_copied(app):
    box, content = QLineEdit(app.window), QMimeData()
    box.setGeometry(0, 100, 200, 40)
    box.show()
    content.setText("moved")
    assert shift_drop(app.window.windowHandle(), content, point=QPointF(20, 120)) == [COPY] * 3
    assert box.text() == "moved"


def test_the_import_dialog_keeps_the_class_and_asks_nothing(app, tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b,c\n1,x,p\n2,y,q\n3,x,q\n")
    app.drop(path)
    app.choose(app.bench.class_box, "b")
    app.menu("File", "Import options…")
    dialog = app.window.findChild(ImportDialog)
    app.choose(dialog.preview.type_box, "Nominal")
    app.click(dialog.open_button)
    assert app.workspace.document.value.data.attributes[0].is_nominal
    assert app.bench.class_box.currentText() == "b"
    app.menu("Edit", "Undo")
    assert app.workspace.document.value.data.attributes[0].is_numeric


def test_the_what_if_form_keeps_only_typed_values_for_other_data(qtbot):
    def asked(scale):
        return [Question(j, Attribute(name), 5.0 * scale, 0.0, 10.0 * scale) for j, name in enumerate("ab")]

    qtbot.addWidget(form := WhatIfForm())
    form.set_questions(asked(1))
    form.fill({0: 2.0, 1: 3.0})
    form.controls["a"].box.selectAll()
    qtbot.keyClicks(form.controls["a"].box, "7")
    form.set_questions(asked(1))
    assert form.values == {0: 7.0, 1: 3.0}
    form.set_questions(asked(100))
    assert form.values == {0: 7.0, 1: 500.0}
