"""The rows of a sparse table as ARFF, which lists only the values that are not 0."""

import itertools
from collections.abc import Iterator

import numpy as np

from explorer.core.system.threads import blocks
from explorer.core.text.number_format import plain
from explorer.data.dataset import Dataset
from explorer.data.sparse import sparse_columns, with_lines
from explorer.formats.rows_as_text import Spelling, text_rows

_VALUES_PER_BLOCK = 20_000


def sparse_text_rows(data: Dataset, spelling: Spelling) -> Iterator[list[list[str]]]:
    """Blocks of rows, as `text_rows` gives them. Each row is one cell."""
    attributes = data.attributes
    # A string that is left out would be read as empty. So strings, and dates too, are written in every row.
    always = [j for j, attribute in enumerate(attributes) if attribute.kind in ("string", "date")]
    own_texts = _texts_of(data, always, spelling)
    columns = sparse_columns(data, range(len(attributes)))
    matrix = with_lines(columns, np.array(always, np.intp), np.ones((len(always), len(data)))).T.tocsr()
    is_always = np.isin(np.arange(len(attributes)), always)
    is_nominal = np.array([attribute.is_nominal for attribute in attributes])
    indices = np.array([f"{j} " for j in range(len(attributes))], object)
    for rows in blocks(len(data), max(_VALUES_PER_BLOCK * len(data) // max(matrix.nnz, len(data), 1), 1)):
        some = matrix[rows]
        distinct, places = np.unique(some.data, return_inverse=True)
        texts = np.array([plain(value).replace("inf", "Infinity") for value in distinct], object)[places]
        is_missing = np.isnan(some.data)
        texts[is_missing] = spelling.missing
        labelled = is_nominal[some.indices] & ~is_missing
        codes = zip(some.indices[labelled].tolist(), some.data[labelled].tolist(), strict=True)
        texts[labelled] = np.array([spelling.labels[j][int(code)] for j, code in codes], object)
        own = itertools.islice(own_texts, len(always) * some.shape[0])
        texts[is_always[some.indices]] = np.fromiter(own, object)
        pairs = (indices[some.indices] + texts).tolist()
        yield [["{" + ",".join(pairs[start:end]) + "}"] for start, end in itertools.pairwise(some.indptr)]


def _texts_of(data: Dataset, attributes: list[int], spelling: Spelling) -> Iterator[str]:
    """The cells of these attributes, row by row."""
    labels = {place: spelling.labels[j] for place, j in enumerate(attributes) if j in spelling.labels}
    for rows in text_rows(data.select(attributes), spelling._replace(labels=labels)) if attributes else ():
        yield from itertools.chain.from_iterable(rows)
