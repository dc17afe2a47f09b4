"""Figures in the window are whole, and agree with each other."""

from PySide6.QtCore import Qt

import explorer
from explorer.evaluation.protocols import LeaveOneOut
from tests.ui.classify.steps import cells, click_row, open_classify, paste_learner, view


def open_text(app, tmp_path, name, text):
    path = tmp_path / name
    path.write_text(text)
    app.drop(path)


def test_a_falling_line_has_a_correlation_of_minus_one(app, tmp_path):
    rows = "".join(f"{price},{1000 - 7.5 * price}\n" for price in range(10, 60, 3))
    open_text(app, tmp_path, "sales.csv", f"price,sales\n{rows}")
    assert cells(app.tab("Preprocess").attributes.table)[0][4] == "-1.000"


def test_the_verdict_tells_like_learners_apart_and_gives_the_listed_gap(app):
    tab = open_classify(app, "diabetes")
    for spec in ("IBk", "IBk -K 3"):
        paste_learner(app, spec)
        app.click("Start")
    listed = {row[1]: (place, row[4]) for place, row in enumerate(cells(tab.runs.table))}
    (one, worse), (three, better) = listed["IBk"], listed["IBk -K 3"]
    click_row(app, tab.runs.table, one)
    click_row(app, tab.runs.table, three, Qt.KeyboardModifier.ControlModifier)
    assert (better[:4], worse[:4]) == ("72.9", "69.8")
    assert tab.runs.verdict.text().startswith("Run 2 (IBk -K 3) beats Run 1 (IBk) by 3.1 points")


def test_errors_counts_the_unclassified_rows(app, tmp_path):
    labels = [f"n{number}" for number in range(12)]
    rows = "".join(f"{label},{'ab'[number % 2]}\n" for number, label in enumerate(labels))
    header = f"@relation r\n@attribute name {{{','.join(labels)}}}\n@attribute class {{a,b}}\n@data\n"
    open_text(app, tmp_path, "all.arff", header + rows)
    tab = app.tab("Classify")
    app.workspace.classify.protocol.set(LeaveOneOut())
    paste_learner(app, "Id3")
    errors = view(app, "Errors")
    assert errors.unclassified.isVisible() and errors.unclassified.text().startswith("Unclassified: all 12.")
    assert not errors.matrix.isVisible()
    assert {tuple(row[1:3]) for row in cells(errors.table)} == {("?", "?")}
    assert "100.0 % of the test rows are unclassified" in tab.headline.warning.text()

    open_text(app, tmp_path, "some.arff", header + rows + "n0,a\n")
    app.tab("Classify")
    app.click("Start")
    assert errors.unclassified.text().startswith("Unclassified: 11 of 13.")
    assert errors.matrix.isVisible() and errors.matrix.counts.sum() == 2

    app.workspace.learner.set(explorer.learner("ZeroR"))
    app.settle()
    assert not errors.unclassified.isVisible()


def test_errors_tells_close_values_apart(app, tmp_path):
    rows = "".join(f"{number},1.00000{number:02}\n" for number in range(20))
    open_text(app, tmp_path, "close.csv", f"x,y\n{rows}")
    app.tab("Classify")
    paste_learner(app, "IBk")
    assert len({row[0] for row in cells(view(app, "Errors").table)}) == 20


def test_the_headline_leaves_a_figure_out_rather_than_cut_it(app):
    bar = open_classify(app, "diabetes").headline
    needed = bar.score.sizeHint().width() + bar.figures[0].sizeHint().width()
    bar.setFixedWidth(needed + 60)
    app.settle()
    assert [figure.text() for figure in bar.figures if figure.isVisible()] == ["baseline 65.1 %"]
    assert bar.figures[0].width() >= bar.figures[0].sizeHint().width()
    assert "39 nodes" in bar.score.toolTip()
