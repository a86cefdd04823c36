"""Kernels that turn a chunk of bars into each side's quotes, under one rule's spread and swap."""

import math
from typing import Any

import numpy as np

from tdsignal.broker.records import CLOSE, FIXED, INSIDE, LONG, OF_ATR, OF_PRICE, OPEN, SHORT
from tdsignal.broker.tape import Columns
from tdsignal.jit.compiler import inline, routine
from tdsignal.jit.records import Record, Table
from tdsignal.jit.vectors import highest, load, lowest, repeat, store
from tdsignal.jit.width import WIDTH


# max and min spend several instructions on NaN, which no price is.
@inline
def larger(a: Any, b: Any) -> Any:
    return a if a > b else b


@inline
def smaller(a: Any, b: Any) -> Any:
    return a if a < b else b


@inline
def place(side: int) -> int:
    """LONG for +1 and SHORT for -1."""
    return (1 - side) >> 1


@inline
def distance(terms: Table, price: Any, atr: Any) -> Any:
    return terms[FIXED] + terms[OF_PRICE] * abs(price) + terms[OF_ATR] * atr


@inline
def rate_at(desk: Record, price: float, moment: int, i: int) -> float:
    """Account money for one of the quote currency, for a fill at this price."""
    return 1 / abs(price) if desk.inverted else desk.rate[moment][i]


@inline
def quoted_alike(rule: Record, other: Record) -> bool:
    alike = (rule.file_spread == other.file_spread) & (rule.min_spread == other.min_spread)
    alike &= rule.rollover_spread == other.rollover_spread
    for term in range(3):
        alike &= rule.spread[term] == other.spread[term]
    for term in range(4):
        alike &= rule.swap[term >> 1][term & 1] == other.swap[term >> 1][term & 1]
    return alike


@routine
def fetch(desk: Record, tape: Columns) -> None:
    """Copy the chunk's bars, and repeat the last of them for the vectors that reach past it."""
    desk.inverted = tape.inverted
    desk.spread_share[LONG], desk.spread_share[SHORT] = tape.above_bid, 1 - tape.above_bid
    for i in range(desk.bars + 2 * WIDTH):
        row = desk.first + smaller(i, desk.bars - 1)
        bar, before = np.uintp(row), np.uintp(row - (row > 0))
        desk.bar_open[i], desk.bar_high[i] = tape.open[bar], tape.high[bar]
        desk.bar_low[i], desk.bar_close[i] = tape.low[bar], tape.close[bar]
        desk.atr[i], desk.minute[i] = tape.atr[before], tape.minute[bar]
        desk.nights[i], desk.nights_inside[i] = tape.nights[bar], tape.nights_inside[bar]
        desk.financed[i] = tape.financed[bar]
        desk.file_spread[i] = tape.spread[bar] if len(tape.spread) else 0.0
        desk.rate[OPEN][i] = tape.rate[before] if len(tape.rate) else 1.0
        desk.rate[INSIDE][i] = desk.rate[CLOSE][i] = tape.rate[bar] if len(tape.rate) else 1.0
        for moment in range(3):
            desk.wide[moment][i] = np.int8(tape.wide[moment, bar])


@routine
def quote(desk: Record, rule: Record) -> None:
    for i in range(0, desk.bars + WIDTH, WIDTH):
        spread = distance(rule.spread, load(desk.bar_open, i), load(desk.atr, i))
        spread = max(spread, rule.min_spread) + rule.file_spread * load(desk.file_spread, i)
        for moment in range(3):
            times = 1.0 + (rule.rollover_spread - 1) * load(desk.wide[moment], i)
            store(desk.spread[moment], i, spread * times)
    for at in range(2):
        _quote_side(desk, rule, at)


@inline
def _quote_side(desk: Record, rule: Record, at: int) -> None:
    side, share = 1.0 - 2 * at, desk.spread_share[at]
    fixed, of_price = rule.swap[at][FIXED], rule.swap[at][OF_PRICE]
    least_price = least_carry = repeat(math.inf)
    dearest = repeat(0.0)
    for i in range(0, desk.bars + WIDTH, WIDTH):
        inner = share * load(desk.spread[INSIDE], i)
        high, low = side * load(desk.bar_high, i) - inner, side * load(desk.bar_low, i) - inner
        open_ = side * load(desk.bar_open, i) - share * load(desk.spread[OPEN], i)
        close = side * load(desk.bar_close, i) - share * load(desk.spread[CLOSE], i)
        best = max(max(high, low), max(open_, close))
        worst = min(min(high, low), min(open_, close))
        store(desk.open[at], i, open_)
        store(desk.best[at], i, best)
        store(desk.worst[at], i, worst)
        store(desk.close[at], i, close)

        carry = fixed * load(desk.nights, i) + of_price * load(desk.financed, i)
        later = carry + (fixed + of_price * load(desk.bar_close, i)) * load(desk.nights_inside, i)
        store(desk.carry[at][OPEN], i, carry)
        # A bar that spans the rollover does not show on which side of it a level was hit.
        store(desk.carry[at][INSIDE], i, min(carry, later))
        store(desk.carry[at][CLOSE], i, later)
        store(desk.mark[at], i, close + later)

        if desk.inverted:
            rate, top_rate = 1.0 / abs(close), 1.0 / min(abs(best), abs(worst))
        else:
            rate = load(desk.rate[CLOSE], i)
            top_rate = max(rate, load(desk.rate[OPEN], i))
        store(desk.mark_rate[at], i, rate)
        least_price, least_carry = min(least_price, worst), min(least_carry, min(carry, later))
        dearest = max(dearest, top_rate)
    desk.least_price[at], desk.least_carry[at] = lowest(least_price), lowest(least_carry)
    desk.top_rate[at] = highest(dearest)
