import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor

import explorer
from explorer.data.dataset import Dataset
from explorer.data.generated import Generated
from explorer.ui import theme
from explorer.ui.views.scatter.canvas import Layer
from explorer.ui.views.scatter.markers import palette
from tests.support import sample
from tests.ui.plots import click_row, load, pixels, point_of, wheel


def boundary(app, spec, data):
    load(app, data)
    app.workspace.learner.set(explorer.learner(spec))
    app.workspace.classify.views.set(("Boundary",))
    tab = app.tab("Classify")
    app.click("Start")
    return tab.panes.view("Boundary")


def washes(view, points):
    """The colour at each point less that of the background, with the markers and the grid out of the way."""
    canvas = view.plot.canvas
    layers = dict(canvas.layers)
    canvas.set_layer(Layer.POINTS, [])
    shaded = pixels(canvas.grab().toImage())
    for layer in layers:
        canvas.set_layer(layer, [])
    background = pixels(canvas.grab().toImage())
    for layer, items in layers.items():
        canvas.set_layer(layer, items)
    columns, rows = np.array([canvas.to_pixel(x, y).toTuple() for x, y in zip(*points, strict=True)], int).T
    return shaded[rows, columns] - background[rows, columns], background[rows, columns]


def nearest_in_hue(view, points, colours):
    wash, background = washes(view, points)
    towards = np.array([colour.getRgb()[:3] for colour in colours]) - background[:, None]
    return (np.einsum("pck,pk->pc", towards, wash) / np.linalg.norm(towards, axis=2)).argmax(axis=1)


def points_in_view(view, count=400):
    left, right, bottom, top = view.plot.canvas.view.range
    random = np.random.default_rng(0).uniform(0.02, 0.98, (2, count))
    return left + random[0] * (right - left), bottom + random[1] * (top - bottom)


def rows_at(view, points):
    x, y = (scale.values(each) for scale, each in zip(view.plot.cloud.scales, points, strict=True))
    return Dataset.build(view.plot.cloud.data.schema, [x, y, np.full(len(x), np.nan)])


@pytest.mark.parametrize(
    ("spec", "colours"),
    [("J48", theme.LIGHT), ("NaiveBayes", theme.DARK), ("IBk -K 3", theme.LIGHT)],
    ids=["J48", "NaiveBayes in the dark", "IBk"],
)
def test_the_colours_on_screen_are_the_model_s_predictions_before_and_after_a_zoom(app, spec, colours):
    view = boundary(app, spec, Generated("blobs", rows=90, noise=0.2).dataset())
    theme.apply(colours)
    for _ in range(2):
        app.settle()
        points = points_in_view(view)
        expected = app.workspace.run.value.model.predict_proba(rows_at(view, points)).argmax(axis=1)
        shown = nearest_in_hue(view, points, [theme.class_colour(code) for code in range(3)])
        assert len(set(expected)) == 3
        assert (shown == expected).mean() > 0.96  # the rest lie under a border's line
        assert view.overlay.drawn.view.range == view.plot.canvas.view.range
        wheel(app, view.plot, point_of(view.plot, 0, 0), 4)


def test_a_numeric_class_is_shaded_on_the_scale_of_the_points(app):
    view = boundary(app, "LinearRegression", sample("iris").select([0, 3, 2]).with_class(2))
    points, scale = points_in_view(view), view.plot.cloud.colouring.scale
    expected = scale.fractions(app.workspace.run.value.model.predict(rows_at(view, points))).clip(0, 1)
    assert np.median(abs(nearest_in_hue(view, points, palette(scale)[:-1]) / 63 - expected)) < 0.03


def test_a_tweak_keeps_the_zoom_and_never_blanks_the_picture(app):
    view = boundary(app, "J48", sample("diabetes"))
    wheel(app, view.plot, point_of(view.plot, 130, 30), 3)
    zoomed, before, seen = view.plot.canvas.view, view.overlay.drawn, []
    canvas = view.plot.canvas
    canvas.scene().sigPrepareForPaint.connect(
        lambda: seen.append((bool(canvas.layers[Layer.SHADING]), view.plot.cloud.wrong.any()))
    )
    app.workspace.learner.set(explorer.learner("J48 -U"))
    app.click("Start")
    assert view.overlay.drawn.scene.request.run is app.workspace.run.value is not before.scene.request.run
    assert view.plot.canvas.view == zoomed
    assert set(seen) == {(True, True)}


