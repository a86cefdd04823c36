"""Known answers, through the update code that trades."""

import numba
import numpy as np
import pytest

from benchmarks.series import random_bars
from tdsignal.jit.compiler import OPTIONS
from tdsignal.jit.records import view
from tdsignal.learner.markov import enter
from tdsignal.learner.methods import update
from tdsignal.learner.packing import pack
from tdsignal.learner.states import NO_STATE
from tdsignal.settings.batch import Batch
from tests.learner.running import alone, settings

TERMINAL = 8


@numba.njit(**OPTIONS)
def walk(critics, steps, recent, path, rewards):
    critic = view(critics)[0]
    for at in range(len(path)):
        state = critic.state
        enter(critic, recent, np.int64(path[at]))
        if state == TERMINAL:  # nothing is learnt between episodes
            critic.steps_seen = 0
            for past in range(9):
                critic.value_trace[past] = 0.0
        elif state != NO_STATE:
            update(critic, view(steps), state, rewards[at], np.int64(path[at]), 0.0)


def values(path, rewards, **given):
    """Q_V after a path of states; rewards[i] is paid on entering path[i]."""
    chosen = settings(**{"markov": "off"} | given)
    packed = pack(Batch(chosen), np.zeros(1, np.intp), random_bars(2))
    *_, steps, recent = packed.scratch
    walk(packed.critics, steps, recent[0], np.array(path), np.array(rewards, float))
    return packed.critics["q_v"][0, :, 0]


def corridor(episodes, **given):
    return values(
        [0, 1, 2, TERMINAL] * episodes, [0, 0, 0, 1] * episodes, gamma=0.95, alpha=0.1, **given
    )[:3]


def test_the_corridor_learns_one_doorway_at_a_time():
    assert corridor(1) == pytest.approx([0, 0, 0.1])
    assert corridor(2) == pytest.approx([0, 0.0095, 0.19])


@pytest.mark.parametrize("method", ["td0", "lambda", "mc", "dp"])
def test_the_corridor_settles_at_its_discounted_values(method):
    settled = corridor(2000, method=method, episode_bars=3, markov="expected")
    assert settled == pytest.approx([0.9025, 0.95, 1.0], abs=1e-5)


def test_monte_carlo_and_full_traces_reach_the_start_in_one_episode():
    whole_return = pytest.approx([0.09025, 0.095, 0.1])
    assert corridor(1, method="mc", episode_bars=3) == whole_return
    assert corridor(1, method="lambda", trace_decay=1) == whole_return
    assert corridor(1, method="nstep", n_steps=3) == pytest.approx([0.09025, 0, 0])


@pytest.mark.parametrize("method", ["td0", "lambda", "dp"])
def test_sutton_and_bartos_random_walk(method):
    rng, path, rewards = np.random.default_rng(0), [], []
    for _ in range(20_000):
        state = 2
        while 0 <= state <= 4:
            path.append(state), rewards.append(0)
            state += 1 if rng.random() < 0.5 else -1
        path.append(TERMINAL), rewards.append(state > 4)
    markov = "expected" if method == "dp" else "off"
    learnt = values(path, rewards, gamma=1, alpha=0.001, method=method, markov=markov)
    assert learnt[:5] == pytest.approx(np.arange(1, 6) / 6, abs=0.025)


@pytest.fixture(scope="module")
def chain():
    rng = np.random.default_rng(1)
    odds, pay, path = rng.dirichlet(np.ones(4), 4), np.array([1, -1, 0.5, 0]), [0]
    for draw in rng.random(40_000):
        path.append(int(np.searchsorted(odds[path[-1]].cumsum(), draw)))
    return np.array(path), np.r_[0, pay[path[:-1]]], pay


def test_dynamic_programming_solves_the_bellman_equation(chain):
    path, rewards, pay = chain
    counts = np.bincount(4 * path[:-1] + path[1:]).reshape(4, 4)
    exact = np.linalg.solve(np.eye(4) - 0.9 * counts / counts.sum(axis=1, keepdims=True), pay)
    learnt = values(path, rewards, method="dp", markov="expected", gamma=0.9, alpha=0.01)
    assert learnt[:4] == pytest.approx(exact, abs=2e-3)


def test_traces_approach_monte_carlo_as_lambda_grows(chain):
    path, rewards = chain[0][:2001], chain[1][:2001]
    same = {"gamma": 0.9, "alpha": 0.001, "alpha_schedule": "constant"}
    monte_carlo = values(path, rewards, method="mc", episode_bars=2000, **same)
    gaps = [
        np.abs(
            values(path, rewards, method="lambda", trace_decay=decay, **same) - monte_carlo
        ).max()
        for decay in (0, 0.8, 1)
    ]
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[-1] < gaps[0] / 5


@pytest.mark.parametrize("markov", ["expected", "weighted", "off"])
@pytest.mark.parametrize("policy", ["on", "off"])
@pytest.mark.parametrize(
    "one_step",
    [
        {"method": "lambda", "trace_decay": 0},
        {"method": "nstep", "n_steps": 1},
        {"method": "mc", "episode_bars": 1},
    ],
)
def test_one_step_of_any_method_is_td0_to_the_bit(one_step, policy, markov):
    bars = random_bars(3000, momentum=0.2)
    votes, journal, _ = alone(bars, settings(policy=policy, markov=markov))
    other, other_journal, _ = alone(bars, settings(policy=policy, markov=markov, **one_step))
    assert votes.any()
    assert other.tolist() == votes.tolist()
    assert other_journal.tolist() == journal.tolist()


def test_sarsa_falls_below_q_learning_as_epsilon_grows():
    bars = random_bars(20_000, momentum=0.3)

    def table(**given):
        return alone(bars, settings(head="table", **given))[2]["q_sa"][..., 0]

    q_learning = table(policy="off")
    assert table(epsilon=0).tolist() == q_learning.tolist()
    shortfalls = [(q_learning - table(epsilon=epsilon)).mean() for epsilon in (0, 0.1, 0.4, 1)]
    assert (np.diff(shortfalls) > 0.01).all()
