"""The recipe as a list, in which any step can be changed, moved or removed."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QMenu, QPushButton, QWidget

from explorer.core.errors import UserError
from explorer.filters.base import Filter
from explorer.filters.registry import FILTERS, recipe
from explorer.ui.preprocess.editor import StepEditor, shown_spec
from explorer.ui.widgets.controls import (
    STRETCH,
    button,
    column,
    holder,
    label,
    menu_button,
    named_link,
    row,
    rule,
    set_reason,
    tooltip,
)
from explorer.ui.widgets.forms.picker import SECOND_LINE, Scheme, SchemeSearch, TwoLines
from explorer.ui.widgets.keys import OnKey
from explorer.ui.widgets.panel import call_and_watch, watch
from explorer.workspace.tabs.preprocess import PreprocessState
from explorer.workspace.workspace import Workspace

_EMPTY = (
    "No steps yet.\n\n"
    "Add one to discretize, scale, select or resample, or edit attributes and rows on the right.\n\n"
    "A step that learns from the data is fitted again inside every training fold, so scores stay honest."
)
_STEPS_BESIDE_A_FORM = 3


class RecipePane(QWidget):
    def __init__(self, workspace: Workspace, state: PreprocessState) -> None:
        super().__init__()
        self._document, self._state = workspace.document, state
        self._steps: tuple[Filter, ...] = ()
        self.add = button("Add step…", self._list_steps, "primary")
        self.undo = button("Undo", self._document.undo, "link")
        self.redo = button("Redo", self._document.redo, "link")
        self.list = QListWidget()
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setUniformItemSizes(True)
        self.list.setAccessibleName("Recipe")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setItemDelegate(TwoLines(self.list))
        self.list.itemActivated.connect(lambda: self.change.click())
        self.list.currentRowChanged.connect(self._enable)
        self.empty = label(_EMPTY, "placeholder", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.change: QPushButton = button("Change", lambda: state.change(self.list.currentRow()), "link")
        self.remove = button("Remove", self._remove, "link")
        self.up = named_link("↑", lambda: self._move(-1), "Move the step up")
        self.down = named_link("↓", lambda: self._move(1), "Move the step down")
        self.menu = QMenu(self)
        self.more = menu_button("More", self.menu, "link")
        self._copy = self.menu.addAction("Copy the steps", self._copy_steps)
        self.menu.addAction("Paste steps", self._paste_steps)
        self._clear = self.menu.addAction("Remove every step", lambda: state.remove(range(len(self._steps))))
        OnKey(self.list, Qt.Key.Key_Delete, self.remove.click)
        self.editor = StepEditor(state)
        self._tools = holder(
            row(self.change, self.remove, self.up, self.down, STRETCH, self.more, margin=4, spacing=0)
        )
        top = row(label("Recipe", "heading"), STRETCH, self.undo, self.redo, self.add, spacing=2)
        top.setContentsMargins(10, 4, 6, 4)
        layout = column(top, rule(), self.list, self.empty, rule(), self._tools, self.editor, spacing=0)
        for growing in (self.list, self.empty, self.editor):
            layout.setStretchFactor(growing, 1)
        self.setLayout(layout)
        call_and_watch(self, self._show_steps, self._document)
        watch(self, state.draft, self._enable)

    def _show_steps(self) -> None:
        earlier = self._steps
        self._steps = self._document.value.recipe.steps if self._document.value else ()
        place = self.list.currentRow() if len(self._steps) <= len(earlier) else len(self._steps)
        self.list.clear()
        for number, step in enumerate(self._steps, 1):
            item = QListWidgetItem(f"{number}. {step.describe()[:200]}", self.list)
            item.setData(SECOND_LINE, "Learned again in each training fold" if step.learns else "Edit")
            item.setToolTip(tooltip(f"{step.describe()[:300]}\n{shown_spec(step)[:300]}".strip()))
        self.list.setCurrentRow(min(place, len(self._steps) - 1))
        self._enable()

    def _enable(self) -> None:
        current, place, count = self._document.value, self.list.currentRow(), len(self._steps)
        is_editing = self._state.draft.value is not None
        self.list.setVisible(count > 0)
        self.empty.setVisible(count == 0 and not is_editing)
        self._tools.setVisible(not is_editing)
        tallest = self.list.sizeHintForRow(0) * min(count, _STEPS_BESIDE_A_FORM)
        self.list.setMinimumHeight(tallest if is_editing else 0)
        self.list.setMaximumHeight(tallest if is_editing else self.maximumHeight())
        unchosen = None if 0 <= place < count else "Choose a step first"
        too_long = (
            None
            if unchosen or shown_spec(self._steps[place])
            else "Its options are too long to show in a form"
        )
        set_reason(self.change, unchosen or too_long, "Change the step's options (Enter)")
        set_reason(self.remove, unchosen, "Remove the step (Delete)")
        set_reason(self.up, unchosen or (None if place > 0 else "It is the first step"), "Move the step up")
        set_reason(
            self.down,
            unchosen or (None if place < count - 1 else "It is the last step"),
            "Move the step down",
        )
        set_reason(self.undo, None if current and current.earlier else "There is nothing to undo")
        set_reason(self.redo, None if current and current.later else "There is nothing to redo")
        for action in (self._copy, self._clear):
            action.setEnabled(count > 0)

    def _list_steps(self) -> None:
        search = SchemeSearch(self, FILTERS.listed(), self._unsuited)
        search.chosen.connect(self._state.begin)
        search.show_below(self.add)

    def _unsuited(self, scheme: Scheme) -> str | None:
        assert issubclass(scheme, Filter)
        if self._document.value is None:
            return "Open some data first"
        schema = self._document.value.data.schema
        spared = schema.class_index if scheme.learns else None
        if not any(a.kind in scheme.kinds for j, a in enumerate(schema.attributes) if j != spared):
            return f"This data has no {scheme.kinds[0]} attribute for it to work on."
        return None

    def _remove(self) -> None:
        self._state.remove(range(self.list.currentRow(), self.list.currentRow() + 1))

    def _move(self, by: int) -> None:
        place = self.list.currentRow()
        self._state.move(place, place + by)
        self.list.setCurrentRow(place + by)

    def _copy_steps(self) -> None:
        QGuiApplication.clipboard().setText(str(self._document.recipe))

    def _paste_steps(self) -> None:
        lines = [line for line in QGuiApplication.clipboard().text().split("\n") if line.strip()]
        try:
            self._state.add(*recipe(*lines or [""]).steps)
        except UserError as error:
            self._state.refuse(error)
