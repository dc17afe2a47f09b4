"""Saving, opening and recovering work in the window."""

import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

import explorer
from explorer.ui.shell.workbench import recent_files
from explorer.workspace.session import recovery
from tests.support import sample_path
from tests.ui.shell.test_window import CONTROL, answer, open_name, remove_outlook
from tests.workspace.headless import HeadlessWindow, unzipped

Choice = QMessageBox.StandardButton


def keep_a_run(app):
    app.open_sample("iris")
    app.tab("Classify")
    app.click("Start")


def questions(app):
    return [box.informativeText() for box in app.window.findChildren(QMessageBox) if box.isVisible()]


def test_a_workspace_saved_between_a_change_and_its_run_does_not_pass_off_the_old_result(app, tmp_path):
    keep_a_run(app)
    runner = app.workspace.classify.runner
    app.click("Live")
    app.workspace.classify.protocol.set(explorer.CrossValidation(folds=3))
    app.answer_file_dialog(path := tmp_path / "changed.fantail")
    app.press(app.window, Qt.Key.Key_S, CONTROL)
    app.open_sample("glass")
    app.drop(path)
    assert app.workspace.run.value.protocol.folds == 10 and "Press Start" in runner.notice.value.text


def test_a_workspace_is_saved_by_key_and_opens_by_drop(app, tmp_path):
    keep_a_run(app)
    path, history = tmp_path / "flowers.fantail", app.workspace.classify.history
    app.answer_file_dialog(tmp_path / "flowers")
    app.press(app.window, Qt.Key.Key_S, CONTROL)
    assert app.window.windowTitle() == "flowers.fantail – Fantail"
    app.answer_file_dialog(tmp_path / "not asked")
    app.click("Start")
    app.press(app.window, Qt.Key.Key_S, CONTROL)
    app.open_sample("glass")
    app.tab("Preprocess")
    app.drop(path)
    assert open_name(app) == "iris" and recent_files()[0] == path
    assert app.bench.tabs["Classify"].isVisible()
    assert [entry.name for entry in history.entries.value] == ["Run 1", "Run 2"]
    assert app.workspace.run.value.correct == 144
    assert app.window.close()


def test_a_live_result_is_made_again(app, tmp_path):
    app.open_sample("iris")
    app.tab("Classify")
    app.answer_file_dialog(tmp_path / "live.fantail")
    app.menu("File", "Save workspace")
    app.open_sample("glass")
    app.menu("File", "Open workspace…")
    assert app.workspace.run.value.correct == 144


def test_kept_runs_are_asked_about_only_when_they_would_be_lost(app, tmp_path):
    keep_a_run(app)
    app.open_sample("glass")
    assert questions(app) == []
    assert not app.window.close()
    assert questions(app) == ["You will otherwise lose 1 kept run."]
    app.answer_file_dialog(tmp_path / "no such folder" / "work")
    answer(app, Choice.Save)
    app.click("Include them")
    assert app.window.isVisible() and app.window.banner.message.text().startswith("Cannot write")
    app.window.close()
    app.answer_file_dialog(tmp_path / "work")
    answer(app, Choice.Save)
    app.click("Include them")
    assert not app.window.isVisible() and (tmp_path / "work.fantail").exists()


def test_the_open_dialog_offers_data_models_and_workspaces(app, monkeypatch):
    asked = []
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *given: (asked.append(given[-1]), ""))
    app.menu("File", "Open…")
    assert {"*.csv", "*.fantail-model", "*.fantail"} <= set(asked[0].split(")")[0].split())


