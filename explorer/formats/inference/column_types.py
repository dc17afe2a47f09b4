"""Deciding what a column of text holds: numbers, dates, labels or free text."""

import functools
import re
from collections.abc import Callable, Sequence

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.core.errors import DataError
from explorer.core.system.threads import blocks
from explorer.core.text.number_format import counted, plain
from explorer.data.parsing.dates import (
    MONTH_FORMS,
    century_earlier,
    future_short_years,
    parse_dates,
    pattern_order,
)
from explorer.data.parsing.numerals import MAX_EXACT_INTEGER, PLAIN, is_number, parse_numbers
from explorer.data.schema import DAY, Attribute, Kind
from explorer.data.whole_classes import MAX_CLASSES, as_nominal_class
from explorer.formats.inference.cells import (
    BLANKS,
    MISSING_NUMBERS,
    MISSING_WORDS,
    clean,
    has_text_mark,
    is_date_or_time,
    mostly,
)
from explorer.formats.inference.class_choice import are_amounts, note_nominal_class
from explorer.formats.inference.coded_texts import TEXTS_PER_CALL, encode_texts, map_texts, select_texts
from explorer.formats.inference.conventions import Conventions
from explorer.formats.receipt import Fix, Receipt, cited, listed
from explorer.formats.table import Request

