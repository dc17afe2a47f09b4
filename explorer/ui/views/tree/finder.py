"""Searching a tree as the user types."""

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLabel, QLineEdit

from explorer.core.arrays import Ints
from explorer.presentation.tree.source import Source
from explorer.presentation.tree.tracing import search
from explorer.ui.widgets.panel import Panel

_NONE = np.empty(0, np.int32)


class Finder(QObject):
    found = Signal()

    def __init__(self, view: Panel, box: QLineEdit, count_label: QLabel) -> None:
        super().__init__(view)
        self.matches: Ints = _NONE
        self._view, self._box, self._count_label = view, box, count_label
        self._source: Source | None = None
        box.textChanged.connect(lambda: self._search())

    def set_source(self, source: Source | None) -> None:
        self._source, self.matches = source, _NONE
        if self._box.text():
            self._search()

    def match_after(self, node: int | None) -> int | None:
        """The next matching node. After the last match, it starts again from the first."""
        if not len(self.matches):
            return None
        place = int(np.searchsorted(self.matches, -1 if node is None else node, "right")) % len(self.matches)
        self._count_label.setText(f"{place + 1:,} of {len(self.matches):,}")
        return int(self.matches[place])

    def _search(self) -> None:
        words = self._box.text().strip()
        if not (source := self._source):
            return

        def show(matches: Ints) -> None:
            self.matches = matches
            self._count_label.setText(f"{len(matches):,} found" if words else "")
            self.found.emit()

        self._view.compute(
            "Searching",
            lambda progress: search(source, words, progress) if words else _NONE,
            show,
            "search",
            self._count_label.setText,
        )
