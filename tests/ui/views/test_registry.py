"""A tab lists only the views that apply to its result, and remembers the user's choice."""

import pytest

import explorer
from explorer.ui.views.registry import VIEWS, view_classes
from tests.ui.classify.steps import open_classify, view


def listed(tab):
    bars = [pane.bar for pane in tab.panes.panes if pane.isVisible()]
    (titles,) = {tuple(bar.tabText(i) for i in range(bar.count()) if bar.isTabVisible(i)) for bar in bars}
    return titles


def displayed(tab):
    titles = [pane.stack.currentWidget().title for pane in tab.panes.panes]
    assert titles == [pane.bar.tabText(pane.bar.currentIndex()) for pane in tab.panes.panes]
    return titles


def choose_learner(app, spec):
    app.workspace.learner.set(explorer.learner(spec))
    app.settle()


@pytest.mark.parametrize("tab", VIEWS)
def test_each_view_has_a_title_of_its_own(tab):
    titles = {view.title for view in view_classes(tab)} - {""}
    assert len(titles) == len(VIEWS[tab])


def test_the_tree_gives_way_for_naive_bayes_and_returns_for_a_tree(app):
    tab = open_classify(app, "iris")
    sizes = tab.panes.sizes()
    choose_learner(app, "NaiveBayes")
    assert "Tree" not in listed(tab)
    assert (displayed(tab), tab.panes.sizes()) == (["Output", "Boundary"], sizes)
    view(app, "Errors")
    assert displayed(tab) == ["Errors", "Boundary"]
    choose_learner(app, "AdaBoostM1")
    assert "Tree" in listed(tab)
    assert displayed(tab) == ["Errors", "Tree"]


def test_a_click_on_the_substitute_chooses_it(app):
    tab = open_classify(app, "iris")
    choose_learner(app, "NaiveBayes")
    app.click_tab(tab.panes.panes[1].bar, "Boundary")
    choose_learner(app, "J48")
    assert displayed(tab) == ["Output", "Boundary"]


def test_a_numeric_class_has_no_curves(app):
    tab = open_classify(app, "iris")
    view(app, "Curves")
    app.open_sample("cpu")  # J48 refuses it, so there is no result and nothing moves
    assert displayed(tab) == ["Curves", "Tree"]
    choose_learner(app, "LinearRegression")
    assert not {"Curves", "Tree"} & set(listed(tab))
    assert displayed(tab) == ["Output", "Boundary"]


def test_a_workspace_keeps_a_choice_that_does_not_apply(app, tmp_path):
    tab = open_classify(app, "iris")
    choose_learner(app, "NaiveBayes")
    app.click("Start")
    app.answer_file_dialog(tmp_path / "work.fantail")
    app.menu("File", "Save workspace")
    app.click_tab(tab.panes.panes[1].bar, "Errors")
    app.menu("File", "Open workspace…")
    assert "Tree" not in displayed(tab)
    choose_learner(app, "J48")
    assert displayed(tab) == ["Output", "Tree"]
