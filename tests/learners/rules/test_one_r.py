import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.core.progress import Progress
from explorer.learners.rules.one_r import OneR, accuracies
from tests.support import sample, table


def slow_correct(values, classes, min_bucket):
    """The rule as the textbook words it."""
    buckets = []
    for value in sorted({v for v in values if v is not None}):
        block = np.bincount([c for v, c in zip(values, classes, strict=True) if v == value], minlength=3)
        if buckets and (buckets[-1].max() < min_bucket or buckets[-1].argmax() == block.argmax()):
            buckets[-1] += block
        else:
            buckets.append(block)
    missing = np.bincount([c for v, c in zip(values, classes, strict=True) if v is None], minlength=3)
    return sum(bucket.max() for bucket in buckets) + missing.max()


@given(st.lists(st.tuples(st.none() | st.integers(0, 12), st.integers(0, 2)), max_size=40), st.integers(1, 5))
def test_intervals_equal_the_textbooks(rows, min_bucket):
    values, classes = zip((0, 0), (5, 1), (9, 2), *rows, strict=True)
    data = table({"x": values, "class": ["abc"[c] for c in classes]})
    expected, model = slow_correct(values, classes, min_bucket), OneR(min_bucket).fit(data)
    assert accuracies(data, Progress(), min_bucket)[0] == expected / len(data)
    assert np.count_nonzero(model.votes(data, Progress()) == data.classes) == expected


def test_prints_as_weka_does():
    assert str(OneR().fit(sample("labor"))) == (
        "wage-increase-first-year:\n\t< 2.9\t-> bad\n\t>= 2.9\t-> good\n\t?\t-> good\n"
        "(48/57 instances correct)"
    )


def test_a_value_on_a_boundary_goes_up_even_between_neighbouring_floats():
    model = OneR(1).fit(table({"x": [1, 3], "class": ["low", "high"]}))
    assert model.predict(table({"x": [1.999, 2]})).tolist() == ["low", "high"]
    close = table({"x": [1, np.nextafter(1, 2)], "class": ["low", "high"]})
    assert OneR(1).fit(close).predict(close).tolist() == ["low", "high"]


def test_an_unseen_label_or_missing_value_gets_the_commonest_class():
    data = table({"x": ["a", "b", "b", "c", None], "class": ["rare", "usual", "usual", "rare", "rare"]})
    model = OneR().fit(data.take(slice(3)))
    assert model.predict(data.take([3, 4])).tolist() == ["usual", "usual"]
    assert "commonest class, usual" in model.explain(data.take([4]), Progress()).sections[0].text


@pytest.mark.parametrize("spec", ["OneR", "NaiveBayes", "NaiveBayes -K"])
def test_a_weight_is_as_good_as_repeats(spec):
    data, learner = sample("labor"), explorer.learner(spec)
    counts = np.arange(len(data)) % 4
    repeated = data.take(np.repeat(np.arange(len(data)), counts))
    copied = repeated.with_values(data.schema, repeated.values)
    assert learner.weights_equal_repeats
    assert (
        str(learner.fit(data.with_weights(counts))) == str(learner.fit(repeated)) == str(learner.fit(copied))
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_first_attribute_wins_a_tie_whatever_the_rounding_of_weights(seed):
    random = np.random.default_rng(seed)
    classes = random.integers(0, 2, 200)
    columns = {f"x{j}": classes + random.uniform(0, 0.9, 200) for j in range(8)}
    data = table({**columns, "class": ["ab"[c] for c in classes]}, random.uniform(0.1, 2, 200))
    model = OneR().fit(data)
    assert model.tested.name == "x0"
    verdicts = [row[-1] for row in model.working(data, Progress())[0].rows]
    assert verdicts == ["chosen", *["ties"] * 7]
