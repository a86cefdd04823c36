"""The records that the kernels read and fill, and the codes in them.

Inside the kernels every price is signed: a short's are negated. So for either side higher is
better, a stop lies below the fill and a target above it, and each rule is written once.
"""

from typing import Any

import numpy as np

from tdsignal.jit.width import WIDTH

CHUNK = 1000  # bars priced at a time, so that they stay in the cache for every configuration
ROOM = CHUNK + 2 * WIDTH  # vectors reach past a chunk's last bar, and are filled in whole

# Prices that differ by less than this share are equal: 1.2345 - 0.005 is not 1.2295 in binary.
NOISE = 1e-12


def _codes(count: int) -> list[Any]:
    """NumPy's integers: numba compiles a function anew for each Python constant passed to it."""
    return list(np.arange(count, dtype=np.intp))


LONG, SHORT = _codes(2)  # places in a pair of values; the sides themselves are +1 and -1
LOST, WON = _codes(2)
OPEN, INSIDE, CLOSE = _codes(3)  # the moments of a bar
FIXED, OF_PRICE, OF_ATR = _codes(3)  # the terms of a distance
BY_NOTIONAL, BY_LOTS, BY_RISK = _codes(3)
EXIT_REASONS = (
    "signal", "stop_loss", "take_profit", "trailing_stop", "max_bars", "stop_out", "end",
)  # fmt: skip
SIGNAL, STOP_LOSS, TAKE_PROFIT, TRAILING_STOP, MAX_BARS, STOP_OUT, END = _codes(len(EXIT_REASONS))
ZERO = _codes(1)[0]
NEVER = 2**40  # bars
KEEP = 2  # in place of a side to take over: the account carries on as it is


def _record(**fields: Any) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


def _floats(*shape: int) -> tuple[type, tuple[int, ...]]:
    return np.float64, shape


def _counts(*shape: int) -> tuple[type, tuple[int, ...]]:
    return np.int64, shape


FLOAT, COUNT, DISTANCE = np.float64, np.int64, _floats(3)

# One configuration's orders, costs and account, in price units and plain fractions.
RULE = _record(
    open_vote=_floats(2),  # by side: the least vote for it that opens; infinite if barred
    close_vote=FLOAT,  # a vote for the held side of at most this (below 0) closes it
    quiet_vote=FLOAT,  # and one above this changes nothing
    hold_closes=COUNT,
    hours=_floats(2),  # in minutes: orders are placed from the first, and before the second,
    overnight=FLOAT,  # or before this, where the hours run past midnight
    delay=COUNT,
    pends=COUNT,  # whether there is an offset
    offset=DISTANCE,
    expiration=COUNT,
    stop_loss=DISTANCE,  # infinite where off, as are the next two
    take_profit=DISTANCE,
    trailing_stop=DISTANCE,
    max_bars=COUNT,
    sizing=COUNT,
    size=FLOAT,
    spread=DISTANCE,
    min_spread=FLOAT,
    file_spread=FLOAT,
    rollover_spread=FLOAT,
    slips=COUNT,
    slippage=DISTANCE,
    commission=FLOAT,
    fee=FLOAT,
    swap=_floats(2, 2),  # by side, a night: fixed, and of the price
    deposit=FLOAT,
    fixed_size=COUNT,
    margin=FLOAT,
    stop_out=FLOAT,
    contract_size=FLOAT,
    lot_step=FLOAT,
)

# One chunk of bars under one set of costs. A side's quote is the price at which it would close.
DESK = _record(
    first=COUNT,
    bars=COUNT,
    ends=COUNT,  # whether its last bar is the run's last
    first_vote=COUNT,  # earlier votes are ignored
    side_to_take=COUNT,  # at its first open
    inverted=COUNT,
    **dict.fromkeys(("bar_open", "bar_high", "bar_low", "bar_close", "file_spread"), _floats(ROOM)),
    **dict.fromkeys(("minute", "nights", "nights_inside", "financed"), _floats(ROOM)),
    wide=_floats(3, ROOM),
    atr=_floats(ROOM),  # as known at the open
    spread=_floats(3, ROOM),
    spread_share=_floats(2),  # how much of the spread lies between the bars and each side's quote
    rate=_floats(3, ROOM),  # account money for one of the quote currency
    open=_floats(2, ROOM),
    best=_floats(2, ROOM),
    worst=_floats(2, ROOM),
    close=_floats(2, ROOM),
    carry=_floats(2, 3, ROOM),  # swap on one unit since the first bar, in the quote currency
    mark=_floats(2, ROOM),  # close plus carry
    mark_rate=_floats(2, ROOM),
    least_price=_floats(2),
    least_carry=_floats(2),
    top_rate=_floats(2),
    equity=_floats(WIDTH, ROOM),  # of the latest few accounts
)

