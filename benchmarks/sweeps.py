"""Sweeps, whole process, beside the peers:  python -m benchmarks.sweeps [BARS.csv]

Ours learn, judge the winner, and write results.csv and the report. A file's last year of hourly
bars may stand in for the synthetic one.
"""

import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow.csv

import tdsignal
from benchmarks.series import calm, random_bars, write_csv
from benchmarks.timing import PEER_PYTHON, PEERS, TDSIGNAL, heading, in_scratch, row, timed

YEAR = 6_228
ROUNDS = 3  # each figure is their median
LEVELS = {"symbol": "GBPUSD", "stop_loss": 50, "take_profit": 50}


def span(low, high, steps, **more):
    return {"from": low, "to": high, "steps": steps, **more}


def learners(count):
    """A grid of `count` distinct learners."""
    if count < 10_000:
        return {"scale": [3, 5], "seed": {"from": 1, "to": count // 2}}
    return {
        "scale": [3, 5, 8, 13, 21],
        "policy": ["on", "off"],
        "alpha": span(0.0005, 0.05, 10, log=True),
        "gamma": span(0, 0.9, 10),
        "caution": span(0, 1, 10),
        "seed": {"from": 1, "to": count // 10_000},
    }


ORDERS = {
    "stop_loss": span(10, 200, 50),
    "take_profit": span(10, 200, 50),
    "threshold_open": span(10, 80, 8),
    "notional_pct": span(20, 200, 10),
}


def sweep(data, axes, *flags, command="sweep", **plan):
    """A fresh run, and the mean of its rows' trades."""
    shutil.rmtree("out", ignore_errors=True)
    Path("plan.yaml").write_text(json.dumps({"data": str(data), **LEVELS, "sweep": axes, **plan}))
    run = timed(*TDSIGNAL, command, "plan.yaml", "--out", "out", *flags)
    if command != "sweep":
        return run, None
    return run, pyarrow.csv.read_csv("out/results.csv")["trades"].to_numpy().mean()


def peer_rate(peer, data, trades):
    """The better of one process, and one for each core."""
    command = (PEER_PYTHON, PEERS / "throughput.py", peer, data, trades)
    alone = float(timed(*command).output.split()[0])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = pool.map(lambda _: timed(*command, RAYON_NUM_THREADS="1"), range(os.cpu_count()))
        return max(alone, sum(float(run.output.split()[0]) for run in runs))


def against_peers(year):
    heading("200,000 x 6,228 bars", "trades", "seconds", "ours", "raptorbt", "vectorbt", "ratio")
    for name, axes in {"distinct learners": learners(200_000), "shared votes": ORDERS}.items():
        rounds = []
        for _ in range(ROUNDS):
            run, trades = sweep(year, axes)
            ours = 200_000 * YEAR / run.seconds / 1e6
            theirs = [peer_rate(peer, year, trades) for peer in ("raptorbt", "vectorbt")]
            rounds.append((run.seconds, ours, *theirs, ours / max(theirs)))
        *rates, ratio = np.median(rounds, axis=0)
        row(name, f"{trades:.0f}", *(f"{rate:.1f}" for rate in rates), f"{ratio:.1f}x")


def growth(year):
    def long_costs(data, bars, count):
        """With the winner's replay, verdict and report; and of the search alone."""
        once, twice = (sweep(data, learners(n), spread=calm(bars))[0] for n in (count, 2 * count))
        spent = np.diff([start_up(data), once.seconds, twice.seconds])
        return spent / (bars * count)

    def start_up(data):
        return sweep(data, learners(2), end=first_day(data))[0].seconds

    def one_round():
        usual, folds = learners(200_000), {"train": "3mo", "test": "1mo"}
        one_core = sweep(year, usual, "--jobs", 1)[0].seconds
        seconds = sweep(year, usual)[0].seconds
        cost = (seconds - start_up(year)) / (YEAR * 200_000)
        costs = [np.median([long_costs(*shape) for _ in range(3)], axis=0) for shape in shapes]
        walk = sweep(year, usual, command="walkforward", walkforward=folds)[0].seconds
        return *np.ravel(costs) / cost, one_core / seconds, walk / seconds

    shapes = [
        (write_csv(random_bars(bars, seed=24, tf=tf, momentum=0.06), f"{tf}.csv"), bars, count)
        for count, bars, tf in ((1_000, 58_702, "1h"), (64, 745_077, "1m"))
    ]
    names = [
        f"{count:,} learners x {bars:,} bars, {part}: cost per bar over the first row's"
        for _, bars, count in shapes
        for part in ("with the winner's report", "the search alone")
    ]
    names += ["two cores against one", "walk-forward's time over the sweep's"]
    ratios = np.median([one_round() for _ in range(ROUNDS)], axis=0)
    heading("other shapes", "figure")
    for name, ratio in zip(names, ratios, strict=True):
        row(name, f"{ratio:.2f}x")
    run = sweep(year, learners(1_000_000), holdout="25%")[0]
    row("1,000,000 learners, with a holdout", f"{run.seconds:.0f} s, {run.megabytes:.0f} MB")


def first_day(data):
    return str(tdsignal.load_bars(data).index[24].date())


def main(real=None):
    year = write_csv(random_bars(YEAR, seed=23, momentum=0.06), "year.csv")
    if real:
        tdsignal.load_bars(real)[-YEAR:].to_csv(year)
    sweep(year, learners(2))  # compiles
    against_peers(year)
    growth(year)


if __name__ == "__main__":
    files = [Path(name).resolve() for name in sys.argv[1:]]
    in_scratch(lambda: main(*files))
