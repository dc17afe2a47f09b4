import subprocess
import sys

import pytest

from explorer.core.errors import DataError
from explorer.formats.arff import rows as arff_rows
from explorer.formats.arff.reader import LARGE_FILE_BYTES
from tests.formats.support import contents, note
from tests.support import sample_path

HEADER = "@relation pots\n@attribute height numeric\n@attribute glaze {matt,'high gloss'}\n@data\n"
POTS = {"height": [12.5, None, 0], "glaze": ["matt", "high gloss", "matt"]}


@pytest.fixture(params=["line by line", "in bulk"])
def arff(request, opened):
    if request.param == "in bulk":
        request.getfixturevalue("small_blocks")
    return lambda content, **options: opened(content, "pots.arff", **options)


@pytest.mark.parametrize(
    "rows",
    [
        "12.5,matt\n?,'high gloss'\n0,matt",
        '12.5 , "matt"\n\n% between\n? , "high gloss" % after\n0,matt%close\n',
        "12.5\tmatt\n?  'high gloss'\n0 matt\n",
        ",12.5,,matt,\n?,'high gloss',\n0,matt,\n",
        "{0 12.5}\n{0 ?, 1 'high gloss'}\n{}\n",
        "{0 12.5}\n?,'high\\40gloss'\n'0',matt\n",
    ],
)
def test_rows_in_every_form(arff, rows):
    assert contents(arff(HEADER + rows).data) == POTS


@pytest.mark.parametrize(
    "rows", ["1,matt,{2}\n2,matt,{0.5}\n3,matt,{1}\n", "1,matt {2}\n{0 2},{0.5}\n3,matt\n"]
)
def test_weights(arff, rows):
    data = arff(HEADER + rows).data
    assert (list(data.weights), contents(data)["height"]) == ([2, 0.5, 1], [1, 2, 3])


def test_declarations_in_every_form(arff):
    labels = ",".join(f"k{n}" for n in range(60))
    reading = arff(
        "% a comment\n@RELATION 'two words' % more\n@Attribute\t'it\\'s'\tINTEGER [0,9]\n"
        f"@attribute key{{{labels}}} % one each\n@attribute bag relational\n@attribute inner real\n@end bag\n"
        "@attribute mark {'?','{',é}\n@attribute none {}\n@attribute aside string\n@DATA\n"
        "1.5,k7,\"1\\n2\",'?',?,''\n2,k0,?,é,?,'50\\% \\\\ \\'off\\''\n"
    )
    assert contents(reading.data) == {
        "it's": [1.5, 2],
        "key": ["k7", "k0"],
        "bag": ["1\n2", None],
        "mark": ["?", "é"],
        "none": [None, None],
        "aside": ["", "50% \\ 'off'"],
    }
    assert note(reading, "relational").text.startswith("bag")


@pytest.mark.parametrize(
    ("pattern", "text", "moment"),
    [
        ("", "2021-03-04T06:30:00", "2021-03-04 06:30:00"),
        ('"dd/MM/yyyy HH:mm"', "'5/03/2021 18:45'", "2021-03-05 18:45:00"),
        ("yyMMdd", "991231", "1999-12-31"),
        ("'EEE MMM d yyyy h:mm a'", "'Thu March 4 2021 12:05 AM'", "2021-03-04 00:05:00"),
        ("\"yyyy-MM-dd'T'HH:mm:ss.SSSZ\"", "2021-03-04T06:30:00.5+0100", "2021-03-04 05:30:00.005"),
        ("yyyy-D", "2020-60", "2020-02-29"),
    ],
)
def test_dates_follow_their_java_pattern(arff, pattern, text, moment):
    data = arff(f"@relation r\n@attribute at date {pattern}\n@data\n{text}\n?\n").data
    assert contents(data)["at"] == ["@" + moment, None]


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        (HEADER + "1,matt\n" * 90 + "2\n", 95, "1 value, but 2 are declared"),
        (HEADER + "1,matt\n,matt\n", 6, "1 value, but 2 are declared"),
        (HEADER + "1,high gloss x\n", 5, "4 values"),
        (HEADER + "% note\n1,satin\n", 6, '"satin" is not among the labels that glaze'),
        (HEADER + "tall,matt\n", 5, '"tall" is no number, but height'),
        (HEADER + "{2 1}\n", 5, "no index"),
        (HEADER + "{0 1\n", 5, "pairs"),
        (HEADER + "1,matt,{-1}\n", 5, "weight"),
        (HEADER.replace("@data", "1,matt"), 4, "@data"),
        (HEADER.replace("glaze", "height"), 3, '"height" is declared a second time'),
        (HEADER.replace("numeric", "float"), 2, "unknown type"),
        (HEADER.replace("}", ""), 3, "closing }"),
        (HEADER.replace("numeric", "date yyyy-MM-dd") + "2021-02-30,matt\n", 5, "no date"),
    ],
)
def test_a_broken_file_gets_its_line_and_cause(arff, content, line, words):
    with pytest.raises(DataError, match=words) as raised:
        arff(content)
    assert raised.value.line == line


def test_plain_rows_of_a_large_file_skip_the_tokenizer(opened, small_blocks, monkeypatch):
    monkeypatch.setattr(arff_rows.RowDecoder, "decode", None)
    data = opened(HEADER + "12.5,matt\n?,'high gloss'\n% note\n0,matt\n" * 50, "pots.arff").data
    assert contents(data) == {name: values * 50 for name, values in POTS.items()}


def test_strings_are_joined_across_blocks_of_either_kind(opened, small_blocks):
    words = [None if row % 7 == 0 else f"word {row * row % 23}" for row in range(200)]
    rows = [f"{row}," + (f"'{word}'" if word else "?") for row, word in enumerate(words)]
    rows[90] += " % this block goes line by line\n   "
    data = opened("@relation r\n@attribute n real\n@attribute s string\n@data\n" + "\n".join(rows)).data
    assert contents(data) == {"n": list(range(200)), "s": words}
    assert data.attributes[1].labels == tuple(dict.fromkeys(filter(None, words)))


def test_a_sparse_file_that_would_not_fit_is_refused(opened, monkeypatch):
    monkeypatch.setattr("explorer.formats.limits.MAX_STORED_VALUES", 100_000)
    header = "".join(f"@attribute a{n} numeric\n" for n in range(2000))
    with pytest.raises(DataError, match="too large: 200,000 rows × 2,000 columns"):
        opened(f"@relation r\n{header}@data\n" + "{}\n" * 200_000, "sparse.arff")


def test_options_change_declared_types(opened):
    reading = opened(HEADER + "12.5,matt\n?,matt\n", "pots.txt", nominal=["height"], leave_out=["glaze"])
    assert contents(reading.data) == {"height": ["12.5", None]}


def test_a_sample_loads_without_the_heavy_libraries():
    assert sample_path("credit-g").stat().st_size < LARGE_FILE_BYTES
    script = (
        "import sys, explorer; explorer.load(sys.argv[1]); print({'pandas', 'chardet'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script, sample_path("credit-g")]).strip() == b"set()"
    )


@pytest.mark.parametrize("kind", ["numeric", "nominal", "string", "date"])
def test_a_file_with_no_rows_takes_any_type(opened, kind):
    text = "@relation r\n@attribute a numeric\n@attribute c {x,y}\n@data\n"
    data = opened(text, "empty.arff", **{kind: ("a", "c")}).data
    assert len(data) == 0 and [each.kind for each in data.attributes] == [kind, kind]
