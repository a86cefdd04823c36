"""Short ways to run the learner's kernels."""

import numpy as np

from tdsignal.learner.run import Costs, learn, new_journal
from tdsignal.settings import parse, resolve
from tdsignal.settings.batch import Batch


def settings(**given):
    return resolve(parse(given))


def costs_for(bars):
    """A cost that differs from bar to bar, as the rollover makes it."""
    wobble = 1 + np.arange(len(bars)) % 7 / 7
    return Costs(lambda s: wobble * 0.00003 * (s.spread.value if s.spread else 1), ("spread",))


def alone(bars, chosen):
    """One learner's votes, journal and critic."""
    journal = new_journal(len(bars))
    (done,) = learn(Batch(chosen), bars, costs_for(bars), journal)
    return done.votes[0], journal, done.critic


def votes_of(bars, batch):
    votes = np.empty((batch.size, len(bars)), np.float32)
    for done in learn(batch, bars, costs_for(bars)):
        votes[done.rows] = done.votes
    return votes


CHOICES = {
    "preset": ["default", "default", "article"],
    "seed": range(50),
    "scale": [2, 5, 9],
    "flat_band": [0.0, 0.2, 0.6],
    "markov": ["expected", "weighted", "off"],
    "markov_window": [None, 40],
    "policy": ["on", "off"],
    "alpha": [0.001, 0.05],
    "gamma": [0.0, 0.5, 0.9],
    "epsilon": [0.0, 0.3],
    "caution": [0.0, 0.4],
    "learning_rate": [0.02, 0.2],
    "method": ["td0", "nstep", "lambda", "mc", "dp"],
    "n_steps": [2, 5],
    "trace_decay": [0.3, 0.9],
    "episode_bars": [7, 24],
    "head": ["network", "network", "table"],
    "label": ["critic", "direction", "advantage"],
    "hidden": ["9", "4x3"],
    "activation": ["sigmoid", "tanh", "relu"],
    "alpha_schedule": ["constant", "decay", "adaptive"],
    "epsilon_schedule": ["constant", "decay", "adaptive"],
    "learning_rate_schedule": ["constant", "decay", "adaptive"],
}


def random_batch(size, seed, names=CHOICES):
    rng = np.random.default_rng(seed)
    columns = {n: [CHOICES[n][i] for i in rng.integers(len(CHOICES[n]), size=size)] for n in names}
    return Batch.of(settings(), **columns)
