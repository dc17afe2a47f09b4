from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import explorer
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.data.folds import cross_validation_folds
from explorer.learners.sections import Chart
from tests.learners.trees.tables import mixed
from tests.support import sample, table

AS_RPART = "CART -M 7 -min-split 20"
"""The figures from rpart below are for cp = 0, minsplit = 20 and minbucket = 7."""


def sequence_of(model, data):
    splits, risks = model.sequence.leaf_counts - 1, (model.sequence.risks * len(data)).round()
    return dict(zip(splits.tolist(), risks.tolist(), strict=True))


@pytest.mark.parametrize(
    ("name", "options", "risks"),
    [
        ("iris", "", {0: 100, 1: 50, 2: 6}),
        ("glass", "", {0: 138, 2: 81, 3: 71, 4: 63, 5: 58, 7: 49, 9: 46}),
        ("labor", "", {0: 20, 1: 9, 2: 7}),
        ("breast-cancer", "", {0: 85, 2: 68, 4: 64, 7: 60, 8: 59}),
        (
            "diabetes",
            "-rpart-sequence",
            {0: 268, 1: 203, 2: 175, 5: 161, 9: 145, 12: 132, 15: 123, 16: 121, 21: 113, 23: 111, 27: 110},
        ),
        (
            "diabetes",
            '-rpart-sequence -cost-matrix "[0 1; 3 0]"',
            {
                0: 500,
                1: 374,
                3: 296,
                4: 281,
                7: 251,
                8: 242,
                10: 232,
                16: 201,
                19: 192,
                24: 179,
                28: 169,
                31: 165,
            },
        ),
    ],
)
def test_rparts_pruning_sequence(name, options, risks):
    assert sequence_of(explorer.learner(f"{AS_RPART} {options}").fit(sample(name)), sample(name)) == risks


@pytest.mark.parametrize(
    ("name", "importance"),
    [
        ("iris", {3: 88.969, 2: 81.345, 0: 54.096, 1: 35.013}),
        ("diabetes", {1: 88.714, 5: 46.15, 7: 31.156, 2: 26.355}),
        ("vote", {3: 171.827, 2: 116.524, 4: 112.61, 7: 103.873}),
        ("labor", {1: 10.638, 10: 4.756, 2: 2.128}),
        ("credit-g", {0: 54.853, 4: 44.633, 3: 37.33, 1: 27.599}),
        ("cpu", {2: 3207272.772, 1: 1416801.584, 3: 1238005.277, 4: 1169971.243}),
    ],
)
def test_rparts_importance_and_so_its_surrogates(name, importance):
    largest = explorer.learner(AS_RPART).fit(sample(name)).stage(0, sample(name), Progress()).model
    assert largest.importance()[list(importance)] == pytest.approx(list(importance.values()), abs=1e-3)


def test_a_row_follows_the_surrogates_and_then_the_majority():
    columns = {"x": [1, 2, 3, 4, 5, 6, 7], "mirror": [9, 8, 7, 3, 2, 1, 0], "class": list("aaabbbb")}
    model = explorer.learner("CART -U").fit(table(columns))
    assert model.why(0, table(columns), Progress())[-1].rows == (("mirror > 5", 1.0, 1.0),)
    assert list(model.predict(table({"x": [None] * 3, "mirror": [8, 1, None]}))) == ["a", "b", "b"]


@pytest.mark.parametrize("classes", [0, 3])
def test_each_subtree_is_the_best_at_its_alphas(classes):
    data = mixed(4, rows=300, classes=classes, weighted=True)
    model = explorer.learner("CART -N 2").fit(data)
    grown, sequence = model.grown, model.sequence
    assert len(sequence.alphas) > 10
    for index, alpha in enumerate([*sequence.typical_alphas()[:-1], 2 * sequence.alphas[-1]]):
        least = grown.error / grown.weight[0] + alpha
        for node in np.flatnonzero(grown.branch_count)[::-1]:
            least[node] = min(least[node], least[grown.children(node)].sum())
        subtree = model.stage(index, data, Progress()).model.tree
        assert subtree.leaf_count == sequence.leaf_counts[index]
        assert subtree.error[subtree.branch_count == 0].sum() / grown.weight[0] == pytest.approx(
            sequence.risks[index]
        )
        assert sequence.risks[index] + alpha * subtree.leaf_count == pytest.approx(least[0], rel=1e-9)


