import shlex

import pytest
from PySide6.QtGui import QAction, QGuiApplication

from explorer.cli import main
from explorer.presentation.reports.selection import selection_report

TITLE = "Select attributes"


def open_select(app, name="diabetes"):
    app.open_sample(name)
    return app.tab(TITLE)


def rows(tab, view="Attributes"):
    return tab.panes.views[view].page.sections[0].rows


def test_the_controls_are_made_only_when_the_tab_is_first_shown(app):
    assert not hasattr(app.bench.tabs[TITLE], "settings")
    tab = open_select(app)
    assert tab.headline.score.text() == "4 of 8 attributes"
    assert [name for name, kept in rows(tab) if kept == "yes"] == ["plas", "mass", "pedi", "age"]
    app.click_tab(tab.panes.panes[1].bar, "Working")
    assert [row[1] for row in rows(tab, "Working")][:2] == ["Start", "+ plas"]


def test_evaluator_and_search_follow_each_other_and_keep_their_options(app):
    tab, state = open_select(app), app.workspace.select
    app.pick(tab.evaluator.picker, "Gain ratio")
    app.type(tab.search.form.fields["count"].box, "2")
    assert state.run.selected == ["plas", "mass"]
    app.click("Repeat in each fold")
    assert [cell.text for cell in rows(tab)[0][3:]] == ["1.1 ± 0.3", "10 of 10"]
    app.click("Repeat in each fold")
    app.pick(tab.search.picker, "Greedy")
    assert (state.run.evaluator.spec, state.run.search.spec) == ("CFS", "GreedyStepwise")
    app.pick(tab.evaluator.picker, "ReliefF")
    assert state.run.search.spec == "Ranker -N 2"
    app.pick(tab.evaluator.picker, "Wrapper")
    assert (state.run.evaluator.spec, state.run.search.spec) == (
        "WrapperSubsetEval -B NaiveBayes",
        "GreedyStepwise",
    )
    assert app.workspace.problem.value is None


def test_folds_are_counted_and_one_click_adds_the_step(app):
    tab = open_select(app)
    app.click("Repeat in each fold")
    assert rows(tab)[0][0] == "plas" and rows(tab)[0][2].text == "10 of 10"
    app.click("Add to recipe")
    current = app.workspace.document.value
    assert [step.spec for step in current.recipe.steps] == ["AttributeSelection"]
    assert [a.name for a in current.data.attributes] == ["plas", "mass", "pedi", "age", "class"]
    assert not tab.add.isEnabled()


def test_an_evaluator_that_does_not_suit_the_class_says_so_in_place(app):
    tab = open_select(app, "cpu")
    app.pick(tab.evaluator.picker, "Gain ratio")
    assert "needs a nominal class" in tab.headline.refusal.text()
    assert not tab.add.isEnabled()


@pytest.mark.parametrize("action", ["Copy as &command", "Copy as &Python script"])
def test_the_copied_command_and_script_print_the_same_report(app, capsys, action):
    tab = open_select(app, "iris")
    app.pick(tab.evaluator.picker, "Wrapper")
    app.click("Repeat in each fold")
    next(each for each in tab.findChildren(QAction) if each.text() == action).trigger()
    text = QGuiApplication.clipboard().text()
    if "command" in action:
        assert main(shlex.split(text)[1:]) == 0
    else:
        exec(text, {})
    assert capsys.readouterr().out.strip() == selection_report(app.workspace.select.run).strip()


def test_runs_and_settings_are_kept_in_a_workspace(app, tmp_path):
    tab, state = open_select(app, "iris"), app.workspace.select
    app.pick(tab.evaluator.picker, "Wrapper")
    app.click("Repeat in each fold")
    app.click("Start")
    app.pick(tab.evaluator.picker, "ReliefF")
    app.click("Start")
    before = list(state.history.kept)
    app.bench.prompts.files.save(tmp_path / "work.fantail")
    app.settle()
    app.pick(tab.evaluator.picker, "Gain ratio")
    app.drop(tmp_path / "work.fantail")
    assert state.history.kept[0] is not before[0]
    assert [selection_report(e.result) for e in state.history.kept] == [
        selection_report(e.result) for e in before
    ]
    assert state.scheme.value.spec == "ReliefF"
