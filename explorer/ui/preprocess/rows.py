"""The table of rows, whose cells can be edited."""

import dataclasses
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from explorer.core.arrays import Ints
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.table import Column, Columns, Index, Table, attribute_column
from explorer.workspace.tabs.preprocess import PreprocessState
from explorer.workspace.workspace import Workspace

_MAX_SUGGESTED = 1000
_WEIGHT = "(weight)"


class _Suggesting(QStyledItemDelegate):
    """Suggests a nominal attribute's labels as the user types."""

    data: Dataset

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor, attribute = QLineEdit(parent, maxLength=1 << 30), self.data.attributes[index.column()]
        if attribute.is_nominal:
            completer = QCompleter(attribute.labels[:_MAX_SUGGESTED], editor)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            editor.setCompleter(completer)
        return editor


class RowsView(Panel):
    title = "Rows"

    def __init__(self, workspace: Workspace, state: PreprocessState) -> None:
        super().__init__(workspace)
        self._state = state
        self.table = Table(workspace, self.title)
        self._delegate = _Suggesting(self.table)
        self.table.setItemDelegate(self._delegate)
        self.set_content(self.table)
        self.follow(self._refresh, state.shown)

    def _refresh(self) -> None:
        data, is_preview = self._state.shown.value, self._state.is_previewing
        if data is None:
            return

        def work(progress: Progress) -> tuple[Columns, Ints]:
            row_ids, titles = data.row_ids, [attribute.name for attribute in data.attributes]

            def make(index: int) -> Column:
                if index == len(data.attributes):
                    return Column(_WEIGHT, lambda row: f"{data.weights[row]:.6g}", lambda: data.weights, True)
                edit = None if is_preview else partial(self._edit, row_ids, titles[index])
                return dataclasses.replace(attribute_column(data, index), edit=edit)

            return Columns([*titles, _WEIGHT] if (data.weights != 1).any() else titles, make), row_ids

        def show(found: tuple[Columns, Ints]) -> None:
            self._delegate.data = data
            top = self.table.verticalScrollBar().value()
            self.table.set_columns(found[0], len(data), found[1])
            self.table.verticalScrollBar().setValue(top)
            self.show_content()

        self.compute("Listing rows", work, show)

    def _edit(self, row_ids: Ints, attribute: str, row: int, text: str) -> None:
        self._state.set_cell(int(row_ids[row]), attribute, text)
