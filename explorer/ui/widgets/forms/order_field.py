"""The control for an order of names."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QListWidget

from explorer.core.parameters import Parameter
from explorer.ui.widgets.controls import STRETCH, button, column, row
from explorer.ui.widgets.forms.fields import Field

_SHOWN_ROWS = 10


class OrderField(Field):
    """The suggestions are the names in their present order, since the value may be a range such as 2-last."""

    def __init__(self, declared: Parameter) -> None:
        super().__init__(declared)
        self._value: tuple[str, ...] = ()
        self.list = QListWidget()
        self.list.setAccessibleName(declared.label)
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.list.model().rowsMoved.connect(self._moved)
        buttons = row(
            button("First", lambda: self._move(-self.list.count()), "link", "Move it to the start"),
            button("Up", lambda: self._move(-1), "link", "Move it up, or drag it"),
            button("Down", lambda: self._move(1), "link", "Move it down, or drag it"),
            button("Last", lambda: self._move(self.list.count()), "link", "Move it to the end"),
            STRETCH,
            spacing=0,
        )
        self.setLayout(column(self._heading(), self.list, buttons, spacing=2))

    def value(self) -> tuple[str, ...]:
        return self._value

    def set_value(self, value: tuple[str, ...]) -> None:
        self._value = value

    def set_suggestions(self, suggestions: list[str]) -> None:
        if suggestions != self._names():
            self.list.clear()
            self.list.addItems(suggestions)
            self.list.setCurrentRow(0)
        rows = min(max(len(suggestions), 2), _SHOWN_ROWS)
        self.list.setFixedHeight(max(self.list.sizeHintForRow(0), 18) * rows + 6)

    def _names(self) -> list[str]:
        return [self.list.item(place).text() for place in range(self.list.count())]

    def _move(self, by: int) -> None:
        if (place := self.list.currentRow()) >= 0:
            target = min(max(place + by, 0), self.list.count() - 1)
            self.list.insertItem(target, self.list.takeItem(place))
            self.list.setCurrentRow(target)
            self._moved()

    def _moved(self) -> None:
        self._value = tuple(self._names())
        self.edited.emit()
