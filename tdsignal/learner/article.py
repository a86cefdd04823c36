"""The article's listing, bar by bar, with its departures from its own formulas kept."""

from tdsignal.jit.compiler import routine
from tdsignal.jit.lanes import Lanes, fma, in_lanes
from tdsignal.jit.records import Record
from tdsignal.learner.critic import value_target
from tdsignal.learner.layout import EXPECTED, WEIGHTED
from tdsignal.learner.markov import Recent, likeliest_after, probability, state_ago
from tdsignal.learner.maths import put
from tdsignal.learner.teacher import direction_of
from tdsignal.market.bars import Prices


@routine
def teach_as_listed(
    critic: Record, recent: Recent, lesson: Record, close: Prices, bar: int
) -> tuple[Lanes, Lanes]:
    """Project a cell, update one, and write the lesson. Returns the value input and TD error."""
    move = lowest = highest = close[bar] - close[bar - 1]
    for earlier in range(bar - critic.scale + 1, bar):
        change = close[earlier] - close[earlier - 1]
        lowest, highest = min(lowest, change), max(highest, change)
    reward = (move - lowest) / (highest - lowest) if highest > lowest else 0.0

    # The projection starts from the oldest state in the window, not the newest.
    old_cell = critic.cell
    cell = critic.cell = likeliest_after(critic, state_ago(critic, recent, critic.scale - 1))
    value = critic.q_v[cell]

    # The update bootstraps from the very cell that it updates.
    updated = cell if critic.off_policy else old_cell
    if critic.markov == EXPECTED:
        target = value_target(critic, old_cell, reward, cell)
    else:
        weight = probability(critic, old_cell, cell) if critic.markov == WEIGHTED else 1.0
        target = fma(critic.gamma * weight, critic.q_v[updated], reward)
    td_error = target - critic.q_v[updated]
    critic.q_v[updated] = fma(critic.alpha, td_error, critic.q_v[updated])
    for action in range(3):
        critic.q_sa[updated][action] = critic.q_v[updated]

    put(lesson.inputs, (in_lanes(cell % 3), value, in_lanes(cell // 3)))
    put(lesson.target, direction_of(move))
    lesson.live, lesson.rate = 1.0, critic.learning_rate
    return value, td_error
