"""The tree learners, beside Weka, scikit-learn and YDF."""

import os
from functools import partial
from typing import Any

import numpy as np

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from benchmarks.learners import ten_fold
from benchmarks.tables import Maker, Table

_UNLIMITED = -1


def _scikit(bench: Bench, table: Table, estimator: Any) -> Any:
    return bench.peer("scikit-learn", lambda: estimator.fit(table.x, table.y))


def _ydf(bench: Bench, table: Table, learner: str, **options: Any) -> None:
    data = table.data
    columns = {
        f"a{j}": np.array([*a.labels, ""], "S")[np.nan_to_num(data.column(j), nan=-1).astype(int)]
        if a.labels
        else data.column(j)
        for j, a in enumerate(data.attributes)
    }
    options["label"] = f"a{data.schema.chosen_class}"

    def train() -> Any:
        import ydf

        made = getattr(ydf, learner)(max_depth=_UNLIMITED, num_threads=os.cpu_count(), **options)
        return made.train(columns, verbose=0)

    bench.peer("YDF", train)


def j48_fit(make: Maker, bench: Bench) -> None:
    from sklearn.tree import DecisionTreeClassifier

    table = make(bench.scaled(100_000))
    model = bench.ours(explorer.learner("J48").fit, fresh=table.dataset)
    if theirs := bench.weka("fit", table, "trees.J48"):
        bench.agree("tree", str(model).split(), theirs["model"].split())
    _scikit(bench, table, DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2))
    _ydf(bench, table, "CartLearner", min_examples=2, validation_ratio=0.0)


case("J48", weka=10, fastest=8)(partial(j48_fit, tables.numeric))
case("J48, mostly nominal", weka=10, fastest=2)(partial(j48_fit, tables.mostly_nominal))
case("J48, 20 % missing", weka=10, fastest=2)(partial(j48_fit, tables.with_missing))


@case("CART, fully grown", fastest=6)
def cart_fit(bench: Bench) -> None:
    from sklearn.tree import DecisionTreeClassifier

    table = tables.numeric(bench.scaled(100_000))
    model = bench.ours(explorer.learner("CART -U").fit, fresh=table.dataset)
    theirs = _scikit(bench, table, DecisionTreeClassifier())
    _ydf(bench, table, "CartLearner", min_examples=1, validation_ratio=0.0)
    if theirs:  # ties are broken differently, so the trees differ a little
        bench.agree("size", len(model.tree) / theirs.tree_.node_count, 1.0, within=0.03)


def forest_fit(make: Maker, bench: Bench) -> None:
    from sklearn.ensemble import RandomForestClassifier

    table = make(bench.scaled(100_000))
    tried = len(table.data.schema.predictors).bit_length()
    bench.ours(explorer.learner("RandomForest").fit, fresh=table.dataset)
    _scikit(bench, table, RandomForestClassifier(100, max_features=tried, n_jobs=-1))
    sizes = {"num_trees": 100, "num_candidate_attributes": tried, "min_examples": 1}
    _ydf(bench, table, "RandomForestLearner", compute_oob_performances=False, **sizes)
    if make is tables.numeric:  # with gaps, Weka shares rows among branches, which is other work
        bench.weka("fit", table, f"trees.RandomForest -num-slots {os.cpu_count()}")


case("RandomForest, 100 trees", weka=10, fastest=5)(partial(forest_fit, tables.numeric))
case("RandomForest, 20 % missing", fastest=3)(partial(forest_fit, tables.with_missing))


@case("RandomForest, 20 % missing, prediction, 30k rows", fastest=1)
def forest_predict(bench: Bench) -> None:
    from sklearn.ensemble import RandomForestClassifier

    table = tables.with_missing(bench.scaled(30_000))
    bench.ours(explorer.learner("RandomForest").fit(table.data).predict_proba, fresh=table.dataset)
    theirs = RandomForestClassifier(100, max_features=5, n_jobs=-1).fit(table.x, table.y)
    bench.peer("scikit-learn", lambda: theirs.predict_proba(table.x))


@case("J48, 10 folds, letter", weka=10)
def j48_letter(bench: Bench) -> None:
    ten_fold(bench, tables.published("letter"), "trees.J48")


@case("J48, 10 folds, 1M rows")
def cross_validation_peak(bench: Bench) -> None:
    table, learner = tables.numeric(bench.scaled(1_000_000)), explorer.learner("J48")
    explorer.cross_validate(learner, table.data.take(slice(20_000)))  # loads the kernels
    bench.once(partial(explorer.cross_validate, learner, table.dataset()))
    if bench.result.peak_bytes:
        bench.limit("memory against the table", 1 + bench.result.peak_bytes / table.data.values.nbytes, 8)
