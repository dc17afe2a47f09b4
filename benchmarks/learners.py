"""OneR, NaiveBayes, IBk and AdaBoostM1, beside Weka, scikit-learn and faiss."""

import functools
from typing import Any

import numpy as np

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from benchmarks.tables import Maker, Table
from explorer.data.dataset import Dataset


def ten_fold(bench: Bench, table: Table, spec: str, within: float = 1e-9) -> None:
    learner = explorer.learner(spec)
    run = bench.ours(lambda data: explorer.cross_validate(learner, data), fresh=table.dataset)
    if theirs := bench.weka("cv", table, spec):
        bench.agree("accuracy", run.accuracy, theirs["accuracy"], within)


def _scikit_ten_fold(bench: Bench, table: Table, estimator: Any) -> None:
    from sklearn.model_selection import cross_val_predict

    bench.peer(
        "scikit-learn", lambda: cross_val_predict(estimator, table.x, table.y, cv=10, method="predict_proba")
    )


def _scaled(x: np.ndarray, training: np.ndarray) -> np.ndarray:
    low = training.min(axis=0)
    return (x - low) / (training.max(axis=0) - low)


@case("OneR, 10 folds", weka=10)
def one_r_ten_fold(bench: Bench) -> None:
    ten_fold(bench, tables.numeric(bench.scaled(100_000)), "rules.OneR")


@case("NaiveBayes, 10 folds", weka=10, fastest=2)
def naive_bayes_ten_fold(bench: Bench) -> None:
    from sklearn.naive_bayes import GaussianNB

    table = tables.numeric(bench.scaled(100_000))
    ten_fold(bench, table, "bayes.NaiveBayes", within=1e-4)  # Weka's upper tail cancels to 0
    _scikit_ten_fold(bench, table, GaussianNB())


def nearest_neighbour(make: Maker, bench: Bench) -> None:
    table = make(bench.scaled(110_000))
    split = len(table.data) * 10 // 11
    learner, x = explorer.learner("IBk"), table.x

    def ours(data: Dataset) -> np.ndarray:
        return learner.fit(data.take(slice(split))).predict_proba(data.take(slice(split, None)))

    def scikit_learn() -> np.ndarray:
        from sklearn.neighbors import KNeighborsClassifier

        scaled, peer = _scaled(x, x[:split]), KNeighborsClassifier(1, algorithm="brute")
        return peer.fit(scaled[:split], table.y[:split]).predict(scaled[split:])

    def faiss() -> np.ndarray:
        import faiss

        scaled = _scaled(x, x[:split]).astype(np.float32)
        return table.y[faiss.knn(scaled[split:], scaled[:split], 1)[1][:, 0]]

    chances = bench.ours(ours, fresh=table.dataset)
    # The peers neither widen a range for a query nor let ties vote.
    in_range = (np.abs(_scaled(x[split:], x[:split]) - 0.5) <= 0.5).all(axis=1)
    comparable = in_range & (chances.max(axis=1) > 0.99)
    for name, peer in (("scikit-learn", scikit_learn), ("faiss", faiss)):
        if (theirs := bench.peer(name, peer)) is not None and comparable.any():
            same = float(np.mean((chances.argmax(axis=1) == theirs)[comparable]))
            bench.agree(f"classes as {name}", same, 1.0, within=0.002)


case("1-NN, 10k queries", fastest=2)(functools.partial(nearest_neighbour, tables.numeric))
case("1-NN, skewed attributes", fastest=2)(functools.partial(nearest_neighbour, tables.skewed))
case("1-NN, tied attributes", fastest=2)(functools.partial(nearest_neighbour, tables.tied))


@case("AdaBoostM1, 50 stumps", weka=10, fastest=2)
def ada_boost(bench: Bench) -> None:
    from sklearn.ensemble import AdaBoostClassifier

    table = tables.numeric(bench.scaled(100_000), classes=2)
    model = bench.ours(explorer.learner("AdaBoostM1 -I 50").fit, fresh=table.dataset)
    bench.peer("scikit-learn", lambda: AdaBoostClassifier(n_estimators=50).fit(table.x, table.y))
    if theirs := bench.weka("fit", table, "meta.AdaBoostM1 -I 50"):
        bench.agree("vote weights", _vote_weights(str(model)), _vote_weights(theirs["model"]))


def _vote_weights(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.startswith("Weight:")]
