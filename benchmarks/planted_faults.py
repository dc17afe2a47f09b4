"""Count how often the checks find a planted fault, and how often they accuse a clean table.

    python -m benchmarks.planted_faults [--tables 200] [--first-seed 0]

Each kind of fault has a clean twin that looks like it: a subject column that tells nothing, rows that repeat
by chance, a date with no drift, or a strong attribute. The seed also chooses the size, the class's type, the
names and the learner. Groups, copies and time flatter only a learner that can memorise, so those are used.
"""

import argparse
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import RandomState

import explorer
from explorer.core.arrays import Floats

Columns = dict[str, Any]


class Table(NamedTuple):
    columns: Columns
    """The class is last."""
    culprits: list[str]
    """The columns that a check must name."""


def groups(random: RandomState, is_faulty: bool) -> Table:
    """Each subject's rows lie close together, and its class is mostly its own."""
    count, width = random.randint(25, 70), random.randint(3, 8)
    subjects = np.repeat(np.arange(count), random.randint(4, 12, count))
    if random.rand() < 0.5:
        random.shuffle(subjects)
    inputs, noise = random.randn(width, len(subjects)), random.randn(len(subjects))
    if is_faulty:
        inputs = random.randn(width, count)[:, subjects] + random.uniform(0.1, 0.35) * inputs
        noise = 1.5 * random.randn(count)[subjects] + 0.1 * noise
    name = str(random.choice(["patient", "customer_id", "subject#", "who", "code", "unit"]))
    codes = random.choice(9000, count, replace=False)[subjects] + 1000
    ids = [f"s{code}" for code in codes] if random.rand() < 0.5 else codes
    return Table({name: ids, **_named(inputs), "y": _class(random, 0.5 * inputs[0] + noise)}, [name])


def copies(random: RandomState, is_faulty: bool) -> Table:
    """Most rows stand several times. The clean twin has so few values that its rows repeat by chance."""
    count, width = random.randint(100, 300), random.randint(3, 8)
    inputs = random.randn(width, count) if is_faulty else random.randint(3, size=(width, count)) - 1.0
    columns = {**_named(inputs), "y": _class(random, 0.7 * inputs[0] + random.randn(count))}
    if is_faulty:
        order = random.permutation(np.repeat(np.arange(count), random.randint(1, 6, count)))
        columns = {name: values[order] for name, values in columns.items()}
    if random.rand() < 0.3:
        columns = {"id": np.arange(len(columns["y"])), **columns}
    return Table(columns, [])


def time(random: RandomState, is_faulty: bool) -> Table:
    """The class wanders with time, and so does an attribute, so that neighbours in time give it away."""
    count, width = random.randint(300, 800), random.randint(1, 4)
    inputs = random.randn(width, count)
    signal = inputs[0] + 0.5 * random.randn(count)
    if is_faulty:
        knots = np.linspace(0, count, random.randint(20, 35))
        drift, trace = (np.interp(np.arange(count), knots, random.randn(len(knots))) for _ in range(2))
        signal, inputs[-1] = 0.3 * signal + 2 * drift, trace + 0.1 * inputs[-1]
    name = str(random.choice(["date", "when", "day", "t"]))
    times = np.arange(count) if name in ("day", "t") else pd.date_range("2019-03-01", periods=count)
    columns = {name: times, **_named(inputs), "y": _class(random, signal)}
    if name != "t" and random.rand() < 0.3:
        order = random.permutation(count)
        columns = {each: values[order] for each, values in columns.items()}
    return Table(columns, [name])


def leak(random: RandomState, is_faulty: bool) -> Table:
    """A column restates the class, or several add up to it. The clean twin has a strong honest attribute."""
    count, width = random.randint(150, 500), random.randint(2, 7)
    inputs, form = random.randn(width, count), random.randint(5)
    if not is_faulty:
        signal = random.uniform(1, 3) * inputs[0] + inputs[1] + 0.5 * random.randn(count)
        return Table({**_named(inputs), "y": _class(random, signal)}, [])
    signal = 0.7 * inputs[0] + random.randn(count)
    is_high = signal > 0
    is_told = is_high ^ (random.rand(count) < 0.01)
    target: Any = np.where(is_high, "high", "low")
    leaks: Columns
    if form == 0:
        leaks = {"status": np.where(is_told, "closed", "open")}
    elif form == 1:
        leaks = {"refund": np.where(is_told, random.uniform(5, 90, count).round(2), 0)}
    elif form == 2:
        leaks = {"rating": (10 * is_told + random.randn(count)).round(2)}
    elif form == 3:
        target = np.exp(signal / 3).round(4)
        leaks = {"tax": (0.2 * target * (1 + 0.005 * random.randn(count))).round(4)}
    else:
        leaks = {
            f"part{n}": random.poisson(30 * np.exp(random.randn(count) / 3)) for n in range(width // 3 + 2)
        }
        target = sum(leaks.values()).astype(float)
    return Table({**_named(inputs), **leaks, "y": target}, list(leaks))


KINDS: dict[str, Callable[[RandomState, bool], Table]] = {
    "groups": groups,
    "copies": copies,
    "time": time,
    "leak": leak,
}


def _named(inputs: Floats) -> Columns:
    return {f"x{number}": values.round(3) for number, values in enumerate(inputs, 1)}


def _class(random: RandomState, signal: Floats) -> Any:
    return signal.round(3) if random.rand() < 0.4 else np.where(signal > np.median(signal), "high", "low")


def is_reported(kind: str, seed: int, is_faulty: bool) -> bool:
    """For a faulty table, whether a check names its fault. For a clean one, whether any check fires."""
    table = KINDS[kind](RandomState(seed), is_faulty)
    data = explorer.from_pandas(pd.DataFrame(table.columns))
    learner = explorer.learner(("IBk", "RandomForest -I 20", "RandomTree")[seed % 3])
    checks = explorer.cross_validate(learner, data).checks
    if is_faulty:
        return any(check.kind == kind and check.columns == table.culprits for check in checks)
    return bool(checks)


def reported(kind: str, seeds: Iterable[int], is_faulty: bool) -> int:
    return sum(is_reported(kind, seed, is_faulty) for seed in seeds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tables", type=int, default=200, help="of each kind, faulty and clean")
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.tables)
    print("| Fault | Found | Clean tables accused |\n|---|---|---|")
    for kind in KINDS:
        found, accused = reported(kind, seeds, True), reported(kind, seeds, False)
        print(f"| {kind} | {found} of {len(seeds)} | {accused} of {len(seeds)} |", flush=True)


if __name__ == "__main__":
    main()
