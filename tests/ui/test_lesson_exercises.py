"""Every "Try" of every lesson, done by clicks and keys. Each test is named after its lesson's file."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.ui.views.sections.chart_block import ChartBlock
from explorer.workspace.lessons.lesson import built_in_folder, lessons_in
from tests.ui.classify.steps import cells, click_row
from tests.ui.hosting import text_of
from tests.ui.plots import block_point, chart_point, pixels, point_of
from tests.ui.student import Student, unseen
from tests.ui.test_tree_view import wheel

Key = Qt.Key
TITLES = {f"test_{each.path.stem.replace('-', '_')}": each.title for each in lessons_in(built_in_folder())}


@pytest.fixture
def student(app, request, monkeypatch):
    monkeypatch.setattr("explorer.workspace.runner.LONGEST_LIVE_RUN", 600)  # a busy machine must not end Live
    student = Student(app, TITLES[request.node.name])
    yield student
    assert student.untried == set(), "These steps have an exercise that the test did not do"


def test_every_lesson_has_a_test():
    assert TITLES.keys() <= globals().keys()


def table_rows(table, *names):
    """The cells of the columns with these headings."""
    model = table.model()
    headings = [model.headerData(c, Qt.Orientation.Horizontal) for c in range(model.columnCount())]
    places = [next(c for c, heading in enumerate(headings) if heading.startswith(name)) for name in names]
    return [tuple(row[c] for c in places) for row in cells(table)]


def open_rows(app):
    tab = app.tab("Preprocess")
    app.click_tab(tab.views, "Rows")
    return tab.rows.table


def probability(student, label):
    return next(share for _, name, share in student.view("Predict").bars.bars if name == label)


def shows_pruned_nodes(tree):
    return tree.scene.figure.source.is_removed[tree.scene.figure.outline.node].any()


def test_01_one_rule(app, student):
    student.tries(1, "add up the errors of outlook's three rules")
    student.sees("sunny → no overcast → yes rainy → yes", "Errors 2/5 0/4 2/5")
    assert table_rows(open_rows(app), "outlook", "play").count(("sunny", "yes")) == 2
    student.tries(2, "change the random seed")
    student.set_seed(2)
    student.sees("28.6 % correct")


def test_02_numeric_rule(app, student):
    student.tries(1, "Open Working")
    assert re.search(r"temperature 5/14 .* windy 5/14", text_of(student.view("Working").model_page))
    student.sees("temperature humidity windy", "5/14 4/14 5/14")
    student.tries(2, "Raise Minimum rows per interval")
    for rules in ("4 rules", "3 rules", "3 rules", "2 rules"):
        app.press(student.option("Minimum rows per interval").slider, Key.Key_Right)
        assert rules in [figure.text() for figure in student.tab.headline.figures]


def test_03_overfitting(app, student):
    student.tries(1, "Open Errors")
    assert student.view("Errors").matrix.counts.tolist() == [[500, 0], [268, 0]]
    student.tries(2, "set up the next step")
    student.tries(3, "Slowly raise Minimum rows per interval")
    for training, held_out in (("81.5", "59.2"), ("77.3", "68.9"), ("76.6", "71.5")):
        app.press(student.option("Minimum rows per interval").slider, Key.Key_Right)
        student.sees(f"on training data {training} %", f"{held_out} % correct")


def test_04_choosing_settings(app, student):
    student.tries(1, "Click a point to use its value")
    sweep = student.view("Sweep")
    best = sweep.result.sweep.best
    app.click(sweep.scores.viewport(), chart_point(sweep.scores, sweep.result.points.index(best)).toPoint())
    assert student.option("Minimum rows per interval").box.text() == "46"
    student.sees("74.2 % correct")
    student.set_seed(2)
    if sweep.start_button.isVisible():  # a busy computer waits to be asked
        app.click(sweep.start_button)
    assert sweep.result.sweep.best.x != best.x


def test_05_naive_bayes(app, student):
    student.tries(1, "the label that was never seen on a no day")
    student.sees("sunny overcast rainy", "yes 2/9 4/9 3/9", "no 3/5 0/5 2/5")
    student.tries(2, "Set outlook to overcast")
    app.choose(student.view("Predict").form.controls["outlook"].box, "overcast")
    assert probability(student, "no") == 0
    student.sees("0/5", "100.0 %")
    student.tries(3, "Then set it to (unknown)")
    predict = student.view("Predict")
    app.choose(predict.form.controls["outlook"].box, "overcast")
    assert probability(student, "no") == pytest.approx(0.294, abs=0.001)
    student.sees("outlook = overcast")
    app.choose(predict.form.controls["outlook"].box, "(unknown)")
    assert "outlook" not in text_of(predict.explanation)
    student.reads(predict.explanation, "4/12 × 4/11 × 4/11 × 10/16")


def test_06_copied_attributes(app, student):
    def move_pres():
        """The patient's probabilities from about ten below their blood pressure to twenty above."""
        slider, found = student.view("Predict").form.controls["pres"].slider, []
        for key in (Key.Key_PageDown, *[Key.Key_PageUp] * 4):
            app.press(slider, key)
            found.append(probability(student, "tested_positive"))
        return found

    student.tries(1, "Move the slider of pres")
    found = move_pres()
    assert 0.7 < min(found) < max(found) < 0.8
    student.tries(2, "Now it can change the prediction")
    found = move_pres()
    assert min(found) < 0.4 and max(found) > 0.6
    app.tab("Preprocess")
    student.sees("1. Copy", "8. Copy")
    student.tries(3, "see which attributes are left")
    left = [row[0] for row in cells(app.tab("Preprocess").attributes.table)]
    assert left == ["plas", "mass", "pedi", "age", "class (class)"]


