"""One backtest, whole process, beside the peers' scripts:  python -m benchmarks.backtests

Ours learns its signals and gives a verdict. The peers are handed those signals in their file.
"""

import tdsignal
from benchmarks.series import random_bars, write_csv
from benchmarks.timing import PEER_PYTHON, PEERS, TDSIGNAL, heading, in_scratch, row, side_by_side


def compare(count, tf, peers, rounds):
    ours = write_csv(random_bars(count, seed=21, tf=tf, momentum=0.06), "GBPUSD.csv")
    signals = tdsignal.backtest(ours).signals.signal
    tdsignal.load_bars(ours).assign(signal=signals).tz_localize(None).to_csv("theirs.csv")
    commands = {
        "tdsignal": (*TDSIGNAL, "backtest", "--data", ours),
        "tdsignal with --out": (*TDSIGNAL, "backtest", "--data", ours, "--out", "run"),
        **{peer: (PEER_PYTHON, PEERS / f"{peer}_script.py", "theirs.csv") for peer in peers},
    }
    runs = side_by_side(commands.values(), rounds)
    for name, run in zip(commands, runs, strict=True):
        ratio = f"{runs[0].seconds / run.seconds:.2f}" if name in peers else ""
        row(f"{count:,}", name, f"{run.seconds:.2f}", f"{run.megabytes:.0f}", ratio)


def main():
    heading("bars", "program", "seconds", "peak MB", "our time over its")
    compare(6_228, "1h", ["backtesting", "raptorbt"], rounds=9)
    compare(1_000_000, "1m", ["raptorbt"], rounds=5)


if __name__ == "__main__":
    in_scratch(main)
