"""The command, from its launch to its end."""

import json
import subprocess
import sys
from functools import partial

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case, measured


def _classify(make: tables.Maker, rows: int, bench: Bench) -> None:
    table = make(bench.scaled(rows))
    command = [sys.executable, "-m", "explorer", "classify", table.arff(), "--learner", "J48", "--json"]
    seconds, output, _ = measured(partial(subprocess.check_output, command))
    bench.record(seconds)
    seconds, run, _ = measured(
        lambda: explorer.evaluate(explorer.learner("J48"), explorer.load(table.arff()))
    )
    bench.note(f"the same work takes {seconds:.2f} s through the library, once it is loaded")
    bench.agree("accuracy", json.loads(output)["accuracy"], run.accuracy)


case("fantail classify, J48 10-fold, diabetes")(partial(_classify, lambda _: tables.sample("diabetes"), 0))
case("fantail classify, J48 10-fold, 100k × 20")(partial(_classify, tables.numeric, 100_000))
