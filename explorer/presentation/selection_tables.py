"""What the Select attributes tab shows of a run: its main figures, and a table of the attributes."""

import math
from collections.abc import Sequence

from explorer.core.text.number_format import counted, significant
from explorer.evaluation.selection.run import AcrossFolds, SelectionRun
from explorer.learners.sections import Cell, Figure, Note, Section, Table


def selection_figures(run: SelectionRun) -> list[str]:
    """The main one first."""
    figures = [f"{len(run.selected):,} of {counted(len(run.data.schema.predictors), 'attribute')}"]
    if run.merit is not None:
        figures.append(f"{'Error' if run.merit < 0 else 'Merit'} {significant(abs(run.merit), 3)}")
    if run.chosen.path:
        figures.append(f"{counted(run.chosen.path.evaluated, 'subset')} judged")
    if run.in_folds and not _keeps_whole_ranking(run):
        steady = sum(run.across_folds[name].times_chosen == len(run.in_folds) for name in run.selected)
        figures.append(f"{steady:,} of them chosen in every fold")
    return figures


def attribute_sections(run: SelectionRun) -> list[Section]:
    table = _subset_table(run) if run.chosen.ranking is None else _ranking_table(run)
    return [*map(Note, run.notes), table]


def _keeps_whole_ranking(run: SelectionRun) -> bool:
    """Then every fold chooses every attribute, which tells nothing."""
    return run.chosen.ranking is not None and len(run.selected) == len(run.chosen.ranking)


def _ranking_table(run: SelectionRun) -> Table:
    keeps_all, names = _keeps_whole_ranking(run), [name for name, _ in run.ranking]
    columns: dict[str, Sequence[Cell]] = {
        "Rank": range(1, len(names) + 1),
        "Attribute": names,
        "Merit" if run.chosen.path else "Score": [merit for _, merit in run.ranking],
    }
    if run.in_folds:
        columns["Rank in folds"] = [_mean_rank(run.across_folds[name]) for name in names]
    if run.in_folds and not keeps_all:
        columns["Chosen in"] = [_times_chosen(run, name) for name in names]
    caption = "All are kept. Set How many to keep fewer." if keeps_all else "Those that are kept are marked."
    rows, marked = tuple(zip(*columns.values(), strict=True)), range(0 if keeps_all else len(run.selected))
    return Table("Ranking", tuple(columns), rows, caption, tuple(marked), bars=2, decimals=4)


def _mean_rank(folds: AcrossFolds) -> Cell:
    if math.isnan(folds.mean_rank):
        return ""
    return Figure.of(folds.mean_rank, f"{folds.mean_rank:.1f} ± {folds.rank_deviation:.1f}")


def _subset_table(run: SelectionRun) -> Table:
    """The selected attributes come first. Next come those that the most folds chose."""
    selected = set(run.selected)
    times = {name: folds.times_chosen for name, folds in run.across_folds.items()}
    names = [run.data.attributes[j].name for j in run.data.schema.predictors]
    names.sort(key=lambda name: (name not in selected, -times.get(name, 0)))
    rows = tuple(
        (name, "yes" if name in selected else "no", *([_times_chosen(run, name)] if times else []))
        for name in names
    )
    columns = ("Attribute", "Selected", *(["Chosen in"] if times else []))
    caption = (
        "An attribute that only some folds choose may be there by chance, or stand in for a similar one."
        if times
        else "Tick Repeat in each fold to see how steady this choice is."
    )
    return Table("Subset", columns, rows, caption, tuple(range(len(selected))), bars=2 if times else None)


def _times_chosen(run: SelectionRun, name: str) -> Figure:
    times = run.across_folds[name].times_chosen
    return Figure.of(times, f"{times} of {len(run.in_folds)}")
