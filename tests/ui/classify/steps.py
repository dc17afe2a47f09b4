"""Steps that the tests of the Classify tab share."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from tests.ui.driver import LEFT


def open_classify(app, sample):
    app.open_sample(sample)
    return app.tab("Classify")


def view(app, title):
    panes = app.bench.tabs["Classify"].panes
    app.click_tab(panes.panes[0].bar, title)
    return panes.views[title]


def paste_learner(app, spec):
    QGuiApplication.clipboard().setText(spec)
    app.click("Paste")


def cells(table):
    model = table.model()
    return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]


def click_row(app, table, row, modifier=Qt.KeyboardModifier.NoModifier):
    index = table.model().index(row, 1)
    table.scrollTo(index)
    table.setFocus()
    app.qtbot.mouseClick(table.viewport(), LEFT, modifier, table.visualRect(index).center())
    app.settle()
