"""The command, from its launch to its end."""

import json
import subprocess
import sys
from functools import partial

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case, measured


@case("`fantail classify`, J48, 10 folds")
def classify(bench: Bench) -> None:
    table = tables.numeric(bench.scaled(100_000))
    command = [sys.executable, "-m", "explorer", "classify", table.arff(), "--learner", "J48", "--json"]
    seconds, output, _ = measured(partial(subprocess.check_output, command))
    bench.record(seconds)
    run = explorer.cross_validate(explorer.learner("J48"), table.data)
    bench.agree("accuracy", json.loads(output)["accuracy"], run.accuracy)
