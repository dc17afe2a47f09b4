import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.filters.edits.attributes import Remove
from tests.filters.support import names, texts
from tests.support import sample_path, table
from tests.ui.plots import load

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def tab(app):
    app.open_sample("weather.numeric")
    return app.tab("Preprocess")


def cells(view, column):
    model = view.model()
    return [model.index(row, column).data() for row in range(model.rowCount())]


def middle(view, row, column=0):
    return view.visualRect(view.model().index(row, column)).center()


def click_cell(app, view, row, column=0):
    app.click(view.viewport(), middle(view, row, column))


def sort_by(app, view, column):
    header = view.horizontalHeader()
    point = header.rect().center()
    point.setX(header.sectionViewportPosition(column) + header.sectionSize(column) // 2)
    app.click(header.viewport(), point)


def edit_menu(app, tab, text):
    app.click(tab.attributes.edit)
    menu = tab.attributes.menu
    app.click(menu, menu.actionGeometry(next(a for a in menu.actions() if a.text() == text)).center())


def type_in_cell(app, view, row, column, text):
    click_cell(app, view, row, column)
    app.press(view, Key.Key_F2)
    app.type(view.indexWidget(view.currentIndex()), text)


def steps(app):
    return [step.spec for step in app.workspace.document.value.recipe.steps]


def data(app):
    return app.workspace.document.value.data


def add_step(app, tab, search):
    app.pick(tab.recipe.add, search)
    app.click("Apply")


def test_attributes_are_listed_with_their_worth_and_can_be_sorted_and_searched(app):
    app.open_sample("weather.nominal")
    tab = app.tab("Preprocess")
    view = tab.attributes.table
    assert [cells(view, column)[0] for column in range(7)] == [
        "outlook",
        "nominal",
        "0",
        "3",
        "0.247",
        "0.156",
        "71.4 %",
    ]
    sort_by(app, view, 4)
    assert cells(view, 0) == ["temperature", "windy", "humidity", "outlook", "play (class)"]
    app.type(tab.attributes.search, "HUM")
    assert cells(view, 0) == ["humidity"]
    click_cell(app, view, 0)
    assert tab.detail.name.text() == "humidity"


def test_a_numeric_class_is_scored_by_correlation(app, tab):
    app.choose(app.bench.class_box, "humidity")
    assert tab.attributes.table.model().headerData(4, Qt.Orientation.Horizontal) == "Correlation"
    assert cells(tab.attributes.table, 4)[1] == "0.315"


def test_statistics_and_histogram_follow_the_keys_and_a_bar_selects_its_rows(app, tab):
    app.press(tab.attributes.table, Key.Key_Down)
    figures = {name.text(): value.text() for name, value in tab.detail.figures}
    assert [figures[name] for name in ("Minimum", "Maximum", "Mean", "Std. deviation")] == [
        "64",
        "85",
        "73.571",
        "6.572",
    ]
    app.press(tab.attributes.table, Key.Key_Up)
    histogram = tab.detail.histogram
    histogram.repaint()
    assert histogram.bars.describe(0) == "sunny\nRows: 5\nyes: 2 (40.0 %)\nno: 3 (60.0 %)"
    app.click(histogram.viewport(), histogram.strips()[1].center().toPoint())
    assert tab.selected.text() == "4 rows selected"
    app.click("Remove them")
    assert steps(app) == ["RemoveRows -R 3,7,12-13"]


def test_a_step_is_previewed_live_and_changes_nothing_until_applied(app, tab):
    click_cell(app, tab.attributes.table, 2)
    app.pick(tab.recipe.add, "Discretize")
    app.press(tab.recipe.editor.form.fields["bins"].slider, Key.Key_Home)
    assert tab.detail.histogram.bars.attribute.labels == ("'(-inf-80.5]'", "'(80.5-inf)'")
    assert steps(app) == []
    app.click("Cancel")
    assert tab.detail.kind.text() == "Numeric"
    app.pick(tab.recipe.add, "Discretize")
    box = tab.recipe.editor.form.fields["bins"].box
    box.setFocus()
    box.selectAll()
    app.qtbot.keyClicks(box, "3")
    app.click("Apply")
    assert steps(app) == ["Discretize -B 3"]
    assert not tab.recipe.editor.isVisible()
    assert not tab.banner.isVisible()


@pytest.mark.parametrize(
    "search", ["Select attributes", "Resample by class", "Nominal to binary", "Balance", "Add an ID"]
)
def test_what_is_applied_is_what_was_previewed(app, tab, search):
    app.pick(tab.recipe.add, search)
    preview = tab.state.shown.value
    assert tab.banner.message.text().startswith("Preview")
    app.click("Apply")
    assert preview is not app.workspace.document.value.source
    assert (names(data(app)), data(app).weights.tolist()) == (names(preview), preview.weights.tolist())
    assert np.array_equal(data(app).values, preview.values)


def test_any_step_can_be_changed_moved_removed_and_undone(app, tab):
    add_step(app, tab, "Normalize")
    add_step(app, tab, "Randomize")
    listing = tab.recipe.list
    click_cell(app, listing, 0)
    app.press(listing, Key.Key_Return)
    app.type(tab.recipe.editor.spec, "weka.filters.unsupervised.attribute.Standardize")
    app.click("Apply")
    assert steps(app) == ["Standardize", "Randomize"]
    app.click(tab.recipe.down)
    assert steps(app) == ["Randomize", "Standardize"]
    app.press(listing, Key.Key_Delete)
    assert steps(app) == ["Randomize"]
    app.click("Undo")
    app.click("Undo")
    app.click("Redo")
    assert [listing.item(i).text() for i in range(2)] == ["1. Randomize", "2. Standardize"]


def test_attributes_are_removed_renamed_copied_and_retyped_from_the_list(app, tab):
    view = tab.attributes.table
    click_cell(app, view, 0)
    app.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, CONTROL, middle(view, 3))
    app.press(view, Key.Key_Delete)
    assert cells(view, 0) == ["temperature", "humidity", "play (class)"]
    click_cell(app, view, 1)
    app.press(view, Key.Key_F2)
    app.type(QApplication.focusWidget(), "<b>damp & co")
    assert tab.detail.name.text() == "<b>damp & co"
    edit_menu(app, tab, "Copy")
    edit_menu(app, tab, "Change the type…")
    app.click("Apply")
    assert cells(view, 0)[1:3] == ["<b>damp & co", "Copy of <b>damp & co"]
    assert cells(view, 1) == ["numeric", "nominal", "numeric", "nominal"]


