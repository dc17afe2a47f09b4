"""Deciding what a column of text holds: numbers, dates, labels or free text."""

import functools
import re
from collections.abc import Callable, Sequence

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.core.errors import DataError
from explorer.core.system.threads import blocks
from explorer.core.text.number_format import counted, plain
from explorer.data.parsing.dates import is_date, parse_dates, pattern_order
from explorer.data.parsing.numerals import MAX_EXACT_INTEGER, PLAIN, is_number, parse_numbers
from explorer.data.schema import DAY, Attribute, Kind
from explorer.formats.inference.cells import (
    BLANKS,
    MISSING_NUMBERS,
    MISSING_WORDS,
    clean,
    has_text_mark,
    mostly,
)
from explorer.formats.inference.coded_texts import TEXTS_PER_CALL, encode_texts, map_texts, select_texts
from explorer.formats.inference.conventions import Conventions
from explorer.formats.receipt import Fix, Receipt, cited, listed
from explorer.formats.table import Request

MAX_CLASSES = 10
"""A last column with no more whole numbers than this is taken for a nominal class."""
_MANY_LABELS = 100
_MAX_STRAY_SHARE = 0.02
"""Up to this share of words in a column of numbers are typing errors, not labels."""
_SAMPLE_SIZE = 60
_ID = re.compile(r"0\d+|\d{16,}")
_ABBREVIATION = re.compile(r"(?!(?:TRUE|YES|MALE|LOW|HIGH|GOOD|BAD|PASS|FAIL)$)[A-Z]{2,4}")
_BOOLEANS = {"TRUE": "1", "FALSE": "0"}
"""Their values in a spreadsheet, used if the column must be numeric."""
_SPREADSHEET_EPOCH = -25569
"""The day from which spreadsheets count, in days since 1970."""

Column = tuple[Attribute, Floats]


class StrayValue(DataError):
    """A value that cannot have the type that its column had in the training data."""

    def __init__(self, cause: str, row: int) -> None:
        super().__init__(cause)
        self.row = row


