"""Every statistic, declared once: its name, how to show and rank it, and its formula."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from tdsignal.broker.records import EXIT_REASONS, LONG, LOST, SHORT, WON
from tdsignal.broker.sums import Column, DetailMissing, Sums, ratio
from tdsignal.broker.tally import Records, new_accounts
from tdsignal.broker.tape import Tape
from tdsignal.market.clock import HOUR


class Statistic(NamedTuple):
    label: str
    unit: str  # count, money, percent, ratio, hours or flag
    better: int  # +1 where higher is better, -1 where lower is, 0 where neither
    meaning: str


STATISTICS: dict[str, Statistic] = {}
_FORMULAS: dict[str, Callable[[Sums], Any]] = {}
COUNT, MONEY, PERCENT, RATIO, HOURS, FLAG = "count", "money", "percent", "ratio", "hours", "flag"


def statistics(
    tape: Tape, accounts: Records, start: int, stop: int, names: Iterable[str] | None = None
) -> dict[str, Column]:
    """The named statistics, or all, of accounts that traded start to stop. NaN is undefined."""
    sums, columns = Sums(tape, accounts, start, stop), {}
    with np.errstate(all="ignore"):
        for name in STATISTICS if names is None else names:
            column = np.full(len(accounts), _FORMULAS[name](sums) + 0)  # + 0 turns -0.0 into 0.0
            if column.dtype.kind == "f":
                column[np.isinf(column)] = np.nan
            columns[name] = column
    return columns


def needs_detail(tape: Tape, names: Iterable[str]) -> bool:
    """Whether any of these statistics needs `trade(..., detailed=True)`."""
    try:
        statistics(tape, new_accounts(1, detailed=False), 0, 1, names)
    except DetailMissing:
        return True
    return False


def _add(
    name: str, label: str, unit: str, better: int, meaning: str, formula: Callable[[Sums], Any]
) -> None:
    STATISTICS[name], _FORMULAS[name] = Statistic(label, unit, better, meaning), formula


# fmt: off
_add("bars", "Bars", COUNT, 0, "Bars traded.", lambda s: s.bars)
_add("trades", "Trades", COUNT, 0, "Positions opened and closed.", lambda s: s["trades"])
_add("net_profit", "Net profit", MONEY, 1, "Profit after every cost.", lambda s: s.net)
_add("return_pct", "Return", PERCENT, 1, "Net profit over the deposit.",
     lambda s: 100 * s.net / s["deposit"])
_add("sharpe", "Sharpe ratio", RATIO, 1, "Mean return of a bar over its deviation, for a year.",
     lambda s: s.sharpe(s["returns"], s["squares"]))
_add("max_drawdown_pct", "Max drawdown", PERCENT, -1, "Deepest fall of equity, over its peak.",
     lambda s: 100 * s["fall_share"])
_add("profit_factor", "Profit factor", RATIO, 1, "Gross profit over gross loss.",
     lambda s: ratio(s["gross"][:, WON], s["gross"][:, LOST]))
_add("win_rate_pct", "Win rate", PERCENT, 1, "Share of trades with a profit.",
     lambda s: s.per_trade(100 * s.wins))
_add("sortino", "Sortino ratio", RATIO, 1, "As Sharpe, with only losses counted as risk.",
     lambda s: s.annual(s["returns"], np.sqrt(s["downside"] / s.bars)))
_add("cagr_pct", "Yearly growth", PERCENT, 1, "Compound growth in a year of elapsed time.",
     lambda s: 100 * (s.growth(s.years) - 1))
_add("exposure_pct", "Exposure", PERCENT, 0, "Share of bars that end with a position open.",
     lambda s: 100 * s["bars_held"] / s.bars)
_add("final_equity", "Final equity", MONEY, 1, "The deposit plus net profit.",
     lambda s: s["balance"])
_add("gross_profit", "Gross profit", MONEY, 1, "Sum of the winning trades.",
     lambda s: s["gross"][:, WON])
_add("gross_loss", "Gross loss", MONEY, 1, "Sum of the losing trades, below zero.",
     lambda s: -s["gross"][:, LOST])
_add("expected_payoff", "Expected payoff", MONEY, 1, "Net profit for each trade.",
     lambda s: s.per_trade(s.net))
_add("recovery_factor", "Recovery factor", RATIO, 1, "Net profit over the maximal equity drawdown.",
     lambda s: ratio(s.net, s["fall"]))

_add("max_drawdown", "Maximal equity drawdown", MONEY, -1, "Largest fall of equity from a peak.",
     lambda s: s["fall"])
_add("absolute_drawdown", "Absolute equity drawdown", MONEY, -1,
     "How far equity fell below the deposit.", lambda s: s["deposit"] - s["lowest"])
_add("balance_max_drawdown_pct", "Relative balance drawdown", PERCENT, -1,
     "Deepest fall of the balance, over its peak.", lambda s: 100 * s["balance_fall_share"])
_add("balance_max_drawdown", "Maximal balance drawdown", MONEY, -1,
     "Largest fall of the balance from a peak.", lambda s: s["balance_fall"])
_add("balance_absolute_drawdown", "Absolute balance drawdown", MONEY, -1,
     "How far the balance fell below the deposit.", lambda s: s["deposit"] - s["balance_lowest"])

_add("ahpr", "AHPR", RATIO, 1, "Mean factor by which a trade changes the balance.",
     lambda s: 1 + s.per_trade(s["trade_returns"]))
_add("ghpr", "GHPR", RATIO, 1, "Geometric mean of those factors.",
     lambda s: s.if_traded(s.growth(s["trades"])))
_add("lr_correlation", "LR correlation", RATIO, 1, "How closely the balance follows a rising line.",
     lambda s: s.regression[0])
_add("lr_standard_error", "LR standard error", MONEY, -1, "The balance's scatter about that line.",
     lambda s: s.regression[1])
_add("z_score", "Z-score", RATIO, 0, "Above 0, wins and losses alternate; below, they cluster.",
     Sums.z_score)


def _add_side(side: str, at: int) -> None:
    _add(f"{side}_trades", f"{side.title()} trades", COUNT, 0, f"Trades that were {side}.",
         lambda s: s.side_trades(at))
    _add(f"{side}_win_rate_pct", f"{side.title()} win rate", PERCENT, 1,
         f"Share of {side} trades with a profit.",
         lambda s: ratio(100 * s["outcomes"][:, at, WON], s.side_trades(at)))


def _add_outcome(one: str, many: str, outcome: int, sign: int) -> None:
    def if_any(s: Sums, column: Column) -> Column:
        return np.where(getattr(s, many) > 0, sign * column[:, outcome], np.nan)

    _add(many, many.title(), COUNT, sign, f"Trades that closed with a {one}.",
         lambda s: getattr(s, many))
    _add(f"largest_{one}", f"Largest {one}", MONEY, 1, f"Profit of the largest {one}.",
         lambda s: if_any(s, s["largest"]))
    _add(f"average_{one}", f"Average {one}", MONEY, 1, f"Mean profit of the {many}.",
         lambda s: if_any(s, s["gross"]) / getattr(s, many))
    _add(f"longest_{one}_streak", f"Longest {one} streak", COUNT, sign, f"Most {many} in a row.",
         lambda s: s["longest_streak"][:, outcome])
    _add(f"average_{one}_streak", f"Average {one} streak", RATIO, sign,
         f"Mean length of a run of {many}.",
         lambda s: ratio(s["outcomes"][:, :, outcome].sum(axis=1), s["streaks"][:, outcome]))
    _add(f"largest_{one}_streak", f"Largest {one} streak", MONEY, 1,
         f"Profit of the run of {many} that moved the balance most.",
         lambda s: if_any(s, s["largest_streak"]))


def _add_excursion(field: str, better: int, way: str) -> None:
    _add(f"average_{field}", f"Average {field.upper()}", MONEY, better,
         f"How far the price went {way} a trade, on average.", lambda s: s.per_trade(s[field]))
    _add(f"largest_{field}", f"Largest {field.upper()}", MONEY, better,
         f"The furthest that it went {way} one.", lambda s: s.if_traded(s[f"largest_{field}"]))


def _add_exits(reason: str, code: int) -> None:
    _add(f"exits_{reason}", f"Exits by {reason.replace('_', ' ')}", COUNT, 0,
         f"Trades whose exit_reason is {reason}.", lambda s: s["exits"][:, code])


_add_side("long", LONG)
_add_side("short", SHORT)
_add_outcome("win", "wins", WON, 1)
_add_outcome("loss", "losses", LOST, -1)
_add("average_hold_hours", "Average holding time", HOURS, 0, "From entry bar to exit bar.",
     lambda s: s.per_trade(s["seconds_held"] / HOUR))
_add("shortest_hold_hours", "Shortest holding time", HOURS, 0, "The least such time.",
     lambda s: s.if_traded(s["shortest_hold"] / HOUR))
_add("longest_hold_hours", "Longest holding time", HOURS, 0, "The greatest such time.",
     lambda s: s.if_traded(s["longest_hold"] / HOUR))
_add_excursion("mae", -1, "against")
_add_excursion("mfe", 1, "in favour of")

_add("total_costs", "Costs", MONEY, -1, "Spread, slippage and commission, less swap.",
     lambda s: s["spread_cost"] + s["slippage_cost"] + s["commission"] - s["swap"])
_add("spread_cost", "Spread paid", MONEY, -1, "What bid and ask cost against the bars' own prices.",
     lambda s: s["spread_cost"])
_add("slippage_cost", "Slippage paid", MONEY, -1, "What slippage cost.",
     lambda s: s["slippage_cost"])
_add("commission_cost", "Commission paid", MONEY, -1, "Commission by the lot, and percentage fees.",
     lambda s: s["commission"])
_add("swap_cost", "Swap paid", MONEY, -1, "Swap paid less swap earned.", lambda s: -s["swap"])

for _code, _reason in enumerate(EXIT_REASONS):
    _add_exits(_reason, _code)
_add("refused_too_small", "Orders too small", COUNT, -1, "Orders of less than one lot step.",
     lambda s: s["too_small"])
_add("refused_no_margin", "Orders without margin", COUNT, -1,
     "Orders that needed more margin than the account had.", lambda s: s["no_margin"])
_add("expired_orders", "Expired orders", COUNT, 0, "Pending orders that ran out of time.",
     lambda s: s["expired"])
_add("ambiguous_bars", "Ambiguous bars", COUNT, -1,
     "Bars that touched both stop and target, and were counted as stops.", lambda s: s["ambiguous"])
_add("wiped_out", "Wiped out", FLAG, -1, "1 if the balance fell to zero and trading stopped.",
     lambda s: s["wiped_out"])

_add("bars_per_year", "Bars a year", RATIO, 0, "As observed. It scales Sharpe and Sortino.",
     lambda s: s.bars / s.years)
_add("buy_hold_return_pct", "Buy-and-hold return", PERCENT, 0,
     "Change in price from the first open to the last close.", lambda s: 100 * (s.held[-1] - 1))
_add("buy_hold_sharpe", "Buy-and-hold Sharpe", RATIO, 0, "Sharpe ratio of the price itself.",
     Sums.held_sharpe)
_add("buy_hold_max_drawdown_pct", "Buy-and-hold drawdown", PERCENT, 0,
     "Deepest fall of the price, over its peak.",
     lambda s: 100 * (1 - (s.held / np.maximum.accumulate(s.held)).min()))
# fmt: on
