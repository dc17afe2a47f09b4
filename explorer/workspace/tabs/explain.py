"""What the Explain view shows. Each of its pages is made on a worker."""

from __future__ import annotations

import contextlib
from typing import NamedTuple

import numpy as np

from explorer.core.errors import UnsuitableData, UserError
from explorer.core.progress import Progress
from explorer.core.text.number_format import counted, percent
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.evaluation.explanation.contributions import Explainer, explain
from explorer.evaluation.explanation.counterfactuals import Counterfactual, counterfactuals
from explorer.evaluation.explanation.dependence import Dependence, partial_dependence
from explorer.evaluation.explanation.importance import importance, rows_with_ids
from explorer.evaluation.explanation.intervals import intervals
from explorer.evaluation.explanation.variants import read_columns, sampled
from explorer.evaluation.run import Run
from explorer.learners.base import Model
from explorer.learners.trees.structure.conditions import value_words
from explorer.presentation.plots.explanations import Bars, Swarm, importance_bars, swarm, waterfall
from explorer.workspace.shared_state import NamedRow, SharedState

_SWARM_ROWS, _SAMPLED_SWARM_ROWS, _SWARM_SAMPLES = 400, 100, 16
_BACKGROUND_ROWS = 20_000
_NO_DATA = "A saved model comes without its data: open a file that has its attributes, and then the model."


class Subject(NamedTuple):
    """A model with its recipe, and the data that it is explained on."""

    model: Model
    data: Dataset | None
    run: Run | None

    def rows(self) -> Dataset:
        """Some rows as they were read. Those that the recipe removes are left out."""
        if self.run:
            return rows_with_ids(self.run.data, sampled(self.run.testbed.rows, _BACKGROUND_ROWS).row_ids)
        if self.data is not None:
            with contextlib.suppress(UserError):
                self.model.conform(rows := sampled(self.data, _BACKGROUND_ROWS))
                return rows
        raise UnsuitableData(_NO_DATA)

    @property
    def names(self) -> list[str]:
        """The attributes whose effect can be drawn."""
        attributes = map(self.model.source_schema.attributes.__getitem__, sorted(self.model.needed_columns()))
        return [attribute.name for attribute in attributes if attribute.kind != "string"]


class Page(NamedTuple):
    figure: Bars | Swarm | Dependence
    title: str
    caption: str
    remarks: str = ""


def subject(workspace: SharedState) -> Subject | None:
    if run := workspace.run.value:
        return Subject(run.model, run.data, run)
    opened, current = workspace.opened_model.value, workspace.document.value
    return Subject(opened.model, current.source if current else None, None) if opened else None


def row_to_explain(workspace: SharedState, shown: Subject) -> NamedRow | None:
    """The selected row if there is exactly one, and otherwise one that was typed or is in another file."""
    selection, data = workspace.selection.value, shown.data
    if data is not None and workspace.is_open(data) and len(selection) == 1:
        position = np.flatnonzero(data.row_ids == selection.row_ids[0])[:1]
        return NamedRow(data.take(position), f"Row {selection.row_ids[0] + 1:,}") if len(position) else None
    return workspace.outside_row.value


def importance_page(shown: Subject, progress: Progress) -> Page:
    if shown.run is None:
        raise UnsuitableData("A saved model has no held-out rows. See All rows for what it relies on.")
    found = importance(shown.run, progress)
    if not found.names:
        raise UnsuitableData("This model reads no attribute.")
    bars = importance_bars(found)
    some = (
        f"The top {len(bars.names)} of {len(found.names):,}. " if len(bars.names) < len(found.names) else ""
    )
    caption = (
        f"{some}Measured on {counted(found.rows, 'held-out row')}; lines show the standard error. "
        "Attributes that stand in for each other all look small."
    )
    return Page(bars, "Which attributes matter", caption)


