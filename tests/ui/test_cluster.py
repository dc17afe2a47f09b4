import shlex

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

from explorer.cli import main
from tests.ui import plots
from tests.ui.classify.steps import cells, click_row, paste_learner
from tests.ui.plots import chart_point


def open_cluster(app, spec, sample="iris"):
    app.open_sample(sample)
    tab = app.tab("Cluster")
    paste_learner(app, spec)
    return tab, app.workspace.cluster


def view(app, tab, title):
    app.click_tab(tab.panes.panes[0].bar, title)
    return tab.panes.views[title]


def tick(app, tab, row):
    names = tab.ignored.fields["attributes"].list
    app.click(names.viewport(), names.visualItemRect(names.item(row)).topLeft() + QPoint(9, 8))


def test_results_follow_the_settings_and_kept_runs_come_back(app):
    tab, state = open_cluster(app, "SimpleKMeans -N 3")
    assert [part.text() for part in tab.headline.figures[:2]] == ["squared error 7.8175", "3 iterations"]
    app.click("Start")
    app.pick(tab.clusterer.picker, "EM")
    paste_learner(app, "EM -N 3")
    tick(app, tab, 4)
    assert [part.text() for part in tab.headline.figures[:2]] == [
        "log-likelihood -2.055",
        "14 misplaced (9.3 %)",
    ]
    assert "Cluster 1 <-- Iris-setosa" in view(app, tab, "Output").page.text.lines
    assert [row[1] for row in cells(tab.runs.table)] == ["SimpleKMeans -N 3", "EM -N 3"]
    click_row(app, tab.runs.table, 0)
    assert (state.scheme.value.spec, tab.ignored.configuration.attributes) == ("SimpleKMeans -N 3", ())


def test_mistakes_are_told_in_place(app):
    tab, state = open_cluster(app, "J48")
    assert "Classify tab" in tab.clusterer.error.text()
    for row in range(5):
        tick(app, tab, row)
    assert "not ignored" in tab.headline.refusal.text() and not tab.add.isEnabled()
    assert tab.panes.views["Plot"].placeholder.isVisible()
    app.open_sample("weather.numeric")
    assert state.ignored.value.attributes == () and len(state.run.clusters) == 14


def test_the_plot_steps_through_the_iterations_and_selects_a_cluster(app):
    tab, state = open_cluster(app, "SimpleKMeans -N 3")
    plot = tab.panes.views["Plot"]
    final, picture = plot.scene, plot.picture()
    app.press(plot.stage_bar.slider, Qt.Key.Key_Home)
    assert plot.scene.detail.startswith("at the start") and plot.picture() != picture
    assert not np.array_equal(plot.scene.cloud.colouring.codes, final.cloud.colouring.codes)
    app.click("Final")
    assert np.array_equal(plot.scene.centres, final.centres)
    app.choose(plot.axes.x_box, "sepalwidth")
    assert plot.scene.cloud.x.scale.attribute.name == "sepalwidth"
    plots.click_row(app, plot.plot, 15)
    assert app.workspace.selection.value.row_ids.tolist() == [15]
    paste_learner(app, "EM -N 2")
    assert plot.scene.radii.shape == (2, 2) and state.stage.value is None
    assert "Prior probabilities" in [section.title for section in view(app, tab, "Working").page.sections]


def test_a_point_of_the_sweep_is_adopted(app):
    tab, state = open_cluster(app, "EM -X 2 -I 5", "weather.numeric")
    app.click("∿")
    sweep = tab.panes.views["Sweep"]
    swept = sweep.result
    app.click(sweep.scores.viewport(), chart_point(sweep.scores, 3).toPoint())
    assert state.scheme.value.spec == "EM -N 4 -I 5" and state.run.score == swept.scores[3]
    assert sweep.result is swept


def test_the_cluster_becomes_an_attribute_that_is_not_clustered_again(app):
    _, state = open_cluster(app, "SimpleKMeans -N 3")
    app.click("Add as attribute")
    data = app.workspace.document.value.data
    assert state.run.ignored_names == ["class", "cluster"]
    assert np.array_equal(data.column(5), state.run.clusters)
    app.workspace.document.undo()
    app.settle()
    assert state.run.ignored_names == ["class"]


