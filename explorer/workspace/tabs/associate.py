"""The state of the Associate tab: its runs, the search text, and the selected rules or nodes."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from explorer.core.arrays import Longs
from explorer.core.parameters import Configurable
from explorer.core.progress import Progress
from explorer.core.text.shell_quoting import shell_line
from explorer.data.dataset import Dataset
from explorer.data.selection import Selection
from explorer.learners.association.apriori import METRIC_THRESHOLDS, Apriori
from explorer.learners.association.base import Findings
from explorer.learners.association.starting_thresholds import (
    has_weka_thresholds,
    with_lower_thresholds,
    with_weka_thresholds,
)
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
        self._search_queue, self._rows_queue, self._lowering_queue = object(), object(), object()
        self.lowered: Apriori | None = None
        """The settings that were chosen for the user, because Weka's thresholds gave no rules."""
        self._source: Dataset | None = None
        self._may_lower = True
        self._newest: Findings | None = None
        """The last result to be computed, as opposed to one from a saved workspace."""
        workspace.document.watch(self._follow_data)
        self.history.shown.watch(self._lower_thresholds)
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

    def count_present_items_only(self) -> None:
        entry = self.history.shown.value
        if entry and entry.setup:
            self._rerun(entry, entry.setup.scheme.replace(layout="ticks"))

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

    def _perform(self, setup: Setup, earlier: Findings | None, progress: Progress) -> Findings:
        self._newest = found = super()._perform(setup, earlier, progress)
        return found

    def _follow_data(self) -> None:
        """Other data starts from Weka's thresholds again, unless the user has chosen some."""
        current = self._document.value
        if current and current.source is not self._source:
            lowered, scheme = self.lowered, self.scheme.value
            self._source, self._may_lower, self.lowered = current.source, True, None
            if lowered and scheme == lowered:
                self.scheme.set(with_weka_thresholds(scheme))

    def _lower_thresholds(self) -> None:
        """Do so once for each table, so that the user can still ask for Weka's thresholds."""
        entry = self.history.shown.value
        if not (self._may_lower and entry and entry.setup and entry.result is self._newest):
            return
        setup, scheme = entry.setup, entry.setup.scheme
        if len(entry.result) or not (isinstance(scheme, Apriori) and has_weka_thresholds(scheme)):
            return

        def work(progress: Progress) -> Apriori | None:
            preparing, searching = progress.split([1, 9])
            return with_lower_thresholds(scheme, self.prepared(setup, preparing), searching)

        def done(lowered: Apriori | None) -> None:
            if lowered and self.runner.setup == setup:  # or the user has moved on
                self._may_lower, self.lowered = False, lowered
                self._rerun(entry, lowered)

        self._workspace.jobs.latest(self._lowering_queue, "Choosing thresholds", work, done)

    def _rerun(self, entry: Entry[Findings], scheme: Configurable) -> None:
        """Run with other settings. If the user pressed Start for the `entry`, it counts for these too."""
        was_started = entry in self.history.kept
        self.scheme.set(scheme)
        if was_started:
            self.runner.start()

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
