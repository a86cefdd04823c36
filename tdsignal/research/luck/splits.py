"""The probability of backtest overfitting (Bailey, Borwein, López de Prado and Zhu, 2015)."""

from collections.abc import Iterator
from itertools import combinations
from math import gcd
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

BLOCKS = 10
SETTINGS_AT_ONCE = 384  # so that the scores stay in the cache
HALVES_AT_ONCE = 63  # in a larger product BLAS starts threads, which only slow it


class Overfitting(NamedTuple):
    """Shares of the ways to split the blocks in two, and pick the best setting on one half."""

    pbo: float | None  # the pick is no better than the median setting on the other half
    probability_of_loss: float | None  # it loses money there


def overfitting(returns: NDArray[Any], squares: NDArray[Any]) -> Overfitting:
    """From the sums of each setting's returns and squared returns, both [settings, blocks].

    Pool seeds by their mean. Undefined where there is no choice between settings.
    """
    if len(returns) < 2 or (returns == returns[0]).all():
        return Overfitting(None, None)
    blocks = range(returns.shape[1])
    # In this order, the other half of the k-th from the top is the k-th from the bottom.
    chosen = combinations(blocks, len(blocks) // 2)
    halves = np.array([[block in half for block in blocks] for half in chosen], np.float32)
    splits = np.arange(len(halves))

    best, tested = np.full((2, len(halves)), -np.inf, np.float32)
    for scores in _scores(halves, returns, squares):
        picks = scores.argmax(axis=1)
        better = scores[splits, picks] > best
        best[better] = scores[splits, picks][better]
        tested[better] = scores[::-1][splits, picks][better]

    lead = np.zeros(len(halves), np.int64)  # settings that the pick beats, less those that beat it
    for scores in _scores(halves[::-1].copy(), returns, squares):
        beaten, beating = (c(scores, tested[:, None]).view(np.int8) for c in (np.less, np.greater))
        lead += (beaten - beating).sum(axis=1, dtype=np.int16)
    return Overfitting(float(np.mean(lead <= 0)), float(np.mean(tested < 0)))


def _scores(
    halves: NDArray[np.float32], returns: NDArray[Any], squares: NDArray[Any]
) -> Iterator[NDArray[np.float32]]:
    """Σr / √Σr² for [half, some settings], which ranks as the Sharpe ratio does."""
    tiny = np.float32(1e-30)  # a setting that never traded scores 0
    stacked = halves.reshape(-1, gcd(len(halves), HALVES_AT_ONCE), halves.shape[1])
    for first in range(0, len(returns), SETTINGS_AT_ONCE):
        some = slice(first, first + SETTINGS_AT_ONCE)
        scores = stacked @ returns[some].T.astype(np.float32, "C")
        spread = stacked @ (squares[some].T.astype(np.float32, "C") + tiny)
        scores /= np.sqrt(spread, out=spread)
        yield scores.reshape(len(halves), -1)
