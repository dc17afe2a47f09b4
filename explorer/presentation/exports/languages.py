"""Spelling an expression in SQL, a spreadsheet formula or Python. Names and labels are always quoted."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from explorer.core.errors import OptionError, UnsuitableData
from explorer.data.schema import DAY
from explorer.learners.base import Model
from explorer.presentation.exports.expressions import (
    Case,
    Compare,
    Expression,
    HasNumber,
    IsOdd,
    Joined,
    Lacks,
    Largest,
    OneOf,
)
from explorer.presentation.exports.models import as_expression

_DECIMALS = 12
"""Scores that agree so far are a tie, whatever order they were added in."""


class Language(ABC):
    title: ClassVar[str]
    suffix: ClassVar[str]
    nothing: ClassVar[str]

    def __init__(self, model: Model) -> None:
        self._model, self._attributes = model, model.source_schema.attributes

    @abstractmethod
    def text(self, expression: Expression) -> str:
        """The whole file."""

    @abstractmethod
    def column(self, place: int) -> str: ...

    @abstractmethod
    def label(self, text: str) -> str: ...

    @abstractmethod
    def special(self, expression: Expression) -> str:
        """The kinds that each language spells in its own way."""

    def spell(self, expression: Expression) -> str:
        if expression is None:
            return self.nothing
        if isinstance(expression, str):
            return self.label(expression)
        if isinstance(expression, int | float):
            return repr(expression)
        if isinstance(expression, Joined) and expression.word in "+*":
            return f"({f' {expression.word} '.join(map(self.spell, expression.parts))})"
        return self.special(expression)

    def comparison(self, test: Compare) -> str:
        parts = (
            self.column(j) if factor == 1 else f"{factor!r} * {self.column(j)}" for j, factor in test.terms
        )
        if self._attributes[test.terms[0][0]].kind != "date" or len(test.terms) > 1:
            return f"{' + '.join(parts)} {test.sign} {test.number!r}"
        # Dates are whole milliseconds, so every test is of one moment: before it, or from it on.
        moment = math.floor(test.number) + 1 if test.sign in ("<=", ">") else math.ceil(test.number)
        return f"{next(parts)} {'<' if '<' in test.sign else '>='} {self.moment(moment)}"

    def moment(self, milliseconds: int) -> str:
        return repr(milliseconds)


class Sql(Language):
    title, suffix, nothing = "SQL", ".sql", "NULL"

    def text(self, expression: Expression) -> str:
        name = _in_quotes(f"predicted {self._model.schema.class_attribute.name}", '"')
        return "\n".join(["SELECT *,", *self._lines(expression, "  ", ""), f"  AS {name}", "FROM data;\n"])

    def _lines(self, expression: Expression, indent: str, start: str) -> Iterator[str]:
        if not isinstance(expression, Case):
            yield f"{indent}{start}{self.spell(expression)}"
            return
        yield f"{indent}{start}CASE"
        for condition, value in expression.pairs:
            yield from self._lines(value, f"{indent}  ", f"WHEN {self.spell(condition)} THEN ")
        yield from self._lines(expression.otherwise, f"{indent}  ", "ELSE ")
        yield f"{indent}END"

    def column(self, place: int) -> str:
        return _in_quotes(self._attributes[place].name, '"')

    def label(self, text: str) -> str:
        return _in_quotes(text, "'")

    def moment(self, milliseconds: int) -> str:
        text = str(np.datetime64(milliseconds, "ms")).replace("T", " ")
        return self.label(text.removesuffix(".000").removesuffix(" 00:00:00"))

    def special(self, expression: Expression) -> str:
        match expression:
            case Compare():
                return self.comparison(expression)
            case OneOf(j, (only,)):
                return f"{self.column(j)} = {self.label(only)}"
            case OneOf(j, labels):
                return f"{self.column(j)} IN ({', '.join(map(self.label, labels))})"
            case Lacks(j, labels):
                others = (
                    f" OR {self.column(j)} NOT IN ({', '.join(map(self.label, labels))})" if labels else ""
                )
                return f"({self.column(j)} IS NULL{others})"
            case HasNumber(j):
                return f"{self.column(j)} IS NOT NULL"
            case Joined(word, parts):
                return f"({f' {word.upper()} '.join(map(self.spell, parts))})"
            case IsOdd(count):
                return f"{self.spell(count)} % 2 = 1"
            case Largest(scores, labels):
                named = ", ".join(f"{self.spell(score)} AS s{n}" for n, score in enumerate(scores))
                wins = (
                    " AND ".join(f"s{n} >= s{m} - 1e-{_DECIMALS}" for m in range(n + 1, len(labels)))
                    for n in range(len(labels) - 1)
                )
                whens = " ".join(
                    f"WHEN {test} THEN {self.label(label)}" for test, label in zip(wins, labels, strict=False)
                )
                return (
                    f"(SELECT CASE {whens} ELSE {self.label(labels[-1])} END FROM (SELECT {named}) AS votes)"
                )
        assert isinstance(expression, Case)
        whens = " ".join(
            f"WHEN {self.spell(test)} THEN {self.spell(value)}" for test, value in expression.pairs
        )
        return f"CASE {whens} ELSE {self.spell(expression.otherwise)} END"


class Spreadsheet(Language):
    """For row 2 of a sheet that has the columns of the training file, from column A on."""

    title, suffix, nothing = "spreadsheet formula", ".txt", '""'
    MOST_LETTERS, MOST_NESTED = 8192, 64
    """Excel's limits."""
    _DAYS_TO_1970 = 25_569

    def text(self, expression: Expression) -> str:
        formula = f"={self.spell(expression)}"
        if len(formula) > self.MOST_LETTERS or _nesting(expression) > self.MOST_NESTED:
            raise UnsuitableData(
                f"The formula has {len(formula):,} characters and {_nesting(expression)} levels, but a "
                f"spreadsheet takes {self.MOST_LETTERS:,} and {self.MOST_NESTED}: "
                "prune the model, or export SQL or Python"
            )
        return f"{formula}\n"

    def column(self, place: int) -> str:
        letters, place = "", place + 1
        while place:
            place, digit = divmod(place - 1, 26)
            letters = chr(ord("A") + digit) + letters
        return f"{letters}2"

    def label(self, text: str) -> str:
        """A line break or a tab would cut the formula in two when it is pasted."""
        return _in_quotes(text, '"').translate({code: f'"&CHAR({code})&"' for code in (9, 10, 13)})

    def moment(self, milliseconds: int) -> str:
        return repr(self._DAYS_TO_1970 + (milliseconds - 0.5) / DAY)

    def special(self, expression: Expression) -> str:
        match expression:
            case Compare(terms):  # an empty cell would count as 0, and a text cannot be multiplied
                known = ",".join(self.column(j) for j, _ in terms)
                return f"IF(COUNT({known})={len(terms)},{self.comparison(expression).replace(' ', '')})"
            case OneOf(j, labels):  # = would ignore letter case
                tests = [f"EXACT({self.column(j)},{self.label(label)})" for label in labels]
                return f"OR({','.join(tests)})" if len(tests) > 1 else tests[0]
            case Lacks(j, labels):
                return f"NOT({self.spell(OneOf(j, labels) if labels else HasNumber(j))})"
            case HasNumber(j):
                return f"ISNUMBER({self.column(j)})"
            case Joined(word, parts):
                return f"{word.upper()}({','.join(map(self.spell, parts))})"
            case IsOdd(count):
                return f"MOD({self.spell(count)},2)=1"
            case Largest((0, second), (one, other)):
                return f"IF({self.spell(second)}>1E-{_DECIMALS},{self.label(other)},{self.label(one)})"
            case Largest(scores, labels):
                rounded = [f"ROUND({self.spell(score)},{_DECIMALS})" for score in scores]
                pairs = ",".join(
                    f"{score},{self.label(label)}" for score, label in zip(rounded[:-1], labels, strict=False)
                )
                return f"SWITCH(MAX({','.join(rounded)}),{pairs},{self.label(labels[-1])})"
        assert isinstance(expression, Case)
        ifs = "".join(f"IF({self.spell(test)},{self.spell(value)}," for test, value in expression.pairs)
        return f"{ifs}{self.spell(expression.otherwise)}{')' * len(expression.pairs)}"


