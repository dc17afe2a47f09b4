import itertools
import math
import threading
import tracemalloc

import numpy as np
import pytest
from scipy.sparse import random_array
from scipy.special import expit, softmax

import explorer
from explorer.core.errors import Cancelled, DataError, OptionError, UnsuitableData
from explorer.core.progress import Progress
from explorer.core.system.threads import thread_limit
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.evaluation.explanation.shapley import boosted_trees
from explorer.learners.registry import LEARNERS
from explorer.learners.trees.structure.routing import row_branches
from explorer.learners.trees.user_tree import UserTree
from tests.sparse_support import awkward_table, stored_sparsely, treat_small_tables_as_large
from tests.support import sample, suitable_samples, table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def model_of(spec, data, *steps):
    return explorer.evaluate(
        explorer.learner(spec), data, explorer.TrainingSet(), explorer.recipe(*steps)
    ).model


def predictions(model, data):
    return model.distribution(model.conform(data).data, Progress())


def assert_adds_up(found, model, data):
    expected = predictions(model, data)[found.rows]
    np.testing.assert_allclose(found.base + found.values.sum(axis=1), expected, rtol=1e-9, atol=1e-9)


def mixed_table(classes, rows=120, missing=0.15):
    """Two numbers and two labels that act together, and a column of noise."""
    random = np.random.default_rng(0)
    values = np.vstack([random.normal(size=(3, rows)), random.integers(4, size=(2, rows))])
    score = (
        values[0] * values[1] + values[0] + (values[3] % 2) * (values[4] - 1) + random.normal(size=rows) / 4
    )
    target = np.digitize(score, [0.3, -0.5][: classes - 1]) if classes else score
    values[random.random(values.shape) < missing] = np.nan
    attributes = [*map(Attribute, "xyz"), *(Attribute(name, "nominal", tuple("abcd")) for name in "uv")]
    attributes.append(Attribute("class", "nominal" if classes else "numeric", tuple("pqr"[:classes])))
    weights = random.integers(1, 4, rows)
    return Dataset.build(Schema.with_last_as_class(tuple(attributes)), np.vstack([values, target]), weights)


def brute_force(worth, count):
    """Shapley's definition: each player's gain, averaged over all the sets of other players."""
    sets = [frozenset(s) for size in range(count + 1) for s in itertools.combinations(range(count), size)]
    worths = {known: worth(known) for known in sets}
    return np.array(
        [
            sum(
                (worths[known | {player}] - worths[known]) / (count * math.comb(count - 1, len(known)))
                for known in sets
                if player not in known
            )
            for player in range(count)
        ]
    )


def tree_worth(tree, leaf_value, row, players):
    """The prediction when a row is shared among the branches of each test on an unknown player."""
    branches = {
        node: row_branches(tree.routes, node, row.store.dense(), row.rows)[0]
        for node in np.flatnonzero(tree.branch_count).tolist()
    }

    def worth(known, node=0):
        children = tree.children(node)
        if not children:
            return leaf_value(node)
        if players[tree.attribute[node]] in known and branches[node] >= 0:
            return worth(known, children[branches[node]])
        return sum(tree.weight[child] / tree.weight[node] * worth(known, child) for child in children)

    return worth


def tree_values(model, row, players):
    tree = model.tree

    def leaf_value(node):
        basis = tree.nodes["basis"][node]
        weights = tree.class_weights(basis) + model.smoothing
        return weights / weights.sum() if tree.class_count else tree.prediction[[basis]]

    return brute_force(tree_worth(model.routing, leaf_value, row, players), max(players) + 1)


