"""What a user can tell the reader, instead of leaving it to guess."""

import codecs
from dataclasses import dataclass
from typing import Any

from explorer.core.errors import OptionError
from explorer.core.parameters import Choice, Configurable, parameter
from explorer.data.schema import Kind

KINDS: tuple[Kind, ...] = ("numeric", "nominal", "string", "date")
COLUMN_FIELDS = (*KINDS, "leave_out")
"""The options that say what becomes of a column. A column is in one at most."""


def _option(default: Any, name: str, label: str, help: str, **details: Any) -> Any:
    return parameter(default, name, "--" + name.replace("_", "-"), label, help, **details)


def _choice(name: str, label: str, help: str, *choices: tuple[str, str, str]) -> Any:
    all_choices = (Choice("auto", "Automatic", "auto"), *(Choice(*choice) for choice in choices))
    return _option("auto", name, label, help, choices=all_choices)


def _columns(name: str, label: str, help: str) -> Any:
    return _option((), name, label, help, role="attribute")


@dataclass(frozen=True)
class ImportOptions(Configurable):
    title = "Import options"
    summary = "How a file is read. Whatever is left open is worked out from the file."

    sheet: str = _option("", "sheet", "Sheet", "A workbook's sheet, by name or by number from 1.")
    encoding: str = _option("", "encoding", "Encoding", "The text's encoding, such as utf-8 or cp1252.")
    separator: str = _choice(
        "separator",
        "Separator",
        "What stands between the values of a row.",
        (",", "Comma", "comma"),
        (";", "Semicolon", "semicolon"),
        ("\t", "Tab", "tab"),
        ("|", "Vertical bar", "bar"),
        (":", "Colon", "colon"),
        (" ", "Spaces", "spaces"),
    )
    quote: str = _choice(
        "quote",
        "Quotes",
        "What encloses a value that holds a separator.",
        ('"', "Double", "double"),
        ("'", "Single", "single"),
        ("none", "None", "none"),
    )
    skip_rows: int = _option(
        -1,
        "skip_rows",
        "Rows above the table",
        "How many to skip, blank ones included.",
        low=-1,
    )
    header: str = _choice(
        "header",
        "First row",
        "Whether the table's first row names the columns.",
        ("yes", "Column names", "yes"),
        ("no", "Data", "no"),
        ("but-first", "Names of all but the first column", "but-first"),
        ("but-last", "Names of all but the last column", "but-last"),
    )
    decimal: str = _choice(
        "decimal",
        "Decimal mark",
        "The other mark then groups thousands.",
        (".", "Point (1,234.5)", "point"),
        (",", "Comma (1.234,5)", "comma"),
    )
    date_order: str = _choice(
        "date_order",
        "Date order",
        "How to read a date such as 03/04/2022.",
        ("day", "Day first", "day"),
        ("month", "Month first", "month"),
    )
    past_years: bool = _option(
        False, "past_years", "Two-digit years are past", "Read a year such as 35 within the last 100 years."
    )
    missing: tuple[str, ...] = _option(
        (), "missing", "Also missing", "A text that means missing: -999, say, or `age: 99` for one column."
    )
    not_missing: tuple[str, ...] = _option(
        (), "not_missing", "Never missing", "A text that is a real label: NA, say."
    )
    uneven_rows: str = _option(
        "refuse",
        "uneven_rows",
        "Uneven rows",
        "What to do about a row with too few or too many values.",
        choices=(
            Choice("refuse", "Stop and say where", "refuse"),
            Choice("fill", "Fill short ones with missing", "fill"),
            Choice("skip", "Leave them out", "skip"),
            Choice("lists", "Each row is a list of items", "lists"),
        ),
    )
    keep_rows: bool = _option(
        False, "keep_rows", "Keep rows of totals and units", "Read totals, units and repeated names as data."
    )
    numeric: tuple[str, ...] = _columns("numeric", "Numeric", "A column of numbers; other text is missing.")
    nominal: tuple[str, ...] = _columns("nominal", "Nominal", "A column of labels.")
    string: tuple[str, ...] = _columns("string", "String", "A column of text that learners ignore.")
    date: tuple[str, ...] = _columns("date", "Date", "A column of dates; other text is missing.")
    leave_out: tuple[str, ...] = _columns("leave_out", "Leave out", "A column not to read.")
    merge_labels: tuple[str, ...] = _columns(
        "merge_labels", "Merge labels", "A column whose labels are one if they differ only in letter case."
    )
    relabel: tuple[str, ...] = _option(
        (), "relabel", "Read a label as", "A label to read as another: `COLUMN: LABEL -> NEW LABEL`."
    )
    table: str = _option("", "table", "Table", "A table or view of a database, or a file in a zip archive.")
    query: str = _option("", "query", "Query", "A SELECT statement that gives the rows of a database.")

    def check_combination(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
            codecs.getincrementaldecoder(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise OptionError(f"there is no encoding named {self.encoding!r}") from None
        names = [name for field in COLUMN_FIELDS for name in set(getattr(self, field))]
        if len(set(names)) < len(names):
            raise OptionError(f"the column {max(names, key=names.count)!r} is given two types")

    def given(self, field: str) -> str:
        """A choice's value; empty if it is left to the reader."""
        value = getattr(self, field)
        return "" if value == "auto" else value

    def column_choices(self) -> dict[str, str]:
        """For each column that the user named, its kind or "leave_out"."""
        return {name: field for field in COLUMN_FIELDS for name in getattr(self, field)}

    def with_columns(self, names: tuple[str, ...], choice: str) -> "ImportOptions":
        """A copy with this `choice` for these columns: a type, "leave_out", or empty to have it guessed."""
        choices = self.column_choices() | dict.fromkeys(names, choice)
        return self.replace(**{f: tuple(n for n in choices if choices[n] == f) for f in COLUMN_FIELDS})
