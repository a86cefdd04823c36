"""The Markov matrix: how often each state has followed each other."""

import numpy as np
from numpy.typing import NDArray

from tdsignal.jit.compiler import inline
from tdsignal.jit.records import Record
from tdsignal.learner.states import NO_STATE, STATES

Recent = NDArray[np.int8]  # a ring of the states in the window, and the two before it


@inline
def _count(critic: Record, state: int, next_state: int, change: int) -> None:
    critic.counts[state][next_state] += np.float32(change)
    critic.row_totals[state] += np.float32(change)


@inline
def state_ago(critic: Record, recent: Recent, bars: int) -> int:
    return int(recent[(critic.states_seen - 1 - bars) % len(recent)])


@inline
def enter(critic: Record, recent: Recent, state: int) -> None:
    """Count the transition into `state`, and drop the one that leaves the window."""
    if critic.state != NO_STATE:
        _count(critic, critic.state, state, 1)
    critic.state = state
    critic.states_seen += 1
    window = critic.markov_window
    if window:
        recent[(critic.states_seen - 1) % len(recent)] = state
        if critic.states_seen > window + 1:
            oldest = state_ago(critic, recent, window + 1)
            _count(critic, oldest, state_ago(critic, recent, window), -1)


@inline
def probability(critic: Record, state: int, next_state: int) -> float:
    return float(critic.counts[state][next_state] / max(critic.row_totals[state], np.float32(1)))


@inline
def likeliest_after(critic: Record, state: int) -> int:
    """Ties, and a state never left, go to the lowest number."""
    counts, likeliest = critic.counts[state], 0
    for next_state in range(1, STATES):
        if counts[next_state] > counts[likeliest]:
            likeliest = next_state
    return likeliest
