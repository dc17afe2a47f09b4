from dataclasses import replace

import numpy as np
import pytest

import explorer
from explorer.core.errors import DataError, OptionError, UnsuitableData
from explorer.core.progress import Progress
from explorer.core.random import generator, permutation
from explorer.data.fold_keys import FoldKeys
from explorer.learners.functions.perceptron.backpropagation import backpropagate
from explorer.learners.functions.perceptron.fast_backpropagation import FastBackpropagation
from explorer.learners.functions.perceptron.learner import MultilayerPerceptron
from explorer.learners.functions.perceptron.network import Examples, Network
from tests.support import sample, table


def fit(options, data):
    return explorer.learner(f"MultilayerPerceptron {options}").fit(data)


@pytest.mark.parametrize(
    ("name", "options", "bias"),
    [
        ("labor", "-N 20 -H 4,a,o -M 0.5", -0.6488712990362597),
        ("labor", "-N 20 -H 0 -S 4", -1.7754011551061464),
        ("labor", "-N 5 -B", 0.381656149002791),
        ("iris", "-N 20 -D -L 0.8", -0.9081657574948779),
        ("iris", "-N 3 -I", -0.30811339054219483),
        ("iris", "-V 30 -E 3", -2.605738942541304),
        ("iris", "-V 10 -N 15", -2.542767334385542),
        ("cpu", "-N 30", 1.3937513519994567),
        ("cpu", "-N 5 -C -L 0.0001", 11.11219510480026),
        ("ionosphere", "-N 10", 0.784330260923864),
    ],
)
def test_the_first_threshold_is_wekas(name, options, bias):
    """It depends on every step of training. The figures were printed by Weka 3.9.7."""
    word, printed = str(fit(options, sample(name))).splitlines()[2].split()
    assert (word, float(printed)) == ("Threshold", pytest.approx(bias, rel=1e-9))


def test_the_text_has_wekas_layout():
    lines = str(fit("-H 1 -N 1", sample("weather.numeric").select((1, 3, 4)))).splitlines()
    assert [line.rstrip("-.0123456789E") if "." in line else line for line in lines[8:]] == [
        *("Sigmoid Node 2", "    Inputs    Weights", "    Threshold    "),
        *("    Attrib temperature    ", "    Attrib windy=FALSE    "),
        *("Class yes", "    Input", "    Node 0", "Class no", "    Input", "    Node 1"),
    ]


@pytest.mark.parametrize("sizes", [(3, 2), (5, 8, 1), (2, 9, 17, 10), (20, 1, 1)])
def test_the_fast_path_gives_the_weights_of_the_plain_one(sizes):
    random, rates = np.random.default_rng(0), np.array([0.3, 0.2, 0.1])
    inputs = random.normal(size=(20, sizes[0]))
    inputs[0] *= 1e5  # so that some nodes saturate
    examples = Examples(inputs, random.random((20, sizes[-1])), random.random(20))
    start = Network.at_random(sizes, sizes[-1] == 1, generator(1))
    fast = FastBackpropagation(start, examples, 0.4)
    fast.run_epochs(rates[:1], Progress())
    fast.run_epochs(rates[1:], Progress())
    np.testing.assert_allclose(fast.network.weights, backpropagate(start, examples, rates, 0.4).weights, 1e-8)


def test_only_a_hidden_layer_learns_exclusive_or():
    data = table({"x": [0, 0, 1, 1] * 10, "y": [0, 1, 0, 1] * 10, "class": list("abba") * 10})
    assert fit("-H 4", data).predict(data).tolist() == list("abba") * 10
    assert fit("-H 0", data).predict(data).tolist() != list("abba") * 10


def test_a_stage_is_the_network_that_fewer_epochs_give():
    data = sample("iris")
    model = fit("-N 200", data)
    epochs = model.history.epochs
    assert (epochs[0], epochs[-1], model.stages.total) == (0, 200, 61) and (np.diff(epochs) > 0).all()
    stage = model.stage(40, data, Progress())
    assert str(stage.model) == str(fit(f"-N {epochs[40]}", data))
    assert stage.caption.startswith(f"Epoch {epochs[40]}:")


def test_an_epochs_error_is_that_of_the_network_if_it_barely_moves():
    data = sample("iris")
    model = fit("-N 1 -L 0.000001", data)
    outputs = model.activations(data, Progress())[-1]
    assert model.history.errors[0] == pytest.approx(((outputs - np.eye(3)[data.classes]) ** 2).mean(), 1e-4)


def test_validation_keeps_the_best_epoch_and_says_so():
    model = fit("-V 30 -E 3", sample("iris"))
    history = model.history
    assert history.epochs[model.stages.chosen] == history.validation_errors.argmin() + 1 < len(history.errors)
    assert "epoch 60 is kept" in model.notes(sample("iris"))[0]


@pytest.mark.parametrize("kind", ["groups", "time"])
def test_validation_rows_are_whole_groups_or_the_latest(kind):
    keys = np.arange(150, dtype=np.int32) // 5
    data, random = sample("iris").with_fold_keys(FoldKeys(kind, keys)), generator(0)
    learner = MultilayerPerceptron(validation_percent=20, epochs=3)
    taught, held_out = learner._split(data, permutation(random, 150), random)
    assert (len(taught), len(held_out)) == (120, 30) and not set(keys[taught]) & set(keys[held_out])
    assert kind == "groups" or keys[taught].max() < keys[held_out].min()
    assert len(learner.fit(data).history.validation_errors)


def test_divergence_is_restarted_reported_or_refused():
    options, data = "-H 0 -L 1 -M 0.9 -N 50", sample("cpu")
    restarted, failed = fit(options, data).notes(data)
    assert "learning rate of 0.25" in restarted and failed.startswith("Training went wrong")
    assert fit("-N 50", data).notes(data) == []
    with pytest.raises(UnsuitableData, match="grew without limit"):
        fit(f"{options} -R", data)


@pytest.mark.parametrize("layers", ["", "x", "-1", "2.5", "3,,2", "3,0", ",".join("1" * 21)])
def test_bad_layers_are_refused(layers):
    with pytest.raises(OptionError, match="hiddenLayers"):
        MultilayerPerceptron(hidden_layers=layers)


def test_a_huge_network_is_refused():
    with pytest.raises(UnsuitableData, match="at most 500,000 weights"):
        fit("-H 999999999,999999999", sample("iris"))


def test_the_working_for_a_row_ends_in_its_probabilities():
    model, row = fit("-N 20 -H 3,2", sample("labor")), sample("labor").take([3])
    *_, hidden, output = model.explain(row, Progress()).sections
    assert [value for *_, value in hidden.rows] == pytest.approx(
        [1 / (1 + np.exp(-r[1])) for r in hidden.rows]
    )
    assert [share for *_, share in output.rows] == pytest.approx(model.predict_proba(row)[0])


def test_snapshots_of_another_network_are_refused():
    model = fit("-N 2", sample("iris"))
    with pytest.raises(DataError, match="snapshot"):
        replace(model, history=fit("-N 2 -H 1", sample("iris")).history).validate()
