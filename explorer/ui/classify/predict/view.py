"""Predicting with the model, for a typed row or a dropped file."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget

from explorer.core.progress import Progress
from explorer.data.selection import Selection
from explorer.evaluation.run import Run
from explorer.learners.sections import Section
from explorer.persistence.model_file import is_model_file
from explorer.ui.classify.columns import value_text
from explorer.ui.classify.predict.probabilities import ProbabilityBars
from explorer.ui.classify.predict.scored_file import ScoredFile
from explorer.ui.classify.predict.what_if_form import WhatIfForm
from explorer.ui.views.sections.page import SectionsView
from explorer.ui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    holder,
    label,
    row,
    rule,
    set_reason,
)
from explorer.ui.widgets.dialogs import DATA_FILES, ask_file_to_open, dropped_files
from explorer.ui.widgets.drops import accept_copy
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.throttle import ThrottledJob
from explorer.workspace.shared_state import NamedRow
from explorer.workspace.tabs.classify import Outcome
from explorer.workspace.tabs.explanation import reasons
from explorer.workspace.tabs.what_if import Answer, Question, answer, needed_attributes, questions
from explorer.workspace.workspace import Workspace


class PredictView(Panel):
    title = "Predict"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.setAcceptDrops(True)
        self._outcome: Outcome | None = None
        """The run or model that the form was made for."""
        self._asked_of: object = None
        self._to_type: Mapping[str, str] | None = None
        self._predicting = ThrottledJob(self, "Predicting", self._show_error)
        self.form = WhatIfForm()
        self.form.changed.connect(self._edited)
        self.target, self.prediction = ElidedLabel(role="muted"), ElidedLabel(role="figure")
        self.bars, self.error = ProbabilityBars(), label(role="error", wrap=True)
        self.explanation = SectionsView("How the prediction comes about")
        self.scored = ScoredFile(workspace, lambda: self._form_or_file.setCurrentIndex(0))
        self.from_row = button("Selected row", self._take_selected_row, "link")
        self.typical = button("Typical", self._take_typical, "link")
        unknown = button("Unknown", self._take_unknown, "link", "Make every value unknown")
        score = button("Score a file…", self._ask_for_file, "link", "Predict every row of a file")
        hint = ElidedLabel("Drop a file here to score its rows.", "muted")
        hint.setContentsMargins(8, 3, 4, 4)
        verdict = column(self.target, self.prediction, self.error, self.bars, margin=10, spacing=2)
        halves = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False)
        halves.addWidget(holder(column(self.form, rule(), hint, spacing=0, grow=self.form)))
        halves.addWidget(holder(column(verdict, rule(), self.explanation, spacing=0, grow=self.explanation)))
        halves.setSizes([4000, 6000])
        top = row(label("Fill in:", "muted"), self.typical, self.from_row, unknown, STRETCH, score, spacing=2)
        top.setContentsMargins(8, 3, 4, 3)
        self._form_or_file = QStackedWidget()
        self._form_or_file.addWidget(holder(column(top, rule(), halves, spacing=0, grow=halves)))
        self._form_or_file.addWidget(self.scored)
        self.set_content(self._form_or_file)
        self.follow(self._refresh, workspace.run, workspace.opened_model)
        self.follow(self._enable, workspace.run, workspace.selection, workspace.document)

    def type_row(self, texts: Mapping[str, str]) -> None:
        """Fill the form, once it is ready, with these values by attribute. The others are unknown."""
        self._to_type, self._asked_of = texts, None
        self.when_shown(self._refresh)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Accept one data file to score. Any other drop goes to the window, which opens it."""
        files = dropped_files(event.mimeData())
        accept_copy(event, self._outcome is not None and len(files) == 1 and not is_model_file(files[0]))

    def dropEvent(self, event: QDropEvent) -> None:
        if accept_copy(event):
            self._score(dropped_files(event.mimeData())[0])

    def _ask_for_file(self) -> None:
        if path := ask_file_to_open(self, "Score a file", DATA_FILES):
            self._score(path)

    def _score(self, path: Path) -> None:
        self.scored.path.set(path)
        self._form_or_file.setCurrentIndex(1)

    def _refresh(self) -> None:
        outcome = self.workspace.run.value or self.workspace.opened_model.value
        self._outcome = None
        self._predicting.drop()
        self.drop_work()
        if outcome is None:
            self.ask_for_run(
                self.workspace.classify.runner,
                "Run a learner, or open a saved model, to predict new rows.",
            )
            return
        basis = outcome.data if isinstance(outcome, Run) else outcome.model.source_schema
        asked_of = (basis, needed_attributes(outcome))

        def ask(found: list[Question]) -> None:
            self._outcome, self._asked_of = outcome, asked_of
            with QSignalBlocker(self.form):
                self.form.set_questions(found)
                if texts := self._to_type:
                    self._to_type = None
                    self.form.type_texts(texts)
            self._predict()

        if asked_of == self._asked_of:
            self._outcome = outcome
            self._predict()
        else:
            self.show_placeholder("")
            self._form_or_file.setCurrentIndex(0)
            self.compute("Making the form", lambda progress: questions(outcome, progress), ask)

    def _enable(self) -> None:
        run = self.workspace.run.value
        has_row = run and self.workspace.is_open(run.data) and len(self.workspace.selection.value) == 1
        set_reason(self.from_row, None if has_row else "Select one row in a table or plot", "Copy its values")
        reason = None if run else "A saved model comes without its data"
        set_reason(self.typical, reason, "Each attribute's median or commonest label")

    def _take_typical(self) -> None:
        self.form.fill({question.column: question.typical for question in self.form.questions})

    def _take_unknown(self) -> None:
        self.form.fill(dict.fromkeys(self.form.values))

    def _take_selected_row(self) -> None:
        if isinstance(run := self._outcome, Run):
            position = int(np.argmax(run.data.row_ids == self.workspace.selection.value.row_ids[0]))
            self.form.fill({each.column: each.value_in(run.data, position) for each in self.form.questions})

    def _edited(self) -> None:
        if len(self.workspace.selection.value) == 1:  # or the other views would go on explaining that row
            self.workspace.selection.set(Selection())
        self._predict()

    def _predict(self) -> None:
        outcome, values = self._outcome, dict(self.form.values)
        if outcome is None:
            return
        self.show_content()
        if self.form.mistakes:
            self._predicting.drop()
            self._show_error(next(iter(self.form.mistakes.values())))
            return

        def work(progress: Progress) -> tuple[Answer, tuple[Section, ...]]:
            found = answer(outcome, values, progress)
            return found, reasons(outcome.core_model, found.row, progress)

        self._predicting.ask(work, lambda result: self._show_answer(outcome, *result))

    def _show_answer(self, outcome: Outcome, found: Answer, sections: tuple[Section, ...]) -> None:
        target = outcome.model.schema.class_attribute
        is_cheapest = isinstance(outcome, Run) and outcome.costs.least_cost
        self.target.setText(f"{'Cheapest' if is_cheapest else 'Predicted'} {target.name}")
        self.prediction.setText(
            "No answer" if math.isnan(found.predicted) else value_text(target, found.predicted)
        )
        self.error.hide()
        self.bars.set_probabilities(target.labels, found.distribution)
        self.explanation.set_sections(sections)
        self.workspace.what_if.set(found.row)
        self.workspace.outside_row.set(NamedRow(found.typed, "The typed row"))

    def _show_error(self, message: str) -> None:
        self.prediction.setText("?")
        self.error.setText(message)
        self.error.show()
        self.bars.set_probabilities((), np.empty(0))
        self.explanation.set_sections(())
        self.workspace.what_if.set(None)
