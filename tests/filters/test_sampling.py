import numpy as np
import pytest
from scipy.sparse import csr_array

import explorer
from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.fold_keys import FoldKeys
from explorer.filters.sampling import class_neighbours
from tests.filters.support import prepared, replayed, texts
from tests.support import sample, table


def test_spread_subsample_draws_wekas_rows():
    made = prepared(sample("weather.numeric"), "SpreadSubsample -M 1 -S 7 -W")
    assert made.column(1).tolist() == [72, 68, 75, 69, 70, 71, 72, 85, 65, 80]
    assert made.class_weights() == pytest.approx([9, 5])
    glass = prepared(sample("glass"), "SpreadSubsample -M 2 -X 17")
    assert glass.class_weights().tolist() == [17, 17, 17, 0, 13, 9, 17]


def test_add_noise_changes_wekas_rows():
    made = prepared(sample("weather.numeric"), "AddNoise -C 1 -P 50 -M -S 3")
    assert "".join(text[0] for text in texts(made, "outlook")) == "sros?r?s?r??os"
    iris = sample("iris")
    assert np.bincount(iris.classes[prepared(iris, "AddNoise").classes != iris.classes]).tolist() == [5, 5, 5]


def test_remove_percentage_splits_the_shuffled_rows_in_two():
    data = sample("weather.numeric")
    first, rest = (prepared(data, "Randomize", f"RemovePercentage -P 25 {flag}") for flag in ("-V", ""))
    assert len(first) == 4  # 3.5 is rounded up
    assert [*first.row_ids, *rest.row_ids] == prepared(data, "Randomize").row_ids.tolist()


@pytest.mark.parametrize(
    ("spec", "accuracy"),
    [
        ('-F "Resample -Z 50 -no-replacement"', 0.6121495),
        ('-F "Resample -Z 50 -no-replacement -S 9"', 0.6121495),
    ],
)
def test_filtered_classifier_seeds_its_filter_as_weka_does(spec, accuracy):
    learner = explorer.learner(f"FilteredClassifier {spec}")
    assert explorer.cross_validate(learner, sample("glass")).accuracy == pytest.approx(accuracy)
    assert str(learner.fit(sample("glass"))) != str(learner.replace(seed=2).fit(sample("glass")))


def test_smote_adds_rows_between_a_row_and_its_neighbour():
    columns = {"x": [0, 1, 10, 12, *range(5)], "n": [*"aabb", *"aaaaa"], "c": [*"rrrr", *"mmmmm"]}
    data = table(columns, [1, 2, 3, 4, 1, 1, 1, 1, 1])
    data = data.with_fold_keys(FoldKeys.of_groups(data.row_ids, np.arange(9.0)))
    made = prepared(data, "SMOTE -K 1 -P 250")
    np.testing.assert_array_equal(made.values[:, :9], data.values)
    new = made.take(slice(9, None))
    assert sorted(np.bincount(new.row_ids)) == [2, 2, 3, 3] and made.fold_keys is data.fold_keys
    assert new.weights.tolist() == (new.row_ids + 1).tolist() and set(texts(new, "c")) == {"r"}
    for x, label, parent in zip(new.column(0), texts(new, "n"), new.row_ids, strict=True):
        assert (0 < x < 1 and label == "a") if parent < 2 else (10 < x < 12 and label == "b")


@pytest.mark.parametrize(("option", "code"), [("", 5), ("-C 1", 0), ("-C headlamps", 6)])
def test_smote_doubles_the_class_named_or_the_rarest_that_has_rows(option, code):
    glass = sample("glass")
    expected = glass.class_weights() * (1 + (np.arange(7) == code))
    assert prepared(glass, f"SMOTE {option}").class_weights().tolist() == expected.tolist()


def test_the_neighbours_are_those_of_the_papers_distance(monkeypatch):
    monkeypatch.setattr(class_neighbours, "_DISTANCES_AT_ONCE", 100)
    random = np.random.default_rng(1)
    x, n, c = random.integers(0, 4, 60), random.choice([*"abc"], 60), random.choice([*"pq"], 60)
    data, own = table({"x": x.tolist(), "n": n.tolist(), "c": c.tolist()}), np.flatnonzero(c == "p")

    def distance(a, b):
        shares = [[np.mean(c[n == n[row]] == label) for label in "pq"] for row in (a, b)]
        return np.inf if a == b else (x[a] - x[b]) ** 2 + abs(np.subtract(*shares)).sum()

    expected = np.argsort([[distance(a, b) for b in own] for a in own], kind="stable")[:, :5]
    assert (
        class_neighbours.nearest_in_class(data.take(own), data, 5, Progress()).tolist() == expected.tolist()
    )


@pytest.mark.parametrize("spec", ["SMOTE", "SpreadSubsample -M 1", "AddNoise", "RemovePercentage"])
def test_only_training_rows_change_whether_the_table_is_dense_or_sparse(spec):
    labor = sample("labor")
    assert replayed(labor, labor, spec) is labor
    made = prepared(labor, spec).values
    assert not np.array_equal(made, labor.values, equal_nan=True)
    np.testing.assert_array_equal(
        prepared(Dataset.build(labor.schema, csr_array(labor.values)), spec).values, made
    )


def test_smote_finds_nothing_in_noise_unless_it_is_done_before_the_folds():
    random = np.random.default_rng(2)
    data = table({f"x{j}": random.random(300).tolist() for j in range(8)} | {"c": ["r"] * 40 + ["m"] * 260})
    learner, steps = explorer.learner("IBk"), explorer.recipe("SMOTE -P 500")
    assert abs(explorer.cross_validate(learner, data, recipe=steps).kappa) < 0.12
    assert explorer.cross_validate(learner, steps.fit(data).data).kappa > 0.5


@pytest.mark.parametrize(
    ("name", "spec", "message"),
    [
        ("cpu", "SMOTE", "needs a nominal class"),
        ("glass", "SMOTE -C 4", "no row of the class"),
        ("glass", "SMOTE -C 1-2", "one class"),
        ("glass", "SMOTE -P 1e15", "add fewer rows"),
        ("cpu", "SpreadSubsample", "needs a nominal class"),
        ("iris", "SpreadSubsample -M 0.5", "0, or at least 1"),
        ("iris", "AddNoise -C 1", "name a nominal attribute"),
        ("iris", "RemovePercentage -P 100", "every row"),
    ],
)
def test_what_cannot_be_done_is_refused(name, spec, message):
    with pytest.raises(UserError, match=message):
        prepared(sample(name), spec)
