"""Detecting how a table holds its baskets. docs/association.md describes the four layouts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from explorer.core.errors import UnsuitableData
from explorer.core.stored import Stored
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.filters.attribute_ranges import listing
from explorer.learners.association.names import column_named

Kind = Literal["columns", "ticks", "pairs", "lists"]

YES = frozenset({"1", "t", "true", "y", "yes", "x", "✓"})
NO = frozenset({"0", "f", "false", "n", "no", "-"})
SEPARATOR = re.compile("[,;|]")

_BASKET_NAMES = "transaction|trans|tid|basket|order|invoice|receipt|ticket|bill|cart|session"
_ITEM_NAMES = "item|itemdescription|product|article|description|stockcode|sku"
_ROWS_EXAMINED = 2_000
_LIST_COLUMNS_EXAMINED = 50


@dataclass(frozen=True)
class BasketLayout(Stored, tag="BasketLayout"):
    kind: Kind
    item_columns: tuple[str, ...]
    basket_column: str = ""
    """Only for pairs. In the other layouts each row is a basket."""
    first_label_is_missing: bool = False

    def counts_absence(self, items: Sequence[str]) -> bool:
        """Whether the `items` come from yes/no columns, and some of them are a no, such as `tea=0`."""
        labels = {item.rpartition("=")[2].casefold() for item in items}
        return self.kind == "columns" and labels <= YES | NO and not labels.isdisjoint(NO)

    def notes(self, data: Dataset) -> list[str]:
        if self.kind == "pairs":
            return [f"The rows with one {self.basket_column} are a basket of {self.item_columns[0]}."]
        notes = {
            "ticks": [
                "Only yes, true and numbers above 0 count as items. Baskets (-layout) can count no too."
            ],
            "lists": ["Each row is a list of items, whichever column they stand in."],
        }.get(self.kind, [])
        used = set(self.item_columns)
        unused = [attribute.name for attribute in data.attributes if attribute.name not in used]
        return notes + [f"Left out, as IDs or free text: {listing(unused)}."] * bool(unused)


def is_yes_no(attribute: Attribute) -> bool:
    return attribute.is_nominal and all(
        label.casefold() in YES or label.casefold() in NO for label in attribute.labels
    )


def is_count(attribute: Attribute) -> bool:
    """Whether the labels are counts. A last column of a few whole numbers is read as a nominal class."""
    return "0" in attribute.labels and all(map(str.isdecimal, attribute.labels))


def find_layout(
    data: Dataset, kind: str, basket: str, item: str, first_label_is_missing: bool
) -> BasketLayout:
    """`kind` may be "auto". Only the first rows are read. Raises UnsuitableData."""
    head = data.take(slice(_ROWS_EXAMINED))
    if kind in ("auto", "pairs"):
        layout = _pairs(head, basket, item, is_asked=kind == "pairs" or bool(basket or item))
        if layout:
            return layout
    columns = list(range(int(_starts_with_id(head)), len(head.attributes)))
    if kind == "lists" or (kind == "auto" and _holds_lists(head, columns)):
        return BasketLayout("lists", _names(head, columns))
    columns = [j for j in columns if head.attributes[j].kind != "string"]
    if not columns:
        raise UnsuitableData(
            "No attribute is nominal, so there are no items: make some nominal in Preprocess"
        )
    is_yes_no_table = kind == "ticks" or (
        kind == "auto" and not first_label_is_missing and _holds_yes_no(head, columns)
    )
    refused = ("date",) if is_yes_no_table else ("date", "numeric")
    if numeric := _names(head, [j for j in columns if head.attributes[j].kind in refused]):
        links = ". If the rows are links, choose PageRank" if len(head.attributes) in (2, 3) else ""
        raise UnsuitableData(
            f"Apriori needs nominal attributes, but {listing(numeric)} {'are' if numeric[1:] else 'is'} not: "
            f"use the filter Discretize or Remove, or choose how the baskets are written (-layout){links}"
        )
    return BasketLayout(
        "ticks" if is_yes_no_table else "columns", _names(head, columns), "", first_label_is_missing
    )


def _names(data: Dataset, columns: list[int]) -> tuple[str, ...]:
    return tuple(data.attributes[j].name for j in columns)


def _pairs(head: Dataset, basket_name: str, item_name: str, is_asked: bool) -> BasketLayout | None:
    width = len(head.attributes)
    chosen_item = column_named(head.schema, item_name, "") if item_name else None
    basket = column_named(head.schema, basket_name, _BASKET_NAMES, [chosen_item])
    if basket is None and width != 2 and not is_asked:
        return None
    item = column_named(head.schema, item_name, _ITEM_NAMES, [basket])
    min_baskets = 5 if basket is None else 1  # if no column's name suggests baskets, a few rows prove nothing
    if width == 2:
        basket = int(item == 0) if basket is None else basket
        item = 1 - basket if item is None else item
    if basket is None or item is None or basket == item:
        if is_asked:
            raise UnsuitableData(
                "Choose one column that names the basket (-basket) and another for the item (-item)"
            )
        return None
    if not is_asked:
        baskets, items = head.column(basket), head.column(item)
        # A basket is repeated, but seldom with the same item. Ordinary attributes repeat their pairs.
        distinct_pairs = len(np.unique(baskets + 1j * items))
        has_fractions = bool((baskets % 1 > 0).any() or (items % 1 > 0).any())
        is_repeated = min_baskets <= len(np.unique(baskets)) < len(head)
        if has_fractions or not is_repeated or distinct_pairs < 0.8 * len(head):
            return None
    return BasketLayout("pairs", _names(head, [item]), head.attributes[basket].name)


def _starts_with_id(head: Dataset) -> bool:
    """Whether the first column numbers or names the baskets."""
    first = head.column(0)
    if 0 < len(head.attributes[0].labels) < len(head):  # too few for each row to have its own
        return False
    if len(head.attributes) < 2 or len(np.unique(first)) < len(head) or (first % 1 != 0).any():
        return False
    if column_named(head.schema, "", f"id|{_BASKET_NAMES}") == 0:
        return True
    return head.attributes[0].kind == "numeric" and len(head) > 2 and bool((np.diff(first) == 1).all())


def _holds_lists(head: Dataset, columns: list[int]) -> bool:
    """Whether there is one column of names with separators, or several columns that use the same names."""
    attributes = [head.attributes[j] for j in columns[:_LIST_COLUMNS_EXAMINED]]
    if len(columns) == 1:
        return any(map(SEPARATOR.search, attributes[0].labels[:_ROWS_EXAMINED]))
    if any(attribute.is_numeric or is_yes_no(attribute) for attribute in attributes[:2]):
        return False
    if set(attributes[0].labels[:_ROWS_EXAMINED]).isdisjoint(attributes[1].labels[:_ROWS_EXAMINED]):
        return False
    cells = np.array([head.column(j) for j in columns[: len(attributes)]])
    missing = np.isnan(cells)
    is_numbered = len({attribute.name.rstrip("0123456789") for attribute in attributes}) == 1
    if (missing[:-1] & ~missing[1:]).any() or not (missing.any() or is_numbered):  # lists end, with no gaps
        return False
    rows = [
        [a.text(v) for a, v in zip(attributes, row, strict=True) if v == v] for row in cells.T[:200].tolist()
    ]
    return sum(len(set(row)) < len(row) for row in rows) <= 0.05 * len(rows)


def _holds_yes_no(head: Dataset, columns: list[int]) -> bool:
    """Whether they are counts that are mostly 0, or yes/no columns that are mostly no or follow an ID."""
    if numeric := [j for j in columns if head.attributes[j].kind == "numeric"]:
        counts = np.nan_to_num(np.array([head.column(j) for j in numeric]))
        are_counts = bool(((counts >= 0) & (counts % 1 == 0)).all())
        return are_counts and bool(counts.max() <= 1 or (counts == 0).mean() > 0.5)
    if not all(is_yes_no(head.attributes[j]) for j in columns):
        return False
    noes = sum(
        np.count_nonzero(head.column(j) == code)
        for j in columns
        for code, label in enumerate(head.attributes[j].labels)
        if label.casefold() in NO
    )
    return columns[0] > 0 or bool(noes > len(head) * len(columns) / 2)
