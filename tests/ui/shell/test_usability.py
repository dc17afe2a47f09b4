"""Rules for the whole window: names for screen readers, the keyboard, users' text, and fitting the screen."""

import math
import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QFileDialog,
    QGraphicsView,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenu,
    QScrollBar,
    QSpinBox,
    QTabBar,
    QToolTip,
    QWidget,
)

from explorer.evaluation.protocols import SuppliedTest
from explorer.filters.registry import FILTERS
from explorer.formats.writing import save
from explorer.learners.registry import LEARNERS
from explorer.persistence.model_file import save_model
from explorer.ui import theme
from explorer.ui.preprocess.editor import StepEditor
from explorer.ui.shell.window import Window
from explorer.workspace.jobs import wait_until
from tests.support import sample
from tests.ui.classify.steps import cells, open_classify, view

LONG = "A question of two hundred letters, " * 6
CONTROLS = QAbstractButton | QAbstractItemView | QAbstractSlider | QComboBox | QLineEdit | QTabBar


@pytest.fixture
def awkward(tmp_path):
    labels = ("<=50K", "<b>x</b>", f"A&B {LONG}")
    rows = [f'{n % 9}.5,{n * 7 % 10},{"北南"[n % 2]},"{labels[n % 9 // 3]}"' for n in range(45)]
    path = tmp_path / f"A&B {LONG[:150]}.csv"
    path.write_text("\n".join([f'"{LONG}",<b>y</b>,地区,"<i>{LONG}"', *rows]), encoding="utf-8")
    return path


def showing(window, kind=QWidget):
    return [widget for widget in window.findChildren(kind) if widget.isVisible()]


def pages(app):
    """Visits each view of each tab, and each learner's and filter's form."""
    for title in app.bench.tabs:
        tab = app.tab(title)
        for bar in showing(tab, QTabBar)[:1]:
            for index in reversed(range(bar.count())):
                bar.setCurrentIndex(index)
                app.settle()
                yield f"{title}, {bar.tabText(index)}"
    app.tab("Classify")
    app.click("Live")
    for learner in LEARNERS.listed():
        app.workspace.learner.set(learner())
        app.settle()
        yield learner.scheme_name()
    tab = app.tab("Preprocess")
    for step in FILTERS.listed():
        tab.state.begin(step)
        app.settle()
        yield step.scheme_name()


def is_part(widget):
    """Of a larger control, which speaks and takes keys for it."""
    if isinstance(widget.parent(), QGraphicsView) and widget is widget.parent().viewport():
        return True
    return isinstance(widget, QScrollBar | QHeaderView) or isinstance(widget.parent(), CONTROLS | QSpinBox)


def name_of(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    return widget.accessibleName() or (text if any(map(str.isalpha, text)) else "")


def faults_of(widget):
    is_tabbed_to = bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)
    if (isinstance(widget, CONTROLS) or is_tabbed_to) and not is_part(widget):
        if not name_of(widget):
            yield "has no name"
        is_reached_by_arrows = isinstance(widget, QAbstractButton) and widget.group()
        if not (is_tabbed_to or is_reached_by_arrows):
            yield "cannot be reached by Tab"
    is_off = isinstance(widget, QAbstractButton) and not is_part(widget) and not widget.isEnabled()
    if is_off and not (widget.toolTip() or widget.parent().toolTip()):
        yield "is disabled and does not say why"
    if isinstance(widget, QLabel) and widget.textFormat() == Qt.TextFormat.AutoText:
        yield "would read a name as markup"


def test_every_page_is_named_reachable_and_fits(app, awkward):
    app.drop(awkward)
    faults = {}
    for page in pages(app):
        for widget in showing(app.window):
            for fault in faults_of(widget):
                where = f"{type(widget).__name__} {name_of(widget)!r} in {type(widget.parent()).__name__}"
                faults.setdefault(f"{where} {fault}", page)
        assert len(tab_stops(app)) > 3
        least = app.window.minimumSizeHint()
        if least.width() > 1280 or least.height() > 680:
            faults[f"The window needs {least.toTuple()}"] = page
    assert not faults, "\n".join(f"{page}: {fault}" for fault, page in faults.items())


