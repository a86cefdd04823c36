import itertools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx

import tdsignal
from benchmarks.series import bars_from_moves, random_bars, write_csv
from tdsignal.research.walkforward import picks, training
from tests.conftest import ROOT

BARS = random_bars(3000, seed=4, momentum=0.2)
GRID = {"scale": [3, 5], "label": ["critic", "direction"], "stop_loss": ["none", 15]}
FREE = {"swap_long": 0, "swap_short": 0, "rollover_spread": 1}


def saved(bars=BARS, name="bars"):
    return {"data": write_csv(bars, f"{name}.csv"), "symbol": "GBPUSD"}


def walk(bars=BARS, **settings):
    usual = {"sweep": GRID, "train": 900, "test": 500, "min_trades": 10}
    return tdsignal.walkforward(**saved(bars) | usual | settings)


def by_hand(run, first, last):
    """Statistics of a fixed-lot backtest's bars from `first` to `last`."""
    changes = np.diff(run.equity.equity, prepend=10_000)
    changes = changes[(run.equity.index >= first) & (run.equity.index <= last)]
    profits = run.trades.profit[run.trades.exit_time.between(first, last)]
    return {
        "trades": len(profits),
        "net_profit": changes.sum(),
        "sharpe": changes.mean() / changes.std(ddof=1) * 8766**0.5,
        "sortino": changes.mean() / np.mean(changes.clip(max=0) ** 2) ** 0.5 * 8766**0.5,
        "profit_factor": profits[profits > 0].sum() / -profits[profits < 0].sum(),
        "win_rate_pct": 100 * np.mean(profits > 0),
    }


@pytest.mark.filterwarnings("ignore:invalid value", "ignore:divide by zero")
@pytest.mark.parametrize(
    ("rank_by", "anchored"),
    [
        ("sharpe", False),
        ("sharpe", True),
        ("net_profit", False),
        ("sortino", False),
        ("profit_factor", False),
        ("win_rate_pct", True),
    ],
)
def test_each_fold_picks_what_plain_backtests_would(rank_by, anchored):
    source, seeds = saved(), [0, 1, 2]
    runs = {
        values: [
            tdsignal.backtest(**source, **dict(zip(GRID, values, strict=True)), seed=s, lots=0.1)
            for s in seeds
        ]
        for values in itertools.product(*GRID.values())
    }
    folds = walk(sweep=GRID | {"seed": seeds}, lots=0.1, rank_by=rank_by, anchored=anchored).folds
    assert len(folds) == 5
    for fold in folds.to_dict("records"):
        medians = {}
        for values, seeded in runs.items():
            figures = [by_hand(run, fold["train_start"], fold["train_end"]) for run in seeded]
            if np.median([f["trades"] for f in figures]) >= 10:
                medians[values] = np.median([f[rank_by] for f in figures])
        best = max(medians, key=medians.get)
        stop = "none" if pd.isna(fold["stop_loss"]) else fold["stop_loss"]
        assert (fold["scale"], fold["label"], stop) == best
        assert fold[f"train_{rank_by}"] == approx(medians[best])


def test_the_account_takes_on_each_winners_position_and_pays_for_the_switch():
    # Each fold's winner is the side that the fold before it favoured: long, short, short.
    bars = bars_from_moves(np.repeat([1, -1, -1, 1], 10) * np.tile([0.5, 1.5], 20))
    for name, signal in (("long", 1), ("short", -1)):
        Path(f"{name}.csv").write_text(
            f"time,signal\n{bars.stamp(0)},{signal}\n{bars.stamp(1)},0\n"
        )
    sweep = {"signals": ["long.csv", "short.csv"]}
    terms = {"lots": 1, "spread": 2, "commission": 3, **FREE}
    result = walk(bars, sweep=sweep, train=10, test=10, min_trades=0, **terms)

    assert list(result.folds.signals) == ["long.csv", "short.csv", "short.csv"]
    assert list(result.trades.side) == ["long", "short"]
    moves = np.array([bars.open[20] - bars.open[10], bars.open[20] - bars.close[39]])
    assert list(result.trades.profit) == approx(100_000 * (moves - 0.0002) - 2 * 3)
    assert result.folds.test_net_profit.sum() == approx(result.summary["net_profit"])
    assert list(result.folds.test_trades) == [1, 1, 0]
    assert (result.summary["switches"], result.summary["stability_pct"]) == (1, 50)
    assert result.summary["profitable_folds"] == 1
    promised = result.folds.train_return_pct.sum()
    assert result.summary["efficiency_pct"] == approx(100 * result.summary["return_pct"] / promised)


