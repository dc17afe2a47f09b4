"""Some of Weka's learners mix the text of one training row into their seed. This gives the same numbers."""

import math
import re

from explorer.core.random import Generator, generator, java_hash, next_below
from explorer.core.text.number_format import short
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute

_ESCAPED = re.compile(r"""[\\'"%\n\r\t]""")
_ESCAPES = {"\n": "n", "\r": "r", "\t": "t"}


def generator_from_row(data: Dataset, seed: int) -> Generator:
    row = data.take([next_below(generator(seed), len(data))]).values[:, 0].tolist()
    if data.store.is_sparse:
        entries = (f"{j} {_token(data.attributes[j], value)}" for j, value in enumerate(row) if value != 0)
        text = f"{{{','.join(entries)}}}"
    else:
        text = ",".join(map(_token, data.attributes, row))
    return generator(java_hash(text) + seed)


def _token(attribute: Attribute, value: float) -> str:
    """A value as Weka writes it. Our ARFF writer keeps more digits and quotes more labels."""
    if math.isnan(value):
        return "?"
    if attribute.kind == "numeric":
        return short(value, 6)
    text = _ESCAPED.sub(lambda found: "\\" + _ESCAPES.get(found[0], found[0]), attribute.text(value))
    return f"'{text}'" if text in ("", "?") or re.search(r"[\\{}, ]", text) else text
