"""How time and memory grow with the rows."""

import math
from collections.abc import Callable
from functools import partial

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case, measured
from explorer.data.dataset import Dataset

_GROWTH_OF_LOG = math.log(1_000_000) / math.log(100_000)


def _growth(work: Callable[[Dataset], object], logarithms: int, bench: Bench) -> None:
    """The work needs n·log(n) to the power of `logarithms`."""
    smaller = measured(work, tables.numeric(bench.scaled(100_000)).dataset)[0]
    bench.ours(work, tables.numeric(bench.scaled(1_000_000)).dataset)
    bench.limit("time grows", bench.result.seconds / smaller, 10 * _GROWTH_OF_LOG**logarithms)


def _fit(spec: str, data: Dataset) -> object:
    return explorer.learner(spec).fit(data)


def _ten_fold(spec: str, data: Dataset) -> object:
    return explorer.cross_validate(explorer.learner(spec), data)


# A tree's rows are sorted, and it deepens. The others sort, or at least leave the processor's caches.
for _name, _work, _logarithms in (
    ("J48 fit", partial(_fit, "J48"), 2),
    ("OneR fit", partial(_fit, "OneR"), 1),
    ("Logistic fit", partial(_fit, "Logistic"), 1),
    ("NaiveBayes 10-fold", partial(_ten_fold, "NaiveBayes"), 1),
):
    case(f"{_name}, 1M rows against 100k")(partial(_growth, _work, _logarithms))


@case("J48 10-fold, 1M × 20")
def cross_validation_peak(bench: Bench) -> None:
    table = tables.numeric(bench.scaled(1_000_000))
    _ten_fold("J48", table.data.take(slice(20_000)))  # loads the kernels
    bench.once(partial(_ten_fold, "J48", table.dataset()))
    if bench.result.peak_bytes:
        size = table.data.values.nbytes
        bench.limit("peak, with the table, against its size", 1 + bench.result.peak_bytes / size, 8)
