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
from tdsignal.learner.layout import ARTICLE, BLOCK, BY_ADVANTAGE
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
            for slot in range(pack.end_critic - pack.first_critic):
                critic = view(critics)[pack.first_critic + slot]
                memory = (after(steps, slot * design.steps_kept), recent[slot])
                market = (close, costs[critic.cost_row])
                own, notes = (after(lessons, BLOCK), journal[:0]) if slot else (lessons, journal)
                _criticise(design, critic, memory, market, own, first, count, notes)
                if slot:
                    _merge(design, lessons, own, count, critic.mine)
            for which in range(design.networks):
                study(design, _network(design, scratch, which), lessons, count, which)
            _vote(design, pack, lessons, votes[number * LANES :], first, count, journal)


@inline
def _network(design: Record, scratch: Scratch, which: int) -> Network:
    outputs, units, links = view(scratch[1]), view(scratch[2]), view(scratch[3])
    return outputs[which], after(units, which * design.units), after(links, which * design.links)


@routine
def _criticise(
    design: Record,
    critic: Record,
    memory: tuple[Table, Recent],
    market: tuple[Prices, Prices],
    lessons: Table,
    first: int,
    count: int,
    journal: Records,
) -> None:
    """Take one critic through a block of bars, and write a lesson for each."""
    (steps, recent), (close, costs), article = memory, market, design.preset == ARTICLE
    for bar in range(first, first + count):
        previous, lesson = critic.state, lessons[bar - first]
        state, reward = observe(critic, close, bar)
        if state != NO_STATE:
            enter(critic, recent, state)
        if critic.states_seen < (critic.scale if article else 1):
            _write_blank(lesson)
            continue
        if article:
            value, td_error = teach_as_listed(critic, recent, lesson, close, bar)
        else:
            cost = costs[bar] / critic.volatility if critic.volatility > 0 else 0.0
            td_error = teach(design, critic, steps, lesson, previous, reward, cost)
            value = critic.q_v[state]
        if len(journal):
            entry = journal[bar]
            entry.state, entry.value, entry.td_error = state, lane(value, 0), lane(td_error, 0)
            entry.projected = critic.cell if article else likeliest_after(critic, state)


@inline
def _write_blank(lesson: Record) -> None:
    """A learner that has not begun learns nothing, and holds."""
    lesson.live = lesson.rate = 0.0
    for index in range(3):
        lesson.inputs[index] = lesson.target[index] = lesson.earlier_inputs[index] = 0.0


@routine
def _merge(design: Record, lessons: Table, others: Table, count: int, theirs: Lanes) -> None:
    """Take another critic's lanes of its lessons."""

    def merged(ours: Lanes, other: Lanes) -> Lanes:
        # A plain choice would compile to a masked store, which is slow on AMD processors.
        return where(theirs > 0.0, 0.0, ours) + where(theirs > 0.0, other, 0.0)

    for index in range(count):
        lesson, other = lessons[index], others[index]
        lesson.live, lesson.rate = merged(lesson.live, other.live), merged(lesson.rate, other.rate)
        for at in range(3):
            lesson.inputs[at] = merged(lesson.inputs[at], other.inputs[at])
            lesson.target[at] = merged(lesson.target[at], other.target[at])
        if design.label == BY_ADVANTAGE:
            ours, others_own = lesson.earlier_inputs, other.earlier_inputs
            for at in range(3):
                ours[at] = merged(ours[at], others_own[at])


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
        buyer = seller = lesson.target  # with no network, the table's choice is the answer
        if design.networks:
            buyer, seller = lesson.odds[0], lesson.odds[design.networks - 1]
        buys, sells = _most_probable(buyer)[0], _most_probable(seller)[1]
        if design.preset == ARTICLE:
            vote = where(buys, 100.0, 0.0) - where(sells, 100.0, 0.0)
        else:
            vote = where(buys, 100.0 * buyer[BUY], where(sells, -100.0 * seller[SELL], 0.0))
        finite = abs(buyer[BUY] + seller[BUY] + lesson.inputs[1]) < np.inf
        pack.healthy *= where(finite, 1.0, 0.0)
        healthy_bars += pack.healthy
        vote = where(lesson.live * pack.healthy > 0.0, vote, 0.0)
        for index in range(LANES):
            if index < len(votes):
                votes[index, np.uintp(bar)] = lane(vote, index)
        if len(journal) and lane(lesson.live, 0):
            entry = journal[bar]
            entry.p_buy = lane(0.5 * (buyer[BUY] + seller[BUY]), 0)
            entry.p_hold = lane(0.5 * (buyer[HOLD] + seller[HOLD]), 0)
            entry.p_sell = lane(0.5 * (buyer[SELL] + seller[SELL]), 0)
    for index in range(LANES):
        pack.healthy_bars[index] += int(lane(healthy_bars, index))
