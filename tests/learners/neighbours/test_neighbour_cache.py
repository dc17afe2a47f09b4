"""Neighbours that are kept from one test for the next, against searches on a table that has kept nothing."""

import pickle
import weakref

import numpy as np
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.evaluation.testbed import Testbed
from explorer.learners import fit_cache
from explorer.learners.neighbours import cache
from explorer.learners.neighbours.ibk import IBk
from explorer.learners.neighbours.search.index import Index
from tests.support import fresh, sample, table


def held_out(learner, data, seed=1):
    return explorer.cross_validate(learner, data, folds=3, seed=seed).predictions.distribution


@pytest.fixture
def searches(monkeypatch):
    """The k of each search that is made."""
    made, search = [], Index.search
    monkeypatch.setattr(Index, "search", lambda *given: made.append(given[2]) or search(*given))
    return made


@pytest.mark.parametrize("name", ["iris", "labor", "vote", "cpu"])
def test_no_test_depends_on_those_before_it(name):
    data, random = fresh(sample(name)), np.random.default_rng(0)
    others = ["-distance manhattan", "-dont-normalize", "-cumulative-ranges", "-W 30", "-X", "", "", ""]
    others += ["-attribute-weights", "-row-weights", "-prototypes"] * (name != "cpu")
    for _ in range(60):
        options = random.choice([1, 2, 5, 30, 500]), random.choice(["", "-I", "-F"]), random.choice(others)
        learner, seed = explorer.learner("IBk -K {} {} {}".format(*options)), int(random.integers(1, 3))
        rows = data.with_weights(random.uniform(0.5, 2, len(data))) if random.random() < 0.3 else data
        rows = rows.with_class(0) if name == "vote" and random.random() < 0.3 else rows
        np.testing.assert_array_equal(held_out(learner, rows, seed), held_out(learner, fresh(rows), seed))


def test_a_crowd_beyond_the_k_nearest_changes_no_vote():
    data = table({"x": [0, 0.1, 0.2] * 3 + [5] * 900, "class": ["a", "b", "c"] * 303})
    held_out(IBk(20), data)
    np.testing.assert_array_equal(held_out(IBk(3, "inverse"), data), held_out(IBk(3, "inverse"), fresh(data)))


def test_a_sweep_searches_once_for_each_fold_and_the_training_rows(searches):
    explorer.sweep(IBk(), Testbed(fresh(sample("diabetes")), explorer.CrossValidation()), "KNN")
    assert searches == [100] * 11


def test_raising_k_step_by_step_seldom_searches(searches):
    data = fresh(sample("diabetes"))
    for k in range(1, 101):
        IBk(k, "inverse" if k % 2 else "none").fit(data).test_distribution(data, Progress())
    assert searches == [1, 18, 52, 120]


def test_all_tables_share_one_allowance(monkeypatch, searches):
    monkeypatch.setattr(fit_cache, "MOST_BYTES", 500_000)
    tables = [fresh(sample("diabetes")) for _ in range(3)]
    for data in tables:
        for seed in range(6):
            held_out(IBk(10), data, seed)
            assert 0 < sum(each.size for each in fit_cache._caches) <= 500_000
    searches.clear()
    held_out(IBk(10), tables[-1], 5)
    assert not searches
    held_out(IBk(10), tables[0], 5)
    assert len(searches) == 3


@pytest.mark.parametrize("k", [1, 100])
def test_lists_that_are_too_long_are_used_but_not_kept(monkeypatch, searches, k):
    data = table({"id": [f"row {n}" for n in range(300)], "class": ["a", "b", "b"] * 100})  # all rows tie
    expected = held_out(IBk(k), fresh(data))
    monkeypatch.setattr(cache, "MOST_BYTES", 200_000)
    for _ in range(2):
        np.testing.assert_array_equal(held_out(IBk(k), data), expected)
    assert len(searches) == 9


def test_a_model_holds_neither_the_table_nor_its_neighbours():
    data = fresh(sample("iris"))
    model = IBk(3).fit(data)
    expected = model.test_distribution(data, Progress())
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(model)).test_distribution(data, Progress()), expected
    )
    kept = weakref.ref(data.store.derived("fit cache", list))
    del data
    assert kept() is None
