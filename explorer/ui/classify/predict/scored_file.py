"""A file with a prediction for each of its rows."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox

from explorer.core.progress import Progress
from explorer.core.text.number_format import counted
from explorer.evaluation.new_data.batch_predict import Scored, score_file
from explorer.formats.options import ImportOptions
from explorer.ui.classify.columns import figure_column, value_column
from explorer.ui.classify.pairing import PAIR_UP, PairingDialog
from explorer.ui.classify.predict.columns_dialog import ColumnsDialog, Pairs
from explorer.ui.widgets.banner import Banner
from explorer.ui.widgets.controls import ElidedLabel, button, column, row, rule, set_reason
from explorer.ui.widgets.dialogs import WRITABLE_TABLES, ask_file_to_save
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.table import Columns, Table, attribute_columns
from explorer.workspace.observed import Observed
from explorer.workspace.saving import queue_saving
from explorer.workspace.workspace import Workspace


class ScoredFile(Panel):
    title = "Scored file"

    def __init__(self, workspace: Workspace, go_back: Callable[[], None]) -> None:
        super().__init__(workspace)
        self.path: Observed[Path | None] = Observed(None)
        self._options = Observed(ImportOptions())
        self._scored: Scored | None = None
        self._chosen: Pairs | None = None
        """The columns to save, if the user has chosen some. They are kept when the model changes."""
        self.caption, self.notes = ElidedLabel(), Banner()
        self.table = Table(workspace, "Predictions for the file")
        self.table.rows_chosen.connect(self._explain_row)
        self.save = button("Save predictions…", self._save, "primary")
        self.choose = button("Columns…", self._ask_for_columns, "link")
        self.whole_numbers = QCheckBox("Round")
        self.whole_numbers.setToolTip("Round the predictions to whole numbers")
        self.whole_numbers.clicked.connect(self._refresh)
        back = button("‹ Form", go_back, "link", "Back to the form for one row")
        top = row(back, self.caption, self.whole_numbers, self.choose, self.save, margin=4, grow=self.caption)
        self.rows = Panel(workspace)
        self.rows.set_content(column(self.notes, self.table, spacing=0, grow=self.table))
        self.set_content(column(top, rule(), self.rows, spacing=0, grow=self.rows))
        self.follow(self._refresh, self.path, self._options, workspace.run, workspace.opened_model)
        self.path.watch(lambda: self._options.set(ImportOptions()))  # pairs of labels are for one file

    def _refresh(self) -> None:
        workspace, path, options = self.workspace, self.path.value, self._options.value
        outcome = workspace.run.value or workspace.opened_model.value
        self._scored = None
        for control in (self.choose, self.save):
            set_reason(control, "The file is not scored yet")
        self.rows.drop_work()
        if outcome is None or path is None:
            return
        is_number = outcome.model.schema.class_attribute.kind == "numeric"
        self.whole_numbers.setVisible(is_number)
        is_rounded = is_number and self.whole_numbers.isChecked()

        def work(progress: Progress) -> tuple[Scored, Columns]:
            scored = score_file(outcome.model, path, options, progress)
            scored = scored.rounded() if is_rounded else scored
            return scored, _columns(scored)

        if not self.caption.text().startswith(f"{path.name} · "):
            self.caption.setText(path.name)
        self.rows.compute_content(f"Scoring {path.name}", work, lambda found: self._show(path, *found))

    def _show(self, path: Path, scored: Scored, columns: Columns) -> None:
        self._scored = scored
        self.caption.setText(f"{path.name} · {counted(len(scored.added), 'row')}")
        self.table.set_columns(columns, len(scored.added), scored.added.row_ids, linked=False)
        set_reason(self.save, None, "Save the columns as CSV, or as a workbook")
        set_reason(self.choose, None, "Choose which columns are saved, their names and their order")
        is_valid = self._chosen and set(dict(self._chosen)).issubset(scored.table.names)
        self._use_columns(self._chosen if is_valid else None)
        self.notes.hide()
        if notes := [*scored.notes, *(note.text for note in scored.reading.receipt if note.warning)]:
            actions = {PAIR_UP: lambda: PairingDialog(self, scored.unseen, self._pair).open()}
            self.notes.say(" ".join(notes), "warning", actions if scored.unseen else None)

    def _explain_row(self) -> None:
        if self._scored and (path := self.path.value) and len(rows := self.table.chosen_rows()) == 1:
            self.workspace.explain_outside_row(
                self._scored.reading.data, int(self._scored.added.row_ids[rows[0]]), path.name
            )

    def _pair(self, pairs: tuple[str, ...]) -> None:
        self._options.set(ImportOptions(relabel=self._options.value.relabel + pairs))

    def _ask_for_columns(self) -> None:
        outcome = self.workspace.run.value or self.workspace.opened_model.value
        if self._scored and outcome:
            class_name = outcome.model.schema.class_attribute.name
            ColumnsDialog(self, self._scored.table, class_name, self._chosen, self._use_columns).open()

    def _use_columns(self, chosen: Pairs | None) -> None:
        self._chosen = chosen
        self.choose.setText(f"{counted(len(chosen), 'column')}…" if chosen else "Columns…")

    def _save(self) -> None:
        scored, source, chosen = self._scored, self.path.value, self._chosen
        if scored is None or source is None:
            return
        if path := ask_file_to_save(self, "Save predictions", f"{source.stem}-predicted", WRITABLE_TABLES):
            queue_saving(self.workspace.jobs, path, lambda progress: scored.save(path, progress, chosen))


def _columns(scored: Scored) -> Columns:
    """The predictions come first, so that they are visible without scrolling."""
    added, data = scored.added, scored.reading.data.with_class(None)
    predicted, *probabilities = added.attributes
    first = [
        value_column(predicted.name, predicted, added.column(0)),
        *(figure_column(p.name, added.column(j), decimals=3) for j, p in enumerate(probabilities, 1)),
    ]
    return attribute_columns(data, range(len(data.attributes)), first)
