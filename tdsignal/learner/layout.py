"""The records that the kernels work on. A field named after a setting holds that setting."""

import numpy as np

from tdsignal.jit.records import lanes, record
from tdsignal.jit.width import LANES
from tdsignal.learner.states import STATES
from tdsignal.settings.values import MAX_HIDDEN_LAYERS

# A setting's choices are numbered in the order in which it declares them.
DEFAULT, ARTICLE = range(2)
EXPECTED, WEIGHTED, UNWEIGHTED = range(3)
ON_POLICY, OFF_POLICY = range(2)
TD0, NSTEP, LAMBDA, MONTE_CARLO, DYNAMIC = range(5)
NETWORK, TABLE = range(2)
BY_CRITIC, BY_DIRECTION, BY_ADVANTAGE = range(3)
SIGMOID, TANH, RELU = range(3)
CONSTANT, DECAY, ADAPTIVE = range(3)

BLOCK = 64  # bars that go through each stage together, few enough to stay in the fastest cache
ADVANTAGE_BARS = 16  # TD errors summed in an advantage


def _whole(*names: str) -> dict[str, type]:
    return dict.fromkeys(names, np.int64)


# Settings that all lanes of a pack share, that all lanes of a critic share, and the rest.
PACK_SETTINGS = ("preset", "head", "label", "hidden", "activation")
CRITIC_SETTINGS = (
    *("learn_from", "scale", "flat_band", "markov", "markov_window", "method"),
    *("n_steps", "episode_bars", "alpha_schedule", "epsilon_schedule", "learning_rate_schedule"),
)
LANE_SETTINGS = ("policy", "alpha", "gamma", "epsilon", "caution", "learning_rate", "trace_decay")

DESIGN = record(
    **_whole("preset", "head", "label", "activation"),
    **_whole("networks", "layers", "units", "links", "steps_kept"),
    layer_starts=(np.int64, MAX_HIDDEN_LAYERS + 1),
)

PACK = record(
    **_whole("first_critic", "end_critic"),
    draw=lanes(dtype=np.uint32),
    healthy=lanes(),
    healthy_bars=(np.int64, LANES),
)

# One bar's transition, kept for the methods that look further than a step.
STEP = record(
    state=np.int64,
    reward=np.float64,
    cost=np.float64,
    next_position=lanes(3),
)

# A critic serves the lanes of a pack that see the same states and costs: `mine` marks them.
CRITIC = record(
    **{name: np.float64 if name == "flat_band" else np.int64 for name in CRITIC_SETTINGS},
    **dict.fromkeys(LANE_SETTINGS, lanes()),
    **_whole("cost_row", "off_policy", "state", "states_seen", "steps_seen", "cell"),
    mine=lanes(),
    memory=lanes(),  # a step of alpha is as noisy as the mean of this many rewards
    root_scale=np.float64,
    draw=lanes(dtype=np.uint32),
    variance=np.float64,
    volatility=np.float64,
    counts=(np.float32, (STATES, STATES)),
    row_totals=(np.float32, STATES),
    q_v=lanes(STATES),
    q_sa=lanes(STATES, 3),
    visits=lanes(STATES),
    step_size=lanes(STATES),
    mean_reward=lanes(STATES),
    drift=lanes(STATES),
    surprise=lanes(),
    doubt=lanes(),
    calm_bars=lanes(),
    value_trace=lanes(STATES),
    position_trace=lanes(STATES, 3, 3),
    past_inputs=lanes(ADVANTAGE_BARS, 3),
    past_errors=lanes(ADVANTAGE_BARS),
    past_values=lanes(ADVANTAGE_BARS),
    past_costs=lanes(ADVANTAGE_BARS),
)

# What the critic hands the network for one bar, and what comes back.
LESSON = record(
    live=lanes(),
    rate=lanes(),
    target=lanes(3),
    inputs=lanes(3),
    odds=lanes(2, 3),
    earlier_inputs=lanes(3),
)

OUTPUT = record(bias=lanes(3), odds=lanes(3), inputs=lanes(3))
# Units of the first hidden layer use w_in, those of the last w_out; links join the layers.
UNIT = record(w_in=lanes(3), bias=lanes(), w_out=lanes(3), output=lanes(), error=lanes())
LINK = record(weight=lanes())

# The first lane's bars, for signals.csv and the report.
JOURNAL = np.dtype(
    [
        *[(name, np.float32) for name in ("value", "td_error", "p_buy", "p_hold", "p_sell")],
        *[(name, np.int16) for name in ("state", "projected")],
    ]
)
