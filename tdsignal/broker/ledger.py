"""One account in full: each trade, and the equity at each close."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker.records import EXIT_REASONS, KEEP, LONG, SHORT, TRADE
from tdsignal.broker.rules import make_rules
from tdsignal.broker.sums import price_growth
from tdsignal.broker.tally import Records, Votes, advance, new_accounts
from tdsignal.broker.tape import Tape
from tdsignal.market.bars import Prices
from tdsignal.market.clock import DAY, HOUR
from tdsignal.settings import Settings
from tdsignal.settings.batch import Batch


class Leg(NamedTuple):
    """Rows start to stop of the tape, traded on these settings and votes (one for each row).

    Where `side` is given the account moves to it at the first open, unless the vote that is due
    there calls for something else. A trade that is kept also keeps its size and levels.
    """

    settings: Settings
    votes: Votes
    start: int
    stop: int
    side: int | None = None


@dataclass(frozen=True, eq=False)
class Ledger:
    tape: Tape
    start: int
    stop: int
    trades: dict[str, NDArray[Any]]  # by column: those of trades.csv, entry_bar and exit_bar
    balance: Prices  # at each close from start to stop, as are the next two
    equity: Prices
    position: NDArray[np.int8]  # +1, 0 or -1
    accounts: Records  # of length 1

    @property
    def held(self) -> int:
        """The side at the last close, before the end of the run closed it."""
        return int(self.accounts["held"][0])

    @property
    def deposit(self) -> float:
        return float(self.accounts["deposit"][0])


def record(tape: Tape, legs: Sequence[Leg], *, cost_factor: float = 1.0) -> Ledger:
    """Trade consecutive legs in one account, which opens with the first leg's deposit."""
    if any(leg.stop != later.start for leg, later in pairwise(legs)):
        raise ValueError("each leg must start where the one before it stops")
    start, stop = legs[0].start, legs[-1].stop
    accounts, equity = new_accounts(1), np.empty(stop - start)
    log = np.empty(stop - start + len(legs), TRADE)  # an entry a bar, and one more at each leg
    swap = None
    for leg in (leg for leg in legs if leg.stop > leg.start):
        rules = make_rules(tape, Batch(leg.settings), cost_factor=cost_factor)
        if swap is not None:
            _change_swap(tape, accounts[0], rules["swap"][0] - swap, leg.start)
        swap = rules["swap"][0]
        advance(
            tape, rules, leg.votes[None], [0], [leg.start, leg.stop], accounts,
            first_vote=start if legs[0].side is None else 0,
            side=KEEP if leg.side is None else leg.side,
            ends=leg.stop == stop,
            log=log,
            equity=equity[leg.start - start :],
        )  # fmt: skip
    log = log[: accounts["trades"][0]]
    balances = np.cumsum(np.r_[accounts["deposit"], log["profit"]])
    balance = balances.repeat(np.diff(np.r_[start, log["exit_bar"], stop]))
    fills = np.column_stack([log["entry_bar"], log["exit_bar"]]).ravel()
    sides = np.zeros(len(fills) + 1, np.int8)
    sides[1::2] = log["side"]
    position = sides.repeat(np.diff(np.r_[start, fills, stop]))
    return Ledger(tape, start, stop, _columns(tape, log), balance, equity, position, accounts)


def buy_and_hold(ledger: Ledger) -> Prices:
    """The worth at each close of a deposit that follows the price from the first open, free."""
    return ledger.deposit * price_growth(ledger.tape, ledger.start, ledger.stop)


def monthly_returns(ledger: Ledger) -> tuple[NDArray[np.datetime64], Prices]:
    """Each month that has bars (UTC), and its return in percent; NaN after a wipe-out."""
    time = ledger.tape.bars.time[ledger.start : ledger.stop]
    (first, last), month = time[[0, -1]].astype("datetime64[M]"), np.timedelta64(1, "M")
    months = np.arange(first, last + month, month)
    ends = np.searchsorted(time, (months + month).astype(time.dtype))
    has_bars = np.diff(ends, prepend=0) > 0
    equity = np.r_[ledger.deposit, ledger.equity[ends[has_bars] - 1]]
    before = np.where(equity[:-1] > 0, equity[:-1], np.nan)
    return months[has_bars], 100 * np.diff(equity) / before


def profit_by_hour(ledger: Ledger) -> Prices:
    """Net profit by the hour of the day (UTC, 0 to 23) in which the trades' entry bars open."""
    hours = ledger.trades["entry_time"].view(np.int64) % DAY // HOUR
    return np.bincount(hours, ledger.trades["profit"], minlength=24).astype(np.float64)


def _change_swap(tape: Tape, account: np.void, change: Prices, bar: int) -> None:
    """An open trade keeps the swap that it has run up, and pays new rates from this bar on."""
    rates = change[LONG if account["side"] > 0 else SHORT]
    account["entry_carry"] += rates @ (tape.nights[bar], tape.financed[bar])


def _columns(tape: Tape, log: Records) -> dict[str, NDArray[Any]]:
    money = ("commission", "swap", "profit", "mae", "mfe", "spread_cost", "slippage_cost")
    return {
        "entry_time": tape.bars.time[log["entry_bar"]],
        "exit_time": tape.bars.time[log["exit_bar"]],
        "side": np.where(log["side"] > 0, "long", "short"),
        "lots": log["lots"].round(12),
        "entry_price": log["entry_price"] * log["side"],
        "exit_price": log["exit_price"] * log["side"],
        "exit_reason": np.array(EXIT_REASONS)[log["exit_reason"]],
        **{name: log[name] + 0.0 for name in money},  # a copy, and without -0.0
        "entry_bar": log["entry_bar"].copy(),
        "exit_bar": log["exit_bar"].copy(),
    }
