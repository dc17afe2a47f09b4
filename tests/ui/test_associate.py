import csv
import shlex

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

import explorer
from explorer.cli import main
from tests.support import sample
from tests.ui.classify.steps import cells, click_row, paste_learner
from tests.ui.hosting import selected


def open_associate(app, name):
    app.open_sample(name)
    return app.tab("Associate")


def view(app, tab, title):
    app.click_tab(tab.panes.panes[1].bar, title)
    return tab.panes.views[title]


def test_rules_show_at_once_and_follow_the_sliders(app):
    tab = open_associate(app, "weather.nominal")
    table, fields = tab.panes.views["Table"].table, tab.settings.editor.form.fields
    assert cells(table)[0] == ["1", "outlook=overcast", "play=yes", "0.286", "1.000", "1.56", "0.102", "1.43"]
    assert tab.headline.score.text() == "10 rules"
    app.click("Start")
    app.type(fields["lowest_support"].box, "0.3")
    assert len(cells(table)) == 3
    app.press(fields["min_metric"].slider, Qt.Key.Key_PageDown)
    assert app.workspace.associate.scheme.value.spec == "Apriori -M 0.3 -C 0.8"
    assert len(cells(table)) == 5
    click_row(app, tab.runs.table, 0)
    assert len(cells(table)) == 10
    assert fields["lowest_support"].box.text() == "0.1"


def test_another_metric_brings_its_own_scale_unless_pasted(app):
    tab = open_associate(app, "weather.nominal")
    fields = tab.settings.editor.form.fields
    app.choose(fields["metric"].box, "Lift")
    assert (fields["min_metric"].caption.text(), fields["min_metric"].box.text()) == ("Minimum lift", "1.1")
    app.press(fields["min_metric"].slider, Qt.Key.Key_End)
    assert app.workspace.associate.scheme.value.min_metric == 5
    paste_learner(app, "Apriori -T 3 -C 5")
    assert app.workspace.associate.scheme.value.min_metric == 5


def test_a_rule_that_is_searched_sorted_and_selected_selects_its_rows(app):
    tab = open_associate(app, "weather.nominal")
    listing = tab.panes.views["Table"]
    app.type(listing.search, "=> PLAY")
    assert [row[2] for row in cells(listing.table)] == ["play=yes", "play=yes", "play=no", "play=yes"]
    assert listing.count.text() == "4 of 10"
    header = listing.table.horizontalHeader()
    app.click(header.viewport(), QPoint(header.sectionPosition(2) + 20, 8))
    click_row(app, listing.table, 0)
    assert selected(app) == [0, 1, 7]
    assert listing.detail.text().startswith("Of 3 baskets with outlook=sunny, humidity=high, 3 (100.0 %)")
    assert [row[0] for row in cells(view(app, tab, "Rows").table)] == ["sunny"] * 3
    paste_learner(app, "Apriori -N 3")
    assert selected(app) == []


def test_a_click_in_the_plot_picks_rules_and_the_picture_exports(app, tmp_path):
    tab = open_associate(app, "supermarket")
    plot = tab.panes.views["Plot"].rules
    app.click(plot.viewport(), plot.to_pixel(*plot.coordinates[7]).toPoint())
    assert tab.panes.views["Table"].table.chosen_rows().tolist() == [7]
    assert len(selected(app)) == 866
    app.answer_file_dialog(tmp_path / "rules.svg")
    plot.export_menu.actions()[1].trigger()
    assert "Confidence" in (tmp_path / "rules.svg").read_text()
    assert "L(6): 1" in "\n".join(view(app, tab, "Output").page.text.lines)


def test_numeric_data_is_refused_until_the_recipe_mends_it(app, capsys):
    tab = open_associate(app, "weather.numeric")
    assert "Discretize" in tab.panes.views["Table"].placeholder.text()
    app.workspace.document.set_recipe(explorer.recipe("Discretize -B 2"))
    app.settle()
    found = app.workspace.associate.listing.value.findings
    assert len(found) == 10
    tab.exports.actions()[0].trigger()
    assert main(shlex.split(QGuiApplication.clipboard().text())[1:]) == 0
    assert str(found) in capsys.readouterr().out
    tab.exports.actions()[1].trigger()
    exec(QGuiApplication.clipboard().text(), {})
    assert capsys.readouterr().out.strip() == str(found)


def test_a_run_of_other_data_leaves_the_selection_alone(app):
    tab = open_associate(app, "weather.nominal")
    app.click("Start")
    app.open_sample("contact-lenses")
    app.tab("Associate")
    click_row(app, tab.runs.table, 0)
    click_row(app, tab.panes.views["Table"].table, 0)
    assert len(app.workspace.associate.picked_rows.value) == 4
    assert selected(app) == []


def test_pages_are_ranked_drawn_and_saved(app, tmp_path):
    tab = open_associate(app, "links")
    app.pick(tab.settings.editor.picker, "pagerank")
    app.type(tab.settings.editor.form.fields["damping"].box, "0.5")
    expected = explorer.learner("PageRank -D 0.5").fit(sample("links"))
    assert [row[1] for row in cells(tab.panes.views["Table"].table)] == list(expected.nodes)
    plot = tab.panes.views["Plot"].links
    app.click(plot.viewport(), plot.discs()[1][0].toPoint())
    ends = sample("links").to_pandas()[["source", "target"]]
    assert selected(app) == np.flatnonzero((ends == expected.nodes[1]).any(axis=1)).tolist()
    app.answer_file_dialog(tmp_path / "ranks.csv")
    app.click("Save table…")
    with (tmp_path / "ranks.csv").open() as file:
        assert {row["node"]: float(row["pagerank"]) for row in csv.DictReader(file)} == pytest.approx(
            expected.ranks
        )
