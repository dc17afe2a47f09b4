import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer
from explorer.core.errors import UnsuitableData, UserError
from explorer.core.progress import Progress
from explorer.filters.edit_order import TooLate
from explorer.filters.registry import recipe
from tests.filters.support import names, prepared, texts
from tests.support import sample, table


def accuracy(learner, data, *specs):
    return explorer.cross_validate(explorer.learner(learner), data, recipe=recipe(*specs)).accuracy


def test_supervised_cuts_are_found_inside_each_fold():
    data = sample("diabetes")
    assert accuracy("J48", data, "SupervisedDiscretize") == pytest.approx(0.737, abs=5e-4)
    assert accuracy("J48", prepared(data, "SupervisedDiscretize")) == pytest.approx(0.783, abs=5e-4)


def test_selecting_from_pure_noise_gives_chance():
    random = np.random.default_rng(0)
    data = table({f"x{j}": random.random(100).tolist() for j in range(1500)} | {"c": list("ab") * 50})
    selection = "SelectAttributes -E Correlation -N 20"
    assert accuracy("NaiveBayes", prepared(data, selection)) > 0.75
    for spec in (selection, "SelectAttributes -N 20", "SelectAttributes -E CFS"):
        assert accuracy("NaiveBayes", data, spec) < 0.62


def test_every_row_is_tested_once_whatever_is_drawn_but_removed_rows_never():
    steps = recipe("Resample -Z 300", "Normalize", "RemoveRows -R 1-10", "RemoveWithValues -L Iris-virginica")
    run = explorer.cross_validate(explorer.learner("OneR"), sample("iris"), recipe=steps)
    assert sorted(run.predictions.row_ids) == list(range(10, 100))


@pytest.mark.parametrize("steps", [["AddID"], ["Resample -Z 300", "AddID"], ["Normalize", "AddID"]])
def test_an_id_predicts_nothing(steps):
    assert accuracy("OneR", sample("iris"), *steps) < 0.45


@pytest.mark.parametrize(
    ("given", "done_first"),
    [
        (["Resample", "RemoveWithValues -C humidity -S 80"], True),
        (["Normalize", "RemoveRows -R 3"], True),
        (["Normalize", "RemoveWithValues -C outlook -L sunny"], True),
        (["ReplaceMissingValues", "RemoveWithValues -C humidity -S 80"], True),
        (["ReplaceMissingValues", "SetCells -row 1 -C humidity -to 3"], True),
        (["SupervisedDiscretize", "ChooseClass -C windy"], True),
        (["Normalize", "ChooseClass -C humidity"], True),
        (["SupervisedDiscretize", "MergeLabels -C play -L yes -N go"], True),
        (["NominalToBinary", "Rename -C play -N go"], True),
        (["SelectAttributes -N 2", "Rename -C outlook -N sky"], True),
        (["NominalToBinary", "Rename -C outlook=sunny -N sun"], False),
        (["NominalToBinary", "Remove -R outlook=rainy"], False),
        (["Discretize", "Remove -R humidity"], False),
        (["Normalize", "MergeLabels -C outlook -L sunny -L rainy"], False),
    ],
)
def test_an_edit_after_a_learned_step_is_done_first_or_in_each_fold(given, done_first):
    data, (learned, edit) = sample("weather.numeric"), given
    edited = recipe(*given).edit(data)
    assert edited.remaining == (recipe(learned) if done_first else recipe(*given))
    first = prepared(data, edit) if done_first else data
    assert edited.data.schema == first.schema
    assert np.array_equal(edited.data.values, first.values)


def test_a_late_choice_of_class_brings_its_earlier_edits_forward():
    steps = recipe("Normalize", "MergeLabels -C 1 -L sunny -L rainy -N clear", "ChooseClass -C outlook")
    edited = steps.edit(sample("weather.numeric"))
    assert edited.data.schema.class_attribute.labels == ("clear", "overcast")
    assert edited.remaining == recipe("Normalize")