@pytest.mark.parametrize(
    ("spec", "classes"),
    [
        ("J48 -U", 3), ("J48 -A -B", 2), ("CART -U", 3), ("CART -U", 0), ("REPTree", 0), ("REPTree -I 1", 2),
        ("DecisionStump", 2), ("RandomForest -I 3", 3), ("RandomForest -I 2", 0), ("Bagging -I 2", 2),
    ],
)  # fmt: skip
def test_tree_contributions_equal_brute_force(spec, classes):
    data = mixed_table(classes)
    model = explorer.learner(spec).fit(data)
    found = explorer.explain(model, data)
    assert found.errors is None and found.raw is None and np.isnan(data.values[:, :4]).any()
    assert_adds_up(found, model, data)
    for row in range(4):
        each = [tree_values(tree, data.take([row]), range(5)) for tree in model.members or [model]]
        np.testing.assert_allclose(found.values[row], np.mean(each, axis=0), atol=1e-12)


def boosted_worth(model, tree, row):
    nodes, bins = model.trees.nodes_of(tree), model.binning.bins(row)[:, 0]

    def worth(known, number=0):
        node = nodes[number]
        if node["column"] < 0:
            return node["value"]
        children = [int(node["first_child"]), int(node["first_child"]) + 1]
        if model.binning.attributes[node["column"]] not in known:
            return np.average([worth(known, child) for child in children], weights=nodes["weight"][children])
        bin = int(bins[node["column"]])
        if node["label_set"] >= 0:
            return worth(
                known,
                children[np.unpackbits(model.trees.label_sets[node["label_set"]], bitorder="little")[bin]],
            )
        return worth(known, children[int(bin > node["cut"]) if bin else node["missing_branch"]])

    return worth


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_boosted_scores_equal_brute_force(classes, monkeypatch):
    monkeypatch.setattr(boosted_trees, "_TREES_IN_A_GROUP", 2)
    data = mixed_table(classes)
    model = explorer.learner("GradientBoosting -I 3 -L 0.5 -leaves 8 -folds 1").fit(data)
    found, outputs = explorer.explain(model, data), len(model.start)
    assert found.errors is None and (found.raw is None) == (classes == 0)
    assert_adds_up(found, model, data)
    for row in range(3):
        each = [
            brute_force(boosted_worth(model, tree, data.take([row])), 5) for tree in range(len(model.trees))
        ]
        exact = np.reshape(each, (-1, outputs, 5)).sum(axis=0).T
        exact -= exact.mean(axis=1, keepdims=True) * (classes == 3)
        np.testing.assert_allclose((found.raw or found).values[row, :, -outputs:], exact, atol=1e-12)


def test_the_columns_made_from_one_attribute_are_one_player():
    data = mixed_table(3)
    model = model_of("J48 -U", data, "Rename -C x -N renamed", "NominalToBinary", "Standardize")
    found, prepared = (
        explorer.explain(model, data),
        model.transform.apply(model.conform(data).data, Progress()),
    )
    assert found.names == list("xyzuv") and found.errors is None
    for row in range(3):
        expected = tree_values(model.inner, prepared.take([row]), [0, 1, 2, *[3] * 4, *[4] * 4])
        np.testing.assert_allclose(found.values[row], expected, atol=1e-12)


def test_a_path_through_very_many_attributes_stays_exact():
    count = 90
    attributes = (*(Attribute(f"x{j}") for j in range(count)), Attribute("y"))
    data = Dataset.build(
        Schema.with_last_as_class(attributes), np.vstack([np.eye(count), np.arange(count) % 2])
    )
    model = explorer.learner("RandomTree -K 90").fit(data)
    assert len(model.used_attributes) > 32
    assert_adds_up(explorer.explain(model, data), model, data)


def background_worth(predict, row, background):
    """The mean prediction when the unknown attributes take their values from the background."""

    def worth(known):
        values = background.values.copy()
        values[list(known)] = row.values[list(known)]
        return np.average(predict(Dataset.build(row.schema, values)), axis=0, weights=background.weights)

    return worth


def test_linear_regression_equals_brute_force_whatever_the_other_rows():
    data = mixed_table(0)
    model = explorer.learner("LinearRegression -S 1").fit(data)
    for row in range(3):
        worth = background_worth(lambda rows: predictions(model, rows), data.take([row]), data)
        found = explorer.explain(model, data.take([row]))
        np.testing.assert_allclose(found.values[0], brute_force(worth, 5), atol=1e-9)


