"""What a benchmark case is. Any module in this folder may declare some:

    @case("J48 fit, 100k × 20", weka=30, fastest=4)      # how many times faster we mean to be
    def j48_fit(bench):
        table = tables.numeric(bench.scaled(100_000))
        model = bench.ours(explorer.learner("J48").fit, fresh=table.dataset)
        bench.peer("scikit-learn", lambda: DecisionTreeClassifier().fit(table.x, table.y))
        theirs = bench.weka("fit", table, "trees.J48")
        if theirs:
            bench.agree("tree", str(model).split(), theirs["model"].split())

A case with no peer gives `milliseconds=` as its target. Import peers and Qt inside the case.
Try one with `python -m benchmarks --only "J48 fit" --scale 0.05`.
"""

import ctypes
import gc
import json
import math
import re
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.tables import Table

WEKA = Path(__file__).parents[2] / "shared" / "peers" / "weka"
_TIME_FOR_REPEATS = 2.0
_MOST_REPEATS = 30
_LONG = 4.0
"""Seconds. In a call this long, warming up is lost in the noise, so it is not repeated."""


@dataclass
class Result:
    name: str
    targets: dict[str, float]
    seconds: float = math.nan
    peak_bytes: int | None = None
    peers: dict[str, float] = field(default_factory=dict)
    agreed: list[str] = field(default_factory=list)
    disagreed: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Bench:
    def __init__(self, result: Result, scale: float, with_peers: bool) -> None:
        self.result = result
        self._scale = scale
        self._with_peers = with_peers

    def scaled(self, count: int) -> int:
        return max(round(count * self._scale), min(count, 50))

    def ours(self, work: Callable[..., Any], fresh: Callable[[], Any] | None = None) -> Any:
        """Time `work` and give its answer. `fresh` makes its argument anew, so that no sort is reused."""
        call = (lambda: (fresh(),)) if fresh else tuple
        work(*call())  # loads or compiles the kernels
        self.result.seconds, answer = _best_time(work, call)
        self.result.peak_bytes = _peak_memory(work, call())
        return answer

    def record(self, seconds: float) -> None:
        """A time that the case took itself, such as the longest stall of the event loop."""
        self.result.seconds = seconds

    def peer(self, name: str, work: Callable[[], Any]) -> Any:
        """Time a peer and give its answer; None if it is not installed."""
        if not self._with_peers:
            return None
        try:
            self.result.peers[name], answer = _best_time(work, tuple)
        except ImportError:
            self.note(f"{name} is not installed")
            return None
        return answer

    def weka(self, job: str, data: Table | Path, spec: str = "") -> dict[str, Any] | None:
        """Time Weka in a warm JVM and give its answer; None if it is absent.

        `load`, `fit` and `cv` are the jobs of the Weka peer's `Batch.java`; `filter`, `cluster`,
        `associate` and `predict` are those of `WekaJobs.java` here.
        """
        if not self._with_peers:
            return None
        if not WEKA.exists():
            self.note("Weka is not installed")
            return None
        program = "batch" if job in ("load", "fit", "cv") else str(Path(__file__).with_name("WekaJobs.java"))
        line = "\t".join([job, str(data.arff() if isinstance(data, Table) else data), spec])
        pipe = subprocess.PIPE
        with subprocess.Popen([WEKA, program], stdin=pipe, stdout=pipe, text=True, encoding="utf-8") as jvm:

            def ask() -> dict[str, Any]:
                assert jvm.stdin and jvm.stdout
                print(line, file=jvm.stdin, flush=True)
                answer = json.loads(next(reply for reply in jvm.stdout if reply.startswith("{")))
                if "error" in answer:
                    raise RuntimeError(f"Weka: {answer['error']}")
                return answer

            answers = [ask()]
            # The JIT needs more repeats than Python does to reach its best.
            while _wants_more([answer["seconds"] for answer in answers], 10 * _MOST_REPEATS):
                answers.append(ask())
        self.result.peers["Weka"] = min(answer["seconds"] for answer in answers)
        return answers[-1]

    def agree(self, what: str, ours: Any, theirs: Any, within: float = 0) -> None:
        """Hold our answer against a peer's: numbers to within so much, anything else exactly."""
        same = abs(ours - theirs) <= within if isinstance(ours, float) else ours == theirs
        if same:
            self.result.agreed.append(what)
        else:
            self.result.disagreed.append(f"{what}: {str(ours)[:40]} against {str(theirs)[:40]}")

    def note(self, text: str) -> None:
        self.result.notes.append(text)


@dataclass(frozen=True)
class Case:
    name: str
    targets: dict[str, float]
    run: Callable[[Bench], None]
    module: str


CASES: list[Case] = []


def case(name: str, **targets: float) -> Callable[[Callable[[Bench], None]], Callable[[Bench], None]]:
    """Targets are `weka` and `fastest` (of the peers), as ratios, or `milliseconds`."""

    def declare(run: Callable[[Bench], None]) -> Callable[[Bench], None]:
        CASES.append(Case(name, targets, run, getattr(run, "func", run).__module__))
        return run

    return declare


def _wants_more(times: list[float], most: int) -> bool:
    if len(times) < 3:
        return not times or min(times) < _LONG
    return len(times) < most and sum(times) < _TIME_FOR_REPEATS


def _best_time(work: Callable[..., Any], arguments: Callable[[], tuple[Any, ...]]) -> tuple[float, Any]:
    times: list[float] = []
    while _wants_more(times, _MOST_REPEATS):
        given, answer = arguments(), None
        start = time.perf_counter()
        answer = work(*given)
        times.append(time.perf_counter() - start)
    return min(times), answer


def _peak_memory(work: Callable[..., Any], arguments: tuple[Any, ...]) -> int | None:
    """How far the process grows during one call. Only Linux lets the high-water mark be reset."""
    status = Path("/proc/self/status")
    if not status.exists():
        return None

    def high_water() -> int:
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0])

    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # or memory freed by earlier calls would be reused unseen
    Path("/proc/self/clear_refs").write_text("5")
    before = high_water()
    work(*arguments)
    return high_water() - before
