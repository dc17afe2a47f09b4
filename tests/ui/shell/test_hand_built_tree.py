"""The window asks before it loses a hand-built tree that no kept run holds."""

import pytest
from PySide6.QtWidgets import QMessageBox

from tests.ui.plots import drag
from tests.ui.shell.test_window import answer, open_name

Choice = QMessageBox.StandardButton
QUESTION = "Discard the tree that you built by hand?"


@pytest.fixture
def builder(app, tmp_path):
    app.open_sample("iris")
    app.answer_file_dialog(tmp_path / "work.fantail")
    app.menu("File", "Save workspace")
    pages = app.tab("Visualize").pages
    app.click_tab(pages.bar, "Tree by hand")
    drag(app, pages.builder.view.plot, (0.9, 0.05), (2.5, 0.8))
    return pages.builder


def questions(app):
    return [box.text() for box in app.window.findChildren(QMessageBox) if box.isVisible()]


def test_closing_asks(app, builder):
    assert not app.window.close()
    assert questions(app) == [QUESTION]
    answer(app, Choice.Cancel)
    assert not app.window.close()
    answer(app, Choice.Discard)
    assert not app.window.isVisible()


def test_opening_other_data_or_a_workspace_asks(app, builder, tmp_path):
    app.drop(tmp_path / "work.fantail")
    assert questions(app) == [QUESTION]
    answer(app, Choice.Cancel)
    app.open_sample("glass")
    answer(app, Choice.Cancel)
    assert (open_name(app), builder.nodes.count()) == ("iris", 3)
    app.open_sample("diabetes")
    answer(app, Choice.Discard)
    assert len(app.workspace.document.value.data) == 768
    assert app.window.close()


@pytest.mark.parametrize("button", ["Evaluate", "Undo"])
def test_a_tree_that_is_kept_or_undone_is_not_asked_about(app, builder, button):
    app.click(app.button(button, builder.controls))
    app.open_sample("diabetes")
    assert (questions(app), len(app.workspace.document.value.data)) == ([], 768)
