"""A file as blocks of whole lines in UTF-8, small enough that no step on one holds up the window."""

import codecs
import gzip
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import BinaryIO

import numpy as np

from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.formats import limits
from explorer.formats.receipt import Fix, Receipt, cited

BLOCK_BYTES = 1 << 21
GZIP_MAGIC = b"\x1f\x8b"
ENCODINGS = {
    "utf-8": "Unicode",
    "utf-16": "Unicode",
    "utf-16-le": "Unicode",
    "utf-16-be": "Unicode",
    "utf-32": "Unicode",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
    "cp949": "Korean",
}
"""The encodings that are recognised, each with its script."""
OTHER_ENCODINGS = {
    "mac-roman": "Old Macintosh",
    "cp850": "DOS",
    "koi8-r": "Unix Cyrillic",
    "euc-jp": "Unix Japanese",
}
"""The user may choose these, but they are not detected: with them, detection is wrong more often."""
_ACCENTED_WORD = re.compile(rb"[A-Za-z]{0,12}[\x80-\xff][A-Za-z\x80-\xff]{0,24}")
_NON_LATIN_WORD = re.compile(rb"[\x80-\xff]{2}")
_WESTERN_SIGN = re.compile("[€°±²µ½§]|[£¥](?![A-Za-z])".encode("cp1252"))
"""Before a letter, the bytes of £ and ¥ may be Polish letters."""
_DOS_END_MARK = b"\x1a"
_SAMPLE_BYTES = 100_000


def read_chunks(file: BinaryIO, progress: Progress, start_only: bool = False) -> list[bytes]:
    """The file's bytes, unpacked if they are gzipped."""
    size = file.seek(0, io.SEEK_END)
    limits.check_size(size)
    file.seek(0)
    packed = file.read(len(GZIP_MAGIC)) == GZIP_MAGIC
    file.seek(0)
    chunks: list[bytes] = []
    with gzip.GzipFile(fileobj=file) if packed else nullcontext(file) as stream:
        while chunk := stream.read(BLOCK_BYTES):
            chunks.append(chunk)
            share = file.tell() / max(size, 1)
            progress.report(share)
            if len(chunks) * BLOCK_BYTES > limits.MAX_BYTES / 20:
                _check_estimated_size(chunks, share)
            if start_only and len(chunks) > 1:
                break
    return chunks


def _check_estimated_size(chunks: list[bytes], share: float) -> None:
    """Refuse a vast file early. The `chunks` read so far are this `share` of it."""
    limits.check_size(len(chunks) * BLOCK_BYTES / share)
    rows = line_count(chunks[-1]) * len(chunks) / share
    values = rows + max(byte_count(chunks[-1], mark) for mark in ",;\t") * len(chunks) / share
    # This is only an estimate, so it must be well over a limit. Otherwise the exact count decides later.
    if rows > 2 * limits.MAX_ROWS or (rows and values > 2 * limits.MAX_CELLS):
        limits.check_shape(round(rows), round(values / rows))


def text_blocks(
    chunks: list[bytes], receipt: Receipt, progress: Progress, encoding: str, start_only: bool
) -> Iterator[bytes]:
    """Blocks that each end in a line feed, whatever ended the lines of the file. Empties `chunks`."""
    if not encoding:
        receipt.guesses["encoding"] = ""
        encoding = receipt.guesses["encoding"] = receipt.options.encoding or _detected_encoding(
            chunks, receipt
        )
    is_cut = start_only and bool(chunks) and len(chunks[-1]) == BLOCK_BYTES
    rest, lines = b"", 0
    try:
        for chunk in _in_utf8(chunks, encoding, is_cut, progress):
            end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r", 0, -1)) + 1
            line_end = re.search(rb"[\r\n]", chunk)
            limits.check_row(len(rest) + (line_end.start() if line_end else len(chunk)), lines + 1)
            if not end:
                rest += chunk
                continue
            block, rest = _normalize_lines(rest + memoryview(chunk)[:end], not lines), chunk[end:]
            lines += line_count(block)
            yield block
    except UnicodeError as error:
        before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        cause = f"This is not {encoding} text. Choose its encoding in the import options (--encoding)"
        raise DataError(cause, line=lines + before.count(b"\n") + 1) from None
    if rest and not is_cut:
        yield _normalize_lines(rest.removesuffix(_DOS_END_MARK) + b"\n", not lines)


