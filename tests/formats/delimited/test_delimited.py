import gzip

import pytest

from explorer.core.errors import Cancelled, DataError, OptionError
from explorer.core.progress import Progress
from explorer.formats import limits
from explorer.formats.options import ImportOptions
from explorer.formats.reading import load, preview, read, read_text
from tests.formats.support import contents, note

TREES = {"name": ["Ann Lee", "Bo", "Cy"], "height": [1250.5, 7, -3.5], "kind": ["oak", "elm", "oak"]}
HEAD, ROWS = "name,height,kind\n", "Ann Lee,1250.5,oak\nBo,7,elm\nCy,-3.5,oak\n"
PLAIN = HEAD + ROWS

SAME_TABLE = {
    "plain": PLAIN,
    "Windows": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": PLAIN.replace("\n", "\r"),
    "doubled returns": PLAIN.replace("\n", "\r\r\n"),
    "DOS end mark": PLAIN + "\x1a",
    "no last line end": PLAIN.strip(),
    "UTF-16": PLAIN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without its mark": PLAIN.encode("utf-16-le"),
    "gzip": gzip.compress(PLAIN.encode()),
    "bars": PLAIN.replace(",", " | "),
    "decimal comma": PLAIN.replace(",", ";").replace(".", ","),
    "thousands points": PLAIN.replace(",", ";").replace(".", ",").replace("1250", "1.250"),
    "thousands spaces": PLAIN.replace(",", ";").replace(".", ",").replace("1250", "1\u202f250"),
    "quoted decimal comma": HEAD + 'Ann Lee,"1250,5",oak\nBo,7,elm\nCy,"-3,5",oak\n',
    "money": HEAD + 'Ann Lee,"$1,250.50",oak\nBo,$7.00 ,elm\nCy,($3.50),oak\n',
    "percent": HEAD + "Ann Lee,1250.5%,oak\nBo,7 %,elm\nCy,−3.5%,oak\n",
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in PLAIN.splitlines()),
    "rows quoted": HEAD + "".join('"' + line.replace(",", '","') + '"\n' for line in ROWS.splitlines()),
    "rows wrapped in quotes": "".join(f'"{line}"\n' for line in PLAIN.splitlines()),
    "Markdown": "".join(f"| {line} |\n" for line in (HEAD + "---,--:,:---\n" + ROWS).splitlines()).replace(
        ",", " | "
    ),
    "from Weka": PLAIN.replace("Ann Lee", "'Ann Lee'"),
    "aligned": PLAIN.replace("Ann Lee", '"Ann Lee"').replace(",", "   ").replace("\n", "\n  "),
    "separator line": "sep=:\n" + PLAIN.replace(",", ":"),
    "trailing separators": PLAIN.replace("\n", ",\n") + ",,,\n",
    "trailing separators on rows": HEAD + ROWS.replace("\n", ",\n"),
    "trailing separator on names": HEAD.replace("\n", ",\n") + ROWS,
    "blank lines": "\n" + PLAIN.replace("\n", "\n  \n"),
    "title": "Trees\nof the park, in spring\n\n" + PLAIN,
    "title with no gap": "Trees, 2024\n" + PLAIN,
    "padded title": "Trees,,\n2024,,\n,,\n" + PLAIN,
    "details": "Exported by,Ann\nRows,3\nVersion,2.1\nSite,north\nPlot,7\n\n" + PLAIN,
    "padded details": "Exported by,Ann,\nRows,3,\n,,\n" + PLAIN,
    "comments": "# trees, by height, and kind, here\n# second\n" + PLAIN.replace("Bo,", "# moved\nBo,"),
    "group names": "Who,What,What\n" + PLAIN,
    "units": HEAD + ",cm,\n" + ROWS,
    "totals": PLAIN + "Total,1254,\n",
    "remarks": PLAIN + "\nCounted by Ann\nin May\n",
    "row count": PLAIN + "(3 rows)\n",
    "code fence": "```csv\n" + PLAIN + "```\n",
    "joined files": PLAIN.replace("Cy,", HEAD + "Cy,"),
    "pandas index": ",name,height,kind\n7,Ann Lee,1250.5,oak\n0,Bo,7,elm\n3,Cy,-3.5,oak\n",
    "pandas index twice": (
        ",Unnamed: 0,name,height,kind\n0,0,Ann Lee,1250.5,oak\n1,1,Bo,7,elm\n2,2,Cy,-3.5,oak\n"
    ),
    "R row names": (
        '"name" "height" "kind"\n"1" "Ann Lee" 1250.5 "oak"\n"2" "Bo" 7 "elm"\n"3" "Cy" -3.5 "oak"\n'
    ),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_way_to_save_a_table_reads_the_same(opened, form):
    assert contents(opened(SAME_TABLE[form]).data) == TREES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4.4,oak\n5.1,elm\n", {"column1": [4.4, 5.1], "column2": ["oak", "elm"]}),
        ("Trees\n\n4.4,oak\n5.1,elm\n", {"column1": [4.4, 5.1], "column2": ["oak", "elm"]}),
        ("?,oak\n5.1,elm\n2,oak\n", {"column1": [None, 5.1, 2], "column2": ["oak", "elm", "oak"]}),
        ("x,s\nx,t\nb,s\n", {"column1": ["x", "x", "b"], "column2": ["s", "t", "s"]}),
        ("cap,stem\nx,t\nb,s\n", {"cap": ["x", "b"], "stem": ["t", "s"]}),
        ("1,5;2,5\n3,5;4\n", {"column1": [1.5, 3.5], "column2": [2.5, 4]}),
        ("land,2019,2020\nDK,5,6.5\nSE,7,8\n", {"land": ["DK", "SE"], "2019": [5, 7], "2020": [6.5, 8]}),
        ("land,2019\nDK,5.5\nSE,7\n", {"land": ["DK", "SE"], "2019": [5.5, 7]}),
        ("land,1/2/2020\nDK,5.5\nSE,7\n", {"land": ["DK", "SE"], "1/2/2020": [5.5, 7]}),
        ("DK,2019\nSE,2021\n", {"column1": ["DK", "SE"], "column2": [2019, 2021]}),
        ("0,1,2\n5.5,6,1\n7,8,3\n", {"0": [5.5, 7], "1": [6, 8], "2": [1, 3]}),
        ("a,b,c\n,,1.5\n,2,\n3,4,5\n", {"a": [None, None, 3], "b": [None, 2, 4], "c": [1.5, None, 5]}),
        ("a,b\n1.5,x\n", {"a": [1.5], "b": ["x"]}),
        ("price\n1,5\n2,25\n3\n", {"price": [1.5, 2.25, 3]}),
        ("full name\nAnn Lee\nBo Ek\n", {"full name": ["Ann Lee", "Bo Ek"]}),
        (
            "at\n2020-01-01 10:00\n2020-01-02 11:00\n",
            {"at": ["@2020-01-01 10:00:00", "@2020-01-02 11:00:00"]},
        ),
        ('part,size\nnail,5"\nbolt,"3"" wide"\n', {"part": ["nail", "bolt"], "size": ['5"', '3" wide']}),
        ('a,b\n1,"say \\"hi\\", then"\n2,x\n', {"a": [1, 2], "b": ['say "hi", then', "x"]}),
        ("a,b\n'tis,1.5\ndogs',2\n", {"a": ["'tis", "dogs'"], "b": [1.5, 2]}),
        ("a,a,\n1,2,3\n4,5,6.5\n", {"a": [1, 4], "a_2": [2, 5], "column3": [3, 6.5]}),
        (",n\nx,1.5\ny,2\n", {"column1": ["x", "y"], "n": [1.5, 2]}),
        ("a,b\ntotal,1.5\npart,2\ntotal,3\n", {"a": ["total", "part", "total"], "b": [1.5, 2, 3]}),
    ],
)
def test_the_shape_of_the_table_is_found(opened, text, expected):
    assert contents(opened(text).data) == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "N/A", "-", "#DIV/0!", "None", "2.5"], [1, None, None, None, None, 2.5]),
        (["None", "Mild", "", "?"], ["None", "Mild", None, None]),
        (["EU", "NA", "AS"], ["EU", "NA", "AS"]),
        (["yes", "NA", "no", "NULL"], ["yes", None, "no", None]),
        (["True", "False", ""], ["True", "False", None]),
        (['="007"', '="120"'], ["007", "120"]),
        (["00412", "51200"], ["00412", "51200"]),
        (["1234567890123456789", "1234567890123456788"], ["1234567890123456789", "1234567890123456788"]),
        (["2", "3", "4", "5more"], ["2", "3", "4", "5more"]),
        (["$5", "€6"], ["$5", "€6"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["caf\u00e9", " cafe\u0301 "], ["café", "café"]),
        (["03/04/2022", "25/06/2022"], ["@2022-04-03", "@2022-06-25"]),
        (["3/4/22 1:05 PM", "6/25/22"], ["@2022-03-04 13:05:00", "@2022-06-25"]),
        (["31.01.24", "1.2.2024"], ["@2024-01-31", "@2024-02-01"]),
        (["5-Jan-24", "March 3rd 2021"], ["@2024-01-05", "@2021-03-03"]),
        (
            ["2024-01-01T01:00:00.25+02:00", "2024-01-01T01:00Z"],
            ["@2023-12-31 23:00:00.250", "@2024-01-01 01:00:00"],
        ),
    ],
)
def test_a_column_takes_the_type_of_its_cells(opened, cells, expected):
    text = "x,other\n" + "".join(f"{cell},{row}.5\n" for row, cell in enumerate(cells))
    assert contents(opened(text).data)["x"] == expected


