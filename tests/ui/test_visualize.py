from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QToolTip

import explorer
from explorer.data.generated import Generated
from explorer.data.selection import Selection
from explorer.filters.registry import FILTERS
from explorer.ui import theme
from explorer.ui.visualize.generate import GenerateDialog
from tests.support import sample, table
from tests.ui.hosting import selected
from tests.ui.plots import drag, load, move, pixels, point_of, wheel

Key, SHIFT = Qt.Key, Qt.KeyboardModifier.ShiftModifier


def visualize(app, data, page=None):
    load(app, data)
    pages = app.tab("Visualize").pages
    if page:
        app.click_tab(pages.bar, page)
    return pages


def axes(view):
    return view.axes.x_box.currentText(), view.axes.y_box.currentText()


def test_a_cell_of_the_matrix_opens_by_click_or_key_and_the_best_pair_by_button(app):
    pages = visualize(app, sample("iris"))
    grid = pages.matrix.grid
    assert (len(grid.cells.images), len(grid.cells.bars)) == (20, 5)
    app.click(grid.viewport(), grid.areas[1, 4].center().toPoint())
    assert pages.plot.isVisible()
    assert axes(pages.plot) == ("sepalwidth", "class")
    app.click_tab(pages.bar, "Matrix")
    move(grid.viewport(), grid.areas[0, 0].center())
    for key in (Key.Key_Down, Key.Key_Down, Key.Key_Return):
        app.press(grid, key)
    assert axes(pages.plot) == ("sepallength", "petallength")
    app.click("Show the best pair")
    assert axes(pages.plot) == ("petallength", "petalwidth")


def test_the_matrix_of_thousands_of_attributes_draws_only_what_is_in_view(app):
    values = np.random.default_rng(0).normal(size=(5000, 20))
    grid = visualize(app, table({f"g{j}": column for j, column in enumerate(values)})).matrix.grid
    app.press(grid.horizontalScrollBar(), Key.Key_End)
    assert (4999, 0) in grid.cells.images
    assert set(grid.cells.images) == set(grid.areas)
    assert len(grid.areas) < 200


def test_rectangle_lasso_point_and_legend_select_rows(app):
    view = visualize(app, sample("iris"), "Plot").plot
    plot, (_, _, length, width, _) = view.plot, sample("iris").values
    drag(app, plot, (0.9, 0.05), (2.5, 0.8), modifier=SHIFT)
    assert selected(app) == list(range(50))
    app.click(view.axes.tools.buttons["lasso"])
    drag(app, plot, (4.95, 1.25), (7.05, 1.25), (7.05, 2.55), (6.25, 2.55), (6.25, 1.75), (4.95, 1.75))
    inside = (length > 4.95) & (width > 1.25) & ((width < 1.75) | (length > 6.25))
    assert selected(app) == np.flatnonzero(inside).tolist()
    app.click(plot.canvas.viewport(), point_of(plot, 6.9, 2.3))
    assert selected(app) == [118]
    box = next(box for key, box in plot.canvas.legend.entries if key.text == "Iris-versicolor")
    app.click(plot.canvas.viewport(), box.center().toPoint())
    assert selected(app) == list(range(50, 100))
    app.click(plot.canvas.viewport(), point_of(plot, 2, 2))
    assert selected(app) == []


def test_rows_selected_elsewhere_stand_out_in_the_plot_and_the_matrix(app):
    pages = visualize(app, sample("iris"))
    plot, strengths = pages.plot.plot, []
    for row_ids in ([], [118]):
        app.workspace.selection.set(Selection(np.array(row_ids, np.int32)))
        app.click_tab(pages.bar, "Matrix")
        in_matrix = (255 - pixels(pages.matrix.picture())).sum()
        app.click_tab(pages.bar, "Plot")
        points, image = (
            [point_of(plot, 6.9, 2.3), point_of(plot, 3, 1.1)],
            pixels(plot.canvas.grab().toImage()),
        )
        strengths.append([in_matrix, *((255 - image[p.y(), p.x()]).sum() for p in points)])
    in_matrix, lit, other = np.divide(*strengths[::-1])
    assert (lit, other < 0.5, in_matrix < 0.9) == (1, True, True)


def test_a_selection_is_saved_removed_or_kept_and_undo_takes_that_back(app, tmp_path):
    pages = visualize(app, sample("iris"), "Plot")
    assert not app.button("Keep").isEnabled()
    for text, left in (("Remove", range(50, 150)), ("Keep", range(50))):
        drag(app, pages.plot.plot, (0.9, 0.05), (2.5, 0.8), modifier=SHIFT)
        app.answer_file_dialog(tmp_path / "setosa.csv")
        app.click("Save…")
        app.click(text)
        assert pages.plot.plot.cloud.data.row_ids.tolist() == list(left)
        app.menu("Edit", "Undo")
        assert len(pages.plot.plot.cloud) == 150
    np.testing.assert_array_equal(
        explorer.load(tmp_path / "setosa.csv").values, sample("iris").values[:, :50]
    )