@pytest.mark.parametrize(
    "orders", [{}, {"delay_bars": 3}, {"stop_loss": 10, "entry_offset": 4}, {"preset": "article"}]
)
def test_with_one_setting_the_folds_join_without_a_seam(orders):
    settings = {"label": "direction", "lots": 0.1, **orders}
    joined = walk(sweep={"scale": [5]}, test=70, **settings).trades
    plain = tdsignal.backtest(**saved(), **settings).trades
    later = pd.Timestamp(BARS.stamp(1200))
    joined, plain = (t[t.entry_time > later].reset_index(drop=True) for t in (joined, plain))
    assert len(plain) > 20
    assert_frame_equal(joined, plain)


def altered_from(row):
    other = random_bars(len(BARS), seed=99, momentum=-0.6)
    names, scale = ("open", "high", "low", "close"), BARS.close[row - 1] / other.close[row - 1]
    columns = {n: np.r_[getattr(BARS, n)[:row], getattr(other, n)[row:] * scale] for n in names}
    return replace(BARS, **columns)


WIDE = GRID | {"entry_offset": [0, 3], "delay_bars": [0, 1], "seed": [0, 1]}


@pytest.mark.parametrize("rank_by", ["sharpe", "profit_factor"])
@pytest.mark.parametrize("fold", [0, 2, 4])
def test_later_bars_never_change_an_earlier_pick(fold, rank_by):
    row, settings = 900 + 500 * fold, {"sweep": WIDE, "rank_by": rank_by, "commission": 2}
    real = walk(**settings)
    picked = [name for name in real.folds if not name.startswith("test_")]

    def picks_so_far(result):
        return result.folds[picked][: fold + 1].to_csv(float_format="%.10g")

    for bars in (altered_from(row), BARS[: row + 2]):
        other = walk(bars, **settings)
        assert picks_so_far(other) == picks_so_far(real)
        assert_frame_equal(other.equity[: row - 900], real.equity[: row - 900])
        assert other.summary["net_profit"] != real.summary["net_profit"]


@pytest.mark.parametrize("search", [{}, {"search": "random", "trials": 9}])
def test_the_holdout_never_changes_a_sweeps_ranking(search):
    real, other = (
        tdsignal.sweep(**saved(bars), sweep=WIDE, holdout="25%", **search)
        for bars in (BARS, altered_from(2250))
    )
    ranked = [name for name in real.rows if not name.startswith("holdout_")]
    assert_frame_equal(real.rows[ranked], other.rows[ranked])
    assert real.summary["holdout_sharpe"] != other.summary["holdout_sharpe"]
    for name in ("best", "deflated_sharpe", "pbo", "shift_p_value"):
        assert real.summary[name] == other.summary[name]


def test_a_ruinous_first_window_does_not_count_against_later_ones():
    moves = np.r_[np.full(100, -2.0), np.full(200, 1.0)] * np.tile([0.5, 1.5], 150)
    signals = pd.Series(1, index=pd.to_datetime(BARS.time[:300], utc=True))
    result = walk(
        bars_from_moves(moves),
        sweep={"max_bars": [5]},
        signals=signals,
        lots=1,
        train=100,
        test=100,
    )
    assert result.folds.train_return_pct[0] < -100
    assert result.folds.train_trades[1] == 20
    assert result.folds.train_return_pct[1] > 50


def test_a_fold_without_a_winner_stays_flat():
    calls = np.r_[np.tile([1, -1], 250), np.ones(2500)]
    signals = pd.Series(calls, index=pd.to_datetime(BARS.time, utc=True))
    result = walk(sweep={"direction": ["both"]}, signals=signals)
    assert list(result.folds.status) == ["chosen"] + ["idle"] * 4
    assert list(result.equity.position) == [1] * 500 + [0] * 1600
    assert "4 stayed flat" in repr(result)


def test_an_old_winners_pending_order_is_cancelled():
    bars = bars_from_moves(np.r_[np.tile([3, -3], 10), np.zeros(22), -5, np.zeros(17)])
    calls = np.r_[np.tile([1, -1], 8), np.zeros(22), 1, np.zeros(21)]
    signals = pd.Series(calls, index=pd.to_datetime(bars.time, utc=True))
    orders = {"sweep": {"entry_offset": [20]}, "direction": "long"}
    result = walk(bars, signals=signals, train=20, test=20, min_trades=3, expiration=9, **orders)
    assert list(result.folds.status) == ["chosen", "idle"]
    assert result.summary["trades"] == 0


def test_with_no_winner_at_all_the_answer_is_plain():
    result = walk(min_trades=10_000)
    assert result.verdict == "inconclusive"
    assert (result.summary["trades"], result.summary["efficiency_pct"]) == (0, None)
    assert "no trades" in repr(result)
    json.dumps(result.summary, allow_nan=False)


