"""How a file spelled its values, kept in its schema, so that a model reads later files in the same way."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from explorer.data.conform import numbered_name
from explorer.data.schema import Schema
from explorer.formats.inference.cells import BLANKS, is_value, mostly
from explorer.formats.options import ImportOptions
from explorer.formats.table import is_numbered


@dataclass(frozen=True, eq=False)
class SpelledSchema(Schema, tag="SpelledSchema"):
    """A schema that remembers how its file was read. It equals a plain one with the same attributes."""

    spelling: ImportOptions
    """The options that change what a value means. Those of layout may differ from file to file."""
    skipped: tuple[int, ...] = ()
    """The places in the file of the columns that were not read."""
    guessed_numbers: tuple[int, ...] = ()
    """The attributes that were read as numbers only by a guess."""

    def may_hold_classes(self, index: int) -> bool:
        return self.attributes[index].kind == "numeric" and index in self.guessed_numbers

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Schema):
            return NotImplemented
        return (self.attributes, self.class_index) == (other.attributes, other.class_index)

    __hash__ = Schema.__hash__


def with_spelling(
    schema: Schema,
    options: ImportOptions,
    guesses: Mapping[str, Any],
    skipped: tuple[int, ...],
    guessed_numbers: tuple[int, ...],
) -> Schema:
    """The schema, with whatever is needed to read a later file in the same way."""
    # Between semicolons a later file would be assumed to have decimal commas, so a point is kept too.
    keeps_decimal = guesses.get("decimal") == "," or guesses.get("separator") == ";"
    spelling = ImportOptions(
        missing=options.missing,
        not_missing=options.not_missing,
        decimal=guesses["decimal"] if keeps_decimal else options.decimal,
        date_order=options.date_order,
        past_years=options.past_years,
    )
    if spelling == ImportOptions() and not skipped and not guessed_numbers:
        return schema
    return SpelledSchema(schema.attributes, schema.class_index, spelling, skipped, guessed_numbers)


def training_options(schema: Schema | None) -> ImportOptions:
    """The options with which the training file was read, as far as they change what a value means."""
    return schema.spelling if isinstance(schema, SpelledSchema) else ImportOptions()


def file_columns(schema: Schema) -> list[str]:
    """The names of the training file's columns in order; empty for those that were not read."""
    names = [attribute.name for attribute in schema.attributes]
    if isinstance(schema, SpelledSchema) and schema.skipped:
        for place in schema.skipped:
            names.insert(place, "")
    elif is_numbered(schema):  # the names tell the places
        places = {int(name.removeprefix("column")) - 1: name for name in names}
        names = [places.get(place, "") for place in range(max(places, default=-1) + 1)]
    return names


def has_trained_values(like: Schema, row: list[str]) -> bool:
    """Whether the row is data: it has more labels than names of the training data, or only numbers."""
    cells = set(row) - BLANKS
    labels = {label for a in like.attributes if a.is_nominal for label in cells.intersection(a.labels)}
    return len(labels) > sum(like.find(cell) is not None for cell in cells) or all(map(is_value, cells))


def has_trained_names(like: Schema | None, row: list[str]) -> bool:
    """Whether most of its cells are names of the training data."""
    return like is not None and mostly(list(filter(None, row)), lambda cell: like.find(cell) is not None)


def has_trained_label(like: Schema | None, names: list[str] | None, row: list[str]) -> bool:
    """Whether its first cell is a word that the column had in training, as "Average" may be."""
    place = next((place for place, cell in enumerate(row) if cell), None)
    if like is None or place is None or is_value(row[place]):
        return False
    found = like.find((names[place] if names and place < len(names) else "") or numbered_name(place))
    return found is not None and row[place] in like.attributes[found].labels


def with_training_missing(options: ImportOptions, like: Schema | None) -> ImportOptions:
    """Add the training file's texts for missing and never missing, unless these options mention them.

    Two-digit years are read as in training too.
    """
    trained, mentioned = training_options(like), {*options.missing, *options.not_missing}
    return options.replace(
        past_years=options.past_years or trained.past_years,
        missing=options.missing + tuple(text for text in trained.missing if text not in mentioned),
        not_missing=options.not_missing + tuple(t for t in trained.not_missing if t not in mentioned),
    )
