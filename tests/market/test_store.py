"""The store and the `data` commands, without Yahoo."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from tdsignal.market import store
from tdsignal.market.sources import load_bars
from tests.market.made import (
    HEADER,
    PRICES,
    assert_same,
    clean,
    daily,
    lines,
    load,
    rows,
    settings,
    write,
)

BARS = rows(120)


@pytest.fixture
def add(run):
    def add(bars, *flags, status=0):
        return run("data", "import", clean(bars), "--symbol", "gbp/usd", *flags, status=status)

    return add


def stored(**values):
    return load_bars(settings(symbol="GBPUSD", **values))


def test_imported_bars_are_found_by_symbol(add, run):
    assert "is empty" in run("data", "list").stdout
    add(BARS, "--price-side", "ask")
    assert_same(stored(), BARS)
    assert (stored().price_side, len(stored(tf="4h"))) == ("ask", 30)
    (entry,) = json.loads(run("data", "list", "--json").stdout)["series"]
    assert (entry["symbol"], entry["tf"], entry["bars"]) == ("GBPUSD", "1h", 120)
    assert entry["hash"] == load(clean(BARS)).digest
    assert pd.read_parquet(entry["path"])["close"].tolist() == [bar.c for bar in BARS]
    assert "GBPUSD  1h   120" in run("data", "list").stdout


def test_one_feed_grows_at_both_ends(add):
    add(BARS[40:80])
    assert json.loads(add(BARS[:50], "--json").stdout)["series"][0]["added"] == 40
    add(BARS[80:])
    add(BARS[10:20])
    assert_same(stored(), BARS)


@pytest.mark.parametrize("stop", [50, 120])
def test_a_last_bar_that_was_forming_is_completed(add, stop):
    early = rows(50)
    early[-1].c = early[-1].h = early[-1].o
    add(early)
    add(BARS[40:stop])
    add(early)
    assert_same(stored(), BARS[:stop])


def test_files_that_only_meet_need_a_usual_gap_or_one_name(add, run):
    add(BARS[:80])
    off = rows(120, price=1.305)[80:]
    assert "--merge" in run("data", "import", clean(off, "GBPUSD.csv"), status=2).stderr
    run("data", "import", clean(BARS[80:100], "GBPUSD.csv"))
    assert_same(stored(), BARS[:100])


@pytest.mark.parametrize(
    "other", [rows(150, seed=1), rows(30, "2023-01-02")], ids=["differs", "apart"]
)
def test_another_feed_is_joined_only_when_asked(add, other):
    add(BARS)
    assert "--merge" in add(other, status=2).stderr
    assert_same(stored(), BARS)
    add(other, "--merge")
    assert_same(stored()[:119], BARS[:119])
    assert len(stored()) == 150
    add(other, "--replace")
    assert_same(stored(), other)


def test_an_import_needs_a_symbol(run):
    assert "--symbol" in run("data", "import", clean(BARS), status=2).stderr


def test_updates_at_once_lose_nothing():
    bars = load(clean(BARS), symbol="GBPUSD")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda at: store.import_bars(bars[at::6], merge=True), range(6)))
    assert_same(stored(), BARS)


def test_an_update_that_is_killed_changes_nothing(add):
    add(BARS[:60])
    script = f"""if True:
        import os, pyarrow.parquet
        from tdsignal.cli.main import cli
        def die(table, file, **_):
            file.write(b"PAR1"), file.flush(), os._exit(9)
        pyarrow.parquet.write_table = die
        cli(["data", "import", "{clean(BARS)}", "--symbol", "GBPUSD"])"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert_same(stored(), BARS[:60])
    add(BARS)
    assert_same(stored(), BARS)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-20], lambda data: data[:1500] + b"12345678" + data[1508:]]
)
def test_a_damaged_series_is_named_and_kept(add, run, damage):
    add(BARS)
    path = store.path_of("GBPUSD", "1h")
    path.write_bytes(damaged := damage(path.read_bytes()))
    assert "damaged" in add(BARS, status=2).stderr
    assert "damaged" in run("data", "list", status=1).stderr
    assert path.read_bytes() == damaged


def test_a_newer_format_is_left_alone(add):
    add(BARS)
    path = store.path_of("GBPUSD", "1h")
    table = pq.ParquetFile(path).read()
    pq.write_table(table.replace_schema_metadata({"tdsignal": '{"format": 2}'}), path)
    assert "newer tdsignal" in add(BARS, status=2).stderr


def test_a_symbol_cannot_lead_out_of_the_store(run):
    run("data", "import", clean(BARS), "--symbol", "../up")
    assert store.contents() == [("../UP", "1h")]


def test_check_shows_what_was_understood(run):
    path = clean([*BARS, BARS[-1]], "GBPUSD.csv")
    shown = run("data", "check", path).stdout
    assert "120 bars, 2022-03-11T00:00:00Z to 2022-03-15T23:00:00Z" in shown
    assert "dropped 1 duplicate row\n" in shown
    report = json.loads(
        run("data", "check", path, "--json", "--tf", "4h", "--end", "2022-03-11").stdout
    )
    assert (report["symbol"], report["tf"], report["bars"]) == ("GBPUSD", "4h", 6)
    assert report["first_bar"]["close"] == BARS[3].c


@pytest.mark.parametrize("bars", [BARS, daily()], ids=["hourly", "daily"])
def test_the_clean_file_reads_back_the_same(run, bars):
    path = write(
        [HEADER + ",vol,spread", *lines(bars[::-1], "{t:%d.%m.%Y %H:%M}" + PRICES + ",{v},12")]
    )
    run("data", "check", path, "--out", "new/clean.csv")
    assert Path("new/clean.csv").read_text().startswith(HEADER + ",volume,spread\n2022-0")
    assert_same(load(Path("new/clean.csv")), bars)
    assert load(Path("new/clean.csv")).digest == load(path).digest


def test_check_replaces_no_file_unasked(run):
    path, mine = clean(BARS), write("mine", "mine.csv")
    before = path.read_bytes()
    run("data", "check", path, "--out", path, "--overwrite", status=2)
    run("data", "check", path, "--out", mine, status=2)
    assert (path.read_bytes(), mine.read_text()) == (before, "mine")
    run("data", "check", path, "--out", mine, "--overwrite")
    assert_same(load(mine), BARS)