@pytest.mark.parametrize(
    ("late", "expected"),
    [("N/A", None), ("see note", None), ('"1,250"', 1250), ("007", "007"), ("9" * 19, "9" * 19)],
)
def test_a_cell_far_below_the_sample_counts(opened, small_blocks, late, expected):
    text = "x,y\n" + "".join(f"{row + 100},{row}.5\n" for row in range(300)) + f"{late},1\n"
    column = contents(opened(text).data)["x"]
    assert (column[0], column[-1]) == ("100" if isinstance(expected, str) else 100, expected)


def test_a_late_mark_among_semicolons_is_not_settled_in_silence(opened):
    reading = opened("y;x\n" + "".join(f"a;{row}\n" for row in range(300)) + "a;1.250\n")
    assert contents(reading.data)["x"][-1] == 1250
    assert note(reading, "decimal or group").warning


def test_quoted_line_breaks_may_span_blocks(opened, small_blocks):
    remarks = [f"first {row}\n\n" + 'and, "more"\n' * (row % 40) + "last" for row in range(50)]
    text = "remark,n\n" + "".join('"{}",1.5\n'.format(remark.replace('"', '""')) for remark in remarks)
    assert contents(opened(text).data)["remark"] == remarks
    with pytest.raises(DataError) as raised:
        opened(text + "a,2,3\n")
    assert raised.value.line == text.count("\n") + 1


