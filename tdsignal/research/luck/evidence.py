"""Gather the evidence on one run: a backtest, or the joined test windows of a walk-forward."""

from collections.abc import Sequence
from dataclasses import replace
from math import sqrt

import numpy as np

from tdsignal.broker import Ledger, Leg, Tape, make_rules, record, statistics, trade
from tdsignal.broker.tape import ROLLOVER
from tdsignal.market.clock import DAY, HOUR, new_york_seconds
from tdsignal.market.instruments import meets_min_spread
from tdsignal.market.symbols import identify
from tdsignal.research.luck.sharpe import Floats, moments, sharpe_interval, smallest_confirmable
from tdsignal.research.luck.shifts import shift_test
from tdsignal.research.luck.verdict import COST_STRESS, Luck
from tdsignal.research.market import Market
from tdsignal.settings import Distance
from tdsignal.settings.batch import Batch

SHIFTS_KEPT = 500
SAG = HOUR // 2  # bids begin to fall this long before the rollover


def judge(market: Market, legs: Sequence[Leg], ledger: Ledger) -> Luck:
    """`ledger` is the record of `legs` on the market's tape."""
    names = ("trades", "net_profit", "wiped_out", "bars_per_year")
    figures = statistics(market.tape, ledger.accounts, ledger.start, ledger.stop, names)
    trades, net_profit, wiped_out, bars_per_year = (figures[name].item() for name in names)
    bars, annual = ledger.stop - ledger.start, sqrt(bars_per_year)

    returns = bar_returns(ledger)
    shape = moments(returns)
    low, high = (annual * end for end in sharpe_interval(returns)) if shape else (None, None)
    del returns
    timing = shift_test(positions_after_open(legs, ledger), _moves_from_open(ledger))
    shifted = timing.shifted[:: -(-len(timing.shifted) // SHIFTS_KEPT)] if timing else np.empty(0)
    break_even, unit = break_even_spread(legs, ledger)
    return Luck(
        sharpe_low=low,
        sharpe_high=high,
        confirmable_sharpe=annual * smallest_confirmable(bars),
        timing_sharpe=timing.score * annual / sqrt(bars) if timing else None,
        shift_p_value=timing.p_value if timing else None,
        break_even_spread=break_even,
        break_even_unit=unit,
        stressed_profit=_stressed_profit(market.tape, legs),
        profit_without_rollover=_profit_without_rollover(market, ledger),
        start_share=None,
        trades=trades,
        net_profit=net_profit,
        wiped_out=bool(wiped_out),
        bars_per_year=bars_per_year,
        moments=shape,
        shifted_sharpes=shifted * (annual / sqrt(bars)),
    )


def bar_returns(ledger: Ledger) -> Floats:
    before = np.r_[ledger.deposit, ledger.equity[:-1]]
    before[before <= 0] = np.inf  # an account that is wiped out earns nothing more
    return np.diff(ledger.equity, prepend=ledger.deposit) / before


def positions_after_open(legs: Sequence[Leg], ledger: Ledger) -> Floats:
    """The side in each bar, as far as it was settled before the bar moved.

    A stop, a target or a pending order is triggered by the bar's own move, so it counts from the
    next bar. Otherwise a stop would look like foresight of the fall that hit it.
    """
    trades = ledger.trades
    positions = np.r_[0.0, ledger.position[:-1]]
    at_open = np.isin(trades["exit_reason"], ("signal", "max_bars"))
    positions[trades["exit_bar"][at_open] - ledger.start] = 0
    leg_of = np.searchsorted([leg.stop for leg in legs], trades["entry_bar"], "right")
    at_market = np.array([leg.settings.entry_offset.value == 0 for leg in legs])[leg_of]
    sides = np.where(trades["side"] == "long", 1, -1)
    positions[trades["entry_bar"][at_market] - ledger.start] = sides[at_market]
    return positions


def _moves_from_open(ledger: Ledger) -> Floats:
    bars = ledger.tape.bars[ledger.start : ledger.stop]
    return np.diff(bars.open, append=bars.close[-1]) / bars.open


def break_even_spread(legs: Sequence[Leg], ledger: Ledger) -> tuple[float | None, str | None]:
    """The spread, and its unit, at which the same trades would just earn nothing."""
    spreads = {leg.settings.spread for leg in legs}
    spread, bars = spreads.pop(), ledger.tape.bars
    size, unit = (1.0, "x")
    if isinstance(spread, Distance) and not (spreads or meets_min_spread(legs[0].settings, bars)):
        size, unit = spread.value, spread.unit
    if isinstance(spread, Distance) and not size:
        # Nothing was paid, so find what a spread would cost from a run that pays a token one.
        size = 1e-6
        token = Distance(size, spread.unit)
        legs = [leg._replace(settings=replace(leg.settings, spread=token)) for leg in legs]
        ledger = record(ledger.tape, legs)

    profits, paid = ledger.trades["profit"], ledger.trades["spread_cost"]
    if legs[0].settings.lots is None:
        # Sizes follow the balance, so each trade counts by the share of it that it changes.
        balances = ledger.deposit + np.r_[0, profits].cumsum()
        if balances.min() <= 0:
            return None, None
        profits, paid = np.diff(np.log(balances)), paid / balances[1:]
    if not paid.sum() > 0 or (multiple := 1 + profits.sum() / paid.sum()) <= 0:
        return None, None
    return float(size * multiple), unit


def _stressed_profit(tape: Tape, legs: Sequence[Leg]) -> float:
    """The votes stay frozen: a learner that knew of the higher costs would just trade less."""
    settings, votes, start, stop, side = legs[0]
    if len(legs) == 1 and side is None:  # then there is no need to log each trade
        rules = make_rules(tape, Batch(settings), cost_factor=COST_STRESS)
        own = np.zeros(1, np.intp)
        accounts = trade(tape, rules, votes[None], own, start, stop, detailed=False).accounts
    else:
        accounts = record(tape, legs, cost_factor=COST_STRESS).accounts
    return float(accounts["balance"][0] - accounts["deposit"][0])


def _profit_without_rollover(market: Market, ledger: Ledger) -> float | None:
    # The dip is in a currency pair's bars even where the user has switched off its spread.
    widens = identify(market.bars.symbol).kind == "fx" or market.settings.rollover_spread != 1
    if not (widens and market.bars.intraday):
        return None
    trades, clear = ledger.trades, np.ones(len(ledger.trades["profit"]), bool)
    for end in ("entry", "exit"):
        sagging = (ROLLOVER - 1 - new_york_seconds(trades[f"{end}_time"])) % DAY < SAG
        clear &= ~(market.tape.rollover[trades[f"{end}_bar"]] | sagging)
    return float(trades["profit"][clear].sum())