def test_hovering_tells_the_row_as_plain_text(app):
    data = table({"x": [1, 2], "<i>y": [3, 4], "c": ["<b>bold", "b"]})
    plot = visualize(app, data).plot.plot
    move(plot.canvas.viewport(), point_of(plot, 1, 3))
    assert "Row 1\nx: 1\n&lt;i&gt;y: 3\nc: &lt;b&gt;bold" in QToolTip.text()


def test_drag_wheel_and_keys_move_the_view(app):
    plot = visualize(app, sample("iris"), "Plot").plot.plot
    whole, spot = plot.canvas.view.range, point_of(plot, 4, 1.3)
    start, end = (
        plot.canvas.from_pixel(point_of(plot, *each).toPointF()).toTuple() for each in ((4, 1.3), (5, 2))
    )
    drag(app, plot, (4, 1.3), (4.5, 1.5), (5, 2))
    # Not in pixels, since the margin for the axis's numbers changes with them and with the font.
    moved = plot.canvas.view.range
    assert (whole.left - moved.left, whole.top - moved.top) == pytest.approx(
        np.subtract(end, start), rel=0.02
    )
    app.press(plot.canvas, Key.Key_Home)
    assert plot.canvas.view.range == whole
    wheel(app, plot, spot, 3)
    near = plot.canvas.view.range
    assert (start[0] - near.left, near.top - start[1]) == pytest.approx(
        ((start[0] - whole.left) / 1.25**3, (whole.top - start[1]) / 1.25**3)
    )
    assert plot.canvas.view.range.width == pytest.approx(whole.width / 1.25**3)
    zoomed = plot.canvas.view.range
    app.press(plot.canvas, Key.Key_Right)
    assert plot.canvas.view.range.left > zoomed.left


def test_colour_size_and_jitter(app):
    pages = visualize(app, sample("iris"), "Plot")
    still = pages.plot.plot.cloud.x.coordinates
    app.choose(pages.colour_box, "sepallength")
    app.choose(pages.size_box, "sepalwidth")
    app.press(pages.jitter, Key.Key_End)
    cloud = pages.plot.plot.cloud
    assert cloud.colouring.codes.argmax() == cloud.data.column(0).argmax()
    assert cloud.sizes.argmax() == cloud.data.column(1).argmax()
    assert 0.02 < abs(cloud.x.coordinates - still).max() <= 0.03


def test_many_rows_are_an_image_until_few_are_in_view(app):
    data = Generated("moons", rows=40_000).dataset()
    plot = visualize(app, data).plot.plot
    assert (plot.rendering.visible_count, len(plot.rendering.marked)) == (40_000, 0)
    assert plot.rendering.image is not None
    wheel(app, plot, point_of(plot, -0.3, 0.5), 12)
    assert plot.rendering.image is None
    app.press(plot.canvas, Key.Key_Return)
    assert selected(app) == plot.cloud.within(plot.canvas.view.range).tolist() != []
    assert set(selected(app)) <= set(plot.rendering.marked)


def test_the_run_s_boundary_shows_only_while_it_is_of_this_data(app):
    load(app, sample("iris"))
    app.tab("Classify")
    pages = visualize(app, sample("iris"), "Plot")
    app.tab("Classify")
    app.tab("Visualize")
    assert pages.plot.plot.canvas.heading.title == "J48 refitted on these two attributes"
    assert pages.plot.plot.cloud.wrong.any()
    drag(app, pages.plot.plot, (0.9, 0.05), (2.5, 0.8), modifier=SHIFT)
    app.click("Remove")
    assert pages.plot.overlay.drawn is None
    assert pages.plot.plot.cloud.wrong is None


