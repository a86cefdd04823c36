import numpy as np
import pandas as pd
import pytest

import tdsignal


def test_a_frame_gives_the_files_result_and_is_left_alone(bars_file):
    frame = tdsignal.load_bars(bars_file).tz_convert("Asia/Tokyo").rename(columns=str.title)
    frame.columns = pd.MultiIndex.from_product(
        [frame.columns, ["GBPUSD=X"]], names=["Price", "Ticker"]
    )
    before = frame.copy(deep=True)
    from_frame = tdsignal.backtest(frame, symbol="GBPUSD", price_side="bid")
    assert from_frame.trades.equals(tdsignal.backtest(bars_file).trades)
    swept = tdsignal.sweep(frame, symbol="GBPUSD", price_side="bid", sweep={"seed": [0]})
    assert swept.rows.net_profit[0] == from_frame.summary["net_profit"]
    assert frame.equals(before)


@pytest.mark.parametrize("side", ["bid", "ask"])
def test_loaded_bars_give_the_result_of_their_source(bars_file, side):
    direct = tdsignal.backtest(bars_file, price_side=side)
    assert tdsignal.backtest(tdsignal.load_bars(bars_file, price_side=side)).trades.equals(
        direct.trades
    )


def test_signals_can_be_a_series(bars_file):
    bars = tdsignal.load_bars(bars_file, start="2001-01-02", end="2001-01-02")
    signals = pd.Series(0, bars.index)
    signals.iloc[[2, 5]] = 1, -1
    result = tdsignal.backtest(bars_file, signals=signals, direction="long", lots=1, spread=0)
    assert len(bars) == 24
    assert result.trades.entry_time.tolist() == [bars.index[3]]
    assert result.summary["net_profit"] == pytest.approx(
        1e5 * (bars.open.iloc[6] - bars.open.iloc[3])
    )


def test_a_result_reads_well_and_saves_later():
    result = tdsignal.backtest(sample=True)
    assert f"Verdict: {result.verdict}" in repr(result)
    assert "Buy and hold" in result._repr_html_()
    result.save("later")
    saved = pd.read_csv("later/equity.csv", index_col="time", converters={"equity": float})
    assert saved.equity.tolist() == result.equity.equity.tolist()
    assert tdsignal.backtest(**result.settings).summary == result.summary


def test_a_config_saved_from_python_objects_is_not_run_on_other_data(bars_file):
    tdsignal.backtest(tdsignal.load_bars(bars_file), symbol="GBPUSD", out="run")
    with pytest.raises(tdsignal.InputError, match="DataFrame"):
        tdsignal.backtest(config="run/config.yaml")
    assert tdsignal.backtest(bars_file, config="run/config.yaml").summary["bars"] == 3000


@pytest.mark.parametrize(
    "call", [{"sample": True, "alhpa": 1}, {"data": 3}, {"data": pd.DataFrame({"a": [1]})}, {}]
)
def test_errors_are_the_packages_own(call):
    with pytest.raises(tdsignal.InputError):
        tdsignal.backtest(**call)


def test_signals_that_see_the_future_do_not_overflow_the_account():
    bars = tdsignal.load_bars(sample=True)
    foresight = np.sign(bars.close - bars.open).shift(-1)
    result = tdsignal.backtest(bars, signals=foresight, leverage=10_000, notional_pct=30_000)
    assert 1e18 < result.summary["net_profit"] < 1e30
