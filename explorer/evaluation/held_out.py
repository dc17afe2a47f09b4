"""Every held-out prediction of a run, as a table."""

import dataclasses
from pathlib import Path

import numpy as np

from explorer.core.progress import Progress
from explorer.core.system.files import replacing
from explorer.core.system.outputs import check_table_output
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.evaluation.predictions import Predictions
from explorer.formats.writing import save, write_csv


def held_out_table(predictions: Predictions) -> Dataset:
    """In the order of the tested file. Its rows, the repeats and the folds are counted from 1."""
    target, actual, predicted = predictions.target, predictions.actual, predictions.predicted
    columns: list[tuple[Attribute, np.ndarray]] = [(Attribute("row"), predictions.row_ids + 1.0)]
    if predictions.repeats > 1:
        columns.append((Attribute("repeat"), predictions.repeat + 1.0))
    if predictions.folds > 1:
        columns.append((Attribute("fold"), predictions.fold + 1.0))
    for name, values in (("actual", actual), ("predicted", predicted)):
        columns.append((dataclasses.replace(target, name=name), values))
    if target.is_numeric:
        columns.append((Attribute("error"), predicted - actual))
    else:
        is_wrong = np.where(np.isnan(actual), np.nan, predictions.wrong)
        columns.append((Attribute("wrong", "nominal", ("no", "yes")), is_wrong))
        columns += zip(
            (Attribute(f"p({label})") for label in target.labels), predictions.distribution.T, strict=True
        )
    attributes, rows = zip(*columns, strict=True)
    table = Dataset.build(Schema(attributes, None), np.array(rows), name="predictions")
    return table.take(np.lexsort((predictions.row_ids, predictions.repeat)))


def save_held_out(predictions: Predictions, path: Path | str, progress: Progress | None = None) -> None:
    """As a workbook if the name ends in .xlsx, and otherwise as CSV."""
    if Path(path).suffix.lower() == ".xlsx":
        save(held_out_table(predictions), path, progress)
        return
    check_table_output(path)
    with replacing(path) as file:
        write_csv(file, held_out_table(predictions), progress)
