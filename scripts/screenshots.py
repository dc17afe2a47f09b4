"""Take the manual's pictures, in docs/images, of the real window. Run it with .venv's Python."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from explorer.core.system.files import resource
from explorer.learners.registry import LEARNERS
from explorer.ui import theme
from explorer.ui.shell.bridge import collect_garbage_on_this_thread
from explorer.ui.shell.window import Window

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
_PAUSE = 200
"""Milliseconds: longer than any view waits before it starts work."""


def scenes(window: Window) -> Iterator[str]:
    """Arrange the window for each picture in turn, and give its name."""
    list(window.starting_work())
    bench = window.workbench
    workspace, classify = bench.workspace, bench.workspace.classify
    window.show()
    window.open_files([resource("samples", "diabetes.arff")])
    yield "preprocess"

    classify.views.set(("Tree", "Boundary"))
    bench.show_tab("Classify")
    for spec in ("OneR", "J48 -U", "J48"):
        workspace.learner.set(LEARNERS.parse(spec))
        classify.runner.start()
        settle(window)
    yield "classify"

    bench.guide.open_lesson(next(resource("lessons").glob("*-boosting.toml")))
    settle(window)
    bench.guide.lesson_page.cards[1].button.click()
    yield "lesson"


def settle(window: Window) -> None:
    assert window.workbench
    quiet_turns = 0
    while quiet_turns < 2:
        loop = QEventLoop()
        QTimer.singleShot(_PAUSE, loop.quit)
        loop.exec()
        quiet_turns = 0 if window.workbench.workspace.jobs.active.value else quiet_turns + 1
    if problem := window.workbench.workspace.problem.value:
        raise SystemExit(problem.details or problem.message)


def main() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    app = QApplication()
    collect_garbage_on_this_thread(app)
    theme.apply(theme.LIGHT)
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as settings:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
        window = Window()
        window.resize(1280, 720)
        for name in scenes(window):
            settle(window)
            if focused := app.focusWidget():
                focused.clearFocus()
            if not window.grab().save(str(IMAGES / f"{name}.png"), quality=0):
                raise SystemExit(f"Could not write {name}.png")


if __name__ == "__main__":
    main()
