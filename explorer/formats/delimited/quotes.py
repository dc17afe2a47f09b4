"""Quotation marks that are part of the text. If one were taken to open a value, it would swallow rows."""

import itertools

import numpy as np

from explorer.core.text.number_format import counted
from explorer.formats.delimited.records import QUOTES_ARE_TEXT, Records, UnclosedQuote
from explorer.formats.delimited.scanner import QUOTED, UNQUOTED, Dialect
from explorer.formats.fixable import FixableError
from explorer.formats.receipt import Fix
from explorer.formats.table import Request

_RECORDS_EXAMINED = 1000


def find_records(blocks: list[bytes], dialect: Dialect, request: Request) -> Records:
    """The records of a text. Between tabs few programs write quotes, so there they must be well formed."""
    receipt = request.receipt
    is_guess = receipt.options.quote == "auto"
    may_be_text = is_guess and dialect.separator == "\t"

    def without_quotes() -> Records:
        receipt.guesses["quote"] = "none"
        receipt.add("Quotation marks are read as part of the text", Fix("They enclose values", "quote", '"'))
        return Records(blocks, Dialect("\t", ""), request.progress, request.start_only)

    try:
        records = Records(blocks, dialect, request.progress, request.start_only)
    except UnclosedQuote:
        if not may_be_text:
            raise
        return without_quotes()
    tall, loose = records.with_line_breaks(), records.with_loose_quotes()
    like_rows = [record for record in tall[:_RECORDS_EXAMINED] if _holds_rows(records, record)]
    if may_be_text and (loose or like_rows) and not _quotes_a_whole_column(records):
        return without_quotes()
    if is_guess and (broken := set(tall).intersection(loose)):
        raise FixableError(
            "A quote opens in this row and takes in the lines below, up to a quote inside a value. Mend it; "
            "or if quotes are ordinary characters in the file, say so in the import options (--quote none)",
            QUOTES_ARE_TEXT,
            line=records.line(min(broken)),
        )
    if tall:
        receipt.add(
            f"In {counted(len(tall), 'row')}, a value in quotes takes several lines",
            *[QUOTES_ARE_TEXT] * bool(like_rows),
            example=f"as on line {records.line((like_rows or tall)[0])}",
            warning=bool(like_rows),
        )
    return records


def _holds_rows(records: Records, record: int) -> bool:
    """Whether each line of the record has as many values as the row beside it."""
    width = records.widths[record - 1 if record else min(1, len(records.widths) - 1)]
    separator, lines = records.dialect.separator.encode(), filter(None, records.text(record).split(b"\n"))
    return bool(width > 1) and all(line.count(separator) + 1 == width for line in lines)


def _quotes_a_whole_column(records: Records) -> bool:
    columns = itertools.zip_longest(*(block.flags for block in records.blocks), fillvalue=0)
    return any(np.bitwise_or.reduce(flags) & (QUOTED | UNQUOTED) == QUOTED for flags in columns)
