"""The state of the Associate tab: its runs, the search text, and the selected rules or nodes."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from explorer.core.arrays import Longs
from explorer.core.progress import Progress
from explorer.core.text.shell_quoting import shell_line
from explorer.data.dataset import Dataset
from explorer.data.selection import Selection
from explorer.learners.association.apriori import METRIC_THRESHOLDS, Apriori
from explorer.learners.association.base import Findings
from explorer.learners.unsupervised import Unsupervised
from explorer.workspace.history import Entry, Setup
from explorer.workspace.observed import Observed
from explorer.workspace.shared_state import SharedState
from explorer.workspace.tabs.unsupervised import UnsupervisedState


class Listing(NamedTuple):
    """The shown result, and the indices of its rules or nodes that match the search."""

    findings: Findings
    entries: Longs


class AssociateState(UnsupervisedState[Findings]):
    def __init__(self, workspace: SharedState) -> None:
        super().__init__(workspace, Apriori(), ("Table", "Plot"), _fit)
        self.query = Observed("")
        self.listing: Observed[Listing | None] = Observed(None)
        self.picked: Observed[tuple[int, ...]] = Observed(())
        """The indices of the selected rules or nodes."""
        self.picked_rows: Observed[Dataset | None] = Observed(None)
        """The data rows that they cover."""
        self._search_queue, self._rows_queue = object(), object()
        self.history.shown.watch(self._list)
        self.query.watch(self._list)

    def choose(self, scheme: Any) -> None:
        """Take the form's settings. A new metric has another scale, so it gets its default minimum."""
        earlier = self.scheme.value
        if isinstance(scheme, Apriori) and isinstance(earlier, Apriori):
            is_new_metric = scheme.metric != earlier.metric and scheme.min_metric == earlier.min_metric
            scheme = (
                scheme.replace(min_metric=METRIC_THRESHOLDS[scheme.metric].usual) if is_new_metric else scheme
            )
        self.scheme.set(scheme)

    def pick(self, entries: Sequence[int]) -> None:
        """Select these rules or nodes. Their rows become the selection, if they are in the open data."""
        entry, listing, picked = self.history.shown.value, self.listing.value, tuple(entries)
        self.picked.set(picked)
        if not (picked and entry and entry.setup and listing and listing.findings is entry.result):
            self._workspace.jobs.drop(self._rows_queue)
            self.picked_rows.set(None)
            if self._workspace.selection.value.origin is self:
                self._workspace.selection.set(Selection())
            return
        setup, findings = entry.setup, entry.result

        def work(progress: Progress) -> Dataset:
            preparing, finding = progress.split(2)
            data = self.prepared(setup, preparing)
            return data.take(findings.rows(data, picked, finding))

        def done(rows: Dataset) -> None:
            self.picked_rows.set(rows)
            if self._workspace.is_open(setup.source):
                self._workspace.selection.set(Selection(rows.row_ids, self))

        self._workspace.jobs.latest(self._rows_queue, "Finding the rows", work, done)

    def _list(self) -> None:
        entry: Entry[Findings] | None = self.history.shown.value
        words, listing = self.query.value.replace(",", " ").split(), self.listing.value
        self._workspace.jobs.drop(self._search_queue)
        if not (entry and listing and listing.findings is entry.result):
            self.pick(())
        if entry is None or not words:
            self.listing.set(Listing(entry.result, np.arange(len(entry.result))) if entry else None)
            return
        findings = entry.result
        self._workspace.jobs.latest(
            self._search_queue,
            "Searching",
            lambda progress: Listing(findings, np.flatnonzero(findings.search(words))),
            self.listing.set,
        )


def command_line(setup: Setup) -> str:
    return shell_line(setup.origin.words("associate", setup.scheme))


def python_script(setup: Setup) -> str:
    data = "recipe.fit(data).data" if setup.recipe.steps else "data"
    return setup.origin.script(setup.scheme, {}, f"found = learner.fit({data})\nprint(found)")


def _fit(setup: Setup, data: Dataset, progress: Progress) -> Findings:
    return cast(Unsupervised[Findings], setup.scheme).fit(data, progress)
