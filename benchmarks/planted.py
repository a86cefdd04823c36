"""How much of a planted edge does the learner capture?  python -m benchmarks.planted [FIRST_SEED]

Each move is d[t] = m[t] + noise of unit variance, and a side costs 0.03. The oracle knows m, goes
with its sign where |m| > cost, and otherwise keeps its position. A figure is the learner's net
profit over the oracle's, summed over the series; for noise, the share of bars with a switch.
"""

import sys
import time
from dataclasses import replace

import numba
import numpy as np

from benchmarks.series import bars_from_moves
from tdsignal.jit.width import LANES
from tdsignal.learner.run import Costs, learn
from tdsignal.settings import parse, resolve
from tdsignal.settings.batch import Batch

COST = 0.03
# name: (weights of the last move, of the last five, of their signs' product; drift; flip period)
SERIES = {
    "momentum": (0.15, 0, 0, 0, 0),
    "reversion": (-0.15, 0, 0, 0, 0),
    "trend": (0, 0.06, 0, 0, 0),
    "regime flips": (0.2, 0, 0, 0, 10_000),
    "interaction": (0, 0, 0.2, -0.1, 0),
    "weak momentum": (0.06, 0, 0, 0, 0),
    "weak reversion": (-0.06, 0, 0, 0, 0),
    "weak trend": (0, 0.02, 0, 0, 0),
    "noise": (0, 0, 0, 0, 0),
}
REQUIRED = {
    "momentum": 0.8,
    "reversion": 0.8,
    "trend": 0.85,
    "regime flips": 0.58,
    "interaction": 0.33,
}
VARIANTS = {
    "default": {},
    "decay 0.005": {"alpha_schedule": "decay", "alpha": 0.005, "flat_band": 0.43},
    **{method: {"method": method} for method in ("nstep", "lambda", "mc", "dp")},
    "table": {"head": "table"},
    "direction": {"label": "direction"},
    "advantage": {"label": "advantage"},
    "article": {"preset": "article"},
}


@numba.njit
def _plant(noise, last, trend, product, drift, period):
    moves, means = noise.copy(), np.zeros(len(noise))
    for t in range(5, len(noise)):
        five = moves[t - 5 : t].sum()
        mean = last * moves[t - 1] + trend * five + product * np.sign(moves[t - 1] * five) + drift
        means[t] = -mean if period and t // period % 2 else mean
        moves[t] += means[t]
    return moves, means


def planted(name, bars, seed):
    """A series' moves, and the mean that each was drawn around."""
    noise = np.random.default_rng([seed, *name.encode()]).normal(size=bars)
    return _plant(noise, *map(float, SERIES[name]))


def held(calls):
    """The position after each call, where 0 keeps the one before."""
    latest = np.maximum.accumulate(np.where(calls != 0, np.arange(len(calls)), 0))
    return np.sign(calls)[latest]


def net_profit(positions, moves):
    return (positions[:-1] * moves[1:]).sum() - COST * np.abs(np.diff(positions, prepend=0)).sum()


def votes_on(moves, batch):
    bars = replace(bars_from_moves(0 * moves), close=1e6 + np.cumsum(moves))
    costs = Costs(lambda settings: np.full(len(moves), COST), ())
    return next(learn(batch, bars, costs)).votes


def score(name, settings, seeds, bars=60_000):
    ours = oracle = 0.0
    for seed in seeds:
        moves, means = planted(name, bars, seed)
        positions = held(votes_on(moves, Batch(resolve(parse({**settings, "seed": seed}))))[0])
        if "noise" in name:
            ours, oracle = ours + np.count_nonzero(np.diff(positions)), oracle + bars
        else:
            ahead = np.r_[means[1:], 0]
            ours += net_profit(positions, moves)
            oracle += net_profit(held(np.where(np.abs(ahead) > COST, ahead, 0)), moves)
    return ours / oracle


def nanoseconds(settings):
    moves = planted("momentum", 60_000, 0)[0]
    batch = Batch.of(resolve(parse(settings)), seed=range(LANES))
    bars = replace(bars_from_moves(0 * moves), close=1e6 + np.cumsum(moves))
    costs = Costs(lambda settings: np.full(len(moves), COST), ())
    times = []
    for _ in range(7):
        began = time.thread_time()
        next(learn(batch, bars, costs))
        times.append(time.thread_time() - began)
    return min(times) / (LANES * len(moves)) * 1e9


def main(first_seed=1000):
    seeds = range(int(first_seed), int(first_seed) + 16)
    print("| series | required |", " | ".join(VARIANTS), "|")
    print("|---" * (len(VARIANTS) + 2) + "|")
    for name in SERIES:
        style = ".1%" if "noise" in name else ".2f"
        figures = [format(score(name, settings, seeds), style) for settings in VARIANTS.values()]
        print(f"| {name} | {REQUIRED.get(name, '')} |", " | ".join(figures), "|")
    timings = [f"{nanoseconds(settings):.1f}" for settings in VARIANTS.values()]
    print("| ns per bar and lane | |", " | ".join(timings), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
