"""The import options, beside a preview of what they make of the file."""

import dataclasses
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QFrame, QWidget

from explorer.core.errors import DataError
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.formats.options import COLUMN_FIELDS, ImportOptions
from explorer.formats.reading import Preview, Reading, preview
from explorer.ui.importing.settings import FileSettings
from explorer.ui.widgets.controls import (
    STRETCH,
    ComboBox,
    ElidedLabel,
    button,
    column,
    label,
    row,
    set_reason,
    set_role,
)
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.table import Column, Columns, Table, attribute_column
from explorer.workspace.workspace import Workspace

Source = Path | str
"""A file, or pasted text."""

_DECLARED = {declared.field: declared for declared in ImportOptions.parameters()}
_COLUMN_CHOICES = ("", *COLUMN_FIELDS)
_RENAMING = ("sheet", "table", "query", "encoding", "separator", "quote", "skip_rows", "header")
"""Options after whose change the columns may have other names."""
_SHOWN_ROWS = 200
_SHOWN_NOTES = 4


def ask_import_options(parent: QWidget, workspace: Workspace, path: Path | None = None) -> None:
    """For a file that could not be read or, with no path, for the open data."""
    current = workspace.document.value
    if path:
        ImportDialog(parent, workspace, path, ImportOptions()).open()
    elif current and current.reading and (source := current.path or current.pasted_text):
        ImportDialog(parent, workspace, source, current.reading.options).open()


def read_again(workspace: Workspace, source: Source, options: ImportOptions) -> None:
    current = workspace.document.value
    if current and source == (current.path or current.pasted_text):
        workspace.document.change_import_options(options)
    elif isinstance(source, Path):
        workspace.document.open(source, options)
    else:
        workspace.document.paste(source, options)


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, source: Source, options: ImportOptions) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        name = source.name if isinstance(source, Path) else "pasted cells"
        self.setWindowTitle(f"Import options: {name}".replace("[*]", "[*][*]"))
        self.options, self._source = options, source
        self.settings, self.preview = FileSettings(), _PreviewPanel(workspace)
        self.settings.changed.connect(self._set_option)
        self.preview.type_box.activated.connect(self._choose_type)
        self.preview.merge_box.clicked.connect(self._choose_merging)
        self.open_button = button("Open", self.accept, "primary")
        self.open_button.setDefault(True)
        self.accepted.connect(lambda: read_again(workspace, source, self.options))
        self.finished.connect(lambda: self.preview.drop_work())
        reset = button("Reset", lambda: self._use(ImportOptions()), "link", "Set every option to automatic")
        body = row(column(self.settings, STRETCH), self.preview, spacing=16, grow=self.preview)
        buttons = row(reset, STRETCH, button("Cancel", self.reject), self.open_button)
        self.setLayout(column(body, buttons, margin=14, spacing=10, grow=body))
        self.resize(1040, 580)
        self.open_button.setFocus()
        self.preview.show_placeholder("Reading the start of the file…")
        self._read()

    def _set_option(self, field: str, value: Any) -> None:
        forgotten = dict.fromkeys((*COLUMN_FIELDS, "merge_labels"), ()) if field in _RENAMING else {}
        if value != getattr(self.options, field):
            self._use(self.options.replace(**forgotten, **{field: value}))

    def _choose_type(self, index: int) -> None:
        self._use(self.options.with_columns((self.preview.column_name,), _COLUMN_CHOICES[index]))

    def _choose_merging(self, is_merged: bool) -> None:
        name = self.preview.column_name
        others = tuple(other for other in self.options.merge_labels if other != name)
        self._use(self.options.replace(merge_labels=(*others, name) if is_merged else others))

    def _use(self, options: ImportOptions) -> None:
        self.options = options
        self._read()

    def _read(self) -> None:
        source, options = self._source, self.options
        self.preview.compute("Previewing", lambda progress: preview(source, options, progress), self._show)

    def _show(self, found: Preview) -> None:
        self.settings.show_options(self.options, found.guesses, found.sheets)
        if isinstance(found.outcome, DataError):
            self.preview.show_placeholder(str(found.outcome))
            set_reason(self.open_button, "The file cannot be read with these options")
        else:
            self.preview.show_reading(found.outcome)
            set_reason(self.open_button, None)


class _PreviewPanel(Panel):
    """The first rows, under the controls for one column."""

    title = "Preview"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._reading: Reading | None = None
        self._names: list[str] = []
        self.column_box, self.type_box = ComboBox("Column", letters=16), ComboBox("Type", letters=16)
        self.column_box.currentIndexChanged.connect(self._show_column)
        self.merge_box = QCheckBox("Merge labels that differ in case")
        self.table = Table(workspace, "The first rows")
        self.table.setFrameShape(QFrame.Shape.StyledPanel)
        self.table.setSelectionMode(Table.SelectionMode.NoSelection)
        self.table.horizontalHeader().sectionClicked.connect(self.column_box.setCurrentIndex)
        self.table.clicked.connect(lambda index: self.column_box.setCurrentIndex(index.column()))
        self.extent = label(role="muted")
        self.notes = [ElidedLabel() for _ in range(_SHOWN_NOTES)]
        controls = row(
            label("Column"), self.column_box, label(" Type"), self.type_box, self.merge_box, STRETCH
        )
        self.set_content(column(controls, self.table, self.extent, *self.notes, spacing=4, grow=self.table))

    @property
    def column_name(self) -> str:
        return self._names[self.column_box.currentIndex()]

    def show_reading(self, reading: Reading) -> None:
        data, chosen = reading.data, self.column_name if self._names else ""
        self._reading = reading
        self._names = [*(attribute.name for attribute in data.attributes), *reading.options.leave_out]
        self.column_box.set_items(self._names, self._names.index(chosen) if chosen in self._names else 0)
        rows = min(len(data), _SHOWN_ROWS)
        columns = Columns([_heading(attribute) for attribute in data.attributes], partial(_column, data))
        self.table.set_columns(columns, rows, data.row_ids[:rows], linked=False)
        self.extent.setText(f"{counted(len(columns), 'column')}; the first {counted(rows, 'row')}")
        for place, line in enumerate(self.notes):
            note = reading.receipt[place] if place < len(reading.receipt) else None
            line.setText(note.text if note else "")
            set_role(line, "warning" if note and note.warning else "muted")
            line.setVisible(note is not None)
        self._show_column()
        self.show_content()

    def _show_column(self) -> None:
        assert self._reading
        data, options, name = self._reading.data, self._reading.options, self.column_name
        choice = options.column_choices().get(name, "")
        kind = "" if choice == "leave_out" else data.attributes[self.column_box.currentIndex()].kind
        labels = [_DECLARED[field].label for field in COLUMN_FIELDS]
        self.type_box.set_items(
            ["Automatic" if choice else f"Automatic: {kind}", *labels], _COLUMN_CHOICES.index(choice)
        )
        self.merge_box.setChecked(name in options.merge_labels)
        reason = None if kind in ("nominal", "string") else "Only labels can be merged"
        set_reason(self.merge_box, reason, _DECLARED["merge_labels"].help)


def _heading(attribute: Attribute) -> str:
    return f"{attribute.name}\n{attribute.kind}"


def _column(data: Dataset, place: int) -> Column:
    title = _heading(data.attributes[place])
    return dataclasses.replace(attribute_column(data, place), title=title, sort_keys=None, swatch=None)
