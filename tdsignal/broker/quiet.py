"""Kernels that skim the bars on which nothing can happen, several at a time.

They fill no order. They only find the next bar that events.py must play, and may raise a false
alarm but never miss a true one.
"""

import math

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker.events import in_hours
from tdsignal.broker.fills import marked, stop_out_bound
from tdsignal.broker.quotes import larger, place, smaller
from tdsignal.broker.records import LONG, NOISE, SHORT
from tdsignal.jit.compiler import inline
from tdsignal.jit.records import Record, Table
from tdsignal.jit.vectors import first, highest, leading, load, lowest, prefetch, repeat, store
from tdsignal.jit.width import WIDTH

NEAR = 1000 * NOISE


@inline
def hold(
    desk: Record, rule: Record, account: Record, equity: Table,
    votes: NDArray[np.float32], lag: int, i: int, stop: int,
) -> tuple[int, bool]:  # fmt: skip
    """Mark a position from bar i on, until a bar comes near a level or may close it at its open.

    Returns that bar, and whether it is of the first kind.
    """
    at, side, quiet_vote = place(account.side), float(account.side), rule.quiet_vote
    near = NEAR * abs(account.entry)
    floor = larger(account.stop, stop_out_bound(desk, account)) + near
    ceiling, trail = account.target - near, account.trail - near
    best, worst, units = repeat(account.best), repeat(account.worst), account.units
    best_close = earlier_close = account.best_close
    cash, basis = account.balance - account.entry_commission, account.entry + account.entry_carry
    stop = smaller(stop, account.due - desk.first)
    while True:
        high, low = load(desk.best[at], i), load(desk.worst[at], i)
        mark, rate = load(desk.mark[at], i), load(desk.mark_rate[at], i)
        store(equity, i, marked(cash, units, basis, mark, rate))
        if trail < math.inf:  # these bars' closes count too early, which only raises false alarms
            earlier_close = best_close
            best_close = larger(best_close, highest(load(desk.close[at], i)))
            floor = larger(floor, best_close - trail)
        touched = (low <= floor) | (high >= ceiling)
        voted = side * load(votes, lag + i + 1) <= quiet_vote
        prefetch(votes, lag + i + len(votes))  # the next row, which the next account mostly takes
        if first(touched | voted) < WIDTH or i + WIDTH >= stop:
            break
        best, worst, i = max(best, high), min(worst, low), i + WIDTH

    quiet = smaller(smaller(first(touched), first(voted) + 1), stop - i)
    if account.detailed:
        account.best = highest(max(best, leading(quiet, high, best)))
        account.worst = lowest(min(worst, leading(quiet, low, worst)))
    if trail < math.inf:
        closes = leading(quiet, load(desk.close[at], i), earlier_close)
        account.best_close = larger(earlier_close, highest(closes))
    return i + quiet, quiet == first(touched)


@inline
def wait(
    desk: Record, rule: Record, account: Record, equity: Table,
    votes: NDArray[np.float32], lag: int, i: int, stop: int,
) -> int:  # fmt: skip
    """Pass bar i, and those after it on which a flat account places no order. Returns the next."""
    while i < stop:
        store(equity, i, account.balance)
        vote = load(votes, lag + i + 1)
        prefetch(votes, lag + i + len(votes))
        calls = (vote >= rule.open_vote[LONG]) | (vote <= -rule.open_vote[SHORT])
        quiet = first(calls & in_hours(rule, load(desk.minute, i + 1)))
        if quiet < WIDTH and not account.wiped_out:
            return smaller(i + 1 + quiet, stop)
        i += WIDTH
    return stop
