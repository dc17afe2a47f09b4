"""Vote, Stacking, CostSensitiveClassifier and ClassificationViaRegression, beside Weka."""

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from benchmarks.learners import ten_fold

_J48, _NAIVE_BAYES = "weka.classifiers.trees.J48", "weka.classifiers.bayes.NaiveBayes"
_MEMBERS = f"-B {_J48} -B {_NAIVE_BAYES}"


@case("Vote of three, 10 folds", weka=10)
def vote(bench: Bench) -> None:
    spec = f"meta.Vote {_MEMBERS} -B weka.classifiers.rules.OneR"
    ten_fold(bench, tables.numeric(bench.scaled(5_000)), spec, within=0.002)


@case("Stacking", weka=10)
def stacking(bench: Bench) -> None:
    table, spec = tables.numeric(bench.scaled(5_000)), f"meta.Stacking {_MEMBERS} -M {_J48}"
    bench.ours(explorer.learner(spec).fit, fresh=table.dataset)
    bench.weka("fit", table, spec)


@case("CostSensitiveClassifier, 10 folds", weka=10)
def cost_sensitive(bench: Bench) -> None:
    spec = f'meta.CostSensitiveClassifier -cost-matrix "[0 1; 5 0]" -W {_J48}'
    ten_fold(bench, tables.numeric(bench.scaled(5_000), classes=2), spec, within=0.002)


@case("ClassificationViaRegression", weka=10)
def via_regression(bench: Bench) -> None:
    table, spec = tables.numeric(bench.scaled(10_000)), "meta.ClassificationViaRegression"
    bench.ours(explorer.learner(spec).fit, fresh=table.dataset)
    bench.weka("fit", table, spec)
