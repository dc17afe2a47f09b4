"""Small controls and layouts. Text given to any of them shows as typed: it is never read as markup."""

import html
from collections.abc import Callable
from typing import TypeVar, cast

from PySide6.QtCore import QSignalBlocker, QSize, QStringListModel, Qt
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListView,
    QMenu,
    QPushButton,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from explorer.ui import theme

Box = TypeVar("Box", bound=QBoxLayout)
STRETCH = None
"""In `row` and `column`, a gap that takes the spare space."""


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so we always give it markup. Long ones wrap."""
    wrapping = "pre-wrap" if len(text) > 60 else "pre"
    return f'<p style="white-space: {wrapping}">{html.escape(text)}</p>' if text else ""


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def without_mnemonics(text: str) -> str:
    """For buttons, tabs and menus, which would underline the letter after an ampersand."""
    return text.replace("&", "&&")


def set_role(widget: QWidget, role: str) -> None:
    """Choose one of the styles in the theme's style sheet."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """`role` is muted, heading, figure, warning or error."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setProperty("role", role)
    return made


class ElidedLabel(QLabel):
    """One line of text that is cut short if it does not fit. The whole text is then its tooltip."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setText(text)

    def minimumSizeHint(self) -> QSize:
        return QSize(20, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        if shown != self.text() or self.property("elided"):
            self.setProperty("elided", shown != self.text())
            self.setToolTip(tooltip(self.text() if shown != self.text() else ""))
        QPainter(self).drawText(area, self.alignment() | Qt.TextFlag.TextSingleLine, shown)


def button(text: str, clicked: Callable[[], object], role: str = "", help: str = "") -> QPushButton:
    """`role` is primary or link."""
    made = QPushButton(without_mnemonics(text))
    made.setProperty("role", role)
    made.setToolTip(tooltip(help))
    made.setAutoDefault(False)
    made.clicked.connect(lambda: clicked())
    return made


def named_link(symbol: str, clicked: Callable[[], object], name: str, help: str = "") -> QPushButton:
    """A link that shows a symbol. `name` is for screen readers, and is the tooltip if there is no `help`."""
    made = button(symbol, clicked, "link", help or name)
    made.setAccessibleName(name)
    return made


def menu_button(text: str, menu: QMenu, role: str = "") -> QPushButton:
    """A button that opens a menu below itself."""
    made: QPushButton = button(
        f"{text} ▾", lambda: menu.popup(made.mapToGlobal(made.rect().bottomLeft())), role
    )
    return made


def add_action(
    menu: QMenu, text: str, act: Callable[[], object], keys: QKeySequence.StandardKey | str = ""
) -> QAction:
    action = menu.addAction(text)
    action.setShortcuts([QKeySequence(keys)] if isinstance(keys, str) else QKeySequence.keyBindings(keys))
    action.triggered.connect(lambda: act())
    return action


def set_reason(control: QWidget, reason: str | None, help: str = "") -> None:
    """Disable a control and say why; or, with no reason, enable it."""
    control.setEnabled(not reason)
    control.setToolTip(tooltip(reason or help))


class ComboBox(QComboBox):
    """Stays narrow however long its items, and lets the wheel scroll the page unless it has the focus."""

    def __init__(self, name: str, letters: int = 10) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(20)
        self.setStyleSheet("QComboBox { combobox-popup: 0; }")  # the other kind measures every item
        self._items: list[str] = []
        self._model = QStringListModel(self)  # the usual model makes an object for each item
        self.setModel(self._model)

    def set_items(self, items: list[str], current: int) -> None:
        """Set the items without emitting a signal. Connect to `activated` for the user's choices."""
        with QSignalBlocker(self):
            if items != self._items:
                self._items = items
                self._model.setStringList(items)
            self.setCurrentIndex(current)

    def showPopup(self) -> None:
        widest = max(
            (self.fontMetrics().horizontalAdvance(self.itemText(i)) for i in range(min(self.count(), 200))),
            default=0,
        )
        view = cast(QListView, self.view())
        view.setMinimumWidth(min(widest + 36, 480))
        view.setUniformItemSizes(True)  # or it would measure every item
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


def row(
    *items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6, grow: object = None
) -> QHBoxLayout:
    """`grow` is the item that takes the spare space."""
    return _filled(QHBoxLayout(), items, margin, spacing, grow)


def column(
    *items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6, grow: object = None
) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing, grow)


def set_least_width(widget: QWidget, pixels: int) -> None:
    """For a side panel, which needs more width when the text is larger."""
    widget.setMinimumWidth(round(pixels * theme.text_scale()))
    widget.setProperty("grows with text", True)


def rule() -> QFrame:
    """A thin horizontal line."""
    line = QFrame()
    line.setProperty("role", "rule")
    line.setFixedHeight(1)
    return line


def holder(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def scroll_area(content: QWidget | None = None, sideways: bool = True) -> QScrollArea:
    """It has no border, and the Tab key skips it."""
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if not sideways:
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    if content:
        area.setWidget(content)
    return area


def splitter(first: QWidget, second: QWidget, sizes: tuple[int, int]) -> QSplitter:
    made = QSplitter(childrenCollapsible=False)
    made.addWidget(first)
    made.addWidget(second)
    made.setSizes(list(sizes))
    return made


def _filled(
    box: Box, items: tuple[QWidget | QLayout | None, ...], margin: int, spacing: int, grow: object
) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QWidget):
            box.addWidget(item, int(item is grow))
        else:
            box.addLayout(item, int(item is grow))
    return box
