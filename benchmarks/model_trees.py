"""REPTree and M5P, beside Weka."""

from functools import partial

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case


def ten_fold_error(name: str, spec: str, bench: Bench) -> None:
    table, learner = tables.published(name), explorer.learner(spec)
    run = bench.ours(lambda data: explorer.cross_validate(learner, data), fresh=table.dataset)
    if theirs := bench.weka("cv", table, spec):
        bench.agree("error", run.rmse, theirs["rmse"], within=1e-6 * theirs["rmse"])


case("REPTree, 10 folds, letter", weka=10)(partial(ten_fold_error, "letter", "trees.REPTree"))
case("Bagged REPTree, 10 folds, abalone", weka=10)(
    partial(ten_fold_error, "abalone", "meta.Bagging -W weka.classifiers.trees.REPTree")
)
case("M5P, 10 folds, kin8nm", weka=10)(partial(ten_fold_error, "kin8nm", "trees.M5P"))
