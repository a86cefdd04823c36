"""Kernels that size, open and close a position. Every fill is booked here."""

import math

import numpy as np

from tdsignal.broker.quotes import distance, larger, place, rate_at, smaller
from tdsignal.broker.records import BY_LOTS, BY_RISK, CLOSE, NOISE, OPEN, TAKE_PROFIT
from tdsignal.broker.running import count_trade
from tdsignal.jit.compiler import inline, routine
from tdsignal.jit.records import Record, Table

STEP_NOISE = 1e-6  # of a lot step: 0.3 / 0.1 falls just short of 3 in binary


@routine
def enter(
    desk: Record, rule: Record, account: Record,
    i: int, moment: int, side: int, price: float, slips: bool,
) -> None:  # fmt: skip
    """Open at `price`, or count why the order is refused. Only a limit order does not slip."""
    at, atr = place(side), desk.atr[i]
    slippage = distance(rule.slippage, price, atr) * slips
    fill = price + slippage
    stop, trail = distance(rule.stop_loss, fill, atr), distance(rule.trailing_stop, fill, atr)
    funds = rule.deposit if rule.fixed_size else account.balance
    unit_worth = 1.0 if desk.inverted else abs(fill) * desk.rate[OPEN][i]

    step = rule.lot_step * rule.contract_size
    if rule.sizing == BY_LOTS:
        steps = rule.size / rule.lot_step
    elif rule.sizing == BY_RISK:
        risk = smaller(stop, trail)
        steps = funds * (rule.size / (step * risk * rate_at(desk, fill - risk, OPEN, i)))
    else:
        steps = funds * (rule.size / (step * unit_worth))
    steps = np.floor(steps * (1 + 1e-15) + STEP_NOISE)
    units = steps * step
    margin = units * unit_worth * rule.margin
    if not steps > 0:
        account.too_small += 1
        return
    if margin > funds * (1 + STEP_NOISE):
        account.no_margin += 1
        return

    account.side, account.entry = side, fill
    account.entry_bar, account.entry_time = desk.first + i, desk.time[i]
    account.lots, account.units = steps * rule.lot_step, units
    account.entry_commission = rule.commission * account.lots + rule.fee * units * unit_worth
    account.entry_spread = desk.spread_share[1 - at] * desk.spread[moment][i]
    account.entry_slippage = slippage
    # An order that fills inside a bar that spans the rollover pays its swap, and earns none.
    account.entry_carry = larger(desk.carry[at][OPEN][i], desk.carry[at][moment and CLOSE][i])
    account.cushion = (funds - account.entry_commission - rule.stop_out * margin) / units
    account.stop, account.trail, account.best_close = fill - stop, trail, fill
    account.target = fill + distance(rule.take_profit, fill, atr)
    account.best = account.worst = fill
    account.due = account.entry_bar + rule.max_bars


@routine
def leave(
    desk: Record, rule: Record, account: Record, log: Table,
    i: int, moment: int, price: float, reason: int,
) -> None:  # fmt: skip
    """Close at `price`. Only a target does not slip."""
    side, units = account.side, account.units
    at, bar = place(side), desk.first + i
    slippage = distance(rule.slippage, price, desk.atr[i]) * (reason != TAKE_PROFIT)
    fill = price - slippage
    point = units * rate_at(desk, fill, moment, i)  # money for a move of 1 in the price

    move = fill - account.entry
    move *= abs(move) > NOISE * abs(fill)
    commission = account.entry_commission + rule.commission * account.lots
    commission += rule.fee * point * abs(fill)
    swap = point * (desk.carry[at][moment][i] - account.entry_carry)
    profit = point * move + swap - commission
    spread_cost = point * (account.entry_spread + desk.spread_share[at] * desk.spread[moment][i])
    slippage_cost = point * (account.entry_slippage + slippage)
    mae = point * (account.entry - smaller(account.worst, fill))
    mfe = point * (larger(account.best, fill) - account.entry)

    if desk.recording:
        trade = log[account.trades]
        trade.entry_bar, trade.exit_bar, trade.exit_reason = account.entry_bar, bar, reason
        trade.side, trade.lots = side, account.lots
        trade.entry_price, trade.exit_price = side * account.entry, side * fill
        trade.commission, trade.swap, trade.profit = commission, swap, profit
        trade.spread_cost, trade.slippage_cost = spread_cost, slippage_cost
        trade.mae, trade.mfe = mae, mfe
    account.commission += commission
    account.swap += swap
    account.spread_cost += spread_cost
    account.slippage_cost += slippage_cost
    account.exits[reason] += 1
    count_trade(account, bar, desk.time[i], profit, mae, mfe)
    account.side = 0
    account.wiped_out = (account.balance <= 0) & (rule.fixed_size == 0)


@inline
def equity_at_close(desk: Record, account: Record, i: int) -> float:
    at = place(account.side)
    gain = desk.mark[at][i] - (account.entry + account.entry_carry)
    cash = account.balance - account.entry_commission
    return cash + gain * account.units * desk.mark_rate[at][i]


@inline
def stop_out_level(desk: Record, account: Record, moment: int, i: int) -> float:
    """The price at which equity has fallen to the stop-out's share of the margin."""
    even = account.entry + account.entry_carry - desk.carry[place(account.side)][moment][i]
    if not desk.inverted:
        return even - account.cushion / desk.rate[moment][i]
    # The loss is converted at the level itself, so a short cannot lose more than its units.
    divisor = 1 + account.side * account.cushion
    return even / divisor if divisor > 0 else -math.inf


@inline
def stop_out_bound(desk: Record, account: Record) -> float:
    """A price that `stop_out_level` does not exceed in this chunk."""
    even = account.entry + account.entry_carry - desk.least_carry[place(account.side)]
    return even - account.cushion * desk.least_inverse_rate if account.cushion > 0 else math.inf
