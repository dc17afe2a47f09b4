"""Finding the attributes that a formula names: by name or, as Weka does, as a1, ATT1 or CLASS."""

import difflib
import re

from explorer.data.schema import Schema
from explorer.filters.formulas.syntax import Formula, Node, abridged, written_name

POSITION = re.compile(r"(?:a|att)([0-9]{1,10})", re.IGNORECASE)
_MAX_COMPARED = 2000
"""The number of names among which a close spelling is looked for."""


def find_inputs(formula: Formula, schema: Schema) -> list[int]:
    """The attribute for each of `formula.names`. Raises FormulaError if there is none."""
    return list({node.words[0]: _find(formula, node, schema) for node in formula.mentions}.values())


def _find(formula: Formula, node: Node, schema: Schema) -> int:
    (word,) = node.words
    if (index := schema.find(word)) is not None:
        return index
    if word == "CLASS":
        return schema.chosen_class
    if position := POSITION.fullmatch(word):
        count = len(schema.attributes)
        if not 1 <= int(position[1]) <= count:
            raise formula.error(node, f"There is no {word}: the attributes are numbered from 1 to {count}")
        return int(position[1]) - 1
    names = [attribute.name for attribute in schema.attributes[:_MAX_COMPARED]]
    # A name such as wage-increase is read as a subtraction, unless it is in square brackets.
    unbracketed = [
        name for name in names if name.startswith(word) and formula.text.startswith(name, node.start)
    ]
    close = unbracketed or difflib.get_close_matches(word, names, n=1)
    advice = f"Did you mean {written_name(close[0])}?" if close else 'A text is written "in quotes"'
    raise formula.error(node, f"There is no attribute named {abridged(word)}. {advice}")
