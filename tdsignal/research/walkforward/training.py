"""Score every configuration on every training window, in one run over the bars.

Learners are online, so a vote owes nothing to later bars. Each configuration trades one
fixed-size account, whose sums are cut at the windows' edges and added up for each window.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tdsignal.broker import statistics
from tdsignal.broker.records import ACCOUNT, LONG, LOST, WON
from tdsignal.broker.sums import Column
from tdsignal.learner.pipeline import Records
from tdsignal.research.engine import Span, evaluate
from tdsignal.research.market import Market
from tdsignal.research.walkforward.windows import Window
from tdsignal.settings.batch import Batch

# The statistics that follow from sums over blocks. A drawdown, for one, does not.
RANKABLE = (
    "sharpe",
    "sortino",
    "net_profit",
    "return_pct",
    "profit_factor",
    "win_rate_pct",
    "expected_payoff",
    "gross_profit",
    "gross_loss",
    "final_equity",
    "wins",
)
BLOCKS_AT_ONCE = 250_000
_SUMS = ("returns", "squares", "downside", "trades")
_ACCOUNT = np.dtype([(n, ACCOUNT[n]) for n in (*_SUMS, "deposit", "balance", "outcomes", "gross")])


@dataclass(frozen=True)
class Training:
    """Measures a batch for the sweep's runner."""

    windows: Sequence[Window]
    stop: int  # of the market whose rows those are. Others may have fewer bars to learn from.
    rank_by: str

    def windows_in(self, market: Market) -> list[Window]:
        shift = market.stop - self.stop
        return [Window(a + shift, b + shift, c + shift) for a, b, c in self.windows]

    def span(self, market: Market) -> Span:
        """It ends a bar after the last training window, so that the closing trade is in none."""
        windows = self.windows_in(market)
        edges = {row for window in windows for row in window[:2]} - {market.start}
        return Span(market.start, windows[-1].test_start + 1, sorted(edges), fixed_size=True)

    def figures(
        self, market: Market, blocks: Records, deposits: Column, names: Sequence[str]
    ) -> Iterator[dict[str, Column]]:
        """For each window, the named statistics of each row, and its `side` at the last close."""
        windows = self.windows_in(market)
        bounds = [market.start, *self.span(market).edges]
        firsts, stops, _ = np.searchsorted(bounds, windows).T

        def total(name: str) -> Column:
            running = np.zeros((len(blocks), len(bounds)), blocks.dtype[name])
            np.cumsum(blocks[name][:, :-1], axis=1, out=running[:, 1:])
            return np.transpose(running[:, stops] - running[:, firsts])

        accounts = np.zeros((len(windows), len(blocks)), _ACCOUNT)
        for name in _SUMS:
            accounts[name] = total(name)
        accounts["deposit"], accounts["balance"] = deposits, deposits + total("change")
        accounts["outcomes"][..., LONG, WON] = total("wins")
        accounts["gross"][..., WON] = total("gross_profit")
        accounts["gross"][..., LOST] = -total("gross_loss")
        sides = blocks["side"][:, stops - 1].T
        for (start, stop, _), sums, side in zip(windows, accounts, sides, strict=True):
            yield statistics(market.tape, sums, start, stop, names) | {"side": side}

    def __call__(self, market: Market, number: int, batch: Batch) -> Records:
        """Each row's rank_by and trades in each window; NaN once its learner has diverged."""
        names, span = (self.rank_by, "trades"), self.span(market)
        scores = np.empty(batch.size, [(name, np.float32, (len(self.windows),)) for name in names])
        test_starts = [window.test_start for window in self.windows_in(market)]
        step = BLOCKS_AT_ONCE // (len(span.edges) + 1)
        for rows in (slice(first, first + step) for first in range(0, batch.size, step)):
            some = batch.take(rows)
            (outcome,) = evaluate(market, some, [span])
            figures = list(self.figures(market, outcome.blocks, some.column("deposit"), names))
            sound = outcome.healthy_bars[:, None] >= test_starts
            for name in names:
                by_window = np.column_stack([columns[name] for columns in figures])
                scores[name][rows] = np.where(sound, by_window, np.nan)
        return scores
