"""What the window asks and says about keeping work: saving, the question before a loss, and recovery."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, Qt
from PySide6.QtWidgets import QMessageBox

from explorer.core.numbers import counted
from explorer.ui.widgets.dialogs import WORKSPACE_FILES, ask_file_to_open, ask_file_to_save
from explorer.workspace.keeping.keeper import Keeper
from explorer.workspace.keeping.recovery import Recovery, Unlock, usual_place
from explorer.workspace.workspace import Workspace

if TYPE_CHECKING:
    from explorer.ui.window import Window

Proceed = Callable[[], None]


class Keeping:
    def __init__(self, frame: "Window", workspace: Workspace) -> None:
        self._frame, self._workspace = frame, workspace
        self.keeper = Keeper(workspace)
        self.recovery: Recovery | None = None
        workspace.document.before_discarding = self._ask_about_edits
        self.keeper.before_discarding = self._ask_about_work

    def open(self) -> None:
        if path := ask_file_to_open(self._frame, "Open workspace", WORKSPACE_FILES):
            self._frame.open_files([path])

    def save(self, then: Proceed = lambda: None) -> None:
        if path := self.keeper.path:
            self._save(path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Proceed = lambda: None) -> None:
        if current := self._workspace.document.value:
            stem = self.keeper.path.stem if self.keeper.path else current.data.name[:60] or "workspace"
            if path := ask_file_to_save(self._frame, "Save workspace", stem, WORKSPACE_FILES):
                self._save(path, then)

    def must_wait_to_close(self, close: Proceed) -> bool:
        """Whether work is unsaved or a file is being written. If so, `close` is called when it is safe."""
        document = self._workspace.document
        if not (document.is_saving or self.keeper.has_unsaved_work):
            return False
        document.after_saving(lambda: self.keeper.if_work_may_go(close))
        return True

    def start_recovery(self, place: Path | None = None) -> None:
        recovery = self.recovery = Recovery(
            self.keeper, self._frame.bridge.deliver, place or usual_place(), _lock
        )
        recovery.offer.watch(lambda: self._show_offer(recovery))
        recovery.trouble.watch(lambda: self._show_trouble(recovery))

    def close(self) -> None:
        if self.recovery:
            self.recovery.close()

    def _save(self, path: Path, then: Proceed) -> None:
        def saved() -> None:
            self._frame.statusBar().showMessage(f"Saved {path.name}", 2000)
            then()

        self.keeper.save(path, saved)

    def _ask_about_edits(self, proceed: Proceed) -> None:
        """Other data takes the recipe's place, but kept runs stay."""
        self._ask(["the steps of your recipe"], proceed, self._workspace.document.if_edits_may_go)

    def _ask_about_work(self, proceed: Proceed) -> None:
        losses = ["the steps of your recipe"] if self._workspace.document.has_unsaved_edits else []
        if runs := self.keeper.unsaved_runs:
            losses.append(counted(runs, "kept run"))
        self._ask(losses, proceed, self.keeper.if_work_may_go)

    def _ask(self, losses: list[str], proceed: Proceed, check: Callable[[Proceed], None]) -> None:
        """After a save, `check` looks again, since more may have been done while the file was written."""
        choice = QMessageBox.StandardButton
        question = QMessageBox(self._frame)
        question.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        question.setWindowTitle("Unsaved work")
        question.setText("Save the workspace first?")
        question.setInformativeText(f"You will otherwise lose {' and '.join(losses)}.")
        question.setStandardButtons(choice.Save | choice.Discard | choice.Cancel)
        question.setDefaultButton(choice.Save)
        question.button(choice.Save).clicked.connect(lambda: self.save(lambda: check(proceed)))
        question.button(choice.Discard).clicked.connect(lambda: proceed())
        question.open()

    def _show_offer(self, recovery: Recovery) -> None:
        offer, banner = recovery.offer.value, self._frame.offer
        if offer is None:
            banner.hide()
            return
        when = time.strftime("%d %B, %H:%M", time.localtime(offer.moment)).lstrip("0")
        banner.say(
            f"Fantail did not close properly. Your work was kept: {offer.description} ({when}).",
            "warning",
            {"Restore": recovery.restore, "Discard": recovery.discard, "Later": recovery.put_off},
        )

    def _show_trouble(self, recovery: Recovery) -> None:
        if recovery.trouble.value:
            self._workspace.problem.set(recovery.trouble.value)


def _lock(path: Path) -> Unlock | None:
    lock = QLockFile(str(path))
    lock.setStaleLockTime(0)  # only the end of its process makes a lock stale, never its age
    return (lambda: lock.unlock()) if lock.tryLock(0) else None
