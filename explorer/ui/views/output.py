"""A result as text."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from explorer.ui import theme
from explorer.ui.widgets.controls import without_mnemonics
from explorer.ui.widgets.dialogs import ask_file_to_save
from explorer.ui.widgets.panel import Panel, watch
from explorer.ui.widgets.text import Text, TextView
from explorer.workspace.saving import save_text
from explorer.workspace.workspace import Workspace

_MAX_HEADINGS_LISTED = 12


class OutputView(Panel):
    """A subclass follows its tab's result, and calls `write`."""

    title = "Output"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.page = TextView("Report")
        self.page.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.page.customContextMenuRequested.connect(self._show_menu)
        self.set_content(self.page)
        watch(self, theme.colours, self.page.follow_text_size)
        self.start_afresh()

    def start_afresh(self) -> None:
        """It opens at the second section, because the first only lists the attributes."""
        self.page.opening_line = 0
        self.page.set_text(self.page.text)

    def write(self, compose: Callable[[], str]) -> None:
        """`compose` runs on a worker."""
        self.compute_content("Writing the report", lambda progress: Text.of(compose()), self.page.set_text)

    def _show_menu(self, point: QPoint) -> None:
        menu, text = QMenu(self), self.page.text
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy" if self.page.selected_text() else "Copy all", self.page.copy)
        menu.addAction("Select all", self.page.select_all)
        menu.addAction("Save as text…", self._save)
        menu.addSeparator()
        for number in text.headings[:_MAX_HEADINGS_LISTED]:
            title = without_mnemonics(text.lines[number].strip("= ")[:60])
            menu.addAction(title, partial(self.page.verticalScrollBar().setValue, number))
        menu.popup(self.page.viewport().mapToGlobal(point))

    def _save(self) -> None:
        lines = self.page.text.lines
        if path := ask_file_to_save(self, "Save text", "report", {"Text": "*.txt"}):
            save_text(self.workspace.jobs, path, lambda progress: "\n".join(lines))
