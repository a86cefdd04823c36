"""A learner's votes depend on its own settings and the bars so far, and on nothing else."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import planted
from benchmarks.series import bars_from_moves, random_bars
from tdsignal.learner.relevance import LEARNER_SETTINGS, without_effect
from tdsignal.learner.run import learn
from tdsignal.settings import Distance
from tdsignal.settings.batch import Batch
from tests.learner.running import CHOICES, alone, costs_for, random_batch, settings, votes_of

BARS = random_bars(700, seed=6, momentum=0.3)
SAME_PACK = [n for n in CHOICES if n not in ("preset", "head", "label", "hidden", "activation")]


@pytest.mark.parametrize(
    ("size", "names"), [(200, CHOICES), (70, SAME_PACK), (17, ["seed", "alpha"])]
)
def test_any_lane_gives_the_bits_of_a_run_alone(size, names):
    batch = random_batch(size, 0, names)
    together = votes_of(BARS, batch)
    assert together.any(axis=1).mean() > 0.6
    for row in range(size):
        assert together[row].tobytes() == alone(BARS, batch.settings(row))[0].tobytes()


def test_other_costs_and_learning_starts_in_a_pack_equal_runs_alone():
    starts, spreads = [0, 130, 64, 0], [Distance(size) for size in (1.0, 1.0, 4.0, 4.0)]
    batch = Batch.of(settings(), learn_from=[BARS.stamp(row) for row in starts], spread=spreads)
    together = votes_of(BARS, batch)
    for row, start in enumerate(starts):
        costs = costs_for(BARS).of(batch.settings(row))[start:]
        own = costs_for(BARS)._replace(of=lambda _, costs=costs: costs)
        (done,) = learn(Batch(settings()), BARS[start:], own)
        assert together[row].tolist() == [0] * start + done.votes[0].tolist()
    assert len({votes.tobytes() for votes in together}) == 4


def test_another_vector_width_gives_the_same_bits():
    program = (
        "import sys, tdsignal.jit.width as width; width.LANES = 8\n"
        "from tests.learner.test_lanes import *\n"
        "sys.stdout.buffer.write(votes_of(BARS, random_batch(100, 1)).tobytes())"
    )
    narrow = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert narrow.stdout == votes_of(BARS, random_batch(100, 1)).tobytes()


@pytest.mark.parametrize("cut", [37, 256, 511])
def test_later_bars_never_change_an_earlier_vote(cut):
    batch = random_batch(400, cut)
    for name in ("method", "head", "label"):
        assert set(batch.axes[name].values) == set(CHOICES[name])
    whole = votes_of(BARS, batch)
    changed = replace(BARS, close=np.r_[BARS.close[:cut], 3 * BARS.close[cut:][::-1]])
    other = votes_of(changed, batch)
    assert np.array_equal(votes_of(BARS[:cut], batch), whole[:, :cut])
    assert np.array_equal(other[:, :cut], whole[:, :cut])
    assert not np.array_equal(other, whole)


def flipping_bars():
    noise = np.random.default_rng(7).normal(size=4001)
    return bars_from_moves(noise[1:] + np.repeat([0.4, -0.4], 2000) * noise[:-1])


@pytest.mark.parametrize("name", LEARNER_SETTINGS)
def test_each_setting_changes_the_signal(name):
    needs = {"n_steps": "nstep", "episode_bars": "mc", "trace_decay": "lambda"}
    base = settings(method=needs.get(name, "td0"), epsilon=0.5, gamma=0.9)
    values = list(dict.fromkeys(CHOICES[name]))[:5]
    signals = np.sign(votes_of(flipping_bars(), Batch.of(base, **{name: values})))
    assert len({row.tobytes() for row in signals}) == len(values)


def test_settings_said_to_be_without_effect_have_none():
    batch, checked = random_batch(60, 2), set()
    for chosen in map(batch.settings, range(batch.size)):
        others = {
            name: next(value for value in CHOICES[name] if value != getattr(chosen, name))
            for name in without_effect(chosen)
        }
        checked |= set(others)
        assert np.array_equal(alone(BARS, chosen)[0], alone(BARS, replace(chosen, **others))[0])
    assert {"epsilon", "seed", "policy", "hidden", "markov_window"} <= checked


def test_a_diverged_network_is_found_holds_and_spares_its_neighbours():
    batch = Batch.of(settings(activation="relu", hidden="16x8"), learning_rate=[0.05, 1000.0])
    (done,) = learn(batch, BARS, costs_for(BARS))
    assert done.healthy_bars[0] == len(BARS) > 100 > done.healthy_bars[1]
    assert not done.votes[1, done.healthy_bars[1] :].any()
    assert np.array_equal(done.votes[0], alone(BARS, batch.settings(0))[0])


def test_constant_prices_hold():
    votes, journal, _ = alone(bars_from_moves(np.zeros(300)), settings())
    assert not votes.any()
    assert set(journal["state"][5:]) == {4}


@pytest.mark.parametrize(("series", "required"), planted.REQUIRED.items())
def test_planted_edges_are_captured(series, required):
    assert planted.score(series, {}, range(2000, 2004)) >= required


def test_noise_is_seldom_traded():
    assert planted.score("noise", {}, range(2000, 2004)) <= 0.03