def test_the_copied_command_and_script_give_the_same_clusters(app, capsys):
    tab, state = open_cluster(app, "EM -N 2 -S 3", "labor")
    tick(app, tab, 0)
    app.click("Add as attribute")
    as_command, as_script = tab.runs.table.actions()[:2]
    as_command.trigger()
    assert main(shlex.split(QGuiApplication.clipboard().text())[1:]) == 0
    as_script.trigger()
    exec(QGuiApplication.clipboard().text(), {})
    assert capsys.readouterr().out.count(str(state.run.model)) == 2


def test_the_cut_of_the_dendrogram_is_dragged_and_the_clusters_follow(app):
    tab, state = open_cluster(app, "SimpleKMeans")
    assert tab.panes.visible_view("Dendrogram") is None
    paste_learner(app, "HierarchicalClusterer -L AVERAGE")
    plot, tree = tab.panes.visible_view("Dendrogram").plot, state.run.model.tree
    start, end = (plot.to_pixel(0.5, y).toPoint() for y in (plot.cut, plot.dendrogram.cut_at(4)))
    app.qtbot.mousePress(plot.viewport(), plots.LEFT, plots.PLAIN, start)
    plots.move(plot.viewport(), end, plots.LEFT)
    app.settle()
    assert (
        state.run.clusterer.spec == "HierarchicalClusterer -N 4 -L AVERAGE" and state.run.model.tree is tree
    )
    assert tab.panes.views["Plot"].scene.cloud.colouring.codes.max() == 3
    app.qtbot.mouseRelease(plot.viewport(), plots.LEFT, plots.PLAIN, end)
    app.press(plot, Qt.Key.Key_Up)
    assert state.run.cluster_count == 3 and plot.heading.title == "3 clusters"
    setosa = tree.roots(3)[0]
    app.click(plot.viewport(), plot.to_pixel(plot.dendrogram.x[setosa], plot.cut - 0.1).toPoint())
    assert app.workspace.selection.value.row_ids.tolist() == list(range(50))
    paste_learner(app, "EM -N 2")
    assert tab.panes.visible_view("Dendrogram") is None


def test_noise_has_a_key_and_the_sweep_varies_the_radius(app):
    tab, state = open_cluster(app, "DBSCAN -E 0.12")
    plot = tab.panes.views["Plot"].plot
    assert plot.canvas.heading.colours[-1].text == "noise"
    assert (plot.cloud.colouring.codes == state.run.cluster_count).sum() == state.run.noise > 0
    app.click("∿")
    sweep = tab.panes.views["Sweep"]
    app.click(sweep.scores.viewport(), chart_point(sweep.scores, 6).toPoint())
    assert (state.run.clusterer.epsilon, state.run.noise) == (sweep.result.radii[6], sweep.result.scores[6])
    paste_learner(app, "DBSCAN -E 0.001")
    assert [key.text for key in view(app, tab, "Plot").plot.canvas.heading.colours] == ["Cluster:", "noise"]
    assert "at least two" in view(app, tab, "Silhouette").placeholder.text()


def test_a_bar_of_the_silhouettes_selects_the_rows_that_fit_worse(app):
    tab, state = open_cluster(app, "SimpleKMeans -N 3")
    plot = view(app, tab, "Silhouette").plot
    assert plot.heading.title == f"Mean silhouette {state.run.silhouette:.3f}"
    app.click(plot.viewport(), plot.to_pixel(0.2, (plot.tops[40] + plot.bottoms[40]) / 2).toPoint())
    assert app.workspace.selection.value.row_ids.tolist() == sorted(plot.silhouettes.rows[40:50])


def test_the_plot_opens_on_components_where_attributes_would_hide_the_rows(app):
    tab, _ = open_cluster(app, "SimpleKMeans", "credit-g")
    plot = tab.panes.views["Plot"]
    assert plot.axes.x_box.currentText() == "1st principal component" and len(plot.scene.centres) == 2
    assert len(np.unique(plot.scene.cloud.x.coordinates)) == 1000
    app.choose(plot.axes.y_box, "age")
    assert [scale.attribute.name for scale in plot.scene.cloud.scales] == ["1st principal component", "age"]
