"""How each tab stores a result, and rebuilds it without training again."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, cast

from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_within
from explorer.data.dataset import Dataset
from explorer.evaluation.clustering.run import ClusterRun, Ignored
from explorer.evaluation.costs import Costs
from explorer.evaluation.measures import Summary
from explorer.evaluation.predictions import Predictions, as_values
from explorer.evaluation.protocols import Protocol, SuppliedTest
from explorer.evaluation.run import Run
from explorer.evaluation.scores.scoring import Scoring
from explorer.evaluation.selection.run import SelectionMode, SelectionRun
from explorer.evaluation.testbed import Testbed, Trained
from explorer.filters.base import Transform, require_alike
from explorer.filters.recipe import Recipe
from explorer.filters.selection.choice import Chosen
from explorer.filters.selection.evaluators import Evaluator
from explorer.filters.selection.ranker import Ranker
from explorer.filters.selection.subset_search import Search
from explorer.learners.association.base import Findings
from explorer.learners.base import Learner, Model
from explorer.learners.clustering.base import Clusterer, ClusterModel
from explorer.learners.registry import ASSOCIATORS
from explorer.workspace.history import Setup
from explorer.workspace.session.contents import expect
from explorer.workspace.shared_state import OpenedModel
from explorer.workspace.tabs.classify import Outcome, make_testbed
from explorer.workspace.tabs.select import settings_of


@dataclass(frozen=True, eq=False)
class SavedRun(Stored, tag="SavedRun"):
    transform: Transform
    model: Model
    training_seconds: float
    predictions: Predictions
    seconds: float
    test_notes: tuple[str, ...]
    on_training_data: tuple[float, float | None, float]
    decided_by_model: bool = False
    """False in files from 0.2.0, which scored the most probable class whatever the model's own costs."""


@dataclass(frozen=True, eq=False)
class SavedModel(Stored, tag="SavedModel"):
    """A model that was opened from a model file."""

    model: Model
    title: str
    path: str
    score: str = ""
    test: str = ""


@dataclass(frozen=True, eq=False)
class SavedClusters(Stored, tag="SavedClusters"):
    model: ClusterModel
    seconds: float


@dataclass(frozen=True)
class SavedSelection(Stored, tag="SavedSelection"):
    chosen: Chosen
    in_folds: tuple[Chosen, ...]


class PreparedDataCache:
    """Prepares each dataset once, for all the results that use it."""

    def __init__(self) -> None:
        self._made: list[tuple[object, Any]] = []

    def prepared(self, source: Dataset, recipe: Recipe, progress: Progress) -> Dataset:
        return self._once((source, recipe), lambda: recipe.fit(source, progress).data)

    def testbed(self, setup: Setup, test_data: Dataset | None, progress: Progress) -> Testbed:
        is_supplied = isinstance(setup.conditions[0], SuppliedTest)
        require(is_supplied == (test_data is not None), "a run lacks its test rows")
        key = (setup.source, setup.recipe, setup.conditions, test_data)
        return self._once(key, lambda: make_testbed(setup, progress, test_data))

    def training_data(
        self, testbed: Testbed, learner: Learner, transform: Transform, progress: Progress
    ) -> Dataset:
        rows = learner.rows_to_learn_from(testbed.rows)
        key = (testbed.data, testbed.recipe, "training", None if rows is testbed.rows else learner)
        return self._once(key, lambda: transform.apply_to_training(rows, progress))

    def _once(self, key: object, make: Callable[[], Any]) -> Any:
        if not any(known == key for known, _ in self._made):
            self._made.append((key, make()))
        return next(made for known, made in self._made if known == key)


class StoredResult(NamedTuple):
    """A result as it is stored, with the setup and data that it was made from."""

    stored: Stored
    setup: Setup | None
    test_data: Dataset | None
    cache: PreparedDataCache


class TabStorage(NamedTuple):
    kinds: tuple[type | tuple[type, ...], ...]
    """The allowed types for each of the runner's settings."""
    store: Callable[[Any], Stored]
    rebuild: Callable[[StoredResult, Progress], Any]


