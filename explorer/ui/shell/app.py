"""Starting and ending the application. The window shows first; NumPy and the rest load on a thread."""

import contextlib
import gc
import importlib
import logging
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, QtMsgType, Signal, qInstallMessageHandler
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from explorer import __version__
from explorer.core.system.files import exit_now, resource
from explorer.core.system.signals import exit_on_signals
from explorer.ui import theme
from explorer.ui.shell.bridge import collect_garbage_on_this_thread, prepare_for_workers
from explorer.ui.shell.window import Window

_SIGNAL_INTERVAL = 250
"""Milliseconds."""


class Application(QApplication):
    file_opened = Signal(Path)
    """macOS passes files in this way, and not as arguments."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


def main(files: list[str]) -> int:
    exit_on_signals()
    app = _connect_to_screen()
    signal_timer = QTimer(app)  # Python handles signals only while it runs, and an idle window runs none
    signal_timer.timeout.connect(lambda: None)
    signal_timer.start(_SIGNAL_INTERVAL)
    app.setApplicationName("Fantail")
    app.setOrganizationName("Fantail")
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("fantail")
    app.setWindowIcon(QIcon(str(resource("icons", "fantail.png"))))
    prepare_for_workers()
    theme.apply_chosen()
    app.styleHints().colorSchemeChanged.connect(theme.apply_chosen)
    window = Window()
    sys.excepthook = lambda kind, error, traceback: window.bridge.deliver(lambda: window.report(error))
    threading.excepthook = lambda fault: sys.excepthook(*fault[:3])  # type: ignore[arg-type]
    app.file_opened.connect(lambda path: window.open_files([path]))
    window.show()
    window.open_files([Path(file) for file in files])
    loading = threading.Thread(target=_load_workbench, args=(window,), name="fantail-start", daemon=True)
    QTimer.singleShot(0, loading.start)
    status = app.exec()
    # A worker may be inside a kernel or the compiler, where the interpreter's own shutdown would crash it.
    logging.shutdown()
    exit_now(status)


def _connect_to_screen() -> Application:
    """Report a missing screen in one line. Qt would print a page of advice and abort."""
    complaints: list[str] = []

    def hear(kind: QtMsgType, context: object, text: str) -> None:
        complaints.append(" ".join(text.split()))
        if kind == QtMsgType.QtFatalMsg:
            reason = f"Cannot open the window ({complaints[0].rstrip('.')})"
            print(f"fantail: {reason}. For commands that need no screen, see --help", file=sys.stderr)
            exit_now(2)

    usual = qInstallMessageHandler(hear)
    app = Application(sys.argv[:1])
    qInstallMessageHandler(usual)
    return app


def _load_workbench(window: Window) -> None:
    from explorer.workspace.startup.warm_up import start_workers

    _keep_log()
    with contextlib.suppress(OSError):  # without workers, each kernel is compiled when it is first needed
        start_workers()
    importlib.import_module("explorer.ui.shell.menus")  # and with it the workbench and the tabs
    importlib.import_module("numpy.ma")  # which NumPy imports only inside the first call that needs it
    load_views()
    importlib.import_module("explorer.learners.registry").LEARNERS.classes()
    gc.freeze()  # modules never become garbage, and scanning them would stall each full collection
    window.bridge.deliver(lambda: _in_turns(_start_work(window)))


def _in_turns(steps: Iterator[None]) -> None:
    """Run one step in each pass of the event loop."""
    with contextlib.suppress(StopIteration):
        next(steps)
        QTimer.singleShot(1, lambda: _in_turns(steps))  # with 0, the next step may come before other events


def _start_work(window: Window) -> Iterator[None]:
    collect_garbage_on_this_thread(window)  # not earlier, or it would scan each module as it loads
    yield from window.starting_work()
    bench = window.workbench
    assert bench
    bench.warm_up()
    bench.prompts.start_recovery()


def load_views() -> None:
    """Import the views here, on the start-up thread, so that the GUI thread need not wait for them."""
    from explorer.ui.views.registry import VIEWS, view_classes

    for tab in VIEWS:
        view_classes(tab)


def _keep_log() -> None:
    from logging.handlers import RotatingFileHandler

    import platformdirs

    handlers: list[logging.Handler] = [logging.StreamHandler()] if sys.stderr else []
    with contextlib.suppress(OSError):
        folder = platformdirs.user_log_path("fantail", appauthor=False, ensure_exists=True)
        handlers.append(RotatingFileHandler(folder / "fantail.log", "a", 1_000_000, 2, "utf-8"))
    logging.basicConfig(format=f"%(asctime)s Fantail {__version__}: %(message)s", handlers=handlers)
