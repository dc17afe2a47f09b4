"""The pages of the Visualize tab, beside their controls."""

import functools
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFormLayout, QStackedWidget, QTabBar, QWidget

from explorer.core.text.number_format import counted
from explorer.data.schema import Schema
from explorer.presentation.summaries.component_analysis import step_in
from explorer.ui.views.scatter.pair_view import PairView, PlotContent, PointStyle
from explorer.ui.views.scatter.tools import add_selection_actions
from explorer.ui.visualize.builder import Builder
from explorer.ui.visualize.components import ComponentsView
from explorer.ui.visualize.correlations import CorrelationsView
from explorer.ui.visualize.matrix import Matrix
from explorer.ui.visualize.summary import SummaryView
from explorer.ui.widgets.controls import (
    STRETCH,
    ComboBox,
    button,
    column,
    holder,
    label,
    row,
    rule,
    set_reason,
)
from explorer.ui.widgets.forms.fields import Slider
from explorer.ui.widgets.panel import Panel
from explorer.workspace.document import OpenData
from explorer.workspace.workspace import Workspace

_PAGES = MATRIX, PLOT, SUMMARY, CORRELATIONS, COMPONENTS, BY_HAND = (
    "Matrix", "Plot", SummaryView.title, CorrelationsView.title, ComponentsView.title, "Tree by hand"
)  # fmt: skip
_NOTHING = "(none)"
_JITTER_STEPS = 20
_WITH_CONTROLS = SummaryView | CorrelationsView | ComponentsView | Builder
"""The matrix and the plot share theirs."""

Page = TypeVar("Page", bound=Panel)


