"""Which votes open and close, when, and in what size."""

import pytest
from pytest import approx

from tdsignal.errors import SettingsError
from tests.broker.helpers import FREE, figures, make_bars, rows_of, run_votes

FLAT = make_bars([1.25] * 7)  # from 08:00


@pytest.mark.parametrize(
    ("votes", "raw", "position"),
    [
        ([10, 0, -9, -10, 0, 0], {}, [1, 1, 1, -1, -1]),
        ([33.2, 33.3, 0, 0, 0, 0], {"threshold_open": 33.3}, [0, 1, 1, 1, 1]),
        ([60, -20, -20, -60, 0, 0], {"threshold_open": 50}, [1, 0, 0, -1, -1]),
        ([60, -60, -80, 0, 0, 0], {"threshold_close": 80}, [1, 1, -1, -1, -1]),
        ([0, 1, 0, 0, -1, 0], {"threshold_open": 0, "threshold_close": 0}, [0, 1, 1, 1, -1]),
        ([100, 5, -5, 0, -100, 0], {"on_hold": "close"}, [1, 1, 1, 0, -1]),
        ([100, -100, -100, 100, 0, 0], {"direction": "long"}, [1, 0, 0, 1, 1]),
        ([100, -100, -100, 100, 0, 0], {"direction": "short"}, [0, -1, -1, 0, 0]),
        ([100, 100, 0, -100, -100, 0], {"trade_hours": "10-12"}, [0, 1, 1, 0, 0]),
        ([100, -100, -100, -100, -100, 0], {"trade_hours": "13-10"}, [1, 0, 0, 0, -1]),
        ([100, -100, 0, 0, 0, 0], {"delay_bars": 2}, [0, 0, 1, -1, -1]),
        ([100] * 6, {"delay_bars": 1_000_000}, [0, 0, 0, 0, 0]),
    ],
)
def test_the_position_that_votes_lead_to(votes, raw, position):
    assert run_votes(FLAT, votes, **raw).position.tolist() == [0, *position, 0]


def test_the_next_vote_opens_again_after_a_stop():
    bars = make_bars([1.25, (1.25, 1.25, 1.24, 1.24), 1.24, 1.23])
    ledger = run_votes(bars, [100] * 4, stop_loss=50, **FREE)
    assert rows_of(ledger, "entry_bar", "exit_bar", "exit_price") == [
        (1, 1, approx(1.245)),
        (2, 3, 1.23),
        (3, 3, 1.23),
    ]


@pytest.mark.parametrize(("stop", "price"), [(40, 1.246), ("0.4%", 1.245), ("1.5atr", 1.244)])
def test_distances_in_pips_percent_and_atr(stop, price):
    # True ranges of 20 and 60 pips, the second from the close before. The entry bar's is unknown.
    rows = [(1.244, 1.245, 1.243, 1.244), (1.249, 1.25, 1.249, 1.25), (1.25, 1.3, 1.2, 1.25)]
    ledger = run_votes(make_bars(rows), [0, 100], stop_loss=stop, **FREE)
    assert ledger.trades["exit_price"] == approx([price])


def test_a_stop_inside_the_spread_fills_at_the_bid():
    ledger = run_votes(FLAT, [100], stop_loss=1, spread=3)
    assert rows_of(ledger, "entry_price", "exit_price", "exit_bar") == [(1.2503, 1.25, 1)]


@pytest.mark.parametrize(
    ("symbol", "price", "raw", "lots"),
    [
        ("GBPUSD", 1.3, {}, 0.07),  # 10,000 / 130,000
        ("USDJPY", 115, {}, 0.1),
        ("GBPUSD", 1.25, {"notional_pct": 250}, 0.2),
        ("GBPUSD", 1.25, {"notional_pct": 100, "leverage": 1}, 0.08),
        ("GBPUSD", 1.25, {"lots": 0.3, "lot_step": 0.1}, 0.3),
        ("GBPUSD", 1.25, {"lots": 0.29, "lot_step": 0.1}, 0.2),
        ("GBPUSD", 1.25, {"margin_pct": 10, "leverage": 50}, 0.4),  # 1,000 x 50 / 125,000
        ("GBPUSD", 1.25, {"margin_pct": 100, "commission": 3}, 8),
        ("GBPUSD", 1.25, {"risk_pct": 1, "stop_loss": 25}, 0.4),  # 100 / 250 a lot
        ("GBPUSD", 1.25, {"risk_pct": 1, "stop_loss": 25, "trailing_stop": 10}, 1),
        ("SHIB-USD", 1e-5, {"lots": 123_456_789}, 123_456_789),
    ],
)
def test_sizes(symbol, price, raw, lots):
    ledger = run_votes(make_bars([price] * 2, symbol), [100], **FREE, **raw)
    assert ledger.trades["lots"].tolist() == [lots]


def test_size_follows_the_equity():
    ledger = run_votes(make_bars([1.0, 1.0, 1.5, 1.5]), [100, -100], notional_pct=200, **FREE)
    assert ledger.trades["lots"].tolist() == [0.2, 0.26]  # 2 x 20,000 / 150,000


@pytest.mark.parametrize(("lots", "small", "no_margin"), [(0.009, 2, 0), (8.01, 0, 2)])
def test_refused_orders_are_counted_by_reason(lots, small, no_margin):
    found = figures(run_votes(FLAT, [100, 0, -100], lots=lots, **FREE))
    assert found["trades"] == 0
    assert (found["refused_too_small"], found["refused_no_margin"]) == (small, no_margin)


def test_trade_hours_on_daily_bars_is_refused():
    with pytest.raises(SettingsError, match="trade_hours needs intraday bars"):
        run_votes(make_bars([1.25] * 3, tf="1d"), [100], trade_hours="8-17")
