"""A run as one HTML file, with its pictures inside it."""

import base64
from collections.abc import Sequence
from html import escape
from typing import Literal, NamedTuple

import explorer
from explorer.core.text.number_format import short
from explorer.evaluation.run import Run
from explorer.learners.sections import Chart, Note, Section, Table
from explorer.presentation.reports.sections_text import chart_tables, column_texts
from explorer.presentation.reports.text import CLASS_COLUMNS, report

_MOST_CLASSES_DRAWN = 50
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; --quiet: #8888881a; --line: #88888855; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; margin-bottom: 0; overflow-wrap: anywhere; }
h2 { font-size: 1.15rem; margin-top: 2rem; border-bottom: 1px solid var(--line); }
h3 { font-size: 1rem; margin-bottom: .3rem; }
.aside { opacity: .75; margin-top: .3rem; }
.headline span { margin-right: 1.6rem; white-space: nowrap; }
.headline span:first-child { font-size: 1.6rem; font-weight: 600; }
.warning { border-left: 4px solid #e69f00; background: #e69f0022; padding: .4rem .8rem; }
.wide, pre { overflow-x: auto; }
pre { background: var(--quiet); padding: 1rem; font-size: 13px; line-height: 1.35; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .7rem; border-bottom: 1px solid var(--line); text-align: right; }
.text { text-align: left; }
.marked { font-weight: 600; background: var(--quiet); }
img { max-width: 100%; }
"""


class Picture(NamedTuple):
    title: str
    media_type: Literal["image/png", "image/svg+xml"]
    content: bytes


def html_report(run: Run, pictures: Sequence[Picture] = (), sections: Sequence[Section] = ()) -> str:
    """`sections` are the model's working. The page loads nothing and runs nothing."""
    steps = [step.describe() for step in run.recipe.steps]
    setting = [f"Predicting {run.headline.target}", run.protocol.description, *steps]
    body = [
        element("h1", run.title),
        element("p", " · ".join(setting), "aside"),
        f'<p class="headline">{" ".join(element("span", part) for part in run.headline.parts)}</p>',
        element("p", run.headline.warning, "warning"),
        *(element("p", f"{check.words} {check.reason}", "warning") for check in run.checks),
        *(element("p", note) for note in run.notes),
        *map(picture_html, pictures),
        *_classes(run),
        element("h2", "Working" if sections else ""),
        *map(section_html, sections),
        element("h2", "Full report"),
        element("pre", report(run)),
    ]
    return html_page(run.title, body)


def html_page(title: str, body: Sequence[str]) -> str:
    """`body` is markup, so any text in it must come from `element`."""
    head = [
        '<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        element("title", title),
        f"<style>{_STYLE}</style>",
    ]
    ending = [element("p", f"Made with Fantail {explorer.__version__}.", "aside"), "</body></html>\n"]
    page = ["<!DOCTYPE html>", '<html lang="en"><head>', *head, "</head><body>", *body, *ending]
    return "\n".join(filter(None, page))


def element(tag: str, text: str, style: str = "") -> str:
    """The one way in which text enters the page. Nothing, if there is no text."""
    attribute = f' class="{style}"' if style else ""
    return f"<{tag}{attribute}>{escape(text)}</{tag}>" if text or tag in ("th", "td") else ""


def picture_html(picture: Picture) -> str:
    # As an image, unlike inline, an SVG cannot run a script or restyle the page.
    source = f"data:{picture.media_type};base64,{base64.b64encode(picture.content).decode()}"
    return f'{element("h2", picture.title)}<img alt="{escape(picture.title)}" src="{escape(source)}">'


def _classes(run: Run) -> list[str]:
    if run.confusion is None or run.weighted_average is None or len(run.labels) > _MOST_CLASSES_DRAWN:
        return []
    rows = [element("td", "") + "".join(element("th", label) for label in run.labels)]
    for actual, (label, weights) in enumerate(zip(run.labels, run.confusion, strict=True)):
        cells = []
        for predicted, weight in enumerate(weights):
            colour = "0,114,178" if predicted == actual else "213,94,0"
            opacity = 0.08 + 0.5 * weight / weights.sum() if weight else 0
            cells.append(f'<td style="background:rgba({colour},{opacity:.2f})">{short(weight, 2)}</td>')
        rows.append(element("th", label, "text") + "".join(cells))
    by_class = (*run.per_class, run.weighted_average._replace(label="Weighted average"))
    return [
        element("h2", "Confusion matrix"),
        _rows([f"<tr>{row}</tr>" for row in rows]),
        element("p", "Each row is a true class, and each column a predicted one.", "aside"),
        element("h2", "Accuracy by class"),
        section_html(Table("", ("Class", *CLASS_COLUMNS), by_class, marked=(len(run.labels),))),
    ]


def section_html(section: Section) -> str:
    if isinstance(section, Note):
        return element("h3", section.title) + element("pre" if section.verbatim else "p", section.text)
    if isinstance(section, Chart):
        return "".join(map(section_html, chart_tables(section)))
    columns = []
    for place, heading in enumerate(section.columns):
        cells = [row[place] for row in section.rows]
        style = "text" if all(isinstance(cell, str) for cell in cells) else ""
        texts = column_texts(cells, section.decimals)
        columns.append([element("th", heading, style), *(element("td", text, style) for text in texts)])
    rows = [
        ('<tr class="marked">' if number in section.marked else "<tr>") + "".join(row) + "</tr>"
        for number, row in enumerate(zip(*columns, strict=True), -1)
    ]
    return element("h3", section.title) + _rows(rows) + element("p", section.caption, "aside")


def _rows(rows: list[str]) -> str:
    return '<div class="wide"><table>\n' + "\n".join(rows) + "\n</table></div>"
