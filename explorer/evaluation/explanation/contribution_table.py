"""The table that `fantail explain` writes. It is made a block of rows at a time, so that any file fits."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from explorer.core.errors import OptionError
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks
from explorer.data.conform import match_labels
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.evaluation.explanation.contributions import Explainer
from explorer.evaluation.new_data.batch_predict import replacing_table
from explorer.formats.options import ImportOptions
from explorer.formats.receipt import Receipt, cited, listed
from explorer.formats.table import distinct_names
from explorer.formats.workbooks.writer import Cell, cells_of, write_sheet
from explorer.formats.writing import as_cells, write_rows

_BLOCK_ROWS = 8192
_BLOCK_VALUES = 1 << 22


class ContributionTable:
    """A line for each row: its prediction, the base, each attribute's contribution, and any errors."""

    def __init__(self, explainer: Explainer, predictions: Dataset, label: str | None, raw: bool) -> None:
        """`predictions` starts with each row's prediction. `label` is the class to explain, if not that."""
        if raw and explainer.raw_method is None:
            raise OptionError("This model has no raw score with exact contributions: leave out --raw")
        self._explainer, self._predictions, self._raw = explainer, predictions, raw
        self._target = target = predictions.attributes[0]
        self._class = None if label is None else _class_code(label, target)
        self._has_errors = explainer.is_sampled and not raw
        first = [Attribute("row"), target]
        if target.is_nominal:
            first.append(replace(target, name="explained"))
        self._has_total = raw or target.is_nominal
        first += [Attribute("score" if raw else "probability")] * self._has_total + [Attribute("base")]
        own = [attribute.name for attribute in explainer.attributes]
        added = [attribute.name for attribute in first] + [
            f"error({name})" for name in own
        ] * self._has_errors
        # The user's attributes keep their names, even one that is called "base".
        names = distinct_names(own + added, Receipt(ImportOptions()))[len(own) :]
        columns = [replace(attribute, name=name) for attribute, name in zip(first, names, strict=False)]
        self._schema = Schema((*columns, *map(Attribute, own + names[len(first) :])), None)
        self.names = [attribute.name for attribute in self._schema.attributes]

    def write_csv(self, stream: BinaryIO, progress: Progress) -> None:
        write_rows(stream, [self.names])
        for block in self._blocks(progress):
            for rows in as_cells(block).blocks():
                progress.check()
                write_rows(stream, rows)

    def save(self, path: Path | str, progress: Progress) -> None:
        """As a workbook if the name ends in .xlsx, and otherwise as CSV."""

        def rows() -> Iterator[tuple[Cell, ...]]:
            for block in self._blocks(Progress(progress)):
                yield from zip(*map(cells_of, block.attributes, block.values), strict=True)

        with replacing_table(path) as (file, is_workbook):
            if is_workbook:
                write_sheet(file, self.names, rows(), len(self._predictions), progress)
            else:
                self.write_csv(file, progress)

    def _blocks(self, progress: Progress) -> Iterator[Dataset]:
        width = len(self.names) * max(len(self._target.labels), 1)
        pieces = blocks(len(self._predictions), max(min(_BLOCK_ROWS, _BLOCK_VALUES // width), 1))
        for piece, part in zip(pieces, progress.split([p.stop - p.start for p in pieces]), strict=True):
            yield self._block(piece, part)

    def _block(self, piece: slice, progress: Progress) -> Dataset:
        found = self._explainer.explain(piece, progress)
        if self._raw and found.raw:
            found = found.raw
        predicted = self._predictions.take(piece).column(0)
        columns, classes = [found.rows + 1, predicted], np.zeros(len(predicted), np.intp)
        if self._target.is_nominal:  # a row that is left unclassified is explained for the first class
            classes[:] = np.nan_to_num(predicted) if self._class is None else self._class
            columns.append(classes)
        rows = np.arange(len(classes))
        if self._has_total:
            totals = found.prediction if self._raw else self._predictions.take(piece).values[1:].T
            columns.append(totals[rows, classes])
        tables = [table[rows, :, classes].T for table in (found.values, found.errors) if table is not None]
        values = np.vstack([*columns, found.base[classes], *tables])
        return Dataset.build(self._schema, values + 0.0)  # adding 0 turns -0 into 0


def _class_code(label: str, target: Attribute) -> int:
    if not target.is_nominal:
        raise OptionError("This model predicts a number, so it has no class to choose")
    (code,) = match_labels((label,), target.labels)
    if code is None:
        raise OptionError(f"The model has no class {cited(label)}. It has {listed(target.labels, 12)}")
    return code
