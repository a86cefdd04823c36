"""The kernel that takes packs of lanes through every stage, a block of bars at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsignal.jit.compiler import inline, kernel, routine
from tdsignal.jit.lanes import Lanes, in_lanes, where
from tdsignal.jit.records import Record, Table, after, lane, view
from tdsignal.jit.width import LANES
from tdsignal.learner.article import teach_as_listed
from tdsignal.learner.grid import observe
from tdsignal.learner.layout import ARTICLE, BLOCK
from tdsignal.learner.markov import Recent, enter, likeliest_after
from tdsignal.learner.network import Network, initialise, study
from tdsignal.learner.states import BUY, HOLD, NO_STATE, SELL
from tdsignal.learner.teacher import teach
from tdsignal.market.bars import Prices

Records = NDArray[Any]
Scratch = tuple[Records, Records, Records, Records, Records, Recent]


@kernel
def run_packs(
    designs: Records,
    packs: Records,
    critics: Records,
    scratch: Scratch,
    close: Prices,
    costs: Prices,
    votes: NDArray[np.float32],
    journal: Records,
) -> None:
    """Fill votes[pack * LANES + lane, bar], and the first lane's journal if that is not empty."""
    design = view(designs)[0]
    lessons, steps, recent = view(scratch[0]), view(scratch[4]), scratch[5]
    for number in range(len(packs)):
        pack = view(packs)[number]
        for which in range(design.networks):
            initialise(design, _network(design, scratch, which), pack)
        for first in range(0, len(close), BLOCK):
            count = min(BLOCK, len(close) - first)
            _clear(lessons, count)
            for slot in range(pack.end_critic - pack.first_critic):
                critic = view(critics)[pack.first_critic + slot]
                own_steps, cost = after(steps, slot * design.steps_kept), costs[critic.cost_row]
                notes = journal[:0] if slot else journal
                _criticise(
                    design,
                    critic,
                    own_steps,
                    recent[slot],
                    lessons,
                    close,
                    cost,
                    first,
                    count,
                    notes,
                )
            for which in range(design.networks):
                study(design, _network(design, scratch, which), lessons, count, which)
            _vote(design, pack, lessons, votes[number * LANES :], first, count, journal)


@inline
def _network(design: Record, scratch: Scratch, which: int) -> Network:
    outputs, units, links = view(scratch[1]), view(scratch[2]), view(scratch[3])
    return outputs[which], after(units, which * design.units), after(links, which * design.links)


@inline
def _clear(lessons: Table, count: int) -> None:
    """A lane that no critic writes to has not begun: it learns nothing and holds."""
    for index in range(count):
        lesson = lessons[index]
        lesson.live, lesson.rate, lesson.sound = 0.0, 0.0, 1.0
        for field in range(3):
            lesson.inputs[field] = lesson.target[field] = 0.0


@routine
def _criticise(
    design: Record,
    critic: Record,
    steps: Table,
    recent: Recent,
    lessons: Table,
    close: Prices,
    costs: Prices,
    first: int,
    count: int,
    journal: Records,
) -> None:
    for bar in range(first, first + count):
        state, reward = observe(critic, close, bar)
        if state == NO_STATE:
            continue
        previous, lesson = critic.state, lessons[bar - first]
        enter(critic, recent, state)
        if design.preset != ARTICLE:
            cost = costs[bar] / critic.volatility if critic.volatility > 0 else 0.0
            td_error = teach(design, critic, steps, lesson, previous, reward, cost)
            value = critic.q_v[state]
        elif critic.states_seen >= critic.scale:
            value, td_error = teach_as_listed(critic, recent, lesson, close, bar)
        else:
            continue
        lesson.sound = where((critic.mine > 0.0) & ~(abs(value) < 1e30), 0.0, lesson.sound)
        if len(journal):
            entry = journal[bar]
            entry.state, entry.value, entry.td_error = state, lane(value, 0), lane(td_error, 0)
            entry.projected = (
                critic.cell if design.preset == ARTICLE else likeliest_after(critic, state)
            )


@inline
def _most_probable(odds: Table) -> tuple[Lanes, Lanes]:
    """Where buy is, and where sell is. Ties go to buy, then sell."""
    buys = (odds[BUY] >= odds[HOLD]) & (odds[BUY] >= odds[SELL])
    return buys, ~buys & (odds[SELL] >= odds[HOLD])


@routine
def _vote(
    design: Record,
    pack: Record,
    lessons: Table,
    votes: NDArray[np.float32],
    first: int,
    count: int,
    journal: Records,
) -> None:
    healthy_bars = in_lanes(0.0)
    for bar in range(first, first + count):
        lesson = lessons[bar - first]
        buyer, seller = lesson.odds[0], lesson.odds[max(design.networks - 1, 0)]
        buys, sells = _most_probable(buyer)[0], _most_probable(seller)[1]
        if design.preset == ARTICLE:
            vote = where(buys, 100.0, 0.0) - where(sells, 100.0, 0.0)
        else:
            vote = where(buys, 100.0 * buyer[BUY], where(sells, -100.0 * seller[SELL], 0.0))
        pack.healthy *= lesson.sound
        healthy_bars += pack.healthy
        vote = where(lesson.live * pack.healthy > 0.0, vote, 0.0)
        for index in range(LANES):
            votes[index, bar] = lane(vote, index)
        if len(journal) and lane(lesson.live, 0):
            entry = journal[bar]
            entry.p_buy = lane(0.5 * (buyer[BUY] + seller[BUY]), 0)
            entry.p_hold = lane(0.5 * (buyer[HOLD] + seller[HOLD]), 0)
            entry.p_sell = lane(0.5 * (buyer[SELL] + seller[SELL]), 0)
    for index in range(LANES):
        pack.healthy_bars[index] += int(lane(healthy_bars, index))
