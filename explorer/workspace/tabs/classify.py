"""The state of the Classify tab: its settings and runs, and saving and opening models."""

import dataclasses
import math
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

from explorer.core.parameters import Configurable
from explorer.core.progress import Progress
from explorer.core.text.option_strings import join_words
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.evaluation.costs import Costs
from explorer.evaluation.protocols import CrossValidation, Protocol, SuppliedTest
from explorer.evaluation.run import Run, complete_run
from explorer.evaluation.scores.scoring import Scoring
from explorer.evaluation.testbed import Testbed
from explorer.evaluation.waiting import cheapest_first, planned_seconds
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
        self.scoring = Observed(Scoring())
        self.listed_scores: Observed[tuple[str, ...]] = Observed(())
        """The names of the scores that the list of runs shows besides each run's own."""
        self.views: Observed[tuple[str, ...]] = Observed(("Output", "Tree"))
        """The title of the view in each pane."""
        self.sweep = Observed(SweepRequest())
        self.runner: Runner[Outcome] = Runner(
            workspace.jobs,
            workspace.document,
            workspace.problem,
            (workspace.learner, self.protocol, self.costs, self.scoring),
            _perform,
        )
        self.runner.planned_seconds, self.runner.is_better = _planned_seconds, _is_better
        self.history = self.runner.history
        self._workspace = workspace
        self.target: Attribute | None = None
        """The class of the open data."""
        self.history.shown.watch(self._publish)
        workspace.document.watch(self._follow_class)

    def choose_protocol(self, protocol: Protocol) -> None:
        """A newly chosen test file is read as the training file was, unless the user says otherwise."""
        data, earlier = self._workspace.document.value, self.protocol.value
        if isinstance(protocol, SuppliedTest) and not isinstance(earlier, SuppliedTest):
            words = data.reading.options.option_words() if data and data.reading else []
            protocol = protocol.replace(import_options=join_words(words))
        self.protocol.set(protocol)

    def choose_scoring(self, scoring: Scoring) -> None:
        """The runs of this class in the list take the new score too, so that they can be ranked by it."""
        target = self.target
        changes = [
            (entry, entry.result, new)
            for entry in self.history.entries.value
            if isinstance(entry.result, Run) and _class_attribute(entry) == target
            if (new := _scoring_for(entry.result, scoring)) != entry.result.scoring
        ]

        def work(progress: Progress) -> dict[Entry[Outcome], Entry[Outcome]]:
            parts = zip(changes, progress.split(len(changes)), strict=True)
            return {entry: _with_run(entry, run.rescored(new, part)) for (entry, run, new), part in parts}

        def finish(successors: dict[Entry[Outcome], Entry[Outcome]]) -> None:
            if self.target == target:
                self.history.substitute(successors)
                self.scoring.set(scoring)

        def fail(error: BaseException) -> None:
            self.scoring.set(self.scoring.value.replace())  # a copy, so that the controls go back to it
            self._workspace.jobs.report(error)

        if changes:
            self._workspace.jobs.latest(self.scoring, "Scoring the runs", work, finish, fail)
        else:
            self._workspace.jobs.drop(self.scoring)
            self.scoring.set(scoring)

    def adopt_threshold(self, threshold: str, positive: str = "") -> None:
        """Run with this threshold, which takes the place of predicting the cheapest class."""
        if self.costs.value.least_cost:
            self.costs.set(self.costs.value.replace(least_cost=False))
        scoring = self.scoring.value
        self.scoring.set(scoring.replace(threshold=threshold, positive=positive or scoring.positive))
        self.runner.start()

    def try_all_learners(self) -> None:
        """The quickest first. Auto is left out, and so are meta-learners that have ZeroR inside."""
        learners, baseline = [scheme() for scheme in LEARNERS.listed()], LEARNERS.parse("ZeroR")
        tried = [
            each for each in learners if baseline not in each.parts().values() and not each.planned_seconds
        ]
        if current := self._workspace.document.value:
            self.runner.try_each(cheapest_first(tried, current.data))

    @property
    def wait_for_best_model(self) -> float:
        """In seconds, at most."""
        setup = self.runner.setup
        return _planned_seconds(setup.with_scheme(self._auto)) if setup else 0.0

    @property
    def _auto(self) -> Learner:
        chosen = self._workspace.learner.value
        return chosen if chosen.planned_seconds else LEARNERS.parse("Auto")

    def find_best_model(self) -> None:
        self.run_learner(self._auto)

    def run_learner(self, learner: Learner) -> None:
        self._workspace.learner.set(learner)
        self.runner.start()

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
        """The other runs with the same data, test, costs and score, whatever their recipe or threshold."""
        setup = entry.setup
        return [
            other
            for other in self.history.entries.value
            if setup
            and other.setup
            and other.setup != setup
            and _class_attribute(other) == _class_attribute(entry)
            if _judged_by(other) == _judged_by(entry)
        ]

    def open_model(self, path: Path) -> None:
        def work(progress: Progress) -> Entry[Outcome]:
            stored = read_model_file(path, progress)
            return Entry(
                OpenedModel(stored.model, stored.description or path.stem, path, stored.score, stored.test)
            )

        self._workspace.jobs.submit("opening models", f"Opening {path.name}", work, self.runner.add)

    def save_model(self, outcome: Outcome, path: Path) -> None:
        score, test = (
            (outcome.headline.score, outcome.protocol.caption) if isinstance(outcome, Run) else outcome[-2:]
        )
        save = partial(save_model, outcome.model, path, outcome.title, score=score, test=test)
        queue_saving(self._workspace.jobs, path, save)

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

    def _follow_class(self) -> None:
        """Clear the costs and the scoring when the class changes: they would be wrong for another class."""
        current = self._workspace.document.value
        schema = current.data.schema if current else None
        target = schema.class_attribute if schema and schema.class_index is not None else None
        earlier, self.target = self.target, target
        if earlier is not None and target != earlier:
            if self.scoring.value != Scoring():
                self.scoring.set(Scoring())
            if self.costs.value:
                self.costs.set(Costs())


