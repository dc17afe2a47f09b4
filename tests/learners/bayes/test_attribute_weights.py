"""The figures are those of Weka 3.9.7, with FilteredClassifier for the steps."""

import dataclasses

import numpy as np
import pytest

import explorer
from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.data.schema import Schema
from tests.support import sample, table


def weighted(name):
    data, weights = sample(name), {"plas": 0.01, "outlook": 3, "humidity": 0}
    attributes = tuple(dataclasses.replace(a, weight=weights.get(a.name, 1.0)) for a in data.attributes)
    return data.with_schema(Schema.with_last_as_class(attributes))


@pytest.mark.parametrize(
    ("name", "options", "step", "percent"),
    [
        ("diabetes", "", None, 69.9219),
        ("diabetes", "-K", None, 68.8802),
        ("diabetes", "-D", None, 71.4844),
        ("diabetes", "", "SupervisedDiscretize", 71.4844),
        ("diabetes", "", "Discretize", 70.0521),
        ("diabetes", "", "Normalize", 69.7917),
        ("diabetes", "", "Standardize", 69.9219),
        ("diabetes", "", "ReplaceMissingValues", 69.9219),
        ("weather.nominal", "", None, 42.8571),
        ("weather.nominal", "", "NominalToBinary", 50),
    ],
)
def test_gives_wekas_accuracy(name, options, step, percent):
    recipe = {"recipe": explorer.recipe(step)} if step else {}
    run = explorer.evaluate(explorer.learner(f"NaiveBayes {options}"), weighted(name), **recipe)
    assert round(100 * run.accuracy, 4) == percent


def test_the_working_shows_the_weights():
    data = weighted("weather.nominal")
    model = explorer.learner("NaiveBayes").fit(data)
    assert model.distribution(data, Progress())[0, 0] == pytest.approx(0.17096999302163293)
    assert "outlook (weight 3)" in str(model)
    rows = model.explain(data.take(np.array([0])), Progress()).sections[0].rows
    assert rows[0] == ("outlook = sunny", "(3/12)^3", "(4/8)^3")
    assert float(rows[-2][1]) == pytest.approx((3 / 12) ** 3 * 3 / 12 * 7 / 11 * 10 / 16, abs=5e-5)


@pytest.mark.parametrize("spec", ["NaiveBayes", "Bagging -W NaiveBayes", "AdaBoostM1 -W NaiveBayes"])
def test_a_saved_model_keeps_its_weights_for_a_file_without_them(tmp_path, spec):
    learner, plain = explorer.learner(spec), sample("diabetes")
    model = learner.fit(weighted("diabetes"))
    explorer.save_model(model, tmp_path / "model")
    kept = explorer.load_model(tmp_path / "model")
    found = kept.distribution(kept.conform(plain).data, Progress())
    np.testing.assert_array_equal(found, model.distribution(weighted("diabetes"), Progress()))
    assert np.abs(found - learner.fit(plain).distribution(plain, Progress())).max() > 0.1


def test_weights_of_every_type_are_read_retyped_and_written(tmp_path):
    types = ["numeric {0.5}", "{a,b}{3}", "string {5}", "date {6}", "date yyyy {1e-7}", "real [0, 1]"]
    header = "".join(f"@attribute a{n} {kind}\n" for n, kind in enumerate(types))
    (tmp_path / "in.arff").write_text(f"@relation r\n{header}@data\n1,a,s,?,2001,1\n")
    explorer.save(explorer.load(tmp_path / "in.arff", nominal=["a0"]), tmp_path / "out.arff")
    assert [a.weight for a in explorer.load(tmp_path / "out.arff").attributes] == [0.5, 3, 5, 6, 1e-7, 1]


@pytest.mark.parametrize("weight", ["{-1}", "{abc}", "{0,5}", "{}", "{NaN}", "{2"])
def test_a_bad_weight_is_refused(tmp_path, weight):
    (tmp_path / "in.arff").write_text(f"@relation r\n@attribute a numeric {weight}\n@data\n1\n")
    with pytest.raises(DataError, match="must hold its weight"):
        explorer.load(tmp_path / "in.arff")


def test_the_product_is_shown_when_its_terms_are_beyond_floats():
    x, classes = np.array([1.0, 2, 3, 5]), ["a", "b", "a", "b"]

    def products(unit):
        data = table({"large": x * unit, "small": x / unit, "class": classes})
        attributes = tuple(dataclasses.replace(a, weight=2.0) for a in data.attributes)
        data = data.with_schema(Schema.with_last_as_class(attributes))
        return (
            explorer.learner("NaiveBayes").fit(data).explain(data.take([1]), Progress()).sections[0].rows[-2]
        )

    assert products(2.0**900) == products(1.0)
