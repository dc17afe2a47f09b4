"""The kernels for large files, against Python's own reading and writing."""

import datetime
import io
import math
import random
import re
import subprocess
import sys

import numpy as np
import pytest

from explorer.core.errors import DataError
from explorer.data.dataset import Dataset
from explorer.data.parsing.dates import parse_dates, parse_java_dates
from explorer.data.parsing.numerals import plain_number
from explorer.data.schema import Attribute, Schema
from explorer.formats.delimited import bulk, lines
from explorer.formats.delimited.scanner import Dialect, scan
from explorer.formats.inference import vocabulary
from explorer.formats.writing import write_arff, write_csv
from tests.formats.support import contents

FIRST = np.zeros(1, np.int32)


def read_by_kernel(texts, decimal="."):
    block, values = scan("\n".join([*texts, ""]).encode(), Dialect(";")), np.empty((1, len(texts)))
    rest = bulk.read_numbers(block, FIRST, Dialect(";"), decimal, "", math.inf, values, 0)
    return values[0], rest.texts()


def floats(count):
    chance = np.random.default_rng(0)
    scaled = chance.normal(size=count) * 10.0 ** chance.integers(-30, 15, count)
    rounded = [round(value, places % 9) for places, value in enumerate(chance.normal(0, 300, count).tolist())]
    tens = 10.0 ** np.arange(-20, 16)
    edges = [0.0, -0.0, *tens, *np.nextafter(tens, 0), *np.nextafter(tens, np.inf), 2.0**53 - 1, 1e-200]
    return [*scaled.tolist(), *scaled.astype(np.float32).tolist(), *rounded, *map(float, edges)]


@pytest.mark.parametrize("form", ["{!r}", "{:.18e}", "{:+.3f}", "{:.0f}", "{:.25f}", "{:E}"])
def test_numbers_are_rounded_as_python_rounds_them(form):
    texts = [form.format(value) for value in floats(5000)]
    values, left = read_by_kernel(texts)
    is_read = ~np.isnan(values)
    assert values[is_read].tobytes() == np.array(list(map(float, texts)))[is_read].tobytes()
    assert set(left) == set(np.array(texts)[~is_read])
    assert is_read.mean() > 0.95


def test_a_number_in_doubt_is_left_to_python():
    halfway, just_above = "9007199254740993", "1.00000000000000011102230246251565404236316680908203126"
    texts = [halfway, just_above, "1e-320", "1e999"]
    assert read_by_kernel(texts)[1] == texts


@pytest.mark.parametrize("decimal", ".,")
def test_only_numbers_are_read_as_numbers(decimal):
    chance = random.Random(0)
    texts = ["".join(chance.choices("00112379..,,-+eE:/é", k=chance.randrange(12))) for _ in range(20_000)]
    values, _ = read_by_kernel(texts, decimal)
    expected = np.array([plain_number(text, decimal) for text in texts])
    compared = ~np.isnan(values) | [not {"e", "E"} & set(text) for text in texts]
    np.testing.assert_array_equal(values[compared], expected[compared])


@pytest.mark.parametrize("read", [bulk.read_texts, bulk.all_texts])
@pytest.mark.parametrize("dialect", [Dialect(), Dialect(quote="'", escape="\\"), Dialect(quote="")])
def test_cells_are_those_of_the_csv_module(read, dialect):
    chance = random.Random(0)
    pieces = ["a", "é", "seventeen letters", "eight 88", " ", ",", ",", "\n", '"', '""', "'", "x\\,"]
    for _ in range(200):
        block = scan(("".join(chance.choices(pieces, k=40)) + "\n").encode(), dialect)
        rows = list(dialect.split(block.text[: block.start(block.rows)].decode()))
        found = read(block, np.arange(3, dtype=np.int32))
        cells = np.array(found.unquoted(dialect), object)[found.codes].T.tolist()
        assert cells == [[*row, "", "", ""][:3] for row in rows]


def test_many_texts_are_coded_as_few_are(monkeypatch):
    texts = [str(number) for number in np.random.default_rng(0).integers(0, 300, 500)]
    distinct, codes = vocabulary.coded(texts)
    monkeypatch.setattr(vocabulary, "AT_ONCE", 64)
    monkeypatch.setattr(vocabulary, "hash", lambda text: int(text) % 250, raising=False)
    again = vocabulary.coded(texts)
    assert (again[0], again[1].tolist()) == (distinct, codes.tolist())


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
def test_timestamps_of_a_large_file_are_those_of_a_small_one(opened, monkeypatch, form, late):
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
    monkeypatch.setattr(bulk, "BULK_BYTES", 0)
    assert (outcome("at,x\n" + rows), outcome(declared + rows)) == small


@pytest.mark.parametrize("write", [write_arff, write_csv])
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("unusual", [[], [math.inf, 1e300, 5e-324]])
def test_a_large_table_is_written_as_a_small_one_is(monkeypatch, write, is_weighted, unusual):
    numbers, chance = [*floats(2000), *unusual], np.random.default_rng(0)
    labels, moments = chance.integers(0, 3, len(numbers)), chance.integers(-(10**12), 10**12, len(numbers))
    values = np.array([numbers, labels, moments, moments // 86_400_000 * 86_400_000])
    values[:, :100][chance.random((4, 100)) < 0.6] = np.nan
    kinds = Attribute("k", "nominal", ("a", "b, c", "é")), Attribute("at", "date"), Attribute("on", "date")
    weights = chance.random(len(numbers)) if is_weighted else None
    data = Dataset.build(Schema((Attribute("x"), *kinds), 1), values, weights)
    small, large = io.BytesIO(), io.BytesIO()
    monkeypatch.setattr(lines, "_BLOCK_VALUES", 1000)
    write(small, data)
    monkeypatch.setattr(lines, "BULK_VALUES", 0)
    if not unusual:
        monkeypatch.setattr(lines.Speller, "cells", None)
    write(large, data)
    assert large.getvalue().splitlines() == small.getvalue().splitlines()


def test_a_small_file_is_converted_without_them_or_pandas(tmp_path):
    (tmp_path / "in.csv").write_text("x,k\n1.5,a\n2,b\n")
    script = (
        "import sys, explorer; explorer.save(explorer.load(sys.argv[1]), sys.argv[2]);"
        "from explorer.formats import bulk, lines;"
        "print(bulk._read_numbers.signatures, bulk._number_texts.signatures, lines._write_lines.signatures,"
        " 'pandas' in sys.modules)"
    )
    command = [sys.executable, "-c", script, tmp_path / "in.csv", tmp_path / "out.arff"]
    assert subprocess.check_output(command).strip() == b"[] [] [] False"
