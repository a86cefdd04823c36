"""The default learner's bar: update the critic, and write the network's lesson."""

from tdsignal.jit.compiler import inline, routine
from tdsignal.jit.lanes import Lanes, fma, in_lanes, larger, smaller
from tdsignal.jit.records import Record, Table
from tdsignal.learner.critic import certainty, favoured_action
from tdsignal.learner.layout import ADVANTAGE_BARS, BY_ADVANTAGE, BY_DIRECTION, TABLE
from tdsignal.learner.maths import Triple, get, put
from tdsignal.learner.methods import update
from tdsignal.learner.schedules import scheduled, watch_for_change
from tdsignal.learner.states import NO_STATE

MAX_VALUE_INPUT = 4.0  # standard errors; more would only saturate the network


@inline
def direction_of(move: float) -> Triple:
    return in_lanes(move > 0), in_lanes(move == 0), in_lanes(move < 0)


@inline
def teach(
    design: Record,
    critic: Record,
    steps: Table,
    lesson: Record,
    previous: int,
    reward: float,
    cost: float,
) -> Lanes:
    """Learn from the move out of state `previous`, and return its TD error."""
    state = critic.state
    td_error = in_lanes(0.0)
    rate = in_lanes(0.0)
    if previous != NO_STATE:
        predicted = critic.q_v[previous]
        td_error = update(critic, steps, previous, reward, state, cost)
        watch_for_change(critic, previous, predicted, td_error)
        rate = scheduled(critic, critic.learning_rate_schedule, critic.learning_rate)

    score = critic.q_v[state] * certainty(critic, state)
    score = larger(-MAX_VALUE_INPUT, smaller(MAX_VALUE_INPUT, score))
    inputs = (in_lanes(state // 3 - 1), score, in_lanes(state % 3 - 1))
    put(lesson.inputs, inputs)

    if design.head == TABLE:
        put(lesson.target, favoured_action(critic, state, cost))
    elif design.label == BY_ADVANTAGE:
        rate *= _write_advantages(critic, lesson, inputs, td_error, cost)
    elif design.label == BY_DIRECTION:
        put(lesson.target, direction_of(reward))
    else:
        # On the first bar the rate is 0, so any target will do.
        put(lesson.target, favoured_action(critic, max(previous, 0), cost))
    lesson.live, lesson.rate = 1.0, rate
    return td_error


@routine
def _write_advantages(
    critic: Record, lesson: Record, inputs: Triple, td_error: Lanes, cost: float
) -> float:
    """What each action gained, after its cost, in the bar ADVANTAGE_BARS ago.

    That bar's move is estimated as Q_V + GAE, the sum of (gamma * lambda)**k times the k-th TD
    error since. Returns 1 once that many errors are known, and 0 before.
    """
    oldest = (critic.states_seen - 1) % ADVANTAGE_BARS
    critic.past_errors[(oldest + ADVANTAGE_BARS - 1) % ADVANTAGE_BARS] = td_error
    gae = in_lanes(0.0)
    for later in range(ADVANTAGE_BARS - 1, -1, -1):
        error = critic.past_errors[(oldest + later) % ADVANTAGE_BARS]
        gae = fma(critic.gamma * critic.trace_decay, gae, error)
    move, paid, past = (
        critic.past_values[oldest] + gae,
        critic.past_costs[oldest],
        critic.past_inputs[oldest],
    )
    put(lesson.target, (move - paid, in_lanes(0.0), -move - paid))
    put(lesson.earlier_inputs, get(past))

    put(past, inputs)
    critic.past_values[oldest], critic.past_costs[oldest] = critic.q_v[critic.state], cost
    return 1.0 if critic.states_seen > ADVANTAGE_BARS else 0.0
