"""One account's results: its headline figures, and where the profit came from."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tdsignal.broker import EXIT_REASONS, STATISTICS, Ledger, monthly_returns, profit_by_hour
from tdsignal.report import words
from tdsignal.report.html import curves
from tdsignal.report.html.pieces import Part, Span, Tile, columns, defined, spans, tone, tone_of

COSTS = ("spread_cost", "slippage_cost", "commission_cost", "swap_cost")
# The first statistic of each group, in the order in which they are declared.
GROUPS = {
    "bars": "Result",
    "max_drawdown": "Drawdown",
    "ahpr": "Steadiness",
    "long_trades": "Sides",
    "wins": "Wins",
    "losses": "Losses",
    "average_hold_hours": "While open",
    "total_costs": "Costs",
    f"exits_{EXIT_REASONS[0]}": "Exits",
    "refused_too_small": "Orders",
    "bars_per_year": "The market",
}


def account(ledger: Ledger, statistics: dict[str, Any]) -> Part:
    return {
        "currency": ledger.tape.currency,
        "trade_count": statistics["trades"],
        "tiles": tiles(statistics),
        "series": curves.series(ledger),
        "trades": curves.trades(ledger),
        "years": years(ledger),
        "costs": _costs(statistics),
        "exits": _profit_by(ledger, "exit_reason", EXIT_REASONS),
        "sides": _profit_by(ledger, "side", ("long", "short")),
        "hours": _hours(ledger),
        "statistics": _grouped(statistics),
    }


def tiles(statistics: dict[str, Any]) -> list[Tile]:
    beside = {
        "return_pct": ("buy and hold", "buy_hold_return_pct"),
        "sharpe": ("buy and hold", "buy_hold_sharpe"),
        "max_drawdown_pct": ("buy and hold", "buy_hold_max_drawdown_pct"),
        "net_profit": ("after costs of", "total_costs"),
        "trades": ("win rate", "win_rate_pct"),
        "profit_factor": ("average trade", "expected_payoff"),
    }
    return [
        Tile(
            STATISTICS[name].label,
            words.figure(name, statistics[name]),
            f"{phrase} {words.figure(other, statistics[other])}",
            tone_of(name, statistics[name]),
        )
        for name, (phrase, other) in beside.items()
    ]


def years(ledger: Ledger) -> list[Part]:
    """Each year's twelve months, None where there is no return, and their compound total."""
    months, returns = monthly_returns(ledger)
    strongest = np.abs(np.nan_to_num(returns)).max() or 1.0
    table: dict[int, list[Any]] = {}
    for month, value in zip(months.astype(np.int64).tolist(), returns.tolist(), strict=True):
        if defined(value):
            table.setdefault(1970 + month // 12, [None] * 12)[month % 12] = value

    def cell(value: float) -> Part:
        shade = min(abs(value) / strongest, 1)
        return {"text": f"{value:+,.2f}" if value else "0.00", "tone": tone(value), "shade": shade}

    return [
        {
            "year": year,
            "months": [None if value is None else cell(value) for value in row],
            "total": cell(100 * (float(np.prod([1 + v / 100 for v in row if v])) - 1)),
        }
        for year, row in table.items()
    ]


def _money(amount: float) -> str:
    return words.figure("net_profit", amount + 0.0)


def _costs(statistics: dict[str, Any]) -> list[Span]:
    """A waterfall from the profit before costs to the profit after them."""
    net = statistics["net_profit"]
    level = net + statistics["total_costs"]
    rows = [("Before costs", _money(level), tone(level), 0.0, level)]
    for name in COSTS:
        label, cost = STATISTICS[name].label.removesuffix(" paid"), statistics[name]
        rows.append((label, _money(-cost), "cost", level, level - cost))
        level -= cost
    return spans([*rows, ("Net profit", _money(net), tone(net), 0.0, net)])


def _profit_by(ledger: Ledger, column: str, kinds: Sequence[str]) -> list[Span]:
    rows = []
    for kind in kinds:
        these = ledger.trades[column] == kind
        if count := np.count_nonzero(these):
            profit = float(ledger.trades["profit"][these].sum())
            label = f"{kind.replace('_', ' ').capitalize()} ({count:,})"
            rows.append((label, _money(profit), tone(profit), 0.0, profit))
    return spans(rows)


def _hours(ledger: Ledger) -> Part | None:
    if not ledger.tape.bars.intraday:
        return None
    titles = ("Hour of entry, UTC", "Net profit")
    return columns(np.arange(25), profit_by_hour(ledger), titles, []) | {"signed": True}


def _grouped(statistics: dict[str, Any]) -> dict[str, list[tuple[str, str, str]]]:
    groups: dict[str, list[tuple[str, str, str]]] = {}
    title = ""
    for name, statistic in STATISTICS.items():
        title = GROUPS.get(name, title)
        row = (statistic.label, words.figure(name, statistics[name]), statistic.meaning)
        groups.setdefault(title, []).append(row)
    return groups
