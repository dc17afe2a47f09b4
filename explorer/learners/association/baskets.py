"""Reading a table as baskets of items."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.learners.association.base import BLOCK
from explorer.learners.association.bitsets import WORD, Bits, unpacked, word_count
from explorer.learners.association.layouts import NO, SEPARATOR, BasketLayout, is_count, is_yes_no
from explorer.learners.association.names import coded, value_codes


class ItemColumn(NamedTuple):
    """A cell with the code c holds `items[starts[c] : starts[c + 1]]`. A missing cell holds none."""

    codes: Floats
    starts: Ints
    items: Ints


class Baskets(NamedTuple):
    total: int
    """The number of baskets."""
    names: list[str]
    """The name of each item."""
    groups: Ints
    """Each item's group. Items of one group, such as the labels of an attribute, are never in one basket."""
    basket_of_row: Ints
    """-1 for a row that is in no basket."""
    columns: list[ItemColumn]

    def mentions(self, progress: Progress) -> Longs:
        """How many cells hold each item. That is at least the number of baskets that hold it."""
        counts = np.zeros(len(self.names), np.int64)
        for done, (codes, starts, items) in enumerate(self.columns):
            progress.report(done / len(self.columns))
            cells = np.bincount(np.fmin(codes, len(starts) - 1).astype(np.intp), minlength=len(starts))
            np.add.at(counts, items, cells[:-1].repeat(np.diff(starts)))  # the last count is of missing cells
        return counts

    def bitsets(self, items: Sequence[int] | Ints, progress: Progress) -> Bits:
        """For each of these items, the baskets that hold it."""
        places = np.full(len(self.names), -1, np.int32)
        places[items] = np.arange(len(items))
        bits = np.zeros((len(items), word_count(self.total)), np.uint64)
        for done, (codes, starts, named) in enumerate(self.columns):
            progress.report(done / len(self.columns))
            _mark(codes, starts, named, places, self.basket_of_row, bits)
        return bits

    def rows_holding(self, item_sets: Sequence[Sequence[str]], progress: Progress) -> Bools:
        """The rows of the baskets that hold all the items of at least one of the sets."""
        wanted = {name for names in item_sets for name in names}
        items = [item for item, name in enumerate(self.names) if name in wanted]
        bits = dict(zip((self.names[item] for item in items), self.bitsets(items, progress), strict=True))
        holding = np.zeros(word_count(self.total), np.uint64)
        for names in item_sets:
            progress.check()
            if all(name in bits for name in names):
                holding |= np.bitwise_and.reduce([bits[name] for name in names])
        return np.append(unpacked(holding, self.total), False)[self.basket_of_row]


def read_baskets(data: Dataset, layout: BasketLayout, progress: Progress) -> Baskets:
    indexes = [data.schema.index(name) for name in layout.item_columns]
    total, basket_of_row = len(data), np.arange(len(data), dtype=np.int32)
    if layout.kind == "pairs":
        ids, codes = value_codes(data.column(data.schema.index(layout.basket_column)))
        total, basket_of_row = len(ids), np.nan_to_num(codes, nan=-1).astype(np.int32)
    read = _named_items if layout.kind in ("pairs", "lists") else _attribute_items
    names, groups, columns = read(data, indexes, layout, progress)
    return Baskets(total, names, np.array(groups, np.int32), basket_of_row, columns)


_Items = tuple[list[str], Sequence[int], list[ItemColumn]]


def _attribute_items(data: Dataset, indexes: list[int], layout: BasketLayout, progress: Progress) -> _Items:
    """An item is a label of an attribute. For a yes/no column, it is the attribute itself."""
    names: list[str] = []
    groups, columns = [], []
    for index in indexes:
        progress.check()
        attribute, codes, first = data.attributes[index], data.column(index), len(names)
        if attribute.is_numeric:
            names.append(attribute.name)
            column = _column(read_only(codes > 0, np.float64), [(), (first,)])
        elif layout.kind == "ticks" and (is_yes_no(attribute) or is_count(attribute)):
            names.append(attribute.name)
            column = _column(
                codes, [() if label.casefold() in NO else (first,) for label in attribute.labels]
            )
        else:
            skipped = int(layout.first_label_is_missing)
            names += [f"{attribute.name}={label}" for label in attribute.labels[skipped:]]
            starts = np.arange(-skipped, len(attribute.labels) + 1 - skipped, dtype=np.int32).clip(0)
            column = ItemColumn(codes, starts, np.arange(first, len(names), dtype=np.int32))
        groups += [index] * (len(names) - first)
        columns.append(column)
    return names, groups, columns


def _named_items(data: Dataset, indexes: list[int], layout: BasketLayout, progress: Progress) -> _Items:
    """An item is a name, in any of the columns. If there is only one column, a cell may list several."""
    is_split = layout.kind == "lists" and len(indexes) == 1
    numbers: dict[str, int] = {}
    columns = []
    for index in indexes:
        labels, codes = coded(data, index, progress)
        items = []
        for done, label in enumerate(labels):
            if done % BLOCK == 0:
                progress.check()
            parts = (
                (part.strip(" []{}'\"") for part in SEPARATOR.split(label)) if is_split else [label.strip()]
            )
            items.append([numbers.setdefault(part, len(numbers)) for part in parts if part])
        columns.append(_column(codes, items))
    return list(numbers), range(len(numbers)), columns


def _column(codes: Floats, items: Sequence[Sequence[int]]) -> ItemColumn:
    starts = np.fromiter(itertools.accumulate(map(len, items), initial=0), np.int32)
    return ItemColumn(codes, starts, np.fromiter(itertools.chain.from_iterable(items), np.int32))


@kernel(allocates=False)
def _mark(codes: Floats, starts: Ints, items: Ints, places: Ints, basket_of_row: Ints, bits: Bits) -> None:
    """Set the bits for one column. `places` has each item's row in `bits`, or -1 if it has none."""
    for row in range(len(codes)):
        if not np.isnan(codes[row]) and basket_of_row[row] >= 0:
            code, (word, bit) = int(codes[row]), divmod(basket_of_row[row], WORD)
            for entry in range(starts[code], starts[code + 1]):
                if places[items[entry]] >= 0:
                    bits[places[items[entry]], word] |= np.uint64(1) << np.uint64(bit)
