"""What the window asks and says about keeping work: saving, the question before a loss, and recovery."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMessageBox

from explorer.core.text.number_format import counted
from explorer.filters.attribute_ranges import listing
from explorer.ui.shell.frame import Frame
from explorer.ui.widgets.controls import shortened
from explorer.ui.widgets.dialogs import WORKSPACE_FILES, ask_file_to_open, ask_file_to_save
from explorer.workspace.history import Entry
from explorer.workspace.session.files import Keeper, beside
from explorer.workspace.session.recovery import HEARTBEAT, Recovery, lock_file, usual_place
from explorer.workspace.session.sharing import SharedCopy
from explorer.workspace.workspace import Workspace

Proceed = Callable[[], None]
Choice = QMessageBox.StandardButton


class Keeping:
    def __init__(self, frame: Frame, workspace: Workspace) -> None:
        self._frame, self._workspace = frame, workspace
        self.keeper = Keeper(workspace)
        self.recovery: Recovery | None = None
        workspace.document.before_discarding = self._ask_about_edits
        workspace.document.before_replacing = self._ask_about_tree
        self.keeper.before_discarding = self._ask_about_work
        self.keeper.on_conflict = self._ask_about_conflict

    def open(self) -> None:
        if path := ask_file_to_open(self._frame, "Open workspace", WORKSPACE_FILES):
            self._frame.open_files([path])

    def save(self, then: Proceed = lambda: None, runs_will_go: bool = False) -> None:
        """`runs_will_go` says that `then` closes the window or replaces its work."""
        if path := self.keeper.path or self._ask_for_name():
            self._save(path, then, runs_will_go)

    def save_as(self) -> None:
        if path := self._ask_for_name():
            self._save(path, lambda: None, False)

    def save_for_sharing(self) -> None:
        def save(copy: SharedCopy) -> None:
            stem = f"{copy.work.document.source.name[:60] or 'workspace'}-shared"
            if path := ask_file_to_save(self._frame, "Save a copy for sharing", stem, WORKSPACE_FILES):
                self.keeper.save_shared_copy(copy, path, lambda: self._say_saved(path))

        def confirm(copy: SharedCopy) -> None:
            text = "The copy starts from your edited data, with no undo and no paths."
            self._offer_choices(text, "\n\n".join(copy.notes), {"Save the copy…": lambda: save(copy)})

        self.keeper.make_shared_copy(confirm)

    def must_wait_to_close(self, close: Proceed) -> bool:
        """Whether work is unsaved or a file is being written. If so, `close` is called when it is safe."""
        document = self._workspace.document
        if not (document.is_saving or self.keeper.has_unsaved_work or self._workspace.has_unkept_tree):
            return False
        document.after_saving(lambda: self._ask_about_tree(lambda: self.keeper.if_work_may_go(close)))
        return True

    def start_recovery(self, place: Path | None = None) -> None:
        recovery = self.recovery = Recovery(
            self.keeper, self._frame.bridge.deliver, place or usual_place(), lock_file
        )
        heartbeat = QTimer(self._frame)
        heartbeat.timeout.connect(lambda: recovery.beat())
        heartbeat.start(round(HEARTBEAT * 1000))
        recovery.offer.watch(lambda: self._show_offer(recovery))
        recovery.trouble.watch(lambda: self._show_trouble(recovery))

    def close(self) -> None:
        if self.recovery:
            self.recovery.close()

    def _ask_for_name(self) -> Path | None:
        if (current := self._workspace.document.value) is None:
            return None
        stem = self.keeper.path.stem if self.keeper.path else current.data.name[:60] or "workspace"
        return ask_file_to_save(self._frame, "Save workspace", stem, WORKSPACE_FILES)

    def _save(self, path: Path, then: Proceed, runs_will_go: bool) -> None:
        """Other data goes in only by choice. A choice to leave it out is asked again before it is lost."""
        work = self.keeper.work
        choices = {entry: self.keeper.choice_about(entry, path) for entry in (work.others if work else ())}
        wanted = [entry for entry, choice in choices.items() if choice]
        in_doubt = [
            entry for entry, choice in choices.items() if choice is None or (runs_will_go and not choice)
        ]

        def save(others: list[Entry[Any]]) -> None:
            def saved() -> None:
                self.keeper.give_up(in_doubt if runs_will_go else ())
                self._say_saved(self.keeper.path or path)
                then()

            self.keeper.save(path, saved, others)

        if not in_doubt:
            save(wanted)
            return
        names = [
            entry.setup.source.name or "unnamed data" if entry.setup else entry.result.path.name
            for entry in in_doubt
        ]
        fate = "they are lost" if runs_will_go else "they stay in this window, unsaved"
        self._offer_choices(
            f"Include {counted(len(in_doubt), 'run')} from other data?",
            f"The file would then also hold all of {listing(list(dict.fromkeys(names)), 8)}, as it was read "
            f"for those runs. If you leave them out, {fate}.",
            {"Leave them out": lambda: save(wanted), "Include them": lambda: save(wanted + in_doubt)},
        )

    def _say_saved(self, path: Path) -> None:
        self._frame.statusBar().showMessage(f"Saved {path.name}", 2000)

    def _ask_about_tree(self, proceed: Proceed) -> None:
        """Saving the workspace would not help: it holds a hand-built tree only as a kept run."""

        def discard() -> None:
            self._workspace.drawn_tree = None
            proceed()

        if not self._workspace.has_unkept_tree:
            discard()
            return
        advice = "To keep it as a run, cancel and press Evaluate in Visualize, under Tree by hand."
        question = self._question("Unsaved work", "Discard the tree that you built by hand?", advice)
        question.addButton(Choice.Discard).clicked.connect(lambda: discard())
        question.setDefaultButton(Choice.Cancel)
        question.open()

    def _ask_about_edits(self, proceed: Proceed) -> None:
        """Other data takes the recipe's place, but kept runs stay."""
        check = self._workspace.document.if_edits_may_go
        self._ask(["the steps of your recipe"], proceed, lambda: self.save(lambda: check(proceed)))

    def _ask_about_work(self, proceed: Proceed) -> None:
        losses = ["the steps of your recipe"] if self._workspace.document.has_unsaved_edits else []
        if runs := self.keeper.unsaved_runs:
            losses.append(counted(runs, "kept run"))
        check = self.keeper.if_work_may_go
        self._ask(losses, proceed, lambda: self.save(lambda: check(proceed), runs_will_go=True))

    def _ask(self, losses: list[str], proceed: Proceed, save: Proceed) -> None:
        """`save` must check again before it proceeds, since more may be done while the file is written."""
        loss = f"You will otherwise lose {' and '.join(losses)}."
        question = self._question("Unsaved work", "Save the workspace first?", loss)
        question.addButton(Choice.Save).clicked.connect(lambda: save())
        question.addButton(Choice.Discard).clicked.connect(lambda: proceed())
        question.setDefaultButton(Choice.Save)
        question.open()

    def _ask_about_conflict(self, path: Path, save: Callable[[Path], None]) -> None:
        self._offer_choices(
            f"{path.name} has been changed, perhaps by another window.",
            f"Keep both saves your work as {beside(path).name}. Replace loses the other changes.",
            {"Keep both": lambda: save(beside(path)), "Replace": lambda: save(path)},
        )

    def _offer_choices(self, text: str, details: str, choices: Mapping[str, Proceed]) -> None:
        """The first choice is the default."""
        question = self._question("Save workspace", text, details)
        for title, act in choices.items():
            button = question.addButton(title, QMessageBox.ButtonRole.AcceptRole)
            button.clicked.connect(lambda checked=False, act=act: act())
            question.setDefaultButton(question.defaultButton() or button)
        question.open()

    def _question(self, title: str, text: str, details: str) -> QMessageBox:
        question = QMessageBox(QMessageBox.Icon.NoIcon, title, text, Choice.Cancel, self._frame)
        question.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        question.setTextFormat(Qt.TextFormat.PlainText)
        question.setInformativeText(shortened(details, 1500))
        return question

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
