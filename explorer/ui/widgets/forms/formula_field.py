"""The control for a formula: it completes names, underlines a mistake, and shows the first results."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QKeyEvent, QStandardItem, QStandardItemModel, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QPlainTextEdit, QSizePolicy, QTextEdit, QWidget

from explorer.core.parameters import Parameter
from explorer.filters.formulas.completion import (
    completions,
    enclosing_function,
    is_complete,
    word_being_typed,
)
from explorer.filters.formulas.syntax import MAX_LENGTH, FormulaError
from explorer.presentation.formula_examples import EXAMPLE_COUNT, Example
from explorer.ui import theme
from explorer.ui.widgets.controls import ElidedLabel, column, holder, label, row, set_role
from explorer.ui.widgets.forms.fields import Field
from explorer.ui.widgets.forms.picker import SECOND_LINE, TwoLines
from explorer.ui.widgets.text_painting import translucent

_INSERTED = Qt.ItemDataRole.UserRole
_ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_POPUP_KEYS = (Qt.Key.Key_Tab, Qt.Key.Key_Backtab, Qt.Key.Key_Escape)
_LINES, _POPUP_WIDTH = 3, 320


class FormulaBox(QPlainTextEdit):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.names: list[str] = []
        self.setAccessibleName(name)
        self.setPlaceholderText("Ctrl+Space lists the names and functions")
        self.setTabChangesFocus(True)
        self.setFixedHeight(_LINES * self.fontMetrics().lineSpacing() + 14)
        self._offers = QStandardItemModel(self)
        self._completer = QCompleter(self._offers, self)
        self._completer.setWidget(self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.activated[QModelIndex].connect(self._complete)  # type: ignore[index]
        self.popup.setAccessibleName("Completions")
        self.popup.setItemDelegate(TwoLines(self.popup))

    @property
    def popup(self) -> QAbstractItemView:
        popup = self._completer.popup()
        assert popup is not None
        return popup

    def text_before_cursor(self) -> str:
        cursor = self.textCursor()
        cursor.setPosition(cursor.position())
        cursor.movePosition(QTextCursor.MoveOperation.Start, QTextCursor.MoveMode.KeepAnchor)
        return cursor.selectedText()[:MAX_LENGTH]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ENTER_KEYS or (self.popup.isVisible() and event.key() in _POPUP_KEYS):
            event.ignore()  # it is for the list if that is open, or else for the form
            return
        control = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier
        if event.key() == Qt.Key.Key_Space and event.modifiers() & control:
            self._offer(is_asked=True)
            return
        earlier = self.toPlainText(), self.textCursor().position()
        super().keyPressEvent(event)
        if self.toPlainText() != earlier[0]:
            self._offer(is_asked=False)
        elif self.textCursor().position() != earlier[1]:
            self.popup.hide()

    def focusNextPrevChild(self, next: bool) -> bool:
        """While the list is open, Tab takes its choice and does not leave the box."""
        return not self.popup.isVisible() and super().focusNextPrevChild(next)

    def _offer(self, is_asked: bool) -> None:
        word = word_being_typed(self.text_before_cursor())
        is_wanted = is_asked or (word and not is_complete(word, self.names))
        found = completions(word, self.names) if is_wanted and word is not None else []
        if not found:
            self.popup.hide()
            return
        self._offers.clear()
        for completion in found:
            item = QStandardItem(completion.title)
            item.setData(completion.inserted, _INSERTED)
            item.setData(completion.help, SECOND_LINE)
            self._offers.appendRow(item)
        # The list opens under the box, so that it hides none of the formula.
        self._completer.complete(self.rect().adjusted(0, 0, _POPUP_WIDTH - self.width(), 0))
        self.popup.setCurrentIndex(self.popup.model().index(0, 0))

    def _complete(self, index: QModelIndex) -> None:
        word = word_being_typed(self.text_before_cursor()) or ""
        cursor = self.textCursor()
        cursor.setPosition(cursor.position() - _qt_length(word), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(index.data(_INSERTED))
        self.setTextCursor(cursor)

    def underline(self, error: FormulaError | None) -> None:
        marks = []
        if error is not None:
            mark, cursor, style = QTextEdit.ExtraSelection(), self.textCursor(), QTextCharFormat()
            cursor.setPosition(_qt_length(error.formula[: error.start]))
            cursor.setPosition(_qt_length(error.formula[: error.end]), QTextCursor.MoveMode.KeepAnchor)
            style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            style.setUnderlineColor(QColor(theme.colours.value.error))
            style.setBackground(translucent(theme.colours.value.error, 0.18))
            mark.cursor, mark.format = cursor, style
            marks.append(mark)
        self.setExtraSelections(marks)


def _qt_length(text: str) -> int:
    """Qt counts an emoji as two characters."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _example_line(inputs: QWidget, result: QWidget) -> QWidget:
    """The widths do not follow the texts, so that the arrows line up."""
    line = row(inputs, label("→", "muted"), result)
    for part, share in ((inputs, 3), (result, 2)):
        part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        line.setStretchFactor(part, share)
    return holder(line)


class FormulaField(Field):
    def __init__(self, declared: Parameter) -> None:
        super().__init__(declared)
        self.box = FormulaBox(declared.label)
        self.box.textChanged.connect(self.edited)
        self.box.cursorPositionChanged.connect(self._show_usage)
        self.usage, self.message = label(role="muted", wrap=True), label(role="error", wrap=True)
        self.examples = [
            (ElidedLabel(role="muted"), ElidedLabel(role="heading")) for _ in range(EXAMPLE_COUNT)
        ]
        self._lines = [_example_line(inputs, result) for inputs, result in self.examples]
        self.setLayout(column(self._heading(), self.box, self.usage, self.message, *self._lines, spacing=2))
        self.usage.hide()
        self.show_outcome((), None)

    def value(self) -> str:
        return self.box.toPlainText()

    def set_value(self, value: str) -> None:
        if value != self.value():
            with QSignalBlocker(self.box):
                self.box.setPlainText(value)
                self.box.moveCursor(QTextCursor.MoveOperation.End)

    def set_suggestions(self, suggestions: list[str]) -> None:
        self.box.names = suggestions

    def show_outcome(self, examples: Sequence[Example], error: FormulaError | None) -> None:
        """An error counts only if it is about the text that is now in the box."""
        error = error if error and error.formula == self.value() else None
        self.box.underline(error)
        self.message.setText(error.cause if error else "")
        self.message.setVisible(error is not None)
        set_role(self.message, "error" if self.value().strip() else "muted")
        for place, line in enumerate(self._lines):
            line.setVisible(place < len(examples))
        for (inputs, result), example in zip(self.examples, examples, strict=False):
            inputs.setText(example.inputs)
            result.setText(example.result)

    def _show_usage(self) -> None:
        function = enclosing_function(self.box.text_before_cursor())
        self.usage.setText(f"{function.usage}: {function.help}" if function else "")
        self.usage.setVisible(function is not None)
