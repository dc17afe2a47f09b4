"""The state of the Classify tab: its settings and runs, and saving and opening models."""

import math
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

from explorer.core.parameters import Configurable
from explorer.core.progress import Progress
from explorer.core.text.option_strings import join_words
from explorer.data.schema import Attribute
from explorer.evaluation.costs import Costs
from explorer.evaluation.protocols import CrossValidation, Protocol, SuppliedTest
from explorer.evaluation.run import Run, complete_run
from explorer.evaluation.testbed import Testbed
from explorer.learners.base import Learner
from explorer.learners.registry import LEARNERS
from explorer.persistence.model_file import read_model_file, save_model
from explorer.workspace.history import Entry, Setup
from explorer.workspace.observed import Observed
from explorer.workspace.runner import Runner
from explorer.workspace.saving import queue_saving
from explorer.workspace.shared_state import OpenedModel, SharedState


class SweepRequest(NamedTuple):
    path: tuple[str, ...] | None = None
    """The path of field names to the parameter; empty for the amount of data, and None until chosen."""
    setup: Setup | None = None
    """The setup that the user asked to sweep. It runs even if it is slow."""


Outcome = Run | OpenedModel


class ClassifyState:
    def __init__(self, workspace: SharedState) -> None:
        self.protocol: Observed[Protocol] = Observed(CrossValidation())
        self.costs = Observed(Costs())
        self.views: Observed[tuple[str, ...]] = Observed(("Output", "Tree"))
        """The title of the view in each pane."""
        self.sweep = Observed(SweepRequest())
        self.runner: Runner[Outcome] = Runner(
            workspace.jobs,
            workspace.document,
            workspace.problem,
            (workspace.learner, self.protocol, self.costs),
            _perform,
        )
        self.history = self.runner.history
        self._workspace = workspace
        self.target: Attribute | None = None
        """The class of the open data."""
        self.history.shown.watch(self._publish)
        workspace.document.watch(self._forget_costs)

    def choose_protocol(self, protocol: Protocol) -> None:
        """A newly chosen test file is read as the training file was, unless the user says otherwise."""
        data, earlier = self._workspace.document.value, self.protocol.value
        if isinstance(protocol, SuppliedTest) and not isinstance(earlier, SuppliedTest):
            words = data.reading.options.option_words() if data and data.reading else []
            protocol = protocol.replace(import_options=join_words(words))
        self.protocol.set(protocol)

    def try_all_learners(self) -> None:
        self.runner.try_each([scheme() for scheme in LEARNERS.listed()])

    def ask_for_sweep(self, path: tuple[str, ...]) -> None:
        self.sweep.set(SweepRequest(path, self.runner.setup))

    def refusal(self, scheme: type[Configurable]) -> str | None:
        """Why a learner does not suit the open data, judged by its first rows."""
        current = self._workspace.document.value
        head = current.data.take(slice(10_000)) if current else None
        if head is None or (head.schema.class_index is not None and not len(head.with_known_class())):
            return None
        return cast(Learner, scheme()).refusal(head)

    def rivals(self, entry: Entry[Outcome]) -> list[Entry[Outcome]]:
        """The other runs with the same data, test and costs, whatever their recipe."""
        setup = entry.setup
        return [
            other
            for other in self.history.entries.value
            if setup
            and other.setup
            and other.setup != setup
            and _class_attribute(other) == _class_attribute(entry)
            if (other.setup.source, other.setup.conditions) == (setup.source, setup.conditions)
        ]

    def open_model(self, path: Path) -> None:
        def work(progress: Progress) -> Entry[Outcome]:
            stored = read_model_file(path, progress)
            return Entry(OpenedModel(stored.model, stored.description or path.stem, path))

        self._workspace.jobs.submit("opening models", f"Opening {path.name}", work, self.runner.add)

    def save_model(self, outcome: Outcome, path: Path) -> None:
        queue_saving(self._workspace.jobs, path, partial(save_model, outcome.model, path, outcome.title))

    def _publish(self) -> None:
        workspace, entry = self._workspace, self.history.shown.value
        outcome, earlier = entry.result if entry else None, workspace.run.value
        run = outcome if isinstance(outcome, Run) else None
        # The typed row has been through the recipe, so it holds only for runs that share that.
        if not (run and earlier and (run.data, run.recipe) == (earlier.data, earlier.recipe)):
            workspace.what_if.set(None)
        if run is None:
            workspace.run.set(None)
        workspace.opened_model.set(outcome if isinstance(outcome, OpenedModel) else None)
        workspace.run.set(run)

    def _forget_costs(self) -> None:
        """Clear the costs when the class changes, because they would be wrong for another class."""
        current = self._workspace.document.value
        schema = current.data.schema if current else None
        target = schema.class_attribute if schema and schema.class_index is not None else None
        if self.costs.value and self.target is not None and target != self.target:
            self.costs.set(Costs())
        self.target = target


def ranked(entries: Iterable[Entry[Outcome]]) -> list[tuple[Entry[Outcome], Run]]:
    """The runs that have a score, best first."""
    runs = [(e, e.result) for e in entries if isinstance(e.result, Run) and not math.isnan(e.result.score)]
    return sorted(runs, key=lambda pair: pair[1].criterion.advantage(0, pair[1].score))


def make_testbed(setup: Setup, progress: Progress) -> Testbed:
    protocol, costs = cast(tuple[Protocol, Costs], setup.conditions)
    return Testbed(setup.source, protocol, setup.recipe, costs, progress)


def _perform(setup: Setup, earlier: Outcome | None, progress: Progress) -> Run:
    preparing, testing = progress.split([1, 19])
    testbed = earlier.testbed if isinstance(earlier, Run) else make_testbed(setup, preparing)
    return complete_run(cast(Learner, setup.scheme), testbed, testing)


def _class_attribute(entry: Entry[Outcome]) -> Attribute:
    return entry.result.model.schema.class_attribute
