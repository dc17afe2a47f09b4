"""An experiment, beside the same one in weka.experiment."""

import json
import subprocess
from pathlib import Path

import explorer
from benchmarks.harness import WEKA, Bench, case
from explorer.core.system.files import resource

SAMPLES = (
    "iris", "diabetes", "glass", "breast-cancer", "credit-g",
    "labor", "vote", "soybean", "segment-challenge", "contact-lenses",
)  # fmt: skip
LEARNERS = (
    "trees.J48", "rules.ZeroR", "meta.AdaBoostM1", "rules.OneR",
    "bayes.NaiveBayes", "lazy.IBk", "functions.SMO", "trees.RandomForest",
)  # fmt: skip
EXACT = 3
"""So many of the learners come first that have no documented difference from Weka's on these samples."""


@case("Experiment, 10 samples × 8 learners × 10 × 10 folds", weka=10)
def experiment(bench: Bench) -> None:
    files = [resource("samples", f"{name}.arff") for name in SAMPLES]
    explorer.experiment(files, LEARNERS, repeats=1, folds=2)  # loads the kernels
    results, theirs = [], {}
    bench.once(lambda: results.append(explorer.experiment(files, LEARNERS)))
    if not WEKA.exists():
        bench.note("Weka is not installed")
        return

    def run_weka() -> None:
        program = Path(__file__).with_name("WekaExperiment.java")
        command = [WEKA, program, *files, "--", *(f"weka.classifiers.{name}" for name in LEARNERS)]
        output = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
        theirs.update(json.loads(output.splitlines()[-1]))

    bench.peer("Weka", run_weka)
    if theirs:
        bench.result.peers["Weka"] = theirs["seconds"]  # without starting Java
        ours = [
            (f"{100 * each.mean:.2f}", each.mark)
            for row in explorer.analyse(results[0]).figures
            for each in row
        ]
        cells = [(f"{mean:.2f}", mark) for mean, mark in theirs["cells"]]
        exact = [place for place in range(len(cells)) if place % len(LEARNERS) < EXACT]
        bench.agree("means and marks", [ours[place] for place in exact], [cells[place] for place in exact])
        same = sum(one[1] == other[1] for one, other in zip(ours, cells, strict=True))
        bench.note(f"{same} of all {len(cells)} marks are the same")
