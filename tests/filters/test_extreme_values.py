import numpy as np
import pytest

from explorer.core.progress import Progress
from explorer.filters.learned.discretize import Discretize, SupervisedDiscretize
from explorer.filters.learned.rescale import Normalize
from explorer.filters.recipe import Recipe
from explorer.filters.selection.correlation import correlations
from explorer.learners.rules.zero_r import prior
from tests.support import table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
X, Y = np.array([-1, 1, 0.6, -0.25, 1]), np.array([1, -1, 0.25, 0.5, -0.5])
UNITS = [1, 1e308, 1e-300]


@pytest.mark.parametrize("x_unit", UNITS)
@pytest.mark.parametrize("y_unit", UNITS)
def test_correlation_does_not_depend_on_the_units(x_unit, y_unit):
    found = correlations(table({"x": X * x_unit, "y": Y * y_unit}), 1, Progress())
    assert found[0] == pytest.approx(abs(np.corrcoef(X, Y)[0, 1]))


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize(
    ("step", "expected"),
    [(Normalize(scale=4, translation=1), 2 * X + 3), (Discretize(bins=4), [0, 3, 3, 1, 3])],
)
def test_a_step_does_not_depend_on_the_units(step, expected, unit):
    made = Recipe((step,)).fit(table({"x": X * unit, "y": Y}), Progress()).data
    assert made.column(0) == pytest.approx(expected)


def test_the_baseline_is_the_mean_of_huge_values():
    assert prior(table({"x": [1, 2], "y": [1e308, 1.5e308]})) == pytest.approx([1.25e308])


@pytest.mark.parametrize(
    ("low", "high", "cut"), [(1.0000001, 1.0000003, "1.0000002"), (1e-8, 3e-8, "2e-08"), (0.1, 0.2, "0.15")]
)
def test_a_bins_label_keeps_the_digits_that_separate_its_rows(low, high, cut):
    data = table({"x": [low, high] * 10, "class": ["a", "b"] * 10})
    binned = Recipe((SupervisedDiscretize(),)).fit(data).data
    assert binned.attributes[0].labels == (f"'(-inf-{cut}]'", f"'({cut}-inf)'")