class Pages(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._opened: OpenData | None = None
        self._plot_content: PlotContent | None = None
        self.matrix = Matrix(workspace)
        self.matrix.grid.opened.connect(lambda x, y: self._open((x, y)))
        self.bar, self._stack, self._sides = (
            QTabBar(drawBase=False, expanding=False),
            QStackedWidget(),
            QStackedWidget(),
        )
        self.bar.setAccessibleName("View")
        for title in _PAGES:
            self.bar.addTab(title)
        self.bar.setTabVisible(_PAGES.index(COMPONENTS), False)  # until it is asked for
        self._stack.addWidget(self.matrix)
        self.bar.currentChanged.connect(self._show_current_page)
        self._sides.addWidget(self._plot_controls())
        side = holder(column(self._sides, margin=10))
        side.setFixedWidth(264)
        edge = rule()
        edge.setMaximumHeight(1 << 20)
        edge.setFixedWidth(1)
        below = row(side, edge, self._stack, spacing=0, grow=self._stack)
        self.set_content(column(self.bar, rule(), below, spacing=0, grow=below))
        self.follow(self._show_selection, workspace.selection)
        self._show_current_page()

    @functools.cached_property
    def plot(self) -> PairView:
        """Like the later pages, it is made when first needed, so that the tab opens at once."""
        return self._added(PairView(self.workspace))

    @functools.cached_property
    def summary(self) -> SummaryView:
        return self._added(SummaryView(self.workspace))

    @functools.cached_property
    def correlations(self) -> CorrelationsView:
        view = self._added(CorrelationsView(self.workspace))
        view.plot.opened.connect(lambda x, y: self._open((x, y)))
        view.components_wanted.connect(lambda: self.show_page(COMPONENTS))
        return view

    @functools.cached_property
    def components(self) -> ComponentsView:
        return self._added(ComponentsView(self.workspace))

    @functools.cached_property
    def builder(self) -> Builder:
        return self._added(Builder(self.workspace))

    def _added(self, page: Page) -> Page:
        self._stack.addWidget(page)
        if isinstance(page, _WITH_CONTROLS):
            self._sides.addWidget(page.controls)
        return page

    @property
    def page(self) -> str:
        return _PAGES[self.bar.currentIndex()]

    @property
    def current(self) -> Panel:
        makers: dict[str, Callable[[], Panel]] = {
            MATRIX: lambda: self.matrix,
            PLOT: lambda: self.plot,
            SUMMARY: lambda: self.summary,
            CORRELATIONS: lambda: self.correlations,
            COMPONENTS: lambda: self.components,
            BY_HAND: lambda: self.builder,
        }
        return makers[self.page]()

    def show_page(self, title: str) -> None:
        if title in _PAGES:
            self.bar.setTabVisible(_PAGES.index(title), True)
            self.bar.setCurrentIndex(_PAGES.index(title))

    def show_data(self, opened: OpenData) -> None:
        earlier, self._opened = self._opened, opened
        schema, is_new = opened.data.schema, earlier is None or earlier.source is not opened.source
        if is_new or (earlier and earlier.data.schema is not schema):
            self._list_attributes(schema, earlier.data.schema if earlier and not is_new else None)
        if is_new and len(schema.predictors) <= 2 and self.page == MATRIX:
            self.show_page(PLOT)  # there is only one pair to see
        if step_in(opened.recipe):
            self.bar.setTabVisible(_PAGES.index(COMPONENTS), True)
        self._show()

    def _plot_controls(self) -> QWidget:
        self.colour_box, self.size_box = ComboBox("Colour"), ComboBox("Size")
        self.jitter = Slider("Jitter")
        self.jitter.setRange(0, _JITTER_STEPS)
        self.jitter.setPageStep(_JITTER_STEPS // 4)
        set_reason(
            self.jitter,
            None,
            "Moves the points a little at random, so that equal rows do not hide each other",
        )
        for signal in (self.colour_box.activated, self.size_box.activated, self.jitter.valueChanged):
            signal.connect(self._show)
        form = QFormLayout()
        for control in (self.colour_box, self.size_box, self.jitter):
            form.addRow(label(control.accessibleName()), control)
        help = "Open the two attributes that best predict the class"
        self.best_pair = button("Show the best pair", lambda: self._open(None), help=help)
        self.selected = label(role="muted", wrap=True)
        actions = add_selection_actions(self, self.matrix.grid.export_menu)
        texts = ("Keep", "Remove", "Save…")
        self._selection_buttons = {
            button(text, action.trigger): action for text, action in zip(texts, actions, strict=True)
        }
        self.hint = label(role="muted", wrap=True)
        copy = button("Copy", lambda: self._export("Copy picture"))
        save = self.save_picture = button("Save…", lambda: self._export("Save picture…"))
        copy.setAccessibleName("Copy picture")
        save.setAccessibleName("Save picture")
        selection = (label("Selection", "heading"), self.selected, row(*self._selection_buttons))
        picture = (label("Picture", "heading"), row(copy, save))
        return holder(
            column(form, self.best_pair, rule(), *selection, rule(), *picture, STRETCH, self.hint, spacing=9)
        )

    def _list_attributes(self, schema: Schema, earlier: Schema | None) -> None:
        """Fill the Colour and Size lists. An edit keeps the choices, but the colour follows the class."""
        names = [_NOTHING, *(attribute.name for attribute in schema.attributes)]
        colour, size = (self._choice(box) for box in (self.colour_box, self.size_box))
        if earlier is None or colour == earlier.class_index:
            colour = schema.class_index
        elif colour is not None:
            colour = schema.find(earlier.attributes[colour].name)
        size = None if earlier is None or size is None else schema.find(earlier.attributes[size].name)
        for box, chosen in ((self.colour_box, colour), (self.size_box, size)):
            box.set_items(names, 0 if chosen is None else chosen + 1)

    def _choice(self, box: ComboBox) -> int | None:
        return box.currentIndex() - 1 if box.currentIndex() > 0 else None

    def _show(self) -> None:
        if (opened := self._opened) is None:
            return
        style = PointStyle(
            self._choice(self.colour_box), self._choice(self.size_box), self.jitter.value() / _JITTER_STEPS
        )
        run = self.workspace.run.value
        if not (run and self.workspace.is_open(run.data) and run.recipe == opened.recipe):
            run = None
        self.matrix.show_data(PlotContent(opened.data, style._replace(size=None)))
        content = PlotContent(run.training_data if run else opened.data, style, run)
        if self.page == PLOT and content != self._plot_content:
            self._plot_content = content
            self.plot.show_data(content)
        if self.page == MATRIX:
            self.hint.setText("Click a cell to open it as a large plot.")
        else:
            advice = "" if run else " A run in the Classify tab adds its boundary and errors."
            self.hint.setText(f"The wheel zooms, and a double click shows all.{advice}")

    def _open(self, names: tuple[str, str] | None) -> None:
        self.plot.choose(names)
        self.show_page(PLOT)
        self.plot.plot.canvas.setFocus()

    def _show_current_page(self) -> None:
        page_count = self._stack.count()
        if self._stack.indexOf(self.current) == page_count:  # it was made just now, which is slow
            QTimer.singleShot(0, self, self._show_current_page)
            return
        self._show()
        self._stack.setCurrentWidget(page := self.current)
        self._sides.setCurrentIndex(
            self._sides.indexOf(page.controls) if isinstance(page, _WITH_CONTROLS) else 0
        )
        reason = "The cells are too small for sizes: open one." if self.page == MATRIX else None
        set_reason(self.size_box, reason)

    def _export(self, entry: str) -> None:
        menu = self.matrix.grid.export_menu if self.page == MATRIX else self.plot.plot.canvas.export_menu
        next(action for action in menu.actions() if action.text() == entry).trigger()

    def _show_selection(self) -> None:
        count = len(self.workspace.selection.value)
        self.selected.setText(counted(count, "row") if count else "None. In the plot, click or Shift-drag.")
        for each, action in self._selection_buttons.items():
            each.setAccessibleName(action.text())
            set_reason(each, None if count else "Select some rows first.", action.text())
