"""The Working view: the steps from the data to the model, and from one row to its prediction."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QImage, QResizeEvent
from PySide6.QtWidgets import QSpinBox, QSplitter, QTabBar

from explorer.core.progress import Progress
from explorer.data.selection import Selection
from explorer.learners.sections import Note, Section
from explorer.presentation.shown_model import ShownModel, stage_number
from explorer.ui.views.sections.page import SectionsView
from explorer.ui.views.stages import StageBar
from explorer.ui.widgets.controls import STRETCH, button, column, holder, label, row, rule, set_reason
from explorer.ui.widgets.panel import Panel
from explorer.workspace.current_model import chosen_row, current_model, numbered_position
from explorer.workspace.tabs.explanation import row_sections
from explorer.workspace.workspace import Workspace

_SIDE_BY_SIDE = 760
"""From this width, in pixels, both pages are shown."""
_MODEL, _ROW = range(2)
_NO_ROW = "Step through the rows above, select one in any view, or type one under Predict."


class WorkingView(Panel):
    title = "Working"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._shown: ShownModel | None = None
        self._has_row = False
        self._number = 0
        """The number of the explained row, counted from 1. It is 0 if there is none."""
        self._unlinked_position: int | None = None
        """The explained row, when the model's data is not the open data and so has no selection."""
        self.model_page = SectionsView("The model's working")
        self.row_page = SectionsView("The working for one row")
        self.stage_bar = StageBar(workspace)
        self.pages = QTabBar()
        self.pages.setAccessibleName("Working of the model or of one row")
        self.pages.setDrawBase(False)
        self.pages.addTab("The model")
        self.pages.addTab("One row")
        self.pages.currentChanged.connect(self._show_pages)
        self.row_number = QSpinBox()
        self.row_number.setAccessibleName("Row to explain")
        self.row_number.setSpecialValueText("none")
        self.row_number.setKeyboardTracking(False)
        self.row_number.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.row_number.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.row_number.valueChanged.connect(self._go_to_number)
        self.previous = button("‹", lambda: self._step(-1), help="The previous row")
        self.next = button("›", lambda: self._step(1), help="The next row")
        self.previous.setAccessibleName("Previous row")
        self.next.setAccessibleName("Next row")
        self._stepper = holder(
            row(label("Explain row", "muted"), self.previous, self.row_number, self.next, spacing=4)
        )
        splitter = QSplitter()
        splitter.setChildrenCollapsible(False)
        for page in (self.model_page, self.row_page):
            splitter.addWidget(page)
            page.stage_chosen.connect(self.stage_bar.choose)
            page.row_chosen.connect(self._select_listed)
        splitter.setSizes([1000, 1000])
        bar = row(self.pages, STRETCH, self._stepper)
        bar.setContentsMargins(2, 2, 8, 2)
        self.set_content(column(bar, rule(), splitter, self.stage_bar, spacing=0, grow=splitter))
        models = (workspace.run, workspace.opened_model, workspace.document)
        self.follow(self._show_model, *models)
        self.follow(self._show_row, workspace.stage, workspace.selection, workspace.what_if)

    def picture(self) -> QImage | None:
        has_working = self._shown and self._shown.data is not None and self.model_page.sections
        return self.model_page.picture().image() if has_working else None

    def start_afresh(self) -> None:
        self.pages.setCurrentIndex(_MODEL)
        self.model_page.verticalScrollBar().setValue(0)

    def scroll_to(self, title: str) -> None:
        """Scroll to the first section of the model's working whose title starts with this text."""
        self.model_page.scroll_to(title)
        self._shown = None
        self.when_shown(self._show_model)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_pages()

    def _show_pages(self) -> None:
        is_wide, current = self.width() >= _SIDE_BY_SIDE, self.pages.currentIndex()
        self.pages.setVisible(not is_wide)
        self.model_page.setVisible(is_wide or current == _MODEL)
        self.row_page.setVisible(self._has_row if is_wide else current == _ROW)

    def _show_model(self) -> None:
        shown = current_model(self.workspace)
        if shown == self._shown and shown is not None:
            return
        self._shown, self._unlinked_position = shown, None
        if shown is None:
            self.drop_work()
            self.ask_for_run(
                self.workspace.classify.runner,
                "Choose a learner and press Start to see how it comes to its model.",
            )
            return
        model, data, _ = shown

        def work(progress: Progress) -> list[Section]:
            if data is None:
                return [
                    Note("A model file holds no training data, so only its predictions can be worked out.")
                ]
            return model.working(data, progress) or [Note("This model has no working beyond its output.")]

        def show(sections: list[Section]) -> None:
            self.model_page.set_sections(sections)
            self.show_content()

        self.placeholder.setText("Working it out…")
        self.compute("Working", work, show, "model")
        self.stage_bar.set_stages(None if data is None else model.stages)
        self._stepper.setVisible(data is not None)
        if data is not None:
            with QSignalBlocker(self.row_number):
                self.row_number.setMaximum(int(data.row_ids.max()) + 1)
        self._show_row()

    def _show_row(self) -> None:
        if not (shown := self._shown):
            return
        selection, stage, stages = self.workspace.selection.value, self.workspace.stage.value, shown.stages
        self.model_page.set_stage(stage_number(stages, stage) if stages else None)
        for page in (self.model_page, self.row_page):
            page.set_selection(selection if shown.is_linked else Selection())
        chosen = chosen_row(self.workspace, shown, self._unlinked_position)
        self._show_position(chosen.position if chosen else None)
        had_row, self._has_row = self._has_row, chosen is not None
        if had_row and not chosen:
            self.pages.setCurrentIndex(_MODEL)
        elif (
            chosen and chosen.position is not None and not had_row and selection.origin is not self.model_page
        ):
            self.pages.setCurrentIndex(_ROW)
        self._show_pages()
        self.compute(
            "Explaining the row",
            lambda progress: row_sections(shown, stage, chosen, progress) if chosen else [Note(_NO_ROW)],
            self.row_page.set_sections,
            "row",
            lambda message: self.row_page.set_sections([Note(message)]),
        )

    def _show_position(self, position: int | None) -> None:
        if self._shown and (data := self._shown.data) is not None:
            number = 0 if position is None else int(data.take([position]).row_ids[0]) + 1
            with QSignalBlocker(self.row_number):
                self.row_number.setValue(number)
            self._number = number
            set_reason(self.previous, None if number else "No row is chosen yet.", "The previous row")

    def _step(self, step: int) -> None:
        self.row_number.setValue(self.row_number.value() + step)

    def _go_to_number(self, number: int) -> None:
        if not self._shown or (data := self._shown.data) is None:
            return
        position = numbered_position(data, number, self._number)
        if position is not None:
            self.pages.setCurrentIndex(_ROW)
        if self._shown.is_linked:
            self.workspace.selection.set(
                Selection(data.row_ids[[] if position is None else [position]], self)
            )
        else:
            self._unlinked_position = position
            self._show_row()

    def _select_listed(self, row_id: int) -> None:
        if self._shown and self._shown.is_linked:
            self.workspace.selection.set(Selection(np.array([row_id], np.int32), self.model_page))
