"""The kernel that walks accounts through the bars: quiet bars in tight loops, the rest in full."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker.events import in_hours, opens, play_bar, take_over
from tdsignal.broker.fills import stop_out_bound
from tdsignal.broker.quotes import larger, place, quote, quoted_alike, smaller
from tdsignal.broker.records import CHUNK, GROUP, KEEP, NOISE
from tdsignal.broker.running import count_block, count_equity, open_account
from tdsignal.broker.tape import Columns
from tdsignal.jit.compiler import inline, kernel, routine
from tdsignal.jit.records import Record, Table, after, view

Array = NDArray[Any]
NO_VOTE: Any = np.float32("nan")  # compares false with every threshold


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
    desk, log = view(desk_array)[0], view(log_array)
    rules, accounts, blocks = view(rule_array), view(account_array), view(block_array)
    count, block_count = len(source), len(bounds) - 1
    desk.recording = len(equity) > 0
    for k in range(count):
        if not accounts[k].deposit:
            open_account(accounts[k], rules[k].deposit)

    for block in range(block_count):
        start, stop = bounds[block], bounds[block + 1]
        for k in range(count):
            count_block(blocks[k * block_count + block], accounts[k], -1)
        for first in range(start, stop, CHUNK):
            desk.first, desk.bars = first, smaller(CHUNK, stop - first)
            desk.ends = ends and first + desk.bars == bounds[block_count]
            for k in range(count):
                if k == 0 or not quoted_alike(rules[k], rules[k - 1]):
                    quote(desk, rules[k], tape)
                lane = k % GROUP
                curve = desk.equity[lane]
                _walk(desk, rules[k], accounts[k], log, votes[source[k]], first_vote, side, curve)
                if lane == GROUP - 1 or k == count - 1:
                    count_equity(desk, after(rules, k - lane), after(accounts, k - lane), lane + 1)
            side = KEEP
            for i in range(desk.bars * desk.recording):
                equity[first - bounds[0] + i] = desk.equity[0][i]
        for k in range(count):
            count_block(blocks[k * block_count + block], accounts[k], 1)
            blocks[k * block_count + block].bars = stop - start


@routine
def _walk(
    desk: Record, rule: Record, account: Record, log: Table,
    votes: Array, first_vote: int, side: int, equity: Table,
) -> None:  # fmt: skip
    """One account through one chunk."""
    lag = desk.first - 1 - rule.delay  # bar i of the chunk acts on votes[lag + i]
    first_voted = first_vote - lag
    if side != KEEP:
        take_over(desk, rule, account, log, side, votes[lag] if first_voted <= 0 else NO_VOTE)
    i, last = 0, desk.bars - 1
    while i <= last:
        if i >= first_voted:
            if account.side:
                i = _hold(desk, rule, account, votes, lag, i, equity)
            elif not account.order_side:
                i = _wait(desk, rule, account, votes, lag, i, equity)
        vote = votes[np.uintp(lag + i)] if i >= first_voted else NO_VOTE
        equity[i] = play_bar(desk, rule, account, log, i, vote)
        i += 1


@inline
def _hold(
    desk: Record, rule: Record, account: Record, votes: Array, lag: int, i: int, equity: Table
) -> int:
    """Mark a position through the bars that surely leave it open. Returns the first other bar."""
    at, side, quiet_vote = place(account.side), np.float32(account.side), rule.quiet_vote
    near = 1e3 * NOISE * abs(account.entry)
    trail, best_close = account.trail - near, account.best_close
    floor = larger(account.stop, stop_out_bound(desk, account)) + near
    floor, ceiling = larger(floor, best_close - trail), account.target - near
    best, worst, units = account.best, account.worst, account.units
    cash, basis = account.balance - account.entry_commission, account.entry + account.entry_carry
    last = smaller(desk.bars - 1, account.due - desk.first)
    while i < last:
        high, low = desk.best[at][i], desk.worst[at][i]
        if side * votes[np.uintp(lag + i)] <= quiet_vote or low <= floor or high >= ceiling:
            break
        best, worst = larger(best, high), smaller(worst, low)
        equity[i] = cash + (desk.mark[at][i] - basis) * units * desk.mark_rate[at][i]
        if trail < math.inf:
            best_close = larger(best_close, desk.close[at][i])
            floor = larger(floor, best_close - trail)
        i += 1
    account.best, account.worst, account.best_close = best, worst, best_close
    return i


@inline
def _wait(
    desk: Record, rule: Record, account: Record, votes: Array, lag: int, i: int, equity: Table
) -> int:
    """Pass the bars on which a flat account places no order. Returns the first other bar."""
    balance, last, trading = account.balance, desk.bars - 1, not account.wiped_out
    while i < last:
        if opens(rule, votes[np.uintp(lag + i)]) and trading and in_hours(desk, rule, i):
            break
        equity[i] = balance
        i += 1
    return i
