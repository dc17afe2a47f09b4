"""Selecting attributes: the wrapper and ReliefF, beside Weka's."""

import re
from functools import partial

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case

_FILTER = "weka.filters.supervised.attribute.AttributeSelection"
_PACKAGE = "weka.attributeSelection"


def _time(evaluator: str, search: str, rows: int, bench: Bench) -> None:
    table = tables.numeric(bench.scaled(rows))
    run = bench.ours(lambda data: explorer.select(data, evaluator, search), fresh=table.dataset)
    spec = f'{_FILTER} -E "{_PACKAGE}.{evaluator}" -S "{_PACKAGE}.{search}"'
    theirs = bench.weka("filter", table, spec)
    if theirs and "IBk" in evaluator:
        bench.note("not compared: Weka's IBk lets one test row change the ranges for the next")
    elif theirs:
        bench.agree("attributes", run.selected, re.findall(r"@attribute (\S+)", theirs["model"])[:-1])


for _learner, _rows in (("bayes.NaiveBayes", 1000), ("trees.J48", 500), ("lazy.IBk", 500)):
    case(f"Wrapper around {_learner.partition('.')[2]}, {_rows:,} × 20", weka=10)(
        partial(_time, f"WrapperSubsetEval -B weka.classifiers.{_learner}", "GreedyStepwise", _rows)
    )
case("ReliefF, 4,000 × 20", weka=10)(partial(_time, "ReliefFAttributeEval", "Ranker", 4000))
