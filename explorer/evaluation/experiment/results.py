"""The scores that an experiment has so far."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.core.arrays import Floats
from explorer.evaluation.experiment.design import RepeatedTest
from explorer.evaluation.experiment.fold_measures import MEASURES
from explorer.evaluation.experiment.jobs import Scores

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("data", "learner", "repeat", "fold", *MEASURES)


@dataclass(frozen=True, eq=False)
class Cell:
    """One learner on one data set."""

    repeats: Mapping[int, Scores] = field(default_factory=dict)
    """The repeats that have finished, counted from 0."""
    is_numeric: bool = False
    """Whether the class is."""
    error: str = ""
    """Why the learner failed. The cell then has no scores."""

    @property
    def scores(self) -> list[Scores]:
        return [self.repeats[repeat] for repeat in sorted(self.repeats)]

    def values(self, measure: str) -> Floats:
        """The measure in each fold of each repeat, in order."""
        place = MEASURES.index(measure)
        return np.concatenate([np.empty(0), *(each.measures[:, place] for each in self.scores)])


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    data_names: tuple[str, ...]
    learner_names: tuple[str, ...]
    test: RepeatedTest
    cells: Mapping[tuple[int, int], Cell] = field(default_factory=dict)
    """By the places of the data set and the learner. A cell that has not started is absent."""
    resumed: int = 0
    """How many jobs had their scores from an earlier attempt."""
    notes: tuple[str, ...] = ()
    """What the reader guessed about each file."""

    def __repr__(self) -> str:
        return f"<Results of {len(self.data_names)} data sets × {len(self.learner_names)} learners>"

    def cell(self, row: int, column: int) -> Cell:
        return self.cells.get((row, column)) or Cell()

    def is_finished(self, row: int, column: int) -> bool:
        return len(self.cell(row, column).repeats) == self.test.repeats

    @property
    def is_complete(self) -> bool:
        """Whether every cell has finished or failed."""
        ended = sum(bool(cell.error) or self.is_finished(*place) for place, cell in self.cells.items())
        return ended == len(self.data_names) * len(self.learner_names)

    @property
    def failures(self) -> dict[tuple[str, str], str]:
        """The message of each failed cell, by the names of its data set and learner."""
        return {
            (self.data_names[row], self.learner_names[column]): cell.error
            for (row, column), cell in sorted(self.cells.items())
            if cell.error
        }

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """A row of COLUMNS for each fold. Repeats and folds are counted from 1."""
        for (row, column), cell in sorted(self.cells.items()):
            for repeat in sorted(cell.repeats):
                for fold, measures in enumerate(cell.repeats[repeat].measures.tolist(), 1):
                    yield self.data_names[row], self.learner_names[column], repeat + 1, fold, *measures

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows(), columns=list(COLUMNS))
