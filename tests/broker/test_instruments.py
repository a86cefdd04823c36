"""Each class of instrument trades, and pays, with nothing set but its symbol."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import tdsignal
from benchmarks.series import random_bars
from tdsignal.market.instruments import conversion_symbols, with_instrument
from tdsignal.settings import Distance, parse, resolve
from tdsignal.settings.declared import INSTRUMENT_SETTINGS
from tests.broker.helpers import figures, make_bars, read_shared, run_votes, settings_for

PRICES = {
    **{"GBPUSD": 1.3, "USDJPY": 150, "USDCHF": 0.9, "EURGBP": 0.85, "GBPJPY": 190, "USDTRY": 30},
    **{"EURHUF": 390, "USDIDR": 15_000, "XAUUSD": 4000, "XAGUSD": 30, "XPTUSD": 950},
    **{"BTCUSDT": 100_000, "ETH-BTC": 0.05, "SHIB-USD": 8e-6, "PEPEUSDT": 3e-9},
    **{"AAPL": 200, "BRK-A": 700_000, "SNDL": 0.3, "7203.T": 2500, "^DJI": 40_000, "^VIX": 15},
    **{"CL=F": 80, "WHO_KNOWS": 12_345, "": 0.002},
}


def assert_meaningful(bars):
    """It is invested, pays between half a basis point and 30 a trade, and is refused nothing."""
    votes = np.zeros(len(bars))
    votes[:: len(bars) // 6] = 100
    ledger = run_votes(bars, votes, max_bars=5)
    found, trades, settings = figures(ledger), ledger.trades, settings_for(bars)
    assert None not in [getattr(settings, name) for name in INSTRUMENT_SETTINGS]
    assert found["trades"] >= 6
    assert found["refused_too_small"] == found["refused_no_margin"] == 0
    unit_worth = 1 if ledger.tape.inverted else trades["entry_price"]
    worth = trades["lots"] * settings.contract_size * unit_worth
    invested = worth / ledger.balance[trades["entry_bar"]]
    assert 0.8 < invested.min() <= invested.max() < 1.1
    assert 0.5e-4 < np.median((trades["spread_cost"] + trades["commission"]) / worth) < 30e-4


@pytest.mark.parametrize(("symbol", "price"), PRICES.items())
def test_every_class_trades_and_pays(symbol, price):
    bars = random_bars(200)
    scaled = {name: getattr(bars, name) * price / 1.25 for name in ("open", "high", "low", "close")}
    assert_meaningful(replace(bars, symbol=symbol, digits=5 - int(np.log10(price)), **scaled))


@pytest.mark.parametrize("name", ["GBPUSD_1h", "EURGBP_1h", "USDJPY_1h", "SPY_1d", "BTCUSDT_1h"])
def test_the_real_series_trade_and_pay(shared, name):
    assert_meaningful(read_shared(shared, name))


@pytest.mark.parametrize(
    ("symbol", "pip", "contract", "step", "currency"),
    [
        ("GBPUSD", 0.0001, 100_000, 0.01, "USD"),
        ("USDJPY", 0.01, 100_000, 0.01, "USD"),
        ("EURGBP", 0.0001, 100_000, 0.01, "GBP"),
        ("GBPJPY", 0.01, 100_000, 0.0001, "JPY"),
        ("USDTRY", 0.0001, 100_000, 0.01, "USD"),
        ("EURHUF", 0.01, 100_000, 0.00001, "HUF"),
        ("XAUUSD", 0.1, 100, 0.0001, "USD"),
        ("BTCUSDT", 1, 1, 0.0001, "USD"),
        ("SHIB-USD", 1e-9, 1, 0.0001, "USD"),
        ("AAPL", 0.01, 1, 0.01, "USD"),
        ("^DJI", 1, 1, 0.0001, "USD"),
    ],
)
def test_units(symbol, pip, contract, step, currency):
    found = settings_for(make_bars([PRICES[symbol]], symbol))
    assert (found.pip, found.contract_size, found.lot_step) == (pip, contract, step)
    assert found.account_currency == currency


def test_only_the_first_bar_counts():
    assert settings_for(make_bars([5, 5e6], "ODD_ONE")) == settings_for(make_bars([5], "ODD_ONE"))


def test_a_default_cost_keeps_its_size_under_another_pip():
    bars = make_bars([1.25] * 40)
    usual, in_points = (figures(run_votes(bars, [100], **raw)) for raw in ({}, {"pip": 0.00001}))
    assert usual["swap_cost"] > 0
    assert in_points["total_costs"] == approx(usual["total_costs"])
    assert settings_for(bars, pip=0.00001, spread=7).spread == Distance(7)


def test_saved_values_stand_in_for_their_own_symbol_alone():
    saved = {"instruments": {"gbp/usd": {"spread": 3, "pip": 0.0001, "leverage": 30}}}
    pound, yen = make_bars([1.25]), make_bars([115], "USDJPY")
    assert settings_for(pound, **saved).spread == Distance(3)
    assert settings_for(pound, **saved, leverage=5).leverage == 5
    assert settings_for(pound, **saved, pip=0.00001).spread == Distance(30)
    assert replace(settings_for(yen, **saved), instruments={}) == settings_for(yen)
    nameless = make_bars([7], "", origin="my bars.csv")
    assert settings_for(nameless, instruments={"my bars.csv": {"spread": 3}}).spread == Distance(3)


def test_filling_in_twice_changes_nothing():
    bars = make_bars([1.25])
    filled = settings_for(bars, pip=0.001)
    assert with_instrument(filled, bars) == filled


@pytest.mark.parametrize(
    ("symbol", "currency", "pairs"),
    [
        ("GBPUSD", None, ()),
        ("GBPUSD", "GBP", ()),
        ("USDJPY", "USD", ()),
        ("EURGBP", None, ()),
        ("BTCUSDT", "USD", ()),
        ("WHO_KNOWS", "EUR", ()),
        ("EURGBP", "USD", ("GBPUSD", "USDGBP")),
        ("BTCUSDT", "EUR", ("USDEUR", "EURUSD")),
        ("AAPL", "EUR", ("USDEUR", "EURUSD")),
    ],
)
def test_conversion_symbols(symbol, currency, pairs):
    settings = resolve(parse({"account_currency": currency}))
    assert conversion_symbols(settings, make_bars([1], symbol)) == pairs


@pytest.mark.parametrize(
    ("symbol", "price", "given", "spread"),
    [
        ("SIRI", 5, {}, 0.01),
        ("", 5, {}, 0.01),
        ("SIRI", 5, {"pip": 0.001}, 0.01),
        ("SPY", 400, {}, 0.08),
        ("SIRI", 5, {"spread": "0.02%"}, 0.001),
        ("SIRI", 5, {"spread": 0, "min_spread": 1}, 0),
    ],
)
def test_a_default_spread_is_never_under_a_tick(symbol, price, given, spread):
    bars = replace(make_bars([price] * 3, symbol), digits=2)
    trades = run_votes(bars, [100], **given).trades
    assert trades["entry_price"] - trades["exit_price"] == pytest.approx([spread])


def test_the_bounce_between_bid_and_ask_is_no_edge():
    rng = np.random.default_rng(0)
    close = (5 + rng.normal(0, 0.004, 8000).cumsum()).round(2) + 0.01 * rng.integers(0, 2, 8000)
    open_ = np.r_[close[0], close[:-1]]
    prices = {"open": open_, "close": close}
    prices |= {"high": np.maximum(open_, close), "low": np.minimum(open_, close)}
    bars = pd.DataFrame(prices, pd.date_range("2022", periods=8000, freq="h")).round(2)
    assert tdsignal.backtest(bars, symbol="SIRI", spread="0.02%").verdict == "edge"
    assert tdsignal.backtest(bars, symbol="SIRI").verdict != "edge"
