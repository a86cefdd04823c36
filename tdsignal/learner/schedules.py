"""How rates change in time, and the test of whether the market has changed."""

from tdsignal.jit.compiler import inline, routine
from tdsignal.jit.lanes import Lanes, fma, larger, sqrt, where
from tdsignal.jit.records import Record
from tdsignal.learner.layout import ADAPTIVE, CONSTANT
from tdsignal.learner.states import STATES

DECAY_BARS = 1000.0
DRIFT_RATE = 0.01
ALARM = 8.0  # a log-likelihood ratio
FOUNDED = 2.5  # standard errors
CHECK_EVERY = 32  # bars


@inline
def scheduled(critic: Record, schedule: int, rate: Lanes) -> Lanes:
    """rate / sqrt(1 + age / 1000), where an adaptive age restarts when the market changes."""
    if schedule == CONSTANT:
        return rate
    age = critic.calm_bars if schedule == ADAPTIVE else critic.states_seen
    return rate / sqrt(fma(age, 1 / DECAY_BARS, 1.0))


@inline
def watch_for_change(critic: Record, state: int, value: Lanes, td_error: Lanes) -> None:
    """Two of Page's CUSUM tests, which stay low while TD errors are noise about zero.

    `surprise` grows while a state's recent TD errors predict its next one: something is new.
    `doubt` grows while a well-founded Q_V predicts worse than zero does: something is gone.
    """
    drift = critic.drift[state]
    critic.surprise = _weigh(critic.surprise, drift, td_error)
    critic.drift[state] = fma(DRIFT_RATE, td_error - drift, drift)
    founded = value * value * critic.visits[state] > FOUNDED**2
    critic.doubt = _weigh(critic.doubt, where(founded, -value, 0.0), td_error)
    critic.calm_bars += 1.0
    if critic.states_seen % CHECK_EVERY == 0:
        _restart_where_changed(critic)


@inline
def _weigh(evidence: Lanes, shift: Lanes, td_error: Lanes) -> Lanes:
    """Add the log-likelihood ratio of a TD error with mean `shift`, against one with mean 0."""
    return larger(fma(shift, fma(shift, -0.5, td_error), evidence), 0.0)


@routine
def _restart_where_changed(critic: Record) -> None:
    kept = where(larger(critic.surprise, critic.doubt) > ALARM, 0.0, 1.0)
    critic.surprise *= kept
    critic.doubt *= kept
    critic.calm_bars *= kept
    for state in range(STATES):
        critic.drift[state] *= kept
        if critic.alpha_schedule == ADAPTIVE:
            critic.visits[state] *= kept
            critic.q_v[state] *= kept
            critic.mean_reward[state] *= kept
            for action in range(3):
                critic.q_sa[state][action] *= kept
