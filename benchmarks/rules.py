"""The rule learners, beside Weka."""

from functools import partial

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from benchmarks.learners import ten_fold
from benchmarks.tables import Maker


def fit(name: str, make: Maker, rows: int, bench: Bench) -> None:
    table = make(bench.scaled(rows))
    model = bench.ours(explorer.learner(name).fit, fresh=table.dataset)
    if theirs := bench.weka("fit", table, f"rules.{name}"):
        bench.agree("rules", str(model).split(), theirs["model"].split())


case("PART, letter", weka=10)(partial(fit, "PART", lambda _: tables.published("letter"), 1))
case("PART", weka=10)(partial(fit, "PART", tables.numeric, 5_000))
case("JRip", weka=10)(partial(fit, "JRip", tables.numeric, 5_000))
case("DecisionTable", weka=10)(partial(fit, "DecisionTable", tables.mostly_nominal, 10_000))


@case("JRip, 10 folds", weka=10)
def jrip_ten_fold(bench: Bench) -> None:
    ten_fold(bench, tables.sample("credit-g"), "rules.JRip")
