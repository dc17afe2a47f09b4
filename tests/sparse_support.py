"""A small awkward table, stored both ways."""

import numpy as np
from scipy.sparse import csr_array

from explorer.data import sparse
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema


def awkward_table(numeric_class=False, rows=300, seed=0):
    """Mostly zeros, with missing and negative values, weights, a full column and an empty one."""
    random = np.random.default_rng(seed)
    values = random.integers(1, 3, (122, rows)) * (random.random((122, rows)) < 0.025) * 1.0
    values[20:30] *= random.normal(size=(10, rows))
    values[30] = 1e9 + random.random(rows)
    values[31] = 0
    values[-1] = random.integers(3, size=rows)
    values[32] = (values[-1] == 1) * (random.random(rows) < 0.4) * random.integers(1, 9, rows)
    values[0] = (values[-1] == 2) * (random.random(rows) < 0.3) * 2
    values[random.random(values.shape) < 0.002] = np.nan
    nominal = [Attribute(f"n{j}", "nominal", tuple("abc" if j < 3 else "ab")) for j in range(20)]
    values[3:20] = values[3:20].clip(0, 1)
    target = Attribute("class") if numeric_class else Attribute("class", "nominal", tuple("xyz"))
    schema = Schema.with_last_as_class((*nominal, *(Attribute(f"x{j}") for j in range(101)), target))
    return Dataset.build(schema, values, random.integers(1, 4, rows) / 2)


def stored_sparsely(data):
    return Dataset.build(data.schema, csr_array(data.values), data.weights)


def treat_small_tables_as_large(monkeypatch):
    """Small tables then take the sparse paths, as long as a third of their values at most are not 0."""
    monkeypatch.setattr(sparse, "FEWEST_CELLS", 1000)
    monkeypatch.setattr(sparse, "_LARGE_CELLS", 1000)
