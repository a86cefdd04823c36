"""One account that is handed from one set of settings and votes to the next."""

from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pytest import approx

from tdsignal.broker import Leg, lay_tape, record
from tests.broker.helpers import (
    FREE,
    make_bars,
    rough_bars,
    rough_settings,
    rough_votes,
    rows_of,
    settings_for,
)

BARS = make_bars([1.25] * 6)
SETTINGS = settings_for(BARS, lots=1)
TAPE = lay_tape(BARS, SETTINGS)
BUY, HOLD = np.float32([100, 0, 0, 0, 0, 0]), np.zeros(6, np.float32)


def test_cutting_a_run_into_legs_changes_nothing():
    for seed in range(60):
        rng = np.random.default_rng(seed)
        bars, votes = rough_bars(rng, 200), rough_votes(rng, 200)
        settings = settings_for(bars, **rough_settings(rng))
        tape, cuts = lay_tape(bars, settings), [5, *np.sort(rng.integers(5, 201, 6)), 200]
        whole = record(tape, [Leg(settings, votes, 5, 200)])
        joined = record(tape, [Leg(settings, votes, *span) for span in pairwise(cuts)])
        assert_array_equal(joined.equity, whole.equity)
        assert rows_of(joined, *joined.trades) == rows_of(whole, *whole.trades)


@pytest.mark.parametrize(
    ("side", "vote_before", "trades"),
    [
        (None, 0, [("long", 1, 5)]),
        (1, 0, [("long", 1, 5)]),
        (0, 0, [("long", 1, 3)]),
        (-1, 0, [("long", 1, 3), ("short", 3, 5)]),
        (-1, 100, [("long", 1, 5)]),
        (0, 100, [("long", 1, 5)]),
        (1, -100, [("long", 1, 3), ("short", 3, 5)]),
    ],
)
def test_a_leg_takes_on_its_side_and_pays_only_for_a_switch(side, vote_before, trades):
    votes = np.float32([0, 0, vote_before, 0, 0, 0])
    ledger = record(TAPE, [Leg(SETTINGS, BUY, 0, 3), Leg(SETTINGS, votes, 3, 6, side)])
    assert rows_of(ledger, "side", "entry_bar", "exit_bar") == trades
    assert ledger.equity[-1] == approx(10_000 - 10 * len(trades))


def test_the_first_leg_hears_the_vote_before_it_only_if_it_has_a_side():
    assert record(TAPE, [Leg(SETTINGS, BUY, 1, 6)]).position.tolist() == [0] * 5
    assert record(TAPE, [Leg(SETTINGS, BUY, 1, 6, 0)]).position.tolist() == [1, 1, 1, 1, 0]
    ledger = record(TAPE, [Leg(SETTINGS, HOLD, 0, 6, -1)])
    assert (ledger.position.tolist(), ledger.held) == ([-1] * 5 + [0], -1)


@pytest.mark.parametrize(("side", "trades"), [(None, 1), (0, 0)])
def test_a_leg_with_a_side_cancels_the_pending_order_before_it(side, trades):
    bars = make_bars([1.25] * 4 + [1.24] * 2)
    waiting = Leg(settings_for(bars, entry_offset=20), BUY, 0, 3)
    ledger = record(lay_tape(bars, SETTINGS), [waiting, Leg(SETTINGS, HOLD, 3, 6, side)])
    assert len(ledger.trades["profit"]) == trades


def test_a_kept_trade_pays_each_legs_swap():
    bars = make_bars([1.25] * 6, tf="1d", first="2022-01-02")  # from a Sunday
    cheap, dear = (settings_for(bars, lots=1, **FREE | {"swap_long": pips}) for pips in (-1, -10))
    ledger = record(lay_tape(bars, cheap), [Leg(cheap, BUY, 0, 3), Leg(dear, HOLD, 3, 6, 1)])
    assert ledger.trades["swap"] == approx([-2 * 10 - 4 * 100])


def test_legs_must_follow_each_other():
    with pytest.raises(ValueError, match="each leg must start"):
        record(TAPE, [Leg(SETTINGS, BUY, 0, 2), Leg(SETTINGS, BUY, 3, 6)])
