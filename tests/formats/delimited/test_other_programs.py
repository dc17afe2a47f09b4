"""Files as R and pandas write them, and files that are read for a model."""

import io

import pandas as pd
import pytest

import explorer
from explorer.formats.reading import read
from tests.formats.support import contents


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"x","y"\n1,"NY"\n2,NA\n3,"CA"\n', ["NY", None, "CA"]),
        ('"x","y"\n1,"a"\n2,NA\n3,""\n', ["a", None, None]),
        ('"x","y"\n1,TRUE\n2,NA\n3,TRUE\n', ["TRUE", None, "TRUE"]),
        ("x,y\n1,YES\n2,NA\n3,NO\n", ["YES", None, "NO"]),
        ('"x","y"\n1,"EU"\n2,"NA"\n3,"AS"\n', ["EU", "NA", "AS"]),
        ('"x","y"\n1,"5\\" pipe"\n2,"b"\n', ['5" pipe', "b"]),
    ],
)
def test_labels_as_r_writes_them(opened, text, expected):
    assert contents(opened(text).data)["y"] == expected


@pytest.mark.parametrize(("second_row", "expected"), [("Ann,NA", [None, 1.5, 2.5]), (",nA", [1.5, 2.5])])
def test_a_first_row_of_missing_values_is_no_row_of_units(opened, second_row, expected):
    assert contents(opened(f"name,x\n{second_row}\nBo,1.5\nCy,2.5\n").data)["x"] == expected


def test_truths_are_ones_and_zeros_where_numbers_are_asked_for(opened):
    text, trained = "paid,y\nTRUE,a\nFALSE,b\n", opened("paid,y\n1,a\n0,b\n").data.schema
    assert contents(opened(text).data)["paid"] == ["TRUE", "FALSE"]
    assert contents(opened(text, like=trained).data)["paid"] == [1, 0]
    assert contents(opened(text, numeric=["paid"]).data)["paid"] == [1, 0]


def test_the_row_names_of_a_subset_are_left_out(opened):
    data = opened("x y\n68 5.8 a\n129 6.4 b\n43 4.4 a\n").data
    assert contents(data) == {"x": [5.8, 6.4, 4.4], "y": ["a", "b", "a"]}


@pytest.mark.parametrize("separator", " \t,;")
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"x"\n"1"|1.5\n"2"|NA\n"3"|7\n', {"x": [1.5, None, 7]}),
        ('"x"\n"68"|"a"\n"129"|"b c"\n"43"|"a"\n', {"x": ["a", "b c", "a"]}),
        ('"x"\n"Fiat 128"|32.4\n"Valiant"|18.1\n', {"column1": ["Fiat 128", "Valiant"], "x": [32.4, 18.1]}),
    ],
)
def test_one_column_with_row_names(opened, text, separator, expected):
    assert contents(opened(text.replace("|", separator)).data) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n1 1.5\n2 NA\n3 7\n", {"x": [1.5, None, 7]}),
        ("x\n1\ta\n2\tb\n3\ta\n", {"x": ["a", "b", "a"]}),
        ("x\n1 500\n2 250\n3 100\n", {"x": [1500, 2250, 3100]}),
        ("x\n1 poor\n2 fair\n3 good\n", {"x": ["1 poor", "2 fair", "3 good"]}),
        ("Sales\n2019\t1.5\n2020\t2.5\n", {"column1": [2019, 2020], "column2": [1.5, 2.5]}),
        ('"Sales"\n"shop","x"\n"a",1.5\n"b",2.5\n', {"shop": ["a", "b"], "x": [1.5, 2.5]}),
    ],
)
def test_row_names_beside_one_column_are_told_from_values_and_titles(opened, text, expected):
    assert contents(opened(text).data) == expected


@pytest.mark.parametrize(("fraction", "is_noted"), [(".54167", True), ("", True), (".54", False)])
def test_a_spreadsheets_day_numbers_are_pointed_out_unless_they_look_like_money(opened, fraction, is_noted):
    reading = opened("seen,y\n" + "".join(f"{45292 + 3 * row}{fraction},a\n" for row in range(6)))
    assert reading.data.attributes[0].kind == "numeric"
    assert any("spreadsheet's dates" in note.text for note in reading.receipt) == is_noted


def test_the_index_of_joined_frames_is_left_out(opened):
    frames = [pd.DataFrame({"x": [0.5] * rows, "y": label}) for label, rows in (("a", 9), ("b", 3))]
    assert list(contents(opened(pd.concat(frames).to_csv()).data)) == ["x", "y"]
    assert list(contents(opened(",y\n0,a\n1,b\n0,a\n1,b\n").data)) == ["column1", "y"]


def test_a_named_index_in_parquet_is_not_the_class(opened):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame({"id": ["p", "q"], "x": [1.5, 2.5], "y": ["a", "b"]}).set_index("id")
    assert list(contents(opened(frame.to_parquet()).data)) == ["id", "x", "y"]


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        ("s,x\nAverage,1\nbig,2\nAverage,4\n", "s,x\nbig,1\nAverage,3\n", {"s": ["big", "Average"]}),
        ("s,x\nbig,2\nsmall,1\n", "s,x\nbig,1\nsmall,2\nTotal,3\n", {"s": ["big", "small"]}),
        ("s,x\nl,2\nm,1\n", "s,x\nm,-\nl,2\nl,3\n", {"s": ["m", "l", "l"]}),
        ("u,v,a\nu,w,b\nt,v,a\n", "u,v\nt,w\n", {"column1": ["u", "t"]}),
        ("n,2020,2021\nu,1,2\nv,4,3\n", "n,2020,2021\nu,1990,2000\nv,4,3\n", {"2020": [1990, 4]}),
        ("x;y\n1.25;a\n980;b\n", "x;y\n1.250;a\n980;b\n", {"x": [1.25, 980]}),
    ],
)
def test_the_training_data_settles_what_a_short_file_cannot(opened, training, new, expected):
    found = contents(opened(new, like=opened(training).data.schema).data)
    assert {name: found[name] for name in expected} == expected


