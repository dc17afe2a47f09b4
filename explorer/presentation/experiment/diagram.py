"""The critical-difference diagram, as lines and labels that the window paints and a page draws as SVG."""

import math
from collections.abc import Sequence
from html import escape
from typing import Literal, NamedTuple

from explorer.core.text.number_format import fixed
from explorer.evaluation.experiment.ranking import Ranking

LINE_HEIGHT = 22
_AXIS_TOP, _BAR_GAP, _MARGIN = 66, 9, 12
_LETTER_WIDTH = 7
"""In an SVG, whose text cannot be measured here."""


class Line(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float
    is_bar: bool = False
    """A bar joins learners that cannot be told apart."""


class Label(NamedTuple):
    """Text in a box that is one line high, and centred on `y`."""

    text: str
    left: float
    width: float
    y: float
    anchor: Literal["start", "middle", "end"]


class Diagram(NamedTuple):
    lines: list[Line]
    labels: list[Label]
    width: float
    height: float


def critical_difference_diagram(ranking: Ranking, names: Sequence[str], width: float) -> Diagram:
    """The axis runs from rank 1, the best. The better half of the learners is named on the left."""
    count, standings = len(ranking.standings), ranking.standings
    left, right = 0.28 * width, 0.72 * width

    def x_of(rank: float) -> float:
        return left + (right - left) * (rank - 1) / (count - 1)

    lines, labels = [Line(left, _AXIS_TOP, right, _AXIS_TOP)], []
    for rank in range(1, count + 1, math.ceil(count / 12)):
        lines.append(Line(x_of(rank), _AXIS_TOP - 5, x_of(rank), _AXIS_TOP))
        labels.append(Label(str(rank), x_of(rank) - 15, 30, _AXIS_TOP - 15, "middle"))
    title = f"Critical difference {fixed(ranking.critical_difference, 2)}"
    if ranking.critical_difference <= count - 1:
        end = x_of(1 + ranking.critical_difference)
        lines += [Line(left, 30, end, 30), Line(left, 26, left, 34), Line(end, 26, end, 34)]
    else:
        title += ", more than the whole axis"
    labels.append(Label(title, left, width - left, 14, "start"))
    for number, (first, last) in enumerate(ranking.groups, 1):
        y = _AXIS_TOP + 4 + _BAR_GAP * number
        lines.append(
            Line(x_of(standings[first].mean_rank) - 4, y, x_of(standings[last].mean_rank) + 4, y, True)
        )
    top, half = _AXIS_TOP + _BAR_GAP * len(ranking.groups) + LINE_HEIGHT + 4, (count + 1) // 2
    for place, (column, mean_rank, _, _) in enumerate(standings):
        x, y = x_of(mean_rank), top + LINE_HEIGHT * (place if place < half else count - 1 - place)
        edge, text = left - 40 if place < half else right + 40, fixed(mean_rank, 2)
        room = left - 46 - _MARGIN
        lines += [Line(x, _AXIS_TOP, x, y), Line(x, y, edge, y)]
        if place < half:
            labels += [Label(names[column], _MARGIN, room, y, "end"), Label(text, edge, 38, y - 9, "start")]
        else:
            labels += [
                Label(names[column], edge + 6, room, y, "start"),
                Label(text, edge - 38, 38, y - 9, "end"),
            ]
    return Diagram(lines, labels, width, top + LINE_HEIGHT * half)


def diagram_svg(diagram: Diagram) -> str:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{diagram.width}" height="{diagram.height}" '
        'font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>'
    ]
    for x1, y1, x2, y2, is_bar in diagram.lines:
        pen = 'stroke="#1f66c1" stroke-width="4"' if is_bar else 'stroke="#444"'
        parts.append(f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}" {pen}/>')
    for text, left, width, y, anchor in diagram.labels:
        x, most = left + width * {"start": 0, "middle": 0.5, "end": 1}[anchor], int(width / _LETTER_WIDTH)
        text = "".join(letter if letter.isprintable() else " " for letter in text)  # XML has no control codes
        shown = text if len(text) <= most else text[: most - 1] + "…"
        parts.append(f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}">{escape(shown)}</text>')
    return "\n".join([*parts, "</svg>"])
