"""A time zone that only a title row names."""

import datetime as dt

import pytest

from aqmodel.errors import AqalertError

PLACE = {"station": "S", "region": "R", "timezone": "Asia/Kolkata"}
AS_UTC, AS_LOCAL = "06:00", "00:30"


def table(title, header="time", stamp="2023-01-01 06:00"):
    return f"{title}\n{header},NO2\n{stamp},10\n"


def starts(result):
    return result.readings["time"].dt.strftime("%H:%M").tolist()


@pytest.mark.parametrize(
    ("title", "start"),
    [
        *(
            (title, AS_UTC)
            for title in ["All times are UTC", "Times in GMT.", "Time zone:,UTC,,", "# timezone=UTC+00:00"]
        ),
        ("Hourly NO2 (dates and times are given in UTC)", AS_UTC),
        ("Downloaded 2023-01-05 10:00 UTC\nTimestamps: UTC", AS_UTC),
        ("Times in UTC+05:30", AS_LOCAL),
        ("Times in UTC-5", "11:00"),
        ("Delhi (GMT+5:30)", AS_LOCAL),
        ("Dutch embassy: outcome of the survey", AS_LOCAL),
    ],
)
def test_a_title_that_states_the_zone_of_the_times_is_followed(read, title, start):
    assert starts(read(table(title), **PLACE)) == [start]


def test_following_a_title_is_noted_and_can_be_overridden(read):
    assert "--times local" in read(table("Times in UTC"), **PLACE).account
    assert starts(read(table("Times in UTC"), times="local", **PLACE)) == [AS_LOCAL]


@pytest.mark.parametrize(
    "text",
    [
        table("Downloaded 2023-01-05 10:00 UTC"),
        table("Report time (UTC): 10:00"),
        table("Download times are UTC"),
        table("Times are not UTC"),
        table("Times converted from GMT"),
        table("Times in UTC plus five and a half hours"),
        table("Times in UTC\nTimes are local"),
        table("Times in UTC", "time,timezone", "2023-01-01 06:00,Asia/Kolkata"),
        table("UTC", "date,hour", "2023-01-01,6"),
    ],
)
def test_any_other_mention_of_utc_needs_the_option(read, text):
    with pytest.raises(AqalertError, match=r"line \d: a title mentions UTC.*--times utc or --times local"):
        read(text, **PLACE)
    assert starts(read(text, times="utc", **PLACE)) == [AS_UTC]
    assert starts(read(text, times="local", **PLACE)) == [AS_LOCAL]


@pytest.mark.parametrize("title", ["Times in UTC", "Downloaded 10:00 UTC"])
@pytest.mark.parametrize(
    ("header", "stamp", "start"),
    [
        ("Time (UTC)", "2023-01-01 06:00", AS_UTC),
        ("Time (IST)", "2023-01-01 06:00", AS_LOCAL),
        ("Local time", "2023-01-01 06:00", AS_LOCAL),
        ("Date (IST),Time", "2023-01-01,06:00", AS_LOCAL),
        ("time", "2023-01-01 06:00 IST", AS_LOCAL),
        ("time", "2023-01-01 06:00+05:30", AS_LOCAL),
        ("time,timezone", "2023-01-01 06:00,UTC", AS_UTC),
    ],
)
def test_what_a_stamp_or_its_header_says_comes_first(read, title, header, stamp, start):
    assert starts(read(table(title, header, stamp), **PLACE)) == [start]


@pytest.mark.parametrize("stamp", ["2023-01-01", "2023-01-01 00:00"])
def test_daily_values_need_no_zone(read, stamp):
    assert read(table("Downloaded 10:00 UTC", "date", stamp), **PLACE).by_date("no2") == {"2023-01-01": 10}


def test_a_title_holds_for_the_later_tables_of_its_file_and_for_no_other_file(read):
    stacked = table("Times in UTC") + table("", stamp="2023-01-02 06:00")
    assert starts(read(stacked, table("", stamp="2023-01-03 06:00"), **PLACE)) == [AS_UTC, AS_UTC, AS_LOCAL]


def test_a_title_holds_for_the_issue_of_a_weather_forecast(read, tmp_path):
    def issued(title, **options):
        path = tmp_path / "weather.csv"
        path.write_text(f"{title}\nregion,date,issued_at,wind_speed\nR,2023-01-02,2023-01-01 06:00,3")
        [forecast] = read(table(""), weather=[path], **PLACE, **options).dataset.weather
        return f"{dt.datetime.fromtimestamp(forecast.issued, dt.UTC):%H:%M}"

    assert issued("Times in UTC") == AS_UTC
    with pytest.raises(AqalertError, match="--times utc"):
        issued("Run of 00 UTC")
    assert issued("Run of 00 UTC", times="local") == AS_LOCAL
