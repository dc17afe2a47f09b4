"""A run's boundary, score and marks in a scatter plot. The old picture stays until the new one is ready."""

import dataclasses
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QPainter

from explorer.core.progress import Progress
from explorer.evaluation.run import Run
from explorer.presentation.boundary.scene import Request, Scene, SceneSurvey
from explorer.presentation.plots.cloud import Cloud
from explorer.presentation.shown_model import ShownModel
from explorer.ui import theme
from explorer.ui.views.scatter.frame import Frame
from explorer.ui.views.scatter.legend import Key, line_key
from explorer.ui.views.scatter.links import Links
from explorer.ui.views.scatter.plot import ScatterPlot
from explorer.ui.views.scatter.regions import Outlined, RegionsLayer, border_pen
from explorer.ui.widgets.throttle import Paced
from explorer.workspace.current_model import ChosenRow, chosen_row

_FIRST_PICTURE, _NEXT_PICTURE = 0.045, 0.25
"""Seconds of refining after which what there is gets shown."""
_BRIEF_TEST = 1.0


class Drawn(NamedTuple):
    scene: Scene
    marked: Cloud
    frame: Frame
    survey: SceneSurvey | None
    """None once there is nothing left to refine."""
    outlines: dict[str, Outlined]

    def refined(self, seconds: float, progress: Progress) -> "Drawn":
        if self.survey is None:
            return self
        outlines = {name: Outlined.of(each) for name, each in self.survey.advance(seconds, progress).items()}
        return self._replace(survey=None if self.survey.is_finished else self.survey, outlines=outlines)


