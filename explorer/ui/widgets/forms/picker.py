"""Choosing a learner or filter from a searchable list with a line on each."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from explorer.presentation.catalogue import Scheme, entries, full_title
from explorer.ui import theme
from explorer.ui.widgets.controls import ComboBox, column, tooltip
from explorer.ui.widgets.text_painting import bold, write

_SCHEME, SECOND_LINE, _IS_REFUSED = (Qt.ItemDataRole.UserRole + offset for offset in range(3))
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class SchemePicker(ComboBox):
    chosen = Signal(object)

    def __init__(self, name: str, schemes: Sequence[Scheme]) -> None:
        super().__init__(name)
        self.schemes = list(schemes)
        self.refusal: Callable[[Scheme], str | None] = lambda scheme: None
        """Why a scheme does not suit the data. The list shows this in place of its summary."""
        self.set_items([full_title(scheme) for scheme in self.schemes], 0)
        self.activated.connect(lambda index: self.chosen.emit(self.schemes[index]))

    def set_scheme(self, scheme: Scheme) -> None:
        """Select a scheme without a signal. One that is not listed, such as a pasted one, is added."""
        if scheme not in self.schemes:
            self.schemes.append(scheme)
        self.set_items([full_title(each) for each in self.schemes], self.schemes.index(scheme))
        self.setToolTip(tooltip(scheme.summary))

    def showPopup(self) -> None:
        search = SchemeSearch(self, self.schemes, self.refusal, self.schemes[self.currentIndex()])
        search.chosen.connect(self._take)
        search.show_below(self)

    def _take(self, scheme: Scheme) -> None:
        self.set_scheme(scheme)
        self.chosen.emit(scheme)


class SchemeSearch(QFrame):
    """The pop-up list of schemes, with a search box."""

    chosen = Signal(object)

    def __init__(
        self,
        parent: QWidget,
        schemes: Sequence[Scheme],
        refusal: Callable[[Scheme], str | None] = lambda scheme: None,
        current: Scheme | None = None,
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("role", "card")
        self.search = QLineEdit(placeholderText="Type to search")
        self.search.setAccessibleName("Search")
        self.list = QListWidget()
        self.list.setAccessibleName("Choices")
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setItemDelegate(TwoLines(self.list))
        self.list.setMouseTracking(True)
        self._schemes, self._refusals = schemes, {scheme: refusal(scheme) for scheme in schemes}
        self._fill("", current)
        self.setLayout(column(self.search, self.list, margin=6))
        self.search.textChanged.connect(self._fill)
        self.search.returnPressed.connect(lambda: self._take(self.list.currentItem()))
        self.search.installEventFilter(self)
        self.list.itemEntered.connect(self.list.setCurrentItem)
        self.list.itemClicked.connect(self._take)

    def show_below(self, anchor: QWidget) -> None:
        space = anchor.screen().availableGeometry()
        self.resize(
            560, min(sum(map(self.list.sizeHintForRow, range(self.list.count()))) + 50, 560, space.height())
        )
        corner = anchor.mapToGlobal(anchor.rect().bottomLeft())
        self.move(
            min(corner.x(), space.right() - self.width()), min(corner.y(), space.bottom() - self.height())
        )
        self.show()
        self.search.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.key() in _LIST_KEYS
        ):
            return QApplication.sendEvent(self.list, event)
        return False

    def _fill(self, search: str, current: Scheme | None = None) -> None:
        """If the best match is advice, nothing is chosen, so that Enter does not take a worse one."""
        self.list.clear()
        found = entries(self._schemes, search)
        for title, detail, scheme in found:
            item, reason = QListWidgetItem(title, self.list), self._refusals.get(scheme) if scheme else None
            item.setData(_SCHEME, scheme)
            item.setData(SECOND_LINE, reason or detail)
            item.setData(_IS_REFUSED, bool(reason))
            item.setToolTip(tooltip(reason or ""))
            if scheme is None:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
        row = next(
            row for row, entry in enumerate(found) if (entry.scheme is current if current else entry.detail)
        )
        self.list.setCurrentRow(row if found[row].scheme else -1)

    def _take(self, item: QListWidgetItem | None) -> None:
        if item and (scheme := item.data(_SCHEME)):
            self.close()
            self.chosen.emit(scheme)


class TwoLines(QStyledItemDelegate):
    """A title above a second line. An item that has no second line is a heading."""

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(100, (2 if index.data(SECOND_LINE) else 1) * option.fontMetrics.height() + 10)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        colours, area = theme.colours.value, option.rect.adjusted(8, 5, -8, -5).toRectF()
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.highlight))
        write(painter, area, index.data(SECOND_LINE), Qt.AlignmentFlag.AlignBottom)
        painter.setFont(bold(option.font))
        ink = colours.muted if index.data(_IS_REFUSED) else colours.text
        if not index.data(SECOND_LINE):
            ink = colours.accent
        write(painter, area, index.data(), Qt.AlignmentFlag.AlignTop, ink)
        painter.restore()
