"""The Experiment tab, used by clicks and keys."""

import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog

from explorer.evaluation.experiment import jobs
from explorer.evaluation.experiment.design import DataFile, Method
from explorer.ui.experiment.method_dialog import MethodDialog
from tests.support import sample_path
from tests.ui.classify.steps import cells
from tests.ui.student import choose as choose_lesson
from tests.ui.student import unseen


def choose(app, menu, text):
    next(action for action in menu.actions() if action.text() == text).trigger()
    app.settle()


def click_cell(app, grid, row, column):
    app.click(grid.viewport(), grid.visualRect(grid.model().index(row, column)).center())


@pytest.fixture
def tab(app):
    app.open_sample("weather.nominal")
    assert app.bench.tabs["Experiment"].views is None, "It is built only when it is shown"
    return app.tab("Experiment")


def set_up(app, names, specs):
    app.workspace.experiment.add(*(DataFile.at(sample_path(n)) for n in names), *map(Method.parse, specs))
    app.settle()


def test_an_experiment_is_set_up_run_ranked_and_exported(app, tab, tmp_path, monkeypatch):
    settings, views = tab.settings, tab.views
    assert not settings.start.isEnabled()
    choose(app, settings.data_menu, "iris")
    odd = tmp_path / "&more.arff"
    odd.write_bytes(sample_path("cpu").read_bytes())
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *arguments: ([str(odd)], ""))
    choose(app, settings.data_menu, "Files…")
    choose(app, settings.learner_menu, "The learner in Classify")
    choose(app, settings.learner_menu, "Choose a learner…")
    app.type(QApplication.activePopupWidget().search, "ZeroR")
    app.click(settings.start)
    assert [list(row) for row in cells(views.grid)] == [
        ["94.73", "33.33 *"],
        ["failed", "146.56"],
        ["", "(0/0/1)"],
    ]
    assert unseen(app, ["J48 on &more: J48 needs a nominal class"]) == []
    app.choose(views.base, "ZeroR")
    app.click(views.deviations)
    assert cells(views.grid)[0][0] == "94.73 ± 5.30 v"
    app.answer_file_dialog(tmp_path / "table.tex")
    choose(app, views.export_menu, "The table as LaTeX…")
    assert r"94.73 $\pm$ 5.30 & $\circ$" in (tmp_path / "table.tex").read_text()
    app.click_tab(views.bar, "Ranking")
    assert unseen(app, ["Over 1 data set (leaving out 1", "Critical difference 1.96"]) == []


def test_a_cell_opens_in_classify_with_its_steps_and_its_folds(app, tab):
    set_up(app, ["iris"], ["NaiveBayes"])
    app.click(tab.settings.editor)
    dialog = tab.findChild(MethodDialog)
    app.pick(dialog.adder, "Discretize")
    app.click(app.button("OK", dialog))
    app.window.activateWindow()
    app.click(tab.settings.start)
    click_cell(app, tab.views.grid, 0, 0)
    run, results = app.workspace.run.value, app.workspace.experiment.results.value
    assert app.bench.tabs["Classify"].isVisible()
    assert (run.title, str(run.recipe)) == ("NaiveBayes on iris", "Discretize")
    assert run.fold_scores == pytest.approx(results.cell(0, 0).values("accuracy"))


def test_the_table_fills_as_it_runs_and_start_resumes_after_stop(app, tab, monkeypatch):
    set_up(app, ["iris"], ["J48", "ZeroR"])
    run_repeat, may_go_on, finished = jobs.run_repeat, threading.Event(), []

    def held(testbed, learner, seed, progress, share):
        while learner.spec == "ZeroR" and not may_go_on.wait(0.01):
            progress.check()
        outcome = run_repeat(testbed, learner, seed, progress, share)
        finished.append((learner.spec, seed))
        return outcome

    monkeypatch.setattr(jobs, "run_repeat", held)
    app.click(tab.settings.start, settle=False)
    app.qtbot.waitUntil(lambda: len(finished) == 10 and cells(tab.views.grid)[0][0] != "", timeout=120_000)
    app.click(tab.settings.stop)
    app.qtbot.waitUntil(lambda: list(cells(tab.views.grid)[0]) == ["94.73", ""])
    assert "Stopped" in tab.settings.notice.text()
    may_go_on.set()
    app.click(tab.settings.start)
    assert list(cells(tab.views.grid)[0]) == ["94.73", "33.33 *"]
    assert len(finished) == len(set(finished)) == 20
    tab.settings.learners.list.setCurrentRow(0)
    tab.settings.learners.list.setFocus()
    app.press(tab.settings.learners.list, Qt.Key.Key_Delete)
    assert list(cells(tab.views.grid)[0]) == ["33.33"]


def test_a_workspace_keeps_the_set_up_but_a_copy_for_sharing_does_not(app, tab, tmp_path):
    set_up(app, ["iris", "glass"], ["Discretize | J48 -C 0.1"])
    app.pick(tab.settings.test.picker, "Repeated splits")
    design = app.workspace.experiment.design.value
    assert design.test.caption == "10 x 66 % split"
    app.answer_file_dialog(tmp_path / "work.fantail")
    app.menu("File", "Save workspace")
    app.click(tab.settings.data.remover)
    assert app.workspace.experiment.design.value != design
    app.drop(tmp_path / "work.fantail")
    assert app.workspace.experiment.design.value == design
    copies = []
    app.bench.prompts.files.make_shared_copy(copies.append)
    app.settle()
    assert copies[0].work.experiment.data == ()


def test_every_tab_can_be_clicked_beside_a_lesson(app):
    choose_lesson(app, "Fitting too well")
    bar = app.bench.tab_bar
    assert app.window.width() == 1280
    assert bar.tabRect(0).left() >= 0 and bar.tabRect(bar.count() - 1).right() <= bar.width()
