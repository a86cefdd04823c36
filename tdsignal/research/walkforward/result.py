"""What a walk-forward found: its folds, the joined run, and how steady its choices were."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from tdsignal.broker import Ledger, Leg
from tdsignal.research.luck import Luck
from tdsignal.research.market import Market
from tdsignal.research.sweep.plan import Plan
from tdsignal.research.walkforward.windows import Scheme, Window


class Fold(NamedTuple):
    """Figures are by the names of statistics, and None where undefined."""

    window: Window
    chosen: dict[str, Any] | None  # the swept settings; None where none qualified
    train: dict[str, Any]  # the winner's trades, return_pct, sharpe and rank_by, at a fixed size
    test: dict[str, Any]  # the joined account's trades, net_profit, return_pct and sharpe


class Steadiness(NamedTuple):
    """One swept setting, over the folds that had a winner."""

    name: str
    usual: Any  # the value chosen most often
    usual_pct: float
    changes: int


@dataclass(frozen=True, eq=False)
class WalkForward:
    plan: Plan
    scheme: Scheme
    market: Market  # with the latest fold's settings
    folds: list[Fold]
    legs: list[Leg]
    ledger: Ledger  # the test windows as one account, which the next three describe
    statistics: dict[str, Any]
    luck: Luck
    efficiency_pct: float | None  # its return for each bar, over the winners' in training

    @property
    def _choices(self) -> list[dict[str, Any]]:
        """Seeds that are ranked together are no choice."""
        picked = [fold.chosen for fold in self.folds if fold.chosen is not None]
        return [{name: chosen[name] for name in self.plan.searched} for chosen in picked]

    @property
    def steadiness(self) -> list[Steadiness]:
        found = []
        for name in self.plan.searched if self._choices else ():
            values = [chosen[name] for chosen in self._choices]
            ((usual, times),) = Counter(values).most_common(1)
            changes = sum(value != later for value, later in pairwise(values))
            found.append(Steadiness(name, usual, 100 * times / len(values), changes))
        return found

    def summary(self) -> dict[str, Any]:
        """The walk-forward's own figures, flat and ready for JSON."""
        kept = [chosen == later for chosen, later in pairwise(self._choices)]
        return {
            "configs": self.plan.configs,
            "rank_by": self.plan.rank_by,
            "train": str(self.scheme.train),
            "test": str(self.scheme.test),
            "anchored": self.scheme.anchored,
            "folds": len(self.folds),
            "profitable_folds": sum(fold.test["net_profit"] > 0 for fold in self.folds),
            "idle_folds": len(self.folds) - len(self._choices),
            "efficiency_pct": self.efficiency_pct,
            "switches": kept.count(False),
            "stability_pct": 100 * sum(kept) / len(kept) if kept else None,
        }