def test_a_numeric_class_may_hold_anything_in_a_file_to_score(tmp_path):
    training, new, written = tmp_path / "training.csv", tmp_path / "new.csv", io.BytesIO()
    training.write_text("x,y\n1,1.5\n5,2.5\n")
    new.write_text("y,x\nTBD,1\n7.0,5\n")
    explorer.score_file(explorer.learner("IBk").fit(read(training).data), new).write(written)
    assert written.getvalue() == b"y,x,predicted\nTBD,1,1.5\n7.0,5,2.5\n"


def test_the_row_names_of_a_resample_are_left_out(opened):
    assert list(contents(opened('"","x","y"\n"7",1.5,"a"\n"2",2,"b"\n"7.1",1.5,"a"\n').data)) == ["x", "y"]


@pytest.mark.parametrize("corner", [0, 2])
def test_a_cell_merged_down_a_column_holds_for_each_row(opened, corner):
    frame = pd.DataFrame({"group": list("aabbb"), "id": list("pqrst"), "x": [1.5, 2, None, 4, 5]})
    book = io.BytesIO()
    frame.set_index(["group", "id"]).to_excel(book, startrow=corner, startcol=corner)
    found = contents(opened(book.getvalue()).data)
    assert (found["group"], found["x"]) == (list("aabbb"), [1.5, 2, None, 4, 5])


def test_names_above_a_blank_row_in_a_table_of_words(opened):
    data = opened("sky,play\n,\nsun,yes\nrain,no\nsun,no\nrain,yes\n").data
    assert contents(data) == {"sky": ["sun", "rain", "sun", "rain"], "play": ["yes", "no", "no", "yes"]}


MOMENTS = ["@2024-01-31 10:00:00", None, "@2024-02-01 07:30:00"]


@pytest.mark.parametrize(
    "text",
    [
        '"at" "k"\n"1" 2024-01-31 10:00:00 "a"\n"2" NA "b"\n"3" 2024-02-01 07:30:00 "a"\n',
        '"at" "k"\n2024-01-31 10:00:00 "a"\nNA "b"\n2024-02-01 07:30:00 "a"\n',
        "at k\n1 2024-01-31 10:00:00 a\n2 NA b\n3 2024-02-01 07:30:00 a\n",
    ],
)
def test_a_date_and_time_that_r_leaves_without_quotes_are_one_value(opened, text):
    assert contents(opened(text).data) == {"at": MOMENTS, "k": ["a", "b", "a"]}


@pytest.mark.parametrize("text", ["day at x\n{1}\n{1}\n", "date time x\n1 {1}\n2 {1}\n", "{1}\n{1}\n"])
def test_a_date_and_time_with_a_column_each_stay_apart(opened, text):
    found = contents(opened(text.format("", "2024-01-31 10:00:00 1.5")).data)
    assert list(found.values()) == [["@2024-01-31"] * 2, ["@10:00:00"] * 2, [1.5] * 2]


TREES = pd.DataFrame(
    {"kind": list("aabbccdd"), "year": [2020, 2021] * 4, "x": [1.5, 2, 7, 4, 5, 3, 9, 1], "y": 0.25}
)
SUMMARIES = {
    "grouped": TREES.groupby("kind").agg({"x": ["min", "max"], "y": ["min", "max"]}),
    "one of each": TREES.groupby("kind").agg({"x": ["mean"], "y": ["max"]}),
    "described": TREES.groupby("kind")[["x"]].describe().round(3),
    "grouped twice": TREES.groupby(["kind", "year"]).agg({"x": ["mean", "max"]}),
    "pivoted": TREES.pivot(index="kind", columns="year", values=["x", "y"]),
    "three levels": TREES.pivot_table(["x", "y"], "kind", "year", ["sum", "max"]),
}


@pytest.mark.parametrize("summary", SUMMARIES)
def test_headings_of_several_levels_are_joined(opened, summary):
    frame, book = SUMMARIES[summary], io.BytesIO()
    frame.to_excel(book)
    flat = frame.set_axis([" ".join(map(str, name)) for name in frame.columns], axis=1)
    expected = opened(flat.to_csv()).data
    for content in (frame.to_csv(), book.getvalue()):
        assert contents(opened(content).data) == contents(expected)
        assert contents(opened(content, like=expected.schema).data) == contents(expected)


@pytest.mark.parametrize("summary", ["grouped", "one of each"])
def test_headings_of_two_levels_need_no_index(opened, summary):
    frame = SUMMARIES[summary]
    data = opened(frame.reset_index().to_csv(index=False)).data
    assert (list(contents(data)), len(data)) == (["kind", *map(" ".join, frame.columns)], 4)


@pytest.mark.parametrize("text", [",a,b\nu,1,2\nv,,\nw,3,4.5\n", ",a,b\nu,p,q\nv,,\nw,p,r\n"])
def test_an_early_row_of_gaps_is_no_heading(opened, text):
    assert contents(opened(text).data)["column1"] == ["u", "v", "w"]


@pytest.mark.parametrize("gap", ["", ","])
@pytest.mark.parametrize(
    "rows", ["o,p\no,e\nt,f\n", "none,norm\nnone,norm\nother,rot\n", "5,\n,yes\n5,\n4,no\n3,\n"]
)
def test_an_empty_row_below_the_names_does_not_make_them_a_title(opened, gap, rows):
    assert contents(opened(f"ring,roots\n{gap}\n{rows}").data) == contents(opened(f"ring,roots\n{rows}").data)
