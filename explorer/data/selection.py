"""The rows that the user has selected, which every view highlights."""

from dataclasses import dataclass, field

import numpy as np

from explorer.core.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Selection:
    row_ids: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    origin: object = None
    """The view that made it, which need not redraw what it already shows."""

    def __len__(self) -> int:
        return len(self.row_ids)

    def among(self, row_ids: Ints) -> Bools:
        """Which of these rows are selected."""
        if len(self) == 0 or len(row_ids) == 0:
            return np.zeros(len(row_ids), bool)
        chosen = np.zeros(max(self.row_ids.max(), row_ids.max()) + 1, bool)
        chosen[self.row_ids] = True
        return chosen[row_ids]
