"""Spread, fees, swap and conversion, worked out by hand."""

import logging

import numpy as np
import pytest
from pytest import approx

from tdsignal.broker import SIDE_COST_SETTINGS, Leg, lay_tape, record, side_cost
from tdsignal.errors import DataError, SettingsError
from tdsignal.market.clock import new_york_seconds
from tests.broker.helpers import (
    CHOICES,
    FREE,
    figures,
    make_bars,
    read_shared,
    rough_bars,
    rows_of,
    run_votes,
    settings_for,
)


def one_lot(bars, votes, conversion=None, **raw):
    return run_votes(bars, votes, conversion, **FREE | {"lots": 1} | raw)


@pytest.mark.parametrize(("side", "bid"), [("bid", 1.25), ("mid", 1.2499), ("ask", 1.2498)])
def test_a_round_trip_pays_one_spread(side, bid):
    ledger = one_lot(make_bars([1.25] * 4, price_side=side), [100, -100], spread=2)
    ask = bid + 0.0002
    assert ledger.trades["entry_price"] == approx([ask, bid])
    assert ledger.trades["exit_price"] == approx([bid, ask])
    assert ledger.trades["spread_cost"] == approx([20, 20])
    assert ledger.trades["profit"] == approx([-20, -20])


def test_the_files_spread_counts_only_when_asked_for():
    bars = make_bars([1.25] * 4, spread=np.array([9, 3, 0, 5]) * 1e-4)
    assert one_lot(bars, [100, -100], spread="file").trades["profit"] == approx([-30, -50])
    assert one_lot(bars, [100, -100], spread=None).trades["profit"] == approx([-10, -10])
    with pytest.raises(SettingsError, match="no spread in"):
        one_lot(make_bars([1.25] * 4), [100], spread="file")


def test_commission_and_fee_are_charged_on_each_side():
    ledger = one_lot(make_bars([1.25, 1.25, 1.26]), [100], lots=2, commission=3, fee_pct=0.01)
    assert ledger.trades["commission"] == approx([2 * 2 * 3 + 25 + 25.2])
    assert ledger.equity == approx([10_000, 10_000 - 6 - 25, 12_000 - 62.2])


@pytest.mark.parametrize(("day", "first_wide"), [("2022-01-03", 22), ("2022-07-04", 21)])
def test_the_spread_is_wide_for_two_hours_from_17_new_york(day, first_wide):
    bars = make_bars([1.25] * 25, first=day)
    ledger = one_lot(bars, [100] * 24, spread=1, max_bars=1)
    wide = ledger.trades["entry_bar"][ledger.trades["profit"] < -11]
    assert wide.tolist() == np.flatnonzero(ledger.tape.rollover).tolist()
    assert wide.tolist() == [first_wide, first_wide + 1]
    assert ledger.trades["profit"].min() == approx(-50)


def test_a_long_bar_that_spans_the_rollover_does_not_fill_on_the_dip():
    rows = [1.25, (1.25, 1.25, 1.2494, 1.25), 1.25]  # the ask, five pips above, fell only one
    spans, calm = (make_bars(rows, tf="4h", first=f"2022-01-03T{hour}") for hour in ("16", "08"))
    for vote, raw, profit in ((-100, {"take_profit": 5}, 50), (100, {"entry_offset": 5}, 40)):
        assert figures(one_lot(calm, [vote], spread=1, **raw))["net_profit"] == approx(profit)
        assert figures(one_lot(spans, [vote], spread=1, **raw))["net_profit"] <= 0


def test_the_weeks_first_long_bar_opens_at_the_rollover():
    times = ["2022-01-07T20", "2022-01-09T20", "2022-01-10T00", "2022-01-10T04"]
    ledger = one_lot(make_bars([1.25] * 4, tf="4h", times=times), [100], spread=1, max_bars=1)
    assert ledger.trades["profit"] == approx([-50])


@pytest.mark.parametrize("first", ["2022-01-03", "2022-07-04"])
def test_metatraders_days_open_at_the_rollover(first):
    ledger = one_lot(make_bars([1.25] * 3, tf="1d", first=first), [100], spread=1, tz="NY+7")
    assert ledger.trades["profit"] == approx([-50])


def test_daily_bars_pay_the_usual_spread():
    bars = make_bars([1.25] * 3, tf="1d", first="2022-01-03")
    ledger = one_lot(bars, [-100], spread=1, rollover_spread=5)
    assert ledger.trades["profit"] == approx([-10])
    assert not ledger.tape.rollover.any()


@pytest.mark.parametrize(
    ("opens", "closes", "nights"),
    [
        ("03T21", "03T22", 1),  # January 2022: the 3rd is a Monday, and the rollover is at 22:00
        ("03T22", "04T21", 0),
        ("05T12", "06T12", 3),
        ("07T21", "09T22", 1),
        ("08T12", "10T12", 0),
        ("03T12", "17T12", 14),
    ],
)
@pytest.mark.parametrize(("vote", "nightly"), [(100, -20), (-100, 5)])
def test_swap_for_each_rollover_crossed(opens, closes, nights, vote, nightly):
    times = [f"2022-01-{moment}" for moment in ("01T00", opens, closes)]
    ledger = one_lot(make_bars([1.25] * 3, times=times), [vote], swap_long=-2, swap_short=0.5)
    assert rows_of(ledger, "swap", "profit") == [approx((nights * nightly,) * 2)]


