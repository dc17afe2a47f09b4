"""The container: a zip of one JSON document and the arrays that it lists, with a kind and a version."""

import io
import json
import math
import operator
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

import explorer
from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require
from explorer.core.system.files import replacing
from explorer.core.system.threads import blocks
from explorer.persistence.decoding import Decoder
from explorer.persistence.encoding import Encoder
from explorer.persistence.migrations import current_version, migrate

Content = TypeVar("Content", bound=Stored)

MOST_JSON_BYTES = 256 << 20
MOST_ARRAY_BYTES = 4 << 30

_HEADER, _CONTENTS = "fantail.json", "contents.json"
_MOST_HEADER_BYTES = 4096
_CHUNK_BYTES = 1 << 19
_MOST_DEFLATED_BYTES = 4 << 20
"""Larger members are stored as they are: deflating a large table takes thirty times as long as writing it."""
_DTYPES = (
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    "float32",
    "float64",
)
# What zipfile, json and a `validate` raise when they meet a part that is missing or malformed.
_SYMPTOMS_OF_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, AttributeError,
    ArithmeticError, RuntimeError,
)  # fmt: skip


def write_archive(path: Path | str, kind: str, content: Stored, progress: Progress | None = None) -> None:
    """`kind` is a noun such as "model"."""
    progress = progress or Progress()
    encoder = Encoder(progress)
    encoder.encode(content, {})
    header = {"kind": kind, "version": current_version(), "written_by": f"Fantail {explorer.__version__}"}
    contents = {"arrays": [_description(array) for array in encoder.arrays], "objects": encoder.objects}
    members = {_HEADER: _json(header), _CONTENTS: _json(contents)}
    if len(members[_CONTENTS]) > MOST_JSON_BYTES:
        raise DataError(f"the {kind} has over {MOST_JSON_BYTES >> 20} MB of names and labels", path=path)
    if sum(array.nbytes for array in encoder.arrays) > MOST_ARRAY_BYTES:
        raise DataError(
            f"the {kind} is larger than the {MOST_ARRAY_BYTES >> 30} GB that a file holds", path=path
        )
    for number, array in enumerate(encoder.arrays):
        members[_array_name(number)] = _bytes_of(np.ascontiguousarray(array, array.dtype.newbyteorder("<")))
    parts = progress.split([len(member) for member in members.values()])
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", compresslevel=1) as archive,
    ):
        for (name, member), part in zip(members.items(), parts, strict=True):
            is_small = len(member) <= _MOST_DEFLATED_BYTES
            archive.compression = zipfile.ZIP_DEFLATED if is_small else zipfile.ZIP_STORED
            with archive.open(name, "w", force_zip64=len(member) > 1 << 30) as stream:
                for block in blocks(len(member), _CHUNK_BYTES):
                    stream.write(member[block])
                    part.report(block.stop / len(member))


def read_archive(
    path: Path | str, kind: str, owner: type[Content], progress: Progress | None = None
) -> Content:
    """Raises DataError unless the file is a whole and valid one of this kind."""
    reading, building = (progress or Progress()).split([4, 1])
    with refusing_damage(path, kind):
        with Path(path).open("rb") as file, _opened(file, kind) as archive:
            version = _version(_read_json(archive, _HEADER, _MOST_HEADER_BYTES), kind)
            contents = _read_json(archive, _CONTENTS, MOST_JSON_BYTES)
            arrays = _read_arrays(archive, contents["arrays"], reading)
        migrate(version, contents["objects"], arrays)
        content = Decoder(arrays, building).build(contents["objects"])
        if not isinstance(content, owner):
            raise DataError(f"the file is damaged: it holds no {kind}")
        return content


