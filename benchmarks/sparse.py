"""A large sparse file, from opening it to a trained model. Each case has a process, to measure its peak."""

import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import explorer
from benchmarks.harness import Bench, case, memory
from explorer.data import sparse
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.formats.writing import save

_VALUES_IN_A_ROW = 100


def counts_file(size: int) -> Path:
    """An ARFF file of size × size counts. The class follows from a noisy sum of them."""
    path = Path(tempfile.gettempdir()) / "fantail-benchmarks" / f"counts-{size}.arff"
    if path.exists():
        return path
    random = np.random.default_rng(0)
    rows = np.repeat(np.arange(size), _VALUES_IN_A_ROW)
    columns, values = random.integers(0, size, len(rows)), random.integers(1, 5, len(rows))
    counts = sparse.from_entries(columns, rows, values, (size, size))
    classes = random.normal(size=size) @ counts + random.normal(0, 5, size) > 0
    attributes = (*(Attribute(f"word{j}") for j in range(size)), Attribute("class", "nominal", ("a", "b")))
    data = Dataset.build(Schema(attributes, size), sparse.stacked([counts, classes[None, :]], size))
    path.parent.mkdir(exist_ok=True)
    save(data, path)
    return path


def open_and_train(path: Path, spec: str) -> tuple[float, int]:
    """The seconds taken, and the peak size of the whole process."""
    start = time.perf_counter()
    explorer.learner(spec).fit(explorer.load(path))
    return time.perf_counter() - start, memory("VmHWM")


def train_on_counts(bench: Bench, spec: str) -> None:
    path = counts_file(bench.scaled(100_000))
    for _ in range(2):  # the first process may have to compile
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            seconds, peak = process.submit(open_and_train, path, spec).result()
    bench.record(seconds)
    bench.limit("peak as a share of 1 GB", peak / 1e9, 1)


for name in ("Logistic", "SMO", "NaiveBayesMultinomial"):
    case(f"Open and train {name}, sparse 100k × 100k")(partial(train_on_counts, spec=name))