def test_daily_bars_pay_swap_between_one_close_and_the_next_open():
    bars = make_bars([1.25] * 5, tf="1d", first="2022-01-03")
    assert one_lot(bars, [100], swap_long=-1).equity - 10_000 == approx([0, 0, -10, -40, -50])


def test_a_yearly_rate_costs_that_share_of_the_latest_close():
    bars = make_bars([100] * 183 + [200] * 183, "SPY", "1d", first="2022-01-02")
    ledger = one_lot(bars, [-100], swap_short="-3.65%")  # 26 weeks at each price
    assert ledger.trades["swap"] == approx([-182 * 0.01 - 182 * 0.02])


@pytest.mark.parametrize(("swap", "charged"), [(-2, -20), (2, 0)])
def test_a_level_in_a_bar_that_spans_the_rollover_pays_swap_but_earns_none(swap, charged):
    bars = make_bars([1.25, (1.25, 1.26, 1.25, 1.25)], tf="4h", first="2022-01-03T16")
    assert one_lot(bars, [100], swap_long=swap, take_profit=50).trades["swap"] == approx([charged])


def test_yen_profit_is_converted_at_the_closing_price():
    ledger = one_lot(make_bars([100, 100, 125], "USDJPY"), [100])
    assert (ledger.tape.currency, ledger.equity[-1]) == ("USD", approx(30_000))


CROSS = make_bars([0.85, 0.85, 0.86, 0.86], "EURGBP")


@pytest.mark.parametrize(("pair", "power"), [("GBPUSD", 1), ("USDGBP", -1)])
def test_a_cross_is_converted_at_the_rate_known_at_each_moment(pair, power):
    rates = make_bars(np.array([1.0, 1.25, 1.5, 2.0]) ** power, pair)
    ledger = one_lot(CROSS, [100, 0, -100], rates, account_currency="USD", direction="long")
    assert ledger.tape.currency == "USD"
    assert ledger.equity == approx([10_000, 10_000, 11_500, 11_500])


def test_without_conversion_bars_a_cross_stays_in_its_quote_currency_and_says_so(caplog):
    with caplog.at_level(logging.WARNING, "tdsignal"):
        ledger = one_lot(CROSS, [100], account_currency="USD")
    assert (ledger.tape.currency, ledger.equity[-1]) == ("GBP", approx(11_000))
    assert "account is in GBP" in caplog.text


@pytest.mark.parametrize("first", ["2022-01-03T11", "2021-12-01"])
def test_conversion_bars_must_cover_the_traded_ones(first):
    with pytest.raises(DataError, match="GBPUSD has no price at 2022-01-03T08"):
        one_lot(CROSS, [100], make_bars([1.25] * 9, first=first), account_currency="USD")


def test_cost_factor_scales_every_cost_but_not_swap_that_is_earned():
    bars = make_bars([1.25] * 40)
    raw = {"spread": 2, "slippage": 1, "commission": 3, "swap_long": -1, "swap_short": 1}
    settings = settings_for(bars, lots=1, fee_pct=0.01, **raw)
    leg = Leg(settings, np.repeat(np.float32([100, -100]), 20), 0, 40)
    usual, stressed = (
        record(lay_tape(bars, settings), [leg], cost_factor=factor).trades for factor in (1, 1.5)
    )
    for name in ("spread_cost", "slippage_cost", "commission"):
        assert usual[name].min() > 0
        assert stressed[name] == approx(1.5 * usual[name], rel=1e-3)
    assert (usual["swap"], stressed["swap"]) == (approx([-10, 10]), approx([-15, 10]))


@pytest.mark.parametrize(("symbol", "price", "pip"), [("GBPUSD", 1.0, 1e-4), ("USDJPY", 100, 0.01)])
def test_the_learner_is_told_the_cost_of_a_fill_at_the_next_open(symbol, price, pip):
    bars = make_bars([price] * 4, symbol, first="2022-01-03T20")
    settings = settings_for(bars, spread=2, slippage=0.5, commission=3, fee_pct=0.01)
    others = 0.5 + 0.3 + 1
    cost = side_cost(lay_tape(bars, settings), settings)
    assert cost / pip == approx([1 + others, 5 + others, 5 + others, 1 + others])


def test_side_cost_depends_on_no_setting_but_those_it_names():
    bars = rough_bars(np.random.default_rng(0), 50)
    tape = lay_tape(bars, settings_for(bars))
    base = {"spread": "0.01%"}
    usual = side_cost(tape, settings_for(bars, **base))
    for name, values in CHOICES.items():
        changed = side_cost(tape, settings_for(bars, **base | {name: values[-1]}))
        assert np.array_equal(changed, usual) == (name not in SIDE_COST_SETTINGS), name


@pytest.mark.parametrize("name", ["GBPUSD_1h", "EURGBP_1h"])
def test_buying_the_rollover_dip_makes_no_money(shared, name):
    bars = read_shared(shared, name)
    votes = 100 * np.isin(new_york_seconds(bars.time) // 3600 % 24, [16, 17])
    flattered = figures(run_votes(bars, votes, on_hold="close", spread=1, rollover_spread=1))
    found = figures(run_votes(bars, votes, on_hold="close"))
    assert found["trades"] > 2000
    assert found["net_profit"] < 0 < flattered["net_profit"]
