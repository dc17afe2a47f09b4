"""What the Select attributes tab shows of a run: its main figures, and a table of the attributes."""

import math

from explorer.core.text.number_format import counted, significant
from explorer.evaluation.selection.run import SelectionRun
from explorer.learners.sections import Cell, Figure, Note, Section, Table


def selection_figures(run: SelectionRun) -> list[str]:
    """The main one first."""
    figures = [f"{len(run.selected):,} of {counted(len(run.data.schema.predictors), 'attribute')}"]
    if run.merit is not None:
        figures.append(f"{'Error' if run.merit < 0 else 'Merit'} {significant(abs(run.merit), 3)}")
    if run.chosen.path:
        figures.append(f"{counted(run.chosen.path.evaluated, 'subset')} judged")
    if run.in_folds:
        steady = sum(run.across_folds[name].times_chosen == len(run.in_folds) for name in run.selected)
        figures.append(f"{steady:,} of them chosen in every fold")
    return figures


def attribute_sections(run: SelectionRun) -> list[Section]:
    table = _subset_table(run) if run.chosen.ranking is None else _ranking_table(run)
    return [table, *map(Note, run.notes)]


def _ranking_table(run: SelectionRun) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for rank, (name, merit) in enumerate(run.ranking, 1):
        across: tuple[Cell, ...] = ()
        if run.in_folds:
            folds = run.across_folds[name]
            spread = (
                "" if math.isnan(folds.mean_rank) else f"{folds.mean_rank:.1f} ± {folds.rank_deviation:.1f}"
            )
            across = Figure.of(folds.mean_rank, spread), _times_chosen(run, name)
        rows.append((rank, name, merit, *across))
    columns = ("Rank", "Attribute", "Merit" if run.chosen.path else "Score")
    columns += ("Rank in folds", "Chosen in") if run.in_folds else ()
    keeps_all = len(run.selected) == len(rows)
    caption = "All are kept. Set How many to keep fewer." if keeps_all else "Those that are kept are marked."
    marked = () if keeps_all else tuple(range(len(run.selected)))
    return Table("Ranking", columns, tuple(rows), caption, marked, bars=2, decimals=4)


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
