"""Apriori."""

import numpy as np

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema


def _apriori(bench: Bench, table: tables.Table, options: str) -> None:
    found = bench.ours(explorer.learner(f"Apriori {options}").fit, fresh=table.dataset)
    if theirs := bench.weka("associate", table, f"weka.associations.Apriori {options}"):
        bench.agree("output", str(found).split(), theirs["model"].split())


@case("Apriori, 100k baskets of 50 items", weka=10)
def baskets(bench: Bench) -> None:
    random, rows = np.random.default_rng(1), bench.scaled(100_000)
    tastes = random.beta(0.4, 1.6, (50, 5))
    held = random.random((50, rows)) < tastes[:, random.integers(0, 5, rows)]
    schema = Schema.with_last_as_class(tuple(Attribute(f"item{j}", "nominal", ("t",)) for j in range(50)))
    _apriori(bench, tables.Table(Dataset.build(schema, np.where(held, 0, np.nan), name="baskets")), "-N 100")
