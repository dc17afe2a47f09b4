"""Apriori and PageRank."""

from functools import partial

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


def _on_sample(name: str, options: str, bench: Bench) -> None:
    _apriori(bench, tables.sample(name), options)


for _name, _options in [("supermarket", ""), ("vote", ""), ("soybean", "-N 1000 -T 1 -C 1.5")]:
    case(f"Apriori {_options}".strip() + f", {_name}", weka=5)(partial(_on_sample, _name, _options))


@case("Apriori, 100k baskets of 50 items", weka=5)
def baskets(bench: Bench) -> None:
    random, rows = np.random.default_rng(1), bench.scaled(100_000)
    tastes = random.beta(0.4, 1.6, (50, 5))
    held = random.random((50, rows)) < tastes[:, random.integers(0, 5, rows)]
    schema = Schema.with_last_as_class(tuple(Attribute(f"item{j}", "nominal", ("t",)) for j in range(50)))
    _apriori(bench, tables.Table(Dataset.build(schema, np.where(held, 0, np.nan), name="baskets")), "-N 100")


@case("PageRank, 1M links", fastest=2)
def page_rank(bench: Bench) -> None:
    random, links = np.random.default_rng(1), bench.scaled(1_000_000)
    ends = (random.random((2, links)) ** [[1], [3]] * (links // 10)).astype(int)
    schema = Schema.with_last_as_class((Attribute("source"), Attribute("target")))
    found = bench.ours(explorer.learner("PageRank").fit, fresh=partial(Dataset.build, schema, ends))

    def with_networkx() -> dict[int, float]:
        import networkx

        graph = networkx.MultiDiGraph()
        graph.add_edges_from(ends.T.tolist())
        return networkx.pagerank(graph, max_iter=1000, tol=1e-10 / len(graph))

    if theirs := bench.peer("networkx", with_networkx):
        gap = max(abs(found.ranks[str(node)] - rank) for node, rank in theirs.items())
        bench.agree("ranks", gap, 0.0, within=1e-8)
    bench.note("from the table of links, so both build their graph")
