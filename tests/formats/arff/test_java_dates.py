"""Each date here is the one that Weka 3.9.7 reads."""

import pytest

from explorer.core.errors import DataError
from tests.formats.support import contents


def arff(pattern, text, rows=1):
    return f'@relation r\n@attribute at date "{pattern}"\n@data\n' + f'"{text}"\n' * rows


@pytest.mark.parametrize("rows", [1, 30])
@pytest.mark.parametrize(
    ("pattern", "text", "date"),
    [
        ("yyyy-MM-dd HH:mm:ss.SSSSSS", "2020-01-01 10:00:00.000123", "2020-01-01 10:00:00.123"),
        ("yyyy-MM-dd hh:mm:ss", "2021-01-03 12:30:00", "2021-01-03 00:30:00"),
        ("yyyy-MM-dd hh:mm a", "2021-01-03 12:30 PM", "2021-01-03 12:30:00"),
        ("yyyy-MM-dd KK:mm a", "2021-01-03 00:30 PM", "2021-01-03 12:30:00"),
        ("yyyy-MM-dd kk:mm", "2021-01-03 24:30", "2021-01-03 00:30:00"),
        ("yyyy-MM-dd HH:ss:mm", "2021-01-03 10:20:30", "2021-01-03 10:30:20"),
        ("yyyy-MM-DD", "2019-12-365", "2019-12-31"),
        ("yyyy-MM-dd DDD", "2021-01-03 003", "2021-01-03"),
        ("EEEE yyyy-MM-dd", "Friday 2021-01-01", "2021-01-01"),
        ("yyyy-MM-dd u", "2021-01-03 7", "2021-01-03"),
    ],
)
def test_letters_mean_what_they_do_in_weka(opened, pattern, text, date, rows):
    assert contents(opened(arff(pattern, text, rows)).data)["at"] == ["@" + date] * rows


@pytest.mark.parametrize("rows", [1, 30])
@pytest.mark.parametrize(
    ("pattern", "text", "hint"),
    [
        ("HH:mm:ss.SSSSSS", "10:00:00.123456", "S counts milliseconds"),
        ("hh:mm", "13:30", "h is the hour from 1 to 12"),
        ("yyyy-MM-DD", "2020-03-05", "D is the day of the year"),
        ("yyyy-DDD", "2021-366", "no date"),
        ("KK", "12", "no date"),
        ("kk", "25", "no date"),
        ("HH:mm a", "13:30 AM", "no date"),
        ("HH:mm Z", "10:00 +2500", "no date"),
        ("EEE yyyy-MM-dd", "Mon 2021-01-01", "no date"),
    ],
)
def test_what_weka_refuses_is_refused(opened, pattern, text, hint, rows):
    with pytest.raises(DataError, match=hint):
        opened(arff(pattern, text, rows))


@pytest.mark.parametrize(
    "pattern", ["YYYY-MM-dd", "yyyy-ww", "yyyy-MM-W", "yyyy-MM-F", "yyyy-MM EEE", "HH hh"]
)
def test_weeks_and_other_doubtful_patterns_are_refused(opened, pattern):
    with pytest.raises(DataError, match="cannot be used"):
        opened(arff(pattern, "2021-01-01"))
