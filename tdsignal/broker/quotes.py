"""Kernels that turn a chunk of bars into each side's quotes, under one rule's spread and swap."""

import math

from tdsignal.broker.records import CLOSE, FIXED, INSIDE, LONG, OF_ATR, OF_PRICE, OPEN, SHORT
from tdsignal.broker.tape import Columns
from tdsignal.jit.compiler import inline, routine
from tdsignal.jit.records import Record, Table
from tdsignal.market.clock import DAY


# max and min spend several instructions on NaN, which no price is.
@inline
def larger(a: float, b: float) -> float:
    return a if a > b else b


@inline
def smaller(a: float, b: float) -> float:
    return a if a < b else b


@inline
def place(side: int) -> int:
    """LONG for +1 and SHORT for -1."""
    return (1 - side) >> 1


@inline
def distance(terms: Table, price: float, atr: float) -> float:
    return terms[FIXED] + terms[OF_PRICE] * abs(price) + terms[OF_ATR] * atr


@inline
def rate_at(desk: Record, price: float, moment: int, i: int) -> float:
    """Account money for one of the quote currency, for a fill at this price."""
    return 1 / abs(price) if desk.inverted else desk.rate[moment][i]


@inline
def quoted_alike(rule: Record, other: Record) -> bool:
    alike = (rule.file_spread == other.file_spread) & (
        rule.rollover_spread == other.rollover_spread
    )
    for term in range(3):
        alike &= rule.spread[term] == other.spread[term]
    for term in range(4):
        alike &= rule.swap[term >> 1][term & 1] == other.swap[term >> 1][term & 1]
    return alike


@routine
def quote(desk: Record, rule: Record, tape: Columns) -> None:
    desk.inverted = tape.inverted
    desk.spread_share[LONG], desk.spread_share[SHORT] = tape.above_bid, 1 - tape.above_bid
    desk.least_carry[LONG] = desk.least_carry[SHORT] = desk.least_inverse_rate = math.inf
    for i in range(desk.bars):
        bar = desk.first + i
        before = bar - (bar > 0)
        desk.time[i], desk.minute[i] = tape.time[bar], tape.time[bar] % DAY // 60
        desk.atr[i] = tape.atr[before]
        rate_before, rate = (tape.rate[before], tape.rate[bar]) if len(tape.rate) else (1.0, 1.0)
        desk.rate[OPEN][i], desk.rate[INSIDE][i], desk.rate[CLOSE][i] = rate_before, rate, rate

        spread = distance(rule.spread, tape.open[bar], desk.atr[i])
        if rule.file_spread:
            spread += rule.file_spread * tape.spread[bar]
        for moment in range(3):
            desk.spread[moment][i] = spread * (
                rule.rollover_spread if tape.wide[moment, bar] else 1
            )

        for at in range(2):
            side, share = 1 - 2 * at, desk.spread_share[at]
            open_ = side * tape.open[bar] - share * desk.spread[OPEN][i]
            close = side * tape.close[bar] - share * desk.spread[CLOSE][i]
            high = side * tape.high[bar] - share * desk.spread[INSIDE][i]
            low = side * tape.low[bar] - share * desk.spread[INSIDE][i]
            best = larger(larger(high, low), larger(open_, close))
            worst = smaller(smaller(high, low), smaller(open_, close))
            desk.open[at][i], desk.close[at][i] = open_, close
            desk.best[at][i], desk.worst[at][i] = best, worst

            fixed, of_price = rule.swap[at][FIXED], rule.swap[at][OF_PRICE]
            carry = fixed * tape.nights[bar] + of_price * tape.financed[bar]
            later = carry + (fixed + of_price * tape.close[bar]) * tape.nights_inside[bar]
            # A bar that spans the rollover does not show on which side of it a level was hit.
            least = smaller(carry, later)
            desk.carry[at][OPEN][i], desk.carry[at][CLOSE][i] = carry, later
            desk.carry[at][INSIDE][i] = least
            desk.mark[at][i], desk.mark_rate[at][i] = close + later, rate_at(desk, close, CLOSE, i)

            desk.least_carry[at] = smaller(desk.least_carry[at], least)
            lowest_price = smaller(abs(best), abs(worst))
            inverse_rate = lowest_price if tape.inverted else 1 / larger(rate_before, rate)
            desk.least_inverse_rate = smaller(desk.least_inverse_rate, inverse_rate)
