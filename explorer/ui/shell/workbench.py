"""The tabs over one workspace, with the line that names the open data."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import cast

from PySide6.QtCore import QSettings
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from explorer.core.text.number_format import counted
from explorer.ui.associate.tab import AssociateTab
from explorer.ui.classify.tab import ClassifyTab
from explorer.ui.cluster.tab import ClusterTab
from explorer.ui.experiment.tab import ExperimentTab
from explorer.ui.guide.panel import Guide
from explorer.ui.importing.dialog import ask_import_options
from explorer.ui.importing.strip import ReceiptStrip
from explorer.ui.preprocess.tab import PreprocessTab
from explorer.ui.select.tab import SelectTab
from explorer.ui.shell.frame import Frame
from explorer.ui.shell.projector import FillWindow
from explorer.ui.shell.session_prompts import SessionPrompts
from explorer.ui.shell.status import JobStatus
from explorer.ui.shell.text_offer import TextOfferBanner
from explorer.ui.visualize.tab import VisualizeTab
from explorer.ui.widgets.controls import STRETCH, ComboBox, ElidedLabel, column, holder, label, row, rule
from explorer.ui.widgets.dialogs import WRITABLE_DATA, ask_file_to_save, remember_folder
from explorer.ui.widgets.panel import Tab, watch
from explorer.workspace.session.files import is_workspace_file
from explorer.workspace.startup.warm_up import WARM_UP, warm_up
from explorer.workspace.workspace import Workspace

TABS: tuple[type[Tab], ...] = (
    PreprocessTab,
    ClassifyTab,
    ClusterTab,
    AssociateTab,
    SelectTab,
    VisualizeTab,
    ExperimentTab,
)
_RECENT_FILES = 8
_GAPS = 80
"""Pixels in the top line, with the label of the class."""


class Workbench(QWidget):
    def __init__(self, frame: Frame) -> None:
        super().__init__()
        self._frame = frame
        self.workspace = Workspace(frame.bridge.deliver)
        self.prompts = SessionPrompts(frame, self.workspace)
        self._files = self.prompts.files
        self.tab_bar = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tab_bar.setObjectName("main")
        self.tab_bar.setAccessibleName("Tasks")
        self.tabs: dict[str, Tab] = {}
        self._pages = QStackedWidget()
        for kind in TABS:
            self.tab_bar.addTab(kind.title)
        self.tab_bar.currentChanged.connect(self._pages.setCurrentIndex)
        self.tab_bar.currentChanged.connect(lambda index: self._files.front_tab.set(list(self.tabs)[index]))
        self._files.front_tab.set(TABS[0].title)
        self.data_name, self.data_size = ElidedLabel(role="heading"), ElidedLabel(role="muted")
        self.data_name.setMaximumWidth(260)
        self.class_box = ComboBox("Class", letters=11)
        self.class_box.textActivated.connect(self.workspace.document.choose_class)
        self.receipt = ReceiptStrip(self.workspace)
        self.tab_bar.currentChanged.connect(lambda index: self.receipt.set_aside(index > 0))
        self._about_data = holder(row(self.data_name, self.data_size, label("  Class"), self.class_box))
        self._about_data.hide()  # a model may be open without any
        top = row(self.tab_bar, STRETCH, self._about_data)
        top.setContentsMargins(4, 0, 10, 0)
        self.text_offer = TextOfferBanner(self.workspace, lambda: self.show_tab(ClassifyTab.title))
        self.workspace.experiment.show_classify = lambda: self.show_tab(ClassifyTab.title)
        self._above = holder(column(top, rule(), self.receipt, self.text_offer, spacing=0))
        self.setLayout(column(self._above, self._pages, spacing=0, grow=self._pages))
        frame.pages.addWidget(self)

    def build(self) -> Iterator[None]:
        """Create the tabs and other parts in short steps, so that the window can respond between them."""
        frame = self._frame
        for kind in TABS:
            self.tabs[kind.title] = kind(self.workspace)
            yield
            self._pages.addWidget(self.tabs[kind.title])
        yield
        yield from cast(ClassifyTab, self.tabs[ClassifyTab.title]).build_ahead()
        frame.statusBar().clearMessage()  # first, since a widget added behind a message stays hidden
        self.activity = JobStatus(self.workspace.jobs)
        frame.statusBar().addWidget(self.activity, 1)
        self.guide = Guide(frame, self.workspace, self.tab_bar, self.tabs, self.show_tab)
        self.filling = FillWindow(frame, self, self.guide)
        self.tab_bar.currentChanged.connect(self.filling.restore)
        visualize = cast(VisualizeTab, self.tabs[VisualizeTab.title])
        frame.welcome.generated_sample_wanted.connect(visualize.ask_for_generated_sample)
        frame.welcome.links.setEnabled(True)
        watch(self, self.workspace.document, self._show_data)
        watch(self, self.workspace.problem, self._show_problem)
        watch(self, self._files.location, self._show_title)
        watch(self, self._files.front_tab, self._show_front_tab)

    def warm_up(self) -> None:
        self.workspace.jobs.submit(WARM_UP, "Getting ready", warm_up, lambda _: None)

    def fill_window(self) -> None:
        """Or bring the rest of the window back."""
        if self.isVisible():
            self.filling.toggle(list(self.tabs.values())[self.tab_bar.currentIndex()])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_top_line()

    def _fit_top_line(self) -> None:
        """The data's size gives way before its name does."""
        parts = (self.tab_bar, self.data_name, self.data_size, self.class_box)
        self.data_size.setVisible(
            sum(min(part.sizeHint().width(), part.maximumWidth()) for part in parts) + _GAPS <= self.width()
        )

    def show_tab(self, title: str) -> Tab:
        self.tab_bar.setCurrentIndex(list(self.tabs).index(title))
        self._frame.pages.setCurrentWidget(self)
        return self.tabs[title]

    def open_file(self, path: Path) -> None:
        remember_folder(path)
        if is_workspace_file(path):
            self._files.open(path)
            return
        for title, tab in self.tabs.items():
            if tab.open_file(path):
                _note_recent(path.absolute())
                self.show_tab(title)
                return
        self.workspace.document.open(path)

    def save_data(self) -> None:
        current = self.workspace.document.value
        if current:
            stem = current.data.name + ("-edited" if current.recipe.steps else "")
            if path := ask_file_to_save(self, "Save data", stem or "data", WRITABLE_DATA):
                self.workspace.document.save(path)

    def _show_front_tab(self) -> None:
        if (title := self._files.front_tab.value) in self.tabs:
            self.tab_bar.setCurrentIndex(list(self.tabs).index(title))

    def _show_data(self) -> None:
        current = self.workspace.document.value
        if current is None:
            return
        data = current.data
        self._about_data.show()
        self.data_name.setText(data.name)
        self.data_size.setText(f"{counted(len(data), 'row')} · {counted(len(data.attributes), 'attribute')}")
        self._fit_top_line()
        chosen = data.schema.class_index
        self.class_box.set_items(self.workspace.document.attribute_names, -1 if chosen is None else chosen)
        self._frame.pages.setCurrentWidget(self)
        self._show_title()

    def _show_title(self) -> None:
        """Name the window after the workspace file, or else the data. Add that file to the recent ones."""
        current, location = self.workspace.document.value, self._files.path
        if current is None:
            return
        edited = " (edited)" if self.workspace.document.has_unsaved_edits else ""
        title = f"{location.name if location else current.data.name}{edited} – Fantail"
        self._frame.setWindowTitle(title.replace("[*]", "[*][*]"))
        if path := location or current.path:
            _note_recent(path)

    def _show_problem(self) -> None:
        problem, banner = self.workspace.problem.value, self._frame.banner
        if problem is None:
            banner.hide()
            return
        self._show_data()  # the class box may show a choice that was refused
        actions: dict[str, Callable[[], object]] = dict(problem.links)
        if path := problem.unread_file:
            actions["Import options…"] = lambda: ask_import_options(self._frame, self.workspace, path)
        if problem.details:
            actions["Copy details"] = lambda: QGuiApplication.clipboard().setText(problem.details)
        banner.say(problem.message, "error", {**actions, "Dismiss": lambda: self.workspace.problem.set(None)})


def _note_recent(path: Path) -> None:
    if recent_files()[:1] != [path]:
        others = [str(other) for other in recent_files() if other != path]
        QSettings().setValue("recent", [str(path), *others][:_RECENT_FILES])


def recent_files() -> list[Path]:
    return [Path(name) for name in QSettings().value("recent", [], list)]  # type: ignore[attr-defined]