def test_logistic_has_exact_log_odds_and_keeps_their_proportions():
    data = mixed_table(2)
    model = explorer.learner("Logistic").fit(data)
    found = explorer.explain(model, data, [0, 1])

    def log_odds(rows):
        return np.log(predictions(model, rows) / predictions(model, rows)[:, ::-1])

    exact = brute_force(background_worth(log_odds, data.take([0]), data), 5)
    np.testing.assert_allclose(found.raw.values[0], exact, atol=1e-9)
    np.testing.assert_allclose(expit(found.raw.prediction), found.prediction)
    slopes = found.values[0] / exact
    assert slopes.min() > 0 and np.ptp(slopes) < 1e-9


def test_scores_of_several_classes_give_the_probabilities_even_far_away_or_with_an_absent_class():
    data = sample("iris")
    far = data.with_values(data.schema, data.values * np.array([[1e6], [-1e3], [1], [1e9], [1]]))
    for training in (data, data.take(slice(50, None))):
        model = explorer.learner("Logistic").fit(training)
        for rows in (data, far):
            found = explorer.explain(model, rows)
            assert_adds_up(found, model, rows)
            np.testing.assert_allclose(found.values.sum(axis=2), 0, atol=1e-9)
    found = explorer.explain(explorer.learner("Logistic").fit(data), data)
    np.testing.assert_allclose(softmax(found.raw.prediction, axis=1), found.prediction, atol=1e-12)


def test_a_logarithm_has_exact_values_that_are_rescaled_to_the_original_units():
    data = sample("cpu")
    model = model_of("LogClass -W LinearRegression", data, "Normalize")
    found = explorer.explain(model, data)
    assert found.errors is None
    assert_adds_up(found, model, data)
    np.testing.assert_allclose(np.exp(found.raw.prediction), found.prediction)


def test_a_linear_machine_has_exact_outputs_and_sampled_votes():
    data = mixed_table(2)
    model = explorer.learner("SMO").fit(data)
    found = explorer.explain(model, data, slice(20))
    assert found.errors is not None and found.raw.errors is None
    outputs = found.raw.prediction
    np.testing.assert_allclose(abs(outputs[:, 0]), abs(model.margin(data, Progress())[:20]))
    assert np.array_equal(outputs.argmax(axis=1), found.prediction.argmax(axis=1))


def test_sampled_values_lie_about_their_standard_errors_from_brute_force():
    data = mixed_table(2)
    model = explorer.learner("NaiveBayes").fit(data)
    worths = (background_worth(lambda rows: predictions(model, rows), data.take([r]), data) for r in range(4))
    exact = np.array([brute_force(worth, 5) for worth in worths])
    runs = [explorer.explain(model, data, range(4), seed=seed) for seed in range(20)]
    distances = np.array([(found.values - exact) / found.errors for found in runs])
    assert 0.5 < np.sqrt(np.mean(distances**2)) < 1.3
    closer = explorer.explain(model, data, range(4), samples=5000)
    np.testing.assert_allclose(closer.values, exact, atol=0.005)


def _every_learner():
    for learner in (owner() for owner in LEARNERS.classes()):
        if learner.scheme_name() != "Auto":  # it searches for seconds, and its blend is sampled like Vote
            smaller = {field: 5 for field in ("iterations", "epochs") if getattr(learner, field, 0) > 10}
            names = suitable_samples(learner)
            for name in {names[0], names[-1]}:
                yield pytest.param(learner.replace(**smaller), name, id=f"{learner.scheme_name()}-{name}")


@pytest.mark.parametrize(("learner", "name"), sorted(_every_learner(), key=lambda case: case.id))
def test_contributions_add_up_for_every_learner(learner, name):
    data = sample(name)
    model = learner.fit(data)
    found = explorer.explain(model, data, slice(None, None, 5), samples=4)
    assert found.values.shape == (len(found.rows), len(data.attributes) - 1, data.schema.class_count)
    assert_adds_up(found, model, data)
    unused = sorted(set(data.schema.predictors) - model.used_attributes)
    assert not found.values[:, unused].any()


