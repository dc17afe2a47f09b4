"""A run as text, laid out as the Weka Explorer lays it out."""

import math
import string
from collections.abc import Sequence

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.parameters import Configurable
from explorer.core.text.number_format import aligned, aligned_text, fixed, short, significant
from explorer.data.costs import costs_text
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.data.value_format import difference_text
from explorer.evaluation.measures import Measures, ratio
from explorer.evaluation.per_class import ClassMeasures
from explorer.evaluation.protocols import CrossValidation
from explorer.evaluation.run import Run
from explorer.filters.recipe import Recipe

_MOST_ATTRIBUTES_LISTED = 100
_MOST_CLASSES_IN_MATRIX = 1000
CLASS_COLUMNS = {
    "TP Rate": 9, "FP Rate": 9, "Precision": 11, "Recall": 9,
    "F-Measure": 11, "MCC": 9, "ROC Area": 10, "PRC Area": 10,
}  # fmt: skip


def report(run: Run) -> str:
    """Slow for a large model, so a window asks for it on a worker."""
    is_stratified = type(run.protocol) is CrossValidation and not run.is_numeric
    sections = [
        section("Run information", _information(run)),
        section("Classifier model (full training set)", str(run.core_model).strip("\n")),
        f"\nTime taken to build model: {short(run.trained.seconds, 2)} seconds\n",
        f"=== {'Stratified cross-validation' if is_stratified else run.protocol.heading} ===\n{results(run)}",
        section("Score", run.headline.figures),
    ]
    if notes := [note for note in (run.headline.warning, *run.notes) if note]:
        sections.append(section("Notes", "\n".join(notes)))
    return "\n".join(sections)


def results(measures: Measures) -> str:
    """The summary and, for a nominal class, the table by class and the confusion matrix."""
    sections = [section("Summary", summary_text(measures))]
    if measures.confusion is not None and measures.weighted_average is not None:
        sections += [
            section(
                "Detailed Accuracy By Class", by_class_text(measures.per_class, measures.weighted_average)
            ),
            section("Confusion Matrix", confusion_text(measures.confusion, measures.labels)),
        ]
    return "\n".join(sections)


def section(title: str, body: str) -> str:
    return f"=== {title} ===\n\n{body}\n"


def confusion_text(confusion: Floats, labels: Sequence[str]) -> str:
    if len(labels) > _MOST_CLASSES_IN_MATRIX:
        return f"[matrix of {len(labels):,} classes omitted]"
    decimals = 2 if (confusion - np.rint(confusion) >= 0.01).any() else 0
    tail = " " * 3 if decimals else ""
    digits = len(f"{confusion.max():.2f}") - 3
    width = max(digits + len(tail), 1 + int(math.log(len(labels), 26)))
    cells = {weight: " " + aligned(weight, width, decimals) for weight in np.unique(confusion).tolist()}
    letters = [_letters(code) for code in range(len(labels))]
    lines = ["".join(" " + (name + tail).rjust(width) for name in letters) + "   <-- classified as"]
    for row, name, label in zip(confusion, letters, labels, strict=True):
        lines.append(f"{''.join(map(cells.__getitem__, row.tolist()))} | {name:>{width}} = {label}")
    return "\n".join(lines)


def _information(run: Run) -> str:
    rows = run.testbed.rows
    fields = {
        **opening_fields(run.learner, run.recipe, rows, rows.attributes),
        "Class:": [rows.schema.class_attribute.name],
        "Test mode:": [run.protocol.description],
        "Cost matrix:": [] if run.cost_matrix is None else [costs_text(run.cost_matrix)],
    }
    return fields_text(fields)


def opening_fields(
    scheme: Configurable, recipe: Recipe, data: Dataset, listed: Sequence[Attribute]
) -> dict[str, list[str]]:
    """What every report starts with. All the data's attributes are counted, and those `listed` are named."""
    is_long = len(listed) > _MOST_ATTRIBUTES_LISTED
    names = ["[list of attributes omitted]"] if is_long else [attribute.name for attribute in listed]
    return {
        "Scheme:": [scheme.spec],
        "Relation:": [data.name],
        "Recipe:": [step.spec for step in recipe.steps],
        "Instances:": [str(len(data))],
        "Attributes:": [str(len(data.attributes)), *names],
    }


def fields_text(fields: dict[str, list[str]]) -> str:
    """Each title beside the first of its lines. One that has none is left out."""
    return "\n".join(
        f"{'' if number else title:<14}{line}"
        for title, lines in fields.items()
        for number, line in enumerate(lines)
    )


def summary_text(measures: Measures) -> str:
    def figure(title: str, value: float | None) -> str:
        return "" if value is None else f"{title:<35}{aligned(value)}"

    def quantity(title: str, value: float | None) -> str:
        """A figure in the user's own unit, which may be of any size."""
        return "" if value is None else f"{title:<35}{aligned_text(significant(value))}"

    def error(title: str, value: float) -> str:
        target = measures.predictions.target
        if target.kind == "date":
            return f"{title:<35}{aligned_text(difference_text(target, value))}"
        return quantity(title, value) if target.is_numeric else figure(title, value)

    def relative(title: str, fraction: float) -> str:
        has_baseline = not np.isnan(measures.predictions.priors).all()  # a model from a file has none
        return f"{figure(title, 100 * fraction)} %" if has_baseline else ""

    def with_share(title: str, weight: float | None) -> str:
        if weight is None:
            return ""
        return f"{figure(title, weight)}     {aligned(ratio(100 * weight, measures.total))} %"

    lines = [
        with_share("Correctly Classified Instances", measures.correct),
        with_share("Incorrectly Classified Instances", measures.incorrect),
        figure("Kappa statistic", measures.kappa),
        quantity("Total Cost", measures.total_cost),
        quantity("Average Cost", measures.average_cost),
        figure("Correlation coefficient", measures.correlation),
        error("Mean absolute error", measures.mae),
        error("Root mean squared error", measures.rmse),
        relative("Relative absolute error", measures.rae),
        relative("Root relative squared error", measures.rrse),
        with_share("UnClassified Instances", measures.unclassified or None),
        figure("Total Number of Instances", measures.total),
        figure(f"{'Ignored Class Unknown Instances':<43}", measures.unknown or None),
    ]
    return "\n".join(filter(None, lines))


def by_class_text(classes: Sequence[ClassMeasures], average: ClassMeasures) -> str:
    def line(title: str, cells: Sequence[str], label: str) -> str:
        padded = (cell.ljust(width) for cell, width in zip(cells, CLASS_COLUMNS.values(), strict=True))
        return f"{title:<17}{''.join(padded)}{label}"

    lines = [line("", list(CLASS_COLUMNS), "Class")]
    for label, *values in (*classes, average):
        title = "Weighted Avg." if len(lines) > len(classes) else ""
        lines.append(line(title, [fixed(value) for value in values], label))
    return "\n".join(lines)


def _letters(code: int) -> str:
    """a to z, then aa, ab and so on."""
    before, last = divmod(code, 26)
    return (_letters(before - 1) if before else "") + string.ascii_lowercase[last]
