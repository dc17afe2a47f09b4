"""Three views of the Associate tab: the plot, the rows that match the selection, and the report."""

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QStackedWidget

from explorer.core.progress import Progress
from explorer.core.text.number_format import counted
from explorer.learners.association.page_rank import Ranking
from explorer.learners.association.rules import RuleSet
from explorer.presentation.reports.association import association_report
from explorer.ui import theme
from explorer.ui.associate.link_plot import LinkPlot, Network
from explorer.ui.associate.rule_plot import RuleDots, RulePlot
from explorer.ui.views.output import OutputView
from explorer.ui.widgets.controls import ElidedLabel, column, rule
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.table import Table, attribute_columns
from explorer.workspace.workspace import Workspace


class PlotView(Panel):
    title = "Plot"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._state = workspace.associate
        self.rules, self.links = RulePlot(), LinkPlot()
        self._plots = QStackedWidget()
        for plot in (self.rules, self.links):
            self._plots.addWidget(plot)
            plot.picked.connect(self._state.pick)
        self.set_content(self._plots)
        self.follow(self._refresh, self._state.listing, theme.colours)
        self.follow(self._mark, self._state.picked)

    def picture(self) -> QImage | None:
        plot = self.rules if self._plots.currentWidget() is self.rules else self.links
        return plot.picture().image() if self.placeholder.isHidden() else None

    def _refresh(self) -> None:
        match self._state.listing.value:
            case (RuleSet() as rules, entries) if len(rules):
                self.compute_content("Plotting", lambda _: RuleDots.of(rules, entries), self._show)
            case (Ranking() as ranking, entries):
                self.compute_content("Plotting", lambda _: Network.of(ranking, entries), self._show)
            case _:
                self.drop_work()
                self.show_placeholder("Rules will show here by support and confidence, and links as a graph.")

    def _show(self, drawn: RuleDots | Network) -> None:
        if isinstance(drawn, RuleDots):
            self.rules.show_dots(drawn)
        else:
            self.links.show_network(drawn)
        self._plots.setCurrentWidget(self.rules if isinstance(drawn, RuleDots) else self.links)
        self._mark()

    def _mark(self) -> None:
        for plot in (self.rules, self.links):
            plot.mark(self._state.picked.value)


class RowsView(Panel):
    title = "Rows"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.caption = ElidedLabel(role="muted")
        self.caption.setContentsMargins(8, 4, 8, 4)
        self.table = Table(workspace, "Rows that match the selection")
        self.set_content(column(self.caption, rule(), self.table, spacing=0, grow=self.table))
        self.follow(self._refresh, workspace.associate.picked_rows)

    def _refresh(self) -> None:
        rows = self.workspace.associate.picked_rows.value
        if rows is None:
            self.show_placeholder(
                "Select a rule to see the rows in which it holds, or a node to see its links."
            )
            return
        self.caption.setText(f"{counted(len(rows), 'row')} in the selection")
        columns = attribute_columns(rows, range(len(rows.attributes)))
        self.table.set_columns(columns, len(rows), rows.row_ids, linked=False)
        self.show_content()


class ReportView(OutputView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.follow(self._refresh, workspace.associate.history.shown)

    def _refresh(self) -> None:
        state = self.workspace.associate
        entry = state.history.shown.value
        if entry is None or entry.setup is None:
            self.drop_work()
            self.ask_for_run(state.runner, "Press Start to see the report.")
            return
        setup, findings = entry.setup, entry.result
        self.write(
            lambda: association_report(
                setup.scheme, setup.recipe, state.prepared(setup, Progress()), findings
            )
        )
