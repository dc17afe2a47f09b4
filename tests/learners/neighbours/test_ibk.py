import numpy as np
import pytest

import explorer
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.progress import Progress
from explorer.learners.neighbours.ibk import IBk
from tests.support import sample, table


def search(name, distance, more=""):
    return f'-A "weka.core.neighboursearch.{name} -A \\"weka.core.{distance}\\"{more}"'


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("-K 1 -W 0 " + search("LinearNNSearch", "EuclideanDistance -R first-last"), IBk()),
        (
            "-K 3 -W 0 -X -I " + search("LinearNNSearch", "ManhattanDistance -D -R first-last"),
            IBk(3, "inverse", "manhattan", normalise=False, choose_k=True),
        ),
        (
            search(
                "KDTree",
                "EuclideanDistance -R first-last",
                " -S weka.core.neighboursearch.kdtrees.SlidingMidPointOfWidestSide -W 0.01 -L 40 -N",
            ),
            IBk(),
        ),
    ],
)
def test_wekas_configurations_paste(options, expected):
    assert explorer.learner(f"weka.classifiers.lazy.IBk {options}") == expected


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (search("LinearNNSearch", "ChebyshevDistance"), "ChebyshevDistance"),
        (search("LinearNNSearch", "EuclideanDistance -R 1-3"), "-R"),
        (search("LinearNNSearch", "EuclideanDistance -V"), "-V"),
        (search("LinearNNSearch", "EuclideanDistance", " -S"), "-S"),
        ("-A", "-A needs a value"),
    ],
)
def test_an_option_that_we_lack_is_named(options, named):
    with pytest.raises(OptionError, match=named):
        explorer.learner(f"IBk {options}")


@pytest.mark.parametrize(
    ("name", "percent"), [("diabetes", 70.1823), ("soybean", 91.2152), ("labor", 82.4561)]
)
def test_gives_wekas_accuracy_with_cumulative_ranges(name, percent):
    assert (
        round(100 * explorer.cross_validate(IBk(cumulative_ranges=True), sample(name)).accuracy, 4) == percent
    )


def test_cumulative_ranges_touch_only_tests_and_the_report_says_when_they_would_matter():
    data = table({"x": [0, 1, 100, 0.1], "y": [0, 1, 0, 0.7], "class": ["a", "b", "a", "a"]})
    training, test = data.take([0, 1]), data.take([2, 3])
    ours, wekas = IBk().fit(training), IBk(cumulative_ranges=True).fit(training)
    usual = ours.test_distribution(test, Progress())
    assert usual[1].argmax() == 0
    assert wekas.test_distribution(test, Progress())[1].argmax() == 1
    np.testing.assert_array_equal(wekas.predict_proba(test), usual)
    assert "-cumulative-ranges" in ours.test_notes(test, usual, Progress())[0]
    assert ours.test_notes(test.take([1, 0]), usual[::-1], Progress()) == []


@pytest.mark.parametrize("copies", [1, 500])
def test_ties_all_vote_and_equal_votes_go_to_the_first_class(copies):
    data = table(
        {"x": [-1] * 2 * copies + [1] * 2 * copies, "class": ["a", "b"] * copies + ["b", "a"] * copies}
    )
    chances = IBk().fit(data).predict_proba(table({"x": [0]}))[0]
    assert chances[0] == chances[1] == pytest.approx(0.5)


def test_regression_is_the_mean_weighted_by_the_votes():
    model = IBk(2, "similarity").fit(table({"x": [0, 4, 10], "y": [10, 20, 90]}, [1, 2, 1]))
    assert model.predict(table({"x": [1]}))[0] == pytest.approx((0.9 * 10 + 2 * 0.7 * 20) / (0.9 + 2 * 0.7))


def test_a_window_keeps_the_last_rows():
    data = table({"x": [0, 1, 2], "class": ["old", "new", "new"]})
    assert IBk(window=2).fit(data).predict(data)[0] == "new"


def test_k_is_chosen_by_the_errors_of_leaving_each_row_out():
    data = sample("vote").take(slice(60))
    model = IBk(5, choose_k=True).fit(data)
    slow = [1 - explorer.cross_validate(IBk(k), data, folds=len(data)).accuracy for k in range(1, 6)]
    np.testing.assert_allclose(model.errors, slow)
    assert model.k == 1 + np.argmin(slow)
    assert f"chose k = {model.k}" in model.notes(data)[0]


def noisy(irrelevant=0, mislabelled=0.0):
    random = np.random.default_rng(0)
    x = random.random((2 + irrelevant, 1600))
    is_high = (x[0] + x[1] > 1) ^ (random.random(1600) < np.where(np.arange(1600) < 600, mislabelled, 0))
    data = table(
        {
            **{f"x{j}": column for j, column in enumerate(x)},
            "class": np.where(is_high, "high", "low").tolist(),
        }
    )
    return data.take(slice(600)), data.take(slice(600, None))


def accuracy(learner, training, test):
    return np.mean(learner.fit(training).votes(test, Progress()) == test.classes)


def test_attribute_weights_fade_irrelevant_attributes():
    assert accuracy(IBk(weight_attributes=True), *noisy(12)) > accuracy(IBk(), *noisy(12)) + 0.1


@pytest.mark.parametrize("option", ["weight_rows", "keep_prototypes"])
def test_row_weights_and_prototypes_resist_noise(option):
    data = noisy(mislabelled=0.15)
    assert accuracy(IBk(**{option: True}), *data) > accuracy(IBk(), *data) + 0.03
    with pytest.raises(UnsuitableData, match="needs a nominal class"):
        IBk(**{option: True}).fit(sample("cpu"))


def test_a_few_prototypes_stand_for_all_rows():
    training, _ = noisy()
    model = IBk(keep_prototypes=True).fit(training)
    assert len(model.landmarks.row_ids) == model.size.number < len(training) / 8
    assert np.mean(model.votes(training, Progress()) == training.classes) > 0.98


def test_explains_a_row_by_its_neighbours():
    data = table({"x": [10, 0, 4, 4, 1], "class": ["b", "a", "b", "b", None]})
    explanation = IBk(2).fit(data).explain(data.take([4]), Progress())
    neighbours, votes = explanation.sections
    assert explanation.linked_row_ids.tolist() == [1, 2, 3]
    assert [row[:4] for row in neighbours.rows] == [
        (2, "a", 0.1, 1),
        *[(n, "b", pytest.approx(0.3), 1) for n in (3, 4)],
    ]
    assert votes.rows == (("b", 2, 2.25 / 3.5), ("a", 1, 1.25 / 3.5))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("options", ["-K 3", "-K 3 -I", "-K 5 -F -X", "-K 5 -X -E"])
def test_regression_does_not_depend_on_the_unit(options):
    x, y, weights = np.arange(8.0), np.array([1.9, 1.5, 1.8, 1.2, -1.9, 1.7, -1.4, -1.8]), np.arange(1, 9)
    small, huge = (table({"x": x, "y": y * unit}, weights) for unit in (1, 2.0**1023))
    usual, model = map(explorer.learner(f"IBk {options}").fit, (small, huge))
    assert model.k == usual.k
    np.testing.assert_array_equal(model.predict(huge), usual.predict(small) * 2.0**1023)
    assert "inf" not in model.explain(huge.take([1]), Progress()).sections[1].text


def test_the_mean_of_the_largest_numbers_is_finite():
    data = table({"x": np.arange(50.0) ** 2, "y": [np.finfo(float).max] * 50})
    assert IBk(7, "inverse").fit(data).predict(data) == pytest.approx(data.target)
