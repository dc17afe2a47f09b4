"""Damaged files end in data or a DataError. FANTAIL_FUZZ multiplies the number of tries."""

import os
import random

import pytest

from explorer.core.errors import DataError
from explorer.formats.arff import reader
from explorer.formats.reading import read_text
from tests.formats.support import contents

TRIES = 300 * int(os.environ.get("FANTAIL_FUZZ", "1"))
PIECES = [
    *"{}'\",;%?\\ \t\n\r\0@.-019eé\u2028²",
    "@data",
    "@end",
    "date",
    "relational",
    "NaN",
    "1e999",
    "''",
    "\\9",
    "NA",
]
ARFF_HEADER = (
    "@relation r\n@attribute n real\n@attribute k {a,'b c'}\n"
    "@attribute s string\n@attribute d date yyyy-MM\n@data\n"
)
ARFF_ROWS = [
    "1.5,a,'x y',2020-01\n?,'b c',z,?\n-2,a,w,2021-12\n",
    "1,a,x,2020-01,{2}\n2,a,?,2020-02,{3}\n",
    "{0 2,1 'b c'}\n{2 \"q\\n\"},{2} % note\n",
]
CSV = [
    'Title\n\nn,k,d\n1.5,"a, b",2020-01-02\nNA,c,\n"1,200",c,3/4/2020\nTotal,,\n',
    "a;b\n1,5;x\n2;'y'\n",
    "1 2\n3 4\n",
    "a\n1\n",
]


def damaged(text, chance):
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice(["", *PIECES]) + text[at + chance.choice([0, 0, 1, 1, 5]) :]
    return text


def outcome(text):
    try:
        data = read_text(text).data
    except DataError as error:
        assert len(str(error).splitlines()) == 1
        return error.line
    return contents(data), list(data.weights)


@pytest.mark.parametrize("texts", [[ARFF_HEADER + rows for rows in ARFF_ROWS], CSV], ids=["ARFF", "CSV"])
def test_a_damaged_file_is_read_or_refused(texts):
    chance = random.Random(1)
    outcomes = [outcome(damaged(chance.choice(texts), chance)) for _ in range(TRIES)]
    assert 0 < sum(isinstance(each, tuple) for each in outcomes) < TRIES


def test_rows_that_the_tokenizer_reads_are_the_same_in_bulk(monkeypatch):
    chance = random.Random(2)
    texts = [ARFF_HEADER + damaged(chance.choice(ARFF_ROWS[:2]), chance) for _ in range(2 * TRIES)]
    read = {text: found for text in texts if isinstance(found := outcome(text), tuple)}
    monkeypatch.setattr(reader, "LARGE_FILE_BYTES", 0)
    assert len(read) > TRIES / 10
    for text, found in read.items():
        assert outcome(text) == found, text
