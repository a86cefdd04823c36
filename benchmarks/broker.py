"""The broker and its running statistics, in ns for each bar and configuration on one core."""

from functools import partial

import numpy as np

from benchmarks.series import random_bars
from benchmarks.timing import best_seconds, heading, row
from tdsignal.broker import lay_tape, make_rules, trade
from tdsignal.market.instruments import with_instrument
from tdsignal.settings import parse, resolve
from tdsignal.settings.batch import Batch

YEAR_OF_HOURS = 6_228
LEVELS = {"stop_loss": 50, "take_profit": 50}
# A name, the mean number of bars between changes of vote, and settings.
CASES = (
    ("rare trades", 500, {}),
    ("no levels", 15, {}),
    ("stop and target", 30, LEVELS),
    ("stop and target, busier", 15, LEVELS),
    ("a trade every other bar", 2, LEVELS),
    ("trailing stop", 30, {"trailing_stop": "3atr"}),
    ("limit entries", 30, {**LEVELS, "entry_offset": 10}),
    ("long only, 8 to 17", 15, {"direction": "long", "trade_hours": "8-17"}),
    ("every cost, sized by risk", 30, {**LEVELS, "slippage": 0.1, "commission": 3, "risk_pct": 1,
                                       "fee_pct": 0.001, "swap_long": "-2%"}),
    ("every order refused", 15, {"lots": 1000}),
)  # fmt: skip


def flipping_votes(rows, bars, every):
    """Votes that change side at random, so that the processor cannot learn when."""
    flips = np.random.default_rng(0).random((rows, bars), np.float32) < 1 / every
    return np.where(np.logical_xor.accumulate(flips, axis=1), np.float32(60), np.float32(-60))


def settings_for(bars, **raw):
    return with_instrument(resolve(parse(raw)), bars)


def time_case(name, every, raw, bar_count=YEAR_OF_HOURS, count=200):
    bars = random_bars(bar_count)
    # The deposit is large so that no case is made cheap by running out of money.
    settings = settings_for(bars, deposit=1_000_000, **raw)
    tape, votes = lay_tape(bars, settings), flipping_votes(count, bar_count, every)
    work = (tape, make_rules(tape, Batch(settings, size=count)), votes, np.arange(count))
    trades = trade(*work, 0, bar_count).accounts["trades"].mean()
    brief, full = (
        best_seconds(partial(trade, *work, 0, bar_count, detailed=detailed), 15) / count / bar_count
        for detailed in (False, True)
    )
    pace = f"{bar_count / trades:,.1f}" if trades else "none"
    row(name, f"{count} x {bar_count:,}", pace, f"{brief * 1e9:.1f}", f"{full * 1e9:.1f}")


def main():
    heading("broker", "configurations x bars", "bars a trade", "ns, headline figures", "ns, all")
    for case in CASES:
        time_case(*case)
    time_case("stop and target, long history", 30, LEVELS, 10 * YEAR_OF_HOURS, 64)


if __name__ == "__main__":
    main()
