"""Kernels that keep the running sums from which every statistic follows."""

import numpy as np

from tdsignal.broker.quotes import larger, place, smaller
from tdsignal.broker.records import LONG, LOST, NEVER, SHORT, STRIDE, WON
from tdsignal.jit.compiler import inline, routine
from tdsignal.jit.records import Record, Table

LEAST_EQUITY = 1e-300  # keeps 0 / 0 out of the returns of an account that is wiped out
MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio


@inline
def open_account(account: Record, deposit: float) -> None:
    account.deposit = account.balance = account.balance_peak = account.balance_lowest = deposit
    account.equity = account.peak = account.lowest = deposit
    account.shortest_hold, account.last_outcome = NEVER, -1


@inline
def count_trade(
    account: Record, bar: int, time: int, profit: float, mae: float, mfe: float
) -> None:
    """Wins and losses come at random, so nothing here branches on them."""
    outcome, size = np.intp(profit > 0), abs(profit)
    account.trades += 1
    account.outcomes[place(account.side)][outcome] += 1
    account.scratches += profit == 0
    account.gross[outcome] += size
    account.largest[outcome] = larger(account.largest[outcome], size)

    goes_on = np.intp(outcome == account.last_outcome)
    streak, money = account.streak * goes_on + 1, account.streak_money * goes_on + size
    account.last_outcome, account.streak, account.streak_money = outcome, streak, money
    account.streaks[outcome] += 1 - goes_on
    account.longest_streak[outcome] = larger(account.longest_streak[outcome], streak)
    account.largest_streak[outcome] = larger(account.largest_streak[outcome], money)

    account.trade_returns += profit / account.balance
    balance = account.balance = account.balance + profit
    peak = account.balance_peak = larger(account.balance_peak, balance)
    account.balance_lowest = smaller(account.balance_lowest, balance)
    account.balance_fall = larger(account.balance_fall, peak - balance)
    account.balance_fall_share = larger(account.balance_fall_share, (peak - balance) / peak)
    gain = balance - account.deposit
    account.gains += gain
    account.gain_squares += gain * gain
    account.gains_by_trade += gain * account.trades

    seconds = time - account.entry_time
    account.bars_held += bar - account.entry_bar
    account.seconds_held += seconds
    account.shortest_hold = smaller(account.shortest_hold, seconds)
    account.longest_hold = larger(account.longest_hold, seconds)
    account.mae += mae
    account.mfe += mfe
    account.largest_mae = larger(account.largest_mae, mae)
    account.largest_mfe = larger(account.largest_mfe, mfe)

    fills = np.uint64((account.entry_bar << 32) + 4 * bar + 2 + account.side)
    mixed = (account.fingerprint ^ fills) * MIXER
    account.fingerprint = mixed ^ (mixed >> np.uint64(32))


@routine
def count_equity(desk: Record, rules: Table, accounts: Table, count: int) -> None:
    """Add a chunk of equity to the sums of `count` accounts, which take one vector lane each."""
    for k in range(count):
        account = accounts[k]
        desk.compounds[k] = 1 - rules[k].fixed_size
        desk.last[k], desk.peak[k], desk.lowest[k] = account.equity, account.peak, account.lowest
        desk.scale[k] = 1 / larger(
            account.equity if desk.compounds[k] else account.deposit, LEAST_EQUITY
        )
        desk.peak_scale[k] = 1 / account.peak
        desk.fall[k], desk.fall_share[k] = account.fall, account.fall_share
        desk.returns[k], desk.squares[k] = account.returns, account.squares
        desk.downside[k] = account.downside
        for i in range(desk.bars, desk.bars + -desk.bars % STRIDE):
            desk.equity[k][i] = desk.equity[k][i - 1]  # unchanged equity adds nothing

    for first in range(0, desk.bars, STRIDE):
        for k in range(count):
            for i in range(STRIDE):
                equity = desk.equity[k][first + i]
                gain = (equity - desk.last[k]) * desk.scale[k]
                loss = smaller(gain, 0.0)
                desk.returns[k] += gain
                desk.squares[k] += gain * gain
                desk.downside[k] += loss * loss
                inverse = 1 / larger(equity, LEAST_EQUITY)
                desk.scale[k] = inverse if desk.compounds[k] else desk.scale[k]
                desk.last[k], desk.lowest[k] = equity, smaller(desk.lowest[k], equity)
                desk.peak[k] = larger(desk.peak[k], equity)
                desk.peak_scale[k] = smaller(desk.peak_scale[k], inverse)
                fall = desk.peak[k] - equity
                desk.fall[k] = larger(desk.fall[k], fall)
                desk.fall_share[k] = larger(desk.fall_share[k], fall * desk.peak_scale[k])

    for k in range(count):
        account = accounts[k]
        account.equity, account.peak, account.lowest = desk.last[k], desk.peak[k], desk.lowest[k]
        account.fall, account.fall_share = desk.fall[k], desk.fall_share[k]
        account.returns, account.squares = desk.returns[k], desk.squares[k]
        account.downside = desk.downside[k]


@inline
def count_block(block: Record, account: Record, sign: int) -> None:
    """A block's sums are the account's at its end (`sign` +1) less those at its start (-1)."""
    block.returns += sign * account.returns
    block.squares += sign * account.squares
    block.downside += sign * account.downside
    block.change += sign * account.equity
    block.trades += sign * account.trades
    block.wins += sign * (account.outcomes[LONG][WON] + account.outcomes[SHORT][WON])
    block.gross_profit += sign * account.gross[WON]
    block.gross_loss -= sign * account.gross[LOST]
    block.side = account.held
