"""What must hold for any bars, votes and settings."""

import pickle
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

from tdsignal.broker import (
    STATISTICS,
    Leg,
    lay_tape,
    make_rules,
    needs_detail,
    record,
    statistics,
    tally,
    trade,
)
from tdsignal.settings import parse_one
from tdsignal.settings.batch import Batch
from tests.broker.helpers import (
    CHOICES,
    FREE,
    figures,
    make_bars,
    pick,
    rough_bars,
    rough_settings,
    rough_votes,
    run_votes,
    settings_for,
)

PRICE_FREE = (
    "threshold_open",
    "threshold_close",
    "on_hold",
    "trade_hours",
    "delay_bars",
    "max_bars",
)


def cases(count, bar_count=300):
    for seed in range(count):
        rng = np.random.default_rng([7, seed])
        symbol, price = pick(rng, [("GBPUSD", 1.25), ("USDJPY", 115.0)])
        bars = rough_bars(rng, bar_count, symbol, price=price)
        yield rng, bars, rough_votes(rng, bar_count), rough_settings(rng)


def without_levels(raw):
    return {name: raw[name] for name in PRICE_FREE if name in raw} | {"lots": 1, "deposit": 1e7}


def test_profits_sum_to_the_change_in_equity():
    for _, bars, votes, raw in cases(150):
        ledger = run_votes(bars, votes, **raw)
        assert ledger.trades["profit"].sum() == approx(ledger.equity[-1] - ledger.deposit, abs=1e-6)
        flat = ledger.position == 0
        assert_array_equal(ledger.balance[flat], ledger.equity[flat])


def test_fills_lie_within_their_bars():
    for rng, bars, votes, raw in cases(150):
        spread, slippage = rng.integers(0, 4, 2).tolist()
        costs = {"spread": spread, "slippage": slippage, "rollover_spread": 2}
        ledger = run_votes(bars, votes, **raw | costs)
        trades, pip = ledger.trades, settings_for(bars).pip
        for end, buyer in (("entry", "long"), ("exit", "short")):
            rows, price, buys = (
                trades[f"{end}_bar"],
                trades[f"{end}_price"],
                trades["side"] == buyer,
            )
            ask = spread * (1 + ledger.tape.rollover[rows])
            least, most = np.where(buys, [ask, ask + slippage], [[-slippage], [0]]) * pip
            assert (price >= bars.low[rows] + least - 1e-9).all()
            assert (price <= bars.high[rows] + most + 1e-9).all()


def test_higher_costs_never_raise_profit():
    dearer = {"spread": 3, "rollover_spread": 9, "slippage": 1, "commission": 2, "fee_pct": 0.01}
    dearer |= {"swap_long": -4, "swap_short": "-9%"}
    for rng, bars, votes, raw in cases(25):
        raw = without_levels(raw) | {"price_side": pick(rng, ["bid", "mid", "ask"])}
        profits = [run_votes(bars, votes, **raw).equity[-1]]
        for name in rng.permutation(list(dearer)):
            raw[name] = dearer[name]
            profits.append(run_votes(bars, votes, **raw).equity[-1])
        assert profits == sorted(profits, reverse=True)


def test_profit_plus_costs_is_the_profit_without_costs():
    for rng, bars, votes, raw in cases(60):
        if bars.symbol == "GBPUSD":  # on USDJPY costs also move the rate of conversion
            costs = {name: pick(rng, CHOICES[name]) for name in (*FREE, "slippage", "commission")}
            costs["price_side"] = pick(rng, ["bid", "mid", "ask"])
            paid = figures(run_votes(bars, votes, **without_levels(raw), **costs))
            free = figures(run_votes(bars, votes, **without_levels(raw), **FREE))
            assert paid["net_profit"] + paid["total_costs"] == approx(free["net_profit"], abs=1e-5)