_MANY_LABELS = 100
_FEW_STRAYS, _MAX_STRAY_SHARE = 3, 0.05
"""So many worded cells among varied numbers, or this share of them, do not make the column labels."""
_MAX_MARK_WORDS = 2
"""So many different words may each stand for a missing number, however often they occur."""
_SAMPLE_SIZE = 60
_ID = re.compile(r"0\d+|\d{16,}")
_ABBREVIATION = re.compile(r"(?!(?:TRUE|YES|MALE|LOW|HIGH|GOOD|BAD|PASS|FAIL)$)[A-Z]{2,4}")
_LETTERED_CODE = re.compile(r"\d+ ?[MB]")
_MULTIPLIERS = frozenset("kKMB")
_YEAR_SPAN = re.compile(r"\d\d(\d\d)[-/](\d\d)")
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
        # A text that is never missing among labels is still no number, and must not cost a column of them.
        absent = self.blanks | BLANKS | MISSING_NUMBERS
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
        if wanted == "numeric" or (not wanted and mostly(sample, is_number) and not self._holds_codes()):
            column = self._as_numbers(kind is not None, like is not None)
        elif wanted == "date" or (not wanted and mostly(sample, is_date_or_time) and not _are_spans(sample)):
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
        words = MISSING_WORDS.intersection(gaps).difference(self.blanks, self.options.not_missing)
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

    def _holds_codes(self) -> bool:
        """Whether reading numbers would lose leading zeros or digits, or make billions of seat 12B."""
        codes = (text for text in self.texts if _ID.fullmatch(text))
        code = next((text for text in codes if text[0] == "0" or float(text) >= MAX_EXACT_INTEGER), None)
        lettered = {text[-1].upper(): text for text in self.texts if text[-1:] in _MULTIPLIERS}
        if code is None and len(lettered) == 1:  # amounts would have other multipliers too
            code = next(filter(_LETTERED_CODE.fullmatch, lettered.values()), None)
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
            self._note_kept(f"the units differ: {listed(sorted(numbers.units))}", "number", "numeric")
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
        pattern = like.date_format if like else ""
        usual = pattern_order(pattern) or self.conventions.date_order
        order = self.options.given("date_order")
        dates = parse_dates(self.texts, order, usual or "day", self.progress, pattern)
        attribute, timestamps = Attribute(self.name, "date", date_format=dates.pattern), dates.values
        if attribute.is_time and like and not like.is_time:
            timestamps[:] = np.nan
        elif np.isnan(timestamps).all() and (is_chosen or like):
            timestamps = self._numbers_as_dates()
        values = self._without_strays(timestamps, "date", is_chosen, like is not None)
        if values is None:
            return None
        if not len(values):  # a file with no rows
            return attribute, values
        if dates.pattern and not attribute.is_time:
            self._settle_centuries(values)
        first = int(np.argmax(~np.isnan(values)))
        if (attribute.is_time or dates.pattern in MONTH_FORMS) and not (is_chosen or like):
            written, shown = self.texts[first], attribute.text(values[first])
            example = cited(written) + f" is {shown}" * (shown != written)
            text = "read as times" if attribute.is_time else "months, read as dates"
            self._note(text, Fix("Keep as labels", "nominal"), example=example)
        if dates.order and self.options.date_order == "auto":
            self.receipt.guesses["date_order"] = dates.order
            other = "month" if dates.order == "day" else "day"
            example = cited(self.texts[first])
            if dates.ambiguous:
                text = f"the dates could be day first or month first, and are read {dates.order} first"
                fix = Fix(f"{other.title()} first", "date_order", other)
                self._note(text, fix, example=example, warning=not usual)
            else:
                self._note(f"dates, {dates.order} first", example=example)
        return attribute, values[self.codes]

    def _settle_centuries(self, timestamps: Floats) -> None:
        """Move two-digit years out of the future if the options say so, and otherwise warn of them."""
        if not (future := future_short_years(self.texts, timestamps)):
            return
        self.receipt.guesses["past_years"] = False
        if self.options.past_years:
            timestamps[future] = century_earlier(timestamps[future])
            return
        example = f"{cited(self.texts[future[0]])} is {Attribute('', 'date').text(timestamps[future[0]])}"
        fix = Fix("Read them as past", "past_years", True)
        self._note("two-digit years that land in the future", fix, example=example, warning=True)

    def _numbers_as_dates(self) -> Floats:
        """Read numbers as dates: 20240131 and 2024, or else a spreadsheet's count of days."""
        if all(re.fullmatch(r"\d{4}(\d{4})?", self.texts[place]) for place in np.flatnonzero(self.written)):
            return parse_dates([f"{t[:4]}-{t[4:6] or 1}-{t[6:] or 1}" for t in self.texts]).values
        days = parse_numbers(self.texts, usual=self.conventions.decimal).values
        return np.rint((np.where((days > 0) & (days < 100_000), days, np.nan) + _SPREADSHEET_EPOCH) * DAY)

    def _without_strays(self, values: Floats, kind: Kind, is_chosen: bool, is_trained: bool) -> Floats | None:
        """The value of each text, with strays as missing. None if the strays show the column to be labels."""
        values = np.where(self.written, values, np.nan)
        strays = self.written & np.isnan(values) & (self.counts > 0)  # a declared label may be unused
        if strays.any():
            count, row = int(self.counts[strays].sum()), int(np.argmax(strays[self.codes]))
            stray, noun = self.texts[self.codes[row]], "number" if kind == "numeric" else "date"
            example = f"{cited(stray)} in row {row + 1:,}"
            if is_chosen or self._are_gaps(strays, int((~np.isnan(values)).sum()), is_trained):
                text = f"{counted(count, 'value')} read as missing, being no {noun}"
                self._note(text, Fix("Keep as labels", "nominal"), example=example, warning=not is_chosen)
            elif is_trained:
                raise StrayValue(
                    f"{self.name} holds {cited(stray)}, but was {kind} in the training data. Mend the value, "
                    "or name it as missing in the import options (--missing)",
                    row,
                )
            else:
                self._note_kept(f"not every value is a {noun}", noun, kind, example)
                return None
        if word := self._first(~self.written, lambda text: text not in self.blanks):
            note_missing_word(self.receipt, self.name, word)
        return values

    def _are_gaps(self, strays: Bools, distinct_values: int, is_trained: bool) -> bool:
        """Whether the strays stand for absent values: marks such as **, a repeated word, or a few cells."""
        is_worded = strays.copy()
        is_worded[strays] = [any(map(str.isalnum, text)) for text in select_texts(self.texts, strays)]
        if not is_worded.any():
            return distinct_values > 1 or is_trained
        words = select_texts(self.texts, is_worded)
        are_marks = len(words) <= _MAX_MARK_WORDS and not any(map(str.isdigit, "".join(words)))
        few = max(_FEW_STRAYS, _MAX_STRAY_SHARE * self.counts[self.written].sum())
        return distinct_values > MAX_CLASSES and bool(are_marks or self.counts[is_worded].sum() <= few)

    def _note_kept(self, reason: str, noun: str, kind: Kind, example: str = "") -> None:
        """Say why the column is not read as numbers or dates."""
        is_free_text = _is_free_text(int(self.written.sum()), len(self.codes))
        text = f"kept as {'strings, which learners ignore' if is_free_text else 'labels'}, because {reason}"
        self._note(text, Fix(f"Read as {noun}s", kind), example=example, warning=True)

    def _first(self, among: Bools, test: Callable[[str], object]) -> str:
        """The first of the marked texts that passes the test; empty if none does."""
        return next((self.texts[place] for place in np.flatnonzero(among) if test(self.texts[place])), "")

    def _note(self, text: str, *fixes: Fix, example: str = "", warning: bool = False) -> None:
        self.receipt.add(text, *fixes, column=self.name, example=example, warning=warning)


def labels_or_strings(nominal: Attribute, rows: int, receipt: Receipt) -> Attribute:
    """Make the attribute a string if most of its rows have a label of their own."""
    if not _is_free_text(len(nominal.labels), rows):
        return nominal
    text = "mostly distinct texts, read as strings, which learners ignore"
    receipt.add(text, Fix("Use as labels", "nominal"), column=nominal.name)
    return Attribute(nominal.name, "string", nominal.labels)


def _is_free_text(labels: int, rows: int) -> bool:
    return labels > max(_MANY_LABELS, rows / 2)


def _are_spans(texts: Sequence[str]) -> bool:
    """Whether they are seasons or financial years, such as 2010-11 and 2011-12, which look like months."""
    spans = map(_YEAR_SPAN.fullmatch, texts)
    return len(texts) > 1 and all(span and (int(span[1]) + 1) % 100 == int(span[2]) for span in spans)


def as_class(name: str, values: Floats, written: Sequence[str], receipt: Receipt) -> Column | None:
    found = None if are_amounts(written) else as_nominal_class(Attribute(name), values)
    if found:
        note_nominal_class(found[0], receipt)
    return found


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
