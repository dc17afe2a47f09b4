"""The frame: opening, errors, undo, unsaved edits and closing."""

import subprocess
import sys
import textwrap
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from explorer.filters.registry import FILTERS
from tests.support import sample_path

CONTROL = Qt.KeyboardModifier.ControlModifier


def open_name(app):
    return app.workspace.document.value.data.name


def remove_outlook(app):
    app.open_sample("weather.nominal")
    app.workspace.document.add_step(FILTERS.parse("Remove -R outlook"))
    app.settle()


def answer(app, choice):
    question = next(box for box in app.window.findChildren(QMessageBox) if box.isVisible())
    app.click(question.button(choice))


def test_a_sample_opens_from_the_welcome_page(app):
    app.click(app.window.welcome.cards["diabetes"])
    assert not app.window.welcome.isVisible()
    assert app.bench.data_size.text() == "768 rows · 9 attributes"


def test_a_broken_file_is_explained_and_the_open_data_stays(app, tmp_path):
    broken = tmp_path / ("&amp;pots.arff" if sys.platform == "win32" else "<b>pots.arff")
    broken.write_text("@relation pots\n@attribute height numeric\n@data\n1\ntall\n")
    app.open_sample("iris")
    app.drop(broken)
    message = app.window.banner.message
    assert message.isVisible() and message.textFormat() == Qt.TextFormat.PlainText
    assert message.text().startswith(f"{broken.name}, line 5:") and "tall" in message.text()
    assert open_name(app) == "iris"
    app.open_sample("glass")
    assert not message.isVisible()


def test_the_last_of_two_drops_wins(app):
    app.drop(sample_path("soybean"), settle=False)
    app.drop(sample_path("iris"))
    assert open_name(app) == "iris"


def test_pasted_cells_open(app):
    QGuiApplication.clipboard().setText("height\tglaze\n1.5\tmatt\n2\tgloss\n")
    app.press(app.window, Qt.Key.Key_V, CONTROL)
    assert app.workspace.document.value.data.to_pandas()["glaze"].tolist() == ["matt", "gloss"]


def test_the_class_box_is_undone_and_redone_by_keys(app):
    app.open_sample("weather.nominal")
    app.choose(app.bench.class_box, "outlook")
    assert app.workspace.document.value.data.schema.class_attribute.name == "outlook"
    app.menu("Edit", "Undo")
    assert app.bench.class_box.currentText() == "play"
    app.menu("Edit", "Redo")
    assert app.bench.class_box.currentText() == "outlook"
    assert not app.workspace.document.has_unsaved_edits


@pytest.mark.parametrize(
    ("choice", "then_open"), [("Cancel", "weather.nominal"), ("Discard", "iris"), ("Save", "iris")]
)
def test_unsaved_edits_are_asked_about(app, tmp_path, choice, then_open):
    remove_outlook(app)
    app.answer_file_dialog(tmp_path / "kept")
    app.open_sample("iris")
    answer(app, QMessageBox.StandardButton[choice])
    assert open_name(app) == then_open
    assert (tmp_path / "kept.fantail").exists() == (choice == "Save")


def test_closing_waits_for_an_answer_about_edits(app):
    remove_outlook(app)
    assert not app.window.close()
    answer(app, QMessageBox.StandardButton.Discard)
    assert not app.window.isVisible()


def test_long_work_shows_its_progress_and_stops(app, qtbot):
    ended = threading.Event()

    def work(progress):
        try:
            while not ended.wait(0.005):
                progress.report(0.5)
        finally:
            ended.set()

    app.workspace.jobs.submit("test", "Counting", work, pytest.fail)
    activity = app.bench.activity
    qtbot.waitUntil(lambda: activity.stop.isVisible() and activity.bar.value() == 500)
    assert activity.text.text() == "Counting…"
    app.click(activity.stop)
    assert ended.wait(20)


def test_a_fault_in_a_job_is_shown_with_details_and_the_window_goes_on(app):
    app.workspace.jobs.submit("test", "Dividing", lambda progress: 1 / 0, pytest.fail)
    app.settle()
    app.click("Copy details")
    assert "ZeroDivisionError" in QGuiApplication.clipboard().text() == app.faults.pop()
    app.open_sample("iris")
    assert open_name(app) == "iris"


def test_the_window_shows_before_numpy_loads_and_exits_cleanly_in_mid_run(tmp_path, monkeypatch):
    program = f"""
        import sys
        from PySide6.QtCore import QTimer
        from explorer.cli import main
        from explorer.ui.shell.window import Window

        def show(window, usual=Window.show):
            print("numpy" in sys.modules, flush=True)
            usual(window)

        def starting_work(window, usual=Window.starting_work):
            yield from usual(window)
            def work(progress):
                import explorer
                data = explorer.load({str(sample_path("soybean"))!r})
                window.bridge.deliver(lambda: QTimer.singleShot(200, window.close))
                explorer.learner("RandomForest -I 100000").fit(data, progress)
            window.workbench.workspace.jobs.submit("test", "", work, print)

        Window.show, Window.starting_work = show, starting_work
        main([])
    """
    for folder in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(folder, str(tmp_path))
    ended = subprocess.run([sys.executable, "-c", textwrap.dedent(program)], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (0, "False\n")
    assert "Traceback" not in ended.stderr
