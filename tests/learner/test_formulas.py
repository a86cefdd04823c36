"""The kernels against a float64 reading of the formulas, whose gradients are finite differences."""

import numpy as np
import pytest

from benchmarks.series import bars_from_moves, random_bars
from tests.learner import formulas
from tests.learner.running import alone, costs_for, settings


def compare(bars, chosen, tolerance):
    expected, critic = formulas.run(chosen, bars.close, costs_for(bars).of(chosen))
    votes, journal, ours = alone(bars, chosen)
    journal, odds = journal[chosen.scale :], expected[:, 2:]
    assert journal["state"].tolist() == expected[:, 0].tolist()
    assert journal["value"] == pytest.approx(expected[:, 1], abs=2e-5)
    assert ours["q_sa"][..., 0] == pytest.approx(critic.q_sa, abs=2e-5)
    got = np.column_stack([journal[name] for name in ("p_buy", "p_hold", "p_sell")])
    assert got == pytest.approx(odds, abs=tolerance)
    signal = 1 - odds.argmax(axis=1)
    assert votes[chosen.scale :] == pytest.approx(
        100 * signal * odds.max(axis=1), abs=100 * tolerance
    )
    assert not votes[: chosen.scale].any()
    return critic, signal


@pytest.mark.parametrize("method", ["td0", "nstep", "lambda", "mc", "dp"])
@pytest.mark.parametrize("policy", ["on", "off"])
@pytest.mark.parametrize(
    "more",
    [
        {"markov": "expected"},
        {"markov": "weighted", "markov_window": 60, "epsilon_schedule": "decay"},
        {"markov": "off", "alpha_schedule": "constant", "alpha": 0.05, "scale": 3},
    ],
)
def test_the_critic_follows_its_formulas(method, policy, more):
    chosen = settings(head="table", method=method, policy=policy, epsilon=0.3, gamma=0.8, **more)
    _, signal = compare(random_bars(400, seed=2, momentum=0.5), chosen, 0)
    assert set(signal) == {-1, 0, 1}


@pytest.mark.parametrize("alpha_schedule", ["adaptive", "decay"])
def test_a_change_of_regime_restarts_what_is_adaptive(alpha_schedule):
    noise = np.random.default_rng(2).normal(size=1601)
    moves = noise[1:] + np.repeat([0.7, -0.7], 800) * noise[:-1]
    chosen = settings(head="table", epsilon_schedule="adaptive", alpha_schedule=alpha_schedule)
    critic, _ = compare(bars_from_moves(moves), chosen, 0)
    assert critic.restarts > 0


@pytest.mark.parametrize(
    "network",
    [
        {},
        {"hidden": "4x3x2", "activation": "tanh", "learning_rate_schedule": "decay"},
        {"hidden": "5x4", "activation": "relu", "label": "direction"},
        {"hidden": 4, "label": "advantage", "learning_rate": 0.1},
    ],
)
def test_the_network_steps_down_its_finite_difference_gradient(network):
    chosen = settings(**{"learning_rate": 0.2, "caution": 0, "seed": 3} | network)
    bars = random_bars(110, seed=4, momentum=0.6)
    compare(bars, chosen, 2e-4)
    hold = alone(bars, chosen)[1]["p_hold"]
    assert hold[chosen.scale] > 0.8
    assert np.ptp(hold[chosen.scale :]) > 0.05
