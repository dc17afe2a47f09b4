"""The trees of resamples, in the tree viewer and on the boundary."""

from PySide6.QtCore import Qt

from explorer.evaluation.stability import RESAMPLES
from tests.ui.classify.steps import open_classify, paste_learner, view


def stability_action(viewer):
    return next(each for each in viewer.toolbar.view_menu.actions() if each.text() == "Show stability")


def show_stability(app, sample):
    open_classify(app, sample)
    viewer = view(app, "Tree")
    stability_action(viewer).trigger()
    app.settle()
    return viewer


def test_it_names_the_rivals_for_the_root_and_follows_the_learner(app):
    viewer = show_stability(app, "iris")
    assert "petalwidth" in viewer.stability.roots.text() and "petallength" in viewer.stability.roots.text()
    assert 0.5 < viewer.scene.recurrence.shares[0] < 1
    paste_learner(app, "DecisionStump")
    assert {type(model).__name__ for model in viewer.stability.regrown.models} == {
        type(app.workspace.run.value.core_model).__name__
    }


def test_the_slider_flips_through_the_trees_and_leaves_the_run_alone(app):
    viewer = show_stability(app, "diabetes")
    run = app.workspace.run.value
    app.press(viewer.stability.resamples.slider, Qt.Key.Key_End)
    assert viewer.scene.figure.source.model is viewer.stability.regrown.models[RESAMPLES - 1]
    app.click(viewer.stability.resamples.reset)
    assert viewer.scene.figure.source.model is run.core_model and app.workspace.run.value is run


def test_the_boundary_overlays_the_resamples_until_stability_is_hidden(app):
    viewer = show_stability(app, "iris.2D")
    boundary = view(app, "Boundary")
    assert len(boundary.overlay.drawn.scene.regrown.models) == RESAMPLES and boundary.resample_bar.isVisible()
    stability_action(viewer).trigger()
    app.settle()
    assert boundary.overlay.drawn.scene.regrown is None and not boundary.resample_bar.isVisible()


def test_it_is_for_single_trees(app):
    open_classify(app, "iris")
    paste_learner(app, "RandomForest -I 5")
    assert not stability_action(view(app, "Tree")).isEnabled()
