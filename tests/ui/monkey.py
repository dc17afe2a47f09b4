"""Random use of the window. Controls are found by looking, so a new tab needs nothing here."""

import itertools
import random
import re
import shutil

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QMenu,
    QScrollArea,
    QScrollBar,
    QSplitterHandle,
    QTabBar,
    QWidget,
)
from shiboken6 import isValid

from tests.support import sample_path
from tests.ui.driver import LEFT

Key, Modifier = Qt.Key, Qt.KeyboardModifier
SAMPLES = (
    "weather.nominal",
    "weather.numeric",
    "contact-lenses",
    "iris",
    "labor",
    "cpu",
    "vote",
    "credit-g",
    "soybean",
)
AWKWARD = {
    "names.csv": f"Title\n\nid;<b>x</b>;A&B;日期;{'long ' * 40};class\n"
    + "".join(
        f"C{n};{n % 7},5;{('a', 'A', '北京', 'N/A')[n % 4]};{n % 28 + 1}.03.2024;{n * n % 11};"
        f"{'<=50K' if n % 7 < 3 else '>50K'}\n"
        for n in range(40)
    ),
    "extremes.csv": "huge,tiny,same,none,y\n"
    + "".join(f"{(-1) ** n}e308,{n}e-320,1,?,{n / 3}\n" for n in range(12)),
    "extremes-by-class.csv": "huge,tiny,class\n"
    + "".join(f"{(-1) ** n}e308,{n}e-320,{'ab'[n % 3 > 0]}\n" for n in range(24)),
    "one-row.csv": "a,b,class\n1,x,yes\n",
    "one-column.csv": "a\n1.5\n2\n4\n",
    "no-class.csv": "a,b,class\n1,2,?\n3,4,?\n5,1,?\n",
    "no-rows.arff": "@relation r\n@attribute a numeric\n@attribute c {x,y}\n@data\n",
    "ragged.arff": "@relation r\n@attribute a numeric\n@attribute c {x,y}\n@data\n1,x\n2\n",
    "empty.csv": "",
    "binary.xlsx": "PK\x03\x04\x00\x01\x02",
}
TYPED = (
    *("", " ", "0", "1", "2", "3", "5", "10", "0.5", "0,25", "-1", "1000", "1e308", "nan", "inf", "?"),
    *("1-3", "first-last", "last", "a", "yes", "tree", "<b>x</b>", "A&B", "北京", "'", "(", "x" * 200),
)
COPIED = ("a\tb\n1\tx\n2\ty\n3\tx\n", "J48 -U", "IBk -K 3", "AdaBoostM1 -W J48 -- -M 5", "J48 -Z", "")
KEYS = (
    *(Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right, Key.Key_Home, Key.Key_End, Key.Key_PageDown),
    *(Key.Key_Tab, Key.Key_Space, Key.Key_Return, Key.Key_Escape, Key.Key_Delete, Key.Key_F2),
    *(Key.Key_Plus, Key.Key_Minus),
)
MODIFIERS = (*[Modifier.NoModifier] * 4, Modifier.ShiftModifier, Modifier.ControlModifier)


