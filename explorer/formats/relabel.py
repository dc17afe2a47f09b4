"""The import option that reads one label as another. A pair is written `COLUMN: LABEL -> NEW LABEL`."""

import dataclasses
from collections.abc import Iterable

import numpy as np

from explorer.core.errors import OptionError
from explorer.data.conform import as_labels, recode
from explorer.formats.table import Table

_ARROW = "->"


def pair_text(column: str, label: str, new_label: str) -> str:
    return f"{column}: {label} {_ARROW} {new_label}"


def relabel(table: Table, pairs: Iterable[str]) -> None:
    """A pair whose label is not in the file changes nothing, so the same options can serve many files."""
    for pair in pairs:
        # Names and labels may hold colons and arrows too, so the pair is matched against those of the file.
        places = [j for j, attribute in enumerate(table.attributes) if pair.startswith(f"{attribute.name}:")]
        if not places or _ARROW not in pair:
            form = pair_text("COLUMN", "LABEL", "NEW LABEL")
            raise OptionError(f"Cannot relabel {pair!r}: write {form!r}, with a column of the file")
        place = max(places, key=lambda j: len(table.attributes[j].name))
        attribute = table.attributes[place]
        labels, codes = as_labels(table.values[place], attribute)
        change = pair.removeprefix(f"{attribute.name}:").strip()
        renamed = tuple(_new_label(label, change) for label in labels)
        if renamed != labels:
            new_codes = {label: code for code, label in enumerate(dict.fromkeys(renamed))}
            kind = "nominal" if attribute.is_numeric else attribute.kind
            table.attributes[place] = dataclasses.replace(attribute, kind=kind, labels=tuple(new_codes))
            table.values[place] = recode(codes, np.array([new_codes[label] for label in renamed], np.float64))


def _new_label(label: str, change: str) -> str:
    """What `change`, written `LABEL -> NEW LABEL`, makes of this label."""
    rest = change.removeprefix(label.strip()).lstrip()
    is_named = change.startswith(label.strip()) and rest.startswith(_ARROW)
    return rest.removeprefix(_ARROW).strip() if is_named else label
