"""The window's questions and messages about saving, discarding and recovering work."""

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
from explorer.workspace.session.files import SessionFiles, beside
from explorer.workspace.session.recovery import HEARTBEAT, Recovery, default_folder, lock_file
from explorer.workspace.session.sharing import SharedCopy
from explorer.workspace.workspace import Workspace

Proceed = Callable[[], None]
Choice = QMessageBox.StandardButton


class SessionPrompts:
    def __init__(self, frame: Frame, workspace: Workspace) -> None:
        self._frame, self._workspace = frame, workspace
        self.files = SessionFiles(workspace)
        self.recovery: Recovery | None = None
        workspace.document.before_discarding = self._ask_about_edits
        workspace.document.before_replacing = self._ask_about_tree
        self.files.before_discarding = self._ask_about_work
        self.files.on_conflict = self._ask_about_conflict

    def open(self) -> None:
        if path := ask_file_to_open(self._frame, "Open workspace", WORKSPACE_FILES):
            self._frame.open_files([path])

    def save(self, then: Proceed = lambda: None, will_lose_runs: bool = False) -> None:
        """`will_lose_runs` says that `then` closes the window or replaces its work."""
        if path := self.files.path or self._ask_for_path():
            self._save(path, then, will_lose_runs)

    def save_as(self) -> None:
        if path := self._ask_for_path():
            self._save(path, lambda: None, False)

    def save_for_sharing(self) -> None:
        def save(copy: SharedCopy) -> None:
            stem = f"{copy.work.document.source.name[:60] or 'workspace'}-shared"
            if path := ask_file_to_save(self._frame, "Save a copy for sharing", stem, WORKSPACE_FILES):
                self.files.save_shared_copy(copy, path)

        def confirm(copy: SharedCopy) -> None:
            text = "The copy starts from your edited data, with no undo and no paths."
            self._ask_to_choose(text, "\n\n".join(copy.notes), {"Save the copy…": lambda: save(copy)})

        self.files.make_shared_copy(confirm)

    def must_wait_to_close(self, close: Proceed) -> bool:
        """Whether work is unsaved or a file is being written. If so, `close` is called when it is safe."""
        document = self._workspace.document
        if not (document.is_saving or self.files.has_unsaved_work or self._workspace.has_unkept_tree):
            return False
        document.after_saving(lambda: self._ask_about_tree(lambda: self.files.confirm_discarding_work(close)))
        return True

    def start_recovery(self, place: Path | None = None) -> None:
        recovery = self.recovery = Recovery(
            self.files, self._frame.bridge.deliver, place or default_folder(), lock_file
        )
        heartbeat = QTimer(self._frame)
        heartbeat.timeout.connect(lambda: recovery.beat())
        heartbeat.start(round(HEARTBEAT * 1000))
        recovery.abandoned.watch(lambda: self._show_abandoned(recovery))
        recovery.problem.watch(lambda: self._show_trouble(recovery))

    def close(self) -> None:
        if self.recovery:
            self.recovery.close()

    def _ask_for_path(self) -> Path | None:
        if (current := self._workspace.document.value) is None:
            return None
        stem = self.files.path.stem if self.files.path else current.data.name[:60] or "workspace"
        return ask_file_to_save(self._frame, "Save workspace", stem, WORKSPACE_FILES)

    def _save(self, path: Path, then: Proceed, will_lose_runs: bool) -> None:
        """Ask before including runs on other data. Ask again about excluded runs before they are lost."""
        work = self.files.work
        choices = {entry: self.files.choice_about(entry, path) for entry in (work.others if work else ())}
        wanted = [entry for entry, choice in choices.items() if choice]
        in_doubt = [
            entry for entry, choice in choices.items() if choice is None or (will_lose_runs and not choice)
        ]

        def save(others: list[Entry[Any]]) -> None:
            def saved() -> None:
                self.files.give_up(in_doubt if will_lose_runs else ())
                then()

            self.files.save(path, saved, others)

        if not in_doubt:
            save(wanted)
            return
        names = [
            entry.setup.source.name or "unnamed data" if entry.setup else entry.result.path.name
            for entry in in_doubt
        ]
        fate = "they are lost" if will_lose_runs else "they stay in this window, unsaved"
        self._ask_to_choose(
            f"Include {counted(len(in_doubt), 'run')} from other data?",
            f"The file would then also hold all of {listing(list(dict.fromkeys(names)), 8)}, as it was read "
            f"for those runs. If you leave them out, {fate}.",
            {"Leave them out": lambda: save(wanted), "Include them": lambda: save(wanted + in_doubt)},
        )

    def _ask_about_tree(self, proceed: Proceed) -> None:
        """Saving the workspace would not help: it holds a hand-built tree only as a kept run."""

        def discard() -> None:
            self._workspace.drawn_tree = None
            self._workspace.tree_editing.discard()
            proceed()

        if not self._workspace.has_unkept_tree:
            discard()
            return
        advice = "To keep it as a run, cancel and press Evaluate in Visualize, under Tree by hand."
        text = "Discard the tree that you built by hand?"
        if self._workspace.tree_editing.has_unkept_edits:
            text, advice = (
                "Discard your edits to the tree?",
                "To keep them, cancel and press Start in Classify.",
            )
        question = self._question("Unsaved work", text, advice)
        question.addButton(Choice.Discard).clicked.connect(lambda: discard())
        question.setDefaultButton(Choice.Cancel)
        question.open()

    def _ask_about_edits(self, proceed: Proceed) -> None:
        """Opening other data discards the recipe, but not the kept runs."""
        check = self._workspace.document.confirm_discarding_edits
        self._ask(["the steps of your recipe"], proceed, lambda: self.save(lambda: check(proceed)))

    def _ask_about_work(self, proceed: Proceed) -> None:
        losses = ["the steps of your recipe"] if self._workspace.document.has_unsaved_edits else []
        if runs := self.files.unsaved_runs:
            losses.append(counted(runs, "kept run"))
        check = self.files.confirm_discarding_work
        self._ask(losses, proceed, lambda: self.save(lambda: check(proceed), will_lose_runs=True))

    def _ask(self, losses: list[str], proceed: Proceed, save: Proceed) -> None:
        """`save` must check again before it proceeds, since more may be done while the file is written."""
        loss = f"You will otherwise lose {' and '.join(losses)}."
        question = self._question("Unsaved work", "Save the workspace first?", loss)
        question.addButton(Choice.Save).clicked.connect(lambda: save())
        question.addButton(Choice.Discard).clicked.connect(lambda: proceed())
        question.setDefaultButton(Choice.Save)
        question.open()

    def _ask_about_conflict(self, path: Path, save: Callable[[Path], None]) -> None:
        self._ask_to_choose(
            f"{path.name} has been changed, perhaps by another window.",
            f"Keep both saves your work as {beside(path).name}. Replace loses the other changes.",
            {"Keep both": lambda: save(beside(path)), "Replace": lambda: save(path)},
        )

    def _ask_to_choose(self, text: str, details: str, choices: Mapping[str, Proceed]) -> None:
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

    def _show_abandoned(self, recovery: Recovery) -> None:
        abandoned, banner = recovery.abandoned.value, self._frame.recovery_banner
        if abandoned is None:
            banner.hide()
            return
        when = time.strftime("%d %B, %H:%M", time.localtime(abandoned.timestamp)).lstrip("0")
        banner.say(
            f"Fantail did not close properly. Your work was kept: {abandoned.description} ({when}).",
            "warning",
            {"Restore": recovery.restore, "Discard": recovery.discard, "Later": recovery.postpone},
        )

    def _show_trouble(self, recovery: Recovery) -> None:
        if recovery.problem.value:
            self._workspace.problem.set(recovery.problem.value)