def test_abandoned_work_is_offered_and_restored(app, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(recovery, "DELAY", 0)
    prompts, place = app.bench.prompts, tmp_path / "recovery"

    def settle():
        app.settle()
        qtbot.waitUntil(lambda: not prompts.recovery.jobs.active.value)

    prompts.start_recovery(place)
    remove_outlook(app)
    settle()
    (folder,) = place.glob("*/")
    shutil.copytree(folder, place / "crashed")
    prompts.close()
    app.open_sample("iris")
    answer(app, Choice.Discard)
    prompts.start_recovery(place)
    settle()
    assert "with 1 step" in app.window.recovery_banner.message.text()
    app.click("Restore")
    settle()
    assert len(app.workspace.document.value.data.attributes) == 4
    assert not app.window.recovery_banner.isVisible()
    app.window.close()
    answer(app, Choice.Discard)
    assert list(place.iterdir()) == []


def runs_in(path):
    headless = HeadlessWindow()
    headless.reopen(path)
    return [entry.result.title for entry in headless.files.work.runs]


def test_other_data_is_saved_only_by_choice_and_its_runs_are_not_lost_unasked(app, tmp_path):
    keep_a_run(app)
    app.open_sample("glass")
    app.click("Start")
    app.answer_file_dialog(path := tmp_path / "glass.fantail")
    app.menu("File", "Save workspace")
    assert "all of iris" in questions(app)[0] and not path.exists()
    app.press(QApplication.activeModalWidget(), Qt.Key.Key_Return)
    assert runs_in(path) == ["J48 on glass"] and b"setosa" not in unzipped(path)
    app.menu("File", "Save workspace")
    assert questions(app) == [], "the choice is remembered"
    assert not app.window.close()
    assert questions(app) == ["You will otherwise lose 1 kept run."]
    answer(app, Choice.Save)
    assert questions(app)[0].endswith("they are lost.")
    app.click("Leave them out")
    assert not app.window.isVisible() and runs_in(path) == ["J48 on glass"]


def test_other_data_that_a_file_holds_stays_in_it(app, tmp_path):
    keep_a_run(app)
    app.open_sample("glass")
    app.answer_file_dialog(path := tmp_path / "both.fantail")
    app.menu("File", "Save workspace")
    app.click("Include them")
    app.drop(path)
    app.click("Start")
    app.menu("File", "Save workspace")
    assert questions(app) == [] and runs_in(path) == ["J48 on iris", "J48 on glass"]


@pytest.mark.parametrize("choice", ["Keep both", "Replace", "Cancel"])
def test_a_workspace_that_another_window_has_changed_is_asked_about(app, tmp_path, choice):
    app.open_sample("iris")
    app.answer_file_dialog(path := tmp_path / "work.fantail")
    app.menu("File", "Save workspace")
    other = HeadlessWindow()
    other.reopen(path)
    other.run("Classify", "ZeroR")
    other.save(path)
    app.tab("Classify")
    app.click("Start")
    app.menu("File", "Save workspace")
    app.click(choice)
    assert {file.name: runs_in(file) for file in tmp_path.glob("*.fantail")} == {
        "Keep both": {"work.fantail": ["ZeroR on iris"], "work (2).fantail": ["J48 on iris"]},
        "Replace": {"work.fantail": ["J48 on iris"]},
        "Cancel": {"work.fantail": ["ZeroR on iris"]},
    }[choice]
    assert app.bench.prompts.files.has_unsaved_work == (choice == "Cancel")


def test_a_copy_for_sharing_is_described_and_then_saved(app, tmp_path):
    remove_outlook(app)
    app.tab("Classify")
    app.click("Start")
    app.answer_file_dialog(path := tmp_path / "shared.fantail")
    app.menu("File", "Save a copy for sharing…")
    assert questions(app) == ["It holds 14 rows of temperature, humidity, windy, play, and 1 run."]
    app.click("Save the copy…")
    assert len(runs_in(path)) == 1 and b"outlook" not in unzipped(path)
    assert app.bench.prompts.files.has_unsaved_work


@pytest.mark.parametrize("tab", ["Classify", "Cluster"])
def test_copying_a_script_says_when_its_file_has_changed(app, tmp_path, tab):
    path = Path(shutil.copy(sample_path("iris"), tmp_path))
    app.drop(path)
    page = app.tab(tab)
    app.click("Start")
    copy = next(action for action in page.findChildren(QAction) if "Python" in action.text())
    for old, new, is_told in [("", "", False), ("5.1,", "5.2,", True)]:
        path.write_text(path.read_text().replace(old, new))
        copy.trigger()
        app.settle()
        assert app.window.banner.isVisible() == is_told
    assert app.window.banner.message.text().startswith("Since this run, iris.arff has changed.")
