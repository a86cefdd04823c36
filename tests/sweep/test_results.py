import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tdsignal
from benchmarks.series import random_bars, write_csv
from tdsignal.research.sweep.measure import HEADLINE
from tests.conftest import ROOT
from tests.learner.running import CHOICES

GRID = {"scale": [3, 5], "caution": [0, 0.5, 2], "stop_loss": [None, 15], "seed": range(4)}
ORDERS = {
    "threshold_open": [10, 60],
    "threshold_close": [0, 10, 70],
    "on_hold": ["keep", "close"],
    "direction": ["both", "short"],
    "trade_hours": [None, "8-17"],
    "delay_bars": [0, 2],
    "entry_offset": [0, 3, "-0.2atr"],
    "expiration": [1, 5],
    "stop_loss": [None, 20, "1atr"],
    "take_profit": [None, "0.2%"],
    "trailing_stop": [None, 25],
    "max_bars": [None, 6],
    "lots": [0.1, 0.5],
    "spread": [0.5, 2],
    "fee_pct": [0, 0.001],
    "swap_short": [-1, "2%"],
    "deposit": [5000, 20000],
    "contract_size": [100_000, 1_000],
    "tf": ["1h", "4h"],
    "start": [None, "2001-01-20"],
}


def setting_of(row, names):
    return {name: None if pd.isna(row[name]) else row[name] for name in names}


def assert_same_figures(row, summary, prefix=""):
    figures = [None if pd.isna(row[prefix + name]) else row[prefix + name] for name in HEADLINE]
    assert figures == [summary[name] for name in HEADLINE]


def test_any_row_run_alone_gives_the_same_figures(bars_file):
    axes = CHOICES | ORDERS | {"seed": [4, 9]}
    rows = tdsignal.sweep(bars_file, sweep=axes, search="random", trials=40).rows
    assert len(rows) == 80
    assert (rows.trades > 0).mean() > 0.6
    for _, row in rows[rows.status != "diverged"].iterrows():
        assert_same_figures(row, tdsignal.backtest(bars_file, **setting_of(row, axes)).summary)


def test_results_do_not_depend_on_jobs(bars_file):
    for jobs in (1, 3):
        tdsignal.sweep(bars_file, sweep=GRID | {"seed": range(20)}, jobs=jobs, out=f"by{jobs}")
    assert Path("by1/results.csv").read_bytes() == Path("by3/results.csv").read_bytes()


@pytest.mark.parametrize(("rank_by", "ascending"), [("sortino", False), ("max_drawdown_pct", True)])
def test_settings_rank_by_their_median_seed_in_the_right_direction(bars_file, rank_by, ascending):
    result = tdsignal.sweep(bars_file, sweep=GRID, rank_by=rank_by, min_trades=800, out="out")
    rows = pd.read_csv("out/results.csv", engine="pyarrow")
    medians = rows.groupby("rank")[[rank_by, "trades"]].median()
    enough = medians.trades >= 800
    assert enough.any() and not enough.all() and enough.is_monotonic_decreasing
    assert medians[enough][rank_by].tolist() == sorted(
        medians[enough][rank_by], reverse=not ascending
    )
    assert rows.status[::4].tolist() == np.where(enough, "ranked", "too few trades").tolist()

    best = tdsignal.backtest(config="out/best.yaml").summary
    assert best[rank_by] == sorted(rows[rank_by][:4], reverse=not ascending)[2] == rows[rank_by][0]
    assert result.summary["net_profit"] == best["net_profit"]


def test_seeds_can_rank_each_for_itself(bars_file):
    rows = tdsignal.sweep(bars_file, sweep=GRID, pool_seeds=False, min_trades=0).rows
    assert rows.sharpe.dropna().is_monotonic_decreasing


def test_rows_that_cannot_differ_are_computed_once(bars_file):
    axes = {
        "epsilon": [0, 0.1, 0.5],
        "threshold_open": [10, 90],
        "expiration": [1, 2],
        "seed": [0, 1],
    }
    article = tdsignal.sweep(bars_file, sweep=axes, preset="article")
    assert (article.summary["configs"], article.summary["computed"]) == (24, 2)
    assert tdsignal.sweep(bars_file, sweep=axes, entry_offset=2).summary["computed"] == 24


