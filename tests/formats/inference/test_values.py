"""Months, times, short amounts, marks among numbers, and the warnings with their remedies."""

import datetime

import pandas as pd
import pytest

import explorer
from explorer.formats.options import ImportOptions
from explorer.formats.reading import read, read_text
from explorer.presentation.plots.scale import Scale
from explorer.presentation.plots.ticks import ticks
from tests.formats.support import contents, note

VARIED = [str(17 * number % 101) for number in range(1, 31)]


def table(**columns):
    """The columns as text, with a class after them."""
    rows = [
        [*map(str, cells), "ab"[row % 2]] for row, cells in enumerate(zip(*columns.values(), strict=True))
    ]
    return "".join(",".join(row) + "\n" for row in [[*columns, "kind"], *rows])


def column(cells, **options):
    return contents(read_text(table(x=cells), ImportOptions(**options)).data)["x"]


def warnings(reading):
    return [each for each in reading.receipt if each.warning]


def remedied(text, words):
    return read_text(text, note(read_text(text), words).remedies[0].options)


@pytest.mark.parametrize(
    "cells",
    [
        ["2018-01", "2018-12"],
        ["2018M01", "2018M12"],
        ["01/2018", "12/2018"],
        ["Jan 2018", "December 2018"],
        ["2018 Jan", "2018 Dec"],
        ["Jan-18", "Dec-18"],
    ],
)
def test_a_month_is_its_first_day(cells):
    assert column(cells) == ["@2018-01-01", "@2018-12-01"]


@pytest.mark.parametrize(
    ("cells", "wanted"),
    [
        (["02:17", "23:05", "37:30"], ["@02:17", "@23:05", "@37:30"]),
        (["12:05 AM", "1:05 pm", "12:00 PM"], ["@00:05", "@13:05", "@12:00"]),
        (["59:30", "1:02:10", "3:45"], ["@00:59:30", "@01:02:10", "@00:03:45"]),
        (["1:23.45", "1:24", "0:59.9"], ["@00:01:23.450", "@00:01:24", "@00:00:59.900"]),
        (["-0:30:00", "100:00:00", "1 days 02:00:00"], ["@-00:30:00", "@100:00:00", "@26:00:00"]),
        (["$56.7M", "$598K", "$1.1bn", "$2m"], [56_700_000, 598_000, 1_100_000_000, 2_000_000]),
        (["40.4k", "950", "2M", "1.2B"], [40_400, 950, 2_000_000, 1_200_000_000]),
        (["1", "**", "2", "**", "3", "**"], [1, None, 2, None, 3, None]),
    ],
)
def test_times_and_short_amounts(cells, wanted):
    assert column(cells) == wanted


@pytest.mark.parametrize(
    "cells",
    [
        ["2009-10", "2010-11", "2011-12"],
        ["4711-03", "4712-05", "4713-01"],
        ["1B", "2B", "3B"],
        ["10", "12B", "14"],
        ["100m", "200m", "400m"],
        ["2:1", "0:0", "1:3"],
        ["1", "2", "3", "many"],
    ],
)
def test_what_only_looks_like_a_month_an_amount_or_a_time_stays_as_written(cells):
    assert column(cells) == cells


@pytest.mark.parametrize("gaps", [["(D)"] * 20, ["about 30", "not asked", "see note"], ["**", "***"] * 9])
def test_marks_and_a_few_words_do_not_cost_numbers_or_dates(gaps):
    dates = [f"2020-01-{day:02}" for day in range(1, 31)]
    reading = read_text(table(x=VARIED + gaps, day=dates + gaps))
    assert contents(reading.data)["x"] == [*map(float, VARIED), *[None] * len(gaps)]
    assert reading.data.attributes[1].kind == "date"
    assert [each.columns for each in warnings(reading)] == [("x",), ("day",)]


@pytest.mark.parametrize("suffix", ["csv", "arff", "xlsx"])
def test_times_are_saved_as_times(tmp_path, suffix):
    data = read_text(table(start=["02:17", "23:05", "?"], lap=["1:23.45", "0:59", "2:00"])).data
    explorer.save(data, tmp_path / f"laps.{suffix}")
    again = explorer.load(tmp_path / f"laps.{suffix}")
    assert again.attributes[0].is_time
    assert again.column(0)[:2].tolist() == [137 * 60_000, 1385 * 60_000]
    assert contents(again)["lap"] == contents(data)["lap"]


