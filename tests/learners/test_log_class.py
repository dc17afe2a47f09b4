import numpy as np
import pytest

import explorer
from explorer.core.progress import Progress
from tests.support import sample, table


def test_growth_by_a_factor_is_fitted_exactly_and_predicted_in_its_own_units(tmp_path):
    data = table({"x": list(range(8)), "count": [2.0**x - 1 for x in range(8)]})
    explorer.save_model(explorer.learner("LogClass").fit(data), tmp_path / "m.fantail-model")
    model = explorer.load_model(tmp_path / "m.fantail-model")
    assert model.predict(table({"x": [10]})) == pytest.approx([1023], rel=1e-5)
    assert str(model).endswith("Predicts count = exp(log(count + 1)) - 1")
    assert model.explain(data.take([3]), Progress()).sections[-1].rows[0] == pytest.approx((np.log(8), 7))


def test_scores_are_in_the_original_units():
    data = sample("cpu")
    run = explorer.evaluate(explorer.learner("LogClass -W ZeroR"), data, explorer.TrainingSet())
    geometric_mean = np.exp(np.log(data.target).mean())
    assert run.mae == pytest.approx(np.abs(data.target - geometric_mean).mean())


def test_a_class_without_a_logarithm_is_refused_with_the_remedy():
    with pytest.raises(explorer.UnsuitableData, match="goes down to -2: add 3 first"):
        explorer.learner("LogClass").fit(table({"x": [1, 2], "count": [-2, 5]}))