def test_earlier_steps_follow_a_late_rename():
    data = prepared(sample("weather.numeric"), "Discretize -B 2 -R humidity", "Rename -C humidity -N damp")
    assert texts(data, "damp")[0] == "'(80.5-inf)'"


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        (["Discretize", "MergeLabels -C humidity -L 1,2"], "labels that Discretize gives humidity.*CutAt"),
        (
            ["Discretize", "Copy -R 3", "Rename -C 4 -N h", "MergeLabels -C h -L 1,2"],
            "labels that Discretize gives h",
        ),
        (["Discretize", "ChooseClass -C humidity"], "labels that Discretize gives"),
        (["Discretize", "RemoveWithValues -C humidity -L 1"], "labels that Discretize gives"),
        (
            ["Discretize -B 2", "NominalToBinary", "Remove -R \"humidity='(80.5-inf)'\""],
            "labels that Discretize",
        ),
        (["Normalize", "RemoveWithValues -C humidity -S 0.5"], "scale that is learned"),
        (["Standardize", "SetCells -row 1 -C humidity -to 0"], "scale that is learned"),
        (["Normalize", "CutAt -C humidity -at 0.5"], "scale that is learned"),
        (["Normalize", "Retype -R humidity"], "scale that is learned"),
        (
            ["SetCells -row 1 -C 3 -to ?", "ReplaceMissingValues", "RemoveWithValues -C 3 -S 80"],
            "fills in humidity",
        ),
        (["SelectAttributes -N 2", "Remove -R outlook"], "chooses its attributes anew"),
        (["SelectAttributes -N 2", "Remove -V -R outlook -R play"], "chooses its attributes anew"),
        (["SelectAttributes -N 2", "ChooseClass -C 1"], "chooses its attributes anew"),
        (["SelectAttributes -N 4", "Discretize -R humidity"], "chooses its attributes anew"),
        (["NominalToBinary", "ChooseClass -C outlook=sunny"], "is made by NominalToBinary"),
        (["Normalize", "Remove -R play"], "includes the class"),
    ],
)
def test_a_step_that_leans_on_what_was_learned_is_refused(steps, reason):
    with pytest.raises(UnsuitableData, match=reason):
        prepared(sample("weather.numeric"), *steps)


STEPS = [
    "Discretize -B 3",
    "Discretize -F -R wage-increase-first-year",
    "SupervisedDiscretize",
    "Normalize",
    "ReplaceMissingValues",
    "NominalToBinary",
    "SelectAttributes -N 4",
    "Resample -Z 150",
    "ClassBalancer",
    "AddID",
    "ChooseClass -C pension",
    "ChooseClass -C duration",
    "Remove -R vacation",
    "Remove -R 2",
    "Copy -R pension",
    "Rename -C pension -N old",
    "Rename -C class -N verdict",
    "Retype -R duration",
    "Retype -R vacation -T string",
    "CutAt -C duration -at 1",
    "MergeLabels -C pension -L 1,2",
    "RemoveRows -R 3-9",
    "RemoveWithValues -C duration -S 2",
    "SetCells -row 20 -C duration -to 3",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(STEPS), min_size=2, max_size=5, unique=True))
def test_any_recipe_is_refused_at_once_or_works_in_every_fold_with_the_same_truth(specs):
    data = sample("labor")
    try:
        edited, whole = recipe(*specs).edit(data), recipe(*specs).fit(data)
    except UserError:
        return
    assert whole.transform.output(data.schema).class_attribute == edited.data.schema.class_attribute
    training, test = edited.data.take(slice(0, None, 2)), edited.data.take(slice(1, None, 2))
    transform, trained = edited.remaining.fit(training)
    tested = transform.apply(test, Progress())
    assert names(tested) == names(trained)
    assert np.array_equal(tested.row_ids, test.row_ids)
    assert np.array_equal(tested.target, test.target, equal_nan=True)
    assert tested.schema.class_attribute == test.schema.class_attribute


def test_a_refusal_tells_whether_moving_the_edit_would_help():
    for learned, can_move in (("Normalize", True), ("Discretize", False)):
        with pytest.raises(TooLate) as refusal:
            prepared(sample("weather.numeric"), learned, "RemoveWithValues -C humidity -S 1")
        assert refusal.value.can_move == can_move
