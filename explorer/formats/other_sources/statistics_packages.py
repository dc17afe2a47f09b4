"""The data files of SPSS, Stata and SAS. Codes that have value labels are read as those labels."""

import collections
import datetime
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import numpy as np

from explorer.core.errors import DataError
from explorer.core.text.number_format import plain
from explorer.formats import limits
from explorer.formats.other_sources.location import Location, first_beside, opened
from explorer.formats.other_sources.mixed_frames import read_mixed_frame
from explorer.formats.receipt import Fix, listed
from explorer.formats.table import Request, Table

if TYPE_CHECKING:
    import pandas as pd

ValueLabels = Mapping[Any, str]
"""The label of each code. A code is a number or a text."""


class Package(NamedTuple):
    name: str
    start: re.Pattern[bytes]
    reader: str
    """The function of pyreadstat that reads it."""


_PACKAGES = (
    Package("SPSS", re.compile(rb"\$FL[23]"), "read_sav"),
    Package("SPSS", re.compile(rb".{0,200}?ASCII SPSS PORT FILE", re.DOTALL), "read_por"),
    Package("Stata", re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"), "read_dta"),
    Package("SAS", re.compile(rb"\0{12}\xc2\xea\x81\x60"), "read_sas7bdat"),
    Package("SAS", re.compile(rb"HEADER RECORD\*{7}LIB"), "read_xport"),
)
_PREVIEW_ROWS = 2000
_MAX_UNLABELLED = 10
"""With more codes than this that have no label, a column is a quantity, such as age with 99 for "refused"."""


def find_package(start: bytes) -> Package | None:
    return next((package for package in _PACKAGES if package.start.match(start)), None)


def read_package(stream: BinaryIO, package: Package, file: Location, request: Request) -> Table:
    import pyreadstat

    reader, encoding = getattr(pyreadstat, package.reader), request.receipt.options.encoding
    settings = {"encoding": encoding} if encoding and package.reader != "read_por" else {}
    request.receipt.guesses["encoding"] = ""
    try:
        _, metadata = reader(stream, metadataonly=True, **settings)
        limits.check_shape(metadata.number_rows or 0, metadata.number_columns)
        stream.seek(0)
        frame, metadata = reader(stream, row_limit=_PREVIEW_ROWS * request.start_only, **settings)
        label_sets = _sas_formats(file, request) if package.name == "SAS" else metadata.value_labels
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise DataError(
            f"This {package.name} file cannot be read ({error}). It may be damaged or cut short, "
            "or its encoding may need choosing (--encoding)"
        ) from None
    for done, name in enumerate(frame):
        request.progress.report(done / frame.shape[1])
        series = _as_shown(frame[name], metadata.readstat_variable_types[name])
        labels = label_sets.get(metadata.variable_to_label.get(name))
        frame[name] = _with_labels(series, labels, request) if labels else series
    return read_mixed_frame(frame, request)


def _sas_formats(file: Location, request: Request) -> Mapping[str, ValueLabels]:
    """SAS keeps value labels in a second file, the catalogue."""
    import pyreadstat

    catalogue = first_beside(file, f"{file.stem}.sas7bcat", "formats.sas7bcat")
    if catalogue is None:
        return {}
    request.receipt.add(f"Value labels are those of {catalogue.name}")
    with opened(catalogue, request.progress) as stream:
        return pyreadstat.read_sas7bcat(stream)[1].value_labels


def _as_shown(series: "pd.Series[Any]", stored_type: str) -> "pd.Series[Any]":
    """The values as the package shows them. It stores even whole numbers as floats."""
    if series.dtype == object and isinstance(next(iter(series.dropna()), None), datetime.time):
        return series.astype("str")
    series = series.infer_objects()
    if series.dtype.kind != "f":
        return series
    if stored_type == "float":  # it has 32 bits, so 1.7 would become 1.7000000477
        distinct, codes = np.unique(series.to_numpy(np.float32), return_inverse=True)
        series = series.copy()
        series[:] = distinct.astype(str).astype(np.float64)[codes]
    known = series.dropna()
    return series.astype("Int64") if ((known % 1 == 0) & (known.abs() < 2**31)).all() else series


def _with_labels(series: "pd.Series[Any]", labels: ValueLabels, request: Request) -> Any:
    """The codes as labels in their own order, unless the column is a quantity or is wanted as numbers."""
    import pandas as pd

    name, receipt = str(series.name), request.receipt
    codes = sorted(code for code in series.dropna().unique().tolist() if code != "")
    labelled = [code for code in codes if code in labels]
    trained = request.trained(name)
    wanted = receipt.options.column_choices().get(name) or (trained.kind if trained else "")
    if wanted in ("numeric", "date", "leave_out") or not labelled:
        return series
    if not wanted and series.dtype.kind in "if" and len(codes) - len(labelled) > _MAX_UNLABELLED:
        _note_labelled_numbers(name, {code: labels[code] for code in labelled}, request)
        return series
    if not wanted:
        fixes = [Fix("Read the codes", "numeric")] * (series.dtype.kind in "if")
        receipt.add("codes read as their value labels", *fixes, column=name)
    uses = collections.Counter(labels.values())
    texts = [
        _code_text(code)
        if code not in labels
        else labels[code] + f" ({_code_text(code)})" * (uses[labels[code]] > 1)
        for code in codes
    ]
    return pd.Categorical(series.map(dict(zip(codes, texts, strict=True))), list(dict.fromkeys(texts)))


def _note_labelled_numbers(name: str, labels: ValueLabels, request: Request) -> None:
    """Such numbers are usually codes for a missing value."""
    as_missing = {f"{name}: {_code_text(code)}": code for code in labels}
    if remaining := {t: code for t, code in as_missing.items() if t not in request.receipt.options.missing}:
        meanings = listed([f"{_code_text(code)} is {labels[code]}" for code in remaining.values()])
        fixes = (
            Fix("They mean missing", "missing", tuple(remaining)),
            Fix("Read as labels", "nominal", (name,)),
        )
        text = f"{name}: read as numbers, though some have a label"
        request.receipt.add(text, *fixes, example=meanings, warning=True)


def _code_text(code: Any) -> str:
    return plain(code) if isinstance(code, float) else str(code)
