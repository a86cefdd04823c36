"""Every command and API call, from small to ten times large:  python -m benchmarks.scale"""

import shutil

import tdsignal
from benchmarks.series import calm, random_bars, write_csv
from benchmarks.sweeps import YEAR, learners, sweep
from benchmarks.timing import TDSIGNAL, best_seconds, heading, in_scratch, row, timed

BARS = (500, 10_000, 100_000, 1_000_000, 10_000_000)
CONFIGS = (10, 1_000, 100_000, 1_000_000)
COMMANDS = {
    "backtest": ("backtest", "--data"),
    "backtest --out": ("backtest", "--out", "run", "--data"),
    "backtest --preset article": ("backtest", "--preset", "article", "--data"),
    "backtest --tf 5m": ("backtest", "--tf", "5m", "--data"),
    "signal": ("signal", "--data"),
    "data check": ("data", "check"),
    "data import": ("data", "import"),
}


def cell(run):
    return f"{run.seconds:.1f} s, {run.megabytes:,.0f} MB"


def measure_bars(count):
    data = write_csv(random_bars(count, seed=25, tf="1m", momentum=0.06), "GBPUSD.csv")
    spread, cells = ("--spread", calm(count)), {}
    for name, command in COMMANDS.items():
        cells[name] = cell(timed(*TDSIGNAL, *command, data, *spread * (command[0] != "data")))
    stored = timed(*TDSIGNAL, "backtest", "--symbol", "GBPUSD", "--tf", "1m", *spread)
    for folder in ("run", "store"):
        shutil.rmtree(folder)
    frame, rounds = tdsignal.load_bars(data), 3 if count < 1_000_000 else 1
    signals = (frame.close > frame.close.shift(50)).astype(int) * 2 - 1
    terms = {"symbol": "GBPUSD", "spread": calm(count)}
    calls = {
        "`load_bars(path)`": lambda: tdsignal.load_bars(data),
        "`backtest(frame).trades`": lambda: tdsignal.backtest(frame, **terms).trades,
        "`backtest(frame, signals=series)`": lambda: tdsignal.backtest(
            frame, signals=signals, **terms
        ),
    }
    warm = {name: f"{best_seconds(call, rounds):.3f} s" for name, call in calls.items()}
    return cells | {"backtest of stored bars": cell(stored)} | warm


def measure_configs(count):
    year = write_csv(random_bars(YEAR, seed=26, momentum=0.06), "year.csv")
    axes, folds = learners(count), {"train": "3mo", "test": "1mo"}
    anywhere = {"caution": {"from": 0, "to": 1}, "gamma": {"from": 0, "to": 0.9}, "scale": [3, 5]}
    cells = {"sweep --out": sweep(year, axes)[0]}
    cells["the same again, all resumed"] = timed(*TDSIGNAL, "sweep", "plan.yaml", "--out", "out")
    cells["random search"] = sweep(year, anywhere, search="random", trials=count)[0]
    cells["walkforward --out"] = sweep(year, axes, command="walkforward", walkforward=folds)[0]
    if count <= 1_000:
        cells["Optuna"] = sweep(year, anywhere, search="optuna", trials=count)[0]
        cells["--permutations 99"] = sweep(year, axes, "--permutations", 99)[0]
    return {name: cell(run) for name, run in cells.items()}


def table(title, sizes, measure):
    columns = [measure(size) for size in sizes]
    heading(title, *(f"{size:,}" for size in sizes))
    for name in columns[0]:
        row(name, *(column.get(name, "") for column in columns))


def main():
    timed(*TDSIGNAL, "backtest", "--sample")  # compiles
    table("bars", BARS, measure_bars)
    table(f"configurations on {YEAR:,} bars", CONFIGS, measure_configs)


if __name__ == "__main__":
    in_scratch(main)