class TextColumn:
    """A column as its distinct `texts` and, in `codes`, the index of each row's text.

    `blanks` are the texts that always mean missing. `written` marks the texts that are neither those nor a
    word for a missing number. A stray is a written text that does not fit the column's type.
    """

    def __init__(
        self, name: str, texts: Sequence[str], codes: Ints, request: Request, conventions: Conventions
    ) -> None:
        self.name, self.codes, self.conventions = name, codes, conventions
        self.receipt, self.options, self.progress = request.receipt, request.receipt.options, request.progress
        self.texts: list[str] = []
        for block in blocks(len(texts), TEXTS_PER_CALL):
            self.progress.check()
            self.texts += [text if has_text_mark(text) else clean(text) for text in texts[block]]
        self.blanks = BLANKS.union(self.options.missing).difference(self.options.not_missing)
        absent = self.blanks | MISSING_NUMBERS.difference(self.options.not_missing)
        self.written: Bools = ~map_texts(absent.__contains__, self.texts, bool)

    @functools.cached_property
    def counts(self) -> Longs:
        """How many rows have each text."""
        return np.bincount(self.codes, minlength=len(self.texts))

    def typed(self, kind: Kind | None = None, like: Attribute | None = None) -> Column:
        """The column as the `kind` that the user chose, or `like` in training, or as its texts suggest."""
        wanted = kind or (like.kind if like else None)
        if wanted in ("nominal", "string"):
            return self.as_labels(wanted, like)
        sample = [self.texts[place] for place in np.flatnonzero(self.written)[:_SAMPLE_SIZE]]
        column: Column | None = None
        if wanted == "numeric" or (not wanted and mostly(sample, is_number) and not self._holds_ids()):
            column = self._as_numbers(kind is not None, like is not None)
        elif wanted == "date" or (not wanted and mostly(sample, is_date)):
            column = self._as_dates(kind is not None, like)
        elif self.blanks.issuperset(self.texts):
            column = Attribute(self.name), np.full(len(self.codes), np.nan)
        return column or self.as_labels()

    def as_labels(self, kind: Kind | None = None, like: Attribute | None = None) -> Column:
        missing = self._missing_among_labels(like)
        is_label = self.written.copy()
        is_label[~self.written] = [
            self.texts[place] not in missing for place in np.flatnonzero(~self.written)
        ]
        texts = select_texts(self.texts, is_label)
        new_codes = np.full(len(self.texts), np.nan)
        unmarked = [text[1:] if has_text_mark(text) else text for text in texts]
        labels, new_codes[is_label] = encode_texts(unmarked)
        attribute = Attribute(self.name, kind or "nominal", tuple(labels))
        if kind is None:
            attribute = labels_or_strings(attribute, len(self.codes), self.receipt)
        return attribute, new_codes.take(self.codes)

    def _missing_among_labels(self, like: Attribute | None) -> frozenset[str]:
        """The texts that mean missing if the column is labels. NA may be a label, as for North America."""
        gaps = {self.texts[place] for place in np.flatnonzero(~self.written)}
        words = MISSING_WORDS.intersection(gaps) - self.blanks
        if like and like.is_nominal:
            return self.blanks | words.difference(like.labels)
        others = [text for text in self.texts[:_SAMPLE_SIZE] if text not in words and text not in self.blanks]
        has_other_gaps = not self.blanks.isdisjoint(gaps)
        may_be_label = "NA" in words and not self.conventions.na_is_missing
        if may_be_label and (has_other_gaps or mostly(others, _ABBREVIATION.fullmatch)):
            words -= {"NA"}
            self._note('"NA" is kept as a label', Fix("It means missing", "missing", ("NA",)))
        if words:
            spellings = tuple(sorted(words))
            text = f"{listed([cited(word) for word in spellings])} read as missing"
            self._note(text, Fix("Keep as a label", "not_missing", spellings))
        return self.blanks | words

    def _holds_ids(self) -> bool:
        """Whether reading numbers would lose leading zeros, or digits."""
        codes = (text for text in self.texts if _ID.fullmatch(text))
        code = next((text for text in codes if text[0] == "0" or float(text) >= MAX_EXACT_INTEGER), None)
        if code is None or any(
            "." in text or "," in text for text in self.texts if text not in MISSING_NUMBERS
        ):
            return False
        self._note("codes, kept as they are written", Fix("Read as numbers", "numeric"), example=cited(code))
        return True

    def _as_numbers(self, is_chosen: bool, is_trained: bool) -> Column | None:
        """None if the column should be labels after all."""
        texts = [_BOOLEANS.get(text, text) for text in self.texts] if is_chosen or is_trained else self.texts
        numbers = parse_numbers(texts, self.options.given("decimal"), self.conventions.decimal, self.progress)
        if len(numbers.units) > 1 and not (is_chosen or is_trained):
            text = f"kept as labels, because the units differ: {listed(sorted(numbers.units))}"
            self._note(text, Fix("Read as numbers", "numeric"), warning=True)
            return None
        values = self._without_strays(numbers.values, "numeric", is_chosen, is_trained)
        if values is None:
            return None
        if numbers.ambiguous and not self.conventions.decimal_is_known:
            note_ambiguous_number(self.receipt, self.name, numbers.ambiguous, numbers.decimal)
        elif formatted := self._first(
            np.isfinite(values), lambda text: not PLAIN[self.conventions.decimal].fullmatch(text)
        ):
            example = f"{cited(formatted)} is {plain(values[self.texts.index(formatted)])}"
            self._note("read as numbers", Fix("Keep as labels", "nominal"), example=example)
        return Attribute(self.name), values[self.codes]

    def _as_dates(self, is_chosen: bool, like: Attribute | None) -> Column | None:
        """None if the column should be labels after all."""
        usual = pattern_order(like.date_format if like else "") or self.conventions.date_order
        dates = parse_dates(self.texts, self.options.given("date_order"), usual or "day", self.progress)
        timestamps = dates.values
        if np.isnan(timestamps).all() and (is_chosen or like):
            timestamps = self._numbers_as_dates()
        values = self._without_strays(timestamps, "date", is_chosen, like is not None)
        if values is None:
            return None
        if dates.order and self.options.date_order == "auto":
            self.receipt.guesses["date_order"] = dates.order
            other = "month" if dates.order == "day" else "day"
            example = cited(self._first(~np.isnan(values), bool))
            if dates.ambiguous:
                text = f"the dates could be day first or month first, and are read {dates.order} first"
                fix = Fix(f"{other.title()} first", "date_order", other)
                self._note(text, fix, example=example, warning=not usual)
            else:
                self._note(f"dates, {dates.order} first", example=example)
        return Attribute(self.name, "date", date_format=dates.pattern), values[self.codes]

    def _numbers_as_dates(self) -> Floats:
        """Read numbers as dates: 20240131 and 2024, or else a spreadsheet's count of days."""
        if all(re.fullmatch(r"\d{4}(\d{4})?", self.texts[place]) for place in np.flatnonzero(self.written)):
            return parse_dates([f"{t[:4]}-{t[4:6] or 1}-{t[6:] or 1}" for t in self.texts]).values
        days = parse_numbers(self.texts, usual=self.conventions.decimal).values
        return np.rint((np.where((days > 0) & (days < 100_000), days, np.nan) + _SPREADSHEET_EPOCH) * DAY)

    def _without_strays(self, values: Floats, kind: Kind, is_chosen: bool, is_trained: bool) -> Floats | None:
        """The value of each text, with strays as missing. None if the strays show the column to be labels."""
        values = np.where(self.written, values, np.nan)
        strays = self.written & np.isnan(values)
        if strays.any():
            count, row = int(self.counts[strays].sum()), int(np.argmax(strays[self.codes]))
            stray, noun = self.texts[self.codes[row]], "number" if kind == "numeric" else "date"
            example = f"{cited(stray)} in row {row + 1:,}"
            is_varied = np.count_nonzero(~np.isnan(values)) > MAX_CLASSES
            are_typing_errors = is_varied and count <= max(
                1, _MAX_STRAY_SHARE * self.counts[self.written].sum()
            )
            if is_chosen or are_typing_errors:
                text = f"{counted(count, 'value')} read as missing, being no {noun}"
                self._note(text, Fix("Keep as labels", "nominal"), example=example, warning=True)
            elif is_trained:
                raise StrayValue(
                    f"{self.name} holds {cited(stray)}, but was {kind} in the training data. Mend the value, "
                    "or name it as missing in the import options (--missing)",
                    row,
                )
            else:
                text = f"kept as labels, because not every value is a {noun}"
                self._note(text, Fix(f"Read as {noun}s", kind), example=example, warning=True)
                return None
        if word := self._first(~self.written, lambda text: text not in self.blanks):
            note_missing_word(self.receipt, self.name, word)
        return values

    def _first(self, among: Bools, test: Callable[[str], object]) -> str:
        """The first of the marked texts that passes the test; empty if none does."""
        return next((self.texts[place] for place in np.flatnonzero(among) if test(self.texts[place])), "")

    def _note(self, text: str, *fixes: Fix, example: str = "", warning: bool = False) -> None:
        self.receipt.add(text, *fixes, column=self.name, example=example, warning=warning)


