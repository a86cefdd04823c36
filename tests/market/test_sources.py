"""Symbols, where bars are looked for, what is suspect in them, and signals."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tdsignal.errors import DataError, SettingsError
from tdsignal.market.arrow import from_numpy, to_numpy
from tdsignal.market.filenames import symbol_in
from tdsignal.market.signals import read_signals
from tdsignal.market.sources import find_bars, load_bars
from tdsignal.market.symbols import identify
from tests.market.made import (
    HEADER,
    assert_same,
    clean,
    counts,
    daily,
    lines,
    load,
    rows,
    serious,
    settings,
    write,
)


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        (
            "GBPUSD GBP/USD gbpusd GBPUSD=X GBPUSD.m GBPUSDm OANDA:GBP_USD",
            "GBPUSD fx GBP USD GBPUSD=X",
        ),
        ("JPY=X usd-jpy", "USDJPY fx USD JPY USDJPY=X"),
        ("XAUUSD XAU/USD", "XAUUSD metal XAU USD XAUUSD=X"),
        ("BTC-USD btcusd XBTUSD", "BTC-USD crypto BTC USD BTC-USD"),
        ("BTCUSDT BTC/USDT BINANCE:BTCUSDT.P", "BTCUSDT crypto BTC USDT BTC-USDT"),
        ("aapl AAPL.US #AAPL", "AAPL stock  USD AAPL"),
        ("BRK.B BRK-B", "BRK-B stock  USD BRK-B"),
        ("VOD.L", "VOD.L stock  GBP VOD.L"),
        ("^GSPC", "^GSPC index  USD ^GSPC"),
        ("US500 US500.cash", "US500 index  USD ^GSPC"),
        ("gc=f", "GC=F future  USD GC=F"),
        ("MY_THING", "MY_THING unknown  USD MY_THING"),
    ],
)
def test_symbols(spellings, expected):
    for spelling in (*spellings.split(), expected.split()[0]):
        assert " ".join(identify(spelling)) == expected


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("GBPUSD60.csv", "GBPUSD"),
        ("EURUSDDaily.csv", "EURUSD"),
        ("GBPUSD.m_H1_202201030000_202212302300.csv", "GBPUSD"),
        ("GBP_USD Historical Data.csv", "GBPUSD"),
        ("BINANCE_BTCUSDT, 240.csv", "BTCUSDT"),
        ("SPY_1d.csv.gz", "SPY"),
        ("EURUSD_vs_GBPUSD.csv", ""),
        ("DATA.csv", ""),
        ("export_1h.csv", ""),
    ],
)
def test_symbols_in_file_names(name, symbol):
    assert symbol_in(name) == symbol


def test_the_sample():
    bars = load_bars(settings(sample=True))
    assert (len(bars), bars.symbol, bars.tf, bars.price_side, bars.digits) == (
        6225,
        "EURUSD",
        "1h",
        "ask",
        5,
    )
    assert (bars.stamp(0), bars.open[0], bars.close[-1]) == (
        "2017-01-01T22:00:00Z",
        1.05236,
        1.20075,
    )
    assert not serious(bars)
    assert load_bars(settings(sample=True, symbol="eur/usd", price_side="mid")).price_side == "mid"
    with pytest.raises(SettingsError, match="EURUSD, not GBPUSD"):
        load_bars(settings(sample=True, symbol="GBPUSD"))


def test_a_symbol_that_contradicts_the_file():
    with pytest.raises(DataError, match="holds EURUSD, not GBPUSD"):
        load(["symbol," + HEADER, *("EUR/USD," + line for line in lines(rows()))], symbol="GBPUSD")
    assert serious(load(clean(rows(), "EURUSD_1h.csv"), symbol="GBPUSD")) == ["symbol"]


def test_a_folder_is_searched_by_symbol_and_timeframe():
    clean(rows(), "data/gbpusd_H1.csv")
    clean(rows(seed=1), "data/GBPUSD_1h_spread.csv")
    clean(daily(), "data/GBPUSD1440.csv")
    assert_same(load_bars(settings(symbol="GBP/USD")), rows())
    assert_same(load_bars(settings(symbol="GBPUSD", tf="1d")), daily())
    assert len(load_bars(settings(symbol="GBPUSD", tf="4h"))) == 18
    with pytest.raises(DataError, match=r"no file named like GBPUSD_5m\.csv"):
        load_bars(settings(symbol="GBPUSD", tf="5m", data_dir="data"))
    with pytest.raises(DataError, match="no folder"):
        load_bars(settings(symbol="GBPUSD", data_dir="absent"))


def test_two_files_that_both_fit_are_not_guessed_between():
    for year in (2021, 2022):
        clean(rows(), f"data/GBPUSD_1h_{year}.csv")
    with pytest.raises(DataError, match="several files"):
        load_bars(settings(symbol="GBPUSD"))


def test_conversion_bars_are_found_beside_the_file():
    own = settings(data=clean(rows(), "bars/EURGBP_1h.csv"), tf="1h", columns="close=5")
    clean(daily(), "bars/GBPUSD_1d.csv")
    assert_same(find_bars("GBPUSD", own), daily())
    assert find_bars("USDJPY", own) is None


def scaled(bars, factor, keys="ohlc"):
    for bar in bars:
        vars(bar).update({key: getattr(bar, key) * factor for key in keys})


@pytest.mark.parametrize(
    ("spoil", "kind"),
    [
        (lambda bars: scaled(bars[100:], 0.25), "splits"),
        (lambda bars: scaled(bars[100:], 2 / 3), "splits"),
        (lambda bars: scaled(bars[100:101], 10), "spikes"),
        (lambda bars: scaled(bars[100:101], 0.7, "l"), "spikes"),
        (lambda bars: bars.__delitem__(slice(100, 130)), "gaps"),
        (lambda bars: [setattr(bar, "o", bar.c) for bar in bars], "open equals close"),
    ],
)
def test_suspect_bars_are_reported(spoil, kind):
    bars = daily(200)
    assert load(clean(bars)).findings == ()
    spoil(bars)
    assert serious(load(clean(bars))) == [kind]


def test_daily_bars_before_the_hourly_ones_are_reported():
    assert "mixed" in serious(load(clean(daily(20, start="2022-02-11") + rows(200))))


def test_nights_are_no_gaps_but_a_missing_hour_is():
    bars = [bar for bar in rows(24 * 30) if 14 <= bar.t.hour < 21 and bar.t.weekday() < 5]
    assert "gaps" not in counts(load(clean(bars)))
    del bars[30]
    assert counts(load(clean(bars)))["gaps"] == 1


def votes(text, bars=None, **values):
    source = text if isinstance(text, pd.Series) else write(text, "signals.csv")
    read, findings = read_signals(source, load(clean(bars or rows(4))), settings(**values))
    assert read.dtype == np.float32
    return read.tolist(), [(finding.count, finding.serious) for finding in findings]


@pytest.mark.parametrize(
    "text",
    [
        "time,signal\n2022-03-11T00:00:00Z,1\n2022-03-11T01:00:00Z,0\n2022-03-11T03:00:00Z,-1",
        "Date;Time;Signal\n2022.03.11;03:00;SELL\n2022.03.11;01:00;\n2022.03.11;00:00;Buy",
        "1646956800,1.0\n1646967600,-1.0",
        "time,state,vote,signal\n2022-03-11 01:00+01:00,3,12.5,1\n2022-03-11 04:00+01:00,4,-30,-1",
        pd.Series(
            [1, np.nan, 0, -1],
            pd.date_range("2022-03-11 09:00", periods=4, freq="h", tz="Asia/Tokyo"),
        ),
    ],
    ids=range(5),
)
def test_signals(text):
    assert votes(text) == ([100, 0, 0, -100], [])


def test_signals_for_daily_bars_go_by_date():
    assert votes("time,signal\n2022-02-15,1", daily(3), tz="Asia/Tokyo") == ([0, 100, 0], [])


def test_a_signal_from_after_the_days_end_belongs_to_the_next_day():
    late = "time,signal\n2022-02-14T23:00:00Z,1"  # 01:00 on the server's clock
    assert votes(late, daily(3), tz="NY+7") == ([0, 100, 0], [])


@pytest.mark.parametrize(("every", "looks"), [(4, "4h"), (24, "1d"), (168, "1w")])
def test_signals_of_longer_bars_would_see_the_future(every, looks):
    bars = rows(2000)
    with pytest.raises(DataError, match=f"Give --tf {looks}"):
        votes(pd.Series(1, [bar.t for bar in bars[::every]]), bars)


def test_a_signal_at_one_hour_of_each_day_is_taken():
    bars = rows(480)
    assert sum(votes(pd.Series(1, [bar.t for bar in bars[16::24]]), bars)[0]) == 20 * 100


def test_signals_after_a_long_blank_start():
    bars = rows(300)
    text = ["time,signal", *lines(bars[:-1], "{t},"), f"{bars[-1].t},1"]
    assert votes(text, bars) == ([0] * 299 + [100], [])


def test_signals_that_match_no_bar_are_reported():
    times = [rows()[0].t + timedelta(minutes=m) for m in (0, 30, 90, 600)]
    assert votes(pd.Series(1, times)) == ([100, 0, 0, 0], [(2, True), (1, True)])


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("2022-03-11 00:30,1", "no time is the open of a bar"),
        ("2022-03-11 00:00,\n2022-03-11 01:00,", "the signal column is empty"),
        ("2022-03-11 00:00,0.5", "line 2: '0.5' is not a signal"),
        ("2022-03-11 00:00,1\n2022-03-11 00:00,-1", "line 2: the same time as line 3"),
        ("2022-03-11 00:00,1\nsoon,-1\n2022-03-11 02:00,1", "line 3: 'soon' is not a time"),
    ],
)
def test_bad_signals(rest, message):
    with pytest.raises(DataError, match=message):
        votes(f"time,signal\n{rest}\n")


@pytest.mark.parametrize(
    "values",
    [
        np.array([1.5, np.nan, 3], "f4"),
        np.array([1, -2, 3], "i1"),
        np.array([True, False, True]),
        np.array(["2022-01-03", "NaT", "1950-01-03"], "M8[D]"),
        np.array(["2022-01-03T04:05:06", "NaT", "1950-01-03"], "M8[s]"),
        np.array(["é", "", "x"]),
    ],
)
def test_arrow_conversion_agrees_with_pyarrows_own(values):
    array = pa.array(values, from_pandas=True)
    assert from_numpy(values).equals(array)
    np.testing.assert_array_equal(to_numpy(pa.chunked_array([array[:1], array[1:]])), values)
