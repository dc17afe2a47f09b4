"""OneR, NaiveBayes, IBk, AdaBoostM1 and Bagging, beside Weka, scikit-learn and faiss."""

import functools
from typing import Any

import numpy as np

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case, on_every_shape
from benchmarks.tables import Maker, Table
from explorer.data.dataset import Dataset


def ten_fold(bench: Bench, table: Table, spec: str, our_options: str = "", within: float = 1e-9) -> None:
    learner = explorer.learner(f"{spec} {our_options}")
    run = bench.ours(lambda data: explorer.cross_validate(learner, data), fresh=table.dataset)
    if theirs := bench.weka("cv", table, spec):
        bench.agree("accuracy", run.accuracy, theirs["accuracy"], within)


def _scikit_ten_fold(bench: Bench, table: Table, estimator: Any) -> None:
    from sklearn.model_selection import cross_val_predict

    x = _filled(table)
    bench.peer(
        "scikit-learn", lambda: cross_val_predict(estimator, x, table.y, cv=10, method="predict_proba")
    )


def _filled(table: Table) -> np.ndarray:
    """Most peers take no missing values, so they get the easier table, with 0 in their place."""
    return np.nan_to_num(table.x)


def _scaled(x: np.ndarray, training: np.ndarray) -> np.ndarray:
    low = training.min(axis=0)
    return (x - low) / (training.max(axis=0) - low)


@on_every_shape("OneR fit", weka=10)
def one_r_fit(make: Maker, rows: int, bench: Bench) -> None:
    table = make(bench.scaled(rows))
    model = bench.ours(explorer.learner("OneR").fit, fresh=table.dataset)
    if (table.data.weights != 1).any():
        bench.note("Weka's OneR takes no weights")
    elif theirs := bench.weka("fit", table, "rules.OneR"):
        bench.agree("rule", str(model).split(), theirs["model"].split())


@on_every_shape("NaiveBayes 10-fold", 50_000, weka=15, fastest=1)
def naive_bayes_ten_fold(make: Maker, rows: int, bench: Bench) -> None:
    from sklearn.naive_bayes import GaussianNB

    table = make(bench.scaled(rows))
    ten_fold(bench, table, "bayes.NaiveBayes", within=1e-4)  # Weka's upper tail cancels to 0
    _scikit_ten_fold(bench, table, GaussianNB())


@case("NaiveBayes -K 10-fold, 5k × 20", weka=10)
def kernels_ten_fold(bench: Bench) -> None:
    ten_fold(bench, tables.numeric(bench.scaled(5000)), "bayes.NaiveBayes -K", within=1e-3)


@case("NaiveBayes -D 10-fold, 30k × 20", weka=10)
def discretized_ten_fold(bench: Bench) -> None:
    ten_fold(bench, tables.numeric(bench.scaled(30_000)), "bayes.NaiveBayes -D")


@on_every_shape("1-NN, a tenth as many queries", 50_000, fastest=2)
def nearest_neighbour(make: Maker, rows: int, bench: Bench) -> None:
    table = make(bench.scaled(rows * 11 // 10))
    split = len(table.data) * 10 // 11
    learner, x = explorer.learner("IBk"), _filled(table)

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
    if np.isnan(table.x).any() or any(a.is_nominal for a in table.data.attributes[:-1]):
        bench.note("The peers measure an easier distance, with labels as numbers and no missing values")
        comparable[:] = False
    for name, peer in (("scikit-learn", scikit_learn), ("faiss", faiss)):
        if (theirs := bench.peer(name, peer)) is not None and comparable.any():
            same = float(np.mean((chances.argmax(axis=1) == theirs)[comparable]))
            bench.agree(f"classes as {name}", same, 1.0, within=0.002)


@case("IBk 10-fold, letter", weka=40)
def ibk_letter(bench: Bench) -> None:
    from sklearn.neighbors import KNeighborsClassifier

    table = tables.published("letter")
    ten_fold(bench, table, "lazy.IBk", "-cumulative-ranges")
    _scikit_ten_fold(bench, table, KNeighborsClassifier(1, algorithm="brute"))


@case("5-NN, 100k queries against 100k in two dimensions", fastest=2)
def boundary_queries(bench: Bench) -> None:
    from sklearn.neighbors import KNeighborsClassifier

    table = Table(tables.numeric(bench.scaled(100_000)).data.select([0, 1, 20]))
    side = np.linspace(0, 1, int(bench.scaled(100_000) ** 0.5))
    grid = np.stack(np.meshgrid(side, side)).reshape(2, -1)
    values = table.x.min(axis=0)[:, None] + grid * np.ptp(table.x, axis=0)[:, None]
    queries, x = (
        Dataset.build(table.data.schema, [*values, np.zeros(grid.shape[1])]),
        _scaled(table.x, table.x),
    )
    ours = bench.ours(
        lambda data: explorer.learner("IBk -K 5").fit(data).predict_proba(queries), table.dataset
    )
    peer = KNeighborsClassifier(5, algorithm="kd_tree", n_jobs=-1)
    if (theirs := bench.peer("scikit-learn", lambda: peer.fit(x, table.y).predict_proba(grid.T))) is not None:
        bench.agree("probabilities", float(np.abs(ours - theirs).mean()), 0.0, within=1e-3)


@case("AdaBoost, 50 stumps, two classes, 100k", fastest=8)
def ada_boost(bench: Bench) -> None:
    from sklearn.ensemble import AdaBoostClassifier

    table = tables.numeric(bench.scaled(100_000), classes=2)
    model = bench.ours(explorer.learner("AdaBoostM1 -I 50").fit, fresh=table.dataset)
    bench.peer("scikit-learn", lambda: AdaBoostClassifier(n_estimators=50).fit(table.x, table.y))
    if theirs := bench.weka("fit", table, "meta.AdaBoostM1 -I 50"):
        bench.agree("vote weights", _vote_weights(str(model)), _vote_weights(theirs["model"]))


def _vote_weights(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.startswith("Weight:")]


@case("Bagging, 10 J48 trees, 30k", weka=10, fastest=2)
def bagging(bench: Bench) -> None:
    from joblib import parallel_config
    from sklearn.ensemble import BaggingClassifier

    table = tables.numeric(bench.scaled(30_000))
    bench.ours(explorer.learner("Bagging").fit, fresh=table.dataset)
    with parallel_config("threading"):  # its trees release the GIL, and threads leave no workers behind
        bench.peer("scikit-learn", lambda: BaggingClassifier(n_jobs=-1).fit(table.x, table.y))
    bench.weka("fit", table, "meta.Bagging -num-slots 2 -W weka.classifiers.trees.J48")


def _on_diabetes(spec: str, our_options: str, bench: Bench) -> None:
    ten_fold(bench, tables.sample("diabetes"), spec, our_options)


for _spec, _our_options in {
    "rules.OneR": "",
    "bayes.NaiveBayes": "",
    "lazy.IBk": "-cumulative-ranges",
    "meta.AdaBoostM1": "",
    "meta.Bagging -W weka.classifiers.trees.J48": "",
}.items():
    _name = _spec.split()[0].partition(".")[2]
    case(f"{_name} 10-fold, diabetes", weka=4)(functools.partial(_on_diabetes, _spec, _our_options))
