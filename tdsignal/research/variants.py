"""The same run with other seeds and later learning starts: how much of a result is an accident?"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker import make_rules, statistics, trade
from tdsignal.learner.run import Votes
from tdsignal.research.engine import vote
from tdsignal.research.market import Market
from tdsignal.settings.batch import Batch

SEEDS = 8
LATER_STARTS = 4  # each with two seeds
LONG_RUN = 250_000  # bars, past which half as many starts are tried, as each needs its own critic
MAX_START_DELAY = 500  # bars, where nothing is learnt before trading begins
MOST_STEPS, SHORTEST_STEP = 2_000, 4  # at which the other runs' equity is noted


class Variants(NamedTuple):
    """Runs that differ in one way, but for those that diverged."""

    return_pct: NDArray[np.float64]
    profits: NDArray[np.float64]  # [run, step]: the change in equity over each `step_bars` bars


def step_bars(market: Market) -> int:
    return max(-(-(market.stop - market.start) // MOST_STEPS), SHORTEST_STEP)


def other_seeds(market: Market) -> Batch:
    """The run's own seed comes first."""
    return Batch.of(market.settings, seed=range(market.settings.seed, market.settings.seed + SEEDS))


def later_starts(market: Market) -> Variants | None:
    """Learning starts spread over the untraded bars, or over the first few traded ones."""
    reach = max(market.start, min(MAX_START_DELAY, len(market.bars) // 12))
    count = LATER_STARTS if len(market.bars) <= LONG_RUN else LATER_STARTS // 2
    delays = sorted({reach * (step + 1) // count for step in range(count)} - {0})
    if not delays:
        return None
    seeds = [market.settings.seed, market.settings.seed + 1] * len(delays)
    starts = [market.bars.stamp(delay) for delay in delays for _ in range(2)]
    (done,) = vote(market, Batch.of(market.settings, seed=seeds, learn_from=starts))
    return traded(market, done)


def growth_share(return_pct: float, others: Variants) -> float | None:
    """The others' median growth over this one, in logarithms, as a share compounds."""
    own, usual = np.log1p(np.maximum([return_pct, np.median(others.return_pct)], -99.99) / 100)
    return float(usual / own) if own > 0 else None


def traded(market: Market, done: Votes) -> Variants | None:
    sound, span = np.flatnonzero(done.healthy_bars == market.stop), (market.start, market.stop)
    if not len(sound):
        return None
    rules = make_rules(market.tape, Batch(market.settings, size=len(sound)))
    edges = range(market.start, market.stop, step_bars(market))[1:]
    tally = trade(market.tape, rules, done.votes, sound, *span, edges, detailed=False)
    returns = statistics(market.tape, tally.accounts, *span, ["return_pct"])["return_pct"]
    return Variants(returns, tally.blocks["change"].copy())
