"""The rules, or the ranked nodes, as a table to sort and search."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit

from explorer.core.arrays import Ints, Longs
from explorer.core.text.number_format import counted, fixed, percent
from explorer.learners.association.base import Findings
from explorer.learners.association.page_rank import Ranking
from explorer.learners.association.rules import RuleSet
from explorer.ui.widgets.controls import column, label, row, rule, set_role, shortened
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.table import Column, Table
from explorer.workspace.workspace import Workspace

_MEASURES = {
    "support": ("Supp.", 3, "Support: the share of baskets that have both sides"),
    "confidence": ("Conf.", 3, "Confidence: of the baskets with the premise, the share with the consequence"),
    "lift": ("Lift", 2, "Lift: how many times more often the two sides occur together than by chance"),
    "leverage": ("Lev.", 3, "Leverage: the support minus the support expected by chance"),
    "conviction": ("Conv.", 2, "Conviction: how many times more often the rule would fail by chance"),
}
"""For each measure: the title of its column, its decimals and its help."""
_MAX_MARKED = 200
_MAX_DETAIL_LENGTH = 400


def describe(findings: Findings, entry: int) -> str:
    """One rule or node in words."""
    if isinstance(findings, Ranking):
        return (
            f"{findings.nodes[entry]} is ranked {entry + 1:,}: the surfer is there "
            f"{percent(findings.scores[entry], 2)} of the time. "
            f"It has {counted(findings.links_in[entry], 'link')} in and {findings.links_out[entry]:,} out."
        )
    rules = cast(RuleSet, findings)
    found = rules.rule(entry)
    verb = "has" if found.joint_count == 1 else "have"
    return (
        f"Of {counted(found.premise_count, 'basket')} with {', '.join(found.premise)}, "
        f"{found.joint_count:,} ({percent(found.confidence)}) also {verb} "
        f"{', '.join(found.consequence)}, against {percent(found.consequence_count / rules.baskets)} of all."
    )


class ListingView(Panel):
    title = "Table"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._state = state = workspace.associate
        self._is_updating = False
        """True while this view changes the table or the picked entries, so that it ignores the echo."""
        self.search = QLineEdit(clearButtonEnabled=True)
        self.search.setAccessibleName("Search")
        self.search.textChanged.connect(state.query.set)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        self.count = label(role="muted")
        self.table = Table(workspace, "Rules or nodes")
        self.table.rows_chosen.connect(self._take_choice)
        self.detail = label(wrap=True)
        self.detail.setContentsMargins(8, 4, 8, 4)
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.detail.setMinimumHeight(2 * self.fontMetrics().height() + 10)
        top = row(self.search, self.count, margin=6, grow=self.search)
        self.set_content(column(top, self.table, rule(), self.detail, spacing=0, grow=self.table))
        self.follow(self._fill, state.listing, state.runner.notice)
        self.follow(self._mark, state.picked)

    def _fill(self) -> None:
        listing, notice = self._state.listing.value, self._state.runner.notice.value
        if listing is None or not len(listing.findings):
            advice = (
                notice.text if notice.is_refusal else "Press Start to see the rules, or the ranked nodes."
            )
            if listing:
                self.show_placeholder("\n".join(listing.findings.notes))
            else:
                self.ask_for_run(self._state.runner, advice)
            return
        findings, entries = listing
        if isinstance(findings, RuleSet):
            columns, hint = (
                _rule_columns(findings, entries),
                "Search items: milk, or => milk for consequences",
            )
        else:
            columns, hint = _node_columns(cast(Ranking, findings), entries), "Search nodes"
        self._is_updating = True
        self.table.set_columns(columns, len(entries))
        self._is_updating = False
        self.table.fit_around(1)
        self.search.setPlaceholderText(hint)
        self.search.setText(self._state.query.value)
        self.count.setText(f"{len(entries):,} of {len(findings):,}")
        self.count.setVisible(len(entries) < len(findings))
        self.show_content()
        self._mark()

    def _take_choice(self, rows: Ints) -> None:
        if (listing := self._state.listing.value) and not self._is_updating:
            self._is_updating = True
            self._state.pick(listing.entries[rows].tolist())
            self._is_updating = False

    def _mark(self) -> None:
        listing, picked = self._state.listing.value, self._state.picked.value
        if listing is None:
            return
        findings = listing.findings
        if not self._is_updating:
            self.table.choose_rows(np.flatnonzero(np.isin(listing.entries, picked[:_MAX_MARKED])).tolist())
        is_warning = not picked and isinstance(findings, RuleSet) and findings.is_cut_short
        if len(picked) == 1:
            text = describe(findings, picked[0])
        elif picked:
            text = f"{len(picked):,} are selected, and so are the rows that match any of them."
        else:
            text = " ".join(findings.notes) or "Select a rule to select the rows in which it holds."
        self.detail.setText(shortened(text, _MAX_DETAIL_LENGTH))
        set_role(self.detail, "warning" if is_warning else "" if picked else "muted")


def _number_column(title: str, values: NDArray[Any], decimals: int, help: str) -> Column:
    return Column(title, lambda row: fixed(values[row], decimals), lambda: values, True, help=help)


def _text_column(title: str, text: Callable[[int], str], entries: Longs, help: str) -> Column:
    def keys() -> NDArray[Any]:
        texts = [text(entry).casefold() for entry in entries.tolist()]
        return np.array(texts, np.dtypes.StringDType())

    return Column(title, lambda row: text(entries[row]), keys, help=help)


def _rule_columns(rules: RuleSet, entries: Longs) -> list[Column]:
    return [
        _number_column("#", entries + 1, 0, f"The rank by {rules.metric}"),
        _text_column("If", lambda entry: rules.side_text(rules.premises[entry]), entries, "The premise"),
        _text_column(
            "Then", lambda entry: rules.side_text(rules.consequences[entry]), entries, "The consequence"
        ),
        *(
            _number_column(title, rules.measures[name][entries], decimals, help)
            for name, (title, decimals, help) in _MEASURES.items()
        ),
    ]


def _node_columns(ranking: Ranking, entries: Longs) -> list[Column]:
    return [
        _number_column("#", entries + 1, 0, "The rank by PageRank"),
        _text_column("Node", ranking.nodes.__getitem__, entries, ""),
        _number_column(
            "PageRank",
            ranking.scores[entries],
            len(str(len(ranking))) + 3,
            "The share of its time that a random surfer spends at this node",
        ),
        _number_column("Links in", ranking.links_in[entries], 0, ""),
        _number_column("Links out", ranking.links_out[entries], 0, ""),
    ]
