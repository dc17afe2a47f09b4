"""A model's working as plain text."""

import math
import textwrap
import unicodedata
from collections.abc import Sequence

import numpy as np

from explorer.core.text.number_format import counted, fixed
from explorer.data.value_format import number_texts
from explorer.learners.sections import Cell, Chart, Figure, Note, Section, Series, Table

_LINE_WIDTH = 100
_MOST_POINTS = 25


def working_text(sections: Sequence[Section]) -> str:
    return "\n\n".join(_section_text(section) for section in sections)


def chart_tables(chart: Chart) -> list[Table]:
    """A chart's figures: one table if its series share their x, or else one for each."""
    shares_x = all(np.array_equal(series.x, chart.series[0].x) for series in chart.series)
    groups = [chart.series] if shares_x else [(series,) for series in chart.series]
    return [_series_table(chart, group) for group in groups if group]


def column_texts(cells: Sequence[Cell], decimals: int) -> list[str]:
    """A column of whole numbers has no decimals, and one of tiny or close numbers keeps their digits."""
    numbers = [cell for cell in cells if not isinstance(cell, str | Figure)]
    are_whole = all(float(number).is_integer() for number in numbers if math.isfinite(number))
    texts = iter(number_texts(numbers, 0 if are_whole else decimals, fixed))
    return [
        cell if isinstance(cell, str) else cell.text if isinstance(cell, Figure) else next(texts)
        for cell in cells
    ]


def _section_text(section: Section) -> str:
    if isinstance(section, Note):
        return _titled(section.title, section.text if section.verbatim else _wrapped(section.text))
    if isinstance(section, Chart):
        return "\n\n".join(map(_section_text, chart_tables(section)))
    return _titled(section.title, _grid(section), _wrapped(section.caption))


def _titled(title: str, *parts: str) -> str:
    return "\n".join(filter(None, [title, "-" * _width(title), *parts]))


def _wrapped(text: str) -> str:
    return "\n".join(textwrap.fill(line, _LINE_WIDTH, break_long_words=False) for line in text.splitlines())


def _grid(table: Table) -> str:
    columns = []
    for place, heading in enumerate(table.columns):
        cells = [row[place] for row in table.rows]
        texts = [" ".join(text.splitlines()) for text in (heading, *column_texts(cells, table.decimals))]
        width, is_text = max(map(_width, texts)), all(isinstance(cell, str) for cell in cells)
        gaps = [" " * (width - _width(text)) for text in texts]
        columns.append([text + gap if is_text else gap + text for text, gap in zip(texts, gaps, strict=True)])
    if marked := set(table.marked):
        columns.insert(0, ["*" if row in marked else " " for row in range(-1, len(table.rows))])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def _series_table(chart: Chart, group: Sequence[Series]) -> Table:
    x = group[0].x
    is_marked = x == (math.nan if chart.marked_x is None else chart.marked_x)
    shown = np.union1d(
        np.linspace(0, len(x) - 1, min(len(x), _MOST_POINTS)).round(), np.flatnonzero(is_marked)
    )
    shown = shown.astype(np.intp)
    columns: list[tuple[str, np.ndarray]] = [
        (chart.x_label, np.array([*map(chart.x_text, x)], object) if chart.x_is_date else x)
    ]
    for series in group:
        columns.append((series.name or chart.y_label, series.y))
        if series.spread is not None:
            columns.append(("±", series.spread))
    thinned = f"{len(shown)} of {counted(len(x), 'point')} are listed." if len(shown) < len(x) else ""
    return Table(
        f"{chart.title} ({chart.y_label})",
        tuple(heading for heading, _ in columns),
        tuple(zip(*(values[shown].tolist() for _, values in columns), strict=True)),
        f"{chart.caption} {thinned}".strip(),
        tuple(np.flatnonzero(is_marked[shown]).tolist()),
    )


def _width(text: str) -> int:
    """The number of columns that the text takes in a terminal."""
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))