def test_a_learner_is_judged_only_on_whether_it_has_diverged_so_far(monkeypatch):
    from tdsignal.research import engine

    def failing(*arguments, learn=engine.learn):
        for some in learn(*arguments):
            some.votes[:, 1000:] = 0
            yield some._replace(healthy_bars=np.full(len(some.rows), 1000))

    monkeypatch.setattr(engine, "learn", failing)
    result = walk(sweep={"label": ["direction"]})
    assert list(result.folds.status) == ["chosen"] + ["idle"] * 4
    assert result.equity.position.iloc[:101].all()
    assert not result.equity.position.iloc[101:].any()


def test_presets_compete_though_they_learn_from_different_bars():
    settings = {"start": BARS.stamp(300), "lots": 0.1, "min_trades": 0}
    both = walk(sweep={"preset": ["article", "default"]}, **settings).folds
    alone = [walk(sweep={"preset": [p]}, **settings).folds for p in ("article", "default")]
    assert list(both.train_sharpe) == list(np.fmax(*(folds.train_sharpe for folds in alone)))
    article = walk(sweep={"preset": ["article", "default"]}, **settings | {"caution": 100})
    assert set(article.folds.preset) == {"article"}
    assert_frame_equal(article.trades, walk(sweep={"preset": ["article"]}, **settings).trades)


def test_threads_and_batches_change_nothing(monkeypatch):
    whole = walk(sweep=WIDE, jobs=1)
    monkeypatch.setattr(picks, "SCORES_AT_ONCE", 70)
    monkeypatch.setattr(training, "BLOCKS_AT_ONCE", 50)
    pieces = walk(sweep=WIDE, jobs=3)
    assert_frame_equal(whole.folds, pieces.folds)
    assert whole.summary == pieces.summary


def test_a_broken_run_resumes(monkeypatch):
    monkeypatch.setattr(picks, "SCORES_AT_ONCE", 40)
    measured, measure = [], training.Training.__call__

    def counting(self, market, number, batch):
        if len(measured) == breaks_at:
            raise KeyboardInterrupt
        measured.append(batch.size)
        return measure(self, market, number, batch)

    monkeypatch.setattr(training.Training, "__call__", counting)
    breaks_at = None
    walk(sweep=WIDE, out="whole", jobs=1)
    tasks, breaks_at = len(measured), len(measured) + 3
    with pytest.raises(KeyboardInterrupt):
        walk(sweep=WIDE, out="broken", jobs=1)
    breaks_at = None
    walk(sweep=WIDE, out="broken", jobs=1)
    assert len(measured) == 2 * tasks > 6
    for name in ("folds.csv", "summary.csv", "trades.csv", "equity.csv"):
        assert Path("broken", name).read_bytes() == Path("whole", name).read_bytes()
    with pytest.raises(tdsignal.InputError, match="different sweep"):
        walk(sweep=WIDE, out="broken", anchored=True)


def test_a_cluster_gives_the_same_result():
    distributed = pytest.importorskip("distributed")
    options = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1"}
    with distributed.LocalCluster(n_workers=2, dashboard_address=None, **options) as cluster:
        assert walk(scheduler=cluster.scheduler_address).summary == walk().summary


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"search": "optuna", "trials": 5}, "Use grid or random"),
        ({"rank_by": "max_drawdown_pct"}, "Set rank_by to one of sharpe"),
        ({"sweep": {"tf": ["1h", "4h"]}}, "once for each value, with --tf"),
        ({"sweep": {"learn_from": ["2001-01-01", "2001-01-09"]}}, "set start"),
        ({"train": None, "walkforward": {"trian": 5}}, "Did you mean train"),
    ],
)
def test_refusals_name_the_cure(settings, words):
    with pytest.raises(tdsignal.SettingsError, match=words):
        walk(**settings)


def test_the_shipped_config_through_the_command_line(run):
    config = ROOT / "configs" / "walkforward.yaml"
    summary = json.loads(run("walkforward", config, "--out", "wf", "--json").stdout)
    names = ("folds", "trades", "equity", "summary")
    folds, trades, equity, row = (pd.read_csv(f"wf/{name}.csv") for name in names)
    assert list(row) == list(summary)
    assert summary["folds"] == len(folds) > 5
    assert summary["trades"] == len(trades) == folds.test_trades.sum() > 30
    assert summary["net_profit"] == approx(trades.profit.sum()) == folds.test_net_profit.sum()
    assert (equity.time.iloc[0], len(equity)) == (folds.test_start[0], summary["bars"])
    assert (folds.train_end < folds.test_start).all()

    shown = run("walkforward", config, "--anchored", "--test", "2mo").stdout
    assert "folds of 2mo" in shown
    assert "all the bars before it" in shown
    assert "Verdict: " in shown


def test_a_files_mistake_gets_its_line(run):
    Path("wf.yaml").write_text(
        "sample: true\nsweep: {scale: [3, 5]}\nwalkforward:\n  train: 3m\n  test: 1mo"
    )
    assert "wf.yaml, line 4: train must be" in run("walkforward", "wf.yaml", status=2).stderr
