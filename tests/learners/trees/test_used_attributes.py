"""A tree needs, and keeps for prediction, only the attributes that it reads."""

import numpy as np
import pytest

import explorer
from explorer.core.errors import DataError
from explorer.learners.wrappers.least_cost import LeastCostModel
from tests.support import sample, table


def names(model):
    return {model.schema.attributes[index].name for index in model.used_attributes}


def test_new_data_needs_only_the_tested_attributes():
    model = explorer.learner("J48").fit(sample("iris"))
    assert names(model) == {"petallength", "petalwidth"}
    assert names(LeastCostModel(model.schema, model, 1 - np.eye(3))) == names(model)
    assert model.predict(table({"petalwidth": [0.2], "petallength": [1.4]})).tolist() == ["Iris-setosa"]
    with pytest.raises(DataError, match="no column named 'petallength',"):
        model.predict(table({"petalwidth": [0.2]}))


def test_surrogates_and_both_axes_of_a_region_are_used():
    iris = sample("iris")
    assert len(names(explorer.learner("CART -U -depth 1 -surrogates 0").fit(iris))) == 1
    assert len(names(explorer.learner("CART -U -depth 1").fit(iris))) == 4
    drawn = explorer.learner("UserTree -R 'root sepalwidth petalwidth 0,0 9,0 9,1'").fit(iris)
    assert names(drawn) == {"sepalwidth", "petalwidth"}


@pytest.mark.parametrize("spec", ["J48", "J48 -R", "CART", "CART -A"])
@pytest.mark.parametrize("name", ["labor", "vote", "soybean"])
def test_nothing_of_the_pruned_part_is_kept_for_prediction(spec, name):
    data = sample(name)
    model = explorer.learner(spec).fit(data)
    lean = model.for_prediction()
    lean.validate()
    tree = lean.tree
    assert len(lean.grown) == len(tree) < len(model.grown)
    assert len(tree.routes.surrogates) == sum(len(tree.surrogates_of(node)) for node in range(len(tree)))
    assert not tree.nodes["threshold"][tree.branch_count == 0].any()
    assert str(lean) == str(model)
    np.testing.assert_array_equal(lean.predict_proba(data), model.predict_proba(data))
