"""The answers of Data Mining with Weka, class 3, and of a lecture on tree methods."""

import itertools

import numpy as np
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.learners.sections import Chart, Table
from tests.support import sample, table

NEW_DAY = {"outlook": ["sunny"], "temperature": ["cool"], "humidity": ["high"], "windy": ["TRUE"]}


def fit(spec, data):
    return explorer.learner(spec).fit(sample(data) if isinstance(data, str) else data)


def score(spec, name):
    return round(100 * explorer.cross_validate(explorer.learner(spec), sample(name)).accuracy, 1)


def first(kind, sections):
    return next(section for section in sections if isinstance(section, kind))


def gains(sections):
    offers = first(Table, sections)
    return {row[0]: round(row[offers.columns.index("Gain (bits)")], 3) for row in offers.rows}


def with_columns(data, attributes, columns):
    """With more attributes in front."""
    schema = Schema.with_last_as_class((*attributes, *data.attributes))
    return Dataset.build(schema, [*columns, *data.values])


@pytest.mark.parametrize(
    ("spec", "name", "percent"),
    [
        ("ZeroR", "diabetes", 65.1),
        ("OneR", "diabetes", 71.5),
        ("OneR -B 1", "diabetes", 57.2),
        ("J48", "diabetes", 73.8),
        ("J48 -U", "diabetes", 72.7),
        ("J48", "breast-cancer", 75.5),
        ("J48 -U", "breast-cancer", 69.6),
        ("IBk -cumulative-ranges", "glass", 70.6),
        ("IBk -K 5 -cumulative-ranges", "glass", 67.8),
        ("IBk -K 20 -cumulative-ranges", "glass", 65.4),
        ("IBk", "glass", 70.6),
        ("IBk -K 5", "glass", 67.3),
        ("IBk -K 20", "glass", 65.0),
    ],
)
def test_cross_validated_accuracy(spec, name, percent):
    assert score(spec, name) == percent


def test_one_r_tests_outlook_and_marks_the_ties():
    model = fit("OneR", "weather.nominal")
    errors, rules = model.working(sample("weather.nominal"), Progress())
    assert str(model).startswith("outlook:")
    assert [(name, count, verdict) for name, count, _, verdict in errors.rows] == [
        ("outlook", "4/14", "chosen"),
        ("temperature", "5/14", ""),
        ("humidity", "4/14", "ties"),
        ("windy", "5/14", ""),
    ]
    assert errors.marked == (0, 2)
    assert [rule for _, rule, _ in rules.rows if "*" in rule] == ["hot → yes*", "TRUE → yes*"]


def test_one_r_without_outlook_cuts_humidity():
    model = fit("OneR", sample("weather.numeric").select([1, 2, 3, 4]))
    assert str(model) == "humidity:\n\t< 82.5\t-> yes\n\t>= 82.5\t-> no\n(10/14 instances correct)"


def test_one_r_overfits_with_buckets_of_one():
    assert str(fit("OneR", "diabetes")).startswith("plas:")
    assert str(fit("OneR -B 1", "diabetes")).endswith("(672/768 instances correct)")  # 87.5 %


def test_the_best_of_many_settings_is_optimistic():
    """On classes that are pure chance, the winner seems to beat 50 %. New rows show that it does not."""
    random = np.random.default_rng(0)
    data = table(
        {
            "x": random.random(4100),
            "y": random.random(4100),
            "class": random.choice(["a", "b"], 4100).tolist(),
        }
    )
    tried, unseen = data.take(slice(100)), data.take(slice(100, None))
    runs = [explorer.cross_validate(explorer.learner(f"IBk -K {k}"), tried) for k in range(1, 30)]
    winner = max(runs, key=lambda run: run.accuracy)
    honest = np.mean(winner.model.predict(unseen) == unseen.to_pandas()["class"])
    assert honest == pytest.approx(0.5, abs=0.03)
    assert winner.accuracy > honest + 0.03


def test_naive_bayes_from_raw_counts():
    model = fit("NaiveBayes -raw-counts", "weather.nominal")
    assert model.predict_proba(table(NEW_DAY))[0].round(3).tolist() == [0.205, 0.795]
    terms, arithmetic = model.explain(model.conform(table(NEW_DAY)).data, Progress()).sections
    assert terms.rows[-2:] == (("Product", "0.0053", "0.0206"), ("Probability", "0.205", "0.795"))
    assert arithmetic.text.splitlines()[0] == "yes  2/9 × 3/9 × 3/9 × 3/9 × 9/14 = 0.0053"
    assert "P(no) = 0.0206 / (0.0053 + 0.0206) = 0.795" in arithmetic.text


def test_naive_bayes_with_counts_that_start_at_one():
    assert fit("NaiveBayes", "weather.nominal").predict_proba(table(NEW_DAY))[0, 1].round(3) == 0.735


