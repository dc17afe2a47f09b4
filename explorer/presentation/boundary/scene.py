"""What a plot shows of a run: the model or one of its stages, its score, and its errors."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.data.summary import label_weights
from explorer.evaluation.run import Run
from explorer.evaluation.stability import RESAMPLES, Regrown
from explorer.learners.base import Stage
from explorer.learners.trees.editing.edited_tree import EditedTree
from explorer.presentation.boundary.grid import PredictionGrid, Regions
from explorer.presentation.boundary.model import Plane, Projection
from explorer.presentation.plots.cloud import Cloud
from explorer.presentation.plots.scale import ViewRange

_QUICK_RUN = 0.04
"""Seconds. A quicker run's refit is tested before it is shown, so that its crosses do not flicker."""
_ROWS_FOR_A_MEDIAN = 100_000


@dataclass(frozen=True, eq=False)
class BoundaryRequest:
    """The run and the two attributes to plot, with the user's choices."""

    run: Run
    cloud: Cloud
    """The points of the run's training data."""
    pair: tuple[int, int]
    is_pair_picked: bool = False
    """Whether Fantail picked the pair, and not the user."""
    wants_refit: bool = True
    stage: int | None = None
    moved: Mapping[str, float] = field(default_factory=dict)
    """By name, the attributes that a slice holds at other than their typical values."""
    shows_stability: bool = False
    resample: int | None = None
    """With stability, the number of the resample whose tree is shown in place of the model."""

    @property
    def can_refit(self) -> bool:
        """The edits of a tree would mean something else in a tree of two attributes."""
        return not isinstance(self.run.learner, EditedTree)

    @property
    def is_of_a_stage(self) -> bool:
        return self.stage is not None or self.resample is not None

    @property
    def hidden(self) -> list[int]:
        """The predictors that are on neither axis."""
        return [a for a in self.run.training_data.schema.predictors if a not in self.pair]

    @property
    def model_key(self) -> tuple[object, ...]:
        """Two requests with the same key have the same model and score."""
        return self.run, self.pair, self.is_pair_picked, self.wants_refit


@dataclass(frozen=True, eq=False)
class Scene:
    request: BoundaryRequest
    projection: Projection
    tested: Run | None
    """The projection's own test, once it has been run."""
    stage: Stage | None
    typical: Floats | None
    """For a slice, the row of medians and commonest labels."""
    plane: Plane
    regrown: Regrown | None = None
    """With stability, the projection's learner trained on resamples."""

    @classmethod
    def of(cls, request: BoundaryRequest, earlier: Scene | None, progress: Progress) -> Scene:
        """Reuses the parts of `earlier` that are still valid."""
        fitting, testing, staging, regrowing = progress.split(
            [4, 1, 1, 4 * RESAMPLES * request.shows_stability]
        )
        data, typical = request.run.training_data, None
        if earlier and earlier.request.model_key == request.model_key:
            projection, tested = earlier.projection, earlier.tested
        else:
            projection, tested = _projection(request, fitting), None
        if tested is None and (projection.kept is None or request.run.seconds < _QUICK_RUN):
            with contextlib.suppress(UserError):  # the test runs again later, and then shows the error
                tested = projection.tested(request.is_pair_picked, testing)
        held = None
        if projection.kept is None and request.hidden:
            typical = earlier.typical if earlier and earlier.request.run.training_data is data else None
            typical = typical_row(data, progress) if typical is None else typical
            held = np.array(
                [request.moved.get(a.name, v) for a, v in zip(data.attributes, typical, strict=True)]
            )
        plane, stage = projection.plane(request.cloud.scales, held), None
        regrown = None
        if request.shows_stability:
            regrown = earlier.regrown if earlier and earlier.projection is projection else None
            regrown = regrown or Regrown.of(projection.model, request.run.learner, projection.data, regrowing)
            stage = regrown.stage(request.resample) if request.resample else None
        # A boosted model is also its own last round, with that round's weights and weak learner.
        elif (stages := projection.model.stages) and (request.stage is not None or stages.noun == "round"):
            index = stages.chosen if request.stage is None else min(request.stage, stages.total - 1)
            stage = projection.model.stage(index, projection.data, staging)
        if stage:
            plane = dataclasses.replace(plane, model=stage.model)
        return cls(request, projection, tested, stage, typical, plane, regrown)

    @property
    def title(self) -> str:
        run, schema = self.request.run, self.request.run.training_data.schema
        name = run.learner.scheme_name()
        if self.projection.kept is not None:
            shown = len(schema.predictors) - len(self.request.hidden)
            return f"{name} refitted on {'these two attributes' if shown == 2 else 'this one attribute'}"
        if self.request.hidden:
            return f"Slice through {name} on all {counted(len(schema.predictors), 'attribute')}"
        return f"{name}, the whole model"

    @property
    def score(self) -> str:
        if self.stage and self.request.is_of_a_stage:
            return self.stage.caption
        return f"{self.tested.score_text} ({self.tested.protocol.caption})" if self.tested else "Testing it…"

    @property
    def detail(self) -> str:
        score = self.score
        if self.typical is None or (self.stage and self.request.is_of_a_stage):
            return score
        attributes, moved = self.projection.data.attributes, self.request.moved
        held = [attributes[a] for a in self.request.hidden if attributes[a].name in moved]
        if not held or len(held) > 2:
            return f"{score}; the others at {'chosen' if held else 'typical'} values"
        return f"{score}; at {', '.join(f'{a.name} = {a.text(moved[a.name])}' for a in held)}"

    def marked(self, marks_errors: bool) -> Cloud:
        """The cloud with the model's landmarks, and the stage's weights or else the test's errors."""
        cloud = self.request.cloud
        if landmarks := self.plane.model.landmarks:
            ringed = np.isin(cloud.data.row_ids, landmarks.row_ids, kind="table")
            cloud = dataclasses.replace(cloud, ringed=ringed, ring_name=landmarks.name)
        if self.stage and (weights := self.stage.row_weights) is not None:
            if (stages := self.projection.model.stages) and stages.noun == "rule":
                sizes = weights / weights[weights > 0].mean()  # so that the last few rows do not swell
                return dataclasses.replace(cloud, sizes=sizes, size_name="not yet covered")
            return dataclasses.replace(cloud, sizes=weights / weights.mean(), size_name="weight")
        if self.stage or not marks_errors or self.tested is None or self.tested.test_data is not None:
            return cloud
        errors = _errors_by_row(self.tested, cloud.data)
        if not self.tested.is_numeric:
            return dataclasses.replace(cloud, wrong=errors > 0)
        if cloud.sizes is None and errors.any():
            return dataclasses.replace(cloud, sizes=0.4 + 6 * (errors / errors.max()), size_name="error")
        return cloud


