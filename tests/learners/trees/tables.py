"""Random tables with something to learn in them."""

import numpy as np

from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema


def mixed(seed, rows=120, classes=3, missing=0.0, weighted=False, labels=(2, 6), numeric=3):
    """Numeric attributes with ever more ties, then nominal ones. No classes means a numeric class."""
    random = np.random.default_rng(seed)
    columns = [random.normal(size=rows).round(3 - j % 4) for j in range(numeric)]
    signal = sum(columns) + random.normal(size=rows)
    for count in labels:
        columns.append(random.integers(count, size=rows).astype(float))
        signal += random.normal(size=count)[columns[-1].astype(int)]
    values = np.array(columns)
    values[random.random(values.shape) < missing] = np.nan
    target = np.argsort(np.argsort(signal)) * classes // rows if classes else signal
    attributes = [Attribute(f"x{j}") for j in range(numeric)]
    attributes += [nominal(f"n{j}", count) for j, count in enumerate(labels)]
    attributes.append(nominal("class", classes) if classes else Attribute("y"))
    weights = random.uniform(0.2, 3, rows) if weighted else None
    return Dataset.build(Schema.with_last_as_class(tuple(attributes)), np.vstack([values, target]), weights)


def nominal(name, count):
    return Attribute(name, "nominal", tuple(f"v{code}" for code in range(count)))
