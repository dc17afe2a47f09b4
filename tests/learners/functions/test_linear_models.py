import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC

import explorer
from explorer.core.progress import Progress
from explorer.filters.learned.tie_order import quicksort_order
from explorer.learners.functions import likelihood
from explorer.learners.functions.svm.primal import near_optimum
from tests.support import sample, table


def labelled(x, y, weights=None):
    order = np.argsort(y, kind="stable")  # so that the labels are declared in scikit-learn's order
    columns = {f"x{j}": x[order, j] for j in range(x.shape[1])} | {"class": [f"c{k}" for k in y[order]]}
    return table(columns, None if weights is None else weights[order]), x[order], y[order]


def blobs(rows, classes=2):
    return make_classification(rows, 6, n_informative=4, n_classes=classes, flip_y=0.1, random_state=1)


@pytest.mark.parametrize(
    ("spec", "name", "rows_right"),
    [
        ("Logistic", "diabetes", 593),
        ("Logistic", "credit-g", 752),
        ("SMO", "diabetes", 594),
        ("SMO", "credit-g", 751),
    ],
)
def test_cross_validation_is_within_two_rows_of_weka(spec, name, rows_right):
    run = explorer.cross_validate(explorer.learner(spec), sample(name))
    assert np.trace(run.confusion) == pytest.approx(rows_right, abs=2)


def test_regression_on_cpu_equals_wekas():
    learner = explorer.learner(
        "weka.classifiers.functions.LinearRegression -S 0 -R 1.0E-8 -num-decimal-places 4"
    )
    assert " ".join(str(learner.fit(sample("cpu"))).split()[5:]) == (
        "0.0491 * MYCT + 0.0152 * MMIN + 0.0056 * MMAX + 0.6298 * CACH + 1.4599 * CHMAX + -56.075"
    )
    assert explorer.cross_validate(learner, sample("cpu")).rmse == pytest.approx(69.556, abs=1e-3)


@pytest.mark.parametrize("shape", [(60, 5), (20, 300)], ids=["tall", "wide"])
def test_ridge_regression_equals_scikit_learns(shape):
    random = np.random.default_rng(0)
    x = random.normal(size=shape)
    x = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    y = x[:, :3].sum(axis=1) + random.normal(size=len(x))
    data = table({f"x{j}": column for j, column in enumerate(x.T)} | {"y": y})
    model = explorer.learner("LinearRegression -S 1 -C -R 3").fit(data)
    np.testing.assert_allclose(model.predict(data), Ridge(3).fit(x, y).predict(x), atol=1e-9)


def test_an_exact_line_is_found_however_few_the_rows():
    for count in (2, 3, 50):
        data = table({"x": np.arange(count), "y": 3.0 * np.arange(count) + 1})
        np.testing.assert_allclose(
            explorer.learner("LinearRegression").fit(data).predict(data), data.target, atol=1e-5
        )


@pytest.mark.parametrize("newton_limit", [0, 1200], ids=["quasi-Newton", "Newton"])
def test_logistic_regression_equals_scikit_learns(newton_limit, monkeypatch):
    monkeypatch.setattr(likelihood, "_MAX_COEFFICIENTS_FOR_NEWTON", newton_limit)
    x, y = blobs(400, classes=3)
    data, x, y = labelled(x[:, :4], y, np.random.default_rng(0).uniform(0.5, 2, 400))
    peer = LogisticRegression(C=np.inf, tol=1e-10, max_iter=2000).fit(x, y, data.weights)
    model = explorer.learner("Logistic").fit(data)
    np.testing.assert_allclose(model.predict_proba(data), peer.predict_proba(x), atol=2e-3)


def test_logistic_prints_wekas_coefficients():
    words = str(explorer.learner("Logistic").fit(sample("weather.numeric"))).split()
    assert [words[words.index(name) + 1] for name in ("temperature", "humidity", "windy=FALSE")] == [
        "-0.0776",
        "-0.1556",
        "3.7317",
    ]


