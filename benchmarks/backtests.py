"""One backtest, whole process, beside the peers' scripts:  python -m benchmarks.backtests

Ours learns its signals and gives a verdict. The peers are handed those signals in their file.
"""

import tdsignal
from benchmarks.series import calm, random_bars, write_csv
from benchmarks.timing import (
    PEER_PYTHON,
    PEERS,
    TDSIGNAL,
    best_seconds,
    heading,
    in_scratch,
    row,
    side_by_side,
)
from tdsignal.research.backtest import replay, run_backtest


def compare(count, tf, peers, rounds):
    ours = write_csv(random_bars(count, seed=21, tf=tf, momentum=0.06), "GBPUSD.csv")
    result = tdsignal.backtest(ours, spread=calm(count))
    theirs = tdsignal.load_bars(ours).assign(signal=result.signals.signal)
    theirs.tz_localize(None).to_csv("theirs.csv")
    backtest = (*TDSIGNAL, "backtest", "--data", ours, "--spread", calm(count))
    commands = {
        "tdsignal": backtest,
        "tdsignal with --out": (*backtest, "--out", "run"),
        **{peer: (PEER_PYTHON, PEERS / f"{peer}_script.py", "theirs.csv") for peer in peers},
    }
    runs = side_by_side(commands.values(), rounds)
    work = f"{count:,} bars, {result.summary['trades']:,} trades"
    for name, run in zip(commands, runs, strict=True):
        ratio = f"{runs[0].seconds / run.seconds:.2f}" if name in peers else ""
        row(work, name, f"{run.seconds:.2f}", f"{run.megabytes:.0f}", ratio)
    market = result._run.market
    luck = best_seconds(lambda: run_backtest(market)) - best_seconds(lambda: replay(market))
    row(
        work,
        "tdsignal's tests of luck",
        f"{luck:.2f}",
        "",
        f"+{luck / (runs[0].seconds - luck):.0%}",
    )


def main():
    heading("work", "program", "seconds", "peak MB", "our time over its")
    compare(6_228, "1h", ["backtesting", "raptorbt"], rounds=9)
    compare(1_000_000, "1m", ["raptorbt"], rounds=9)


if __name__ == "__main__":
    in_scratch(main)
