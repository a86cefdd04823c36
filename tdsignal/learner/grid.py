"""Each bar's place in the 3x3 grid, and its move in units of volatility."""

import math

from tdsignal.jit.compiler import inline
from tdsignal.jit.records import Record
from tdsignal.learner.states import FLAT, NO_STATE
from tdsignal.market.bars import Prices

VOLATILITY_RATE = 0.01
MAX_REWARD = 4.0


@inline
def _move_class(move: float, band: float) -> int:
    return FLAT - (move > band) + (move < -band)


@inline
def observe(critic: Record, close: Prices, bar: int) -> tuple[int, float]:
    """The state at this bar's close, and the reward for having been long through the bar."""
    moves_seen = bar - critic.learn_from
    if moves_seen < 1:
        return NO_STATE, 0.0
    move = close[bar] - close[bar - 1]
    reward = move / critic.volatility if critic.volatility > 0 else 0.0
    rate = VOLATILITY_RATE if moves_seen * VOLATILITY_RATE > 1 else 1 / moves_seen
    critic.variance += rate * (move * move - critic.variance)
    critic.volatility = math.sqrt(critic.variance)
    if moves_seen < critic.scale:
        return NO_STATE, 0.0

    band = critic.flat_band * critic.volatility
    row = _move_class(move, band)
    column = _move_class(close[bar] - close[bar - critic.scale], band * critic.root_scale)
    return 3 * row + column, min(max(reward, -MAX_REWARD), MAX_REWARD)
