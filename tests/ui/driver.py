"""Using the window as a person does: by clicks, keys and drops."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QTabBar

from explorer.ui.shell.window import Window
from tests.support import sample_path

LEFT = Qt.MouseButton.LeftButton


class Driver:
    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self._monkeypatch = qtbot, monkeypatch
        self.window = Window()
        list(self.window.starting_work())
        self.bench = self.window.workbench
        self.workspace = self.bench.workspace
        self.faults = []
        self.workspace.problem.watch(self._note_fault)
        self.window.resize(1280, 720)
        with qtbot.waitActive(self.window):
            self.window.show()
            self.window.activateWindow()

    def _note_fault(self):
        problem = self.workspace.problem.value
        if problem and problem.details:
            self.faults.append(problem.details)

    def settle(self):
        """Wait until no job is left, nor any that finishing one starts."""
        quiet_turns = 0
        while quiet_turns < 2:
            self.qtbot.wait(1)
            quiet_turns = 0 if self.workspace.jobs.active.value else quiet_turns + 1

    def drop(self, path, target=None, settle=True):
        target, content = target or self.window, QMimeData()
        content.setUrls([QUrl.fromLocalFile(str(path))])
        how = (Qt.DropAction.CopyAction, content, LEFT, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(target, QDragEnterEvent(QPointF(20, 20), *how))
        QApplication.sendEvent(target, QDropEvent(QPointF(20, 20), *how))
        if settle:
            self.settle()

    def open_sample(self, name):
        self.drop(sample_path(name))

    def tab(self, title):
        self.click_tab(self.bench.tab_bar, title)
        return self.bench.tabs[title]

    def click_tab(self, bar: QTabBar, title):
        index = [bar.tabText(i) for i in range(bar.count())].index(title)
        assert bar.isTabVisible(index), f"{title} is not listed"
        self.click(bar, bar.tabRect(index).center())

    def button(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        return next(each for each in buttons if each.isVisible() and each.text() == text)

    def click(self, widget, point=None, settle=True):
        """`widget` may be the text of a visible button."""
        widget = self.button(widget) if isinstance(widget, str) else widget
        if point is None:
            is_tick = isinstance(widget, QAbstractButton) and widget.inherits("QCheckBox")
            point = QPoint(8, widget.height() // 2) if is_tick else widget.rect().center()
        self.qtbot.mouseClick(widget, LEFT, pos=point)
        if settle:
            self.settle()

    def press(self, widget, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(widget, key, modifier)
        self.settle()

    def type(self, box, text):
        """Replace what a text box holds, and press Enter."""
        box.setFocus()
        box.selectAll()
        self.qtbot.keyClick(box, Qt.Key.Key_Delete)
        self.qtbot.keyClicks(box, text)
        self.press(box, Qt.Key.Key_Return)

    def choose(self, combo, text):
        """Step to an item of a combo box through its list."""
        combo.showPopup()
        combo.view().setCurrentIndex(combo.model().index(combo.findText(text), 0))
        self.press(combo.view(), Qt.Key.Key_Return)

    def pick(self, opener, search):
        """Open a searchable list of learners or filters, type and press Enter."""
        self.click(opener)
        self.type(QApplication.activePopupWidget().search, search)

    def menu(self, name, text):
        actions = self.window.menus[name].actions()
        next(action for action in actions if action.text().replace("&", "") == text).trigger()
        self.settle()

    def answer_file_dialog(self, path):
        for asking in ("getOpenFileName", "getSaveFileName"):
            self._monkeypatch.setattr(QFileDialog, asking, lambda *arguments: (str(path), ""))
