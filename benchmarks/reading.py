"""Loading bars, against a bare `pyarrow.csv.read_csv` of the same file.

Run `python -m benchmarks.reading [ROWS]`.
"""

import gzip
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from pyarrow import csv

from benchmarks.series import random_bars
from benchmarks.timing import best_seconds, heading, row
from tdsignal.market.sources import load_bars
from tdsignal.settings import Settings

METATRADER = "<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>\t<SPREAD>\r\n"
CLEAN = "time,open,high,low,close\n"
# The header, a line from the parts of a date and the prices, and how the bare reader is set up.
LAYOUTS = {
    "clean": (CLEAN, "{0}-{1}-{2}T{3}Z,{4}\n", ",", "utf-8"),
    "clean, gzip": (CLEAN, "{0}-{1}-{2}T{3}Z,{4}\n", ",", "utf-8"),
    "MetaTrader 5 export": (METATRADER, "{0}.{1}.{2}\t{3}\t{4}\t321\t0\t7\r\n", "\t", "utf-8"),
    "MetaTrader 4 history": ("", "{0}.{1}.{2},{3:.5},{4},321\r\n", ",", "utf-8"),
    "MetaTrader 5 chart, UTF-16": ("", "{0}.{1}.{2} {3:.5},{4},321,0\r\n", ",", "utf-16"),
    "Dukascopy": (CLEAN, "{2}.{1}.{0} {3}.000 GMT+0100,{4}\n", ",", "utf-8"),
    "semicolons, decimal commas": (CLEAN.replace(",", ";"), "{2}/{1}/{0} {3};{4}\n", ";", "utf-8"),
}
# The most that a load may take: a multiple of the bare read, plus seconds.
LIMITS = {"clean": (1.5, 0.2), "MetaTrader 5 export": (3, 0), "MetaTrader 4 history": (3, 0)}


def write(bars, name, folder):
    header, line, separator, encoding = LAYOUTS[name]
    stamps = np.datetime_as_string(bars.time).tolist()
    prices = np.column_stack((bars.open, bars.high, bars.low, bars.close)).tolist()
    cells = separator.join(["%.5f"] * 4)
    text = header + "".join(
        line.format(t[:4], t[5:7], t[8:10], t[11:], cells % tuple(p))
        for t, p in zip(stamps, prices, strict=True)
    )
    data = (text.replace(".", ",") if separator == ";" else text).encode(encoding)
    path = folder / ("bars.csv.gz" if "gzip" in name else "bars.csv")
    path.write_bytes(gzip.compress(data, 1) if "gzip" in name else data)
    return path


def main(rows=1_000_000):
    bars = random_bars(rows, tf="1m")
    heading(f"{rows:,} rows", "read_csv, s", "load_bars, s", "ratio", "limit, s")
    with tempfile.TemporaryDirectory() as folder:
        for name, (_, _, separator, encoding) in LAYOUTS.items():
            settings = Settings(data=write(bars, name, Path(folder)), date_order="dmy")
            assert (load_bars(settings).close == bars.close).all()
            options = csv.ReadOptions(encoding=encoding), csv.ParseOptions(delimiter=separator)
            reads = partial(csv.read_csv, settings.data, *options), partial(load_bars, settings)
            pairs = [[best_seconds(read, 1) for read in reads] for _ in range(5)]
            bare, ours = np.min(pairs, axis=0)
            limit = f"{LIMITS[name][0] * bare + LIMITS[name][1]:.2f}" if name in LIMITS else ""
            row(name, f"{bare:.2f}", f"{ours:.2f}", f"{ours / bare:.1f}", limit)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
