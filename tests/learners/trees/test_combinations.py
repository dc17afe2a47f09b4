"""CART's tests on a weighted sum."""

import re

import numpy as np
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.data.generated import Generated
from tests.learners.trees.tables import mixed
from tests.support import sample


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_diagonal_needs_a_fifth_of_the_nodes(seed):
    training, test = (Generated("diagonal", 2000, 0.0, each).dataset() for each in (seed, 99))
    plain, slanted = (explorer.learner(spec).fit(training) for spec in ("CART", "CART -combine 2"))
    right = [(model.votes(test, Progress()) == test.classes).mean() for model in (plain, slanted)]
    assert 5 * len(slanted.tree) <= len(plain.tree) and right[1] >= right[0]


def test_the_printed_formula_is_the_one_that_predicts():
    data = sample("diabetes")
    model, frame = explorer.learner("CART -U -depth 1 -combine 3").fit(data), data.to_pandas()
    formula = re.search(r"^(.*×.* <= [\d.]+):", str(model), re.MULTILINE)[1].replace("×", "*")
    assert model.reach(1, data).positions.tolist() == np.flatnonzero(frame.eval(formula)).tolist()
    assert model.test_text(0) in "".join(str(section) for section in model.why(0, data, Progress()))


@pytest.mark.parametrize("classes", [0, 3])
def test_gaps_labels_and_weights_are_taken_and_saved(classes, tmp_path):
    data = mixed(1, rows=300, classes=classes, missing=0.1, weighted=True)
    model = explorer.learner("CART -U -combine 3").fit(data)
    assert model.tree.weight[model.tree.branch_count == 0].sum() == pytest.approx(
        data.with_known_class().weights.sum()
    )
    explorer.save_model(model, tmp_path / "m.fantail-model")
    np.testing.assert_array_equal(
        explorer.load_model(tmp_path / "m.fantail-model").predict(data), model.predict(data)
    )