class SceneGrids:
    """The prediction grids of a scene's model and, if it has them, of its newest member and its margin."""

    def __init__(
        self, scene: Scene, view_range: ViewRange, size: tuple[int, int], progress: Progress
    ) -> None:
        plane = scene.plane
        self._grids = {"model": PredictionGrid(plane.predictions, view_range, size)}
        if scene.stage and scene.stage.newest_member:
            newest = dataclasses.replace(plane, model=scene.stage.newest_member)
            self._grids["newest member"] = PredictionGrid(
                newest.predictions, view_range, size, is_shaded=False
            )
        if plane.has_margin(progress):
            self._grids["margin"] = PredictionGrid(plane.margins, view_range, size, is_shaded=False)
        self._regions: dict[str, Regions] = {}

    @property
    def is_finished(self) -> bool:
        return all(grid.is_finished for grid in self._grids.values())

    def advance(self, seconds: float, progress: Progress) -> dict[str, Regions]:
        for name, grid in self._grids.items():
            if not grid.is_finished:
                self._regions[name] = grid.advance(seconds, progress)
        return dict(self._regions)


def _projection(request: BoundaryRequest, progress: Progress) -> Projection:
    """Falls back to a slice if neither axis is a predictor, or if the learner refuses the refit."""
    run = request.run
    if (
        request.wants_refit
        and request.can_refit
        and 0 < len(request.hidden) < len(run.training_data.schema.predictors)
    ):
        with contextlib.suppress(UserError):
            return Projection.refitted(run, request.pair, progress)
    return Projection.sliced(run, request.pair)


def typical_row(data: Dataset, progress: Progress) -> Floats:
    """Each predictor's median or commonest label, where a slice starts."""
    row = np.full(len(data.attributes), np.nan)
    some = data.take(slice(None, None, 1 + len(data) // _ROWS_FOR_A_MEDIAN))
    for attribute in data.schema.predictors:
        progress.check()
        if data.attributes[attribute].is_nominal:
            weights = label_weights(some, attribute)
            row[attribute] = weights.argmax() if weights.any() else np.nan
        else:
            column = some.column(attribute)
            known = np.sort(column[np.isfinite(column)])
            row[attribute] = known[len(known) // 2] if len(known) else np.nan
    return row


@np.errstate(over="ignore")  # an error may be larger than any float
def _errors_by_row(tested: Run, data: Dataset) -> Floats:
    """Each row's test error. For labels, it is 1 if it was ever misclassified, 0 if it was not tested."""
    predictions, row_ids = tested.predictions, data.row_ids
    errors = np.zeros(max(row_ids.max(), predictions.row_ids.max()) + 1)
    if tested.is_numeric:
        errors[predictions.row_ids] = np.nan_to_num(abs(predictions.predicted - predictions.actual), posinf=0)
    else:
        errors[predictions.row_ids[predictions.wrong]] = 1
    return errors[row_ids]
