"""Reading and writing in bulk, against Python's own numbers, dates and csv module."""

import datetime
import io
import math
import random
import re

import numpy as np
import pytest

from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.parsing.dates import parse_dates, parse_java_dates
from explorer.data.parsing.numerals import plain_number
from explorer.data.schema import Attribute, Schema
from explorer.formats import rows_as_text
from explorer.formats.delimited.columns import ColumnReader
from explorer.formats.delimited.parser import parse_block
from explorer.formats.delimited.scanner import Dialect, scan
from explorer.formats.inference import coded_texts
from explorer.formats.reading import read_text
from explorer.formats.writing import write_arff, write_csv
from tests.formats.support import contents, note


def column_block(texts):
    return scan("\n".join([*texts, ""]).encode(), Dialect(";"))


def assert_read_as_python_reads(texts, decimal):
    values = np.empty((1, len(texts)))
    block = column_block([text.replace(".", decimal) for text in texts])
    parse_block(block.text, block.dialect, 1, {0: ()}, [], values, decimal)
    assert values.tobytes() == np.array(list(map(float, texts))).tobytes()


def floats(count):
    chance = np.random.default_rng(0)
    scaled = chance.normal(size=count) * 10.0 ** chance.integers(-30, 15, count)
    rounded = [round(value, places % 9) for places, value in enumerate(chance.normal(0, 300, count).tolist())]
    tens = 10.0 ** np.arange(-20, 16)
    edges = [0.0, -0.0, *tens, *np.nextafter(tens, 0), *np.nextafter(tens, np.inf), 2.0**53 - 1, 1e-200]
    return [*scaled.tolist(), *scaled.astype(np.float32).tolist(), *rounded, *map(float, edges)]


@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize("form", ["{!r}", "{:.18e}", "{:+.3f}", "{:.0f}", "{:.25f}", "{:E}"])
def test_numbers_are_rounded_as_python_rounds_them(form, decimal):
    assert_read_as_python_reads([form.format(value) for value in floats(5000)], decimal)


@pytest.mark.parametrize("decimal", ".,")
def test_the_hardest_numbers_are_rounded_as_python_rounds_them(decimal):
    halfway, just_above = "9007199254740993", "1.00000000000000011102230246251565404236316680908203126"
    extremes = ["1e-320", "4.9e-324", "2.2250738585072011e-308", "1.7976931348623157e308", "1e999"]
    assert_read_as_python_reads([halfway, just_above, *extremes, "0." + "0" * 400 + "1"], decimal)


@pytest.mark.parametrize("decimal", ".,")
def test_only_numbers_are_read_as_numbers(decimal):
    chance = random.Random(0)
    texts = ["".join(chance.choices("00112379..,,-+eE:/é", k=chance.randrange(1, 7))) for _ in range(300)]
    for text in [*texts, "True", "false", "inf", "0x10", "1_0", "1d5", "١"]:
        reader, expected = (
            ColumnReader([column_block([text])], 1, decimal, frozenset()),
            plain_number(text, decimal),
        )
        is_number = not reader.read([0], [], Progress())
        assert is_number == (abs(expected) < 2**53), text
        assert not is_number or reader.values[0, 0] == expected


@pytest.mark.parametrize("dialect", [Dialect(), Dialect(quote="'", escape="\\"), Dialect(quote="")])
def test_cells_are_those_of_the_csv_module(dialect):
    chance = random.Random(0)
    pieces = ["a", "é", "seventeen letters", "eight 88", " ", ",", ",", "\n", '"', '""', "'", "x\\,", "NA"]
    for _ in range(200):
        block = scan(("".join(chance.choices(pieces, k=40)) + "\n").encode(), dialect)
        rows = list(dialect.split(block.text.decode()))
        found = parse_block(block.text, block.dialect, 3, {}, range(3), np.empty(0))
        cells = [[texts[codes[row]] for texts, codes in found.values()] for row in range(block.rows)]
        assert cells == [[*row, "", "", ""][:3] for row in rows]


@pytest.mark.parametrize("gap", ["NA", '"NA"', " NA", "NA ", "-"])
def test_a_missing_word_far_below_blank_cells_is_noted(opened, small_blocks, gap):
    reading = opened("x,k\n" + "1.5,a\n,b\n?,a\n" * 100 + f"{gap},b\n")
    assert contents(reading.data)["x"] == [1.5, None, None] * 100 + [None]
    assert '"' + gap.strip('" ') + '"' in note(reading, "read as missing").text


def test_a_wide_table_is_read_in_joined_blocks(opened, small_blocks):
    values = np.random.default_rng(0).normal(size=(2100, 5))
    data = Dataset.build(Schema(tuple(Attribute(f"x{j}") for j in range(2100)), None), values)
    for write in (write_arff, write_csv):
        write(file := io.BytesIO(), data)
        np.testing.assert_array_equal(opened(file.getvalue()).data.values, values)


