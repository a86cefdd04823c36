"""Run many learners over the same bars."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsignal.jit.width import LANES
from tdsignal.learner import layout
from tdsignal.learner.packing import pack
from tdsignal.learner.pipeline import Records, run_packs
from tdsignal.learner.states import NO_STATE
from tdsignal.market.bars import Bars, Prices
from tdsignal.settings import Settings
from tdsignal.settings.batch import Batch, Rows

VOTES_AT_ONCE = 2**20  # so that the broker finds them still in the cache


class Costs(NamedTuple):
    """One side's cost on each bar, in price units, and the settings that it depends on."""

    of: Callable[[Settings], Prices]
    settings: Sequence[str]


class Votes(NamedTuple):
    """Some of a batch's learners. `votes` is overwritten by the next ones."""

    rows: Rows
    votes: NDArray[np.float32]  # [len(rows), bars], from -100 to 100
    healthy_bars: NDArray[np.int64]  # fewer than the bars where the learner diverged
    critic: Records | None  # the first row's, at the last bar, in lane 0


def new_journal(bars: int) -> Records:
    """Room for one learner's state, value and odds on each bar. It holds until it has begun."""
    journal = np.zeros(bars, layout.JOURNAL)
    journal["state"] = journal["projected"] = NO_STATE
    journal["p_hold"] = 1
    return journal


def sharing_order(costs: Sequence[str]) -> tuple[str, ...]:
    """Rows sorted by these settings fill the fewest packs and critics."""
    return (*layout.PACK_SETTINGS, *costs, *layout.CRITIC_SETTINGS, "policy")


def learn(
    batch: Batch, bars: Bars, costs: Costs, journal: Records | None = None
) -> Iterator[Votes]:
    """Every row's votes, some rows at a time. A journal needs a batch of one pack."""
    journal = new_journal(0) if journal is None else journal
    at_once = min(max(VOTES_AT_ONCE // (LANES * len(bars)), 1), -(-batch.size // LANES))
    votes = np.empty((min(at_once * LANES, batch.size), len(bars)), np.float32)
    cost_rows, cost_kinds = batch.classes(costs.settings)
    in_table, cost_table = None, np.empty((0, 0))

    for rows in batch.groups(layout.PACK_SETTINGS):
        shared = sharing_order(costs.settings)
        # Only the article's listing visits other cells when it is off-policy.
        article = batch.settings(rows[0]).preset == "article"
        kinds = batch.take(rows).classes(shared if article else shared[:-1])[1]
        order = np.argsort(kinds, kind="stable")
        rows = rows[order]
        design, packs, critics, scratch, critic_rows = pack(batch.take(rows), kinds[order], bars)

        for first in range(0, len(packs), at_once):
            some = packs[first : first + at_once]
            theirs = slice(some["first_critic"][0], some["end_critic"][-1])
            needed = cost_kinds[rows[critic_rows[theirs]]]
            wanted = sorted(set(needed.tolist()))
            if wanted != in_table:
                in_table = wanted
                cost_table = np.stack([costs.of(batch.settings(cost_rows[k])) for k in wanted])
            critics["cost_row"][theirs] = np.searchsorted(wanted, needed)
            run_packs(design, some, critics, scratch, bars.close, cost_table, votes, journal)
            done = rows[first * LANES : (first + at_once) * LANES]
            healthy_bars = some["healthy_bars"].ravel()[: len(done)]
            yield Votes(done, votes[: len(done)], healthy_bars, critics[theirs.start])
