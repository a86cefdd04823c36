"""What the time chart of an account draws: candles, curves and trades."""

from math import floor, log10

import numpy as np

from tdsignal.broker import EXIT_REASONS, Ledger, buy_and_hold
from tdsignal.market.bars import Bars
from tdsignal.report.html.arrays import Groups, packed, some_rows
from tdsignal.report.html.pieces import Part
from tdsignal.research.backtest import Backtest
from tdsignal.research.variants import step_bars

MOST_TRADES = 30_000


def price_digits(bars: Bars) -> int:
    """The instrument's, unless the price falls so far that they would show too little of it."""
    return max(bars.digits, 1 - floor(log10(bars.low.min())))


def _money_digits(ledger: Ledger) -> int:
    return max(2, 4 - floor(log10(ledger.deposit)))


def series(ledger: Ledger) -> Part:
    bars = ledger.tape.bars[ledger.start : ledger.stop]
    groups, digits, cents = Groups(len(bars)), price_digits(bars), _money_digits(ledger)
    peaks = np.maximum(np.maximum.accumulate(ledger.equity), ledger.deposit)
    return {
        "bars": len(bars),
        "group": groups.size,
        "intraday": bars.intraday,
        "priceDigits": digits,
        "moneyDigits": cents,
        "deposit": ledger.deposit,
        "time": packed(groups.first(bars.time.view(np.int64))),
        "open": packed(groups.first(bars.open), digits),
        "high": packed(groups.high(bars.high), digits),
        "low": packed(groups.low(bars.low), digits),
        "close": packed(groups.last(bars.close), digits),
        "position": packed(groups.mean(ledger.position), 1),
        "equity": groups.curve(ledger.equity, cents),
        "held": groups.curve(buy_and_hold(ledger), cents),
        "drawdown": packed(100 * (groups.low(ledger.equity / peaks) - 1), 2),
    }


def bands(run: Backtest) -> Part:
    """How far below and above the run's equity the other seeds and learning starts reach."""
    digits, ranges = _money_digits(run.ledger), []
    for name, (_, profits) in reversed(run.variants.items()):
        leads = np.cumsum(profits - run.variants["seeds"].profits[0], axis=1)
        below, above = packed(leads.min(0), digits), packed(leads.max(0), digits)
        ranges.append({"name": name, "below": below, "above": above})
    return {"step": step_bars(run.market), "ranges": ranges}


def trades(ledger: Ledger) -> Part:
    every = ledger.trades
    rows = some_rows(MOST_TRADES, every["profit"], every["mae"], every["mfe"])
    kept = {name: column[rows] for name, column in every.items()}
    digits = price_digits(ledger.tape.bars[ledger.start : ledger.stop])
    cents = _money_digits(ledger)
    lot_digits = next((d for d in range(8) if (kept["lots"].round(d) == kept["lots"]).all()), 8)
    reasons = np.zeros(len(rows))
    for code, reason in enumerate(EXIT_REASONS):
        reasons[kept["exit_reason"] == reason] = code
    costs = kept["spread_cost"] + kept["slippage_cost"] + kept["commission"] - kept["swap"]
    return {
        "count": len(rows),
        "reasons": [reason.replace("_", " ") for reason in EXIT_REASONS],
        "lotDigits": lot_digits,
        "number": packed(rows + 1),
        "long": packed(kept["side"] == "long"),
        "lots": packed(kept["lots"], lot_digits),
        "reason": packed(reasons),
        "costs": packed(costs, cents),
        **{name: packed(kept[name], cents) for name in ("profit", "mae", "mfe")},
        **{
            end: {
                "bar": packed(kept[f"{end}_bar"] - ledger.start),
                "time": packed(kept[f"{end}_time"].view(np.int64)),
                "price": packed(kept[f"{end}_price"], digits),
            }
            for end in ("entry", "exit")
        },
    }
