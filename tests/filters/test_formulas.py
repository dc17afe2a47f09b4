"""The formula language. Figures marked as Weka's were recorded from Weka 3.9.7."""

import datetime
import math
from pathlib import Path

import numpy as np
import pytest

from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.filters.edits.expressions import AddExpression, SubsetByExpression
from explorer.filters.formulas import text_functions
from explorer.filters.formulas.functions import FUNCTIONS
from explorer.filters.formulas.syntax import FormulaError, parse, written_name
from explorer.filters.recipe import Recipe
from tests.filters.support import prepared, texts
from tests.support import table

DATA = table(
    {
        "x": [1, -2.5, None, 0, 3.5, 2],
        "y": [2, 0, 3, 0, None, 2],
        "colour": ["blue", "green", "green", "red", None, "green"],
        "wage-increase": [1, 2, 3, 4, 5, 6],
        "windy": ["TRUE", "FALSE", None, "TRUE", "TRUE", "FALSE"],
        "id": list("abcdef"),
        "result": list("pnpnpp"),
    }
)


def results(formula, data=DATA):
    return texts(Recipe((AddExpression(formula, "made"),)).fit(data).data, "made")


def dated(**columns):
    values = [np.array(column, "datetime64[ms]") - np.datetime64(0, "ms") for column in columns.values()]
    schema = Schema(tuple(Attribute(name, "date") for name in columns), None)
    return Dataset.build(schema, np.array(values) / np.timedelta64(1, "ms"))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("-a1^2", "-1 -6.25 ? 0 -12.25 -4"),
        ("2^3^2", "512 512 512 512 512 512"),
        ("2^-1 * +ATT2", "1 0 1.5 0 ? 1"),
        ("a1^0", "1 1 ? 1 1 1"),
        ("A1-a2-1", "-2 -3.5 ? -1 ? -1"),
        ("rint(a1)", "1 -2 ? 0 4 2"),
        ("pow(a1,2)", "1 6.25 ? 0 12.25 4"),
        ("ifelse(!(a1>0),1,2)", "2 1 ? 1 2 2"),
        ("ifelse(a1=a2,1,2)", "2 2 ? 1 ? 1"),
        ("ifelse(a1>0 & a2>0,1,2)", "1 2 ? 2 ? 1"),
        ("ifelse(a1>0 | a2>0,1,2)", "1 2 ? 2 1 1"),
        ("ifelse(a1>0 or a2>0 and false,1,2)", "1 2 ? 2 1 1"),
        ("ifelse(ismissing(a1),0,a1)", "1 -2.5 0 0 3.5 2"),
        ("ifelse(a3 is 'red',1,2)", "2 2 2 1 ? 2"),
    ],
)
def test_values_are_wekas(formula, expected):
    assert results(formula) == expected.split()


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("ATT1>0", "aef"),
        ("not(ATT1>0)", "bcd"),
        ("not(ATT3 is 'green')", "ade"),
        ("CLASS is 'p'", "acef"),
        ("ismissing(ATT1)", "c"),
        ("ATT3 regexp 'gr.*'", "bcf"),
        ("ATT3 + 'x' is 'greenx'", "bcf"),
        ("ATT1=ATT2", "df"),
        ("true", "abcdef"),
    ],
)
def test_rows_are_selected_as_in_weka(condition, kept):
    assert "".join(texts(Recipe((SubsetByExpression(condition),)).fit(DATA).data, "id")) == kept


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("x / y", "0.5 ? ? ? ? 1"),
        ("log10(y * 50)", f"2 ? {math.log10(150)} ? ? 2"),
        ("[wage-increase] % 3", "1 2 0 1 2 0"),
        ("round(X)", "1 -3 ? 0 4 2"),
        ("round(1.005 * y / y, 2)", "1.01 ? 1.01 ? ? 1.01"),
        ("x != 0 AND NOT y == 0", "true false ? false ? true"),
        ("(x > 0) + (y > 0)", "2 0 ? 0 ? 2"),
        ('if(x > 0, "up", colour)', "up green ? red up up"),
        ("if(x = 0, ?, x)", "1 -2.5 ? ? 3.5 2"),
        ("if(windy, 1, 0)", "1 0 ? 1 1 0"),
        ("windy is 'TRUE' and windy = true", "true false ? true true false"),
        ('colour in ("red", "blue")', "true false false true ? false"),
        ('coalesce(colour, "none")', "blue green green red none green"),
        ("max(x, y, 1.5)", "2 1.5 ? 1.5 ? 2"),
        ('colour < "green"', "true false false false ? false"),
        ('id + "-" + text(y)', "a-2 b-0 c-3 d-0 ? f-2"),
        ("left(colour, y)", "bl ? gre ? ? gr"),
    ],
)
def test_operators_and_missing_values(formula, expected):
    assert results(formula) == expected.split()


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ('between(name, ",", ".")', "Mrs"),
        (r'extract(name, " (\w+)\.")', "Mrs"),
        (r'number(extract(name, "\d+")) + 1', "39"),
        ('upper(before(name, ","))', "CUMINGS"),
        ('after(name, "!")', "?"),
        ("mid(name, 2, 3) + right(name, 2) + right(name, 0 * 1e999)", "?"),
        ("mid(name, 2, 3) + right(name, 2) + word(name, -2)", "umi38John"),
        ("left(name, 1e999)", "Cumings, Mrs. John 38"),
        ('len(replace(name, " ", "")) + word_count(name) + count(name, "s")', "24"),
        ('contains(lower(name), "mrs") and starts_with(name, "C") and not ends_with(name, "C")', "true"),
        ('matches(name, "Mrs")', "false"),
        (r"'it\'s'", "it's"),
    ],
)
def test_texts(formula, expected):
    assert results(formula, table({"name": ["Cumings, Mrs. John 38"], "c": ["a"]})) == [expected]


