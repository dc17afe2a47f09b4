import pytest

from explorer.core.errors import DataError
from explorer.formats.fixable import FixableError
from tests.formats.support import contents, note

MESSAGES = [("junk" if n % 3 == 1 else "keep", f"Message number {n}, call me") for n in range(12)]
BASKETS = "oil,,\ntea,jam,rye\ntea,jam,\nrye,oil,\njam,tea,oil\nrye,,\n"


def lines(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("years", [range(2001, 2013), range(2012, 2000, -1), range(1800, 1900, 10)])
def test_years_are_headings_above_rows_that_rise_too(opened, years):
    rows = [
        [land, *range(start, start + len(years)), ""] for land, start in [("DK", 50), ("SE", 90), ("FI", 5)]
    ]
    text = "Source,Census,\n\nUpdated,2024-05-01,\n\n" + lines([["Land", *years, ""], *rows], ",")
    found = contents(opened(text).data)
    assert list(found) == ["Land", *map(str, years)]
    assert found[str(years[1])] == [51, 91, 6]


@pytest.mark.parametrize(
    "top",
    [
        "kind\tzone\tsize\tname\told\nelm oak\td\tc\tstring\tc\nclass\t\t\tmeta\tignore\n",
        "kind\tzone\tsize\tname\told\ndiscrete\tdiscrete\tcontinuous\td\t\nc\t\tunit=cm\tm\ti\n",
        "cD#kind\tD#zone\tsize\tmS#name\ti#old\n",
    ],
)
def test_oranges_types_and_roles_are_honoured(opened, top):
    text = top + "oak\t1\t2.5\tAnn\t7\nelm\t2\t3\tBo\t8\n"
    data = opened(text).data
    assert contents(data) == {
        "kind": ["oak", "elm"],
        "zone": ["1", "2"],
        "size": [2.5, 3],
        "name": ["Ann", "Bo"],
    }
    assert data.attributes[3].kind == "string"
    assert contents(opened(text, numeric=["old", "zone"]).data)["old"] == [7, 8]


def test_oranges_weights_and_an_empty_row_of_roles(opened):
    data = opened("x\tw\ty\nc\tc\tc\n\tweight\t\n1\t2\t0\n3\t0.5\t0\n").data
    assert (contents(data), data.weights.tolist()) == ({"x": [1, 3], "y": [0, 0]}, [2, 0.5])
    assert contents(opened("x\ty\nc\td\n\t\n1\t2\n").data) == {"x": [1], "y": ["2"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            'Finished,Q1\nFinished,Why?\n"{""ImportId"":""finished""}","{""ImportId"":""QID1""}"\nTrue,No\n',
            {"Finished": ["True"], "Q1": ["No"]},
        ),
        ("UserAge,Q1\nUser Age,Why?\n31,No\n45,No\n", {"UserAge": [31, 45], "Q1": ["No", "No"]}),
        (
            "ID,Age,Pets,\n,Response,Cat,Dog\n51,45+,Cat,\n58,18+,,Dog\n",
            {"ID": [51, 58], "Age": ["45+", "18+"], "Pets Cat": ["Cat", None], "Pets Dog": [None, "Dog"]},
        ),
        ("a,b\nc,d\nc,c\nm,i\n", {"a": ["c", "c", "m"], "b": ["d", "c", "i"]}),
        ("C#,Java\nyes,no\n", {"C#": ["yes"], "Java": ["no"]}),
        ("id,step\n,Response\n2,Response\n", {"id": [None, 2], "step": ["Response"] * 2}),
    ],
)  # fmt: skip
def test_a_surveys_headings_are_told_from_data(opened, text, expected):
    assert contents(opened(text).data) == expected


def test_the_first_message_is_data_unless_it_is_names(opened):
    labels, texts = map(list, zip(*MESSAGES, strict=True))
    assert contents(opened(lines(MESSAGES)).data) == {"column1": labels, "column2": texts}
    assert contents(opened("label\ttext\n" + lines(MESSAGES)).data) == {"label": labels, "text": texts}


def test_rows_of_a_few_ticks_are_no_titles(opened):
    assert len(opened("t,,,t,\n,t,t,,\nt,t,t,t,t\nt,,,,t\n,t,t,t,\n").data) == 5


def test_the_first_padded_basket_is_data_unless_it_is_names(opened):
    first_items = ["oil", "tea", "tea", "rye", "jam", "rye"]
    assert contents(opened(BASKETS).data)["item 1"] == first_items
    assert contents(opened("one,two,three\n" + BASKETS).data)["one"] == first_items
    with pytest.raises(FixableError) as raised:
        opened(BASKETS.replace(",,", "").replace(",\n", "\n"))
    assert raised.value.fixes[0].label == "Open as baskets"


@pytest.mark.parametrize("uneven_rows", ["refuse", "skip"])
def test_each_remedy_for_a_missing_heading_keeps_the_rows(opened, uneven_rows):
    text = "acid,sugar\n3,2.5,7.5\n1,4.5,2.5\n3,1.5,3.5\n"
    with pytest.raises(FixableError, match="One heading is missing") as raised:
        opened(text, uneven_rows=uneven_rows)
    first, last = (contents(opened(text, **{fix.field: fix.value}).data) for fix in raised.value.fixes)
    assert (first["acid"], last["acid"]) == ([2.5, 4.5, 1.5], [3, 1, 3])


@pytest.mark.parametrize(
    "quoted",
    [
        {2: '"Never closed'},
        {2: '"Opens here', 40: 'and "closes" there'},
        {2: '"Opens here', 5: 'and closes at the end"'},
        {40: '"Hello" she said'},
    ],
)
def test_a_quotation_mark_between_tabs_swallows_no_rows(opened, small_blocks, quoted):
    texts = [quoted.get(row, f"Message {row}") for row in range(50)]
    reading = opened("label\ttext\n" + lines(("keep", text) for text in texts))
    assert contents(reading.data)["text"] == texts
    assert note(reading, "Quotation marks").remedies[0].flags == "--quote double"


def test_lines_within_quotes_are_accounted_for(opened):
    reading = opened('n\ttext\n1.5\t"two\nlines"\n2\t"say ""hi"""\n')
    assert contents(reading.data)["text"] == ["two\nlines", 'say "hi"']
    assert not note(reading, "several lines (as on line 2)").warning
    assert note(opened('n,text\n1,"opens\n2,closes"\n3,x\n'), "several lines").warning
    with pytest.raises(DataError, match="line 2: A quote opens"):
        opened('n,text\n1,"opens\n2,and "closes" here\n3,x\n')
