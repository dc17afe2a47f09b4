import itertools
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QWheelEvent
from PySide6.QtWidgets import QApplication

import explorer
from explorer.presentation.tree.figure import BARELY_LEGIBLE
from explorer.ui import theme
from explorer.ui.views.tree.painting import fonts, rectangle
from explorer.ui.views.tree.view import TreeView
from tests.support import sample, table
from tests.ui.driver import LEFT
from tests.ui.hosting import host, learn, select, selected, text_of

Key = Qt.Key


@pytest.fixture
def view(app):
    return host(app, TreeView, (950, 500))


def cards(view):
    figure = view.scene.figure
    return [figure.card(item) for item in range(len(figure.outline))]


def titles(view):
    return [card.title for card in cards(view)]


def place(view, title):
    return view.canvas.place_of(titles(view).index(title)).toPoint()


def reached(view):
    return {
        (c.label, c.title): round(n, 3) for c, n in zip(cards(view), view.scene.reached, strict=True) if n
    }


def trigger(app, menu, text):
    next(action for action in menu.actions() if action.text() == text).trigger()
    app.settle()


def wheel(canvas, point, notches):
    at, plain = QPointF(point), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    turn = QWheelEvent(
        at, at, QPoint(), QPoint(0, 120 * notches), *plain, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(canvas, turn)


def test_without_a_tree_it_says_what_to_do(app, view):
    assert "press Start" in view.placeholder.text()
    learn(app, "OneR", "weather.nominal")
    assert view.placeholder.isVisible()
    assert "not a tree" in view.placeholder.text()
    assert view.picture() is None


def test_the_weather_tree_is_painted_in_class_colours(app, view):
    learn(app, "J48", "weather.nominal")
    assert view.footer.summary.text() == "5 leaves, 8 nodes"
    assert [card[:3] for card in cards(view)[:3]] == [
        ("outlook", "9 · 5", ""),
        ("humidity", "2 · 3", "= sunny"),
        ("yes", "4 · 0", "= overcast"),
    ]
    assert view.scene.figure.thickness[1] / view.scene.figure.thickness[2] == pytest.approx(5 / 4)
    painted, on_the_bar = view.canvas.grab().toImage(), QPoint(0, 2)
    assert painted.pixelColor(place(view, "yes") + on_the_bar) == theme.class_colour(0)
    assert painted.pixelColor(place(view, "no") + on_the_bar) == theme.class_colour(1)


@pytest.mark.parametrize(
    ("spec", "name", "nodes"), [("J48 -U", "breast-cancer", 179), ("J48", "soybean", 93)]
)
def test_it_opens_legible_and_no_labels_intersect(app, view, spec, name, nodes):
    learn(app, spec, sample(name))
    assert view.canvas.camera.zoom >= BARELY_LEGIBLE
    assert view.canvas.camera.sees_all
    trigger(app, view.toolbar.view_menu, "Expand all")
    for _ in ("folded", "apart"):
        for direction in ("Top down", "Left to right"):
            trigger(app, view.toolbar.view_menu, direction)
            figure = view.scene.figure
            assert figure.is_sideways == (direction == "Left to right")
            assert figure.outline.node_count.sum() == nodes
            areas = [
                rectangle(sides).adjusted(0.01, 0.01, 0, 0) for sides in (*figure.boxes, *figure.labels[1:])
            ]
            assert not any(a.intersects(b) for a, b in itertools.combinations(areas, 2))
            for item, card in enumerate(cards(view)):
                assert QFontMetricsF(fonts()[0]).horizontalAdvance(card.title) < areas[item].width()
                assert (
                    QFontMetricsF(fonts()[1]).horizontalAdvance(card.label)
                    <= rectangle(figure.labels[item]).width()
                )
        was_folded = len(figure.outline) < nodes
        assert was_folded == view.toolbar.folds_leaves.isChecked()
        trigger(app, view.toolbar.view_menu, "Group similar leaves")


def test_a_node_tells_its_test_and_why_and_selects_its_rows(app, view):
    learn(app, "J48", "weather.nominal")
    app.click(view.canvas, place(view, "humidity"))
    told = text_of(view.details)
    assert "Rows with outlook = sunny are tested here on humidity" in told and "then" not in told
    for words in ("humidity each label 0.971", "0.571", "0.020", "log₂"):
        assert words in told
    assert selected(app) == [0, 1, 7, 8, 10]
    app.press(view.canvas, Key.Key_Escape)
    assert selected(app) == []
    assert not view.details.isVisible()


def test_a_run_on_other_data_leaves_the_selection_alone(app, view):
    app.open_sample("iris")
    learn(app, "J48", sample("weather.nominal"))
    select(app, 3)
    assert view.scene.reached is None
    app.click(view.canvas, place(view, "humidity"))
    assert selected(app) == [3]


def test_rows_selected_elsewhere_are_counted_in_the_tree(app, view):
    learn(app, "J48", "weather.nominal")
    app.click(view.canvas, place(view, "windy"))
    select(app, 0, 1, 2)
    assert reached(view) == {
        ("", "outlook"): 3,
        ("= sunny", "humidity"): 2,
        ("= overcast", "yes"): 1,
        ("= high", "no"): 2,
    }
    assert view.selected is None


def test_a_path_branches_where_a_value_is_missing(app, view):
    learn(app, "J48", "labor")
    select(app, 3)
    expected = {
        ("", "wage-increase-first-year"): 1,
        ("> 2.5", "statutory-holidays"): 1,
        ("≤ 10", "bad"): 0.258,
        ("> 10", "good"): 0.742,
    }
    assert reached(view) == expected
    select(app)
    app.workspace.what_if.set(app.workspace.run.value.training_data.take([3]))
    app.settle()
    assert reached(view) == expected


def test_ghosts_show_what_pruning_removed(app, view):
    learn(app, "J48", "breast-cancer")
    app.click(view.footer.ghosts)
    figure = view.scene.figure
    assert np.count_nonzero(~figure.source.is_removed) == 6
    assert "pruning removed" in view.footer.summary.text()
    app.click(view.canvas, place(view, "tumor-size"))
    assert "Pruning removed this" in text_of(view.details)


def test_under_least_cost_the_leaves_are_drawn_in_the_cheapest_class(app, view):
    costs = explorer.Costs("[0 1; 5 0]", least_cost=True)
    data = table({"x": ["left"] * 20 + ["right"] * 20, "class": ["a"] * 14 + ["b"] * 26})
    app.workspace.run.set(explorer.evaluate(explorer.learner("J48"), data, costs=costs))
    app.settle()
    assert titles(view) == ["x", "b", "b"]
    app.click(view.canvas, place(view, "b"))
    assert "If x = left then class = b" in text_of(view.details)


def test_ghosts_below_the_levels_shown_are_brought_into_view(app, view):
    view.resize(470, 400)
    learn(app, "J48", sample("diabetes"))
    app.click(view.footer.ghosts)
    figure = view.scene.figure
    ghost = np.flatnonzero(figure.source.is_removed[figure.outline.node])[0]
    assert view.canvas.rect().contains(view.canvas.place_of(ghost).toPoint())


def test_folded_leaves_select_all_their_rows_and_come_apart(app, view, tmp_path):
    rows = [f"{label},{'yes' if label in 'abc' else 'no'}" for label in "abcde" * 3]
    (tmp_path / "like.csv").write_text("\n".join(["letter,answer", *rows]))
    app.drop(tmp_path / "like.csv")
    learn(app, "J48")
    assert [card.label for card in cards(view)] == ["", "= a, b, c", "= d, e"]
    app.click(view.canvas, place(view, "no"))
    assert selected(app) == [3, 4, 8, 9, 13, 14]
    assert "If letter in {d, e} then answer = no" in text_of(view.details)
    app.press(view.canvas, Key.Key_Space)
    assert len(cards(view)) == 6
    assert selected(app) == [3, 8, 13]


def test_keys_walk_collapse_and_expand(app, view):
    learn(app, "J48", "weather.nominal")
    for key in (Key.Key_Home, Key.Key_Down, Key.Key_Right, Key.Key_Right):
        app.press(view.canvas, key)
    assert titles(view)[view.canvas.marks.selected] == "windy"
    app.press(view.canvas, Key.Key_Space)
    assert "2 collapsed" in view.footer.summary.text()
    app.press(view.canvas, Key.Key_Down)
    assert len(cards(view)) == 8
    app.press(view.canvas, Key.Key_Up)
    assert view.selected == 0


def test_a_double_click_collapses_though_the_details_open_under_it(app, view):
    view.resize(470, 400)
    learn(app, "J48", "weather.nominal")
    app.click(view.canvas, place(view, "windy"))
    app.qtbot.mouseDClick(view.details.viewport(), LEFT)
    app.settle()
    assert "2 collapsed" in view.footer.summary.text()
    assert view.canvas.camera.zoom >= BARELY_LEGIBLE


def test_depth_slider_and_a_click_on_a_badge(app, view):
    learn(app, "J48", "weather.nominal")
    app.press(view.toolbar.depth_slider, Key.Key_Left)
    assert titles(view) == ["outlook", "humidity", "yes", "windy"]
    figure, zoom = view.scene.figure, view.canvas.camera.zoom
    below = view.canvas.tree.hidden_badge(1).center().y() - figure.centres[1, 1]
    app.click(view.canvas, place(view, "humidity") + QPoint(0, round(below * zoom)))
    assert titles(view)[4:] == ["no", "yes"]


def test_zoom_and_selection_survive_a_tweak(app, view):
    learn(app, "J48", "diabetes")
    canvas = view.canvas
    app.click(canvas, place(view, "mass"))
    pointed, zoom = place(view, "mass"), canvas.camera.zoom
    wheel(canvas, pointed, 4)
    assert canvas.camera.zoom > 2 * zoom
    assert (place(view, "mass") - pointed).manhattanLength() <= 6
    assert canvas.overview.isVisible()
    app.qtbot.mousePress(canvas, LEFT, pos=QPoint(100, 100))
    app.qtbot.mouseMove(canvas, QPoint(130, 120))
    app.qtbot.mouseRelease(canvas, LEFT, pos=QPoint(130, 120))
    dragged, zoom = place(view, "mass"), canvas.camera.zoom
    assert (dragged - pointed - QPoint(30, 20)).manhattanLength() <= 6
    learn(app, "J48 -C 0.1")
    assert (canvas.camera.zoom, place(view, "mass")) == (zoom, dragged)
    assert "plas <= 127" in text_of(view.details)
    app.click(canvas.overview, canvas.overview.rect().bottomRight() - QPoint(2, 2))
    assert place(view, "mass") != dragged
    app.click(app.button("Fit", view))
    assert not canvas.overview.isVisible()


def test_search_opens_the_way_to_a_hidden_node(app, view):
    learn(app, "J48", sample("soybean"))
    assert "anthracnose" not in titles(view)
    app.qtbot.keyClicks(view.toolbar.search, "ANTHRAC")
    app.settle()
    app.press(view.toolbar.search, Key.Key_Return)
    item = view.canvas.marks.selected
    assert titles(view)[item] == "anthracnose"
    assert view.canvas.rect().contains(view.canvas.place_of(item).toPoint())
    assert view.footer.matches.text().startswith("1 of ")


@pytest.mark.parametrize("spec", ["RandomForest -I 4", "AdaBoostM1 -I 4", "Bagging -I 4"])
def test_any_member_of_an_ensemble(app, view, spec):
    learn(app, spec, "diabetes")
    view.stage_bar.slider.setValue(1)
    app.settle()
    source = view.scene.figure.source
    assert source.model is app.workspace.run.value.core_model.members[1]
    assert source.data.class_weights() == pytest.approx(source.tree.class_weights(0))


def test_members_of_members_behind_a_filter(app, view):
    learn(app, "FilteredClassifier -W Bagging -- -I 2 -W AdaBoostM1 -- -I 3", "diabetes")
    view.footer.member.setValue(2)
    select(app, 0)
    assert view.scene.figure.source.model is app.workspace.run.value.core_model.inner.members[1].members[1]
    assert view.scene.reached.sum() == 2


def test_the_subtrees_of_a_regression_tree(app, view):
    learn(app, "CART", "cpu")
    sizes = []
    for key in (Key.Key_Home, Key.Key_End):
        app.press(view.stage_bar.slider, key)
        sizes.append(len(view.scene.figure.source.tree))
    assert min(sizes) == 1
    assert max(sizes) > 100
    app.click(view.stage_bar.reset)
    assert view.scene.figure.source.model is app.workspace.run.value.core_model
    app.press(view.canvas, Key.Key_Home)
    assert "209 rows, with mean 105.622" in text_of(view.details)


def test_a_model_from_a_file(app, view, tmp_path):
    forest = explorer.learner("RandomForest -I 3").fit(sample("iris"))
    explorer.save_model(forest, tmp_path / "forest.fantail")
    app.workspace.classify.open_model(tmp_path / "forest.fantail")
    app.settle()
    app.press(view.stage_bar.slider, Key.Key_Home)
    assert str(view.scene.figure.source.model) == str(forest.members[0])
    app.press(view.canvas, Key.Key_Home)
    assert "no training rows" in text_of(view.details)
    assert not view.footer.ghosts.isEnabled()


def test_a_tree_two_thousand_levels_deep(app, view):
    learn(app, "RandomTree", table({"x": np.arange(2000.0), "c": ["even", "odd"] * 1000}))
    trigger(app, view.toolbar.view_menu, "Expand all")
    assert view.scene.figure.outline.depth.max() == 1999
    assert view.canvas.camera.sees_all
    assert view.picture().width() == 3200


def test_exports(app, view, tmp_path):
    learn(
        app, "J48", table({"<b>x</b> & y": ["<i>", "<i>", "b", "b"], "c": ["p" * 500, "p" * 500, "q", "q"]})
    )
    entries = dict.fromkeys(("svg", "png", "pdf"), "Save picture…") | {
        "dot": "Save as DOT…",
        "txt": "Save as rules…",
    }
    for ending, entry in entries.items():
        app.answer_file_dialog(tmp_path / f"tree.{ending}")
        trigger(app, view.exports, entry)
    words = {text.strip() for text in ElementTree.parse(tmp_path / "tree.svg").getroot().itertext()}
    assert {"<b>x</b> & y", "= <i>", "q"} <= words
    assert 200 < QImage(str(tmp_path / "tree.png")).width() < 1000
    assert (tmp_path / "tree.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "tree.dot").read_text().startswith("digraph")
    assert "If <b>x</b> & y = b then c = q (2.0)\n" in (tmp_path / "tree.txt").read_text()


def test_a_picture_holds_the_levels_that_did_not_fit_the_window(app, view):
    learn(app, "J48", sample("diabetes"))
    view.resize(470, 400)
    app.qtbot.waitUntil(lambda: view.scene.figure.depth < 5)
    whole = view.picture().size()
    app.press(view.toolbar.depth_slider, Key.Key_Home)
    assert view.picture().width() * view.picture().height() < whole.width() * whole.height() / 8


def test_the_export_menu_goes_with_the_tree(app, view):
    learn(app, "J48", "iris")
    app.click(app.button("Export ▾", view))
    assert view.exports.isVisible()
    app.workspace.run.set(None)
    assert not view.exports.isVisible()
