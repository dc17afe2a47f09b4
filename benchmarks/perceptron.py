"""The multilayer perceptron."""

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case


@case("MultilayerPerceptron, credit-g", weka=10)
def perceptron(bench: Bench) -> None:
    table, spec = tables.sample("credit-g"), f"MultilayerPerceptron -N {bench.scaled(500)}"
    model = bench.ours(explorer.learner(spec).fit, fresh=table.dataset)
    if answer := bench.weka("fit", table, f"functions.{spec}"):
        bench.agree("first weight", _first_weight(str(model)), _first_weight(answer["model"]), within=0.01)


@case("MultilayerPerceptron, diabetes, 10 folds", weka=10)
def small_perceptron(bench: Bench) -> None:
    table, spec = tables.sample("diabetes"), f"MultilayerPerceptron -N {bench.scaled(500)}"
    run = bench.ours(lambda data: explorer.cross_validate(explorer.learner(spec), data), fresh=table.dataset)
    if answer := bench.weka("cv", table, f"functions.{spec}"):
        bench.agree("accuracy", run.accuracy, answer["accuracy"], within=0.005)


def _first_weight(text: str) -> float:
    return float(text.partition("Threshold")[2].split()[0])
