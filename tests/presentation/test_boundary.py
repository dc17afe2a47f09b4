import numpy as np
import pytest

import explorer
from explorer.core.errors import Cancelled
from explorer.core.progress import Progress
from explorer.evaluation.costs import Costs
from explorer.evaluation.protocols import PercentageSplit
from explorer.evaluation.run import evaluate
from explorer.filters.recipe import Recipe
from explorer.filters.registry import FILTERS
from explorer.presentation.boundary import grid
from explorer.presentation.boundary.contours import border_lines
from explorer.presentation.boundary.grid import PredictionGrid
from explorer.presentation.boundary.model import Projection
from explorer.presentation.boundary.scene import BoundaryRequest, Scene
from explorer.presentation.plots.cloud import Cloud
from explorer.presentation.plots.pairs import best_pair
from explorer.presentation.plots.scale import ViewRange
from tests.support import sample, table

WHOLE = ViewRange(0, 1, 0, 1)


def disc(x, y, progress):
    return (np.hypot(x - 0.5, y - 0.5) < 0.3).astype(np.int32), np.ones(len(x))


def scene_of(run, pair, **choices):
    data = run.training_data
    cloud = Cloud.of(data, *pair, data.schema.class_index)
    return Scene.of(BoundaryRequest(run, cloud, pair, **choices), None, Progress())


def predicted_at_the_rows(scene):
    cloud = scene.request.cloud
    return scene.plane.predictions(cloud.x.coordinates, cloud.y.coordinates, Progress())[0]


def noise(attributes, rows=80):
    values = np.random.default_rng(3).normal(size=(attributes, rows))
    return table({**{f"n{j}": column for j, column in enumerate(values)}, "c": ["a", "b"] * (rows // 2)})


def test_a_slow_model_is_asked_mostly_along_its_border_which_comes_out_true(monkeypatch):
    monkeypatch.setattr(grid, "_TIME_LIMIT", 0)
    asked = []
    predictions = PredictionGrid(
        lambda x, y, progress: asked.append(len(x)) or disc(x, y, progress), WHOLE, (640, 640)
    )
    regions = predictions.advance(60, Progress())
    (ring,) = regions.borders
    assert (ring[0] == ring[-1]).all()
    assert abs(np.hypot(*(2 * ring - 320).T) - 0.3 * 640).max() < 0.3  # pixels
    rows, columns = np.indices(regions.labels.shape)
    np.testing.assert_array_equal(
        regions.labels.ravel(), disc(columns.ravel() / 320, 1 - rows.ravel() / 320, None)[0]
    )
    assert sum(asked) < regions.labels.size / 5


def test_a_coarse_picture_comes_first():
    predictions, widths = PredictionGrid(disc, WHOLE, (640, 320)), []
    while not predictions.is_finished:
        widths.append(predictions.advance(0, Progress()).labels.shape[1])
    assert widths == [21, 41, 81, 161, 321]


def test_three_regions_meet_at_a_point():
    labels = np.array([[0, 0, 1, 1], [0, 0, 1, 1], [2, 2, 2, 2], [2, 2, 2, 2]])
    ends = [{tuple(line[0]), tuple(line[-1])} for line in border_lines(labels, None, 0)]
    assert len(ends) == 3
    assert set.intersection(*ends) == {(1.5, 1.5)}
    assert set.union(*ends) == {(1.5, 1.5), (1.5, 0), (0, 1.5), (3, 1.5)}


def test_a_refit_is_the_learner_on_the_two_attributes_with_the_same_test():
    learner, data, protocol = explorer.learner("J48"), sample("diabetes"), PercentageSplit(70, seed=4)
    scene = scene_of(evaluate(learner, data, protocol), (7, 1))
    alone = evaluate(learner, data.select([1, 7, 8]), protocol)
    assert scene.title == "J48 refitted on these two attributes"
    assert scene.projection.tested(False, Progress()).accuracy == alone.accuracy
    assert str(scene.plane.model) == str(alone.model)
    agreeing = predicted_at_the_rows(scene) == alone.model.predict_proba(data).argmax(axis=1)
    assert agreeing.mean() > 0.98  # a row that lies on a threshold may round to either side


def test_a_refit_learns_the_recipe_inside_each_fold():
    learner, data = explorer.learner("NaiveBayes"), sample("diabetes")
    recipe = Recipe((FILTERS.parse("SupervisedDiscretize"),))
    run = evaluate(learner, data, recipe=recipe)
    tested = Projection.refitted(run, (1, 5), Progress()).tested(False, Progress())
    honest = evaluate(learner, data.select([1, 5, 8]), recipe=recipe)
    leaky = evaluate(learner, run.training_data.select([1, 5, 8]))
    assert tested.rmse == honest.rmse != leaky.rmse


def test_a_pair_picked_from_noise_does_not_score_as_if_it_told_something():
    run = evaluate(explorer.learner("IBk -K 9"), noise(2000))
    refit = Projection.refitted(run, best_pair(run.data, Progress()), Progress())
    assert refit.tested(True, Progress()).accuracy < 0.58 < refit.tested(False, Progress()).accuracy


def test_a_slice_is_the_full_model_at_typical_or_chosen_values():
    run = evaluate(explorer.learner("J48"), sample("weather.numeric"))
    by_outlook = {}
    for outlook in (0, 1):
        scene = scene_of(run, (1, 2), wants_refit=False, moved={"outlook": outlook})
        by_outlook[outlook] = scene.plane.predictions(np.full(2, 0.5), np.array([0.1, 0.9]), Progress())[
            0
        ].tolist()
    assert by_outlook == {0: [0, 1], 1: [0, 0]}
    assert scene.title == "Slice through J48 on all 4 attributes"
    assert scene.detail == "64.3 % correct (10-fold CV); at outlook = overcast"
    assert scene.typical[:4].tolist() == [0, 72, 85, 1]


def test_regions_follow_the_costs_when_the_run_does():
    learner, data = explorer.learner("NaiveBayes"), sample("diabetes")
    plain, costly = (
        predicted_at_the_rows(scene_of(evaluate(learner, data, costs=costs), (1, 5))).mean()
        for costs in (Costs(), Costs("[0 1; 9 0]", least_cost=True))
    )
    assert plain < 0.35 < 0.6 < costly


def test_marks_are_the_held_out_errors_or_a_round_s_weights():
    run = evaluate(explorer.learner("J48"), sample("diabetes"))
    assert scene_of(run, (1, 5), wants_refit=False).marked(True).wrong.sum() == run.incorrect == 201
    boosted = evaluate(explorer.learner("AdaBoostM1"), sample("diabetes"))
    first, second = (scene_of(boosted, (1, 5), stage=stage) for stage in (0, 1))
    missed = first.stage.model.votes(first.projection.data, Progress()) != boosted.data.classes
    sizes = second.marked(True).sizes
    assert sizes[missed].min() > 1 > sizes[~missed].max()


def test_a_survey_stops_when_asked():
    scene, progress = scene_of(evaluate(explorer.learner("ZeroR"), sample("iris")), (0, 1)), Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        PredictionGrid(scene.plane.predictions, WHOLE, (100, 100)).advance(60, progress)