def labels_or_strings(nominal: Attribute, rows: int, receipt: Receipt) -> Attribute:
    """Make the attribute a string if most of its rows have a label of their own."""
    if len(nominal.labels) <= max(_MANY_LABELS, rows / 2):
        return nominal
    text = "mostly distinct texts, read as strings, which learners ignore"
    receipt.add(text, Fix("Use as labels", "nominal"), column=nominal.name)
    return Attribute(nominal.name, "string", nominal.labels)


def as_class(name: str, values: Floats, written: Sequence[str], receipt: Receipt) -> Column | None:
    """Make a last column of a few whole numbers nominal, unless they are `written` like amounts: 5.00."""
    known = values[~np.isnan(values)]
    if len(np.unique(known[:1000])) > MAX_CLASSES or any(re.search(r"[.,]00(?!\d)", t) for t in written):
        return None
    distinct = np.unique(known)
    are_whole = (np.abs(distinct) < MAX_EXACT_INTEGER).all() and (distinct == np.rint(distinct)).all()
    if not (are_whole and 0 < len(distinct) <= min(MAX_CLASSES, len(values) / 2)):
        return None
    text = f"{counted(len(distinct), 'whole number')} in the last column, read as classes"
    receipt.add(text, Fix("Read as numbers", "numeric"), column=name)
    codes = np.where(np.isnan(values), np.nan, np.searchsorted(distinct, values))
    return Attribute(name, "nominal", tuple(plain(value + 0) for value in distinct)), codes


def note_missing_word(receipt: Receipt, name: str, word: str) -> None:
    receipt.add("words for a missing value read as missing", column=name, example=f"such as {cited(word)}")


def note_ambiguous_number(receipt: Receipt, name: str, text: str, decimal: str) -> None:
    marks = {".": "point", ",": "comma"}
    other = "," if decimal == "." else "."
    receipt.add(
        f"the mark could be decimal or group thousands, and numbers are read with a decimal {marks[decimal]}",
        Fix(f"Decimal {marks[other]}", "decimal", other),
        column=name,
        example=f"{cited(text)} is {plain(parse_numbers([text], decimal).values[0])}",
        warning=True,
    )