@contextmanager
def refusing_damage(path: Path | str, kind: str) -> Iterator[None]:
    """Whatever goes wrong while a file's contents are built becomes a DataError of one line that names it."""
    try:
        yield
    except DataError as error:
        raise DataError(error.cause, path=path) from error
    except OSError as error:
        raise DataError(f"cannot be read: {error.strerror or error}", path=path) from error
    except MemoryError as error:
        raise DataError(f"there is not enough free memory for this {kind}", path=path) from error
    except _SYMPTOMS_OF_DAMAGE as error:
        raise DataError(f"the file is damaged: {' '.join(str(error).split())[:200]}", path=path) from error


def archive_kind(path: Path | str) -> str | None:
    """What a file says that it holds, whatever its name; None if it is not one of ours."""
    try:
        with zipfile.ZipFile(path) as archive:
            return str(_read_json(archive, _HEADER, _MOST_HEADER_BYTES)["kind"])
    except (OSError, *_SYMPTOMS_OF_DAMAGE):
        return None


def _opened(file: IO[bytes], kind: str) -> zipfile.ZipFile:
    if file.read(2) == b"PK" and _HEADER in (archive := zipfile.ZipFile(file)).namelist():
        return archive
    raise DataError(f"this is not a Fantail {kind} file")


def _version(header: dict[str, Any], kind: str) -> int:
    if header["kind"] != kind:
        raise DataError(f"this file holds a {header['kind']!r}, not a {kind}")
    version = operator.index(header["version"])
    if not 1 <= version <= current_version():
        raise DataError(
            f"this {kind} is in version {version} of the format, and this Fantail reads up to "
            f"version {current_version()}: open it with a newer Fantail"
        )
    return version


def _member(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    member = archive.getinfo(name)
    # zipfile would expand the other methods all at once, however little was asked for.
    require(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), f"{name} is oddly compressed")
    return member


def _read_json(archive: zipfile.ZipFile, name: str, most_bytes: int) -> Any:
    member = _member(archive, name)
    require(member.file_size <= most_bytes, f"{name} would expand to {member.file_size:,} bytes")
    with archive.open(member) as stream:
        return json.loads(stream.read(member.file_size))


def _read_arrays(archive: zipfile.ZipFile, descriptions: list[Any], progress: Progress) -> list[NDArray[Any]]:
    members = [_member(archive, _array_name(number)) for number in range(len(descriptions))]
    sizes = [member.file_size for member in members]
    require(sum(sizes) <= MOST_ARRAY_BYTES, f"its arrays would expand to {sum(sizes):,} bytes")
    return [
        _read_array(archive, *task) for task in zip(members, descriptions, progress.split(sizes), strict=True)
    ]


def _read_array(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, description: dict[str, Any], progress: Progress
) -> NDArray[Any]:
    require(description["dtype"] in _DTYPES, f"{member.filename} is not an array of numbers")
    dtype, shape = np.dtype(description["dtype"]), [operator.index(side) for side in description["shape"]]
    require(math.prod(shape) * dtype.itemsize == member.file_size, f"{member.filename} has the wrong size")
    array = np.empty(shape, dtype.newbyteorder("<"))
    raw = _bytes_of(array)
    with archive.open(member) as stream:
        for block in blocks(len(raw), _CHUNK_BYTES):
            raw[block] = stream.read(block.stop - block.start)
            progress.report(block.stop / len(raw))
    array = np.asarray(array.view(np.uint8) != 0) if dtype.kind == "b" else array.astype(dtype, copy=False)
    # Kernels are compiled for each writability, and those for the model as it was fitted are in the cache.
    array.flags.writeable = bool(description["writable"])
    return array


def _description(array: NDArray[Any]) -> dict[str, Any]:
    return {"dtype": array.dtype.name, "shape": array.shape, "writable": array.flags.writeable}


def _array_name(number: int) -> str:
    return f"arrays/{number}"


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def _json(value: Any) -> memoryview:
    # In pieces, since `dumps` would hold the GIL, and so the window, for as long as a million labels take.
    pieces = json.JSONEncoder(allow_nan=False, separators=(",", ":")).iterencode(value)
    text = io.BytesIO()
    text.writelines(piece.encode() for piece in pieces)
    return text.getbuffer()
