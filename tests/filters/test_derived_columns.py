"""Formulas in recipes and in saved models."""

import dataclasses

import numpy as np
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.filters.edit_order import TooLate
from explorer.filters.registry import recipe
from explorer.workspace.reimport.recipe import adapt_recipe
from tests.filters.support import names, prepared, texts
from tests.support import sample, table

PEOPLE = table(
    {
        "name": [f"Family{n}, {'Mr' if n % 2 else 'Mrs'}. Given{n}" for n in range(12)],
        "age": [None, *range(20, 31)],
        "fare": list(range(12)),
        "survived": ["yes", "no"] * 6,
    }
)
TITLE = """AddExpression -N title -E 'between(name, ",", ".")'"""


def trained(data, learner, *steps):
    return explorer.evaluate(explorer.learner(learner), data, explorer.TrainingSet(), recipe(*steps)).model


def saved_and_opened(model, tmp_path):
    explorer.save_model(model, tmp_path / "m.fantail-model")
    return explorer.load_model(tmp_path / "m.fantail-model")


@pytest.mark.parametrize("after", [[], ["Remove -R name"], ["Rename -C title -N t", "ReplaceMissingValues"]])
def test_a_saved_model_takes_titles_from_names_that_it_never_saw(after, tmp_path):
    model = saved_and_opened(trained(PEOPLE, "NaiveBayes", TITLE, *after), tmp_path)
    new = table({"fare": [5, 5, 5], "age": [25, 25, 25], "name": ["A, Mr. B", "C, MRS. D", "E, Dona. F"]})
    conformed, unseen = model.conform(new)
    assert unseen["title"] == {"Dona": 1}
    assert ("name" in unseen) == ("Remove -R name" not in after)
    assert texts(conformed, conformed.attributes[-1].name) == ["Mr", "Mrs", "?"]
    assert model.predict(new)[:2].tolist() == ["no", "yes"]


def test_a_text_kept_as_a_string_takes_new_values(tmp_path):
    transform = recipe(f"{TITLE} -string").fit(PEOPLE).transform
    new = table({"name": ["E, Dona. F"], "age": [1], "fare": [1], "survived": ["no"]})
    assert texts(transform.apply(new, Progress()), "title") == ["Dona"]


def test_a_saved_model_omits_a_formula_that_it_does_not_read(tmp_path):
    steps = ("""AddExpression -N flag -E 'name = "a secret"'""", "Remove -R name,flag")
    model = saved_and_opened(trained(PEOPLE, "NaiveBayes", *steps), tmp_path)
    assert "a secret" not in repr(model.edits)
    assert len(model.predict(table({"fare": [5], "age": [25]}))) == 1


@pytest.mark.parametrize("expression", ["age +", "age + fare", "age > 3", "text(age)"])
def test_a_file_whose_formula_does_not_fit_is_refused(expression):
    (link,) = recipe("AddExpression -E age*2").edit(PEOPLE).transform.links
    link.validate()
    with pytest.raises(explorer.DataError, match="damaged"):
        dataclasses.replace(link, expression=expression).validate()


def test_a_formula_after_a_learned_step_is_computed_in_each_fold():
    steps = recipe("ReplaceMissingValues", "AddExpression -N twice -E age*2", "Rename -C age -N years")
    edited = steps.edit(PEOPLE)
    assert "twice" not in names(edited.data)
    assert texts(edited.remaining.fit(edited.data.take(slice(0, 3))).data, "twice") == ["41", "40", "42"]


def test_a_condition_after_a_learned_step_is_applied_first_to_the_same_attributes():
    steps = recipe("Normalize -R age", "Remove -R name", "SubsetByExpression -E a2>=8")
    assert texts(steps.edit(PEOPLE).data, "fare") == ["8", "9", "10", "11"]


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        (["Normalize", "SubsetByExpression -E fare>0.5"], "on a scale"),
        (["Discretize", "AddExpression -E ismissing(fare)"], "found anew"),
        (["RemoveUseless", "AddExpression -E fare*2"], "chooses its attributes"),
        (["Normalize", TITLE], "reads the labels of name"),
        (["Normalize", "AddExpression -E ismissing(survived)"], "reads the class"),
        (["Normalize", "AddExpression -N t -E text(age)", "MergeLabels -C t -L 1,2"], "found anew"),
        (["Normalize", "Reorder -R 1,2"], "removes the class"),
        (["Discretize", "RemoveDuplicates"], "found anew"),
        (["MergeInfrequentNominalValues", "RemoveWithValues -C name -L 1"], "found anew"),
    ],
)
def test_an_edit_that_depends_on_a_fold_is_refused(steps, reason):
    with pytest.raises(TooLate, match=reason):
        recipe(*steps).edit(PEOPLE)


@pytest.mark.parametrize("later", [[], ["AddExpression -N more -E ratio+1", "Remove -R ratio"]])
def test_no_learner_is_given_a_column_computed_from_the_class(later):
    with pytest.raises(explorer.UnsuitableData, match="ratio is computed from the class"):
        trained(sample("cpu"), "ZeroR", "AddExpression -N ratio -E class/MMAX", *later)
    with pytest.raises(explorer.UnsuitableData, match="computed from the class"):
        trained(sample("cpu"), "FilteredClassifier -F 'AddExpression -E CLASS*2' -W ZeroR")


def test_a_class_may_be_derived_and_is_derived_in_a_test_file_too(tmp_path):
    (tmp_path / "test.csv").write_text("fare,age,name\n3,10,x\n4,20,y\n")
    steps = recipe("AddExpression -N sum -E age+fare", "ChooseClass -C sum", "Remove -R survived,age")
    test = explorer.SuppliedTest(str(tmp_path / "test.csv"))
    assert explorer.evaluate(explorer.learner("ZeroR"), PEOPLE, test, steps).predictions.actual.tolist() == [
        13,
        24,
    ]


def test_positions_follow_their_attributes_when_the_file_is_read_again():
    steps = recipe("AddExpression -N sum -E a2+a3", "Reorder -R last,3,2,4")
    adapted = adapt_recipe(steps, PEOPLE, PEOPLE.select([1, 2, 3]), True, Progress())
    assert names(adapted.data) == ["sum", "fare", "age", "survived"]
    assert np.array_equal(adapted.data.values, prepared(PEOPLE, *map(str, steps.steps)).values, True)


@pytest.mark.parametrize("between", [[], ["Remove -R code"], ["Rename -C fare -N price"]])
def test_a_text_that_is_then_made_a_number_takes_new_values(between, tmp_path):
    data = table({"code": [f"A-{n}-x" for n in range(8)], "fare": [1] * 8, "y": [2 * n for n in range(8)]})
    steps = ["""AddExpression -N n -E 'between(code, "-", "-")'""", *between, "Retype -R n -T numeric"]
    steps += [] if "Remove -R code" in between else ["Remove -R code"]
    model = saved_and_opened(trained(data, "LinearRegression", *steps), tmp_path)
    new = table({"code": ["B-50-x", "A-3-x"], "fare": [1, 1]})
    assert model.predict(new) == pytest.approx([100, 6])
    assert not model.conform(new).unseen
