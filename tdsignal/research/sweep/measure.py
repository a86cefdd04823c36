"""What a sweep keeps of each configuration: a narrow record, so that millions fit in memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker import needs_detail, statistics
from tdsignal.learner.pipeline import Records
from tdsignal.research.engine import Outcome, Span, evaluate
from tdsignal.research.luck import BLOCKS, shuffled
from tdsignal.research.market import Market
from tdsignal.settings.batch import Batch

LARGEST_SUM = 1e20  # a spike in the prices must not overflow single precision
HEADLINE = (
    *("bars", "trades", "net_profit", "return_pct"),
    *("sharpe", "max_drawdown_pct", "profit_factor", "win_rate_pct"),
)


@dataclass(frozen=True)
class Figures:
    """The named statistics up to each market's holdout, NaN where the learner diverged."""

    names: tuple[str, ...]
    cuts: list[int]
    in_full: bool = True  # with the holdout's figures, and what the tests of luck need

    def __call__(self, market: Market, number: int, batch: Batch) -> Records:
        start, cut = market.start, self.cuts[number]
        edges = [start + (cut - start) * block // BLOCKS for block in range(1, BLOCKS)]
        spans = [Span(start, cut, edges if self.in_full else ())]
        if self.in_full and cut < market.stop:
            spans.append(Span(cut, market.stop))
        outcomes = evaluate(market, batch, spans, needs_detail(market.tape, self.names))

        columns: dict[str, NDArray[Any]] = {}
        for prefix, span, outcome in zip(("", "holdout_"), spans, outcomes, strict=False):
            columns |= {prefix + name: c for name, c in self._of(market, span, outcome).items()}
        if self.in_full:
            columns["fingerprint"] = outcomes[0].accounts["fingerprint"]
            sound = outcomes[0].healthy_bars[:, None] >= cut
            for name in ("returns", "squares"):
                sums = outcomes[0].blocks[name].clip(-LARGEST_SUM, LARGEST_SUM) * sound
                columns[f"block_{name}"] = sums.astype(np.float32)
        records = np.empty(batch.size, [(n, c.dtype, c.shape[1:]) for n, c in columns.items()])
        for name, column in columns.items():
            records[name] = column
        return records

    def _of(self, market: Market, span: Span, outcome: Outcome) -> dict[str, NDArray[Any]]:
        figures = statistics(market.tape, outcome.accounts, span.start, span.stop, self.names)
        sound = outcome.healthy_bars >= span.stop
        return {name: np.where(sound, column, np.nan) for name, column in figures.items()}


@dataclass(frozen=True)
class Shuffles:
    """The markets with their ranked bars in the order of one permutation."""

    cuts: list[int]
    search_seed: int

    def __call__(self, markets: list[Market], permutation: int) -> list[Market]:
        series, starts = [m.bars for m in markets], [m.start for m in markets]
        mixed = shuffled(series, starts, self.cuts, (self.search_seed << 32) + permutation)
        return [market.with_bars(bars) for market, bars in zip(markets, mixed, strict=True)]
