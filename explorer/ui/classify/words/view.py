"""The Words view: a list of telling words for each class, beside one document."""

from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QSpinBox

from explorer.core.arrays import Ints, Longs
from explorer.core.progress import Progress
from explorer.data.selection import Selection
from explorer.evaluation.run import Run
from explorer.presentation.telling_words import Evidence, TellingWords, has_words, telling_words
from explorer.ui import theme
from explorer.ui.classify.view import WIDE, run_or_placeholder
from explorer.ui.classify.words.document import HighlightedDocument, ratio_text
from explorer.ui.widgets.controls import (
    ElidedLabel,
    button,
    column,
    holder,
    label,
    row,
    rule,
    set_reason,
    splitter,
)
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.table import Column, Table
from explorer.workspace.current_model import numbered_position
from explorer.workspace.workspace import Workspace

_WORDS_OF_A_CLASS = 100
_MOST_CLASSES = 200
_KEY = "×5: a document of this class is five times as likely to have the word. Click a word to find it."


class WordsView(Panel):
    title = "Words"

    @staticmethod
    def applies_to(result: Any) -> bool:
        return isinstance(result, Run) and has_words(result)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._run: Run | None = None
        self._words: TellingWords | None = None
        self._listed: list[list[Evidence]] = []
        """The words of each class's column."""
        self._position = 0
        self._chosen_word: str | None = None
        self.table = Table(workspace, "Telling words of each class")
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.pressed.connect(self._find_word)
        self.table.activated.connect(self._find_word)
        self.document, self.caption = HighlightedDocument(), ElidedLabel()
        self.row_number = QSpinBox()
        self.row_number.setKeyboardTracking(False)
        self.row_number.setAccessibleName("Row to show")
        self.row_number.valueChanged.connect(self._go_to_number)
        self.next_mistake = button("Next mistake", self._find_mistake, "link")
        bar = row(label("Row", "muted"), self.row_number, self.caption, self.next_mistake, grow=self.caption)
        bar.setContentsMargins(8, 3, 4, 3)
        key = label(_KEY, "muted", wrap=True)
        key.setContentsMargins(8, 3, 8, 4)
        self._halves = splitter(
            holder(column(self.table, rule(), key, spacing=0, grow=self.table)),
            holder(column(bar, rule(), self.document, spacing=0, grow=self.document)),
            (4500, 5500),
        )
        self._halves.setOrientation(Qt.Orientation.Vertical)
        self.set_content(self._halves)
        self.follow(self._refresh, workspace.run, workspace.opened_model)
        self.follow(self._follow_selection, workspace.selection)

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_wide = self.width() >= WIDE * 3 // 4
        self._halves.setOrientation(Qt.Orientation.Horizontal if is_wide else Qt.Orientation.Vertical)

    def start_afresh(self) -> None:
        self._position, self._chosen_word = 0, None

    def _refresh(self) -> None:
        self._words = None
        self._run = run = run_or_placeholder(self, "the telling words of each class")
        if run is None:
            return

        def work(progress: Progress) -> tuple[TellingWords, list[list[Evidence]]]:
            words = telling_words(run, progress)
            return words, [words.of_class(name, _WORDS_OF_A_CLASS) for name in words.classes[:_MOST_CLASSES]]

        self.compute_content("Counting words", work, lambda found: self._show_words(run, *found))

    def _show_words(self, run: Run, words: TellingWords, listed: list[list[Evidence]]) -> None:
        self._words, self._listed = words, listed
        columns = [_class_column(words.classes[label], label, each) for label, each in enumerate(listed)]
        self.table.set_columns(columns, max(map(len, listed)))
        with QSignalBlocker(self.row_number):
            self.row_number.setRange(int(words.rows.row_ids.min()) + 1, int(words.rows.row_ids.max()) + 1)
        reason = None if len(_mistaken_rows(run)) else "The test made no mistake on these rows"
        set_reason(self.next_mistake, reason, "Show the next document that the test got wrong")
        self._show_document(min(self._position, len(words.rows) - 1))
        self._follow_selection()

    def _follow_selection(self) -> None:
        selection = self.workspace.selection.value
        if self._words and self._run and self.workspace.is_open(self._run.data):
            positions = np.flatnonzero(selection.among(self._words.rows.row_ids))
            if len(positions) and self._position not in positions:
                self._show_document(int(positions[0]))

    def _show_document(self, position: int) -> None:
        words, run, chosen_word = self._words, self._run, self._chosen_word
        if words is None or run is None:
            return
        self._position = position
        with QSignalBlocker(self.row_number):
            self.row_number.setValue(int(words.rows.row_ids[position]) + 1)
        self.caption.setText(_caption(run, words, position))
        self.compute(
            "Highlighting words",
            lambda _: words.pieces(position),
            lambda pieces: self.document.set_pieces(pieces, words.classes, chosen_word),
            "document",
        )

    def _choose(self, position: int, word: str | None = None) -> None:
        """Show a document, and select its row in the other views."""
        self._chosen_word = word
        self._show_document(position)
        if self._words and self._run and self.workspace.is_open(self._run.data):
            self.workspace.selection.set(Selection(self._words.rows.row_ids[[position]], self))

    def _choose_next(self, positions: Longs, word: str | None = None) -> None:
        """The first of these documents after the shown one. After the last comes the first."""
        if len(positions):
            later = positions[positions > self._position]
            self._choose(int(later[0] if len(later) else positions[0]), word)

    def _go_to_number(self, number: int) -> None:
        if self._words:
            rows = self._words.rows
            self._choose(numbered_position(rows, number, rows.row_ids[self._position] + 1) or 0)

    def _find_word(self, cell: QModelIndex) -> None:
        if self._words and cell.row() < len(self._listed[cell.column()]):
            word = self._listed[cell.column()][cell.row()].word
            self._choose_next(self._words.documents_with(word), word)

    def _find_mistake(self) -> None:
        if self._words and self._run:
            self._choose_next(np.flatnonzero(np.isin(self._words.rows.row_ids, _mistaken_rows(self._run))))


def _class_column(name: str, label: int, listed: list[Evidence]) -> Column:
    def text(place: int) -> str:
        return f"{listed[place].word}  {ratio_text(listed[place].ratio)}" if place < len(listed) else ""

    return Column(
        name,
        text,
        swatch=lambda place: theme.class_colour(label) if place < len(listed) else None,
        help="The most telling words come first. A rare word needs a higher ratio to rank as high.",
    )


def _mistaken_rows(run: Run) -> Ints:
    """Their ids. The rows of a test file are not among the documents."""
    predictions = run.predictions
    return predictions.row_ids[predictions.wrong] if run.test_data is None else np.empty(0, np.int32)


def _caption(run: Run, words: TellingWords, position: int) -> str:
    target, predictions = words.rows.schema.class_attribute, run.predictions
    caption = target.text(words.rows.target[position])
    tests = np.flatnonzero(predictions.row_ids == words.rows.row_ids[position])
    if run.test_data is None and len(tests):
        caption += f", predicted {target.text(predictions.predicted[tests[0]])}"
    return caption