POSITION = {
    "side": COUNT,
    "entry_bar": COUNT,
    "entry": FLOAT,
    "entry_carry": FLOAT,
    "lots": FLOAT,
    "units": FLOAT,
    "entry_commission": FLOAT,
    "entry_spread": FLOAT,  # paid on each unit, as is the next
    "entry_slippage": FLOAT,
    "cushion": FLOAT,  # money that it can lose before the stop-out
    "at_risk": COUNT,  # whether that might happen in this chunk
    "stop": FLOAT,
    "target": FLOAT,
    "trail": FLOAT,
    "best_close": FLOAT,
    "best": FLOAT,
    "worst": FLOAT,
    "due": COUNT,  # the bar at whose open max_bars closes it, or the pending order lapses
    "order_side": COUNT,
    "order_price": FLOAT,
    "order_is_limit": COUNT,
}
EQUITY_SUMS = dict.fromkeys(
    ("equity", "peak", "lowest", "fall", "fall_share", "returns", "squares", "downside"), FLOAT
)
TRADE_SUMS = {
    "trades": COUNT,
    "outcomes": _counts(2, 2),  # by side and outcome
    "gross": _floats(2),  # by outcome, without sign
    "bars_held": COUNT,
    "fingerprint": np.uint64,  # a hash of the bars and sides of the fills
}
DETAILS = {
    "scratches": COUNT,
    "largest": _floats(2),  # by outcome, without sign, as are the next five
    "streaks": _counts(2),
    "longest_streak": _counts(2),
    "largest_streak": _floats(2),
    "streak": _counts(2),
    "streak_money": _floats(2),
    **dict.fromkeys(("balance_peak", "balance_lowest", "balance_fall"), FLOAT),
    **dict.fromkeys(("balance_fall_share", "trade_returns"), FLOAT),
    **dict.fromkeys(("gains", "gain_squares", "gains_by_trade"), FLOAT),
    **dict.fromkeys(("seconds_held", "shortest_hold", "longest_hold"), COUNT),
    **dict.fromkeys(("mae", "mfe", "largest_mae", "largest_mfe"), FLOAT),
    **dict.fromkeys(("spread_cost", "slippage_cost", "commission", "swap"), FLOAT),
    "exits": _counts(len(EXIT_REASONS)),
}
ACCOUNT = _record(
    deposit=FLOAT,
    compounds=FLOAT,  # 1, or 0 where returns are counted on the deposit
    balance=FLOAT,  # the deposit plus closed trades
    wiped_out=COUNT,
    detailed=COUNT,  # whether DETAILS are kept
    logged=COUNT,  # trades closed in this chunk
    held=COUNT,  # the side at the latest close, before any exit for the end of the run
    **POSITION,
    **EQUITY_SUMS,
    **TRADE_SUMS,
    **DETAILS,
    **dict.fromkeys(("too_small", "no_margin", "expired", "ambiguous"), COUNT),
)

# Sums over one block of bars, which add up over blocks; `side` is that of its last close.
BLOCK = _record(
    bars=COUNT,
    returns=FLOAT,
    squares=FLOAT,
    downside=FLOAT,
    change=FLOAT,
    trades=COUNT,
    wins=COUNT,
    gross_profit=FLOAT,
    gross_loss=FLOAT,  # 0 or below
    side=COUNT,
)

TRADE = _record(
    **dict.fromkeys(("entry_bar", "exit_bar", "side", "exit_reason"), COUNT),
    **dict.fromkeys(("lots", "entry_price", "exit_price", "commission", "swap", "profit"), FLOAT),
    **dict.fromkeys(("mae", "mfe", "spread_cost", "slippage_cost"), FLOAT),
)
