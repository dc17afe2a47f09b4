"""The list of attributes, with their counts and scores, and the edits for the selected ones."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QLineEdit, QMenu

from explorer.core.arrays import Floats, Ints
from explorer.core.text.number_format import fixed, percent
from explorer.data.dataset import Dataset
from explorer.data.summary import Counts, counts
from explorer.filters.edits.attributes import Copy, MergeLabels, Remove, Rename
from explorer.filters.edits.expressions import AddExpression
from explorer.filters.edits.retype import Retype
from explorer.filters.edits.rows import RemoveWithValues
from explorer.filters.learned.discretize import CutAt
from explorer.filters.selection.evaluators import Correlation, GainRatio, InfoGain, Scorer
from explorer.learners.rules.one_r_evaluator import OneRAccuracy
from explorer.presentation.attribute_overview import scorers, worth
from explorer.ui.widgets.controls import button, column, menu_button, row, rule, set_reason
from explorer.ui.widgets.keys import OnKey
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.table import Column, Table
from explorer.workspace.startup.warm_up import WARM_UP
from explorer.workspace.tabs.preprocess import PreprocessState
from explorer.workspace.workspace import Workspace

_WORTH: dict[type[Scorer], tuple[str, Callable[[float], str]]] = {
    InfoGain: ("Gain", fixed),
    GainRatio: ("Ratio", fixed),
    OneRAccuracy: ("OneR", percent),
    Correlation: ("Correlation", fixed),
}
_SIGNED = (
    "Pearson's r with the class, from −1 to 1. A nominal attribute has no direction, so its r has no sign. "
    "A missing value counts as the mean."
)
_CAUTION = (
    "Measured on all rows. Choosing attributes by it would inflate the score, so use Select attributes."
)
_FEW_CELLS = 200_000
_LONGEST_NAME, _MEASURED_NAMES = 24, 100
_LEAST_NEEDED = (3, 2, 1)
"""The columns Distinct, Missing and Type."""
_SCROLL_BAR = 12
_MAX_RESELECTED = 200


class AttributeList(Panel):
    title = "Attributes"

    def __init__(self, workspace: Workspace, state: PreprocessState) -> None:
        super().__init__(workspace)
        self._state = state
        self._data: Dataset | None = None
        self._counts: Counts | None = None
        self._worth: dict[type[Scorer], Floats] = {}
        self._listed: Ints = np.empty(0, np.int32)
        self.search = QLineEdit(placeholderText="Search attributes", clearButtonEnabled=True)
        self.search.setAccessibleName("Search attributes")
        self.search.textChanged.connect(self._fill)
        self.table = Table(workspace, self.title)
        self.table.rows_chosen.connect(self._choose)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._open_menu_at)
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.remove = button("Remove", self._remove)
        self.edit = menu_button("Edit", self.menu)
        OnKey(self.table, Qt.Key.Key_Delete, self.remove.click)
        OnKey(self.table, Qt.Key.Key_F2, partial(state.begin, Rename))
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        self._after_warm_up = QTimer(self, singleShot=True, interval=200)
        self._after_warm_up.timeout.connect(self._score)
        tools = row(self.search, self.remove, self.edit, margin=6, grow=self.search)
        self.set_content(column(tools, rule(), self.table, spacing=0, grow=self.table))
        self.follow(self._refresh, state.shown)
        self.follow(self._show_choice, state.chosen, state.draft)

    def _refresh(self) -> None:
        data, earlier = self._state.shown.value, self._data
        if data is None:
            return
        self.drop_work()
        if earlier is None or earlier.name != data.name:
            self._worth = {}
            self.search.clear()
        if self._worth and len(data) * len(data.attributes) <= _FEW_CELLS:
            # All at once, so that the list does not flicker while a slider moves.
            self.compute(
                "Scoring attributes",
                lambda progress: (counts(data, progress), worth(data, progress)),
                lambda found: self._show(data, *found),
                failed=lambda _: self._show(data, None, {}),
            )
            return

        def counted(found: Counts) -> None:
            self._show(data, found, {})
            self._score()

        self._show(data, None, {})
        self.compute("Counting values", partial(counts, data), counted, failed=lambda _: None)

    def _score(self) -> None:
        if self.workspace.jobs.is_busy(WARM_UP):  # on a first launch, the first learner compiles first
            self._after_warm_up.start()
        elif (data := self._data) is not None and self._counts is not None:
            show = partial(self._show, data, self._counts)
            self.compute("Scoring attributes", partial(worth, data), show, "worth", lambda _: None)

    def _show(self, data: Dataset, found: Counts | None, scores: dict[type[Scorer], Floats]) -> None:
        self._data, self._counts, self._worth = data, found, scores
        self._fill()

    def _fill(self) -> None:
        if (data := self._data) is None:
            return
        wanted, names = (
            self.search.text().strip().casefold(),
            [attribute.name for attribute in data.attributes],
        )
        matching = [j for j, name in enumerate(names) if wanted in name.casefold()]
        listed = self._listed = np.array(matching, np.int32)

        def name(j: int) -> str:
            return f"{names[j]} (class)" if j == data.schema.class_index else names[j]

        def words(title: str, text: Callable[[int], str]) -> Column:
            def keys() -> NDArray[Any]:
                return np.array([text(j).casefold() for j in listed.tolist()], object)

            return Column(title, lambda place: text(int(listed[place])), keys)

        def numbers(
            title: str, values: NDArray[Any] | None, text: Callable[[float], str], help: str
        ) -> Column:
            some = np.full(len(listed), np.nan) if values is None else values[listed]
            return Column(
                title, lambda i: "" if np.isnan(some[i]) else text(some[i]), lambda: some, True, help=help
            )

        found, whole = self._counts, "{:,}".format
        columns = [
            words("Name", name),
            words("Type", lambda j: data.attributes[j].kind),
            numbers("Missing", found.missing if found else None, whole, "Rows that lack a value"),
            numbers("Distinct", found.distinct if found else None, whole, "Different values"),
        ]
        for scorer in scorers(data):
            title, text = _WORTH[scorer]
            meaning = _SIGNED if scorer is Correlation else f"{scorer.title}. {scorer.summary}"
            columns.append(numbers(title, self._worth.get(scorer), text, f"{meaning}\n{_CAUTION}"))
        self.table.set_columns(columns, len(listed), listed, linked=False)
        self._fit_columns(columns, data)
        self._hide_columns_that_overflow()
        self._show_choice()

    def _fit_columns(self, columns: list[Column], data: Dataset) -> None:
        header, measure = self.table.horizontalHeader(), self.fontMetrics().horizontalAdvance
        widest = {
            "Type": "nominal",
            "Missing": f"{len(data):,}",
            "Distinct": f"{len(data):,}",
            "OneR": "100.0 %",
        }
        for number, each in enumerate(columns[1:], 1):
            header.resizeSection(
                number, max(measure(each.title) + 22, measure(widest.get(each.title, "0.000")) + 12)
            )
        names = (
            columns[0].text(row)[:_LONGEST_NAME] for row in range(min(len(self._listed), _MEASURED_NAMES))
        )
        header.resizeSection(0, max(map(measure, ["Name", *names])) + 20)
        self.table.verticalHeader().setFixedWidth(measure(str(len(data.attributes))) + 16)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._hide_columns_that_overflow()

    def _hide_columns_that_overflow(self) -> None:
        """The counts and the type give way to the scores, since the chosen attribute's details have them."""
        header, space = (
            self.table.horizontalHeader(),
            self.width() - self.table.verticalHeader().width() - _SCROLL_BAR,
        )
        for number in _LEAST_NEEDED:
            header.showSection(number)
        for number in _LEAST_NEEDED:
            header.setSectionHidden(number, header.length() > space)

    def _chosen(self) -> tuple[str, ...]:
        """The names of the selected attributes."""
        attributes = self._data.attributes if self._data is not None else ()
        return tuple(attributes[j].name for j in self._listed[self.table.chosen_rows()].tolist())

    def _choose(self) -> None:
        if names := self._chosen():
            self._state.chosen.set(names)
        self._enable()

    def _show_choice(self) -> None:
        if (data := self._data) is None:
            return
        names = self._state.chosen.value
        if not names or names != self._chosen():
            found = [data.schema.find(name) for name in names] if 1 < len(names) <= _MAX_RESELECTED else []
            indices = [j for j in found if j is not None] or [self._state.focus(data.schema)]
            self.table.choose_rows(np.flatnonzero(np.isin(self._listed, indices)).tolist())
        self._enable()

    def _enable(self) -> None:
        reason = "Apply or cancel the step that you are trying first" if self._state.draft.value else None
        reason = reason or (None if len(self.table.chosen_rows()) else "Choose an attribute first")
        set_reason(self.remove, reason, "Remove the chosen attributes (Delete)")
        set_reason(self.edit, reason, "Rename, copy, retype or otherwise edit the chosen attributes")

    def _remove(self) -> None:
        self._state.add(Remove(self._chosen()))

    def _open_menu_at(self, point: QPoint) -> None:
        if self.edit.isEnabled():
            self.menu.popup(self.table.viewport().mapToGlobal(point))

    def _fill_menu(self) -> None:
        names, state = self._chosen(), self._state
        assert self._data is not None
        schema = self._data.schema
        first, is_one = schema.index(names[0]), len(names) == 1
        target = () if schema.class_index is None else (schema.class_attribute.name,)
        state.chosen.set(names)
        self.menu.clear()
        choice = self.workspace.document.class_step(names[0])
        self.menu.addAction("Use as the class", partial(state.add, choice)).setEnabled(
            is_one and first != schema.class_index
        )
        self.menu.addAction("Copy", partial(state.add, Copy(names)))
        self.menu.addAction("Remove", self._remove)
        keep = Remove(tuple(dict.fromkeys(names + target)), invert=True)
        self.menu.addAction("Remove all others but the class", partial(state.add, keep))
        self.menu.addSeparator()
        self.menu.addAction(f"{AddExpression.title}…", partial(state.begin, AddExpression))
        for scheme in (Rename, Retype, MergeLabels, CutAt, RemoveWithValues):
            action = self.menu.addAction(f"{scheme.title}…", partial(state.begin, scheme))
            action.setEnabled(scheme is Retype or (is_one and schema.attributes[first].kind in scheme.kinds))
