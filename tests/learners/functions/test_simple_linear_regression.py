import numpy as np
import pytest

import explorer
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from tests.support import sample, table

LEARNER = explorer.learner("SimpleLinearRegression")
GAPS = {"a": [1, 2, 3, None, 5, None, 7], "b": [5, 3, None, 1, 9, 2, 4], "y": [2, 4.5, 5, 9, 11, 8, 13]}


def test_cross_validation_gives_wekas_figures():
    run = explorer.cross_validate(LEARNER, sample("cpu"))
    assert (run.correlation, run.mae) == pytest.approx((0.7843944198890305, 53.80539244599435))


def test_the_text_with_statistics_is_wekas():
    assert str(LEARNER.replace(additional_stats=True).fit(table(GAPS))) == (
        "Linear regression on a\n\n1.91 * a + 0.24\n\nPredicting 8.5 if attribute value is missing.\n\n"
        "Regression Analysis:\n\n"
        "Variable     Coefficient     SE of Coef         t-Stat\n"
        "a                 1.9052        0.20732        9.18974\n"
        "const             0.2414        0.86974        0.27753\n\n"
        "Degrees of freedom = 3\nR^2 value = 0.9657\nAdjusted R^2 = 0.95426\nF-statistic = 84.4513"
    )


def test_a_small_slope_keeps_its_digits_and_an_unseen_gap_predicts_the_mean():
    model = LEARNER.fit(sample("cpu"))
    assert "0.0118 * MMAX - 34" in str(model)
    assert model.predict(table({"MMAX": [None]}))[0] == pytest.approx(sample("cpu").target.mean())


def test_the_line_is_the_best_weighted_least_squares_line():
    random = np.random.default_rng(0)
    x, weights = random.normal(size=(3, 50)), random.random(50)
    y = 3 * x[1] + x[2] + random.normal(size=50)
    data = table({"p": x[0], "q": x[1], "copy": x[1] * 3, "r": x[2], "y": y}, weights)
    model = LEARNER.fit(data)
    np.testing.assert_allclose(model.predict(data), np.polyval(np.polyfit(x[1], y, 1, w=weights**0.5), x[1]))
    assert model.used_attributes == {1}
    assert [row[0] for row in model.working(data, Progress())[0].rows] == ["q", "copy", "r", "p"]
    (terms,) = model.explain(data.take([0]), Progress()).sections
    assert terms.rows[-1][-1] == pytest.approx(model.predict(data)[0])


def test_constant_attributes_give_the_mean():
    assert str(LEARNER.fit(table({"x": [1, 1], "y": [2, 5]}))) == "Predicting constant 3.5"


def test_labels_and_statistics_of_weighted_rows_are_refused():
    with pytest.raises(UnsuitableData, match="add NominalToBinary"):
        LEARNER.fit(table({"x": ["a", "b"], "y": [1, 2]}))
    with pytest.raises(UnsuitableData, match="without weights"):
        LEARNER.replace(additional_stats=True).fit(table(GAPS, np.full(7, 2)))
