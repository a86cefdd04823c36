"""How often is the verdict right?  python -m benchmarks.calibration [SERIES] [FIRST_SEED]

Every command is run, through the API, on seeded hourly series whose truth is known. A move has a
deviation of 10 pips. The default learner seldom trades on noise, which would make the test easy,
so the eager one and the grids trade whatever they see.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

import tdsignal
from benchmarks.planted import planted
from benchmarks.series import bars_from_moves, write_csv
from benchmarks.timing import heading, row
from tdsignal.research.luck.verdict import FEWEST_TRADES


class Case(NamedTuple):
    series: str  # of benchmarks.planted
    bars: int
    costs: dict
    goal: str


FREE = {"spread": 0, "swap_long": 0, "swap_short": 0}
RARELY = "at most 5%"
CASES = {
    "noise": Case("noise", 6_000, {}, RARELY),
    "noise, no costs": Case("noise", 6_000, FREE, RARELY),
    "drift": Case("drift", 6_000, {}, RARELY),
    "drift, no costs": Case("drift", 6_000, FREE, RARELY),
    "fat tails and clustering": Case("wild noise", 6_000, {}, RARELY),
    "fat tails and clustering, no costs": Case("wild noise", 6_000, FREE, RARELY),
    "momentum 0.15 under an 8-pip spread": Case("momentum", 6_000, {"spread": 8}, RARELY),
    "momentum 0.15": Case("momentum", 20_000, {}, "at least 90%"),
    "momentum 0.15, short": Case("momentum", 6_000, {}, ""),
    "momentum 0.06, 0.3-pip spread": Case("weak momentum", 20_000, {"spread": 0.3}, ""),
    "trend 0.02, 0.3-pip spread": Case("weak trend", 20_000, {"spread": 0.3}, ""),
}
EAGER = {"label": "direction"}
WIDE = {
    "label": ["critic", "direction"],
    "scale": [3, 5],
    "caution": [0, 0.5],
    "direction": ["both", "long"],
    "stop_loss": ["none", 20],
    "take_profit": ["none", 30],
}
SEEDS = {"label": ["critic", "direction"], "seed": {"from": 0, "to": 15}}
SMALL = {"scale": [3, 5], "direction": ["both", "long"], "stop_loss": ["none", 20]}


def _sweep(bars, **settings):
    return tdsignal.sweep(jobs=1, **settings)


def _walkforward(bars, **settings):
    return tdsignal.walkforward(train=bars // 4, test=bars // 12, jobs=1, **settings)


COMMANDS = {
    "backtest": lambda bars, **s: tdsignal.backtest(**s),
    "eager backtest": lambda bars, **s: tdsignal.backtest(**EAGER, **s),
    "wide sweep": lambda bars, **s: _sweep(bars, sweep=WIDE, **s),
    "sweep of seeds": lambda bars, **s: _sweep(bars, sweep=SEEDS, pool_seeds=False, **s),
    "walkforward": lambda bars, **s: _walkforward(bars, sweep=WIDE, **s),
}


def permuted(bars, **settings):
    return _sweep(bars, sweep=SMALL, permutations=19, **EAGER, **settings)


def summaries(case, commands, seeds):
    """Each command's summary on each series."""
    found = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            moves, _ = planted.__wrapped__(case.series, seed, case.bars)
            data = write_csv(bars_from_moves(moves, seed), Path(folder, "GBPUSD_1h.csv"))
            for name, command in commands.items():
                result = command(case.bars, data=data, symbol="GBPUSD", **case.costs)
                found[name].append(result.summary)
    return found


def share(summaries, test):
    return float(np.mean([test(summary) for summary in summaries]))


def edges(summaries):
    return share(summaries, lambda summary: summary["verdict"] == "edge")


def _print_p_values(test, case, summaries, key):
    p = np.array([summary[key] for summary in summaries if summary[key] is not None])
    shares = (f"{np.mean(p <= level):.0%}" for level in (0.05, 0.25, 0.5, 0.75))
    row(test, case, str(len(p)), *shares)


def main(series=100, first_seed=5000):
    began, seeds = time.process_time(), range(int(first_seed), int(first_seed) + int(series))
    print(f"Share of {series} series called `edge` (and, if not all, with trades enough to judge)")
    heading("series", "bars", "goal", *COMMANDS)
    found = {}
    for name, case in CASES.items():
        found[name], cells = summaries(case, COMMANDS, seeds), []
        for runs in found[name].values():
            judged = share(runs, lambda summary: summary["trades"] >= FEWEST_TRADES)
            cells.append(f"{edges(runs):.0%}" + f" ({judged:.0%})" * (judged < 1))
        row(name, f"{case.bars:,}", case.goal, *cells)

    heading("p-value of", "series", "count", "≤ 0.05", "≤ 0.25", "≤ 0.5", "≤ 0.75")
    for name in (name for name, case in CASES.items() if case.costs is FREE):
        for command in ("eager backtest", "walkforward"):
            _print_p_values(f"shifts, {command}", name, found[name][command], "shift_p_value")
        (runs,) = summaries(CASES[name]._replace(bars=2_000), {"": permuted}, seeds).values()
        _print_p_values("19 permutations, sweep", name, runs, "permutation_p_value")
    print(f"\n{time.process_time() - began:.0f} s of CPU")


if __name__ == "__main__":
    main(*sys.argv[1:])
