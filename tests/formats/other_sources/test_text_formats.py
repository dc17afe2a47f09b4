import gzip
import json

import pytest

import explorer
from explorer.core.errors import DataError
from explorer.formats.reading import read
from tests.formats.support import contents, note

RECORDS = [
    {
        "id": 2**70,
        "size": 1,
        "ok": True,
        "bird": {"name": "tit"},
        "seen": "2024-01-31",
        "food": ["nut", "fly"],
    },
    {"id": 2, "size": 2.5, "ok": False, "bird": None, "seen": None, "food": [], "zip": "007"},
]
COLUMNS = {
    "id": [str(2**70), "2"],
    "size": [1, 2.5],
    "ok": ["true", "false"],
    "bird.name": ["tit", None],
    "seen": ["@2024-01-31", None],
    "food": ["nut, fly", None],
    "zip": [None, "007"],
}
NAMES = """| A comment
good, very bad.
age: continuous.
town:\tOslo, St\\. Ives,
    Rome.
code: ignore.
floor: 2, 1
"""


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=1).encode("utf-16"),
        gzip.compress("\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig")),
        json.dumps({"page": 1, "links": [{"next": 2}], "result": {"rows": RECORDS}}),
    ],
)
def test_json_records(opened, content):
    assert contents(opened(content, "any.txt").data) == COLUMNS


@pytest.mark.parametrize(
    "text", ['{"x": [1.5, 2], "y": ["a", null]}', '{"x": {"0": 1.5, "1": 2}, "y": {"0": "a"}}']
)
def test_json_columns(opened, text):
    assert contents(opened(text).data) == {"x": [1.5, 2], "y": ["a", None]}


def test_libsvm_leaves_out_zeros_and_a_new_file_may_be_narrower(opened):
    data = opened("# by hand\n-1 1:0.5 3:2\n+1 qid:7 2:1e1 # odd\n-1\n+1 3:1\n").data
    assert contents(data) == {
        "att_1": [0.5, 0, 0, 0],
        "att_2": [0, 10, 0, 0],
        "att_3": [2, 0, 0, 1],
        "class": ["-1", "1", "-1", "1"],
    }
    assert contents(opened("1 1:0.4\n", like=data.schema).data)["att_3"] == [0]
    assert list(contents(opened("0.5 0:1 1:2\n").data)) == ["att_0", "att_1", "class"]


def test_a_wide_libsvm_file_stays_sparse(opened):
    data = opened("".join(f"{row % 2} {row + 1}:1 5000:2\n" for row in range(2000))).data
    assert data.store.is_sparse and data.column(4999).sum() == 4000


def test_numbers_beside_times_of_day_are_not_libsvm(opened):
    assert len(opened("1 10:30 11:45\n2 12:00 13:15\n").data.attributes) == 3


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ('{"a": 1}\n{"a": 2}\n{"a": ', 3, "damaged or cut short"),
        ("[\n1, 2]", None, "no table"),
        ('{"a":' * 100_000, None, "nested too deeply"),
        ("1 1:1\n" * 30 + "1 3:1 2:1\n", 31, "rising indices"),
        ("1,2 1:1\n", 1, "one class"),
        ("1 900000000:1\n", None, "too large"),
    ],
    ids=range(6),
)
def test_broken_files_name_their_line(opened, text, line, words):
    with pytest.raises(DataError, match=words) as raised:
        opened(text)
    assert raised.value.line == line


def test_c45_takes_names_labels_and_their_order_from_the_names_file(opened, tmp_path):
    (tmp_path / "a.names").write_text(NAMES)
    reading = opened("|held out\n30, Rome, 7, 1, very bad.\n?, St. Ives, 8, 3, good\n", "a.data")
    assert contents(reading.data) == {
        "age": [30, None],
        "town": ["Rome", "St. Ives"],
        "code": ["7", "8"],
        "floor": ["1", "3"],
        "class": ["very bad", "good"],
    }
    age, town, code, _, target = reading.data.attributes
    assert (town.labels, code.kind) == (("Oslo", "St. Ives", "Rome"), "string")
    assert reading.data.schema.class_attribute == target
    assert note(reading, "does not declare").warning
    assert explorer.load(tmp_path / "a.names").attributes[0] == age


def test_rows_that_do_not_fit_the_names_can_be_read_without_them(opened, tmp_path):
    (tmp_path / "a.names").write_text(NAMES)
    with pytest.raises(DataError, match=r"2 values, but a\.names declares 5") as raised:
        opened("1,a\n2,b\n", "a.data")
    (options,) = raised.value.remedies(explorer.ImportOptions()).values()
    assert len(read(tmp_path / "a.data", options).data) == 2


def test_a_names_file_in_plain_words_is_not_used(opened, tmp_path):
    (tmp_path / "a.names").write_text("1. Title: Iris Plants Database\n2. Sources:\n  (a) Creator: Fisher\n")
    assert list(contents(opened("1.5,a\n2,b\n", "a.data").data)) == ["column1", "column2"]