def test_long_and_short_mirror_each_other():
    for _, bars, votes, raw in cases(60):
        one, other = (run_votes(bars, v, **without_levels(raw), **FREE) for v in (votes, -votes))
        assert_array_equal(one.position, -other.position)
        assert_array_equal(one.trades["profit"], -other.trades["profit"])
        assert_allclose(one.equity - 1e7, 1e7 - other.equity, atol=1e-6)


def test_later_bars_never_change_an_earlier_fill_or_mark():
    for rng, bars, votes, raw in cases(100):
        cut = rng.integers(2, len(bars))
        whole, part = run_votes(bars, votes, **raw), run_votes(bars[:cut], votes[:cut], **raw)
        assert_array_equal(whole.equity[: cut - 1], part.equity[:-1])
        for name, column in part.trades.items():
            same = (
                len(column) if name.startswith("entry") else np.sum(whole.trades["exit_bar"] < cut)
            )
            assert_array_equal(whole.trades[name][:same], column[:same], name)


def sweep(seed, count=23, bar_count=2300):
    rng = np.random.default_rng(seed)
    bars = rough_bars(rng, bar_count)
    columns = {
        name: [parse_one(name, pick(rng, values)) for _ in range(count)]
        for name, values in (CHOICES | {"notional_pct": [50, 100, 3000]}).items()
        if rng.random() < 0.4
    }
    batch = Batch.of(settings_for(bars), seed=range(count), **columns)
    votes = np.array([rough_votes(rng, bar_count) for _ in range(5)])
    return lay_tape(bars, batch.base), batch, votes, rng.integers(0, 5, count)


@pytest.mark.parametrize("seed", range(6))
def test_a_row_of_a_sweep_is_exactly_its_own_backtest(seed):
    tape, batch, votes, source = sweep(seed)
    bounds = [9, 9, 10, 777, 2290, 2290]
    swept = trade(tape, make_rules(tape, batch), votes, source, 9, 2290, bounds[1:-1])
    columns = statistics(tape, swept.accounts, 9, 2290)
    for row, blocks in enumerate(swept.blocks):
        ledger = record(tape, [Leg(batch.settings(row), votes[source[row]], 9, 2290)])
        assert_array_equal([c[row] for c in columns.values()], list(figures(ledger).values()))
        equity = np.r_[ledger.deposit, ledger.equity]
        returns = np.diff(equity) / np.where(equity[:-1] > 0, equity[:-1], 1)
        sides = np.r_[0, ledger.position[:-1], ledger.held]
        for block, (first, stop) in zip(blocks, pairwise(bounds), strict=True):
            part, exits = returns[first - 9 : stop - 9], ledger.trades["exit_bar"]
            profits = ledger.trades["profit"][(exits >= first) & (exits < stop)]
            expected = (
                *(len(part), part.sum(), part @ part, part @ part.clip(max=0)),
                *(equity[stop - 9] - equity[first - 9], len(profits), np.sum(profits > 0)),
                *(profits.clip(min=0).sum(), profits.clip(max=0).sum(), sides[stop - 9]),
            )
            assert block.tolist() == approx(expected, rel=1e-7, abs=1e-9)


def test_leaving_out_detail_changes_no_statistic_that_it_still_gives():
    tape, batch, votes, source = sweep(1)
    work = (tape, make_rules(tape, batch), votes, source, 0, 2300)
    brief, full = (trade(*work, detailed=detailed).accounts for detailed in (False, True))
    names = [name for name in STATISTICS if not needs_detail(tape, [name])]
    assert set(list(STATISTICS)[:12]) <= set(names)
    for name, column in statistics(tape, brief, 0, 2300, names).items():
        assert_array_equal(column, statistics(tape, full, 0, 2300, [name])[name])
    with pytest.raises(LookupError):
        statistics(tape, brief, 0, 2300, ["average_mae"])


