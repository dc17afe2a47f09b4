"""A setup's score against one parameter, or against the amount of training data, ready to be drawn."""

from typing import Any, NamedTuple, cast

import numpy as np

from explorer.core.parameters import Configurable
from explorer.core.progress import Progress
from explorer.core.stopwatch import Stopwatch
from explorer.data.value_format import time_unit
from explorer.evaluation.testbed import Testbed
from explorer.evaluation.tuning.learning_curve import learning_curve
from explorer.evaluation.tuning.parameter_axes import SweepParameter
from explorer.evaluation.tuning.sweep import Point, Sweep, sweep
from explorer.learners.base import Learner
from explorer.learners.sections import Chart, Series
from explorer.workspace.history import Setup
from explorer.workspace.tabs.classify import make_testbed


class SweepResult(NamedTuple):
    testbed: Testbed
    """The data and the test that gave the scores."""
    points: tuple[Point, ...]
    sweep: Sweep | None
    """None for a learning curve."""
    seconds: float
    """How long the sweep took."""

    def score_chart(self, marked: float | None) -> Chart:
        """The scores on test data and on training data. `marked` is the parameter's present value."""
        criterion = self.testbed.criterion
        unit, name = 1.0, criterion.name[0].upper() + criterion.name[1:]
        if criterion.style == "percent":
            unit, name = 100.0, f"% {criterion.name}"
        if criterion.is_time:
            time = time_unit(np.fmax.reduce([point.score for point in self.points]))
            unit, name = 1 / time.milliseconds, f"{name} ({time.name})"
        tested, spread, training = (
            unit * np.array([getattr(point, field) for point in self.points], np.float64)
            for field in ("score", "spread", "training_score")
        )
        series = (
            Series(
                self.testbed.protocol.caption,
                self._x,
                tested,
                "line and points",
                None if np.isnan(spread).all() else spread,
            ),
            Series("on training data", self._x, training, "line and points"),
        )
        return self._chart(name, series, marked)

    def size_chart(self, marked: float | None) -> Chart | None:
        """The sizes of the models, if they have a size."""
        unit = next((point.size.unit for point in self.points if point.size), None)
        sizes = np.array([point.size.number if point.size else None for point in self.points], np.float64)
        if unit is None:
            return None
        return self._chart(f"{unit.capitalize()}s", (Series("", self._x, sizes, "line and points"),), marked)

    @property
    def _x(self) -> np.ndarray:
        return np.array([point.x for point in self.points], np.float64)

    def _chart(self, y_label: str, series: tuple[Series, ...], marked: float | None) -> Chart:
        axis = self.sweep.axis if self.sweep else None
        is_logarithmic = axis is not None and axis.parameter.logarithmic and self._x.min() > 0
        return Chart("", axis.label if axis else "Training rows", y_label, series, "", marked, is_logarithmic)


def run_sweep(setup: Setup, parameter: SweepParameter | None, progress: Progress) -> SweepResult:
    """Sweep a parameter or, if there is none, compute the learning curve."""
    preparing, sweeping = progress.split([1, 99])
    stopwatch, learner = Stopwatch(), cast(Learner, setup.scheme)
    testbed = make_testbed(setup, preparing).held_out()
    if parameter is None:
        return SweepResult(testbed, learning_curve(learner, testbed, sweeping), None, stopwatch.seconds)
    found = sweep(learner, testbed, parameter, sweeping)
    return SweepResult(testbed, found.points, found, stopwatch.seconds)


def sweep_key(setup: Setup, parameter: SweepParameter | None) -> tuple[Any, ...]:
    """A key that is equal for setups that differ only in the swept value. They have the same sweep."""
    path = parameter.path if parameter else ()
    return setup.source, setup.recipe, setup.conditions, path, _other_options(setup.scheme, path)


def _other_options(scheme: Configurable, path: tuple[str, ...]) -> tuple[type, dict[str, Any]]:
    """The scheme's type and options, without the option to which `path` leads."""
    lists = {declared.field for declared in scheme.parameters() if declared.kind == "members"}
    values = {field: value for field, value in scheme.values().items() if field not in lists} | scheme.parts()
    if path:
        values[path[0]] = _other_options(values[path[0]], path[1:]) if path[1:] else None
    return type(scheme), values
