"""The learners' ranking: the critical-difference diagram, above the table of wins and losses."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from explorer.evaluation.experiment.analysis import Analysis
from explorer.evaluation.experiment.ranking import Ranking, rank
from explorer.presentation.experiment import table
from explorer.presentation.experiment.diagram import LINE_HEIGHT, critical_difference_diagram
from explorer.ui import theme
from explorer.ui.widgets.controls import column, holder, label, rule, scroll_area
from explorer.ui.widgets.painted_view import PaintedView
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.table import Column, Table
from explorer.ui.widgets.text_painting import CENTRE, LEFT, RIGHT, write
from explorer.workspace.workspace import Workspace

_ALIGNMENTS = {"start": LEFT, "middle": CENTRE, "end": RIGHT}


class DiagramView(PaintedView):
    def __init__(self) -> None:
        super().__init__("Critical-difference diagram")
        self._shown: tuple[Ranking, Sequence[str]] | None = None

    def show_ranking(self, ranking: Ranking, names: Sequence[str]) -> None:
        self._shown = ranking, names
        self.setFixedHeight(round(critical_difference_diagram(ranking, names, 1000).height))
        self.viewport().update()

    def paint(self, painter: QPainter) -> None:
        if self._shown is None:
            return
        colours = theme.colours.value
        diagram = critical_difference_diagram(*self._shown, self.viewport().width())
        for x1, y1, x2, y2, is_bar in sorted(diagram.lines, key=lambda line: line.is_bar):
            painter.setPen(QPen(QColor(colours.accent), 4) if is_bar else QPen(QColor(colours.muted), 1))
            painter.drawLine(QLineF(x1, y1, x2, y2))
        for text, left, width, y, anchor in diagram.labels:
            area = QRectF(left, y - LINE_HEIGHT / 2, width, LINE_HEIGHT)
            write(painter, area, text, _ALIGNMENTS[anchor], colours.text)


class RankingView(Panel):
    title = "Ranking"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._analysis: Analysis | None = None
        self.verdict, self.diagram = label(wrap=True), DiagramView()
        self.standings = Table(workspace, "Ranks, wins and losses")
        self.standings.setMinimumHeight(160)
        parts = column(
            column(self.verdict, margin=10),
            self.diagram,
            rule(),
            self.standings,
            spacing=0,
            grow=self.standings,
        )
        self.set_content(scroll_area(holder(parts), sideways=False))

    def show_analysis(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self.when_shown(self._refresh)

    def _refresh(self) -> None:
        """One ranking is made at a time, so that a stream of results cannot keep it from ever showing."""
        analysis = self._analysis
        if analysis is None or self.workspace.jobs.is_busy((id(self), "")):
            return

        def done(ranking: Ranking | None) -> None:
            self._show(ranking, analysis)
            if self._analysis is not analysis:
                self.when_shown(self._refresh)

        self.compute("Ranking the learners", lambda _: rank(analysis), done)

    def _show(self, ranking: Ranking | None, analysis: Analysis) -> None:
        if ranking is None:
            self.show_placeholder("A ranking needs two learners that have finished on the same data set.")
            return
        names = analysis.results.learner_names
        rows = table.ranking_rows(ranking, names)
        self.verdict.setText(
            f"{table.ranking_verdict(ranking, analysis)} A bar joins learners that cannot be told apart."
        )
        self.diagram.show_ranking(ranking, names)
        columns = zip(table.RANKING_COLUMNS, zip(*rows, strict=True), strict=True)
        self.standings.set_columns(
            [
                Column(title, cells.__getitem__, numeric=place > 0)
                for place, (title, cells) in enumerate(columns)
            ],
            len(rows),
        )
        self.show_content()