def test_the_errors_are_those_of_pruning_each_folds_tree():
    data, learner = sample("glass"), explorer.learner("CART -N 3")
    model = learner.fit(data)
    wrong = np.zeros(len(model.errors))
    for fold in cross_validation_folds(data, 3, 1):
        training, test = data.take(fold.training()), data.take(fold.test())
        own = learner.fit(training)
        for index, alpha in enumerate(model.sequence.typical_alphas()):
            pruned = own.stage(
                np.searchsorted(own.sequence.alphas, alpha, "right") - 1, training, Progress()
            ).model
            wrong[index] += (pruned.votes(test, Progress()) != test.classes).sum()
    rates = wrong / len(data)
    assert model.errors == pytest.approx(rates)
    assert model.standard_errors == pytest.approx(np.sqrt(rates * (1 - rates) / len(data)))


def test_error_falls_then_rises_and_one_standard_error_picks_a_smaller_tree():
    data = sample("diabetes")
    model, cautious = explorer.learner("CART").fit(data), explorer.learner("CART -A").fit(data)
    chart = model.working(data, Progress())[0]
    assert isinstance(chart, Chart) and chart.of_stages and chart.marked_x == model.tree.leaf_count
    assert model.errors[0] > model.errors[model.chosen] == model.errors.min() < model.errors[-1]
    limit = model.errors[model.chosen] + model.standard_errors[model.chosen]
    assert cautious.errors[cautious.chosen] <= limit < cautious.errors[cautious.chosen + 1 :].min()


@pytest.mark.parametrize(("classes", "peer"), [(0, DecisionTreeRegressor), (3, DecisionTreeClassifier)])
def test_scikit_learn_grows_the_same_tree(classes, peer):
    data = mixed(5, rows=1500, classes=classes, labels=(), weighted=True)
    x = data.values[:-1].T
    theirs = peer(min_samples_leaf=15, max_depth=5).fit(x, data.target, data.weights)
    ours = explorer.learner("CART -U -M 15 -depth 5").fit(data)
    assert len(ours.tree) == theirs.tree_.node_count
    expected = theirs.predict_proba(x) if classes else theirs.predict(x)[:, None]
    assert ours.distribution(data, Progress()) == pytest.approx(expected)


def test_scikit_learn_prunes_a_regression_tree_at_the_same_alphas():
    data = mixed(6, rows=400, classes=0, labels=())
    path = DecisionTreeRegressor(min_samples_leaf=10).cost_complexity_pruning_path(
        data.values[:-1].T, data.target
    )
    sequence = explorer.learner("CART -M 10 -N 2").fit(data).sequence
    assert sequence.alphas == pytest.approx(path.ccp_alphas)
    assert sequence.risks == pytest.approx(path.impurities)


def test_the_shortcut_for_many_labels_comes_close_to_the_best_subset():
    shares = []
    for seed in range(4):
        data = mixed(seed, rows=600, classes=5, labels=(15,), numeric=0)
        counts = np.zeros((15, 5))
        np.add.at(counts, (data.column(0).astype(int), data.classes), 1)
        left = (np.arange(1, 2**14)[:, None] >> np.arange(15) & 1) @ counts
        best = max(
            sum((side**2).sum(axis=1) / side.sum(axis=1) for side in (left, counts.sum(axis=0) - left))
        )
        model = explorer.learner("CART -U -depth 1").fit(data)
        went_left = np.isin(np.arange(600), model.reach(1, data).positions)
        sides = [data.take(side).class_weights() for side in (went_left, ~went_left)]
        found = sum((side**2).sum() / side.sum() for side in sides) - (counts.sum(axis=0) ** 2).sum() / 600
        shares.append(found / (best - (counts.sum(axis=0) ** 2).sum() / 600))
    assert min(shares) > 0.98


def test_leaves_take_the_class_of_least_cost():
    data = table({"x": [1] * 4, "class": list("aaab")})
    model = explorer.learner('CART -cost-matrix "[0 1; 5 0]"').fit(data)
    assert (model.predict(data)[0], model.outcome_text(0)) == ("b", "b")
    assert model.predict_proba(data)[0].tolist() == [0.75, 0.25]
    with pytest.raises(UnsuitableData, match="3 classes"):
        model.learner.fit(sample("iris"))


def test_nothing_left_over_in_memory_is_saved_with_a_tree(monkeypatch):
    def littered(shape, dtype=float):
        array = np.zeros(shape, dtype)
        array.reshape(-1).view(np.uint8)[:] = 0x4D
        return array

    data, learner = mixed(1, missing=0.1), explorer.learner("CART -U")
    usual = learner.fit(data).tree
    monkeypatch.setattr(
        "explorer.learners.trees.builder.subtree.np", SimpleNamespace(**vars(np) | {"empty": littered})
    )
    tree = learner.fit(data).tree
    assert len(tree.surrogates)
    for part in ("nodes", "surrogates", "sides", "cells"):
        assert np.array_equal(getattr(tree, part), getattr(usual, part))
