import dataclasses

import numpy as np
import pytest

import explorer
from explorer.core.errors import DataError, UnsuitableData
from explorer.core.progress import Progress
from tests.support import sample, table


def model_of(learner, data, *specs):
    return explorer.evaluate(
        explorer.learner(learner), data, explorer.TrainingSet(), explorer.recipe(*specs)
    ).model


def test_new_data_needs_only_the_columns_that_are_used_under_their_old_names():
    data = sample("diabetes")
    model = model_of("NaiveBayes", data, "Rename -C plas -N sugar", "Normalize", "SelectAttributes -N 2")
    new = table(
        {"mass": data.column(5).tolist(), "age": ["unknown"] * len(data), "plas": data.column(1).tolist()}
    )
    assert np.array_equal(model.predict_proba(new), model.predict_proba(data))
    with pytest.raises(DataError, match="no column named 'plas'"):
        model.predict(new.select([0, 1]))


def test_predictions_are_in_the_labels_of_the_edited_class():
    data = sample("iris")
    model = model_of("OneR", data, "Standardize", "MergeLabels -L 2,3 -N other")
    assert model.predict(data).tolist() == ["Iris-setosa"] * 50 + ["other"] * 100


def test_a_retyped_attribute_takes_numbers_that_training_never_saw():
    data = table({"size": ["1", "2", "8", "9"], "c": list("aabb")})
    model = model_of("OneR -B 1", data, "Rename -C size -N s", "Retype -R s -T numeric")
    for sizes in ([1.5, 70], ["3", "6"]):
        assert model.predict(table({"size": sizes})).tolist() == ["a", "b"]


def test_an_id_fits_the_training_rows_and_tells_nothing_about_another_file():
    data = sample("weather.nominal")
    model = model_of("OneR", data, "AddID")
    assert "(14/14 instances correct)" in str(model)
    assert set(model.predict(data)) == {"yes"}


def test_working_and_explanations_are_those_of_the_prepared_rows():
    data = sample("weather.numeric")
    model = model_of("OneR", data, "Discretize -B 2", "Resample")
    rows = explorer.recipe("Discretize -B 2", "Resample").fit(data).data
    assert model.working(data, Progress()) == model.inner.working(rows, Progress())


def test_every_kind_of_step_travels_in_a_model_file(tmp_path):
    data = sample("labor")
    edits = [
        "SetCells -row 1 -C 1 -to 2",
        "RemoveRows -R 4",
        "AddID",
        "Retype -R duration",
        "MergeLabels -C pension -L 1,2",
    ]
    learned = [
        "ReplaceMissingValues",
        "ClassBalancer",
        "NominalToBinary",
        "Standardize",
        "Discretize",
        "SelectAttributes -E CFS",
    ]
    model = model_of("NaiveBayes", data, *edits, *learned)
    explorer.save_model(model, tmp_path / "labor.fantail")
    loaded = explorer.load_model(tmp_path / "labor.fantail")
    assert str(loaded) == str(model)
    assert np.array_equal(loaded.predict_proba(data), model.predict_proba(data))


def test_steps_that_do_not_fit_together_are_refused():
    data = sample("weather.numeric")
    model = model_of("NaiveBayes", data, "Discretize -B 3")
    with pytest.raises(DataError, match="damaged"):
        dataclasses.replace(model, inner=model_of("NaiveBayes", data, "Discretize -B 2").inner).validate()
    binning = model.transform.links[-1]
    for damage in (
        {"origins": binning.origins + 1},
        {"starts": binning.starts // 2},
        {"operations": binning.operations * 0},
    ):
        with pytest.raises(DataError, match="damaged"):
            dataclasses.replace(binning, **damage).validate()


def test_filtered_classifier_pastes_from_weka_and_equals_the_recipe():
    pasted = explorer.learner(
        'weka.classifiers.meta.FilteredClassifier -F "weka.filters.supervised.attribute.Discretize '
        '-R first-last -precision 6" -S 1 -W weka.classifiers.trees.J48 -- -C 0.25 -M 2'
    )
    assert explorer.learner(pasted.spec) == pasted
    assert explorer.cross_validate(pasted, sample("diabetes")).accuracy == pytest.approx(0.737, abs=5e-4)
    with pytest.raises(UnsuitableData, match="changes the class"):
        explorer.learner('FilteredClassifier -F "ChooseClass -C 1"').fit(sample("weather.nominal"))
