"""Finding the separator and the quotes of delimited text."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Callable

from explorer.data.parsing.numerals import PLAIN
from explorer.formats import limits
from explorer.formats.delimited.scanner import Dialect
from explorer.formats.inference.cells import is_value
from explorer.formats.options import ImportOptions

_CANDIDATES = "\t;|,"
"""The possible separators. On a tie the first wins, so those that are rare in ordinary text come first."""
_MIN_LINES, _SAMPLE_LINES = 10, 100
_SAMPLE_LETTERS = 200_000
_LONE_COMMA = re.compile(r"(?<!\d),|,(?!\d)")
_ALIGNED_NUMBERS = re.compile(r"\d {2,}[-.\d]")
_WRAPPED_ROW = re.compile(r'"(?:[^"]|"")*+"')
_SPACED_VALUE = re.compile(rb'"[^"]*"(?:"[^"]*")*(?!\S)|\S+')
_TIMESTAMP = re.compile(r"(?<!\S)\d{4}-\d\d-\d\d \d\d:\d\d\S*")
_SPACED_VALUE_OR_TIMESTAMP = re.compile(_TIMESTAMP.pattern.encode() + b"|" + _SPACED_VALUE.pattern)
_DATE_AND_TIME_HEADINGS = re.compile(r'\bdate"? +"?time\b', re.IGNORECASE)

SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?[ ,;\t]*\n', re.IGNORECASE)
"""Excel's way to name the separator."""

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_BYTES))


def find_dialect(block: bytes, options: ImportOptions) -> Dialect:
    """Guess what the options leave open. One column gets the tab, which its values are unlikely to hold."""
    text = "\n".join(_first_lines(block))
    quote = options.given("quote") or _find_quote(block)
    dialect = Dialect(quote="" if quote == "none" else quote, escape="\\" if quote == "'" else "")
    named = SEPARATOR_LINE.match(block)
    separator = options.given("separator") or (
        named[1].decode() if named else _find_separator(text, dialect.quote)
    )
    if separator in (dialect.quote, dialect.escape):
        separator = ","
    gap = "" if separator == " " else " ?"
    if quote == '"' and re.search(rf'\\"{gap}[^"\s{re.escape(separator)}]', text):
        dialect = dialect._replace(escape="\\")
    return dialect._replace(separator=separator)


def spaces_to_tabs(block: bytes, keep_timestamps: bool = False) -> bytes:
    """Turn values that are aligned with spaces into values separated by one tab."""
    spaced = _SPACED_VALUE.findall if b'"' in block else bytes.split
    split = _SPACED_VALUE_OR_TIMESTAMP.findall if keep_timestamps else spaced
    return b"\n".join([b"\t".join(split(line)) for line in block.split(b"\n")])


def has_unquoted_timestamps(block: bytes) -> bool:
    """Whether, in text separated by spaces, a date and the time after it are one value, as R writes them."""
    return _timestamps_are_single_values(_first_lines(block))


def _timestamps_are_single_values(lines: list[str]) -> bool:
    """They are if the lines without them, such as the names, have another number of words."""
    widths: dict[bool, set[int]] = {True: set(), False: set()}
    for line in lines:
        widths[bool(_TIMESTAMP.search(line))].add(len(_SPACED_VALUE.findall(line.encode())))
    is_narrower = all(widths.values()) and max(widths[True]) not in widths[False]
    return is_narrower and not _DATE_AND_TIME_HEADINGS.search(lines[0])


def has_wrapped_rows(block: bytes) -> bool:
    """Whether each row is one quoted value, as a spreadsheet saves a table that it opened as one column."""
    lines = _first_lines(block) if b'"' in block else []
    if len(lines) < 2 or not all(_WRAPPED_ROW.fullmatch(line) for line in lines):
        return False
    return any(_usual_width([line.count(mark) + 1 for line in lines]) >= (1, 3) for mark in _CANDIDATES)


def unwrap_rows(block: bytes) -> bytes:
    return re.sub(rb'(?m)^"(.*)"$', lambda row: row[1].replace(b'""', b'"'), block)


