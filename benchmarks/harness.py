"""What a benchmark case is. Any module in this folder may declare some:

    @case("J48 fit, 100k × 20", fastest=8)      # how many times faster we mean to be
    def j48_fit(bench):
        table = tables.numeric(bench.scaled(100_000))
        model = bench.ours(explorer.learner("J48").fit, fresh=table.dataset)
        bench.peer("scikit-learn", lambda: DecisionTreeClassifier().fit(table.x, table.y))
        theirs = bench.weka("fit", table, "trees.J48")
        if theirs:
            bench.agree("tree", str(model).split(), theirs["model"].split())

A case with no peer gives `milliseconds=` as its target. Import peers and Qt inside the case.
Cases that are partials of one function share a process and a JVM.
Try one with `python -m benchmarks --only "J48 fit" --scale 0.05`.
"""

import ctypes
import functools
import gc
import importlib
import json
import math
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.tables import Table

WEKA = Path(__file__).parents[2] / "shared" / "peers" / "weka"
_TIME_FOR_REPEATS = 2.0
_TIME_FOR_WEKA, _MOST_TIME_FOR_WEKA = 1.5, 6.0
"""Seconds. The JIT needs more repeats than Python does, and gets them for as long as it gains by them."""
_MOST_REPEATS = 2000
_IMPORTED_AS = {"YDF": "ydf", "faiss": "faiss"}
_LONG = 4.0
"""Seconds. In a call this long, warming up is lost in the noise, so it is not repeated."""


@dataclass
class Result:
    name: str
    targets: dict[str, float]
    seconds: float = math.nan
    peak_bytes: int | None = None
    peers: dict[str, float] = field(default_factory=dict)
    limits: dict[str, bool] = field(default_factory=dict)
    """Targets other than times, and whether each is met."""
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
        self.result.seconds, answer, self.result.peak_bytes = measured(work, fresh)
        return answer

    def once(self, work: Callable[[], Any]) -> None:
        """Time one call of long work whose kernels are loaded."""
        self.result.seconds, _, self.result.peak_bytes = _timed_with_peak(work, ())

    def record(self, seconds: float) -> None:
        """A time that the case took itself, such as the longest stall of the event loop."""
        self.result.seconds = seconds

    def record_worst(self, times: dict[str, float]) -> None:
        self.record(max(times.values(), default=math.nan))
        self.note(f"worst: {max(times, key=times.__getitem__)}")
        print({title: round(1000 * seconds) for title, seconds in times.items()}, "ms", file=sys.stderr)

    def limit(self, what: str, ratio: float, most: float) -> None:
        """A target that is a ratio, such as that of the peak to the table's size."""
        self.result.limits[f"{what} {ratio:.3g}×, at most {most:.3g}×"] = ratio <= most

    def peer(self, name: str, work: Callable[[], Any]) -> Any:
        """Time a peer and give its answer; None if it is not installed."""
        if not self._with_peers:
            return None
        try:
            if name in _IMPORTED_AS:  # or the import would be taken for a long first call
                importlib.import_module(_IMPORTED_AS[name])
            self.result.peers[name], answer = _best_time(work, tuple, [])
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
        times: list[float] = []
        while _wants_more(times, _MOST_TIME_FOR_WEKA if _is_warming(times) else _TIME_FOR_WEKA):
            answer = _ask(_jvm(program), line)
            times.append(answer["seconds"])
        self.result.peers["Weka"] = min(times)
        return answer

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

    @property
    def function(self) -> Callable[..., None]:
        return getattr(self.run, "func", self.run)


CASES: list[Case] = []


def case(name: str, **targets: float) -> Callable[[Callable[[Bench], None]], Callable[[Bench], None]]:
    """Targets are `weka` and `fastest` (of the peers), as ratios, or `milliseconds`."""

    def declare(run: Callable[[Bench], None]) -> Callable[[Bench], None]:
        CASES.append(Case(name, targets, run))
        return run

    return declare


def measured(
    work: Callable[..., Any], fresh: Callable[[], Any] | None = None
) -> tuple[float, Any, int | None]:
    """The best time, the answer, and how far the process grows during one call."""
    arguments = (lambda: (fresh(),)) if fresh else tuple
    first = _timed(work, arguments())[0]  # loads or compiles the kernels
    second, answer, peak = _timed_with_peak(work, arguments())
    if min(first, second) >= _LONG:
        return min(first, second), answer, peak
    return *_best_time(work, arguments, [second]), peak


def memory(figure: str) -> int:
    """In bytes, by its name in Linux's status of the process."""
    return 1024 * int(re.findall(rf"{figure}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _timed_with_peak(work: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[float, Any, int | None]:
    if not Path("/proc/self/clear_refs").exists():  # only Linux lets the high-water mark be reset
        return *_timed(work, arguments), None
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # or memory freed by earlier calls would be reused unseen
    Path("/proc/self/clear_refs").write_text("5")
    before = memory("VmHWM")
    return *_timed(work, arguments), memory("VmHWM") - before


def _wants_more(times: list[float], budget: float) -> bool:
    if len(times) < 2:
        return not times or times[0] < _LONG
    return len(times) < _MOST_REPEATS and sum(times[1:]) < budget


def _is_warming(times: list[float]) -> bool:
    """Whether the later half of the calls still did clearly better than the earlier."""
    half = len(times) // 2
    return half > 0 and min(times[half:]) < 0.9 * min(times[:half])


def _timed(work: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = work(*arguments)
    return time.perf_counter() - start, answer


def _best_time(
    work: Callable[..., Any], arguments: Callable[[], tuple[Any, ...]], times: list[float]
) -> tuple[float, Any]:
    """Of one more call at least, and the `times` already taken."""
    while True:
        seconds, answer = _timed(work, arguments())
        times.append(seconds)
        if not _wants_more(times, _TIME_FOR_REPEATS):
            return min(times), answer


@functools.cache
def _jvm(program: str) -> subprocess.Popen[str]:
    """It ends with its input, and so with this process."""
    pipe = subprocess.PIPE
    return subprocess.Popen([WEKA, program], stdin=pipe, stdout=pipe, text=True, encoding="utf-8")


def _ask(jvm: subprocess.Popen[str], job: str) -> dict[str, Any]:
    assert jvm.stdin and jvm.stdout
    print(job, file=jvm.stdin, flush=True)
    answer = json.loads(next(reply for reply in jvm.stdout if reply.startswith("{")))
    if "error" in answer:
        raise RuntimeError(f"Weka: {answer['error']}")
    return answer
