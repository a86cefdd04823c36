"""How much of a planted edge does the learner capture?  python -m benchmarks.planted [FIRST_SEED]

Each move is d[t] = m[t] + noise of unit variance, and a side costs 0.03. The oracle knows m, goes
with its sign where |m| > cost, and otherwise keeps its position. A figure is the learner's net
profit over the oracle's, summed over the series; for noise, the share of bars with a switch.
The defaults were chosen with the TUNED_ON series in view, on seeds below 1000.
"""

import math
import sys
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.series import bars_from_moves
from benchmarks.timing import best_seconds, heading, row
from tdsignal.jit.width import LANES
from tdsignal.learner.run import Costs, learn
from tdsignal.settings import parse, resolve
from tdsignal.settings.batch import Batch

COST = 0.03
BARS = 60_000

# The mean of move t, from the last five moves d, the newest last.
TUNED_ON = {
    "momentum": lambda t, d: 0.15 * d[-1],
    "reversion": lambda t, d: -0.15 * d[-1],
    "trend": lambda t, d: 0.06 * sum(d),
    "regime flips": lambda t, d: (-0.2 if t // 10_000 % 2 else 0.2) * d[-1],
    "interaction": lambda t, d: math.copysign(0.2, d[-1] * sum(d)) - 0.1,
    "weak momentum": lambda t, d: 0.06 * d[-1],
    "weak reversion": lambda t, d: -0.06 * d[-1],
    "weak trend": lambda t, d: 0.02 * sum(d),
    "fast flips": lambda t, d: (-0.2 if t // 2_500 % 2 else 0.2) * d[-1],
    "trend on and off": lambda t, d: (0.05 if t // 5_000 % 2 else 0.0) * sum(d),
    "momentum on and off": lambda t, d: (0.15 if t // 7_000 % 2 else 0.0) * d[-1],
    "late edge": lambda t, d: (-0.1 if t > 40_000 else 0.0) * d[-1],
    "wandering edge": lambda t, d: (6 * math.sin(t / 2300) + 7 * math.sin(t / 6100)) * d[-1] / 100,
    "episodes": lambda t, d: (0, 0.12, 0, -0.12)[t // 9_000 % 4] * d[-1],
    "noise": lambda t, d: 0.0,
}
HELD_OUT = {
    "momentum, wild noise": lambda t, d: 0.12 * d[-1],
    "edge that slowly turns": lambda t, d: 0.2 * math.sin(t / 4_000) * d[-1],
    "bounce after big moves": lambda t, d: -math.copysign(0.3, d[-1]) * (abs(d[-1]) > 1),
    "pullback in a trend": lambda t, d: 0.05 * sum(d) - 0.15 * d[-1],
    "drift": lambda t, d: 0.05,
    "wild noise": lambda t, d: 0.0,
}
SERIES = TUNED_ON | HELD_OUT
REQUIRED = {
    "momentum": 0.80,
    "reversion": 0.80,
    "trend": 0.85,
    "regime flips": 0.58,
    "interaction": 0.33,
}
VARIANTS = {
    "default": {},
    "short memory": {"alpha_schedule": "decay", "alpha": 0.005, "flat_band": 0.43, "caution": 1},
    **{method: {"method": method} for method in ("nstep", "lambda", "mc", "dp")},
    "table": {"head": "table"},
    "direction": {"label": "direction"},
    "advantage": {"label": "advantage"},
    "article": {"preset": "article"},
}


def wild_noise(rng, count):
    """Fat tails (Student's t, 5 degrees) and clustered volatility (GARCH), of variance 1."""
    shocks, variance = (rng.standard_t(5, count) * math.sqrt(3 / 5)).tolist(), 1.0
    for t, shock in enumerate(shocks):
        shocks[t] = shock * math.sqrt(variance)
        variance = 0.02 + 0.06 * shocks[t] ** 2 + 0.92 * variance
    return shocks


@cache
def planted(name, seed, count=BARS):
    """A series' moves, and the mean that each was drawn around."""
    rng = np.random.default_rng([seed, *name.encode()])
    moves = wild_noise(rng, count) if "wild" in name else rng.normal(size=count).tolist()
    means, mean_of = [0.0] * count, SERIES[name]
    for t in range(5, count):
        means[t] = mean_of(t, moves[t - 5 : t])
        moves[t] += means[t]
    return np.array(moves), np.array(means)


def held(calls):
    """The position after each call, where 0 keeps the one before."""
    latest = np.maximum.accumulate(np.where(calls != 0, np.arange(len(calls)), 0))
    return np.sign(calls)[latest]


def net_profit(positions, moves):
    return (positions[:-1] * moves[1:]).sum() - COST * np.abs(np.diff(positions, prepend=0)).sum()


def bars_and_costs(moves):
    bars = replace(bars_from_moves(0 * moves), close=1e6 + np.cumsum(moves))
    return bars, Costs(lambda settings: np.full(len(moves), COST), ())


def score(name, settings, seeds):
    ours = oracle = 0.0
    for seed in seeds:
        moves, means = planted(name, seed)
        batch = Batch(resolve(parse({**settings, "seed": seed})))
        positions = held(next(learn(batch, *bars_and_costs(moves))).votes[0])
        if means.any():
            ahead = np.r_[means[1:], 0]
            ours += net_profit(positions, moves)
            oracle += net_profit(held(np.where(np.abs(ahead) > COST, ahead, 0)), moves)
        else:
            ours, oracle = ours + np.count_nonzero(np.diff(positions)), oracle + BARS
    return ours / oracle


def nanoseconds(settings):
    """The learner's time for a bar and configuration, with full lanes."""
    batch = Batch.of(resolve(parse(settings)), seed=range(LANES))
    market = bars_and_costs(planted("momentum", 0)[0])
    return best_seconds(lambda: next(learn(batch, *market)), 25) / (LANES * BARS) * 1e9


def main(first_seed=1000):
    seeds = range(int(first_seed), int(first_seed) + 12)
    heading("series", "required", *VARIANTS)
    for name in SERIES:
        style = ".1%" if name in ("noise", "wild noise") else ".2f"
        figures = [format(score(name, settings, seeds), style) for settings in VARIANTS.values()]
        required = "at most 3%" if name == "noise" else REQUIRED.get(name, "")
        row(name + " (held out)" * (name in HELD_OUT), required, *figures)
    timings = [f"{nanoseconds(settings):.0f}" for settings in VARIANTS.values()]
    row("ns per bar and configuration", "", *timings)


if __name__ == "__main__":
    main(*sys.argv[1:])