def _first_lines(block: bytes) -> list[str]:
    """A sample of the lines that are not blank. Comments are left out, unless there is nothing else."""
    end = 0
    for _ in range(_MIN_LINES):
        end = block.find(b"\n", end) + 1 or len(block)
    text = block[: max(end, block.rfind(b"\n", 0, _SAMPLE_LETTERS))]

    def first(is_wanted: Callable[[str], bool]) -> list[str]:
        lines = (line.decode().removesuffix("\n") for line in io.BytesIO(text))
        return list(itertools.islice(filter(is_wanted, filter(str.strip, lines)), _SAMPLE_LINES))

    return first(lambda line: not line.startswith(("#", "```"))) or first(bool)


def _find_quote(block: bytes) -> str:
    """Double quotes; or single ones, as Weka writes, if they enclose whole values and none is left over."""
    if b"'" not in block or re.search(rb'(?m)(?:^|[,;\t|] ?)"', block):
        return '"'
    rest, enclosed = re.subn(rb"(?m)(^|[,;\t|] ?)'(?:[^'\\\n]|\\.)*+'(?=[,;\t|]|$)", rb"\1", block)
    return "'" if enclosed and b"'" not in rest else '"'


def _find_separator(text: str, quote: str) -> str:
    """The character that splits the most lines into the same number of values."""
    enclosed = rf"(?m)(^|[,;\t| ]){quote}(?:[^{quote}]|{quote}{quote})*+(?:{quote}(?=[,;\t| ]|$)|\Z)"
    lines = (re.sub(enclosed, r"\1_", text) if quote and quote in text else text).split("\n")
    fits = {
        mark: _usual_width([line.count(mark) + 1 if mark in line else 1 for line in lines])
        for mark in _CANDIDATES
    }
    commas_may_be_decimal = not any(_LONE_COMMA.search(line) for line in lines[1:])

    def rank(mark: str) -> tuple[float, bool, int]:
        share, width = fits[mark]
        return share, mark == "\t", 0 if mark == "," and commas_may_be_decimal else width

    best = max(_CANDIDATES, key=rank)
    share, width = fits[best]
    aligned = (line for line in lines if "  " in line and _ALIGNED_NUMBERS.search(line))
    if (share < 0.5 or (best == "\t" and 2 * len(list(aligned)) > len(lines))) and _is_spaced(lines):
        return " "
    if not width:
        return "\t"
    if best not in lines[0]:
        is_one_column_of_numbers = best == "," and commas_may_be_decimal and width == 2
        if is_one_column_of_numbers or (share < 0.3 and len(lines) - round(share * len(lines)) > 5):
            return ";" if best == "\t" else "\t"
    return best


def _usual_width(widths: list[int]) -> tuple[float, int]:
    """The share of rows with the commonest number of values above 1, and that number."""
    counts = Counter(width for width in widths if width > 1)
    width, count = counts.most_common(1)[0] if counts else (0, 0)
    return count / len(widths), width


def _is_spaced(lines: list[str]) -> bool:
    """Whether spaces separate columns, rather than the words of a single column."""
    if _timestamps_are_single_values(lines):
        lines = [_TIMESTAMP.sub("0", line) for line in lines]
    rows = [line.split() for line in lines]
    if _is_named_column(rows):
        return True
    width, count = Counter(map(len, rows)).most_common(1)[0]
    values = itertools.islice(itertools.chain(*rows[1:]), 1000)
    has_numbers = any(PLAIN["."].fullmatch(value) for value in values)
    is_even = count >= 0.8 * len(rows) or count >= max(len(rows) - 2, 2)
    return is_even and width >= (2 if has_numbers else 3) and (len(rows[0]) > 1 or width > 3)


def _is_named_column(rows: list[list[str]]) -> bool:
    """Whether it is one heading over row names and their values, as R writes them. Quoted text is _ here."""
    heading, *body = rows
    if len(heading) != 1 or {len(row) for row in body} != {2}:
        return False
    if heading == ["_"]:
        return all(name == "_" for name, _ in body)
    is_counter = len(body) > 2 and all(name == str(number) for number, (name, _) in enumerate(body, 1))
    # Without quotes, 1 kg and 2 500 are single values.
    return is_counter and all(
        (is_value(value) or value == "NA") and not is_value(f"{name} {value}") for name, value in body
    )
