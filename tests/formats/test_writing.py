import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.core.errors import Cancelled, UserError
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.evaluation.new_data.prediction_table import PredictionTable
from explorer.formats.csv_injection import inert
from explorer.formats.reading import load, read_text
from explorer.formats.writing import save, write_arff, write_csv
from tests.formats.support import contents
from tests.support import sample, table

AWKWARD = [
    "",
    "?",
    "NA",
    "None",
    "007",
    "7",
    "1,5",
    "2020-01-01",
    "=1+1",
    "'=1",
    "-",
    " a",
    "a b",
    "{",
    "%",
    "'",
    "$5",
]
DAY = 86_400_000


@st.composite
def datasets(draw, letters):
    texts = st.sampled_from(AWKWARD) | st.text(letters, max_size=5)
    rows = draw(st.integers(0, 6))
    attributes, values = [], []
    for name in draw(st.lists(texts.filter(bool), min_size=1, max_size=4, unique=True)):
        kind = draw(st.sampled_from(["numeric", "nominal", "string", "date"]))
        labels = (
            ()
            if kind in ("numeric", "date")
            else tuple(draw(st.lists(texts, min_size=1, max_size=4, unique=True)))
        )
        cells = {
            "numeric": st.floats() | st.integers(0, 2),
            "date": st.builds(int.__mul__, st.integers(-20_000, 20_000), st.sampled_from([1, 1000, DAY])),
        }.get(kind, st.integers(0, max(len(labels) - 1, 0)))
        attributes.append(Attribute(name, kind, labels))
        values.append(draw(st.lists(cells | st.just(np.nan), min_size=rows, max_size=rows)))
    weights = draw(st.none() | st.lists(st.floats(0, 9), min_size=rows, max_size=rows))
    return Dataset.build(Schema.with_last_as_class(tuple(attributes)), values, weights)


def text_of(write, *arguments):
    stream = io.BytesIO()
    write(stream, *arguments)
    return stream.getvalue().decode()


@settings(max_examples=150)
@given(datasets(st.sampled_from("'\"\\,{}% \n\r\t\0") | st.characters(codec="utf-8")))
def test_arff_reads_back_the_same(data):
    again = read_text(text_of(write_arff, data)).data
    assert contents(again) == contents(data)
    assert list(again.weights) == list(data.weights)
    for before, after in zip(data.attributes, again.attributes, strict=True):
        assert after.kind == before.kind
        assert after.labels == before.labels or before.kind == "string"


@settings(max_examples=150)
@given(datasets(st.sampled_from("'\"\\,;|#% \n\t") | st.characters(codec="utf-8", exclude_characters="\r\0")))
def test_csv_reads_back_the_same(data):
    text = text_of(write_csv, data)
    again = read_text(text).data
    assert contents(again) == contents(data), text
    assert list(again.weights) == list(data.weights)


@pytest.mark.parametrize("name", ["labor", "soybean", "cpu"])
@pytest.mark.parametrize("suffix", [".arff", ".csv", ".TSV", ".csv.gz"])
def test_samples_read_back_the_same(tmp_path, name, suffix):
    data = sample(name).take(slice(None, None, -3))
    save(data, tmp_path / f"copy{suffix}")
    assert contents(load(tmp_path / f"copy{suffix}")) == contents(data)


def test_csv_is_plain_where_it_can_be():
    data = table({"n": [1, 2.5, None, 4], "grade": ["1", "2", "1", "1"], "class": ["0", "1", "0", "0"]})
    assert text_of(write_csv, data) == 'n,grade,class\n1,"1",0\n2.5,"2",1\n,"1",0\n4,"1",0\n'


def test_numbers_stay_labels_in_the_first_column_beside_an_empty_row():
    data = table({"grade": ["1", None, "2"], "n": [1.5, None, 4]})
    assert contents(read_text(text_of(write_csv, data)).data) == contents(data)


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-cmd|' /C calc'!A0"])
def test_a_formula_stays_text(formula):
    data = table({formula: [formula, "plain"], "n": [-1.5, 2]})
    rows = list(csv.reader(io.StringIO(text_of(write_csv, data))))
    assert rows[:2] == [["'" + formula, "n"], ["'" + formula, "-1.5"]]


def test_signed_numbers_and_signs_are_no_formulas():
    texts = ["-1.5", "+3", "-$5", "-1,5", "+", "-", "a=b"]
    assert [inert(text) for text in texts] == texts


def test_a_scored_file_keeps_its_own_cells(opened):
    text = (
        'Title\n;id;code;price;note;predicted\n0;1234567890123456789;007;1,50;=A1;x\n\n1;5;12;NA;"a\nb";y\n'
    )
    reading = opened(text, like=table({"price": [1.5], "class": ["a"]}).schema)
    added = table({"predicted": ["a", None], "p": [0.25, None]})
    text = text_of(PredictionTable(reading, added).write_csv, None, Progress())
    assert list(csv.reader(io.StringIO(text))) == [
        ["", "id", "code", "price", "note", "predicted", "predicted_2", "p"],
        ["0", "1234567890123456789", "007", "1,50", "'=A1", "x", "a", "0.25"],
        ["1", "5", "12", "NA", "a\nb", "y", "", ""],
    ]


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path, progress = tmp_path / "data.csv", Progress()
    path.write_text("old")
    progress.cancel()
    with pytest.raises(Cancelled):
        save(sample("iris"), path, progress)
    with pytest.raises(UserError, match=r"end its name with \.arff"):
        save(sample("iris"), tmp_path / "data.ods")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("data.csv", "old")]
