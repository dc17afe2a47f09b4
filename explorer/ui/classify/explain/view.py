"""The Explain view: which attributes matter, how each acts, and why a row gets its prediction."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QTabBar

from explorer.core.progress import Progress
from explorer.data.selection import Selection
from explorer.presentation.plots.explanations import Bars
from explorer.ui.classify.explain.plot import ExplainPlot
from explorer.ui.widgets.controls import STRETCH, ComboBox, column, holder, label, named_link, row, rule
from explorer.ui.widgets.panel import Panel, watch
from explorer.workspace.tabs import explain
from explorer.workspace.tabs.explain import Page, Subject
from explorer.workspace.workspace import Workspace

PAGES = MATTERS, ACTS, THIS_ROW, ALL_ROWS = ("What matters", "How it acts", "This row", "All rows")
_ALONE = "(nothing else)"
_NO_ROW = "Step through the rows with ‹ and ›, select one in any view, or type one under Predict."


class ExplainView(Panel):
    title = "Explain"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._subject: Subject | None = None
        self._made: dict[object, Page] = {}
        """The pages of this model that are ready, by what they show."""
        self._asked: object = None
        self._named_by_user = False
        self.pages = QTabBar(drawBase=False, expanding=False)
        self.pages.setAccessibleName("What to explain")
        for title in PAGES:
            self.pages.addTab(title)
        self.pages.currentChanged.connect(self._refresh)
        self.first, self.second, self.label = (
            ComboBox(name, 8) for name in ("Attribute", "Second attribute", "Class")
        )
        for box in (self.first, self.second, self.label):
            box.activated.connect(self._refresh)
        self.first.activated.connect(lambda: self._take_name(self.first.currentText()))
        self.previous = named_link(" ‹ ", lambda: self._step(-1), "Previous row")
        self.next = named_link(" › ", lambda: self._step(1), "Next row")
        self._pair = holder(row(self.first, label("with", "muted"), self.second))
        self._class = holder(row(label("Class", "muted"), self.label))
        self._choices = holder(row(self._pair, self._class, STRETCH, margin=4, spacing=12))
        self.plot, self.remarks = ExplainPlot(), label(wrap=True)
        self.remarks.setContentsMargins(10, 4, 10, 6)
        self.remarks.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.plot.attribute_chosen.connect(self._show_attribute)
        self.plot.row_chosen.connect(self._show_row)
        self.body = Panel(workspace)
        self.body.set_content(column(self.plot, self.remarks, spacing=0, grow=self.plot))
        top = row(self.pages, self.previous, self.next, spacing=0, grow=self.pages)
        self.set_content(column(top, self._choices, rule(), self.body, spacing=0, grow=self.body))
        self.follow(self._refresh, workspace.run, workspace.opened_model, workspace.document)
        for chosen in (workspace.selection, workspace.outside_row):
            watch(self, chosen, lambda: self.when_shown(self._follow_row))

    def picture(self) -> QImage | None:
        return self.plot.picture().image() if self.plot.isVisible() else None

    def start_afresh(self) -> None:
        self.pages.setCurrentIndex(0)

    def _follow_row(self) -> None:
        shown = explain.subject(self.workspace)
        if shown and explain.row_to_explain(self.workspace, shown):
            self.pages.setCurrentIndex(PAGES.index(THIS_ROW))
        self._refresh()

    def _take_subject(self, shown: Subject) -> None:
        self._subject, self._made, self._asked = shown, {}, None
        names, target = shown.names, shown.model.schema.class_attribute
        usual = shown.run.interest.code if shown.run and shown.run.interest else 0
        for box, items, default in (
            (self.first, names, 0),
            (self.second, [_ALONE, *names], 0),
            (self.label, [*target.labels], usual),
        ):
            box.set_items(items, items.index(box.currentText()) if box.currentText() in items else default)

    def _refresh(self) -> None:
        shown, page = explain.subject(self.workspace), PAGES[self.pages.currentIndex()]
        if shown is None:
            self._subject = None
            self.body.drop_work()
            self.ask_for_run(
                self.workspace.classify.runner, "Run a learner to see why it predicts what it does."
            )
            return
        if shown != self._subject:
            self._take_subject(shown)
        self.show_content()
        has_class = page in (ACTS, ALL_ROWS) and shown.model.schema.class_attribute.is_nominal
        self._pair.setVisible(page == ACTS)
        self._class.setVisible(has_class)
        self._choices.setVisible(has_class or page == ACTS)
        for link in (self.previous, self.next):
            link.setVisible(
                page == THIS_ROW and shown.data is not None and self.workspace.is_open(shown.data)
            )
        code = max(self.label.currentIndex(), 0)
        if page == MATTERS:
            self._ask(page, partial(explain.importance_page, shown))
        elif page == ACTS:
            names = [self.first.currentText(), self.second.currentText()][
                : bool(self.first.count()) + (self.second.currentIndex() > 0)
            ]
            self._ask((page, *names), partial(explain.dependence_page, shown, names))
        elif page == ALL_ROWS:
            self._ask((page, code), partial(explain.swarm_page, shown, code))
        elif chosen := explain.row_to_explain(self.workspace, shown):
            self._ask((page, chosen.name, chosen.row.store), partial(explain.row_page, shown, chosen))
        else:
            self._asked = None
            self.body.drop_work()
            self.body.show_placeholder(_NO_ROW)

    def _ask(self, key: object, work: Callable[[Progress], Page]) -> None:
        if key in self._made:
            self.body.drop_work()
            self._show(key, self._made[key])
        elif key != self._asked:
            self.body.compute_content("Explaining", work, partial(self._show, key))
        self._asked = key

    def _show(self, key: object, page: Page) -> None:
        assert self._subject
        self._made[key] = page
        self.body.show_content()
        self.plot.show_page(
            page, self._subject.model.schema.class_attribute, max(self.label.currentIndex(), 0)
        )
        self.remarks.setText(page.remarks)
        self.remarks.setVisible(bool(page.remarks))
        if key == MATTERS and isinstance(page.figure, Bars) and not self._named_by_user:
            self.first.setCurrentIndex(max(self.first.findText(page.figure.names[0]), 0))

    def _take_name(self, name: str) -> None:
        self._named_by_user = True
        self.first.setCurrentIndex(self.first.findText(name))

    def _show_attribute(self, name: str) -> None:
        if self.first.findText(name) >= 0:
            self._take_name(name)
            self.pages.setCurrentIndex(PAGES.index(ACTS))

    def _show_row(self, row_id: int) -> None:
        if self._subject and self._subject.data is not None and self.workspace.is_open(self._subject.data):
            self.workspace.selection.set(Selection(np.array([row_id], np.int32), self))

    def _step(self, step: int) -> None:
        if self._subject and (data := self._subject.data) is not None:
            selected = self.workspace.selection.value.row_ids
            place = int(np.argmax(data.row_ids == selected[0])) + step if len(selected) else min(step, 0)
            self._show_row(int(data.row_ids[place % len(data)]))
