"""Support vector machines (Cortes and Vapnik, 1995), one for each pair of classes. `dual` trains each."""

import itertools
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.parameters import Choice, parameter
from explorer.core.progress import Progress
from explorer.core.system.blas import single_threaded_blas
from explorer.core.system.threads import parallel_map
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.filters.learned.nominal_to_binary import NominalToBinary
from explorer.filters.learned.replace_missing import ReplaceMissingValues
from explorer.learners.base import Learner, Model
from explorer.learners.functions.design_matrix import Inputs, Scaling
from explorer.learners.functions.likelihood import MAX_STEPS, maximise_likelihood
from explorer.learners.functions.logistic import Logistic
from explorer.learners.functions.sparse_design import Design, SparseDesign, as_array
from explorer.learners.functions.svm.coordinate_descent import solve_sparse
from explorer.learners.functions.svm.dual import Machine, solve
from explorer.learners.functions.svm.kernel_functions import KERNELS, LINEAR, Kernel, PolyKernel
from explorer.learners.functions.svm.machines import Machines
from explorer.learners.functions.svm.model import SMOModel
from explorer.learners.registry import LEARNERS

MAX_CLASSES = 200
_STEPS = ReplaceMissingValues(), NominalToBinary()


@dataclass(frozen=True)
class SMO(Learner):
    title = "Support vector machine"
    summary = "Separates the classes by the widest margin, straight or curved."
    harmless_options = {"-W": 1, "-no-checks": 0}
    assumed_options = {"-P": "1.0E-12", "-V": "-1"}

    complexity: float = parameter(
        1.0,
        "c",
        "-C",
        "Complexity",
        "The cost of a row inside the margin. Larger values narrow the margin and fit the rows more closely.",
        low=0,
        high=1e12,
        exclusive=True,
        slider=(0.01, 1000),
        logarithmic=True,
        main=True,
    )
    kernel: Kernel = parameter(
        PolyKernel(),
        "kernel",
        "-K",
        "Kernel",
        "How the similarity of two rows is measured.",
        family=lambda: KERNELS,
        main=True,
    )
    probabilities: bool = parameter(
        False,
        "buildCalibrationModels",
        "-M",
        "Estimate probabilities",
        "Fits a logistic curve to each machine's output. Otherwise the probabilities are shares of votes.",
        main=True,
    )
    scaling: Scaling = parameter(
        "normalize",
        "filterType",
        "-N",
        "Scaling",
        "Without scaling, attributes with large numbers have more influence.",
        choices=(
            Choice("normalize", "Between 0 and 1", "0"),
            Choice("standardize", "Mean 0, deviation 1", "1"),
            Choice("none", "None", "2"),
        ),
    )
    tolerance: float = parameter(
        0.001,
        "toleranceParameter",
        "-L",
        "Tolerance",
        "How far from the exact optimum the search may stop.",
        low=1e-9,
        high=1,
    )
    cache_megabytes: int = parameter(
        128,
        "cacheMegabytes",
        "-cache-megabytes",
        "Kernel cache, MB",
        "The memory in which each machine keeps kernel values. It changes only the speed.",
        low=1,
        high=16_384,
    )

    @classmethod
    def translate_options(cls, words: list[str]) -> list[str]:
        if "-calibrator" not in words[:-1]:
            return words
        place = words.index("-calibrator")
        if LEARNERS.parse(words[place + 1]) != Logistic():
            raise OptionError("Fantail has the option -calibrator only as Logistic with its defaults")
        return words[:place] + words[place + 2 :]

    def training_rows(self, data: Dataset) -> Dataset:
        known = data.with_known_class()
        return known if known.weights.all() else known.take(known.weights > 0)

    @single_threaded_blas()
    def learn(self, data: Dataset, progress: Progress) -> Model:
        present = np.flatnonzero(data.class_weights()).astype(np.int32)
        if len(present) > MAX_CLASSES:
            raise UnsuitableData(
                f"SMO builds a machine for each pair of classes, so it takes at most {MAX_CLASSES}, "
                f"not {len(present):,}: merge labels, or try Logistic"
            )
        preparing, solving, calibrating = progress.split([1, 20, 5 * self.probabilities])
        inputs, x = Inputs.fit(data, _STEPS, self.scaling, preparing)
        if self.kernel.formula != LINEAR:
            x = as_array(x)
        class_rows = [np.flatnonzero(data.classes == code).astype(np.int32) for code in present]
        pairs = list(itertools.combinations(class_rows, 2))

        def train(job: tuple[tuple[Ints, Ints], Progress]) -> tuple[Ints, Machine]:
            (first, second), part = job
            rows, signs = np.concatenate([first, second]), np.repeat([-1.0, 1.0], [len(first), len(second)])
            bounds, cache = self.complexity * data.weights.take(rows), self.cache_megabytes << 20
            if isinstance(x, SparseDesign):
                multipliers, bias = solve_sparse(x, rows, signs, bounds, self.tolerance, part)
            else:
                multipliers, bias = solve(
                    _take_rows(x, rows, part), signs, bounds, self.kernel.formula, self.tolerance, cache, part
                )
            supports = multipliers.nonzero()[0]
            return rows.take(supports), Machine(multipliers.take(supports), bias)

        solved = parallel_map(train, zip(pairs, solving.split(len(pairs)), strict=True))
        machines = Machines.of(self.kernel, x, data.row_ids, solved)
        curves = None
        if self.probabilities:
            parts = calibrating.split(len(pairs))
            fitted = parallel_map(
                lambda k: _calibrate(machines.only(k), x, data, *pairs[k], parts[k]), range(len(pairs))
            )
            curves = np.array(fitted).reshape(len(pairs), 2)
        return SMOModel(
            data.schema, inputs, self.scaling, present, data.class_weights()[present], machines, curves
        )


def _take_rows(x: Floats, rows: Ints, progress: Progress) -> Floats:
    """`x[:, rows]`, copied in pieces so that it can be stopped."""
    taken = np.empty((len(x), len(rows)))
    over_columns(
        lambda some: x[some].take(rows, 1, taken[some], "clip"), len(x), len(rows), Progress(progress)
    )
    return taken


def _calibrate(
    machine: Machines, x: Design, data: Dataset, first: Ints, second: Ints, progress: Progress
) -> Floats:
    """Platt scaling: the slope and intercept that turn a machine's output into its first class's log odds."""
    predicting, fitting = progress.split(2)
    rows = np.concatenate([first, second])
    classes = np.repeat(np.array([0, 1], np.int32), [len(first), len(second)])
    taken = x[:, rows] if isinstance(x, SparseDesign) else _take_rows(x, rows, progress)
    outputs = machine.outputs(taken, predicting).T
    ridge = Logistic().ridge
    return np.append(*maximise_likelihood(outputs, classes, 2, data.weights[rows], ridge, MAX_STEPS, fitting))