def test_07_information_gain(app, student):
    student.tries(1, "Follow the arithmetic for outlook")
    student.sees("The arithmetic for outlook", "0.940 − 0.694 = 0.247", "0.048")
    assert "has the best gain ratio" not in text_of(student.view("Working").model_page)
    student.tries(2, "Click the node under rainy")
    student.reads(student.click_node("= rainy"), "windy lowers the entropy most", "0.971")
    student.tries(3, "Click a leaf")
    student.reads(student.click_node("= overcast"), "If outlook = overcast then play = yes", "Row 3 7 12 13")
    by_gain = student.cards()
    student.tries(4, "Is it the same tree")
    assert student.cards() == by_gain


def test_08_id_attribute(app, student):
    student.tries(1, "the held-out days are unclassified")
    assert student.cards()[0].title == "ID"
    student.sees("14 leaves")
    student.view("Errors")
    student.sees("14", "unclassified")
    student.tries(2, "Set Minimum rows per leaf to one")
    app.type(student.option("Minimum rows per leaf").box, "1")
    student.sees("was split on ID", "1 node")


def test_09_entropy(app, student):
    student.tries(1, "Work out H(major)")
    rows = table_rows(open_rows(app), "major", "likes")
    assert sorted(rows) == sorted([("CS", "yes"), ("History", "no"), ("Math", "yes"), ("Math", "no")] * 2)
    student.tries(2, "Make major the class")
    app.choose(app.bench.class_box, "major")
    student.sees("The arithmetic for likes", "1.500 − 1.000 = 0.500")


def test_10_pruning_diabetes(app, student):
    student.tries(1, "Drag Depth to its end")
    tree = student.view("Tree")
    assert len(student.cards()) < 43
    app.press(tree.toolbar.depth_slider, Key.Key_End)
    assert len(student.cards()) == 43 and tree.canvas.camera.sees_all
    student.tries(2, "Tick Show pruned")
    app.click("Show pruned")
    assert shows_pruned_nodes(tree)
    app.press(student.option("Pruning confidence").slider, Key.Key_Home)
    assert len(tree.scene.figure.source.model.tree) < 20


