"""How a file as a whole writes numbers and dates, for the columns that do not show it themselves."""

import re
from dataclasses import dataclass

import numpy as np

from explorer.data.parsing.dates import parse_dates
from explorer.data.parsing.numerals import evident_decimal_mark, is_number, numeral
from explorer.formats.inference.cells import mostly
from explorer.formats.inference.training_format import training_options
from explorer.formats.receipt import Fix, cited
from explorer.formats.table import Request

_COLUMNS = 100
_CELLS = 20
_SHORT_DATE = re.compile(r"\d\d?([-/.]) ?\d\d?\1")


@dataclass(frozen=True)
class Conventions:
    decimal: str = "."
    decimal_is_known: bool = False
    """Whether the user gave the decimal mark, or some number can be read in only one way."""
    date_order: str = ""
    """Either "day" or "month", whichever comes first; empty if nothing shows it."""
    na_is_missing: bool = False
    """Whether NA has no quotes among labels in quotes, as R writes a missing one."""


def find_conventions(sample: list[tuple[str, ...]], separator: str, request: Request) -> Conventions:
    """`sample` has each column's first texts. What they do not show is taken from the training data."""
    receipt, trained = request.receipt, training_options(request.like)
    columns = [list(dict.fromkeys(filter(None, column))) for column in sample[:_COLUMNS]]
    numeric = [column for column in columns if mostly(column[:_CELLS], is_number)]
    marked = [text for column in numeric for text in _with_point_or_comma(column)[:_CELLS]]
    with_point, with_comma = np.array([numeral(text)[:2] for text in marked]).reshape(-1, 2).T
    # Where commas separate values, a decimal comma is the exception, which each column must show.
    shown = evident_decimal_mark(with_point, with_comma).replace(separator, "")
    given = receipt.options.given("decimal")
    # A workbook's numbers arrive with points, as do those between commas, whatever the training file had.
    has_points = receipt.sheets or (separator == "," and not any("," in text for text in marked))
    usual = "" if has_points else trained.given("decimal")
    decimal = given or shown or usual or (_likelier_mark(numeric) if separator == ";" else ".")
    receipt.guesses |= {"decimal": decimal, "date_order": "auto", "not_missing": ()}
    if shown == "," and not given:
        example = cited(marked[int(np.argmax(np.isnan(with_point) & ~np.isnan(with_comma)))])
        receipt.add("Numbers have a decimal comma", Fix("Decimal point", "decimal", "."), example=example)
    dates = parse_dates([text for column in columns for text in column if _SHORT_DATE.match(text)])
    order = "" if dates.ambiguous else dates.order
    return Conventions(decimal, bool(given or shown), order or trained.given("date_order"))


def _likelier_mark(columns: list[list[str]]) -> str:
    """Guess the decimal mark between semicolons. 1.250 groups thousands beside 980, but not beside 2.500."""
    for column in columns:
        if marked := _with_point_or_comma(column):
            mark, other = (".", ",") if "." in marked[0] else (",", ".")
            return other if any(text.isdecimal() and text != "0" for text in column) else mark
    return ","


def _with_point_or_comma(column: list[str]) -> list[str]:
    return [text for text in column if "," in text or "." in text]
