"""The real yfinance against a loopback server."""

import json
import logging
import time
from datetime import datetime
from functools import partial

import numpy as np
import pytest
import yfinance as yf

from tdsignal.errors import DataError, DownloadError
from tdsignal.market import yahoo
from tdsignal.market.sources import load_bars
from tests.market.loopback import DAY, Yahoo
from tests.market.made import clean, rows, settings

HOUR = 3600


def at(text):
    return int(datetime.fromisoformat(text + "Z").timestamp())


NOW = at("2024-07-10T12:20")


@pytest.fixture
def server(monkeypatch, tmp_path, caplog):
    server = Yahoo()
    server.now = NOW
    yf.set_tz_cache_location(str(tmp_path / "yfinance"))
    yf.data.YfData.cache_get.cache_clear()
    monkeypatch.setattr(yf, "Ticker", partial(yf.Ticker, session=server.client()))
    monkeypatch.setattr(yahoo, "now", lambda: server.now)
    caplog.set_level(logging.INFO, "tdsignal")
    yield server
    server.shutdown()
    server.server_close()


def hours(first, last, price=1.25):
    return dict.fromkeys(range(first - first % HOUR, last, HOUR), price)


def get(symbol="GBPUSD", refresh=False, **values):
    return load_bars(settings(symbol=symbol, **values), refresh=refresh)


@pytest.mark.parametrize("live_quote", [{}, {NOW - 43: 1.3}])
def test_hourly_bars_are_closed_and_free_of_noise(server, live_quote):
    server.series["GBPUSD=X", "1h"] = hours(NOW - 2 * DAY, NOW, 1.21087) | live_quote
    bars = get("gbp/usd", tf="1h")
    assert (bars.symbol, bars.price_side, bars.origin) == ("GBPUSD", "mid", "Yahoo GBPUSD=X")
    assert (len(bars), bars.stamp(-1), bars.digits) == (48, "2024-07-10T11:00:00Z", 5)
    assert set(bars.open) == {1.21087}
    assert get(tf="4h").stamp(-1) == "2024-07-10T08:00:00Z"
    assert [request[:3] for request in server.requests] == [("GBPUSD=X", "1h", NOW - 729 * DAY)]


def test_daily_bars_keep_their_summer_dates(server):
    server.zone = "Europe/London"
    midnights = [at(f"2024-07-0{day}T23:00") for day in (7, 8, 9)]
    server.series["GBPUSD=X", "1d"] = dict.fromkeys(midnights, 1.25)
    bars = get(tf="1d")
    assert [bars.stamp(row) for row in range(len(bars))] == ["2024-07-08", "2024-07-09"]


@pytest.mark.parametrize(("clock", "last"), [("19:00", "2024-07-09"), ("21:00", "2024-07-10")])
def test_a_stocks_day_is_over_when_its_session_is(server, clock, last):
    server.zone, server.now = "America/New_York", at(f"2024-07-10T{clock}")
    server.session = at("2024-07-10T13:30"), at("2024-07-10T20:00")
    server.series["AAPL", "1d"] = {at(f"2024-07-{day:02}T13:30"): 200 for day in (8, 9, 10)}
    assert get("AAPL", tf="1d").stamp(-1) == last


def test_minute_bars_come_a_week_at_a_time(server):
    server.series["GBPUSD=X", "1m"] = dict.fromkeys(range(NOW - 40 * DAY, NOW, 6 * HOUR), 1.25)
    assert len(get(tf="1m")) == 29 * 4


def test_the_history_limit(server, caplog):
    server.series["GBPUSD=X", "1h"] = hours(NOW - DAY, NOW)
    with pytest.raises(DataError, match=r"730 days.*--data"):
        get(tf="1h", start="2021", end="2021")
    assert not server.requests
    get(tf="1h", start="2021")
    assert "none before 2022-07-12" in caplog.text


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda: None, "cannot be reached.*--data.*--sample"),
        (lambda: (429, "Too Many Requests"), "rate limit"),
        (lambda: (200, "<html>"), "made no sense"),
    ],
)
def test_each_failure_has_its_message(server, fault, message):
    server.fault = fault
    with pytest.raises(DownloadError, match=message):
        get()


def test_a_silent_network_is_given_up_on(server, monkeypatch):
    monkeypatch.setattr(yahoo, "PATIENCE", 0.2)
    server.fault = lambda: time.sleep(1)
    with pytest.raises(DownloadError, match="cannot be reached"):
        get()


def test_an_unknown_symbol_and_an_empty_reply(server):
    server.series["GBPUSD=X", "1h"] = {}
    with pytest.raises(DataError, match="does not know the symbol NOPE"):
        get("NOPE")
    with pytest.raises(DownloadError, match="sent no 1h bars"):
        get()


