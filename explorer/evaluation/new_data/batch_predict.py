"""Predicting every row of a file."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from explorer.core.errors import DataError, UserError
from explorer.core.progress import Progress
from explorer.core.system.files import replacing
from explorer.core.system.outputs import check_table_output
from explorer.core.text.number_format import counted
from explorer.data.conform import find_columns
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema, loose
from explorer.evaluation.new_data.label_matching import UnseenLabel, compare_labels, unseen_notes
from explorer.evaluation.new_data.prediction_table import ColumnChoice, PredictionTable
from explorer.evaluation.new_data.test_file import naming_file
from explorer.evaluation.predictions import as_values
from explorer.formats.options import ImportOptions
from explorer.formats.reading import Reading, read
from explorer.learners.base import Model

_OTHER_FORMATS = (".arff", ".gz", ".ods", ".parquet", ".tsv", ".xls")


class Scored(NamedTuple):
    reading: Reading
    added: Dataset
    """For each row of the file, the prediction and then the probability of each class."""
    notes: list[str]
    unseen: list[UnseenLabel]

    @property
    def table(self) -> PredictionTable:
        return PredictionTable(self.reading, self.added)

    def rounded(self) -> "Scored":
        """The same, with each prediction of a number rounded to a whole number."""
        if self.added.attributes[0].kind != "numeric":
            raise UserError("Only predictions of a number can be rounded")
        whole = np.floor(self.added.values + 0.5)
        return self._replace(added=self.added.with_values(self.added.schema, whole))

    def write(
        self, stream: BinaryIO, progress: Progress | None = None, columns: ColumnChoice | None = None
    ) -> None:
        """As CSV: the chosen `columns`, or else the file's own and then the added ones."""
        self.table.write_csv(stream, columns, progress or Progress())

    def save(
        self, path: Path | str, progress: Progress | None = None, columns: ColumnChoice | None = None
    ) -> None:
        """As a workbook if the name ends in .xlsx, and otherwise as CSV."""
        with replacing_table(path) as (file, is_workbook):
            write = self.table.write_xlsx if is_workbook else self.table.write_csv
            write(file, columns, progress or Progress())


@contextmanager
def replacing_table(path: Path | str) -> Iterator[tuple[BinaryIO, bool]]:
    """A file for a table of predictions, and whether it is to be a workbook."""
    suffix = Path(path).suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise UserError(f"Predictions are saved as CSV or .xlsx: name the file {Path(path).stem}.csv")
    check_table_output(path)
    with replacing(path) as file:
        yield file, suffix == ".xlsx"


def score_file(
    model: Model, path: Path | str, options: ImportOptions | None = None, progress: Progress | None = None
) -> Scored:
    """Read a file with the training data's types, and predict each of its rows."""
    loading, predicting = (progress or Progress()).split(2)
    reading = read_for(model, path, options or ImportOptions(), loading)
    rows = needed_part(reading.data, model)
    with naming_file(path):
        data, unseen = model.conform(rows)
    target, distribution = model.schema.class_attribute, model.distribution(data, predicting)
    if target.is_numeric:
        values = distribution.T
    else:
        values = np.vstack([as_values(model.decide(distribution)), distribution.T])
    columns = (dataclasses.replace(target, name="predicted"), *(Attribute(f"p({c})") for c in target.labels))
    added = reading.data.with_values(Schema(columns, 0), values)
    matches = compare_labels(rows, model.source_schema, model.needed_columns())
    notes = matches.notes + unseen_notes(unseen)
    if unclassified := int(np.isnan(values[0]).sum()):
        notes.append(f"The model has no prediction for {counted(unclassified, 'row')}.")
    lost = set(map(loose, unseen))  # a formula can use a label that training lacks
    return Scored(reading, added, notes, [label for label in matches.unseen if loose(label.column) in lost])


def read_for(model: Model, path: Path | str, options: ImportOptions, progress: Progress) -> Reading:
    """A column that the model never reads may hold anything, such as "TBD" where the class will be."""
    like, needed = model.source_schema, model.needed_columns()
    try:
        return read(path, options, progress, like)
    except DataError:  # not at first, because text takes far longer to read than numbers
        as_text = tuple(
            Attribute(a.name, "string") if a.is_numeric and j not in needed else a
            for j, a in enumerate(like.attributes)
        )
        return read(path, options, progress, dataclasses.replace(like, attributes=as_text))


def needed_part(data: Dataset, model: Model) -> Dataset:
    """Without the class, whose values must not stand in the way of a prediction."""
    places = find_columns(data.schema, model.source_schema)
    return data.select([place for j in sorted(model.needed_columns()) if (place := places[j]) is not None])
