"""The nine states of the grid and the three actions, by number and in words."""

BULLISH, FLAT, BEARISH = range(3)
MOVES = ("bullish", "flat", "bearish")
STATES = 9  # 3 * the last bar's move + the trend's
NO_STATE = -1  # before the grid has enough bars

# The network's outputs, and Q_SA's positions: action a holds the position 1 - a.
BUY, HOLD, SELL = range(3)
ACTIONS = ("buy", "hold", "sell")


def state_in_words(state: int) -> str:
    return f"{MOVES[state // 3]} bar in a {MOVES[state % 3]} trend"