def test_texts_that_share_a_hash_stay_apart(monkeypatch):
    texts = [str(number) for number in np.random.default_rng(0).integers(0, 300, 500)]
    monkeypatch.setattr(coded_texts, "TEXTS_PER_CALL", 64)
    monkeypatch.setattr(coded_texts, "hash", lambda text: int(text) % 250, raising=False)
    distinct, codes = coded_texts.encode_texts(texts)
    assert (distinct, [distinct[code] for code in codes]) == (list(dict.fromkeys(texts)), texts)


@pytest.mark.parametrize(
    ("form", "pattern"),
    [
        ("%Y-%m-%d %H:%M:%S", "yyyy-MM-dd HH:mm:ss"),
        ("%d.%m.%Y %H:%M", "dd.MM.yyyy HH:mm"),
        ("%b %d, %Y %I:%M %p", "MMM d, yyyy h:mm a"),
        ("%Y-%m-%dT%H:%M:%S.%f+05:30", "yyyy-MM-dd'T'HH:mm:ss.SSSX"),
        ("%Y-%m-%d %H:%M:%S.5", "yyyy-MM-dd HH:mm:ss.S"),
    ],
)
def test_many_timestamps_are_read_as_each_is_alone(form, pattern):
    chance, start = random.Random(0), datetime.datetime(2023, 2, 20)
    texts = [(start + datetime.timedelta(chance.uniform(0, 20))).strftime(form) for _ in range(300)]
    texts += [text.replace(":1", ":7") for text in texts] + [text.replace(" 1", " 3") for text in texts]

    def as_java(some):  # which has no microseconds
        return parse_java_dates([re.sub(r"(:\d\d\.\d{3})\d+", r"\1", text) for text in some], pattern)

    for read in (lambda some: parse_dates(some, "day").values, as_java):
        values = read(texts)
        np.testing.assert_array_equal(values, [read([text])[0] for text in texts])
        assert not np.isnan(values[:300]).any()


@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y-%m-%d %H:%M:%S.5"])
@pytest.mark.parametrize(
    "late",
    [
        "",
        "NA",
        "1066-10-14",
        "03/04/2022",
        "2023-02-29 10:00:00",
        "2024-01-01 24:00:00",
        "2300-01-01 00:00:00",
    ],
)
def test_timestamps_of_a_large_file_are_those_of_a_small_one(opened, request, form, late):
    chance, start = random.Random(0), datetime.datetime(1890, 1, 1)
    texts = [(start + datetime.timedelta(chance.uniform(0, 1e5))).strftime(form) for _ in range(400)]
    rows = "".join(f'"{text}",1.5\n' for text in [*texts, late])
    declared = "@attribute at date 'yyyy-MM-dd HH:mm:ss'\n@attribute x real\n@data\n"

    def outcome(text):
        try:
            reading = opened(text)
        except DataError as error:
            return str(error)
        return contents(reading.data), reading.data.attributes, reading.receipt

    small = outcome("at,x\n" + rows), outcome(declared + rows)
    request.getfixturevalue("small_blocks")
    assert (outcome("at,x\n" + rows), outcome(declared + rows)) == small


@pytest.mark.parametrize("fraction", ["", ".5", ".123", ".999999", ".999999999"])
def test_iso_timestamps_are_those_of_python(fraction):
    chance, epoch = random.Random(0), datetime.datetime(1970, 1, 1)
    seconds = [chance.randrange(-30 * 10**9, 200 * 10**9) for _ in range(200)] + [-1, 0]
    texts = [(epoch + datetime.timedelta(seconds=count)).isoformat() + fraction for count in seconds]
    milliseconds = int(fraction[1:4].ljust(3, "0"))
    assert parse_dates(texts).values.tolist() == [1000 * count + milliseconds for count in seconds]
    assert np.isnan(
        parse_dates(["2023-02-29", "2024-01-01 24:00:00", "2024-01-01 10:00:60", "now"]).values
    ).all()


@pytest.mark.parametrize("write", [write_arff, write_csv])
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("unusual", [[], [math.inf, 1e300, 5e-324]])
def test_a_table_written_in_many_blocks_reads_back_exactly(monkeypatch, write, is_weighted, unusual):
    numbers, chance = [*floats(2000), *unusual], np.random.default_rng(0)
    labels, times = chance.integers(0, 3, len(numbers)), chance.integers(-(10**12), 10**12, len(numbers))
    values = np.array([numbers, labels, times, times // 86_400_000 * 86_400_000])
    values[:, :100][chance.random((4, 100)) < 0.6] = np.nan
    kinds = Attribute("k", "nominal", ("a", "b, c", "é")), Attribute("at", "date"), Attribute("on", "date")
    weights = chance.random(len(numbers)) if is_weighted else None
    data = Dataset.build(Schema((Attribute("x"), *kinds), 1), values, weights)
    monkeypatch.setattr(rows_as_text, "_BLOCK_CELLS", 1000)
    write(file := io.BytesIO(), data)
    again = read_text(file.getvalue().decode()).data
    assert (contents(again), list(again.weights)) == (contents(data), list(data.weights))
