"""One configuration in full, beside the same one with other seeds and learning starts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker import Ledger, Leg, make_rules, record, statistics, trade
from tdsignal.errors import SettingsError
from tdsignal.learner.pipeline import Records
from tdsignal.learner.run import new_journal
from tdsignal.research.engine import vote
from tdsignal.research.luck import Luck, judge
from tdsignal.research.market import Market
from tdsignal.settings.batch import Batch

SEEDS = 8
LATER_STARTS = 4  # each with two seeds; with SEEDS they fill a pack's lanes
MAX_START_DELAY = 500  # bars, where nothing is learnt before trading begins


class Learnt(NamedTuple):
    """What the learner saw on each bar of the market, and its tables after the last."""

    journal: Records  # state, projected, value, td_error, p_buy, p_hold, p_sell
    transitions: NDArray[np.float32]  # [state, next state], counts
    q_v: NDArray[np.float32]  # [state]
    q_sa: NDArray[np.float32]  # [state, action]


class Variants(NamedTuple):
    """The run itself in row 0, then other seeds, then later learning starts. None diverged."""

    votes: list[NDArray[np.float32]]
    later_start: NDArray[np.bool_]
    return_pct: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Backtest:
    market: Market
    votes: NDArray[np.float32]  # for each bar of the market, from learn_from on
    ledger: Ledger
    statistics: dict[str, Any]  # None where undefined
    learnt: Learnt | None  # None, like variants, where signals replace the learner
    variants: Variants | None

    @cached_property
    def luck(self) -> Luck:
        return judge(self.market, _legs(self.market, self.votes), self.ledger)


def _legs(market: Market, votes: NDArray[np.float32]) -> list[Leg]:
    return [Leg(market.settings, votes, market.start, market.stop)]


def run_backtest(market: Market) -> Backtest:
    learnt = variants = None
    if market.signals is None:
        learnt, variants = _learn(market)
        votes = variants.votes[0]
    else:
        votes = market.signals
    ledger = record(market.tape, _legs(market, votes))
    return Backtest(market, votes, ledger, statistics_of(market, ledger), learnt, variants)


def statistics_of(market: Market, ledger: Ledger) -> dict[str, Any]:
    columns = statistics(market.tape, ledger.accounts, ledger.start, ledger.stop)
    return {name: None if np.isnan(c[0]) else c[0].item() for name, c in columns.items()}


def _variations(market: Market) -> Batch:
    """Learning starts spread over the untraded bars, or over the first few traded ones."""
    seed, bars = market.settings.seed, market.bars
    reach = max(market.start, min(MAX_START_DELAY, len(bars) // 12))
    delays = [reach * (step + 1) // LATER_STARTS for step in range(LATER_STARTS)]
    rows = [(seed + extra, 0) for extra in range(SEEDS)]
    rows += [(seed + extra, delay) for delay in sorted(set(delays) - {0}) for extra in range(2)]
    starts = [bars.stamp(delay) for _, delay in rows]
    return Batch.of(market.settings, seed=[seed for seed, _ in rows], learn_from=starts)


def _learn(market: Market) -> tuple[Learnt, Variants]:
    batch, journal = _variations(market), new_journal(market.stop)
    (done,) = vote(market, batch, journal)
    if (sound := int(done.healthy_bars[0])) < market.stop:
        raise SettingsError(
            f"The learner diverged at {market.bars.stamp(sound)}, so it is not traded. "
            "Lower learning_rate, or alpha, gamma or trace_decay."
        )
    assert done.critic is not None
    tables = (done.critic["counts"], done.critic["q_v"][..., 0], done.critic["q_sa"][..., 0])

    kept = np.flatnonzero(done.healthy_bars == market.stop)
    span = (market.start, market.stop)
    rules = make_rules(market.tape, Batch(market.settings, size=len(kept)))
    accounts = trade(market.tape, rules, done.votes, kept, *span).accounts
    returns = statistics(market.tape, accounts, *span, ["return_pct"])["return_pct"]
    variants = Variants([done.votes[row] for row in kept], done.rows[kept] >= SEEDS, returns)
    return Learnt(journal, *tables), variants
