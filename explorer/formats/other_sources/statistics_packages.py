"""The data files of SPSS, Stata and SAS. Codes that have value labels are read as those labels."""

import collections
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from explorer.core.errors import DataError
from explorer.core.text.number_format import plain
from explorer.formats.other_sources.location import Location, first_beside, opened
from explorer.formats.other_sources.mixed_frames import read_mixed_frame
from explorer.formats.other_sources.readstat_process import Job, Unreadable, Variable, read_variables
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
    import pandas as pd

    request.receipt.guesses["encoding"] = ""
    job = Job(
        package.reader,
        file if isinstance(file, Path) and file.is_file() else stream.read(),
        _sas_catalogue(file, request) if package.name == "SAS" else b"",
        request.receipt.options.encoding,
        _PREVIEW_ROWS * request.start_only,
    )
    try:
        variables = read_variables(job, request.progress)
    except Unreadable as error:
        raise DataError(
            f"This {package.name} file cannot be read ({error}). It may be damaged or cut short, "
            "or its encoding may need choosing (--encoding)"
        ) from None
    columns = {}
    for done, variable in enumerate(variables):
        request.progress.report(done / len(variables))
        series = _series(variable)
        columns[variable.name] = _with_labels(series, variable.labels, request) if variable.labels else series
    return read_mixed_frame(pd.DataFrame(columns), request)


def _sas_catalogue(file: Location, request: Request) -> bytes:
    """SAS keeps value labels in a second file."""
    catalogue = first_beside(file, f"{file.stem}.sas7bcat", "formats.sas7bcat")
    if catalogue is None:
        return b""
    request.receipt.add(f"Value labels are those of {catalogue.name}")
    with opened(catalogue, request.progress) as stream:
        return stream.read()


def _series(variable: Variable) -> "pd.Series[Any]":
    """The packages store even whole numbers as floats. As integers, they may be taken for a nominal class."""
    import pandas as pd

    series = pd.Series(variable.values, name=variable.name)
    if series.dtype.kind != "f":
        return series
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
