"""The columns and the rows that the checks look at."""

import re
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.evaluation.protocols import find_column
from explorer.evaluation.testbed import Testbed

MOST_ATTRIBUTES = 1000
"""A wider table, such as one of word counts, is checked only for copies."""
SAMPLED_ROWS = 2000

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Candidate(NamedTuple):
    """A column that may give groups or times. Its values are fetched only if they are wanted."""

    attribute: Attribute
    testbed: Testbed

    @property
    def words(self) -> list[str]:
        """Those of its name: `patientID` has "patient" and "id"."""
        return [word.lower() for word in _WORD.findall(self.attribute.name)] or [""]

    def values(self, rows: Dataset) -> Floats:
        """`rows` are some of the testbed's."""
        return find_column(self.attribute.name, rows, self.testbed.data)[1]


def candidates(testbed: Testbed) -> list[Candidate]:
    """All but the class, with those that the recipe removes: removing an ID does not part its rows."""
    edited, source = testbed.rows.schema, testbed.data.schema
    if max(len(edited.attributes), len(source.attributes)) > MOST_ATTRIBUTES:
        return []
    kept = [attribute for j, attribute in enumerate(edited.attributes) if j != edited.class_index]
    of_class = testbed.edited.transform.needs([edited.chosen_class])
    removed = [
        a for j, a in enumerate(source.attributes) if j not in of_class and edited.find(a.name) is None
    ]
    return [Candidate(attribute, testbed) for attribute in (*kept, *removed)]


def shuffled(count: int) -> Longs:
    """The same random order every time, so that a check always gives the same answer."""
    return np.random.RandomState(1).permutation(count)


def sample(data: Dataset) -> Dataset:
    """Some rows that have a class, in a random order."""
    known = data.with_known_class()
    return known.take(shuffled(len(known))[:SAMPLED_ROWS])


def ranks(values: Floats) -> Floats:
    """Each value's place in order. Equal values share their mean place, and a missing value stays NaN."""
    _, levels, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.where(np.isnan(values), np.nan, (counts.cumsum() - counts / 2)[levels])