def dependence_page(shown: Subject, names: list[str], progress: Progress) -> Page:
    if not names:
        raise UnsuitableData("This model reads no numeric or nominal attribute.")
    found = partial_dependence(shown.model, shown.rows(), names[0], names[-1], progress)
    rows = counted(len(found.weights), "row")
    what = "Each thin line is one row; the thick one is" if len(found.grids) == 1 else "The colour is"
    caption = f"{what} the mean of {rows}. Their other values stay, even where no real row is like that."
    return Page(
        found,
        f"How {' and '.join(a.name for a in found.attributes)} {'acts' if len(found.grids) == 1 else 'act'}",
        caption,
    )


def swarm_page(shown: Subject, code: int, progress: Progress) -> Page:
    data, (preparing, explaining) = shown.rows(), progress.split([1, 9])
    rows = sampled(data, _SWARM_ROWS)
    explainer = Explainer(shown.model, rows, None, data, _SWARM_SAMPLES, 1, preparing)
    if explainer.is_sampled:
        rows = sampled(data, _SAMPLED_SWARM_ROWS)
        explainer = Explainer(shown.model, rows, None, data, _SWARM_SAMPLES, 1, Progress(progress))
    found = swarm(explainer.explain(slice(None), explaining), rows, shown.model.schema.class_attribute, code)
    if not found.names:
        raise UnsuitableData("This model predicts the same for all these rows.")
    return Page(
        found,
        f"Why {counted(len(rows), 'row')} get their predictions",
        f"Click a point for its row. {explainer.method}",
    )


def row_page(shown: Subject, chosen: NamedRow, progress: Progress) -> Page:
    model, row, target = shown.model, chosen.row, shown.model.schema.class_attribute
    explaining, remarking = progress.split(2)
    data = None
    with contextlib.suppress(UnsuitableData):
        data = shown.rows()
    found = explain(model, row, background=data, progress=explaining)
    prediction = model.distribution(model.conform(row).data, Progress(progress))
    code = 0 if target.is_numeric else max(int(model.decide(prediction)[0]), 0)
    bars, value = waterfall(found, row, target, code), float(prediction[0, code])
    words = (lambda x: _number(target, x)) if target.is_numeric else percent
    outcome = words(value) if target.is_numeric else f"{target.labels[code]} ({words(value)})"
    caption = (
        f"The bars lead from the base, {words(float(found.base[code]))}, to the prediction. {found.method}"
    )
    try:
        remarks = (
            _interval(shown, value, remarking) if target.is_numeric else _changes(model, row, data, remarking)
        )
    except UnsuitableData as refusal:
        remarks = f"{refusal}."
    return Page(bars, f"{chosen.name}: predicted {outcome}", caption, remarks)


def _number(target: Attribute, value: float) -> str:
    return value_words(target, float(f"{value:.5g}") if target.kind == "numeric" else value)


def _interval(shown: Subject, prediction: float, progress: Progress) -> str:
    if shown.run is None:
        return "A saved model has no held-out errors to make an interval from."
    found, target = intervals(shown.run, progress=progress), shown.model.schema.class_attribute
    low, high = (_number(target, end) for end in found.around(np.array([prediction]))[0].tolist())
    return (
        f"{percent(found.level, 0)} interval: {low} to {high}. "
        f"Such intervals held the true value for {percent(found.cover)} "
        f"of {counted(found.rows, 'held-out row')}."
    )


def _changes(model: Model, row: Dataset, data: Dataset | None, progress: Progress) -> str:
    if data is None or not read_columns(model, data):
        return ""
    lines = [_change_text(each) for each in counterfactuals(model, row, data, progress)]
    return (
        "\n".join(["What would change it:", *lines])
        if lines
        else "No change to one or two attributes that was tried changes this prediction."
    )


def _change_text(found: Counterfactual) -> str:
    steps = (
        f"{a.name} from {'?' if np.isnan(old) else value_words(a, old)} to {value_words(a, new)}"
        for a, old, new in found.steps
    )
    return f"• {' and '.join(steps)} gives {found.label} ({percent(found.probability)})"
