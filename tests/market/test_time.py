"""Zones, timeframes and resampling."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from tdsignal.errors import DataError, SettingsError
from tdsignal.market.clock import new_york_seconds
from tdsignal.market.timeframes import resampled
from tests.market.made import (
    PRICES,
    assert_same,
    clean,
    counts,
    daily,
    lines,
    load,
    rows,
    serious,
    stamped,
)

NEW_YORK = ZoneInfo("America/New_York")
HOUR = timedelta(hours=1)


def shown(bar, zone):
    return bar.t.replace(tzinfo=UTC).astimezone(ZoneInfo(zone))


def server_time(bar):
    return shown(bar, "America/New_York").replace(tzinfo=None) + 7 * HOUR


def fx_week(count, start="2022-02-27"):
    """Hourly bars from Sunday to Friday, 17:00 in New York."""
    return [bar for bar in rows(count, start) if server_time(bar).weekday() < 5]


def test_new_yorks_clock_agrees_with_pandas():
    times = np.arange("1960-01-01", "2036-01-01", 10_799, dtype="datetime64[s]")
    wall = pd.DatetimeIndex(times, tz="UTC").tz_convert(NEW_YORK).tz_localize(None)
    assert (new_york_seconds(times) == wall.as_unit("s").asi8).all()


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("minutes", [15, 60])
@pytest.mark.parametrize("start", ["2022-03-26", "2022-10-29"])
def test_local_stamps_across_a_clock_change(start, minutes, order):
    bars = rows(200, start, timedelta(minutes=minutes))
    naive = stamped(lambda bar: f"{shown(bar, 'Europe/London'):%Y-%m-%d %H:%M}")
    assert_same(load(lines(bars[::order], naive), tz="europe/london"), bars)
    for form in ("%Y-%m-%dT%H:%M%z", "%d.%m.%Y %H:%M GMT%z", "%Y-%m-%d %H:%M %Z"):
        zoned = stamped(lambda bar, form=form: f"{shown(bar, 'Europe/London'):{form}}")
        assert_same(load(lines(bars[::order], zoned), tz="Asia/Tokyo"), bars)


def test_a_header_that_says_utc_beats_the_setting():
    assert_same(load(["Gmt time,o,h,l,c", *lines(rows(), "{t}" + PRICES)], tz="NY+7"), rows())


def test_a_metatrader_servers_clock():
    bars = fx_week(700)
    text = lines(bars, stamped(lambda bar: f"{server_time(bar):%Y.%m.%d,%H:%M}"))
    assert_same(load(text, tz="NY+7"), bars)
    assert serious(load(text)) == ["clock"]
    assert load(text, tz="NY+7").findings == load(lines(bars, "{t}" + PRICES)).findings == ()


@pytest.mark.parametrize(
    ("tz", "hours"),
    [("UTC+2", 2), ("gmt-3", -3), ("+05:30", 5.5), ("EST", -5), ("Etc/GMT-2", 2), ("Tokyo", 9)],
)
def test_spellings_of_a_zone(tz, hours):
    assert_same(load(lines(rows(), stamped(lambda bar: bar.t + hours * HOUR)), tz=tz), rows())


@pytest.mark.parametrize("tz", ["Mars/Base", "../etc", "Europe", "UTC+99"])
def test_an_unknown_zone_is_refused(tz):
    with pytest.raises(SettingsError, match="NY\\+7"):
        load(clean(rows()), tz=tz)


@pytest.mark.parametrize("zone", ["Europe/London", "Asia/Tokyo", "America/Los_Angeles"])
def test_daily_bars_keep_their_date(zone):
    every_day = rows(90, "2022-02-01", timedelta(hours=12))[::2]
    for bars in (daily(), every_day):
        assert_same(load(lines(bars, "{t:%Y-%m-%d}" + PRICES), tz=zone), bars)
        assert_same(load(lines(bars, stamped(lambda b: b.t.replace(tzinfo=ZoneInfo(zone))))), bars)
        assert_same(load(lines(bars, stamped(lambda b: shown(b, zone)))), bars)


@pytest.mark.parametrize(
    ("bars", "tf"),
    [
        (fx_week(300), "1h"),
        (daily(), "1d"),
        (daily(2, start="2022-02-18"), "1d"),
        (rows(30, step=timedelta(weeks=1)), "1w"),
        (
            [b for b in rows(900, step=timedelta(minutes=1)) if b.v % 5 not in (1, 3)]
            + rows(400, "2022-03-12", timedelta(minutes=1)),
            "1m",
        ),
        ([b for b in rows(400, step=4 * HOUR) if b.t.hour in (12, 16)], "4h"),
    ],
)
def test_the_timeframe_is_inferred(bars, tf):
    assert load(clean(bars)).tf == tf


def test_monthly_bars_are_refused():
    with pytest.raises(DataError, match="30 days apart"):
        load(clean(rows(20, step=timedelta(days=30))))


@pytest.mark.parametrize(("tf", "rule"), [("H4", "4h"), ("D1", "1D"), ("1w", "W-MON")])
def test_resampling_agrees_with_pandas(tf, rule):
    bars = rows(24 * 28, "2022-03-07")
    del bars[100:130], bars[200:203]
    frame = pd.DataFrame(map(vars, bars)).set_index("t").resample(rule, closed="left", label="left")
    expected = frame.agg({"o": "first", "h": "max", "l": "min", "c": "last"}).dropna()
    assert_same(load(clean(bars), tf=tf), list(expected.reset_index().itertuples()))


def test_an_unfinished_last_bar_is_dropped():
    bars = load(clean(rows(11)), tf="4h")
    assert (len(bars), counts(bars)) == (2, {"unfinished": 1})


def test_a_week_or_a_day_that_ends_with_the_market_is_finished():
    assert len(load(clean(daily(25)), tf="1w")) == 5
    assert len(load(clean(daily(24)), tf="1w")) == 4
    assert len(load(clean(fx_week(24 * 28, "2022-04-03")), tf="1d")) == 20


def test_sunday_evening_belongs_to_monday():
    bars = fx_week(24 * 14)
    days = load(clean(bars), tf="1d")
    assert {time.weekday() for time in days.time.tolist()} == {0, 1, 2, 3, 4}
    assert days.open[0] == bars[0].o


def test_days_follow_the_zones_midnight():
    bars = fx_week(24 * 14)
    days = load(clean(bars), tf="1d", tz="NY+7")
    assert days.time[0].item() == datetime(2022, 2, 28)
    assert (days.open[1], days.close[1]) == (bars[24].o, bars[47].c)


@pytest.mark.parametrize("tf", ["4h", "1d", "1w"])
def test_later_bars_never_change_a_resampled_one(tf):
    hourly = load(clean(fx_week(24 * 60)))
    whole = resampled(hourly, tf)
    for cut in range(300, len(hourly), 7):
        part = resampled(hourly[:cut], tf)
        assert part.digest == whole[: len(part)].digest


@pytest.mark.parametrize(("tf", "cure"), [("15m", "finer"), ("90m", "multiple")])
def test_bars_that_cannot_be_made_are_refused(tf, cure):
    with pytest.raises(DataError, match=f"has 1h bars, which cannot make {tf}.*{cure}"):
        load(clean(rows()), tf=tf)


def test_bars_of_seconds_need_a_timeframe():
    path = clean(bars := rows(24, step=timedelta(seconds=5)))
    with pytest.raises(DataError, match="--tf 1m"):
        load(path)
    assert load(path, tf="1m").close.tolist() == [bars[11].c, bars[23].c]
