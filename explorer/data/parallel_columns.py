"""Going over the columns of a table on all cores, in pieces small enough to stop between."""

import itertools
from collections.abc import Callable
from typing import TypeVar

from explorer.core.progress import Progress
from explorer.core.system.threads import blocks, parallel_map

Result = TypeVar("Result")

_CELLS_IN_A_PIECE = 1 << 18


def over_columns(
    work: Callable[[slice], Result], columns: int, rows: int, progress: Progress
) -> list[Result]:
    """`work` of each of some slices that cover the columns, in order."""
    pieces = blocks(columns, max(1, _CELLS_IN_A_PIECE // max(rows, 1)))
    finished = itertools.count(1)

    def reported(piece: slice) -> Result:
        progress.check()
        result = work(piece)
        progress.report(next(finished) / len(pieces))
        return result

    return parallel_map(reported, pieces)
