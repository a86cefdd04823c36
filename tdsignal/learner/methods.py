"""The TD family: five ways for Q_V and Q_SA to learn from one transition."""

from tdsignal.jit.compiler import inline, routine
from tdsignal.jit.lanes import Lanes, fma, in_lanes, where
from tdsignal.jit.records import Record, Table
from tdsignal.learner.critic import (
    Exploration,
    discount,
    explore,
    follow_policy,
    greedy,
    move_toward,
    position_targets,
    value_target,
    visit,
    worth_after_switch,
)
from tdsignal.learner.layout import DYNAMIC, EXPECTED, LAMBDA, NSTEP, OFF_POLICY, TD0
from tdsignal.learner.markov import probability
from tdsignal.learner.maths import Triple, dot, get, put
from tdsignal.learner.states import BUY, HOLD, SELL, STATES

FADED = 1e-12  # smaller traces are dropped: some processors crawl on denormal numbers


@inline
def update(
    critic: Record, steps: Table, state: int, reward: float, next_state: int, cost: float
) -> Lanes:
    """Learn from one transition by the critic's method, and return Q_V's one-step TD error."""
    draw = explore(critic)
    value = value_target(critic, state, reward, next_state)
    worths = position_targets(critic, state, reward, next_state, cost, draw)
    td_error = value - critic.q_v[state]
    if critic.method == TD0:
        move_toward(critic, state, value, worths)
    elif critic.method == LAMBDA:
        _spread_over_traces(critic, state, td_error, worths)
        _fade_traces(critic, next_state, cost, draw)
    elif critic.method == DYNAMIC:
        _bellman_backup(critic, state, reward, next_state, cost, draw)
    else:
        depth = critic.n_steps if critic.method == NSTEP else critic.episode_bars
        step = steps[critic.steps_seen % depth]
        step.state, step.reward, step.cost = state, reward, cost
        for action in range(3):
            step.next_position[action] = follow_policy(
                critic, next_state, 1.0 - action, cost, draw
            )[0]
        critic.steps_seen += 1
        if critic.steps_seen >= depth if critic.method == NSTEP else critic.steps_seen % depth == 0:
            _learn_from_returns(critic, steps, depth, value, worths)
    return td_error


@routine
def _learn_from_returns(
    critic: Record, steps: Table, depth: int, value: Lanes, worths: Triple
) -> None:
    """G = r + gamma * G', back from the newest step's one-step target.

    n-step TD updates the oldest step; Monte Carlo updates every step of the episode. The market
    goes on after an episode, so its last step bootstraps.
    """
    gamma, at = critic.gamma, (critic.steps_seen - 1) % depth
    for age in range(depth):
        step = steps[at]
        if age > 0:
            taken = step.next_position
            value = fma(gamma, value, step.reward)
            worths = (
                fma(gamma, worth_after_switch(worths, 1.0, taken[BUY], step.cost), step.reward),
                gamma * worth_after_switch(worths, 0.0, taken[HOLD], step.cost),
                fma(gamma, worth_after_switch(worths, -1.0, taken[SELL], step.cost), -step.reward),
            )
        if critic.method != NSTEP or age == depth - 1:
            move_toward(critic, step.state, value, worths)
        at = at - 1 if at else depth - 1


@routine
def _spread_over_traces(critic: Record, state: int, td_error: Lanes, worths: Triple) -> None:
    """Q += a * trace * TD error, in every entry.

    position_trace[s][p][q] is the credit due to Q_SA(s, p) whose later switches led to position q.
    """
    critic.step_size[state] = visit(critic, state)
    critic.value_trace[state] += 1.0
    for action in range(3):
        critic.position_trace[state][action][action] += 1.0
    long, flat, short = get(critic.q_sa[state])
    errors = (worths[BUY] - long, worths[HOLD] - flat, worths[SELL] - short)
    for past in range(STATES):
        step = critic.step_size[past]
        critic.q_v[past] = fma(step, critic.value_trace[past] * td_error, critic.q_v[past])
        for action in range(3):
            error = dot(critic.position_trace[past][action], errors, 0.0)
            critic.q_sa[past][action] = fma(step, error, critic.q_sa[past][action])


@inline
def _passed_on(
    critic: Record, state: int, held: float, cost: float, draw: Exploration
) -> tuple[Lanes, Lanes]:
    """The position that a trace moves to, and its share that survives.

    Watkins's Q(lambda) cuts the trace where exploration leaves the greedy path.
    """
    best = greedy(get(critic.q_sa[state]), held, cost)[0]
    taken = where(draw[0], draw[1], best)
    cut = (critic.policy == OFF_POLICY) & ~(taken == best)
    return taken, where(cut, 0.0, critic.gamma * critic.trace_decay)


@routine
def _fade_traces(critic: Record, next_state: int, cost: float, draw: Exploration) -> None:
    long, long_share = _passed_on(critic, next_state, 1.0, cost, draw)
    flat, flat_share = _passed_on(critic, next_state, 0.0, cost, draw)
    short, short_share = _passed_on(critic, next_state, -1.0, cost, draw)

    def shares_into(position: float) -> Triple:
        return (
            where(long == position, long_share, 0.0),
            where(flat == position, flat_share, 0.0),
            where(short == position, short_share, 0.0),
        )

    to_long, to_flat, to_short = shares_into(1.0), shares_into(0.0), shares_into(-1.0)
    fade = critic.gamma * critic.trace_decay
    for past in range(STATES):
        critic.value_trace[past] = _unless_faded(fade * critic.value_trace[past])
        for action in range(3):
            trace = critic.position_trace[past][action]
            moved = (dot(trace, to_long, 0.0), dot(trace, to_flat, 0.0), dot(trace, to_short, 0.0))
            put(
                trace,
                (_unless_faded(moved[BUY]), _unless_faded(moved[HOLD]), _unless_faded(moved[SELL])),
            )


@inline
def _unless_faded(trace: Lanes) -> Lanes:
    return where(trace > FADED, trace, 0.0)


@routine
def _bellman_backup(
    critic: Record, state: int, reward: float, next_state: int, cost: float, draw: Exploration
) -> None:
    """Q = mean reward + gamma * sum of P(s'|s) * Q(s'), for the state just left."""
    mean = critic.mean_reward[state]
    mean = critic.mean_reward[state] = fma(visit(critic, state), reward - mean, mean)
    critic.q_v[state] = value_target(critic, state, mean, next_state)

    ahead: Triple = (mean, in_lanes(0.0), -mean)
    for successor in range(STATES):
        if critic.markov == EXPECTED:
            weight = critic.gamma * probability(critic, state, successor)
        elif successor == next_state:
            weight = discount(critic, state, successor)
        else:
            continue
        ahead = (
            fma(weight, follow_policy(critic, successor, 1.0, cost, draw)[1], ahead[BUY]),
            fma(weight, follow_policy(critic, successor, 0.0, cost, draw)[1], ahead[HOLD]),
            fma(weight, follow_policy(critic, successor, -1.0, cost, draw)[1], ahead[SELL]),
        )
    put(critic.q_sa[state], ahead)
