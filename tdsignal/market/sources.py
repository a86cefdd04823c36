"""Finds the bars that the settings ask for."""

from pathlib import Path
from typing import Any

from pyarrow import csv

from tdsignal.errors import DataError
from tdsignal.market.arrow import to_numpy
from tdsignal.market.bars import Bars
from tdsignal.market.symbols import identify
from tdsignal.settings import Settings
from tdsignal.settings.values import timeframe_name

SAMPLE = Path(__file__).parent / "sample" / "EURUSD_1h.csv.gz"


def load_bars(settings: Settings, frame: Any = None, refresh: bool = False) -> Bars:
    """The whole series that the settings name."""
    if settings.sample:
        return _read(SAMPLE, "EURUSD", "ask")
    symbol = identify(settings.symbol or "").name
    folder = settings.data_dir or Path("data")
    path = settings.data or next(folder.glob(f"{symbol}_{settings.tf or '1h'}.csv*"), None)
    if not path:
        raise DataError("No bars: give --data FILE, or try --sample.")
    return _read(path, symbol, settings.price_side or "bid")


def find_bars(symbol: str, settings: Settings) -> Bars | None:
    """Another symbol's bars, if they are at hand without a network."""
    folder = settings.data_dir or Path("data")
    path = next(folder.glob(f"{symbol}_*.csv*"), None)
    return _read(path, symbol, "bid") if path else None


def _read(path: Path, symbol: str, side: Any) -> Bars:
    table = csv.read_csv(path)
    time = to_numpy(table["time"]).astype("datetime64[s]")
    o, h, low, c = (to_numpy(table[n]).astype(float) for n in ("open", "high", "low", "close"))
    tf = timeframe_name(int((time[1:] - time[:-1]).min().astype(int)))
    digits = next((d for d in range(8) if (c[:100].round(d) == c[:100]).all()), 8)
    return Bars(time, o, h, low, c, symbol, tf, digits, price_side=side, origin=path.name)
