"""The markets that a plan trades: one for each choice of symbol, timeframe, dates and so on."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tdsignal.errors import SettingsError
from tdsignal.market.bars import Bars
from tdsignal.market.sources import load_bars
from tdsignal.research.market import MARKET_SETTINGS, Market, Supplied, open_market
from tdsignal.research.sweep.plan import Plan
from tdsignal.settings import names_in
from tdsignal.settings.batch import Batch, Rows
from tdsignal.settings.declared import BARS

MAX_MARKETS = 500
_SOURCE_SETTINGS = [name for name in names_in(BARS) if name not in ("start", "end", "learn_from")]


@dataclass(frozen=True)
class Markets:
    names: tuple[str, ...]  # the swept settings that tell them apart
    opened: list[Market]  # in grid order of those

    def numbers(self, batch: Batch) -> Rows:
        """Which market each row trades."""
        numbers = np.zeros(batch.size, np.intp)
        for values, picks in (batch.axes[name] for name in self.names):
            numbers = numbers * len(values) + picks
        return numbers


def open_markets(plan: Plan, supplied: Supplied) -> Markets:
    choices = {name: axis.values for name, axis in plan.axes.items() if name in MARKET_SETTINGS}
    if (count := math.prod(map(len, choices.values()))) > MAX_MARKETS:
        raise SettingsError(
            f"Sweeping {', '.join(choices)} makes {count:,} markets, and the limit is "
            f"{MAX_MARKETS}. List fewer values."
        )
    first_values = {name: axis.values[0] for name, axis in plan.axes.items()}
    series: dict[tuple[Any, ...], Bars] = {}
    opened = []
    for values in itertools.product(*choices.values()):
        settings = plan.settings(first_values | dict(zip(choices, values, strict=True)))
        source = tuple(getattr(settings, name) for name in _SOURCE_SETTINGS)
        if source not in series:
            series[source] = load_bars(settings, supplied.frame)
        opened.append(open_market(settings, supplied, series[source]))
    return Markets(tuple(choices), opened)
