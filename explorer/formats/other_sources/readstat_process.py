"""Running pyreadstat in a process of its own.

A damaged file can crash its C code, which would take the window and all unsaved work with it. A process can
also be stopped at any moment. The two processes exchange a job and a result through a temporary folder.
"""

import contextlib
import datetime
import io
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.core.system.installation import own_command
from explorer.formats import limits

_JOB, _RESULT = "job", "result"
_SECONDS_PER_CHECK = 0.02


class Job(NamedTuple):
    reader: str
    """The function of pyreadstat that reads the file."""
    file: Path | bytes
    """Its path, or its content."""
    catalogue: bytes
    """The content of SAS's file of value labels, if there is one."""
    encoding: str
    max_rows: int
    """0 reads them all."""


class Variable(NamedTuple):
    """A column, in the packages' own word."""

    name: str
    values: Any
    """An array of numbers or dates, or a list of texts."""
    labels: dict[Any, str]
    """The label of each code that has one. A code is a number or a text."""


class Unreadable(Exception):
    """pyreadstat refused the file, or crashed on it."""


def read_variables(job: Job, progress: Progress) -> list[Variable]:
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, _JOB).write_bytes(pickle.dumps(job))
        nothing = subprocess.DEVNULL
        command = [*own_command(), "--readstat", folder]
        process = subprocess.Popen(
            command, stdin=nothing, stdout=nothing, stderr=nothing, creationflags=flags
        )
        try:
            while process.poll() is None:
                progress.check()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(_SECONDS_PER_CHECK)
        finally:
            process.kill()
            process.wait()
        if process.returncode:
            raise Unreadable("its reader broke down")
        with Path(folder, _RESULT).open("rb") as file:
            result = pickle.load(file)
    if isinstance(result, Exception):
        raise result
    return result


def work(folder: str) -> int:
    """What the other process does."""
    result: list[Variable] | Exception
    try:
        result = _variables(pickle.loads(Path(folder, _JOB).read_bytes()))
    except DataError as error:
        result = error
    except Exception as error:  # a damaged file raises errors of many kinds
        result = Unreadable(" ".join(str(error).split()) or type(error).__name__)
    with Path(folder, _RESULT).open("wb") as file:
        pickle.dump(result, file)
    return 0


def _variables(job: Job) -> list[Variable]:
    import pyreadstat

    def read(**settings: Any) -> Any:
        if job.encoding and job.reader != "read_por":
            settings["encoding"] = job.encoding
        with job.file.open("rb") if isinstance(job.file, Path) else io.BytesIO(job.file) as stream:
            return getattr(pyreadstat, job.reader)(stream, output_format="dict", **settings)

    _, metadata = read(metadataonly=True)
    limits.check_shape(metadata.number_rows or 0, metadata.number_columns, limits.MAX_SHEET_CELLS)
    columns, metadata = read(row_limit=job.max_rows)
    label_sets = metadata.value_labels
    if job.catalogue:
        label_sets = pyreadstat.read_sas7bcat(io.BytesIO(job.catalogue), output_format="dict")[1].value_labels
    return [
        Variable(
            name or "",
            _array(values, metadata.readstat_variable_types[name]),
            label_sets.get(metadata.variable_to_label.get(name), {}),
        )
        for name, values in columns.items()
    ]


def _array(values: list[Any], stored_type: str) -> Any:
    """The values as the package shows them."""
    first = next((value for value in values if value is not None), 0)
    if isinstance(first, datetime.date):
        return np.array(values, "datetime64[ms]")
    if isinstance(first, str | datetime.time):
        return ["" if value is None else str(value) for value in values]
    if stored_type != "float":
        return np.array(values, np.float64)
    # These have 32 bits, so 1.7 would become 1.7000000477.
    distinct, codes = np.unique(np.array(values, np.float32), return_inverse=True)
    return distinct.astype(str).astype(np.float64)[codes]