def test_a_wide_table_reads_as_a_narrow_one_does(opened):
    rows = [[f"c{j}" for j in range(500)]]
    rows += [
        [f"k{i % 2}" if j % 7 == 0 else "NA" if i == j else f"{i}.{j}5" for j in range(500)] for i in range(4)
    ]
    found = contents(opened("".join(",".join(row) + "\n" for row in rows)).data)
    assert found["c497"] == ["k0", "k1", "k0", "k1"]
    assert found["c2"] == [0.25, 1.25, None, 3.25]


@pytest.mark.parametrize(
    ("last", "kind"),
    [([0, 1] * 2, "nominal"), (["0.0", "1.0"] * 2, "nominal"), ([0, 1, 2] + [0] * 2, "numeric"),
     (list(range(10)) * 2, "nominal"), (list(range(11)) * 2, "numeric"), ([0, 1.5] * 3, "numeric")],
)  # fmt: skip
def test_a_few_whole_numbers_in_the_last_column_are_classes(opened, last, kind):
    data = opened("x,y\n" + "".join(f"{value},{value}\n" for value in last)).data
    assert [attribute.kind for attribute in data.attributes] == ["numeric", kind]


@pytest.mark.parametrize(
    ("content", "words", "is_warning", "before", "after"),
    [
        ("x,y\n03/04/2022,a\n", "day first or month first", True, ["@2022-04-03"], ["@2022-03-04"]),
        ('x,y\n"1,250",a\n', "decimal or group", True, [1250], [1.25]),
        ("x;y\n1.250;a\n980;b\n", "decimal or group", True, [1250, 980], [1.25, 980]),
        ("x;y\n1.250;a\n", "decimal or group", True, [1.25], [1250]),
        ("x,y\nYes,1\nyes,2\nyes,3.5\n", "letter case", True, ["Yes", "yes", "yes"], ["yes"] * 3),
        ("x,y\n1,a\n2,b\nmany,c\n4,d\n", '"many" in row 3', True, ["1", "2", "many", "4"], [1, 2, None, 4]),
        ("x,y\n" + "".join(f"{n},a\n" for n in range(12)), "like an ID", True, list(range(12)), None),
        ("x,y\ninf,a\n1,b\n", "infinite", True, [float("inf"), 1], [None, 1]),
        ("x,y\ncrème brûlée,1\n".encode("cp1252"), "crème brûlée", True, ["crème brûlée"], ["crčme brűlée"]),
        ("x,y\n007,a\n", "codes", False, ["007"], [7]),
        ("x,y\nEU,a\nNA,b\n", "kept as a label", False, ["EU", "NA"], ["EU", None]),
        ("x,y\nlow,a\nNA,b\n", "read as missing", False, ["low", None], ["low", "NA"]),
        ("y,x\n1.5,3\n2,3\n", "read as classes", False, ["3", "3"], [3, 3]),
        ("y,x\na,1.5\nTotal,1.5\n", "totals", True, [1.5], [1.5, 1.5]),
    ],
)
def test_a_guess_is_named_and_one_remedy_undoes_it(
    opened, tmp_path, content, words, is_warning, before, after
):
    reading = opened(content)
    found = note(reading, words)
    assert (contents(reading.data)["x"], found.warning) == (before, is_warning)
    again = read(tmp_path / "table.csv", found.remedies[0].options)
    assert contents(again.data).get("x") == after
    assert found.text not in [each.text for each in again.receipt]


