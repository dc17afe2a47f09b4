"""A trained network: its predictions, its text, and its stages."""

from dataclasses import dataclass, replace

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.core.system.threads import blocks
from explorer.core.text.number_format import counted, full, significant
from explorer.data.dataset import Dataset
from explorer.learners.base import Model, Size, Stage, Stages
from explorer.learners.functions.design_matrix import InputModel
from explorer.learners.functions.perceptron import working
from explorer.learners.functions.perceptron.network import Network
from explorer.learners.functions.perceptron.scaling import ClassScale, input_rows
from explorer.learners.functions.perceptron.training import History
from explorer.learners.sections import Explanation, Section

_BLOCK_VALUES = 1 << 20
_DIVERGED = 10
"""A training error of this many times the class's variance shows that training failed."""
_LARGEST = np.finfo(np.float64).max


@dataclass(frozen=True, eq=False)
class PerceptronModel(InputModel, tag="PerceptronModel"):
    network: Network
    class_scale: ClassScale
    lowered_rate: float | None
    """The learning rate that was used, if training had to start again with a lower one."""
    history: History | None

    def activations(self, data: Dataset, progress: Progress) -> list[Floats]:
        """The scaled inputs, then the values of each layer. All are indexed [position, node]."""
        return self.network.activations(input_rows(self.inputs, data, progress))

    @np.errstate(over="ignore")
    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        outputs = np.empty((len(data), self.schema.class_count))
        for block in blocks(len(data), max(1, _BLOCK_VALUES // int(self.network.sizes.sum()))):
            progress.check()
            outputs[block] = self.activations(data.take(block), Progress(progress))[-1]
        if self.network.has_linear_output:
            return (self.class_scale.centre + self.class_scale.spread * outputs).clip(-_LARGEST, _LARGEST)
        outputs[~outputs.any(axis=1)] = 1  # no output speaks for any class, so all are as likely
        return outputs / outputs.sum(axis=1, keepdims=True)

    @property
    def output_names(self) -> list[str]:
        target = self.schema.class_attribute
        return [target.name] if target.is_numeric else list(target.labels)

    @property
    def node_names(self) -> list[list[str]]:
        """For each layer, from the inputs to the outputs."""
        hidden = [[f"Node {number}" for number in layer] for layer in self.network.node_numbers()[:-1]]
        return [self.inputs.names, *hidden, self.output_names]

    def __str__(self) -> str:
        layers, numbers, lines = self.network.layers, self.network.node_numbers(), []
        sources = [[f"Attrib {name}" for name in self.inputs.names], *self.node_names[1:-1]]
        for layer in (-1, *range(len(layers) - 1)):
            kind = "Linear" if layer == -1 and self.network.has_linear_output else "Sigmoid"
            for number, weights in zip(numbers[layer], layers[layer].tolist(), strict=True):
                lines += [f"{kind} Node {number}", "    Inputs    Weights"]
                named = zip(["Threshold", *sources[layer]], weights, strict=True)
                lines += [f"    {name}    {full(weight)}" for name, weight in named]
        for number, label in enumerate(self.schema.class_attribute.labels or [""]):
            lines += [f"Class {label}", "    Input", f"    Node {number}"]
        return "\n".join(lines)

    @property
    def size(self) -> Size:
        return Size(len(self.network.weights), "weight")

    def for_prediction(self) -> Model:
        return replace(self, history=None)

    def notes(self, data: Dataset) -> list[str]:
        notes = super().notes(data)
        if self.lowered_rate:
            notes.append(
                "The weights grew without limit, so training started again with a learning rate of "
                f"{significant(self.lowered_rate)}."
            )
        if (history := self.history) and len(history.validation_errors):
            notes.append(
                f"Training ran for {counted(len(history.errors), 'epoch')}. The network of epoch "
                f"{history.epochs[history.chosen]:,} is kept, as it had the least validation error."
            )
        if self._has_diverged(data):
            notes.append(
                "Training went wrong: its error is far above that of predicting the mean. "
                "Lower the learning rate or the momentum."
            )
        if not 0.5 <= (mean := float(data.weights.mean())) <= 2:
            notes.append(
                f"A row's weight multiplies the learning rate, and the mean weight is {significant(mean)}. "
                "If the network learns badly, divide the learning rate by that."
            )
        return notes

    def _has_diverged(self, data: Dataset) -> bool:
        """A linear output has no limit, so the weights may be huge although they are still finite."""
        if not (self.history and self.network.has_linear_output):
            return False
        variance = self.class_scale.targets(data.with_known_class()).var()
        return bool(self.history.errors[-1] > _DIVERGED * variance > 0)

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        chart = [working.error_chart(self.history)] if self.history else []
        weights = working.weight_tables(self.network, self.node_names)
        return [*chart, *weights, working.scale_table(self.inputs)]

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        values = [layer[0] for layer in self.activations(row, progress)]
        outcome = self.distribution(row, progress)[0]
        return Explanation(
            working.forward_pass(self.network, self.node_names, values, outcome, self.class_scale)
        )

    @property
    def stages(self) -> Stages | None:
        return Stages("snapshot", len(self.history.epochs), self.history.chosen) if self.history else None

    def at_snapshot(self, index: int) -> "PerceptronModel":
        assert self.history
        return replace(self, network=replace(self.network, weights=self.history.snapshots[index]))

    def stage(self, index: int, data: Dataset, progress: Progress) -> Stage:
        assert self.history
        return Stage(self.at_snapshot(index).for_prediction(), working.caption(self.history, index))

    def validate(self) -> None:
        super().validate()
        network, ends = self.network, (len(self.inputs), self.schema.class_count)
        network.validate()
        require((network.sizes[0], network.sizes[-1]) == ends, "the network does not fit its data")
        is_numeric = self.schema.class_attribute.is_numeric
        require(network.has_linear_output == is_numeric, "the output nodes do not fit the class")
        if self.history:
            require(self.history.snapshots.shape[1:] == network.weights.shape, "a snapshot has other layers")