class Monkey:
    def __init__(self, app, folder, seed):
        """Every file that it opens or saves is in `folder`. It prints what it does, for a test that fails."""
        self.app, self.folder, self.random = app, folder, random.Random(seed)
        self._saved_files = itertools.count()
        folder.mkdir()
        for name in SAMPLES:
            shutil.copy(sample_path(name), folder)
        for name, text in AWKWARD.items():
            (folder / name).write_text(text, encoding="utf-8")
        self._rescue = QTimer(app.window, interval=100)
        self._rescue.timeout.connect(self._leave_blocking_window)

    def file_to_open(self, *asked):
        return str(self.random.choice([*sorted(self.folder.iterdir()), self.folder / "gone.csv"])), ""

    def file_to_save(self, parent, title, suggestion, kinds):
        ending = self.random.choice(re.findall(r"\*(\.[\w.-]+)", kinds))
        name = self.random.choice([*[f"saved-{next(self._saved_files)}"] * 5, "no such folder/saved"])
        return str(self.folder / (name + ending)), ""

    def act(self):
        front = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        self._rescue.start()
        if isinstance(front, QMenu):
            self._choose_from(front)
        elif front and self.random.random() < 0.15:
            self._note("close", front)
            front.close()
        elif front:
            self._use_control(front)
        else:
            moves = {self._use_control: 80, self._use_menu_bar: 8, self._press_key: 7, self.drop_file: 4}
            moves |= {self._resize: 1, self._copy: 1}
            self.random.choices(list(moves), list(moves.values()))[0](self.app.window)
        self._rescue.stop()

    def drop_file(self, window):
        targets = [each for each in _visible(window) if each.acceptDrops() and each.window() is window]
        path, target = self.file_to_open()[0], self.random.choice([window, self.random.choice(targets)])
        self._note(f"drop {path} on", target)
        self.app.drop(path, target, settle=False)

    def _leave_blocking_window(self):
        """Some of Qt's own menus and questions do not return until they are answered."""
        if self.app.window.thread().loopLevel() > 0:
            front = QApplication.activePopupWidget() or QApplication.activeModalWidget()
            if isinstance(front, QMenu):
                self._choose_from(front)
            elif front:
                front.close()

    def _note(self, what, widget):
        text = widget.text() if isinstance(widget, QAbstractButton) else ""
        print(f"\n{what} {type(widget).__name__} {(widget.accessibleName() or text)[:40]!r}", end="")

    def _resize(self, window):
        size = self.random.randint(700, 1500), self.random.randint(450, 900)
        self._note(f"resize to {size}", window)
        window.resize(*size)

    def _copy(self, window):
        QGuiApplication.clipboard().setText(text := self.random.choice(COPIED))
        self._note(f"copy {text!r} for", window)

    def _use_menu_bar(self, window):
        self._choose_from(self.random.choice(list(window.menus.values())))

    def _choose_from(self, menu):
        if not menu.isVisible():
            menu.aboutToShow.emit()
        actions = [
            action
            for action in menu.actions()
            if action.isEnabled() and action.isVisible() and not action.isSeparator()
            if action.shortcut() != QKeySequence("Ctrl+Q")
        ]
        action = self.random.choice(actions) if actions else None
        self._note(f"choose {action and action.text()[:40]!r} from", menu)
        inner = next((each for each in menu.findChildren(QMenu) if each.menuAction() is action), None)
        if inner:
            self._choose_from(inner)
        elif action and menu.isVisible():
            menu.setActiveAction(action)
            QTest.keyClick(menu, Key.Key_Return)
        elif action:
            action.trigger()
        if isValid(menu):
            menu.close()

    def _press_key(self, window):
        key, modifier = self.random.choice(KEYS), self.random.choice(MODIFIERS)
        self._note(f"press {modifier.name} {key.name} in", QApplication.focusWidget() or window)
        QTest.keyClick(window.windowHandle(), key, modifier)

    def _use_control(self, window):
        """A kind is chosen first, or the many buttons would crowd out the few pictures."""
        kinds = {}
        for widget in _visible(window):
            if widget.isEnabled() and widget.window() is window and (use := self._use_of(widget)):
                kinds.setdefault(use, []).append(widget)
        if not kinds:
            window.close()
            return
        weights = {self._push: 4, self._point: 4, self._turn_page: 2, self._slide: 1, self._shift: 0.3}
        use = self.random.choices(list(kinds), [weights.get(use, 1.5) for use in kinds])[0]
        widget = self.random.choice(kinds[use])
        for scroller in window.findChildren(QScrollArea):
            if scroller.widget() and scroller.widget().isAncestorOf(widget):
                scroller.ensureWidgetVisible(widget)
        self._note(use.__name__.strip("_"), widget)
        use(widget)

    def _use_of(self, widget):
        for kind, use in (
            (QAbstractButton, self._push),
            (QComboBox, self._choose),
            (QLineEdit, self._type),
            (QScrollBar | QSplitterHandle | QHeaderView, self._shift),
            (QAbstractSlider, self._slide),
            (QTabBar, self._turn_page),
            (QScrollArea, None),
            (QAbstractScrollArea, self._point),
        ):
            if isinstance(widget, kind):
                return use
        handlers = (vars(kind).get("mousePressEvent") for kind in type(widget).__mro__)
        return self._point if any(hasattr(handler, "__code__") for handler in handlers) else None

    def _push(self, button):
        _click(button, QPoint(min(8, button.width() // 2), button.height() // 2))

    def _choose(self, box):
        steps = self.random.randint(0, box.count())
        _click(box, box.rect().center())
        for key in [Key.Key_PageUp] * 3 + [Key.Key_Down] * steps + [Key.Key_Return]:
            if popup := QApplication.activePopupWidget():  # a result that arrives may take it away
                QTest.keyClick(popup.focusWidget() or popup, key)

    def _type(self, box):
        text = self.random.choice(TYPED)
        print(f" {text[:20]!r}", end="")
        box.setFocus()
        box.selectAll()
        key = Key.Key_unknown if text else Key.Key_Delete
        QApplication.sendEvent(box, QKeyEvent(QEvent.Type.KeyPress, key, Modifier.NoModifier, text))
        if isValid(box) and self.random.random() < 0.8:
            QTest.keyClick(box, Key.Key_Return)

    def _turn_page(self, bar):
        index = self.random.choice(list(filter(bar.isTabVisible, range(bar.count()))))
        print(f" {bar.tabText(index)}", end="")
        bar.setFocus()
        key = Key.Key_Right if index > bar.currentIndex() else Key.Key_Left
        if bar.rect().adjusted(0, 0, -40, 0).contains(centre := bar.tabRect(index).center()):
            _click(bar, centre)
        else:
            QTest.keyClick(bar, key)

    def _slide(self, slider):
        self._drag(slider, self._spot(slider))

    def _shift(self, widget):
        self._drag(widget, self._spot(widget), reach=self.random.choice([0, 80]))

    def _point(self, widget):
        area = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
        spot = self._spot(area)
        how = self.random.choice(["click", "click", "double", "drag", "drag", "wheel", "menu", "keys"])
        print(f" {how} at {spot.toTuple()}", end="")
        handle, place = area.window().windowHandle(), area.mapTo(area.window(), spot)
        if how == "click":
            _click(area, spot, self.random.choice(MODIFIERS))
        elif how == "double":
            QTest.mouseDClick(handle, LEFT, pos=place)
        elif how == "drag":
            self._drag(area, spot)
        elif how == "wheel":
            turn = QPoint(0, self.random.choice([-1200, -120, 120, 1200]))
            where = QPointF(spot), QPointF(area.mapToGlobal(spot))
            state = Qt.MouseButton.NoButton, Modifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
            QApplication.sendEvent(area, QWheelEvent(*where, QPoint(), turn, *state))
        elif how == "menu":
            reason = QContextMenuEvent.Reason.Mouse
            QApplication.sendEvent(area, QContextMenuEvent(reason, spot, area.mapToGlobal(spot)))
        else:
            widget.setFocus()
            self._press_key(widget.window())

    def _drag(self, widget, spot, reach=200):
        handle, place = widget.window().windowHandle(), widget.mapTo(widget.window(), spot)
        QTest.mousePress(handle, LEFT, pos=place)
        for _ in range(3):
            place += QPoint(self.random.randint(-reach, reach), self.random.randint(-reach, reach)) / 2
            if isValid(handle):
                QTest.mouseMove(handle, place)
        if isValid(handle):
            QTest.mouseRelease(handle, LEFT, pos=place)

    def _spot(self, widget):
        """More often near the top, where a short list has its rows."""
        across, down = self.random.random(), self.random.random() ** 1.5
        return QPoint(int(across * widget.width()), int(down * widget.height()))


def _visible(window):
    return [window, *(widget for widget in window.findChildren(QWidget) if widget.isVisible())]


def _click(widget, spot, modifier=Modifier.NoModifier):
    """Through the window, so that focus, popups and whatever covers the widget have their say."""
    QTest.mouseClick(widget.window().windowHandle(), LEFT, modifier, widget.mapTo(widget.window(), spot))
