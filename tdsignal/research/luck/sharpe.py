"""How far a Sharpe ratio can be trusted. Every ratio here is for one period, not a year."""

from math import e, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

NORMAL = NormalDist()
TAIL = 0.025  # on each side of the interval
RESAMPLES = 2_000
RESAMPLES_AT_ONCE = 50
# With these limits, resampling costs the same however many bars there are.
MOST_BLOCKS = 250
STARTS_IN_A_BLOCK = 32


class Moments(NamedTuple):
    sharpe: float
    periods: int
    skew: float
    kurtosis: float  # 3 for normal returns


def moments(returns: Floats) -> Moments | None:
    """None where the returns do not vary."""
    if len(returns) < 2 or returns.min() == returns.max():
        return None
    periods, mean = len(returns), returns.mean()
    centred = returns - mean
    squares = centred * centred
    variance = squares.mean()
    skew = np.einsum("i,i", squares, centred) / periods / variance**1.5
    kurtosis = np.einsum("i,i", squares, squares) / periods / variance**2
    sharpe = mean / sqrt(variance * periods / (periods - 1))
    return Moments(float(sharpe), periods, float(skew), float(kurtosis))


def block_length(periods: int) -> int:
    return max(round(periods ** (1 / 3)), -(-periods // MOST_BLOCKS))


def sharpe_interval(returns: Floats) -> tuple[float, float]:
    """The 95% percentile interval of a circular block bootstrap (Politis and Romano, 1992)."""
    block_means = _block_means(returns)
    blocks = round(len(returns) / block_length(len(returns)))
    rng = np.random.default_rng(0)
    means = np.empty(RESAMPLES, complex)
    for some in means.reshape(-1, RESAMPLES_AT_ONCE):
        starts = rng.integers(len(block_means), size=(len(some), blocks))
        block_means.take(starts).mean(axis=1, out=some)
    mean, mean_square = means.real, means.imag
    variance = mean_square - mean * mean
    varies = variance > 1e-9 * mean_square  # a resample may miss every trade
    sharpes = np.where(varies, mean / np.sqrt(np.where(varies, variance, 1)), 0)
    sharpes.sort()
    outside = round(TAIL * RESAMPLES)
    return float(sharpes[outside - 1]), float(sharpes[-outside])


def _block_means(returns: Floats) -> NDArray[np.complex128]:
    """Each block's mean return, and as the imaginary part its mean square: one look-up for both."""
    length = block_length(len(returns))
    step = -(-length // STARTS_IN_A_BLOCK)
    starts, steps = np.arange(0, len(returns), step), length // step
    sums = np.add.reduceat(returns, starts) + 1j * np.add.reduceat(returns * returns, starts)
    running = np.concatenate([[0], sums, sums[: steps - 1]]).cumsum()
    return (running[steps:] - running[:-steps]) / (steps * step)


def smallest_confirmable(periods: int) -> float:
    """The ratio whose interval just clears zero, if returns are independent and normal."""
    return NORMAL.inv_cdf(1 - TAIL) / sqrt(periods)


def probabilistic_sharpe(
    sharpe: float, periods: int, skew: float = 0, kurtosis: float = 3, benchmark: float = 0
) -> float:
    """The confidence that the true ratio is above `benchmark` (Bailey and López de Prado, 2012)."""
    variance = (1 - skew * sharpe + (kurtosis - 1) / 4 * sharpe**2) / (periods - 1)
    if variance <= 0:  # returns that take only two values can reach zero
        return float(sharpe > benchmark)
    return NORMAL.cdf((sharpe - benchmark) / sqrt(variance))


def expected_best(trials: int, variance: float) -> float:
    """The mean of the largest of `trials` independent normal draws around zero."""
    if trials < 2:
        return 0.0
    near, far = (-NORMAL.inv_cdf(1 / count) for count in (trials, trials * e))
    return sqrt(variance) * ((1 - np.euler_gamma) * near + np.euler_gamma * far)


def deflated_sharpe(
    sharpe: float,
    periods: int,
    trials: int,
    skew: float = 0,
    kurtosis: float = 3,
    variance: float | None = None,
) -> float:
    """The confidence that the best of `trials` beats luck's best (Bailey and López de Prado, 2014).

    `variance` is that of the trials' ratios. The default is what it would be without skill: the
    observed one is too large in a wide grid, and too small in a grid of seeds.
    """
    benchmark = expected_best(trials, 1 / periods if variance is None else variance)
    return probabilistic_sharpe(sharpe, periods, skew, kurtosis, benchmark)
