import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.core.errors import Cancelled, UserError
from explorer.core.progress import Progress
from explorer.filters.learned.cut_points import entropy_cuts
from explorer.filters.registry import FILTERS, recipe
from tests.filters.support import names, prepared, replayed, texts
from tests.support import sample, table

LEARNED = [scheme.scheme_name() for scheme in FILTERS.classes() if scheme.learns]


def test_equal_width_puts_a_value_on_a_cut_in_the_lower_bin():
    data = table({"x": [0, 2, 2.5, 6, None], "c": list("aabba")})
    assert texts(prepared(data, "Discretize -B 3"), "x") == [
        "'(-inf-2]'",
        "'(-inf-2]'",
        "'(2-4]'",
        "'(4-inf)'",
        "?",
    ]


@pytest.mark.parametrize(
    ("spec", "name", "labels"),
    [
        (
            "weka.filters.unsupervised.attribute.Discretize -F -B 4 -M -1.0 -R first-last -precision 6",
            "preg",
            "'(-inf-1.5]' '(1.5-3.5]' '(3.5-6.5]' '(6.5-inf)'",
        ),
        (
            "weka.filters.supervised.attribute.Discretize -R first-last",
            "plas",
            "'(-inf-99.5]' '(99.5-127.5]' '(127.5-154.5]' '(154.5-inf)'",
        ),
        ("supervised.Discretize", "pres", "'All'"),
        ("SupervisedDiscretize -E", "pres", "'(-inf-69]' '(69-inf)'"),
    ],
)
def test_cuts_of_diabetes_are_wekas(spec, name, labels):
    data = prepared(sample("diabetes"), spec)
    assert data.attributes[data.schema.index(name)].labels == tuple(labels.split())