class Python(Language):
    title, suffix, nothing = "Python", ".py", "None"

    def text(self, expression: Expression) -> str:
        read = [self._attributes[j] for j in sorted(self._model.needed_columns())]
        dates = [each.name for each in read if each.kind == "date"]
        lines = ["import datetime"] * bool(dates) + ["import math", "", "", "def predict(row):"]
        lines += ['    """`row` is a dict by column name. A missing value is None, NaN or left out."""']
        lines += [f"    names = {[each.name for each in read]!r}"]
        lines += ["    row = {name: math.nan if row.get(name) is None else row[name] for name in names}"]
        for name in dates:
            lines += [f"    if isinstance(row[{name!r}], datetime.datetime):  # as milliseconds since 1970"]
            lines += [
                f"        row[{name!r}] -= datetime.datetime(1970, 1, 1)",
                f"        row[{name!r}] /= datetime.timedelta(milliseconds=1)",
            ]
        return "\n".join([*lines, *self._lines(expression, "    "), ""])

    def _lines(self, expression: Expression, indent: str) -> Iterator[str]:
        if isinstance(expression, Case):
            for condition, value in expression.pairs:
                yield f"{indent}if {self.spell(condition)}:"
                yield from self._lines(value, f"{indent}    ")
            yield from self._lines(expression.otherwise, indent)
        elif isinstance(expression, Largest):
            yield f"{indent}votes = {{"
            for label, score in zip(expression.labels, expression.scores, strict=True):
                yield f"{indent}    {label!r}: round({self.spell(score)}, {_DECIMALS}),"
            yield from (f"{indent}}}", f"{indent}return max(votes, key=votes.get)")
        else:
            yield f"{indent}return {self.spell(expression)}"

    def column(self, place: int) -> str:
        return f"row[{self._attributes[place].name!r}]"

    def label(self, text: str) -> str:
        return repr(text)

    def special(self, expression: Expression) -> str:
        match expression:
            case Compare():
                return self.comparison(expression)
            case OneOf(j, labels):
                return (
                    f"{self.column(j)} == {labels[0]!r}"
                    if len(labels) == 1
                    else f"{self.column(j)} in {labels!r}"
                )
            case Lacks(j, labels):
                return f"{self.column(j)} not in {labels!r}" if labels else f"math.isnan({self.column(j)})"
            case HasNumber(j):
                return f"not math.isnan({self.column(j)})"
            case Joined(word, parts):
                return f"({f' {word} '.join(map(self.spell, parts))})"
            case IsOdd(count):
                return f"{self.spell(count)} % 2 == 1"
        assert isinstance(expression, Case)
        ifs = "".join(f"{self.spell(value)} if {self.spell(test)} else " for test, value in expression.pairs)
        return f"({ifs}{self.spell(expression.otherwise)})"


LANGUAGES: dict[str, type[Language]] = {"sql": Sql, "spreadsheet": Spreadsheet, "python": Python}


def export_rules(model: Model, language: str) -> str:
    """A tree or rule list as "sql", "spreadsheet" or "python". It predicts as the model does."""
    if language.lower() not in LANGUAGES:
        raise OptionError(f"The language must be one of {', '.join(LANGUAGES)}, not {language}")
    return LANGUAGES[language.lower()](model).text(as_expression(model))


def _in_quotes(text: str, quote: str) -> str:
    return quote + text.replace(quote, 2 * quote) + quote


def _nesting(expression: Expression) -> int:
    """How deeply a spreadsheet's functions lie inside each other, at most."""
    inner: Sequence[tuple[int, Expression]] = ()
    match expression:
        case Case(pairs, otherwise):
            inner = [
                *((n, part) for n, pair in enumerate(pairs, 1) for part in pair),
                (len(pairs), otherwise),
            ]
        case Joined(word, parts):
            inner = [(int(word not in "+*"), part) for part in parts]
        case Largest(scores):
            inner = [(3, score) for score in scores]
        case IsOdd(count):
            inner = [(1, count)]
    return max((levels + _nesting(part) for levels, part in inner), default=3)
