"""The tests behind a verdict, and a result against what luck gives."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from tdsignal.report import words
from tdsignal.report.html.pieces import (
    Part,
    Span,
    columns,
    edges_over,
    histogram,
    mark,
    spans,
    tone,
)
from tdsignal.research.luck import Luck, SearchLuck
from tdsignal.research.luck.search import SIGNIFICANCE
from tdsignal.research.luck.sharpe import NORMAL
from tdsignal.research.luck.verdict import (
    COST_STRESS,
    FEWEST_TRADES,
    LEAST_START_SHARE,
    TIMING_LEVEL,
    p_text,
)
from tdsignal.research.variants import Variants


class Check(NamedTuple):
    label: str
    passed: bool | None  # None where there was nothing to test
    text: str


def _above_zero(label: str, name: str, value: float | None) -> list[Check]:
    return [] if value is None else [Check(label, value > 0, words.figure(name, value))]


def _timed(label: str, p_value: float | None) -> Check:
    label = f"{label}, at p < {TIMING_LEVEL}"
    if p_value is None:
        return Check(label, None, words.UNDEFINED)
    return Check(label, p_value < TIMING_LEVEL, p_text(p_value))


def checks(luck: Luck) -> list[Check]:
    """All pass where the verdict is `edge`, and only there."""
    pays = Check("Pays, with 95% confidence", None, words.UNDEFINED)
    if luck.sharpe_low is not None:
        passed = luck.sharpe_low > 0 and luck.net_profit > 0 and not luck.wiped_out
        pays = Check(pays.label, passed, f"Sharpe {luck.sharpe_low:.2f} to {luck.sharpe_high:.2f}")
    found = [
        pays,
        _timed("Timing beats chance", luck.shift_p_value),
        *_above_zero(f"Profits at {COST_STRESS}x the costs", "net_profit", luck.stressed_profit),
        *_above_zero("Profits outside the rollover", "net_profit", luck.profit_without_rollover),
    ]
    if (share := luck.start_share) is not None:
        text = f"{max(share, 0):.0%} as much"
        found.append(Check("Holds with a later start", share >= LEAST_START_SHARE, text))
    if not luck.trades:
        found = [Check(check.label, None, words.UNDEFINED) for check in found]
    enough = luck.trades >= FEWEST_TRADES
    return [Check(f"{FEWEST_TRADES} trades or more", enough, f"{luck.trades:,}"), *found]


def search_checks(luck: SearchLuck) -> list[Check]:
    deflated = Check("Beats the luckiest trial", None, words.UNDEFINED)
    if (odds := luck.deflated_sharpe) is not None:
        deflated = Check(deflated.label, odds >= 1 - SIGNIFICANCE, f"deflated Sharpe {odds:.3f}")
    found = [
        *checks(luck.best),
        deflated,
        _timed("Timing beats it too", luck.search_shift_p_value),
        *_above_zero("Profits in the holdout", "return_pct", luck.holdout_return_pct),
    ]
    if (p_value := luck.permutation_p_value) is not None:
        found.append(Check("Beats shuffled bars", p_value <= SIGNIFICANCE, p_text(p_value)))
    return found


def evidence(luck: Luck, sharpe: float | None, variants: dict[str, Variants]) -> Part:
    return {
        "lines": words.luck_lines(luck),
        "interval": _interval(luck, sharpe),
        "timing": _timing(luck),
        "variants": _variants(variants) if variants else None,
    }


def _interval(luck: Luck, sharpe: float | None) -> Part | None:
    if luck.sharpe_low is None or luck.sharpe_high is None or sharpe is None:
        return None
    return {
        "range": [luck.sharpe_low, luck.sharpe_high],
        "marks": [mark(f"this run {sharpe:.2f}", sharpe)],
    }


def _timing(luck: Luck) -> Part | None:
    if luck.timing_sharpe is None:
        return None
    marks = [mark(f"as traded {luck.timing_sharpe:.2f}", luck.timing_sharpe)]
    return histogram(luck.shifted_sharpes, ("Sharpe before costs and drift", "Shifts"), marks)


def _variants(variants: dict[str, Variants]) -> list[Span]:
    own = float(variants["seeds"].return_pct[0])
    rows = [("This run", f"{own:+,.1f}%", tone(own), 0.0, own)]
    for name, (returns, _) in variants.items():
        label = f"{'Seeds' if name == 'seeds' else 'Later starts'} ({len(returns)})"
        low, high = float(returns.min()), float(returns.max())
        rows.append((label, f"{low:+,.1f} to {high:+,.1f}%", name, low, high))
    return spans(rows)


def luckiest_trial(luck: SearchLuck) -> Part | None:
    """The odds of each Sharpe ratio for the best of this many trials, if none had any skill."""
    moments = luck.best.moments
    if moments is None or luck.luck_sharpe is None:
        return None
    sharpe, periods = moments[:2]
    annual = sqrt(luck.best.bars_per_year)
    error = annual / sqrt(periods)
    marks = [
        mark(f"the winner {sharpe * annual:.2f}", sharpe * annual),
        mark(f"expected by luck {luck.luck_sharpe:.2f}", luck.luck_sharpe, "muted"),
    ]
    reach = [error * NORMAL.inv_cdf(share ** (1 / luck.trials)) for share in (0.001, 0.999)]
    edges = edges_over(np.array(reach), marks)
    below = np.array([NORMAL.cdf(edge / error) for edge in edges]) ** luck.trials
    return columns(edges, 100 * np.diff(below), ("Sharpe ratio", "Odds, %"), marks)
