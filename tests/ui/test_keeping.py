"""Saving, opening and recovering work in the window."""

import shutil

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from explorer.ui.workbench import recent_files
from explorer.workspace.keeping import recovery
from tests.ui.test_window import CONTROL, answer, open_name, remove_outlook

Choice = QMessageBox.StandardButton


def keep_a_run(app):
    app.open_sample("iris")
    app.tab("Classify")
    app.click("Start")


def questions(app):
    return [box.informativeText() for box in app.window.findChildren(QMessageBox) if box.isVisible()]


def test_a_workspace_is_saved_by_key_and_opens_by_drop(app, tmp_path):
    keep_a_run(app)
    path, history = tmp_path / "flowers.fantail", app.workspace.classifying.history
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
    assert app.window.isVisible() and app.window.banner.message.text().startswith("Cannot write")
    app.window.close()
    app.answer_file_dialog(tmp_path / "work")
    answer(app, Choice.Save)
    assert not app.window.isVisible() and (tmp_path / "work.fantail").exists()


def test_the_open_dialog_offers_data_models_and_workspaces(app, monkeypatch):
    asked = []
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *given: (asked.append(given[-1]), ""))
    app.menu("File", "Open…")
    assert {"*.csv", "*.fantail-model", "*.fantail"} <= set(asked[0].split(")")[0].split())


def test_abandoned_work_is_offered_and_restored(app, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(recovery, "DELAY", 0)
    keeping, place = app.bench.keeping, tmp_path / "recovery"

    def settle():
        app.settle()
        qtbot.waitUntil(lambda: not keeping.recovery.jobs.active.value)

    keeping.start_recovery(place)
    remove_outlook(app)
    settle()
    (folder,) = place.glob("*/")
    shutil.copytree(folder, place / "crashed")
    keeping.close()
    app.open_sample("iris")
    answer(app, Choice.Discard)
    keeping.start_recovery(place)
    settle()
    assert "with 1 step" in app.window.offer.message.text()
    app.click("Restore")
    settle()
    assert len(app.workspace.document.value.data.attributes) == 4
    assert not app.window.offer.isVisible()
    app.window.close()
    answer(app, Choice.Discard)
    assert list(place.iterdir()) == []
