"""Linear regression, logistic regression and support vector machines."""

from functools import partial

import numpy as np

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from benchmarks.learners import ten_fold
from explorer.learners.base import Model


@case("LinearRegression fit, 100k", weka=5, fastest=1)
def linear_regression(bench: Bench) -> None:
    from sklearn.linear_model import LinearRegression

    table = tables.regression(bench.scaled(100_000))
    model = bench.ours(explorer.learner("LinearRegression -S 1 -C").fit, fresh=table.dataset)
    bench.weka("fit", table, "functions.LinearRegression -S 1 -C")
    if peer := bench.peer("scikit-learn", lambda: LinearRegression().fit(table.x, table.y)):
        gap = float(np.abs(model.predict(table.data) - peer.predict(table.x)).max())
        bench.agree("predictions", gap, 0.0, within=1e-3)


@case("Logistic fit, 100k", weka=5, fastest=1)
def logistic(bench: Bench) -> None:
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    table = tables.numeric(bench.scaled(100_000))
    model = bench.ours(explorer.learner("Logistic").fit, fresh=table.dataset)
    bench.weka("fit", table, "functions.Logistic")
    pipeline = make_pipeline(StandardScaler(), LogisticRegression(C=np.inf))
    if bench.peer("scikit-learn", lambda: pipeline.fit(table.x, table.y)):
        bench.agree("accuracy", _accuracy(model, table), pipeline.score(table.x, table.y), within=0.002)


def _machine(bench: Bench, spec: str, **peer_options: object) -> None:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler
    from sklearn.svm import SVC

    table = tables.numeric(bench.scaled(10_000), classes=2)
    options = f'-K "weka.classifiers.functions.supportVector.{spec}"'
    model = bench.ours(explorer.learner(f"SMO {options}").fit, fresh=table.dataset)
    bench.weka("fit", table, f"functions.SMO {options}")
    pipeline = make_pipeline(MinMaxScaler(), SVC(**peer_options))
    if bench.peer("scikit-learn", lambda: pipeline.fit(table.x, table.y)):
        bench.agree("accuracy", _accuracy(model, table), pipeline.score(table.x, table.y), within=0.002)


@case("SMO fit, linear, 10k", weka=5, fastest=1)
def linear_machine(bench: Bench) -> None:
    _machine(bench, "PolyKernel", kernel="linear")


@case("SMO fit, RBF, 10k", weka=5, fastest=1)
def radial_machine(bench: Bench) -> None:
    _machine(bench, "RBFKernel -G 1", gamma=1)


def _on_diabetes(name: str, bench: Bench) -> None:
    table = tables.sample("diabetes")
    ten_fold(bench, table, f"functions.{name}", within=2.5 / len(table.data))  # rows on the boundary


for _name in ("SMO", "Logistic"):
    case(f"{_name} 10-fold, diabetes", weka=5)(partial(_on_diabetes, _name))


@case("LinearRegression 10-fold, cpu", weka=5)
def small_regression(bench: Bench) -> None:
    table, learner = tables.sample("cpu"), explorer.learner("LinearRegression")
    run = bench.ours(lambda data: explorer.cross_validate(learner, data), fresh=table.dataset)
    if theirs := bench.weka("cv", table, "functions.LinearRegression"):
        bench.agree("rmse", run.rmse, theirs["rmse"], within=1e-6)


def _accuracy(model: Model, table: tables.Table) -> float:
    return float((model.predict_proba(table.data).argmax(axis=1) == table.y).mean())
