"""OptimalTree against a search that tries every tree."""

import functools
import threading

import numpy as np
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.core.system.threads import thread_limit
from tests.support import sample, table


def errors(model, data):
    return data.weights[model.votes(data, Progress()) != data.classes].sum()


def least_cost(data, depth, min_rows, price):
    tests = []
    for j in data.schema.predictors:
        values, is_missing = data.column(j), np.isnan(data.column(j))
        for value in np.unique(values[~is_missing]):
            passes = values == value if data.attributes[j].is_nominal else values <= value
            tests += [frozenset(np.flatnonzero(each).tolist()) for each in (passes, passes | is_missing)]

    @functools.cache
    def best(rows, depth):
        weights = np.bincount(data.classes[list(rows)], data.weights[list(rows)])
        sides = {(rows & test, rows - test) for test in tests} if depth else ()
        splits = (
            best(a, depth - 1) + best(b, depth - 1) for a, b in sides if min(len(a), len(b)) >= min_rows
        )
        return min([weights.sum() - weights.max() + price, *splits])

    return best(frozenset(range(len(data))), depth)


@pytest.mark.parametrize("seed", range(48))
def test_it_equals_exhaustive_search(seed):
    random, rows = np.random.default_rng(seed), 22

    def with_gaps(values):
        return [None if seed % 3 and random.random() < 0.2 else value for value in values.tolist()]

    columns = {
        "x": with_gaps(random.integers(12, size=rows) / 2),
        "colour": with_gaps(random.choice(list("rgb"), rows)),
        "y": with_gaps(random.integers(5, size=rows) * 1.0),
        "tick": with_gaps(random.choice(list("yn"), rows)),
        "class": random.choice(list("abc"), rows).tolist(),
    }
    data = table(columns, random.integers(1, 9, rows) / 3 if seed % 2 else None)
    depth, min_rows, price = 1 + seed % 4, int(random.choice([1, 1, 2, 4])), float(random.choice([0, 0, 0.6]))
    model = explorer.learner(f"OptimalTree -depth {depth} -M {min_rows} -price {price}").fit(data)
    assert model.is_proved and len(model.tree.levels) <= depth + 1
    cost = errors(model, data) + price * model.tree.leaf_count
    assert cost == pytest.approx(least_cost(data, depth, min_rows, price))
    assert min(len(model.reach(node, data).positions) for node in range(len(model.tree))) >= min_rows


@pytest.mark.parametrize(
    ("name", "depth", "fewest", "greedy"),
    [("iris", 3, 1, 4), ("diabetes", 2, 171, 175), ("diabetes", 3, 151, 172), ("glass", 3, 45, 60)],
)
def test_it_has_the_errors_that_contree_finds(name, depth, fewest, greedy):
    data = sample(name)
    model = explorer.learner(f"OptimalTree -depth {depth} -time 1000").fit(data)
    by_stage = [errors(model.stage(n, data, Progress()).model, data) for n in range(model.stages.total)]
    assert (by_stage[0], by_stage[-1]) == (greedy, fewest) and (np.diff(by_stage) < 0).all()
    with thread_limit(1):
        assert str(explorer.learner(f"OptimalTree -depth {depth} -time 1000").fit(data)) == str(model)


def test_at_its_limit_or_when_asked_it_keeps_the_best_so_far_and_says_so():
    data, progress = sample("credit-g"), Progress()
    threading.Timer(0.3, progress.finish_early).start()
    for model in (
        explorer.learner("OptimalTree -depth 6 -time 1000").fit(data, progress),
        explorer.learner("OptimalTree -depth 6 -time 0.05").fit(data),
    ):
        assert "Unproved" in str(model) and "unproved" in model.notes(data)[0]
        assert model.lower_bound <= errors(model, data) <= 300


def test_a_gap_can_be_the_test():
    data = table({"x": [1.0, 2.0, 3.0, None, None], "class": list("aaabb")})
    assert "x is missing: b (2.0)" in str(explorer.learner("OptimalTree").fit(data))
