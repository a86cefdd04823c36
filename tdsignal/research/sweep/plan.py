"""What a sweep file asks for, checked before any work begins."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tdsignal.broker import STATISTICS
from tdsignal.errors import SettingsError
from tdsignal.research.luck.verdict import FEWEST_TRADES
from tdsignal.research.sweep.values import Values, read_values
from tdsignal.settings import SPECS, Settings, resolve
from tdsignal.settings.entries import Entry
from tdsignal.settings.layers import BAR_SOURCES, SIZE_RULES, known_name
from tdsignal.settings.values import MOMENT, SWITCH, Kind, choice, number, whole

MAX_CONFIGS = 10_000_000
MAX_GUIDED_TRIALS = 10_000


def _holdout(value: Any) -> float | str:
    text = str(value).strip()
    if text.endswith("%"):
        return float(number(1, 90, suffix="%").read(text)) / 100
    return (
        float(number(0.01, 0.9).read(text)) if text.startswith(("0.", ".")) else MOMENT.read(value)
    )


def _statistic(value: Any) -> str:
    return known_name(value, [name for name, s in STATISTICS.items() if s.better], "rank_by")


OPTIONS = {
    "rank_by": Kind("NAME", "a statistic", _statistic),
    "min_trades": whole(0, 10**9),
    "pool_seeds": SWITCH,
    "search": choice("grid", "random", "optuna"),
    "trials": whole(1, MAX_CONFIGS),
    "search_seed": whole(0, 2**31 - 1),
    "holdout": Kind("SHARE", "a share from 1% to 90%, or the date on which it begins", _holdout),
}
PLAN_KEYS = ("sweep", "walkforward", *OPTIONS)


@dataclass(frozen=True)
class Plan:
    layers: tuple[Mapping[str, Any], ...]  # the fixed settings, lowest first
    axes: dict[str, Values]  # with seed last, so that a setting's seeds are neighbours
    rank_by: str = "sharpe"
    min_trades: int = FEWEST_TRADES
    pool_seeds: bool = True
    search: str = "grid"
    trials: int | None = None
    search_seed: int = 0
    holdout: float | str | None = None  # a share of the traded bars, or its first moment
    walkforward: Entry | None = None  # read by that command

    def settings(self, values: Mapping[str, Any]) -> Settings:
        """The configuration that takes these values on the axes."""
        return resolve(*self.layers, values)

    @property
    def seeds(self) -> int:
        """Rows that are ranked together as one setting. A search tries them all on each trial."""
        return len(self.axes["seed"].values) if self.pool_seeds and "seed" in self.axes else 1

    @property
    def searched(self) -> dict[str, Values]:
        return {name: v for name, v in self.axes.items() if name != "seed" or self.seeds == 1}

    @property
    def space(self) -> int:
        return math.prod(len(axis.values) for axis in self.searched.values())

    @property
    def configs(self) -> int:
        return min(self.space, self.trials or self.space) * self.seeds


def make_plan(layers: tuple[Mapping[str, Any], ...], entries: Mapping[str, Entry]) -> Plan:
    """`layers` are a file's settings and the caller's; `entries` are the PLAN_KEYS given."""
    options = {
        name: entry.read(name, OPTIONS[name])
        for name, entry in entries.items()
        if name in OPTIONS and entry.value not in ("", None)
    }
    sampled = options.get("search", "grid") != "grid"
    if "sweep" not in entries or not entries["sweep"].value:
        raise SettingsError("There is nothing to sweep. Add, say, `sweep: {policy: [on, off]}`.")
    swept = entries["sweep"].named(SPECS)
    # A setting given by flag beats the file's sweep of it, or of its rivals.
    pinned = set(layers[-1]) if entries["sweep"].path else set()
    pinned.update(*(rivals for rivals in (SIZE_RULES, BAR_SOURCES) if pinned & set(rivals)))
    names = sorted((name for name in swept if name not in pinned), key=lambda name: name == "seed")
    axes = {name: read_values(name, swept[name], sampled) for name in names}
    plan = Plan(layers, axes, walkforward=entries.get("walkforward"), **options)

    if sampled and not plan.trials:
        entries["search"].refuse(f"search: {plan.search} needs trials, such as `trials: 200`.")
    if plan.trials and not sampled:
        entries["trials"].refuse("A grid tries everything. Remove trials, or add `search: random`.")
    if plan.search == "optuna" and (plan.trials or 0) > MAX_GUIDED_TRIALS:
        entries["trials"].refuse(f"optuna takes up to {MAX_GUIDED_TRIALS:,} trials: use random.")
    if plan.configs > MAX_CONFIGS:
        entries["sweep"].refuse(
            f"That is {plan.configs:,} configurations, and the limit is {MAX_CONFIGS:,}. "
            "Take fewer steps, or use `search: random` with fewer trials."
        )
    # Settings that exclude each other show in the row with the most switched off.
    plan.settings({n: None if None in a.values else a.values[0] for n, a in axes.items()})
    return plan
