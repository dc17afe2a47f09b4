"""The tabs over one workspace, with the line that names the open data."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QStackedWidget, QTabBar, QWidget

from explorer.core.numbers import counted
from explorer.ui.classify.tab import ClassifyTab
from explorer.ui.cluster.tab import ClusterTab
from explorer.ui.importing.dialog import ask_import_options
from explorer.ui.importing.strip import ReceiptStrip
from explorer.ui.preprocess.tab import PreprocessTab
from explorer.ui.status import Activity
from explorer.ui.visualize.tab import VisualizeTab
from explorer.ui.widgets.controls import STRETCH, ComboBox, ElidedLabel, column, label, row, rule
from explorer.ui.widgets.dialogs import WRITABLE_DATA, ask_file_to_save
from explorer.ui.widgets.panel import Tab, watch
from explorer.workspace.warm_up import WARM_UP, warm_up
from explorer.workspace.workspace import Workspace

if TYPE_CHECKING:
    from explorer.ui.window import Window

TABS: tuple[type[Tab], ...] = (PreprocessTab, ClassifyTab, ClusterTab, VisualizeTab)
_RECENT_FILES = 8


class Workbench(QWidget):
    def __init__(self, frame: "Window") -> None:
        super().__init__()
        self._frame = frame
        self.workspace = Workspace(frame.bridge.deliver)
        self.workspace.document.before_discarding = self._ask_about_edits
        self.tab_bar = QTabBar(drawBase=False, expanding=False)
        self.tab_bar.setObjectName("main")
        self.tabs = {kind.title: kind(self.workspace) for kind in TABS}
        self._pages = QStackedWidget()
        for title, tab in self.tabs.items():
            self.tab_bar.addTab(title)
            self._pages.addWidget(tab)
        self.tab_bar.currentChanged.connect(self._pages.setCurrentIndex)
        self.data_name, self.data_size = ElidedLabel(role="heading"), label(role="muted")
        self.data_name.setMaximumWidth(260)
        self.class_box = ComboBox("Class", letters=14)
        self.class_box.textActivated.connect(self.workspace.document.choose_class)
        self.receipt = ReceiptStrip(self.workspace)
        top = row(self.tab_bar, STRETCH, self.data_name, self.data_size, label("  Class"), self.class_box)
        top.setContentsMargins(4, 0, 10, 0)
        self.setLayout(column(top, rule(), self.receipt, self._pages, spacing=0, grow=self._pages))
        self.activity = Activity(self.workspace.jobs)
        frame.statusBar().addWidget(self.activity, 1)
        frame.pages.addWidget(self)
        watch(self, self.workspace.document, self._show_data)
        watch(self, self.workspace.problem, self._show_problem)

    def warm_up(self) -> None:
        self.workspace.jobs.queue(WARM_UP, "Getting ready", warm_up, lambda _: None)

    def show_tab(self, title: str) -> Tab:
        self.tab_bar.setCurrentIndex(list(self.tabs).index(title))
        self._frame.pages.setCurrentWidget(self)
        return self.tabs[title]

    def open_file(self, path: Path) -> None:
        for title, tab in self.tabs.items():
            if tab.open_file(path):
                self.show_tab(title)
                return
        self.workspace.document.open(path)

    def save_data(self, then: Callable[[], None] = lambda: None) -> None:
        current = self.workspace.document.value
        if current:
            stem = current.data.name + ("-edited" if current.recipe.steps else "")
            if path := ask_file_to_save(self, "Save data", stem or "data", WRITABLE_DATA):
                self.workspace.document.save(path, then)

    def must_wait_to_close(self, close: Callable[[], None]) -> bool:
        """Whether edits are unsaved or a file is being written. If so, `close` is called when it is safe."""
        document = self.workspace.document
        if not (document.is_saving or document.has_unsaved_edits):
            return False
        document.after_saving(lambda: document.if_edits_may_go(close))
        return True

    def _ask_about_edits(self, proceed: Callable[[], None]) -> None:
        choice = QMessageBox.StandardButton
        question = QMessageBox(self)
        question.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        question.setWindowTitle("Unsaved edits")
        question.setText("Save the edited data first?")
        question.setInformativeText("The steps of your recipe will otherwise be lost.")
        question.setStandardButtons(choice.Save | choice.Discard | choice.Cancel)
        question.button(choice.Save).clicked.connect(lambda: self.save_data(proceed))
        question.button(choice.Discard).clicked.connect(lambda: proceed())
        question.open()

    def _show_data(self) -> None:
        current = self.workspace.document.value
        if current is None:
            return
        data = current.data
        self.data_name.setText(data.name)
        self.data_size.setText(f"{counted(len(data), 'row')} · {counted(len(data.attributes), 'attribute')}")
        chosen = data.schema.class_index
        self.class_box.set_items(
            [attribute.name for attribute in data.attributes], -1 if chosen is None else chosen
        )
        edited = " (edited)" if self.workspace.document.has_unsaved_edits else ""
        self._frame.setWindowTitle(f"{data.name}{edited} – Fantail".replace("[*]", "[*][*]"))
        self._frame.pages.setCurrentWidget(self)
        if current.path and recent_files()[:1] != [current.path]:
            others = [str(path) for path in recent_files() if path != current.path]
            QSettings().setValue("recent", [str(current.path), *others][:_RECENT_FILES])

    def _show_problem(self) -> None:
        problem, banner = self.workspace.problem.value, self._frame.banner
        if problem is None:
            banner.hide()
            return
        self._show_data()  # the class box may show a choice that was refused
        actions: dict[str, Callable[[], object]] = {}
        if path := problem.unread_file:
            actions["Import options…"] = lambda: ask_import_options(self._frame, self.workspace, path)
        if problem.details:
            actions["Copy details"] = lambda: QGuiApplication.clipboard().setText(problem.details)
        banner.say(problem.message, "error", {**actions, "Dismiss": lambda: self.workspace.problem.set(None)})


def recent_files() -> list[Path]:
    return [Path(name) for name in QSettings().value("recent", [], list)]  # type: ignore[attr-defined]
