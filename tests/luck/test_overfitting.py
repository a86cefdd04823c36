from itertools import combinations

import numpy as np
import pytest
from pytest import approx

from tdsignal.research.luck.splits import SETTINGS_AT_ONCE, overfitting


def from_bars(returns):
    return overfitting(returns.sum(axis=2), (returns**2).sum(axis=2))


def counted(returns):
    """The paper's procedure, on [setting, block, bar]."""
    stats = pytest.importorskip("scipy.stats")

    def sharpes(blocks):
        bars = returns[:, list(blocks)].reshape(len(returns), -1)
        return bars.mean(axis=1) / np.maximum(bars.std(axis=1), 1e-30)

    blocks = set(range(returns.shape[1]))
    logits, results = [], []
    for half in combinations(sorted(blocks), len(blocks) // 2):
        pick, tested = sharpes(half).argmax(), sharpes(sorted(blocks - set(half)))
        rank = stats.rankdata(tested)[pick] / (len(returns) + 1)
        logits.append(np.log(rank / (1 - rank)))
        results.append(tested[pick])
    return np.mean(np.array(logits) <= 0), np.mean(np.array(results) < 0)


@pytest.mark.parametrize(
    ("settings", "blocks"), [(2, 4), (7, 6), (12, 10), (2 * SETTINGS_AT_ONCE + 5, 10)]
)
def test_equals_a_brute_force_count(settings, blocks):
    rng = np.random.default_rng(settings)
    returns = rng.normal(0, 1e-3, (settings, blocks, 12)) * rng.uniform(1, 4, (settings, 1, 1))
    assert from_bars(returns) == approx(counted(returns))


def test_repeated_and_idle_settings_share_their_rank():
    returns = np.random.default_rng(0).normal(0, 1e-3, (4, 10, 12))[[0, 1, 1, 2, 3, 3, 3, 0, 0]]
    returns[-2:] = 0
    assert from_bars(returns) == approx(counted(returns))


def test_one_setting_with_a_real_edge_is_no_overfit():
    returns = np.random.default_rng(0).normal(0, 1, (50, 10, 100))
    returns[17] += 0.5
    assert from_bars(returns) == (0, 0)


def test_no_choice_has_no_probability():
    assert from_bars(np.ones((1, 10, 3))) == (None, None)
    assert from_bars(np.zeros((5, 10, 3))) == (None, None)
