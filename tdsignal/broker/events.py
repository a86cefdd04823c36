"""Kernels for the order of events in a bar. Prices are signed, so a short reads like a long."""

from typing import Any

from tdsignal.broker.fills import enter, leave, marked, stop_out_level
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
    ZERO,
)
from tdsignal.jit.compiler import inline, routine
from tdsignal.jit.records import Record, Table


@inline
def play_open(desk: Record, rule: Record, account: Record, log: Table, i: int, vote: float) -> None:
    """The open of the chunk's bar i, acting on a vote from before it (NaN for none)."""
    bar = desk.first + i

    # 1. A level that the open has passed fills at the open. 2. Failing that, the vote may close.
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
        if reason < 0:
            return
        leave(desk, rule, account, log, i, OPEN, price, reason)
    elif account.order_side:
        lapsed = bar >= account.due or not in_hours(rule, desk.minute[i])
        if not (lapsed or account.order_side * vote <= rule.close_vote):
            return
        account.expired += lapsed
        account.order_side = 0

    # 2. With nothing open or pending, the vote may open or place an order.
    side = opens(rule, vote)
    if side and in_hours(rule, desk.minute[i]) and not account.wiped_out:
        price = entry_quote(desk, side, i)
        if rule.pends:
            offset = distance(rule.offset, price, desk.atr[i])
            account.order_side, account.order_price = side, price - offset
            account.order_is_limit, account.due = offset > 0, bar + rule.expiration
        else:
            enter(desk, rule, account, i, OPEN, side, price)


@inline
def play_rest(desk: Record, rule: Record, account: Record, log: Table, i: int) -> float:
    """The rest of the bar. Returns the equity at its close."""
    # 3. The pending order.
    at = place(account.side | account.order_side)
    first, best, worst = desk.open[at][i], desk.best[at][i], desk.worst[at][i]
    if account.order_side:
        first = _try_order(desk, rule, account, i)
        # The bar's best price may have come before the fill. Only its close surely came after.
        best = desk.close[at][i]
    if not account.side:
        return account.balance

    # 4. Inside the bar. Where it touches both, the stop wins.
    level, reason = _highest_stop(desk, account, INSIDE, i)
    stopped, on_target = _reaches(level, worst), _reaches(best, account.target)
    account.ambiguous += stopped & on_target
    account.worst = smaller(account.worst, first if stopped else worst)
    account.best = larger(account.best, first if stopped | on_target else best)
    if stopped | on_target:
        price = smaller(level, first) if stopped else account.target
        leave(desk, rule, account, log, i, INSIDE, price, reason if stopped else TAKE_PROFIT)
        return account.balance

    # 5. The close: trail the stop and mark to market.
    account.best_close = larger(account.best_close, desk.close[at][i])
    cash, basis = account.balance - account.entry_commission, account.entry + account.entry_carry
    return marked(cash, account.units, basis, desk.mark[at][i], desk.mark_rate[at][i])


@inline
def play_end(desk: Record, rule: Record, account: Record, log: Table, i: int) -> float:
    """The last position closes at the last close. Returns the equity then."""
    if account.side:
        leave(desk, rule, account, log, i, CLOSE, desk.close[place(account.side)][i], END)
    return account.balance


@routine
def take_over(desk: Record, rule: Record, account: Record, log: Table, vote: float) -> None:
    """Move to a given side at the chunk's first open, unless the vote calls for something else."""
    i, side, account.order_side = ZERO, desk.side_to_take, 0
    if side and closes(rule, side, vote):
        side = 0
    wanted = side if side else opens(rule, vote) * in_hours(rule, desk.minute[i])
    if account.side and account.side != wanted:
        leave(desk, rule, account, log, i, OPEN, desk.open[place(account.side)][i], SIGNAL)
    if side and not (account.side | account.wiped_out):
        enter(desk, rule, account, i, OPEN, side, entry_quote(desk, side, i))


@inline
def opens(rule: Record, vote: float) -> int:
    """The side that the vote would open, or 0."""
    return int(vote >= rule.open_vote[LONG]) - int(vote <= -rule.open_vote[SHORT])


@inline
def closes(rule: Record, side: int, vote: float) -> bool:
    return side * vote <= rule.close_vote or (vote == 0 and rule.hold_closes != 0)


@inline
def in_hours(rule: Record, minute: Any) -> Any:
    """For one minute of the day, or a vector of them."""
    return (minute >= rule.hours[0]) & (minute < rule.hours[1]) | (minute < rule.overnight)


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
    trailed = account.best_close - account.trail
    level = larger(account.stop, trailed)
    if account.at_risk:
        out = stop_out_level(desk, account, moment, i)
        if out > level:
            return out, STOP_OUT
    return level, TRAILING_STOP if trailed > account.stop else STOP_LOSS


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
        enter(desk, rule, account, i, moment, side, price)
        account.order_side = 0
    return larger(price - desk.spread[moment][i], desk.worst[1 - other][i])
