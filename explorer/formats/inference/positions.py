"""Matching a new file's columns to the training data's by position, where one of the two has no names."""

from collections.abc import Sequence

from explorer.core.errors import DataError
from explorer.core.text.number_format import counted
from explorer.data.conform import numbered_name
from explorer.data.schema import Schema
from explorer.formats.inference.cells import BLANKS, MISSING_NUMBERS, is_value, mostly
from explorer.formats.inference.training_format import file_columns
from explorer.formats.receipt import listed
from explorer.formats.table import Request, distinct_names, is_numbered

Layout = tuple[str, ...]
"""The trained name of each column of a file; empty for a column that was not read."""


def trained_names(
    names: list[str], has_headings: bool, sample: Sequence[Sequence[str]], width: int, request: Request
) -> list[str]:
    """The names under which the model knows a file's columns.

    `sample` has each column's first texts. The columns after the first `width` are empty.
    """
    like, left_out = request.like, request.receipt.options.leave_out
    if like is None:
        return names
    are_numbered = names[:width] == [numbered_name(place) for place in range(width)]
    are_new = is_numbered(like) and all(like.find(name) is None for name in names)
    if not (are_numbered or are_new):
        return names
    places = [place for place, name in enumerate(names) if name not in left_out]
    filled = sum(place < width for place in places)
    # The longest first, so that an empty last column keeps its name.
    layouts = [layout for layout in _layouts(like) if filled <= len(layout) <= len(places)]
    if has_headings and are_numbered:  # typed by the user, or written by us for a file that had none
        if not layouts or all(layout[:filled] == tuple(names[:filled]) for layout in layouts):
            return names
        layouts += [tuple(names[place] for place in places)] * is_numbered(like)
    missing = BLANKS | MISSING_NUMBERS | set(request.receipt.options.missing)
    columns = [[text for text in sample[place] if text not in missing] for place in places]
    fitting = [layout for layout in layouts if _fits(layout, columns, like, len(layouts) > 1)]
    if len({layout[:filled] for layout in fitting}) != 1:
        raise DataError(_mismatch_message(like, filled, has_headings and not are_numbered, layouts, fitting))
    matched = dict(zip(places, fitting[0], strict=False))
    renamed = [matched.get(place, "" if name in fitting[0] else name) for place, name in enumerate(names)]
    if has_headings or renamed != names:
        request.receipt.add(
            "The columns are matched by position", example=listed([*filter(None, fitting[0])])
        )
    return distinct_names(renamed, request.receipt)


def _layouts(like: Schema) -> list[Layout]:
    """The layouts that a new file may have: with or without the class, and the columns left out."""
    target = None if like.class_index is None else like.class_attribute.name
    wholes = (file_columns(like), [attribute.name for attribute in like.attributes])
    layouts = (
        tuple(name for name in whole if name != absent) for whole in wholes for absent in (None, target)
    )
    return list(dict.fromkeys(layouts))


def _fits(layout: Layout, columns: list[list[str]], like: Schema, is_strict: bool) -> bool:
    """Whether no numbers stand where training had words and, if strict, no words where it had numbers."""
    for name, texts in zip(layout, columns, strict=False):
        place = like.find(name) if name and texts else None
        if place is None:
            continue
        attribute, are_values = like.attributes[place], mostly(texts, is_value)
        if (
            are_values
            and attribute.is_nominal
            and any(attribute.labels)
            and not any(map(is_value, attribute.labels))
        ):
            return False
        if is_strict and attribute.is_numeric and not are_values:
            return False
    return True


def _mismatch_message(
    like: Schema, width: int, is_named: bool, layouts: list[Layout], fitting: list[Layout]
) -> str:
    trained = [name or "one that was not read" for name in file_columns(like)]
    cause = (
        "fit in more than one way" if fitting else "hold other kinds of values" if layouts else "do not fit"
    )
    return (
        f"{'The training data' if is_named else 'This file'} has no column names, so columns are matched by "
        f"position, but the {counted(width, 'column')} here {cause}. The training data had {len(trained)}: "
        f"{listed(trained, 8)}. Give the same columns in that order, with or without the class, "
        "or put those names in the first row"
    )