@pytest.mark.parametrize("page", ["Matrix", "Plot"])
def test_pictures_are_saved_and_copied(app, tmp_path, page):
    pages = visualize(app, sample("iris"), page)
    for name in ("plot.png", "plot.svg"):
        app.answer_file_dialog(tmp_path / name)
        app.click(pages.save_picture)
    app.click("Copy")
    saved = pixels(QImage(str(tmp_path / "plot.png")))
    np.testing.assert_array_equal(saved, pixels(QGuiApplication.clipboard().image()))
    QGuiApplication.clipboard().clear()
    focused = pages.matrix.grid if page == "Matrix" else pages.plot.plot.canvas
    focused.setFocus()
    app.press(focused, Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    np.testing.assert_array_equal(saved, pixels(QGuiApplication.clipboard().image()))
    assert (saved == [0, 0x9E, 0x73]).all(axis=2).any()
    drawing = ElementTree.parse(tmp_path / "plot.svg")
    assert {"petalwidth", "Iris-setosa"} <= {text.text.strip() for text in drawing.findall(".//{*}text")}
    filled = [group for group in drawing.findall(".//{*}g") if group.get("fill") in theme.LIGHT.classes]
    assert sum(len(group.findall("{*}path")) for group in filled) == 3 + 150 * (page == "Plot")


def test_a_tree_is_built_by_hand_and_tested_on_rows_that_were_never_shown(app):
    builder = visualize(app, sample("iris"), "Tree by hand").builder
    plot = builder.view.plot
    shown = set(plot.cloud.data.row_ids)
    assert (len(shown), builder.evaluate.isEnabled()) == (100, False)
    drag(app, plot, (0.9, 0.05), (2.5, 0.8))
    assert plot.cloud.data.row_ids.min() >= 50
    app.click(builder.view.axes.tools.buttons["lasso"])
    drag(app, plot, (2.8, 0.8), (4.95, 0.8), (4.95, 1.75), (2.8, 1.75))
    assert builder.nodes.count() == 5
    app.click("Evaluate")
    run = app.workspace.run.value
    assert set(run.predictions.row_ids) == set(range(150)) - shown
    assert run.accuracy > 0.9
    assert builder.result.text().startswith(f"{run.score_text} on 50 unseen rows")
    app.click(builder.nodes.viewport(), builder.nodes.visualItemRect(builder.nodes.item(0)).center())
    assert len(plot.cloud) == 100
    app.click("Make a leaf")
    assert (builder.nodes.count(), builder.result.isVisible()) == (1, False)
    app.click("Undo")
    assert builder.drawing.learner == run.learner
    app.tab("Classify")
    assert app.workspace.run.value.learner == run.learner


def test_a_tree_by_hand_outlasts_edits_of_the_data(app):
    builder = visualize(app, sample("iris"), "Tree by hand").builder
    drag(app, builder.view.plot, (0.9, 0.05), (2.5, 0.8))
    drawn = builder.drawing.learner
    assert builder.nodes.count() == 3
    for step, nodes in (("Remove -R sepalwidth", 3), ("Discretize", 1), ("Remove -R petalwidth", 1)):
        app.workspace.document.add_step(FILTERS.parse(step))
        app.settle()
        assert builder.nodes.count() == nodes
        app.press(app.window, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
        assert builder.drawing.learner == drawn
    app.click("Make a leaf")
    app.workspace.document.add_step(FILTERS.parse("Remove -R sepalwidth"))
    app.settle()
    assert builder.nodes.count() == 1


def test_a_region_on_the_class_is_refused(app):
    builder = visualize(app, sample("iris"), "Tree by hand").builder
    app.choose(builder.view.axes.y_box, "class")
    drag(app, builder.view.plot, (1, -0.4), (3, 0.4))
    assert builder.nodes.count() == 1
    assert "cannot test the class" in builder.result.text()


def test_a_region_with_no_rows_is_refused(app):
    builder = visualize(app, sample("iris"), "Tree by hand").builder
    drag(app, builder.view.plot, (1.2, 1.8), (2.5, 2.3))
    assert builder.nodes.count() == 1
    assert "No row lies" in builder.result.text()


def test_a_generated_sample_is_previewed_and_opened(app):
    app.menu("File", "Generate a sample…")
    dialog = app.window.findChild(GenerateDialog)
    app.choose(dialog.form.fields["shape"].box, "XOR")
    app.press(dialog.form.fields["noise"].slider, Key.Key_Home)
    previewed = dialog.preview.cloud.data.values
    app.click(app.button("Generate", dialog))
    np.testing.assert_array_equal(app.workspace.document.value.data.values, previewed)
    np.testing.assert_array_equal(previewed, Generated("xor", noise=0).dataset().values)


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "error::RuntimeWarning:.*(plotting|scatter|visualize)")
@pytest.mark.parametrize(
    "columns",
    [
        {"only": [1, 2, 3]},
        {"x": [1], "y": [None], "c": ["a"]},
        {"x": [-1e308, 1e308, np.inf], "y": [5, 5, 5], "z": [None] * 3, "c": [1e300, -1e300, None]},
        {"id": [f"r{row}" for row in range(600)], "x": range(600), "c": [f"c{row}" for row in range(600)]},
    ],
    ids=["one attribute", "one row", "extremes", "hundreds of labels"],
)
def test_odd_data_shows_every_row_on_every_page(app, columns):
    data = table(columns)
    pages = visualize(app, data)
    for page in ("Matrix", "Tree by hand", "Plot"):
        app.click_tab(pages.bar, page)
        app.window.grab()
    assert pages.matrix.grid.cells.bars
    assert len(pages.plot.plot.cloud.within(pages.plot.plot.canvas.view.range)) == len(data)
