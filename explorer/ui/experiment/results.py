"""The results of an experiment: the table, the ranking, the choices that both follow, and the exports."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QMenu, QStackedWidget, QTabBar

from explorer.core.text.number_format import plain
from explorer.evaluation.experiment.analysis import EXPERIMENT_SCORES, Analysis, analyse
from explorer.presentation.experiment import table
from explorer.presentation.experiment.exports import export_table, save_folds
from explorer.ui.experiment.grid import Grid
from explorer.ui.experiment.ranking import RankingView
from explorer.ui.widgets.banner import Banner
from explorer.ui.widgets.controls import (
    STRETCH,
    ComboBox,
    ElidedLabel,
    add_action,
    column,
    holder,
    label,
    menu_button,
    row,
    rule,
    set_reason,
    shortened,
    tooltip,
)
from explorer.ui.widgets.dialogs import ask_file_to_save
from explorer.ui.widgets.panel import Panel
from explorer.workspace.saving import queue_saving
from explorer.workspace.workspace import Workspace

_SCORES = ["", *EXPERIMENT_SCORES]
_LEVELS = [0.1, 0.05, 0.01]
_MOST_REMARKS = 2


class ResultViews(Panel):
    def __init__(self, workspace: Workspace, titles: Sequence[str]) -> None:
        super().__init__(workspace)
        self._state = state = workspace.experiment
        self.analysis: Analysis | None = None
        self.bar, pages = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        self.bar.setAccessibleName("Views of the experiment")
        self.grid, self.ranking = Grid(), RankingView(workspace)
        self.grid.cell_chosen.connect(self._open_cell)
        self.grid.horizontalHeader().sectionClicked.connect(self._choose_base)
        self.heading, self.legend = ElidedLabel(role="heading"), label(role="muted", wrap=True)
        self.base, self.deviations = ComboBox("Base", letters=12), QCheckBox("Deviations")
        self.base.activated.connect(self._choose_base)
        self.deviations.setToolTip(tooltip("Show the standard deviation over the folds"))
        self.deviations.toggled.connect(self._show_table)
        self.remarks = Banner()
        top = row(self.heading, label("Base"), self.base, self.deviations, margin=8, grow=self.heading)
        parts = column(
            top, self.remarks, self.grid, rule(), row(self.legend, margin=8), spacing=0, grow=self.grid
        )
        for title, page in zip(titles, (holder(parts), self.ranking), strict=True):
            self.bar.addTab(title)
            pages.addWidget(page)
        self.bar.currentChanged.connect(pages.setCurrentIndex)
        self.score, self.level = ComboBox("Score", letters=14), ComboBox("Significance level", letters=4)
        self.score.activated.connect(lambda place: self._change(score=_SCORES[place]))
        self.level.activated.connect(lambda place: self._change(significance=_LEVELS[place]))
        self.export_menu = self._export_menu()
        self.exporter = menu_button("Export", self.export_menu, "link")
        choices = row(
            self.bar, STRETCH, label("Score"), self.score, label("Level"), self.level, self.exporter
        )
        choices.setContentsMargins(0, 2, 8, 2)
        self.set_content(column(choices, rule(), pages, spacing=0, grow=pages))
        self.follow(self._refresh, state.results, state.table_settings)

    def _export_menu(self) -> QMenu:
        menu = QMenu(self)
        for text, kind in (("CSV", "*.csv"), ("LaTeX", "*.tex"), ("HTML", "*.html")):
            add_action(
                menu, f"The table as {text}…", partial(self._save, "experiment", {text: kind}, export_table)
            )
        folds = partial(
            self._save, "folds", {"CSV": "*.csv"}, lambda shown, path: save_folds(shown.results, path)
        )
        add_action(menu, "Every fold as CSV…", folds)
        return menu

    def _save(self, stem: str, kinds: dict[str, str], write: Callable[[Analysis, Path], None]) -> None:
        if (analysis := self.analysis) and (path := ask_file_to_save(self, "Export", stem, kinds)):
            queue_saving(self.workspace.jobs, path, lambda _: write(analysis, path))

    def _change(self, **changes: Any) -> None:
        self._state.table_settings.set(self._state.table_settings.value._replace(**changes))

    def _choose_base(self, place: int) -> None:
        if self._is_current():
            self._change(base=self._state.design.value.methods[place])

    def _open_cell(self, row: int, column: int) -> None:
        if self._is_current():
            self._state.open_in_classify(row, column)

    def _is_current(self) -> bool:
        """For a moment after the design changes, the table still shows the old rows and columns."""
        shown, now = self.analysis.results if self.analysis else None, self._state.results.value
        return shown is not None and (shown.data_names, shown.learner_names) == (
            now.data_names,
            now.learner_names,
        )

    def _refresh(self) -> None:
        state = self._state
        results, settings, base = state.results.value, state.table_settings.value, state.base
        titles = ["Accuracy or RMSE", *(score.title for score in EXPERIMENT_SCORES.values())]
        self.score.set_items(titles, _SCORES.index(settings.score))
        self.level.set_items([plain(level) for level in _LEVELS], _LEVELS.index(settings.significance))
        if results.data_names and results.learner_names:
            self.compute(
                "Comparing the learners",
                lambda _: analyse(results, settings.score, base, settings.significance),
                self._show,
            )
        else:
            self.drop_work()
            self.show_placeholder(
                "Add some data sets and learners on the left, and press Start to compare them."
            )

    def _show(self, analysis: Analysis) -> None:
        self.analysis, remarks = analysis, [*table.remarks(analysis), *analysis.results.notes]
        self.heading.setText(table.heading(analysis))
        self.legend.setText(
            f"{shortened(table.legend(analysis), 400)} Click a cell to open its run in Classify."
        )
        self.base.set_items(list(analysis.results.learner_names), analysis.base)
        set_reason(self.exporter, None if analysis.results.cells else "Press Start first")
        more = f"\n… and {len(remarks) - _MOST_REMARKS} more" if len(remarks) > _MOST_REMARKS else ""
        self.remarks.say(
            "\n".join(remarks[:_MOST_REMARKS]) + more, "warning" if analysis.results.failures else "note"
        )
        self.remarks.setToolTip(tooltip("\n".join(remarks[:30])))
        self.remarks.setVisible(bool(remarks))
        self._show_table()
        self.ranking.show_analysis(analysis)
        self.show_content()

    def _show_table(self) -> None:
        if self.analysis:
            self.grid.show_analysis(self.analysis, self.deviations.isChecked())
