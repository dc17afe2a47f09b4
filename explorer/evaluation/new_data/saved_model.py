"""Testing a model whose training data is not at hand."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.evaluation.new_data.label_matching import unseen_notes
from explorer.evaluation.new_data.test_file import naming_file
from explorer.evaluation.predictions import Predictions, as_values
from explorer.formats.reading import read
from explorer.learners.base import Model


class Tested(NamedTuple):
    data: Dataset
    """The file as it was read."""
    predictions: Predictions
    """Its priors are NaN, since no baseline can be trained."""
    notes: list[str]


def predictions_for_file(model: Model, path: Path | str, progress: Progress) -> Tested:
    loading, predicting = progress.split(2)
    data = read(path, progress=loading, like=model.source_schema).data
    with naming_file(path):
        rows, unseen = model.conform(data)
    target, distribution = model.schema.class_attribute, model.distribution(rows, predicting)
    predicted = distribution[:, 0] if target.is_numeric else as_values(model.decide(distribution))
    sizes, priors = np.array([len(rows)]), np.full((1, distribution.shape[1]), np.nan)
    predictions = Predictions(
        target, rows.row_ids, rows.weights, rows.target, distribution, predicted, sizes, priors
    )
    return Tested(data.with_class(data.schema.find(target.name)), predictions, unseen_notes(unseen))