def _store_outcome(outcome: Outcome) -> Stored:
    if isinstance(outcome, OpenedModel):
        return SavedModel(outcome.model, outcome.title, str(outcome.path), outcome.score, outcome.test)
    transform, model, _, seconds = outcome.trained
    notes = tuple(outcome.test_notes)
    return SavedRun(
        transform, model, seconds, outcome.predictions, outcome.seconds, notes, outcome.on_training_data, True
    )


def _rebuild_outcome(found: StoredResult, progress: Progress) -> Outcome:
    if found.setup is None:
        opened = expect(found.stored, SavedModel)
        return OpenedModel(opened.model, opened.title, Path(opened.path), opened.score, opened.test)
    saved, (editing, preparing, measuring) = expect(found.stored, SavedRun), progress.split(3)
    testbed = found.cache.testbed(found.setup, found.test_data, editing)
    require_alike(saved.transform.output(testbed.rows.schema), saved.model.schema)
    learner = cast(Learner, found.setup.scheme)
    training_data = found.cache.training_data(testbed, learner, saved.transform, preparing)
    require_alike(training_data.schema, saved.model.schema)
    require(saved.predictions.target == testbed.target, "a run predicts another class than its data has")
    require_within(saved.predictions.row_ids, 0, len(found.test_data or testbed.data), "a run's rows")
    predictions = saved.predictions
    is_outdated = not saved.decided_by_model and saved.model.decision_costs is not None
    if is_outdated:
        decided = testbed.with_costs(saved.model).decide(
            predictions.distribution[:, : saved.model.schema.class_count]
        )
        predictions = dataclasses.replace(predictions, predicted=as_values(decided))
    run = Run(learner, testbed, predictions, saved.seconds, saved.test_notes)
    run.trained = Trained(saved.transform, saved.model, training_data, saved.training_seconds)
    if not is_outdated:
        run.on_training_data = Summary(*saved.on_training_data)
    run.compute_measures(measuring)
    return run


def _store_clusters(run: ClusterRun) -> Stored:
    return SavedClusters(run.model, run.seconds)


def _rebuild_clusters(found: StoredResult, progress: Progress) -> ClusterRun:
    saved, setup = expect(found.stored, SavedClusters), expect(found.setup, Setup)
    preparing, assigning = progress.split(2)
    data = found.cache.prepared(setup.source, setup.recipe, preparing)
    clusterer, ignored = cast(Clusterer, setup.scheme), cast(Ignored, setup.conditions[0])
    require_alike(ignored.shown(data.take(slice(0))).schema, saved.model.schema)
    run = ClusterRun.of(clusterer, ignored, setup.recipe, data, assigning, saved.model)
    return dataclasses.replace(run, seconds=saved.seconds)


def _rebuild_findings(found: StoredResult, progress: Progress) -> Findings:
    require(found.setup is not None, "a run has no settings")
    return expect(found.stored, Findings)  # type: ignore[type-abstract]


def _store_selection(run: SelectionRun) -> Stored:
    return SavedSelection(run.chosen, run.in_folds)


def _rebuild_selection(found: StoredResult, progress: Progress) -> SelectionRun:
    saved, setup = expect(found.stored, SavedSelection), expect(found.setup, Setup)
    data = found.cache.prepared(setup.source, setup.recipe, progress)
    evaluator, search, mode = settings_of(setup)
    require(data.schema.class_index is not None, "a selection has no class")
    for chosen in (saved.chosen, *saved.in_folds):
        chosen.require_fits(data.schema)
        require((chosen.path is None) == isinstance(search, Ranker), "a selection is of another search")
    return SelectionRun(evaluator, search, mode, setup.recipe, data, saved.chosen, saved.in_folds)


STORAGES = {
    "Classify": TabStorage((Learner, Protocol, Costs, Scoring), _store_outcome, _rebuild_outcome),
    "Cluster": TabStorage((Clusterer, Ignored), _store_clusters, _rebuild_clusters),
    "Associate": TabStorage((tuple(ASSOCIATORS.classes()),), lambda findings: findings, _rebuild_findings),
    "Select attributes": TabStorage((Evaluator, Search, SelectionMode), _store_selection, _rebuild_selection),
}
"""The keys are the tab titles that workspace files use."""
