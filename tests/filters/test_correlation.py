import warnings

import numpy as np
import pytest

from explorer.core.progress import Progress
from explorer.filters.correlation import correlations
from tests.support import table


@pytest.mark.parametrize("x_unit", [1, 1e308, 1e-300])
@pytest.mark.parametrize("y_unit", [1, 1e308, 1e-300])
def test_correlation_does_not_depend_on_the_units(x_unit, y_unit):
    x, y = np.array([-1, 1, 0.5, -0.25, 1]), np.array([1, -1, 0.25, 0.5, -0.5])
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        found = correlations(table({"x": x * x_unit, "y": y * y_unit}), 1, Progress())
    assert found[0] == pytest.approx(abs(np.corrcoef(x, y)[0, 1]))
