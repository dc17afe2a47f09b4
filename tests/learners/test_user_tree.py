import numpy as np
import pytest

import explorer
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.progress import Progress
from explorer.filters.recipe import Recipe
from explorer.filters.registry import FILTERS
from explorer.learners.trees.user_tree import Split, UserTree
from explorer.workspace.document import OpenData
from explorer.workspace.tabs.user_tree import Drawing
from tests.support import sample


def box(path, right, top, x_name="petallength"):
    return Split(path, x_name, "petalwidth", ((0, 0), (right, 0), (right, top), (0, top)))


def iris_tree():
    return (
        UserTree.for_drawing_on(sample("iris")).with_split(box((), 2.5, 1)).with_split(box((1,), 4.95, 1.75))
    )


def test_leaves_predict_the_majority_of_their_region():
    data = sample("iris")
    model = iris_tree().fit(data)
    assert model.size.number == 5
    assert (model.predict_proba(data).argmax(axis=1) == data.classes).sum() == 146


def test_rows_seen_while_drawing_are_never_tested():
    tree = iris_tree()
    tested = explorer.cross_validate(tree, sample("iris")).predictions.row_ids
    assert len(tree.seen_row_ids) == 100
    assert sorted([*tested, *tree.seen_row_ids]) == list(range(150))


def test_the_option_string_gives_the_tree_back_whatever_the_names():
    tree = iris_tree().with_split(box((0,), 1e-9, 3e20, x_name='a "b",c\\'))
    assert explorer.learner(tree.spec).splits == tree.splits


def test_a_new_split_replaces_all_under_its_node():
    assert list(iris_tree().with_split(box((), 3, 1)).splits) == [()]
    assert list(iris_tree().pruned((1,)).splits) == [()]


@pytest.mark.parametrize(
    "region", ["", "root x y 1,2 3,4", "top x y 0,0 1,0 1,1", "root x y 0,0 1,nan 1,1", "root x y 1 2 3"]
)
def test_a_bad_region_is_explained(region):
    with pytest.raises(OptionError, match="three or more corners"):
        UserTree(regions=(region,))


def test_other_data_is_refused_by_name():
    with pytest.raises(UnsuitableData, match="drawn on petallength"):
        iris_tree().fit(sample("diabetes"))


def test_the_hidden_rows_shape_nothing_that_is_drawn_on():
    source, recipe = sample("diabetes"), Recipe((FILTERS.parse("SupervisedDiscretize"),))
    drawing = Drawing.begun(OpenData(source, recipe.fit(source).data, recipe), None, Progress())
    seen = drawing.learner.seen_row_ids
    np.testing.assert_array_equal(drawing.data.row_ids, seen)
    assert drawing.data.schema == recipe.fit(source.take(seen)).data.schema != recipe.fit(source).data.schema
