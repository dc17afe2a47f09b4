"""A column that is computed from two others needs no special case anywhere."""

from dataclasses import dataclass

import numpy as np
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.data.schema import Attribute
from explorer.filters.column_ops import Column, Computed, kept_columns
from explorer.filters.edit_order import TooLate
from explorer.filters.edits.base import Edit
from explorer.filters.new_data import prepare_new_data
from explorer.filters.recipe import Recipe
from explorer.filters.registry import recipe
from explorer.persistence.stripping import for_prediction, rebuilt
from tests.support import sample, table


@dataclass(frozen=True, eq=False)
class Product(Computed):
    def compute(self, inputs, progress):
        return inputs.column(0) * inputs.column(1)


@dataclass(frozen=True)
class AddArea(Edit):
    title = "Add the area"
    early = "never"
    changes = ("made",)

    def fit(self, data, progress):
        inputs = np.array([data.schema.index("length"), data.schema.index("width")], np.int32)
        return Product.of(data.schema, [*kept_columns(data.schema), Column(Attribute("area"))], inputs=inputs)


DATA = table({"length": [1, 2, 3], "age": [7, None, 9], "width": [4, 5, 6], "class": ["a", "b", "a"]})


def around_area(before, after):
    return Recipe((*recipe(*before).steps, AddArea(), *recipe(*after).steps))


def test_it_needs_both_sources_and_no_other_column():
    transform, made = around_area([], ["Remove -R length,age,width"]).fit(DATA)
    assert made.column(1).tolist() == [4, 10, 18]
    assert transform.needs([1]) == {0, 2}
    new = prepare_new_data(table({"width": [10], "length": [3]}), DATA.schema, transform, [1]).data
    assert new.column(1).tolist() == [30]
    with pytest.raises(explorer.DataError, match="width"):
        prepare_new_data(table({"length": [3], "age": [1]}), DATA.schema, transform, [1])


@pytest.mark.parametrize("source", ["length", "width"])
def test_an_edit_cannot_depend_on_a_scale_learned_for_either_source(source):
    with pytest.raises(TooLate, match="Normalize puts area on a scale"):
        around_area([f"Normalize -R {source}"], ["CutAt -C area -at 5"]).edit(DATA)


def test_an_edit_may_follow_a_scale_learned_for_another_column():
    made = around_area(["Normalize -R age"], ["CutAt -C area -at 5"]).fit(DATA).data
    assert made.column(4).tolist() == [0, 1, 1]


@pytest.mark.parametrize("first", ["NominalToBinary", "SelectAttributes -N 2", "Normalize"])
def test_a_cluster_exists_in_every_fold_whatever_its_sources(first):
    made = recipe(first, "AddCluster", "Rename -C cluster -N group").fit(sample("weather.numeric")).data
    assert made.attributes[-1].name == "group"


@pytest.mark.parametrize(("removed", "keeps_centres"), [("1-4", True), ("1-3,cluster", False)])
def test_a_saved_model_keeps_the_centres_only_if_it_reads_the_cluster(removed, keeps_centres):
    data, tags = sample("iris"), set()
    steps = recipe("AddCluster -W 'SimpleKMeans -N 3'", f"Remove -R {removed}")
    model = explorer.cross_validate(explorer.learner("J48"), data, folds=2, recipe=steps).model
    stripped = for_prediction(model)
    rebuilt(stripped, lambda part: tags.add(part.stored_tag) or part)
    assert ("KMeansModel" in tags) == keeps_centres
    assert np.array_equal(stripped.distribution(data, Progress()), model.distribution(data, Progress()))
