import numpy as np
import pytest

import explorer
from explorer.data.generated import Generated


def accuracy(spec, **options):
    return explorer.cross_validate(explorer.learner(spec), Generated(**options).dataset()).accuracy


@pytest.mark.parametrize("shape", ["blobs", "moons", "xor", "spiral"])
def test_classes_lie_apart_until_noise_mixes_them(shape):
    assert accuracy("IBk", shape=shape, noise=0) > 0.96
    assert accuracy("IBk", shape=shape, noise=0.5) < 0.8


def test_no_one_attribute_tells_xor():
    assert accuracy("NaiveBayes", shape="xor") < 0.62


def test_the_seed_decides_the_rows():
    first, again, other = (Generated(rows=50, seed=seed).dataset() for seed in (1, 1, -2))
    assert first.class_weights().tolist() == [25, 25]
    assert np.array_equal(first.values, again.values)
    assert not np.array_equal(first.values, other.values)