def test_11_pruning_breast_cancer(app, student):
    student.tries(1, "zoom in with the wheel")
    tree = student.view("Tree")
    app.press(tree.toolbar.depth_slider, Key.Key_End)
    leaves = [item for item, card in enumerate(student.cards()) if card.is_leaf]
    figure = tree.scene.figure
    assert np.median(figure.source.weight[figure.outline.node[leaves]]) <= 2
    small = next(item for item in leaves if figure.card(item).counts == "1 · 0")
    wheel(tree.canvas, tree.canvas.place_of(small), 12)
    student.sees("1 · 0")
    student.tries(2, "click one run and Ctrl+click the other")
    app.click("Show pruned")
    assert shows_pruned_nodes(tree)
    click_row(app, student.tab.runs.table, 0)
    click_row(app, student.tab.runs.table, 1, Qt.KeyboardModifier.ControlModifier)
    student.sees("5.9 points", "chance")


def test_12_nearest_neighbours(app, student):
    student.tries(1, "A line joins it to the nearest other row")
    data, boundary = student.run.training_data, student.view("Boundary")
    scaled = data.values[:9] / np.ptp(data.values[:9], axis=1, keepdims=True)
    clicked = int(np.argmax(data.column(data.schema.find("Ca"))))
    others = np.argsort(np.linalg.norm(scaled - scaled[:, [clicked]], axis=0))[1:]
    student.click_point(clicked)
    assert boundary.overlay.links.ends == [others[0]]
    ends = [
        point_of(boundary.plot, *data.values[list(boundary.plotted.pair), p]) for p in (clicked, others[0])
    ]
    middle, picture = (ends[0] + ends[1]) / 2, pixels(boundary.plot.canvas.grab().toImage())
    assert picture[middle.y() - 1 : middle.y() + 2, middle.x() - 1 : middle.x() + 2].max(axis=2).min() < 130

    student.tries(2, "open Working to see its neighbours vote")
    student.click_point(clicked)
    page = student.view("Working").row_page
    student.reads(
        page, f"Row {clicked + 1}, from the other rows", " ".join(map(str, others[:5] + 1)), "Votes"
    )

    student.tries(3, "Which classes are hardly ever predicted?")
    assert student.view("Errors").matrix.counts.sum(axis=0).tolist() == [98, 78, 0, 0, 5, 0, 33]

    student.tries(4, "Click a point of the sweep")
    sweep = student.view("Sweep")
    app.click(sweep.scores.viewport(), chart_point(sweep.scores, 2).toPoint())
    assert student.run.learner.spec == "IBk -K 3"
    student.sees("71.5 % correct")


def test_13_cart(app, student):
    student.tries(1, "Click the root")
    student.reads(student.click_node(""), "plas lowers the Gini index most", "0.083 0.044 0.043")

    student.tries(2, "Click any point")
    page = student.view("Working").model_page
    block, corner = next(each for each in page.placed if isinstance(each[0], ChartBlock))
    six_leaves = block.chart.series[0].x.tolist().index(6)
    app.click(page.viewport(), (corner + block_point(block, six_leaves)).toPoint())
    student.view("Tree")
    student.sees("6 leaves, 11 nodes")
    app.click(student.option("One-standard-error rule").box)
    student.sees("3 leaves, 5 nodes")

    student.tries(3, "which kind of mistake has become rare?")
    assert ("tested_positive", "98 · 40") in [card[:2] for card in student.cards() if card.is_leaf]
    (_, false_alarms), (misses, _) = student.view("Errors").matrix.counts
    assert misses < false_alarms / 6

    student.tries(4, "select plas and press Remove")
    attributes = app.tab("Preprocess").attributes
    click_row(app, attributes.table, 1)
    app.click("Remove")
    app.tab("Classify")
    assert "insu" in [card.title for card in student.cards()]


def test_14_boosting(app, student):
    student.tries(1, "move the slider under the plot on by one round")
    boundary, data = student.view("Boundary"), student.run.training_data
    stump = student.run.core_model.members[0]
    is_wrong = stump.decide(stump.distribution(data, Progress())) != data.target
    app.press(boundary.stage_bar.slider, Key.Key_Right)
    assert is_wrong.any() and ((boundary.plot.cloud.sizes > 1) == is_wrong).all()
    student.tries(2, "Press Play")
    assert [each.split(":")[0] for each in student.play(2)] == ["Round 4 of 40", "Round 5 of 40"]
    student.tries(3, "Open Working")
    student.reads(student.view("Working").model_page, "Vote weight", "1.735 1.674 1.414")


