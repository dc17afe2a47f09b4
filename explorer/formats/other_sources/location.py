"""Where a file lies: on disk, or in a zip archive. Some formats need a second file from beside the first."""

import io
import zipfile
from pathlib import Path
from typing import BinaryIO, cast

from explorer.core.progress import Progress
from explorer.formats import limits
from explorer.formats.encoding import BLOCK_BYTES, read_chunks, text_blocks
from explorer.formats.table import Request

Location = Path | zipfile.Path


def size_of(file: Location) -> int:
    """In bytes, once it is taken out of any zip archive."""
    return file.stat().st_size if isinstance(file, Path) else file.root.getinfo(file.at).file_size


def opened(file: Location, progress: Progress) -> BinaryIO:
    """A stream in which readers can seek. A pipe or a zipped file is copied into memory for that."""
    limits.check_size(size_of(file))
    stream = cast(BinaryIO, file.open("rb"))
    if isinstance(file, Path) and stream.seekable():
        return stream
    copy = io.BytesIO()
    with stream:
        while chunk := stream.read(BLOCK_BYTES):
            progress.check()
            limits.check_size(copy.tell())
            copy.write(chunk)
    copy.seek(0)
    return copy


def text_of(file: Location, request: Request) -> str:
    """The whole text of a file, with a line feed after each line."""
    progress = request.progress.split([0, 1])[0]  # it can be stopped, but does not move the bar
    with opened(file, progress) as stream:
        chunks = read_chunks(stream, progress)
    return b"".join(text_blocks(chunks, request.receipt, progress, "", False)).decode()


def first_beside(file: Location, *names: str) -> Location | None:
    """The first of the files with these names that lies in the same folder."""
    folder = cast(Location, file.parent)
    return next((found for name in names if (found := folder / name).is_file()), None)


def visible(folder: Location) -> list[Location]:
    """What a folder holds, in order of name, without the files that operating systems leave there."""
    return sorted((each for each in folder.iterdir() if not is_hidden(each.name)), key=lambda each: each.name)


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db", "desktop.ini")
