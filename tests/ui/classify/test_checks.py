"""The checks below the score, and the tests that they offer."""

import threading
from pathlib import Path

import pytest

from explorer.evaluation.protocols import CrossValidation, GroupFolds
from explorer.workspace.tabs.checks import CHECKING
from tests.ui.classify.steps import cells, click_row, open_classify, paste_learner

FILES = Path(__file__).parents[2] / "evaluation" / "flattering"


def lines(tab):
    return [line.words.text() for line in tab.checks.lines if line.isVisible()]


def open_file(app, name):
    app.drop(FILES / name)
    return app.tab("Classify")


def test_one_click_adopts_folds_by_group_and_other_data_returns_to_ordinary_folds(app):
    tab = open_file(app, "groups-a.csv")
    assert lines(tab)[0] == "100.0 % correct, but 70.0 % on a patient_id that it has not met."
    app.click("Live")
    app.click("Test by group")
    assert tab.headline.score.text() == "70.0 % correct"
    assert not tab.checks.isVisible()
    columns = tab.settings.test.form.fields["column"].box
    assert [columns.itemText(i) for i in range(columns.count())] == ["patient_id", "age"]
    app.choose(columns, "age")
    assert app.workspace.classify.protocol.value == GroupFolds(column="age")
    open_classify(app, "iris")
    app.click("Start")
    assert app.workspace.run.value.protocol == CrossValidation()
    assert not tab.checks.isVisible()


def test_one_click_removes_a_leak_and_undo_brings_it_back(app):
    tab = open_file(app, "sum-leak-a.csv")
    paste_learner(app, "LinearRegression")
    assert lines(tab)[0].endswith("but 102.1 without casual and registered, which give cnt away.")
    app.click("Remove them")
    assert tab.headline.score.text().startswith("102.1")
    assert app.workspace.document.attribute_names == ["cnt"]
    app.menu("Edit", "Undo")
    assert len(lines(tab)) == 1


def test_a_workspace_keeps_a_test_by_group_and_checks_its_runs_again(app, tmp_path):
    tab = open_file(app, "groups-a.csv")
    app.click("Start")
    app.click("Test by group")
    app.answer_file_dialog(tmp_path / "work.fantail")
    app.menu("File", "Save workspace")
    app.open_sample("iris")
    app.drop(tmp_path / "work.fantail")
    assert app.workspace.classify.protocol.value == GroupFolds(column="patient_id")
    assert (tab.headline.score.text(), lines(tab)) == ("70.0 % correct", [])
    click_row(app, tab.runs.table, [row[0] for row in cells(tab.runs.table)].index("1"))
    assert "but 70.0 % on a patient_id" in lines(tab)[0]


@pytest.fixture
def endless_check(monkeypatch):
    """The progress of each check that starts. None ends by itself, until the event is set."""
    started, may_end = [], threading.Event()

    def wait(deadline, progress):
        started.append(progress)
        while not may_end.is_set():
            progress.check()
            may_end.wait(0.01)

    monkeypatch.setattr("explorer.workspace.tabs.checks.wait_until", wait)
    return started, may_end


def test_a_check_gives_way_to_a_tweak_and_can_be_stopped_and_resumed(app, endless_check):
    (started, may_end), jobs = endless_check, app.workspace.jobs
    may_end.set()
    tab = open_file(app, "copies-a.csv")
    may_end.clear()
    started.clear()
    for count, rows in enumerate((1, 3), 1):
        app.workspace.learner.set(app.workspace.learner.value.replace(min_rows=rows))
        app.qtbot.waitUntil(lambda count=count: len(started) == count)
        assert app.workspace.run.value.learner.min_rows == rows
        assert lines(tab) == ["Checking this score again…"]
    assert [progress.cancelled for progress in started] == [True, False]
    jobs.stop()
    assert not jobs.is_busy(CHECKING)
    assert lines(tab) == ["This score is not checked for groups, copies, time or leaks."]
    may_end.set()
    app.click("Check it")
    assert lines(tab)[0].endswith("on rows that it has not seen a copy of.")
