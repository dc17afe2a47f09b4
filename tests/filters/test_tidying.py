"""Removing copies and useless attributes, merging rare labels, and reordering. The results are Weka's."""

import dataclasses

import pytest

from explorer.core.errors import UnsuitableData
from explorer.data.schema import Schema
from explorer.filters.registry import recipe
from tests.filters.support import names, prepared, replayed, texts
from tests.support import table

DATA = table(
    {
        "x": [1, -2.5, None, 0, 3.5, 2],
        "colour": ["red", "green", "green", "blue", None, "green"],
        "constant": [5, None, 5, 5, 5, 5],
        "id": ["a", "b", None, "c", "d", "e"],
        "empty": [None] * 6,
        "class": list("pnpnpp"),
    }
)


def test_the_first_of_each_set_of_copies_is_kept():
    data = table({"x": [3, 1, None, 1, None, 1, 0.0, -0.0], "c": list("ppnpnnnn")}, [1, 1, 1, 2, 1, 1, 1, 1])
    assert prepared(data, "RemoveDuplicates").row_ids.tolist() == [0, 1, 2, 5, 6]
    assert prepared(data, "RemoveDuplicates -R c").row_ids.tolist() == [0, 2]
    assert len(replayed(data, data, "RemoveDuplicates")) == 8


def test_copies_are_removed_before_the_folds_and_by_the_attributes_that_are_left():
    data = table({"id": [1, 2, 3], "x": ["a", "a", "b"], "c": list("ppn")})
    assert len(recipe("Normalize", "Remove -R id", "RemoveDuplicates").edit(data).data) == 2


@pytest.mark.parametrize(
    ("options", "kept"),
    [("", "x colour"), ("-M 100", "x colour id"), ("-M 60", "x colour"), ("-M 59", "x")],
)
def test_useless_attributes(options, kept):
    assert names(prepared(DATA, f"RemoveUseless {options}")) == [*kept.split(), "class"]


def test_what_is_useless_or_rare_is_decided_by_the_training_rows_alone():
    training = DATA.take([1, 2, 5, 4])
    assert not recipe("RemoveUseless", "MergeInfrequentNominalValues").edit(DATA).transform.links
    assert names(replayed(training, DATA, "RemoveUseless")) == ["x", "class"]
    merged = replayed(DATA.take([0, 0, 1]), DATA, "MergeInfrequentNominalValues")
    assert texts(merged, "colour")[:2] == ["red", "green_or_blue"]


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ("", "red_or_blue_or_pink_or_none green"),
        ("-R 2 -S", "-1471038352 green"),
        ("-N 1 -R first-last", "pink_or_none red green blue"),
    ],
)
def test_rare_labels(options, labels):
    colour = dataclasses.replace(DATA.attributes[1], labels=("red", "green", "blue", "pink", "none"))
    data = DATA.with_schema(Schema((DATA.attributes[0], colour, *DATA.attributes[2:]), 5))
    merged = prepared(data, f"MergeInfrequentNominalValues {options}")
    assert merged.attributes[1].labels == tuple(labels.split())
    assert merged.schema.class_attribute == data.schema.class_attribute


def test_one_rare_label_is_left_alone_and_weights_do_not_count():
    data = table({"x": list("abbcc"), "c": list("ppnnp")}, [5, 0.1, 0.1, 1, 1])
    assert prepared(data, "MergeInfrequentNominalValues").attributes == data.attributes


@pytest.mark.parametrize(
    ("order", "expected", "target"),
    [
        ("last-first", "class empty id constant colour x", "class"),
        ("colour,1,last", "colour x class", "class"),
        ("2,1", "colour x", "x"),
    ],
)
def test_reordering(order, expected, target):
    made = prepared(DATA, f"Reorder -R {order}")
    assert (names(made), made.schema.class_attribute.name) == (expected.split(), target)
    assert texts(made, "x") == texts(DATA, "x")


def test_reordering_makes_no_copies():
    with pytest.raises(UnsuitableData, match="class more than once"):
        prepared(DATA, "Reorder -R last,first-last")