def test_the_effects_say_which_setting_mattered(bars_file):
    axes = {"spread": [0.1, 3], "epsilon": [0.1, 0.11], "seed": [0, 1]}
    first, second = tdsignal.sweep(bars_file, sweep=axes)._sweep.effects
    assert (first.name, first.labels[np.argmax(first.means)]) == ("spread", "0.1")
    assert first.share > 0.95 > 0.05 > second.share


def test_a_diverged_network_is_never_ranked(bars_file):
    net = {"activation": "relu", "hidden": "16x8"}
    result = tdsignal.sweep(bars_file, sweep={"learning_rate": [1000, 0.02]}, min_trades=0, **net)
    assert result.rows.status.tolist() == ["ranked", "diverged"]
    assert result.rows.loc[1, list(HEADLINE)].isna().all()
    assert result.summary["diverged"] == 1
    with pytest.raises(tdsignal.SettingsError, match="diverged"):
        tdsignal.backtest(bars_file, learning_rate=1000, **net)


@pytest.mark.parametrize("search", ["random", "optuna"])
def test_a_search_is_repeatable_and_tries_each_setting_once(bars_file, search):
    axes = {"caution": {"from": 0, "to": 6}, "scale": [3, 5], "seed": [0, 1]}
    first, again, other = (
        tdsignal.sweep(
            bars_file, sweep=axes, search=search, trials=70, search_seed=seed, jobs=jobs
        ).rows
        for seed, jobs in ((0, 1), (0, 2), (1, 2))
    )
    assert first.equals(again) and not first.equals(other)
    assert len(first.drop_duplicates(list(axes))) == len(first) == 140
    # High caution forgoes this series' edge, which a guided search finds out.
    assert (first.caution.median() < 2) == (search == "optuna")


@pytest.mark.parametrize("search", [{}, {"search": "optuna", "trials": 40}])
def test_the_holdout_never_changes_what_is_picked(search):
    bars, other = random_bars(2000, 1, momentum=0.25), random_bars(2000, 2)
    prices = ("open", "high", "low", "close")
    spliced = replace(
        bars, **{p: np.r_[getattr(bars, p)[:1500], getattr(other, p)[1500:]] for p in prices}
    )
    axes = GRID | {"gamma": [0, 0.3, 0.6, 0.9]}
    first, second = (
        tdsignal.sweep(
            write_csv(b, f"{n}.csv"), symbol="GBPUSD", sweep=axes, holdout="25%", **search
        )
        for n, b in enumerate((bars, spliced))
    )
    ranked = [name for name in first.rows if not name.startswith("holdout_")]
    assert first.rows[ranked].equals(second.rows[ranked])
    assert not first.rows.holdout_sharpe.equals(second.rows.holdout_sharpe)

    best, row = first.best.settings, first.rows.iloc[0]
    assert (best["end"], first.summary["holdout_start"]) == (bars.stamp(1499), bars.stamp(1500))
    assert_same_figures(row, tdsignal.backtest(**best).summary)
    after = tdsignal.backtest(**best | {"start": bars.stamp(1500), "end": None})
    assert_same_figures(row, after.summary, "holdout_")


def test_permutations_tell_a_planted_edge_from_noise(bars_file):
    noise = write_csv(random_bars(3000, seed=3), "noise.csv")
    planted, chance = (
        tdsignal.sweep(data, symbol="GBPUSD", sweep=GRID, permutations=19).summary
        for data in (bars_file, noise)
    )
    assert (planted["permutation_p_value"], planted["verdict"]) == (0.05, "edge")
    assert chance["permutation_p_value"] > 0.05 and chance["verdict"] != "edge"


@pytest.mark.parametrize(
    ("name", "configs"), [("quick", 576), ("article", 6144), ("multi_symbol", 432)]
)
def test_the_shipped_configs_run(run, name, configs):
    Path("data").mkdir()
    for seed, symbol in enumerate(("GBPUSD", "EURGBP", "USDJPY")):
        write_csv(random_bars(2000, seed), f"data/{symbol}_1h.csv")
    result = run("sweep", ROOT / f"configs/{name}.yaml", "--out", "out", "--json")
    assert result.stderr.startswith(f"{configs:,} configurations")
    assert json.loads(result.stdout).keys() >= {"configs", "verdict", "deflated_sharpe", "pbo"}
    assert len(pd.read_csv("out/results.csv")) == configs
    assert "Verdict: " in run("sweep", ROOT / f"configs/{name}.yaml", "--out", "out").stdout
