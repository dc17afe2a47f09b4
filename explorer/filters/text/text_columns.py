"""Telling a column of texts from one of names, codes or labels."""

import numpy as np

from explorer.data.dataset import Dataset

_ROWS_TO_READ = 1000
_FEWEST_WORDS = 3
"""In a text, on average. Names and codes have fewer."""


def holds_text(data: Dataset, column: int) -> bool:
    """A small file's text is read as labels. Unlike real labels, it seldom repeats."""
    attribute, codes = data.attributes[column], data.column(column)
    codes = codes[~np.isnan(codes)]
    codes = codes[:: max(len(codes) // _ROWS_TO_READ, 1)]
    if attribute.is_numeric or not len(codes):
        return False
    if attribute.is_nominal and 2 * len(set(codes)) <= min(len(codes), 100):
        return False
    word_counts = [len(attribute.text(code).split(maxsplit=100)) for code in codes]
    return bool(np.mean(word_counts) >= _FEWEST_WORDS)