def ranked(entries: Iterable[Entry[Outcome]]) -> list[tuple[Entry[Outcome], Run]]:
    """The runs that have a score, best first."""
    runs = [(e, e.result) for e in entries if isinstance(e.result, Run) and not math.isnan(e.result.score)]
    return sorted(runs, key=lambda pair: pair[1].criterion.advantage(0, pair[1].score))


def make_testbed(setup: Setup, progress: Progress, test_data: Dataset | None = None) -> Testbed:
    protocol, costs, scoring = cast(tuple[Protocol, Costs, Scoring], setup.conditions)
    return Testbed(setup.source, protocol, setup.recipe, costs, progress, test_data, scoring)


def _scoring_for(run: Run, chosen: Scoring) -> Scoring:
    """As much of the choice as leaves the run's predictions as they are."""
    own = run.scoring
    scoring = own.replace(score=chosen.score, positive=own.positive if own.threshold else chosen.positive)
    return own if scoring.refusal(run.testbed.rows.schema.class_attribute, run.costs) else scoring


def _with_run(entry: Entry[Outcome], run: Run) -> Entry[Outcome]:
    assert entry.setup
    setup = dataclasses.replace(entry.setup, conditions=(*entry.setup.conditions[:-1], run.scoring))
    return dataclasses.replace(entry, result=run, setup=setup)


def _judged_by(entry: Entry[Outcome]) -> tuple[object, ...]:
    run = cast(Run, entry.result)
    return run.data, run.protocol, run.costs, run.criterion


def _planned_seconds(setup: Setup) -> float:
    if not (seconds := cast(Learner, setup.scheme).planned_seconds):
        return 0.0
    protocol, _, scoring = cast(tuple[Protocol, Costs, Scoring], setup.conditions)
    return planned_seconds(seconds, protocol, scoring, len(setup.source))


def _is_better(outcome: Outcome, other: Outcome) -> bool:
    if not (isinstance(outcome, Run) and isinstance(other, Run) and outcome.criterion == other.criterion):
        return True
    return bool(outcome.criterion.advantage(outcome.score, other.score) > 0)


def _perform(setup: Setup, earlier: Outcome | None, progress: Progress) -> Run:
    preparing, testing = progress.split([1, 19])
    testbed = earlier.testbed if isinstance(earlier, Run) else make_testbed(setup, preparing)
    return complete_run(cast(Learner, setup.scheme), testbed, testing)


def _class_attribute(entry: Entry[Outcome]) -> Attribute:
    return entry.result.model.schema.class_attribute
