"""Time Fantail beside its peers, each case in a process of its own, and print a Markdown table."""

import argparse
import importlib
import multiprocessing
import os
import pkgutil
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.harness import CASES, Bench, Case, Result
from benchmarks.report import HEADING, table_row


def all_cases() -> dict[str, Case]:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if not module.name.startswith("_"):
            importlib.import_module(f"benchmarks.{module.name}")
    return {case.name: case for case in CASES}


def measure(module: str, name: str, scale: float, with_peers: bool) -> Result:
    importlib.import_module(module)
    case = next(case for case in CASES if case.name == name)
    result = Result(name, case.targets)
    try:
        case.run(Bench(result, scale, with_peers))
    except FileNotFoundError as error:
        result.notes.append(f"skipped: no {Path(error.filename).name}")
    return result


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression for the names of the cases")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows of generated tables")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    parser.add_argument("--list", action="store_true", help="name the cases and stop")
    options = parser.parse_args()
    # Where these are set, they keep OpenBLAS, and so the peers, off the processor's best kernels.
    for setting in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(setting, None)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    cases = [case for name, case in all_cases().items() if re.search(options.only, name)]
    if options.list:
        print(*(case.name for case in cases), sep="\n")
        return 0
    print(HEADING)
    is_sound = bool(cases)
    for case in cases:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            outcome = process.submit(measure, case.module, case.name, options.scale, not options.alone)
        if error := outcome.exception():
            print(f"{case.name} failed: {error.__cause__ or error}", file=sys.stderr)
        else:
            print(table_row(outcome.result()), flush=True)
        is_sound = is_sound and not error and not outcome.result().disagreed
    return 0 if is_sound else 1


if __name__ == "__main__":
    # Under its own name, so that the spawned processes can find `measure`.
    sys.exit(importlib.import_module("benchmarks.__main__").main())
