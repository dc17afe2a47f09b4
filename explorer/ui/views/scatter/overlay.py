"""A run's boundary, score and errors in a scatter plot. The old picture stays until the new one is ready."""

import dataclasses
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from explorer.core.progress import Progress
from explorer.evaluation.run import Run
from explorer.presentation.boundary.grid import Regions
from explorer.presentation.boundary.scene import BoundaryRequest, Scene, SceneGrids
from explorer.presentation.plots.cloud import Cloud
from explorer.presentation.plots.scale import View
from explorer.presentation.shown_model import ShownModel
from explorer.ui import theme
from explorer.ui.views.scatter.canvas import Layer
from explorer.ui.views.scatter.links import Links
from explorer.ui.views.scatter.plot import ScatterPlot
from explorer.ui.views.scatter.regions import border_item, border_pen, shading_item
from explorer.ui.views.scatter.resampled_borders import ResampledBorders, resampled_pen
from explorer.ui.widgets.plot_legend import Key, line_key
from explorer.ui.widgets.throttle import ThrottledJob
from explorer.workspace.current_model import ChosenRow, chosen_row

_FIRST_PICTURE, _NEXT_PICTURE = 0.045, 0.25
"""Seconds of refining before the boundary so far is shown."""
_QUICK_TEST_SECONDS = 1.0
_MAX_PIXEL_RATIO = 1.5


class Drawn(NamedTuple):
    scene: Scene
    marked: Cloud
    """The points, with the model's errors, weights or support vectors."""
    view: View
    grids: SceneGrids | None
    """None once there is nothing left to refine."""
    regions: dict[str, Regions]

    def refined(self, seconds: float, progress: Progress) -> "Drawn":
        if self.grids is None:
            return self
        regions = self.grids.advance(seconds, progress)
        return self._replace(grids=None if self.grids.is_finished else self.grids, regions=regions)


