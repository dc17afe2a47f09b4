"""Starting and ending the application. The window shows first; NumPy and the rest load behind it."""

import gc
import importlib
import logging
import os
import sys
import threading
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from explorer import __version__
from explorer.ui import theme
from explorer.ui.bridge import collect_garbage_on_this_thread
from explorer.ui.window import Window


def main(files: list[str]) -> int:
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Fantail")
    app.setOrganizationName("Fantail")
    app.setApplicationVersion(__version__)
    collect_garbage_on_this_thread(app)
    # Painting asks for the GIL hundreds of times, and by default waits 5 ms for a busy worker each time.
    sys.setswitchinterval(0.0002)
    theme.apply_chosen()
    app.styleHints().colorSchemeChanged.connect(theme.apply_chosen)
    window = Window()
    sys.excepthook = lambda kind, error, traceback: window.bridge.deliver(lambda: window.report(error))
    window.show()
    window.open_files([Path(file) for file in files])
    loader = threading.Thread(target=_load_the_rest, args=(window,), name="fantail-start", daemon=True)
    QTimer.singleShot(0, loader.start)
    status = app.exec()
    # A worker may be inside a kernel or the compiler, where the interpreter's own shutdown would crash it.
    logging.shutdown()
    os._exit(status)


def _load_the_rest(window: Window) -> None:
    try:
        importlib.import_module("explorer.ui.workbench")
        importlib.import_module("explorer.learners.registry").LEARNERS.classes()
    except Exception as error:
        logging.getLogger("fantail").exception("Could not start")
        window.bridge.deliver(lambda error=error: window.report(error))  # type: ignore[misc]
        return
    gc.freeze()  # modules never become garbage, and scanning them would stall each full collection
    window.bridge.deliver(lambda: window.start_work().warm_up())
