"""The Preprocess tab: the recipe on the left, and the resulting data on the right."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QTabBar

from explorer.core.text.number_format import counted
from explorer.data.selection import Selection
from explorer.filters.edits.rows import RemoveRows
from explorer.ui.preprocess.attributes import AttributeList
from explorer.ui.preprocess.detail import AttributeDetail
from explorer.ui.preprocess.gallery import Gallery
from explorer.ui.preprocess.rows import RowsView
from explorer.ui.preprocess.steps import RecipePane
from explorer.ui.widgets.banner import Banner
from explorer.ui.widgets.controls import STRETCH, button, column, holder, label, row, rule, splitter, tooltip
from explorer.ui.widgets.keys import OnKey
from explorer.ui.widgets.panel import Tab
from explorer.workspace.observed import Observed
from explorer.workspace.tabs.preprocess import PreprocessState
from explorer.workspace.workspace import Workspace

_RECIPE_WIDTH, _LIST_WIDTH, _DETAIL_WIDTH = 272, 510, 496


class PreprocessTab(Tab):
    title = "Preprocess"
    view_titles = (AttributeList.title, Gallery.title, RowsView.title)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        state = self.state = PreprocessState(workspace)
        self.recipe = RecipePane(workspace, state)
        self.attributes = AttributeList(workspace, state)
        as_shares = Observed(False)
        self.detail = AttributeDetail(workspace, state, as_shares)
        self.gallery = Gallery(workspace, state, as_shares)
        self.shares = QCheckBox("Show shares")
        self.shares.hide()
        self.shares.setToolTip(tooltip("Make every bar as long, to compare the shares of the classes"))
        self.shares.toggled.connect(as_shares.set)
        self.gallery.opened.connect(lambda: self.show_view(AttributeList.title))
        self.rows = RowsView(workspace, state)
        self.views, self._views = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        self.views.setAccessibleName("Views of the data")
        overview = splitter(self.attributes, self.detail, (_LIST_WIDTH, _DETAIL_WIDTH))
        for title, view in zip(self.view_titles, (overview, self.gallery, self.rows), strict=True):
            self.views.addTab(title)
            self._views.addWidget(view)
        self.views.currentChanged.connect(self._views.setCurrentIndex)
        self.views.currentChanged.connect(self._offer_shares)
        self.shares.toggled.connect(self._offer_shares)
        self.selected = label(role="muted")
        self.remove_rows = button("Remove them", lambda: self._remove_rows(False), "link")
        OnKey(self.rows.table, Qt.Key.Key_Delete, self.remove_rows.click)
        keep = button("Keep only them", lambda: self._remove_rows(True), "link")
        clear = button("Select none", lambda: workspace.selection.set(Selection()), "link")
        self._selection_tools = holder(row(self.selected, self.remove_rows, keep, clear, spacing=4))
        self.banner = Banner()
        top = row(self.views, STRETCH, self._selection_tools, self.shares)
        top.setContentsMargins(4, 0, 8, 0)
        data_side = holder(column(top, rule(), self._views, self.banner, spacing=0, grow=self._views))
        whole = splitter(self.recipe, data_side, (_RECIPE_WIDTH, _LIST_WIDTH + _DETAIL_WIDTH))
        whole.setStretchFactor(1, 1)
        self.set_content(whole)
        self.follow(self._show_state, state.shown, state.refusal, state.draft)
        self.follow(self._show_selection, workspace.selection, state.draft)

    def show_view(self, title: str) -> None:
        if title in self.view_titles:
            self.views.setCurrentIndex(self.view_titles.index(title))

    def _offer_shares(self) -> None:
        """The choice holds for the large histogram too, so once it is made it shows there."""
        view = self._views.currentWidget()
        self.shares.setVisible(view is self.gallery or (view is not self.rows and self.shares.isChecked()))

    def _show_state(self) -> None:
        state, current = self.state, self.workspace.document.value
        shown, refusal = state.shown.value, state.refusal.value
        is_trying = state.draft.value is not None
        if shown is None or current is None:
            self.show_placeholder("Open a data file, or drop one here, to see its attributes and prepare it.")
            return
        self.show_content()
        if refusal and refusal.mistake:
            self.banner.say(
                "The preview waits for a whole formula. Nothing changes until you apply the step."
            )
        elif refusal:
            remedy = refusal.remedy
            actions = {"Try it before that step": lambda: state.propose(remedy)} if remedy else {}
            dismiss = {} if is_trying else {"Dismiss": state.cancel}
            self.banner.say(refusal.message, "warning" if is_trying else "error", actions | dismiss)
        elif is_trying:
            rows = _change(len(current.data), len(shown), "row")
            attributes = _change(len(current.data.attributes), len(shown.attributes), "attribute")
            self.banner.say(f"Preview: {rows}, {attributes}. Nothing changes until you apply the step.")
        else:
            self.banner.hide()

    def _show_selection(self) -> None:
        count = len(self.workspace.selection.value)
        self.selected.setText(f"{counted(count, 'row')} selected")
        self._selection_tools.setVisible(count > 0 and self.state.draft.value is None)

    def _remove_rows(self, invert: bool) -> None:
        row_ids = self.workspace.selection.value.row_ids

        def add(step: RemoveRows) -> None:
            self.state.add(step)
            self.workspace.selection.set(Selection())

        if self._selection_tools.isVisible():
            self.compute(
                "Removing rows", lambda _: RemoveRows.of(row_ids, invert), add, failed=lambda _: None
            )


def _change(before: int, after: int, noun: str) -> str:
    return counted(after, noun) if before == after else f"{before:,} → {counted(after, noun)}"