class ModelOverlay(QObject):
    changed = Signal()

    def __init__(self, plot: ScatterPlot) -> None:
        super().__init__(plot)
        self.drawn: Drawn | None = None
        self.links: Links | None = None
        self.marks_errors = self.has_boundary = True
        self._plot, self._workspace = plot, plot.workspace
        self._request: Request | None = None
        self._tested: tuple[tuple[object, ...], Run | None] | None = None
        """The question whose slow test has begun, and then its answer."""
        self._trouble = ""
        self._regions = RegionsLayer()
        self._drawing = Paced(plot, "Drawing the boundary", self._tell_trouble)
        plot.under.append(self._regions.paint_shading)
        plot.over += [self._regions.paint_borders, self._paint_links]
        plot.canvas.reframed.connect(self._reframe)
        plot.follow(self._link, self._workspace.selection, self._workspace.what_if)
        plot.follow(self._present, theme.colours)

    def show(self, request: Request | None) -> None:
        if request is None or request.cloud.scales != self._plot.canvas.scales:
            self._drawing.drop()
            self._regions.show({})
            self.drawn = self.links = None
        if request is None or (self._tested and self._tested[0] != request.question):
            self._plot.drop_work("test")
            self._tested = None
        self._request, self._trouble = request, ""
        if request and not self.drawn:
            title = request.run.learner.scheme_name()
            self._plot.show_cloud(request.cloud, self._is_linked(request), title, "Finding its boundary…")
        self._draw()
        self._link()

    def chosen_row(self) -> ChosenRow | None:
        if (request := self._request) is None:
            return None
        subject = ShownModel(request.run.core_model, request.cloud.data, self._is_linked(request))
        return chosen_row(self._workspace, subject)

    def _is_linked(self, request: Request) -> bool:
        return self._workspace.is_open(request.run.data)

    def _reframe(self) -> None:
        frame = self._plot.canvas.frame
        if self.drawn and not _is_alike(frame, self.drawn.frame):
            self._draw()

    def _draw(self) -> None:
        if (request := self._request) is None:
            return
        frame, ratio, earlier = self._plot.canvas.frame, min(self._plot.devicePixelRatioF(), 1.5), self.drawn
        marks_errors, has_boundary = self.marks_errors, self.has_boundary
        tested = self._tested[1] if self._tested else None

        def work(progress: Progress) -> Drawn:
            known = earlier if earlier and earlier.scene.request is request else None
            scene = known.scene if known else Scene.of(request, earlier.scene if earlier else None, progress)
            if scene.tested is None and tested is not None:
                scene = dataclasses.replace(scene, tested=tested)
            marked = known.marked if known and known.scene is scene else scene.marked(marks_errors)
            if earlier and scene.tested is None and _is_tweak(earlier.scene.request, request):
                # Until then the old crosses stay, or they would blink at each step of a slider.
                marked = dataclasses.replace(marked, wrong=earlier.marked.wrong if marks_errors else None)
            if known and known.survey is None and _is_alike(frame, known.frame):
                return known._replace(scene=scene, marked=marked)
            survey = SceneSurvey(scene, frame.window, frame.size(ratio), progress) if has_boundary else None
            return Drawn(scene, marked, frame, survey, {}).refined(_FIRST_PICTURE, progress)

        self._drawing.ask(work, self._adopt)

    def _adopt(self, drawn: Drawn) -> None:
        self.drawn = drawn
        self._present()
        self.changed.emit()
        if self._drawing.is_waiting:
            return
        if not _is_alike(self._plot.canvas.frame, drawn.frame):
            self._draw()
        elif drawn.survey:
            self._drawing.ask(lambda progress: drawn.refined(_NEXT_PICTURE, progress), self._adopt)
        elif drawn.scene.tested is None:
            self._test(drawn.scene)

    def _test(self, scene: Scene) -> None:
        """Only once the picture is whole, since a test costs ten fits."""
        if self._tested is not None:
            return
        self._tested = scene.request.question, None

        def done(run: Run) -> None:
            self._tested = scene.request.question, run
            self._draw()

        work = partial(scene.projection.tested, scene.request.is_pair_picked)
        self._plot.compute("Testing the refitted model", work, done, "test", self._tell_trouble)

    def _link(self) -> None:
        request, row = self._request, self.chosen_row()
        if request and row:
            work = partial(Links.of, request, row)
            self._plot.compute("Explaining the row", work, self._show_links, "links", self._tell_trouble)
        else:
            self._plot.drop_work("links")
            self._show_links(None)

    def _show_links(self, links: Links | None) -> None:
        if links or self.links:
            self.links = links
            self._present()
            self.changed.emit()

    def _tell_trouble(self, message: str) -> None:
        self._trouble = message
        if self._request and not (self.drawn and self.drawn.scene.request.question == self._request.question):
            self._regions.show({})  # it would be another model's
            self.drawn, request = None, self._request
            self._plot.show_cloud(request.cloud, self._is_linked(request), "No boundary", message)
        self._present()

    def _present(self) -> None:
        if self.drawn is None:
            return
        scene, cloud = self.drawn.scene, self.drawn.marked
        class_scale, colour_scale = scene.plane.class_scale, cloud.colouring.scale
        # Regions in the colours of the class, under points in those of another attribute, would mislead.
        is_shaded = colour_scale is not None and colour_scale.attribute == class_scale.attribute
        self._regions.show(self.drawn.outlines, class_scale if is_shaded else None)
        title = scene.title if self.has_boundary else scene.request.run.learner.scheme_name()
        detail = self._trouble or (scene.detail if self.has_boundary else scene.score)
        self._plot.show_cloud(cloud, self._is_linked(scene.request), title, detail, self._keys(self.drawn))

    def _keys(self, drawn: Drawn) -> list[Key]:
        keys = []
        if (newest := drawn.outlines.get("newest member")) and (
            stages := drawn.scene.projection.model.stages
        ):
            text = f"this {stages.noun}{'' if newest.regions.borders else ': no border'}"
            keys += [line_key(text, border_pen("newest member")), line_key("ensemble", border_pen("model"))]
        keys += [line_key("margin", border_pen("margin"))] * ("margin" in drawn.outlines)
        return keys + (self.links.keys() if self.links else [])

    def _paint_links(self, painter: QPainter, frame: Frame) -> None:
        if self.links:
            self.links.paint(painter, frame)


def _is_tweak(before: Request, now: Request) -> bool:
    """Whether only options differ, and the new test will soon be in."""
    is_same_learner = type(before.run.learner) is type(now.run.learner)
    return is_same_learner and before.cloud is now.cloud and now.run.seconds < _BRIEF_TEST


def _is_alike(one: Frame, other: Frame) -> bool:
    """Whether a survey of one, stretched to the other, is as good as its own."""
    sides = zip(one.size(), other.size(), strict=True)
    return one.window == other.window and all(abs(mine - theirs) < 0.15 * mine for mine, theirs in sides)
