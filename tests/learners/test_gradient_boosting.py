"""Gradient boosting, against its formulas worked out in plain NumPy."""

import numpy as np
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.core.system.threads import thread_limit
from explorer.data.fold_keys import FoldKeys
from explorer.learners.boosting.rounds import divisions
from tests.sparse_support import awkward_table, stored_sparsely, treat_small_tables_as_large
from tests.support import sample, table


def plain_step(columns, gradients, hessians, l2):
    """What the best stump adds to each row's score."""

    def step(rows):
        return -gradients[rows].sum() / (hessians[rows].sum() + l2)

    sides = [column <= value for column in columns for value in np.unique(column)[:-1]]
    left = max(sides, key=lambda own: -sum(step(side) * gradients[side].sum() for side in (own, ~own)))
    return np.where(left, step(left), step(~left))


@pytest.mark.parametrize("is_numeric", [True, False])
def test_each_round_takes_newtons_step_at_the_best_cut(is_numeric):
    random = np.random.default_rng(0)
    columns = random.integers(40, size=(3, 300)) * 1.0
    signal = np.sin(columns[0] / 6) + columns[1] / 30 + random.normal(0, 0.3, 300)
    data = table(
        {
            **dict(zip("abc", columns, strict=True)),
            "class": signal if is_numeric else np.where(signal > 1, "p", "q").tolist(),
        }
    )
    y = data.target
    scores = np.full(300, y.mean() if is_numeric else np.log(y.mean() / (1 - y.mean())))
    for _ in range(5):
        p = scores if is_numeric else 1 / (1 + np.exp(-scores))
        scores = scores + 0.5 * plain_step(columns, p - y, np.ones(300) if is_numeric else p * (1 - p), 2.0)
    model = explorer.learner("GradientBoosting -I 5 -L 0.5 -leaves 2 -l2 2 -P 100 -cuts 0").fit(data)
    np.testing.assert_allclose(model.scores(data, Progress())[:, 0], scores, atol=1e-4)


@pytest.mark.parametrize("name", ["segment-challenge", "cpu"])
def test_its_defaults_beat_a_tree_whatever_the_threads(name):
    boosting, data = explorer.learner("GradientBoosting"), sample(name)
    runs = [explorer.cross_validate(each, data, folds=3) for each in (boosting, explorer.learner("REPTree"))]
    assert runs[0].rmse < 0.9 * runs[1].rmse
    with thread_limit(1):
        np.testing.assert_array_equal(
            explorer.cross_validate(boosting, data, folds=3).predictions.distribution,
            runs[0].predictions.distribution,
        )


def test_it_stops_early_on_noise():
    random = np.random.default_rng(0)
    data = table(
        {"x": random.random(600), "y": random.random(600), "class": random.choice(list("ab"), 600).tolist()}
    )
    assert np.abs(explorer.learner("GradientBoosting").fit(data).predict_proba(data) - 0.5).max() < 0.15


def test_a_monotone_constraint_holds_for_every_row():
    data = sample("diabetes")
    for options, is_monotone in (("", False), ("-increasing age -decreasing pres", True)):
        model = explorer.learner(f"GradientBoosting -I 200 {options}").fit(data)
        age, pres = (
            explorer.partial_dependence(model, data, name).predictions[:, :, 1] for name in ("age", "pres")
        )
        assert (np.diff(age, axis=0) >= -1e-12).all() == (np.diff(pres, axis=0) <= 1e-12).all() == is_monotone


def test_labels_and_gaps_are_taken_as_they_are():
    shops = [f"shop {number % 40}" for number in range(800)]
    x = [None if number % 7 == 0 else float(number % 5) for number in range(800)]
    answers = ["yes" if number % 40 % 3 == 0 or number % 7 == 0 else "no" for number in range(800)]
    data = table({"shop": shops, "x": x, "class": answers})
    assert explorer.learner("GradientBoosting -leaves 3").fit(data).predict(data).tolist() == answers


def test_a_sparse_table_gives_the_same_model(monkeypatch):
    learner, dense = explorer.learner("GradientBoosting -I 20 -cuts 0"), awkward_table()
    expected = learner.fit(dense).predict_proba(dense)
    treat_small_tables_as_large(monkeypatch)
    np.testing.assert_allclose(learner.fit(stored_sparsely(dense)).predict_proba(dense), expected, atol=1e-9)


def test_the_rows_that_choose_the_rounds_follow_groups():
    data = sample("diabetes")
    groups = data.row_ids // 8
    for part in divisions(
        data.with_fold_keys(FoldKeys.of_groups(data.row_ids, groups * 1.0)), 4, 1, Progress()
    ):
        assert part.held_out.any() and not set(groups[part.training]) & set(groups[part.held_out])