@pytest.mark.parametrize(
    ("spec", "classes", "steps", "is_exact"),
    [
        ("J48", 3, ["Remove -R 1", "Discretize", "Resample"], True),
        ("J48", 3, ["AddID"], False),
        ("CART -U", 0, ['AddExpression -N xy -E "x * y"'], False),
        ("CART -U", 0, ['AddExpression -N square -E "x * x"'], True),
        ("GradientBoosting -I 5", 2, ["NominalToBinary"], True),
        ("Logistic", 3, ["PrincipalComponents"], False),
        ("Logistic", 3, ["MergeLabels -L 1,2 -N other", "SelectAttributes -N 2"], True),
        ("NaiveBayes", 2, ["AddCluster"], False),
        ("CostSensitiveClassifier -cost-matrix '[0 1; 3 0]' -W J48", 2, ["Normalize"], True),
        ("CostSensitiveClassifier -M -cost-matrix '[0 1; 3 0]' -W J48", 2, [], False),
        ("Bagging -I 3 -W Id3", 2, ["ReplaceMissingValues", "Discretize"], False),
    ],
)
def test_contributions_are_in_the_files_attributes_after_any_recipe(spec, classes, steps, is_exact, tmp_path):
    data = mixed_table(classes)
    explorer.save_model(model_of(spec, data, *steps), tmp_path / "saved.fantail-model")
    model, new = explorer.load_model(tmp_path / "saved.fantail-model"), data.select([4, 3, 2, 1, 0])
    found = explorer.explain(model, new, range(10), samples=4)
    assert found.names == list("xyzuv") and (found.errors is None) == is_exact
    assert_adds_up(found, model, new)
    assert np.array_equal(found.values, explorer.explain(model, data, range(10), samples=4).values)


def test_a_class_that_is_not_last_is_left_out():
    data = mixed_table(0).with_class("y")
    found = explorer.explain(explorer.learner("REPTree").fit(data), data)
    assert found.names == ["x", "z", "u", "v", "class"]


def test_a_region_reads_two_attributes_and_is_sampled():
    data = sample("iris")
    model = UserTree(regions=("root petallength petalwidth 0,0 4,0 0,2",)).fit(data)
    found = explorer.explain(model, data, [0])
    assert found.errors is not None and (found.values[0, :, 0] != 0).tolist() == [False, False, True, True]


TEXTS = ["good fine day", "bad sad day", "fine and good", "sad and bad", None, "bad bad"] * 3


def texts(values, lengths=None):
    data = table(
        {"text": values, "length": lengths or range(len(values)), "c": (list("ababab") * 3)[: len(values)]}
    )
    return data.with_schema(
        Schema((Attribute("text", "string", data.attributes[0].labels), *data.attributes[1:]), 2)
    )


@pytest.mark.parametrize("spec", ["NaiveBayesMultinomial", "Logistic", "J48", "IBk"])
def test_the_words_of_a_text_count_together(spec):
    data, new = texts(TEXTS), texts(["a good new text", "so bad and sad"])
    model = model_of(spec, data, "StringToWordVector")
    found = explorer.explain(model, new, background=data)
    assert found.names == ["text", "length"] and found.values[0, 0, 0] > 0 > found.values[1, 0, 0]
    assert_adds_up(found, model, new)


def test_a_background_is_matched_by_name_and_label():
    data = sample("weather.nominal")
    model, frame = explorer.learner("NaiveBayes").fit(data), data.to_pandas().astype(str)
    new = explorer.from_pandas(frame.iloc[[2], [3, 2, 1, 0]])
    found = explorer.explain(model, new, background=data)
    np.testing.assert_allclose(found.values, explorer.explain(model, data, [2]).values, atol=1e-12)