def test_15_forests(app, student):
    x, y = np.meshgrid(np.linspace(-1.3, 1.3, 60), np.linspace(-0.9, 0.9, 60))

    def regions():
        """The class that the plot shades at each point of a grid."""
        model = student.view("Boundary").overlay.drawn.scene.plane.model
        return model.predict(Dataset.build(model.schema, [x.ravel(), y.ravel(), np.full(x.size, np.nan)]))

    student.tries(1, "Remember where the strips are")
    first_tree = regions()
    student.tries(2, "Go back and forth")
    second_tree = regions()
    student.set_up(1)
    assert (regions() == first_tree).all()

    student.tries(3, "Press Play")
    first_forest = regions()
    assert student.option("Attributes per split").box.text() == "1"
    # With both attributes in sight, every root would test y.
    roots = [tree.attribute[0] for tree in student.run.core_model.trees]
    assert 35 < roots.count(0) < 65
    assert [re.search(r"\d+", each)[0] for each in student.play(3)] == ["1", "2", "3"]

    student.tries(4, "the chart of out-of-bag error")
    assert np.mean(regions() != first_forest) < 0.8 * np.mean(second_tree != first_tree)
    page = student.view("Working").model_page
    student.reads(page, "Out-of-bag error against the number of trees")
    errors = next(each for each in page.blocks if isinstance(each, ChartBlock)).chart.series[0].y
    assert np.ptp(errors[60:]) < np.ptp(errors[:60]) / 3


def test_16_leaks(app, student):
    student.tries(1, "Click Remove it")
    app.click("Remove it")
    student.sees("80.4 % correct", "tremor")

    student.tries(2, "Click Test by group")
    app.click("Test by group")
    student.sees("66.3 % correct", "10-fold CV by patient")

    student.tries(3, "Choose IBk")
    assert not student.tab.checks.isVisible()
    app.pick(student.tab.settings.learner.picker, "IBk")
    student.sees("50.8 % correct", "baseline 50.0 %")


def test_17_uneven_classes(app, student):
    student.tries(1, "Click the cell of the matrix")
    matrix = student.view("Errors").matrix
    app.click(matrix.viewport(), matrix.cell_area((1, 0)).center())
    assert len(app.workspace.selection.value) == 54

    student.tries(2, "from ROC to Lift")
    curves = student.view("Curves")
    app.choose(curves.kind, "Lift")
    lift = curves.chart.series[1]
    assert np.interp(0.1, lift.x, lift.y) > 3

    student.tries(3, "Then press Adopt")
    before = student.run
    app.press(curves.threshold, Key.Key_PageUp)
    app.click("Adopt")
    assert student.run.recall < before.recall and student.run.precision > before.precision

    student.tries(4, "change the score to Recall")
    app.choose(student.tab.settings.costs.scoring.score, "Recall")
    assert {score.split()[0] for (score,) in table_rows(student.tab.runs.table, "Score")} == {"Recall"}


def test_18_text(app, student):
    student.tries(1, "read some of the rows")
    open_rows(app)
    student.sees("Congratulations, your number")

    student.tries(2, "press Next mistake")
    words = student.view("Words")
    your = words.table.model().index(0, 1)
    app.click(words.table.viewport(), words.table.visualRect(your).center())
    assert your.data().split()[0] in words.document.toPlainText().lower()
    app.click("Next mistake")
    assert words.caption.text() in ("spam, predicted personal", "personal, predicted spam")

    student.tries(3, "Add “tomorrow” to the message")
    box, before = student.view("Predict").form.controls["message"].box, probability(student, "spam")
    app.type(box, "Are you free to call tomorrow?")
    after = probability(student, "spam")
    app.type(box, "Are you free to call Zanzibar tomorrow?")
    assert probability(student, "spam") == after < before - 0.2

    student.tries(4, "cut the text into runs of words")
    recipe = app.tab("Preprocess").recipe
    app.click(recipe.list.viewport(), recipe.list.visualItemRect(recipe.list.item(0)).center())
    app.click(recipe.change)
    app.pick(recipe.editor.form.fields["tokenizer"].picker, "Runs of words")
    app.click("Apply")
    app.tab("Classify")
    assert "to claim" in {cell.split("  ")[0] for row in cells(student.view("Words").table) for cell in row}


