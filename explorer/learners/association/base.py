"""The base class of the results that the Associate tab and the command show."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from explorer.core.arrays import Bools
from explorer.core.progress import Progress
from explorer.core.stored import Stored
from explorer.core.system.files import replacing
from explorer.core.system.outputs import check_csv_output
from explorer.core.system.threads import blocks
from explorer.core.text.number_format import plain
from explorer.data.dataset import Dataset
from explorer.formats.writing import write_rows

if TYPE_CHECKING:
    import pandas as pd

BLOCK = 5_000
"""How many entries Python code handles between two checks for Stop."""


@dataclass(frozen=True, eq=False)
class Findings(Stored, ABC):
    """A ranked list of entries, such as rules or nodes, each of which is about some rows of the data."""

    notes: tuple[str, ...]
    """How the data was understood, and anything else that a reader would not expect."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __str__(self) -> str: ...

    @property
    @abstractmethod
    def figures(self) -> list[str]:
        """A few phrases that summarise the result, the most important first."""

    @abstractmethod
    def facts(self) -> dict[str, Any]:
        """The public attributes, as plain values under their own names."""

    @abstractmethod
    def columns(self) -> Mapping[str, Sequence[str] | NDArray[Any]]:
        """The entries as a table, best first."""

    @abstractmethod
    def search(self, words: Sequence[str]) -> Bools:
        """The entries that mention every one of the words, in any letter case."""

    @abstractmethod
    def rows(self, data: Dataset, entries: Sequence[int], progress: Progress | None = None) -> Bools:
        """The rows that support any of these entries. `data` is the data in which they were found."""

    def to_pandas(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.columns())

    def save(self, path: Path | str, progress: Progress | None = None) -> None:
        """The table of entries, as CSV."""
        progress, columns = progress or Progress(), self.columns()
        check_csv_output(path)
        with replacing(path) as file:
            write_rows(file, [list(columns)])
            for block in blocks(len(self), BLOCK):
                progress.report(block.start / len(self))
                cells = [
                    [c if isinstance(c, str) else plain(c) for c in each[block]] for each in columns.values()
                ]
                write_rows(file, zip(*cells, strict=True))
