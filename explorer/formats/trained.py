"""How a file spelled its values, kept in its schema, so that a model reads later files in the same way."""

from dataclasses import dataclass

from explorer.data.schema import Schema
from explorer.formats.options import ImportOptions


@dataclass(frozen=True, eq=False)
class SpelledSchema(Schema):
    """Equal to a plain Schema with the same attributes and class: the values that it describes are too."""

    spelling: ImportOptions
    """The options that change what a value means. Those of layout may differ from file to file."""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Schema):
            return NotImplemented
        return (self.attributes, self.class_index) == (other.attributes, other.class_index)

    __hash__ = Schema.__hash__


def with_spelling(schema: Schema, options: ImportOptions, guessed_decimal: str | None) -> Schema:
    spelling = ImportOptions(
        missing=options.missing,
        not_missing=options.not_missing,
        decimal="," if guessed_decimal == "," else options.decimal,
        date_order=options.date_order,
    )
    if spelling == ImportOptions():
        return schema
    return SpelledSchema(schema.attributes, schema.class_index, spelling)


def spelling_of(schema: Schema | None) -> ImportOptions:
    return schema.spelling if isinstance(schema, SpelledSchema) else ImportOptions()


def with_trained_gaps(options: ImportOptions, like: Schema | None) -> ImportOptions:
    """What was missing in training, or never missing, is so again, unless these options mention it."""
    trained, mentioned = spelling_of(like), {*options.missing, *options.not_missing}
    return options.replace(
        missing=options.missing + tuple(text for text in trained.missing if text not in mentioned),
        not_missing=options.not_missing + tuple(t for t in trained.not_missing if t not in mentioned),
    )
