"""Editing a learned tree in the viewer."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

import explorer
from explorer.learners.trees.editing.edited_tree import EditedTree
from tests.ui.classify.steps import cells, click_row, open_classify, paste_learner, view
from tests.ui.shell.test_window import answer

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def edit_action(viewer):
    return next(each for each in viewer.toolbar.view_menu.actions() if each.text() == "Edit this tree")


def begin(app, spec="J48"):
    open_classify(app, "diabetes")
    paste_learner(app, spec)
    viewer = view(app, "Tree")
    edit_action(viewer).trigger()
    app.settle()
    return viewer


def drawn(viewer):
    return viewer.scene.figure.source.tree


def root_name(viewer):
    return viewer.scene.figure.source.model.schema.attributes[drawn(viewer).attribute[0]].name


def split_by(app, viewer, name):
    names = [test.split()[0] for test, _ in cells(viewer.editor.gains)]
    click_row(app, viewer.editor.gains, names.index(name))


@pytest.mark.parametrize("spec", ["J48", "CART", "REPTree", "OptimalTree"])
def test_a_click_in_the_table_of_gains_changes_the_test_and_undo_takes_it_back(app, spec):
    viewer = begin(app, spec)
    before = app.workspace.run.value
    assert viewer.editor.isVisible() and root_name(viewer) != "pres"
    split_by(app, viewer, "pres")
    assert root_name(viewer) == "pres"
    assert app.workspace.run.value.accuracy != before.accuracy
    app.press(viewer.canvas, Key.Key_Z, CONTROL)
    assert str(app.workspace.run.value.core_model) == str(before.core_model)
    app.click(viewer.editor.redo)
    assert root_name(viewer) == "pres"


def test_a_threshold_is_typed_or_moved_and_a_whole_drag_is_one_edit(app):
    viewer = begin(app)
    app.type(viewer.editor.box, "150")
    assert drawn(viewer).printed_threshold(0) == 150
    for _ in range(3):
        app.press(viewer.editor.slider, Key.Key_Left)
    assert 140 < drawn(viewer).printed_threshold(0) < 150
    assert len(app.workspace.learner.value.edits) == 1
    app.type(viewer.editor.box, "high")
    assert "A threshold is a number" in viewer.editor.remark.text()


def test_a_branch_is_cut_off_and_grown_again(app):
    viewer = begin(app)
    leaf_count = drawn(viewer).leaf_count
    app.click("Make a leaf")
    assert drawn(viewer).leaf_count == 1 < leaf_count
    app.click("Grow on")
    assert drawn(viewer).leaf_count == leaf_count


def test_rows_that_the_editor_shows_are_never_test_rows(app):
    viewer = begin(app)
    split_by(app, viewer, "age")
    app.click(viewer.canvas, viewer.canvas.place_of(0).toPoint())
    run, seen = app.workspace.run.value, app.workspace.selection.value.row_ids
    tested = run.predictions.row_ids
    assert len(seen) == pytest.approx(512, abs=2) and len(seen) + len(tested) == 768
    assert not np.isin(tested, seen).any()


def test_done_keeps_a_run_whose_model_saves_and_predicts(app, tmp_path):
    viewer = begin(app)
    split_by(app, viewer, "mass")
    app.click("Done")
    run = app.workspace.classify.history.kept[-1].result
    assert not viewer.editor.isVisible() and isinstance(run.learner, EditedTree) and run.learner.edits
    explorer.save_model(run.model, tmp_path / "edited.fantail-model")
    opened = explorer.load_model(tmp_path / "edited.fantail-model")
    assert np.array_equal(opened.predict(run.data), run.model.predict(run.data))


def test_opening_other_data_asks_first_and_ends_the_editing(app):
    viewer = begin(app)
    split_by(app, viewer, "mass")
    app.open_sample("iris")
    answer(app, QMessageBox.StandardButton.Cancel)
    assert root_name(viewer) == "mass"
    app.open_sample("iris")
    answer(app, QMessageBox.StandardButton.Discard)
    app.tab("Classify")
    assert not viewer.editor.isVisible() and app.workspace.learner.value == explorer.learner("J48")


def test_a_forest_cannot_be_edited_and_the_menu_says_why(app):
    open_classify(app, "iris")
    paste_learner(app, "RandomForest -I 5")
    action = edit_action(view(app, "Tree"))
    assert not action.isEnabled() and "Only a single tree" in action.toolTip()