def naive_cuts(rows):
    def entropy(part):
        weights = [sum(w for _, c, w in part if c == label) for label in {c for _, c, _ in part}]
        return (
            -sum(w / sum(weights) * math.log2(w / sum(weights)) for w in weights),
            len(weights),
            sum(weights),
        )

    def information(place):
        return round(sum(h * n for h, _, n in (entropy(rows[:place]), entropy(rows[place:]))), 9)

    places = [i for i in range(1, len(rows)) if rows[i - 1][0] < rows[i][0]]
    if not places:
        return []
    best = min(places, key=information)
    (h, k, n), (h1, k1, _), (h2, k2, _) = entropy(rows), entropy(rows[:best]), entropy(rows[best:])
    price = math.log2(len(rows) - 1) + math.log2(3**k - 2) - k * h + k1 * h1 + k2 * h2
    if k < 2 or h * n - information(best) <= price:
        return []
    return [*naive_cuts(rows[:best]), (rows[best - 1][0] + rows[best][0]) / 2, *naive_cuts(rows[best:])]


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([(1,), (1, 2), (0.7, 3.1)]))
def test_supervised_cuts_match_a_naive_search(seed, weights):
    random = np.random.default_rng(seed)
    x = random.integers(0, 30, 70)
    classes = [str(c) for c in (x + random.integers(0, 3, len(x))) // 6 % 3]
    weights = random.choice(weights, len(x))
    data = table({"x": [*x.tolist(), None, 3], "c": [*classes, "0", None]}, [*weights, 1, 1])
    expected = naive_cuts(sorted(zip(x.tolist(), classes, weights.tolist(), strict=True)))
    assert entropy_cuts(data, [0], False, Progress())[0].tolist() == expected


def test_a_large_fold_is_cut_as_a_copy_of_its_rows_is():
    random = np.random.default_rng(0)
    x = random.normal(size=9000).round(2)
    data = table({"x": x.tolist(), "c": [str(v > 0) for v in x + random.normal(size=len(x))]})
    fold = data.take(random.permutation(9000)[:6000])
    for spec in ("SupervisedDiscretize", "Discretize -F"):
        found = prepared(fold, spec).attributes[0]
        assert len(found.labels) > 3
        assert found == prepared(fold.with_values(fold.schema, fold.values), spec).attributes[0]


@pytest.mark.parametrize("count", [1, 40, 41, 100, 1001])
def test_bins_are_found_among_any_number_of_cuts(count):
    values = np.arange(-1, count + 1, 0.5)
    data = table({"x": [*values.tolist(), None]}).take(slice(None, None, -1))
    bins = prepared(data, "CutAt -at " + ";".join(map(str, range(count)))).column(0)[::-1]
    assert np.array_equal(bins, [*np.searchsorted(np.arange(count), values), np.nan], equal_nan=True)


def test_close_cuts_get_labels_that_differ():
    for low in (0, 1):
        data = table({"x": [low + 1e-9 * i for i in range(20)], "c": list("ab") * 10})
        assert len(set(prepared(data, "Discretize").attributes[0].labels)) == 10


def test_scales_are_learned_from_the_training_rows_and_never_clip():
    data = table({"x": [2, 4, 6, None], "same": [5] * 4, "y": [1, 2, 3, 4]})
    new = table({"x": [10], "same": [7], "y": [9]})
    assert replayed(data, new, "Normalize -S 2 -T -1").values.ravel().tolist() == [3, 0, 9]
    assert replayed(data, new, "Standardize").values.ravel().tolist() == [3, 2, 9]


def test_missing_values_get_the_weighted_mean_or_mode_but_the_class_does_not():
    data = table(
        {"x": [1, 5, 5, None], "n": ["a", "b", "b", None], "none": [None] * 4, "c": ["p", "q", "p", None]},
        [6, 1, 1, 1],
    )
    filled = prepared(data, "ReplaceMissingValues")
    assert [texts(filled, name)[3] for name in names(filled)] == ["2", "a", "0", "?"]


def test_nominal_to_binary():
    data = table({"three": ["a", "b", "c", None], "two": list("nyyn"), "y": [3, 1, 2, 9]})
    binary = prepared(data, "NominalToBinary")
    assert names(binary) == ["three=a", "three=b", "three=c", "two=y", "y"]
    assert texts(binary, "three=b") == ["0", "1", "0", "?"]
    assert names(prepared(data, "NominalToBinary -A -R two")) == ["three", "two=n", "two=y", "y"]
    ordered = prepared(data, "weka.filters.supervised.attribute.NominalToBinary")
    assert names(ordered) == ["three=c,a", "three=a", "two=n", "y"]
    assert texts(ordered, "three=c,a") == ["1", "0", "1", "?"]


def test_samples_use_wekas_random_numbers():
    data = table({"x": list(range(10)), "c": list("aaaaaaabbb")})
    assert prepared(data, "Randomize -S 1").row_ids.tolist() == [6, 9, 7, 8, 4, 2, 0, 3, 1, 5]
    assert prepared(data, "Resample -Z 30 -no-replacement").row_ids.tolist() == [3, 1, 5]
    assert sorted(prepared(data, "Resample -Z 30 -no-replacement -V").row_ids) == [0, 2, 4, 6, 7, 8, 9]
    assert prepared(data, "Resample -Z 50").row_ids.tolist() == [5, 8, 7, 3, 4]


@pytest.mark.parametrize(
    "spec", ["ClassBalancer", "weka.filters.supervised.instance.Resample -B 1.0 -S 1 -Z 100.0"]
)
def test_balancing_evens_the_training_rows_and_leaves_test_rows_alone(spec):
    data = sample("diabetes")
    assert prepared(data, spec).class_weights() == pytest.approx([384, 384])
    assert replayed(data, data, spec) is data


# AddCluster refuses some of this data, as its own tests show: no rows or no attributes make no clusters.
@pytest.mark.parametrize(
    "spec",
    [
        *sorted({*LEARNED} - {"AddCluster", "AddClassification", "PrincipalComponents", "RemovePercentage"}),
        "RemovePercentage -P 20",
        "Discretize -F",
        "SelectAttributes -E Correlation",
        "SelectAttributes -E OneR",
    ],
)
def test_every_step_takes_awkward_data_and_can_be_stopped(spec):
    columns = {
        "huge": [1e150, -1e150, 0, 1],
        "endless": [math.inf, -math.inf, 1, 2],
        "none": [None] * 4,
        "same": [3] * 4,
        "one": ["a", "a", None, "a"],
        "c": ["p", "q", "p", None],
    }
    data = table(columns, [1, 2, 0, 1])
    for rows in (data, data.take([0]), data.take([]), data.select([5])):
        transform, result = recipe(spec).fit(rows)
        assert transform.output(rows.schema) == result.schema
        assert result.schema.class_attribute == data.schema.class_attribute
        assert len(transform.apply(rows, Progress())) == len(rows)
    stopped = Progress()
    stopped.cancel()
    with pytest.raises(Cancelled):
        recipe(spec).fit(data, stopped)


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("SupervisedDiscretize", "needs a nominal class"),
        ("ClassBalancer", "needs a nominal class"),
        ("SelectAttributes", "score by correlation"),
        ("Discretize -R last", "never changes the class.*CutAt"),
        ("NominalToBinary -R 1", "works on nominal attributes"),
        ("Normalize -R 2-9", "numbered from 1 to 7"),
        ("Normalize -R speed", "no attribute named 'speed'"),
        ("Resample -Z 0.1", "leaves none of 209 rows"),
        ("Resample -Z 1e300", "draw fewer"),
        ('AttributeSelection -S "weka.attributeSelection.Ranker"', "search with BestFirst"),
    ],
)
def test_refusals_give_the_reason(spec, reason):
    with pytest.raises(UserError, match=reason):
        prepared(sample("cpu"), spec)


def test_an_id_as_the_class_is_refused_at_once():
    data = table({"x": list(range(6000)), "id": list(map(str, range(6000)))})
    with pytest.raises(UserError, match="if it is an ID"):
        prepared(data, "SupervisedDiscretize")
