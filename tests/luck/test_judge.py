import json
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from benchmarks.series import bars_from_moves, random_bars
from tdsignal.broker import Leg, record
from tdsignal.market.clock import new_york_seconds
from tdsignal.research.backtest import statistics_of
from tdsignal.research.luck.evidence import judge, positions_after_open
from tdsignal.research.market import Supplied, open_market
from tdsignal.research.variants import Variants, growth_share
from tdsignal.settings import parse, resolve

pytestmark = pytest.mark.filterwarnings("error")
FREE = {"spread": 0, "swap_long": 0, "swap_short": 0}


def traded(bars, signals, **settings):
    market = open_market(resolve(parse(settings)), Supplied(), bars)
    legs = [Leg(market.settings, 100 * np.asarray(signals, np.float32), market.start, market.stop)]
    return market, legs, record(market.tape, legs)


def judged(bars, signals, **settings):
    return judge(*traded(bars, signals, **settings))


def net_profit(bars, signals, **settings):
    return traded(bars, signals, **settings)[2].trades["profit"].sum()


def following(bars):
    return np.sign(bars.close - bars.open)


def at_random(bars, seed, sides=(-1, 1)):
    return np.random.default_rng(seed).choice(sides, len(bars) // 4 + 1).repeat(4)[: len(bars)]


MOMENTUM = random_bars(6000, momentum=0.3)


def test_a_planted_pattern_is_an_edge():
    market, legs, ledger = traded(MOMENTUM, following(MOMENTUM))
    luck, figures = judge(market, legs, ledger), statistics_of(market, ledger)
    assert luck.verdict == "edge"
    assert luck.moments.sharpe * luck.bars_per_year**0.5 == approx(figures["sharpe"])
    assert (luck.sharpe_low + luck.sharpe_high) / 2 == approx(figures["sharpe"], rel=0.02)
    assert luck.confirmable_sharpe == approx(1.96 / (6000 / 8766) ** 0.5, rel=1e-3)
    assert luck.timing_sharpe > luck.shifted_sharpes.max()
    assert 250 < len(luck.shifted_sharpes) <= 500
    assert luck.summary() == judge(market, legs, ledger).summary()


def test_a_pattern_smaller_than_its_costs_is_no_edge():
    luck = judged(MOMENTUM, following(MOMENTUM), spread=5)
    assert luck.shift_p_value < 0.001
    assert luck.verdict == "no edge"
    assert luck.break_even_spread < 5


def test_riding_a_drift_is_not_timing():
    bars = bars_from_moves(np.random.default_rng(0).normal(0.15, 1, 6000))
    luck = judged(bars, at_random(bars, 0, (1, 1, 1, -1)), direction="long")
    assert luck.sharpe_low > 0
    assert luck.verdict == "inconclusive"
    assert "drift" in luck.reason


@pytest.mark.parametrize("size", [{"lots": 0.1}, {"notional_pct": 500}])
@pytest.mark.parametrize(
    ("spread", "unit"), [(1, "pips"), (0, "pips"), (4, "pips"), ("0.01%", "%")]
)
def test_the_break_even_spread_breaks_even(size, spread, unit):
    signals, terms = following(MOMENTUM), {**size, "lot_step": 1e-5, "commission": 2}
    luck = judged(MOMENTUM, signals, spread=spread, **terms)
    assert luck.break_even_unit == unit
    spreads = (f"{luck.break_even_spread * k}{unit}" for k in (0.99, 1.01))
    below, above = (net_profit(MOMENTUM, signals, spread=s, **terms) for s in spreads)
    assert below > 0 > above


def test_a_files_own_spread_breaks_even_at_a_multiple():
    signals, bars = following(MOMENTUM), replace(MOMENTUM, spread=np.full(6000, 0.00005))
    own, in_pips = (judged(bars, signals, spread=spread, lots=0.1) for spread in ("file", 1))
    assert own.break_even_unit == "x"
    assert own.break_even_spread == approx(2 * in_pips.break_even_spread)


def test_no_spread_saves_a_loser():
    assert judged(MOMENTUM, -following(MOMENTUM)).break_even_spread is None


def test_stress_is_the_same_votes_at_higher_costs():
    signals = following(MOMENTUM)
    luck = judged(MOMENTUM, signals, **FREE | {"spread": 1.6, "commission": 2})
    dearer = net_profit(MOMENTUM, signals, **FREE | {"spread": 2.4, "commission": 3})
    assert luck.stressed_profit == approx(dearer)


def test_the_dip_at_the_rollover_is_no_edge_even_at_a_flat_spread():
    hours = new_york_seconds(MOMENTUM.time) // 3600 % 24
    sag = np.select([hours == 16, (hours == 17) | (hours == 18)], [-0.8, 0.4])
    bars = bars_from_moves(np.random.default_rng(0).normal(size=6000) + sag)
    luck = judged(bars, (hours == 16) | (hours == 17), on_hold="close", rollover_spread=1)
    assert luck.sharpe_low > 0
    assert luck.profit_without_rollover == 0
    assert luck.verdict == "inconclusive"
    assert "rollover" in luck.reason


def test_only_markets_with_a_rollover_are_tested_without_it():
    signals = following(MOMENTUM)
    assert judged(replace(MOMENTUM, symbol="BTC-USD"), signals).profit_without_rollover is None
    assert judged(random_bars(6000, tf="1d"), signals).profit_without_rollover is None


ORDERS = [
    {},
    {"stop_loss": 4},
    {"take_profit": 3, "stop_loss": 40},
    {"trailing_stop": 6, "max_bars": 3},
    {"entry_offset": 4, "take_profit": 5},
    {"entry_offset": -4, "stop_loss": 6},
]


@pytest.mark.parametrize("orders", ORDERS)
def test_a_bars_position_does_not_depend_on_its_move(orders):
    bars = random_bars(80)
    signals = at_random(bars, 1)
    positions = positions_after_open(*traded(bars, signals, **orders)[1:])
    assert np.count_nonzero(positions) > 5
    for row in range(1, 79):
        for move in (-0.01, 0, 0.01):
            close, high, low = bars.close.copy(), bars.high.copy(), bars.low.copy()
            close[row] = bars.open[row] + move
            low[row], high[row] = sorted((bars.open[row], close[row]))
            other = traded(replace(bars, close=close, high=high, low=low), signals, **orders)
            assert positions_after_open(*other[1:])[row] == positions[row]


def test_positions_by_hand():
    bars = bars_from_moves([0, 0, 0, -5, 0, 0, 0, 0])
    run = traded(bars, [0, 1, 0, 0, -1, 1, 0, 0], stop_loss=30)
    assert list(run[2].trades["exit_reason"]) == ["stop_loss", "signal", "end"]
    assert list(positions_after_open(*run[1:])) == [0, 0, 1, 1, 0, -1, 1, 1]


@pytest.mark.parametrize("orders", ORDERS[1:])
def test_fills_inside_bars_leave_the_shift_test_fair(orders):
    series = (random_bars(600, seed) for seed in range(60))
    p = np.array([judged(b, following(b), **FREE, **orders).shift_p_value for b in series])
    assert np.mean(p < 0.05) <= 0.12
    assert 0.38 < p.mean() < 0.62


def flat(count):
    bars = random_bars(count)
    return replace(bars, **dict.fromkeys(("open", "high", "low", "close"), np.full(count, 1.25)))


CRASH = bars_from_moves(np.r_[np.zeros(200), -400, np.zeros(99)])
CRASH.open[200] = CRASH.high[200] = CRASH.close[200]


@pytest.mark.parametrize(
    ("bars", "signals", "settings", "verdict", "words"),
    [
        (MOMENTUM, np.zeros(6000), {}, "inconclusive", "no trades"),
        (MOMENTUM, np.ones(6000), {}, "inconclusive", "only 1 trade,"),
        (random_bars(2), [1, 1], {}, "inconclusive", "only 1 trade,"),
        (flat(300), np.tile([1, -1], 150), {}, "no edge", "does not pay"),
        (flat(300), np.tile([1, -1], 150), FREE, "no edge", "never moved"),
        (CRASH, np.ones(300), {"lots": 1}, "inconclusive", "lost the whole account"),
        (CRASH, np.r_[[1, -1] * 90, [1] * 120], {"lots": 1}, "no edge", "whole account"),
        (CRASH, np.ones(300), {"notional_pct": 1000}, "inconclusive", "whole account"),
    ],
)
def test_odd_runs_get_a_plain_answer(bars, signals, settings, verdict, words):
    luck = judged(bars, signals, **settings)
    assert (luck.verdict, words in luck.reason) == (verdict, True), luck.reason
    json.dumps(luck.summary(), allow_nan=False)
    assert np.isfinite(luck.shifted_sharpes).all()


@pytest.mark.parametrize(("minute", "counts"), [(29, True), (30, False), (59, False)])
def test_a_trade_that_opens_as_bids_sag_belongs_to_the_rollover(minute, counts):
    bars = random_bars(3000, tf="1m")
    signals = new_york_seconds(bars.time) // 60 % 1440 == 16 * 60 + minute - 1
    luck = judged(bars, signals, max_bars=200)
    assert luck.trades == 2
    assert luck.profit_without_rollover == approx(luck.net_profit * counts)


def test_later_starts_are_compared_by_their_growth():
    others = Variants(np.array([0.0, 100.0, 5000.0]), np.empty(0))
    assert growth_share(700, others) == approx(1 / 3)  # one doubling of three
    assert growth_share(-5, others) is None