def test_a_lone_row_is_not_compared_with_itself():
    data = sample("iris")
    model = explorer.learner("NaiveBayes").fit(data)
    found = explorer.explain(model, data.take([0]))
    assert "blank row" in found.method and (found.values[0, :, 0] > 0).all()
    np.testing.assert_allclose(found.base, 1 / 3)


@pytest.mark.parametrize("spec", ["Logistic", "IBk -K 5", "J48", "GradientBoosting -I 5"])
def test_sparse_tables_give_the_values_of_dense_ones(spec, monkeypatch):
    data = awkward_table()
    model = explorer.learner(spec).fit(data)
    expected = explorer.explain(model, data, range(20), samples=4)
    treat_small_tables_as_large(monkeypatch)
    found = explorer.explain(model, stored_sparsely(data), range(20), samples=4)
    assert expected.values.any()
    np.testing.assert_allclose(found.values, expected.values, atol=1e-9)


def wide_table(rows, words):
    values = random_array((words, rows), density=10 / words, rng=0).tolil()
    values[-1] = np.arange(rows) % 2
    attributes = (*(Attribute(f"w{j}") for j in range(words - 1)), Attribute("c", "nominal", ("a", "b")))
    return Dataset.build(Schema.with_last_as_class(attributes), values.tocsr())


def test_a_wide_table_is_never_made_dense():
    data = wide_table(20_000, 8000)
    model = explorer.learner("NaiveBayesMultinomial").fit(data)
    with pytest.raises(UnsuitableData, match="fewer rows"):
        explorer.explain(model, data)
    vote = explorer.learner("Vote -B NaiveBayesMultinomial").fit(data)
    tracemalloc.start()
    try:
        found = [explorer.explain(each, data, [3, 4]) for each in (model, vote)]
        assert tracemalloc.get_traced_memory()[1] < 60e6  # the dense table has 1,280 MB
    finally:
        tracemalloc.stop()
    assert_adds_up(found[0], model, data)
    assert_adds_up(found[1], vote, data)


@pytest.mark.parametrize("spec", ["RandomForest -I 5", "Logistic", "NaiveBayes"])
def test_a_rows_values_depend_on_neither_the_threads_nor_the_other_chosen_rows(spec):
    data = mixed_table(3)
    model, progress = explorer.learner(spec).fit(data), Progress()
    found = explorer.explain(model, data, samples=4, progress=progress)
    assert progress.fraction == 1
    with thread_limit(1):
        assert np.array_equal(explorer.explain(model, data, samples=4).values, found.values)
    for rows in (7, [-1, 7, 7], slice(3, 6), np.arange(120) % 50 == 0, []):
        part = explorer.explain(model, data, rows, samples=4)
        assert part.rows.tolist() == np.atleast_1d(np.arange(120)[rows]).tolist()
        np.testing.assert_allclose(part.values, found.values[part.rows], atol=1e-14)


@pytest.mark.parametrize("spec", ["RandomForest", "NaiveBayes"])
def test_it_stops_part_way(spec):
    data, progress = mixed_table(3), Progress()
    model, timer = explorer.learner(spec).fit(data), threading.Timer(0.1, progress.cancel)
    timer.start()
    with pytest.raises(Cancelled):
        explorer.explain(model, data, np.arange(200_000) % 120, progress=progress)
    assert progress.fraction < 1


def test_mistakes_are_explained():
    data = sample("iris")
    for spec in ("J48", "NaiveBayes"):
        model = explorer.learner(spec).fit(data)
        with pytest.raises(DataError, match=r"no column named .*'petalwidth'"):
            explorer.explain(model, data.select([0, 1, 2]))
    for rows in ([150], [1.5], [True], "first"):
        with pytest.raises(OptionError, match="positions"):
            explorer.explain(model, data, rows)
    with pytest.raises(OptionError, match="samples"):
        explorer.explain(model, data, samples=1)
    with pytest.raises(UnsuitableData, match="background has no row"):
        explorer.explain(model, data, background=data.take([]))
