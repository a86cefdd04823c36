"""A walk-forward from start to finish."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tdsignal.broker import Ledger, record
from tdsignal.broker.sums import Sums
from tdsignal.errors import SettingsError
from tdsignal.research.backtest import statistics_of
from tdsignal.research.luck import judge
from tdsignal.research.luck.evidence import bar_returns
from tdsignal.research.market import MARKET_SETTINGS, Market, Supplied
from tdsignal.research.sweep.markets import Markets, open_markets
from tdsignal.research.sweep.plan import Plan
from tdsignal.research.sweep.runner import Running, open_runner
from tdsignal.research.sweep.search import batch_of, blind_points
from tdsignal.research.walkforward.joining import Winner, join, replay
from tdsignal.research.walkforward.picks import pick_winners
from tdsignal.research.walkforward.result import Fold, WalkForward
from tdsignal.research.walkforward.training import RANKABLE, Training
from tdsignal.research.walkforward.windows import Scheme, Window, cut_windows

# These need a market each, but leave the traded bars the same.
CHANGE_ONLY_VOTES = ("preset", "learn_from", "signals")


def check_plan(plan: Plan) -> None:
    if plan.search == "optuna":
        raise SettingsError(
            "A walk-forward cannot use search: optuna, whose guesses would follow the results in "
            "the test windows. Use grid or random."
        )
    if plan.rank_by not in RANKABLE:
        raise SettingsError(
            f"A walk-forward cannot rank by {plan.rank_by}. Set rank_by to one of "
            f"{', '.join(RANKABLE)}."
        )
    for name, axis in plan.axes.items():
        if name in MARKET_SETTINGS and name not in CHANGE_ONLY_VOTES and len(axis.values) > 1:
            raise SettingsError(
                f"A walk-forward trades one account on one series, so it cannot sweep {name}. "
                f"Run it once for each value, with --{name.replace('_', '-')}."
            )
    if plan.holdout is not None:
        logging.getLogger("tdsignal").info(
            "holdout is for sweep: a walk-forward holds out every test window, to the last bar."
        )


def run_walkforward(
    plan: Plan, scheme: Scheme, supplied: Supplied, running: Running
) -> WalkForward:
    """The plan must have passed `check_plan`."""
    markets = open_markets(plan, supplied)
    market = _longest(markets)
    training = Training(cut_windows(scheme, market), market.stop, plan.rank_by)
    points = blind_points(plan)
    purpose = f"walkforward {scheme.train} {scheme.test}{' anchored' * scheme.anchored}"
    with open_runner(plan, markets, running, purpose) as runner:
        picks = pick_winners(plan, points, training, runner)

    won, place = np.unique(picks["point"], return_inverse=True)
    batch = batch_of(plan, points[won])
    rows = [
        int(at * plan.seeds + pick["seed"]) if pick["merit"] > -np.inf else None
        for at, pick in zip(place, picks, strict=True)
    ]
    names = list(dict.fromkeys(("trades", "return_pct", "sharpe", plan.rank_by)))
    winners = replay(batch, rows, markets, training, names)
    legs = join(market, training, winners)
    ledger = record(market.tape, legs)

    folds = []
    tests = _test_figures(ledger, training.windows)
    for window, winner, test in zip(training.windows, winners, tests, strict=True):
        chosen = batch.values(winner.row) if winner else None
        folds.append(Fold(window, chosen, winner.figures if winner else dict.fromkeys(names), test))
    market = replace(market, settings=legs[-1].settings)
    figures, luck = statistics_of(market, ledger), judge(market, legs, ledger)
    efficiency = _efficiency_pct(ledger, training.windows, winners)
    return WalkForward(plan, scheme, market, folds, legs, ledger, figures, luck, efficiency)


def _longest(markets: Markets) -> Market:
    if len({market.stop - market.start for market in markets.opened}) > 1:
        raise SettingsError("Trading must begin on one bar, whatever learn_from is: set start.")
    return max(markets.opened, key=lambda market: market.stop)


def _test_figures(ledger: Ledger, windows: Sequence[Window]) -> list[dict[str, Any]]:
    """Profit is marked to market at the edges, and a trade counts where it opens."""
    equity, returns = np.r_[ledger.deposit, ledger.equity], bar_returns(ledger)
    figures = []
    for _, start, stop in windows:
        first, last = start - ledger.start, stop - ledger.start
        before, profit = equity[first].item(), (equity[last] - equity[first]).item()
        own, sums = returns[first:last], Sums(ledger.tape, ledger.accounts, start, stop)
        with np.errstate(all="ignore"):
            sharpe = sums.sharpe(own.sum(), np.square(own).sum()).item()
        entries = ledger.trades["entry_bar"].searchsorted([start, stop])
        figures.append(
            {
                "trades": int(entries[1] - entries[0]),
                "net_profit": profit,
                "return_pct": 100 * profit / before if before > 0 else None,
                "sharpe": sharpe if np.isfinite(sharpe) else None,
            }
        )
    return figures


def _efficiency_pct(
    ledger: Ledger, windows: Sequence[Window], winners: Sequence[Winner | None]
) -> float | None:
    """What the test windows earned, over what they would have at their winners' training pace."""
    earned = promised = 0.0
    returns, changes = bar_returns(ledger), np.diff(ledger.equity, prepend=ledger.deposit)
    for (train_start, start, stop), winner in zip(windows, winners, strict=True):
        if winner:
            # Training is at a fixed size, so take out the growth of a size that follows equity.
            rows = slice(start - ledger.start, stop - ledger.start)
            fixed = winner.settings.lots is not None
            earned += changes[rows].sum() / ledger.deposit if fixed else returns[rows].sum()
            promised += winner.figures["return_pct"] / 100 * (stop - start) / (start - train_start)
    return float(100 * earned / promised) if promised > 0 else None
