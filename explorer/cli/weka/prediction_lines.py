"""The list of predictions that Weka prints for -p and -classifications."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer.cli.weka.general_options import Option, separate
from explorer.core.errors import OptionError
from explorer.core.text.number_format import aligned, short
from explorer.core.text.option_strings import split_words
from explorer.data.dataset import Dataset
from explorer.evaluation.predictions import Predictions
from explorer.filters.attribute_ranges import find_attributes
from explorer.formats.arff.tokens import quote
from explorer.formats.writing import write_rows

_OPTIONS = {
    "-p": Option("RANGE", "the attributes to list beside each prediction"),
    "-distribution": Option("", "list every class's probability"),
    "-decimals": Option("N", "the number of decimals"),
}


@dataclass(frozen=True)
class Listing:
    attributes: str = "0"
    """A range such as 1,3-5, or 0 for none."""
    with_distribution: bool = False
    as_csv: bool = False
    decimals: int = 3

    @classmethod
    def parse(cls, spec: str) -> "Listing":
        """From the value of -classifications, such as "CSV -p 1"."""
        given, others = separate(split_words(spec), _OPTIONS)
        form = others[0].rsplit(".", 1)[-1] if others else ""
        decimals = given.get("-decimals", "3")
        if form not in ("PlainText", "CSV") or others[1:] or decimals not in map(str, range(16)):
            raise OptionError(f"-classifications takes PlainText or CSV, with {', '.join(_OPTIONS)}")
        return cls(given.get("-p", "0"), "-distribution" in given, form == "CSV", int(decimals))

    def text(self, predictions: Predictions, data: Dataset) -> str:
        """`data` is the tested file as it was read. Each fold's rows are numbered from 1."""
        chosen = [] if self.attributes == "0" else find_attributes(data.schema, [self.attributes])
        shown = data.take(predictions.row_ids).select([j for j in chosen if j != data.schema.class_index])
        is_numeric = predictions.target.is_numeric
        headings = ["inst#", "actual", "predicted", "error"]
        if not is_numeric:
            headings.append("distribution" if self.with_distribution else "prediction")
        numbers = (str(number + 1) for size in predictions.part_sizes for number in range(size))
        results = (self._numbers if is_numeric else self._classes)(predictions)
        rows = [[number, *cells] for number, cells in zip(numbers, results, strict=True)]
        names = [attribute.name for attribute in shown.attributes]
        values = [[a.text(v) for a, v in zip(shown.attributes, row, strict=True)] for row in shown.values.T]
        if self.as_csv:
            gap = [""] * (len(rows[0]) - len(headings)) if rows else []
            stream = io.BytesIO()
            write_rows(stream, [headings + gap + names, *map(list.__add__, rows, values)])
            return stream.getvalue().decode()
        lines = [_plain_line(headings, names, is_numeric).rstrip()]
        lines += [
            _plain_line(row, [text if text == "?" else quote(text) for text in own], is_numeric)
            for row, own in zip(rows, values, strict=True)
        ]
        return "\n".join([*lines, ""])

    def _numbers(self, predictions: Predictions) -> Iterator[list[str]]:
        for actual, predicted in zip(predictions.actual, predictions.predicted, strict=True):
            yield [self._number(value) for value in (actual, predicted, predicted - actual)]

    def _number(self, value: float) -> str:
        if np.isnan(value):
            return "?"
        return (
            short(value, self.decimals) if self.as_csv else aligned(value, 7 + self.decimals, self.decimals)
        )

    def _classes(self, predictions: Predictions) -> Iterator[list[str]]:
        labels = [f"{code}:{label}" for code, label in enumerate(predictions.target.labels, 1)]
        for actual, predicted, shares in zip(
            predictions.actual, predictions.predicted, predictions.distribution, strict=True
        ):
            truth = "1:?" if np.isnan(actual) else labels[int(actual)]
            if np.isnan(predicted):
                yield [truth, "?", "", *["?"] * (len(shares) if self.with_distribution else 1)]
                continue
            texts = [short(share, self.decimals) for share in shares]
            starred = ["*" * int(code == predicted) + text for code, text in enumerate(texts)]
            error = "+" if actual != predicted and not np.isnan(actual) else ""
            yield [
                truth,
                labels[int(predicted)],
                error,
                *(starred if self.with_distribution else [texts[int(predicted)]]),
            ]


def _plain_line(cells: list[str], values: list[str], is_numeric: bool) -> str:
    number, actual, predicted, error, *shares = cells
    ending = f"{error:>10}" if is_numeric else f"{error:^5} {','.join(shares)}"
    return f"{number:>9} {actual:>10} {predicted:>10} {ending} " + (f"({','.join(values)})" if values else "")
