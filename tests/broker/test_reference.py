"""Random bars, votes and settings, against the plain reference broker."""

from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose

from tdsignal.broker import EXIT_REASONS, Leg, lay_tape, record
from tests.broker.helpers import (
    figures,
    pick,
    rough_bars,
    rough_settings,
    rough_votes,
    rows_of,
    settings_for,
)
from tests.broker.reference import Reference

MARKETS = [("GBPUSD", 1.25), ("USDJPY", 115.0), ("EURGBP", 0.85)]
COUNTS = ("refused_too_small", "refused_no_margin", "expired_orders", "ambiguous_bars")


def compare(seed):
    rng = np.random.default_rng(seed)
    (symbol, price), tf = pick(rng, MARKETS), pick(rng, ["15m", "1h", "1h", "4h", "1d", "1w"])
    count = 1100 if seed % 25 == 0 else 120  # some runs cross from one chunk into the next
    bars = rough_bars(rng, count, symbol, tf, price)
    raw = rough_settings(rng, bars.intraday) | {"price_side": pick(rng, ["bid", "mid", "ask"])}
    settings = settings_for(bars, account_currency="USD", **raw)
    conversion = replace(rough_bars(rng, count, tf=tf), time=bars.time)
    votes, start, stop = rough_votes(rng, count), rng.integers(20), count - rng.integers(20)

    ledger = record(lay_tape(bars, settings, conversion), [Leg(settings, votes, start, stop)])
    rates = conversion.close if symbol == "EURGBP" else None
    expected = Reference(bars, settings, votes, start, stop, rates)

    why = f"seed {seed}: {symbol} {tf} {raw}"
    assert rows_of(ledger, "entry_bar", "exit_bar", "side", "exit_reason") == [
        (t.entry_bar, t.exit_bar, "long" if t.side > 0 else "short", t.exit_reason)
        for t in expected.trades
    ], why
    for name in ("lots", "entry_price", "exit_price", "commission", "swap", "profit", "mae", "mfe"):
        column = [getattr(trade, name) for trade in expected.trades]
        tolerance = 1e-9 if "price" in name else 1e-5
        assert_allclose(ledger.trades[name], column, 1e-9, tolerance, err_msg=f"{name}, {why}")
    assert_allclose(ledger.equity, expected.equity, 1e-9, 1e-5, err_msg=why)
    found = figures(ledger)
    assert [found[name] for name in COUNTS] == [expected.counts[name] for name in COUNTS], why
    return expected.counts + Counter(
        [*ledger.trades["exit_reason"], *["wiped_out"] * found["wiped_out"]]
    )


def test_every_feature_agrees_with_the_reference():
    seen = sum(map(compare, range(300)), Counter())
    assert min(seen[name] for name in (*EXIT_REASONS, *COUNTS, "wiped_out")) >= 5, seen
