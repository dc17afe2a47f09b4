"""Tables that come with their types: pandas frames, and Parquet files."""

import datetime
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.parsing.numerals import MAX_EXACT_INTEGER
from explorer.data.schema import Attribute
from explorer.formats import limits
from explorer.formats.inference.adjustments import build_dataset, retype
from explorer.formats.inference.column_types import Column, labels_or_strings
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
    return build_dataset(read_frame(frame, request), request, "frame")


def read_parquet(file: BinaryIO, request: Request) -> Table:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise DataError("Reading Parquet needs pyarrow: pip install pyarrow, or use a CSV file") from None
    try:
        # In nanoseconds, the timestamps of Spark and Hive would overflow after the year 2262.
        parquet = pyarrow.parquet.ParquetFile(file, coerce_int96_timestamp_unit="ms")
        metadata = parquet.metadata
        limits.check_shape(metadata.num_rows, metadata.num_columns)
        limits.check_size(
            sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
        )
        batches = []
        for batch in parquet.iter_batches():
            batches.append(batch)
            request.progress.report(sum(map(len, batches)) / max(metadata.num_rows, 1) / 2)
            if request.start_only:
                break
        table = pyarrow.Table.from_batches(batches, parquet.schema_arrow).replace_schema_metadata()
        frame = table.to_pandas(types_mapper=_nullable_integer_type, date_as_object=False)
    except (pyarrow.ArrowException, ValueError) as error:
        raise DataError(
            f"This Parquet file is damaged or cut short: {' '.join(str(error).split())}"
        ) from None
    return read_frame(_as_saved(frame, parquet.schema_arrow.pandas_metadata or {}), request)


def read_frame(frame: "pd.DataFrame", request: Request) -> Table:
    limits.check_shape(*frame.shape)
    headings = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame.columns
    ]
    names = distinct_names(headings, request.receipt)
    table = Table([], np.empty(frame.shape[::-1]), class_is_open=True)
    choices, integers = request.choices(names), []
    for place, (_, series) in enumerate(frame.items()):
        request.progress.check()
        attribute, table.values[place] = _column(names[place], series, request.receipt)
        table.attributes.append(attribute)
        if series.dtype.kind in "iu" and place not in choices and not request.like:
            integers.append(names[place])
    table.guessed_numbers = frozenset(integers)
    retype(table, request)
    return table


def _as_saved(frame: "pd.DataFrame", metadata: dict[str, Any]) -> "pd.DataFrame":
    """Restore the categories and the index that pandas describes in `metadata`.

    pandas stores the index last, where it would be taken for the class. Unnamed row numbers are left out.
    """
    for column in metadata.get("columns", []):
        if column.get("pandas_type") == "categorical" and (field := column.get("field_name")) in frame:
            frame[field] = frame[field].astype("category")
    names = {column.get("field_name"): column.get("name") for column in metadata.get("columns", [])}
    for level in reversed(metadata.get("index_columns", [])):
        if isinstance(level, dict):  # a range, of which only the ends are stored
            name, values = level["name"], range(level["start"], level["stop"], level["step"])[: len(frame)]
            if name is not None and len(values) == len(frame):
                frame.insert(0, name, values, allow_duplicates=True)
        elif level in frame:
            name, stored = names.get(level), frame.pop(level)
            if name is not None or stored.dtype.kind not in "iu":
                frame.insert(0, name or "", stored, allow_duplicates=True)
    return frame


def _nullable_integer_type(arrow_type: Any) -> Any:
    """Keep integers with missing values as integers. As floats, long IDs would lose their last digits."""
    import pandas as pd

    name = str(arrow_type)
    return (
        pd.UInt64Dtype() if name.startswith("uint") else pd.Int64Dtype() if name.startswith("int") else None
    )


def _column(name: str, series: "pd.Series[Any]", receipt: Receipt) -> Column:
    """The attribute and the values for a frame's column."""
    import pandas as pd

    if isinstance(series.dtype, pd.CategoricalDtype):
        return _labelled(name, series.cat.categories, series.cat.codes.to_numpy())
    content = pd.api.types.infer_dtype(series.dropna() if series.dtype == object else series)
    if content in ("datetime64", "datetime", "date"):
        timestamps = pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy("datetime64[ms]")
        return Attribute(name, "date"), np.where(np.isnat(timestamps), np.nan, timestamps.astype(np.float64))
    if content in ("timedelta64", "timedelta", "time"):
        lengths = pd.to_timedelta(series.map(_without_zone, "ignore") if content == "time" else series)
        milliseconds = np.asarray(lengths / pd.Timedelta(milliseconds=1), np.float64)
        return Attribute(name, "date", date_format="HH:mm:ss"), milliseconds
    if content == "boolean":
        return Attribute(name, "nominal", ("False", "True")), series.to_numpy(np.float64, na_value=np.nan)
    if content in ("floating", "integer", "mixed-integer-float", "integer-na", "decimal", "empty"):
        numbers: Floats = series.to_numpy(np.float64, na_value=np.nan)
        # Long IDs are kept as labels, because floats would lose their last digits.
        is_whole = content == "integer" or (content == "decimal" and not (numbers % 1 > 0).any())
        if not (is_whole and (np.abs(numbers) >= MAX_EXACT_INTEGER).any()):
            return Attribute(name), numbers
    codes, distinct = (
        series if content in ("string", "integer") else series.map(_text, "ignore")
    ).factorize()
    attribute, column = _labelled(name, distinct, codes)
    return labels_or_strings(attribute, len(series), receipt), column


def _without_zone(time: datetime.time) -> str:
    return time.replace(tzinfo=None).isoformat()


def _text(value: Any) -> str:
    """Older programs store text as bytes, and NumPy would print only the ends of a long list."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value.tolist() if isinstance(value, np.ndarray) else value)


def _labelled(name: str, distinct: Any, codes: Any) -> Column:
    """A nominal column. Values that print alike share a label, and a code of -1 means missing."""
    positions: dict[str, int] = {}
    new_codes = [positions.setdefault(str(label), len(positions)) for label in distinct.tolist()]
    return Attribute(name, "nominal", tuple(positions)), np.array([*new_codes, np.nan])[codes]
