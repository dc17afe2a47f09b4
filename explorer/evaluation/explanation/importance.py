"""Permutation importance: how much worse the score gets when an attribute is shuffled (Breiman, 2001)."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.data.dataset import Dataset
from explorer.evaluation.explanation.variants import predict_variants, read_columns
from explorer.evaluation.measures import Measures
from explorer.evaluation.predictions import as_values
from explorer.evaluation.protocols import TrainTestSplit
from explorer.evaluation.run import Run
from explorer.evaluation.scores.ranking import RankingMeasure
from explorer.evaluation.testbed import SplitResult, Testbed
from explorer.learners.base import Model
from explorer.learners.rules.zero_r import prior

MOST_ATTRIBUTES = 500
_MOST_ROWS = 3000
_MOST_FOLDS, _FOLDS_OF_A_SEARCH = 200, 2
_FEWEST_PARTS = 5
_SHUFFLES = 3


class Importance(NamedTuple):
    """The attributes of the user's file that some model reads, the most important first."""

    names: list[str]
    losses: Floats
    """By how much the score gets worse."""
    errors: Floats
    """The standard error of each, over the folds. NaN if it cannot be found."""
    criterion: RankingMeasure
    rows: int
    """How many held-out rows were used."""


def importance(run: Run, progress: Progress | None = None) -> Importance:
    """On rows that the model did not learn from. Folds are trained again, until there are enough."""
    testbed = run.testbed
    if testbed.tests_training_rows:
        folds = testbed.held_out().protocol
        testbed = Testbed(run.data, folds, run.recipe, run.costs, Progress(progress), scoring=run.scoring)
    training, shuffling = (progress or Progress()).split(2)
    splits = testbed.splits(run.learner, Progress(progress))
    most = _FOLDS_OF_A_SEARCH if run.learner.planned_seconds else len(splits) // testbed.protocol.repetitions
    splits = _enough(splits[: min(most, _MOST_FOLDS)])
    source = testbed.data if testbed.test_data is None else testbed.test_data

    def model_of(task: tuple[TrainTestSplit, Progress]) -> Model:
        split, part = task
        if split.training is None:
            return run.model
        return testbed.model_for_new_data(testbed.train(run.learner, testbed.training_rows(split), part))

    models = parallel_map(model_of, zip(splits, training.split(len(splits)), strict=True))
    columns = sorted({j for model in models for j in read_columns(model, source)})
    if len(columns) > MOST_ATTRIBUTES:
        raise UnsuitableData(
            f"The model reads {len(columns):,} attributes, and at most {MOST_ATTRIBUTES} can be shuffled: "
            "see All rows for those that contribute most"
        )
    tests = [rows_with_ids(source, testbed.tested.row_ids[split.test]) for split in splits]
    everything, random = (
        rows_with_ids(source, np.concatenate([test.row_ids for test in tests])),
        np.random.default_rng(0),
    )
    # Values come from all the held-out rows, so that a fold of one row, or of one group, is changed too.
    donors = np.array([random.permutation(len(everything)) for _ in range(_SHUFFLES)])
    own_donors = np.split(donors, np.cumsum([len(test) for test in tests])[:-1], axis=1)
    values = {j: everything.column(j) for j in columns}

    def predict(task: tuple[Model, Dataset, np.ndarray, Progress]) -> Floats:
        model, rows, shuffles, part = task
        return predict_variants(
            model, rows, [{}, *({j: values[j][s]} for j in columns for s in shuffles)], part
        )

    found = parallel_map(predict, zip(models, tests, own_donors, shuffling.split(len(splits)), strict=True))
    measures = [
        _measures(testbed, splits, models, variant, shuffling) for variant in zip(*found, strict=True)
    ]
    scores = np.array([[each.score, *each.fold_scores] for each in measures])
    losses = (
        run.criterion.advantage(scores[0], scores[1:]).reshape(-1, _SHUFFLES, scores.shape[1]).mean(axis=1)
    )
    by_part = losses[:, 1:][:, np.isfinite(scores[0, 1:])]
    count = by_part.shape[1]
    errors = by_part.std(axis=1, ddof=1) / math.sqrt(count) if count > 1 else np.full(len(losses), np.nan)
    order = np.argsort(-losses[:, 0], kind="stable")
    names = [source.attributes[columns[place]].name for place in order]
    return Importance(names, losses[order, 0], errors[order], run.criterion, len(everything))


def _enough(splits: list[TrainTestSplit]) -> list[TrainTestSplit]:
    """The first splits, cut down to _MOST_ROWS test rows."""
    kept, left = [], _MOST_ROWS
    for split in splits:
        if left > 0 and len(split.test):
            kept.append(split._replace(test=np.random.default_rng(0).permutation(split.test)[:left]))
            left -= len(split.test)
    return kept


def _measures(
    testbed: Testbed,
    splits: list[TrainTestSplit],
    models: list[Model],
    found: tuple[Floats, ...],
    progress: Progress,
) -> Measures:
    """With few splits, each is cut into parts, so that there is a spread."""
    parts, results, priors = [], [], prior(testbed.rows)
    for split, model, distribution in zip(splits, models, found, strict=True):
        predicted = distribution[:, 0] if testbed.target.is_numeric else as_values(model.decide(distribution))
        for some in np.array_split(
            np.arange(len(predicted)), min(math.ceil(_FEWEST_PARTS / len(splits)), len(predicted))
        ):
            parts.append(TrainTestSplit(split.test[some]))
            results.append(SplitResult(distribution[some], predicted[some], priors))
    return testbed.measures(testbed.pool(parts, results, progress, repeats=1))


def rows_with_ids(data: Dataset, row_ids: Ints) -> Dataset:
    order = np.argsort(data.row_ids, kind="stable")
    return data.take(order[np.searchsorted(data.row_ids[order], row_ids)])
