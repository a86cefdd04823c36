from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from benchmarks.series import random_bars
from tdsignal.market.clock import new_york_seconds
from tdsignal.research.luck.permutation import permutation_p_value, shuffled

PRICES = ("open", "high", "low", "close")


def numbered(count=3000, **more):
    """Bars with gaps, whose volume says which row each came from."""
    bars = random_bars(count, **more)
    gapped = np.clip(bars.open + np.sin(np.arange(count)) * 1e-4, bars.low, bars.high)
    return replace(bars, open=gapped, volume=np.arange(count, dtype=float))


def test_bars_keep_their_shape_gap_and_hour_of_the_week():
    bars = numbered()
    (mixed,) = shuffled([bars], [0], [3000], seed=1)
    came_from = mixed.volume.astype(int)
    assert sorted(came_from) == list(range(3000))
    assert np.mean(came_from != np.arange(3000)) > 0.9
    for name in PRICES:
        was = getattr(bars, name)[came_from[1:]] / bars.close[came_from[1:] - 1]
        assert_allclose(getattr(mixed, name)[1:] / mixed.close[:-1], was, rtol=1e-12)
    hours = new_york_seconds(bars.time) // 3600 % 168
    assert_array_equal(hours[came_from], hours)
    assert (mixed.high >= np.maximum(mixed.open, mixed.close)).all()
    assert (mixed.low <= np.minimum(mixed.open, mixed.close)).all()


def test_learning_bars_holdout_and_drift_stay():
    bars = numbered()
    (mixed,) = shuffled([bars], [500], [2400], seed=1)
    for name in PRICES:
        assert_array_equal(getattr(mixed, name)[:500], getattr(bars, name)[:500])
        assert_array_equal(getattr(mixed, name)[2400:], getattr(bars, name)[2400:])
    assert_allclose(mixed.close[2399], bars.close[2399], rtol=1e-12)


def test_an_unchanged_close_stays_exactly_unchanged():
    bars = numbered()
    bars = replace(bars, **{name: getattr(bars, name).round(3) for name in PRICES})
    (mixed,) = shuffled([bars], [0], [3000], seed=1)
    assert np.sum(np.diff(mixed.close) == 0) == np.sum(np.diff(bars.close) == 0) > 100


def test_a_pattern_is_destroyed():
    def memory(bars):
        moves = np.diff(bars.close)
        return np.corrcoef(moves[1:], moves[:-1])[0, 1]

    bars = random_bars(20_000, momentum=0.3)
    assert memory(bars) > 0.25
    assert abs(memory(shuffled([bars], [0], [20_000], seed=2)[0])) < 0.03


def test_symbols_move_together_where_both_have_bars():
    first, second = numbered(), numbered(seed=1)[700:]
    daily = numbered(200, tf="1d")
    one, two, days = shuffled([first, second, daily], [0, 0, 0], [2500, 2300, 200], seed=3)
    assert_array_equal(one.volume[701:2500], two.volume[1:1800])
    assert sorted(one.volume[:701]) == list(range(701))
    assert sorted(two.volume[1800:]) == list(range(2500, 3000))
    assert_array_equal(days.volume % 7, daily.volume % 7)
    assert np.mean(days.volume != daily.volume) > 0.8


def test_the_seed_decides_the_order():
    bars = numbered()
    digests = [shuffled([bars], [0], [3000], seed)[0].digest for seed in (1, 1, 2)]
    assert digests[0] == digests[1] != digests[2]
    assert bars.digest == numbered().digest


def test_two_bars_cannot_move():
    bars = numbered(2)
    assert_allclose(shuffled([bars], [0], [2], seed=0)[0].close, bars.close)
    assert_array_equal(shuffled([bars], [0], [1], seed=0)[0].close, bars.close)


def test_the_p_value_counts_the_real_run_and_ties():
    assert permutation_p_value(2.0, [1.0] * 19) == 0.05
    assert permutation_p_value(2.0, [2.0, 3.0, 1.0, np.nan]) == 3 / 5
