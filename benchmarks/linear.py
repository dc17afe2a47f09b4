"""Logistic regression and support vector machines."""

import numpy as np

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from explorer.learners.base import Model


@case("Logistic", weka=10, fastest=2)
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


@case("SMO, RBF kernel, 10k rows", weka=10, fastest=2)
def support_vector_machine(bench: Bench) -> None:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler
    from sklearn.svm import SVC

    table = tables.numeric(bench.scaled(10_000), classes=2)
    options = '-K "weka.classifiers.functions.supportVector.RBFKernel -G 1"'
    model = bench.ours(explorer.learner(f"SMO {options}").fit, fresh=table.dataset)
    bench.weka("fit", table, f"functions.SMO {options}")
    pipeline = make_pipeline(MinMaxScaler(), SVC(gamma=1))
    if bench.peer("scikit-learn", lambda: pipeline.fit(table.x, table.y)):
        bench.agree("accuracy", _accuracy(model, table), pipeline.score(table.x, table.y), within=0.002)


def _accuracy(model: Model, table: tables.Table) -> float:
    return float((model.predict_proba(table.data).argmax(axis=1) == table.y).mean())
