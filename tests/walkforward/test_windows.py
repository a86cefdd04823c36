from dataclasses import replace

import numpy as np
import pytest

from benchmarks.series import random_bars
from tdsignal.errors import InputError
from tdsignal.market.clock import weekday
from tdsignal.research.market import Supplied, open_market
from tdsignal.research.walkforward.windows import LENGTH, cut_windows, read_scheme
from tdsignal.settings import parse, resolve

DAYS = random_bars(400, tf="1d")  # from Monday 1 January 2001


def rows(train, test, anchored=False, bars=DAYS, **settings):
    market = open_market(resolve(parse(settings)), Supplied(), bars)
    scheme = read_scheme(None, {"train": train, "test": test, "anchored": anchored})
    return cut_windows(scheme, market)


def dates(*arguments, bars=DAYS, **settings):
    windows = rows(*arguments, bars=bars, **settings)
    return [(bars.stamp(a), bars.stamp(b), bars.stamp(c - 1)) for a, b, c in windows]


def only(bars, kept):
    names = ("time", "open", "high", "low", "close")
    return replace(bars, **{name: getattr(bars, name)[kept] for name in names})


WEEKDAYS = only(DAYS, weekday(DAYS.time.view(np.int64)) < 5)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("12mo", "12mo"),
        ("3 Months", "3mo"),
        ("1 year", "1y"),
        ("2W", "2w"),
        ("30 days", "30d"),
        ("12h", "12h"),
        (2000, "2000 bars"),
        ("2000bars", "2000 bars"),
    ],
)
def test_lengths_as_people_type_them(typed, read):
    assert str(LENGTH.parse("train", typed)) == read


@pytest.mark.parametrize(
    "typed", ["3m", "0d", "-1y", "1.5y", "soon", "99999y", True, [1], "9" * 99]
)
def test_unclear_lengths_are_refused(typed):
    with pytest.raises(InputError, match="train must be a length such as 2y, 6mo"):
        LENGTH.parse("train", typed)


def test_rolling_and_anchored_in_bars():
    assert rows(200, 80) == [(0, 200, 280), (80, 280, 360), (160, 360, 400)]
    assert rows(200, 80, True, start="2001-01-11") == [
        (10, 210, 290),
        (10, 290, 370),
        (10, 370, 400),
    ]


def test_calendar_months():
    assert dates("6mo", "3mo") == [
        ("2001-01-01", "2001-07-01", "2001-09-30"),
        ("2001-04-01", "2001-10-01", "2001-12-31"),
        ("2001-07-01", "2002-01-01", "2002-02-04"),
    ]


def test_months_count_from_start_though_it_has_no_bar():
    assert dates("2mo", "1mo", bars=WEEKDAYS, start="2001-09-01")[0][:2] == (
        "2001-09-03",
        "2001-11-01",
    )


def test_months_count_from_the_first_only_if_the_bars_begin_near_it():
    assert dates("6mo", "3mo", bars=DAYS[2:])[0][:2] == ("2001-01-03", "2001-07-01")
    assert dates("6mo", "3mo", bars=DAYS[14:])[0][:2] == ("2001-01-15", "2001-07-15")
    assert dates("6mo", "3mo", start="2001-01-03")[0][:2] == ("2001-01-03", "2001-07-03")


def test_a_start_long_before_the_bars_does_not_shorten_training():
    assert rows("6mo", "3mo", start="1990-05-17") == rows("6mo", "3mo")


def test_units_may_be_mixed():
    assert rows(59, "6mo")[:2] == [(0, 59, 243), (184, 243, 400)]
    assert rows("1y", 20) == [(0, 365, 385), (20, 385, 400)]


def test_days_without_bars_make_no_fold():
    windows = rows("2w", "1d", bars=WEEKDAYS)
    assert windows == [(row - 10, row, row + 1) for row in range(10, len(WEEKDAYS))]


def test_a_long_gap_leaves_every_window_some_bars():
    gapped = only(DAYS, np.r_[0:100, 300:400])
    windows = rows("1mo", "1mo", bars=gapped)
    assert all(a + 2 <= b < c for a, b, c in windows)
    assert [w.test_stop for w in windows] == [w.test_start for w in windows[1:]] + [200]


def test_a_test_longer_than_the_bars_is_one_fold():
    assert rows("1y", "900y") == rows("1y", 999_999_999) == [(0, 365, 400)]


@pytest.mark.parametrize(
    ("train", "test", "bars", "words"),
    [
        ("2y", "1mo", DAYS, "leaves nothing to test"),
        (399, 1, DAYS, "leaves nothing to test"),
        ("1d", "1mo", DAYS, "fewer than 2 bars"),
        (100, 1, random_bars(2000), "over 1,000 folds"),
        (100, "1h", random_bars(20_000, tf="1d"), "over 1,000 folds"),
        (100, None, DAYS, "needs test"),
    ],
)
def test_impossible_windows_name_the_cause(train, test, bars, words):
    with pytest.raises(InputError, match=words):
        rows(train, test, bars=bars)
