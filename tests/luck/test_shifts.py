import numpy as np
import pytest
from pytest import approx

from tdsignal.research.luck.shifts import shift_grid, shift_scores, shift_test


def runs_of(rng, bars, length=8, sides=(-1.0, 0.0, 1.0)):
    return rng.choice(sides, bars // length + 1).repeat(length)[:bars]


@pytest.mark.parametrize("bars", [3, 37, 1001, 20_011, 300_000])
def test_scores_equal_shifting_one_at_a_time(bars):
    rng = np.random.default_rng(bars)
    positions, moves = rng.normal(1, 1, (2, bars))
    shifts, stride = shift_grid(bars)
    p, m = (np.pad(x - x.mean(), (0, shifts * stride - bars)) for x in (positions, moves))
    scores, likeness = shift_scores(positions, moves)
    for shift in {0, 1, shifts // 3, shifts - 1}:
        gains = np.roll(p, shift * stride) * m
        assert scores[shift] == approx(gains.sum() / np.sqrt((gains**2).sum()), abs=1e-8)
        assert likeness[shift] == approx(np.roll(p, shift * stride) @ p / (p @ p), abs=1e-8)


def p_values(make, series=400, bars=1500):
    rng = np.random.default_rng(7)
    return np.array([shift_test(*make(rng, bars)).p_value for _ in range(series)])


def long_in_a_drift(rng, bars):
    return runs_of(rng, bars, sides=(0.0, 1.0)), rng.normal(0.3, 1, bars)


def following_the_last_move(rng, bars):
    moves = rng.standard_t(3, bars + 1)
    return np.sign(moves[:-1]), moves[1:]


def fading_the_last_week(rng, bars):
    moves = rng.normal(size=bars + 20)
    return -np.sign(np.convolve(moves, np.ones(20), "valid")[:-1]), moves[20:]


def one_day_a_week(rng, bars):
    return (np.arange(bars) % 5 == 0).astype(float), rng.normal(0.1, 1, bars)


def for_months_at_a_time(rng, bars):
    return np.r_[1, -1, runs_of(rng, bars - 2, 200)], rng.normal(0.1, 1, bars)


@pytest.mark.parametrize("make", [one_day_a_week, for_months_at_a_time])
def test_positions_with_few_distinct_shifts_do_not_pass_more_often(make):
    p = p_values(make, series=1000)
    assert np.mean(p < 0.01) < 0.02
    assert np.mean(p < 0.05) < 0.07


def only_when_volatile(rng, bars):
    volatile = runs_of(rng, bars, 50, (0, 0, 0, 1))
    volatile[:50] = 1
    return runs_of(rng, bars, 2) * volatile, rng.normal(size=bars) * (1 + 5 * volatile)


@pytest.mark.parametrize(
    "make", [long_in_a_drift, following_the_last_move, fading_the_last_week, only_when_volatile]
)
def test_p_values_are_near_uniform_without_skill(make):
    p = p_values(make)
    assert np.mean(p < 0.05) < 0.085
    assert np.abs(np.sort(p) - np.linspace(0, 1, len(p))).max() < 0.1


def test_real_timing_is_found():
    def momentum(rng, bars):
        noise = rng.normal(size=bars + 2)
        moves = noise[1:] + 0.2 * noise[:-1]
        return np.sign(moves[:-1]), moves[1:]

    assert p_values(momentum, series=20).max() < 0.01


@pytest.mark.parametrize(("period", "bars"), [(5, 1280), (24, 6144), (24, 24 * 16_384)])
def test_an_edge_that_follows_the_clock_counts(period, bars):
    positions = (np.arange(bars) % period == 3).astype(float)
    for seed in range(3):
        moves = np.random.default_rng(seed).normal(size=bars) + 0.4 * positions
        assert shift_test(positions, moves).p_value < 0.005


def test_nothing_to_shift():
    moves = np.random.default_rng(0).normal(size=50)
    assert shift_test(np.ones(50), moves) is None
    assert shift_test(np.sign(moves), np.zeros(50)) is None
    assert shift_test(np.array([0.0, 1.0]), moves[:2]) is None