@pytest.mark.parametrize("litter", [np.nan, np.inf, -np.inf, 0.0])
def test_what_was_in_the_scratch_memory_does_not_matter(monkeypatch, litter):
    runs = [(bars, votes, raw | {"trailing_stop": 20}) for _, bars, votes, raw in cases(12, 1030)]
    usual = [run_votes(bars, votes, **raw).equity for bars, votes, raw in runs]

    def littered(count, dtype):
        return np.full(count * dtype.itemsize // 8, litter).view(dtype)

    monkeypatch.setattr(tally, "scratch", littered)
    assert_array_equal([run_votes(bars, votes, **raw).equity for bars, votes, raw in runs], usual)


def test_the_fingerprint_tells_fills_apart_and_ignores_size():
    bars = make_bars([1.25] * 5)
    batch = Batch.of(settings_for(bars), lots=[1.0, 2.0, 1.0, 1.0, 1.0])
    votes = np.float32([[100, 0, 0, 0, 0], [-100, 0, 0, 0, 0], [0, 100, 0, 0, 0], [0] * 5])
    tape = lay_tape(bars, batch.base)
    prints = trade(tape, make_rules(tape, batch), votes, [0, 0, 1, 2, 3], 0, 5).accounts[
        "fingerprint"
    ]
    assert prints[0] == prints[1]
    assert len(set(prints)) == 4


def test_a_fixed_size_account_trades_on_after_losing_its_deposit():
    bars = make_bars([1.0, 1.0, 0.5, 0.5, 0.75])
    settings = settings_for(bars, notional_pct=300, **FREE)
    tape = lay_tape(bars, settings)
    rules = make_rules(tape, Batch(settings), fixed_size=True)
    accounts, blocks = trade(tape, rules, np.float32([[100, 0, 100, 0, 0]]), [0], 0, 5, [3])
    assert accounts["wiped_out"] == 0
    assert blocks["change"][0] == approx([-15_000, 15_000])
    assert blocks["returns"][0] == approx([-1.5, 1.5])


def test_a_cost_factor_for_each_row():
    bars = make_bars([1.25] * 3)
    settings = settings_for(bars, lots=1)
    tape = lay_tape(bars, settings)
    rules = make_rules(tape, Batch(settings, size=3), cost_factor=np.array([0, 1, 2.5]))
    accounts = trade(tape, rules, np.float32([[100, 0, 0]]), [0, 0, 0], 0, 3).accounts
    assert statistics(tape, accounts, 0, 3)["net_profit"] == approx([0, -10, -25])


@pytest.mark.parametrize(
    ("source", "start", "stop", "edges"),
    [([1], 0, 3, ()), ([-1], 0, 3, ()), ([0, 0], 0, 3, ()), ([0], 0, 4, ()), ([0], 1, 3, [0])],
)
def test_rows_out_of_range_are_refused(source, start, stop, edges):
    bars = make_bars([1.25] * 3)
    tape = lay_tape(bars, settings := settings_for(bars))
    with pytest.raises(ValueError, match="must"):
        trade(tape, make_rules(tape, Batch(settings)), np.zeros((1, 3)), source, start, stop, edges)


def test_any_kind_of_array_and_a_pickled_tape_use_the_one_compiled_kernel():
    from tdsignal.broker.loop import run

    tape, batch, votes, source = sweep(0)
    rules = make_rules(tape, batch)
    usual = trade(tape, rules, votes, source, 0, 2300).accounts
    strided = replace(tape.bars, close=tape.bars.close.repeat(2)[::2])
    tape, rules = pickle.loads(pickle.dumps((lay_tape(strided, batch.base), rules)))
    votes = np.asfortranarray(votes, np.float64)
    assert_array_equal(trade(tape, rules, votes, list(source), np.int32(0), 2300).accounts, usual)
    assert len(run.signatures) == 1


def test_importing_the_broker_loads_neither_numba_nor_pandas():
    code = "import sys, tdsignal.broker; sys.exit(bool({'numba', 'pandas'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
