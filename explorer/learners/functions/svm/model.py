"""The model that SMO fits: it combines one machine for each pair of classes into one prediction."""

import itertools
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.core.stored import require, require_shape, require_within
from explorer.core.system.threads import blocks
from explorer.core.text.number_format import aligned_text, counted, significant
from explorer.data.dataset import Dataset
from explorer.learners.base import Landmarks, Size
from explorer.learners.functions.design_matrix import InputModel, Scaling
from explorer.learners.functions.equation import Equation, Unit, constant_term, figure
from explorer.learners.functions.svm.machines import Machines
from explorer.learners.sections import Explanation, Note, Section, Table

_OUTPUTS_AT_ONCE = 2_000_000
_MAX_PAIRS_SHOWN = 45
_MAX_VECTORS_SHOWN = 200
_COUPLING_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class SMOModel(InputModel, tag="SMOModel"):
    scaling: Scaling
    present: Ints
    """The classes that had rows. There is a machine for each pair of them, in order."""
    class_weights: Floats
    machines: Machines
    curves: Floats | None
    """For each machine, the slope and intercept that turn its output into the log odds of its first class."""

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        x, result = self.inputs.matrix(data, progress), np.zeros((len(data), self.schema.class_count))
        pieces = blocks(len(data), max(1, _OUTPUTS_AT_ONCE // max(len(self.machines), 1)))
        for rows, part in zip(pieces, progress.split(len(pieces)), strict=True):
            outputs = self.machines.outputs(x[:, rows], part)
            if len(self.present) == 1:
                shares = np.ones((len(outputs), 1))
            elif self.curves is None:
                # As in Weka, a class with rows also wins against each class with none.
                shares = _votes(outputs, len(self.present)) + (self.schema.class_count - len(self.present))
            else:
                first_wins = np.exp(-np.logaddexp(0, -(outputs * self.curves[:, 0] + self.curves[:, 1])))
                shares = _couple_pairs(first_wins, np.array(self.class_weights), part.kernel_progress)
            part.report(1)
            result[rows, self.present] = shares / shares.sum(axis=1, keepdims=True)
        return result

    def margin(self, data: Dataset, progress: Progress) -> Floats | None:
        if len(self.machines) != 1:
            return None
        return self.machines.outputs(self.inputs.matrix(data, progress), progress)[:, 0]

    @property
    def used_attributes(self) -> set[int]:
        if self.machines.is_linear:
            return self.inputs.sources(np.count_nonzero(self.machines.vectors, axis=1) > 0)
        return self.inputs.sources(np.ones(len(self.inputs), bool))

    @property
    def landmarks(self) -> Landmarks:
        return Landmarks("support vectors", self.machines.row_ids)

    @property
    def size(self) -> Size:
        return Size(len(self.machines.row_ids), "support vector")

    @property
    def _pairs(self) -> list[tuple[str, str]]:
        return list(itertools.combinations([self.schema.class_attribute.labels[c] for c in self.present], 2))

    def __str__(self) -> str:
        parts = [f"SMO\n\nKernel used:\n  {self.machines.kernel.describe()}"]
        for index, (first, second) in enumerate(self._pairs):
            parts += [
                f"Classifier for classes: {first}, {second}\n\nBinarySMO",
                self._text(self.machines.only(index)),
            ]
            if self.curves is not None:
                slope, intercept = (figure(number).text for number in self.curves[index])
                parts.append(f"Log odds of {first} = {slope} * output + {intercept}")
        return "\n\n".join(parts)

    def _equation(self, machine: Machines) -> Equation:
        """A linear machine's output, from the scaled inputs or, if there is no scaling, from the values."""
        weights, bias = machine.vectors[:, 0], float(machine.biases[0])
        if self.scaling == "none":
            units = self.inputs.units
            slopes = [figure(weight * unit.size, 2) for weight, unit in zip(weights, units, strict=True)]
            return Equation([unit.name for unit in units], slopes, figure(bias))
        ones = np.ones(len(weights))
        return Equation.of([Unit(name) for name in self.inputs.names], 0 * ones, ones, weights, bias)

    @property
    def _scaling_note(self) -> str:
        return "Values are not scaled." if self.scaling == "none" else f"Values are {self.scaling}d."

    def _text(self, machine: Machines) -> str:
        size = constant_term(abs(machine.biases[0]), float(np.abs(machine.multipliers).sum()))
        bias = f" {'-' if machine.biases[0] < 0 else '+'} {aligned_text(size.text)}"
        count = f"\n\nNumber of support vectors: {len(machine.row_ids)}"
        if machine.is_linear:
            how = "" if self.scaling == "none" else f"({self.scaling}d) "
            names, slopes, _ = self._equation(machine)
            terms = zip(slopes, names, strict=True)
            lines = [
                f"{aligned_text(slope.text)} * {how}{name}" for slope, name in terms if slope.text != "0"
            ]
            heading = "Machine linear: showing attribute weights, not support vectors."
            return f"{heading}\n\n   " + "\n + ".join(lines) + f"\n{bias}{count}"
        shown = min(_MAX_VECTORS_SHOWN, 20_000 // (len(self.inputs) * len(self.machines) + 1))
        lines = [
            f" {'-' if multiplier < 0 else '+'} {aligned_text(figure(abs(multiplier)).text)} * "
            f"<{''.join(significant(value, 6, digits=1) + ' ' for value in vector)}> * X]"
            for multiplier, vector in zip(machine.multipliers[:shown], machine.vectors.T, strict=False)
        ]
        if len(machine.row_ids) > shown:
            lines.append(f"   ({counted(len(machine.row_ids) - shown, 'term')} not shown)")
        return "\n".join([*lines, bias]) + count

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        sections: list[Section] = []
        for index, (first, second) in enumerate(self._pairs[:_MAX_PAIRS_SHOWN]):
            progress.check()
            machine, pair = self.machines.only(index), f"{first} against {second}"
            if machine.is_linear:
                sections.append(self._weights(machine, pair, second))
            if not machine.is_linear or len(self.machines) == 1:
                sections.append(_support_vectors(machine, pair, (first, second)))
        if len(self.machines) > _MAX_PAIRS_SHOWN:
            sections.append(
                Note(f"These are the first of {len(self.machines):,} pairs. The output lists all.")
            )
        return sections

    def _weights(self, machine: Machines, pair: str, second: str) -> Table:
        weights, (names, slopes, bias) = machine.vectors[:, 0], self._equation(machine)
        rows = sorted(zip(names, slopes, strict=True), key=lambda row: -abs(row[1]))
        width = (
            f" The margin is 2 ÷ |weights| = {2 / np.linalg.norm(weights):.3g} wide." if weights.any() else ""
        )
        caption = f"A weighted sum above 0 votes for {second}. {self._scaling_note}{width}"
        return Table(
            f"Weights: {pair}", ("Input", "Weight"), (*rows, ("Bias", bias)), caption, bars=1, decimals=4
        )

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        x = self.inputs.matrix(row, progress)
        outputs = self.machines.outputs(x, progress)[0].tolist()
        votes = Table(
            "Each machine's vote",
            ("Pair", "Output", "Vote"),
            tuple(
                (" against ".join(pair), output, pair[output > 0])
                for pair, output in zip(self._pairs, outputs, strict=True)
            ),
            "An output between −1 and 1 is inside the margin.",
        )
        if not (self.machines.is_linear and len(self.machines) == 1):
            return Explanation((votes,))
        values = self.inputs.in_units(row, progress) if self.scaling == "none" else x[:, 0]
        terms = self._equation(self.machines).term_table("The weighted sum", values, self._scaling_note)
        return Explanation((terms, votes))

    def validate(self) -> None:
        super().validate()
        count = self.present.size
        require(self.schema.class_attribute.is_nominal and count, "a support vector machine has no classes")
        for array in (self.present, self.class_weights):
            require_shape(array, (count,), "the classes")
        require_within(self.present, 0, self.schema.class_count, "the classes")
        require(len(self.machines) == count * (count - 1) // 2, "a pair of classes has no machine")
        require(len(self.machines.vectors) == len(self.inputs), "the support vectors do not fit the inputs")
        if self.curves is not None:
            require_shape(self.curves, (len(self.machines), 2), "the probability curves")


def _support_vectors(machine: Machines, pair: str, labels: tuple[str, str]) -> Table:
    shown = np.argsort(np.abs(machine.multipliers), kind="stable")[:_MAX_VECTORS_SHOWN]
    ids, multipliers = machine.row_ids[shown].tolist(), machine.multipliers[shown].tolist()
    some = f" These are {len(ids)} of {len(machine.row_ids):,}." if len(ids) < len(machine.row_ids) else ""
    return Table(
        f"Support vectors: {pair}",
        ("Row", "Class", "Multiplier"),
        tuple((row + 1, labels[size > 0], abs(size)) for row, size in zip(ids, multipliers, strict=True)),
        f"A multiplier below the complexity marks a row on the margin; the rest lie inside or beyond.{some}",
        bars=2,
        row_ids=tuple(ids),
    )


def _votes(outputs: Floats, classes: int) -> Floats:
    """How many machines vote for each class, indexed [row, class]."""
    first, second = np.triu_indices(classes, 1)
    cells = np.where(outputs > 0, second, first) + classes * np.arange(len(outputs))[:, None]
    return (
        np.bincount(cells.ravel(), minlength=len(outputs) * classes).reshape(-1, classes).astype(np.float64)
    )


@kernel
def _couple_pairs(first_wins: Floats, class_weights: Floats, kernel_progress: KernelProgress) -> Floats:
    """Class probabilities from those of the pairs, by the iteration of Hastie and Tibshirani (1998)."""
    classes = len(class_weights)
    result = np.full((len(first_wins), classes), 1 / classes)
    observed, expected = np.empty(classes), np.empty(classes)
    for row in range(len(first_wins)):
        p, change = result[row], 1.0
        while change > _COUPLING_TOLERANCE and not stopped(kernel_progress):
            observed.fill(0)
            expected.fill(0)
            machine = 0
            for first in range(classes):
                for second in range(first + 1, classes):
                    weight, wins = class_weights[first] + class_weights[second], first_wins[row, machine]
                    implied = (p[first] + 1e-300) / (p[first] + p[second] + 2e-300)
                    observed[first] += weight * wins
                    observed[second] += weight * (1 - wins)
                    expected[first] += weight * implied
                    expected[second] += weight * (1 - implied)
                    machine += 1
            total = change = 0.0
            for each in range(classes):  # multiply p by observed / expected, and then normalise it
                observed[each] *= p[each] / max(expected[each], 1e-300)
                total += observed[each]
            for each in range(classes):
                change = max(change, abs(observed[each] / total - p[each]))
                p[each] = observed[each] / total
    return result
