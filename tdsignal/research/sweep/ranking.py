"""Rank settings by the median of their seeds, and find which settings mattered."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker import STATISTICS
from tdsignal.research.sweep.plan import Plan
from tdsignal.research.sweep.runner import Measured
from tdsignal.settings import plain
from tdsignal.settings.batch import Batch, Rows

STATUSES = ("ranked", "too few trades", "undefined", "diverged")
RANKED, TOO_FEW_TRADES, UNDEFINED, DIVERGED = range(4)
MAX_EFFECT_GROUPS = 12

Figures = NDArray[np.float64]


class Standing(NamedTuple):
    """For each setting, with its seeds pooled."""

    median: Figures  # of rank_by; NaN where that is undefined
    status: NDArray[np.int8]
    merit: Figures  # higher is better, and -inf unless ranked


class Ranking(NamedTuple):
    standing: Standing
    settings: Rows  # best first
    rows: Rows  # best setting first, and each setting's median seed before its others

    def unranked(self) -> dict[str, int]:
        """How many settings could not be ranked, by reason."""
        counts = np.bincount(self.standing.status).tolist()
        return {STATUSES[status]: n for status, n in enumerate(counts) if n and status != RANKED}


class Effect(NamedTuple):
    """How the ranked settings' median varies along one axis."""

    name: str
    share: float  # of its variance that this axis alone explains
    labels: list[str]  # the axis's values, or runs of them where there are many
    means: Figures
    groups: Rows  # each setting's place in `labels`


def _merits(plan: Plan, figures: Figures) -> Figures:
    """[setting, seed], with higher better and an undefined figure worst."""
    merits = figures.reshape(-1, plan.seeds) * STATISTICS[plan.rank_by].better
    return np.where(np.isnan(merits), -np.inf, merits)


def standing(plan: Plan, figures: Figures, trades: Figures) -> Standing:
    """From each row's rank_by and its number of trades, which is NaN where it diverged."""
    merit, trades = np.median(_merits(plan, figures), axis=1), trades.reshape(-1, plan.seeds)
    status = np.select(
        [
            np.isnan(trades).mean(axis=1) >= 0.5,
            np.median(np.nan_to_num(trades), axis=1) < plan.min_trades,
            np.isinf(merit),
        ],
        [DIVERGED, TOO_FEW_TRADES, UNDEFINED],
        RANKED,
    ).astype(np.int8)
    median = np.where(np.isinf(merit), np.nan, merit * STATISTICS[plan.rank_by].better)
    return Standing(median, status, np.where(status == RANKED, merit, -np.inf))


def rank(plan: Plan, measured: Measured) -> Ranking:
    figures, trades = measured.column(plan.rank_by), measured.column("trades")
    pooled = standing(plan, figures, trades)
    better = STATISTICS[plan.rank_by].better
    settings = np.lexsort((-better * pooled.median, pooled.status))

    diverged = np.isnan(trades).reshape(-1, plan.seeds)
    seeds = np.lexsort((-_merits(plan, figures), diverged), axis=1)
    middle = plan.seeds // 2  # of two middle seeds, the worse
    seeds[:, : middle + 1] = np.roll(seeds[:, : middle + 1], 1, axis=1)
    rows = (settings[:, None] * plan.seeds + seeds[settings]).ravel()
    return Ranking(pooled, settings, rows)


def effects(plan: Plan, batch: Batch, pooled: Standing) -> list[Effect]:
    """The axis that explains most comes first."""
    ranked = pooled.status == RANKED
    figures = pooled.median[ranked]
    found = []
    for name, (values, _) in plan.searched.items():
        width = -(-len(values) // MAX_EFFECT_GROUPS)
        runs = [values[first : first + width] for first in range(0, len(values), width)]
        groups = batch.axes[name].picks[:: plan.seeds] // width
        counts = np.bincount(groups[ranked], minlength=len(runs))
        sums = np.bincount(groups[ranked], figures, len(runs))
        means = np.divide(sums, counts, out=np.full(len(runs), np.nan), where=counts > 0)
        varied = len(figures) > 1 and np.ptp(figures) > 0
        share = float(means[groups[ranked]].var() / figures.var()) if varied else 0.0
        labels = [" to ".join(_label(v) for v in dict.fromkeys((r[0], r[-1]))) for r in runs]
        found.append(Effect(name, share, labels, means, groups.astype(np.intp)))
    return sorted(found, key=lambda effect: -effect.share)


def _label(value: object) -> str:
    return "none" if value is None else str(plain(value))