class ModelOverlay(QObject):
    changed = Signal()

    def __init__(self, plot: ScatterPlot) -> None:
        super().__init__(plot)
        self.drawn: Drawn | None = None
        self.links: Links | None = None
        self.marks_errors = self.has_boundary = True
        self._plot, self._workspace = plot, plot.workspace
        self._request: BoundaryRequest | None = None
        self._tested: tuple[tuple[object, ...], Run | None] | None = None
        """The key of the model whose slow test has begun, and the test's result once it is known."""
        self._error = ""
        self._drawing = ThrottledJob(plot, "Drawing the boundary", self._show_error)
        self.resampled = ResampledBorders(plot, self._show_error)
        plot.canvas.view_changed.connect(self._follow_view)
        plot.follow(self._link, self._workspace.selection, self._workspace.what_if)
        plot.follow(self._present, theme.colours)

    def show(self, request: BoundaryRequest | None) -> None:
        if request is None or request.cloud.scales != self._plot.canvas.scales:
            self._drawing.drop()
            self.drawn = self.links = None
            self._present()
        if request is None or (self._tested and self._tested[0] != request.model_key):
            self._plot.drop_work("test")
            self._tested = None
        self._request, self._error = request, ""
        if request and not self.drawn:
            title = request.run.learner.scheme_name()
            self._plot.show_cloud(request.cloud, self._is_linked(request), title, "Finding its boundary…")
        self._draw()
        self._link()

    def chosen_row(self) -> ChosenRow | None:
        if (request := self._request) is None:
            return None
        shown = ShownModel(request.run.core_model, request.cloud.data, self._is_linked(request))
        return chosen_row(self._workspace, shown)

    def _is_linked(self, request: BoundaryRequest) -> bool:
        return self._workspace.is_open(request.run.data)

    def _follow_view(self) -> None:
        if self.drawn and not _is_alike(self._plot.canvas.view, self.drawn.view):
            self._draw()

    def _draw(self) -> None:
        if (request := self._request) is None:
            return
        view, earlier = self._plot.canvas.view, self.drawn
        size = view._replace(pixel_ratio=min(view.pixel_ratio, _MAX_PIXEL_RATIO)).device_size
        marks_errors, has_boundary = self.marks_errors, self.has_boundary
        tested = self._tested[1] if self._tested else None

        def work(progress: Progress) -> Drawn:
            known = earlier if earlier and earlier.scene.request is request else None
            scene = known.scene if known else Scene.of(request, earlier.scene if earlier else None, progress)
            if scene.tested is None and tested is not None:
                scene = dataclasses.replace(scene, tested=tested)
            marked = known.marked if known and known.scene is scene else scene.marked(marks_errors)
            if earlier and scene.tested is None and _is_tweak(earlier.scene.request, request):
                # The old crosses stay until the new test ends, or they would flicker under a slider.
                marked = dataclasses.replace(marked, wrong=earlier.marked.wrong if marks_errors else None)
            if known and known.grids is None and _is_alike(view, known.view):
                return known._replace(scene=scene, marked=marked)
            grids = SceneGrids(scene, view.range, size, progress) if has_boundary else None
            return Drawn(scene, marked, view, grids, {}).refined(_FIRST_PICTURE, progress)

        self._drawing.ask(work, self._adopt)

    def _adopt(self, drawn: Drawn) -> None:
        self.drawn = drawn
        self._present()
        self.changed.emit()
        if self._drawing.is_waiting:
            return
        if not _is_alike(self._plot.canvas.view, drawn.view):
            self._draw()
        elif drawn.grids:
            self._drawing.ask(lambda progress: drawn.refined(_NEXT_PICTURE, progress), self._adopt)
        elif drawn.scene.tested is None:
            self._test(drawn.scene)

    def _test(self, scene: Scene) -> None:
        """Called only once the picture is finished, since a test costs ten fits."""
        if self._tested is not None:
            return
        self._tested = scene.request.model_key, None

        def done(run: Run) -> None:
            self._tested = scene.request.model_key, run
            self._draw()

        work = partial(scene.projection.tested, scene.request.is_pair_picked)
        self._plot.compute("Testing the refitted model", work, done, "test", self._show_error)

    def _link(self) -> None:
        request, row = self._request, self.chosen_row()
        if request and row:
            work = partial(Links.of, request, row)
            self._plot.compute("Explaining the row", work, self._show_links, "links", self._show_error)
        else:
            self._plot.drop_work("links")
            self._show_links(None)

    def _show_links(self, links: Links | None) -> None:
        if links or self.links:
            self.links = links
            self._present()
            self.changed.emit()

    def _show_error(self, message: str) -> None:
        self._error, request = message, self._request
        if request and not (self.drawn and self.drawn.scene.request.model_key == request.model_key):
            self.drawn = None  # the old boundary is another model's
            self._plot.show_cloud(request.cloud, self._is_linked(request), "No boundary", message)
        self._present()

    def _present(self) -> None:
        canvas, regions = self._plot.canvas, self.drawn.regions if self.drawn else {}
        canvas.set_layer(Layer.ANNOTATIONS, self.links.items() if self.links else [])
        canvas.set_layer(Layer.BORDERS, [border_item(*each) for each in regions.items()])
        canvas.set_layer(Layer.SHADING, [])
        if self.drawn is None:
            self.resampled.clear()
            return
        scene, cloud = self.drawn.scene, self.drawn.marked
        self.resampled.show(scene, self.drawn.view)
        class_scale, colour_scale = scene.plane.class_scale, cloud.colouring.scale
        # Regions in the colours of the class, under points in those of another attribute, would mislead.
        if regions and colour_scale and colour_scale.attribute == class_scale.attribute:
            canvas.set_layer(Layer.SHADING, [shading_item(regions["model"], class_scale)])
        title = scene.title if self.has_boundary else scene.request.run.learner.scheme_name()
        detail = self._error or (scene.detail if self.has_boundary else scene.score)
        self._plot.show_cloud(cloud, self._is_linked(scene.request), title, detail, self._keys(self.drawn))

    def _keys(self, drawn: Drawn) -> list[Key]:
        keys, stages = [], drawn.scene.projection.model.stages
        if stages and (newest := drawn.regions.get("newest member")):
            text = f"this {stages.noun}{'' if newest.borders else ': no border'}"
            keys += [line_key(text, border_pen("newest member")), line_key("ensemble", border_pen("model"))]
        if regrown := drawn.scene.regrown:
            keys.append(line_key(f"{len(regrown.models)} resamples", resampled_pen()))
        keys += [line_key("margin", border_pen("margin"))] * ("margin" in drawn.regions)
        return keys + (self.links.keys() if self.links else [])


def _is_tweak(before: BoundaryRequest, now: BoundaryRequest) -> bool:
    """Whether only options differ, and the new test will be quick."""
    is_same_learner = type(before.run.learner) is type(now.run.learner)
    return is_same_learner and before.cloud is now.cloud and now.run.seconds < _QUICK_TEST_SECONDS


def _is_alike(one: View, other: View) -> bool:
    """Whether a grid that was made for one view is good enough for the other."""
    sides = (one.width, other.width), (one.height, other.height)
    return one.range == other.range and all(abs(mine - theirs) < 0.15 * mine for mine, theirs in sides)
