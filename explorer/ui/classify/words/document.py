"""A document in which each telling word has the colour of its class."""

import math
from collections.abc import Sequence

from PySide6.QtGui import QColor, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QTextEdit

from explorer.presentation.telling_words import Evidence, Piece
from explorer.ui import theme
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.panel import watch

_FAINTEST, _STRONGEST = 0.12, 0.55
"""The class colour's share of a word's background. Text stays readable on the strongest."""
_RATIO_OF_STRONGEST = 10


def ratio_text(ratio: float) -> str:
    return f"×{ratio:,.0f}" if ratio >= 10 else f"×{ratio:.1f}"


class HighlightedDocument(QTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setAccessibleName("Document with its telling words highlighted")
        self.setPlaceholderText("This row has no text.")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(10)
        self._pieces: Sequence[Piece] = ()
        self._classes: Sequence[str] = ()
        self._chosen_word: str | None = None
        watch(self, theme.colours, self._write)

    def set_pieces(self, pieces: Sequence[Piece], classes: Sequence[str], chosen_word: str | None) -> None:
        """The chosen word is underlined, and scrolled into view."""
        self._pieces, self._classes, self._chosen_word = pieces, classes, chosen_word
        self._write()

    def _write(self) -> None:
        self.clear()
        cursor, chosen_places = QTextCursor(self.document()), []
        cursor.beginEditBlock()
        for text, evidence in self._pieces:
            if evidence and evidence.word == self._chosen_word:
                chosen_places.append(cursor.position())
            cursor.insertText(text, self._format(evidence) if evidence else QTextCharFormat())
        cursor.endEditBlock()
        cursor.setPosition(min(chosen_places, default=0))
        self.setTextCursor(cursor)

    def _format(self, evidence: Evidence) -> QTextCharFormat:
        word, label, ratio = evidence
        strength = min(math.log(ratio, _RATIO_OF_STRONGEST), 1)
        share = _FAINTEST + (_STRONGEST - _FAINTEST) * strength
        style = QTextCharFormat()
        style.setBackground(
            theme.blend(QColor(theme.colours.value.surface), theme.class_colour(label), share)
        )
        style.setFontUnderline(word == self._chosen_word)
        style.setToolTip(tooltip(f"“{word}” speaks for {self._classes[label]}: {ratio_text(ratio)}"))
        return style
