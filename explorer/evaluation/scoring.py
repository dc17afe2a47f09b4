"""Putting a model to use on a file."""

import dataclasses
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from explorer.core.errors import UserError
from explorer.core.files import replacing
from explorer.core.numbers import counted
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.evaluation.predictions import as_values
from explorer.evaluation.supplied import naming_file, unseen_notes
from explorer.formats import writing
from explorer.formats.options import ImportOptions
from explorer.formats.reading import Reading, read
from explorer.learners.base import Model
from explorer.learners.least_cost import LeastCostModel
from explorer.learners.prepared import PreparedModel

_NOT_CSV = (".arff", ".gz", ".ods", ".parquet", ".tsv", ".xls", ".xlsx")


class Scored(NamedTuple):
    reading: Reading
    added: Dataset
    """For each row of the file, the prediction and then the probability of each class."""
    notes: list[str]

    def write(self, stream: BinaryIO, progress: Progress | None = None) -> None:
        """As CSV: the file's own columns, then the added ones."""
        writing.write_scored(stream, self.reading, self.added, progress or Progress())

    def save(self, path: Path | str, progress: Progress | None = None) -> None:
        if Path(path).suffix.lower() in _NOT_CSV:
            raise UserError(f"Predictions are saved as CSV: name the file {Path(path).stem}.csv")
        with replacing(path) as file:
            self.write(file, progress)


def score_file(
    model: Model, path: Path | str, options: ImportOptions | None = None, progress: Progress | None = None
) -> Scored:
    """Read a file with the training data's types, and predict each of its rows."""
    loading, predicting = (progress or Progress()).split(2)
    reading, rows = _read_unlabelled(model, path, options or ImportOptions(), loading)
    with naming_file(path):
        data, unseen = model.conform(rows)
    target, distribution = model.schema.class_attribute, model.distribution(data, predicting)
    if target.is_numeric:
        values = distribution.T
    else:
        values = np.vstack([as_values(model.decide(distribution)), distribution.T])
    columns = (dataclasses.replace(target, name="predicted"), *(Attribute(f"p({c})") for c in target.labels))
    added = reading.data.with_values(Schema(columns, 0), values)
    unseen.pop(target.name, None)  # the class takes no part in a prediction
    notes = unseen_notes(unseen)
    if unclassified := int(np.isnan(values[0]).sum()):
        notes.append(f"The model has no prediction for {counted(unclassified, 'row')}.")
    return Scored(reading, added, notes)


def _read_unlabelled(
    model: Model, path: Path | str, options: ImportOptions, progress: Progress
) -> tuple[Reading, Dataset]:
    """The file, and its rows for the model. A numeric class may hold anything there, such as "TBD"."""
    like, target = source_schema(model), model.schema.class_attribute
    if not target.is_numeric or like.class_index is None or like.class_attribute != target:
        reading = read(path, options, progress, like)
        return reading, reading.data
    as_text = tuple(Attribute(a.name, "string") if a == target else a for a in like.attributes)
    reading = read(path, options, progress, dataclasses.replace(like, attributes=as_text))
    data, place = reading.data, reading.data.schema.find(target.name)
    if place is None or data.attributes[place].kind != "string":
        return reading, data
    others = data.attributes[:place] + data.attributes[place + 1 :]
    return reading, data.with_values(Schema(others, None), np.delete(data.values, place, axis=0))


def source_schema(model: Model) -> Schema:
    """The attributes of the training data as it was read, before any recipe."""
    if isinstance(model, LeastCostModel):
        return source_schema(model.model)
    return model.source if isinstance(model, PreparedModel) else model.schema
