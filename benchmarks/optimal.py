"""OptimalTree beside ConTree, in C++ (pycontree) and in Rust (pytrees-rs)."""

from functools import partial
from typing import Any

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from benchmarks.tables import Table


def _peer(name: str, table: Table) -> Any:
    if name == "pycontree":
        from pycontree import ConTree

        return ConTree(max_depth=3).fit(table.x, table.y)
    from pytrees import ConTreeClassifier

    return ConTreeClassifier(max_depth=3).fit(table.x, table.y)


def depth_three(sample: str, bench: Bench) -> None:
    table = tables.published(sample) if sample == "vehicle" else tables.sample(sample)
    model = bench.ours(explorer.learner("OptimalTree -depth 3 -time 100").fit, fresh=table.dataset)
    errors = int((model.predict_proba(table.data).argmax(axis=1) != table.y).sum())
    for name in ("pycontree", "pytrees-rs"):
        if theirs := bench.peer(name, partial(_peer, name, table)):
            bench.agree(f"errors of {name}", errors, int((theirs.predict(table.x) != table.y).sum()))


for each in ("diabetes", "ionosphere", "segment-challenge", "vehicle"):
    case(f"OptimalTree, depth 3, {each}", fastest=3)(partial(depth_three, each))
