import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

import explorer
from explorer.core.errors import Cancelled, DataError
from explorer.formats.options import ImportOptions
from explorer.formats.reading import read
from tests.formats.support import contents, note
from tests.formats.workbooks.workbook_formats import xlsx, zipped


@pytest.fixture
def shop(tmp_path):
    path = tmp_path / "shop #1.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            '''CREATE TABLE towns(town, coast); INSERT INTO towns VALUES ('Oslo', 'yes');
            CREATE TABLE "the ""sales"""(day, price, town);
            INSERT INTO "the ""sales""" VALUES ('2024-01-31', 1.5, 'Oslo'), (NULL, '2', 'Rome');'''
        )
    return path


@pytest.fixture
def reviews(tmp_path):
    texts = {"good/1.txt": "Fine,\nreally.", "good/2": "Très bien", "bad/1.txt": "=Poor", "bad/2.txt": "007"}
    for name, text in (texts | {"README": "About", "bad/.DS_Store": "x"}).items():
        path = tmp_path / "reviews" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    return tmp_path / "reviews"


def test_a_database_gives_its_largest_table_another_or_a_query(shop):
    reading = read(shop)
    assert contents(reading.data) == {
        "day": ["@2024-01-31", None],
        "price": [1.5, 2],
        "town": ["Oslo", "Rome"],
    }
    assert list(contents(read(shop, note(reading, "largest").remedies[0].options).data)) == ["town", "coast"]
    joined = explorer.load(shop, query='SELECT price, coast FROM "the ""sales""" JOIN towns USING (town)')
    assert contents(joined) == {"price": [1.5], "coast": ["yes"]}
    with pytest.raises(DataError, match=r"no table .*towns"):
        explorer.load(shop, table="town")


@pytest.mark.parametrize(
    "query", ["DELETE FROM towns", "VACUUM INTO '{}'", "ATTACH '{}' AS copy", "SELECT 1; DROP TABLE towns"]
)
def test_a_query_writes_nothing(shop, query):
    before = shop.read_bytes()
    with pytest.raises(DataError, match="query"):
        explorer.load(shop, query=query.format(shop.with_name("copy")))
    assert shop.read_bytes() == before and list(shop.parent.iterdir()) == [shop]


def test_an_endless_query_can_be_stopped(shop):
    progress = explorer.Progress()
    threading.Timer(0.05, progress.cancel).start()
    query = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    with pytest.raises(Cancelled):
        read(shop, ImportOptions(query=query), progress)


def test_a_zip_gives_its_table_in_any_format(opened):
    extras = {"README.txt": "About this data " * 50, "__MACOSX/._a.csv": "x" * 999}
    for files in (
        {"in/a.csv": "x,class\n1.5,a\n"},
        {"a.xlsx": xlsx([["x", "class"], [1.5, "a"]])},
        {"a.names": "a, b.\nx: continuous.", "a.data": "1.5, a"},
    ):
        assert contents(opened(zipped(extras | files), "a.zip").data) == {"x": [1.5], "class": ["a"]}


def test_a_zip_of_several_tables_offers_the_others(opened):
    content = zipped({"test.csv": "x\n1.5\n", "train.csv": "x,y\n1.5,a\n2,b\n"})
    assert note(opened(content), '"train.csv", the largest').remedies[0].flags == "--table test.csv"
    assert contents(opened(content, table="test.csv").data) == {"x": [1.5]}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (zipped({"a.pdf": "x"}), "no table"),
        (zipped({"a.zip": zipped({"a.csv": "x\n1\n"})}), "unpack"),
        (zipped({"a.csv": "x\n1\n"})[:-30], "damaged"),
    ],
    ids=range(3),
)
def test_a_zip_without_a_readable_table(opened, content, words):
    with pytest.raises(DataError, match=words):
        opened(content, "a.zip")


def test_a_folder_of_texts_and_its_zip(reviews):
    expected = {
        "text": ["=Poor", "007", "Fine,\nreally.", "Très bien"],
        "class": ["bad", "bad", "good", "good"],
    }
    for path in (reviews, shutil.make_archive(reviews, "zip", reviews.parent, "reviews")):
        reading = read(path)
        assert contents(reading.data) == expected and reading.data.attributes[0].kind == "string"
        assert "README" in note(reading, "Left out 1 item").text


def test_texts_to_score_need_no_class_and_keep_their_file_names(reviews, tmp_path):
    with pytest.raises(DataError, match="subfolder"):
        read(reviews / "good")
    model = explorer.learner("ZeroR").fit(explorer.load(reviews))
    explorer.score_file(model, reviews / "good").save(tmp_path / "out.csv", columns=["file", "predicted"])
    assert (tmp_path / "out.csv").read_text() == "file,predicted\n1.txt,bad\n2,bad\n"
