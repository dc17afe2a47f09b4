"""The working of IBk: how it measures distance, and a row's neighbours with their distances and votes."""

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.progress import Progress
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.data.value_format import mean_texts
from explorer.learners.neighbours.instances import TrainingInstances
from explorer.learners.neighbours.metric import Metric
from explorer.learners.neighbours.plain_search import distances_from, k_nearest
from explorer.learners.neighbours.sparse_search import SparseIndex
from explorer.learners.neighbours.voting import Voters, VotingParams, vote_strength
from explorer.learners.sections import Cell, Chart, Explanation, Note, Section, Series, Table

_MOST_ROWS = 200
_MOST_VALUES = 8
_VOTE_WORDS = ("Every neighbour has the same vote.", "A vote is 1 / (d + 0.001)", "A vote is 1 − d")


def summary(instances: TrainingInstances, k: int, reduced_from: int) -> Note:
    kept = counted(len(instances), "training row")
    if reduced_from:
        kept = (
            f"{counted(len(instances), 'prototype')}, which stand for {counted(reduced_from, 'training row')}"
        )
    voting = "the nearest decides" if k == 1 else f"the {k:,} nearest vote"
    return Note(f"The model is its {kept}. For a new row, {voting}, with any that are just as near.")


def error_by_k(data: Dataset, errors: Floats, squared: bool, chosen: int) -> Chart:
    label, heights = "Error (%)", 100 * errors
    if data.schema.class_attribute.is_numeric:
        label, heights = f"Mean {'squared' if squared else 'absolute'} error", errors
    name, voters = (
        ("Cross-validation", "other folds") if data.fold_keys else ("Leave-one-out", "all the others")
    )
    series = Series(name, np.arange(1.0, len(errors) + 1), heights, "line and points")
    caption = f"Each training row is predicted from {voters}. The smallest k with the least error wins."
    return Chart("Choosing k", "k", label, (series,), caption, marked_x=chosen)


def scales(schema: Schema, measured: Ints, metric: Metric) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for j in np.argsort(-metric.weights, kind="stable")[:_MOST_ROWS]:
        attribute = schema.attributes[measured[j]]
        extent = f"{attribute.text(metric.low[j])} to {attribute.text(metric.high[j])}"
        extent = "0 if the same, else 1" if attribute.is_nominal else extent
        rows.append((attribute.name, extent, float(metric.weights[j])))
    total = (
        "the sum of the differences" if metric.manhattan else "the root of the sum of the squared differences"
    )
    caption = (
        f"The distance is {total}. Numbers are {'' if metric.normalise else 'not '}divided by their range."
    )
    if left_out := len(schema.predictors) - len(measured):
        caption += f" With no information gain, {counted(left_out, 'attribute')} cannot count."
    bars = 2 if (metric.weights < 1).any() else None
    return Table(
        "How distance is measured", ("Attribute", "Range", "Weight"), tuple(rows), caption, bars=bars
    )


def largest_factors(schema: Schema, instances: TrainingInstances) -> Table:
    count = min(_MOST_ROWS, np.count_nonzero(instances.distance_factors > 1))
    worst = np.argsort(-instances.distance_factors, kind="stable")[:count]
    row_ids, target = instances.row_ids[worst].tolist(), schema.class_attribute
    rows = zip(row_ids, instances.targets[worst], instances.distance_factors[worst].tolist(), strict=True)
    return Table(
        "The least trusted rows",
        ("Row", "Class", "Distance factor"),
        tuple((row_id + 1, target.text(value), factor) for row_id, value, factor in rows),
        "A row that is often the neighbour of another class is made to seem farther away.",
        bars=2,
        row_ids=tuple(row_ids),
    )


def explanation(
    schema: Schema, measured: Ints, voters: Voters, params: VotingParams, query: Floats, progress: Progress
) -> Explanation:
    instances, target = voters.instances, schema.class_attribute
    if isinstance(index := voters.index(progress), SparseIndex):
        sums, first_values = index.distances_from(query[:, 0]), instances.matrix[:_MOST_VALUES].toarray()
    else:
        sums = distances_from(query[:, 0], instances.matrix, instances.metric) * instances.sum_factors
        first_values = instances.matrix
    rows = k_nearest(sums, params.k)
    distances = instances.metric.lengths(sums[rows])
    distinct, inverse = np.unique(sums[rows], return_inverse=True)  # a great many rows may tie
    votes = np.array([vote_strength(total, params) for total in distinct])[inverse] * instances.weights[rows]
    attributes, shown = [schema.attributes[j] for j in measured[:_MOST_VALUES]], rows[:_MOST_ROWS]
    lines: list[tuple[Cell, ...]] = [
        (
            int(instances.row_ids[row]) + 1,
            target.text(instances.targets[row]),
            float(distance),
            float(vote),
            *map(Attribute.text, attributes, first_values[:, row]),
        )
        for row, distance, vote in zip(shown, distances, votes, strict=False)
    ]
    neighbours = Table(
        "Nearest neighbours",
        ("Row", target.name, "Distance", "Vote", *(attribute.name for attribute in attributes)),
        tuple(lines),
        _caption(params, len(rows)),
        decimals=4,
        row_ids=tuple(instances.row_ids[shown].tolist()),
    )
    outcome = _outcome(target, instances, rows, votes, voters.predict(query, params, progress)[0])
    return Explanation((neighbours, outcome), instances.row_ids[shown])


def _caption(params: VotingParams, neighbours: int) -> str:
    caption = _VOTE_WORDS[params.weighting]
    if params.weighting:
        caption += f", where d is the distance divided by √{params.predictors}."
    if neighbours > params.k:
        caption += f" Rows that tie for the last place all vote, so there are {neighbours:,}."
    return caption + (f" These are the nearest {_MOST_ROWS}." if neighbours > _MOST_ROWS else "")


def _outcome(
    target: Attribute, instances: TrainingInstances, rows: Longs, votes: Floats, prediction: Floats
) -> Section:
    if target.is_numeric:
        with np.errstate(over="ignore", invalid="ignore"):
            total = (votes * instances.targets[rows]).sum()
        division = f"{total:.6g} / {votes.sum():.6g} = " if np.isfinite(total) else ""
        mean = mean_texts(target, prediction)[0]
        return Note(f"The mean, weighted by the votes, is {'' if target.kind == 'date' else division}{mean}.")
    totals = np.bincount(instances.targets[rows].astype(np.int32), votes, len(target.labels))
    return Table(
        "Votes",
        ("Class", "Votes", "Probability"),
        tuple(zip(target.labels, totals.tolist(), prediction.tolist(), strict=True)),
        f"Every class starts with 1/{len(instances)} of a vote, so that none is impossible.",
        marked=(int(prediction.argmax()),),
        bars=2,
    )
