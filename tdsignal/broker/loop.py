"""The kernel that walks accounts through the bars: quiet bars in tight loops, the rest in full."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker.events import in_hours, play_open, play_rest, take_over
from tdsignal.broker.fills import leave, marked, stop_out_level, assess_risk
from tdsignal.broker.quotes import fetch, larger, place, quote, quoted_alike, smaller
from tdsignal.broker.records import CHUNK, CLOSE, END, WIDTH, KEEP, LONG, NOISE, SHORT
from tdsignal.broker.running import count_block, count_equity, count_details, open_account
from tdsignal.broker.tape import Columns
from tdsignal.broker.vectors import first, highest, load, lowest, prefetch, leading, repeat, store
from tdsignal.jit.compiler import inline, kernel, routine
from tdsignal.jit.records import Record, Table, after, view

Array = NDArray[Any]
NO_VOTE: Any = math.nan  # compares false with every threshold


@kernel
def run(
    tape: Columns, rule_array: Array, votes: Array, source: Array, bounds: Array,
    first_vote: int, side: int, ends: bool,
    desk_array: Array, account_array: Array, block_array: Array, log_array: Array, equity: Array,
) -> None:  # fmt: skip
    """Trade bars bounds[0] to bounds[-1], summing a block between each two bounds.

    Zeroed accounts are opened, and others carry on after moving to `side`. Where `equity` is not
    empty, the one account's equity and trades are recorded.
    """
    desk = view(desk_array)[0]
    rules, accounts, blocks = view(rule_array), view(account_array), view(block_array)
    count, block_count, recording = len(source), len(bounds) - 1, len(equity) > 0
    for k in range(count):
        if not accounts[k].deposit:
            open_account(accounts[k], rules[k])

    for block in range(block_count):
        start, stop = bounds[block], bounds[block + 1]
        for k in range(count):
            count_block(blocks[k * block_count + block], accounts[k], np.intp(-1))
        for bar in range(start, stop, CHUNK):
            desk.first, desk.bars = bar, smaller(CHUNK, stop - bar)
            fetch(desk, tape)
            last = ends and bar + desk.bars == bounds[block_count]
            for k in range(count):
                rule, account, lane = rules[k], accounts[k], k % WIDTH
                if k == 0 or not quoted_alike(rule, rules[k - 1]):
                    quote(desk, rule)
                log, balance = after(view(log_array), account.trades * recording), account.balance
                _walk(desk, rule, account, log, desk.equity[lane], votes[source[k]], first_vote, side, last)
                count_details(account, log, tape.time, balance)
                if lane == WIDTH - 1 or k == count - 1:
                    count_equity(desk, after(accounts, k - lane))
            side = KEEP
            for i in range(desk.bars * recording):
                equity[bar - bounds[0] + i] = desk.equity[0][i]
        for k in range(count):
            count_block(blocks[k * block_count + block], accounts[k], np.intp(1))
            blocks[k * block_count + block].bars = stop - start


@routine
def _walk(
    desk: Record, rule: Record, account: Record, log: Table, equity: Table,
    votes: Array, first_vote: int, side: int, ends: bool,
) -> None:  # fmt: skip
    """One account through one chunk."""
    lag = desk.first - 1 - rule.delay  # bar i of the chunk acts on votes[lag + i]
    first_voted = first_vote - lag
    scan_to = smaller(desk.bars, len(votes) - WIDTH - lag)  # so that no vector passes the last vote
    account.logged = 0
    if account.side:
        assess_risk(desk, account)
    if side != KEEP:
        take_over(desk, rule, account, log, side, votes[lag] if first_voted <= 0 else NO_VOTE)
    i, near_level = np.intp(0), False
    while i < desk.bars:
        vote = votes[np.uintp(lag + i)] if i >= first_voted else NO_VOTE
        play_open(desk, rule, account, log, i, vote)
        opened = i
        if first_voted <= i < scan_to and not (near_level or account.order_side):
            if account.side:
                i, near_level = _hold(desk, rule, account, equity, votes, lag, i, scan_to)
            else:
                i = _wait(desk, rule, account, equity, votes, lag, i, scan_to)
        if i == opened:
            equity[i] = play_rest(desk, rule, account, log, i)
            i, near_level = i + 1, False
    account.held = account.side
    if ends and account.side:
        leave(desk, rule, account, log, i - 1, CLOSE, desk.close[place(account.side)][i - 1], END)
        equity[i - 1] = account.balance


@inline
def _hold(
    desk: Record, rule: Record, account: Record, equity: Table,
    votes: Array, lag: int, i: int, stop: int,
) -> tuple[int, bool]:  # fmt: skip
    """Mark a position from bar i on, until a bar comes near a level or may close it at its open.

    Returns that bar, and whether it is the first kind.
    """
    at, side, quiet_vote = place(account.side), float(account.side), rule.quiet_vote
    near = 1e3 * NOISE * abs(account.entry)
    floor = account.stop + near
    if account.at_risk:
        level = stop_out_level(account, desk.least_carry[at], desk.top_rate[at], np.intp(0))
        floor = larger(floor, level + near if account.cushion > 0 else math.inf)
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
        prefetch(votes, lag + i + len(votes))
        voted = side * load(votes, lag + i + 1) <= quiet_vote
        if first(touched | voted) < WIDTH or i + WIDTH >= stop:
            break
        best, worst, i = max(best, high), min(worst, low), i + WIDTH
    quiet = smaller(smaller(first(touched), first(voted) + 1), stop - i)
    if account.detailed:
        account.best = highest(max(best, leading(quiet, high, best)))
        account.worst = lowest(min(worst, leading(quiet, low, worst)))
    if trail < math.inf:
        account.best_close = larger(earlier_close, highest(leading(quiet, load(desk.close[at], i), earlier_close)))
    return i + quiet, quiet == first(touched)


@inline
def _wait(
    desk: Record, rule: Record, account: Record, equity: Table,
    votes: Array, lag: int, i: int, stop: int,
) -> int:  # fmt: skip
    """Pass bar i and those after it on which a flat account places no order. Returns the next."""
    while True:
        store(equity, i, account.balance)
        prefetch(votes, lag + i + len(votes))
        vote = load(votes, lag + i + 1)
        calls = (vote >= rule.open_vote[LONG]) | (vote <= -rule.open_vote[SHORT])
        quiet = first(calls & in_hours(rule, load(desk.minute, i + 1)))
        if quiet < WIDTH and not account.wiped_out:
            return smaller(i + 1 + quiet, stop)
        i += WIDTH
        if i >= stop:
            return stop