def tab_stops(app):
    """The names of the controls that Tab visits, from the row of tabs until it is back there."""
    app.bench.tab_bar.setFocus()
    visited = []
    while not visited or visited[-1] is not app.bench.tab_bar:
        app.qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        assert QApplication.focusWidget() not in visited, f"Caught in {name_of(visited[-1])}"
        visited.append(QApplication.focusWidget())
    return [name_of(widget) for widget in visited]


def test_tab_follows_the_layout(app):
    open_classify(app, "iris")
    view(app, "Predict")
    order = ["Learner", "Pruning confidence", "▸ More options", "Start", "View", "sepallength", "Second view"]
    order += ["Tree diagram", "Runs"]
    assert [name for name in dict.fromkeys(tab_stops(app)) if name in order] == order


def test_a_key_sorts_a_table(app):
    app.open_sample("iris")
    table = app.tab("Preprocess").attributes.table
    app.press(table, Qt.Key.Key_F3)
    assert [row[0] for row in cells(table)][:2] == ["class (class)", "petallength"]


def test_escape_cancels_a_step(app):
    app.open_sample("iris")
    app.pick("Add step…", "Discretize")
    app.window.activateWindow()
    app.settle()
    app.press(app.tab("Preprocess").findChild(StepEditor).apply, Qt.Key.Key_Escape)
    assert app.bench.tabs["Preprocess"].state.draft.value is None


def test_recent_files_are_told_apart_and_reopen(app, awkward, tmp_path):
    (tmp_path / "other").mkdir()
    save(sample("iris"), tmp_path / "other" / awkward.name)
    save_model(LEARNERS.parse("ZeroR").fit(sample("iris")), tmp_path / "a.fantail-model")
    for path in (awkward, tmp_path / "other" / awkward.name, tmp_path / "a.fantail-model"):
        app.drop(path)
    recent = next(menu for menu in app.window.findChildren(QMenu) if menu.title() == "Open &recent")
    recent.aboutToShow.emit()
    model, second, first = recent.actions()
    assert model.text() == "a.fantail-model"
    assert second.text().startswith("A&&B") and second.text().endswith("… (in other)")
    first.trigger()
    app.settle()
    assert app.workspace.document.value.path == awkward


def test_the_next_window_has_the_size_of_the_last(app, qtbot):
    app.window.resize(760, 640)
    app.window.close()
    qtbot.addWidget(following := Window())
    assert following.size().toTuple() == (760, 640)


def test_colours_follow_the_system_unless_chosen(app, monkeypatch):
    monkeypatch.setattr(QApplication.styleHints(), "colorScheme", lambda: Qt.ColorScheme.Dark)
    app.menu("View", "Light")
    assert theme.colours.value is theme.LIGHT
    app.menu("View", "Colours of the system")
    assert theme.colours.value is theme.DARK


def test_dialogs_start_beside_the_users_own_file(app, awkward, monkeypatch):
    app.drop(awkward)
    app.open_sample("iris")
    folders = []
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *asked: folders.append(asked[2]) or ("", ""))
    app.menu("File", "Open…")
    assert folders == [str(awkward.parent)]


def test_a_saved_model_is_confirmed_and_opens_without_a_class_box(app, tmp_path):
    path = tmp_path / "iris.fantail-model"
    save_model(LEARNERS.parse("ZeroR").fit(sample("iris")), path)
    app.drop(path)
    assert app.bench.isVisible() and not app.bench.class_box.isVisible()
    app.answer_file_dialog(tmp_path / "missing" / path.name)
    app.menu("File", "Save model…")
    assert app.bench.activity.saved.text() == ""
    app.answer_file_dialog(path)
    app.menu("File", "Save model…")
    assert app.bench.activity.saved.text() == "Saved iris.fantail-model"


