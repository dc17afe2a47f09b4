"""The kernels' own log and exp, against NumPy's."""

import numpy as np

from explorer.core.jit.fast_math import exp, log


def test_log_is_right_to_the_last_digits():
    random = np.random.default_rng(0)
    numbers = [*10 ** random.uniform(-307, 308, 2000), *random.uniform(0.5, 2, 2000), 1.0, 1 + 1e-12]
    np.testing.assert_allclose([log(x) for x in numbers], np.log(numbers), rtol=1e-15)
    assert 0 * log(0.0) == 0


def test_exp_is_right_to_the_last_digits():
    numbers = [*np.random.default_rng(0).uniform(-50, 50, 2000), 0.0, 1e-12]
    np.testing.assert_allclose([exp(x) for x in numbers], np.exp(numbers), rtol=1e-14)
