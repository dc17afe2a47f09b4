"""A network's working: its error by epoch, its weights, and one row's way through it."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.text.number_format import significant
from explorer.learners.functions.design_matrix import Inputs
from explorer.learners.functions.equation import figure
from explorer.learners.functions.perceptron.network import Network
from explorer.learners.functions.perceptron.scaling import ClassScale
from explorer.learners.functions.perceptron.training import History
from explorer.learners.sections import Chart, Section, Series, Table

_MAX_NODES = 40
"""A table of weights has a column for at most this many nodes."""


def caption(history: History, snapshot: int) -> str:
    epoch = int(history.epochs[snapshot])
    if epoch == 0:
        return "Before training: small random weights"
    text = f"Epoch {epoch:,}: training error {significant(history.errors[epoch - 1])}"
    if len(history.validation_errors):
        text += f", validation error {significant(history.validation_errors[epoch - 1])}"
    return text


def error_chart(history: History) -> Chart:
    epochs = np.arange(1.0, len(history.errors) + 1)
    series = [Series("Training rows", epochs, history.errors)]
    text, kept = "An epoch is one pass through the training rows.", None
    if len(history.validation_errors):
        series.append(Series("Validation rows", epochs, history.validation_errors))
        text += " The network is kept as it was when the validation error was least."
        kept = float(history.epochs[history.chosen])
    else:
        text += " A low error on them does not show that new rows will be predicted well."
    return Chart("Error by epoch", "Epoch", "Mean squared error", tuple(series), text, kept)


def weight_tables(network: Network, names: list[list[str]]) -> list[Section]:
    """`names` are those of each layer's nodes, from the inputs on."""
    tables: list[Section] = []
    for number, layer in enumerate(network.layers, 1):
        text = "A node adds its bias to the weighted sum of its inputs. Output calls the bias Threshold."
        if len(layer) > _MAX_NODES:
            text += f" These are the first {_MAX_NODES} of {len(layer):,} nodes."
        rows = zip(["Bias", *names[number - 1]], layer[:_MAX_NODES].T.tolist(), strict=True)
        tables.append(
            Table(
                f"Weights into {_layer_name(network, number)}",
                ("From", *names[number][:_MAX_NODES]),
                tuple((name, *weights) for name, weights in rows),
                text,
            )
        )
    return tables


def scale_table(inputs: Inputs) -> Table:
    rows = tuple(
        (unit.name, figure((centre - unit.origin) / unit.size, 3), figure(spread / unit.size, 3))
        for unit, centre, spread in zip(inputs.units, inputs.centres, inputs.spreads, strict=True)
    )
    text = "The network sees (value − centre) / spread. A missing value counts as the centre."
    return Table("Scaling of the inputs", ("Input", "Centre", "Spread"), rows, text)


def forward_pass(
    network: Network, names: list[list[str]], values: list[Floats], outcome: Floats, scale: ClassScale
) -> tuple[Section, ...]:
    """For one row, given each layer's values and the model's `distribution`."""
    scaled = tuple(zip(names[0], values[0].tolist(), strict=True))
    tables = [Table("The inputs", ("Input", "Scaled value"), scaled, "A missing value is 0.")]
    for number, layer in enumerate(network.layers, 1):
        sums = layer[:, 1:] @ values[number - 1] + layer[:, 0]
        columns = {"Node": names[number], "Weighted sum": sums.tolist(), "Value": values[number].tolist()}
        text, marked = (
            "Each value is the sigmoid 1 / (1 + e^−sum), which lies between 0 and 1.",
            tuple[int, ...](),
        )
        if number == len(network.layers) and network.has_linear_output:
            columns["Value"] = outcome.tolist()
            text = f"The prediction is {scale.centre:.6g} + {scale.spread:.6g} × the sum."
        elif number == len(network.layers):
            columns["Probability"], marked = outcome.tolist(), (int(outcome.argmax()),)
            text = "Each probability is a node's value, divided by the total of the values."
        rows = tuple(zip(*columns.values(), strict=True))
        title = _layer_name(network, number).capitalize()
        tables.append(Table(title, tuple(columns), rows, text, marked, bars=len(columns) - 1))
    return tuple(tables)


def _layer_name(network: Network, number: int) -> str:
    hidden = len(network.sizes) - 2
    if number > hidden:
        return "the output layer"
    return "the hidden layer" if hidden == 1 else f"hidden layer {number}"