def test_the_plot_says_what_it_shows_and_the_slice_moves(app):
    view = boundary(app, "J48", sample("weather.numeric"))
    app.choose(view.axes.x_box, "temperature")
    app.choose(view.axes.y_box, "humidity")
    alone = explorer.cross_validate(explorer.learner("J48"), sample("weather.numeric").select([1, 2, 4]))
    assert view.plot.canvas.heading[:2] == (
        "J48 refitted on these two attributes",
        f"{alone.score_text} (10-fold CV)",
    )
    bar = view.slice_bar
    app.choose(bar.mode_box, "Slice")
    assert view.plot.canvas.heading.title == "Slice through J48 on all 4 attributes"
    assert bar.value.text() == "sunny"
    assert len(view.overlay.drawn.regions["model"].borders) == 1
    app.press(bar.slider, Qt.Key.Key_Right)
    assert view.plot.canvas.heading.detail.endswith("at outlook = overcast")
    assert view.overlay.drawn.regions["model"].borders == []
    click_row(app, view.plot, 5)
    app.click(bar.at_row)
    assert view.plot.canvas.heading.detail.endswith("at outlook = rainy, windy = TRUE")
    app.click(bar.reset)
    assert bar.value.text() == "sunny"
    app.choose(bar.mode_box, "Points only")
    assert view.overlay.drawn.regions == {}


def test_neighbours_are_joined_to_a_clicked_or_a_typed_row(app):
    data = Generated("moons", rows=40).dataset()
    view = boundary(app, "IBk -K 3", data)
    spans = np.ptp(data.values[:2], axis=1, keepdims=True)

    def nearest(x, y, count=3):
        return sorted(np.argsort(np.hypot(*(data.values[:2] - [[x], [y]]) / spans))[:count])

    app.click(view.plot.canvas.viewport(), point_of(view.plot, *data.values[:2, 7]))
    assert set(view.overlay.links.ends) == set(nearest(*data.values[:2, 7], count=4)) - {7}
    app.click(view.plot.canvas.viewport(), (view.plot.canvas.area().topLeft() + QPointF(2, 2)).toPoint())
    assert view.overlay.links is None
    app.workspace.what_if.set(Dataset.build(data.schema, [[0.1], [0.2], [np.nan]]))
    app.settle()
    assert view.overlay.links.ends == nearest(0.1, 0.2)
    assert [key.text for key in view.plot.canvas.heading.markers][-2:] == ["typed row", "neighbours"]


def test_boosting_round_by_round(app):
    view = boundary(app, "AdaBoostM1", Generated("moons", rows=100).dataset())
    app.press(view.stage_bar.slider, Qt.Key.Key_Home)
    assert set(view.plot.cloud.sizes) == {1}
    app.press(view.stage_bar.slider, Qt.Key.Key_Right)
    assert view.plot.canvas.heading.detail.startswith("Round 2 of 10")
    assert len(set(view.plot.cloud.sizes.round(9))) == 2
    (stump,) = view.overlay.drawn.regions["newest member"].borders
    assert len(stump) == 2
    dashes = (pixels(view.plot.canvas.grab().toImage()) == QColor(theme.LIGHT.error).getRgb()[:3]).all(axis=2)
    assert dashes.sum() > 100


def test_support_vectors_are_ringed_and_the_margin_is_drawn(app):
    view = boundary(app, "SMO", Generated("moons", rows=60).dataset())
    landmarks = app.workspace.run.value.core_model.landmarks
    assert np.flatnonzero(view.plot.cloud.ringed).tolist() == sorted(landmarks.row_ids)
    assert len(view.overlay.drawn.regions["margin"].borders) == 2


def test_a_run_on_other_data_leaves_the_selection_alone(app):
    view = boundary(app, "J48", sample("iris"))
    run = app.workspace.run.value
    load(app, sample("diabetes"))
    app.workspace.run.set(run)
    app.settle()
    app.press(view.plot.canvas, Qt.Key.Key_Return)
    assert len(view.plot.cloud) == 150
    assert len(app.workspace.selection.value) == 0
