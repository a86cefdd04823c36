"""Cut a batch into tasks. The cut depends on the batch alone, never on who will run it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tdsignal.jit.width import LANES
from tdsignal.research.engine import VOTE_SETTINGS, require_enough_bars
from tdsignal.research.sweep.markets import Markets
from tdsignal.research.sweep.sharing import distinct
from tdsignal.settings.batch import Axis, Batch, Rows

# Work is counted in bars traded by one account.
PACK_WORK = 3 * LANES  # a pack of learners, for each bar
TASK_WORK = 40_000_000  # about a fifth of a second
MIN_TASKS = 16  # a small sweep is cut finer, so that every core gets some
ACCOUNTS_PER_PACK = 10 * PACK_WORK  # a pack is learnt anew for no fewer accounts than this
MAX_TASK_ROWS = 8192


class Task(NamedTuple):
    market: int
    rows: Rows  # of the batch
    first: int  # where its results go among the distinct ones


def cut(batch: Batch, markets: Markets) -> tuple[list[Task], Rows]:
    """The tasks, and each row's place among their results."""
    numbers, place = markets.numbers(batch), np.empty(batch.size, np.intp)
    tasks: list[Task] = []
    done = 0
    for rows in batch.groups(markets.names):
        number = int(numbers[rows[0]])
        market, own_signals = markets.opened[number], markets.opened[number].signals is not None
        here = on_market(batch, markets, Task(number, rows, 0))
        require_enough_bars(market, here)
        firsts, equals = distinct(here, own_signals)
        place[rows] = done + equals
        learners = here.take(firsts).classes(() if own_signals else VOTE_SETTINGS)[1]
        for first, stop in _pieces(learners, len(market.bars)):
            tasks.append(Task(number, rows[firsts[first:stop]], done + first))
        done += len(firsts)
    return tasks, place


def _pieces(learners: Rows, bars: int) -> Iterator[tuple[int, int]]:
    """Runs of rows that hold whole packs of learners, or a share of one pack's many accounts."""
    packs = np.r_[0, np.cumsum(np.diff(learners) != 0)] // LANES
    ends = np.cumsum(np.bincount(packs)).tolist()
    total = len(ends) * PACK_WORK + len(learners)
    budget = min(TASK_WORK // bars, total // MIN_TASKS, MAX_TASK_ROWS)
    most_rows = max(budget, ACCOUNTS_PER_PACK)
    first = learnt = 0
    for end in ends:
        learnt += PACK_WORK
        if learnt + end - first >= budget or end == ends[-1]:
            shares = max((end - first) // most_rows, 1)
            edges = [first + (end - first) * share // shares for share in range(shares + 1)]
            yield from pairwise(edges)
            first, learnt = end, 0


def on_market(batch: Batch, markets: Markets, task: Task) -> Batch:
    """A task's rows over its market's settings, holding only the values that they use."""
    axes = {}
    for name, (values, picks) in batch.take(task.rows).axes.items():
        if name in markets.names:
            continue
        if len(values) > len(picks):
            used, picks = np.unique(picks, return_inverse=True)
            values = [values[pick] for pick in used.tolist()]
        axes[name] = Axis(values, picks)
    return Batch(markets.opened[task.market].settings, axes, len(task.rows))