@pytest.mark.parametrize(
    ("rows", "options", "peer"),
    [
        (200, "", {"kernel": "linear"}),
        (1500, "", {"kernel": "linear"}),
        (1500, '-cache-megabytes 1 -K "RBFKernel -G 0.3"', {"gamma": 0.3}),
        (150, '-K "PolyKernel -E 2 -L"', {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 1}),
    ],
)
def test_margins_equal_libsvms(rows, options, peer):
    data, x, y = labelled(*blobs(rows), np.random.default_rng(0).uniform(0.5, 2, rows))
    model = explorer.learner(f"SMO -N 2 -C 0.5 {options}").fit(data)
    theirs = SVC(C=0.5, tol=1e-5, **peer).fit(x, y, data.weights)
    np.testing.assert_allclose(model.margin(data, Progress()), theirs.decision_function(x), atol=0.03)
    assert len(set(model.landmarks.row_ids) ^ set(theirs.support_)) <= 4


def test_wekas_full_configuration_pastes():
    spec = (
        'weka.classifiers.functions.SMO -C 1.0 -L 0.001 -P 1.0E-12 -N 0 -V -1 -W 1 -K "weka.classifiers.'
        'functions.supportVector.PolyKernel -E 1.0 -C 250007" -calibrator "weka.classifiers.functions.'
        'Logistic -R 1.0E-8 -M -1 -num-decimal-places 4"'
    )
    assert explorer.learner(spec) == explorer.learner("SMO")
    with pytest.raises(explorer.OptionError, match="-V only as -1"):
        explorer.learner("SMO -V 5")


def test_probabilities_of_three_classes_are_near_wekas():
    run = explorer.cross_validate(explorer.learner("SMO -M"), sample("iris"))
    assert run.rmse == pytest.approx(0.1399, abs=0.001)


@pytest.mark.parametrize(
    ("spec", "name"), [("LinearRegression", "cpu"), ("Logistic", "labor"), ("SMO", "labor")]
)
def test_the_explained_sum_is_the_models_own_output(spec, name):
    data = sample(name)
    model, row = explorer.learner(spec + " -R 1" * (spec == "Logistic")).fit(data), data.take([1])
    total = model.explain(row, Progress()).sections[0].rows[-1][-1]
    shares = model.distribution(row, Progress())[0]
    if spec == "SMO":
        assert total == pytest.approx(model.margin(row, Progress())[0])
    else:
        assert total == pytest.approx(shares[0] if len(shares) == 1 else np.log(shares[0] / shares[1]))
    assert model.working(data, Progress())[0].rows


def test_labels_with_equal_means_are_ordered_as_in_weka():

    assert quicksort_order([3.0, 1, 3, 10, 3, 4, 4, 2.5, 3]) == [1, 7, 0, 4, 2, 8, 5, 6, 3]


@pytest.mark.parametrize("complexity", [0.01, 1, 5])
def test_the_primal_start_of_a_linear_machine_is_near_libsvms_optimum(complexity):
    x, y = make_classification(1500, 12, flip_y=0.1, random_state=0)
    signs, weights = 2.0 * y - 1, np.random.default_rng(0).uniform(0.5, 1, len(y))
    start = near_optimum(x.T.copy(), signs, complexity * weights, 1e-3, Progress())
    peer = SVC(kernel="linear", C=complexity, tol=1e-4).fit(x, y, weights)

    def objective(multipliers, rows):
        return np.abs(multipliers).sum() - ((multipliers @ rows) ** 2).sum() / 2

    assert start.sum() == pytest.approx(0, abs=1e-8)
    assert (start * signs >= 0).all() and (start * signs <= complexity * weights).all()
    assert objective(start, x) == pytest.approx(
        objective(peer.dual_coef_[0], peer.support_vectors_), rel=1e-3
    )
