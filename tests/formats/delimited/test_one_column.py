import random

import pytest

import explorer
from tests.formats.support import contents
from tests.support import table

AWKWARD = [
    "?",
    "NA",
    "1",
    "2",
    "3.5",
    "=a",
    "a b",
    " a",
    "a",
    "'?",
    "-",
    "2020-01-01",
    "#a",
    "Total",
    "m",
    "'",
]


def test_a_column_named_as_one_of_its_labels_reads_back(tmp_path):
    chance = random.Random(0)
    for name in AWKWARD * 20:
        labels = [name, None, *chance.sample(AWKWARD, 2)]
        data = table({name: chance.choices(labels, k=chance.randint(1, 8)) + [name] * chance.randint(0, 1)})
        explorer.save(data, tmp_path / "one.csv")
        assert contents(explorer.load(tmp_path / "one.csv")) == contents(data)


@pytest.mark.parametrize(
    ("text", "name"),
    [("name\n\n", "name"), ("Full name\n\n", "Full name"), ("Pupils of this year\n\nname\n", "name")],
)
def test_a_name_above_an_empty_row_is_kept(opened, text, name):
    assert contents(opened(text + "ann\nbob\ncy\n").data) == {name: ["ann", "bob", "cy"]}
