"""Tables that come with their types: pandas frames, and Parquet files."""

from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.formats import limits
from explorer.formats.adjusting import finished, retype
from explorer.formats.columns import Column, as_class, labels_or_strings
from explorer.formats.options import ImportOptions
from explorer.formats.receipt import Receipt
from explorer.formats.table import Request, Table, distinct_names

if TYPE_CHECKING:
    import pandas as pd

PARQUET_MAGIC = b"PAR1"


def from_pandas(frame: "pd.DataFrame", **options: Any) -> Dataset:
    """The frame's columns, but not its index. `options` are those of ImportOptions that concern columns."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise DataError(f"from_pandas takes a DataFrame, not a {type(frame).__name__}")
    request = Request(Receipt(ImportOptions(**options)), Progress())
    return finished(read_frame(frame, request), request, "frame")


def read_parquet(file: BinaryIO, request: Request) -> Table:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise DataError("Reading Parquet needs pyarrow: pip install pyarrow, or use a CSV file") from None
    try:
        parquet = pyarrow.parquet.ParquetFile(file)
        about = parquet.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        limits.check_size(
            sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        )
        batches = []
        for batch in parquet.iter_batches():
            batches.append(batch)
            request.progress.report(sum(map(len, batches)) / max(about.num_rows, 1) / 2)
            if request.start_only:
                break
        table = pyarrow.Table.from_batches(batches, parquet.schema_arrow).replace_schema_metadata()
        table = table.select(_index_first(parquet.schema_arrow))
        frame = table.to_pandas(types_mapper=_whole_numbers_with_gaps, date_as_object=False)
    except (pyarrow.ArrowException, ValueError) as error:
        raise DataError(
            f"This Parquet file is damaged or cut short: {' '.join(str(error).split())}"
        ) from None
    return read_frame(frame, request)


def read_frame(frame: "pd.DataFrame", request: Request) -> Table:
    limits.check_shape(*frame.shape)
    headings = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    names = distinct_names(headings, request.receipt)
    table = Table([], np.empty(frame.shape[::-1]))
    is_last_open = len(names) - 1 not in request.choices(names) and not request.like
    for place, (_, series) in enumerate(frame.items()):
        request.progress.check()
        attribute, column = _column(names[place], series, request.receipt)
        if place == len(names) - 1 and is_last_open and series.dtype.kind in "iu" and attribute.is_numeric:
            attribute, column = as_class(names[place], column, (), request.receipt) or (attribute, column)
        table.attributes.append(attribute)
        table.values[place] = column
    retype(table, request)
    return table


def _index_first(schema: Any) -> list[int]:
    """pandas stores its index last, where it would be taken for the class. One with no name is left out."""
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    places = [place for place, name in enumerate(schema.names) if not name.startswith("__index_level_")]
    return sorted(places, key=lambda place: schema.names[place] not in index)


def _whole_numbers_with_gaps(arrow_type: Any) -> Any:
    """Otherwise they would become floats, and a long ID would lose its last digits."""
    import pandas as pd

    return {"int64": pd.Int64Dtype(), "uint64": pd.UInt64Dtype()}.get(str(arrow_type))


def _column(name: str, series: "pd.Series[Any]", receipt: Receipt) -> Column:
    import pandas as pd

    if isinstance(series.dtype, pd.CategoricalDtype):
        return _labelled(name, series.cat.categories, series.cat.codes.to_numpy())
    content = pd.api.types.infer_dtype(series)
    if content in ("datetime64", "datetime", "date"):
        moments = pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy("datetime64[ms]")
        return Attribute(name, "date"), np.where(np.isnat(moments), np.nan, moments.astype(np.float64))
    if content in ("timedelta64", "timedelta"):
        return _column(name, pd.to_timedelta(series).dt.total_seconds(), receipt)
    if content == "boolean":
        return Attribute(name, "nominal", ("False", "True")), series.to_numpy(np.float64, na_value=np.nan)
    if content in ("floating", "integer", "mixed-integer-float", "integer-na", "decimal", "empty"):
        numbers: Floats = series.to_numpy(np.float64, na_value=np.nan)
        if content != "integer" or not (np.abs(numbers) >= 2**53).any():
            return Attribute(name), numbers
    codes, distinct = (series if content in ("string", "integer") else series.map(str, "ignore")).factorize()
    attribute, column = _labelled(name, distinct, codes)
    return labels_or_strings(attribute, len(series), receipt), column


def _labelled(name: str, distinct: Any, codes: Any) -> Column:
    positions: dict[str, int] = {}
    new_codes = [positions.setdefault(str(label), len(positions)) for label in distinct.tolist()]
    return Attribute(name, "nominal", tuple(positions)), np.array([*new_codes, np.nan])[codes]