def test_ids_and_a_plain_receipt_give_way_to_pictures(app, tmp_path):
    path = tmp_path / "ids.csv"
    path.write_text("Title\n\nid,x,class\n" + "".join(f"C{n},{n % 7}.5,{'ab'[n % 2]}\n" for n in range(200)))
    app.drop(path)
    assert app.bench.tabs["Preprocess"].attributes.table.chosen_rows().tolist() == [1]
    shown = []
    for title in ("Preprocess", "Visualize", "Preprocess"):
        app.tab(title)
        shown.append(app.bench.receipt.isVisible())
    assert shown == [True, False, True]


def test_try_all_shows_the_leader_in_a_taller_list(app):
    runs = open_classify(app, "weather.nominal").runs
    before = runs.height()
    app.click("Try all learners")
    assert runs.height() > before
    scores = [entry.result.score for entry in app.workspace.classify.history.kept]
    assert app.workspace.run.value.score == max(scores) > scores[0]


def test_a_half_typed_value_does_not_bring_its_learner_back(app):
    form = open_classify(app, "iris").settings.learner.form
    box = form.fields["min_rows"].box
    box.setFocus()
    app.qtbot.keyClicks(box, "5")
    app.workspace.learner.set(wanted := LEARNERS.parse("OneR"))  # as a lesson or a workspace does
    app.settle()
    assert form.configuration == app.workspace.learner.value == app.workspace.run.value.learner == wanted


def test_start_reads_a_changed_test_file_again(app, tmp_path):
    path, rows = tmp_path / "test.arff", sample("iris")
    save(rows.take(slice(20)), path)
    open_classify(app, "iris")
    app.workspace.classify.protocol.set(SuppliedTest(str(path)))
    app.settle()
    save(rows.take(slice(30)), path)
    app.click("Start")
    assert len(app.workspace.run.value.test_data) == 30


def test_no_key_has_two_meanings(app):
    app.open_sample("iris")
    wide = (Qt.ShortcutContext.WindowShortcut, Qt.ShortcutContext.ApplicationShortcut)
    actions = [action for action in app.window.findChildren(QAction) if action.shortcutContext() in wide]
    keys = [key.toString() for action in actions for key in action.shortcuts() if not key.isEmpty()]
    assert "Ctrl+O" in keys
    assert [key for key in keys if keys.count(key) > 1] == []
    for menu in (app.window.menuBar(), *app.window.menuBar().findChildren(QMenu)):
        texts = [action.text().replace("&&", "") for action in menu.actions()]
        letters = [text.partition("&")[2][0].lower() for text in texts if "&" in text]
        assert len(letters) == len(set(letters)), texts


@pytest.mark.parametrize("title", ["Classify", "Cluster", "Associate"])
def test_empty_views_ask_for_a_run_only_while_none_is_under_way(app, monkeypatch, title):
    def advice():
        shown = []
        for name in tab.view_titles:
            tab.show_view(name)
            shown.append(tab.panes.views[name].placeholder.text())
        return [text for text in shown if re.search("Start|Run a", text)]

    workspace = app.workspace
    for state in (workspace.classify, workspace.cluster, workspace.associate):
        state.runner.live.set(False)
        monkeypatch.setattr(state.runner, "perform", lambda *given: wait_until(math.inf, given[-1]))
    app.open_sample("weather.nominal")
    tab = app.tab(title)
    idle = advice()
    app.click("Start", settle=False)
    assert idle and not advice()
    workspace.jobs.stop()
    assert advice() == idle


@pytest.mark.parametrize("title", ["Classify", "Cluster", "Associate"])
def test_copying_a_run_shows_what_was_copied(app, title):
    app.open_sample("weather.nominal")
    tab = app.tab(title)
    app.click("Start")
    app.qtbot.waitUntil(lambda: QToolTip.hideText() or not QToolTip.isVisible())
    next(each for each in tab.findChildren(QAction) if each.text() == "Copy as &command").trigger()
    app.qtbot.waitUntil(lambda: f"fantail {title.lower()}" in QToolTip.text())
    assert QToolTip.isVisible() and "Copied:" in QToolTip.text()
