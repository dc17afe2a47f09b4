import numpy as np
import pytest
from PySide6.QtCore import Qt

from explorer.core.progress import Progress
from explorer.data.selection import Selection
from tests.ui.classify.steps import open_classify, paste_learner, view


def show_network(app, sample, spec):
    open_classify(app, sample)
    paste_learner(app, spec)
    app.click("Start")
    return view(app, "Network")


def test_the_network_is_read_by_clicks_and_keys_and_follows_the_stage(app):
    network = show_network(app, "iris.2D", "MultilayerPerceptron -H 3 -N 100")
    diagram, model = network.diagram, app.workspace.run.value.core_model.innermost
    assert [len(layer) for layer in diagram.centres] == [2, 3, 3]
    app.click(diagram.viewport(), diagram.centres[1][0].toPoint())
    assert network.detail.text().startswith(f"Node 3: bias {model.network.layers[0][0, 0]:.3g}, ")
    app.press(diagram, Qt.Key.Key_Right)
    assert network.detail.text().startswith("Iris-setosa: bias")

    app.press(network.stage_bar.slider, Qt.Key.Key_Home)
    assert network.caption.text().startswith("Before training")
    assert np.abs(diagram.figure.layers[0]).max() <= 0.05
    app.press(network.stage_bar.slider, Qt.Key.Key_Right)
    app.press(network.chart, Qt.Key.Key_Right)
    assert network.caption.text().startswith("Epoch 2: training error")
    assert "Epoch 2" in view(app, "Boundary").plot.canvas.heading.detail

    paste_learner(app, "J48")
    with pytest.raises(AssertionError, match="Network is not listed"):
        view(app, "Network")


def test_a_wide_network_inside_a_filter_shows_its_strongest_nodes_and_a_rows_values(app):
    network = show_network(app, "labor", "FilteredClassifier -F Discretize -W MultilayerPerceptron -- -N 5")
    figure, drawn = network.diagram.figure, list(network.diagram.centres[0])
    assert 0 < len(drawn) < len(figure.names[0])
    assert figure.strengths[0][drawn].min() >= np.delete(figure.strengths[0], drawn).max()
    app.workspace.selection.set(Selection(np.array([4], np.int32)))
    app.settle()
    run, outputs = app.workspace.run.value, network.diagram.figure.values[-1]
    expected = run.core_model.distribution(run.training_data.take([4]), Progress())[0]
    np.testing.assert_allclose(outputs / outputs.sum(), expected)
    assert not network.picture().isNull()
