"""Write docs/options.md from the declarations of the options. Run it with .venv's Python."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from explorer.core.parameters import Configurable
from explorer.evaluation.protocols import PROTOCOLS
from explorer.filters.registry import FILTERS
from explorer.formats.options import ImportOptions
from explorer.learners.registry import FAMILIES
from explorer.presentation.reports.option_help import Option, reference

PAGE = Path(__file__).resolve().parents[1] / "docs" / "options.md"
_OPENING = """# Options

Every learner, filter and test, with the options of its form and its option string. In the window,
F1 shows the same for the chosen learner. A switch's flag takes no value.

`scripts/manual.py` writes this page from the declarations in the code."""

_VISIBLE = str.maketrans({"\r": "\\r", "\n": "\\n", "\t": "\\t"})

Chapters = dict[str, list[type[Configurable]]]


def page() -> str:
    chapters = _chapters()
    contents = [
        f"| {title} | {', '.join(f'[{k.scheme_name()}](#{k.scheme_name().lower()})' for k in kinds)} |"
        for title, kinds in chapters.items()
    ]
    parts = [_OPENING, "\n".join(["| Kind | Names |", "|---|---|", *contents])]
    for title, kinds in chapters.items():
        parts += [f"## {title}", *(paragraph for kind in kinds for paragraph in _described(kind))]
    return "\n\n".join(parts) + "\n"


def _chapters() -> Chapters:
    """The families that options draw on, such as kernels, are found by following those options."""
    families = [*FAMILIES, FILTERS]
    for family in families:
        drawn_on = (p.family() for kind in family.classes() for p in kind.parameters() if p.family)
        families += [other for other in dict.fromkeys(drawn_on) if other not in families]
    chapters = {
        re.sub("ch$", "che", family.noun.capitalize()) + "s": family.classes()
        for family in (*families, PROTOCOLS)
    }
    return chapters | {"Reading files": [ImportOptions]}


def _described(kind: type[Configurable]) -> Iterator[str]:
    told = reference(kind)
    yield f"### {told.name}"
    yield _escaped(f"{told.title}. {told.summary} {told.source}".strip())
    if told.options:
        yield _table(told.options)


def _table(options: Iterable[Option]) -> str:
    rows = [
        f"| {_escaped(option.label)} | {f'`{option.flag}`' if option.flag else ''} | {option.name} "
        f"| {_escaped(option.default)} | {_escaped(option.help)} |"
        for option in options
    ]
    return "\n".join(["| Option | Flag | Name | Default | Meaning |", "|---|---|---|---|---|", *rows])


def _escaped(text: str) -> str:
    return re.sub(r"[|*<\\]", r"\\\g<0>", text.translate(_VISIBLE))


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
