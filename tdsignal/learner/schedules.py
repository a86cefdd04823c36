"""How rates change in time, and the test of whether the market has changed."""

from tdsignal.jit.compiler import inline, routine
from tdsignal.jit.lanes import Lanes, fma, larger, sqrt, where
from tdsignal.jit.records import Record
from tdsignal.learner.layout import ADAPTIVE, CONSTANT
from tdsignal.learner.states import STATES

DECAY_BARS = 1000.0
DRIFT_RATE = 0.01
ALARM = 8.0  # a log-likelihood ratio
CHECK_EVERY = 32  # bars


@inline
def scheduled(critic: Record, schedule: int, rate: Lanes) -> Lanes:
    """rate / sqrt(1 + age / 1000), where an adaptive age restarts when the market changes."""
    if schedule == CONSTANT:
        return rate
    age = critic.calm_bars if schedule == ADAPTIVE else critic.states_seen
    return rate / sqrt(fma(age, 1 / DECAY_BARS, 1.0))


@inline
def watch_for_change(critic: Record, state: int, td_error: Lanes) -> None:
    """Page's CUSUM test: does a state's recent TD error predict its next one?

    While the tables are right, TD errors are noise about zero, and the evidence stays low.
    """
    drift = critic.drift[state]
    critic.surprise = larger(fma(drift, fma(drift, -0.5, td_error), critic.surprise), 0.0)
    critic.drift[state] = fma(DRIFT_RATE, td_error - drift, drift)
    critic.calm_bars += 1.0
    if critic.states_seen % CHECK_EVERY == 0:
        _restart_where_changed(critic)


@routine
def _restart_where_changed(critic: Record) -> None:
    kept = where(critic.surprise > ALARM, 0.0, 1.0)
    critic.surprise *= kept
    critic.calm_bars *= kept
    for state in range(STATES):
        critic.drift[state] *= kept
        if critic.alpha_schedule == ADAPTIVE:
            critic.visits[state] *= kept
