"""A model file holds only what prediction needs."""

import zipfile

import numpy as np
import pytest

import explorer
from explorer.learners.registry import LEARNERS
from tests.support import quick, table

SALARY = 98765.4375


def patients():
    ages = list(range(20, 80))
    return table(
        {
            "name": [f"Secret{age % 30}" for age in ages],
            "salary": [SALARY + age % 2 for age in ages],
            "age": ages,
            "smokes": ["yes" if age > 45 else "no" for age in ages],
            "verdict": ["ill" if age > 45 else "well" for age in ages],
        }
    )


def saved_bytes(path, spec, *steps):
    """The unzipped file, once its model is seen to print and predict as before."""
    data = patients()
    model = explorer.evaluate(
        explorer.learner(spec), data, explorer.TrainingSet(), explorer.recipe(*steps)
    ).model
    explorer.save_model(model, path)
    opened = explorer.load_model(path)
    assert str(opened) == str(model)
    assert np.array_equal(opened.predict_proba(data), model.predict_proba(data))
    with zipfile.ZipFile(path) as file:
        return b"".join(map(file.read, file.namelist()))


def holds_a_secret(content):
    return b"Secret" in content or np.float64(SALARY).tobytes() in content


@pytest.mark.parametrize("name", [each.scheme_name() for each in LEARNERS.classes() if each.predicts_labels])
def test_nothing_is_left_of_a_removed_column(tmp_path, name):
    name, steps = quick(LEARNERS.find(name)).spec, ["Remove -R name -R salary"]
    for remedy in ("Discretize", "NominalToBinary"):
        if explorer.learner(name).refusal(explorer.recipe(*steps).fit(patients()).data):
            steps[1:] = [remedy]
    assert not holds_a_secret(saved_bytes(tmp_path / "model", name, *steps))


@pytest.mark.parametrize(
    "steps",
    [
        (),
        ("Normalize", "Remove -R name -R salary"),
        ("NominalToBinary", "ReplaceMissingValues", "Normalize", "SelectAttributes -N 1"),
        ("Copy -R name", "Rename -C name -N who", "Discretize"),
        ("MergeLabels -C name -L Secret1 -L Secret2", "Retype -R salary -T nominal"),
        ("RemoveWithValues -C name -L Secret7",),
        ("Retype -R name -T string", "SetCells -row 1 -C name -to SecretTyped"),
        (f"SetCells -row 2 -C salary -to {SALARY + 7}",),
    ],
)
@pytest.mark.parametrize("spec", ["J48", "Bagging -I 2 -W FilteredClassifier -- -F NominalToBinary"])
def test_nothing_is_left_of_a_column_that_no_test_reads_or_of_typed_text(tmp_path, spec, steps):
    content = saved_bytes(tmp_path / "model", spec, *steps)
    assert not holds_a_secret(content)
    assert b"9876" not in content


def test_the_labels_that_a_model_reads_stay(tmp_path):
    assert holds_a_secret(saved_bytes(tmp_path / "model", "NaiveBayes"))
