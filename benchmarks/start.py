"""From launch to a visible window and to the first result, on a virtual screen. Needs Xvfb and xdotool."""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

_LAUNCHES = 5


@contextlib.contextmanager
def _running(command: Sequence[Any], **options: Any) -> Iterator[subprocess.Popen[Any]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def _new_user(is_first_launch: bool = False) -> Iterator[dict[str, str]]:
    """The environment of someone with a screen of their own and no settings."""
    server = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x720x24"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, _running(server) as screen:
        places = ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "WEKA_HOME", *["FANTAIL_CACHE"] * is_first_launch]
        display = f":{int(screen.stdout.readline())}"
        environment = (
            os.environ | dict.fromkeys(places, home) | {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}
        )
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        if not is_first_launch:
            subprocess.run([sys.executable, "-m", "explorer", "warm-up"], check=True)
        yield environment


def _seconds_to_window(command: Sequence[Any], title: str, environment: dict[str, str]) -> float:
    look = ["xdotool", "search", "--onlyvisible", "--name", title]
    while subprocess.run(look, env=environment, capture_output=True).stdout:
        time.sleep(0.05)  # the last launch's window is still going
    started = time.perf_counter()
    with _running(command, env=environment, stderr=subprocess.DEVNULL) as program:
        while not subprocess.run(look, env=environment, capture_output=True).stdout:
            if program.poll() is not None:
                raise RuntimeError(f"{title} ended with no window")
            time.sleep(0.005)
        return time.perf_counter() - started


def visible_window(bench: Any) -> None:
    with _new_user() as environment:

        def median(command: Sequence[Any], title: str) -> float:
            return statistics.median(
                _seconds_to_window(command, title, environment) for _ in range(_LAUNCHES)
            )

        bench.record(median([sys.executable, "-m", "explorer"], "Fantail"))
        if WEKA.exists():
            bench.result.peers["Weka"] = median([WEKA, "weka.gui.explorer.Explorer"], "Weka Explorer")


def first_result(is_first_launch: bool, bench: Any) -> None:
    launches = []
    with _new_user(is_first_launch) as environment:
        for _ in range(1 if is_first_launch else _LAUNCHES):
            started = time.time()
            with _running([sys.executable, "-P", __file__], env=environment) as program:
                launches.append(json.loads(program.stdout.readline()) | {"started": started})
    bench.record(statistics.median(launch["shown"] - launch["started"] for launch in launches))
    bench.agree("rows correct", {launch["correct"] for launch in launches}, {567})


def _act_as_user() -> None:
    """The real application, with a user who goes to Classify as soon as diabetes is open."""
    from PySide6.QtCore import QTimer

    from explorer.ui.shell import app
    from explorer.ui.shell.window import Window

    def is_drawing(workspace: Any) -> bool:
        """Preprocess, which the user has left, may still be scoring attributes."""
        return any(job.title != "Scoring attributes" for job in workspace.jobs.active.value)

    def steps(window: Window) -> Iterator[None]:
        while not (window.workbench and window.workbench.workspace.document.value):
            yield
        workspace = window.workbench.workspace
        workspace.classify.views.set(("Output", "Tree"))
        tab = window.workbench.show_tab("Classify")
        for _ in range(2):
            yield
            while workspace.run.value is None or is_drawing(workspace):
                yield
            tab.show_view("Boundary")
        correct = round(workspace.run.value.accuracy * 768)
        print(json.dumps({"shown": time.time(), "correct": correct}), flush=True)

    class WatchedWindow(Window):
        def __init__(self) -> None:
            super().__init__()
            user, timer = steps(self), QTimer(self)
            timer.timeout.connect(lambda: next(user, None))
            timer.start(5)

    app.Window = WatchedWindow
    app.main([str(Path(__file__).parents[1] / "resources" / "samples" / "diabetes.arff")])


if __name__ == "__main__":
    _act_as_user()
else:  # the harness brings NumPy, which the launch must import for itself
    from benchmarks.harness import WEKA, case

    case("Launch to a visible window", weka=2)(visible_window)

    @case("Launch to J48's tree and boundary, diabetes", milliseconds=2000)
    def usual_launch(bench: Any) -> None:
        first_result(False, bench)

    @case("The same, the first time ever")
    def first_launch(bench: Any) -> None:
        first_result(True, bench)
