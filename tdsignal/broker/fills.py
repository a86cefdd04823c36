"""Kernels that size, open and close a position. Every fill is booked here."""

import math
from typing import Any

import numpy as np

from tdsignal.broker.quotes import distance, larger, place, rate_at, smaller
from tdsignal.broker.records import BY_LOTS, BY_RISK, CLOSE, INSIDE, NOISE, OPEN, TAKE_PROFIT
from tdsignal.broker.running import count_trade
from tdsignal.jit.compiler import inline
from tdsignal.jit.records import Record, Table
from tdsignal.jit.vectors import rarely

STEP_NOISE = 1e-6  # of a lot step: 0.3 / 0.1 falls just short of 3 in binary
MOST_FUNDS = 1e18  # signals that see the future would compound past what a float can hold


@inline
def enter(
    desk: Record, rule: Record, account: Record, i: int, moment: int, side: int, price: float
) -> None:
    """Open at `price`, or count why the order is refused. Only a limit order does not slip."""
    at, atr = place(side), desk.atr[i]
    fill = price
    if rule.slips and not (account.order_side and account.order_is_limit):
        fill += distance(rule.slippage, price, atr)
    stop, trail = distance(rule.stop_loss, fill, atr), distance(rule.trailing_stop, fill, atr)
    funds = rule.deposit if rule.fixed_size else smaller(account.balance, MOST_FUNDS)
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
    account.entry_bar = desk.first + i
    account.lots, account.units = steps * rule.lot_step, units
    account.entry_commission = rule.commission * account.lots + rule.fee * units * unit_worth
    account.entry_spread = desk.spread_share[1 - at] * desk.spread[moment][i]
    account.entry_slippage = fill - price
    # An order that fills inside a bar that spans the rollover pays its swap, and earns none.
    latest = CLOSE if moment == INSIDE else OPEN
    account.entry_carry = larger(desk.carry[at][OPEN][i], desk.carry[at][latest][i])
    account.cushion = funds - account.entry_commission - rule.stop_out * margin
    account.stop, account.trail, account.best_close = fill - stop, trail, fill
    account.target = fill + distance(rule.take_profit, fill, atr)
    account.best = account.worst = fill
    account.due = account.entry_bar + rule.max_bars
    assess_risk(desk, account)


@inline
def leave(
    desk: Record, rule: Record, account: Record, log: Table,
    i: int, moment: int, price: float, reason: int,
) -> None:  # fmt: skip
    """Close at `price`. Only a target does not slip."""
    side, at, entry = account.side, place(account.side), account.entry
    fill = price
    if rule.slips and reason != TAKE_PROFIT:
        fill -= distance(rule.slippage, price, desk.atr[i])
    point = account.units * rate_at(desk, fill, moment, i)  # money for a move of 1 in the price
    move = fill - entry if abs(fill - entry) > NOISE * abs(entry) else 0.0
    commission = account.entry_commission + rule.commission * account.lots
    commission += rule.fee * point * abs(fill)
    swap = point * (desk.carry[at][moment][i] - account.entry_carry)
    profit = point * move + (swap - commission)
    account.balance += profit
    account.wiped_out = account.balance <= 0 and not rule.fixed_size
    count_trade(account, desk.first + i, profit)
    account.side = 0
    if not account.detailed:
        return

    trade = log[account.logged]
    account.logged += 1
    trade.entry_bar, trade.exit_bar = account.entry_bar, desk.first + i
    trade.exit_reason = reason
    trade.side, trade.lots, trade.entry_price, trade.exit_price = side, account.lots, entry, fill
    trade.commission, trade.swap, trade.profit = commission, swap, profit
    spread = account.entry_spread + desk.spread_share[at] * desk.spread[moment][i]
    trade.spread_cost = point * spread
    trade.slippage_cost = point * (account.entry_slippage + (price - fill))
    trade.mae = point * (entry - smaller(account.worst, fill))
    trade.mfe = point * (larger(account.best, fill) - entry)


@inline
def marked(cash: float, units: float, basis: float, mark: Any, rate: Any) -> Any:
    """Equity at one mark or a vector of them. `basis` and `mark` both include the carry."""
    return cash + (mark - basis) * rate * units


@inline
def stop_out_level(desk: Record, account: Record, moment: int, i: int) -> float:
    """The price at which equity has fallen to the stop-out's share of the margin."""
    even = account.entry + account.entry_carry - desk.carry[place(account.side)][moment][i]
    cushion = account.cushion / account.units
    if not desk.inverted:
        return even - cushion / desk.rate[moment][i]
    # The loss is converted at the level itself, so a short cannot lose more than its units.
    divisor = 1 + account.side * cushion
    return even / divisor if divisor > 0 else -math.inf


@inline
def stop_out_bound(desk: Record, account: Record) -> float:
    """No bar of the chunk that stays above this price can stop the position out."""
    if not account.at_risk:
        return -math.inf
    at = place(account.side)
    even = account.entry + account.entry_carry - desk.least_carry[at]
    fall = account.cushion / (account.units * desk.top_rate[at])
    return even - fall if fall > 0 else math.inf


@inline
def assess_risk(desk: Record, account: Record) -> None:
    """Most positions would outlast the chunk's worst prices, and need no watch on their margin."""
    at = place(account.side)
    fall = account.entry + account.entry_carry - desk.least_carry[at] - desk.least_price[at]
    loss = larger(fall, 0.0) * desk.top_rate[at] * account.units
    account.at_risk = False
    if rarely(1.01 * loss >= account.cushion):  # with room for rounding
        account.at_risk = True
