"""What a file's name says of its bars, and which file in a folder has a symbol's."""

import re
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from tdsignal.errors import DataError, SettingsError
from tdsignal.market.symbols import identify
from tdsignal.market.timeframes import divides
from tdsignal.settings import parse_one, timeframe_seconds

PAIRED = ("fx", "metal", "crypto")
EXTENSIONS = re.compile(r"(\.(csv|tsv|txt|json|parquet|feather|gz|zip|bz2|xz))+$", re.IGNORECASE)
# GBPUSD_1h, GBPUSD H1, and MetaTrader's GBPUSDH1, GBPUSD60 and GBPUSDDaily.
TIMEFRAME = re.compile(
    r"(?:[-_ .,]+(?P<apart>\d+ ?[a-z]{1,4}|[mhdw]\d+|\d{1,4}|[dw]|hourly|daily|weekly)"
    r"|(?<=[a-z]{6})(?P<joined>[mhdw]\d+|\d{1,5}|daily|weekly))(?![a-z0-9])",
    re.IGNORECASE,
)


def symbol_in(name: str) -> str:
    """The symbol that a file's name shows beyond doubt: a pair, an index, or the X of X_1d.csv."""
    stem = EXTENSIONS.sub("", name)
    words = re.split(r"[-_ ,()]+", TIMEFRAME.sub(" ", stem))
    spellings = (*words, *map("".join, pairwise(words)))
    for candidates in (words, spellings):
        symbols = map(identify, candidates)
        if found := {s.name for s in symbols if s.kind not in ("stock", "unknown")}:
            return found.pop() if len(found) == 1 else ""
    symbol, tf, rest = _parts(stem)
    return identify(symbol).name if tf and not rest and re.fullmatch("[A-Z]{1,5}", symbol) else ""


def side_in(name: str) -> str:
    sides = set(re.split("[^a-z]+", name.lower())) & {"bid", "mid", "ask"}
    return sides.pop() if len(sides) == 1 else ""


def best_timeframe(available: list[str], wanted: str | None) -> str | None:
    """The longest that can make `wanted`. With none wanted, 1h, or else the nearest to it."""
    if wanted:
        usable = [tf for tf in available if divides(tf, wanted)]
        return max(usable, key=timeframe_seconds, default=None)
    return best_timeframe(available, "1h") or min(available, key=timeframe_seconds, default=None)


def find_file(folder: Path, symbol: str, tf: str | None) -> Path | None:
    """The file in `folder` that is named for this symbol and can make this timeframe."""
    named: dict[str, dict[Path, str]] = {}
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        stem, is_data = EXTENSIONS.subn("", path.name)
        for spelt, its_tf, rest in ((stem, "", ""), _parts(stem)):
            if (
                is_data
                and identify(spelt).name == symbol
                and (its_tf or not TIMEFRAME.search(stem))
            ):
                named.setdefault(its_tf, {})[path] = rest
    files = named.get(best_timeframe(list(filter(None, named)), tf) or "", {})
    plain = [path for path, rest in files.items() if not rest]
    if not plain and len(files) > 1:
        listed = ", ".join(path.name for path in files)
        raise DataError(f"{folder} has several files for {symbol}: {listed}. Name one with --data.")
    return next(iter(plain or files), None)


def _parts(stem: str) -> tuple[str, str, str]:
    """What stands before the timeframe, the timeframe, and what follows it."""
    for match in TIMEFRAME.finditer(stem):
        spelt = (match["apart"] or match["joined"]).lower()
        if spelt.isdigit() and int(spelt) not in (1, 5, 15, 30, 60, 240, 1440, 10080):
            continue
        with suppress(SettingsError):
            spelt = spelt + "m" if spelt.isdigit() else {"d": "1d", "w": "1w"}.get(spelt, spelt)
            return stem[: match.start()], parse_one("tf", spelt), stem[match.end() :]
    return stem, "", ""
