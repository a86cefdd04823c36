"""Kernels for the order of events in a bar. Prices are signed, so a short reads like a long."""

import numpy as np

from tdsignal.broker.fills import enter, equity_at_close, leave, stop_out_level
from tdsignal.broker.quotes import distance, larger, place, smaller
from tdsignal.broker.records import (
    CLOSE,
    END,
    INSIDE,
    LONG,
    MAX_BARS,
    NOISE,
    OPEN,
    SHORT,
    SIGNAL,
    STOP_LOSS,
    STOP_OUT,
    TAKE_PROFIT,
    TRAILING_STOP,
)
from tdsignal.jit.compiler import inline, routine
from tdsignal.jit.records import Record, Table
from tdsignal.settings.values import MINUTES_A_DAY


@inline
def play_bar(desk: Record, rule: Record, account: Record, log: Table, i: int, vote: float) -> float:
    """Bar i of the chunk, acting on a vote from before it (NaN for none). Returns the equity."""
    bar = desk.first + i

    # 1 and 2. The open: a level that it has passed fills at the open. Then the vote may close.
    if account.side:
        price = desk.open[place(account.side)][i]
        level, reason = _highest_stop(desk, account, OPEN, i)
        if _reaches(level, price):
            pass
        elif _reaches(price, account.target):
            reason = TAKE_PROFIT
        elif bar >= account.due:
            reason = MAX_BARS
        else:
            reason = SIGNAL if closes(rule, account.side, vote) else -1
        if reason >= 0:
            leave(desk, rule, account, log, i, OPEN, price, reason)
    elif account.order_side:
        lapsed = bar >= account.due or not in_hours(desk, rule, i)
        account.expired += lapsed
        if lapsed or account.order_side * vote <= rule.close_vote:
            account.order_side = 0

    # 2. The vote may open, or place a pending order.
    if not (account.side | account.order_side | account.wiped_out):
        side = opens(rule, vote)
        if side and in_hours(desk, rule, i):
            price = entry_quote(desk, side, i)
            offset = distance(rule.offset, price, desk.atr[i])
            if offset:
                account.order_side, account.order_price = side, price - offset
                account.order_is_limit, account.due = offset > 0, bar + rule.expiration
            else:
                enter(desk, rule, account, i, OPEN, side, price, True)

    # 3. The pending order.
    at = place(account.side)
    first, best = desk.open[at][i], desk.best[at][i]
    if account.order_side:
        at = place(account.order_side)
        first = _try_order(desk, rule, account, i)
        # The bar's best price may have come before the fill. Only its close surely came after.
        best = desk.close[at][i]

    # 4. Inside the bar. Where it touches both, the stop wins.
    if account.side:
        level, reason = _highest_stop(desk, account, INSIDE, i)
        worst = desk.worst[at][i]
        stopped, on_target = _reaches(level, worst), _reaches(best, account.target)
        account.ambiguous += stopped & on_target
        account.worst = smaller(account.worst, first if stopped else worst)
        account.best = larger(account.best, first if stopped | on_target else best)
        if stopped | on_target:
            price = smaller(level, first) if stopped else account.target
            leave(desk, rule, account, log, i, INSIDE, price, reason if stopped else TAKE_PROFIT)

    # 5. The close: trail the stop and mark to market.
    account.held = account.side
    if account.side:
        account.best_close = larger(account.best_close, desk.close[at][i])
        if i + desk.ends < desk.bars:
            return equity_at_close(desk, account, i)
        leave(desk, rule, account, log, i, CLOSE, desk.close[at][i], END)
    return account.balance


@routine
def take_over(
    desk: Record, rule: Record, account: Record, log: Table, side: int, vote: float
) -> None:
    """Move to `side` at the chunk's first open, unless the vote calls for something else."""
    if side and closes(rule, side, vote):
        side = 0
    wanted = side if side else opens(rule, vote) * in_hours(desk, rule, 0)
    if account.side and account.side != wanted:
        leave(desk, rule, account, log, 0, OPEN, desk.open[place(account.side)][0], SIGNAL)
    if side and not (account.side | account.wiped_out):
        account.order_side = 0
        enter(desk, rule, account, 0, OPEN, side, entry_quote(desk, side, 0), True)


@inline
def opens(rule: Record, vote: float) -> int:
    """The side that the vote would open, or 0."""
    return np.intp(vote >= rule.open_vote[LONG]) - np.intp(-vote >= rule.open_vote[SHORT])  # type: ignore[return-value]


@inline
def closes(rule: Record, side: int, vote: float) -> bool:
    return side * vote <= rule.close_vote or (vote == 0 and rule.hold_closes != 0)


@inline
def in_hours(desk: Record, rule: Record, i: int) -> bool:
    minute = desk.minute[i] - rule.first_minute
    return minute + MINUTES_A_DAY * (minute < 0) < rule.minutes


@inline
def entry_quote(desk: Record, side: int, i: int) -> float:
    """Each side opens where the other would close: a long at the ask, a short at the bid."""
    return -desk.open[place(-side)][i]


@inline
def _reaches(higher: float, lower: float) -> bool:
    return higher + NOISE * abs(higher) >= lower


@inline
def _highest_stop(desk: Record, account: Record, moment: int, i: int) -> tuple[float, int]:
    """The level that a falling price meets first, and its reason."""
    trailed, out = account.best_close - account.trail, stop_out_level(desk, account, moment, i)
    level = larger(account.stop, trailed)
    reason = TRAILING_STOP if trailed > account.stop else STOP_LOSS
    return larger(level, out), STOP_OUT if out > level else reason


@routine
def _try_order(desk: Record, rule: Record, account: Record, i: int) -> float:
    """Fill the pending order if the bar reaches it. Returns where the position could then close."""
    side, level, is_limit = account.order_side, account.order_price, account.order_is_limit != 0
    price, other = entry_quote(desk, side, i), place(-side)
    if is_limit:
        passed, touched = _reaches(level, price), _reaches(level, -desk.best[other][i])
    else:
        passed, touched = _reaches(price, level), _reaches(-desk.worst[other][i], level)
    moment, price = (OPEN, price) if passed else (INSIDE, level)
    if touched:
        account.order_side = 0
        enter(desk, rule, account, i, moment, side, price, not is_limit)
    return larger(price - desk.spread[moment][i], desk.worst[1 - other][i])