def test_times_go_to_and_from_pandas():
    frame = pd.DataFrame({"at": [datetime.time(9, 30), None], "lap": pd.to_timedelta(["25h", "90s"])})
    data = explorer.from_pandas(frame)
    assert contents(data) == {"at": ["@09:30:00", None], "lap": ["@25:00:00", "@00:01:30"]}
    assert data.to_pandas()["lap"].tolist() == frame["lap"].tolist()


def test_an_axis_of_times_shows_no_date():
    data = read_text(table(x=["00:00", "12:00", "24:00"])).data
    found = ticks(Scale.of(data.attributes[0], data.column(0)), 0, 1, 5)
    assert [tick.text for tick in found] == ["00:00", "06:00", "12:00", "18:00", "24:00"]


def test_a_new_file_has_the_minutes_of_training_and_no_time_for_a_date(tmp_path):
    path = tmp_path / "new.csv"
    path.write_text(table(x=["3:45", "4:10"]))
    stopwatch = read_text(table(x=["59:30", "1:02:10"])).data.schema
    assert contents(read(path, like=stopwatch).data)["x"] == ["@00:03:45", "@00:04:10"]
    with pytest.raises(explorer.UserError, match="was date in the training data"):
        read(path, like=read_text(table(x=["2020-01-01", "2020-01-02"])).data.schema)


@pytest.mark.parametrize("code", ["-999", "-200", "9999", "-99.9"])
def test_a_code_for_missing_is_pointed_out_until_it_is_mended(code):
    mended = remedied(table(x=VARIED + [code] * 3), "code for a missing value")
    assert contents(mended.data)["x"] == [*map(float, VARIED), None, None, None]
    assert not warnings(mended)


def test_the_remedy_for_a_code_spares_a_column_in_which_it_is_real(tmp_path):
    text = table(rating=[1, 2, 3, 99, 99, 4], age=[20, 99, 45, 70, 88, 61])
    mended = remedied(text, "code for a missing value").data
    assert (contents(mended)["rating"][3], contents(mended)["age"][1]) == (None, 99)
    (tmp_path / "new.csv").write_text(text)
    assert contents(read(tmp_path / "new.csv", like=mended.schema).data) == contents(mended)


@pytest.mark.parametrize(
    "cells", [[-1, 1] * 9, [*range(-5, 20), -5, -5], [*range(60, 100), 99], [-1, -1, -1, *range(20)]]
)
def test_ordinary_extremes_are_no_codes(cells):
    assert not warnings(read_text(table(x=cells)))


def test_two_digit_years_in_the_future_can_be_put_in_the_past(tmp_path):
    year = datetime.date.today().year + 5
    text = table(born=[f"11/20/{year % 100:02} 10:30", "11/21/95", f"11/22/{year}"])
    assert note(read_text(text), "land in the future").warning
    mended = remedied(text, "land in the future")
    assert contents(mended.data)["born"] == [f"@{year - 100}-11-20 10:30:00", "@1995-11-21", f"@{year}-11-22"]
    assert not warnings(mended)
    (tmp_path / "new.csv").write_text(text)
    assert contents(read(tmp_path / "new.csv", like=mended.data.schema).data) == contents(mended.data)


@pytest.mark.parametrize(("name", "prefix"), [("name", "beast"), ("user_id", "70"), ("n", "")])
def test_an_id_may_have_a_repeat(name, prefix):
    text = table(**{name: [f"{prefix}{number}" for number in [1, *range(1, 30)]]})
    assert list(contents(remedied(text, "like an ID").data)) == ["kind"]


def test_keeping_na_as_a_label_leaves_numbers_numeric():
    mended = remedied(table(alley=["NA", "gravel", "paved"], front=["NA", 57, 64]), '"NA" read as missing')
    assert contents(mended.data) == {
        "alley": ["NA", "gravel", "paved"],
        "front": [None, 57, 64],
        "kind": [*"aba"],
    }
    assert not warnings(mended)


@pytest.mark.parametrize("rows", [30, 300])
def test_a_column_gets_no_notes_that_disagree(rows):
    text = table(ticket=[f"PC {number}" if number % 4 == 0 else 1000 + number for number in range(rows)])
    (only,) = read_text(text).receipt
    assert "not every value is a number" in only.text
    assert not warnings(read_text(text, only.remedies[0].options))