def line_count(text: bytes) -> int:
    return byte_count(text, "\n")


def byte_count(text: bytes, letter: str) -> int:
    """Several times as quick as `bytes.count`, and lets other threads run."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(letter)))


def _normalize_lines(block: bytes, is_first: bool) -> bytes:
    """Make every line end in a line feed. Drop a byte order mark, and the NULs that pad some exports."""
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return (block.removeprefix(codecs.BOM_UTF8) if is_first else block).replace(b"\0", b"")


def _in_utf8(chunks: list[bytes], encoding: str, is_cut: bool, progress: Progress) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    chunks.reverse()
    while chunks:
        progress.check()
        chunk = chunks.pop()
        is_utf8 = encoding == "utf-8" and chunk.isascii() and not decoder.getstate()[0]
        yield chunk if is_utf8 else decoder.decode(chunk, not (chunks or is_cut)).encode()


def _detected_encoding(chunks: list[bytes], receipt: Receipt) -> str:
    non_ascii_chunk = next((chunk for chunk in chunks if not chunk.isascii() or b"\0" in chunk), None)
    if non_ascii_chunk is None:
        return "utf-8"
    import chardet

    # chardet reads only the start, so it is shown the lines that are not plain ASCII.
    lines = (
        [non_ascii_chunk]
        if b"\0" in non_ascii_chunk
        else [line for line in non_ascii_chunk.splitlines() if not line.isascii()]
    )
    sample = b"\n".join(lines)[:_SAMPLE_BYTES]
    candidates = [*_possible_encodings(sample), "utf-8-sig", "ascii"]
    found = chardet.detect(sample, include_encodings=candidates, compat_names=False)
    if not found["encoding"]:
        raise DataError(
            "This is a binary file, not a table. Open ARFF, delimited text, a workbook or Parquet"
        )
    encoding = codecs.lookup(found["encoding"]).name.removesuffix("-sig").replace("ascii", "utf-8")
    if not encoding.startswith("utf"):
        _note_encoding(encoding, [line for line in lines if not line.startswith(b"%")], receipt)
    return encoding


def _possible_encodings(sample: bytes) -> list[str]:
    """Other scripts have letters where Windows-1252 has £, € and °, so prices could pass for Thai."""
    if b"\0" in sample or _NON_LATIN_WORD.search(sample):
        return list(ENCODINGS)
    has_only_signs = _WESTERN_SIGN.sub(b"", sample).isascii()
    return ["utf-8", "cp1252"] if has_only_signs else ["utf-8", "cp1252", "cp1250", "cp1254", "cp1257"]


def _note_encoding(encoding: str, lines: Iterable[bytes], receipt: Receipt) -> None:
    """Warn that the encoding is a guess, and show some words as each other encoding would read them."""
    words = _ACCENTED_WORD.findall(b"\n".join(lines)[:_SAMPLE_BYTES])
    if not words:
        return
    sample = b" ".join(list(dict.fromkeys(words))[:3])
    shown = sample.decode(encoding, "replace")
    scripts = ENCODINGS | OTHER_ENCODINGS
    readings = {name: sample.decode(name, "replace") for name in scripts}
    others = [
        Fix(f"{scripts[name]}: {cited(reading)}", "encoding", name)
        for name, reading in readings.items()
        if reading != shown and "\ufffd" not in reading and not name.startswith("utf")
    ]
    text = f"Read as {ENCODINGS.get(encoding, 'legacy')} text, {encoding}"
    receipt.add(text, *others, example=cited(shown), warning=True)
