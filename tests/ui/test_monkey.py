"""Random actions, often without waiting, must cause no unexpected error, crash, hang or stale result.

MONKEY_ACTIONS and MONKEY_SEED, in the environment, give their number and the first seed. Each test is one
window's life, and is named by its seed. Jobs race with the actions, so a seed may not repeat every step.
"""

import gc
import os
import subprocess
import time
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, QObject, QUrl, Slot
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from explorer.core.errors import UserError
from explorer.core.jit.cache import is_compiling
from explorer.core.progress import Progress
from explorer.core.text.number_format import counted
from explorer.evaluation.run import Run, complete_run
from explorer.presentation.reports.text import report
from explorer.presentation.shown_model import ShownModel
from explorer.ui.classify.view import ReportView
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.runs.headline import ResultBar
from explorer.ui.widgets.runs.history import provenance
from explorer.ui.widgets.runs.run_controls import RunControls, SchemeEditor
from explorer.workspace.document import OpenData
from explorer.workspace.tabs import classify
from tests.ui.monkey import SAMPLES, Monkey

ACTIONS_PER_WINDOW = 125
ACTIONS = int(os.environ.get("MONKEY_ACTIONS", 2 * ACTIONS_PER_WINDOW))
FIRST_SEED = int(os.environ.get("MONKEY_SEED", 0))
SECONDS_UNTIL_STOP, SECONDS_TO_STOP = 3, 20


class NoBrowser(QObject):
    @Slot(QUrl)
    def ignore(self, url):
        pass


def no_cluster(address):
    """Random text must never be tried as an address."""
    raise UserError("There is no cluster in this test")


@pytest.fixture
def monkey(app, tmp_path, monkeypatch, seed):
    made = Monkey(app, tmp_path / "files", seed)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", made.file_to_open)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *asked: ([made.file_to_open(*asked)[0]], ""))
    monkeypatch.setattr("explorer.evaluation.experiment.cluster._connect", no_cluster)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", made.file_to_save)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *asked: str(made.folder))
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *a, **k: pytest.fail("A program was started"))
    browser, schemes = NoBrowser(), ("file", "http", "https", "mailto")
    for scheme in schemes:
        QDesktopServices.setUrlHandler(scheme, browser, "ignore")
    yield made
    for scheme in schemes:
        QDesktopServices.unsetUrlHandler(scheme)


@pytest.mark.no_qt_log
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + -(-ACTIONS // ACTIONS_PER_WINDOW)))
def test_random_use(app, monkey, qtbot, seed):
    chance = monkey.random
    with qtbot.captureExceptions() as raised:
        if seed % 6 != 5:  # the others begin on the welcome page
            app.drop(monkey.folder / f"{chance.choice(SAMPLES)}.arff")
            monkey.drop_file(app.window)
            app.bench.show_tab(chance.choice([*app.bench.tabs, "Classify"]))
        for _ in range(ACTIONS_PER_WINDOW):
            monkey.act()
            turn(app)
            if chance.random() < 0.4 and has_settled(app):
                check_nothing_is_stale(app)
            while raised:
                app.window.report(raised.pop()[1])  # as the application's own hook does
            assert not app.faults, app.faults[0]
        close_in_mid_run(app)
    assert not raised


def turn(app):
    """One turn of the application's own loop."""
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)


def waits_for(app, condition, seconds):
    """Whether it comes true, and stays so for a few turns. Time spent on compiling is not counted."""
    turns = 0
    while turns < 3 and seconds > 0:
        began = time.monotonic()
        time.sleep(0.002)
        turn(app)
        turns = turns + 1 if condition() else 0
        seconds -= 0 if is_compiling() else time.monotonic() - began
    return turns == 3


def has_settled(app):
    """Work that is rightly long, such as a thousand rounds of boosting, must give way to Stop."""
    jobs = app.workspace.jobs
    if waits_for(app, lambda: not jobs.active.value, SECONDS_UNTIL_STOP):
        return True
    titles = [job.title for job in jobs.active.value]
    assert waits_for(app, lambda: jobs.stop() or not jobs._waiting, SECONDS_TO_STOP), f"Hung: {titles}"
    return False


def close_in_mid_run(app):
    while front := QApplication.activePopupWidget() or QApplication.activeModalWidget():
        front.close()
    app.workspace.classify.try_all_learners()
    app.window.close()

    def is_closed():
        if isinstance(question := QApplication.activeModalWidget(), QMessageBox):
            question.button(QMessageBox.StandardButton.Discard).click()
        return not app.window.isVisible()

    assert waits_for(app, is_closed, SECONDS_TO_STOP)


def check_nothing_is_stale(app):
    def showing(kind):
        return [each for each in app.window.findChildren(kind) if each.isVisible()]

    workspace = app.workspace
    current, run = workspace.document.value, workspace.run.value
    if current:
        assert current.recipe == workspace.document.recipe
        assert app.bench.data_size.text().startswith(counted(len(current.data), "row"))
    for bar in (bar for bar in showing(ResultBar) if app.bench.tabs["Classify"].isAncestorOf(bar)):
        assert run is None or run.headline.score.startswith(bar.score.text().removesuffix("…"))
    for editor in showing(SchemeEditor):
        assert editor.form.configuration == editor._value.value
    for launcher in showing(RunControls):
        check_result(workspace, launcher._runner)
    for view in showing(ReportView):
        if run and view.page.isVisible():
            assert "\n".join(view.page.text.lines).split() == report(run).split()
    for panel in showing(Panel):
        if not panel.placeholder.isVisible():
            for name, held in vars(panel).items():
                assert is_current(workspace, held), f"{type(panel).__name__}.{name} is stale"


def check_result(workspace, runner):
    """The result is of the settings as they stand, or the window says that it is not."""
    entry = runner.history.shown.value
    if entry is None or (setup := entry.setup) is None:
        return
    is_excused = runner.notice.value.text or provenance(workspace, setup.source, setup.recipe)
    assert is_excused or replace(setup, file_stamps=()) == replace(runner.setup, file_stamps=())
    run = entry.result
    if isinstance(run, Run) and entry.number is None and entry.seconds < 0.05 and run.test_data is None:
        afresh = complete_run(setup.scheme, classify.make_testbed(setup, Progress()), Progress())
        assert afresh.headline == run.headline


def is_current(workspace, held):
    outcome = workspace.run.value or workspace.opened_model.value
    if isinstance(held, Run):
        return held is outcome
    if isinstance(held, ShownModel):
        return outcome is not None and held.model is outcome.core_model
    return held is workspace.document.value if isinstance(held, OpenData) else True
