import functools
import gc

import pytest
from PySide6.QtCore import QEvent, QSettings

from explorer.ui import theme
from tests.ui.driver import Driver


@pytest.fixture(scope="package", autouse=True)
def collected_on_the_gui_thread(qapp):
    qapp.setOrganizationName("Fantail tests")
    theme.apply(theme.LIGHT)
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def app(qapp, qtbot, tmp_path, monkeypatch):
    """The real window at 1280×720, with settings of its own. Fails on an unexpected error or a stuck job."""
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    # A wait may include compiling a kernel.
    monkeypatch.setattr(qtbot, "waitUntil", functools.partial(qtbot.waitUntil, timeout=120_000))
    driver = Driver(qtbot, monkeypatch)
    gc.freeze()  # so that the collection below looks only at what the test made
    yield driver
    has_stopped = driver.workspace.jobs.close(timeout=120)
    driver.window.hide()
    # These have no parent until they are shown. Left behind, they would slow each later change of theme.
    tab = driver.bench.tabs["Classify"]
    for part in (tab._whole, *tab.panes.views.values()):
        part.deleteLater()
    driver.window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    if theme.colours.value is not theme.LIGHT:
        theme.apply(theme.LIGHT)
    assert has_stopped
    assert driver.faults == []
