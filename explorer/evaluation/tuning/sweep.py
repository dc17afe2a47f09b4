"""A learner's score against one of its parameters, and the honest score of choosing the best value."""

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.core.text.number_format import counted, plain
from explorer.evaluation.measures import Measures
from explorer.evaluation.protocols import TrainTestSplit, cross_validation_of
from explorer.evaluation.run import fitted_run, hold_out
from explorer.evaluation.scores.ranking import RankingMeasure
from explorer.evaluation.testbed import SplitResult, Testbed
from explorer.evaluation.tuning.parameter_axes import SweepParameter, find_axis
from explorer.learners.base import Learner, Size

Item = TypeVar("Item")


class Point(NamedTuple):
    x: float
    learner: Learner
    score: float
    spread: float | None
    training_score: float
    size: Size | None


class Sweep(NamedTuple):
    axis: SweepParameter
    points: tuple[Point, ...]
    criterion: RankingMeasure

    @property
    def best(self) -> Point:
        """The point with the best score. That score is optimistic: `nested_score` gives an honest one."""
        return best_point(self.points, self.criterion)


class NestedScore(NamedTuple):
    measures: Measures
    chosen: tuple[float, ...]
    """The value that each outer fold chose."""
    words: str


def sweep(
    learner: Learner,
    testbed: Testbed,
    axis: SweepParameter | str,
    progress: Progress | None = None,
    values: Sequence[float] | None = None,
) -> Sweep:
    """The held-out and training scores at each value. A test on the training set becomes cross-validation."""
    axis = find_axis(learner, axis) if isinstance(axis, str) else axis
    testbed = testbed.held_out()
    settings = [] if values is None else [axis.set_in(learner, value) for value in values]
    for value in axis.usual_values(learner) if values is None else ():
        with contextlib.suppress(OptionError):  # the slider's end, or a clash with another option
            settings.append(axis.set_in(learner, value))
    if not settings:
        raise OptionError(f"Give at least one value of {axis.parameter.name} to sweep")

    def point(setting: Learner, part: Progress) -> Point:
        run = fitted_run(setting, testbed, part)
        training_score, size = run.on_training_data.score, run.core_model.size
        return Point(axis.value_in(setting), setting, run.score, run.spread, training_score, size)

    return Sweep(axis, measure_suitable(point, settings, progress or Progress()), testbed.criterion)


def nested_score(swept: Sweep, testbed: Testbed, progress: Progress | None = None) -> NestedScore:
    """Nested cross-validation: each fold chooses a value from its training rows alone, and is then tested."""
    testbed, progress = testbed.held_out(), progress or Progress()

    def choose_and_test(task: tuple[TrainTestSplit, Progress]) -> tuple[float, SplitResult]:
        split, part = task
        rows = testbed.training_rows(split)
        inner = testbed.within(rows, cross_validation_of(rows))
        choosing, testing = part.split([10 * len(swept.points), 1])

        def rescored(point: Point, part: Progress) -> Point:
            return point._replace(score=hold_out(point.learner, inner, part).score)

        winner = best_point(measure_suitable(rescored, swept.points, choosing), swept.criterion)
        return winner.x, testbed.train_and_test(winner.learner, split, testing)

    splits = testbed.splits(swept.best.learner, progress)
    tasks = zip(splits, progress.split(len(splits)), strict=True)
    chosen, outcomes = zip(*parallel_map(choose_and_test, tasks), strict=True)
    measures = testbed.measures(testbed.pool(splits, outcomes, progress))
    return NestedScore(measures, chosen, _in_words(swept, measures, chosen))


def best_point(points: Sequence[Point], criterion: RankingMeasure) -> Point:
    """The point with the best score; the first of them if several tie."""
    return max(points, key=lambda p: -math.inf if math.isnan(p.score) else criterion.advantage(p.score, 0))


def measure_suitable(
    measure: Callable[[Item, Progress], Point], items: Sequence[Item], progress: Progress
) -> tuple[Point, ...]:
    """The points of the items that the data suits. If it suits none, the last item's refusal is raised.

    The last is measured first, since the work for a large value, such as IBk's search, can serve the rest.
    """
    points: list[Point] = []
    refusals: list[UnsuitableData] = []
    for item, part in zip(reversed(items), progress.split(len(items)), strict=True):
        try:
            points.append(measure(item, part))
        except UnsuitableData as refusal:
            refusals.append(refusal)
        part.report(1)
    if refusals and not points:
        raise refusals[0]
    return tuple(reversed(points))


def _in_words(swept: Sweep, nested: Measures, chosen: Sequence[float]) -> str:
    best, name = swept.best, swept.axis.parameter.name
    words = (
        f"The best {name}, {plain(best.x)}, scores {swept.criterion.text(best.score)}, but it was chosen on "
        f"the rows that tested it. Choosing from the training rows alone gives {nested.score_text}"
    )
    if len(chosen) == 1:
        return f"{words}, with {plain(chosen[0])}."
    ((commonest, times),) = Counter(chosen).most_common(1)
    votes = f"{times:,} of {counted(len(chosen), 'fold')} chose {plain(commonest)}"
    return f"{words} (nested cross-validation; {votes})."