def test_an_ordinary_file_has_an_empty_receipt(opened):
    assert opened(PLAIN).receipt == ()


def test_one_column_settles_the_date_order_of_another(opened):
    reading = opened("a,b\n03/04/2022,12/25/2022\n")
    assert contents(reading.data)["a"] == ["@2022-03-04"]


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        (PLAIN + "Di,1,2,oak\nEd,3,elm\n", 5, "4 values, but the table has 3"),
        (PLAIN + "Di,1\nEd,3,elm\n", 5, "2 values, but the table has 3"),
        (PLAIN + "Di", 5, "1 value, but the table has 3"),
        (PLAIN + "Lee, Di,1,\n", 5, "4 values"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", 2, "4 values, but the table has 2"),
        (PLAIN + 'Di,1,"oa', 5, "never closed"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x0c" + bytes(range(256)), None, "binary"),
        ("", None, "empty"),
        (" \n,,\n", None, "empty"),
        ('{"a": [1, 2]}', None, "JSON"),
        (gzip.compress(PLAIN.encode())[:-12], None, "cut short"),
    ],
)
def test_a_broken_file_gets_its_name_line_and_cause(opened, content, line, words):
    with pytest.raises(DataError, match=f"^table.csv.*{words}") as raised:
        opened(content)
    assert raised.value.line == line


def test_options_overrule_the_guesses(opened):
    text = "junk:x\n1:2\n3:-999\n4\n5:6:7\n"
    reading = opened(
        text, separator=":", skip_rows=1, header="yes", missing=["-999"], uneven_rows="skip", nominal=["1"]
    )
    assert contents(reading.data) == {"1": ["3"], "2": [None]}
    assert "line 4" in note(reading, "Left out 2 rows").text
    assert contents(opened("a,b\n1,2.5\n3\n", uneven_rows="fill").data)["b"] == [2.5, None]
    assert contents(opened("a,b\n45000,20240131\n", date=["a", "b"]).data) == {
        "a": ["@2023-03-15"],
        "b": ["@2024-01-31"],
    }
    with pytest.raises(DataError, match="no attribute named 'z'"):
        opened(PLAIN, numeric=["z"])
    with pytest.raises(DataError, match="line 2: This is not utf-8"):
        opened(b"a\n\xe9\n", encoding="utf-8")
    with pytest.raises(OptionError, match="no encoding"):
        ImportOptions(encoding="rot13")


def test_new_files_take_the_types_of_the_training_data(opened):
    schema = opened("code,zone,day,n,y\n007,NA,12/25/2022,1.5,a\n12,EU,01/02/2022,2,b\n").data.schema
    reading = opened("ZONE,code,day,n\nNA,12,03/04/2022,1\nNA,12,03/04/2022,1\n", like=schema)
    expected = {"ZONE": "NA", "code": "12", "day": "@2022-03-04", "n": 1}
    assert contents(reading.data) == {name: [value] * 2 for name, value in expected.items()}
    with pytest.raises(DataError, match=r'line 3: n holds "tall", but was numeric'):
        opened("code,n\n12,1\n12,tall\n", like=schema)


def test_pasted_cells():
    assert contents(read_text(PLAIN.replace(",", "\t").replace("\n", "\r\n")).data) == TREES


def test_a_preview_reads_only_the_start(tmp_path, small_blocks):
    path = tmp_path / "long.csv"
    path.write_text("x;y\n" + "1,5;née\n" * 1000 + "broken\n", "utf-8")
    start = preview(path, ImportOptions())
    assert 20 < len(start.outcome.data) < 100
    assert (start.guesses["separator"], start.guesses["decimal"]) == (";", ",")


def test_too_much_data_is_refused(opened, monkeypatch, small_blocks):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    with pytest.raises(DataError, match="too large: 3 rows"):
        opened(PLAIN)
    monkeypatch.setattr(limits, "MAX_ROWS", 10**6)
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(DataError, match="too large: it holds"):
        opened(gzip.compress(b"1,2\n" * 100_000))


def test_reading_can_be_stopped_and_a_lost_file_is_named(tmp_path):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        read_text(PLAIN, progress=progress)
    with pytest.raises(DataError, match=r"lost.csv: The file cannot be read"):
        load(tmp_path / "lost.csv")


@pytest.mark.parametrize("price", ["£{}.50", "€{}.50", "{}.50\xa0€", "£1,00{}.50"])
def test_prices_saved_by_excel_on_windows_are_numbers(opened, price):
    text = "item,price,sold\n" + "".join(f'bolt,"{price.format(units)}",yes\n' for units in range(4))
    assert (opened(text.encode("cp1252")).data.column(1) % 1000).tolist() == [0.5, 1.5, 2.5, 3.5]
