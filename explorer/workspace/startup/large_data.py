"""Jobs that call the kernels which only large or sparse tables use."""

import functools
from collections.abc import Callable

import numpy as np

from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.data.sparse import stored_as_pays
from explorer.learners.registry import learner
from explorer.presentation.plots.density import density
from explorer.presentation.plots.scale import ViewRange

_FOR_SPARSE = (
    "NaiveBayesMultinomial",
    "NaiveBayes",
    "OneR",
    "Logistic",
    "SMO",
    "IBk",
    "J48",
    "CART",
    "J48 -R",
    "PART",
    "DecisionStump",
    "RandomForest -I 2",
    "GradientBoosting -I 2",
)


def tasks(sample: Dataset) -> list[Callable[[], object]]:
    """`sample` has several hundred rows of numbers, and a nominal class."""
    return [
        _draw_density,
        lambda: learner("DecisionStump").fit(_repeated(sample, 10)),
        lambda: learner("HierarchicalClusterer -L SINGLE").fit(_repeated(sample, 3)),
        lambda: learner("HierarchicalClusterer -L AVERAGE").fit(_repeated(sample, 3)),
        *(functools.partial(_learn_from_sparse, spec, sample) for spec in _FOR_SPARSE),
    ]


def _repeated(sample: Dataset, times: int) -> Dataset:
    """The copies are moved a little, so that the values are distinct."""
    values = np.tile(sample.values, times)
    values[:-1] += np.linspace(0, 1, values.shape[1])
    return Dataset.build(sample.schema, values)


def _learn_from_sparse(spec: str, sample: Dataset) -> None:
    """The sample gains 1,500 attributes that are nearly all zeros."""
    extra = np.eye(1500, len(sample))
    added = [Attribute(f"word {j}") for j in range(len(extra))]
    schema = Schema.with_last_as_class((*added, *sample.attributes))
    data = stored_as_pays(Dataset.build(schema, np.vstack([extra, sample.values])))
    learner(spec).fit(data).distribution(data, Progress())


def _draw_density() -> None:
    place, code, palette = np.zeros(1), np.zeros(1, np.int32), np.zeros((1, 3), np.float32)
    density(place, place, code, palette, ViewRange(0, 1, 0, 1), (8, 8), 2.0, Progress())
