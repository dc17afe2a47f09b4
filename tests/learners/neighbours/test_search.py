"""The fast search against the plain one, and the plain one's distances against NumPy."""

import dataclasses

import numpy as np
import pytest

from explorer.core.progress import Progress
from explorer.data.schema import Attribute
from explorer.learners.neighbours.metric import Metric
from explorer.learners.neighbours.plain_search import distances_from, k_nearest
from explorer.learners.neighbours.search.index import Index


def slow_distances(metric, points, query, low, high):
    total = np.zeros(points.shape[1])
    for x, q, bottom, top, nominal, weight in zip(
        points, query, low, high, metric.nominal, metric.weights, strict=True
    ):
        if nominal:
            term = 1.0 * (x != q)
        else:
            if metric.normalise:
                x, q = ((v - bottom) / (top - bottom) if top > bottom else v * 0 for v in (x, q))
                bottom, top = 0, 1
            known = np.fmax(x, q)
            farthest = np.where(np.isnan(known), top - bottom, np.maximum(top - known, known - bottom))
            term = np.where(np.isnan(x - q), farthest, np.abs(x - q))
        total += weight * (term if metric.manhattan else term * term)
    return total


def random_column(random, kind, size):
    match kind:
        case "smooth":
            return random.normal(size=size)
        case "decimal":  # differences that are equal on paper, and only sometimes in floats
            return random.integers(0, 12, size) / 10
        case "crowded":  # float32 cannot tell most of these apart
            return np.where(random.random(size) < 0.01, 1e9, random.random(size))
        case "skewed":
            return np.exp(5 * random.normal(size=size))
        case "sentinel":  # most values are at the top of the range
            return np.where(random.random(size) < 0.01, -1e9, random.random(size).round(1))
        case "timestamp":  # the range is tiny beside the values
            return 1e12 + random.integers(0, 50, size) / 7
        case "huge":  # float32 overflows
            return random.normal(size=size) * 1e60
        case "tiny":  # its squares underflow
            return random.normal(size=size) * 1e-24
        case "constant":
            return np.full(size, 3.0)
        case _:
            return random.integers(0, 2 if kind == "binary" else 5, size).astype(float)


@pytest.mark.parametrize("seed", range(300))
def test_finds_exactly_the_nearest_and_all_their_ties(seed):
    random = np.random.default_rng(seed)
    count, k = random.choice([1, 60, 129, 1500, 9000]), int(random.choice([1, 2, 7, 40, 200]))
    pool = random.choice(
        [
            "smooth",
            "decimal",
            "crowded",
            "skewed",
            "sentinel",
            "timestamp",
            "huge",
            "tiny",
            "constant",
            "binary",
            "nominal",
        ],
        random.integers(1, 4),
    )
    kinds = random.choice(pool, random.choice([1, 2, 5, 12]))
    values = np.array([random_column(random, kind, count + 70) for kind in kinds])
    nominal = np.isin(kinds, ["binary", "nominal"])
    values[~nominal, count:] *= np.where(random.random((sum(~nominal), 70)) < 0.05, -7, 1)
    values[:, 1:][random.random(values[:, 1:].shape) < random.choice([0, 0, 0.2])] = np.nan
    points, queries = values[:, :count], values[:, count:]
    manhattan, raw, weighted, with_factors, cumulative = (random.random(5) < 0.3).tolist()
    attributes = [Attribute("x", "nominal" if flag else "numeric") for flag in nominal]
    metric = Metric.of(
        attributes, points, random.random(len(kinds)) if weighted else None, manhattan, not raw
    )
    counts, factors = random.integers(1, 3, count), 1 + with_factors * random.integers(0, 3, count)
    found = {}

    def note(positions, nearest):
        for position, size, near, far in zip(
            positions, nearest.sizes, nearest.points, nearest.distances, strict=True
        ):
            found[position] = sorted(zip(far[:size], near[:size], strict=True))

    Index(metric, points, np.arange(count), counts, factors, Progress()).search(
        queries, k, note, Progress(), cumulative
    )
    for position, query in enumerate(queries.T):
        seen = np.hstack([points, queries[:, 0 if cumulative else position : position + 1]])
        low, high = np.nanmin(seen, 1), np.nanmax(seen, 1)
        distances = distances_from(query, points, dataclasses.replace(metric, low=low, high=high))
        np.testing.assert_array_equal(distances, slow_distances(metric, points, query, low, high))
        distances, point_of_row = distances * factors, np.repeat(np.arange(count), counts)
        nearest = set(point_of_row[k_nearest(distances[point_of_row], k)])
        assert found[position] == sorted((distances[point], point) for point in nearest)


def test_cumulative_ranges_carry_over_from_block_to_block():
    points, queries = np.array([[0.0, 1.0]]), np.full((1, 10_000), 0.25)
    queries[0, 0] = 10
    index = Index(
        Metric.of([Attribute("x")], points, manhattan=True), points, [0, 1], [1, 1], [1, 1], Progress()
    )
    found = index.search(queries, 1, lambda _, nearest: nearest.distances[:, 0], Progress(), cumulative=True)
    assert len(found) > 1
    assert set(np.concatenate(found)[1:]) == {0.025}
