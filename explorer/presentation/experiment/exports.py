"""An experiment as text, CSV, LaTeX and HTML. Names and messages stay text in each of them."""

import csv
import io
import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from explorer.core.errors import OptionError
from explorer.core.system.files import replacing
from explorer.core.system.outputs import check_csv_output, check_data_output
from explorer.core.text.number_format import plain
from explorer.evaluation.experiment.analysis import HIGHER, LOWER, Analysis
from explorer.evaluation.experiment.ranking import Ranking, rank
from explorer.evaluation.experiment.results import COLUMNS, Results
from explorer.formats.csv_injection import inert
from explorer.learners.sections import Cell, Figure, Note, Section, Table
from explorer.presentation.experiment import table
from explorer.presentation.experiment.diagram import critical_difference_diagram, diagram_svg
from explorer.presentation.reports.html import Picture, element, html_page, picture_html, section_html
from explorer.presentation.reports.sections_text import working_text

_LATEX_ESCAPES = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {letter: f"{{{letter}}}" for letter in "[]*`"}  # after the end of a row, these would be options
    | {
        "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}",
        "<": r"\textless{}", ">": r"\textgreater{}", '"': r"\texttt{\char34}", "-": "{-}", "±": r"$\pm$",
        "²": r"\textsuperscript{2}",
    }
)  # fmt: skip
_DIAGRAM_WIDTH = 900


def experiment_report(analysis: Analysis) -> str:
    """The table and the ranking as plain text. Learners are numbered, as their names may be long."""
    names = analysis.results.learner_names
    headings = [
        f"({number}) {name if len(name) <= 16 else name[:15] + '…'}" for number, name in enumerate(names, 1)
    ]
    key = [f"({number}) {name}" for number, name in enumerate(names, 1) if len(name) > 16]
    sections: list[Section] = [_main_table(analysis, headings)]
    if lines := [*key, *table.remarks(analysis)]:
        sections.append(Note("\n".join(lines), "Notes", verbatim=True))
    if ranking := rank(analysis):
        sections.append(_ranking_table("Ranking", ranking, analysis))
    return working_text(sections)


def _main_table(analysis: Analysis, headings: Sequence[str]) -> Table:
    rows = _with_figures(table.table_rows(analysis))
    return Table(table.heading(analysis), ("Data set", *headings), rows, table.legend(analysis))


def _ranking_table(title: str, ranking: Ranking, analysis: Analysis) -> Table:
    rows = _with_figures(table.ranking_rows(ranking, analysis.results.learner_names))
    return Table(title, table.RANKING_COLUMNS, rows, table.ranking_verdict(ranking, analysis))


def _with_figures(rows: list[list[str]]) -> tuple[tuple[Cell, ...], ...]:
    """All but the first column are set to the right, as numbers are."""
    return tuple((name, *(Figure.of(math.nan, text) for text in texts)) for name, *texts in rows)


def folds_csv(results: Results) -> str:
    """A row for each fold, with every digit. A measure that does not apply is empty."""
    return _csv([COLUMNS, *results.rows()])


def table_csv(analysis: Analysis) -> str:
    """A row for each cell."""
    results = analysis.results
    rows: list[Sequence[str | float | None]] = [
        ("data", "learner", "score", "folds", "mean", "deviation", "p_value", "mark", "error")
    ]
    for row, (data, criterion) in enumerate(zip(results.data_names, analysis.criteria, strict=True)):
        for column, learner in enumerate(results.learner_names):
            cell = results.cell(row, column)
            folds = len(cell.values(criterion.measure))
            rows.append((data, learner, criterion.measure, folds, *analysis.figures[row][column], cell.error))
    return _csv(rows)


def _csv(rows: Iterable[Sequence[str | float | None]]) -> str:
    def text(value: str | float | None) -> str:
        if isinstance(value, str):
            return inert(value)
        return "" if value is None or math.isnan(value) else plain(value)

    file = io.StringIO()
    csv.writer(file).writerows(map(text, row) for row in rows)
    return file.getvalue()


def table_latex(analysis: Analysis) -> str:
    """It needs no packages. As in Weka's LaTeX, a circle marks a higher figure and a bullet a lower one."""
    names, symbols = analysis.results.learner_names, {HIGHER: r"$\circ$", LOWER: r"$\bullet$", "": ""}
    lines = [
        r"\begin{table}",
        rf"\caption{{{_latex(table.heading(analysis))}}}",
        r"\centering\footnotesize",
        r"\begin{tabular}{l" + "r@{\\,}l" * len(names) + "}",
        r"\hline",
        " & ".join(["Data set", *(rf"\multicolumn{{2}}{{c}}{{{_latex(name)}}}" for name in names)]) + r" \\",
        r"\hline",
    ]
    for row, figures in enumerate(analysis.figures):
        cells = (
            f"{_latex(table.figure_text(analysis, row, c))} & {symbols[f.mark]}"
            for c, f in enumerate(figures)
        )
        lines.append(" & ".join([_latex(table.row_title(analysis, row)), *cells]) + r" \\")
    tallies = (f"{table.tally_text(analysis, column)} &" for column in range(len(names)))
    return "\n".join(
        [
            *lines,
            r"\hline",
            " & ".join([r"($\circ$/ /$\bullet$)", *tallies]) + r" \\",
            r"\end{tabular}",
            "",
            rf"$\circ$, $\bullet$: significantly higher or lower than {_latex(names[analysis.base])} "
            f"(corrected paired t-test, at {plain(analysis.significance)}).",
            "\\end{table}\n",
        ]
    )


def _latex(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text).translate(_LATEX_ESCAPES)


def experiment_html(analysis: Analysis) -> str:
    """The table, the ranking and its diagram. The page loads nothing and runs nothing."""
    names = analysis.results.learner_names
    body = [element("h1", "Experiment"), section_html(_main_table(analysis, names))]
    body += [element("p", remark, "warning") for remark in table.remarks(analysis)]
    if ranking := rank(analysis):
        svg = diagram_svg(critical_difference_diagram(ranking, names, _DIAGRAM_WIDTH))
        body.append(picture_html(Picture("Ranking", "image/svg+xml", svg.encode())))
        body.append(section_html(_ranking_table("", ranking, analysis)))
    return html_page("Experiment", body)


EXPORTS: dict[str, Callable[[Analysis], str]] = {
    ".csv": table_csv,
    ".tex": table_latex,
    ".html": experiment_html,
}


def check_export(path: Path | str) -> None:
    if Path(path).suffix.lower() not in EXPORTS:
        raise OptionError(f"Cannot tell the format of {path}: end its name in {', '.join(EXPORTS)}")
    check_data_output(path)


def export_table(analysis: Analysis, path: Path | str) -> None:
    """As CSV, LaTeX or HTML, by the ending of the name."""
    check_export(path)
    _write(EXPORTS[Path(path).suffix.lower()](analysis), path)


def save_folds(results: Results, path: Path | str) -> None:
    check_csv_output(path)
    _write(folds_csv(results), path)


def _write(text: str, path: Path | str) -> None:
    with replacing(path) as file:
        file.write(text.encode("utf-8", "replace"))