def test_copies_distort_naive_bayes_and_selection_mends_it():
    data = sample("diabetes")
    copies = [Attribute(f"copy {number}") for number in range(10)]
    copied = with_columns(data, copies, [data.column(data.schema.index("preg"))] * 10)
    learner, selection = explorer.learner("NaiveBayes"), explorer.recipe("SelectAttributes -E CfsSubsetEval")
    plain, distorted = explorer.cross_validate(learner, data), explorer.cross_validate(learner, copied)
    mended = explorer.cross_validate(learner, copied, recipe=selection)
    assert distorted.rmse > plain.rmse + 0.05
    assert mended.rmse <= plain.rmse + 0.01


def test_information_gain_at_the_root_and_under_sunny():
    data, model = sample("weather.nominal"), fit("Id3", "weather.nominal")
    at_root = {"outlook": 0.247, "humidity": 0.152, "windy": 0.048, "temperature": 0.029}
    assert gains(model.working(data, Progress())) == at_root
    assert model.conditions(1) == ["outlook = sunny"]
    under_sunny = {"humidity": 0.971, "temperature": 0.571, "windy": 0.020, "outlook": 0}
    assert gains(model.why(1, data, Progress())) == under_sunny


def test_an_id_has_the_most_gain_and_predicts_nothing():
    data = with_columns(
        sample("weather.nominal"), [Attribute("ID", "nominal", tuple("abcdefghijklmn"))], [range(14)]
    )
    assert gains(fit("Id3", data).working(data, Progress()))["ID"] == 0.940
    assert explorer.cross_validate(explorer.learner("Id3"), data).accuracy == 0


def test_entropy_by_hand():
    majors = ["Math", "History", "CS", "Math", "Math", "CS", "History", "Math"]
    data = table({"major": majors, "likes": ["yes", "no", "yes", "no", "no", "yes", "no", "yes"]})
    _, offers, arithmetic = fit("Id3", data).working(data, Progress())
    offer = dict(zip(offers.columns, offers.rows[0], strict=True))
    assert offer["Split information"] == pytest.approx(1.5)
    assert offer["Gain (bits)"] == pytest.approx(0.5)
    assert "1.000 − 0.500 = 0.500" in arithmetic.text


@pytest.mark.parametrize(
    ("spec", "name", "leaves", "nodes"),
    [
        ("J48", "weather.nominal", 5, 8),
        ("J48", "diabetes", 20, 39),
        ("J48 -U", "diabetes", 22, 43),
        ("J48", "breast-cancer", 4, 6),
        ("J48 -U", "breast-cancer", 152, 179),
    ],
)
def test_tree_sizes(spec, name, leaves, nodes):
    assert " ".join(str(fit(spec, name)).split()).endswith(
        f"Number of Leaves : {leaves} Size of the tree : {nodes}"
    )


def test_carts_error_against_size_falls_and_then_rises():
    held_out = first(Chart, fit("CART", "diabetes").working(sample("diabetes"), Progress())).series[0]
    errors = held_out.y[np.argsort(held_out.x)]
    assert errors.min() < min(errors[0], errors[-1]) - 2


def test_carts_leaves_take_the_class_of_least_cost():
    data = table({"x": [0] * 10, "class": ["well"] * 7 + ["ill"] * 3})
    assert fit("CART -U", data).predict(data)[0] == "well"
    assert fit('CART -U -cost-matrix "[0 1; 5 0]"', data).predict(data)[0] == "ill"


def test_one_attribute_can_mask_another():
    x = np.arange(100.0)
    twin = np.where(np.isin(x, (0, 99)), 99 - x, x)
    model = fit("CART", table({"x": x, "twin": twin, "class": ["low"] * 50 + ["high"] * 50}))
    assert "twin" not in model.outline()
    assert model.importance()[1] > 0.8 * model.importance()[0]


def test_boosting_round_by_round():
    data = sample("diabetes").select([1, 5, 8])
    model = fit("AdaBoostM1 -I 20", data)
    stages = [model.stage(index, data, Progress()) for index in range(model.stages.total)]
    for stage, following in itertools.pairwise(stages):
        missed = stage.newest_member.votes(data, Progress()) != data.classes
        np.testing.assert_array_equal(following.row_weights > stage.row_weights, missed)
    right = [
        np.mean(stage.model.votes(data, Progress()) == data.classes) for stage in (stages[0], stages[-1])
    ]
    assert right[1] > right[0] + 0.02


def test_single_trees_change_with_the_sample_and_the_forest_is_steady():
    data = sample("diabetes")
    halves, test = [data.take(slice(start, 600, 2)) for start in (0, 1)], data.take(slice(600, None))

    def disagreement(spec):
        one, other = (fit(spec, half).predict(test) for half in halves)
        return np.mean(one != other)

    assert disagreement("RandomForest") < 0.6 * disagreement("RandomTree")
