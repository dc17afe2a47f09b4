import datetime
import sys
import threading

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import explorer
from explorer.core.errors import Cancelled, DataError
from explorer.formats.other_sources import readstat_process
from explorer.formats.reading import read
from tests.formats.support import contents, note

SURVEY = pd.DataFrame(
    {
        "age": [*range(20, 35), 99.0],
        "mood": [3.0, 1, 2, np.nan] * 4,
        "town": ["Oslo", "", "Rome", "Oslo"] * 4,
        "seen": [datetime.date(2024, 1, 31)] * 16,
        "team": [2.0, 1] * 8,
    }
)
LABELS = {"age": {99: "refused"}, "mood": {1: "low", 3: "high"}, "team": {1: "red", 2: "blue"}}


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_value_labels_are_read_in_the_order_of_their_codes(tmp_path, write):
    path = tmp_path / "survey"
    write(SURVEY, path, variable_value_labels=LABELS)
    reading = read(path)
    found = contents(reading.data)
    assert [found[name][:4] for name in SURVEY] == [
        [20, 21, 22, 23],
        ["high", "low", "2", None],
        ["Oslo", None, "Rome", "Oslo"],
        ["@2024-01-31"] * 4,
        ["blue", "red"] * 2,
    ]
    assert reading.data.attributes[1].labels == ("low", "2", "high")
    codes = read(path, note(reading, "their value labels").remedies[0].options)
    assert contents(codes.data)["team"][:2] == [2, 1]
    mended = read(path, note(reading, "99 is refused").remedies[0].options)
    assert contents(mended.data)["age"][-1] is None
    assert not any("refused" in each.text for each in mended.receipt)


@pytest.mark.parametrize("write", [pyreadstat.write_xport, pyreadstat.write_por, pyreadstat.write_sas7bdat])
def test_sas_and_portable_files(tmp_path, write):
    write(pd.DataFrame({"X": [1.5, np.nan], "Y": ["a", "b"]}), tmp_path / "table")
    assert contents(explorer.load(tmp_path / "table")) == {"X": [1.5, None], "Y": ["a", "b"]}


def test_short_floats_are_read_as_stata_shows_them(tmp_path):
    pd.DataFrame({"x": np.float32([1.7, np.nan])}).to_stata(tmp_path / "a.dta", write_index=False)
    assert contents(explorer.load(tmp_path / "a.dta")) == {"x": [1.7, None]}


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_a_file_that_is_cut_short_is_refused(tmp_path, opened, write):
    write(SURVEY, tmp_path / "whole")
    with pytest.raises(DataError, match="cut short"):
        opened((tmp_path / "whole").read_bytes()[:-150])


def test_a_reader_that_breaks_down_gives_a_message_and_one_that_hangs_can_be_stopped(tmp_path, monkeypatch):
    pyreadstat.write_sav(SURVEY, tmp_path / "a.sav")
    monkeypatch.setattr(readstat_process, "own_command", lambda: [sys.executable, "-c", "exit(139)"])
    with pytest.raises(DataError, match="broke down"):
        read(tmp_path / "a.sav")
    sleep = "import time; time.sleep(999)"
    monkeypatch.setattr(readstat_process, "own_command", lambda: [sys.executable, "-c", sleep])
    progress = explorer.Progress()
    threading.Timer(0.05, progress.cancel).start()
    with pytest.raises(Cancelled):
        read(tmp_path / "a.sav", progress=progress)
