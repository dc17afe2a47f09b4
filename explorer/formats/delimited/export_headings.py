"""The rows of headings that Orange, Qualtrics and SurveyMonkey put at the top of a file."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from explorer.formats.delimited.header_detection import TopRows, mostly_recurs, recurring_cells
from explorer.formats.delimited.multi_header import joined
from explorer.formats.delimited.records import Records
from explorer.formats.inference.cells import is_value, mostly

_TYPES = {"c": "numeric", "continuous": "numeric", "d": "nominal", "discrete": "nominal"}
_TYPES |= {"s": "string", "string": "string", "text": "string", "t": "", "time": ""}
"""Orange's types. Its times may be dates or numbers, so their cells decide."""
_ROLES = re.compile(r"(?:(?:[cmiw]|class|meta|ignore|weight|\S+=(?:\\ |\S)*)(?: +|$))*+")
_FLAGS = re.compile(r"(?:[cmi][CDST]?|[CDST][cmi]?)#(?=\w)")
"""Orange's short form, such as cD#kind: a role and a type in either order, and then the name."""
_ANSWER_HEADINGS = ("Response", "Open-Ended Response")


class Headings(NamedTuple):
    """What the top of a table says about its columns. A `place` is a column's index in the file."""

    names: list[str]
    """Empty for a column that has no heading."""
    rows: int = 1
    """How many rows they take."""
    kinds: Mapping[int, str] = {}
    """The type, or "leave_out", that the file declares for the column in each place."""
    class_place: int | None = None
    weight_place: int | None = None


def export_headings(records: Records, top_rows: TopRows) -> Headings | None:
    """The headings, if the first rows are written as one of these programs writes them."""
    top = min(top_rows.rows)
    names, second, third = (
        [cell.strip() for cell in records.cells(record)] if record in top_rows.rows else []
        for record in range(top, top + 3)
    )
    if top + 2 < len(records.kept) and _are_types_and_roles(second, third):
        return None if mostly_recurs(top_rows, top + 1) else _declared(names, 3, second, third)
    flags = [found[0] if (found := _FLAGS.match(name)) else "" for name in names]
    if mostly(flags, bool) or any(len(flag) > len("C#") for flag in flags):  # C# alone may be a name
        types, roles = [flag.strip("cmi#").lower() for flag in flags], [flag.strip("CDST#") for flag in flags]
        return _declared([*map(str.removeprefix, names, flags)], 1, types, roles)
    if third and all(cell.startswith('{"ImportId"') for cell in third if cell):
        return Headings(names, 3)
    if len(second) != len(names) or names == second:
        return None
    if _are_questions(top_rows, top):
        return Headings(names, 2)
    if _are_answer_headings(top_rows, top):
        return Headings(joined([names, ["" if cell in _ANSWER_HEADINGS else cell for cell in second]]), 2)
    return None


def _are_types_and_roles(types: list[str], roles: list[str]) -> bool:
    """A type with spaces lists the labels. Single letters alone prove nothing, since they could be data."""
    if not (all(t in _TYPES or " " in t or not t for t in types) and all(map(_ROLES.fullmatch, roles))):
        return False
    has_role = not {"class", "meta", "ignore"}.isdisjoint(roles)
    has_gap = len(roles) < len(types) or not all(roles)
    is_sure = (has_gap and not {"c", "d"}.isdisjoint(types)) or not {"continuous", "discrete"}.isdisjoint(
        types
    )
    return (is_sure and mostly(types, _TYPES.__contains__)) or (any(types) and has_role)


def _declared(names: list[str], rows: int, types: list[str], roles: list[str]) -> Headings:
    """Learners ignore strings, so Orange's meta attributes become strings, as does a second class."""

    def places(role: str) -> list[int]:
        return [place for place, cell in enumerate(roles) if {role, role[0]} & set(cell.split())]

    classes, weights = places("class"), places("weight")
    kinds = {place: _TYPES.get(cell, "nominal") for place, cell in enumerate(types) if cell}
    kinds |= dict.fromkeys(places("meta") + classes[1:], "string")
    kinds |= dict.fromkeys(places("ignore"), "leave_out")
    kinds = {place: kind for place, kind in kinds.items() if kind and place < len(names)}
    return Headings(names, rows, kinds, min(classes, default=None), min(weights, default=None))


def _are_questions(top_rows: TopRows, top: int) -> bool:
    """Whether the second row spells out the first, as in Qualtrics: StartDate, Q1 and Start Date, Why?"""
    names, second = top_rows.rows[top], top_rows.rows[top + 1]
    restated = [name == cell.replace(" ", "") for name, cell in zip(names, second, strict=True) if name]
    are_words = top_rows.misplaced_words(second) > 0 and not any(map(is_value, names + second))
    return are_words and any(restated) and all(names) and not recurring_cells(top_rows, top + 1)


def _are_answer_headings(top_rows: TopRows, top: int) -> bool:
    """Whether the second row has no ID, and heads the answers to each question, as in SurveyMonkey."""
    names, second = top_rows.rows[top], top_rows.rows[top + 1]
    if second[0] or not names[0]:
        return False
    marked = [place for place, cell in enumerate(second) if cell in _ANSWER_HEADINGS]
    later = [row for record, row in top_rows.rows.items() if record > top + 1]
    is_marked = bool(marked) and not any(second[marked[0]] in row for row in later)
    return is_marked or names[0].replace(" ", "") == "RespondentID"