def test_history_grows_and_only_what_is_new_is_fetched(server, run):
    first = NOW - 729 * DAY + HOUR
    server.series["GBPUSD=X", "1h"] = hours(first, first + DAY) | hours(NOW - DAY, NOW + 9 * DAY)
    run("data", "fetch", "--symbol", "GBPUSD")
    before = get()
    server.now += 5 * DAY
    assert (get().digest, len(server.requests)) == (before.digest, 1)
    assert json.loads(run("data", "fetch", "--json").stdout)["series"][0]["added"] == 5 * 24
    assert server.requests[-1][2] > NOW - 2 * DAY
    assert get()[: len(before)].digest == before.digest


def test_a_later_end_or_a_refresh_updates_the_store(server, monkeypatch):
    server.series["GBPUSD=X", "1h"] = hours(NOW - DAY, NOW + 9 * DAY)
    with monkeypatch.context() as patch:
        patch.setattr("tdsignal.market.store.time.time", lambda: NOW)
        last = get().stamp(-1)
    server.now += DAY
    assert get(end=last).stamp(-1) == last
    assert get(end="2024-07-11").stamp(-1) == "2024-07-11T11:00:00Z"
    server.now += DAY
    assert get(refresh=True).stamp(-1) == "2024-07-12T11:00:00Z"


def test_stored_bars_stand_in_when_yahoo_is_away(server, caplog):
    server.series["GBPUSD=X", "1h"] = hours(NOW - 3 * DAY, NOW)
    stored = get()
    server.now, server.fault = NOW + 3 * DAY, lambda: None
    assert get(refresh=True).digest == stored.digest
    assert "3 days old. Yahoo cannot be reached" in caplog.text
    assert get(tf="1d").tf == "1d"


def test_a_split_leaves_no_jump(server):
    server.series["AAPL", "1h"] = hours(NOW - 5 * DAY, NOW, 400)
    count = len(get("AAPL"))
    server.now += DAY
    server.series["AAPL", "1h"] = hours(NOW - 5 * DAY, server.now, 100)
    assert get("AAPL", refresh=True).open.tolist() == [100] * (count + 24)


def test_a_split_and_a_dividend_while_the_store_was_idle_leave_no_jump(server):
    server.series["AAPL", "5m"] = dict.fromkeys(range(NOW - 2 * HOUR, NOW, 300), 400)
    get("AAPL", tf="5m")
    server.now += 100 * DAY
    server.series["AAPL", "5m"] = dict.fromkeys(range(server.now - HOUR, server.now, 300), 99)
    today = at("2024-07-10T08:00")
    server.series["AAPL", "1d"] = {today: 100, today + 20 * DAY: 99}
    server.adjusted = {today: 0.99}
    split = {"date": today + 20 * DAY, "numerator": 4, "denominator": 1, "splitRatio": "4:1"}
    server.events = {"splits": {str(split["date"]): split}}
    assert get("AAPL", tf="5m", refresh=True).open.tolist() == [99] * 36


def test_intraday_bars_are_adjusted_for_a_dividend(server):
    ex_date = at("2024-07-09T00:00")
    server.series["AAPL", "1h"] = hours(NOW - 3 * DAY, ex_date, 100) | hours(ex_date, NOW, 98)
    server.events = {"dividends": {str(ex_date): {"date": ex_date, "amount": 2.002}}}
    np.testing.assert_allclose(get("AAPL").open, 98, 1e-6)


def test_yahoo_and_a_file_are_not_spliced_unasked(server, run):
    server.series["GBPUSD=X", "1h"] = hours(NOW - DAY, NOW)
    run("data", "import", clean(rows()), "--symbol", "GBPUSD")
    assert "--replace" in run("data", "fetch", "GBPUSD", status=2).stderr
    assert len(get(refresh=True)) == 72
    run("data", "fetch", "GBPUSD", "--replace")
    assert "--merge" in run("data", "import", "bars.csv", "--symbol", "GBPUSD", status=2).stderr
    assert len(get()) == 24


@pytest.mark.parametrize(
    ("name", "symbol", "tf", "count"),
    [
        ("chart_AAPL_1d", "AAPL", "1d", 127),
        ("chart_SPY_1m", "SPY", "1m", 390),
        ("chart_USDGBP=X_1m", "USDGBP", "1m", 138),
        ("chart-EURUSD=X-2020-01-01-to-2020-01-03", "EURUSD", "1d", 3),
    ],
)
def test_recorded_replies(server, shared, name, symbol, tf, count):
    reply = json.loads((shared / "yahoo" / f"{name}.json").read_text())
    server.now = reply["chart"]["result"][0]["timestamp"][-1] + 2 * DAY
    server.chart = lambda *_: (200, reply)
    assert len(get(symbol, tf=tf)) == count
