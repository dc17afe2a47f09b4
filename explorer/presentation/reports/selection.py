"""A selection of attributes as text, laid out as the Weka Explorer lays it out."""

import math

from explorer.core.text.number_format import aligned, short
from explorer.evaluation.selection.run import SelectionRun
from explorer.filters.selection.text import choice_text, number_width, numbered_name
from explorer.presentation.reports.text import fields_text, opening_fields, section


def selection_report(run: SelectionRun) -> str:
    fields = opening_fields(run.evaluator, run.recipe, run.data, ())
    mode = f"{run.mode.folds}-fold cross-validation" if run.in_folds else "evaluate on all training data"
    fields = {"Evaluator:": fields.pop("Scheme:"), "Search:": [run.search.spec], **fields, "Mode:": [mode]}
    notes = [section("Notes", "\n".join(run.notes))] if run.notes else []
    return "\n".join([section("Run information", fields_text(fields)), selection_results(run), *notes])


def selection_results(run: SelectionRun) -> str:
    """The part that Weka's command prints."""
    text = choice_text(run.evaluator, run.search, run.data.schema, run.chosen)
    if not run.in_folds:
        return text
    stratified = "(stratified), " if run.data.schema.class_attribute.is_nominal else ""
    title = f"Attribute selection {len(run.in_folds)} fold cross-validation {stratified}seed: {run.mode.seed}"
    lines = _times_chosen(run) if run.chosen.ranking is None else _mean_ranks(run)
    return text + "\n\n" + section(title, "\n".join(lines))


def _times_chosen(run: SelectionRun) -> list[str]:
    lines, schema = ["number of folds (%)  attribute"], run.data.schema
    for j, folds in zip(schema.predictors, run.across_folds.values(), strict=True):
        share = short(100 * folds.times_chosen / len(run.in_folds), 0)
        lines.append(f"{folds.times_chosen:>12}({share:>3} %) {numbered_name(schema, j)}")
    return lines


def _mean_ranks(run: SelectionRun) -> list[str]:
    lines, schema = ["average merit      average rank  attribute"], run.data.schema
    pairs = zip(schema.predictors, run.across_folds.values(), strict=True)
    rank_width = number_width(schema) + 1
    ranked = [(j, folds) for j, folds in pairs if not math.isnan(folds.mean_rank)]
    for j, folds in sorted(ranked, key=lambda pair: pair[1].mean_rank):
        merit = f"{aligned(folds.mean_merit, 6, 3)} +-{aligned(folds.merit_deviation, 6, 3)}"
        rank = f"{aligned(folds.mean_rank, rank_width, 1)} +-{aligned(folds.rank_deviation, 5, 2)}"
        lines.append(f"{merit}   {rank} {numbered_name(schema, j)}")
    return lines
