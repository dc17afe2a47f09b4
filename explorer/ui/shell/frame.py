"""The window's menus, banners and welcome page. They need only Qt, so they show at once."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QByteArray, QMargins, QSettings
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QShowEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from explorer.ui.shell.bridge import Bridge
from explorer.ui.shell.welcome import Welcome
from explorer.ui.widgets.banner import Banner
from explorer.ui.widgets.controls import column, holder
from explorer.ui.widgets.dialogs import OPENABLE_FILES, ask_file_to_open, dropped_files
from explorer.ui.widgets.drops import CopyOnly, accept_copy
from explorer.ui.widgets.focus import order_as_laid_out

_FRAME = QMargins(1, 32, 1, 6)
"""Space for the title bar and borders, whose size is not known until the window shows."""


class Frame(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.bridge = Bridge()
        self.banner = Banner()
        self.recovery_banner = Banner()
        """A separate banner for recovered work, so that no error message replaces it."""
        names = ("File", "Edit", "View", "Lessons", "Help")
        self.menus = {name: self.menuBar().addMenu(f"&{name}") for name in names}
        for menu in self.menus.values():
            menu.addAction("Starting…").setEnabled(False)  # until `fill_menus` replaces it
        self.welcome = Welcome(self.menus["Lessons"])
        self.welcome.file_wanted.connect(self.ask_for_file)
        self.welcome.sample_chosen.connect(lambda path: self.open_files([path]))
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self._waiting_files: list[Path] = []
        self._open_file: Callable[[Path], None] = self._waiting_files.append
        self.setCentralWidget(
            holder(column(self.recovery_banner, self.banner, self.pages, spacing=0, grow=self.pages))
        )
        self.setWindowTitle("Fantail")
        self.setAcceptDrops(True)
        self._copy_only = CopyOnly(self)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().showMessage("Starting…")
        geometry = QSettings().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            space = self.screen().availableSize().shrunkBy(_FRAME)
            self.resize(min(1360, space.width()), min(840, space.height()))

    def open_files_with(self, open_file: Callable[[Path], None]) -> None:
        """Use this function from now on, first for the files that arrived during start-up."""
        self._open_file = open_file
        self.open_files(self._waiting_files)

    def ask_for_file(self) -> None:
        if path := ask_file_to_open(self, "Open", OPENABLE_FILES):
            self.open_files([path])

    def open_files(self, paths: list[Path]) -> None:
        for path in paths:
            self._open_file(path)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        order_as_laid_out(self)
        return super().focusNextPrevChild(forwards)

    def showEvent(self, event: QShowEvent) -> None:
        self._copy_only.guard(self.windowHandle())  # a drop may come before the window has had the focus

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if accept_copy(event, bool(dropped_files(event.mimeData()))):
            self.welcome.target.set_lit(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.welcome.target.set_lit(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.welcome.target.set_lit(False)
        if accept_copy(event):
            self.open_files(dropped_files(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        settings = QSettings()
        settings.setValue("geometry", self.saveGeometry())
        settings.sync()
        self.hide()