def test_19_rules(app, student):
    student.tries(1, "move the slider under the plot on by one")
    app.press(student.view("Boundary").stage_bar.slider, Key.Key_Right)
    student.sees("Rule 2")
    student.tries(2, "Move on to the last rule")
    app.press(student.view("Boundary").stage_bar.slider, Key.Key_End)
    student.sees("Rule 3 of 3")
    assert not student.run.core_model.listed.rules[-1].conditions
    student.tries(3, "Click the last rule and tick Only errors")
    rules, last = student.view("Rules").table, student.run.core_model.listed.rules[-1]
    click_row(app, rules, rules.model().rowCount() - 1)
    app.click("Only errors")
    assert len(app.workspace.selection.value) == last.errors > 0
    student.tries(4, "Click the heading Cover")
    header = (rules := student.view("Rules").table).horizontalHeader()
    place = next(
        c for c in range(header.count()) if rules.model().headerData(c, header.orientation()) == "Cover"
    )
    app.click(header.viewport(), QPoint(header.sectionViewportPosition(place) + 20, 8))
    covers = [float(cover) for (cover,) in table_rows(rules, "Cover")]
    assert covers == sorted(covers)
    student.tries(5, "Run ZeroR")
    with_rules = student.run.accuracy
    app.pick(student.tab.settings.learner.picker, "ZeroR")
    assert student.run.accuracy == 0.7 < with_rules < 0.73


def test_20_regression(app, student):
    student.tries(1, "get a speed below zero")
    assert (
        min(
            float(each.replace("−", "-")) for (each,) in table_rows(student.view("Errors").table, "Predicted")
        )
        < 0
    )
    student.tries(2, "How many different predictions")
    model = student.run.core_model
    assert len(set(model.predict(student.run.data))) == model.innermost.tree.leaf_count
    student.tries(3, "tick Unsmoothed")
    smoothed = student.run.rmse
    student.reads(student.view("Tree").details, "LM1")
    app.click(student.option("Unsmoothed").box)  # the step before it has opened More options
    assert student.run.rmse > smoothed


def test_22_clustering(app, student):
    tab = app.bench.tabs["Cluster"]

    def shown(title):
        app.click_tab(tab.panes.panes[0].bar, title)
        return tab.panes.views[title]

    def change(label, text):
        fields = tab.clusterer.form.fields.values()
        app.type(next(each for each in fields if each.declared.label == label).box, text)

    state = app.workspace.cluster
    student.tries(1, "back to the start")
    final = (plot := shown("Plot")).scene.centres
    app.press(plot.stage_bar.slider, Key.Key_Home)
    assert not np.array_equal(plot.scene.centres, final)
    student.tries(2, "Set Clusters to three")
    change("Clusters", "3")
    assert unseen(app, ["0.58"]) and shown("Sweep").scores.series
    student.tries(3, "Does any start find the moons?")
    app.click(tab.clusterer.form.more)
    for seed in "123":
        change("Random seed", seed)
        assert state.run.agreement.error_rate > 0.1
    student.tries(4, "change the link to Complete")
    app.press(shown("Dendrogram").plot, Key.Key_Down)
    assert state.run.cluster_count == 3
    app.choose(next(f for f in tab.clusterer.form.fields.values() if f.declared.flag == "-L").box, "Complete")
    assert state.run.agreement.error_rate > 0.1
    student.tries(5, "Make the radius smaller")
    change("Radius (epsilon)", "0.04")
    assert state.run.cluster_count > 2


def test_21_roc(app, student):
    def rates_after(key):
        """The shares of the sick who are found, and of the healthy who get a false alarm."""
        curves = student.view("Curves")
        app.press(curves.threshold, key)
        (point,) = (series for series in curves.chart.series if series.style == "points")
        return np.array([point.y[0], point.x[0]])

    student.tries(1, "Lower the threshold")
    assert (rates_after(Key.Key_Left) < rates_after(Key.Key_PageDown)).all()

    student.tries(2, "The point stays at the corner")
    assert (rates_after(Key.Key_PageUp) == rates_after(Key.Key_PageUp)).all()

    student.tries(3, "Choose Logistic")
    app.pick(student.tab.settings.learner.picker, "Logistic")
    student.sees("0.832 AUC")
    names = " ".join(series.name for series in student.view("Curves").chart.series)
    assert "Logistic" in names and "J48" in names


