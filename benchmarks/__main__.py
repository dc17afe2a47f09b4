"""Time Fantail beside its peers, and print the results as Markdown tables."""

import argparse
import importlib.util
import itertools
import multiprocessing
import os
import re
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from threadpoolctl import threadpool_info

from benchmarks.harness import CASES, Bench, Case, Result
from benchmarks.report import HEADING, setting, table_row

SECTIONS = {
    "Learners and filters": (
        "trees", "learners", "linear", "clustering", "association", "filters", "text", "sparse", "rules",
        "model_trees", "perceptron", "meta", "selection", "experiment", "thresholds", "boosting",
        "contributions", "optimal",
    ),
    "Files, the window and the command": ("files", "window", "plots", "stalls", "start", "command"),
}  # fmt: skip
"""The modules of cases, in the order in which they are run."""


def families(only: str) -> Iterator[tuple[str, list[Case]]]:
    """The cases of each function, with the title of their section."""
    for title, modules in SECTIONS.items():
        for module in filter(importlib.util.find_spec, (f"benchmarks.{name}" for name in modules)):
            importlib.import_module(module)
            found = defaultdict(list)
            for case in CASES:
                if case.function.__module__ == module and re.search(only, f"{title}: {case.name}"):
                    found[case.function].append(case)
            yield from ((title, cases) for cases in found.values())


def measure(module: str, name: str, scale: float, with_peers: bool) -> Result:
    importlib.import_module(module)
    case = next(case for case in CASES if case.name == name)
    result = Result(name, case.targets)
    try:
        case.run(Bench(result, scale, with_peers))
    except FileNotFoundError as error:
        result.notes.append(f"skipped: no {Path(error.filename).name}")
    return result


def new_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def tune_blas() -> None:
    """Give each OpenBLAS in later processes the kernels that NumPy's chooses when left to itself.

    That of faiss is too old to know new processors, and would fall back on its slowest.
    """
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)
    with new_process() as process:
        if kernels := process.submit(numpy_kernels).result():
            os.environ["OPENBLAS_CORETYPE"] = kernels


def numpy_kernels() -> str:
    found = [blas for blas in threadpool_info() if "numpy" in Path(blas["filepath"]).parent.name]
    return found[0].get("architecture", "") if found else ""


def run_family(cases: list[Case], scale: float, with_peers: bool) -> bool:
    """In a process of their own. Tells whether all ran, and gave the answers of their peers."""
    is_sound = True
    with new_process() as process:
        for case in cases:
            try:
                result = process.submit(
                    measure, case.function.__module__, case.name, scale, with_peers
                ).result()
            except Exception as error:
                print(f"{case.name} failed: {error.__cause__ or error}", file=sys.stderr)
                result, is_sound = Result(case.name, {}, notes=["**failed**"]), False
            print(table_row(result), flush=True)
            is_sound = is_sound and not result.disagreed
    return is_sound


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression for names of cases or sections")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows of generated tables")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    parser.add_argument("--list", action="store_true", help="name the cases and stop")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")  # of what that platform cannot do
    chosen = list(families(options.only))
    if options.list:
        print(*(case.name for _, cases in chosen for case in cases), sep="\n")
        return 0
    tune_blas()
    started, are_sound = time.monotonic(), []
    for title, section in itertools.groupby(chosen, lambda family: family[0]):
        print(f"\n## {title}\n\n{HEADING}", flush=True)
        are_sound += [run_family(cases, options.scale, not options.alone) for _, cases in section]
    with new_process() as process:
        print(f"\n{process.submit(setting).result()}")
    print(f"The run took {(time.monotonic() - started) / 60:.1f} minutes.")
    return 0 if are_sound and all(are_sound) else 1


if __name__ == "__main__":
    # Under its own name, so that the spawned processes can find `measure`.
    sys.exit(importlib.import_module("benchmarks.__main__").main())
