"""What a user can tell the reader, instead of leaving it to guess."""

from dataclasses import dataclass

from explorer.core.parameters import Configurable, parameter


@dataclass(frozen=True)
class ImportOptions(Configurable):
    title = "Import options"
    summary = "How a file is read. Whatever is left open is worked out from the file."

    encoding: str = parameter("", "encoding", "--encoding", "Encoding", "Such as utf-8 or windows-1252.")