def test_labels_are_merged_by_ticking_them(app, tab):
    edit_menu(app, tab, "Merge labels…")
    assert not tab.recipe.editor.apply.isEnabled()
    ticks = tab.recipe.editor.form.fields["labels"].list
    for row in (0, 2):
        ticks.setCurrentRow(row)
        app.press(ticks, Key.Key_Space)
    app.click("Apply")
    assert data(app).attributes[0].labels == ("sunny_rainy", "overcast")


def test_an_edit_that_would_leak_is_refused_and_can_be_put_earlier(app, tab):
    add_step(app, tab, "Normalize")
    click_cell(app, tab.attributes.table, 2)
    edit_menu(app, tab, "Remove rows by condition…")
    app.type(tab.recipe.editor.form.fields["value"].box, "80")
    assert "scale that is learned anew" in tab.banner.message.text()
    assert steps(app) == ["Normalize"]
    app.click("Try it before that step")
    assert "14 → 9 rows" in tab.banner.message.text()
    app.click("Apply")
    assert steps(app) == ["RemoveWithValues -C humidity -S 80", "Normalize"]


def test_a_step_that_later_ones_need_cannot_be_removed_unawares(app, tab):
    QGuiApplication.clipboard().setText("Rename -C windy -N gusty\nRemove -R gusty\n")
    next(action for action in tab.recipe.menu.actions() if action.text() == "Paste steps").trigger()
    app.settle()
    click_cell(app, tab.recipe.list, 0)
    app.click(tab.recipe.remove)
    assert len(steps(app)) == 2
    assert "no attribute named 'gusty'" in tab.banner.message.text()