def test_parts_of_dates_agree_with_the_calendar():
    start = datetime.datetime(1967, 12, 25, 23, 59, 58)
    moments = [start + datetime.timedelta(days=n, minutes=7 * n) for n in range(0, 2200, 3)]
    data = dated(d=[*moments, None])
    parts = {
        "year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M", "second": "%S",
        "weekday": "%u", "week": "%V", "day_of_year": "%j",
    }  # fmt: skip
    for function, code in parts.items():
        assert results(f"{function}(d)", data) == [*(str(int(m.strftime(code))) for m in moments), "?"]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("years_between(born, seen)", "23 24 0 ?"),
        ("months_between(born, seen)", "287 288 -1 ?"),
        ("days_between(born, seen)", "8765 8766 -45.5 ?"),
        ("quarter(born)", "1 1 4 ?"),
        ("add_days(born, 1)", "2000-03-16 2000-03-16 2020-12-17 ?"),
        ('seen >= "2024-03-15"', "false true false false"),
    ],
)
def test_differences_between_dates(formula, expected):
    data = dated(
        born=["2000-03-15", "2000-03-15", "2020-12-16", None],
        seen=["2024-03-14", "2024-03-15", "2020-10-31T12:00", "2020-01-01"],
    )
    assert results(formula, data) == expected.split()


@pytest.mark.parametrize(
    ("formula", "blamed", "cause"),
    [
        ("x + color", "color", "Did you mean colour?"),
        ("wage-increase * 2", "wage", "Did you mean [wage-increase]?"),
        ("a9", "a9", "numbered from 1 to 7"),
        ("1 + sqr(x)", "sqr(x)", "Did you mean sqrt?"),
        ("if(x > 1, 2)", "if(x > 1, 2)", "if(condition, value, value)"),
        ("x * colour", "colour", "a number is needed"),
        ("colour = 1", "1", "put it in quotes"),
        ("if(x, 1, 2)", "x", "a condition is needed"),
        ("year(x)", "x", "a date is needed"),
        ("x +", "+", "A value must follow"),
        ("log(x", "x", "closing bracket"),
        ("x y", "y", "An operator must come before"),
        ('x = "a', '"', "never closed"),
        ("x; y", ";", "cannot hold"),
        ('extract(colour, "(")', '"("', "pattern cannot be used"),
        ("extract(colour, id)", "id", "typed in quotes"),
        ("__import__('os')", "__import__('os')", "no function named"),
        ("x.__class__", "x.__class__", "no attribute named"),
    ],
)
def test_a_mistake_is_placed_and_explained(formula, blamed, cause):
    with pytest.raises(FormulaError) as raised:
        results(formula)
    assert formula[raised.value.start : raised.value.end] == blamed
    assert cause in raised.value.cause


def test_length_and_nesting_are_limited():
    assert results("+".join(["1"] * 1000))[0] == "1000"
    assert results("abs(" * 50 + "x" + ")" * 50)[1] == "2.5"
    with pytest.raises(FormulaError, match="2,000 characters"):
        results("+".join(["1"] * 1001))
    for deep in ("(" * 900 + "1" + ")" * 900, "-" * 1900 + "1", "^".join(["1"] * 900)):
        with pytest.raises(FormulaError, match="nested 50 deep"):
            results(deep)


def test_a_pattern_that_would_backtrack_for_ever_ends():
    assert results('matches(t, "(a+)+$")', table({"t": ["a" * 5000 + "!"], "c": ["a"]})) == ["false"]


def test_texts_cannot_grow_without_limit(monkeypatch):
    monkeypatch.setattr(text_functions, "MAX_CHARACTERS", 10_000)
    with pytest.raises(FormulaError, match="characters of text"):
        results("replace(" * 20 + "colour" + ', "e", "eeeeeeeeee")' * 20)


@pytest.mark.parametrize("name", ["plain", "two words", "a]b[", "and", "2nd", "größe", "it's", "a1"])
def test_any_name_can_be_written(name):
    assert parse(written_name(name)).names == (name,)
    assert results(f"{written_name(name)} * 2", table({"z": [1], name: [4], "c": ["a"]})) == ["8"]


def test_wekas_option_string_names_the_attribute_by_its_formula():
    made = prepared(DATA, "weka.filters.unsupervised.attribute.AddExpression -E a1*2 -N expression")
    assert (made.attributes[-1].name, made.schema.class_attribute.name) == ("a1*2", "result")


def test_the_manual_lists_every_function():
    manual = (Path(__file__).parents[2] / "docs" / "formulas.md").read_text(encoding="utf-8")
    assert [name for name in FUNCTIONS if f"`{name}(" not in manual and f"`{name}`" not in manual] == []
