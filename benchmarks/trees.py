"""The tree learners, beside Weka, scikit-learn and YDF."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case, on_every_shape
from benchmarks.learners import ten_fold
from benchmarks.tables import Maker, Table

_UNLIMITED = -1


def _scikit(bench: Bench, table: Table, estimator: Any) -> Any:
    weights = table.data.weights if (table.data.weights != 1).any() else None
    return bench.peer("scikit-learn", lambda: estimator.fit(table.x, table.y, weights))


def _ydf(bench: Bench, table: Table, learner: str, **options: Any) -> None:
    data = table.data
    columns = {
        f"a{j}": np.array([*a.labels, ""], "S")[np.nan_to_num(data.column(j), nan=-1).astype(int)]
        if a.labels
        else data.column(j)
        for j, a in enumerate(data.attributes)
    }
    options["label"] = f"a{data.schema.chosen_class}"
    if (data.weights != 1).any():
        columns["weight"], options["weights"] = data.weights, "weight"

    def train() -> Any:
        import ydf

        task = ydf.Task.CLASSIFICATION if data.schema.class_attribute.is_nominal else ydf.Task.REGRESSION
        made = getattr(ydf, learner)(task=task, max_depth=_UNLIMITED, num_threads=os.cpu_count(), **options)
        return made.train(columns, verbose=0)

    bench.peer("YDF", train)


def _fit_beside_weka(bench: Bench, table: Table, spec: str, part: Callable[[str], str] = str) -> None:
    model = bench.ours(explorer.learner(spec).fit, fresh=table.dataset)
    if theirs := bench.weka("fit", table, f"trees.{spec}"):
        bench.agree("tree", part(str(model)).split(), part(theirs["model"]).split())


@on_every_shape("J48 fit", 30_000, weka=30, fastest=4)
def j48_fit(make: Maker, rows: int, bench: Bench) -> None:
    from sklearn.tree import DecisionTreeClassifier

    table = make(bench.scaled(rows))
    _fit_beside_weka(bench, table, "J48")
    _scikit(bench, table, DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2))
    _ydf(bench, table, "CartLearner", min_examples=2, validation_ratio=0.0)


@on_every_shape("CART, fully grown", 30_000, fastest=3)
def cart_fit(make: Maker, rows: int, bench: Bench) -> None:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    table = make(bench.scaled(rows))
    model = bench.ours(explorer.learner("CART -U").fit, fresh=table.dataset)
    nominal = table.data.schema.class_attribute.is_nominal
    theirs = _scikit(bench, table, DecisionTreeClassifier() if nominal else DecisionTreeRegressor())
    _ydf(bench, table, "CartLearner", min_examples=1, validation_ratio=0.0)
    bench.note("ours also finds five surrogates a split")
    if theirs and make is tables.numeric:  # ties, which are broken differently, make for slightly other trees
        bench.agree("size", len(model.tree) / theirs.tree_.node_count, 1.0, within=0.03)


@on_every_shape("RandomForest, 100 trees", 10_000, fastest=3)
def forest_fit(make: Maker, rows: int, bench: Bench) -> None:
    from sklearn.ensemble import RandomForestClassifier

    table = make(bench.scaled(rows))
    tried = len(table.data.schema.predictors).bit_length()
    bench.ours(explorer.learner("RandomForest").fit, fresh=table.dataset)
    _scikit(bench, table, RandomForestClassifier(100, max_features=tried, n_jobs=-1))
    sizes = {"num_trees": 100, "num_candidate_attributes": tried, "min_examples": 1}
    _ydf(bench, table, "RandomForestLearner", compute_oob_performances=False, **sizes)
    if np.isnan(table.x).any():
        bench.note("Weka is left out: its fractions of rows take many times longer")
    else:
        bench.weka("fit", table, f"trees.RandomForest -num-slots {os.cpu_count()}")


@case("RandomForest predicts 100k rows, from 10k", fastest=2)
def forest_predicts(bench: Bench) -> None:
    from sklearn.ensemble import RandomForestClassifier

    table, rows = tables.numeric(bench.scaled(100_000)), bench.scaled(10_000)
    model = explorer.learner("RandomForest").fit(table.dataset().take(slice(rows)))
    ours = bench.ours(model.predict_proba, fresh=table.dataset)
    peer = RandomForestClassifier(100, max_features=5, n_jobs=-1).fit(table.x[:rows], table.y[:rows])
    if (theirs := bench.peer("scikit-learn", lambda: peer.predict_proba(table.x))) is not None:
        right = [float(np.mean(each.argmax(axis=1) == table.y)) for each in (ours, theirs)]
        bench.agree("accuracy", *right, within=0.02)


@case("CART, fully grown, numeric class, 30k", fastest=3)
def cart_regression(bench: Bench) -> None:
    cart_fit(tables.regression, 30_000, bench)


@case("J48 10-fold, letter", weka=15)
def j48_letter(bench: Bench) -> None:
    ten_fold(bench, tables.published("letter"), "trees.J48")


@case("J48 10-fold, diabetes", weka=4)
def j48_diabetes(bench: Bench) -> None:
    ten_fold(bench, tables.sample("diabetes"), "trees.J48")


@case("DecisionStump fit, 100k × 20", weka=10, fastest=2)
def stump_fit(bench: Bench) -> None:
    from sklearn.tree import DecisionTreeClassifier

    table = tables.numeric(bench.scaled(100_000))
    _fit_beside_weka(bench, table, "DecisionStump", lambda text: text.split("Class distributions")[0])
    _scikit(bench, table, DecisionTreeClassifier(criterion="entropy", max_depth=1))


@case("RandomTree fit, 100k × 20", weka=10, fastest=2)
def random_tree_fit(bench: Bench) -> None:
    from sklearn.tree import DecisionTreeClassifier

    table = tables.numeric(bench.scaled(100_000))
    bench.ours(explorer.learner("RandomTree").fit, fresh=table.dataset)
    bench.weka("fit", table, "trees.RandomTree")
    _scikit(bench, table, DecisionTreeClassifier(criterion="entropy", max_features=5))


@case("Id3 fit, 100k × 16 nominal", weka=10, fastest=2)
def id3_fit(bench: Bench) -> None:
    from sklearn.tree import DecisionTreeClassifier

    table = tables.only_nominal(bench.scaled(100_000))
    bench.ours(explorer.learner("Id3").fit, fresh=table.dataset)
    bench.note("Weka's Id3 is an add-on, so its unpruned J48 stands in")
    bench.weka("fit", table, "trees.J48 -U -O -M 1")
    _scikit(bench, table, DecisionTreeClassifier(criterion="entropy"))