def test_rows_are_sorted_edited_and_removed(app, tab):
    app.click_tab(tab.views, "Rows")
    view = tab.rows.table
    sort_by(app, view, 2)
    type_in_cell(app, view, 0, 1, "50.5")
    type_in_cell(app, view, 0, 0, "rainy")
    assert steps(app) == ["SetCells -row 7 -row 7 -C temperature -C outlook -to 50.5 -to rainy"]
    assert (cells(view, 0)[0], cells(view, 1)[0]) == ("rainy", "50.5")
    type_in_cell(app, view, 0, 1, "warm")
    assert "takes a number" in tab.banner.message.text()
    app.click("Undo")
    assert texts(data(app), "outlook")[6] == "overcast"
    click_cell(app, view, 13)
    app.press(view, Key.Key_Delete)
    assert steps(app)[-1] == "RemoveRows -R 4"


def test_unsaved_edits_are_not_dropped_without_asking(app, tab):
    app.click(tab.attributes.remove)
    app.drop(sample_path("iris"))
    question = QApplication.activeModalWidget()
    app.click(question.button(question.StandardButton.Cancel))
    assert steps(app) == ["Remove -R outlook"]


def test_only_the_histograms_in_sight_are_drawn_and_one_opens_by_key(app, tab):
    attributes = tuple(Attribute(f"x{j}") for j in range(3000))
    load(
        app, Dataset.build(Schema.with_last_as_class(attributes), np.random.default_rng(0).random((3000, 20)))
    )
    app.click_tab(tab.views, "Histograms")
    tiles = tab.gallery.tiles
    assert 0 < len(tiles.bars) < 40
    for _ in range(8):
        app.press(tiles, Key.Key_Down)
    assert tiles.current in tiles.in_view()
    assert 0 not in tiles.in_view()
    app.press(tiles, Key.Key_Return)
    assert tab.detail.isVisible()
    assert tab.detail.name.text() == f"x{tiles.current}"


@pytest.mark.parametrize("rows", [0, 1, 60])
def test_awkward_data_shows_in_every_view_within_the_smallest_window(app, tab, rows):
    long = "a very long name " * 30
    columns = {
        long: [f"{long}{i}" for i in range(60)],
        "none": [None] * 60,
        "same": [1e18] * 60,
        "c": [None, "a"] * 30,
    }
    load(app, table(columns).take(slice(rows)))
    for view in ("Histograms", "Rows", "Attributes"):
        app.click_tab(tab.views, view)
        app.window.repaint()
    for row in range(4):
        click_cell(app, tab.attributes.table, row)
        app.window.repaint()
        assert tab.detail.name.text() == list(columns)[row]
    app.pick(tab.recipe.add, "Remove attributes")
    assert app.window.size().toTuple() == (1280, 720)


def test_a_step_on_thousands_of_attributes_keeps_those_that_its_form_does_not_list(app):
    load(app, table({f"attribute{j}": [j, j + 1] for j in range(3000)}))
    tab = app.tab("Preprocess")
    tab.attributes.table.selectAll()
    tab.state.begin(Remove)
    app.settle()
    editor = tab.recipe.editor
    ticks = editor.form.fields["attributes"].list
    assert (ticks.item(ticks.count() - 1).text(), editor.spec.text()) == ("and 2,500 more", "")
    ticks.item(7).setCheckState(Qt.CheckState.Unchecked)
    app.settle()
    app.click("Apply")
    assert names(data(app)) == ["attribute7"]


def test_every_column_of_a_wide_table_is_shown_and_copied(app):
    load(app, table({f"x{j}": [j, -j - 1] for j in range(500)}, [1, 2]))
    tab = app.tab("Preprocess")
    app.click_tab(tab.views, "Rows")
    assert [cells(tab.rows.table, column) for column in (499, 500)] == [["499", "-500"], ["1", "2"]]
    click_cell(app, tab.rows.table, 0)
    app.press(tab.rows.table, Key.Key_C, CONTROL)
    assert [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()] == [
        [*names(data(app)), "(weight)"],
        [*map(str, range(500)), "1"],
    ]
