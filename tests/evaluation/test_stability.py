import numpy as np
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.evaluation.stability import RESAMPLES, Regrown, resampled_weights
from explorer.presentation.tree.recurrence import Recurrence
from tests.support import sample


def recurrence_of(spec, data):
    learner = explorer.learner(spec)
    model = learner.fit(data, Progress())
    return Recurrence.of(model, Regrown.of(model, learner, data, Progress()), Progress())


def test_a_resample_draws_as_many_rows_as_there_are_and_about_63_percent_of_them():
    data = sample("diabetes")
    first, second = resampled_weights(data, 1), resampled_weights(data, 2)
    assert first.sum() == len(data) and np.mean(first > 0) == pytest.approx(0.632, abs=0.04)
    assert np.array_equal(first, resampled_weights(data, 1)) and not np.array_equal(first, second)


@pytest.mark.parametrize(
    ("spec", "name"),
    [("J48", "diabetes"), ("CART", "credit-g"), ("REPTree", "cpu"), ("Id3", "contact-lenses")],
)
def test_the_share_of_the_root_is_a_plain_count_and_no_test_recurs_more_often_than_its_parent(spec, name):
    found = recurrence_of(spec, sample(name))
    tree, others = found.model.tree, [model.innermost.tree for model in found.regrown.models]
    same = [other.branch_count[0] > 0 and other.attribute[0] == tree.attribute[0] for other in others]
    assert len(others) == RESAMPLES and found.shares[0] == np.mean(same)
    tests = np.flatnonzero(tree.branch_count)[1:]
    assert len(tests) and (found.shares[tests] <= found.shares[tree.parent[tests]]).all()
    assert np.isnan(found.shares[tree.branch_count == 0]).all()


def test_an_attribute_without_a_rival_always_takes_the_root():
    assert recurrence_of("J48", sample("vote")).roots == "At the root: physician-fee-freeze 100 %"
