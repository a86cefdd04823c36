"""From each fold's winner to the legs of one account."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker import Leg, make_rules, trade
from tdsignal.research.engine import vote
from tdsignal.research.market import Market
from tdsignal.research.sweep.markets import Markets
from tdsignal.research.sweep.tasks import Task, on_market
from tdsignal.research.walkforward.training import Training
from tdsignal.settings import Settings
from tdsignal.settings.batch import Batch


class Winner(NamedTuple):
    """A fold's configuration, as its training window left it."""

    row: int  # of the batch
    settings: Settings
    figures: dict[str, Any]  # on the training window; None where undefined
    side: int
    votes: NDArray[np.float32]  # that it acts on at each open of the test window, until it diverges


def replay(
    batch: Batch, rows: Sequence[int | None], markets: Markets, training: Training, names: list[str]
) -> list[Winner | None]:
    """Run the winners once more, keeping of each only what its folds need."""
    winners: list[Winner | None] = [None] * len(rows)
    distinct = np.array(sorted({row for row in rows if row is not None}), np.intp)
    numbers = markets.numbers(batch)[distinct]
    for number in sorted(set(numbers.tolist())):
        market, here = markets.opened[number], distinct[numbers == number]
        own = on_market(batch, markets, Task(number, here, 0))
        for fold, winner in _replay_on(market, own, here.tolist(), rows, training, names):
            winners[fold] = winner
    return winners


def _replay_on(
    market: Market,
    batch: Batch,
    its_rows: list[int],
    rows: Sequence[int | None],
    training: Training,
    names: list[str],
) -> Iterator[tuple[int, Winner]]:
    start, stop, edges, _ = training.span(market)
    windows = training.windows_in(market)
    for some in vote(market, batch):
        voters = batch.take(some.rows)
        rules = make_rules(market.tape, voters, fixed_size=True)
        sources = np.arange(voters.size)
        blocks = trade(market.tape, rules, some.votes, sources, start, stop, edges).blocks
        lanes = {its_rows[row]: lane for lane, row in enumerate(some.rows)}
        figures = training.figures(market, blocks, voters.column("deposit"), names)
        for fold, (row, window, columns) in enumerate(zip(rows, windows, figures, strict=True)):
            if row is None or (lane := lanes.get(row)) is None:
                continue
            settings = voters.settings(lane)
            opens = np.arange(window.test_start, min(window.test_stop, some.healthy_bars[lane] + 1))
            due = opens - 1 - settings.delay_bars
            votes = np.where(due >= start, some.votes[lane, np.maximum(due, 0)], np.float32(0))
            own = {n: None if np.isnan(v := columns[n][lane]) else v.item() for n in names}
            yield fold, Winner(row, settings, own, int(columns["side"][lane]), votes)


def join(market: Market, training: Training, winners: Sequence[Winner | None]) -> list[Leg]:
    """The account is flat where a fold has no winner, and after a winner has diverged."""
    votes = np.zeros(market.stop, np.float32)
    legs, in_charge = [], None
    for (_, start, stop), winner in zip(training.windows, winners, strict=True):
        if winner:
            until = start + len(winner.votes)
            votes[start - 1 : until - 1] = winner.votes
            # A winner that stays on carries on with its position and pending order.
            side = None if winner.row == in_charge else winner.side
            legs.append(Leg(replace(winner.settings, delay_bars=0), votes, start, until, side))
            start, in_charge = until, winner.row
        if start < stop:
            idle = legs[-1].settings if legs else replace(market.settings, delay_bars=0)
            legs.append(Leg(idle, votes, start, stop, 0))
            in_charge = None
    return legs
