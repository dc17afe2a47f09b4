"""Tables of text for tests."""

import dataclasses
import functools

import explorer
from explorer.core.system.files import resource
from explorer.data.schema import Schema
from tests.support import table


@functools.cache
def messages():
    return explorer.load(resource("lessons", "messages.arff"))


def with_text(columns, weights=None):
    """As `table`, but a column whose name starts with "text" is a string attribute."""
    data = table(columns, weights)
    attributes = [
        dataclasses.replace(a, kind="string") if a.name.startswith("text") else a for a in data.attributes
    ]
    return data.with_schema(Schema.with_last_as_class(tuple(attributes)))
