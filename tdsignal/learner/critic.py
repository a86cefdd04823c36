"""Q_V and Q_SA: their one-step targets, their step size, and the action that they favour.

Q_V(s) is the discounted move expected after state s. Q_SA(s, p) is the worth of holding position
p there. Orders do not move the market, so every bar shows the reward of all three positions.
"""

import numpy as np

from tdsignal.jit.compiler import inline
from tdsignal.jit.lanes import Lanes, fma, in_lanes, larger, smaller, sqrt, where
from tdsignal.jit.records import Record
from tdsignal.learner.layout import CONSTANT, EXPECTED, OFF_POLICY, WEIGHTED
from tdsignal.learner.markov import probability
from tdsignal.learner.maths import Triple, get, one_hot, uniform
from tdsignal.learner.schedules import scheduled
from tdsignal.learner.states import BUY, HOLD, SELL, STATES

PRIOR_VISITS = 20.0  # the weight of the zero that each entry starts from

Exploration = tuple[Lanes, Lanes]  # whether the next position is drawn at random, and that draw


@inline
def explore(critic: Record) -> Exploration:
    draw = uniform(critic)
    epsilon = scheduled(critic, critic.epsilon_schedule, critic.epsilon)
    # Below epsilon the draw is still uniform, so its third picks the position.
    thirds = 3.0 * draw
    return draw < epsilon, where(thirds < epsilon, 1.0, where(thirds < 2.0 * epsilon, 0.0, -1.0))


@inline
def worth_after_switch(worths: Triple, held: float, taken: Lanes, cost: float) -> Lanes:
    """The worth of the position taken, less the cost of moving to it from the one held."""
    worth = where(taken > 0.0, worths[BUY], where(taken < 0.0, worths[SELL], worths[HOLD]))
    return fma(abs(taken - held), -cost, worth)


@inline
def greedy(worths: Triple, held: float, cost: float) -> tuple[Lanes, Lanes]:
    """The best position to take from the one held, and its worth after the switch."""
    long = worths[BUY] - cost * abs(1 - held)
    flat = worths[HOLD] - cost * abs(held)
    short = worths[SELL] - cost * abs(1 + held)
    long_or_flat = larger(long, flat)
    position = where(short > long_or_flat, -1.0, where(long > flat, 1.0, 0.0))
    return position, larger(short, long_or_flat)


@inline
def follow_policy(
    critic: Record, state: int, held: float, cost: float, exploration: Exploration
) -> tuple[Lanes, Lanes]:
    """The next position and its worth: epsilon-greedy for SARSA, greedy for Q-learning."""
    worths = get(critic.q_sa[state])
    best, best_worth = greedy(worths, held, cost)
    explores, drawn = exploration
    explores &= ~(critic.policy == OFF_POLICY)
    drawn_worth = worth_after_switch(worths, held, drawn, cost)
    return where(explores, drawn, best), where(explores, drawn_worth, best_worth)


@inline
def discount(critic: Record, state: int, next_state: int) -> Lanes:
    """Gamma, times the odds of this transition where `markov` is weighted."""
    if critic.markov == WEIGHTED:
        return critic.gamma * probability(critic, state, next_state)
    return critic.gamma


@inline
def expected_value_after(critic: Record, state: int) -> Lanes:
    total = in_lanes(0.0)
    for next_state in range(STATES):
        total = fma(critic.counts[state][next_state], critic.q_v[next_state], total)
    return total * (np.float32(1) / max(critic.row_totals[state], np.float32(1)))


@inline
def value_target(critic: Record, state: int, reward: Lanes, next_state: int) -> Lanes:
    """r + gamma * Q_V(s')"""
    if critic.markov == EXPECTED:
        return fma(critic.gamma, expected_value_after(critic, state), reward)
    return fma(discount(critic, state, next_state), critic.q_v[next_state], reward)


@inline
def position_targets(
    critic: Record, state: int, reward: float, next_state: int, cost: float, draw: Exploration
) -> Triple:
    """p * r + gamma * (Q_SA(s', p') - cost * |p' - p|), for each position p."""
    gamma = discount(critic, state, next_state)
    return (
        fma(gamma, follow_policy(critic, next_state, 1.0, cost, draw)[1], reward),
        gamma * follow_policy(critic, next_state, 0.0, cost, draw)[1],
        fma(gamma, follow_policy(critic, next_state, -1.0, cost, draw)[1], -reward),
    )


@inline
def visit(critic: Record, state: int) -> Lanes:
    """Count an update of this state, and give its step size: a plain mean, down to alpha."""
    critic.visits[state] += 1.0
    if critic.alpha_schedule == CONSTANT:
        return critic.alpha
    return larger(critic.alpha, 1.0 / (critic.visits[state] + PRIOR_VISITS))


@inline
def move_toward(critic: Record, state: int, value: Lanes, worths: Triple) -> None:
    """Q += a * (target - Q), in both tables."""
    step = visit(critic, state)
    critic.q_v[state] = fma(step, value - critic.q_v[state], critic.q_v[state])
    q_sa = critic.q_sa[state]
    for action in range(3):
        q_sa[action] = fma(step, worths[action] - q_sa[action], q_sa[action])


@inline
def certainty(critic: Record, state: int) -> Lanes:
    """One over the standard error of a table entry, as rewards have a variance of about one."""
    return sqrt(smaller(critic.visits[state] + 1.0, critic.memory))


@inline
def favoured_action(critic: Record, state: int, cost: float) -> Triple:
    """Buy or sell where that beats staying flat by its cost and `caution` standard errors."""
    long, flat, short = get(critic.q_sa[state])
    pays = (larger(long, short) - flat - cost) * certainty(critic, state) > critic.caution
    return one_hot(pays & (long >= short), pays & (short > long))
