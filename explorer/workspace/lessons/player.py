"""Setting up the steps of a lesson: data, recipe, learner, test and views."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.data.generated import Generated
from explorer.data.selection import Selection
from explorer.evaluation.clustering.run import Ignored
from explorer.formats.reading import read
from explorer.workspace.document import OpenData
from explorer.workspace.history import Setup
from explorer.workspace.lessons.lesson import Lesson, Step, Views, read_lesson
from explorer.workspace.observed import Observed
from explorer.workspace.runner import Runner
from explorer.workspace.tabs.classify import SweepRequest
from explorer.workspace.tabs.experiment import TableSettings
from explorer.workspace.workspace import Workspace


class LessonPlayer:
    def __init__(self, workspace: Workspace, show: Callable[[Step], None], point: Callable[[Step], None]):
        """`show` is called when a step's settings are in place, and `point` when its run is shown."""
        self.lesson: Observed[Lesson | None] = Observed(None)
        self.step: Observed[Step | None] = Observed(None)
        """The step that was last set up."""
        self._workspace, self._show, self._point = workspace, show, point
        self._last_read: tuple[Path | Generated, OpenData] | None = None
        self._awaited: tuple[Setup | None, Step] | None = None
        workspace.classify.history.shown.watch(self._follow_run)

    def open(self, path: Path, views: Views) -> None:
        """Show the lesson, and set up its first step."""

        def begin(lesson: Lesson) -> None:
            self._last_read = None  # its author may have changed the data too
            self.step.set(None)
            self.lesson.set(lesson)
            self.set_up(lesson.steps[0])

        self._workspace.jobs.latest(self, f"Opening {path.name}", lambda _: read_lesson(path, views), begin)

    def set_up(self, step: Step) -> None:
        """Steps on the same data share one reading of it, so that their runs can be compared."""
        known = self._last_read[1] if self._last_read and self._last_read[0] == step.data else None

        def work(progress: Progress) -> OpenData:
            reading, fitting = progress.split(2)
            plain = known or _read(step.data, reading)
            try:
                if unknown := [name for name in step.row if plain.source.schema.find(name) is None]:
                    raise UserError(f"row names {unknown[0]}, which is no attribute of the data")
                data = step.recipe.fit(plain.source, fitting).data
            except UserError as error:
                raise UserError(f"The step “{step.title}” cannot be set up: {error}") from error
            return OpenData(plain.source, data, step.recipe, plain.reading, plain.path)

        self._awaited = None
        self._workspace.document.load("Setting up the lesson", work, then=lambda: self._run(step))

    def _run(self, step: Step) -> None:
        workspace, classify = self._workspace, self._workspace.classify
        assert workspace.document.value
        self._last_read = step.data, workspace.document.value
        workspace.selection.set(Selection())
        workspace.what_if.set(None)
        workspace.shows_stability.set(False)
        if step.scheme:
            runner: Runner[Any] = workspace.tasks[step.tab].runner
            runner.settings[0].set(step.scheme)
            if runner is classify.runner:
                classify.protocol.set(step.protocol)
                classify.costs.set(step.costs)
                classify.scoring.set(step.scoring)
                self._awaited = runner.setup, step
            if runner is workspace.cluster.runner:
                workspace.cluster.ignored.set(Ignored(attributes=step.ignored))
            kept = [entry for entry in runner.history.kept if entry.setup == runner.setup]
            if kept:
                runner.show(kept[-1])
            else:
                runner.start()
        if step.experiment:
            workspace.experiment.change(step.experiment)
            workspace.experiment.table_settings.set(TableSettings(step.scoring.score))
            workspace.experiment.start()
        self._show(step)
        self.step.set(step)
        self._follow_run()

    def _follow_run(self) -> None:
        classify = self._workspace.classify
        entry = classify.history.shown.value
        if (
            self._awaited
            and entry
            and entry.setup == self._awaited[0]
            and self.step.value is self._awaited[1]
        ):
            step, self._awaited = self._awaited[1], None
            self._workspace.stage.set(step.stage)
            self._workspace.shows_stability.set(step.shows_stability)
            if step.sweep is not None:
                classify.sweep.set(SweepRequest(step.sweep, entry.setup))
            self._point(step)


def _read(data: Path | Generated, progress: Progress) -> OpenData:
    if isinstance(data, Generated):
        made = data.dataset()
        return OpenData(made, made)
    reading = read(data, progress=progress)
    return OpenData(reading.data, reading.data, reading=reading, path=data)
