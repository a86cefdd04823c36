"""The one engine: learners vote and accounts trade, for any number of configurations."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker import SIDE_COST_SETTINGS, make_rules, side_cost, trade
from tdsignal.errors import DataError
from tdsignal.learner.pipeline import Records
from tdsignal.learner.relevance import LEARNER_SETTINGS
from tdsignal.learner.run import Costs, Votes, learn, sharing_order
from tdsignal.research.market import Market
from tdsignal.settings.batch import Batch

# Rows that agree on these share their votes. Sorted by them, rows also pack best.
VOTE_SETTINGS = tuple(dict.fromkeys((*sharing_order(SIDE_COST_SETTINGS), *LEARNER_SETTINGS)))


class Span(NamedTuple):
    """Rows [start, stop) traded as one account, with sums kept for the blocks between `edges`."""

    start: int
    stop: int
    edges: Sequence[int] = ()
    fixed_size: bool = False


class Outcome(NamedTuple):
    """One span's running sums, a row for each configuration."""

    accounts: Records
    blocks: Records
    healthy_bars: NDArray[np.int64]  # a learner has diverged from this row on


def require_enough_bars(market: Market, batch: Batch) -> None:
    needed = 2 * int(batch.column("scale", int).max())
    if market.signals is None and len(market.bars) < needed:
        raise DataError(
            f"The learner needs {needed} bars (twice scale), and has {len(market.bars)}. "
            "Widen the dates or lower scale."
        )


def vote(market: Market, learners: Batch, journal: Records | None = None) -> Iterator[Votes]:
    """The votes of each row's learner, or the market's own signals if it has them."""
    require_enough_bars(market, learners)
    if market.signals is None:
        costs = Costs(partial(side_cost, market.tape), SIDE_COST_SETTINGS)
        yield from learn(learners, market.bars, costs, journal)
    else:
        for row in range(learners.size):
            yield Votes(np.array([row]), market.signals[None], np.array([market.stop]), None)


def evaluate(
    market: Market, batch: Batch, spans: Sequence[Span], detailed: bool = False
) -> list[Outcome]:
    """Trade every row over each span. `batch.base` has the instrument's defaults filled in."""
    firsts, learner_of = batch.classes(VOTE_SETTINGS if market.signals is None else ())
    rules = {s.fixed_size: make_rules(market.tape, batch, fixed_size=s.fixed_size) for s in spans}
    healthy_bars = np.empty(len(firsts), np.int64)
    outcomes: list[Outcome] = []

    for some in vote(market, batch.take(firsts)):
        healthy_bars[some.rows] = some.healthy_bars
        place = np.full(len(firsts), -1)
        place[some.rows] = np.arange(len(some.rows))
        rows = np.flatnonzero(place[learner_of] >= 0)
        source = place[learner_of[rows]]
        for number, (start, stop, edges, fixed_size) in enumerate(spans):
            own = rules[fixed_size][rows]
            tally = trade(
                market.tape, own, some.votes, source, start, stop, edges, detailed=detailed
            )
            if number == len(outcomes):
                accounts, blocks = (np.empty((batch.size, *a.shape[1:]), a.dtype) for a in tally)
                outcomes.append(Outcome(accounts, blocks, healthy_bars))
            outcomes[number].accounts[rows], outcomes[number].blocks[rows] = tally
    return [outcome._replace(healthy_bars=healthy_bars[learner_of]) for outcome in outcomes]
