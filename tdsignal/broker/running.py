"""Kernels that keep the running sums from which every statistic follows."""

import numpy as np

from tdsignal.broker.quotes import larger, place, smaller
from tdsignal.broker.records import LONG, LOST, NEVER, SHORT, WON
from tdsignal.jit.compiler import inline, routine
from tdsignal.jit.records import Record, Table
from tdsignal.jit.vectors import across, set_across
from tdsignal.market.clock import Seconds

LEAST_EQUITY = 1e-300  # keeps 0 / 0 out of the returns of an account that is wiped out
MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio


@inline
def open_account(account: Record, rule: Record) -> None:
    deposit, account.compounds = rule.deposit, 1 - rule.fixed_size
    account.deposit = account.balance = account.balance_peak = account.balance_lowest = deposit
    account.equity = account.peak = account.lowest = deposit
    account.shortest_hold = NEVER


@inline
def count_trade(account: Record, exit_bar: int, profit: float) -> None:
    """Wins and losses come at random, so nothing here or below branches on them."""
    outcome = np.intp(profit > 0)
    account.trades += 1
    account.outcomes[place(account.side)][outcome] += 1
    account.gross[outcome] += abs(profit)
    account.bars_held += exit_bar - account.entry_bar
    fills = np.uint64((account.entry_bar << 32) + 4 * exit_bar + 2 + account.side)
    mixed = (account.fingerprint ^ fills) * MIXER
    account.fingerprint = mixed ^ (mixed >> np.uint64(32))


@routine
def count_details(account: Record, log: Table, time: Seconds, balance: float) -> None:
    """Add the trades that were logged in this chunk, which began from `balance`."""
    for k in range(account.logged):
        trade, number = log[k], account.trades - account.logged + k + 1
        outcome, size = np.intp(trade.profit > 0), abs(trade.profit)
        account.scratches += size == 0
        account.largest[outcome] = larger(account.largest[outcome], size)

        # Each outcome ends the other's streak.
        streak, money = account.streak[outcome] + 1, account.streak_money[outcome] + size
        account.streak[outcome], account.streak_money[outcome] = streak, money
        account.streak[1 - outcome], account.streak_money[1 - outcome] = 0, 0.0
        account.streaks[outcome] += streak == 1
        account.longest_streak[outcome] = larger(account.longest_streak[outcome], streak)
        account.largest_streak[outcome] = larger(account.largest_streak[outcome], money)

        account.trade_returns += trade.profit / balance
        balance += trade.profit
        peak = account.balance_peak = larger(account.balance_peak, balance)
        account.balance_lowest = smaller(account.balance_lowest, balance)
        account.balance_fall = larger(account.balance_fall, peak - balance)
        account.balance_fall_share = larger(account.balance_fall_share, (peak - balance) / peak)
        gain = balance - account.deposit
        account.gains += gain
        account.gain_squares += gain * gain
        account.gains_by_trade += gain * number

        seconds = time[np.uintp(trade.exit_bar)] - time[np.uintp(trade.entry_bar)]
        account.seconds_held += seconds
        account.shortest_hold = smaller(account.shortest_hold, seconds)
        account.longest_hold = larger(account.longest_hold, seconds)
        account.mae += trade.mae
        account.mfe += trade.mfe
        account.largest_mae = larger(account.largest_mae, trade.mae)
        account.largest_mfe = larger(account.largest_mfe, trade.mfe)
        account.commission += trade.commission
        account.swap += trade.swap
        account.spread_cost += trade.spread_cost
        account.slippage_cost += trade.slippage_cost
        account.exits[trade.exit_reason] += 1


@routine
def count_equity(desk: Record, accounts: Table) -> None:
    """Add the chunk's equity to the sums of WIDTH accounts at once."""
    last, lowest, peak = (
        across(accounts, "equity"),
        across(accounts, "lowest"),
        across(accounts, "peak"),
    )
    fall, fall_share = across(accounts, "fall"), across(accounts, "fall_share")
    returns, squares = across(accounts, "returns"), across(accounts, "squares")
    downside, compounds = across(accounts, "downside"), across(accounts, "compounds")
    fixed_scale = (1.0 - compounds) / across(accounts, "deposit")
    # One division a bar serves both the next return and the drawdown.
    inverse, peak_inverse = 1.0 / max(last, LEAST_EQUITY), 1.0 / peak
    for i in range(desk.bars):
        equity = across(desk.equity, i)
        gain = (equity - last) * (inverse * compounds + fixed_scale)
        returns += gain
        squares += gain * gain
        downside += gain * min(gain, 0.0)
        last, inverse = equity, 1.0 / max(equity, LEAST_EQUITY)
        lowest, peak = min(lowest, equity), max(peak, equity)
        peak_inverse = min(peak_inverse, inverse)
        fall = max(fall, peak - equity)
        fall_share = max(fall_share, (peak - equity) * peak_inverse)
    set_across(accounts, "equity", last)
    set_across(accounts, "lowest", lowest)
    set_across(accounts, "peak", peak)
    set_across(accounts, "fall", fall)
    set_across(accounts, "fall_share", fall_share)
    set_across(accounts, "returns", returns)
    set_across(accounts, "squares", squares)
    set_across(accounts, "downside", downside)


@routine
def count_blocks(
    blocks: Table, stride: int, accounts: Table, count: int, bar: int, sign: int
) -> None:
    """A block's sums are its account's at its end (`sign` +1) less those at its start (-1)."""
    for k in range(count):
        block, account = blocks[k * stride], accounts[k]
        block.bars += sign * bar
        block.returns += sign * account.returns
        block.squares += sign * account.squares
        block.downside += sign * account.downside
        block.change += sign * account.equity
        block.trades += sign * account.trades
        block.wins += sign * (account.outcomes[LONG][WON] + account.outcomes[SHORT][WON])
        block.gross_profit += sign * account.gross[WON]
        block.gross_loss -= sign * account.gross[LOST]
        block.side = account.held
