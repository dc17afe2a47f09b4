"""The whole application, in a process of its own."""

import os
import subprocess
import sys

import pytest

from tests.support import sample_path

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="the user's folders are moved by XDG variables"
)

USER = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from explorer.ui.shell import app

def steps(window):
    print("numpy" in sys.modules, window.windowIcon().isNull())
    app.QApplication.sendEvent(app.QApplication.instance(), QFileOpenEvent(sys.argv[1]))
    while not (window.workbench and window.workbench.workspace.document.value):
        yield
    print(window.workbench.workspace.document.value.data.name)
    QTimer.singleShot(0, lambda: 1 / 0)
    while not window.workbench.workspace.problem.value:
        yield
    print(window.workbench.workspace.problem.value.message, flush=True)
    window.close()

class Window(app.Window):
    def show(self):
        super().show()
        user, timer = steps(self), QTimer(self)
        QTimer.singleShot(0, lambda: next(user))
        timer.timeout.connect(lambda: next(user, None))
        timer.start(10)

app.Window = Window
import explorer.workspace.startup.warm_up
explorer.workspace.startup.warm_up.start_workers = lambda: None
app.main([])
"""


def launch(home, *words, **settings):
    environment = {**os.environ, "XDG_CONFIG_HOME": str(home), "XDG_STATE_HOME": str(home), **settings}
    return subprocess.run(
        [sys.executable, *words], env=environment, capture_output=True, text=True, timeout=120
    )


def test_it_shows_first_then_opens_the_systems_file_and_survives_and_logs_an_error(tmp_path):
    ended = launch(tmp_path, "-c", USER, sample_path("iris"))
    at_first, opened, message = ended.stdout.splitlines()
    assert (ended.returncode, at_first, opened) == (0, "False False", "iris")
    assert "Something went wrong" in message
    assert "ZeroDivisionError" in next(tmp_path.rglob("fantail.log")).read_text()


def test_no_screen_is_one_line(tmp_path):
    ended = launch(tmp_path, "-m", "explorer", QT_QPA_PLATFORM="xcb", DISPLAY="")
    assert ended.returncode == 2
    assert ended.stderr.startswith("fantail: Cannot open the window")
    assert ended.stderr.count("\n") == 1
