"""A network of sigmoid nodes, trained by backpropagation."""

import re
from dataclasses import dataclass, replace

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.parameters import When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import Generator, generator, permutation
from explorer.core.system.blas import single_threaded_blas
from explorer.data.dataset import Dataset
from explorer.data.folds import deal
from explorer.learners.base import Learner, Model
from explorer.learners.functions.perceptron.model import PerceptronModel
from explorer.learners.functions.perceptron.network import MAX_WEIGHTS, Examples, Network, weight_count
from explorer.learners.functions.perceptron.scaling import (
    ClassScale,
    fit_inputs,
    input_rows,
    require_moderate,
)
from explorer.learners.functions.perceptron.training import EarlyStopping, History, train
from explorer.learners.rules.zero_r import ZeroR

MAX_HIDDEN_LAYERS = 20
_LEAST_RATE = 1e-6


@dataclass(frozen=True)
class MultilayerPerceptron(Learner):
    title = "Neural network"
    summary = "Passes the attributes through layers of weighted sums, and learns the weights from its errors."
    predicts_numbers = True
    harmless_options = {"-G": 0, "-resume": 0}

    hidden_layers: str = parameter(
        "a",
        "hiddenLayers",
        "-H",
        "Hidden layers",
        "The nodes in each layer, such as 5 or 8,4; 0 for no layer. The letter i stands for the number of "
        "inputs, o for the outputs, t for their total, and a for half of that.",
        main=True,
    )
    epochs: int = parameter(
        500,
        "trainingTime",
        "-N",
        "Epochs",
        "How many times training passes through the rows.",
        low=1,
        high=1_000_000,
        slider=(1, 2000),
        logarithmic=True,
        main=True,
    )
    learning_rate: float = parameter(
        0.3,
        "learningRate",
        "-L",
        "Learning rate",
        "How far the weights move after each row.",
        low=_LEAST_RATE,
        high=1,
        slider=(0.001, 1),
        logarithmic=True,
        main=True,
    )
    momentum: float = parameter(
        0.2,
        "momentum",
        "-M",
        "Momentum",
        "The share of a weight's last change that is added to its next change.",
        low=0,
        high=1,
        slider=(0, 0.95),
    )
    decay: bool = parameter(
        False, "decay", "-D", "Lower the rate", "Divides the learning rate by the number of the epoch."
    )
    validation_percent: int = parameter(
        0,
        "validationSetSize",
        "-V",
        "Validation rows (%)",
        "These rows do not train. The network that is kept is the one with the least error on them.",
        low=0,
        high=99,
        slider=(0, 50),
    )
    patience: int = parameter(
        20,
        "validationThreshold",
        "-E",
        "Rises before stopping",
        "Training stops when the validation error has risen more than this many times in a row.",
        low=1,
        applies=When(lambda values: values.validation_percent, "There are no validation rows."),
    )
    splits_labels: bool = parameter(
        True,
        "nominalToBinaryFilter",
        "-B",
        "An input for each label",
        "Otherwise a nominal attribute is one input, and its labels count as 0, 1, 2 and so on.",
    )
    scales_inputs: bool = parameter(
        True, "normalizeAttributes", "-I", "Scale the inputs", "Makes each input run from -1 to 1."
    )
    scales_class: bool = parameter(
        True,
        "normalizeNumericClass",
        "-C",
        "Scale a numeric class",
        "Makes it run from -1 to 1 in training. Predictions are in its own units.",
    )
    restarts: bool = parameter(
        True,
        "reset",
        "-R",
        "Restart if it diverges",
        "If the weights grow without limit, training starts again with half the learning rate.",
    )
    seed: int = seed_parameter(0)

    def check_combination(self) -> None:
        words = self._layer_words
        if words != ["0"] and not all(re.fullmatch("[aiot]|[1-9][0-9]{0,8}", word) for word in words):
            raise OptionError(
                "hiddenLayers (-H) must be 0, or whole numbers above 0 and the letters a, i, o and t "
                f"with commas between them, not {self.hidden_layers!r}"
            )
        if len(words) > MAX_HIDDEN_LAYERS:
            raise OptionError(f"hiddenLayers (-H) may list at most {MAX_HIDDEN_LAYERS} layers")

    @property
    def _layer_words(self) -> list[str]:
        return [word.strip() for word in self.hidden_layers.split(",")]

    def layer_sizes(self, inputs: int, outputs: int) -> list[int]:
        letters = {"a": (inputs + outputs) // 2, "i": inputs, "o": outputs, "t": inputs + outputs}
        hidden = [letters[word] if word in letters else int(word) for word in self._layer_words]
        sizes = [inputs, *filter(None, hidden), outputs]
        if (count := weight_count(sizes)) > MAX_WEIGHTS:
            raise UnsuitableData(
                f"MultilayerPerceptron takes at most {MAX_WEIGHTS:,} weights, and layers of "
                f"{', '.join(map(str, sizes))} nodes need {count:,}: use fewer hidden nodes, "
                "add SelectAttributes, or remove attributes with many labels"
            )
        return sizes

    @single_threaded_blas()
    def learn(self, data: Dataset, progress: Progress) -> Model:
        if not data.schema.predictors:
            return ZeroR().learn(data, progress)
        measuring, scaling, training = progress.split([1, 1, 98])
        is_numeric = data.schema.class_attribute.is_numeric
        inputs = fit_inputs(data, self.splits_labels, self.scales_inputs, measuring)
        sizes = self.layer_sizes(len(inputs), data.schema.class_count)
        scale = ClassScale.fit(data, measuring) if is_numeric and self.scales_class else ClassScale()

        def examples(positions: Ints) -> Examples:
            rows = data.take(positions)
            made = Examples(input_rows(inputs, rows, scaling), scale.targets(rows), rows.weights.copy())
            require_moderate(made.inputs, inputs.names)
            require_moderate(made.targets, [data.schema.class_attribute.name])
            return made

        random = generator(self.seed)
        taught, held_out = self._split(data, permutation(random, len(data)), random)
        start = Network.at_random(sizes, is_numeric, random)
        validation = examples(held_out) if len(held_out) else None
        history, rate = self._train(start, examples(taught), validation, training)
        network = replace(start, weights=history.snapshots[history.chosen].copy())
        lowered_rate = rate if rate < self.learning_rate else None
        return PerceptronModel(data.schema, inputs, network, scale, lowered_rate, history)

    def _split(self, data: Dataset, shuffled: Ints, random: Generator) -> tuple[Ints, Ints]:
        """The positions that train, and those that validate."""
        share = self.validation_percent / 100
        if share == 0 or len(data) < 2:
            return shuffled, shuffled[:0]
        if data.fold_keys is None:
            count = max(int(share * len(data)), 1)
            return shuffled[count:], shuffled[:count]
        # Whole groups or the latest rows are held out. Time is cut into one more period than there are folds.
        folds = round(1 / share) - (data.fold_keys.kind == "time")
        fold = deal(data, shuffled, min(max(folds, 2), len(data)), random)[-1]
        return fold.training(), fold.test()

    def _train(
        self, start: Network, examples: Examples, validation: Examples | None, progress: Progress
    ) -> tuple[History, float]:
        """Also gives the learning rate with which training succeeded."""
        epochs = max(self.epochs - 1, 1) if validation else self.epochs  # as Weka counts them
        rate, divisors = self.learning_rate, np.arange(1, epochs + 1) if self.decay else np.ones(epochs)
        while True:
            stopping = EarlyStopping(validation, self.patience) if validation else None
            if history := train(start, examples, rate / divisors, self.momentum, stopping, progress):
                return history, rate
            if not self.restarts or rate <= _LEAST_RATE:
                raise UnsuitableData(
                    "The network's weights grew without limit: lower the learning rate or the momentum, "
                    "and scale the inputs and the class"
                )
            rate /= 2
