from math import sqrt

import numpy as np
import pytest
from pytest import approx

from tdsignal.research.luck import sharpe


@pytest.mark.parametrize(("trials", "published"), [(100, 0.9004), (46, 0.9505)])
def test_deflated_sharpe_gives_the_papers_example(trials, published):
    deflated = sharpe.deflated_sharpe(2.5 / sqrt(250), 1250, trials, -3, 10, variance=0.5 / 250)
    assert deflated == approx(published, abs=5e-5)


def test_probabilistic_sharpe_gives_the_papers_example():
    assert sharpe.probabilistic_sharpe(0.458, 24) == approx(0.982, abs=5e-4)
    assert sharpe.probabilistic_sharpe(0.458, 24, -2.448, 10.164) == approx(0.913, abs=5e-4)


def test_one_trial_is_not_deflated():
    assert sharpe.deflated_sharpe(0.05, 900, 1) == sharpe.probabilistic_sharpe(0.05, 900)


@pytest.mark.parametrize("trials", [10, 300])
def test_the_expected_best_matches_simulation(trials):
    draws = np.random.default_rng(1).normal(0, 2, (4000, trials))
    assert sharpe.expected_best(trials, 4) == approx(draws.max(axis=1).mean(), rel=0.03)


def test_moments_match_scipy():
    stats = pytest.importorskip("scipy.stats")
    returns = np.random.default_rng(2).exponential(size=500) - 0.8
    expected = (
        returns.mean() / returns.std(ddof=1),
        500,
        stats.skew(returns),
        stats.kurtosis(returns, fisher=False),
    )
    assert sharpe.moments(returns) == approx(expected)


@pytest.mark.parametrize("returns", [[], [0.1], [0.0, 0.0, 0.0], [0.1] * 7])
def test_returns_that_do_not_vary_have_no_moments(returns):
    assert sharpe.moments(np.array(returns)) is None


@pytest.mark.parametrize(("periods", "memory"), [(250, 0), (6000, 0), (6000, 0.6), (30_000, -0.4)])
def test_the_interval_agrees_with_arch(periods, memory):
    bootstrap = pytest.importorskip("arch.bootstrap")
    noise = np.random.default_rng(periods).standard_t(5, periods + 1)
    returns = 0.03 + noise[1:] + memory * noise[:-1]
    theirs = bootstrap.CircularBlockBootstrap(sharpe.block_length(periods), returns, seed=5)
    low, high = theirs.conf_int(lambda r: r.mean() / r.std(), 2000, method="percentile").ravel()
    assert sharpe.sharpe_interval(returns) == approx((low, high), abs=0.05 * (high - low))


def test_the_interval_covers_the_true_ratio():
    rng = np.random.default_rng(3)
    intervals = [sharpe.sharpe_interval(rng.normal(0.05, 1, 1000)) for _ in range(300)]
    assert 0.91 <= np.mean([low < 0.05 < high for low, high in intervals]) <= 0.98


def test_one_lucky_bar_does_not_clear_zero():
    returns = np.zeros(1000)
    returns[400] = 0.5
    assert sharpe.sharpe_interval(returns)[0] == 0


def test_a_year_confirms_a_sharpe_of_about_two():
    assert sharpe.smallest_confirmable(252) * sqrt(252) == approx(1.96, abs=0.001)
