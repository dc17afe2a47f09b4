import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.core.errors import UserError
from explorer.filters.edits.attributes import MergeLabels, Remove, Rename
from explorer.filters.edits.rows import RemoveRows, SetCells
from explorer.filters.registry import FILTERS
from tests.filters.support import names, prepared, replayed, texts
from tests.support import sample, table


@pytest.fixture
def weather():
    return sample("weather.numeric")


@pytest.mark.parametrize(
    ("spec", "left", "target"),
    [
        ("Remove -R outlook -R windy", "temperature humidity play", "play"),
        ("weka.filters.unsupervised.attribute.Remove -V -R 1,3-last", "outlook humidity windy play", "play"),
        ("Remove -R last", "outlook temperature humidity windy", "windy"),
        ("Rename -C play -N go", "outlook temperature humidity windy go", "go"),
        ("ChooseClass -C Outlook", "outlook temperature humidity windy play", "outlook"),
        ("AddID", "ID outlook temperature humidity windy play", "play"),
    ],
)
def test_attributes_and_class_after_an_edit(weather, spec, left, target):
    edited = prepared(weather, spec)
    assert (names(edited), edited.schema.class_attribute.name) == (left.split(), target)


def test_copies_get_names_of_their_own_and_the_class_stays_last(weather):
    copied = prepared(weather, "Copy -R windy", "Copy -R windy -R play")
    assert names(copied)[3:] == ["windy", "Copy of windy 2", "Copy of windy", "Copy of play", "play"]
    assert copied.schema.class_index == 7
    assert texts(copied, "Copy of windy") == texts(weather, "windy")


def test_merging_and_cutting(weather):
    merged = prepared(weather, "MergeLabels -C outlook -L sunny -L rainy", "CutAt -C humidity -at 90;70")
    assert merged.attributes[0].labels == ("sunny_rainy", "overcast")
    assert texts(merged, "outlook")[1:4] == ["sunny_rainy", "overcast", "sunny_rainy"]
    assert texts(merged, "humidity")[1:4] == ["'(70-90]'", "'(70-90]'", "'(90-inf)'"]


def test_retyping_goes_by_text():
    data = table(
        {
            "n": [10, 2, None],
            "t": ["1,5", "2,25", "n.k."],
            "d": ["03/04/2024", "05/06/2024", None],
            "c": list("aba"),
        }
    )
    retyped = prepared(
        data,
        "Retype -R n",
        "Retype -R t -T numeric -M",
        "Retype -R d -T date -order day",
        "Retype -R c -T string",
    )
    assert retyped.attributes[0].labels == ("2", "10")
    assert [texts(retyped, name) for name in "ntdc"] == [
        ["10", "2", "?"],
        ["1.5", "2.25", "?"],
        ["2024-04-03", "2024-06-05", "?"],
        list("aba"),
    ]
    with pytest.raises(UserError, match=r"1 value that cannot be read as a number, such as 'n\.k\.'"):
        prepared(data, "Retype -R t -T numeric")
    with pytest.raises(UserError, match="day or the month"):
        prepared(data, "Retype -R d -T date")


@pytest.mark.parametrize(
    ("options", "left"),
    [
        ("-C x -S 2", [1, 2, 3]),
        ("-C x -S 2 -V", [0, 3]),
        ("-C x -is equal -S 2 -M", [0, 2]),
        ("-C x -M", [0, 1, 2]),
        ("-S 0.0 -C last -L 2", [0, 2]),
        ("-C c -L a", [1, 3]),
    ],
)
def test_removing_rows_by_condition(options, left):
    data = table({"x": [1, 2, 3, None], "c": list("abab")})
    assert prepared(data, f"RemoveWithValues {options}").row_ids.tolist() == left


@settings(max_examples=30)
@given(st.sets(st.integers(0, 13), min_size=1, max_size=13), st.booleans())
def test_rows_are_removed_by_their_place_in_the_file(chosen, invert):
    step = RemoveRows.of(np.array(sorted(chosen), np.int32), invert)
    left = prepared(sample("weather.numeric").take(np.arange(14)[::-1]), step.spec).row_ids
    assert set(left.tolist()) == (chosen if invert else set(range(14)) - chosen)


def test_cells_are_edited_by_row_number(weather):
    spec = "SetCells -row 3 -C humidity -to 1e2 -row 4 -C outlook -to Sunny -row 3 -C play -to ?"
    edited = prepared(weather, "RemoveRows -R 1-2", spec)
    assert (texts(edited, "humidity")[0], texts(edited, "outlook")[1], texts(edited, "play")[0]) == (
        "100",
        "sunny",
        "?",
    )
    assert texts(weather, "humidity")[2] == "86"


def test_edits_of_rows_never_reach_other_data(weather):
    steps = ["SetCells -row 1 -C humidity -to 0", "RemoveRows -R 2", "RemoveWithValues -L no", "AddID"]
    new = replayed(weather, weather, *steps)
    assert np.array_equal(new.values[1:], weather.values)
    assert set(texts(new, "ID")) == {"?"}
    assert texts(prepared(weather, *steps), "ID")[:3] == ["id3", "id4", "id5"]


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("Remove -R first-last", "every attribute"),
        ("Remove", "name the attributes"),
        ("Rename -C windy -N play", "already named"),
        ("MergeLabels -C outlook -L sunny -L foggy", "no label 'foggy'"),
        ("MergeLabels -C humidity -L 1,2", "Only a nominal"),
        ("RemoveRows -R 1-9999999999", "every row"),
        ("RemoveRows -R 0", "from 1"),
        ("RemoveWithValues -C humidity -S high", "takes a number"),
        ("SetCells -row 99 -C humidity -to 1", "Row 99"),
        ("SetCells -row 1 -C outlook -to foggy", "no label 'foggy'"),
        ("SetCells -row 1 -C outlook", "each cell needs"),
        ("CutAt -C humidity", "give the cuts"),
        ("Retype -R outlook -T numeric -M", "No value of outlook"),
    ],
)
def test_mistakes_are_named(weather, spec, reason):
    with pytest.raises(UserError, match=reason):
        prepared(weather, spec)


@settings(max_examples=50)
@given(st.text(max_size=6), st.text(max_size=6))
def test_option_strings_read_back_whatever_the_names(name, text):
    for step in (
        Rename(name, text),
        Remove((name, text)),
        MergeLabels(name, (text,), name),
        SetCells().with_cell(4, name, text),
    ):
        assert FILTERS.parse(step.spec) == step


@pytest.mark.parametrize("scheme", FILTERS.classes(), ids=lambda scheme: scheme.scheme_name())
def test_every_choice_of_every_filter_reads_back(scheme):
    variants = [
        scheme().replace(**{p.field: choice.value}) for p in scheme.parameters() for choice in p.choices
    ]
    for step in (scheme(), *variants):
        assert FILTERS.parse(step.spec) == step
