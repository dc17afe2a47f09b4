"""Pairing up the labels of a new file with those of the training data."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from explorer.core.progress import Progress
from explorer.core.text.number_format import counted
from explorer.core.text.option_strings import join_words
from explorer.evaluation.new_data.label_matching import UnseenLabel
from explorer.evaluation.new_data.test_file import options_of_test_file, read_test_data, unseen_test_labels
from explorer.evaluation.protocols import SuppliedTest
from explorer.formats.relabel import pair_text
from explorer.ui.widgets.controls import (
    STRETCH,
    ComboBox,
    button,
    column,
    holder,
    label,
    row,
    scroll_area,
    shortened,
)
from explorer.ui.widgets.panel import call_and_watch
from explorer.workspace.workspace import Workspace

PAIR_UP = "Pair up labels…"
_MAX_SHOWN = 100
"""A column with more unseen labels is an ID, and its rare labels are not worth pairing."""


class PairingDialog(QDialog):
    def __init__(
        self, parent: QWidget, unseen: Sequence[UnseenLabel], done: Callable[[tuple[str, ...]], None]
    ) -> None:
        """`done` is given the chosen pairs, as the import option `relabel` takes them."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Pair up labels")
        self._unseen = sorted(unseen, key=lambda each: -each.rows)[:_MAX_SHOWN]
        self.choices: list[ComboBox] = []
        form = QFormLayout()
        for each in self._unseen:
            name = f"{shortened(each.column, 30)}: {shortened(each.label, 30)}"
            choice = ComboBox(name, letters=16)
            choice.set_items(["Leave unpaired", *each.trained_labels], 0)
            form.addRow(label(f"{name} ({counted(each.rows, 'row')})"), choice)
            self.choices.append(choice)
        scroller = scroll_area(holder(form))
        advice = label("The training data lacks these labels. Choose what each one stands for.", wrap=True)
        buttons = row(STRETCH, button("Cancel", self.reject), button("Pair up", self.accept, "primary"))
        self.setLayout(column(advice, scroller, buttons, margin=12, spacing=10, grow=scroller))
        self.setMinimumWidth(460)
        self.accepted.connect(lambda: done(self._pairs()))

    def _pairs(self) -> tuple[str, ...]:
        return tuple(
            pair_text(each.column, each.label, choice.currentText())
            for each, choice in zip(self._unseen, self.choices, strict=True)
            if choice.currentIndex() > 0
        )


class PairingLink(QWidget):
    """Shows only while the supplied test file has labels that the open data lacks."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._protocol = workspace, workspace.classify.protocol
        self._unseen: list[UnseenLabel] = []
        help = "Say which training label each new label of the test file stands for"
        self.setLayout(row(button(PAIR_UP, self._ask, "link", help), STRETCH))
        call_and_watch(self, self._look_for_unseen_labels, self._protocol, workspace.document)

    def _look_for_unseen_labels(self) -> None:
        protocol, current, jobs = self._protocol.value, self._workspace.document.value, self._workspace.jobs
        self._show([])
        jobs.drop(PAIR_UP)
        if not (current and isinstance(protocol, SuppliedTest) and protocol.file):
            return

        def work(progress: Progress) -> list[UnseenLabel]:
            reading, editing = progress.split(2)
            schema, edited = current.source.schema, current.recipe.edit(current.source, editing)
            return unseen_test_labels(read_test_data(protocol, schema, reading), schema, edited)

        # The run itself reports a test file that cannot be read.
        jobs.latest(PAIR_UP, "Matching labels", work, self._show, lambda error: None)

    def _show(self, unseen: list[UnseenLabel]) -> None:
        self._unseen = unseen
        self.setHidden(not unseen)

    def _ask(self) -> None:
        PairingDialog(self, self._unseen, self._pair).open()

    def _pair(self, pairs: tuple[str, ...]) -> None:
        if isinstance(protocol := self._protocol.value, SuppliedTest):
            options = options_of_test_file(protocol)
            words = options.replace(relabel=options.relabel + pairs).option_words()
            self._protocol.set(protocol.replace(import_options=join_words(words)))
