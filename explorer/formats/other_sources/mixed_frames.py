"""Tables whose numbers come as numbers, but whose text may hold anything, as in JSON and SQLite.

Such text often holds dates, or numbers in quotes, so its type is decided as in a CSV file.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.core.arrays import Floats
from explorer.data.schema import Attribute
from explorer.formats.frames import read_frame
from explorer.formats.inference.column_types import TextColumn
from explorer.formats.inference.conventions import Conventions
from explorer.formats.table import Request, Table

if TYPE_CHECKING:
    import pandas as pd


def read_columns(names: Sequence[str], columns: Sequence[Sequence[Any]], request: Request) -> Table:
    """Each column holds Python's numbers, texts, truth values or None."""
    import pandas as pd

    arrays = {}
    for place, column in enumerate(columns):
        request.progress.check()
        arrays[place] = _array(column)
    return read_mixed_frame(pd.DataFrame(arrays).set_axis(list(names), axis=1), request)


def _array(column: Sequence[Any]) -> Any:
    import pandas as pd

    types = set(map(type, column)) - {type(None)}
    if types <= {int, float}:
        try:
            return pd.array(column, dtype="Int64" if types == {int} else "Float64")
        except (OverflowError, TypeError):
            pass  # IDs that are too long for an integer are kept as text
    return pd.array([None if value is None else str(value) for value in column], dtype="str")


def read_mixed_frame(frame: "pd.DataFrame", request: Request) -> Table:
    """Decide the types of the columns of text. All others keep theirs. The frame is changed."""
    import pandas as pd

    texts = {place for place, dtype in enumerate(frame.dtypes) if dtype == "str"}
    for place in texts:
        # As categories, they are taken for labels with no note, until their type is decided below.
        codes, distinct = frame.iloc[:, place].replace("", None).factorize()
        frame.isetitem(place, pd.Categorical.from_codes(codes, pd.Index(distinct)))
    table = read_frame(frame, request)
    chosen = request.receipt.options.column_choices()
    skipped = set(table.skipped)
    kept = [place for place in range(frame.shape[1]) if place not in skipped]
    for index, (place, attribute) in enumerate(zip(kept, table.attributes, strict=True)):
        if place in texts and not attribute.is_numeric and attribute.name not in chosen:
            column = _text_column(attribute, table.values[index], request)
            table.attributes[index], table.values[index] = column.typed(None, request.trained(attribute.name))
    return table


def _text_column(attribute: Attribute, codes: Floats, request: Request) -> TextColumn:
    """A missing value becomes an empty text, as in a CSV file."""
    texts = attribute.labels + ("",) * bool(np.isnan(codes).any())
    codes = np.nan_to_num(codes, nan=len(attribute.labels))
    return TextColumn(attribute.name, texts, codes.astype(np.int32), request, Conventions())
