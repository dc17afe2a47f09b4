"""What evaluation itself costs, apart from the learner."""

import functools
import tempfile
from pathlib import Path

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case, measured
from explorer.data.dataset import Dataset
from explorer.evaluation.testbed import Testbed
from explorer.evaluation.tuning.sweep import Sweep
from explorer.learners.base import Model


@case("ZeroR 10-fold, 100k × 20", weka=10)
def folds(bench: Bench) -> None:
    table, zero_r = tables.numeric(bench.scaled(100_000)), explorer.learner("ZeroR")
    rmse = bench.ours(lambda data: explorer.cross_validate(zero_r, data).rmse, fresh=table.dataset)
    if theirs := bench.weka("cv", table, "rules.ZeroR"):
        bench.agree("rmse", rmse, theirs["rmse"], within=1e-9)


@case("Sweep of J48's confidence, diabetes", milliseconds=200)
def sweep(bench: Bench) -> None:
    learner, protocol = explorer.learner("J48"), explorer.CrossValidation()
    bench.ours(
        lambda data: explorer.sweep(learner, Testbed(data, protocol), "confidenceFactor"),
        fresh=tables.sample("diabetes").dataset,
    )


def sweep_on_letter(name: str, parameter: str, most_runs: float, bench: Bench) -> None:
    """A sweep shares the costly part among its values, so it should take few times as long as one run."""
    table, learner = tables.published("letter"), explorer.learner(name)

    def swept(data: Dataset) -> Sweep:
        return explorer.sweep(learner, Testbed(data, explorer.CrossValidation()), parameter)

    points = bench.ours(swept, fresh=table.dataset).points
    one_run = measured(functools.partial(explorer.evaluate, points[-1].learner), table.dataset)[0]
    run = explorer.cross_validate(points[1].learner, table.dataset())
    bench.agree("score as a run of its own", points[1].score, run.score)
    bench.limit(
        f"{len(points)} values against a run at the largest", bench.result.seconds / one_run, most_runs
    )


case("Sweep of J48's confidence, letter")(functools.partial(sweep_on_letter, "J48", "confidenceFactor", 10))
case("Sweep of IBk's k, letter")(functools.partial(sweep_on_letter, "IBk", "KNN", 2))


@case("Save and open a forest of 100 trees, 10k × 20", milliseconds=500)
def model_file(bench: Bench) -> None:
    data = tables.numeric(bench.scaled(10_000)).dataset()
    forest = explorer.learner("RandomForest").fit(data)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "forest")

        def save_and_open() -> Model:
            explorer.save_model(forest, path)
            return explorer.load_model(path)

        opened = bench.ours(save_and_open)
        bench.note(f"{path.stat().st_size / 1e6:.1f} MB")
    bench.agree("predictions", opened.predict(data).tolist(), forest.predict(data).tolist())
