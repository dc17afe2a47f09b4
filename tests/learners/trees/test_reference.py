"""J48 and CART give the trees of the plain implementations."""

import numpy as np
import pytest

import explorer
from explorer.learners.trees.cart import CART
from explorer.learners.trees.j48 import J48
from explorer.learners.trees.reference import c45, cart
from tests.learners.trees.tables import mixed
from tests.support import sample

VARIANTS = [{}, {"missing": 0.15}, {"weighted": True}, {"missing": 0.15, "weighted": True}]


def assert_same_as_j48(data, unseen, **options):
    plain = c45.fit(
        data, options.get("confidence", 0.25), options.get("min_rows", 2), "unpruned" not in options
    )
    model = J48(**options).fit(data)
    assert c45.text(plain).strip() == model.outline()
    probabilities = [c45.predict(plain, unseen.take([row])) for row in range(len(unseen))]
    np.testing.assert_allclose(model.predict_proba(unseen), probabilities, atol=1e-9)


@pytest.mark.parametrize("name", ["weather.nominal", "weather.numeric", "contact-lenses", "iris"])
def test_j48_on_the_samples(name):
    data = sample(name)
    assert_same_as_j48(data, data)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("options", [{}, {"unpruned": True}, {"confidence": 0.05, "min_rows": 1}])
@pytest.mark.parametrize("seed", range(3))
def test_j48_on_random_tables(variant, options, seed):
    assert_same_as_j48(mixed(seed, **variant), mixed(seed + 10, rows=30, missing=0.2), **options)


def predicted(model, data):
    distribution = model.distribution(data, explorer.Progress())
    return distribution[:, 0] if data.schema.class_attribute.is_numeric else model.decide(distribution)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize("seed", range(2))
def test_cart_on_random_tables(classes, missing, seed):
    """The weights are random, so that no two divisions of the labels tie."""
    data = mixed(seed, 50, classes, missing, weighted=True, labels=(2, 4))
    unseen = mixed(seed + 10, 100, classes, 0.2, labels=(2, 4))
    model, grown = CART(folds=3).fit(data), cart.grow(data)
    assert len(model.grown) == len(grown.nodes())
    np.testing.assert_allclose(predicted(CART(unpruned=True).fit(data), unseen), cart.predict(grown, unseen))
    alphas, subtrees = zip(*cart.pruning_sequence(grown), strict=True)
    np.testing.assert_allclose(model.sequence.alphas * data.weights.sum(), alphas, atol=1e-9)
    assert (2 * model.sequence.leaf_counts - 1).tolist() == [len(tree.nodes()) for tree in subtrees]
    np.testing.assert_allclose(predicted(model, unseen), cart.predict(cart.fit(data, folds=3), unseen))


@pytest.mark.parametrize("name", ["weather.numeric", "contact-lenses", "iris"])
def test_cart_on_the_samples(name):
    data = sample(name)
    model, plain = CART().fit(data), cart.fit(data)
    assert len(model.tree) == len(plain.nodes())
    assert predicted(model, data).tolist() == cart.predict(plain, data).tolist()


def test_the_plain_cart_prints_its_tree():
    data = sample("iris")
    lines = cart.text(cart.prune(cart.grow(data), alpha=10), data).strip().splitlines()
    assert lines == [
        "petallength <= 2.45: Iris-setosa",
        "petallength > 2.45",
        "|   petalwidth <= 1.75: Iris-versicolor",
        "|   petalwidth > 1.75: Iris-virginica",
    ]