def test_23_association(app, student):
    student.tries(1, "open Rows")
    panes = app.bench.tabs["Associate"].panes
    listing = panes.view("Table")
    click_row(app, listing.table, 0)
    app.click_tab(panes.panes[0].bar, "Rows")
    assert table_rows(panes.view("Rows").table, "outlook", "play") == [("overcast", "yes")] * 4

    student.tries(2, "Click the first rule")
    assert {row[2] for row in cells(listing.table)} == {"bread and cake=t"}
    click_row(app, listing.table, 0)
    assert listing.detail.text().endswith("(91.8 %) also have bread and cake=t, against 72.0 % of all.")

    student.tries(3, "Search for total=high")
    app.type(listing.search, "total=high")
    student.sees("6 of 10")


def test_24_comparing_learners(app, student):
    tab = app.bench.tabs["Experiment"]
    grid = tab.views.grid
    student.tries(1, "Tick Deviations")
    app.click("Deviations")
    student.sees("96.00 ± 5.62", "92.00 ± 6.13")
    app.click("Deviations")

    student.tries(2, "Click the heading of ZeroR")
    header = grid.horizontalHeader()
    app.click(header.viewport(), QPoint(header.sectionViewportPosition(1) + 30, 8))
    student.sees("94.73 v", "92.53 v", "95.53 v")

    student.tries(3, "Click the cell of NaiveBayes on glass")
    app.click(grid.viewport(), grid.visualRect(grid.model().index(1, 3)).center())
    assert student.tab.isVisible() and student.run.title == "NaiveBayes on glass"

    student.tries(4, "Add another data set")
    next(action for action in tab.settings.data_menu.actions() if action.text() == "labor").trigger()
    app.click(tab.settings.start)
    student.sees("Critical difference 1.56")


def test_25_optimal_trees(app, student):
    student.tries(1, "Click the root")
    student.reads(student.click_node(""), "Each attribute's best test")
    student.tries(2, "drag the slider under it back to the greedy tree")
    app.press(student.view("Tree").stage_bar.slider, Key.Key_Home)
    student.sees("The greedy tree: 459")
    student.tries(3, "Raise the price of a leaf to five")
    app.type(student.option("Price of a leaf").box, "5")
    student.sees("75.1 % correct", "9 nodes")


def test_26_combinations(app, student):
    student.tries(1, "Open Tree")
    assert student.view("Tree").scene.figure.source.model.test_text(0) in ("x", "y")
    student.tries(2, "Open Boundary")
    assert student.run.core_model.test_text(0) == "y - x" and student.view("Boundary").plotted
    student.tries(3, "Set Attributes per test back to one")
    app.type(student.option("Attributes per test").box, "1")
    assert student.run.learner.spec == "CART -depth 2" and abs(student.run.accuracy - 0.75) < 0.03


def test_27_stability(app, student):
    student.tries(1, "flip through the trees")
    tree = student.view("Tree")
    original = tree.scene.figure.source.model
    app.press(tree.stability.resamples.slider, Key.Key_Right)
    student.sees("Resample 1 of 50")
    assert str(tree.scene.figure.source.model) != str(original)
    student.tries(2, "Click the root")
    student.reads(student.click_node(""), "What 50 trees of resamples test here", "irradiat")


def test_28_explaining(app, student):
    student.tries(1, "Click the longest bar")
    explain = student.view("Explain")
    app.click(explain.plot.viewport(), explain.plot.to_pixel(0.5, 0.94).toPoint())
    student.sees("How plas acts")
    student.tries(2, "step to the first row")
    app.click_tab(explain.pages, "This row")
    app.click(explain.next)
    student.sees("Row 1: predicted tested_positive", "What would change it")
