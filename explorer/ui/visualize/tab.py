"""The Visualize tab. Its views are built when it is first shown, to keep the start quick."""

from PySide6.QtGui import QAction, QImage

from explorer.ui.visualize.generate import GenerateDialog
from explorer.ui.visualize.pages import Pages
from explorer.ui.widgets.panel import Tab
from explorer.workspace.workspace import Workspace


class VisualizeTab(Tab):
    title = "Visualize"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.pages: Pages | None = None
        self.follow(self._refresh, workspace.document, workspace.run)

    def file_actions(self) -> list[QAction]:
        action = QAction("&Generate a sample…", self)
        action.triggered.connect(self.ask_for_generated_sample)
        return [action]

    def ask_for_generated_sample(self) -> None:
        GenerateDialog(self.window(), self.workspace).open()

    def show_view(self, title: str) -> None:
        self._built().show_page(title)

    def picture(self) -> QImage | None:
        return self.pages.current.picture() if self.pages else None

    def _built(self) -> Pages:
        if self.pages is None:
            self.pages = Pages(self.workspace)
            self.set_content(self.pages)
        return self.pages

    def _refresh(self) -> None:
        opened = self.workspace.document.value
        if opened is None or not len(opened.data):
            self.show_placeholder("Open a file that has some rows, or choose File ▸ Generate a sample.")
        else:
            self._built().show_data(opened)
            self.show_content()
